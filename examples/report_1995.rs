//! Reruns the experiments of Peter Somos's 1995 report, and writes `report_1995.svg`.

use anyhow::Result;
use mlp_examples::plot::{self, Series};
use neural95::{Goal, Learning, Noise, OutputRule, Part, Settings, SymbolSet, Training};

const SEEDS: u64 = 11;

/// One run for each seed, stopped when it has learned or at the limit.
fn runs(settings: Settings) -> Result<Vec<Training>> {
    let run = |seed| {
        let mut training = Training::new(SymbolSet::digits(), Settings { seed, ..settings })?;
        training.until(Goal::default())?;
        Ok(training)
    };
    (0..SEEDS).map(run).collect()
}

fn median<T: PartialOrd + Copy>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    values.sort_by(|a, b| a.partial_cmp(b).expect("none is NaN"));
    values[values.len() / 2]
}

fn steps(runs: &[Training]) -> usize {
    median(runs.iter().map(Training::steps))
}

fn learned(runs: &[Training]) -> u64 {
    runs.iter()
        .filter(|run| Goal::default().is_met(run))
        .count() as u64
}

/// Takes each run on to the limit. A point is the median over the seeds of the mean error of
/// `window` steps.
fn curve(name: &str, runs: &mut [Training], window: usize) -> Series {
    let limit = Goal::default().step_limit;
    runs.iter_mut()
        .for_each(|run| (run.steps()..limit).for_each(|_| _ = run.step()));
    let point = |start: usize| {
        let means = runs.iter().map(|run| {
            run.errors(Part::Filter)[start..start + window]
                .iter()
                .sum::<f32>()
                / window as f32
        });
        ((start + window) as f64, f64::from(median(means)))
    };
    (name.into(), (0..limit).step_by(window).map(point).collect())
}

fn main() -> Result<()> {
    let base = Settings::default();
    let goal = Goal::default();
    println!("Our 5 × 5 digits, 100 samples with noise up to 50%, and medians over {SEEDS} seeds.");
    println!(
        "The report's μ and n are unknown. We take μ = {}, and a run has learned when the filter's mean squared",
        base.learning.rate
    );
    println!(
        "error stays under {} for n = {} steps in a row. It is given up after {} steps.\n",
        goal.error, goal.streak, goal.step_limit
    );

    let mut large = runs(base)?;
    let mut five = runs(Settings { hidden: 5, ..base })?;
    let mut three = runs(Settings { hidden: 3, ..base })?;
    let mut textbook = runs(Settings {
        learning: Learning {
            rule: OutputRule::Textbook,
            ..base.learning
        },
        ..base
    })?;
    let wrong = median(five.iter_mut().map(Training::wrong_pixels));
    let large_steps = steps(&large);
    let five_steps = steps(&five);
    let textbook_steps = steps(&textbook);
    let three_learned = learned(&three);
    let large_learned = learned(&large);
    let five_learned = learned(&five);

    let with_noise = [
        curve("25 units", &mut large, 100),
        curve("25 units, textbook rule", &mut textbook, 100),
        curve("5 units", &mut five, 100),
        curve("3 units", &mut three, 100),
    ];
    let wrong_at_the_limit = median(five.iter_mut().map(Training::wrong_pixels));
    let mut clean = runs(Settings { noise: 0.0, ..base })?;
    let without_noise = [
        curve("one run, every 10 steps", &mut clean[..1], 10),
        curve("median, every 100 steps", &mut clean, 100),
    ];

    let mut noise = Noise::new(75);
    let confused = large
        .iter_mut()
        .map(|run| run.confusions(&mut noise, 0.75, 200))
        .collect::<neural95::Result<Vec<_>>>()?;
    let worst_is_3_and_8 = confused.iter().filter(|pairs| pairs[0].0 == [3, 8]).count() as u64;

    let findings = [
        (
            "learned, with an error under 0.05, after about 2,500 steps",
            format!(
                "25 hidden units: {large_learned} of {SEEDS} runs learned, after {large_steps} steps"
            ),
            "within 30% of 2,500",
            (1750..=3250).contains(&large_steps),
        ),
        (
            "5 hidden units learn all but two pixels",
            format!(
                "{five_learned} of {SEEDS} runs learned, after {five_steps} steps, with {wrong} of 250 pixels wrong \
({wrong_at_the_limit} if they train on to the limit)"
            ),
            "most runs learn, with 1 to 4 pixels wrong",
            2 * five_learned > SEEDS && (1..=4).contains(&wrong),
        ),
        (
            "3 hidden units fail even after 10,000 steps",
            format!("{three_learned} of {SEEDS} runs learned"),
            "most runs fail",
            2 * three_learned < SEEDS,
        ),
        (
            "at 75% noise, 3 and 8 are the most confused pair",
            format!(
                "after {} steps with 25 units, they are in {worst_is_3_and_8} of {SEEDS} runs",
                goal.step_limit
            ),
            "in most runs",
            2 * worst_is_3_and_8 > SEEDS,
        ),
        (
            "the authentic rule learns a little faster (from the author's 2026 remake)",
            format!("{large_steps} steps, against the textbook rule's {textbook_steps}"),
            "fewer steps, but more than half as many",
            large_steps < textbook_steps && 2 * large_steps > textbook_steps,
        ),
    ];
    for (number, (theirs, ours, tolerance, holds)) in (1..).zip(&findings) {
        let outcome = if *holds {
            "reproduced"
        } else {
            "NOT reproduced"
        };
        println!(
            "{number}. report: {theirs}\n   ours:   {ours}\n   {outcome} (to count: {tolerance})\n"
        );
    }
    println!("The report also has a run of about 6,000 steps, whose setting we do not know.");
    let at = |step: usize| without_noise[1].1[step / 100 - 1].1;
    println!(
        "Without noise it saw the error fall until step 3,000, and then oscillate. Ours is {:.4} there, and",
        at(3000)
    );
    println!("{:.4} at step 10,000.", at(10_000));

    plot::picture("report_1995.svg".as_ref(), |[left, right]| {
        plot::curves(
            left,
            "Noise up to 50%",
            ["step", "the filter's error"],
            &with_noise,
        )?;
        plot::curves(
            right,
            "Without noise",
            ["step", "the filter's error"],
            &without_noise,
        )
    })?;
    println!(
        "wrote report_1995.svg\n\n{} of {} findings reproduced",
        findings.iter().filter(|finding| finding.3).count(),
        findings.len()
    );
    Ok(())
}
