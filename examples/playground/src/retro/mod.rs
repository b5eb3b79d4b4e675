//! Neural '95: the filter and the reader of the 1995 report.

mod history;
mod look;
mod views;

use crate::{choice, playback::Playback};
use eframe::egui::{self, Color32, Frame, Slider, Ui};
use history::Experiment;
use neural95::{
    Colour, Goal, ORIGINAL_MAX_HIDDEN, ORIGINAL_MAX_OUTPUTS, OutputRule, Palette, Part, Settings,
    SizeSearch, SymbolSet, Training, nfs,
};
use std::sync::mpsc::{Receiver, Sender, channel};

/// Training pauses here, since each step's errors are kept.
const MAX_STEPS: usize = 200_000;
/// A larger symbol would not train and draw within a frame.
const MAX_PIXELS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Test,
    Learning,
    Gallery,
    Search,
}

/// A dropped file's name, and its set or what is wrong with it.
type Dropped = (String, Result<SymbolSet, String>);

pub struct Retro {
    sets: Vec<(String, SymbolSet)>,
    set: usize,
    settings: Settings,
    training: Training,
    playback: Playback,
    experiment: Option<Experiment>,
    search: Option<SizeSearch>,
    tab: Tab,
    drawing: Vec<f32>,
    test_noise: f32,
    noise_seed: u64,
    colour: Colour,
    grades: u8,
    /// In a browser a dropped file is read later.
    inbox: (Sender<Dropped>, Receiver<Dropped>),
    file_error: Option<String>,
}

impl Default for Retro {
    fn default() -> Self {
        let sets = [
            ("Digits", SymbolSet::digits()),
            ("Letters", SymbolSet::letters()),
            ("Shapes", SymbolSet::shapes()),
        ];
        // Quicker than the experiments' 0.1, at which the reader needs some 8,000 steps.
        let mut settings = Settings::default();
        settings.learning.rate = 0.3;
        Self {
            sets: sets.map(|(name, set)| (name.into(), set)).into(),
            set: 0,
            settings,
            training: Training::new(SymbolSet::digits(), settings).expect("the defaults are valid"),
            playback: Playback::new(true, 50),
            experiment: None,
            search: None,
            tab: Tab::Test,
            drawing: SymbolSet::digits().symbols()[4].pixels.clone(),
            test_noise: 0.5,
            noise_seed: 0,
            colour: Colour::Green,
            grades: 100,
            inbox: channel(),
            file_error: None,
        }
    }
}

