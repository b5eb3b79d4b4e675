//! The guard against divergence: it notices a blow-up, and keeps weights to return to.
//!
//! It watches training in *stretches*: an epoch, or some single steps. If a stretch has the lowest
//! loss so far, the weights from its start become the *safe* ones. The guard lasts from call to
//! call, so training in slices is watched as one long call would be. If the user changes the
//! weights, it starts anew.
//!
//! A high loss alone proves nothing, because the rows may be hard ones. So when a call ends under
//! suspicion, the weights are tried against the safe ones on the same rows.

use crate::error::Result;
use crate::float::Float;
use crate::network::Network;
use crate::train::position::Position;
use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use mlp_simd::scan;

/// A loss this many times an earlier one, and this many times 1, is taken for a blow-up. Bounded
/// gradients, such as a cross-entropy's, never reach infinity at any rate.
const BLOW_UP: f64 = 1e3;
/// The single steps that make a stretch: enough for a steady mean, and few to lose.
pub const STRETCH_STEPS: u64 = 64;
/// A short call is probed only once the parameters' size has grown by this factor, a tenth of their
/// norm. In sound training that happens a few dozen times in all.
pub const SLICE_GROWTH: f64 = 1.21;

#[derive(Default)]
pub struct Guard<F> {
    safe: Snapshot<F>,
    /// From the start of the stretch under way; `None` if those are the safe weights.
    candidate: Option<Snapshot<F>>,
    /// Memory for the next candidate.
    spare: Vec<F>,
    stretch: Stretch,
    /// The loss of the first step since the guard started, which serves until a stretch has ended.
    first_loss: Option<f64>,
    lowest_loss: Option<f64>,
    /// The number of epochs before the first of the latest stretches that all look blown up.
    suspect_since: Option<u64>,
    /// The steps in stretches that were not the best, since the safe weights were last taken or
    /// tried.
    stale_steps: u64,
    /// The sum of the squared parameters as the last call left them; `None` makes the next call
    /// start anew.
    last_size: Option<f64>,
    /// The lowest such sum since the weights were last probed.
    probed_size: f64,
}

#[derive(Default)]
struct Snapshot<F> {
    padded: Vec<F>,
    position: Position,
}

#[derive(Clone, Copy, Default)]
struct Stretch {
    steps: u64,
    rows: usize,
    loss_sum: f64,
}

/// What the end of a call shows the guard.
pub struct Evidence {
    /// The rows that the stretch under way will have when it ends.
    pub stretch_rows: usize,
    /// The growth of the parameters' size that is worth a probe, which costs a forward pass.
    pub tolerated_growth: f64,
    /// If the latest rows were one batch, its loss before the update. After it, a blown-up
    /// classifier may be right on just those rows.
    pub step_loss: Option<f64>,
}

/// The rows on which the guard asks for a loss.
#[derive(Clone, Copy)]
pub enum Trial {
    /// A few of the last batch.
    Probe,
    /// All that the call has met in its last epoch.
    LatestRows,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Sound,
    BlownUp { epochs_before: u64 },
}

impl<F: Float> Guard<F> {
    /// Starts a call, and refuses parameters that are not finite.
    #[inline]
    pub fn begin(&mut self, network: &Network<F>, position: Position) -> Result<()> {
        let size = finite_size(network)?;
        let is_unchanged =
            self.last_size.take() == Some(size) && self.safe.padded.len() == network.padded.len();
        if !is_unchanged {
            self.drop_candidate();
            let mut padded = core::mem::take(&mut self.safe.padded);
            network.padded[..].clone_into(&mut padded);
            let spare = core::mem::take(&mut self.spare);
            *self = Self {
                safe: Snapshot { padded, position },
                spare,
                probed_size: size,
                ..Self::default()
            };
        }
        Ok(())
    }

    /// Makes the next call start anew, with its own weights as the safe ones.
    pub fn forget(&mut self) {
        self.last_size = None;
    }

    /// A new schedule starts at its step 0, also after a return to earlier weights.
    pub fn restart_schedule(&mut self) {
        for snapshot in [&mut self.safe].into_iter().chain(&mut self.candidate) {
            snapshot.position.schedule_steps = 0;
        }
    }

    /// Comes before any run of steps.
    pub fn before_steps(&mut self, network: &Network<F>, position: Position) {
        if self.stretch.steps == 0 && self.first_loss.is_some() {
            let mut padded = core::mem::take(&mut self.spare);
            network.padded[..].clone_into(&mut padded);
            self.candidate = Some(Snapshot { padded, position });
        }
    }

    #[inline]
    pub fn record_step(&mut self, loss: f64, rows: usize) {
        self.first_loss.get_or_insert(loss);
        self.stretch.steps += 1;
        self.stretch.rows += rows;
        self.stretch.loss_sum += loss * rows as f64;
    }

