//! Networks with norms, residual blocks and embeddings.

use crate::support::{assert_close, codes_among, unsettled, values, widened};
use crate::{ACTIVATIONS, Case, KINDS, assert_pinned, compare_case, hash_of, last_and_loss};
use crate::{on_each_instruction_set, one_hot, specification};
use mlp::optim::{AdamW, Clip};
use mlp::{Activation::*, Backprop, Builder, Embedding, Float, Group, Init, LayerNorm, Loss};
use mlp::{Network, Role, Trainer};

const SHAPES: usize = 9;

/// All but the head. `kind` chooses where the stages stand, and their activations.
fn body<F: Float>(inputs: usize, width: usize, kind: usize) -> Builder<F> {
    let first = ACTIVATIONS[kind / SHAPES % KINDS];
    let second = ACTIVATIONS[kind / 2 % KINDS];
    // With a larger epsilon, a few values that happen to be alike do not magnify the rounding.
    let full = LayerNorm::new().epsilon(0.1);
    let norms = [
        full,
        full.without_scale(),
        full.without_shift(),
        full.without_scale().without_shift(),
    ];
    let norm = norms[kind / 5 % 4];
    let start = Network::builder(inputs);
    let block = |block: Builder<F>| block.layer(width + 3, second).layer(width, Linear);
    match kind % SHAPES {
        0 => start
            .layer(width, Linear)
            .layer_norm_with(norm)
            .activation(first),
        1 => start
            .layer(width, first)
            .layer_norm_with(norm)
            .activation(second),
        2 => start
            .layer_norm_with(norm)
            .activation(first)
            .layer(width, second),
        3 => start
            .layer(width, first)
            .residual(|it| it.layer(width, second)),
        4 => start
            .layer(width, first)
            .residual(|it| block(it.layer_norm_with(norm)))
            .layer_norm_with(full),
        5 => start
            .residual(|it| it.layer(width, first).layer(inputs, second))
            .activation(first),
        6 => start
            .layer(width, first)
            .residual(|it| it.residual(block).residual(block))
            .residual(block),
        7 => with_embeddings(start, inputs, width).layer(width, first),
        _ => with_embeddings(start, inputs, width)
            .layer_norm_with(norm)
            .layer(width, first)
            .residual(block),
    }
}

/// Of every three columns, one has categories, one is periodic, and one is plain.
fn with_embeddings<F: Float>(builder: Builder<F>, inputs: usize, width: usize) -> Builder<F> {
    (0..inputs.min(8)).fold(builder, |builder, column| match (column + width) % 3 {
        0 => builder.embed(
            column,
            Embedding::Categories {
                count: 5,
                width: 1 + (width + column) % 19,
            },
        ),
        1 => {
            let frequencies = 1 + (width + column) % 21;
            builder.embed(
                column,
                Embedding::Periodic {
                    frequencies,
                    deviation: 0.2,
                },
            )
        }
        _ => builder,
    })
}

fn case<F: Float>([inputs, width, outputs]: [usize; 3], rows: usize, kind: usize) -> Case<F> {
    let (last, loss) = last_and_loss(outputs, kind);
    let body = body::<F>(inputs, width, kind);
    // The last stage, whose deltas come from the loss, is of each kind in turn.
    let builder = match kind / 3 % 3 {
        0 => body.layer(outputs, last),
        1 => body
            .layer(outputs, Tanh)
            .layer_norm_with(LayerNorm::new().epsilon(0.5))
            .activation(last),
        _ => body
            .layer(outputs, Tanh)
            .residual(|it| it.layer(outputs, Sigmoid))
            .activation(last),
    };
    let network = unsettled(builder.build().unwrap());
    let x = codes_among(&network, values::<F>(rows, inputs));
    (network, loss, x, one_hot(rows, loss, outputs))
}

#[test]
fn stages_equal_the_specification_around_each_edge() {
    const WIDTHS: [usize; 13] = [2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 32, 33, 50];
    const ROWS: [usize; 11] = [1, 2, 3, 7, 8, 16, 17, 33, 64, 65, 131];
    for kind in 0..4 * SHAPES * KINDS {
        let sizes = [kind / 7, kind, kind / 4].map(|index| WIDTHS[index % WIDTHS.len()]);
        let rows = ROWS[kind % ROWS.len()];
        let name = format!("{sizes:?} × {rows}, kind {kind}");
        compare_case(&name, case::<f32>(sizes, rows, kind));
        compare_case(&name, case::<f64>(sizes, rows, kind));
    }
}

