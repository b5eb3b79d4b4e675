//! Generators, splits and IDX files.

use mlp_data::ndarray::array;
use mlp_data::{Dataset, Gate, Generator, Pattern, Split, idx};
use std::io::Write;

const PATTERNS: [Pattern; 5] = [
    Pattern::Xor,
    Pattern::Circle,
    Pattern::Spiral { arms: 3 },
    Pattern::Moons,
    Pattern::Blobs { centres: 7 },
];

#[test]
fn truth_tables() {
    assert_eq!(
        Gate::Xor.table::<f32>().inputs,
        array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
    );
    assert_eq!(
        [Gate::Xor, Gate::And, Gate::Or].map(|gate| gate.table::<f64>().targets),
        [[0, 1, 1, 0], [0, 0, 0, 1], [0, 1, 1, 1]]
    );
}

#[test]
fn fresh_points_lie_nearest_to_their_own_class() {
    for pattern in PATTERNS {
        let generator = Generator::new(pattern).seed(5);
        let train = generator.points::<f64>(900).unwrap();
        let test = generator.test_points::<f64>(100).unwrap();
        assert_eq!(train.classes(), pattern.classes());
        assert!(train.inputs.iter().all(|value| value.abs() <= 1.0));
        for (point, &class) in test.inputs.rows().into_iter().zip(&test.targets) {
            let distances = train
                .inputs
                .rows()
                .into_iter()
                .map(|other| (&other - &point).pow2().sum());
            let (distance, nearest) = distances
                .zip(&train.targets)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap();
            assert!(distance > 0.0 && *nearest == class, "{pattern:?}");
        }
    }
}

#[test]
fn noise_has_its_deviation_and_the_seed_decides() {
    let circle = Generator::new(Pattern::Circle);
    let points = |generator: Generator| generator.points::<f64>(5000).unwrap().inputs;
    assert!(((points(circle.noise(0.1)) - points(circle)).std(0.0) - 0.1).abs() < 0.003);
    assert_eq!(points(circle.seed(1)), points(circle.seed(1)));
    assert_ne!(points(circle.seed(1)), points(circle.seed(2)));
    assert!(circle.noise(f64::NAN).points::<f32>(1).is_err() && circle.points::<f32>(0).is_err());
    assert!(
        Generator::new(Pattern::Spiral { arms: 0 })
            .points::<f32>(1)
            .is_err()
    );
}

#[test]
fn splits_keep_every_row_and_each_class_share() {
    let classes: Vec<usize> = (0..103)
        .map(|row| usize::from(row % 10 == 0) + usize::from(row % 2 == 0))
        .collect();
    let count =
        |rows: &[usize], class| rows.iter().filter(|&&row| classes[row] == class).count() as f64;
    let all = Vec::from_iter(0..103);
    let folds = Split::stratified_k_fold(&classes, 5, 1).unwrap();
    for split in folds
        .iter()
        .chain([&Split::stratified(&classes, 0.2, 1).unwrap()])
    {
        assert_eq!(
            split.train,
            Vec::from_iter((0..103).filter(|row| !split.test.contains(row)))
        );
        assert!(
            (0..3).all(|class| (count(&split.test, class) - count(&all, class) / 5.0).abs() <= 1.0)
        );
    }
    let mut held: Vec<usize> = Split::k_fold(103, 4, 1)
        .unwrap()
        .into_iter()
        .flat_map(|fold| fold.test)
        .collect();
    held.sort();
    assert_eq!(held, all);
    assert_eq!(Split::random(100, 0.25, 1).unwrap().test.len(), 25);
    assert_ne!(
        Split::random(100, 0.25, 1).unwrap(),
        Split::random(100, 0.25, 2).unwrap()
    );
    assert!(
        Split::random(1, 0.5, 0).is_err()
            && Split::random(9, 1.0, 0).is_err()
            && Split::k_fold(3, 4, 0).is_err()
    );

    let (train, test) = Gate::Or
        .table::<f32>()
        .split(&Split {
            train: vec![3, 0],
            test: vec![1],
        })
        .unwrap();
    assert_eq!(
        (train.targets, test.inputs),
        (vec![1, 0], array![[0.0, 1.0]])
    );
    assert!(
        Gate::Or.table::<f32>().select(&[4]).is_err()
            && Dataset::new(array![[1.0]], vec![0, 1]).is_err()
    );
}

fn idx_file(kind: u8, sizes: &[u32], data: &[u8]) -> Vec<u8> {
    [0, 0, kind, sizes.len() as u8]
        .into_iter()
        .chain(sizes.iter().flat_map(|size| size.to_be_bytes()))
        .chain(data.to_vec())
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(vec![], flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn idx_reads_every_type_gzipped_or_not() {
    let cells: [(u8, &[u8]); 5] = [
        (9, &[0xFE]),
        (11, &[0xFF, 0xFE]),
        (12, &(-2_i32).to_be_bytes()),
        (13, &(-2_f32).to_be_bytes()),
        (14, &(-2_f64).to_be_bytes()),
    ];
    for (kind, cell) in cells {
        assert_eq!(
            idx::parse::<f64>(&idx_file(kind, &[1], cell)).unwrap(),
            array![[-2.0]]
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let images = folder.path().join("images");
    let labels = folder.path().join("labels");
    std::fs::write(&images, gzip(&idx_file(8, &[2, 1, 2], &[1, 2, 3, 255]))).unwrap();
    std::fs::write(&labels, idx_file(8, &[2], &[9, 0])).unwrap();
    let expected = Dataset {
        inputs: array![[1.0_f32, 2.0], [3.0, 255.0]],
        targets: vec![9, 0],
    };
    assert_eq!(idx::read_dataset(&images, &labels).unwrap(), expected);
    let swapped = idx::read_dataset::<f32>(&labels, &images)
        .unwrap_err()
        .to_string();
    assert!(
        swapped.contains("images: not a valid IDX file: labels must have 1 value"),
        "{swapped}"
    );
}

#[test]
fn idx_refuses_damage_without_a_large_allocation() {
    let good = idx_file(8, &[2, 2], &[1, 2, 3, 4]);
    let mut bad = vec![
        [&good[..], &[0]].concat(),
        idx_file(10, &[1], &[0]),
        idx_file(13, &[1], &f32::NAN.to_be_bytes()),
    ];
    bad.extend([
        idx_file(8, &[u32::MAX; 3], &[]),
        idx_file(14, &[1 << 30], &[]),
        idx_file(8, &[u32::MAX, 0], &[]),
    ]);
    for whole in [&good, &gzip(&good)] {
        bad.extend((0..whole.len()).map(|length| whole[..length].to_vec()));
    }
    for bytes in bad {
        let usage = allocation_counter::measure(|| {
            assert!(idx::parse::<f32>(&bytes).is_err(), "{bytes:?}")
        });
        assert!(usage.bytes_max < 1_000_000);
    }
}
