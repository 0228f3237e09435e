use super::{Cell, printable};
use crate::support::argmax;
use serde::Serialize;
use std::fmt;

/// One node of a [`TreeView`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TreeNode {
    /// Edges between the root and this node.
    pub depth: usize,
    /// What leads here from the parent, such as `Light is high`. The root has none.
    pub condition: String,
    /// The weight of each class here.
    pub class_weights: Vec<f64>,
}

/// A decision tree in words, for reading and drawing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TreeView {
    /// The class names.
    pub classes: Vec<String>,
    /// Every node, each followed by the nodes below it.
    pub nodes: Vec<TreeNode>,
}

impl TreeView {
    /// A view with no nodes yet.
    pub fn new(classes: &[String]) -> Self {
        Self { classes: classes.to_vec(), nodes: Vec::new() }
    }

    /// Appends the next node of a depth-first walk.
    pub fn push(&mut self, depth: usize, condition: impl Into<String>, class_weights: Vec<f64>) {
        self.nodes.push(TreeNode { depth, condition: condition.into(), class_weights });
    }

    fn is_leaf(&self, place: usize) -> bool {
        self.nodes.get(place + 1).is_none_or(|next| next.depth <= self.nodes[place].depth)
    }
}

impl fmt::Display for TreeView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, node) in self.nodes.iter().enumerate() {
            let condition = if node.depth == 0 { "all rows" } else { &node.condition };
            write!(f, "{}{}", "  ".repeat(node.depth), printable(condition))?;
            let support: f64 = node.class_weights.iter().sum();
            let class =
                argmax(&node.class_weights).filter(|_| self.is_leaf(place) && support > 0.0);
            if let Some((class, name)) =
                class.and_then(|class| Some((class, self.classes.get(class)?)))
            {
                let share = 100.0 * node.class_weights[class] / support;
                write!(f, ": {} ({share:.1}% of {})", printable(name), Cell::Number(support))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