impl Retro {
    pub fn show(&mut self, ui: &mut Ui) {
        look::apply(ui);
        self.train(ui);
        let desktop = Frame::new().fill(look::DESKTOP).inner_margin(8);
        egui::Panel::left("retro settings")
            .frame(desktop)
            .exact_size(320.0)
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| {
                    look::window(ui, "Settings", |ui| self.learning_controls(ui));
                    look::window(ui, "The 1995 experiments", |ui| self.experiments(ui));
                    look::window(ui, "Display", |ui| {
                        let names = Colour::ALL.map(|colour| format!("{colour:?}"));
                        choice(
                            ui,
                            &mut self.colour,
                            &Vec::from_iter(
                                Colour::ALL
                                    .into_iter()
                                    .zip(names.iter().map(String::as_str)),
                            ),
                        );
                        ui.add(Slider::new(&mut self.grades, 2..=100).text("grades"));
                    });
                    look::window(ui, "About", |ui| {
                        ui.label(
                            "An independent reconstruction of Peter Somos's programs of 1995. \
                         The symbols are our own.",
                        );
                        history::timeline(ui);
                    });
                });
            });
        egui::CentralPanel::default().frame(desktop).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| {
                look::window(ui, "NNFilter and RecogNN", |ui| self.pages(ui))
            });
        });
    }

    fn palette(&self) -> Palette {
        Palette::new(self.colour, self.grades).expect("the slider holds it in range")
    }

    fn reset(&mut self) {
        let set = &self.sets[self.set].1;
        if set != self.training.pipeline().set() {
            self.drawing.clone_from(&set.symbols()[0].pixels);
        }
        self.training =
            Training::new(set.clone(), self.settings).expect("the sliders hold it in range");
        self.search = None;
    }

    /// The search while its page is open, and otherwise the filter and the reader.
    fn train(&mut self, ui: &Ui) {
        if let Some(search) = self
            .search
            .as_mut()
            .filter(|search| self.tab == Tab::Search && search.current().is_some())
        {
            self.playback.run(ui, |steps| {
                search.advance(steps).is_none() || search.current().is_some()
            });
            return;
        }
        let training = &mut self.training;
        let goal = Goal::default();
        self.playback.run(ui, |steps| {
            (0..steps).all(|_| {
                let had_learned = goal.is_met(training);
                if training.steps() < MAX_STEPS {
                    training.step();
                }
                let ends = |it: &Experiment| {
                    training.steps() == goal.step_limit
                        || it.stops_when_learned && !had_learned && goal.is_met(training)
                };
                training.steps() < MAX_STEPS && !self.experiment.as_ref().is_some_and(ends)
            })
        });
    }

    fn learning_controls(&mut self, ui: &mut Ui) {
        let before = (self.set, self.settings);
        choice(
            ui,
            &mut self.set,
            &Vec::from_iter(self.sets.iter().map(|(name, _)| name.as_str()).enumerate()),
        );
        ui.label("Or drop a .NFS file on the window.");
        ui.add(
            Slider::new(&mut self.settings.hidden, 1..=ORIGINAL_MAX_HIDDEN).text("hidden units"),
        );
        ui.add(
            Slider::new(&mut self.settings.learning.rate, 0.01..=5.0)
                .logarithmic(true)
                .text("rate μ"),
        );
        ui.add(Slider::new(&mut self.settings.noise, 0.0..=1.0).text("training noise"));
        choice(
            ui,
            &mut self.settings.learning.rule,
            &[
                (OutputRule::Authentic, "Authentic δ"),
                (OutputRule::Textbook, "Textbook δ"),
            ],
        );
        if (self.set, self.settings) != before {
            self.experiment = None;
            self.file_error = None;
            self.playback.playing = true;
            self.reset();
        }
    }

    fn experiments(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for experiment in history::experiments() {
                if ui
                    .add(egui::Button::new(experiment.name).wrap_mode(egui::TextWrapMode::Extend))
                    .on_hover_text(experiment.finding)
                    .clicked()
                {
                    self.set = 0;
                    self.settings = experiment.settings;
                    self.playback.playing = true;
                    self.file_error = None;
                    (self.tab, self.test_noise) = experiment
                        .gallery_noise
                        .map_or((Tab::Learning, self.test_noise), |noise| {
                            (Tab::Gallery, noise)
                        });
                    self.experiment = Some(experiment);
                    self.reset();
                }
            }
        });
    }

    fn pages(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if self.playback.controls(ui) {
                self.reset();
            }
            let [filter, reader] = [Part::Filter, Part::Reader].map(|part| {
                let latest = self.training.errors(part).iter().rev().take(100);
                latest.clone().fold(0.0, |sum, error| sum + error) / latest.len().max(1) as f32
            });
            ui.separator();
            ui.monospace(format!(
                "step {}   errors: filter {filter:.3}, reader {reader:.3}",
                self.training.steps()
            ));
        });
        if let Some(error) = &self.file_error {
            ui.colored_label(Color32::DARK_RED, error);
        }
        if let Some(experiment) = &self.experiment {
            let goal = Goal::default();
            let steps = self.training.steps();
            ui.label(experiment.finding);
            if !self.playback.playing
                && experiment.stops_when_learned
                && goal.is_met(&self.training)
            {
                ui.strong(format!(
                    "Here: learned after {steps} steps. That is the filter; for the reader, press Play."
                ));
            } else if !self.playback.playing
                && experiment.stops_when_learned
                && steps >= goal.step_limit
            {
                ui.strong(format!("Here: not learned after {steps} steps."));
            }
        }
        if self.training.steps() == MAX_STEPS {
            ui.label("That is the most steps. Reset starts again.");
        }
        ui.separator();
        choice(
            ui,
            &mut self.tab,
            &[
                (Tab::Test, "Test"),
                (Tab::Learning, "Learning"),
                (Tab::Gallery, "Gallery"),
                (Tab::Search, "Size search"),
            ],
        );
        ui.add_space(6.0);
        match self.tab {
            Tab::Test => self.test(ui),
            Tab::Learning => views::curves(ui, &self.training, 480.0),
            Tab::Gallery => self.gallery(ui),
            Tab::Search => self.size_search(ui),
        }
    }

    /// Returns whether one has arrived.
    pub fn take_dropped_files(&mut self, context: &egui::Context) -> bool {
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            let inbox = self.inbox.0.clone();
            let name = file
                .path()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            #[cfg(not(target_arch = "wasm32"))]
            let _ = inbox.send((
                name,
                nfs::read(file.path(), None).map_err(|error| error.to_string()),
            ));
            #[cfg(target_arch = "wasm32")]
            {
                let context = context.clone();
                wasm_bindgen_futures::spawn_local(async move {
                    let decode = |bytes: Vec<u8>| {
                        nfs::decode(&bytes, nfs::Geometry::from_name(&name))
                            .map_err(|error| error.to_string())
                    };
                    let set = file.bytes_async().await.and_then(decode);
                    let _ = inbox.send((name, set));
                    context.request_repaint();
                });
            }
        }
        let Some((name, set)) = self.inbox.1.try_iter().last() else {
            return false;
        };
        let fits = |set: &SymbolSet| {
            set.width() * set.height() <= MAX_PIXELS && set.symbols().len() <= ORIGINAL_MAX_OUTPUTS
        };
        match set {
            Ok(set) if fits(&set) => {
                self.sets.truncate(3);
                self.sets.push((format!("{name:.24}"), set));
                self.set = 3;
                self.experiment = None;
                self.file_error = None;
                self.playback.playing = true;
                self.reset();
            }
            Ok(_) => {
                self.file_error = Some(format!(
                    "{name}: the playground takes at most {ORIGINAL_MAX_OUTPUTS} symbols of {MAX_PIXELS} pixels"
                ))
            }
            Err(error) => self.file_error = Some(format!("{name}: {error}")),
        }
        true
    }
}
