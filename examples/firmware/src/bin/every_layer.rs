//! Prints the outputs of a network with each kind of layer.
#![no_std]
#![no_main]

use cortex_m_semihosting::debug::{EXIT_FAILURE, EXIT_SUCCESS};
use firmware::{every_layer, exit, print, print_numbers};

#[cortex_m_rt::entry]
fn main() -> ! {
    for question in every_layer::QUESTIONS {
        let Ok(outputs) = every_layer::predict(question) else {
            exit(EXIT_FAILURE)
        };
        print_numbers(&outputs);
        print(b"\n");
    }
    exit(EXIT_SUCCESS)
}
