use super::{TreeNode, TreeView};
use crate::explanation::Table;

impl TreeView {
    /// One `IF … THEN` rule for each leaf that rows have reached, the best supported first.
    ///
    /// The columns are `leaf` (its place among the leaves, from 1), `support` (its weight),
    /// `confidence` (the share of that weight in the rule's class) and `rule`.
    pub fn rules(&self) -> Table {
        let parents = self.parents();
        let leaves = (0..self.nodes.len()).filter(|&place| self.is_leaf(place));
        let mut rules: Vec<_> = (1_usize..)
            .zip(leaves)
            .filter_map(|(leaf, place)| Some((leaf, place, self.verdict(&self.nodes[place])?)))
            .collect();
        rules.sort_by(|(_, _, a), (_, _, b)| b.support.total_cmp(&a.support));

        let mut table = Table::new("Rules", ["leaf", "support", "confidence", "rule"]);
        for (leaf, place, verdict) in rules {
            let rule = format!("IF {} THEN {}", self.premise(&parents, place), verdict.name);
            let (support, confidence) = (verdict.support.into(), verdict.confidence.into());
            table.push([leaf.into(), support, confidence, rule.into()]);
        }
        table
    }

    fn premise(&self, parents: &[Option<usize>], mut place: usize) -> String {
        let mut kept: Vec<&TreeNode> = Vec::new();
        while let Some(parent) = parents[place] {
            let node = &self.nodes[place];
            if !kept.iter().any(|below| below.tightens(node)) {
                kept.push(node);
            }
            place = parent;
        }
        let conditions: Vec<&str> = kept.iter().rev().map(|node| &*node.condition).collect();
        if conditions.is_empty() { "always".to_owned() } else { conditions.join(" AND ") }
    }
}

impl TreeNode {
    /// Whether this node bounds the same feature on the same side as one above it.
    fn tightens(&self, above: &Self) -> bool {
        let both = |signs: [char; 2]| [self, above].iter().all(|n| n.test().starts_with(signs));
        !self.feature.is_empty()
            && self.feature == above.feature
            && (both(['<', '≤']) || both(['>', '≥']))
    }
}
