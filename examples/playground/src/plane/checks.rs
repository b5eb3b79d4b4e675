//! The four checks of `mlp-check`, on the network as it was when they were asked for.

use super::drawing::COLOURS;
use super::experiment::{Experiment, LOSS};
use crate::layout::{row_from, share_of_height};
use crate::widgets::{legend, still_plot};
use eframe::egui::{Color32, Ui};
use egui_plot::{Line, MarkerShape, Points};
use mlp::{Network, Role};
use mlp_check::{Entry, GradientCheck, GradientReport, Location, Report, Verdict};
use mlp_data::Dataset;

/// Few enough rows and derivatives to fit in a frame or two.
const ROWS: usize = 12;
const DERIVATIVES: usize = 150;
const CHECKS: usize = 4;
/// From this width on, the plot stands beside the results.
const SIDE_BY_SIDE: f32 = 700.0;

/// One run of the checks.
pub struct Checks {
    network: Network<f32>,
    rows: Dataset<f32>,
    l2: f64,
    step: u64,
    /// Whether each passed, if it could run, and what it said.
    results: Vec<(Option<bool>, String)>,
    derivatives: Vec<Entry>,
}

/// The button, and what the last run has found.
pub fn show(ui: &mut Ui, checks: &mut Option<Checks>, experiment: &Experiment, l2: f64) {
    if ui.button("Run the four checks").clicked() {
        *checks = Some(Checks::new(experiment, l2));
    }
    let Some(checks) = checks else { return };
    // One check in each frame.
    if checks.results.len() < CHECKS {
        checks.run_next();
        ui.ctx().request_repaint();
    }
    let is_current = checks.network == experiment.network && checks.l2 == l2;
    let width = ui.available_width();
    row_from(SIDE_BY_SIDE, ui, |ui| {
        ui.vertical(|ui| {
            ui.set_width(if width >= SIDE_BY_SIDE {
                width / 2.0
            } else {
                width
            });
            checks.show_results(ui, is_current);
        });
        ui.vertical(|ui| checks.plot(ui));
    });
}

impl Checks {
    fn new(experiment: &Experiment, l2: f64) -> Self {
        let first = Vec::from_iter(0..experiment.train.len().min(ROWS));
        let mut rows = experiment.train.select(&first).expect("the rows exist");
        // Against its own answers a trained network has almost no gradient to check.
        for class in rows.targets.iter_mut().step_by(2) {
            *class = 1 - *class;
        }
        Self {
            network: experiment.network.clone(),
            rows,
            l2,
            step: experiment.steps,
            results: Vec::new(),
            derivatives: Vec::new(),
        }
    }

    fn run_next(&mut self) {
        fn outcome<R: Report>(
            report: mlp::Result<R>,
            words: impl FnOnce(&R) -> String,
        ) -> (Option<bool>, String) {
            match report {
                Ok(report) => (Some(report.passed()), words(&report)),
                Err(error) => (None, format!("not run: {error}")),
            }
        }
        let Dataset {
            inputs, targets, ..
        } = &self.rows;
        let result = match self.results.len() {
            0 => {
                let check = GradientCheck::new().l2(self.l2).sample(DERIVATIVES, 0);
                outcome(
                    check.network(&self.network, LOSS, inputs, targets),
                    |report| {
                        self.derivatives.clone_from(&report.entries);
                        in_words(report, self.network.depth())
                    },
                )
            }
            1 => outcome(
                mlp_check::symmetry(&self.network, inputs),
                ToString::to_string,
            ),
            2 => outcome(
                mlp_check::ln2_invariant(&self.network, inputs),
                ToString::to_string,
            ),
            _ => outcome(mlp_check::xor::<f32>(), ToString::to_string),
        };
        self.results.push(result);
    }

    fn show_results(&self, ui: &mut Ui, is_current: bool) {
        if self.results.len() == CHECKS {
            let ran = self.results.iter().filter_map(|result| result.0);
            let passed = ran.clone().filter(|&passed| passed).count();
            ui.strong(format!(
                "{passed} of {} checks passed after {} steps",
                ran.count(),
                self.step
            ));
        }
        if !is_current {
            ui.colored_label(
                Color32::DARK_RED,
                "Out of date: the network or its penalty has changed since. Run them again.",
            );
        }
        for (passed, text) in &self.results {
            let colour = match passed.filter(|_| is_current) {
                Some(true) => Color32::DARK_GREEN,
                Some(false) => Color32::RED,
                None => Color32::GRAY,
            };
            ui.colored_label(colour, text);
        }
    }

    fn plot(&self, ui: &mut Ui) {
        let pair = |entry: &Entry| [entry.numerical, entry.analytic];
        let (kinks, smooth): (Vec<&Entry>, _) = self
            .derivatives
            .iter()
            .partition(|it| it.verdict == Verdict::Kink);
        let kinks_name = format!("{} at a kink, where no derivative exists", kinks.len());
        legend(
            ui,
            &[("derivatives", COLOURS[0]), (&kinks_name, COLOURS[1])],
        );
        let reach = self
            .derivatives
            .iter()
            .fold(1e-9, |reach: f64, it| reach.max(it.numerical.abs()));
        let plot = still_plot("gradients")
            .x_axis_label("finite differences")
            .y_axis_label("backpropagation");
        plot.height(share_of_height(ui, 0.28)).show(ui, |plot| {
            plot.line(Line::new("equal", vec![[-reach; 2], [reach; 2]]).color(Color32::GRAY));
            let points = |name, entries: Vec<&Entry>| {
                Points::new(name, Vec::from_iter(entries.into_iter().map(pair)))
            };
            plot.points(points("derivative", smooth).radius(2.5).color(COLOURS[0]));
            plot.points(
                points("kink", kinks)
                    .shape(MarkerShape::Cross)
                    .radius(5.0)
                    .color(COLOURS[1]),
            );
        });
    }
}

/// The library counts from 0. This names layers as the page does.
fn in_words(report: &GradientReport, depth: usize) -> String {
    let verdict = if report.passed() { "passed" } else { "FAILED" };
    let counts = format!(
        "finite differences: {verdict}. {} derivatives, {} wrong.",
        report.entries.len(),
        report.failures().count()
    );
    let Some(worst) = report.worst() else {
        return counts;
    };
    let place = match worst.location {
        Location::Parameter(place) => {
            let role = if place.role == Role::Bias {
                "the bias"
            } else {
                "a weight"
            };
            match place.layer + 1 {
                layer if layer == depth => format!("{role} of the output"),
                layer => format!("{role} of unit {} in layer {layer}", place.row + 1),
            }
        }
        _ => "a point's coordinate".into(),
    };
    format!(
        "{counts} The worst relative error is {:.1e} (limit {:.0e}), at {place}.",
        worst.relative_error, report.tolerance
    )
}
