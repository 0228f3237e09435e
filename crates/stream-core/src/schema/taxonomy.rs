use crate::{Error, limits};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
struct Node {
    parents: Vec<usize>,
    children: Vec<usize>,
    lineage: Vec<usize>,
    /// Levels on the longest path from the top, this one included.
    depth: usize,
}

/// A tree or directed acyclic graph over the class ids of a [`Schema`](crate::Schema).
///
/// The root is implicit and is not a class. An id that the schema has not given out has no
/// relatives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedTaxonomy", into = "SavedTaxonomy")]
pub struct Taxonomy {
    nodes: Vec<Node>,
    top: Vec<usize>,
    links: Vec<(usize, usize)>,
}

impl Taxonomy {
    /// How many classes there are.
    pub fn classes(&self) -> usize {
        self.nodes.len()
    }

    /// Whether no class lies under another.
    pub fn is_flat(&self) -> bool {
        self.links.is_empty()
    }

    /// The classes without a parent, in id order.
    #[inline]
    pub fn top(&self) -> &[usize] {
        &self.top
    }

    /// The classes directly above `class`.
    #[inline]
    pub fn parents(&self, class: usize) -> &[usize] {
        self.nodes.get(class).map_or(&[], |node| &node.parents)
    }

    /// The classes directly below `class`, in the order they were put there.
    #[inline]
    pub fn children(&self, class: usize) -> &[usize] {
        self.nodes.get(class).map_or(&[], |node| &node.children)
    }

    /// Every ancestor of `class` once, from the top down, and then `class` itself.
    #[inline]
    pub fn lineage(&self, class: usize) -> &[usize] {
        self.nodes.get(class).map_or(&[], |node| &node.lineage)
    }

    /// The level of `class`, counting the top as 1. In a graph it follows the longest path.
    pub fn depth(&self, class: usize) -> usize {
        self.nodes.get(class).map_or(0, |node| node.depth)
    }

    /// Bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        use crate::support::vec_bytes;
        let lists =
            |n: &Node| vec_bytes(&n.parents) + vec_bytes(&n.children) + vec_bytes(&n.lineage);
        let in_nodes: usize = self.nodes.iter().map(lists).sum();
        in_nodes + vec_bytes(&self.nodes) + vec_bytes(&self.top) + vec_bytes(&self.links)
    }

    pub(super) fn links(&self) -> &[(usize, usize)] {
        &self.links
    }

    pub(super) fn push_class(&mut self) {
        let class = self.nodes.len();
        self.nodes.push(Node { lineage: vec![class], depth: 1, ..Node::default() });
        self.top.push(class);
    }

    /// Adds a link that is new, between known classes, and closes no cycle.
    pub(super) fn link(&mut self, class: usize, parent: usize) -> Result<(), Error> {
        let mut below = vec![class];
        if !self.children(class).is_empty() {
            below = (0..self.classes()).filter(|&c| self.lineage(c).contains(&class)).collect();
            below.sort_by_key(|&c| self.depth(c));
        }
        let mut depths = std::collections::HashMap::new();
        for &node in &below {
            let gained = (node == class).then_some(&parent);
            let above = self.parents(node).iter().chain(gained);
            let deepest =
                above.map(|p| depths.get(p).copied().unwrap_or(self.depth(*p))).max().unwrap_or(0);
            Error::check_room(deepest, limits::HIERARCHY_DEPTH, "levels in the class hierarchy")?;
            depths.insert(node, deepest + 1);
        }
        self.top.retain(|&c| c != class);
        self.links.push((class, parent));
        self.nodes[class].parents.push(parent);
        self.nodes[parent].children.push(class);
        for &node in &below {
            self.nodes[node].depth = depths[&node];
        }
        for &node in &below {
            let mut lineage = [self.lineage(node), self.lineage(parent)].concat();
            lineage.sort_by_key(|&c| (self.depth(c), c));
            lineage.dedup();
            self.nodes[node].lineage = lineage;
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
struct SavedTaxonomy {
    classes: usize,
    links: Vec<(usize, usize)>,
}

impl From<Taxonomy> for SavedTaxonomy {
    fn from(taxonomy: Taxonomy) -> Self {
        Self { classes: taxonomy.classes(), links: taxonomy.links }
    }
}

impl TryFrom<SavedTaxonomy> for Taxonomy {
    type Error = Error;

    fn try_from(saved: SavedTaxonomy) -> Result<Self, Error> {
        let mut schema = super::Schema::numeric(0, saved.classes)?;
        for (class, parent) in saved.links {
            schema.add_class_parent(class, parent)?;
        }
        Ok(schema.taxonomy)
    }
}
