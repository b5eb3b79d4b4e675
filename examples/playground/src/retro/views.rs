//! The four pages: test, learning, gallery and size search.

use super::look::{NAVY, Screen};
use super::pen::Tool;
use super::{Retro, Tab, chart};
use crate::layout::{row_from, share_of_height};
use crate::widgets::{choice, slider};
use eframe::egui::{self, Color32, ProgressBar, Response, Sense, Ui};
use neural95::{Goal, Noise, ORIGINAL_MAX_HIDDEN, Reading, SizeSearch, SymbolSet};

/// From this width on, the three images of a test stand in one row.
const THREE_ABREAST: f32 = 560.0;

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
        row_from(400.0, ui, |ui| {
            ui.add(slider(&mut self.test_noise, 0.0..=1.0, "test noise"));
            ui.horizontal(|ui| self.noise_seed += u64::from(ui.button("New noise").clicked()));
        });
    }

    /// Puts a symbol on the canvas, under the noise that it has in the gallery.
    fn pick(&mut self, set: &SymbolSet, index: usize) {
        self.drawing.clone_from(&set.symbols()[index].pixels);
        self.picked = index;
    }

    pub(super) fn test(&mut self, ui: &mut Ui) {
        let screen = self.screen();
        let set = self.training.pipeline().set().clone();
        ui.horizontal_wrapped(|ui| {
            for (index, symbol) in set.symbols().iter().enumerate() {
                let name = format!("pick {}", symbol.name);
                if screen
                    .image(ui, &name, 48.0, &symbol.pixels, Sense::click())
                    .clicked()
                {
                    self.pick(&set, index);
                }
            }
        });
        ui.label("Pick a symbol above, or draw on the first image. The right button or Shift erases too.");
        self.noise_controls(ui);
        ui.horizontal(|ui| {
            if ui.button("Clear").clicked() {
                self.drawing.fill(0.0);
            }
            choice(
                ui,
                &mut self.pen.tool,
                &[(Tool::Draw, "Draw"), (Tool::Erase, "Erase")],
            );
        });

        let (noisy, reading) = self.read(&self.drawing.clone(), self.picked);
        let width = ui.available_width();
        let largest = share_of_height(ui, 0.34);
        let [canvas_side, side] = if width >= THREE_ABREAST {
            [width / 3.0 - 16.0; 2]
        } else {
            [width, width / 2.0 - 8.0]
        }
        .map(|side| side.min(largest));
        row_from(THREE_ABREAST, ui, |ui| {
            let canvas = titled(ui, "Your symbol", |ui| {
                screen.image(
                    ui,
                    "canvas",
                    canvas_side,
                    &self.drawing,
                    Sense::click_and_drag(),
                )
            });
            self.pen.paint(ui, &screen, canvas.rect, &mut self.drawing);
            ui.horizontal_top(|ui| {
                for (title, pixels) in [
                    ("With noise", &noisy),
                    ("The filter's image", &reading.cleaned),
                ] {
                    titled(ui, title, |ui| {
                        screen.image(ui, "image", side, pixels, Sense::hover())
                    });
                }
            });
        });
        scores(ui, &set, &reading);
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
                                    self.pick(&set, index);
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
                chart::show(ui, training, share_of_height(ui, 0.35));
            }
            (None, Some(hidden)) => {
                _ = ui.strong(format!("The smallest size that succeeded is {hidden}."))
            }
            (None, None) => _ = ui.strong("No size succeeded."),
        }
    }
}

fn titled(ui: &mut Ui, title: &str, image: impl FnOnce(&mut Ui) -> Response) -> Response {
    let both = ui.vertical(|ui| {
        ui.strong(title);
        image(ui)
    });
    both.inner
}

fn scores(ui: &mut Ui, set: &SymbolSet, reading: &Reading) {
    ui.heading(format!("The reader says: {}", reading.name));
    let columns = ((ui.available_width() / 215.0) as usize).max(1);
    egui::Grid::new("scores")
        .min_row_height(14.0)
        .show(ui, |ui| {
            for (index, (symbol, &score)) in set.symbols().iter().zip(&reading.scores).enumerate() {
                ui.monospace(format!("{:>8}: {score:.2}", symbol.name));
                let bar = ProgressBar::new(score)
                    .desired_width(90.0)
                    .desired_height(12.0);
                ui.add(bar.corner_radius(0).fill(NAVY));
                if (index + 1) % columns == 0 {
                    ui.end_row();
                }
            }
        });
}
