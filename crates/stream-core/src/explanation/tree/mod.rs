mod dot;
mod rules;
mod text;

use super::Cell;
use crate::support::argmax;
use serde::Serialize;

/// One node of a [`TreeView`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TreeNode {
    /// Edges between the root and this node.
    pub depth: usize,
    /// What leads here from the parent, such as `Light is high`. The root has none.
    pub condition: String,
    /// The name that the condition starts with, such as `Light`. It may be empty.
    pub feature: String,
    /// What the condition means, such as `above 770`. It may be empty, and rules leave it out.
    pub note: String,
    /// The weight of each class here.
    pub class_weights: Vec<f64>,
}

impl TreeNode {
    /// The condition without the feature's name.
    fn test(&self) -> &str {
        self.condition.strip_prefix(&self.feature).unwrap_or(&self.condition).trim_start()
    }
}

/// A decision tree in words. It prints as an outline, and converts to [rules](Self::rules) and to
/// [Graphviz](Self::to_dot).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TreeView {
    /// The class names.
    pub classes: Vec<String>,
    /// Every node, each followed by the nodes below it.
    pub nodes: Vec<TreeNode>,
}

/// The heaviest class of a node.
struct Verdict<'a> {
    class: usize,
    name: &'a str,
    support: f64,
    confidence: f64,
}

impl Verdict<'_> {
    /// Such as `97.5% of 1200`.
    fn evidence(&self) -> String {
        let whole = self.support.fract() == 0.0 && self.support < 1e15;
        let support =
            if whole { Cell::Count(self.support as u64) } else { Cell::Number(self.support) };
        format!("{:.1}% of {support}", 100.0 * self.confidence)
    }
}

impl TreeView {
    /// A view with no nodes yet.
    pub fn new(classes: &[String]) -> Self {
        Self { classes: classes.to_vec(), nodes: Vec::new() }
    }

    /// Appends the next node of a depth-first walk.
    pub fn push(&mut self, depth: usize, condition: impl Into<String>, class_weights: Vec<f64>) {
        let (condition, feature, note) = (condition.into(), String::new(), String::new());
        self.nodes.push(TreeNode { depth, condition, feature, note, class_weights });
    }

    /// Appends the next node, whose condition is `test` (such as `<= 3.5` or `is high`) on
    /// `feature`, and returns it.
    ///
    /// Knowing the feature lets a picture name it once, and lets a rule keep only the last of
    /// several bounds on the same side.
    pub fn push_test(
        &mut self,
        depth: usize,
        feature: &str,
        test: &str,
        class_weights: Vec<f64>,
    ) -> &mut TreeNode {
        let place = self.nodes.len();
        self.push(depth, format!("{feature} {test}"), class_weights);
        self.nodes[place].feature = feature.to_owned();
        &mut self.nodes[place]
    }

    fn is_leaf(&self, place: usize) -> bool {
        self.nodes.get(place + 1).is_none_or(|next| next.depth <= self.nodes[place].depth)
    }

    /// Each node's parent: the nearest earlier node that is shallower.
    fn parents(&self) -> Vec<Option<usize>> {
        let mut path: Vec<usize> = Vec::new();
        let parent = |(place, node): (usize, &TreeNode)| {
            while path.pop_if(|above| self.nodes[*above].depth >= node.depth).is_some() {}
            let parent = path.last().copied();
            path.push(place);
            parent
        };
        self.nodes.iter().enumerate().map(parent).collect()
    }

    /// `None` for a node that no row has reached.
    fn verdict(&self, node: &TreeNode) -> Option<Verdict<'_>> {
        let support: f64 = node.class_weights.iter().sum();
        let class = argmax(&node.class_weights).filter(|_| support > 0.0)?;
        let confidence = node.class_weights[class] / support;
        Some(Verdict { class, name: self.classes.get(class)?, support, confidence })
    }
}
