//! The kinds of member, and their default settings. Those were chosen on the tuning tables of
//! `docs/benchmarks.md`.

use crate::activation::Activation;
use alloc::vec;
use alloc::vec::Vec;

/// A kind of member. No one kind is best on all data, so a fit tries each, and weighs them by their
/// error on rows that they have not seen.
///
/// | | `Smooth` | `Detailed` | `Selective` |
/// | --- | --- | --- | --- |
/// | hidden layers | three of 96 | two of 128 | three of 64 |
/// | activation | `Gelu` | `Relu` | `Gelu` |
/// | rate | 0.01 | 0.015 | 0.01 |
/// | batch | 128 | 128 | 64 |
/// | dropout | 0.05 | 0.05, and less with little noise | 0.05 |
/// | epochs | 320,000 over the rows, from 40 to 200 | 0.6 of that | the same |
///
/// Under 3,000 rows, `Smooth` has layers of 64 and `Detailed` of 96, the batch is 64 and dropout
/// 0.1. From 25,000 rows on, the epochs fall with the root of the rows, to 5, and from 100,000 on
/// the batches are doubled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recipe {
    /// Dense layers on the scaled inputs: for smooth functions, and for many inputs of one kind.
    /// Where a regression has next to no noise, it trains up to 18 times as long.
    Smooth,
    /// For steps, spikes and many small effects. Each number's rank also passes through
    /// [waves](crate::Embedding::Waves), and a penalty mutes useless features.
    Detailed,
    /// The same for noisy data in which few inputs matter.
    Selective,
}

/// What a recipe uses where no setting is given.
pub struct Defaults {
    pub hidden: Vec<usize>,
    pub activation: Activation,
    pub rate: f64,
    pub batch_size: usize,
    pub dropout: f64,
    pub epochs: usize,
    /// On the features' gates, for the whole set. With `None` there are no gates, and no waves.
    pub penalty: Option<f64>,
}

impl Recipe {
    /// Each of them, which is the default.
    pub const ALL: &[Self] = &[Self::Smooth, Self::Detailed, Self::Selective];

    pub(super) fn defaults(self, rows: usize) -> Defaults {
        let is_small = rows < 3000;
        // The more rows there are, the less it gains to meet each again.
        let fewest = (40.0 * libm::sqrt(25_000.0 / rows as f64)).clamp(5.0, 40.0);
        let smooth = Defaults {
            hidden: vec![if is_small { 64 } else { 96 }; 3],
            activation: Activation::Gelu,
            rate: 0.01,
            batch_size: match rows {
                _ if is_small => 64,
                ..100_000 => 128,
                _ => 256,
            },
            dropout: if is_small { 0.1 } else { 0.05 },
            epochs: (320_000 / rows).clamp(fewest as usize, 200),
            penalty: None,
        };
        let fewer_epochs = (3 * smooth.epochs).div_ceil(5);
        match self {
            Self::Smooth => smooth,
            Self::Detailed => Defaults {
                hidden: vec![if is_small { 96 } else { 128 }; 2],
                activation: Activation::Relu,
                rate: 0.015,
                epochs: fewer_epochs,
                penalty: Some(3.0),
                ..smooth
            },
            Self::Selective => Defaults {
                hidden: vec![64; 3],
                batch_size: (smooth.batch_size / 2).max(64),
                epochs: fewer_epochs,
                penalty: Some(4.0),
                ..smooth
            },
        }
    }
}
