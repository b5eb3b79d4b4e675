//! Exported graphs, run by the operators' definitions. `checks/onnx.sh` runs them in ONNX Runtime.

#[allow(dead_code)]
#[path = "../../src/formats/onnx/proto.rs"]
mod proto;

use crate::estimators::quick;
use crate::support::{assert_close, codes_among, problem, values, widened, with_every_stage};
use mlp::ndarray::{Array1, Array2, Axis, concatenate};
use mlp::{Classifier, Float, Network, Regressor};
use prost::Message;
use std::collections::BTreeMap;

in_both_types!(
    each_activation_is_exported_as_itself,
    each_stage_is_exported,
    so_are_categories_curves_and_waves,
    estimators_are_exported_with_their_scaling
);

/// A matrix with the ONNX type of its entries.
type Value = (i32, Array2<f64>);

fn apply(node: &proto::Node, inputs: &[&Value]) -> Value {
    let (data_type, x) = inputs[0];
    if node.op_type == "Gather" {
        assert_eq!(inputs[1].0, proto::INT64);
        let indices = Vec::from_iter(inputs[1].1.iter().map(|&index| index as usize));
        let axis = node.attribute.as_ref().map_or(0, |axis| axis.i.unwrap());
        return (*data_type, x.select(Axis(axis as usize), &indices));
    }
    assert!(
        inputs.iter().all(|input| input.0 == *data_type),
        "{} mixes types",
        node.op_type
    );
    let attribute = |name: &str, kind| {
        node.attribute
            .as_ref()
            .filter(|it| it.name == name && it.kind == kind)
            .unwrap()
    };
    let alpha = || f64::from(attribute("alpha", 1).f.unwrap());
    let both = |operation: fn(f64, f64) -> f64| {
        let y = &inputs[1].1;
        let shape = (x.nrows().max(y.nrows()), x.ncols().max(y.ncols()));
        let [x, y] = [x, y].map(|matrix| matrix.broadcast(shape).unwrap());
        Array2::from_shape_fn(shape, |cell| operation(x[cell], y[cell]))
    };
    let result = match &node.op_type[..] {
        "Cast" => return (attribute("to", 2).i.unwrap() as i32, x.clone()),
        "Gemm" if inputs.len() == 3 && attribute("transB", 2).i == Some(1) => {
            x.dot(&inputs[1].1.t()) + &inputs[2].1
        }
        "Sum" => inputs[1..]
            .iter()
            .fold(x.clone(), |sum, input| sum + &input.1),
        "Concat" if attribute("axis", 2).i == Some(1) => concatenate(
            Axis(1),
            &Vec::from_iter(inputs.iter().map(|it| it.1.view())),
        )
        .unwrap(),
        "ReduceMean" if attribute("axes", 7).ints == [1] => {
            x.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1))
        }
        "Gemm" if attribute("transB", 2).i == Some(1) => x.dot(&inputs[1].1.t()),
        "MatMul" => x.dot(&inputs[1].1),
        "Equal" => both(|a, b| f64::from(a == b)),
        "Round" => x.mapv(f64::round_ties_even),
        "Add" => both(|a, b| a + b),
        "Sub" => both(|a, b| a - b),
        "Mul" => both(|a, b| a * b),
        "Div" => both(|a, b| a / b),
        "Min" => both(f64::min),
        "Max" => both(f64::max),
        "Sqrt" => x.sqrt(),
        "Erf" => x.mapv(libm::erf),
        "Cos" => x.cos(),
        "Sin" => x.sin(),
        "Tanh" => x.mapv(f64::tanh),
        "Sigmoid" => x.mapv(|z| 1.0 / (1.0 + (-z).exp())),
        "Softplus" => x.mapv(|z| z.exp().ln_1p()),
        "Relu" => x.mapv(|z| z.max(0.0)),
        "LeakyRelu" => x.mapv(|z| if z < 0.0 { alpha() * z } else { z }),
        "Elu" => x.mapv(|z| if z < 0.0 { alpha() * z.exp_m1() } else { z }),
        "Selu" => x.mapv(|z| 1.050_701 * if z > 0.0 { z } else { 1.673_263_2 * z.exp_m1() }),
        "Softmax" => x.exp() / x.exp().sum_axis(Axis(1)).insert_axis(Axis(1)),
        other => panic!("no operator {other}"),
    };
    (*data_type, result)
}

#[track_caller]
fn assert_runs_as<F: Float>(
    file: &[u8],
    x: &Array2<F>,
    expected: &Array2<F>,
) -> BTreeMap<String, String> {
    assert_runs_within(file, x, expected, 1.0)
}

