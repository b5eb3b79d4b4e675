// The stages of a network. They walk arrays with iterators, which cannot panic.

/// `W x + b`
fn dense<const I: usize, const O: usize>(
    x: &[Real; I],
    weights: &[[Real; I]; O],
    biases: &[Real; O],
) -> [Real; O] {
    let mut sums = *biases;
    for (sum, row) in sums.iter_mut().zip(weights) {
        *sum += row.iter().zip(x).map(|(w, x)| w * x).sum::<Real>();
    }
    sums
}

/// To a mean of 0 and a variance of 1.
#[allow(clippy::cast_precision_loss)]
fn normalise<const N: usize>(x: &[Real; N], epsilon: Real) -> [Real; N] {
    let mean = x.iter().sum::<Real>() / N as Real;
    let centred = x.map(|x| x - mean);
    let variance = centred.iter().map(|x| x * x).sum::<Real>() / N as Real;
    // A variance that has overflowed would give zeros. Times 0 it is NaN, which is reported.
    let factor = 1.0 / Libm::<Real>::sqrt(variance + epsilon) + variance * 0.0;
    centred.map(|x| x * factor)
}

fn multiply<const N: usize>(mut x: [Real; N], factors: &[Real; N]) -> [Real; N] {
    for (x, factor) in x.iter_mut().zip(factors) {
        *x *= factor;
    }
    x
}

fn add<const N: usize>(mut x: [Real; N], terms: &[Real; N]) -> [Real; N] {
    for (x, term) in x.iter_mut().zip(terms) {
        *x += term;
    }
    x
}

fn softmax<const N: usize>(logits: [Real; N]) -> [Real; N] {
    let largest = logits.into_iter().fold(Real::MIN, Real::max);
    let powers = logits.map(|z| Libm::<Real>::exp(z - largest));
    let sum: Real = powers.iter().sum();
    powers.map(|power| power / sum)
}

/// The parts, one after the other. Together they have `N` values.
fn join<const N: usize>(parts: &[&[Real]]) -> [Real; N] {
    let mut all = [0.0; N];
    for (target, value) in all.iter_mut().zip(parts.iter().copied().flatten()) {
        *target = *value;
    }
    all
}

/// The row of a table for a category's code, which is the input with this index.
#[allow(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    clippy::float_cmp
)]
fn look_up<const W: usize>(
    table: &[[Real; W]],
    code: Real,
    input: usize,
) -> Result<&[Real; W], Error> {
    let row = code as usize;
    let found = table.get(row).filter(|_| row as Real == code);
    found.ok_or(Error::UnknownCode { input })
}

/// `wave(2π f x)` for each frequency `f`.
fn periodic<const N: usize>(x: Real, frequencies: &[Real; N], wave: fn(Real) -> Real) -> [Real; N] {
    frequencies.map(|frequency| wave(frequency * consts::TAU * x))
}

fn cos(z: Real) -> Real {
    Libm::<Real>::cos(z)
}

/// Four mixtures of waves. The rows are their frequencies, their phases, and each mixture's shares.
fn waves<const N: usize>(x: Real, rows: &[[Real; N]; 6]) -> [Real; 4] {
    let [frequencies, phases, shares @ ..] = rows;
    let heights = add(frequencies.map(|frequency| frequency * x), phases).map(|turns| {
        let offset = turns - Libm::<Real>::round(turns);
        let bump = 1.0 - 4.0 * offset * offset;
        2.0 * bump * bump - 1.0
    });
    dense(&heights, shares, &[0.0; 4])
}
