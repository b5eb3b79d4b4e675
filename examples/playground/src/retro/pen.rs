//! Drawing on a symbol, by mouse or by finger.

use super::look::Screen;
use eframe::egui::{Event, PointerButton, Pos2, Rect, Ui};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Draw,
    Erase,
}

#[derive(Default)]
pub struct Pen {
    pub tool: Tool,
    /// While it is down: where, and the value that it paints.
    stroke: Option<(Pos2, f32)>,
}

impl Pen {
    /// Follows each of this frame's events, so that a quick stroke leaves no gaps.
    pub fn paint(&mut self, ui: &Ui, screen: &Screen, image: Rect, pixels: &mut [f32]) {
        let visible = image.intersect(ui.clip_rect());
        for event in ui.input(|input| input.events.clone()) {
            let (to, value) = match (&event, self.stroke) {
                (
                    &Event::PointerButton {
                        pos,
                        button,
                        pressed: true,
                        modifiers,
                    },
                    _,
                ) if visible.contains(pos) => {
                    let erases = self.tool == Tool::Erase
                        || button == PointerButton::Secondary
                        || modifiers.shift;
                    (pos, f32::from(!erases))
                }
                (&Event::PointerMoved(pos), Some((_, value))) => (pos, value),
                (Event::PointerButton { .. } | Event::PointerGone, _) => {
                    self.stroke = None;
                    continue;
                }
                _ => continue,
            };
            let from = self.stroke.map_or(to, |(from, _)| from);
            let steps = from.distance(to).ceil().max(1.0);
            for step in 0..=steps as usize {
                if let Some(pixel) = screen.pixel_at(image, from.lerp(to, step as f32 / steps)) {
                    pixels[pixel] = value;
                }
            }
            self.stroke = Some((to, value));
            ui.ctx().request_repaint();
        }
    }
}
