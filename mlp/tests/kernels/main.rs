//! Tests that run on each instruction set that the CPU has. The choice holds for the whole process,
//! so they have a program to themselves and take turns.

mod jets;
mod specification;
mod stages;
#[allow(dead_code)]
#[path = "../suite/support.rs"]
mod support;

use mlp::ndarray::{Array2, Axis};
use mlp::optim::{AdamW, Clip, InstructionSet, Schedule, Sgd};
use mlp::{
    Activation, Activation::*, Backprop, Builder, Float, Loss, LossFunction, Network, Samples,
    Trainer,
};
use std::sync::{Mutex, PoisonError};
use support::{assert_close, values, widened};

const KINDS: usize = Activation::ALL.len();

/// Its length makes the build fail until a new activation is listed.
const ACTIVATIONS: [Activation; KINDS] = [
    Tanh,
    Relu,
    Sigmoid,
    Gelu,
    LeakyRelu(0.2),
    Softmax,
    Silu,
    Linear,
    Softplus,
    Elu(0.7),
    Sin,
    Mish,
    Selu,
];

fn on_each_instruction_set(mut test: impl FnMut(InstructionSet)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    for set in InstructionSet::available() {
        assert!(set.select() && InstructionSet::current() == set);
        test(set);
    }
}

fn last_and_loss(outputs: usize, kind: usize) -> (Activation, Loss) {
    let any = ACTIVATIONS[kind / KINDS % KINDS];
    match kind % 10 {
        0 if outputs > 1 => (Softmax, Loss::CrossEntropy),
        0 | 1 => (Sigmoid, Loss::BinaryCrossEntropy),
        2 => (any, Loss::MeanSquaredError),
        3 => (any, Loss::MeanAbsoluteError),
        4 => (any, Loss::Huber(0.4)),
        5 if outputs > 1 => (Softmax, Loss::SmoothedCrossEntropy(0.2)),
        5 | 6 => (Sigmoid, Loss::SmoothedBinaryCrossEntropy(0.2)),
        7 => (any, Loss::Quantile(0.8)),
        8 if outputs.is_multiple_of(2) => (Linear, Loss::Gaussian),
        _ => (Linear, Loss::Poisson),
    }
}

/// A network, its loss, inputs and targets.
type Case<F> = (Network<F>, Loss, Array2<F>, Array2<F>);

/// A plain stack. `kind` chooses the activations and the loss.
fn case<F: Float>(sizes: &[usize], rows: usize, kind: usize) -> Case<F> {
    let &[inputs, ref hidden @ .., outputs] = sizes else {
        panic!("a network has two sizes or more")
    };
    let (last, loss) = last_and_loss(outputs, kind);
    let mut builder = Network::<F>::builder(inputs);
    for (layer, &width) in hidden.iter().enumerate() {
        builder = builder.layer(
            width,
            ACTIVATIONS[(kind + layer * (1 + kind / KINDS)) % KINDS],
        );
    }
    let mut network = builder.layer(outputs, last).build().unwrap();
    for (layer, width) in sizes[1..].iter().enumerate() {
        network
            .layer_mut(layer)
            .unwrap()
            .biases
            .assign(&values::<F>(1, *width).row(0));
    }
    let x = values::<F>(rows, inputs);
    (network, loss, x, one_hot(rows, loss, outputs))
}

fn one_hot<F: Float>(rows: usize, loss: Loss, outputs: usize) -> Array2<F> {
    let columns = LossFunction::<F>::target_columns(&loss, outputs);
    Array2::from_shape_fn((rows, columns), |(row, class)| {
        F::of(f64::from(row % columns == class))
    })
}

fn compare<F: Float>(sizes: &[usize], rows: usize, kind: usize) {
    let name = format!("{sizes:?} × {rows}, kind {kind}");
    compare_case(&name, case::<F>(sizes, rows, kind));
}

