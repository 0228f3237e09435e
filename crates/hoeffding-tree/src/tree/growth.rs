//! Everything that makes a tree larger or smaller, within its memory limit.

use super::HoeffdingTree;
use super::arena::{Link, Target};
use crate::leaf::{Leaf, Split};

/// Splitting stops at this share of the memory limit. The rest is for the leaves to fill out.
const SPLITTING_SHARE: f64 = 0.8;
/// A leaf counts this many classes even at the memory limit, since they cost next to nothing.
const FREE_CLASSES: usize = 16;

impl HoeffdingTree {
    pub(super) fn room(&self) -> usize {
        self.params.limit_bytes().saturating_sub(self.bytes)
    }

    /// Runs `change` on a leaf and accounts for the memory that it gains or loses.
    fn resize<R>(&mut self, leaf: usize, change: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.arena.leaves[leaf].logical_bytes();
        let result = change(self);
        self.bytes = self.bytes + self.arena.leaves[leaf].logical_bytes() - before;
        result
    }

    /// Makes a leaf for a row of `class` that found none, unless it lacks the value to go on.
    #[cold]
    pub(super) fn sprout(&mut self, values: &[f64], class: usize) -> Option<usize> {
        let parent = self.arena.path(values).last();
        let link = parent.map_or(self.arena.root, |(node, branch)| self.arena.link(node, branch));
        let needed = Leaf::default().class_bytes(class) + size_of::<Leaf>();
        let fits =
            parent.is_none_or(|(_, branch)| needed + branch * size_of::<Link>() <= self.room());
        if !fits || matches!(link.target(), Target::Inner(_)) {
            return None;
        }
        let parent_bytes = |tree: &Self| parent.map_or(0, |(node, _)| tree.arena.inner_bytes(node));
        self.bytes -= parent_bytes(self);
        let leaf = self.arena.leaves.revive();
        self.arena.leaves[leaf].restart(std::iter::repeat_n(0.0, class + 1));
        self.arena.attach(parent, Link::leaf(leaf));
        self.bytes += parent_bytes(self) + self.arena.leaves[leaf].logical_bytes();
        Some(leaf)
    }

    /// Makes room in a leaf for a class that has no slot there, as far as the limit allows.
    #[cold]
    pub(super) fn make_room(&mut self, index: usize, class: usize) {
        let wanted = self.arena.leaves[index].class_bytes(class);
        if wanted > self.room() && class >= FREE_CLASSES && !self.arena.gates.is_empty() {
            return;
        }
        let room = self.room().saturating_sub(wanted);
        self.resize(index, |tree| {
            let leaf = &mut tree.arena.leaves[index];
            leaf.admit(class);
            if !leaf.is_open() {
                let all = tree.features.as_ref().map_or(tree.shape.features(), Vec::len);
                let size = Some(tree.params.leaf_features).filter(|&n| n > 0).unwrap_or(all);
                if Leaf::opening_bytes(size.min(all)) > room {
                    return;
                }
                let chosen = &mut tree.indices[0];
                tree.random.subset_into(all, size, chosen);
                if let Some(features) = &tree.features {
                    chosen.iter_mut().for_each(|place| *place = features[*place]);
                }
                leaf.choose_features(&tree.shape, chosen);
            } else if leaf.slot_bytes() > room {
                return;
            }
            leaf.add_slot(class);
            tree.row.fit(leaf);
        });
    }

    /// Gives cells to the new nominal values of the gathered row, if they fit.
    #[cold]
    pub(super) fn widen(&mut self, leaf: usize) -> bool {
        let room = self.room();
        self.resize(leaf, |tree| tree.arena.leaves[leaf].widen_for(&tree.row, room))
    }

