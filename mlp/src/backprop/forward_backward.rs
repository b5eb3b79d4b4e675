//! A forward and a backward pass apart, with the user's own objective between them.

use crate::architecture::Output;
use crate::backprop::gradient::{Backprop, Kept, in_rows};
use crate::data::{AsMatrix, Matrix, Rows, check_finite, check_inputs};
use crate::engine::{Frozen, Gradients, Pass, Plan, Results, engine};
use crate::error::{Error, Result, below, same_size};
use crate::float::Float;
use crate::memory;
use crate::network::Network;
use mlp_simd::scan;
use ndarray::{Array2, ArrayView2};

const NO_FORWARD: Error =
    Error::Usage("call forward first: loss_and_gradient keeps no activations");

impl<F: Float> Backprop<F> {
    /// Returns the outputs, and keeps what [`backward`](Self::backward) and
    /// [`activations`](Self::activations) need.
    ///
    /// # Errors
    /// There is no row, the number of columns is wrong, or an input, a parameter or an output is
    /// not finite.
    pub fn forward<'a>(
        &mut self,
        network: &Network<F>,
        inputs: impl AsMatrix<'a, F>,
    ) -> Result<ArrayView2<'_, F>> {
        self.keep_forward(network, inputs.into(), Output::Activated)
    }

    /// The same without the last activation. `backward` then takes the derivative for these logits.
    ///
    /// # Errors
    /// As [`forward`](Self::forward).
    pub fn forward_logits<'a>(
        &mut self,
        network: &Network<F>,
        inputs: impl AsMatrix<'a, F>,
    ) -> Result<ArrayView2<'_, F>> {
        self.keep_forward(network, inputs.into(), Output::Logits)
    }

    fn keep_forward(
        &mut self,
        network: &Network<F>,
        inputs: ArrayView2<'_, F>,
        output: Output,
    ) -> Result<ArrayView2<'_, F>> {
        self.check_use_with(network)?;
        same_size(
            "the inputs' number of columns",
            network.inputs(),
            inputs.ncols(),
        )?;
        let rows = inputs.nrows();
        if rows == 0 {
            return Err(Error::empty("the data", "row"));
        }

        self.kept = None;
        let kept = Kept {
            rows,
            output,
            dropout: self.masks.draw(),
            fingerprint: scan::fingerprint(network.parameters()),
        };
        let pass = kept.pass(&self.plan, self.gradients, self.frozen.as_ref());
        let inputs = Matrix::new(inputs);
        if engine()
            .forward(&pass, &network.padded, &inputs, &mut self.workspace)
            .is_err()
        {
            check_inputs(&self.plan.architecture.embedded, &inputs, Rows::all(rows))?;
        }

        self.outputs.resize(rows * network.outputs(), F::zero());
        let last = self.plan.architecture.stages.len() - 1;
        if engine()
            .read_values(&self.plan, last, &mut self.outputs, &mut self.workspace)
            .is_err()
        {
            return Err(network.blame("an output"));
        }
        self.kept = Some(kept);
        Ok(in_rows(&self.outputs, network.outputs()))
    }

    /// Computes the gradient from the derivative of your objective for each output of the last
    /// forward pass. Rows are summed, not averaged. The weights must be those of that pass, which
    /// may be used again.
    ///
    /// # Errors
    /// There was no forward pass with these weights, or `output_gradient` has another shape or is
    /// not finite.
    pub fn backward<'a>(
        &mut self,
        network: &Network<F>,
        output_gradient: impl AsMatrix<'a, F>,
    ) -> Result<()> {
        let kept = self.kept.ok_or(NO_FORWARD)?;
        self.check_use_with(network)?;
        if scan::fingerprint(network.parameters()) != kept.fingerprint {
            return Err(Error::Usage(
                "the network's weights are not those of the last forward pass: \
                 call forward with this network first",
            ));
        }
        let output_gradient = Matrix::new(output_gradient.into());
        let (rows, columns) = output_gradient.view.dim();
        same_size("the output gradient's number of rows", kept.rows, rows)?;
        same_size(
            "the output gradient's number of columns",
            network.outputs(),
            columns,
        )?;
        check_finite("the output gradient", &output_gradient)?;

        self.size_input_gradient(rows);
        let pass = kept.pass(&self.plan, self.gradients, self.frozen.as_ref());
        let results = Results {
            gradient: &mut self.padded,
            write: self.write,
            sample_losses: &mut [],
            input_gradient: &mut self.input_gradient,
        };
        engine().backward(
            &pass,
            &network.padded,
            &output_gradient,
            results,
            &mut self.workspace,
        );
        Ok(())
    }

    /// A layer's outputs in the last [`forward`](Self::forward), with one sample in each row.
    ///
    /// # Errors
    /// There was no forward pass, or there is no such layer.
    pub fn activations(&mut self, layer: usize) -> Result<Array2<F>> {
        let layers = &self.plan.architecture.layers;
        below("the layer", layers.len(), layer)?;
        self.stage_outputs(layers[layer].all.end - 1)
    }

    /// The same for one of [`Network::stages`].
    ///
    /// # Errors
    /// There was no forward pass, or there is no such stage.
    pub fn stage_outputs(&mut self, stage: usize) -> Result<Array2<F>> {
        let kept = self.kept.ok_or(NO_FORWARD)?;
        let stages = &self.plan.architecture.stages;
        below("the stage", stages.len(), stage)?;
        let mut values = memory::zeros("the activations", (kept.rows, stages[stage].outputs))?;
        let flat = values.as_slice_mut().expect("it is stored row after row");
        // They are shown as they are, also if one has overflowed.
        let _ = engine().read_values(&self.plan, stage, flat, &mut self.workspace);
        Ok(values)
    }
}

impl Kept {
    /// Rows are summed, not averaged.
    fn pass<'a>(
        self,
        plan: &'a Plan,
        gradients: Gradients,
        frozen: Option<&'a Frozen>,
    ) -> Pass<'a> {
        Pass {
            plan,
            output: self.output,
            gradients,
            frozen,
            dropout: self.dropout,
            scale: 1.0,
        }
    }
}
