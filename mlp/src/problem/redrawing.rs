//! New points, more of them where the residual is large (Wu and others, 2023).

use crate::random::Stream;
use alloc::boxed::Box;
use alloc::vec::Vec;
use ndarray::Array2;

/// The candidates for each point that is kept.
pub const CANDIDATES: usize = 5;

pub struct Redrawing<'a> {
    pub every: u64,
    /// From a count and a seed to as many points.
    pub draw: Box<dyn Fn(usize, u64) -> Array2<f64> + Send + Sync + 'a>,
    pub draws: u64,
}

/// `count` different candidates, in ascending order. Each has a chance in proportion to the size of
/// its residuals plus half their mean size, so that no region is left bare.
pub fn choose(squares: &[f64], count: usize, stream: &mut Stream) -> Vec<usize> {
    let sizes = squares.iter().map(|&square| libm::sqrt(square));
    let mean = sizes.clone().sum::<f64>() / squares.len() as f64;
    // Each waits for an exponential time at its own rate, and the earliest are taken.
    let time = |size: f64| -libm::log(stream.uniform()) / (size + mean / 2.0 + f64::MIN_POSITIVE);
    let mut times: Vec<(f64, usize)> = sizes.map(time).zip(0..).collect();
    times.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut chosen: Vec<usize> = times[..count].iter().map(|&(_, index)| index).collect();
    chosen.sort_unstable();
    chosen
}
