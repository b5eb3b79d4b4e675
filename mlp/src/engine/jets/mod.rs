//! Derivatives for the inputs, carried forward beside the values.
//!
//! A *jet* is a value with its wanted derivatives, and each of those numbers is a *channel*. One
//! vector's worth of points takes a block for each channel:
//!
//! ```text
//! points 0..8                        points 8..16
//! [ u ] [ u_x ] [ u_t ] [ u_xx ]     [ u ] [ u_x ] [ u_t ] [ u_xx ]
//! ```
//!
//! A dense layer is linear, so to its three products a derivative is one more block of samples,
//! without a bias. Only the activations mix the channels, by the [chain] rule. The way back gives
//! the parameters' gradient of a loss on all channels.
//!
//! | module | job |
//! | --- | --- |
//! | [`batch`] | cuts the points into tiles, and shares them among threads |
//! | [`jacobian`] | each point's own gradient, for Levenberg-Marquardt |
//! | [`request`] | what a caller asks for |
//! | [`one_layer`] | a short cut for one hidden layer |
//! | [`pass`] | takes one tile through the stages: **start here** |
//! | [`table`] | from the points into a tile, and between its outputs and the user's loss |
//! | [`rescaling`] | layer norm and softmax |
//! | [`chain`], [`products`], [`arithmetic`] | the kernels |
//! | [`tile`], [`plan`], [`channels`] | the memory, and where each number lies in it |

mod arithmetic;
pub mod batch;
mod chain;
mod channels;
pub mod jacobian;
mod one_layer;
mod pass;
mod plan;
mod products;
pub mod request;
mod rescaling;
mod table;
mod tile;
