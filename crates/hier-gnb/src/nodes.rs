use serde::{Deserialize, Serialize};
use stream_core::support::{ensure_state, vec_bytes};
use stream_core::{Error, Schema, Taxonomy};

/// The part of a taxonomy that a model has met. A *node* is a class's place in order of arrival,
/// so the first of equally good siblings is the one seen first.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedNodes", into = "SavedNodes")]
pub(crate) struct Nodes {
    taxonomy: Taxonomy,
    classes: Vec<usize>,
    node_of: Vec<Option<usize>>,
    /// The nodes that lie under no other.
    top: Vec<usize>,
    children: Vec<Vec<usize>>,
    /// Every node, after all its ancestors.
    downwards: Vec<usize>,
}

impl Nodes {
    pub(crate) fn new(taxonomy: Taxonomy) -> Self {
        let (classes, node_of, top, children, downwards) = Default::default();
        Self { taxonomy, classes, node_of, top, children, downwards }
    }

    #[inline]
    pub(crate) fn taxonomy(&self) -> &Taxonomy {
        &self.taxonomy
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.classes.len()
    }

    #[inline]
    pub(crate) fn class(&self, node: usize) -> usize {
        self.classes[node]
    }

    #[inline]
    pub(crate) fn node(&self, class: usize) -> Option<usize> {
        self.node_of.get(class).copied().flatten()
    }

    /// The nodes directly under a node, or under the root, in order of arrival.
    #[inline]
    pub(crate) fn under(&self, node: Option<usize>) -> &[usize] {
        node.map_or(&self.top, |node| &self.children[node])
    }

    pub(crate) fn downwards(&self) -> &[usize] {
        &self.downwards
    }

    /// Refuses a taxonomy that lacks a link of this one.
    pub(crate) fn check_growth(&self, grown: &Taxonomy) -> Result<(), Error> {
        let kept =
            |class| self.taxonomy.parents(class).iter().all(|p| grown.parents(class).contains(p));
        if (0..self.taxonomy.classes()).all(kept) {
            return Ok(());
        }
        Err(Error::Schema("a class hierarchy may only grow: this one moves a class".into()))
    }

    pub(crate) fn grow(&mut self, schema: &Schema) {
        if self.taxonomy != *schema.taxonomy() {
            self.taxonomy.clone_from(schema.taxonomy());
            self.link();
        }
    }

    /// Makes nodes of a class and its ancestors, from the top down, while there are fewer than
    /// `most`.
    #[inline]
    pub(crate) fn admit(&mut self, class: usize, most: impl FnOnce() -> usize) {
        if self.taxonomy.lineage(class).iter().any(|&class| self.node(class).is_none()) {
            self.extend(class, most());
        }
    }

    #[cold]
    fn extend(&mut self, class: usize, most: usize) {
        for place in 0..self.taxonomy.lineage(class).len() {
            self.admit_alone(self.taxonomy.lineage(class)[place], most);
        }
    }

    /// As [`admit`](Self::admit), without the ancestors.
    pub(crate) fn admit_alone(&mut self, class: usize, most: usize) {
        if self.node(class).is_none() && self.len() < most {
            self.classes.push(class);
            self.link();
        }
    }

    fn link(&mut self) {
        self.node_of.clear();
        self.node_of.resize(self.taxonomy.classes(), None);
        for (node, &class) in self.classes.iter().enumerate() {
            self.node_of[class] = Some(node);
        }
        self.top.clear();
        self.children.iter_mut().for_each(Vec::clear);
        self.children.resize(self.classes.len(), Vec::new());
        for (node, &class) in self.classes.iter().enumerate() {
            let parents = self.taxonomy.parents(class).iter().filter_map(|&p| self.node_of[p]);
            if parents.map(|parent| self.children[parent].push(node)).count() == 0 {
                self.top.push(node);
            }
        }
        self.downwards.clear();
        self.downwards.extend(0..self.classes.len());
        self.downwards.sort_by_key(|&node| self.taxonomy.depth(self.classes[node]));
    }

    pub(crate) fn measurements(&self) -> Vec<(&'static str, f64)> {
        let leaves = self.children.iter().filter(|children| children.is_empty()).count();
        let depth = self.downwards.last().map_or(0, |&node| self.taxonomy.depth(self.class(node)));
        vec![("nodes", self.len() as f64), ("leaves", leaves as f64), ("depth", depth as f64)]
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let lists = [&self.classes, &self.top, &self.downwards].into_iter().chain(&self.children);
        let indices = vec_bytes(&self.node_of) + vec_bytes(&self.children);
        self.taxonomy.heap_bytes() + indices + lists.map(vec_bytes).sum::<usize>()
    }
}

#[derive(Serialize, Deserialize)]
struct SavedNodes {
    taxonomy: Taxonomy,
    classes: Vec<usize>,
}

impl From<Nodes> for SavedNodes {
    fn from(Nodes { taxonomy, classes, .. }: Nodes) -> Self {
        Self { taxonomy, classes }
    }
}

impl TryFrom<SavedNodes> for Nodes {
    type Error = Error;

    fn try_from(SavedNodes { taxonomy, classes }: SavedNodes) -> Result<Self, Error> {
        let known = classes.iter().all(|&class| class < taxonomy.classes());
        ensure_state(known, "a node is not a class of the hierarchy")?;
        let mut nodes = Self { classes, ..Self::new(taxonomy) };
        nodes.link();
        let distinct = nodes.node_of.iter().flatten().count() == nodes.len();
        ensure_state(distinct, "a class has two nodes")?;
        Ok(nodes)
    }
}
