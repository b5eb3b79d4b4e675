//! Prints the probabilities of a small classifier, and the name of the likeliest class.
#![no_std]
#![no_main]

use cortex_m_semihosting::debug::{EXIT_FAILURE, EXIT_SUCCESS};
use firmware::{exit, print, print_numbers, tilt};

#[cortex_m_rt::entry]
fn main() -> ! {
    for question in tilt::QUESTIONS {
        let (Ok(probabilities), Ok((_, name))) =
            (tilt::predict(question), tilt::classify(question))
        else {
            exit(EXIT_FAILURE)
        };
        print_numbers(&probabilities);
        print(name.as_bytes());
        print(b"\n");
    }
    exit(EXIT_SUCCESS)
}
