//! The models that `build.rs` has exported, and a way to print to the debugger.
#![no_std]
#![forbid(unsafe_code)]

use cortex_m_semihosting::{debug, hio};

/// Declares an exported model, and the questions that the host has answered too.
macro_rules! model {
    ($name:ident) => {
        pub mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));

            #[allow(clippy::approx_constant)]
            pub static QUESTIONS: &[[Real; INPUTS]] = &include!(concat!(
                env!("OUT_DIR"),
                "/",
                stringify!($name),
                ".questions"
            ));
        }
    };
}

model!(sine);
model!(tilt);
model!(every_layer);

pub fn print(bytes: &[u8]) {
    if hio::hstdout()
        .and_then(|mut out| out.write_all(bytes))
        .is_err()
    {
        exit(debug::EXIT_FAILURE);
    }
}

/// Prints values below 10 in size, with seven decimals. `core::fmt` would take more flash than a model.
pub fn print_numbers(values: &[f32]) {
    for &value in values {
        let mut text = *b"+0.0000000 ";
        if value < 0.0 {
            text[0] = b'-';
        }
        let mut rest = (value.abs() * 1e7) as u32;
        for digit in text.iter_mut().rev().filter(|byte| **byte == b'0') {
            *digit += (rest % 10) as u8;
            rest /= 10;
        }
        print(&text);
    }
}

pub fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

/// `checks/firmware.sh` makes sure that the linker drops it: nothing here can panic.
#[panic_handler]
#[inline(never)]
fn on_panic(_: &core::panic::PanicInfo<'_>) -> ! {
    print(b"PANICKED\n");
    exit(debug::EXIT_FAILURE)
}
