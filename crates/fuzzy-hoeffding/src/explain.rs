//! The tree and its answers in words.

use crate::term::{Condition, Term};
use crate::{FuzzyHoeffding, Leaves};
use std::collections::BTreeSet;
use stream_core::explanation::{Cell, Table, TreeView};
use stream_core::{Classifier, Error, Explanation, Schema};

const UNFAITHFUL: &str = " Leaves may vote by naive Bayes, and so against their own rule.";

impl FuzzyHoeffding {
    /// The tree in the names of `schema`. Print it, or turn it into a table of rules or Graphviz.
    pub fn tree_view(&self, schema: &Schema) -> TreeView {
        let classes = self.shape.classes();
        let names: Vec<String> = (0..classes).map(|class| schema.class_name(class)).collect();
        // Up to the highest class learned. A split has the weights of the leaves below it.
        let mut weights: Vec<Vec<f64>> =
            (0..self.tree.len()).map(|node| self.tree.weights(node).0.to_vec()).collect();
        for node in (0..self.tree.len()).rev() {
            for child in self.tree.split(node).map_or(0..0, |split| split.children()) {
                let (above, below) = weights.split_at_mut(child);
                above[node].iter_mut().zip(&below[0]).for_each(|(sum, weight)| *sum += weight);
            }
        }
        let mut view = TreeView::new(&names);
        for (node, depth) in self.tree.walk() {
            let weights = std::mem::take(&mut weights[node]);
            let Some((split, branch)) = self.tree.path(node).next() else {
                view.push(depth, "", weights);
                continue;
            };
            let condition = self.condition(split, branch);
            let feature = schema.feature_name(condition.feature);
            let shown = view.push_test(depth, &feature, &condition.test(schema), weights);
            if let Term::In(set) = &condition.term {
                shown.note = set.extent();
            }
        }
        view
    }

    pub(crate) fn explain_tree(&self, schema: &Schema) -> Explanation {
        if self.shares.predict().is_none() {
            return Explanation::new("A fuzzy Hoeffding tree that has learned nothing yet.");
        }
        let (leaves, depth) = self.tree.leaves_and_depth();
        let mut summary = match self.tree.len() {
            1 => "A fuzzy Hoeffding tree of one leaf: no split has been worth making.".to_owned(),
            nodes => format!(
                "A fuzzy Hoeffding tree of {nodes} nodes, {leaves} leaves and depth {depth}. \
                 Neighbouring terms overlap, so a row can meet several rules in part."
            ),
        };
        if self.params.leaves == Leaves::Adaptive {
            summary += UNFAITHFUL;
        }
        if self.params.mistake_weight != 1.0 {
            let times = self.params.mistake_weight;
            summary += &format!(
                " In supports and confidences, a row that it got wrong has weight {times}."
            );
        }
        if let Some(rows) = self.params.half_life {
            summary += &format!(" Weights halve every {rows} rows.");
        }
        if self.warmup.is_some() {
            summary += " The warm-up is not over, so the breakpoints may still move.";
        }
        let view = self.tree_view(schema);
        let explanation = Explanation::new(summary).with_table(view.rules()).with_tree(view);
        let terms = self.terms(schema);
        if terms.rows.is_empty() { explanation } else { explanation.with_table(terms) }
    }

    /// The fuzzy sets of the features that the tree tests.
    fn terms(&self, schema: &Schema) -> Table {
        let splits = (0..self.tree.len()).filter_map(|node| self.tree.split(node));
        let tested: BTreeSet<usize> = splits.map(|split| split.feature as usize).collect();
        let mut table = Table::new("Terms", ["feature", "term", "holds fully", "holds in part"]);
        for feature in tested {
            for set in self.fuzzy_sets(feature) {
                let row =
                    [schema.feature_name(feature), set.label.clone(), set.core(), set.extent()];
                table.push(row.map(Cell::from));
            }
        }
        table
    }

    pub(crate) fn explain_answer(
        &mut self,
        schema: &Schema,
        values: &[f64],
    ) -> Result<Explanation, Error> {
        let mut probabilities = Vec::new();
        let Some(class) = self.probabilities(values, &mut probabilities)? else {
            return Ok(Explanation::new("No prediction: the tree has learned nothing yet."));
        };
        let (fired, name) = (self.fired_rules(values)?, schema.class_name(class));
        let source = match &fired[..] {
            [only] if only.rule.leaf.is_none() => {
                "the class shares of the stream, as the row reaches only empty leaves".to_owned()
            }
            [_] => "one rule".to_owned(),
            _ => format!("the votes of {} rules", fired.len()),
        };
        let probability = probabilities[class];
        let mut summary =
            format!("Predicts {name} with probability {probability:.3}, from {source}.");
        if self.params.leaves == Leaves::Adaptive {
            summary += UNFAITHFUL;
        }

        let vote = format!("vote for {name}");
        let mut rules =
            Table::new("Rules fired", ["leaf", "strength", &vote, "confidence", "rule"]);
        let mut met: Vec<&Condition> = Vec::new();
        for firing in &fired {
            let rule = &firing.rule;
            rules.push([
                rule.leaf.map_or(Cell::Number(f64::NAN), Cell::from),
                firing.strength.into(),
                firing.votes[class].into(),
                rule.confidence.into(),
                rule.describe(schema).into(),
            ]);
            for condition in &rule.conditions {
                if !met.iter().any(|c| (c.feature, &c.term) == (condition.feature, &condition.term))
                {
                    met.push(condition);
                }
            }
        }
        let explanation = Explanation::new(summary).with_table(rules);
        Ok(if met.is_empty() {
            explanation
        } else {
            explanation.with_table(memberships(schema, values, met))
        })
    }
}

/// How far the row meets each of the conditions, by feature.
fn memberships(schema: &Schema, values: &[f64], mut conditions: Vec<&Condition>) -> Table {
    conditions.sort_by_key(|condition| match &condition.term {
        Term::In(set) => (condition.feature, set.index),
        _ => (condition.feature, 0),
    });
    let mut table = Table::new("Conditions met", ["condition", "value", "membership"]);
    for condition in conditions {
        let value = values[condition.feature];
        // The membership of a missing value depends on the split, so none is given.
        let (value, membership) = match &condition.term {
            _ if value.is_nan() => ("missing".into(), f64::NAN),
            Term::In(_) => (value.into(), condition.membership(values)),
            _ => {
                let feature = schema.features().get(condition.feature);
                let name = feature.and_then(|feature| feature.values().get(value as usize));
                (name.map_or(Cell::Count(value as u64), |name| name.as_str().into()), 1.0)
            }
        };
        table.push([condition.describe(schema).into(), value, membership.into()]);
    }
    table
}
