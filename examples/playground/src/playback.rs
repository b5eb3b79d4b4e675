//! Play, pause, step and reset, and the slice of each frame that goes to training.

use crate::layout::row_from;
use crate::widgets::slider;
use eframe::egui::{Button, Ui};
use web_time::{Duration, Instant};

/// Half a frame at 60 frames a second.
const SLICE: Duration = Duration::from_millis(8);
/// The steps between two looks at the clock.
const AT_ONCE: usize = 4;

pub struct Playback {
    pub playing: bool,
    /// The most steps in a frame.
    pub speed: usize,
    single_step: bool,
}

impl Playback {
    pub fn new(playing: bool, speed: usize) -> Self {
        Self {
            playing,
            speed,
            single_step: false,
        }
    }

    /// With a line of `status`. Returns whether reset was clicked.
    pub fn controls(&mut self, ui: &mut Ui, status: &str) -> bool {
        let mut reset = false;
        let button = |ui: &mut Ui, name| {
            ui.add(Button::new(name).min_size([60.0, 24.0].into()))
                .clicked()
        };
        row_from(440.0, ui, |ui| {
            ui.horizontal(|ui| {
                self.playing ^= button(ui, if self.playing { "Pause" } else { "Play" });
                if button(ui, "Step") {
                    self.playing = false;
                    self.single_step = true;
                }
                reset = button(ui, "Reset");
            });
            ui.add(slider(&mut self.speed, 1..=2000, "speed").logarithmic(true))
                .on_hover_text("Steps in each frame");
        });
        ui.monospace(status);
        reset
    }

    /// Calls `train` with a few steps at a time, until this frame's are taken or its slice is over.
    /// Pauses if that returns `false`. Returns whether it was called.
    pub fn run(&mut self, ui: &Ui, mut train: impl FnMut(usize) -> bool) -> bool {
        let steps = if self.playing {
            self.speed
        } else {
            std::mem::take(&mut self.single_step).into()
        };
        let start = Instant::now();
        let mut left = steps;
        while left > 0 && (left == steps || start.elapsed() < SLICE) {
            if !train(left.min(AT_ONCE)) {
                self.playing = false;
                break;
            }
            left = left.saturating_sub(AT_ONCE);
        }
        if steps > 0 {
            ui.ctx().request_repaint();
        }
        steps > 0
    }
}
