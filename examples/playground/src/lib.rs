//! Networks that learn while you watch. All learning is in the library crates: this only sets it up
//! and draws it.

mod plane;
mod playback;
mod retro;

use eframe::egui::{self, Ui};

#[derive(Clone, Copy, Default, PartialEq)]
enum Half {
    #[default]
    Plane,
    Retro,
}

/// The whole application.
#[derive(Default)]
pub struct Playground {
    half: Half,
    plane: plane::Plane,
    retro: retro::Retro,
}

impl Playground {
    /// Draws one frame, and trains for a slice of it.
    pub fn show(&mut self, ui: &mut Ui) {
        ui.ctx().set_theme(egui::Theme::Light);
        *ui.visuals_mut() = egui::Visuals::light();
        if self.retro.take_dropped_files(ui.ctx()) {
            self.half = Half::Retro;
        }
        egui::Panel::top("halves").show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.heading("mlp playground");
                ui.add_space(16.0);
                choice(
                    ui,
                    &mut self.half,
                    &[
                        (Half::Plane, "Two-input classifier"),
                        (Half::Retro, "Neural '95"),
                    ],
                );
            });
        });
        match self.half {
            Half::Plane => self.plane.show(ui),
            Half::Retro => self.retro.show(ui),
        }
    }
}

impl eframe::App for Playground {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}

/// A row of options, of which one is chosen.
fn choice<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) {
    ui.horizontal_wrapped(|ui| {
        for &(option, name) in options {
            if ui
                .add(
                    egui::Button::new(name)
                        .selected(*value == option)
                        .wrap_mode(egui::TextWrapMode::Extend),
                )
                .clicked()
            {
                *value = option;
            }
        }
    });
}

/// A plot that only shows: it cannot be dragged or zoomed out of view.
fn still_plot(id: &str) -> egui_plot::Plot<'_> {
    egui_plot::Plot::new(id)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
}
