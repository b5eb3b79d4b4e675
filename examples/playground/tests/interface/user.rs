//! A visitor, who finds things by their labels.

use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, accesskit::Role};
use egui_kittest::kittest::{NodeT, Queryable};
use playground::Playground;
use std::path::{Path, PathBuf};

pub struct User(pub egui_kittest::Harness<'static, Playground>);

impl User {
    pub fn new() -> Self {
        Self::on_screen([1280.0, 860.0], 1.0)
    }

    pub fn on_screen(size: [f32; 2], pixel_ratio: f32) -> Self {
        let builder = egui_kittest::Harness::builder()
            .with_size(size)
            .with_pixels_per_point(pixel_ratio)
            .with_step_dt(1.0 / 60.0);
        let harness = builder.build_ui_state(
            |ui, app: &mut Playground| app.show(ui),
            Playground::default(),
        );
        harness
            .ctx
            .all_styles_mut(|style| style.scroll_animation = egui::style::ScrollAnimation::none());
        Self(harness)
    }

    pub fn click(&mut self, label: &str) -> &mut Self {
        self.0.get_by_label(label).scroll_to_me();
        self.0.run_steps(3);
        self.0.get_by_label(label).click();
        self.0.run_steps(2);
        self
    }

    pub fn is_in_sight(&self, label: &str) -> bool {
        let screen = self.0.ctx.content_rect();
        screen
            .shrink2([0.0, 8.0].into())
            .contains_rect(self.0.get_by_label(label).rect())
    }

    /// Types into a slider's field a key at a time, and leaves it open.
    pub fn type_into(&mut self, slider: &str, text: &str) -> &mut Self {
        self.0
            .get_by_role_and_label(Role::SpinButton, slider)
            .focus();
        self.0.run_steps(2);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        for character in text.chars() {
            self.0.event(Event::Text(character.into()));
            self.0.run_steps(3);
        }
        self
    }

    pub fn enter(&mut self) -> &mut Self {
        self.0.key_press(Key::Enter);
        self.0.run_steps(2);
        self
    }

    pub fn value(&self, slider: &str) -> f64 {
        let node = self.0.get_by_role_and_label(Role::Slider, slider);
        node.accesskit_node().numeric_value().unwrap()
    }

    /// A stroke so quick that all of it falls into one frame.
    pub fn swipe(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let stroke = [
            Event::PointerMoved(from),
            button(from, true),
            Event::PointerMoved(to),
            button(to, false),
        ];
        self.0.input_mut().events.extend(stroke);
        self.0.run_steps(3);
    }

    pub fn set(&mut self, slider: &str, value: f64) -> &mut Self {
        self.0
            .get_by_role_and_label(Role::Slider, slider)
            .set_value_accesskit(value);
        self.0.run_steps(2);
        self
    }

    pub fn press(&mut self, pos: Pos2, button: PointerButton, modifiers: Modifiers) {
        self.0.hover_at(pos);
        self.0.event(Event::ModifiersChanged(modifiers));
        [true, false].into_iter().for_each(|pressed| {
            self.0.event(Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers,
            })
        });
        self.0.event(Event::ModifiersChanged(Modifiers::NONE));
        self.0.run_steps(2);
    }

    pub fn text(&self, part: &str) -> Option<String> {
        self.0
            .query_all_by_label_contains(part)
            .find_map(|node| node.value())
    }

    /// The number after `word`, in the label that has `part`.
    pub fn number(&self, part: &str, word: &str) -> f64 {
        let text = self
            .text(part)
            .unwrap_or_else(|| panic!("no label has {part:?}"));
        let rest = text
            .split_once(word)
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap();
        rest.trim_end_matches(['%', '.']).parse().unwrap()
    }

    pub fn wait_for(&mut self, part: &str) -> &mut Self {
        self.wait(|user| user.text(part).is_some())
    }

    pub fn train(&mut self, steps: f64) -> &mut Self {
        self.wait(|user| user.number("step ", "step") >= steps)
    }

    pub fn wait(&mut self, done: impl Fn(&Self) -> bool) -> &mut Self {
        for _ in 0..5000 {
            if done(self) {
                return self;
            }
            self.0.step();
        }
        panic!("it never happened");
    }

    pub fn drop_file(&mut self, name: &str, contents: &str) -> &mut Self {
        self.drop_all(&[(name, Some(contents))])
    }

    /// One without contents is a folder.
    pub fn drop_all(&mut self, files: &[(&str, Option<&str>)]) -> &mut Self {
        #[derive(Debug)]
        struct File(PathBuf);
        impl egui::DroppedFile for File {
            fn path(&self) -> &Path {
                &self.0
            }
            fn bytes(&self) -> Result<Vec<u8>, String> {
                std::fs::read(&self.0).map_err(|error| error.to_string())
            }
        }
        let folder = tempfile::tempdir().unwrap();
        for (name, contents) in files {
            let path = folder.path().join(name);
            match contents {
                Some(contents) => std::fs::write(&path, contents).unwrap(),
                None => std::fs::create_dir(&path).unwrap(),
            }
            self.0
                .input_mut()
                .dropped_files
                .push(std::sync::Arc::new(File(path)));
        }
        self.0.run_steps(2);
        self
    }
}
