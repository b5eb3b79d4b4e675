//! The nod to Windows 3.1, and the drawing of symbols.

use eframe::egui::{
    self, Color32, CornerRadius, Frame, Pos2, Rect, Response, RichText, Sense, Stroke, Ui, vec2,
};
use neural95::{Palette, SymbolSet};

pub const GREY: Color32 = Color32::from_gray(192);
pub const NAVY: Color32 = Color32::from_rgb(0, 0, 128);
pub const DESKTOP: Color32 = Color32::from_rgb(0, 128, 128);

pub fn apply(ui: &mut Ui) {
    let visuals = ui.visuals_mut();
    visuals.selection.bg_fill = NAVY;
    visuals.selection.stroke.color = Color32::WHITE;
    visuals.extreme_bg_color = Color32::WHITE;
    let egui::style::Widgets {
        noninteractive,
        inactive,
        hovered,
        active,
        open,
    } = &mut visuals.widgets;
    for widget in [noninteractive, inactive, hovered, active, open] {
        widget.corner_radius = CornerRadius::ZERO;
        widget.bg_stroke = Stroke::new(1.0, Color32::BLACK);
        widget.fg_stroke.color = Color32::BLACK;
        widget.bg_fill = Color32::WHITE;
        widget.weak_bg_fill = Color32::from_gray(222);
    }
}

/// A grey box under a navy title bar.
pub fn window(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    Frame::new()
        .fill(GREY)
        .stroke(Stroke::new(2.0, Color32::BLACK))
        .inner_margin(3)
        .show(ui, |ui| {
            Frame::new().fill(NAVY).inner_margin(3).show(ui, |ui| {
                ui.vertical_centered(|ui| {
                    ui.label(RichText::new(title).color(Color32::WHITE).monospace())
                });
            });
            Frame::new().inner_margin(6).show(ui, contents);
        });
    ui.add_space(4.0);
}

/// How the images of one set are drawn.
#[derive(Clone, Copy)]
pub struct Screen {
    pub palette: Palette,
    pub columns: usize,
    pub rows: usize,
}

impl Screen {
    pub fn new(palette: Palette, set: &SymbolSet) -> Self {
        Self {
            palette,
            columns: set.width(),
            rows: set.height(),
        }
    }

    /// An image whose longer side is `side`, with half a cell of border so that strokes at the edge
    /// stand out.
    pub fn image(
        &self,
        ui: &mut Ui,
        name: &str,
        side: f32,
        pixels: &[f32],
        sense: Sense,
    ) -> Response {
        let cell = (side / (self.columns.max(self.rows) + 1) as f32)
            .floor()
            .max(1.0);
        let (response, painter) = ui.allocate_painter(
            cell * vec2(self.columns as f32 + 1.0, self.rows as f32 + 1.0),
            sense,
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
        if ui.is_rect_visible(response.rect) {
            painter.rect_filled(response.rect, 0.0, Color32::from_gray(24));
            for (index, &pixel) in pixels.iter().enumerate() {
                let corner = response.rect.min
                    + cell
                        * vec2(
                            (index % self.columns) as f32 + 0.5,
                            (index / self.columns) as f32 + 0.5,
                        );
                let [red, green, blue] = self.palette.rgb(pixel);
                let gap = f32::from(cell > 15.0);
                painter.rect_filled(
                    Rect::from_min_size(corner, vec2(cell - gap, cell - gap)),
                    0.0,
                    Color32::from_rgb(red, green, blue),
                );
            }
        }
        response
    }

    /// The pixel at a position on the screen, of the image that lies there.
    pub fn pixel_at(&self, image: Rect, position: Pos2) -> Option<usize> {
        let cells = image.shrink(image.width() / (self.columns + 1) as f32 / 2.0);
        let share = (position - cells.min) / cells.size();
        let inside = (0.0..1.0).contains(&share.x) && (0.0..1.0).contains(&share.y);
        inside.then(|| {
            (share.y * self.rows as f32) as usize * self.columns
                + (share.x * self.columns as f32) as usize
        })
    }
}
