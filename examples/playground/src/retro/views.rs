//! The four pages: test, learning, gallery and size search.

use super::look::{NAVY, Screen};
use super::{Retro, Tab};
use eframe::egui::{self, Color32, ProgressBar, Sense, Slider, Ui};
use egui_plot::{GridMark, Legend, Line};
use neural95::{Goal, Noise, ORIGINAL_MAX_HIDDEN, Part, Reading, SizeSearch, Training};

/// The points of an error curve. Each is the mean of its steps.
const CURVE_POINTS: usize = 300;

impl Retro {
    fn screen(&self) -> Screen {
        Screen::new(self.palette(), self.training.pipeline().set())
    }

    /// The image with noise that changes only on request, and what the pipeline makes of it.
    fn read(&mut self, clean: &[f32], index: usize) -> (Vec<f32>, Reading) {
        let noisy = Noise::new(self.noise_seed << 8 | index as u64)
            .apply(clean, self.test_noise)
            .expect("the slider holds it in range");
        let reading = self
            .training
            .read(&noisy)
            .expect("the image is of the set's size");
        (noisy, reading)
    }

    fn noise_controls(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.add(Slider::new(&mut self.test_noise, 0.0..=1.0).text("test noise"));
            self.noise_seed += u64::from(ui.button("New noise").clicked());
        });
    }

    pub(super) fn test(&mut self, ui: &mut Ui) {
        let screen = self.screen();
        let set = self.training.pipeline().set().clone();
        ui.horizontal_wrapped(|ui| {
            for symbol in set.symbols() {
                if screen
                    .image(
                        ui,
                        &format!("pick {}", symbol.name),
                        48.0,
                        &symbol.pixels,
                        Sense::click(),
                    )
                    .clicked()
                {
                    self.drawing.clone_from(&symbol.pixels);
                }
            }
            if ui.button("Clear").clicked() {
                self.drawing.fill(0.0);
            }
        });
        ui.label(
            "Pick a symbol above, or drag on the first image to draw. The right button or Shift erases.",
        );
        self.noise_controls(ui);

        let (noisy, reading) = self.read(&self.drawing.clone(), 0);
        let side = (ui.available_width() / 3.0 - 16.0).min(290.0);
        ui.horizontal_top(|ui| {
            for (title, pixels) in [
                ("Your symbol", &self.drawing.clone()),
                ("With noise", &noisy),
                ("The filter's image", &reading.cleaned),
            ] {
                ui.vertical(|ui| {
                    ui.strong(title);
                    let is_canvas = title == "Your symbol";
                    let image = screen.image(
                        ui,
                        if is_canvas { "canvas" } else { "image" },
                        side,
                        pixels,
                        if is_canvas {
                            Sense::click_and_drag()
                        } else {
                            Sense::hover()
                        },
                    );
                    if let Some(pixel) = screen.pixel_at(&image).filter(|_| is_canvas) {
                        let right = egui::PointerButton::Secondary;
                        let erases = ui.input(|it| {
                            it.modifiers.shift
                                || it.pointer.button_down(right)
                                || it.pointer.button_released(right)
                        });
                        self.drawing[pixel] = f32::from(!erases);
                        ui.ctx().request_repaint();
                    }
                });
            }
        });
        ui.heading(format!("The reader says: {}", reading.name));
        egui::Grid::new("scores").show(ui, |ui| {
            for (index, (symbol, &score)) in set.symbols().iter().zip(&reading.scores).enumerate() {
                ui.monospace(format!("{:>8}: {score:.2}", symbol.name));
                ui.add(
                    ProgressBar::new(score)
                        .desired_width(90.0)
                        .desired_height(12.0)
                        .corner_radius(0)
                        .fill(NAVY),
                );
                if index % 4 == 3 {
                    ui.end_row();
                }
            }
        });
    }

    pub(super) fn gallery(&mut self, ui: &mut Ui) {
        let screen = self.screen();
        let set = self.training.pipeline().set().clone();
        let mut right = 0;
        self.noise_controls(ui);
        ui.label("Each symbol clean, noisy and filtered. A click sends it to Test.");
        let columns = ((ui.available_width() / 225.0) as usize).max(1);
        egui::Grid::new("gallery")
            .spacing([20.0, 10.0])
            .show(ui, |ui| {
                for (index, symbol) in set.symbols().iter().enumerate() {
                    let (noisy, reading) = self.read(&symbol.pixels, index);
                    right += usize::from(reading.index == index);
                    ui.vertical(|ui| {
                        ui.horizontal(|ui| {
                            for (kind, pixels) in [
                                ("clean", &symbol.pixels),
                                ("noisy", &noisy),
                                ("filtered", &reading.cleaned),
                            ] {
                                if screen
                                    .image(
                                        ui,
                                        &format!("{kind} {}", symbol.name),
                                        63.0,
                                        pixels,
                                        Sense::click(),
                                    )
                                    .clicked()
                                {
                                    self.drawing = symbol.pixels.clone();
                                    self.tab = Tab::Test;
                                }
                            }
                        });
                        let colour = if reading.index == index {
                            Color32::BLACK
                        } else {
                            Color32::DARK_RED
                        };
                        ui.colored_label(
                            colour,
                            format!("{} is read as {}", symbol.name, reading.name),
                        );
                    });
                    if (index + 1) % columns == 0 {
                        ui.end_row();
                    }
                }
            });
        ui.strong(format!("{right} of {} are read right", set.symbols().len()));
    }

    pub(super) fn size_search(&mut self, ui: &mut Ui) {
        let goal = Goal::default();
        ui.label(format!(
            "How few hidden units will do? A trial succeeds when the filter's error stays under {} for {} steps in a row, and \
             fails after {} steps. The search then halves downwards or upwards. It need not find the optimum.",
            goal.error, goal.streak, goal.step_limit
        ));
        if ui.button("Start the search").clicked() {
            let set = self.training.pipeline().set().clone();
            self.search = SizeSearch::new(set, self.settings, goal, 1..=ORIGINAL_MAX_HIDDEN).ok();
            self.playback.playing = true;
        }
        let Some(search) = &self.search else { return };
        for trial in search.trials() {
            ui.monospace(format!(
                "{:>3} units: {} after {} steps",
                trial.hidden,
                if trial.learned { "learned" } else { "gave up" },
                trial.steps
            ));
        }
        match (search.current(), search.smallest()) {
            (Some(training), _) => {
                ui.monospace(format!(
                    "{:>3} units: step {}",
                    training.pipeline().filter().sizes()[1],
                    training.steps()
                ));
                curves(ui, training, 300.0);
            }
            (None, Some(hidden)) => {
                _ = ui.strong(format!("The smallest size that succeeded is {hidden}."))
            }
            (None, None) => _ = ui.strong("No size succeeded."),
        }
    }
}

