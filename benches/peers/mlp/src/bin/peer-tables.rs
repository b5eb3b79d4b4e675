//! Fits an estimator with its defaults on the rows of a table whose index is not 4 modulo 5, and
//! scores it on the others. Prints the score and the seconds of encoding and fitting.

use mlp::{Classifier, Regressor};
use mlp_data::{Encoder, Table};
use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, task, seed] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("arguments: FILE classification|regression SEED".into());
    };
    let table = Table::<f32>::read(file)?;
    let seed = seed.parse()?;
    let (test, train): (Vec<usize>, Vec<usize>) = (0..table.rows()).partition(|row| row % 5 == 4);

    let start = Instant::now();
    let training = table.select(&train)?;
    let encoder = Encoder::builder().drop("target").fit(&training)?;
    let x = encoder.encode(&training)?;
    let test_x = encoder.encode(&table.select(&test)?)?;
    let score = if task == "classification" {
        let classes = table.classes("target")?.1;
        let [y, test_y] = [&train, &test].map(|rows| {
            rows.iter()
                .flat_map(|&row| classes[row])
                .collect::<Vec<_>>()
        });
        Classifier::builder()
            .seed(seed)
            .fit(&x, &y)?
            .score(&test_x, &test_y)?
    } else {
        let values = table.numbers("target")?;
        let [y, test_y] = [&train, &test]
            .map(|rows| rows.iter().flat_map(|&row| values[row]).collect::<Vec<_>>());
        Regressor::builder()
            .seed(seed)
            .fit(&x, &y)?
            .score(&test_x, &test_y)?
    };
    println!("{score} {}", start.elapsed().as_secs_f64());
    Ok(())
}
