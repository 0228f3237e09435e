use super::TreeView;
use crate::explanation::printable;
use std::fmt;

impl fmt::Display for TreeView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parents = self.parents();
        let mut last_child = vec![0; self.nodes.len()];
        for (place, parent) in parents.iter().enumerate() {
            if let Some(parent) = *parent {
                last_child[parent] = place;
            }
        }
        // The nodes above the present one, each with the margin that it leaves for those below.
        let mut path: Vec<(usize, &str)> = Vec::new();
        for (place, (node, &parent)) in self.nodes.iter().zip(&parents).enumerate() {
            while path.pop_if(|(above, _)| Some(*above) != parent).is_some() {}
            path.iter().try_for_each(|(_, margin)| f.write_str(margin))?;
            let (twig, margin) = match parent {
                None => ("", ""),
                Some(parent) if last_child[parent] == place => ("└─ ", "   "),
                Some(_) => ("├─ ", "│  "),
            };
            path.push((place, margin));
            let condition = if parent.is_none() { "all rows" } else { &node.condition };
            write!(f, "{twig}{}", printable(condition))?;
            if !node.note.is_empty() {
                write!(f, " ({})", printable(&node.note))?;
            }
            match self.verdict(node) {
                _ if !self.is_leaf(place) => writeln!(f)?,
                Some(verdict) => {
                    writeln!(f, " → {}  [{}]", printable(verdict.name), verdict.evidence())?;
                }
                None => writeln!(f, "  [no rows]")?,
            }
        }
        Ok(())
    }
}
