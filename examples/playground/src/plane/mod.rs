//! The classifier with two inputs.

mod checks;
mod drawing;
mod experiment;
mod settings;

use crate::layout::{self, Section, row_from, share_of_height};
use crate::playback::Playback;
use crate::widgets::{button, choice};
use drawing::{COLOURS, Pictures};
use eframe::egui::{self, Color32, RichText, Ui};
use experiment::Experiment;
use settings::{Learning, Preset, Setup};

/// The most points that can be added by hand.
const MAX_ADDED: usize = 1000;
/// From this width on, the losses stand beside the plane.
const SIDE_BY_SIDE: f32 = 700.0;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Layers,
    Probe,
    Check,
}

pub struct Plane {
    presets: Vec<Preset>,
    setup: Setup,
    learning: Learning,
    added: Vec<([f32; 2], usize)>,
    experiment: Experiment,
    playback: Playback,
    /// `None` when they are out of date.
    pictures: Option<Pictures>,
    checks: Option<checks::Checks>,
    tab: Tab,
    /// The class that a click adds. With `None` it moves the probe.
    brush: Option<usize>,
    probe: [f32; 2],
    show_test: bool,
}

impl Default for Plane {
    fn default() -> Self {
        let presets = settings::presets();
        let setup = presets[0].setup.clone();
        let learning = presets[0].learning;
        Self {
            experiment: Experiment::new(&setup, learning, &[]),
            presets,
            setup,
            learning,
            added: vec![],
            playback: Playback::new(false, 5),
            pictures: None,
            checks: None,
            tab: Tab::Layers,
            brush: None,
            probe: [0.0; 2],
            show_test: false,
        }
    }
}

impl Plane {
    pub fn show(&mut self, ui: &mut Ui) {
        if self.playback.run(ui, |steps| self.experiment.train(steps)) {
            self.refresh();
        }
        let frame = egui::Frame::central_panel(ui.style());
        layout::show(ui, frame, |ui, section| match section {
            Section::Presets => self.presets(ui),
            Section::Settings => self.settings(ui),
            Section::View => {
                self.status(ui);
                self.brushes(ui);
                self.surface_and_losses(ui);
                ui.separator();
                self.tabs(ui);
            }
        });
    }

    fn reset(&mut self) {
        self.experiment = Experiment::new(&self.setup, self.learning, &self.added);
        self.pictures = None;
        self.checks = None;
    }

    fn refresh(&mut self) {
        self.experiment.measure();
        self.pictures = None;
    }

    fn preset(&self) -> Option<usize> {
        let mut presets = self.presets.iter();
        presets.position(|preset| preset.setup == self.setup && preset.learning == self.learning)
    }

    fn presets(&mut self, ui: &mut Ui) {
        ui.heading("Presets");
        let current = self.preset();
        ui.horizontal_wrapped(|ui| {
            for index in 0..self.presets.len() {
                let preset = &self.presets[index];
                let response = ui.add(button(preset.name).selected(current == Some(index)));
                if response.on_hover_text(preset.lesson).clicked() {
                    self.setup = preset.setup.clone();
                    self.learning = preset.learning;
                    self.playback.playing = true;
                    self.added.clear();
                    self.reset();
                }
            }
        });
    }

    fn settings(&mut self, ui: &mut Ui) {
        let setup = self.setup.clone();
        let learning = self.learning;
        ui.separator();
        self.setup.controls(ui);
        ui.separator();
        self.learning.controls(ui);
        if self.setup.pattern != setup.pattern {
            self.added.clear();
        }
        if self.setup != setup {
            self.reset();
        } else if self.learning != learning {
            self.experiment.set_learning(self.learning);
        }
    }

    fn status(&mut self, ui: &mut Ui) {
        if self
            .playback
            .controls(ui, &format!("step {}", self.experiment.steps))
        {
            self.reset();
        }
        match (self.experiment.diverged_at, self.preset()) {
            (Some(step), _) => ui.colored_label(
                Color32::RED,
                format!("Stopped: training diverged in step {step}, which was taken back. Lower the rate, and press Reset."),
            ),
            _ if self.experiment.steps == 0 && !self.playback.playing => {
                ui.label("Press Play to watch it learn, or pick a preset.")
            }
            (None, Some(preset)) => ui.label(self.presets[preset].lesson),
            (None, None) => ui.label("Changes to the data or the network start afresh; changes to the training do not."),
        };
    }