/// The outputs are compared in this `unit`.
#[track_caller]
fn assert_runs_within<F: Float>(
    file: &[u8],
    x: &Array2<F>,
    expected: &Array2<F>,
    unit: f64,
) -> BTreeMap<String, String> {
    let model = proto::Model::decode(file).unwrap();
    let graph = model.graph.unwrap();
    assert!(!graph.name.is_empty(), "ONNX requires a name");
    let port = |ports: &[proto::ValueInfo]| {
        let tensor = ports[0]
            .kind
            .as_ref()
            .unwrap()
            .tensor_type
            .as_ref()
            .unwrap();
        (
            tensor.elem_type,
            tensor.shape.as_ref().unwrap().dim[1].dim_value.unwrap() as usize,
        )
    };
    let data_type = if size_of::<F>() == 4 {
        proto::FLOAT
    } else {
        proto::DOUBLE
    };
    assert_eq!(
        [port(&graph.input), port(&graph.output)],
        [(data_type, x.ncols()), (data_type, expected.ncols())]
    );

    let mut known = BTreeMap::from([(graph.input[0].name.clone(), (data_type, x.mapv(F::widen)))]);
    for tensor in graph.initializer {
        let data = match tensor.data_type {
            proto::FLOAT => widened(&tensor.float_data),
            proto::INT64 => tensor.int64_data.iter().map(|&it| it as f64).collect(),
            _ => tensor.double_data,
        };
        let columns = *tensor.dims.last().unwrap_or(&1) as usize;
        let shape = (data.len() / columns, columns);
        known.insert(
            tensor.name,
            (
                tensor.data_type,
                Array1::from(data).into_shape_with_order(shape).unwrap(),
            ),
        );
    }
    for node in &graph.node {
        let result = apply(
            node,
            &Vec::from_iter(node.input.iter().map(|name| &known[name])),
        );
        known.insert(node.output.clone(), result);
    }
    let output = &known[&graph.output[0].name];
    assert_eq!(output.0, data_type);
    // The layers are stored in f32, and so is the tolerance.
    assert_close(
        "output",
        &output.1.mapv(|value| (value / unit) as f32),
        &widened(&expected.mapv(|value| value.widen() / unit)),
    );
    model
        .metadata_props
        .into_iter()
        .map(|entry| (entry.key, entry.value))
        .collect()
}

fn each_activation_is_exported_as_itself<F: Float>() {
    let x = values::<F>(9, 4).mapv(|value| value * F::of(3.0));
    for activation in crate::support::activations() {
        let mut network = Network::<F>::builder(4)
            .layers(&[5, 3], activation)
            .build()
            .unwrap();
        network.layer_mut(1).unwrap().biases.fill(F::of(0.3));
        network.entries_mut().insert("note".into(), "mine".into());
        let metadata = assert_runs_as(
            &network.to_onnx().unwrap(),
            &x,
            &network.predict(&x).unwrap(),
        );
        assert_eq!(&metadata, network.entries());
    }
}

fn each_stage_is_exported<F: Float>() {
    let network = with_every_stage::<F>();
    let x = codes_among(&network, values::<F>(30, 6));
    assert_runs_as(
        &network.to_onnx().unwrap(),
        &x,
        &network.predict(&x).unwrap(),
    );
}

fn so_are_categories_curves_and_waves<F: Float>() {
    let model = crate::recipes::every_recipe::<F>();
    let (mut x, _) = crate::recipes::mixed::<F>(30, 1);
    x.row_mut(0)
        .assign(&Array1::from([-9.0, 40.0, 1e6].map(F::of).to_vec()));
    // In the hundreds, the targets magnify the rounding of `f32`.
    let expected = model.predict(&x).unwrap();
    assert_runs_within(&model.to_onnx().unwrap(), &x, &expected, 100.0);
}

fn estimators_are_exported_with_their_scaling<F: Float>() {
    let (x, classes) = problem::<F>(60);
    let x = x.mapv(|value| value * F::of(4.0) + F::of(10.0));
    let mut later = x.clone();
    later.row_mut(0).assign(&Array1::from(
        [25.0, -4.0, 1e6, -1e30, 10.0, 10.0].map(F::of).to_vec(),
    ));

    let classifier = quick(Classifier::builder())
        .class_names(&["a", "b", "c"])
        .fit(&x, &classes)
        .unwrap();
    let metadata = assert_runs_as(
        &classifier.to_onnx().unwrap(),
        &later,
        &classifier.probabilities(&later).unwrap(),
    );
    assert_eq!(metadata["class.2"], "c");
    let regressor = quick(Regressor::builder())
        .clip_inputs(false)
        .fit(&x, x.column(0))
        .unwrap();
    assert_runs_as(
        &regressor.to_onnx().unwrap(),
        &x,
        &regressor.predict(&x).unwrap(),
    );
}