#[test]
fn waves_equal_the_specification() {
    fn case<F: Float>(count: usize, rows: usize) -> Case<F> {
        let builder = Network::builder(3)
            .embed(0, Embedding::Waves { count })
            .embed(2, Embedding::Waves { count: 2 });
        let network = builder.layer(5, Tanh).layer(2, Linear).build().unwrap();
        (
            network,
            Loss::MeanSquaredError,
            values(rows, 3),
            values(rows, 2),
        )
    }
    for count in [1, 7, 8, 9, 16, 17, 24] {
        for rows in [1, 3, 17, 131] {
            compare_case("waves", case::<f32>(count, rows));
            compare_case("waves", case::<f64>(count, rows));
        }
    }
}

#[test]
fn wide_stages_equal_the_specification() {
    for (kind, rows) in [(4, 3), (4, 70), (8, 270)] {
        compare_case("a wide network", case::<f64>([9, 259, 4], rows, kind));
    }
}

/// Any choice of frozen tensors leaves the others' gradient as it is.
#[test]
fn frozen_tensors_have_no_gradient_and_change_no_other() {
    let roles = [
        Role::Weight,
        Role::Bias,
        Role::Scale,
        Role::Shift,
        Role::Category,
        Role::Frequency,
    ];
    for kind in 0..12 * SHAPES {
        let rows = [1, 5, 40, 150][kind % 4];
        let (network, loss, x, y) = case::<f64>([7, 18, 3], rows, kind);
        let expected = specification::expected(&network, loss, &widened(&x), &widened(&y));
        let body = Group::layers(..=kind / SHAPES % network.depth()).frozen();
        let groups = [
            body,
            Group::all().only(&[Role::Bias, roles[kind % 6]]).frozen(),
        ];
        let groups = network.parameter_groups(&groups[kind % 2..][..1]).unwrap();
        let mut wanted = expected.gradient.clone();
        for group in groups.iter().filter(|group| group.frozen) {
            wanted[group.range.clone()].fill(0.0);
        }
        on_each_instruction_set(|set| {
            let what = format!("kind {kind} on {set:?}");
            let mut backprop = Backprop::new(&network).groups(&groups);
            backprop.gradient_mut().fill(f64::NAN);
            backprop.loss_and_gradient(&network, loss, &x, &y).unwrap();
            assert_close(&what, backprop.gradient(), &wanted);

            let mut backprop = backprop.with_input_gradient();
            backprop.loss_and_gradient(&network, loss, &x, &y).unwrap();
            assert_close(&what, backprop.gradient(), &wanted);
            assert_close(
                &what,
                backprop.input_gradient().unwrap(),
                &expected.input_gradient,
            );
        });
    }
}

fn hashes<F: Float>() -> [u64; 4] {
    let everything = |width| {
        let embedded = with_embeddings(Network::<F>::builder(7), 7, width);
        let stem = embedded.layer_with_init(width, Mish, Init::Orthogonal(1.4));
        let block = |block: Builder<F>| block.layer_norm().layer(width, Selu).layer(width, Linear);
        stem.residual(block)
            .residual(block)
            .activation(Relu)
            .layer_norm()
    };
    let hash = |width, rows, trainer| {
        let network = everything(width).build().unwrap();
        hash_of(
            everything(width),
            codes_among(&network, values(rows, 7)),
            trainer,
        )
    };
    let trainer = |batch| {
        let trainer = Trainer::new(Loss::SmoothedCrossEntropy(0.1), AdamW::new(0.01));
        trainer
            .batch_size(batch)
            .epochs(2)
            .dropout(0.1)
            .clip(Clip::Norm(0.5))
    };
    let tuned = trainer(300)
        .group(Group::layers(..2).frozen())
        .group(Group::layer(3).rate_factor(0.3));
    [
        hash(9, 20, trainer(1)),
        hash(40, 1100, trainer(1000).moving_average(0.9)),
        hash(200, 310, trainer(300)),
        hash(200, 310, tuned),
    ]
}

/// A change to these hashes goes into the changelog, under "Changed values".
#[test]
fn a_seed_gives_the_same_bits_everywhere() {
    const PINNED: [[u64; 4]; 2] = [
        [
            0x4B75BDFF37B3F37C,
            0x0083D1A74AE33071,
            0xB0B2F5C1F03332D6,
            0x895086C6D83F8D68,
        ],
        [
            0xC543F7ACB8233A11,
            0x1AB1B9C19EE5A313,
            0xF3C2994C2867F2B0,
            0x5E39764775024859,
        ],
    ];
    assert_pinned(PINNED, || [hashes::<f32>(), hashes::<f64>()]);
}