    /// Tries to split the leaf that `values` reach. Returns whether the tree's nodes changed.
    #[inline(never)]
    pub(super) fn attempt_split(&mut self, leaf: usize, values: &[f64]) -> bool {
        self.arena.leaves[leaf].pending = 0.0;
        let allowance = (self.params.limit_bytes() as f64 * SPLITTING_SHARE) as usize;
        if self.bytes >= allowance {
            return false;
        }
        let found = self.resize(leaf, |tree| tree.arena.leaves[leaf].attempt_split(&tree.params));
        let Some(split) = found else { return false };
        let classes = self.arena.leaves[leaf].weights().len();
        let child = size_of::<Leaf>() + size_of::<Link>() + Leaf::default().class_bytes(classes);
        if (split.branches + 1).saturating_mul(child) > self.room() {
            return false;
        }
        self.split(leaf, &split, values);
        self.splits = self.splits.saturating_add(1);
        if self.params.max_splits > 0 && self.splits >= self.params.max_splits {
            self.collapse(values);
        }
        true
    }

    fn split(&mut self, index: usize, split: &Split, values: &[f64]) {
        let (arena, inherited) = (&mut self.arena, &mut self.weights);
        let parent = arena.path(values).last();
        self.bytes -= arena.leaves[index].logical_bytes();
        inherited.clear();
        inherited.extend_from_slice(arena.leaves[index].weights());
        let node = arena.add_inner(split.feature, split.test, split.branches, inherited);
        arena.attach(parent, Link::inner(node));
        self.bytes += arena.inner_bytes(node);

        // The last child takes over the old leaf, which the others are made from first.
        let last = (0..split.branches).rfind(|&branch| {
            arena.leaves[index].branch_weights(split, branch, inherited);
            !inherited.is_empty()
        });
        for branch in 0..=last.unwrap_or(0) {
            arena.leaves[index].branch_weights(split, branch, inherited);
            if last.is_none() {
                inherited.extend_from_slice(&arena.forks[node].weights);
            }
            if !inherited.is_empty() {
                let child = if branch < last.unwrap_or(0) { arena.leaves.revive() } else { index };
                arena.leaves[child].restart(inherited.iter().copied());
                arena.attach(Some((node, branch)), Link::leaf(child));
                self.bytes += arena.leaves[child].logical_bytes();
            }
        }
    }

    /// Lets the root give way to the row's branch until the tree is under its limit of splits.
    fn collapse(&mut self, values: &[f64]) {
        while self.splits >= self.params.max_splits
            && let Target::Inner(root) = self.arena.root.target()
        {
            let taken = self.arena.branch(&self.arena.gates[root], values);
            let taken = taken.map(|branch| self.arena.link(root, branch));
            let mut links = taken.into_iter().chain(self.arena.links(root).iter().copied());
            let heir =
                links.find(|link| matches!(link.target(), Target::Inner(_) | Target::Leaf(_)));
            let before = self.arena.gates.len();
            self.arena.reroot(heir.unwrap_or(Link::EMPTY), &mut self.indices);
            // MOA forgets to count the root itself as gone.
            let removed = before - self.arena.gates.len() - usize::from(self.params.quirks);
            self.splits = self.splits.saturating_sub(removed);
        }
        self.bytes = self.arena.logical_bytes();
    }

    /// Lets the leaves that work with all features take on those from `first`, while there is room.
    pub(super) fn adopt_features(&mut self, first: usize) {
        if self.features.is_some() || self.params.leaf_features > 0 {
            return;
        }
        for step in self.arena.walk().collect::<Vec<_>>() {
            let Target::Leaf(index) = step.target else { continue };
            let mut saved = self.arena.leaves[index].save();
            let per_class = Leaf::opening_bytes(self.shape.features() - first);
            if per_class.saturating_mul(saved.classes.len()) <= self.room() {
                saved.add_features(&self.shape, first);
                let leaf = Leaf::load(&saved, &self.shape, &self.params);
                self.row.fit(&leaf);
                self.resize(index, |tree| tree.arena.leaves[index] = leaf);
            }
        }
    }
}
