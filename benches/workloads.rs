//! The named workloads through every public way in, beside the CPU's multiply-add peak.
//!
//! `cargo bench`, or for a part, `cargo bench --bench workloads -- fit/digits`.
#![allow(missing_docs)]

mod support;

use criterion::{Criterion, SamplingMode, Throughput};
use mlp::{Backprop, Float, Network, Scratch};
use std::hint::black_box;
use std::time::{Duration, Instant};
use support::problem::{Dtype, Real, Workload};
use support::timing::{median, peak};
use support::{case::Case, operations};

struct Bench {
    criterion: Criterion,
    summary: Vec<String>,
}

impl Bench {
    /// Times `call`, which handles `rows` samples with `share` of a second's peak work for each.
    fn time(
        &mut self,
        way: &str,
        name: &str,
        rows: usize,
        share: Option<f64>,
        mut call: impl FnMut(),
    ) {
        let mut group = self.criterion.benchmark_group(way);
        let mut times = vec![];
        group
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(rows as u64));
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|calls| {
                let start = Instant::now();
                (0..calls).for_each(|_| call());
                times.push(start.elapsed().as_secs_f64() / calls as f64);
                start.elapsed()
            });
        });
        group.finish();
        if !times.is_empty() {
            let each = median(&mut times) / rows as f64;
            let share = share.map_or(String::new(), |share| {
                format!("{:.0}%", 100.0 * share / each)
            });
            self.summary.push(format!(
                "{way:<12}{name:<9}{:>14.0}{:>14.1}{share:>9}",
                1.0 / each,
                1e9 * each
            ));
        }
    }

    fn workload<F: Float + Real>(&mut self, spec: Workload, peak: f64) {
        let name = &spec.name.clone();
        let rows = spec.rows;
        let batch = spec.batch;
        let case = Case::<F>::new(spec);
        let samples = case.samples();
        let inputs = case.inputs();
        let start = &case.network;
        let [training, predicting] =
            [true, false].map(|training| Some(operations(start, training) / peak));

        let mut network = start.clone();
        let mut trainer = case.trainer();
        self.time("fit", name, rows, training, || {
            drop(trainer.run(samples).fit(&mut network).unwrap())
        });
        assert!(
            trainer.steps_taken() == 0 || case.loss_of(&network) < case.loss_of(start),
            "the loss did not fall"
        );

        let targets =
            mlp::ndarray::ArrayView2::from_shape((rows, start.outputs()), &case.problem.y.data)
                .unwrap();
        let axis = mlp::ndarray::Axis(0);
        let batches: Vec<_> = inputs
            .axis_chunks_iter(axis, batch)
            .zip(targets.axis_chunks_iter(axis, batch))
            .collect();
        let mut network = start.clone();
        let mut backprop = Backprop::new(start);
        let mut optimizer = case.optimizer();
        self.time("backprop", name, rows, training, || {
            for &(x, y) in &batches {
                backprop
                    .loss_and_gradient(&network, case.loss, x, y)
                    .unwrap();
                optimizer
                    .step(network.parameters_mut(), backprop.gradient())
                    .unwrap();
            }
        });
        let mut network = start.clone();
        let mut trainer = case.trainer();
        self.time("step", name, rows, training, || {
            batches.iter().for_each(|&(x, y)| {
                _ = trainer.step(&mut network, mlp::Samples::new(x, y)).unwrap()
            });
        });

        self.time("predict", name, rows, predicting, || {
            drop(black_box(start.predict(inputs).unwrap()))
        });
        let singles: Vec<&[F]> = case
            .problem
            .x
            .data
            .chunks(start.inputs())
            .take(256)
            .collect();
        let mut predictor = start.predictor();
        let mut scratch = Scratch::new();
        self.time("predictor", name, singles.len(), None, || {
            singles
                .iter()
                .for_each(|row| _ = black_box(predictor.predict(black_box(row)).unwrap()));
        });
        self.time("predict_one", name, singles.len(), None, || {
            singles.iter().for_each(|row| {
                _ = black_box(start.predict_one(black_box(row), &mut scratch).unwrap())
            });
        });

        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        start.save(&file).unwrap();
        self.time("save", name, 1, None, || start.save(&file).unwrap());
        self.time("load", name, 1, None, || {
            drop(black_box(Network::<F>::load(&file).unwrap()))
        });
    }
}

fn main() {
    let setting = support::set_up();
    let single = peak::<f32>();
    let double = peak::<f64>();
    let criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100));
    let criterion = criterion
        .measurement_time(Duration::from_millis(600))
        .nresamples(2000)
        .configure_from_args();
    let mut bench = Bench {
        criterion,
        summary: vec![],
    };
    for spec in support::workloads() {
        match spec.dtype {
            Dtype::F32 => bench.workload::<f32>(spec, single),
            Dtype::F64 => bench.workload::<f64>(spec, double),
        }
    }
    println!(
        "\n{setting}. One core's peak: {:.0} GFLOP/s in f32, {:.0} in f64.\n",
        single / 1e9,
        double / 1e9
    );
    println!(
        "{:<12}{:<9}{:>14}{:>14}{:>9}",
        "way in", "workload", "a second", "ns each", "of peak"
    );
    bench.summary.sort_by(|a, b| a[..12].cmp(&b[..12]));
    bench.summary.iter().for_each(|line| println!("{line}"));
}
