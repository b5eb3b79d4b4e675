//! The report's experiments, and the milestones around it.

use eframe::egui::{RichText, Ui};
use neural95::{Learning, OutputRule, Settings};

pub struct Experiment {
    pub name: &'static str,
    /// What the report found.
    pub finding: &'static str,
    pub settings: Settings,
    /// Whether it stops once the filter has learned, and not only at the step limit.
    pub stops_when_learned: bool,
    /// The noise at which the gallery is then shown.
    pub gallery_noise: Option<f32>,
}

pub fn experiments() -> [Experiment; 6] {
    let base = Settings::default();
    let textbook = Learning {
        rule: OutputRule::Textbook,
        ..base.learning
    };
    let until_learned = |name, finding, settings| Experiment {
        name,
        finding,
        settings,
        stops_when_learned: true,
        gallery_noise: None,
    };
    let to_the_limit = |name, finding, settings| Experiment {
        stops_when_learned: false,
        ..until_learned(name, finding, settings)
    };
    [
        until_learned(
            "Learn the digits",
            "The report: the error is under 0.05 after about 2,500 steps.",
            base,
        ),
        until_learned(
            "5 hidden units",
            "The report: all but two pixels are learned.",
            Settings { hidden: 5, ..base },
        ),
        until_learned(
            "3 hidden units",
            "The report: it fails, even after 10,000 steps.",
            Settings { hidden: 3, ..base },
        ),
        Experiment {
            gallery_noise: Some(0.75),
            ..to_the_limit(
                "75% noise",
                "The report: 3 and 8 are confused most often. Try new noise a few times.",
                base,
            )
        },
        until_learned(
            "Textbook rule",
            "The author's 2026 remake: this learns a little slower than the authentic rule.",
            Settings {
                learning: textbook,
                ..base
            },
        ),
        to_the_limit(
            "No noise",
            "The report: the error falls until step 3,000, and then oscillates.",
            Settings { noise: 0.0, ..base },
        ),
    ]
}

const MILESTONES: [(u16, &str); 9] = [
    (
        1943,
        "McCulloch and Pitts describe a neuron as a threshold.",
    ),
    (1958, "Rosenblatt's perceptron learns from examples."),
    (1969, "Minsky and Papert show what one layer cannot do."),
    (
        1974,
        "Werbos proposes training by derivatives passed backwards.",
    ),
    (
        1986,
        "Rumelhart, Hinton and Williams make backpropagation known.",
    ),
    (1989, "LeCun and colleagues read handwritten postal codes."),
    (
        1995,
        "Peter Somos, a student in Budapest, writes NNFilter and RecogNN in Visual Basic 3.",
    ),
    (2012, "A deep network on graphics cards wins ImageNet."),
    (
        2017,
        "Transformers arrive, with a perceptron in each block.",
    ),
];

pub fn timeline(ui: &mut Ui) {
    ui.collapsing("Timeline", |ui| {
        for (year, event) in MILESTONES {
            let text = RichText::new(format!("{year}  {event}"));
            ui.label(if year == 1995 {
                text.color(eframe::egui::Color32::WHITE)
                    .background_color(super::look::NAVY)
            } else {
                text
            });
        }
    });
}
