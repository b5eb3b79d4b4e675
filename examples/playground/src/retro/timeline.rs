//! The milestones around 1995.

use eframe::egui::{RichText, Ui};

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

pub fn show(ui: &mut Ui) {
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
