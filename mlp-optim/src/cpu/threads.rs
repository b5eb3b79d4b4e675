//! When to use rayon's pool. Callers split their work so that the result does not depend on the answer.
//!
//! Work is counted in vector multiply-adds, of which a core does two to eight in a nanosecond.

/// Handing work to a neighbour in the pool takes a microsecond or two.
const WORTH_SHARING: usize = 40_000;
/// Waking the pool from outside, and being woken by it, takes tens of microseconds.
const WORTH_WAKING: usize = 1_500_000;

/// The number of threads among which `work` should be split, here and now. Small work never starts the pool.
#[inline]
pub fn helpers(work: usize) -> usize {
    #[cfg(feature = "threads")]
    if work >= WORTH_SHARING && (work >= WORTH_WAKING || rayon::current_thread_index().is_some()) {
        return rayon::current_num_threads().min(2 * work / WORTH_SHARING);
    }
    let _ = (work, WORTH_SHARING, WORTH_WAKING);
    1
}

/// Runs `steps` steps of `work` each inside the pool if they will share it, so that it is woken only once.
#[inline]
pub fn enter<R: Send>(steps: usize, work: usize, run: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "threads")]
    if work >= WORTH_SHARING && helpers(work.saturating_mul(steps)) > 1 {
        return rayon::scope(|_| run());
    }
    let _ = (steps, work);
    run()
}

/// Runs both, side by side if a thread is free.
#[inline]
pub fn join<A: Send, B: Send>(left: impl FnOnce() -> A + Send, right: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "threads")]
    return rayon::join(left, right);
    #[cfg(not(feature = "threads"))]
    (left(), right())
}

/// Calls `run(first, part)` on about `helpers` parts of `values`. Parts are whole multiples of `unit`, but for
/// the last, and `first` counts the units before one.
pub fn split<T: Send>(helpers: usize, values: &mut [T], unit: usize, run: &(dyn Fn(usize, &mut [T]) + Sync)) {
    let units = values.len().div_ceil(unit);
    if helpers < 2 || units < 2 {
        return run(0, values);
    }
    let middle = (units * (helpers / 2)).div_ceil(helpers);
    let (left, right) = values.split_at_mut(middle * unit);
    join(
        || split(helpers / 2, left, unit, run),
        || split(helpers - helpers / 2, right, unit, &|first, part| run(middle + first, part)),
    );
}
