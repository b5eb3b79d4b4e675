// What a classifier or a regressor does before and after its networks.

/// `(x − centre) × factor`. A factor of 0 marks an input that does not count.
fn scale<const N: usize>(x: &[Real; N], centres: &[Real; N], factors: &[Real; N]) -> [Real; N] {
    let mut scaled = *x;
    for ((x, centre), &factor) in scaled.iter_mut().zip(centres).zip(factors) {
        *x = if factor == 0.0 {
            0.0
        } else {
            (*x - centre) * factor
        };
    }
    scaled
}

/// Beyond its knee, a value gains less than `reach`.
fn hold_back<const N: usize>(mut x: [Real; N], knees: &[Real; N], reach: Real) -> [Real; N] {
    for (x, &knee) in x.iter_mut().zip(knees) {
        if x.abs() > knee {
            let excess = (x.abs() - knee).min(1e15);
            let ratio = excess / reach;
            *x = (knee + excess / Libm::<Real>::sqrt(1.0 + ratio * ratio)).copysign(*x);
        }
    }
    x
}

/// 1 for the category that the code is, and 0 for the others.
#[allow(clippy::float_cmp)]
fn flags<const N: usize>(code: Real, categories: &[Real; N]) -> [Real; N] {
    categories.map(|category| if category == code { 1.0 } else { 0.0 })
}

/// Straight between its points, and level outside them.
fn curve(x: Real, points: &[[Real; 2]]) -> Real {
    let mut value = points.first().map_or(0.0, |&[_, height]| height);
    for (&[left, from], &[right, to]) in points.iter().zip(points.iter().skip(1)) {
        if x >= right {
            value = to;
        } else if x >= left {
            // In halves, no difference overflows.
            let length = (right / 2.0 - left / 2.0).max(Real::MIN_POSITIVE);
            value = from + (x / 2.0 - left / 2.0) / length * (to - from);
        }
    }
    value
}

/// The index of the first of the largest values, and its name.
fn likeliest<const N: usize>(
    probabilities: &[Real; N],
    names: &[&'static str; N],
) -> (usize, &'static str) {
    let mut best = (0, "");
    let mut highest = Real::NEG_INFINITY;
    for (index, (&probability, &name)) in probabilities.iter().zip(names).enumerate() {
        if probability > highest {
            best = (index, name);
            highest = probability;
        }
    }
    best
}
