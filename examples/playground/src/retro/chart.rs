//! The error curves, on a logarithmic scale that follows them.

use super::look::NAVY;
use crate::widgets::{legend, still_plot, two_digits};
use eframe::egui::{Color32, Ui};
use egui_plot::{GridMark, Line};
use neural95::{Part, Training};

/// The points of a curve. Each is the mean of its steps.
const POINTS: usize = 300;
/// The scale reaches at least this many powers of ten below 1.
const LEAST_DECADES: i32 = 2;

pub fn show(ui: &mut Ui, training: &Training, height: f32) {
    let names = [("filter", NAVY), ("reader", Color32::DARK_RED)];
    let curves = [Part::Filter, Part::Reader].map(|part| curve(training.errors(part)));
    let lowest = curves
        .iter()
        .flatten()
        .fold(0.0, |lowest: f64, point| lowest.min(point[1]));
    let decades = LEAST_DECADES.max(-lowest.floor() as i32);
    legend(ui, &names);
    let plot = still_plot("errors")
        .height(height)
        .x_axis_label("step")
        .y_axis_label("mean squared error")
        .y_grid_spacer(move |_| marks(decades))
        .y_axis_formatter(|mark, _| two_digits(10_f64.powf(mark.value) * (1.0 + 1e-9)))
        .show_x(false)
        .show_y(false);
    plot.include_y(0.0)
        .include_y(-decades)
        .include_x(0.0)
        .include_x(1000.0)
        .show(ui, |plot| {
            for ((name, colour), points) in names.into_iter().zip(curves) {
                plot.line(Line::new(name, points).color(colour).width(1.5));
            }
        });
}

/// Steps, and the decimal logarithm of the error. An error of 0 has none, and is left out.
fn curve(errors: &[f32]) -> Vec<[f64; 2]> {
    let width = errors.len().div_ceil(POINTS).max(1);
    let means = errors
        .chunks_exact(width)
        .map(|errors| f64::from(errors.iter().sum::<f32>()) / width as f64);
    let points = (1..).zip(means).filter(|&(_, mean)| mean > 0.0);
    points
        .map(|(index, mean)| [(index * width) as f64, mean.log10()])
        .collect()
}

/// At each power of ten, and on a short scale also at 2 and 5 times those.
fn marks(decades: i32) -> Vec<GridMark> {
    let shares: &[f64] = if decades <= 3 {
        &[1.0, 0.5, 0.2]
    } else {
        &[1.0]
    };
    let mark = |decade: i32, share: f64| GridMark {
        value: share.log10() - f64::from(decade),
        step_size: f64::from(decades),
    };
    let all = (0..=decades).flat_map(|decade| shares.iter().map(move |&share| mark(decade, share)));
    all.filter(|mark| mark.value >= -f64::from(decades))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn small_errors_are_drawn_as_they_are() {
        let points = super::curve(&[0.5, 0.0, 0.000_976_562_5]);
        assert_eq!(
            points,
            [[1.0, 0.5_f64.log10()], [3.0, 0.000_976_562_5_f64.log10()]]
        );
    }
}
