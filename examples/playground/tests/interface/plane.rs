//! The classifier with two inputs.

use crate::user::User;
use eframe::egui::{Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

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
fn divergence_reads_the_same_at_any_speed_until_reset() {
    for rate in [1e3, 1e4] {
        let messages = [("Step", 5.0), ("Play", 1.0), ("Play", 2000.0)].map(|(button, speed)| {
            let mut user = User::new();
            user.set("rate", rate)
                .set("speed", speed)
                .click(button)
                .wait_for("diverged");
            assert!(user.number("train accuracy", "loss") < 1.0);
            user.set("rate", 0.01).click("Play").click("Step");
            user.text("diverged").unwrap()
        });
        assert!(
            messages
                .iter()
                .all(|message| message.contains("diverged in step 1,")),
            "{messages:?}"
        );
    }
}

#[test]
fn checks_grow_old_and_count_layers_from_one() {
    let mut user = User::new();
    user.click("The spiral")
        .train(50.0)
        .click("Pause")
        .click("Model check");
    user.click("Run the four checks")
        .wait_for("4 of 4 checks passed");
    assert!(user.text("Out of date").is_none() && user.text("layer 0").is_none());
    assert!(user.text("The worst relative error").is_some() && user.text("kink").is_some());
    assert!(user.click("Step").text("Out of date").is_some());
}

#[test]
fn removing_points_keeps_the_training() {
    let mut user = User::new();
    user.set("speed", 100.0)
        .click("Play")
        .train(500.0)
        .click("Pause");
    let state = |user: &User| [user.text("step "), user.text("train accuracy")];
    let before = state(&user);
    let centre = user.0.get_by_label("decision surface").rect().center();
    user.click("adds a blue point")
        .press(centre, PointerButton::Primary, Modifiers::NONE);
    assert_ne!(state(&user), before);
    assert_eq!(state(user.click("Remove my points")), before);
}