fn compare_case<F: Float>(name: &str, (network, loss, x, y): Case<F>) {
    let rows = x.nrows();
    let expected =
        specification::expected(&network.cast().unwrap(), loss, &widened(&x), &widened(&y));

    on_each_instruction_set(|set| {
        let what = |part: &str| format!("{part} of {name}, on {set:?}");
        assert_close(
            &what("outputs"),
            &network.predict(&x).unwrap(),
            &expected.outputs,
        );
        let mut predictor = network.predictor();
        assert_close(
            &what("one output"),
            predictor.predict(x.row(0).as_slice().unwrap()).unwrap(),
            &expected.outputs[..network.outputs()],
        );

        // A first pass leaves NaN in the memory, to expose whatever is read before it is written.
        let mut backprop = Backprop::new(&network).with_input_gradient();
        let mut broken = network.clone();
        broken.parameters_mut().fill(F::nan());
        assert!(
            backprop
                .loss_and_gradient(
                    &broken,
                    loss,
                    &Array2::zeros((rows + 40, network.inputs())),
                    &one_hot::<F>(rows + 40, loss, network.outputs())
                )
                .is_err()
        );
        backprop.gradient_mut().fill(F::nan());
        backprop.loss_and_gradient(&network, loss, &x, &y).unwrap();
        assert_close(
            &what("losses"),
            backprop.sample_losses(),
            &expected.sample_losses,
        );
        // Scaled up, so that a mean over many rows or outputs cannot hide under the tolerance.
        let scale = (rows * network.outputs()).min(50) as f64;
        let scaled = |values: Vec<f64>| {
            values
                .into_iter()
                .map(|value| value * scale)
                .collect::<Vec<_>>()
        };
        let found = |values: Vec<f64>| scaled(values).into_iter().map(F::of).collect::<Vec<_>>();
        assert_close(
            &what("gradient"),
            &found(widened(backprop.gradient())),
            &scaled(expected.gradient.clone()),
        );
        let inputs = widened(backprop.input_gradient().unwrap());
        assert_close(
            &what("input gradient"),
            &found(inputs),
            &scaled(expected.input_gradient.clone()),
        );

        // Without the input gradient, a small network takes the short step.
        let mut plain = Backprop::new(&network).accumulating();
        for _ in 0..2 {
            plain.loss_and_gradient(&network, loss, &x, &y).unwrap();
        }
        assert_close(
            &what("plain losses"),
            plain.sample_losses(),
            &expected.sample_losses,
        );
        let halves = widened(plain.gradient())
            .into_iter()
            .map(|twice| twice / 2.0)
            .collect();
        assert_close(
            &what("plain gradient"),
            &found(halves),
            &scaled(expected.gradient.clone()),
        );
    });
}

#[test]
fn kernels_equal_the_specification_around_each_edge() {
    const WIDTHS: [usize; 23] = [
        1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 81,
    ];
    const ROWS: [usize; 21] = [
        1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 129, 257,
    ];
    for kind in 0..WIDTHS.len() * ROWS.len() {
        // Each width meets each number of rows in each position.
        let width = |shift: usize| WIDTHS[(kind + kind / WIDTHS.len() * shift) % WIDTHS.len()];
        let sizes = [width(3), width(0), width(7)];
        let rows = ROWS[kind / WIDTHS.len()];
        compare::<f32>(&sizes, rows, kind);
        compare::<f64>(&sizes, rows, kind);
    }
}

#[test]
fn small_networks_equal_the_specification() {
    const WIDTHS: [usize; 9] = [1, 2, 3, 4, 5, 8, 9, 15, 16];
    for kind in 0..9 * 9 * 9 {
        let sizes = [kind, kind / 9, kind / 81].map(|index| WIDTHS[index % 9]);
        let rows = 1 + kind % 34;
        compare::<f32>(&sizes, rows, kind);
        compare::<f64>(&sizes, rows, kind);
    }
}