/// Both error curves, on a logarithmic scale from 1 down to 0.01.
pub fn curves(ui: &mut Ui, training: &Training, height: f32) {
    let marks = |_| {
        [1.0, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01]
            .map(|error: f64| GridMark {
                value: error.log10(),
                step_size: 1.0,
            })
            .into()
    };
    let plot = crate::still_plot("errors")
        .height(height)
        .legend(Legend::default())
        .x_axis_label("step")
        .y_axis_label("mean squared error");
    let plot = plot
        .y_grid_spacer(marks)
        .y_axis_formatter(|mark, _| format!("{:.2}", 10_f64.powf(mark.value)))
        .show_x(false)
        .show_y(false);
    plot.include_y(0.0)
        .include_y(-2.0)
        .include_x(0.0)
        .include_x(1000.0)
        .show(ui, |plot| {
            for (part, name, colour) in [
                (Part::Filter, "filter", NAVY),
                (Part::Reader, "reader", Color32::DARK_RED),
            ] {
                let width = training.steps().div_ceil(CURVE_POINTS).max(1);
                let means = training
                    .errors(part)
                    .chunks_exact(width)
                    .map(|errors| f64::from(errors.iter().sum::<f32>()) / width as f64);
                let points: Vec<_> = (1..)
                    .zip(means)
                    .map(|(index, mean)| [(index * width) as f64, mean.max(0.01).log10()])
                    .collect();
                plot.line(Line::new(name, points).color(colour).width(1.5));
            }
        });
}
