//! From a table to a model, and a report that cannot flatter.

use crate::support::{assert_refused, noise};
use mlp::tables::{ClassScores, HoldOut, Scores, Table, TableFit, TableModel, ValueScores};
use mlp::{Classifier, Regressor};

/// `row` gets its index and three values from −1 to 1.
fn table(header: &str, rows: usize, row: impl Fn(usize, [f64; 3]) -> String) -> Table {
    let values = noise::<f64>(rows, 3, 11);
    let lines = (0..rows).map(|index| row(index, [0, 1, 2].map(|it| values[(index, it)])) + "\n");
    Table::parse(format!("{header}\n{}", String::from_iter(lines)).as_bytes()).unwrap()
}

fn quick<'a>() -> TableFit<'a> {
    let mut fit = TableModel::builder();
    fit.settings_mut().hidden = Some(vec![32, 32]);
    fit.settings_mut().epochs = Some(40);
    fit
}

fn classes(model: &TableModel) -> [&ClassScores; 2] {
    let Scores::Classes { model, trivial } = &model.report().unwrap().scores else {
        panic!("it has classes")
    };
    [model, trivial]
}

fn values(model: &TableModel) -> [&ValueScores; 2] {
    let Scores::Values { model, trivial } = &model.report().unwrap().scores else {
        panic!("it has values")
    };
    [model, trivial]
}

#[test]
fn a_model_predicts_tables_and_rows_with_all_digits() {
    let data = table("x,idle,shop,y", 400, |row, [x, idle, _]| {
        let y = 1e9 + 20.0 * x + (row % 20 / 10 * 10) as f64;
        format!(
            "{x},{idle},s{},{}",
            row % 20,
            if row == 5 {
                String::new()
            } else {
                y.to_string()
            }
        )
    });
    let model = quick().fit(&data, "y").unwrap();
    let report = model.report().unwrap();
    assert_eq!(report.rows, 399);
    assert!(
        Vec::from_iter(report.importances.iter().map(|it| &it.column)) == ["x", "shop", "idle"]
    );
    assert!(
        report.importances[2].rise.abs() < 0.2 && report.importances[0].rise > 10.0,
        "{report}"
    );
    let [own, trivial] = values(&model);
    assert!(
        own.rmse < 1.5 && own.mae < own.rmse && (trivial.rmse - 12.6).abs() < 1.0,
        "{report}"
    );

    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    model.save(&file).unwrap();
    let loaded = TableModel::load(&file).unwrap();
    assert_eq!(
        loaded.predict(&data).unwrap(),
        model.predict(&data).unwrap()
    );
    let fields = [("shop", "s13"), ("x", "0.5"), ("idle", "")];
    assert!((loaded.predict_row(fields).unwrap().value().unwrap() - (1e9 + 20.0)).abs() < 1.5);
    assert_refused(loaded.predict_row([("x", "1")]), "no column \"idle\"");

    // The file is also a regressor with its encoder.
    let regressor = Regressor::<f64>::load(&file).unwrap();
    let encoder = mlp::tables::data::Encoder::from_json(&regressor.entries()["encoder"]).unwrap();
    let value = regressor
        .predict(&encoder.encode_row(fields).unwrap())
        .unwrap()[(0, 0)];
    assert!((value - (1e9 + 20.0)).abs() < 1.5);
    assert!(Classifier::<f32>::load(&file).is_err());
    let bare = include_bytes!("../fixtures/format-1/classifier.safetensors");
    assert_refused(TableModel::from_bytes(bare), "no column encoder");
}

#[test]
fn copies_of_coin_flips_score_as_coin_flips() {
    let flips = table("a,b,y", 100, |_, [a, b, coin]| {
        format!("{a},{b},{}", coin > 0.0)
    });
    let copies = flips.select(&Vec::from_iter(0..100).repeat(10)).unwrap();
    let accuracy = classes(&quick().fit(&copies, "y").unwrap())[0].accuracy;
    assert!((0.35..0.62).contains(&accuracy), "{accuracy}");

    let mut grouped = copies;
    let days = mlp::tables::Column::numbers((0..1000).map(|row| f64::from(row / 7)));
    grouped.set_column("day", days).unwrap();
    let model = quick()
        .hold_out(HoldOut::Groups("day".into()))
        .fit(&grouped, "y")
        .unwrap();
    assert!(classes(&model)[0].accuracy < 0.62);
}

#[test]
fn rows_that_are_equal_by_chance_are_learned() {
    let xor = table("a,b,y", 200, |_, [a, b, _]| {
        format!("{},{},{}", a > 0.0, b > 0.0, a * b > 0.0)
    });
    assert_eq!(classes(&quick().fit(&xor, "y").unwrap())[0].accuracy, 1.0);
}

#[test]
fn the_choice_of_epochs_and_weights_does_not_flatter_noise() {
    let accuracy = |seed: u64| {
        let values = noise::<f64>(40, 4, seed);
        let flips = table("a,b,c,y", 40, |row, _| {
            format!(
                "{},{},{},{}",
                values[(row, 0)],
                values[(row, 1)],
                values[(row, 2)],
                row % 2
            )
        });
        classes(&quick().fit(&flips, "y").unwrap())[0].accuracy
    };
    let mean = (0..20).map(accuracy).sum::<f64>() / 20.0;
    assert!((0.42..0.55).contains(&mean), "{mean}");
}

#[test]
fn a_class_that_is_never_predicted_shows() {
    let rare = table("a,y", 1000, |row, [a, ..]| {
        format!("{a},{}", u8::from(row % 50 == 0))
    });
    let model = quick().fit(&rare, "y").unwrap();
    let [own, trivial] = classes(&model);
    assert_eq!(
        (own.accuracy, trivial.accuracy, trivial.auc),
        (0.98, 0.98, Some(0.5))
    );
    assert_eq!(own.recalls, [("0".into(), 1.0), ("1".into(), 0.0)]);
    assert!(own.auc.unwrap() < 0.7 && (trivial.log_loss - 0.098).abs() < 1e-3);
    assert_eq!(model.predict_row([("a", "0")]).unwrap().class(), Some("0"));
}

#[test]
fn whole_groups_or_the_latest_rows_can_be_held_out() {
    // A patient's height tells who it is, and nothing else.
    let patients = noise::<f64>(30, 2, 12);
    let visits = table("patient,height,y", 600, |row, [jitter, ..]| {
        format!(
            "p{},{},{}",
            row % 30,
            (row % 30) as f64 + jitter / 10.0,
            patients[(row % 30, 1)]
        )
    });
    let r2 = |table: &Table, hold_out| {
        values(&quick().hold_out(hold_out).fit(table, "y").unwrap())[0].r2
    };
    assert!(r2(&visits, HoldOut::Random) > 0.9);
    assert!(r2(&visits, HoldOut::Groups("patient".into())) < 0.3);

    // The effect turns round in the last fifth, and the file has the latest rows first.
    let drift = table("time,x,y", 500, |row, [x, ..]| {
        format!("{}.5,{x},{}", 500 - row, if row < 100 { -x } else { x })
    });
    assert!(r2(&drift, HoldOut::Random) > 0.8);
    assert!(r2(&drift, HoldOut::Latest(Some("time".into()))) < -1.0);
    assert!(r2(&drift, HoldOut::Latest(None)) > 0.8);
    assert_refused(
        quick()
            .hold_out(HoldOut::Latest(Some("patient".into())))
            .fit(&visits, "y"),
        "dates or numbers",
    );
}
