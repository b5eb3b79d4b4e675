//! Where the parts of a half go: side by side on a wide screen, and stacked on a narrow one.

use eframe::egui::scroll_area::ScrollSource;
use eframe::egui::{CentralPanel, Frame, Panel, ScrollArea, Ui};

/// From this width on, the settings stand beside the view.
const WIDE: f32 = 1060.0;
const SETTINGS_WIDTH: f32 = 320.0;
/// Nothing is laid out for less. A narrower screen scrolls sideways.
const LEAST_WIDTH: f32 = 340.0;
/// The least height of a control for a finger.
const FINGER: f32 = 28.0;

#[derive(Clone, Copy)]
pub enum Section {
    /// What a visitor should try first.
    Presets,
    View,
    Settings,
}

/// Calls `section` for each, in a place where it can be scrolled to.
pub fn show(ui: &mut Ui, frame: Frame, mut section: impl FnMut(&mut Ui, Section)) {
    // The settings' panel is narrower than `LEAST_WIDTH` by design, so the screen decides.
    let is_too_narrow = ui.available_width() - frame.total_margin().sum().x < LEAST_WIDTH;
    let mut scrolling = |ui: &mut Ui, sections: &[Section]| {
        let width = ui.available_width();
        let area = ScrollArea::new([is_too_narrow, true])
            .auto_shrink(false)
            .scroll_source(ScrollSource::ALL);
        area.show(ui, |ui| {
            ui.set_width(if is_too_narrow { LEAST_WIDTH } else { width });
            sections.iter().for_each(|&it| section(ui, it));
        });
    };
    if is_for_fingers(ui) {
        ui.spacing_mut().interact_size.y = FINGER;
        ui.style_mut().interaction.selectable_labels = false;
    }
    if ui.available_width() >= WIDE {
        Panel::left("settings")
            .frame(frame)
            .exact_size(SETTINGS_WIDTH)
            .resizable(false)
            .show(ui, |ui| {
                scrolling(ui, &[Section::Presets, Section::Settings])
            });
        CentralPanel::default()
            .frame(frame)
            .show(ui, |ui| scrolling(ui, &[Section::View]));
    } else {
        let all = [Section::Presets, Section::View, Section::Settings];
        CentralPanel::default()
            .frame(frame)
            .show(ui, |ui| scrolling(ui, &all));
    }
}

/// A touch screen shows only with its first touch, so a narrow screen counts as one from the start.
/// There, dragging anything but a slider or the symbol scrolls the page.
pub fn is_for_fingers(ui: &Ui) -> bool {
    ui.ctx().content_rect().width() < WIDE || ui.input(|input| input.has_touch_screen())
}

/// Puts its contents in a row if there is this much width, and otherwise one below the other.
pub fn row_from(width: f32, ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    if ui.available_width() >= width {
        ui.horizontal_top(contents);
    } else {
        ui.vertical(contents);
    }
}

/// This share of the screen's height, but enough for a picture.
pub fn share_of_height(ui: &Ui, share: f32) -> f32 {
    (share * ui.ctx().content_rect().height()).max(180.0)
}
