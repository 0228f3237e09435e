//! The members, and their votes on one row, as tables.

use crate::Kue;
use crate::expert::Expert;
use crate::saved::State;
use stream_core::explanation::{Cell, Table};
use stream_core::{Classifier, Error, Explanation, Schema};

/// A member's features are named up to this many, and the rest counted.
const NAMED: usize = 8;

fn nodes(member: &Expert) -> f64 {
    let measurements = member.tree.measurements();
    measurements.iter().find(|(name, _)| *name == "nodes").map_or(0.0, |(_, nodes)| *nodes)
}

fn feature_list(schema: &Schema, features: &[usize]) -> String {
    let named = features.iter().take(NAMED).filter_map(|&feature| schema.features().get(feature));
    let list = named.map(|feature| feature.name()).collect::<Vec<_>>().join(", ");
    match features.len().saturating_sub(NAMED) {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

impl State {
    fn abstaining(&self) -> usize {
        self.members.iter().filter(|member| member.weight(&self.params) == 0.0).count()
    }

    pub(crate) fn measurements(&self) -> Vec<(&'static str, f64)> {
        let sum = |of: fn(&Expert) -> f64| self.members.iter().fold(0.0, |sum, m| sum + of(m));
        let members = self.members.len() as f64;
        vec![
            ("members", members),
            ("abstaining", self.abstaining() as f64),
            ("chunks", self.chunks as f64),
            ("replacements", self.replacements as f64),
            ("mean_score", sum(|member| member.score) / members.max(1.0)),
            ("mean_features", sum(|member| member.features.len() as f64) / members.max(1.0)),
            ("nodes", sum(nodes)),
        ]
    }

    pub(crate) fn describe(&self, schema: &Schema) -> Explanation {
        if self.members.is_empty() {
            let (rows, chunk) = (self.buffer.rows().len(), self.params.chunk);
            return Explanation::new(format!(
                "There are no trees yet: the first chunk has {rows} of its {chunk} rows."
            ));
        }
        let mut table = Table::new("Members", ["member", "score", "chunks", "nodes", "features"]);
        for (place, member) in self.members.iter().enumerate() {
            table.push([
                (place + 1).into(),
                member.score.into(),
                Cell::Count(self.chunks - member.born),
                Cell::Count(nodes(member) as u64),
                feature_list(schema, &member.features).into(),
            ]);
        }
        let (members, abstaining) = (self.members.len(), self.abstaining());
        let summary = format!(
            "Hoeffding trees vote by their score on the latest chunk (members: {members}, \
             abstaining: {abstaining}, chunks: {}, replacements: {}).",
            self.chunks, self.replacements
        );
        Explanation::new(summary).with_table(table)
    }
}

impl Kue {
    pub(crate) fn describe_row(
        &mut self,
        schema: &Schema,
        values: &[f64],
    ) -> Result<Explanation, Error> {
        let mut shares = Vec::new();
        let Some(class) = self.probabilities(values, &mut shares)? else {
            return Ok(self.state.describe(schema));
        };
        let (name, probabilities) =
            (schema.class_name(class), Table::probabilities(schema, &shares));
        let State { params, members, .. } = &mut self.state;
        let mut table = Table::new("Votes", ["member", "weight", "class", "probability"]);
        for (place, member) in members.iter_mut().enumerate() {
            shares.fill(0.0);
            let weight = member.weight(params);
            let label = member.add_vote(values, 1.0, params.quirks, &mut shares);
            if let Some(label) = label.filter(|_| weight != 0.0) {
                let class = schema.class_name(label).into();
                table.push([(place + 1).into(), weight.into(), class, shares[label].into()]);
            }
        }
        Ok(match table.rows.len() {
            0 => Explanation::new(format!("Predicts {name} without a vote from any tree."))
                .with_table(probabilities),
            _ => Explanation::new(format!("Predicts {name} by the weighted vote of its trees."))
                .with_table(probabilities)
                .with_table(table),
        })
    }
}
