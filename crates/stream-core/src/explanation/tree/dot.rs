use super::{TreeNode, TreeView};
use crate::explanation::printable;

/// Okabe and Ito's colours, which readers with a colour deficiency can tell apart.
const COLOURS: [[u8; 3]; 7] = [
    [86, 180, 233],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    [240, 228, 66],
    [213, 94, 0],
    [0, 114, 178],
];
/// The most characters of one line of a label.
const LINE: usize = 120;

const PREAMBLE: &str = r##"digraph tree {
  graph [rankdir=LR, ordering=out, nodesep=0.16, ranksep=0.3, pad=0.2];
  node [shape=box, style="rounded,filled", color="#8a929b", fillcolor="#ffffff", fontname=Helvetica, fontsize=12, margin="0.14,0.06"];
  edge [color="#8a929b", fontcolor="#30363d", fontname=Helvetica, fontsize=10, arrowhead=none];
"##;

impl TreeView {
    /// The tree in Graphviz's DOT language; draw it with `dot -Tsvg`.
    ///
    /// A leaf has the colour of its class, paler as its confidence falls, and a branch is as thick
    /// as the weight of the leaves beyond it. Names are drawn as text, whatever they contain.
    pub fn to_dot(&self) -> String {
        let parents = self.parents();
        let mut flow = vec![0.0; self.nodes.len()];
        for (place, node) in self.nodes.iter().enumerate().rev() {
            if self.is_leaf(place) {
                flow[place] = node.class_weights.iter().sum();
            }
            if let Some(parent) = parents[place] {
                flow[parent] += flow[place];
            }
        }

        let mut dot = PREAMBLE.to_owned();
        for (place, node) in self.nodes.iter().enumerate() {
            let looks = match self.nodes.get(place + 1).filter(|_| !self.is_leaf(place)) {
                Some(child) if child.feature.is_empty() => "shape=point, width=0.1".to_owned(),
                Some(child) => format!("label={}", label(&[&child.feature])),
                None => self.leaf_looks(node),
            };
            dot += &format!("  n{place} [{looks}];\n");
            if let Some(parent) = parents[place] {
                let share = flow[place] / flow[0];
                let width = 0.6 + 4.0 * if share > 0.0 { share.min(1.0) } else { 0.0 };
                let label = label(&[node.test(), &node.note]);
                dot += &format!("  n{parent} -> n{place} [label={label}, penwidth={width:.2}];\n");
            }
        }
        dot + "}\n"
    }

    fn leaf_looks(&self, node: &TreeNode) -> String {
        let Some(verdict) = self.verdict(node) else {
            return r##"label="no rows", style="rounded,dashed", fontcolor="#6a737d""##.to_owned();
        };
        let strength = 0.1 + 0.65 * verdict.confidence.powi(3);
        let [r, g, b] = COLOURS[verdict.class % COLOURS.len()]
            .map(|full| (255.0 - strength * f64::from(255 - full)) as u8);
        let label = label(&[verdict.name, &verdict.evidence()]);
        format!("label={label}, fillcolor=\"#{r:02x}{g:02x}{b:02x}\"")
    }
}

/// A quoted label. Graphviz would act on backslashes and on HTML entities in it.
fn label(lines: &[&str]) -> String {
    let escape = |line: &&str| {
        let mut line = printable(line);
        if let Some((end, _)) = line.char_indices().nth(LINE) {
            line.replace_range(end.., "…");
        }
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    let lines: Vec<String> = lines.iter().filter(|line| !line.is_empty()).map(escape).collect();
    format!("\"{}\"", lines.join("\\n"))
}
