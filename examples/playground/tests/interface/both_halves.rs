//! The layout and the sliders.

use crate::user::User;
use eframe::egui::accesskit::Role;
use egui_kittest::kittest::{NodeT, Queryable};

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

#[track_caller]
fn assert_nothing_is_cut_off(user: &User, width: f32, page: &str) {
    let roles = [
        Role::Button,
        Role::Slider,
        Role::SpinButton,
        Role::Label,
        Role::Canvas,
        Role::RadioButton,
        Role::CheckBox,
    ];
    let nodes = Vec::from_iter(user.0.query_all_by(|node| roles.contains(&node.role())));
    assert!(nodes.len() > 30);
    for node in nodes {
        let name = node.accesskit_node().label().or(node.value());
        let rect = node.rect();
        assert!(
            rect.left() >= 0.0 && rect.right() <= width,
            "{page} at {width}: {name:?} is at {rect:?}"
        );
    }
}

#[test]
fn every_page_fits_every_width_and_scrolls_to_its_end() {
    for (width, pixel_ratio) in [
        (390.0, 1.0),
        (390.0, 2.0),
        (600.0, 1.0),
        (768.0, 2.0),
        (1060.0, 1.0),
        (1280.0, 1.0),
    ] {
        let mut user = User::on_screen([width, 700.0], pixel_ratio);
        user.click("Overfitting")
            .click("Pause")
            .set("hidden layers", 4.0);
        for page in [
            "Layers",
            "Probe",
            "Model check",
            "Run the four checks",
            "Momentum",
        ] {
            user.click(page).0.run_steps(4);
            assert!(user.is_in_sight(page), "{page} at {width}");
            assert_nothing_is_cut_off(&user, width, page);
        }
        for page in [
            "Neural '95",
            "Pause",
            "Letters",
            "Erase",
            "Learning",
            "Gallery",
            "Size search",
            "Start the search",
            "Timeline",
        ] {
            user.click(page);
            assert_nothing_is_cut_off(&user, width, page);
        }
        assert!(user.is_in_sight("Timeline"), "at {width}");
    }
}

#[test]
fn a_typed_value_counts_when_it_is_complete() {
    let mut user = User::new();
    user.click("Play").type_into("rate", "5e-3");
    assert_eq!(user.value("rate"), 0.01);
    assert_eq!(user.enter().value("rate"), 0.005);
    assert_eq!(user.type_into("noise", "0,2").enter().value("noise"), 0.2);
    assert_eq!(user.type_into("noise", "nan").enter().value("noise"), 0.2);
    assert_eq!(
        user.type_into("points", "1,000").enter().value("points"),
        1000.0
    );
    user.click("Neural '95").type_into("rate μ", "1,5");
    assert_eq!(user.enter().value("rate μ"), 1.5);
}
