//! Replays PyTorch's results. `fixtures/README.md` describes them.

use crate::support::{assert_close, identity};
use mlp::ndarray::Array2;
use mlp::optim::*;
use mlp::{Activation, Backprop, Float, Loss, Network, Samples, Trainer};
use serde_json::Value;

in_both_types!(gradients, activations, optimizers, training);

pub fn fixture(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().filter(|list| !list.is_empty()).unwrap()
}

/// All numbers in order; of a layer, the weights and then the biases.
pub fn flat(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(flat).collect(),
        Value::Object(layer) => [flat(&layer["weights"]), flat(&layer["bias"])].concat(),
        number => vec![number.as_f64().unwrap()],
    }
}

fn floats<F: Float>(value: &Value) -> Vec<F> {
    flat(value).into_iter().map(F::of).collect()
}

pub fn matrix<F: Float>(rows: &Value) -> Array2<F> {
    Array2::from_shape_vec((list(rows).len(), list(&rows[0]).len()), floats(rows)).unwrap()
}

fn activation(name: &Value) -> Activation {
    match name.as_str() {
        Some("leaky_relu") => Activation::LeakyRelu(0.01),
        Some("elu") => Activation::Elu(1.0),
        _ => serde_json::from_value(name.clone()).unwrap(),
    }
}

fn network<F: Float>(layers: &Value) -> Network<F> {
    let mut builder = Network::builder(list(&layers[0]["weights"][0]).len());
    for layer in list(layers) {
        let kind = layer
            .get("activation")
            .map_or(Activation::Linear, activation);
        builder = builder.layer(list(&layer["bias"]).len(), kind);
    }
    builder.build_from(&floats(layers)).unwrap()
}

fn loss(spec: &Value) -> Loss {
    match spec["name"].as_str().unwrap() {
        "mse" => Loss::MeanSquaredError,
        "mae" => Loss::MeanAbsoluteError,
        "huber" => Loss::Huber(spec["delta"].as_f64().unwrap()),
        "binary_cross_entropy" => Loss::BinaryCrossEntropy,
        _ => Loss::CrossEntropy,
    }
}

fn optimizer<F: Float>(spec: &Value) -> Box<dyn Optimizer<F>> {
    let get = |name: &str| spec[name].as_f64().unwrap();
    let rate = get("lr");
    match spec["name"].as_str().unwrap() {
        "sgd" => Box::new(Sgd::new(rate)),
        "momentum" => Box::new(Momentum::new(rate).momentum(get("momentum"))),
        "nesterov" => Box::new(Nesterov::new(rate).momentum(get("momentum"))),
        "adam" => Box::new(
            Adam::new(rate)
                .betas(get("beta1"), get("beta2"))
                .epsilon(get("epsilon")),
        ),
        "adamw" => Box::new(
            AdamW::new(rate)
                .betas(get("beta1"), get("beta2"))
                .weight_decay(get("weight_decay")),
        ),
        "rmsprop" => Box::new(RmsProp::new(rate).rho(get("rho")).epsilon(get("epsilon"))),
        _ => Box::new(
            Rprop::new(rate)
                .etas(get("eta_minus"), get("eta_plus"))
                .step_limits(get("step_min"), get("step_max")),
        ),
    }
}

fn schedule(spec: &Value) -> Schedule {
    let get = |name: &str| spec[name].as_f64().unwrap_or(0.0);
    let decay = match spec["name"].as_str().unwrap() {
        "constant" | "linear_warmup" => Schedule::constant(),
        "step" => Schedule::step(get("step_size") as u64, get("gamma")),
        "exponential" => Schedule::exponential(get("gamma")),
        "inverse_time" => Schedule::inverse_time(get("decay")),
        _ => Schedule::cosine(get("total_steps") as u64),
    };
    decay
        .warmup(get("warmup_steps") as u64)
        .min_rate(get("min_lr"))
}

/// A case's data. Without weights of its own, each row weighs 1.
fn data<F: Float>(case: &Value) -> (Array2<F>, Array2<F>, Vec<F>) {
    let inputs = matrix(&case["inputs"]);
    let weights = if case["sample_weights"].is_null() {
        vec![F::one(); inputs.nrows()]
    } else {
        floats(&case["sample_weights"])
    };
    (inputs, matrix(&case["targets"]), weights)
}

