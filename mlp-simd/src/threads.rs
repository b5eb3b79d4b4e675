//! When to use rayon's pool. Callers split their work so that the result does not depend on the
//! answer.
//!
//! Work is counted in vector multiply-adds, of which a core does two to eight in a nanosecond.

/// Handing work to a neighbour in the pool takes a microsecond or two.
const WORTH_SHARING: usize = 40_000;
/// Waking the pool from outside takes tens of microseconds, and so does being woken by it.
const WORTH_WAKING: usize = 1_500_000;
/// Less will do where the caller works meanwhile, and no later step has to fetch the results from
/// another core.
const WORTH_WAKING_ONCE: usize = 250_000;

/// The number of threads among which `work` should be split, here and now. Small work never starts
/// the pool.
#[inline]
pub fn helpers(work: usize) -> usize {
    helpers_from(WORTH_WAKING, work)
}

/// The same for work that is split once, and is no part of a chain of steps.
#[inline]
pub fn helpers_once(work: usize) -> usize {
    helpers_from(WORTH_WAKING_ONCE, work)
}

#[inline]
fn helpers_from(worth_waking: usize, work: usize) -> usize {
    #[cfg(feature = "threads")]
    if work >= WORTH_SHARING
        && (rayon::current_thread_index().is_some() || work >= worth_waking && pool_starts())
    {
        return rayon::current_num_threads().min(2 * work / WORTH_SHARING);
    }
    let _ = (work, worth_waking, WORTH_SHARING);
    1
}

/// Whether rayon's global pool can be used. Left to start by itself, it panics where the system
/// refuses a thread.
#[cfg(feature = "threads")]
fn pool_starts() -> bool {
    use std::error::Error;
    static STARTS: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        // There rayon falls back on the calling thread, but only if it starts by itself.
        if cfg!(target_family = "wasm") {
            return true;
        }
        match rayon::ThreadPoolBuilder::new().build_global() {
            Ok(()) => true,
            Err(refused) if refused.source().is_some() => false,
            // The program has tried before us, and only a panic tells whether it failed.
            Err(_) => std::panic::catch_unwind(rayon::current_num_threads).is_ok(),
        }
    });
    *STARTS
}

/// Runs `steps` steps of `work` each inside the pool if they will share it, so that it is woken
/// only once.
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
pub fn join<A: Send, B: Send>(
    left: impl FnOnce() -> A + Send,
    right: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "threads")]
    return if rayon::current_thread_index().is_some() {
        rayon::join(left, right)
    } else {
        join_from_outside(left, right)
    };
    #[cfg(not(feature = "threads"))]
    (left(), right())
}

/// `rayon::join` would put the caller to sleep. Here it starts on `left` at once, and takes `right`
/// too if no thread has by then.
#[cfg(feature = "threads")]
fn join_from_outside<A, B: Send>(
    left: impl FnOnce() -> A,
    right: impl FnOnce() -> B + Send,
) -> (A, B) {
    use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::sync::Mutex;

    let right = Mutex::new(Some(right));
    let result = Mutex::new(None);
    let helped = AtomicBool::new(false);
    let claim = || {
        if let Some(right) = right.try_lock().ok().and_then(|mut right| right.take()) {
            *result.lock().expect("only one thread gets here") = Some(right());
        }
    };
    let left = rayon::in_place_scope(|scope| {
        scope.spawn(|_| {
            claim();
            helped.store(true, Relaxed);
        });
        let left = left();
        claim();
        // A short wait is cheaper than falling asleep at the end of the scope.
        for _ in (0..200).take_while(|_| !helped.load(Relaxed)) {
            std::thread::yield_now();
        }
        left
    });
    (
        left,
        result
            .into_inner()
            .ok()
            .flatten()
            .expect("one of the two has run it"),
    )
}

/// Work that consists of pieces, and can be cut between any two.
pub trait Divisible: Sized + Send {
    fn pieces(&self) -> usize;
    fn split_at(self, piece: usize) -> (Self, Self);
}

/// Halves `work` until each of `helpers` threads has a part, runs the parts, and merges their
/// results in order.
pub fn share<W: Divisible, R: Send>(
    helpers: usize,
    work: W,
    run: &(dyn Fn(W) -> R + Sync),
    merge: fn(R, R) -> R,
) -> R {
    if helpers < 2 || work.pieces() < 2 {
        return run(work);
    }
    let left_helpers = helpers / 2;
    let middle = (work.pieces() * left_helpers).div_ceil(helpers);
    let (left, right) = work.split_at(middle);
    let (left, right) = join(
        || share(left_helpers, left, run, merge),
        || share(helpers - left_helpers, right, run, merge),
    );
    merge(left, right)
}

impl<T: Sync> Divisible for &[T] {
    fn pieces(&self) -> usize {
        self.len()
    }

    fn split_at(self, piece: usize) -> (Self, Self) {
        <[T]>::split_at(self, piece)
    }
}

/// Two kinds of work with equally many pieces, which stay together.
impl<A: Divisible, B: Divisible> Divisible for (A, B) {
    fn pieces(&self) -> usize {
        self.0.pieces()
    }

    fn split_at(self, piece: usize) -> (Self, Self) {
        let (left_a, right_a) = self.0.split_at(piece);
        let (left_b, right_b) = self.1.split_at(piece);
        ((left_a, left_b), (right_a, right_b))
    }
}

/// A slice in pieces of one size, but for the last.
pub struct Chunks<'a, T> {
    pub values: &'a mut [T],
    /// The number of pieces that came before these.
    pub first: usize,
    size: usize,
}

impl<'a, T> Chunks<'a, T> {
    pub fn new(values: &'a mut [T], size: usize) -> Self {
        Self {
            values,
            first: 0,
            size,
        }
    }
}

impl<T: Send> Divisible for Chunks<'_, T> {
    fn pieces(&self) -> usize {
        self.values.len().div_ceil(self.size)
    }

    fn split_at(self, piece: usize) -> (Self, Self) {
        let Self {
            values,
            first,
            size,
        } = self;
        let (left, right) = values.split_at_mut(piece * size);
        (
            Self {
                values: left,
                first,
                size,
            },
            Self {
                values: right,
                first: first + piece,
                size,
            },
        )
    }
}

/// [`share`] for work without a result.
pub fn for_each<W: Divisible>(helpers: usize, work: W, run: &(dyn Fn(W) + Sync)) {
    share(helpers, work, run, |(), ()| ());
}

#[cfg(all(test, feature = "threads"))]
mod tests {
    use super::join;

    #[test]
    fn both_sides_run_once_whoever_takes_the_second() {
        for round in 0..500 {
            let mut left = 0;
            let mut right = 0;
            let spin = |count: u64| (0..count).map(core::hint::black_box).sum::<u64>();
            let (first, second) = join(|| (left += 1, spin(round * 40)), || (right += 1, round));
            assert_eq!(
                (left, right, first.1, second.1),
                (1, 1, spin(round * 40), round)
            );
        }
    }

    #[test]
    #[should_panic = "the right side"]
    fn a_panic_reaches_the_caller() {
        join(
            || std::thread::sleep(core::time::Duration::from_millis(5)),
            || panic!("the right side"),
        );
    }
}