    /// For training that ends no epoch.
    pub fn end_stretch_if_long(&mut self, epochs_before: u64) {
        if self.stretch.steps >= STRETCH_STEPS {
            self.end_stretch(epochs_before);
        }
    }

    pub fn end_stretch(&mut self, epochs_before: u64) {
        let Stretch {
            steps,
            rows,
            loss_sum,
        } = core::mem::take(&mut self.stretch);
        if steps == 0 {
            return;
        }
        let mean = loss_sum / rows as f64;
        let looks_blown_up = is_blown_up(mean, self.reference_loss());
        self.suspect_since = looks_blown_up.then(|| self.suspect_since.unwrap_or(epochs_before));
        if !looks_blown_up && self.lowest_loss.is_none_or(|lowest| mean <= lowest) {
            self.lowest_loss = Some(mean);
            self.stale_steps = 0;
            if let Some(candidate) = &mut self.candidate {
                core::mem::swap(&mut self.safe, candidate);
            }
        } else {
            self.stale_steps += steps;
        }
        self.drop_candidate();
    }

    /// Ends a call. `loss` measures a network on some of the call's rows.
    pub fn judge(
        &mut self,
        network: &mut Network<F>,
        epochs: u64,
        evidence: Evidence,
        mut loss: impl FnMut(&Network<F>, Trial) -> Result<f64>,
    ) -> Result<Verdict> {
        let suspect_since = self.suspect_since.take();
        let blown_up = Verdict::BlownUp {
            epochs_before: suspect_since.unwrap_or(epochs),
        };
        let Ok(size) = finite_size(network) else {
            return Ok(blown_up);
        };

        let stretch_so_far = self.stretch.loss_sum / evidence.stretch_rows as f64;
        let mut is_suspect =
            suspect_since.is_some() || is_blown_up(stretch_so_far, self.reference_loss());
        // No step's loss shows what the last update did, but a blow-up makes the weights grow.
        if !is_suspect && size > evidence.tolerated_growth * self.probed_size {
            self.probed_size = size;
            is_suspect = is_blown_up(loss(network, Trial::Probe)?, self.reference_loss());
        }
        self.probed_size = self.probed_size.min(size);

        if is_suspect {
            let now = loss(network, Trial::LatestRows)?;
            let then = self.with_safe_weights(network, |safe| loss(safe, Trial::LatestRows))?;
            if is_blown_up(now, then)
                || evidence
                    .step_loss
                    .is_some_and(|before| is_blown_up(before, then))
            {
                return Ok(blown_up);
            }
            self.expect_at_least(then);
        } else if self.stale_steps >= STRETCH_STEPS {
            // The data may have grown harder. Then no later stretch would be the best, and much
            // would be lost.
            let then = self.with_safe_weights(network, |safe| loss(safe, Trial::Probe))?;
            if loss(network, Trial::Probe)? <= then {
                self.expect_at_least(then);
            }
            self.stale_steps = 0;
        }
        self.last_size = Some(size);
        Ok(Verdict::Sound)
    }

    /// Gives the network the safe weights, and returns the position of that time.
    pub fn roll_back(&mut self, network: &mut Network<F>) -> Position {
        network.padded.copy_from_slice(&self.safe.padded);
        self.safe.position
    }

    fn reference_loss(&self) -> f64 {
        self.lowest_loss.or(self.first_loss).unwrap_or(0.0)
    }

    /// What the safe weights lose on today's data cannot count against later ones.
    fn expect_at_least(&mut self, safe_loss: f64) {
        self.lowest_loss = Some(self.reference_loss().max(safe_loss));
    }

    fn with_safe_weights(
        &mut self,
        network: &mut Network<F>,
        measure: impl FnOnce(&Network<F>) -> Result<f64>,
    ) -> Result<f64> {
        network.padded.swap_with_slice(&mut self.safe.padded);
        let loss = measure(network);
        network.padded.swap_with_slice(&mut self.safe.padded);
        loss
    }

    fn drop_candidate(&mut self) {
        if let Some(candidate) = self.candidate.take() {
            self.spare = candidate.padded;
        }
    }
}

/// The sum of the squared parameters. One pass thus tells whether they are finite, have changed,
/// and have grown.
fn finite_size<F: Float>(network: &Network<F>) -> Result<f64> {
    let size = scan::sum_of_squares(network.parameters());
    if !size.is_finite() {
        network.check_parameters()?;
    }
    Ok(size)
}

fn is_blown_up(loss: f64, earlier: f64) -> bool {
    loss.is_nan() || loss > BLOW_UP * earlier.abs().max(1.0)
}
