//! Neural '95: the filter and the reader of the 1995 report.

mod chart;
mod experiments;
mod files;
mod look;
mod pen;
mod timeline;
mod views;

use crate::layout::{self, Section, share_of_height};
use crate::playback::Playback;
use crate::widgets::{button, choice, slider, two_digits};
use eframe::egui::{self, Color32, Frame, Ui};
use experiments::Experiment;
use neural95::{
    Colour, ORIGINAL_MAX_HIDDEN, OutputRule, Palette, Part, Settings, SizeSearch, SymbolSet,
    Training,
};

/// Training pauses here, since each step's errors are kept.
const MAX_STEPS: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Test,
    Learning,
    Gallery,
    Search,
}

pub struct Retro {
    sets: Vec<(String, SymbolSet)>,
    set: usize,
    settings: Settings,
    training: Training,
    playback: Playback,
    experiment: Option<Experiment>,
    /// What happened in it, once it has ended. Training may then run on.
    result: Option<String>,
    search: Option<SizeSearch>,
    tab: Tab,
    drawing: Vec<f32>,
    pen: pen::Pen,
    /// The symbol that the drawing started from.
    picked: usize,
    test_noise: f32,
    noise_seed: u64,
    colour: Colour,
    grades: u8,
    inbox: files::Inbox,
    /// One for each file of the last drop.
    file_notes: Vec<Result<String, String>>,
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
            result: None,
            search: None,
            tab: Tab::Test,
            drawing: SymbolSet::digits().symbols()[4].pixels.clone(),
            pen: pen::Pen::default(),
            picked: 4,
            test_noise: 0.5,
            noise_seed: 0,
            colour: Colour::Green,
            grades: 100,
            inbox: files::Inbox::default(),
            file_notes: Vec::new(),
        }
    }
}

impl Retro {
    pub fn show(&mut self, ui: &mut Ui) {
        look::apply(ui);
        self.train(ui);
        let desktop = Frame::new().fill(look::DESKTOP).inner_margin(8);
        layout::show(ui, desktop, |ui, section| match section {
            Section::Presets => look::window(ui, "The 1995 experiments", |ui| self.experiments(ui)),
            Section::View => look::window(ui, "NNFilter and RecogNN", |ui| self.pages(ui)),
            Section::Settings => {
                look::window(ui, "Settings", |ui| self.learning_controls(ui));
                look::window(ui, "Display", |ui| self.display_controls(ui));
                look::window(ui, "About", |ui| {
                    ui.label("An independent reconstruction of Peter Somos's programs of 1995. The symbols are our own.");
                    timeline::show(ui);
                });
            }
        });
    }

    fn display_controls(&mut self, ui: &mut Ui) {
        let names = Colour::ALL.map(|colour| format!("{colour:?}"));
        let options = Colour::ALL
            .into_iter()
            .zip(names.iter().map(String::as_str));
        choice(ui, &mut self.colour, &Vec::from_iter(options));
        ui.add(slider(&mut self.grades, 2..=100, "grades"));
    }

    fn palette(&self) -> Palette {
        Palette::new(self.colour, self.grades).expect("the slider holds it in range")
    }

    fn reset(&mut self) {
        let set = &self.sets[self.set].1;
        if set != self.training.pipeline().set() {
            self.drawing.clone_from(&set.symbols()[0].pixels);
            self.picked = 0;
        }
        self.training =
            Training::new(set.clone(), self.settings).expect("the sliders hold it in range");
        self.result = None;
        self.search = None;
    }

    /// Starts to learn anew, within an experiment or by the visitor's own settings.
    fn start(&mut self, experiment: Option<Experiment>) {
        self.experiment = experiment;
        self.playback.playing = true;
        self.reset();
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
        // An experiment's end pauses it once.
        self.playback.run(ui, |steps| {
            (0..steps).all(|_| {
                if self.training.steps() == MAX_STEPS {
                    return false;
                }
                self.training.step();
                let (Some(experiment), None) = (&self.experiment, &self.result) else {
                    return true;
                };
                self.result = experiment.result(&mut self.training);
                self.result.is_none()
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
        ui.add(slider(
            &mut self.settings.hidden,
            1..=ORIGINAL_MAX_HIDDEN,
            "hidden units",
        ));
        ui.add(slider(&mut self.settings.learning.rate, 0.01..=5.0, "rate μ").logarithmic(true));
        ui.add(slider(
            &mut self.settings.noise,
            0.0..=1.0,
            "training noise",
        ));
        choice(
            ui,
            &mut self.settings.learning.rule,
            &[
                (OutputRule::Authentic, "Authentic δ"),
                (OutputRule::Textbook, "Textbook δ"),
            ],
        );
        if (self.set, self.settings) != before {
            self.file_notes.clear();
            self.start(None);
        }
    }

    fn experiments(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            for experiment in experiments::all() {
                let is_running = self
                    .experiment
                    .as_ref()
                    .is_some_and(|it| it.name == experiment.name);
                let response = ui.add(button(experiment.name).selected(is_running));
                if response.on_hover_text(experiment.finding).clicked() {
                    self.set = 0;
                    self.settings = experiment.settings;
                    self.tab = Tab::Learning;
                    if let Some(noise) = experiment.gallery_noise {
                        self.tab = Tab::Gallery;
                        self.test_noise = noise;
                    }
                    self.file_notes.clear();
                    self.start(Some(experiment));
                }
            }
        });
    }

    fn pages(&mut self, ui: &mut Ui) {
        let [filter, reader] = [Part::Filter, Part::Reader].map(|part| {
            let latest = self.training.errors(part).iter().rev().take(100);
            two_digits(f64::from(latest.clone().sum::<f32>()) / latest.len().max(1) as f64)
        });
        let status = format!(
            "step {}\nerrors: filter {filter}, reader {reader}",
            self.training.steps()
        );
        if self.playback.controls(ui, &status) {
            self.reset();
        }
        for note in &self.file_notes {
            match note {
                Ok(note) => ui.label(note),
                Err(problem) => ui.colored_label(Color32::DARK_RED, problem),
            };
        }
        if let Some(experiment) = &self.experiment {
            ui.label(experiment.finding);
        }
        if let Some(result) = &self.result {
            ui.strong(format!("Here: {result}."));
            if !self.playback.playing {
                ui.label("The reader takes longer than the filter. Play trains both on.");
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
            Tab::Learning => chart::show(ui, &self.training, share_of_height(ui, 0.55)),
            Tab::Gallery => self.gallery(ui),
            Tab::Search => self.size_search(ui),
        }
    }

    /// Each file becomes a set to choose from, and the last is learned. Returns whether any has
    /// arrived.
    pub fn take_dropped_files(&mut self, context: &egui::Context) -> bool {
        if self.inbox.accept(context) {
            self.file_notes.clear();
        }
        let arrivals = self.inbox.arrivals();
        let has_arrivals = !arrivals.is_empty();
        for (name, set) in arrivals {
            let note = match set {
                Ok(set) => {
                    let count = set.symbols().len();
                    self.add_set(format!("{name:.24}"), set);
                    Ok(format!(
                        "{name}: {count} symbol(s), now among the sets under Settings."
                    ))
                }
                Err(problem) => Err(format!("{name}: {problem}")),
            };
            self.file_notes.push(note);
        }
        has_arrivals
    }

    fn add_set(&mut self, name: String, set: SymbolSet) {
        let entry = (name, set);
        self.sets.retain(|other| *other != entry);
        self.set = self.sets.len();
        self.sets.push(entry);
        self.start(None);
    }
}