fn gradients<F: Float>() {
    for case in list(&fixture("gradients")["cases"]) {
        let network = network::<F>(&case["layers"]);
        let (x, y, weights) = data::<F>(case);
        let check = |key: &str, found: &[F]| {
            assert_close(
                &format!("{} {key}", case["name"]),
                found,
                &flat(&case["expected"][key]),
            )
        };
        check("logits", network.logits(&x).unwrap().as_slice().unwrap());
        check("outputs", network.predict(&x).unwrap().as_slice().unwrap());
        let mut predictor = network.predictor();
        let one_by_one = x
            .rows()
            .into_iter()
            .flat_map(|row| predictor.predict(row.as_slice().unwrap()).unwrap().to_vec());
        check("outputs", &one_by_one.collect::<Vec<_>>());

        let mut backprop = Backprop::new(&network).with_input_gradient();
        let data_loss = backprop
            .loss_and_gradient_of(
                &network,
                loss(&case["loss"]),
                Samples::new(&x, &y).weights(&weights),
            )
            .unwrap();
        check("data_loss", &[data_loss]);
        check(
            "loss",
            &[data_loss
                + backprop
                    .add_l2(&network, case["l2"].as_f64().unwrap())
                    .unwrap()],
        );
        check("sample_losses", backprop.sample_losses());
        check("gradients", backprop.gradient());
        check(
            "input_gradients",
            backprop.input_gradient().unwrap().as_slice().unwrap(),
        );
    }
}

fn activations<F: Float>() {
    for table in list(&fixture("gradients")["activations"]) {
        let network = identity::<F>(1, activation(&table["activation"]));
        let x = Array2::from_shape_vec((list(&table["x"]).len(), 1), floats(&table["x"])).unwrap();
        let mut backprop = Backprop::new(&network).with_input_gradient();
        let name = table["activation"].to_string();
        assert_close(
            &name,
            backprop.forward(&network, &x).unwrap(),
            &flat(&table["value"]),
        );
        backprop.backward(&network, &Array2::ones(x.dim())).unwrap();
        assert_close(
            &name,
            backprop.input_gradient().unwrap(),
            &flat(&table["derivative"]),
        );
    }
}

fn optimizers<F: Float>() {
    for case in list(&fixture("optimizers")["cases"]) {
        let mut network = network::<F>(&case["initial"]);
        let mut optimizer = optimizer::<F>(&case["optimizer"]);
        optimizer.set_weight_ranges(&network.weight_ranges());
        let base = optimizer.rate();
        for (step, gradient) in list(&case["gradients"]).iter().enumerate() {
            let check = |key: &str, found: &[F]| {
                assert_close(
                    &format!("{} {key}", case["name"]),
                    found,
                    &flat(&case["expected"][key][step]),
                )
            };
            let mut gradient = floats::<F>(gradient);
            check("gradient_norms", &[F::of(norm(&gradient))]);
            case["clip_norm"]
                .as_f64()
                .inspect(|&limit| Clip::Norm(limit).apply(&mut gradient).unwrap());
            optimizer.set_rate(schedule(&case["schedule"]).rate(base, step as u64));
            check("learning_rates", &[F::of(optimizer.rate())]);
            optimizer.step(network.parameters_mut(), &gradient).unwrap();
            check("parameters", network.parameters());
        }
    }
}

#[test]
fn schedules() {
    for table in list(&fixture("optimizers")["schedules"]) {
        let expected = flat(&table["expected"]);
        let schedule = schedule(&table["schedule"]);
        let rates: Vec<f64> = (0..expected.len() as u64)
            .map(|step| schedule.rate(table["lr"].as_f64().unwrap(), step))
            .collect();
        assert_close(&table["schedule"].to_string(), &rates, &expected);
    }
}

fn training<F: Float>() {
    for case in list(&fixture("training")["cases"]) {
        let mut network = network::<F>(&case["layers"]);
        let (x, y, weights) = data::<F>(case);
        let l2 = case["l2"].as_f64().unwrap();
        let mut trainer = Trainer::new(loss(&case["loss"]), optimizer(&case["optimizer"]))
            .schedule(schedule(&case["schedule"]))
            .l2(l2);
        if let Some(limit) = case["clip_norm"].as_f64() {
            trainer = trainer.clip(Clip::Norm(limit));
        }
        let name = case["name"].to_string();
        let expected = &case["expected"];
        for (index, batch) in list(&case["batches"]).iter().enumerate() {
            let rows: Vec<usize> = serde_json::from_value(batch.clone()).unwrap();
            // PyTorch divides by the batch's mean weight, and the trainer by that of all rows so
            // far.
            let mean =
                rows.iter().map(|&row| weights[row].widen()).sum::<f64>() / rows.len() as f64;
            let weights: Vec<F> = weights
                .iter()
                .map(|weight| F::of(weight.widen() / mean))
                .collect();
            let penalty = network.l2_penalty(l2);
            let step = trainer
                .step(
                    &mut network,
                    Samples::new(&x, &y).weights(&weights).rows(&rows),
                )
                .unwrap();
            let wanted = ["learning_rates", "data_losses", "losses"]
                .map(|key| expected[key][index].as_f64().unwrap());
            assert_close(
                &name,
                &[step.rate, step.loss, step.loss + penalty].map(F::of),
                &wanted,
            );
        }
        assert_close(&name, network.parameters(), &flat(&expected["final"]));
        assert_close(
            &name,
            &network.predict(&x).unwrap(),
            &flat(&expected["final_outputs"]),
        );
    }
}
