//! Shows each symbol clean, noisy and filtered, with the reader's answer.

use clap::Parser;
use neural95::{Colour, Learning, Noise, Palette, Settings, Training};
use std::io::IsTerminal;

/// Trains the 1995 filter and reader, and shows what they make of noisy symbols.
#[derive(Parser)]
struct Arguments {
    /// digits, letters, shapes, a .NFS file, or a .txt file of ASCII art
    #[arg(default_value = "digits")]
    set: String,
    /// The level of the noise, from 0 to 1
    #[arg(long, default_value_t = 0.5)]
    noise: f32,
    /// The hidden units
    #[arg(long, default_value_t = 25)]
    hidden: usize,
    /// The training steps
    #[arg(long, default_value_t = 30_000)]
    steps: usize,
    /// The seed of the weights and the noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> std::process::ExitCode {
    mlp_examples::exit_code(run(Arguments::parse()))
}

fn run(
    Arguments {
        set,
        noise: level,
        hidden,
        steps,
        seed,
    }: Arguments,
) -> anyhow::Result<()> {
    let set = mlp_examples::symbol_sets::by_name(&set)?;
    let learning = Learning {
        rate: 0.2,
        ..Learning::default()
    };
    let mut training = Training::new(
        set.clone(),
        Settings {
            hidden,
            learning,
            noise: level,
            samples: None,
            seed,
        },
    )?;
    (0..steps).for_each(|_| _ = training.step());

    let palette = Palette::new(Colour::Green, 100)?;
    let in_colour = std::io::stdout().is_terminal();
    let draw = |pixel: &f32| match (in_colour, palette.rgb(*pixel)) {
        (true, [red, green, blue]) => format!("\x1B[48;2;{red};{green};{blue}m  \x1B[0m"),
        (false, _) => ["  ", "░░", "▒▒", "▓▓", "██"][(pixel * 4.0).round() as usize].into(),
    };
    let mut noise = Noise::new(seed.wrapping_add(1));
    let mut right = 0;
    let width = set.width();
    println!(
        "{}\n",
        ["clean", "noisy", "filtered"]
            .map(|title| format!("{title:<0$}    ", 2 * width))
            .concat()
    );
    for (index, symbol) in set.symbols().iter().enumerate() {
        let noisy = noise.apply(&symbol.pixels, level)?;
        let reading = training.read(&noisy)?;
        right += usize::from(reading.index == index);
        let verdict = if reading.index == index {
            String::new()
        } else {
            format!(", but it is {}", symbol.name)
        };
        for row in 0..set.height() {
            let images = [&symbol.pixels, &noisy, &reading.cleaned].map(|image| {
                image[row * width..][..width]
                    .iter()
                    .map(draw)
                    .collect::<String>()
            });
            let answer = format!(
                "    read as {} ({:.2}){verdict}",
                reading.name, reading.scores[reading.index]
            );
            println!(
                "{}{}",
                images.join("    "),
                if row == set.height() / 2 { &answer } else { "" }
            );
        }
        println!();
    }
    println!(
        "{right} of {} symbols read right, at {:.0}% noise",
        set.symbols().len(),
        100.0 * level
    );
    Ok(())
}
