//! Export as one file of Rust, for a program without a heap.
//!
//! The file has the fixed text of `parts/`, as far as the model calls it, a function for each
//! network, and the weights as statics. `tests/exported.rs`, at the top of the repository, compiles
//! and runs such files.

mod estimators;
mod file;
mod helpers;
mod networks;

use crate::error::Result;
use crate::estimators::{Classifier, Regressor};
use crate::float::Float;
use crate::network::Network;
use alloc::format;
use alloc::string::String;
use file::File;

impl<F: Float> Network<F> {
    /// The network as one file of Rust, which needs neither `std` nor a heap, and no crate but
    /// `libm`. Use it as a module, or through `include!`. It has:
    ///
    /// ```text
    /// pub fn predict(inputs: &[f32; INPUTS]) -> Result<[f32; OUTPUTS], Error>
    /// ```
    ///
    /// That cannot panic, and agrees with [`predict`](Self::predict) within rounding. The weights
    /// are statics, so they stay in flash, and the entries become `ENTRIES`. An `f64` network gives
    /// `f64` code, which is slow on most small chips: [`cast`](Self::cast) it first.
    ///
    /// ```
    /// use mlp::{Activation::*, Network};
    ///
    /// let net = Network::<f32>::builder(1).layers(&[16, 16], Relu).layer(1, Linear).build()?;
    /// assert!(net.to_rust()?.contains("static WEIGHTS_1: [[Real; 16]; 16]"));
    /// # Ok::<(), mlp::Error>(())
    /// ```
    ///
    /// # Errors
    /// A parameter is not finite, or there are over 2²² of them, which a compiler could hardly take.
    pub fn to_rust(&self) -> Result<String> {
        let mut file = File::default();
        let outputs = file.network("network", "", self)?;
        file.model(&[], &outputs.of("inputs"));
        file.finish::<F>("A network", [self.inputs(), self.outputs()], self.entries())
    }
}

impl<F: Float> Classifier<F> {
    /// As [`Network::to_rust`], from unscaled inputs to probabilities. `CLASSES` names those, and
    /// unless the model is multi-label, `classify` gives the likeliest.
    ///
    /// A default fit takes some hundred kilobytes. For a small one, pass
    /// [`members(1)`](crate::Fit::members) and narrow [`hidden`](crate::Fit::hidden) layers.
    ///
    /// # Errors
    /// As [`Network::to_rust`].
    pub fn to_rust(&self) -> Result<String> {
        let mut file = File::default();
        file.classes(self.classes());
        if !self.is_multi_label() {
            file.function(include_str!("parts/classify.rs"));
        }
        file.ensemble(&self.ensemble, "mean")?;
        let sizes = [self.inputs(), self.classes().len()];
        file.finish::<F>("A classifier", sizes, self.entries())
    }
}

impl<F: Float> Regressor<F> {
    /// As [`Network::to_rust`], from unscaled inputs to the targets in their own units.
    ///
    /// A default fit takes some hundred kilobytes. For a small one, pass
    /// [`members(1)`](crate::Fit::members) and narrow [`hidden`](crate::Fit::hidden) layers.
    ///
    /// # Errors
    /// As [`Network::to_rust`].
    pub fn to_rust(&self) -> Result<String> {
        let mut file = File::default();
        let spreads = file.vector("TARGET_SPREADS", &self.targets.spreads)?;
        let centres = file.vector("TARGET_CENTRES", &self.centres())?;
        let unscaled = format!("add(multiply(mean, {spreads}), {centres})");
        file.ensemble(&self.ensemble, &unscaled)?;
        file.finish::<F>(
            "A regressor",
            [self.inputs(), self.outputs()],
            self.entries(),
        )
    }
}
