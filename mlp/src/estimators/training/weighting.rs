//! How much each team of members counts, from its answers for held-out rows.

use super::member::{Context, Member};
use crate::error::Result;
use crate::estimators::recipe::Recipe;
use crate::float::Float;
use crate::memory;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;
use ndarray::Array2;

/// The whole weight is handed out in this many parts.
const PARTS: usize = 10;
/// A squared error, in variances of the target.
const NEGLIGIBLE_ERROR: f64 = 4e-6;

/// A weight for each team.
pub struct Weights {
    /// By all held-out rows.
    pub overall: Vec<f64>,
    /// By the first halves of the folds alone, and by the second.
    by_halves: [Vec<f64>; 2],
}

/// Answers for rows that their members neither trained on nor were chosen by.
pub struct HeldOut<F> {
    /// The rows that have one.
    pub rows: Vec<usize>,
    /// A row for each of the task's.
    pub outputs: Array2<F>,
    /// Each fold's rows, with the members' weights that leave only those who held it out.
    #[cfg(feature = "tables")]
    pub folds: Vec<(Vec<usize>, Vec<F>)>,
}

impl Weights {
    pub fn given(weights: Vec<f64>) -> Self {
        Self {
            by_halves: [weights.clone(), weights.clone()],
            overall: weights,
        }
    }

    /// Only the `teams`, out of `count`, get any. They have all trained on the same folds.
    pub fn learned<F: Float>(
        context: &Context<'_, F>,
        members: &[Member<F>],
        teams: &[usize],
        count: usize,
    ) -> Result<Self> {
        let by = |halves| select(context, members, teams, count, halves);
        Ok(Self {
            overall: by(0..2)?,
            by_halves: [by(0..1)?, by(1..2)?],
        })
    }

    /// Each half is blended with the weights of the other.
    pub fn held_out<F: Float>(
        &self,
        context: &Context<'_, F>,
        members: &[Member<F>],
    ) -> Result<HeldOut<F>> {
        let mut outputs = memory::zeros(
            "the outputs",
            (context.features.nrows(), context.task.outputs),
        )?;
        let mut answered = Vec::new();
        for fold in 0..context.folds.count {
            for (half, rows) in context.folds.halves(fold).into_iter().enumerate() {
                let Some(blended) = blend(members, fold, half, &self.by_halves[1 - half]) else {
                    continue;
                };
                for (&row, blended) in rows.iter().zip(blended.rows()) {
                    outputs.row_mut(row).assign(&blended);
                }
                answered.extend(rows);
            }
        }
        answered.sort_unstable();
        Ok(HeldOut {
            rows: answered,
            outputs,
            #[cfg(feature = "tables")]
            folds: self.by_fold(context, members),
        })
    }

    /// Members without a weight are left out, as they are of the ensemble.
    #[cfg(feature = "tables")]
    fn by_fold<F: Float>(
        &self,
        context: &Context<'_, F>,
        members: &[Member<F>],
    ) -> Vec<(Vec<usize>, Vec<F>)> {
        let kept = || {
            members
                .iter()
                .filter(|member| self.overall[member.team] > 0.0)
        };
        let of_fold = |fold: usize| {
            let weight = |it: &Member<F>| {
                if it.fold == fold {
                    self.overall[it.team]
                } else {
                    0.0
                }
            };
            (
                context.folds.halves(fold).concat(),
                kept().map(|it| F::of(weight(it))).collect(),
            )
        };
        (0..context.folds.count)
            .filter(|&fold| kept().any(|it| it.fold == fold))
            .map(of_fold)
            .collect()
    }
}

/// Hands out the parts one by one, each to the team that then gives the lowest error on these
/// halves (Caruana and others, 2004).
fn select<F: Float>(
    context: &Context<'_, F>,
    members: &[Member<F>],
    teams: &[usize],
    count: usize,
    halves: Range<usize>,
) -> Result<Vec<f64>> {
    let folds = || {
        members
            .iter()
            .filter(|it| it.team == teams[0])
            .map(|it| it.fold)
    };
    let error_of = |weights: &[f64]| -> Result<f64> {
        let mut error = 0.0;
        for fold in folds() {
            for half in halves.clone() {
                let outputs = blend(members, fold, half, weights).expect("a team has a weight");
                error += context
                    .task
                    .error(context.folds.halves(fold)[half], outputs.view())?;
            }
        }
        Ok(error)
    };
    let mut parts = vec![0.0; count];
    for _ in 0..PARTS {
        let mut best = (f64::INFINITY, teams[0]);
        for &team in teams {
            parts[team] += 1.0;
            let error = error_of(&parts)?;
            parts[team] -= 1.0;
            if error < best.0 {
                best = (error, team);
            }
        }
        parts[best.1] += 1.0;
    }

    // Waves are level outside the data, and only a smooth member carries a trend on. So in a
    // regression it keeps all weight, unless the others gain more than chance would give.
    let is_smooth = |&&team: &&usize| context.settings.recipes[team] == Recipe::Smooth;
    if let Some(&smooth) = teams
        .iter()
        .find(is_smooth)
        .filter(|_| context.task.is_regression())
    {
        let alone = Vec::from_iter((0..count).map(|team| f64::from(team == smooth)));
        let rows = Vec::from_iter(
            folds().flat_map(|fold| context.folds.halves(fold)[halves.clone()].concat()),
        );
        let weight: f64 = rows.iter().map(|&row| context.task.weights[row]).sum();
        let blended = error_of(&parts)?;
        let chance =
            blended.abs() / libm::sqrt(rows.len().max(1) as f64) + NEGLIGIBLE_ERROR * weight;
        if error_of(&alone)? <= blended + chance {
            return Ok(alone);
        }
    }
    Ok(parts.iter().map(|parts| parts / PARTS as f64).collect())
}

/// The weighted mean of the outputs for a half of a fold, unless none of its members has a weight.
fn blend<F: Float>(
    members: &[Member<F>],
    fold: usize,
    half: usize,
    weights: &[f64],
) -> Option<Array2<F>> {
    let counted = || {
        members
            .iter()
            .filter(|it| it.fold == fold && weights[it.team] > 0.0)
    };
    let total: f64 = counted().map(|member| weights[member.team]).sum();
    let mut mean = Array2::zeros(counted().next()?.outputs[half].dim());
    for member in counted() {
        mean.scaled_add(F::of(weights[member.team] / total), &member.outputs[half]);
    }
    Some(mean)
}
