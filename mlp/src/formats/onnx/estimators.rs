//! An estimator's preparation and its members, as nodes.

use super::graph::{Graph, Setting, data_type};
use super::proto;
use crate::error::Result;
use crate::estimators::{CategoryTable, Curve, Ensemble, Preparation, REACH};
use crate::float::Float;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

impl Graph {
    pub fn ensemble<F: Float>(&mut self, ensemble: &Ensemble<F>) -> Result<String> {
        let features = self.preparation(&ensemble.preparation);
        let mut terms = Vec::new();
        for (member, share) in ensemble.members.iter().zip(ensemble.shares()) {
            let outputs = self.network(member, features.clone())?;
            terms.push(self.by("Mul", &outputs, &[F::of(share)]));
        }
        Ok(self.node("Sum", &Vec::from_iter(terms.iter().map(String::as_str))))
    }

    fn preparation<F: Float>(&mut self, preparation: &Preparation<F>) -> String {
        let scaler = &preparation.scaler;
        let centred = self.by("Sub", "input", &scaler.centres);
        let mut scaled = self.by("Mul", &centred, &scaler.factors());
        if let Some(knees) = &scaler.knees {
            scaled = self.held_back(&scaled, knees);
        }
        let mut parts = vec![scaled];
        for table in &preparation.tables {
            parts.extend(self.categories(table));
        }
        for curve in &preparation.curves {
            parts.push(self.curve(curve));
        }
        self.node_with(
            "Concat",
            &Vec::from_iter(parts.iter().map(String::as_str)),
            "axis",
            Setting::Integer(1),
        )
    }

    fn held_back<F: Float>(&mut self, x: &str, knees: &[F]) -> String {
        let near = self.clip(x, knees);
        let bounded = self.clip(x, &[F::of(1e15)]);
        let excess = self.node("Sub", &[&bounded, &near]);
        let ratio = self.by("Div", &excess, &[F::of(REACH)]);
        let square = self.node("Mul", &[&ratio, &ratio]);
        let sum = self.by("Add", &square, &[F::one()]);
        let root = self.node("Sqrt", &[&sum]);
        let softened = self.node("Div", &[&excess, &root]);
        self.node("Add", &[&near, &softened])
    }

    /// The flags and the statistics, as far as there are any.
    fn categories<F: Float>(&mut self, table: &CategoryTable<F>) -> Vec<String> {
        let column = table.column..table.column + 1;
        let mut parts = Vec::new();
        if !table.common.is_empty() {
            let codes = self.columns("input", &[1], column.clone());
            let matches = self.by("Equal", &codes, &table.common);
            parts.push(self.node_with(
                "Cast",
                &[&matches],
                "to",
                Setting::Integer(data_type::<F>().into()),
            ));
        }
        if !table.statistics.is_empty() {
            let codes = self.columns("input", &[], column);
            let rows = self.node_with(
                "Cast",
                &[&codes],
                "to",
                Setting::Integer(proto::INT64.into()),
            );
            let values = Vec::from_iter(table.statistics.iter().copied());
            let statistics = self.tensor(table.statistics.shape(), &values);
            parts.push(self.node("Gather", &[&statistics, &rows]));
        }
        parts
    }

    /// The first value, and of each piece's rise the share that the input has passed.
    fn curve<F: Float>(
        &mut self,
        Curve {
            column,
            knots,
            values,
        }: &Curve<F>,
    ) -> String {
        let steps = |points: &[F]| Vec::from_iter(points.windows(2).map(|pair| pair[1] - pair[0]));
        let x = self.columns("input", &[1], *column..column + 1);
        let past = self.by("Sub", &x, &knots[..knots.len() - 1]);
        let share = self.by("Div", &past, &steps(knots));
        let capped = self.by("Min", &share, &[F::one()]);
        let passed = self.by("Max", &capped, &[F::zero()]);
        let rises = self.tensor(&[knots.len() - 1, 1], &steps(values));
        let risen = self.node("MatMul", &[&passed, &rises]);
        self.by("Add", &risen, &values[..1])
    }
}
