//! Reads and encodes generated CSV files. An argument keeps only the files whose names contain it.

use mlp_data::{Encoder, Reader};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use std::io::Write;
use std::time::Instant;

type Cell = fn(&mut ChaCha8Rng) -> String;

const POINT: Cell = |random| format!("{:.4}", random.random_range(-99.0..99.0));
const COMMA: Cell = |random| POINT(random).replace('.', ",");
const MONEY: Cell = |random| format!("${}", POINT(random));
const CATEGORY: Cell = |random| format!("shop {}", random.random_range(0..1_000_000));
const DATE: Cell = |random| {
    let [day, month, year, hour, minute] =
        [28, 12, 9, 23, 59].map(|most| random.random_range(1..=most));
    format!("{day}/{month}/202{year} {hour}:{minute:02}")
};

const FILES: [(&str, usize, usize, Cell); 8] = [
    ("numbers", 1_000_000, 20, POINT),
    ("numbers, ten times the rows", 10_000_000, 20, POINT),
    ("wide", 1000, 2000, POINT),
    ("wide, ten times the rows", 10_000, 2000, POINT),
    ("decimal commas", 1_000_000, 20, COMMA),
    ("amounts in dollars", 1_000_000, 1, MONEY),
    ("dates with times", 1_000_000, 1, DATE),
    ("a million categories", 5_000_000, 1, CATEGORY),
];

fn main() -> anyhow::Result<()> {
    let filter = std::env::args()
        .skip(1)
        .find(|it| !it.starts_with('-'))
        .unwrap_or_default();
    println!("| file | rows | columns | MB | seconds | peak MB | one row, µs |");
    println!("| --- | --: | --: | --: | --: | --: | --: |");
    for (name, rows, columns, cell) in FILES.into_iter().filter(|it| it.0.contains(&filter)) {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut row = || Vec::from_iter((0..columns).map(|_| cell(&mut random)));
        let names = Vec::from_iter((0..columns).map(|column| format!("c{column}")));
        let file = tempfile::NamedTempFile::new()?;
        let mut out = std::io::BufWriter::new(file.as_file());
        writeln!(out, "{}", names.join(";"))?;
        (0..rows).try_for_each(|_| writeln!(out, "{}", row().join(";")))?;
        out.flush()?;
        file.as_file().sync_all()?;

        let run = || -> mlp_data::Result<Encoder> {
            let table = Reader::new().target("c0").read::<f32>(&file)?;
            let encoder = Encoder::builder().fit(&table)?;
            assert_eq!(encoder.encode(&table)?.nrows(), rows);
            Ok(encoder)
        };
        let peak = allocation_counter::measure(|| drop(run())).bytes_max;
        let start = Instant::now();
        let encoder = run()?;
        let seconds = start.elapsed().as_secs_f64();

        let fields = row();
        let start = Instant::now();
        for _ in 0..100 {
            encoder.encode_row::<f32>(names.iter().zip(&fields))?;
        }
        let one_row = start.elapsed().as_secs_f64() * 1e4;
        let megabytes = file.as_file().metadata()?.len() / 1_000_000;
        let peak = peak / 1_000_000;
        println!(
            "| {name} | {rows} | {columns} | {megabytes} | {seconds:.2} | {peak} | {one_row:.1} |"
        );
    }
    Ok(())
}