fn compare_descent<F: Float>(sizes: &[usize], batch: usize, rate: f64, kind: usize) {
    let (network, loss, x, y) = case::<F>(sizes, 3 * batch, kind);
    let mut expected = network.cast::<f64>().unwrap();
    for (x, y) in x
        .axis_chunks_iter(Axis(0), batch)
        .zip(y.axis_chunks_iter(Axis(0), batch))
    {
        let gradient = specification::expected(&expected, loss, &widened(x), &widened(y)).gradient;
        expected
            .parameters_mut()
            .iter_mut()
            .zip(gradient)
            .for_each(|(w, g)| *w -= rate * g);
    }
    on_each_instruction_set(|set| {
        let mut trainer = Trainer::new(loss, Sgd::new(rate))
            .batch_size(batch)
            .shuffle(false)
            .epochs(1);
        let mut trained = network.clone();
        trainer.fit(&mut trained, &x, &y).unwrap();
        let what = format!("{sizes:?} × {batch}, kind {kind}, on {set:?}");
        assert_close(&what, trained.parameters(), expected.parameters());
    });
}

#[test]
fn plain_descent_equals_the_specification() {
    const WIDTHS: [usize; 11] = [1, 3, 7, 8, 9, 16, 17, 25, 32, 47, 81];
    for kind in 0..363 {
        let sizes = [kind / 3, kind / 33, kind / 3 + kind / 33 * 4].map(|index| WIDTHS[index % 11]);
        let batch = if kind % 3 == 0 { 2 + kind % 19 } else { 1 };
        compare_descent::<f32>(&sizes, batch, 0.25, kind);
        compare_descent::<f64>(&sizes, batch, 0.25, kind);
    }
}

#[test]
fn networks_of_any_depth_equal_the_specification() {
    const SMALL: [usize; 7] = [3, 16, 2, 9, 5, 8, 1];
    const LARGER: [usize; 7] = [17, 4, 33, 8, 47, 2, 25];
    for kind in 0..240 {
        let layers = [1, 3, 4, 6][kind % 4];
        let widths = if kind % 3 == 0 { SMALL } else { LARGER };
        let sizes = Vec::from_iter((0..=layers).map(|index| widths[(kind + index) % 7]));
        let rows = [1, 2, 7, 16, 21, 70, 130][kind / 4 % 7];
        compare::<f32>(&sizes, rows, kind);
        compare::<f64>(&sizes, rows, kind);
        for batch in [1, rows] {
            compare_descent::<f64>(&sizes, batch, 0.01, kind);
        }
    }
}

#[test]
fn wide_layers_equal_the_specification() {
    for (kind, rows) in [(0, 1), (2, 7), (3, 255), (6, 290)] {
        compare::<f32>(&[401, 259, 70], rows, kind);
        compare::<f64>(&[259, 401, 3], rows, kind);
    }
}

/// FNV-1a of the weights after some training, and of the predictions.
fn hash<F: Float>(sizes: &[usize], rows: usize, trainer: Trainer<F>) -> u64 {
    let hidden = sizes[1..].iter().zip(ACTIVATIONS.iter().cycle());
    let builder = hidden.fold(
        Network::<F>::builder(sizes[0]),
        |builder, (&width, &activation)| builder.layer(width, activation),
    );
    hash_of(builder, values::<F>(rows, sizes[0]), trainer)
}

/// The same for any `body`, which gets a head for five classes.
fn hash_of<F: Float>(body: Builder<F>, x: Array2<F>, mut trainer: Trainer<F>) -> u64 {
    let rows = x.nrows();
    let mut network = body.layer(5, Softmax).seed(1).build().unwrap();
    let classes = (0..rows).map(|row| row % 5).collect::<Vec<_>>();
    let history = trainer
        .run(Samples::new(&x, &classes))
        .fit(&mut network)
        .unwrap();
    let one = network
        .predictor()
        .predict(x.row(0).as_slice().unwrap())
        .unwrap()
        .to_vec();
    let all = [
        widened(network.parameters()),
        widened(&network.predict(&x).unwrap()),
        widened(&one),
        vec![history.final_loss().unwrap()],
    ];
    hash_of_values(all.concat())
}

fn hash_of_values(values: Vec<f64>) -> u64 {
    let bytes = values.into_iter().flat_map(f64::to_le_bytes);
    bytes.fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}

