//! Which members are trained, and the ensemble that they make.

use super::folds::Folds;
use super::member::{Context, Member, MemberPlan};
use super::task::Task;
use super::weighting::{HeldOut, Weights};
use crate::error::Result;
use crate::estimators::ensemble::Ensemble;
use crate::estimators::fit::Fit;
use crate::estimators::preparation::{Preparation, TrainingSet};
use crate::estimators::recipe::Recipe;
use crate::float::Float;
use crate::network::Network;
use crate::random::{Stream, Use, derive};
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;
use core::sync::atomic::AtomicBool;
use mlp_simd::threads;
use mlp_simd::threads::Chunks;
use ndarray::{ArrayView2, Axis};

/// What training a member on one row costs at the least, as `threads` counts work.
const WORK_PER_ROW: usize = 100_000;
/// The members where no fold is held out, so that nothing could weigh the recipes.
const MEMBERS_WITHOUT_FOLDS: usize = 5;
/// The held-out rows that it takes to judge the recipes.
const TRIAL_ROWS: usize = 1500;
/// A recipe whose weight is then at most this trains no more members.
const LOW_WEIGHT: f64 = 0.1;

impl<F: Float, M> Fit<'_, F, M> {
    pub(in crate::estimators) fn train(
        &self,
        task: &Task<'_, F>,
    ) -> Result<(Ensemble<F>, HeldOut<F>)> {
        let settings = &self.settings;
        settings.validate()?;
        let mut stream = Stream::new(settings.seed, Use::Members, 0);
        let folds = Folds::new(task, self.groups, settings, &mut stream);
        let key = stream.word();

        let per_recipe = if folds.count == 0 {
            MEMBERS_WITHOUT_FOLDS
        } else {
            folds.count
        };
        let given = settings
            .members
            .or((folds.count == 0).then_some(per_recipe));
        let count = given.unwrap_or(per_recipe * settings.recipes.len());
        let plans = Vec::from_iter((0..count).map(|index| MemberPlan {
            index,
            members: count,
            team: if given.is_some() {
                index
            } else {
                index / per_recipe
            },
            recipe: settings.recipes[index / per_recipe % settings.recipes.len()],
            fold: index % per_recipe,
            seed: derive(key, index as u64),
            start: None,
        }));

        let wants_curves = plans.iter().any(|plan| plan.recipe != Recipe::Smooth);
        let set = TrainingSet {
            inputs: task.inputs,
            targets: task.targets,
            outputs: task.outputs,
            parts: &folds.parts,
        };
        let (preparation, features) = Preparation::fit(&set, settings, wants_curves)?;
        let context = self.context(task, &folds, features.view(), &preparation);
        let (members, weights) = match given {
            Some(count) => (
                train_all(&context, &plans)?,
                Weights::given(vec![1.0; count]),
            ),
            None => train_in_rounds(&context, &plans)?,
        };
        let held_out = weights.held_out(&context, &members)?;
        Ok((ensemble_of(preparation, members, &weights)?, held_out))
    }

    /// Trains each member on, and keeps the preparation and the weights.
    pub(in crate::estimators) fn train_on(
        &self,
        task: &Task<'_, F>,
        old: &Ensemble<F>,
    ) -> Result<(Ensemble<F>, HeldOut<F>)> {
        let mut settings = self.settings.clone();
        settings.validate()?;
        let features = old.features(task.inputs)?;
        let tables = old.preparation.tables.iter();
        settings.categories = tables
            .map(|it| (it.column, it.statistics.nrows()))
            .collect();
        let mut stream = Stream::new(settings.seed, Use::Members, 1);
        let folds = Folds::new(task, self.groups, &settings, &mut stream);
        let key = stream.word();
        let plans = old
            .members
            .iter()
            .enumerate()
            .map(|(index, network)| MemberPlan {
                index,
                members: old.members.len(),
                team: index,
                recipe: if network.embeddings().len() > 0 {
                    Recipe::Detailed
                } else {
                    Recipe::Smooth
                },
                fold: index % folds.count.max(1),
                seed: derive(key, index as u64),
                start: Some(network),
            });

        let context = self.context(task, &folds, features.view(), &old.preparation);
        let members = train_all(&context, &Vec::from_iter(plans))?;
        let held_out = Weights::given(old.shares()).held_out(&context, &members)?;
        let mut ensemble = old.clone();
        for member in members {
            ensemble.members[member.team] = member.network;
        }
        Ok((ensemble, held_out))
    }

    fn context<'a>(
        &'a self,
        task: &'a Task<'a, F>,
        folds: &'a Folds,
        features: ArrayView2<'a, F>,
        preparation: &Preparation<F>,
    ) -> Context<'a, F> {
        Context {
            task,
            settings: &self.settings,
            sample_weights: self.sample_weights,
            observer: self.observer.as_deref(),
            folds,
            features,
            first_curve: preparation.first_curve(),
            is_stopped: AtomicBool::new(false),
        }
    }
}

