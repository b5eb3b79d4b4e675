//! Which derivatives a jet carries, and how they depend on each other.

use crate::quantity::{Order, Quantity};
use alloc::vec::Vec;

/// Channel 0 is the value. The first derivatives follow, and then the second.
#[derive(Clone, Debug)]
pub struct Channels {
    orders: Vec<Order>,
    pub firsts: Vec<First>,
    pub seconds: Vec<Second>,
}

#[derive(Clone, Debug)]
pub struct First {
    pub channel: usize,
    pub input: usize,
    /// The second derivatives that it takes part in.
    pub partners: Vec<Partner>,
}

/// The channel `second` depends on a first derivative through its product with the channel `other`.
#[derive(Clone, Copy, Debug)]
pub struct Partner {
    pub second: usize,
    pub other: usize,
    /// 2 for a square, and otherwise 1.
    pub factor: f64,
}

/// A sum of second derivatives, each for the inputs of a pair of channels.
#[derive(Clone, Debug)]
pub struct Second {
    pub channel: usize,
    pub pairs: Vec<[usize; 2]>,
}

impl Channels {
    /// Those of the quantities, and the first derivatives on which their second ones build.
    pub fn new(quantities: &[Quantity]) -> Self {
        let mut orders = alloc::vec![Order::Value];
        for quantity in quantities {
            orders.push(quantity.order);
            orders.extend(quantity.order.pairs().flatten().map(Order::First));
        }
        orders.sort_unstable();
        orders.dedup();

        let mut channels = Self {
            orders: orders.clone(),
            firsts: Vec::new(),
            seconds: Vec::new(),
        };
        for (channel, order) in orders.into_iter().enumerate().skip(1) {
            match order {
                Order::First(input) => channels.firsts.push(First {
                    channel,
                    input,
                    partners: Vec::new(),
                }),
                _ => channels.push_second(channel, order),
            }
        }
        channels
    }

    fn push_second(&mut self, channel: usize, order: Order) {
        let to_channels = |pair: [usize; 2]| pair.map(|input| self.of(Order::First(input)));
        let pairs: Vec<[usize; 2]> = order.pairs().map(to_channels).collect();
        let mut link = |first: usize, other: usize, factor: f64| {
            self.firsts[first - 1].partners.push(Partner {
                second: channel,
                other,
                factor,
            });
        };
        for &[left, right] in &pairs {
            if left == right {
                link(left, right, 2.0);
            } else {
                link(left, right, 1.0);
                link(right, left, 1.0);
            }
        }
        self.seconds.push(Second { channel, pairs });
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.orders.len()
    }

    /// The channel of an order that it carries.
    pub fn of(&self, order: Order) -> usize {
        self.orders.partition_point(|&other| other < order)
    }

    /// Leibniz's rule: each `[product, left, right]` adds those channels of two factors to that of
    /// their product.
    pub fn product_terms(&self) -> Vec<[usize; 3]> {
        let mut terms = alloc::vec![[0, 0, 0]];
        for channel in 1..self.count() {
            terms.extend([[channel, channel, 0], [channel, 0, channel]]);
        }
        for Second { channel, pairs } in &self.seconds {
            for &[left, right] in pairs {
                terms.extend([[*channel, left, right], [*channel, right, left]]);
            }
        }
        terms
    }
}
