//! The name of an output, of one of its derivatives, or of an unknown constant.

use core::fmt;
use core::ops::Range;

/// Something that has a value at each point: an output, or a derivative of it for the inputs.
///
/// ```
/// use mlp::Quantity;
///
/// const X: usize = 0;
/// const T: usize = 1;
/// let u = Quantity::output(0);
/// let wanted = [u, u.d(T), u.d(X).d(X), u.d(X).d(T), u.laplacian(0..2)];
/// assert_eq!(wanted[3].to_string(), "∂²y0/∂x0∂x1");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Quantity {
    pub(crate) subject: Subject,
    pub(crate) order: Order,
}

/// What is differentiated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Output(usize),
    Unknown(usize),
}

/// For which inputs it is differentiated. Lower orders sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Value,
    First(usize),
    /// The lower input comes first.
    Second(usize, usize),
    Laplacian {
        start: usize,
        end: usize,
    },
    /// A third derivative or more, which is refused where it is used.
    Higher,
}

impl Quantity {
    /// The network's output with this index.
    pub const fn output(index: usize) -> Self {
        Self {
            subject: Subject::Output(index),
            order: Order::Value,
        }
    }

    /// Its derivative for the input with this index. That can be taken twice.
    pub const fn d(self, input: usize) -> Self {
        let order = match self.order {
            Order::Value => Order::First(input),
            Order::First(first) if first <= input => Order::Second(first, input),
            Order::First(first) => Order::Second(input, first),
            _ => Order::Higher,
        };
        Self { order, ..self }
    }

    /// The sum of its pure second derivatives for these inputs. It costs about half as much as they
    /// would one by one.
    pub const fn laplacian(self, inputs: Range<usize>) -> Self {
        let order = match self.order {
            Order::Value => Order::Laplacian {
                start: inputs.start,
                end: inputs.end,
            },
            _ => Order::Higher,
        };
        Self { order, ..self }
    }

    /// The derivatives of the order below, each with an input, whose slopes for that input sum to
    /// this one. A value has none.
    pub fn as_slopes(self) -> impl Iterator<Item = (Self, usize)> {
        let value = Self {
            order: Order::Value,
            ..self
        };
        let of_value = match self.order {
            Order::First(input) => Some((value, input)),
            _ => None,
        };
        let pairs = self.order.pairs();
        of_value
            .into_iter()
            .chain(pairs.map(move |[first, second]| (value.d(first), second)))
    }
}

impl Order {
    /// The pairs of inputs whose second derivatives it sums.
    pub fn pairs(self) -> impl Iterator<Item = [usize; 2]> {
        let (single, axes) = match self {
            Self::Second(first, second) => (Some([first, second]), 0..0),
            Self::Laplacian { start, end } => (None, start..end),
            Self::Value | Self::First(_) | Self::Higher => (None, 0..0),
        };
        single.into_iter().chain(axes.map(|axis| [axis, axis]))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.subject {
            Subject::Output(index) => alloc::format!("y{index}"),
            Subject::Unknown(index) => alloc::format!("unknown {index}"),
        };
        match self.order {
            Order::Value => write!(out, "{name}"),
            Order::First(input) => write!(out, "∂{name}/∂x{input}"),
            Order::Second(first, second) => write!(out, "∂²{name}/∂x{first}∂x{second}"),
            Order::Laplacian { start, end } => {
                write!(
                    out,
                    "the Laplacian of {name} over the inputs {start}..{end}"
                )
            }
            Order::Higher => write!(out, "a third or higher derivative of {name}"),
        }
    }
}
