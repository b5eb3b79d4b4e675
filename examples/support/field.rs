//! A network with two inputs against an exact solution: its error, its progress and its picture.

use crate::plot::{self, COLOURS, Panel};
use anyhow::Result;
use mlp::ndarray::{Array1, Array2};
use mlp::optim::Iteration;
use mlp::{Domain, Network};
use plotters::prelude::*;
use std::path::Path;
use std::time::Instant;

/// An exact solution on a grid.
pub struct Field {
    names: [&'static str; 2],
    counts: [usize; 2],
    grid: Array2<f64>,
    exact: Array1<f64>,
    started: Instant,
}

impl Field {
    /// With the name of each input, and the grid's number of values for it. Its clock starts here.
    pub fn new(
        domain: &Domain,
        axes: [(&'static str, usize); 2],
        exact: impl Fn(f64, f64) -> f64,
    ) -> Result<Self> {
        let counts = axes.map(|(_, count)| count);
        let grid = domain.grid(&counts)?;
        let points = grid.rows().into_iter();
        Ok(Self {
            names: axes.map(|(name, _)| name),
            counts,
            exact: points.map(|point| exact(point[0], point[1])).collect(),
            grid,
            started: Instant::now(),
        })
    }

    fn errors(&self, net: &Network<f64>) -> mlp::Result<Array1<f64>> {
        Ok(&net.predict(&self.grid)?.column(0) - &self.exact)
    }

    /// Such as `relative error 1.2e-6 in 9.8 s`. The error is in the L2 norm.
    fn summary(&self, net: &Network<f64>) -> mlp::Result<String> {
        let seconds = self.started.elapsed().as_secs_f64();
        let errors = self.errors(net)?;
        let relative = (errors.dot(&errors) / self.exact.dot(&self.exact)).sqrt();
        Ok(format!("relative error {relative:.1e} in {seconds:.1} s"))
    }

    /// An observer that prints a line after every so many steps.
    pub fn progress(&self, every: u64) -> impl Fn(&Iteration, &Network<f64>) {
        move |&Iteration { steps, value, .. }, net| {
            if steps.is_multiple_of(every) {
                let summary = self.summary(net).unwrap_or_else(|error| error.to_string());
                println!("step {steps:4}: loss {value:.1e}, {summary}");
            }
        }
    }

    /// Draws the network's solution and its error, and ends with the error's size.
    pub fn report(&self, path: &str, net: &Network<f64>) -> Result<()> {
        let summary = self.summary(net)?;
        let errors = self.errors(net)?;
        plot::picture(Path::new(path), |[left, right]| {
            self.draw(left, "Solution", &(&self.exact + &errors))?;
            self.draw(right, "Error", &errors)
        })?;
        println!("wrote {path}\n{summary}");
        Ok(())
    }

    fn draw(&self, panel: &Panel<'_>, name: &str, values: &Array1<f64>) -> Result<()> {
        let largest = values.fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let title = format!("{name}: blue −{largest:.1e}, white 0, orange {largest:.1e}");
        let first = self.grid.row(0);
        let last = self.grid.row(self.grid.nrows() - 1);
        let half_cell =
            [0, 1].map(|axis| (last[axis] - first[axis]) / (2 * self.counts[axis] - 2) as f64);
        let [x, y] = [0, 1].map(|axis| first[axis] - half_cell[axis]..last[axis] + half_cell[axis]);
        let mut chart = plot::frame(panel, &title).build_cartesian_2d(x, y)?;
        let mut axes = chart.configure_mesh();
        axes.disable_mesh()
            .x_desc(self.names[0])
            .y_desc(self.names[1])
            .draw()?;

        let cells = self.grid.rows().into_iter().zip(values);
        chart.draw_series(cells.map(|(point, value)| {
            let corner = |side: f64| {
                (
                    point[0] + side * half_cell[0],
                    point[1] + side * half_cell[1],
                )
            };
            let colour = plot::tint(COLOURS[usize::from(*value > 0.0)], value.abs() / largest);
            Rectangle::new([corner(-1.0), corner(1.0)], colour.filled())
        }))?;
        Ok(())
    }
}
