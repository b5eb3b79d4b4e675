//! Whether a network has the derivatives that are asked of it.

use crate::activation::Activation;
use crate::architecture::Architecture;
use crate::data::{Matrix, check_finite};
use crate::engine::{JetRoutes, Plan};
use crate::error::{Error, Result, below, same_size};
use crate::float::Float;
use crate::memory;
use crate::quantity::{Order, Quantity, Subject};
use mlp_simd::Aligned;
use ndarray::ArrayView2;

/// The engine's ways to these quantities, of a problem with this many unknowns.
pub fn checked_routes<F: Float>(
    plan: &Plan,
    quantities: &[Quantity],
    unknowns: usize,
) -> Result<JetRoutes> {
    let architecture = &plan.architecture;
    if !architecture.embedded.is_empty() {
        return Err(Error::Usage(
            "derivatives and Levenberg-Marquardt need a network without embeddings; for periodic features, start with a layer of Sin",
        ));
    }
    if quantities.is_empty() {
        return Err(Error::empty("a list of derivatives", "quantity"));
    }
    for &quantity in quantities {
        check_quantity(architecture, quantity, unknowns)?;
    }
    // A tile grows with the derivatives times the neurons, so it can be far larger than the network.
    let routes = JetRoutes::new::<F>(plan, quantities);
    let refused = memory::refused::<F>("the derivatives of a few points", routes.tile_len());
    Aligned::<F>::try_zeros(routes.tile_len()).ok_or(refused)?;
    Ok(routes)
}

fn check_quantity(architecture: &Architecture, quantity: Quantity, unknowns: usize) -> Result<()> {
    let refuse = |problem| Err(Error::Derivative { quantity, problem });
    match quantity.subject {
        Subject::Output(output) => below("an output", architecture.outputs(), output)?,
        Subject::Unknown(index) if index >= unknowns => {
            return refuse("it belongs to another problem");
        }
        Subject::Unknown(_) if quantity.order != Order::Value => {
            return refuse("an unknown is a constant, so its derivatives are 0");
        }
        Subject::Unknown(_) => {}
    }
    let check_input = |input| below("the input of a derivative", architecture.inputs(), input);
    match quantity.order {
        Order::Value => return Ok(()),
        Order::First(input) => return check_input(input),
        Order::Second(_, higher) => check_input(higher)?,
        Order::Laplacian { start, end } if start < end => check_input(end - 1)?,
        Order::Laplacian { .. } => return refuse("that range is empty"),
        Order::Higher => {
            return refuse(
                "derivatives go up to the second; give the network another output for a lower one, and a residual that ties the two together",
            );
        }
    }
    match architecture
        .stages
        .iter()
        .find(|stage| has_kink(stage.activation))
    {
        None => Ok(()),
        Some(stage) => Err(Error::Kink {
            quantity,
            layer: stage.layer,
            activation: stage.activation,
        }),
    }
}

/// Whether its slope jumps at 0.
fn has_kink(activation: Activation) -> bool {
    use Activation::*;
    match activation {
        Relu | Selu => true,
        LeakyRelu(slope_below) | Elu(slope_below) => slope_below != 1.0,
        Linear | Sigmoid | Tanh | Softmax | Gelu | Silu | Softplus | Sin | Mish => false,
    }
}

pub fn check_points<F: Float>(
    architecture: &Architecture,
    points: ArrayView2<'_, F>,
) -> Result<()> {
    same_size(
        "the points' number of columns",
        architecture.inputs(),
        points.ncols(),
    )?;
    if points.is_empty() {
        return Err(Error::empty("a set of points", "row"));
    }
    check_finite("the points", &Matrix::new(points))
}
