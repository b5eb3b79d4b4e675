//! What can be chosen, and the presets.

use crate::widgets::{choice, slider};
use eframe::egui::Ui;
use mlp::Activation;
use mlp_data::Pattern;

const SPIRAL: Pattern = Pattern::Spiral { arms: 2 };
const BLOBS: Pattern = Pattern::Blobs { centres: 2 };

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Sgd,
    Momentum,
    Adam,
}

/// What starts the experiment afresh when it changes.
#[derive(Clone, PartialEq)]
pub struct Setup {
    pub pattern: Pattern,
    pub count: usize,
    pub noise: f64,
    pub seed: u64,
    pub hidden: Vec<usize>,
    pub activation: Activation,
}

/// What can change while it runs.
#[derive(Clone, Copy, PartialEq)]
pub struct Learning {
    pub method: Method,
    pub rate: f64,
    pub batch_size: usize,
    pub l2: f64,
}

pub struct Preset {
    pub name: &'static str,
    pub lesson: &'static str,
    pub setup: Setup,
    pub learning: Learning,
}

pub fn presets() -> Vec<Preset> {
    let setup = |pattern, hidden: &[usize]| Setup {
        pattern,
        count: 200,
        noise: 0.05,
        seed: 1,
        hidden: hidden.into(),
        activation: Activation::Tanh,
    };
    let learning = Learning {
        method: Method::Adam,
        rate: 0.01,
        batch_size: 32,
        l2: 0.0,
    };
    let noisy = Setup {
        count: 80,
        noise: 0.3,
        activation: Activation::Relu,
        ..setup(Pattern::Moons, &[16, 16, 16])
    };
    let preset = |name, lesson, setup, learning| Preset {
        name,
        lesson,
        setup,
        learning,
    };
    vec![
        preset(
            "The circle",
            "Each hidden unit draws one line. A few of them together fence in the disc.",
            setup(Pattern::Circle, &[5]),
            learning,
        ),
        preset(
            "One neuron",
            "One neuron draws only a line, so it cannot follow the moons, however long it trains.",
            setup(Pattern::Moons, &[]),
            learning,
        ),
        preset(
            "XOR needs two",
            "Two hidden units draw the two lines that XOR needs. Try it with one.",
            setup(Pattern::Xor, &[2]),
            learning,
        ),
        preset(
            "The spiral",
            "The spiral needs depth: later layers bend what earlier ones drew. Try it with one layer.",
            Setup {
                count: 400,
                noise: 0.02,
                activation: Activation::Relu,
                ..setup(SPIRAL, &[8, 8, 8])
            },
            learning,
        ),
        preset(
            "Overfitting",
            "A large network learns each noisy point by heart: the train loss falls, and the test loss climbs.",
            noisy.clone(),
            learning,
        ),
        preset(
            "The same with L2",
            "A penalty on large weights keeps the boundary smooth, and the test loss low.",
            noisy,
            Learning {
                l2: 0.02,
                ..learning
            },
        ),
    ]
}

impl Setup {
    pub fn controls(&mut self, ui: &mut Ui) {
        ui.heading("Data");
        let patterns = [
            (Pattern::Circle, "Circle"),
            (Pattern::Xor, "XOR"),
            (SPIRAL, "Spiral"),
            (Pattern::Moons, "Moons"),
            (BLOBS, "Blobs"),
        ];
        choice(ui, &mut self.pattern, &patterns);
        ui.add(slider(&mut self.count, 2..=1000, "points").logarithmic(true));
        ui.add(slider(&mut self.noise, 0.0..=0.5, "noise"));
        ui.add(slider(&mut self.seed, 0..=99, "seed"));

        ui.separator();
        ui.heading("Network");
        choice(
            ui,
            &mut self.activation,
            &[
                (Activation::Tanh, "tanh"),
                (Activation::Relu, "ReLU"),
                (Activation::Sigmoid, "sigmoid"),
            ],
        );
        let mut layers = self.hidden.len();
        ui.add(slider(&mut layers, 0..=4, "hidden layers"));
        self.hidden
            .resize(layers, self.hidden.last().copied().unwrap_or(4));
        for (number, width) in (1..).zip(&mut self.hidden) {
            ui.add(slider(width, 1..=16, format!("units in layer {number}")));
        }
    }
}

impl Learning {
    pub fn controls(&mut self, ui: &mut Ui) {
        ui.heading("Training");
        choice(
            ui,
            &mut self.method,
            &[
                (Method::Sgd, "SGD"),
                (Method::Momentum, "Momentum"),
                (Method::Adam, "Adam"),
            ],
        );
        ui.add(slider(&mut self.rate, 1e-4..=1e4, "rate").logarithmic(true));
        ui.add(slider(&mut self.batch_size, 1..=256, "batch size").logarithmic(true));
        ui.add(
            slider(&mut self.l2, 0.0..=1.0, "L2 penalty λ")
                .logarithmic(true)
                .smallest_positive(1e-5),
        );
    }
}
