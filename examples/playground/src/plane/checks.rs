//! The four checks of `mlp-check`, on the network as it is.

use super::drawing::COLOURS;
use super::experiment::{Experiment, LOSS};
use eframe::egui::{Align, Color32, Layout, Ui, UiBuilder};
use egui_plot::{Line, Points};
use mlp_check::{GradientCheck, Report};

/// Few enough rows and derivatives to fit in a frame or two.
const ROWS: usize = 12;
const DERIVATIVES: usize = 150;

#[derive(Default)]
pub struct Checks {
    /// Whether each passed, if it could run, and what it said.
    results: Vec<(Option<bool>, String)>,
    /// Numerical and analytic.
    gradients: Vec<[f64; 2]>,
    running: bool,
}

impl Checks {
    pub fn show(&mut self, ui: &mut Ui, experiment: &Experiment, l2: f64) {
        ui.columns_const(|[left, right]| {
            let left = &mut left.new_child(UiBuilder::new().layout(Layout::top_down(Align::Min)));
            if left.button("Run the four checks").clicked() {
                *self = Self {
                    running: true,
                    ..Self::default()
                };
            } else if self.running {
                self.run_next(experiment, l2);
            }
            for (passed, text) in &self.results {
                let colour = passed.map_or(Color32::DARK_GRAY, |passed| {
                    if passed {
                        Color32::DARK_GREEN
                    } else {
                        Color32::RED
                    }
                });
                left.colored_label(colour, text);
            }
            if self.running {
                left.ctx().request_repaint();
            } else if !self.results.is_empty() {
                let ran: Vec<bool> = self.results.iter().filter_map(|result| result.0).collect();
                left.strong(format!(
                    "{} of {} checks passed",
                    ran.iter().filter(|passed| **passed).count(),
                    ran.len()
                ));
            }
            let plot = crate::still_plot("gradients")
                .x_axis_label("finite differences")
                .y_axis_label("backpropagation");
            plot.height(right.available_height().max(200.0))
                .show(right, |plot| {
                    let reach = self
                        .gradients
                        .iter()
                        .fold(1e-9, |reach: f64, pair| reach.max(pair[0].abs()));
                    plot.line(
                        Line::new("equal", vec![[-reach; 2], [reach; 2]]).color(Color32::GRAY),
                    );
                    plot.points(
                        Points::new("derivatives", self.gradients.clone())
                            .radius(2.5)
                            .color(COLOURS[0]),
                    );
                });
        });
    }

    /// One check in each frame.
    fn run_next(&mut self, Experiment { network, train, .. }: &Experiment, l2: f64) {
        fn outcome(report: mlp::Result<impl Report>) -> (Option<bool>, String) {
            report.map_or_else(
                |error| (None, format!("not run: {error}")),
                |report| (Some(report.passed()), report.to_string()),
            )
        }
        let mut some = train
            .select(&Vec::from_iter(0..train.len().min(ROWS)))
            .expect("the rows exist");
        // Against its own answers a trained network has almost no gradient to check.
        some.targets
            .iter_mut()
            .step_by(2)
            .for_each(|class| *class = 1 - *class);
        self.results.push(match self.results.len() {
            0 => outcome(
                GradientCheck::new()
                    .l2(l2)
                    .sample(DERIVATIVES, 0)
                    .network(network, LOSS, &some.inputs, &some.targets)
                    .inspect(|report| {
                        self.gradients = report
                            .entries
                            .iter()
                            .map(|entry| [entry.numerical, entry.analytic])
                            .collect();
                    }),
            ),
            1 => outcome(mlp_check::symmetry(network, &some.inputs)),
            2 => outcome(mlp_check::ln2_invariant(network, &some.inputs)),
            _ => outcome(mlp_check::xor::<f32>()),
        });
        self.running = self.results.len() < 4;
    }
}
