//! Searches for the fewest hidden units with which the 1995 filter learns a set.

use clap::Parser;
use neural95::{Goal, ORIGINAL_MAX_HIDDEN, Settings, SizeSearch};

/// Halves its way to a small hidden layer that still learns.
#[derive(Parser)]
struct Arguments {
    /// digits, letters, shapes, a .NFS file, or a .txt file of ASCII art
    #[arg(default_value = "digits")]
    set: String,
    /// The fewest hidden units to try
    #[arg(long, default_value_t = 1)]
    min: usize,
    /// The most
    #[arg(long, default_value_t = ORIGINAL_MAX_HIDDEN)]
    max: usize,
    /// The steps after which a trial has failed
    #[arg(long, default_value_t = Goal::default().step_limit)]
    step_limit: usize,
}

fn main() -> std::process::ExitCode {
    mlp_examples::exit_code(run(Arguments::parse()))
}

fn run(
    Arguments {
        set,
        min,
        max,
        step_limit,
    }: Arguments,
) -> anyhow::Result<()> {
    let goal = Goal {
        step_limit,
        ..Goal::default()
    };
    let mut search = SizeSearch::new(
        mlp_examples::symbol_sets::by_name(&set)?,
        Settings::default(),
        goal,
        min..=max,
    )?;
    println!(
        "A trial succeeds when the filter's error stays under {} for {} steps in a row.\n",
        goal.error, goal.streak
    );
    for trial in &mut search {
        let outcome = if trial.learned {
            "learned after"
        } else {
            "gave up after"
        };
        println!(
            "{:>4} hidden units: {outcome} {:>5} steps",
            trial.hidden, trial.steps
        );
    }
    match search.smallest() {
        Some(hidden) => {
            println!("\nThe smallest size that succeeded is {hidden}. It need not be the optimum.")
        }
        None => println!("\nNo size succeeded. Try a higher --step-limit."),
    }
    Ok(())
}
