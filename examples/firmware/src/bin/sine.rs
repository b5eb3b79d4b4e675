//! Prints the sine at nine points, as a 1-16-16-1 network has learned it.
#![no_std]
#![no_main]

use cortex_m_semihosting::debug::{EXIT_FAILURE, EXIT_SUCCESS};
use firmware::{exit, print, print_numbers, sine};

#[cortex_m_rt::entry]
fn main() -> ! {
    for question in sine::QUESTIONS {
        let Ok(outputs) = sine::predict(question) else {
            exit(EXIT_FAILURE)
        };
        print_numbers(&outputs);
        print(b"\n");
    }
    exit(EXIT_SUCCESS)
}
