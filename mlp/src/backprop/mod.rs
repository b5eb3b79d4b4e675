//! Level 3: gradients, for loops that the user writes. The trainer gets its own from here too.

mod descent;
mod forward_backward;
mod gradient;
mod groups;
mod masks;

pub use gradient::Backprop;
