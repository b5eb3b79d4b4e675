//! Networks that learn while you watch. All learning is in the library crates: this only sets it up
//! and draws it.

mod layout;
mod plane;
mod playback;
mod retro;
mod widgets;

use eframe::egui::{self, Ui};
use widgets::choice;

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
            layout::row_from(360.0, ui, |ui| {
                ui.spacing_mut().interact_size.y = 24.0;
                ui.heading("mlp playground");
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
        // Each half keeps its own place in its scrolling.
        ui.push_id(self.half as u8, |ui| match self.half {
            Half::Plane => self.plane.show(ui),
            Half::Retro => self.retro.show(ui),
        });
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