/// Once the fit is stopped, no more members start.
fn train_all<F: Float>(
    context: &Context<'_, F>,
    plans: &[MemberPlan<'_, F>],
) -> Result<Vec<Member<F>>> {
    let uses_threads = threads::helpers(context.features.nrows().saturating_mul(WORK_PER_ROW)) > 1;
    let parts = if uses_threads { plans.len() } else { 1 };
    let mut results: Vec<_> = plans.iter().map(|_| None).collect();
    threads::for_each(parts, Chunks::new(&mut results, 1), &|part| {
        for (plan, result) in plans[part.first..].iter().zip(part.values) {
            *result = (!context.is_stopped()).then(|| context.train(plan));
        }
    });
    results.into_iter().flatten().collect()
}

/// Trains all recipes on the first folds, and on the others only those that have earned a weight.
fn train_in_rounds<F: Float>(
    context: &Context<'_, F>,
    plans: &[MemberPlan<'_, F>],
) -> Result<(Vec<Member<F>>, Weights)> {
    let folds = context.folds.count;
    let recipes = context.settings.recipes.len();
    let trial_folds = TRIAL_ROWS
        .div_ceil(context.folds.halves(0).concat().len())
        .min(folds);
    let mut teams = Vec::from_iter(0..recipes);
    let mut members = Vec::new();
    let mut weights = Weights::given(vec![1.0; recipes]);
    for round in [0..trial_folds, trial_folds..folds]
        .into_iter()
        .filter(|it| !it.is_empty())
    {
        let is_due =
            |plan: &&MemberPlan<'_, F>| round.contains(&plan.fold) && teams.contains(&plan.team);
        let mut due = Vec::from_iter(plans.iter().filter(is_due).copied());
        due.sort_by_key(|plan| plan.fold);
        for (index, plan) in (members.len()..).zip(&mut due) {
            plan.index = index;
            plan.members = members.len() + teams.len() * (folds - round.start);
        }
        members.extend(train_all(context, &due)?);
        if context.is_stopped() {
            break;
        }
        weights = Weights::learned(context, &members, &teams, recipes)?;
        let highest = weights.overall.iter().copied().fold(0.0, f64::max);
        teams
            .retain(|&team| weights.overall[team] > LOW_WEIGHT || weights.overall[team] == highest);
    }
    members.sort_by_key(|member| member.team);
    Ok((members, weights))
}

/// The members that have a weight. They share their team's.
fn ensemble_of<F: Float>(
    mut preparation: Preparation<F>,
    mut members: Vec<Member<F>>,
    weights: &Weights,
) -> Result<Ensemble<F>> {
    members.retain(|member| weights.overall[member.team] > 0.0);
    let team_size = |team: usize| members.iter().filter(|member| member.team == team).count();
    let share =
        |member: &Member<F>| F::of(weights.overall[member.team] / team_size(member.team) as f64);
    let weights = members.iter().map(share).collect();
    if members
        .iter()
        .all(|member| member.network.inputs() == preparation.first_curve())
    {
        preparation.curves.clear();
    }
    let networks = members
        .into_iter()
        .map(|member| widened(member.network, preparation.width()));
    Ok(Ensemble {
        members: networks.collect::<Result<_>>()?,
        preparation,
        weights,
        entries: BTreeMap::new(),
    })
}

/// The network with more inputs, which it ignores, so that all members take the same.
fn widened<F: Float>(network: Network<F>, inputs: usize) -> Result<Network<F>> {
    if network.inputs() == inputs {
        return Ok(network);
    }
    let stages = network.stages().iter();
    let builder = stages.fold(Network::builder(inputs), |builder, it| {
        builder.layer(it.outputs, it.activation)
    });
    let mut wider = builder.build()?;
    wider.parameters_mut().fill(F::zero());
    for (mut new, old) in wider.layers_mut().zip(network.layers()) {
        new.weights
            .slice_axis_mut(Axis(1), (..old.weights.ncols()).into())
            .assign(&old.weights);
        new.biases.assign(&old.biases);
    }
    Ok(wider)
}
