//! What the examples share: pictures, a progress bar, and the run on a toy problem.

pub mod cart_pole;
pub mod digits;
pub mod field;
pub mod pendulum;
pub mod plane;
pub mod plot;
pub mod symbol_sets;
pub mod tables;

use indicatif::{ProgressBar, ProgressStyle};
use std::process::ExitCode;
use std::sync::Mutex;

/// A bar on standard error. It stays hidden where that is not a terminal.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {msg}")
        .expect("the template is valid");
    ProgressBar::new(length).with_style(style)
}

/// The progress of an estimator's fit.
pub struct FitBar {
    bar: ProgressBar,
    /// Each member's share of its epochs so far.
    shares: Mutex<Vec<f64>>,
}

impl Default for FitBar {
    fn default() -> Self {
        Self {
            bar: progress_bar(1000),
            shares: Mutex::default(),
        }
    }
}

impl FitBar {
    /// For `on_progress`.
    pub fn show(&self, progress: &mlp::Progress) {
        let mut shares = self.shares.lock().expect("no holder panics");
        if progress.member == 0 && progress.epoch.number == 1 {
            shares.clear();
        }
        shares.resize(progress.members, 0.0);
        shares[progress.member] = progress.epoch.number as f64 / progress.epochs as f64;
        self.bar
            .set_position((1000.0 * shares.iter().sum::<f64>()) as u64 / shares.len() as u64);
        self.bar.set_message(format!(
            "member {} of {}",
            progress.member + 1,
            progress.members
        ));
    }

    /// Takes it off the screen.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

/// Ends a program. An error is printed in plain words, without a backtrace.
pub fn exit_code(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    // The libraries' messages include their causes, but a context does not.
    let mut message = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.ends_with(&cause) {
            message = format!("{message}: {cause}");
        }
    }
    let mut table_errors = error
        .chain()
        .filter_map(|it| it.downcast_ref::<mlp_data::Error>());
    if let Some(option) = table_errors.find_map(mlp_data::Error::option) {
        message = format!("{message} (see --{option})");
    }
    eprintln!("error: {message}");
    ExitCode::FAILURE
}

/// Runs the code in the README and in the guide as tests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/guide.md")]
#[doc = include_str!("../../docs/derivatives.md")]
struct Manual;