fn hashes<F: Float>() -> [u64; 7] {
    let busy = |batch| {
        let trainer = Trainer::new(Loss::CrossEntropy, AdamW::new(0.01))
            .schedule(Schedule::cosine(99).warmup(2));
        trainer
            .batch_size(batch)
            .epochs(2)
            .dropout(0.1)
            .l2(1e-4)
            .clip(Clip::Norm(0.5))
            .class_weights(&[1.0, 2.0, 3.0, 0.5, 1.0])
    };
    let plain = |batch| {
        Trainer::new(Loss::Huber(0.1), Sgd::new(0.1))
            .batch_size(batch)
            .epochs(1)
    };
    [
        hash::<F>(&[7, 9, 20, 3, 17, 8, 6, 33, 5, 12, 16, 10], 50, busy(20)),
        hash::<F>(&[25, 16], 30, plain(1)),
        hash::<F>(&[30, 70, 50], 2100, busy(1000)),
        hash::<F>(&[301, 403, 90], 410, busy(400)),
        hash::<F>(&[301, 403], 107, plain(100)),
        hash::<F>(
            &[2, 16, 9],
            70,
            Trainer::new(Loss::CrossEntropy, AdamW::new(0.01))
                .batch_size(16)
                .epochs(2),
        ),
        hash::<F>(&[3, 4], 70, plain(32)),
    ]
}

/// A change to these hashes goes into the changelog, under "Changed values".
#[test]
fn a_seed_gives_the_same_bits_everywhere() {
    const PINNED: [[u64; 7]; 2] = [
        [
            0x305005C601ABABB3,
            0x3C0BE1A60E8DE33D,
            0xA36F206C38769F79,
            0xA63732BF163422BC,
            0x409F0E2E9C51B0A6,
            0xDD4B867356986A07,
            0xE33F4D1C96B4622D,
        ],
        [
            0x28F67C090AED25B7,
            0xDDD8C4196B808729,
            0xBC174CF739A58DB5,
            0x273072CF9A0335EA,
            0xE3EE75A7B4F1F30D,
            0x25FA10B324C84927,
            0xA0FBCE2ACA9F3777,
        ],
    ];
    assert_pinned(PINNED, || [hashes::<f32>(), hashes::<f64>()]);
}

fn assert_pinned<const N: usize>(pinned: [[u64; N]; 2], hashes: fn() -> [[u64; N]; 2]) {
    on_each_instruction_set(|set| {
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(hashes)
        });
        assert_eq!([two, five], [one; 2], "{set:?}");
        assert!(!set.is_fused() || one == pinned, "{set:?}: {one:#X?}");
    });
}

#[test]
fn long_rows_give_the_same_bits_in_a_large_batch() {
    fn compare<F: Float>(width: usize, activation: Activation) {
        let mut network = Network::<F>::builder(301)
            .layer(width, activation)
            .layer(3, Linear)
            .build()
            .unwrap();
        network
            .layer_mut(0)
            .unwrap()
            .biases
            .assign(&values::<F>(1, width).row(0));
        let mut x = values::<F>(2071, 301);
        on_each_instruction_set(|_| {
            let last = mlp::ndarray::s![2000.., ..];
            assert_eq!(
                network.predict(&x).unwrap().slice(last),
                network.predict(x.slice(last)).unwrap()
            );
        });
        x[(2070, 300)] = F::neg_infinity();
        support::assert_refused(network.predict(&x), "row 2070, column 300");
    }
    for (width, activation) in [(16, Sigmoid), (32, Relu), (47, Tanh), (95, Relu)] {
        compare::<f32>(width, activation);
        compare::<f64>(width, activation);
    }
}

#[test]
fn a_sum_that_overflows_into_a_relu_is_zero_in_any_batch() {
    let mut network = Network::<f32>::builder(16).layer(16, Relu).build().unwrap();
    let mut x = Array2::zeros((256, 16));
    network.parameters_mut().fill(0.0);
    network.parameters_mut()[0] = -2.0;
    x[(0, 0)] = 3e38;
    on_each_instruction_set(|_| {
        for rows in [255, 256] {
            let outputs = network
                .predict(x.slice(mlp::ndarray::s![..rows, ..]))
                .unwrap();
            assert_eq!(outputs, Array2::<f32>::zeros((rows, 16)));
        }
    });
}
