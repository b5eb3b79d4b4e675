//! Handwritten digits of 8 × 8 pixels. `../data/README.md` credits them.

use mlp::ndarray::{Array2, s};
use mlp_data::{Dataset, Split};

/// Pixels from 0 to 1. Each fifth digit is for the test.
pub fn train_and_test() -> anyhow::Result<(Dataset<f32>, Dataset<f32>)> {
    // Each row is 64 pixels from 0 to 16, and the digit.
    let rows = include_str!("../data/digits.csv").lines().skip(1);
    let cells = rows.flat_map(|line| line.split(','));
    let cells: Vec<u8> = cells.map(str::parse).collect::<Result<_, _>>()?;
    let table = Array2::from_shape_vec((cells.len() / 65, 65), cells)?;
    let pixels = table
        .slice(s![.., ..64])
        .mapv(|pixel| f32::from(pixel) / 16.0);
    let labels = table.column(64).iter().map(|&digit| digit.into()).collect();

    let digits = Dataset::new(pixels, labels)?;
    let (test, train) = (0..digits.len()).partition(|row| row % 5 == 4);
    Ok(digits.split(&Split { train, test })?)
}
