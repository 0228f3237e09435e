//! What a model says about itself or about one prediction, as data that prints as text.

mod table;
mod tree;

use serde::Serialize;
use std::fmt;
pub use table::{Cell, Table};
pub use tree::{TreeNode, TreeView};

/// A model's account of itself, or of its answer for one row.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// One or two sentences.
    pub summary: String,
    /// The model's tree, if it is one.
    pub tree: Option<TreeView>,
    /// Rules, class statistics, member weights and the like.
    pub tables: Vec<Table>,
}

impl Explanation {
    /// An explanation with only a summary.
    pub fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    /// Adds a table.
    #[must_use]
    pub fn with_table(mut self, table: Table) -> Self {
        self.tables.push(table);
        self
    }

    /// Sets the tree.
    #[must_use]
    pub fn with_tree(mut self, tree: TreeView) -> Self {
        self.tree = Some(tree);
        self
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&self.summary))?;
        if let Some(tree) = &self.tree {
            write!(f, "\n{tree}")?;
        }
        self.tables.iter().try_for_each(|table| write!(f, "\n{table}"))
    }
}

/// Escapes control characters, so that a name from a file cannot break a line or drive a terminal.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}
