//! What a caller asks for: some derivatives of a network, at some points.

use super::one_layer::OneLayer;
use super::plan::JetPlan;
use super::table::Points;
use crate::engine::plan::Plan;
use crate::float::Float;
use crate::quantity::Quantity;

/// The ways to some quantities of a network.
#[derive(Clone, Debug)]
pub struct JetRoutes {
    pub(super) general: JetPlan,
    pub(super) one_layer: Option<OneLayer>,
}

impl JetRoutes {
    /// The quantities have been checked against the network, which has no embeddings.
    pub fn new<F: Float>(plan: &Plan, quantities: &[Quantity]) -> Self {
        Self {
            general: JetPlan::new(plan, quantities),
            one_layer: OneLayer::new::<F>(&plan.architecture, quantities),
        }
    }

    pub fn quantities(&self) -> usize {
        self.general.quantities()
    }

    /// The floats that a tile takes.
    pub fn tile_len(&self) -> usize {
        self.general.tile_len()
    }
}

#[derive(Clone, Copy)]
pub struct JetRequest<'a, F> {
    pub routes: &'a JetRoutes,
    /// With their padding.
    pub parameters: &'a [F],
    /// In a gradient, they follow the parameters.
    pub unknowns: &'a [f64],
    pub points: &'a dyn Points<F>,
}