    fn surface_and_losses(&mut self, ui: &mut Ui) {
        let width = ui.available_width();
        let share = if width >= SIDE_BY_SIDE { 0.45 } else { 1.0 };
        let side = (share * width).min(share_of_height(ui, 0.48));
        row_from(SIDE_BY_SIDE, ui, |ui| {
            self.surface(ui, side);
            ui.vertical(|ui| {
                let scores = self.experiment.scores;
                let sizes = [self.experiment.train.len(), self.experiment.test.len()];
                for (set, name) in ["train", "test "].into_iter().enumerate() {
                    ui.monospace(format!(
                        "{name} accuracy {:5.1}%  loss {:.3}  {} points",
                        100.0 * scores.accuracy[set],
                        scores.loss[set],
                        sizes[set]
                    ));
                }
                drawing::losses(ui, (side - 70.0).max(150.0), &self.experiment);
            });
        });
    }

    fn surface(&mut self, ui: &mut Ui, side: f32) {
        let pictures = self
            .pictures
            .get_or_insert_with(|| Pictures::of(&self.experiment, ui));
        let pointed = pictures.surface(ui, side, &self.experiment, self.show_test, self.probe);
        match (pointed, self.brush) {
            (Some((point, _)), None) => (self.probe, self.tab) = (point, Tab::Probe),
            (Some((point, true)), Some(class)) if self.added.len() < MAX_ADDED => {
                self.added.push((point, class));
                self.experiment.add_point(point, class);
                self.refresh();
            }
            _ => {}
        }
    }

    fn brushes(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.label("A click on the plane:");
            ui.radio_value(&mut self.brush, None, "moves the probe");
            for (class, name) in ["adds a blue point", "adds an orange point"]
                .into_iter()
                .enumerate()
            {
                ui.radio_value(
                    &mut self.brush,
                    Some(class),
                    RichText::new(name).color(COLOURS[class]),
                );
            }
            ui.checkbox(&mut self.show_test, "show the test points");
            if !self.added.is_empty() && ui.button("Remove my points").clicked() {
                self.added.clear();
                self.experiment.remove_added_points();
                self.refresh();
            }
        });
    }

    fn tabs(&mut self, ui: &mut Ui) {
        choice(
            ui,
            &mut self.tab,
            &[
                (Tab::Layers, "Layers"),
                (Tab::Probe, "Probe"),
                (Tab::Check, "Model check"),
            ],
        );
        match self.tab {
            Tab::Layers => {
                ui.weak(
                    "Each square shows what one unit answers over the plane. \
                     Orange is positive, blue is negative, \
                     and a thick line is a large weight.",
                );
                self.pictures
                    .get_or_insert_with(|| Pictures::of(&self.experiment, ui))
                    .network(ui, &self.experiment);
            }
            Tab::Probe => self.probe(ui),
            Tab::Check => checks::show(ui, &mut self.checks, &self.experiment, self.learning.l2),
        }
    }

    fn probe(&self, ui: &mut Ui) {
        ui.label(format!(
            "At the ring, x = {:.2} and y = {:.2}. Click on the plane to move it.",
            self.probe[0], self.probe[1]
        ));
        let mut layers = self
            .experiment
            .activations(&mlp::ndarray::arr2(&[self.probe]));
        let Some(output) = layers.pop() else { return };
        for (number, values) in (1..).zip(layers) {
            ui.horizontal_wrapped(|ui| {
                ui.monospace(format!("layer {number}"));
                values.iter().for_each(|&value| {
                    _ = ui.monospace(
                        RichText::new(format!("{value:+.2}"))
                            .color(COLOURS[usize::from(value > 0.0)]),
                    )
                });
            });
        }
        ui.strong(format!("probability of orange: {:.3}", output[(0, 0)]));
    }
}
