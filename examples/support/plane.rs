//! The picture of a classifier with two inputs.

use crate::plot::{self, COLOURS, Panel};
use anyhow::Result;
use mlp::ndarray::Array2;
use mlp::{History, Network, metrics};
use mlp_data::Dataset;
use plotters::prelude::*;
use std::path::Path;

const CELLS: usize = 80;
const EDGE: f64 = 1.2;

/// Prints the accuracy on both sets, and writes the decision boundary beside the losses.
pub fn report(
    path: &str,
    net: &Network<f32>,
    history: &History,
    train: &Dataset<f32>,
    test: &Dataset<f32>,
) -> Result<()> {
    for (name, set) in [("train", train), ("test", test)] {
        println!(
            "{name} accuracy {:.3}",
            metrics::accuracy(&net.predict(&set.inputs)?, &set.targets)?
        );
    }
    plot::picture(Path::new(path), |[left, right]| {
        boundary(left, net, train).and(plot::losses(right, &history.epochs, "test"))
    })?;
    println!("wrote {path}");
    Ok(())
}

fn boundary(panel: &Panel<'_>, net: &Network<f32>, points: &Dataset<f32>) -> Result<()> {
    let step = 2.0 * EDGE / CELLS as f64;
    let corner = |cell: usize| [cell % CELLS, cell / CELLS].map(|index| index as f64 * step - EDGE);
    let centres = Array2::from_shape_fn((CELLS * CELLS, 2), |(cell, axis)| {
        (corner(cell)[axis] + step / 2.0) as f32
    });
    let probabilities = net.predict(&centres)?;

    let mut chart =
        plot::frame(panel, "Decision boundary").build_cartesian_2d(-EDGE..EDGE, -EDGE..EDGE)?;
    chart.configure_mesh().disable_mesh().draw()?;
    let cells = metrics::classes(&probabilities)?
        .into_iter()
        .zip(probabilities.rows())
        .enumerate();
    chart.draw_series(cells.map(|(cell, (class, row))| {
        let [x, y] = corner(cell);
        let sure = if row.len() == 1 {
            (2.0 * row[0] - 1.0).abs()
        } else {
            (2.0 * row[class] - 1.0).max(0.0)
        };
        let colour = plot::tint(COLOURS[class % COLOURS.len()], 0.35 * f64::from(sure));
        Rectangle::new([(x, y), (x + step, y + step)], colour.filled())
    }))?;
    chart.draw_series(points.inputs.rows().into_iter().zip(&points.targets).map(
        |(point, class)| {
            Circle::new(
                (point[0].into(), point[1].into()),
                3,
                COLOURS[class % COLOURS.len()].filled(),
            )
        },
    ))?;
    Ok(())
}
