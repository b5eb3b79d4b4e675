//! The two float types, and the door through which generic code reaches the compiled engine.

use super::engine::{self, batch, single};
use crate::architecture::Dense;
use crate::data::{Batch, Matrix};
use crate::engine::{Packed, Pass, Results, Workspace};
use crate::loss::Loss;
use mlp_simd::Aligned;

/// `f32` or `f64`. The trait is sealed.
pub trait Float: mlp_optim::Float + Engine {}

impl Float for f32 {}
impl Float for f64 {}

/// Lists the engine's entry points. They are not generic, so the engine is compiled once, here, at this crate's
/// level of optimisation, and not in each user's crate.
macro_rules! engine {
    ($($module:ident::$name:ident$(<$life:lifetime>)?($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        pub trait Engine: mlp_simd::Vectorized {$(
            #[doc(hidden)]
            fn $name$(<$life>)?($($argument: $type),*) -> $result where Self: Float;
        )*}
        engine!(@for f32 $($module $name [$($life)?] [$($argument: $type),*] $result;)*);
        engine!(@for f64 $($module $name [$($life)?] [$($argument: $type),*] $result;)*);
    };
    (@for $float:ident $($module:ident $name:ident [$($life:lifetime)?] [$($argument:ident: $type:ty),*] $result:ty;)*) => {
        impl Engine for $float {$(
            #[inline(never)]
            fn $name$(<$life>)?($($argument: $type),*) -> $result {
                $module::$name($($argument),*)
            }
        )*}
    };
}

engine! {
    batch::predict(
        pass: &Pass<'_>, parameters: &[Self], inputs: &Matrix<'_, Self>, outputs: &mut [Self], space: &mut Workspace<Self>
    ) -> bool;
    batch::learn(
        pass: &Pass<'_>, parameters: &[Self], batch: &Batch<'_, Self>, results: Results<'_, Self>,
        space: &mut Workspace<Self>
    ) -> f64;
    batch::descend(pass: &Pass<'_>, parameters: &mut [Self], batch: &Batch<'_, Self>, space: &mut Workspace<Self>) -> f64;
    batch::forward(pass: &Pass<'_>, parameters: &[Self], inputs: &Matrix<'_, Self>, space: &mut Workspace<Self>) -> bool;
    batch::read_values(pass: &Pass<'_>, layer: usize, values: &mut [Self], space: &mut Workspace<Self>) -> bool;
    batch::backward(
        pass: &Pass<'_>, parameters: &[Self], output_gradient: &Matrix<'_, Self>, results: Results<'_, Self>,
        space: &mut Workspace<Self>
    ) -> ();
    engine::one_loss(loss: Loss, outputs: &[Self], targets: &[Self], gradient: &mut [Self]) -> Self;
    single::pack(layers: &[Dense], parameters: &[Self], packed: &mut Aligned<Self>) -> ();
    single::unpack(layers: &[Dense], packed: &[Self], parameters: &mut [Self]) -> ();
    single::descend_one(
        pass: &Pass<'_>, packed: &mut [Self], batch: &Batch<'_, Self>, loss: Loss, room: &mut Aligned<Self>
    ) -> f64;
    single::predict_one<'a>(packed: &'a mut Packed<Self>, input: &[Self], logits: bool) -> Option<&'a [Self]>;
}
