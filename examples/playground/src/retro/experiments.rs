//! The report's experiments: what it found, and how the same is measured here.

use crate::widgets::two_digits;
use neural95::{Goal, Learning, Noise, OutputRule, Part, Settings, Training};

pub struct Experiment {
    pub name: &'static str,
    /// What the report found.
    pub finding: &'static str,
    pub settings: Settings,
    /// The noise at which the gallery is then shown.
    pub gallery_noise: Option<f32>,
    /// Whether it ends once the filter has learned, and not only at the step limit.
    ends_when_learned: bool,
    measure: fn(&mut Training) -> String,
}

impl Experiment {
    /// What happened here, if the experiment ends with the latest step.
    pub fn result(&self, training: &mut Training) -> Option<String> {
        let goal = Goal::default();
        let ends =
            training.steps() >= goal.step_limit || self.ends_when_learned && goal.is_met(training);
        ends.then(|| (self.measure)(training))
    }
}

pub fn all() -> [Experiment; 6] {
    let base = Settings::default();
    let textbook = Learning {
        rule: OutputRule::Textbook,
        ..base.learning
    };
    let until_learned = |name, finding, settings| Experiment {
        name,
        finding,
        settings,
        gallery_noise: None,
        ends_when_learned: true,
        measure: steps_to_learn,
    };
    [
        until_learned(
            "Learn the digits",
            "The report: the error is under 0.05 after about 2,500 steps.",
            base,
        ),
        Experiment {
            measure: wrong_pixels,
            ..until_learned(
                "5 hidden units",
                "The report: all but two pixels are learned.",
                Settings { hidden: 5, ..base },
            )
        },
        until_learned(
            "3 hidden units",
            "The report: it fails, even after 10,000 steps.",
            Settings { hidden: 3, ..base },
        ),
        Experiment {
            gallery_noise: Some(0.75),
            ends_when_learned: false,
            measure: confusions,
            ..until_learned(
                "75% noise",
                "The report: 3 and 8 are confused most often.",
                base,
            )
        },
        Experiment {
            measure: against_the_authentic_rule,
            ..until_learned(
                "Textbook rule",
                "The author's 2026 remake: this learns a little slower than the authentic rule.",
                Settings {
                    learning: textbook,
                    ..base
                },
            )
        },
        Experiment {
            ends_when_learned: false,
            measure: course_of_the_error,
            ..until_learned(
                "No noise",
                "The report: the error falls until step 3,000, and then oscillates.",
                Settings { noise: 0.0, ..base },
            )
        },
    ]
}

fn steps_to_learn(training: &mut Training) -> String {
    let verdict = if Goal::default().is_met(training) {
        "learned"
    } else {
        "not learned"
    };
    format!("{verdict} after {} steps", training.steps())
}

fn wrong_pixels(training: &mut Training) -> String {
    let set = training.pipeline().set();
    let all = set.symbols().len() * set.width() * set.height();
    format!(
        "{}, with {} of {all} pixels wrong",
        steps_to_learn(training),
        training.wrong_pixels()
    )
}

fn against_the_authentic_rule(training: &mut Training) -> String {
    let set = training.pipeline().set().clone();
    let mut authentic = Training::new(set, Settings::default()).expect("the defaults are valid");
    authentic
        .until(Goal::default())
        .expect("the default is valid");
    format!(
        "{}. With the authentic rule: {}",
        steps_to_learn(training),
        steps_to_learn(&mut authentic)
    )
}

fn confusions(training: &mut Training) -> String {
    const ROUNDS: usize = 200;
    let pairs = training
        .confusions(&mut Noise::new(0), 0.75, ROUNDS)
        .expect("the level is valid");
    let name = |index: usize| &training.pipeline().set().symbols()[index].name;
    let commonest = pairs.iter().take(3).map(|&([first, second], count)| {
        format!("{} and {} ({count} times)", name(first), name(second))
    });
    let commonest = Vec::from_iter(commonest).join(", ");
    format!("in {ROUNDS} readings of each digit, the most confused are {commonest}")
}

fn course_of_the_error(training: &mut Training) -> String {
    const WINDOW: usize = 500;
    let windows = training.errors(Part::Filter)[3000 - WINDOW..].chunks(WINDOW);
    let means = Vec::from_iter(
        windows.map(|errors| f64::from(errors.iter().sum::<f32>()) / errors.len() as f64),
    );
    let course = if means.is_sorted_by(|earlier, later| later < earlier) {
        "keeps falling, and does not oscillate"
    } else {
        "goes up and down"
    };
    format!(
        "the error {course}. Its mean over {WINDOW} steps is {} after 3000, and {} after {}",
        two_digits(means[0]),
        two_digits(means[means.len() - 1]),
        training.steps()
    )
}
