use super::HierGnb;
use stats_incremental::Variance;
use stream_core::explanation::{Cell, Table};
use stream_core::support::{argmax, softmax};
use stream_core::{Explanation, Schema};

/// How many features are named for each node.
const FEATURES: usize = 3;

impl HierGnb {
    pub(super) fn describe(&self, schema: &Schema) -> Explanation {
        let columns = ["class", "level", "weight", "differs most from its siblings in"];
        let mut table = Table::new("Nodes", columns);
        let mut listed = vec![false; self.nodes.len()];
        let mut pending: Vec<_> = self.nodes.under(None).iter().rev().map(|&n| (None, n)).collect();
        while let Some((parent, node)) = pending.pop() {
            if std::mem::replace(&mut listed[node], true) {
                continue;
            }
            let class = self.nodes.class(node);
            table.push([
                schema.class_name(class).into(),
                self.nodes.taxonomy().depth(class).into(),
                self.summaries.numeric.weight(node).into(),
                self.contrasts(schema, node, self.nodes.under(parent)).into(),
            ]);
            pending.extend(self.nodes.under(Some(node)).iter().rev().map(|&n| (Some(node), n)));
        }
        let summary = format!(
            "Naive Bayes chooses among the children of each node, over {} nodes.",
            self.nodes.len()
        );
        Explanation::new(summary).with_table(table)
    }

    /// The numeric features whose mean in a node lies farthest from that of its siblings.
    fn contrasts(&self, schema: &Schema, node: usize, siblings: &[usize]) -> String {
        let table = &self.summaries.numeric;
        let mut gaps = Vec::new();
        for (column, &feature) in self.summaries.numeric_features().iter().enumerate() {
            let (own, mut rest) = (table.moments(node, column), stats_incremental::Moments::new());
            for &sibling in siblings.iter().filter(|&&sibling| sibling != node) {
                rest.merge(&table.moments(sibling, column));
            }
            let variance = own.variance(Variance::Population) + rest.variance(Variance::Population);
            let gap =
                (own.mean() - rest.mean()).abs() / variance.max(self.params.min_variance).sqrt();
            if let Some(feature) = schema.features().get(feature)
                && own.weight().min(rest.weight()) > 0.0
                && gap > 0.0
            {
                gaps.push((gap, feature.name(), own.mean(), rest.mean()));
            }
        }
        gaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let named = gaps.iter().take(FEATURES).map(|&(_, name, own, rest)| {
            format!("{name} ({} against {})", Cell::from(own), Cell::from(rest))
        });
        named.collect::<Vec<_>>().join(", ")
    }

    /// The choices on the way to `class`, which is the prediction for the row in hand.
    pub(super) fn describe_descent(
        &mut self,
        schema: &Schema,
        values: &[f64],
        class: usize,
    ) -> Explanation {
        let mut table = Table::new("Choices", ["step", "class", "among siblings", "chosen"]);
        let mut at = None;
        for step in 1_usize.. {
            let siblings = self.nodes.under(at);
            self.summaries.score(values, siblings, &mut self.scores);
            let Some(best) = argmax(&self.scores) else { break };
            softmax(&mut self.scores);
            let stopped = at.is_some_and(|node| self.nodes.class(node) == class);
            for (place, (&node, &share)) in siblings.iter().zip(&self.scores).enumerate() {
                let name = schema.class_name(self.nodes.class(node));
                let chosen = if place == best && !stopped { "yes" } else { "" };
                table.push([step.into(), name.into(), share.into(), chosen.into()]);
            }
            if stopped {
                break;
            }
            at = Some(siblings[best]);
        }
        Explanation::new(format!("The path ends at {}.", schema.class_name(class)))
            .with_table(table)
    }
}
