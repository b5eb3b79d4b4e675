//! Drives both halves by their labels, as a user would.

use eframe::egui::{self, Event, Modifiers, PointerButton, Pos2, accesskit::Role};
use egui_kittest::kittest::Queryable;
use playground::Playground;
use std::path::{Path, PathBuf};

struct User(egui_kittest::Harness<'static, Playground>);

impl User {
    fn new() -> Self {
        let builder = egui_kittest::Harness::builder()
            .with_size([1280.0, 860.0])
            .with_step_dt(1.0 / 60.0);
        Self(builder.build_ui_state(
            |ui, app: &mut Playground| app.show(ui),
            Playground::default(),
        ))
    }

    fn click(&mut self, label: &str) -> &mut Self {
        self.0.get_by_label(label).click();
        self.0.run_steps(2);
        self
    }

    fn set(&mut self, slider: &str, value: f64) -> &mut Self {
        self.0
            .get_by_role_and_label(Role::Slider, slider)
            .set_value_accesskit(value);
        self.0.run_steps(2);
        self
    }

    fn press(&mut self, pos: Pos2, button: PointerButton, modifiers: Modifiers) {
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

    fn text(&self, part: &str) -> Option<String> {
        self.0
            .query_all_by_label_contains(part)
            .find_map(|node| node.value())
    }

    /// The number after `word`, in the label that has `part`.
    fn number(&self, part: &str, word: &str) -> f64 {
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

    fn wait_for(&mut self, part: &str) -> &mut Self {
        self.wait(|user| user.text(part).is_some())
    }

    fn train(&mut self, steps: f64) -> &mut Self {
        self.wait(|user| user.number("step ", "step") >= steps)
    }

    fn wait(&mut self, done: impl Fn(&Self) -> bool) -> &mut Self {
        for _ in 0..5000 {
            if done(self) {
                return self;
            }
            self.0.step();
        }
        panic!("it never happened");
    }

    fn drop_file(&mut self, name: &str, contents: &str) -> &mut Self {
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
        std::fs::write(folder.path().join(name), contents).unwrap();
        self.0
            .input_mut()
            .dropped_files
            .push(std::sync::Arc::new(File(folder.path().join(name))));
        self.0.run_steps(2);
        self
    }
}

#[test]
fn each_preset_teaches_its_lesson() {
    let mut user = User::new();
    user.set("speed", 200.0);
    // Train accuracy, test accuracy and test loss.
    let mut run = |preset: &str, change: Option<(&str, f64)>| {
        user.click(preset);
        change.inspect(|(slider, value)| _ = user.set(slider, *value));
        user.train(4000.0);
        (
            user.number("train accuracy", "accuracy"),
            user.number("test  accuracy", "accuracy"),
            user.number("test  accuracy", "loss"),
        )
    };
    assert!(run("The circle", None).1 > 95.0);
    assert!(run("One neuron", None).0 < 93.0);
    assert!(run("XOR needs two", None).1 > 95.0);
    assert!(run("XOR needs two", Some(("units in layer 1", 1.0))).0 < 80.0);
    assert!(run("The spiral", None).1 > 95.0);
    assert!(run("The spiral", Some(("hidden layers", 1.0))).1 < 90.0);
    let overfitted = run("Overfitting", None);
    let smooth = run("The same with L2", None);
    assert!(
        overfitted.0 > smooth.0 && overfitted.2 > 2.0 * smooth.2,
        "{overfitted:?} {smooth:?}"
    );
}

#[test]
fn playback_points_probe_and_checks() {
    let mut user = User::new();
    assert_eq!(
        user.click("Step").click("Step").number("step ", "step"),
        2.0
    );
    user.set("speed", 100.0)
        .click("Play")
        .train(1500.0)
        .click("Pause");
    let surface = user.0.get_by_label("decision surface").rect();
    for (place, is_orange) in [
        (surface.center(), true),
        (surface.lerp_inside([0.15, 0.5]), false),
    ] {
        user.press(place, PointerButton::Primary, Modifiers::NONE);
        assert_eq!(user.number("probability of orange", ":") > 0.5, is_orange);
    }
    user.click("adds a blue point").press(
        surface.center(),
        PointerButton::Primary,
        Modifiers::NONE,
    );
    assert!(user.text("201 points").is_some());
    user.click("Model check")
        .click("Run the four checks")
        .wait_for("4 of 4 checks passed");
    assert_eq!(user.click("Reset").number("step ", "step"), 0.0);
}

#[test]
fn divergence_is_a_message_and_reset_recovers() {
    let mut user = User::new();
    user.click("The spiral")
        .click("SGD")
        .set("L2 penalty λ", 1.0)
        .set("rate", 1e4)
        .wait_for("training diverged");
    user.click("Probe")
        .click("Layers")
        .set("rate", 0.1)
        .set("L2 penalty λ", 0.0)
        .click("Reset")
        .click("Play")
        .train(50.0);
    assert!(user.text("diverged").is_none());
}

#[test]
fn no_end_of_a_slider_breaks_it() {
    let plane = [
        "points",
        "noise",
        "seed",
        "units in layer 1",
        "hidden layers",
        "batch size",
        "rate",
        "L2 penalty λ",
        "speed",
    ];
    let retro = [
        "hidden units",
        "rate μ",
        "training noise",
        "grades",
        "test noise",
        "speed",
    ];
    for (half, sliders) in [("Two-input classifier", &plane[..]), ("Neural '95", &retro)] {
        for end in [-1e30, 1e30] {
            let mut user = User::new();
            user.click("Play").click(half);
            sliders.iter().for_each(|slider| _ = user.set(slider, end));
            assert_eq!(
                user.click("Step").click("Reset").number("step ", "step"),
                0.0
            );
        }
    }
}

#[test]
fn the_reader_reads_what_is_picked_or_drawn() {
    let mut user = User::new();
    user.click("Neural '95")
        .set("speed", 2000.0)
        .train(8000.0)
        .click("Pause")
        .set("test noise", 0.0);
    assert_eq!(user.click("pick 3").number("The reader says", ":"), 3.0);
    let scores = |user: &User| [" 3: ", " 8: "].map(|label| user.text(label).unwrap());
    let of_the_3 = scores(&user);
    // Two more pixels make the 3 an 8, and each way to erase takes one away again.
    let canvas = user.0.get_by_label("canvas").rect();
    let [upper, lower] = [0.33, 0.67].map(|down| canvas.lerp_inside([0.17, down]));
    [upper, lower]
        .into_iter()
        .for_each(|pixel| user.press(pixel, PointerButton::Primary, Modifiers::NONE));
    assert_eq!(user.number("The reader says", ":"), 8.0);
    user.press(upper, PointerButton::Secondary, Modifiers::NONE);
    user.press(lower, PointerButton::Primary, Modifiers::SHIFT);
    assert_eq!(scores(&user), of_the_3);

    assert!(
        user.click("Gallery")
            .text("10 of 10 are read right")
            .is_some()
    );
    assert_eq!(user.click("noisy 7").number("The reader says", ":"), 7.0);
}

#[test]
fn experiments_the_search_and_the_timeline() {
    let mut user = User::new();
    user.click("Neural '95").set("speed", 2000.0);
    let mut steps = |experiment| {
        user.click(experiment)
            .wait_for("Here: learned")
            .number("Here: learned", "after")
    };
    assert!(steps("Learn the digits") < steps("Textbook rule"));
    user.click("3 hidden units")
        .wait_for("Here: not learned after 10000 steps");
    user.click("75% noise").wait_for("are read right");
    user.click("Size search")
        .click("Start the search")
        .wait_for("The smallest size that succeeded");
    assert!(user.text(" 50 units: learned").is_some());
    user.click("Timeline").wait_for("1995  Peter Somos");
}

#[test]
fn a_dropped_file_is_learned_or_its_error_is_shown() {
    let mut user = User::new();
    assert!(
        user.drop_file("22_2.NFS", "1,0,0")
            .text("2 symbols of 2 × 2 need 8 cells")
            .is_some()
    );
    assert!(
        user.drop_file("big.NFS", &format!("20,20,1{}", ",0".repeat(400)))
            .text("at most 100 symbols")
            .is_some()
    );
    user.drop_file("22_2.NFS", "1,0,0,1,0,1,1,0")
        .set("speed", 500.0)
        .train(3000.0)
        .click("Gallery");
    assert!(user.text("2 of 2 are read right").is_some() && user.text("need 8 cells").is_none());
}
