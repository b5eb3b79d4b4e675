//! A gradient as the sum of two halves.
//!
//! The halves are the same for any number of threads, which is why this is no `threads::share`.
//! Adding them in pairs also keeps the rounding error of a million rows near that of a hundred.

use crate::engine::workspace::Workspace;
use crate::float::Float;
use mlp_simd::{scan, threads};

/// What a half works with.
pub struct Half<'a, F: Float> {
    pub gradient: &'a mut [F],
    pub workspace: &'a mut Workspace<F>,
    pub helpers: usize,
}

impl<'a, F: Float> Half<'a, F> {
    #[inline(always)]
    pub fn new(gradient: &'a mut [F], workspace: &'a mut Workspace<F>, helpers: usize) -> Self {
        Self {
            gradient,
            workspace,
            helpers,
        }
    }

    /// Runs `left` on this gradient, and `right` on a spare one, which it must overwrite. Then adds
    /// that one to this.
    #[inline(always)]
    pub fn split<R: Send>(
        self,
        left: impl FnOnce(Half<'_, F>) -> R + Send,
        right: impl FnOnce(Half<'_, F>) -> R + Send,
    ) -> (R, R) {
        let Self {
            gradient,
            workspace,
            helpers,
        } = self;
        let mut spare = workspace.spare_gradients.pop().unwrap_or_default();
        spare.reserve(gradient.len());
        let other_gradient = &mut spare[..gradient.len()];
        let share = helpers.div_ceil(2);
        let results = if helpers < 2 {
            (
                left(Half::new(gradient, workspace, 1)),
                right(Half::new(other_gradient, workspace, 1)),
            )
        } else {
            let mut other_workspace = workspace.helpers.pop().unwrap_or_default();
            let results = threads::join(
                || left(Half::new(gradient, workspace, share)),
                || right(Half::new(other_gradient, &mut other_workspace, share)),
            );
            workspace.helpers.push(other_workspace);
            results
        };
        scan::add_scaled(gradient, F::one(), &spare);
        workspace.spare_gradients.push(spare);
        results
    }
}
