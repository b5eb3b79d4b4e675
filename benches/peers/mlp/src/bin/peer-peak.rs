//! Prints one core's multiply-add peak, in operations a second.

#[path = "../../../../support/timing.rs"]
mod timing;

fn main() {
    let best = |peak: fn() -> f64| (0..5).map(|_| peak()).fold(0.0, f64::max);
    println!(
        "{{\"f32\": {}, \"f64\": {}}}",
        best(timing::peak::<f32>),
        best(timing::peak::<f64>)
    );
}
