//! The sets, the engine against `mlp`, the pipeline, the search and .NFS files.

use mlp::{Loss, Samples, Trainer, optim::Sgd};
use neural95::nfs::{self, Encoding, Geometry};
use neural95::*;

#[test]
fn our_sets_have_their_sizes_and_only_3_and_8_are_close() {
    let sizes = |set: SymbolSet| (set.width(), set.height(), set.symbols().len());
    assert_eq!(
        [
            SymbolSet::digits(),
            SymbolSet::letters(),
            SymbolSet::shapes()
        ]
        .map(sizes),
        [(5, 5, 10), (5, 7, 26), (8, 8, 13)]
    );
    let digits = SymbolSet::digits();
    for (index, first) in digits.symbols().iter().enumerate() {
        for second in &digits.symbols()[index + 1..] {
            let distance = first
                .pixels
                .iter()
                .zip(&second.pixels)
                .filter(|(a, b)| a != b)
                .count();
            let names = (&*first.name, &*second.name);
            assert!(
                if names == ("3", "8") {
                    distance == 2
                } else {
                    distance >= 5
                },
                "{names:?}: {distance}"
            );
        }
    }
}

#[test]
fn art_is_read_as_people_save_it_and_its_faults_are_named() {
    let clean = SymbolSet::from_art("a\n#.\n.#\n\nb\n..\n##").unwrap();
    assert_eq!(
        SymbolSet::from_art("\u{FEFF}\r\n  a \r\n  #.\r\n  .#\r\n \r\n\r\nb\r\n..\r\n##\r\n\r\n")
            .unwrap(),
        clean
    );
    for (art, words) in [
        ("a\n#.\n.#.", "line 3"),
        ("a\n#x", "line 2"),
        ("a\n#.\n\nb\n#.\n..", "line 4"),
        ("a", "line 1"),
        ("", "at least 1"),
    ] {
        let message = SymbolSet::from_art(art).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn noise_is_uniform_up_to_its_level() {
    for clean in [0.0, 1.0] {
        let moves: Vec<f32> = Noise::new(1)
            .apply(&[clean; 4000], 0.4)
            .unwrap()
            .iter()
            .map(|pixel| (pixel - clean).abs())
            .collect();
        assert!(moves.iter().all(|size| *size <= 0.4001) && moves.iter().any(|size| *size > 0.39));
        assert!((moves.iter().sum::<f32>() / 4000.0 - 0.2).abs() < 0.01);
    }
    assert!(
        Noise::new(1).apply(&[0.0], 1.1).is_err() && Noise::new(1).apply(&[f32::NAN], 0.1).is_err()
    );
}

#[test]
fn the_textbook_rule_is_gradient_descent() {
    let learning = Learning {
        rate: 0.5,
        rule: OutputRule::Textbook,
        ..Learning::default()
    };
    let mut engine = Engine::new([25, 16, 25], learning, 1).unwrap();
    let mut network = engine.to_network().unwrap();
    let mut noise = Noise::new(2);
    assert!(network.parameters().iter().all(|weight| weight.abs() < 0.1));
    // The engine descends half the sum of squares, and mlp their mean.
    let mut trainer = Trainer::new(Loss::MeanSquaredError, Sgd::new(0.5 * 25.0 / 2.0));
    for symbol in SymbolSet::digits().symbols().iter().cycle().take(200) {
        let noisy = noise.apply(&symbol.pixels, 0.5).unwrap();
        let [x, y] = [&noisy, &symbol.pixels]
            .map(|row| mlp::ndarray::ArrayView2::from_shape((1, 25), row).unwrap());
        let expected = trainer.step(&mut network, Samples::new(x, y)).unwrap().loss as f32;
        assert!((engine.learn(&noisy, &symbol.pixels).unwrap() - expected).abs() < 1e-5);
    }
    let found = engine.to_network().unwrap();
    assert!(
        found
            .parameters()
            .iter()
            .zip(network.parameters())
            .all(|(a, b)| (a - b).abs() < 1e-4)
    );
}

#[test]
fn the_authentic_rule_leaves_out_one_factor() {
    let mut engine = Engine::new([1, 1, 1], Learning::default(), 1).unwrap();
    let bias = |engine: &Engine| engine.to_network().unwrap().parameters()[3];
    let before = bias(&engine);
    let out = engine.answer(&[1.0]).unwrap()[0];
    engine.learn(&[1.0], &[1.0]).unwrap();
    assert!((bias(&engine) - before - 0.1 * (1.0 - out) * out).abs() < 1e-7);

    assert!(engine.learn(&[2.0], &[1.0]).is_err() && engine.learn(&[1.0], &[]).is_err());
    assert!(
        Engine::new([1, 0, 1], Learning::default(), 0).is_err()
            && Engine::new([usize::MAX; 3], Learning::default(), 0).is_err()
    );
    assert!(Engine::new([ORIGINAL_MAX_INPUTS + 1; 3], Learning::default(), 0).is_ok());
}

#[test]
fn the_table_is_close_to_the_formula() {
    let errors = (-2000..2000)
        .map(|step| step as f32 / 97.0)
        .map(|sum| (Sigmoid::Table.at(sum) - Sigmoid::Exact.at(sum)).abs());
    assert!((0.001..0.002).contains(&errors.fold(0.0, f32::max)));
}

#[test]
fn a_pipeline_learns_and_survives_a_file() {
    let learning = Learning {
        rate: 0.3,
        sigmoid: Sigmoid::Table,
        ..Learning::default()
    };
    let mut training = Training::new(
        SymbolSet::shapes(),
        Settings {
            learning,
            samples: None,
            ..Settings::default()
        },
    )
    .unwrap();
    assert!(
        training
            .until(Goal {
                part: Part::Reader,
                error: 0.005,
                ..Goal::default()
            })
            .unwrap()
            .is_some()
    );
    assert_eq!(training.errors(Part::Filter).len(), training.steps());

    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    training.pipeline().save(&file).unwrap();
    let mut loaded = Pipeline::load(&file).unwrap();
    assert_eq!(&loaded, training.pipeline());
    for symbol in SymbolSet::shapes().symbols() {
        let reading = loaded
            .read(&Noise::new(9).apply(&symbol.pixels, 0.4).unwrap())
            .unwrap();
        assert_eq!(
            (
                &reading.name,
                reading.cleaned.iter().map(|pixel| pixel.round()).collect()
            ),
            (&symbol.name, symbol.pixels.clone())
        );
    }
    assert!(
        Pipeline::from_bytes(&loaded.filter().to_network().unwrap().to_bytes().unwrap()).is_err()
    );
}

#[test]
fn the_search_halves_and_can_be_sliced() {
    let search =
        |goal| SizeSearch::new(SymbolSet::digits(), Settings::default(), goal, 1..=15).unwrap();
    let sizes = |search: SizeSearch| search.map(|trial| trial.hidden).collect::<Vec<_>>();
    let hopeless = Goal {
        step_limit: 10,
        ..Goal::default()
    };
    assert_eq!(
        (sizes(search(hopeless)), search(hopeless).finish()),
        (vec![8, 12, 14, 15], None)
    );
    assert_eq!(
        sizes(search(Goal {
            error: 1.0,
            ..Goal::default()
        })),
        [8, 4, 2, 1]
    );

    let mut whole = search(Goal::default());
    let mut sliced = search(Goal::default());
    assert!(
        whole
            .finish()
            .is_some_and(|smallest| (4..=8).contains(&smallest))
    );
    while sliced.current().is_some() {
        sliced.advance(777);
    }
    assert_eq!(sliced.trials(), whole.trials());
    assert!(
        SizeSearch::new(
            SymbolSet::digits(),
            Settings::default(),
            Goal::default(),
            0..=5
        )
        .is_err()
    );
}

#[test]
fn a_palette_has_its_number_of_grades() {
    for grades in [2, 7, 100] {
        let mut shades: Vec<_> = (0..=1000)
            .map(|step| {
                Palette::new(Colour::Cyan, grades)
                    .unwrap()
                    .rgb(step as f32 / 1000.0)
            })
            .collect();
        shades.dedup();
        assert_eq!(
            (shades.len(), shades[0], shades[shades.len() - 1]),
            (grades.into(), [0; 3], [0, 255, 255])
        );
    }
    assert!(Palette::new(Colour::Red, 1).is_err() && Palette::new(Colour::Red, 101).is_err());
}

#[test]
fn the_shipped_files_are_our_sets() {
    for (name, set) in [
        ("55_10", SymbolSet::digits()),
        ("57_26", SymbolSet::letters()),
        ("88_13", SymbolSet::shapes()),
    ] {
        assert_eq!(
            nfs::read(
                format!("{}/sets/{name}.NFS", env!("CARGO_MANIFEST_DIR")),
                None
            )
            .unwrap(),
            set
        );
        for encoding in [
            Encoding::Text,
            Encoding::Byte,
            Encoding::Integer,
            Encoding::Single,
        ] {
            assert_eq!(
                nfs::decode(&nfs::encode(&set, encoding).unwrap(), None).unwrap(),
                set
            );
        }
    }
}

#[test]
fn every_layout_gives_the_same_set() {
    let expected = SymbolSet::from_art("0\n#.\n.#\n\n1\n..\n##").unwrap();
    let geometry = Geometry::from_name("A/22_2.nfs");
    let cells = [-1_i8, 0, 0, 1, 0, 0, -1, -1];
    let writers: [fn(i8) -> Vec<u8>; 4] = [
        |cell| vec![cell as u8],
        |cell| i16::from(cell).to_le_bytes().into(),
        |cell| f32::from(cell).to_le_bytes().into(),
        |cell| i32::from(cell).to_le_bytes().into(),
    ];
    for write in &writers[..3] {
        let body = cells.map(write).concat();
        assert_eq!(nfs::decode(&body, geometry).unwrap(), expected);
        for header in writers {
            assert_eq!(
                nfs::decode(&[[2; 3].map(header).concat(), body.clone()].concat(), None).unwrap(),
                expected
            );
        }
    }
    assert_eq!(
        nfs::decode(b" 1  0 \r\n 0 -1 \r\n 0,0,1,1E0\r\n\x1A", geometry).unwrap(),
        expected
    );
    assert_eq!(
        nfs::decode(b"2,2,2\n1,0,0,1,0,0,1,1", Geometry::from_name("55_10.NFS")).unwrap(),
        expected
    );

    let longs = cells.map(|cell| writers[3](cell.abs())).concat();
    for (bytes, geometry, words) in [
        (
            &b"1,0,0,1,0,0,1"[..],
            geometry,
            "2 symbols of 2 × 2 need 8 cells, but it has 7 numbers",
        ),
        (b"2,2,2,1,0,0,1,0,0,1", None, "need 8 cells"),
        (b"1,0,0,1,0,0,1,2", geometry, "pixel 3 of symbol 1 is 2"),
        (
            b"1,0\n0,one",
            geometry,
            "line 2 must hold numbers, got \"one\"",
        ),
        (b"0,0,1,1", None, "no header"),
        (
            b"1,1,1,0",
            Geometry::from_name("22_1"),
            "both with a header and without",
        ),
        (&[0; 9], geometry, "9 bytes"),
        (&longs, geometry, "pixel 0 of symbol 0"),
    ] {
        let message = nfs::decode(bytes, geometry).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

/// Every later release must open this file. Never write it again.
#[test]
fn a_pipeline_of_format_1_still_reads_its_digits() {
    let mut pipeline =
        Pipeline::from_bytes(include_bytes!("fixtures/format-1.safetensors")).unwrap();
    assert!(
        SymbolSet::digits().symbols().iter().all(|symbol| pipeline
            .read(&symbol.pixels)
            .unwrap()
            .name
            == symbol.name)
    );
}

#[test]
fn a_search_advances_by_the_steps_that_it_is_given() {
    let mut search = SizeSearch::new(
        SymbolSet::digits(),
        Settings::default(),
        Goal::default(),
        1..=20,
    )
    .unwrap();
    assert!(search.advance(5).is_none());
    assert_eq!(search.current().unwrap().steps(), 5);
}

#[test]
fn an_error_must_be_under_the_goal_s() {
    let mut training = Training::new(SymbolSet::digits(), Settings::default()).unwrap();
    training.step();
    let reached = training.errors(Part::Filter)[0];
    let goal = |error| Goal {
        error,
        streak: 1,
        ..Goal::default()
    };
    assert!(!goal(reached).is_met(&training));
    assert!(goal(reached.next_up()).is_met(&training));
}

#[test]
fn a_file_past_the_limit_is_refused_for_its_size() {
    let error = nfs::decode(&vec![0; nfs::MAX_BYTES + 1], None).unwrap_err();
    assert!(error.to_string().contains("larger than"), "{error}");
}
