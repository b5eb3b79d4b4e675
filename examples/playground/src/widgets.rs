//! The controls and charts that both halves use.

use eframe::egui::emath::Numeric;
use eframe::egui::{Button, Color32, RichText, Sense, Slider, TextWrapMode, Ui};
use std::ops::RangeInclusive;

/// A button whose name stays on one line, so that a wrapping row moves it whole.
pub fn button(name: &str) -> Button<'_> {
    Button::new(name).wrap_mode(TextWrapMode::Extend)
}

/// A row of options, of which one is chosen.
pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) {
    ui.horizontal_wrapped(|ui| {
        for &(option, name) in options {
            if ui.add(button(name).selected(*value == option)).clicked() {
                *value = option;
            }
        }
    });
}

/// A slider whose typed value counts only when it is complete: `5e-3` starts as 5.
pub fn slider<'a, N: Numeric>(
    value: &'a mut N,
    range: RangeInclusive<N>,
    name: impl Into<String>,
) -> Slider<'a> {
    // In a whole number, a comma can only part the thousands.
    let comma = if N::INTEGRAL { "" } else { "." };
    let parse = move |text: &str| {
        let number: f64 = text.trim().replace(',', comma).parse().ok()?;
        number.is_finite().then_some(number)
    };
    Slider::new(value, range)
        .text(name.into())
        .update_while_editing(false)
        .custom_parser(parse)
}

/// A plot that only shows. It cannot be dragged or zoomed, so a finger on it scrolls the page.
pub fn still_plot(id: &str) -> egui_plot::Plot<'_> {
    egui_plot::Plot::new(id)
        .sense(Sense::hover())
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
}

/// A row above a plot, where it hides nothing.
pub fn legend(ui: &mut Ui, entries: &[(&str, Color32)]) {
    ui.horizontal_wrapped(|ui| {
        for &(name, colour) in entries {
            ui.label(
                RichText::new(format!(" {name} "))
                    .color(Color32::WHITE)
                    .background_color(colour),
            );
        }
    });
}

/// With two digits that count, however small it is.
pub fn two_digits(value: f64) -> String {
    match value.abs() {
        size if (10.0..1e4).contains(&size) || size == 0.0 => format!("{value:.0}"),
        size if (1e-4..10.0).contains(&size) => {
            let decimals = (1.0 - size.log10().floor()) as usize;
            format!("{value:.decimals$}")
        }
        _ => format!("{value:.1e}"),
    }
}
