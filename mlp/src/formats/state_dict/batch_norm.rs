//! A batch norm in evaluation mode, which is `scale × x + shift` for each feature.

use crate::error::{Error, Result};
use crate::float::Float;
use crate::formats::tensors::Tensors;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use mlp_simd::Allowed;

/// All that its module may have.
pub const BATCH_NORM_TENSORS: [&str; 5] = [
    "weight",
    "bias",
    "running_mean",
    "running_var",
    "num_batches_tracked",
];

pub struct BatchNorm {
    module: String,
    epsilon: f64,
}

/// What it does to one feature.
#[derive(Clone, Copy)]
pub struct Affine {
    pub scale: f64,
    pub shift: f64,
}

impl BatchNorm {
    pub fn new(module: String, epsilon: f64) -> Result<Self> {
        Allowed::NonNegative.check("the epsilon of a batch norm", epsilon)?;
        Ok(Self { module, epsilon })
    }

    pub fn name(&self, tensor: &str) -> String {
        format!("{}{tensor}", self.module)
    }

    pub fn read(&self, tensors: &Tensors<'_>, width: usize) -> Result<Vec<Affine>> {
        let vector = |tensor: &str| -> Result<Vec<f64>> {
            let tensor = tensors.get(&self.name(tensor), &[width])?;
            let mut values = vec![0.0; width];
            tensor.read_into(&mut values);
            Ok(values)
        };
        let optional = |tensor: &str, absent: f64| match tensors.0.get(&self.name(tensor)) {
            Some(_) => vector(tensor),
            None => Ok(vec![absent; width]),
        };
        let means = vector("running_mean")?;
        let variances = vector("running_var")?;
        let weights = optional("weight", 1.0)?;
        let biases = optional("bias", 0.0)?;
        let features = (0..width).map(|feature| {
            let scale = weights[feature] / libm::sqrt(variances[feature] + self.epsilon);
            Affine {
                scale,
                shift: biases[feature] - means[feature] * scale,
            }
        });
        Ok(features.collect())
    }

    /// Overwrites the module's tensors, so that it does this.
    pub fn write<F: Float>(&self, tensors: &mut Tensors<'_>, features: &[Affine]) -> Result<()> {
        let is_learned = ["weight", "bias"]
            .iter()
            .all(|name| tensors.0.contains_key(&self.name(name)));
        let mut put = |tensor: &str, value: &dyn Fn(&Affine) -> f64| {
            let name = self.name(tensor);
            if tensors.0.contains_key(&name) {
                let values = Vec::from_iter(features.iter().map(|feature| F::of(value(feature))));
                tensors.put_vector(&name, &values);
            }
        };
        if is_learned {
            put("weight", &|feature| feature.scale);
            put("bias", &|feature| feature.shift);
            put("running_mean", &|_| 0.0);
            put("running_var", &|_| 1.0 - self.epsilon);
        } else if features.iter().all(|feature| feature.scale > 0.0) {
            put("weight", &|_| 1.0);
            put("bias", &|_| 0.0);
            put("running_mean", &|feature| -feature.shift / feature.scale);
            put("running_var", &|feature| {
                1.0 / (feature.scale * feature.scale) - self.epsilon
            });
        } else {
            return Err(Error::Export(format!(
                "the file has no {}, so it cannot hold a scale below 0",
                self.name("weight")
            )));
        }
        Ok(())
    }
}
