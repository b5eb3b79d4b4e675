//! Neural '95.

use crate::user::User;
use eframe::egui::{Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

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

fn in_a_hurry() -> User {
    let mut user = User::new();
    user.click("Neural '95").set("speed", 2000.0);
    user
}

#[test]
fn the_first_result_stands_and_play_runs_on() {
    let mut user = in_a_hurry();
    let first = user
        .click("Learn the digits")
        .wait_for("Here: learned")
        .text("Here:");
    user.click("Play").train(12_000.0);
    assert_eq!(user.text("Here:"), first);
}

#[test]
fn each_experiment_shows_its_own_result() {
    let mut user = in_a_hurry();
    for (experiment, words) in [
        ("5 hidden units", "of 250 pixels wrong"),
        ("75% noise", "the most confused are"),
        ("Textbook rule", "With the authentic rule: learned after"),
        ("No noise", "keeps falling, and does not oscillate"),
    ] {
        let result = user
            .click(experiment)
            .wait_for("Here:")
            .text("Here:")
            .unwrap();
        assert!(result.contains(words), "{result}");
    }
}

#[test]
fn a_symbol_from_the_gallery_keeps_its_noise() {
    let mut user = in_a_hurry();
    user.train(1000.0).click("Pause").set("test noise", 0.9);
    let mut misread = 0;
    for digit in 0..10 {
        let answer = user
            .click("Gallery")
            .number(&format!("{digit} is read as"), "read as");
        misread += usize::from(answer != f64::from(digit));
        user.click(&format!("noisy {digit}"));
        assert_eq!(user.number("The reader says", ":"), answer);
    }
    assert!(misread > 0);
}

#[test]
fn a_quick_stroke_has_no_gaps_and_a_finger_can_erase() {
    let mut user = in_a_hurry();
    user.train(1000.0).click("Pause").click("Clear");
    let scores =
        |user: &User| Vec::from_iter((0..10).map(|digit| user.text(&format!(" {digit}: "))));
    let blank = scores(&user);
    let canvas = user.0.get_by_label("canvas").rect();
    let column = [1.0, 2.0, 3.0, 4.0, 5.0].map(|row| canvas.lerp_inside([0.5, row / 6.0]));
    for pixel in column {
        user.press(pixel, PointerButton::Primary, Modifiers::NONE);
    }
    let drawn = scores(&user);
    assert_ne!(drawn, blank);
    user.click("Erase").swipe(column[0], column[4]);
    assert_eq!(scores(&user), blank);
    user.click("Draw").swipe(column[4], column[0]);
    assert_eq!(scores(&user), drawn);
}

#[test]
fn each_of_several_dropped_files_gets_an_answer() {
    let mut user = User::new();
    user.drop_all(&[
        ("22_1.NFS", Some("1,0,0,1")),
        ("sets", None),
        ("22_2.NFS", Some("1,0,0,1,0,1,1,0")),
        ("22_3.NFS", Some("1,0")),
    ]);
    for words in [
        "22_1.NFS: 1 symbol(s)",
        "sets: it cannot be read. If it is a folder",
        "22_2.NFS: 2 symbol(s)",
        "22_3.NFS: ",
    ] {
        assert!(user.text(words).is_some(), "{words}");
    }
    assert!(
        user.click("22_1.NFS")
            .click("Gallery")
            .text("1 of 1 are read right")
            .is_some()
    );
}
