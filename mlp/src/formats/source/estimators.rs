//! An estimator's preparation and the mean of its members.

use super::file::{File, joined, literal};
use crate::error::Result;
use crate::estimators::{Ensemble, Preparation, REACH};
use crate::float::Float;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

impl File {
    /// `outputs` is an expression in the members' `mean`.
    pub fn ensemble<F: Float>(&mut self, ensemble: &Ensemble<F>, outputs: &str) -> Result<()> {
        let mut statements = self.preparation(&ensemble.preparation)?;
        statements.push("let mut mean = [0.0; OUTPUTS];".into());
        for (index, (member, share)) in ensemble.members.iter().zip(ensemble.shares()).enumerate() {
            let member = self.network(
                &format!("member_{index}"),
                &format!("MEMBER_{index}_"),
                member,
            )?;
            let share = literal(F::of(share))?;
            statements.push(format!(
                "mean = add(mean, &{}.map(|y| {share} * y));",
                member.of("&x")
            ));
        }
        self.model(&statements, outputs);
        Ok(())
    }

    /// Statements that leave the features in `x`.
    fn preparation<F: Float>(&mut self, preparation: &Preparation<F>) -> Result<Vec<String>> {
        let scaler = &preparation.scaler;
        let centres = self.vector("CENTRES", &scaler.centres)?;
        let factors = self.vector("FACTORS", &scaler.factors())?;
        let mut statements = vec![format!("let x = scale(inputs, {centres}, {factors});")];
        if let Some(knees) = &scaler.knees {
            let knees = self.vector("KNEES", knees)?;
            statements.push(format!("let x = hold_back(x, {knees}, {REACH:?});"));
        }

        let mut parts = vec![String::from("&x")];
        for table in &preparation.tables {
            let column = table.column;
            let common = self.vector(&format!("COMMON_{column}"), &table.common)?;
            let numbers = Vec::from_iter(table.statistics.iter().copied());
            let shape = table.statistics.dim().into();
            let statistics = self.matrix(&format!("STATISTICS_{column}"), shape, &numbers)?;
            parts.push(format!("&flags(inputs[{column}], {common})"));
            parts.push(format!(
                "look_up({statistics}, inputs[{column}], {column})?"
            ));
        }
        for curve in &preparation.curves {
            let column = curve.column;
            let points = curve.knots.iter().zip(&curve.values);
            let numbers = Vec::from_iter(points.flat_map(|(&knot, &value)| [knot, value]));
            let points =
                self.matrix(&format!("CURVE_{column}"), [curve.knots.len(), 2], &numbers)?;
            parts.push(format!("&[curve(inputs[{column}], {points})]"));
        }
        if parts.len() > 1 {
            statements.push(format!("let x = {};", joined(&parts)));
        }
        Ok(statements)
    }
}
