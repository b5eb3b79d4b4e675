//! The classifier with two inputs.

mod checks;
mod drawing;
mod experiment;
mod settings;

use crate::{choice, playback::Playback};
use drawing::{COLOURS, Pictures};
use eframe::egui::{self, Color32, RichText, Ui};
use experiment::Experiment;
use settings::{Learning, Preset, Setup};

/// The most points that can be added by hand.
const MAX_ADDED: usize = 1000;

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
    checks: checks::Checks,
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
            checks: Default::default(),
            tab: Tab::Layers,
            brush: None,
            probe: [0.0; 2],
            show_test: false,
        }
    }
}

impl Plane {
    pub fn show(&mut self, ui: &mut Ui) {
        egui::Panel::left("settings")
            .exact_size(290.0)
            .resizable(false)
            .show(ui, |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| self.settings(ui));
            });
        if self.playback.run(ui, |steps| {
            self.experiment.failure.is_none() && self.experiment.train(steps)
        }) {
            self.refresh();
        }
        let frame = egui::Frame::central_panel(ui.style()).inner_margin(egui::Margin {
            right: 28,
            ..8.into()
        });
        egui::CentralPanel::default().frame(frame).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| {
                self.status(ui);
                self.surface_and_losses(ui);
                ui.separator();
                self.tabs(ui);
            });
        });
    }

    fn reset(&mut self) {
        self.experiment = Experiment::new(&self.setup, self.learning, &self.added);
        self.pictures = None;
        self.checks = Default::default();
    }

    fn refresh(&mut self) {
        self.experiment.measure();
        self.pictures = None;
    }

    fn settings(&mut self, ui: &mut Ui) {
        let setup = self.setup.clone();
        let learning = self.learning;
        let mut chosen = false;
        ui.heading("Presets");
        ui.horizontal_wrapped(|ui| {
            for preset in &self.presets {
                let button = egui::Button::new(preset.name)
                    .selected((&preset.setup, preset.learning) == (&setup, learning));
                if ui
                    .add(button.wrap_mode(egui::TextWrapMode::Extend))
                    .on_hover_text(preset.lesson)
                    .clicked()
                {
                    self.setup = preset.setup.clone();
                    self.learning = preset.learning;
                    self.playback.playing = true;
                    chosen = true;
                }
            }
        });
        ui.separator();
        self.setup.controls(ui);
        ui.separator();
        self.learning.controls(ui);
        if chosen || self.setup.pattern != setup.pattern {
            self.added.clear();
        }
        if chosen || self.setup != setup {
            self.reset();
        } else if self.learning != learning {
            self.experiment.set_learning(self.learning);
        }
    }

    fn status(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if self.playback.controls(ui) {
                self.reset();
            }
            ui.separator();
            ui.monospace(format!("step {}", self.experiment.steps));
        });
        let preset = self
            .presets
            .iter()
            .find(|preset| (&preset.setup, preset.learning) == (&self.setup, self.learning));
        match &self.experiment.failure {
            Some(failure) => ui.colored_label(
                Color32::RED,
                format!("Stopped: {failure}. Lower the rate, and press Reset."),
            ),
            None if self.experiment.steps == 0 && !self.playback.playing => {
                ui.label("Press Play to watch it learn, or pick a preset.")
            }
            None => ui.label(preset.map_or(
                "Changes to the data or the network start afresh; changes to the training do not.",
                |preset| preset.lesson,
            )),
        };
    }

    fn surface_and_losses(&mut self, ui: &mut Ui) {
        let side = (0.45 * ui.available_width())
            .min(0.52 * ui.available_height())
            .max(180.0);
        ui.horizontal_top(|ui| {
            let pictures = self
                .pictures
                .get_or_insert_with(|| Pictures::of(&self.experiment, ui));
            match (
                pictures.surface(ui, side, &self.experiment, self.show_test, self.probe),
                self.brush,
            ) {
                (Some((point, _)), None) => (self.probe, self.tab) = (point, Tab::Probe),
                (Some((point, true)), Some(class)) if self.added.len() < MAX_ADDED => {
                    self.added.push((point, class));
                    self.experiment.add_point(point, class);
                    self.refresh();
                }
                _ => {}
            }
            ui.vertical(|ui| {
                let scores = self.experiment.scores;
                let sizes = [self.experiment.train.len(), self.experiment.test.len()];
                for (set, name) in ["train", "test "].into_iter().enumerate() {
                    ui.monospace(format!(
                        "{name} accuracy {:5.1}%   loss {:.3}   {} points",
                        100.0 * scores.accuracy[set],
                        scores.loss[set],
                        sizes[set]
                    ));
                }
                drawing::losses(ui, side - 40.0, &self.experiment);
            });
        });
        ui.horizontal(|ui| {
            ui.label("A click on the plane:");
            ui.radio_value(&mut self.brush, None, "moves the probe");
            ui.radio_value(
                &mut self.brush,
                Some(0),
                RichText::new("adds a blue point").color(COLOURS[0]),
            );
            ui.radio_value(
                &mut self.brush,
                Some(1),
                RichText::new("adds an orange point").color(COLOURS[1]),
            );
            ui.checkbox(&mut self.show_test, "show the test points");
            if !self.added.is_empty() && ui.button("Remove my points").clicked() {
                self.added.clear();
                self.reset();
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
            Tab::Check => self.checks.show(ui, &self.experiment, self.learning.l2),
        }
    }

    fn probe(&self, ui: &mut Ui) {
        ui.label(format!(
            "At the ring, x = {:.2} and y = {:.2}. Click or drag on the plane to move it.",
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
