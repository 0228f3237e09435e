//! Finding the leaves that a row reaches, and adding up their votes.

use super::bayes::Opinions;
use super::split::Search;
use super::{Split, Tree};
use crate::partition::{Grade, Hit};
use crate::{FuzzyHoeffdingParams, Leaves, TNorm, Vote};
use stream_core::Shape;
use stream_core::support::{argmax, vec_bytes};

/// A leaf lighter than this abstains, so that dividing by its weight cannot overflow.
pub(super) const LIGHTEST: f64 = 1e-280;

/// A node that a row has reached.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Visit {
    pub(crate) node: usize,
    /// The t-norm of the memberships passed.
    pub(crate) strength: f64,
    /// The last of them.
    pub(super) membership: f64,
}

/// Working memory, reused from row to row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workspace {
    pub(super) grades: Vec<Grade>,
    /// Room for every node. Only the first `reached` of `leaves` are in use.
    inner: Vec<Visit>,
    pub(super) leaves: Vec<Visit>,
    pub(super) reached: usize,
    pub(crate) votes: Vec<f64>,
    /// The winner of `votes`, if the leaves reached have voted and one won.
    pub(super) winner: Option<usize>,
    pub(super) opinions: Opinions,
    pub(super) hits: Vec<Hit>,
    /// `hits` spread out over all cells.
    pub(super) memberships: Vec<f64>,
    /// Leaves whose grace period this row ended.
    pub(super) due: Vec<usize>,
    pub(super) search: Search,
}

impl Workspace {
    pub(super) const BYTES_PER_NODE: usize = 2 * size_of::<Visit>() + size_of::<usize>();

    pub(crate) fn new(shape: &Shape) -> Self {
        Self { opinions: Opinions::new(shape), ..Self::default() }
    }

    /// The leaves that the last row reached.
    pub(crate) fn reached(&self) -> &[Visit] {
        &self.leaves[..self.reached]
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.votes)
            + vec_bytes(&self.memberships)
            + self.opinions.heap_bytes()
            + vec_bytes(&self.grades)
            + vec_bytes(&self.inner)
            + vec_bytes(&self.leaves)
            + vec_bytes(&self.hits)
            + vec_bytes(&self.due)
            + self.search.heap_bytes()
    }
}

impl Split {
    /// The branch that a nominal value takes.
    fn branch_of(&self, value: u32) -> usize {
        self.values.iter().position(|&named| named == value).unwrap_or(self.values.len())
    }
}

impl Tree {
    /// Finds the leaves that a row reaches, ready to vote on it or to learn it.
    pub(crate) fn locate(
        &mut self,
        values: &[f64],
        params: &FuzzyHoeffdingParams,
        work: &mut Workspace,
    ) {
        self.partition.grade(values, params.overlap, &mut work.grades);
        self.descend(values, params.min_strength, params, work);
    }

    /// The part of [`locate`](Self::locate) that follows the grading.
    pub(super) fn descend(
        &mut self,
        values: &[f64],
        floor: f64,
        params: &FuzzyHoeffdingParams,
        work: &mut Workspace,
    ) {
        match params.t_norm {
            TNorm::Product => self.route(|a, b| TNorm::Product.apply(a, b), floor, work),
            TNorm::Minimum => self.route(|a, b| TNorm::Minimum.apply(a, b), floor, work),
        }
        work.winner = None;
        if params.leaves == Leaves::Adaptive {
            self.consult_bayes(values, work);
        }
    }

    /// Follows the graded row down. It leaves out branches of strength `floor` or less, but never
    /// the strongest of a split.
    fn route(&self, t_norm: impl Fn(f64, f64) -> f64, floor: f64, work: &mut Workspace) {
        if work.inner.len() <= self.len() {
            work.inner.resize(self.len() + 1, Visit::default());
            work.leaves.resize(self.len() + 1, Visit::default());
        }
        let (inner, leaves, links) = (&mut work.inner[..], &mut work.leaves[..], &self.links[..]);
        let (mut next, mut queued, mut reached) = (0, 0, 0);
        // Whether a child is a leaf cannot be foreseen, so it is written to both lists and only
        // the right one is lengthened.
        macro_rules! enter {
            ($node:expr, $above:expr, $membership:expr, $strongest:expr) => {{
                let strength = t_norm($above, $membership);
                let visit = Visit { node: $node, strength, membership: $membership };
                let (taken, leaf) =
                    ((strength > floor) | $strongest, links[$node].first_child == 0);
                (inner[queued], leaves[reached]) = (visit, visit);
                queued += usize::from(taken & !leaf);
                reached += usize::from(taken & leaf);
            }};
        }
        enter!(0, 1.0, 1.0, true);
        while next < queued {
            let Visit { node, strength, .. } = inner[next];
            next += 1;
            let link = links[node];
            let (grade, first) = (work.grades[link.feature as usize], link.first_child as usize);
            if !(link.nominal | grade.is_missing()) {
                let (child, lower) = (first + grade.index as usize, 1.0 - grade.upper);
                enter!(child, strength, lower, lower >= grade.upper);
                enter!(child + 1, strength, grade.upper, lower < grade.upper);
            } else if let Some(split) = self.split(node) {
                if grade.is_missing() {
                    let commonest = argmax(&split.shares);
                    for (branch, &share) in split.shares.iter().enumerate() {
                        enter!(first + branch, strength, share, Some(branch) == commonest);
                    }
                } else {
                    let child = first + split.branch_of(grade.index);
                    enter!(child, strength, 1.0, true);
                }
            }
        }
        work.reached = reached;
    }

    /// Adds up the votes of the leaves reached in `work.votes`, and returns the winning class
    /// unless all abstain.
    pub(crate) fn vote(
        &self,
        params: &FuzzyHoeffdingParams,
        work: &mut Workspace,
    ) -> Option<usize> {
        work.votes.clear();
        let usual = params.vote == Vote::Weighted && params.leaves == Leaves::Shares;
        if usual && self.classes == 2 {
            let [first, second] = self.vote_on_two_classes(work.reached());
            work.votes.extend([first, second]);
            work.winner = (first + second > 0.0).then_some(usize::from(second > first));
        } else {
            let mut votes = std::mem::take(&mut work.votes);
            votes.resize(self.classes, 0.0);
            self.each_ballot(params, work, |_, scale, ballot| {
                votes.iter_mut().zip(ballot).for_each(|(vote, part)| *vote += scale * part);
            });
            work.winner = argmax(&votes).filter(|&class| votes[class] > 0.0);
            work.votes = votes;
        }
        work.winner
    }

    /// The same sums as the general case, kept in registers.
    fn vote_on_two_classes(&self, reached: &[Visit]) -> [f64; 2] {
        let nodes = self.weights.as_chunks().0;
        reached.iter().fold([0.0; 2], |[first, second], visit| {
            let [a, b, total] = nodes[visit.node];
            let scale = if total > LIGHTEST { visit.strength / total } else { 0.0 };
            [first + scale * a, second + scale * b]
        })
    }

    /// Calls `count` for each leaf whose vote counts. The vote is the number times the slice.
    pub(crate) fn each_ballot(
        &self,
        params: &FuzzyHoeffdingParams,
        work: &Workspace,
        mut count: impl FnMut(Visit, f64, &[f64]),
    ) {
        let mut voters = 0..work.reached;
        if params.vote == Vote::MaxMatching {
            let mut highest = 0.0;
            for place in 0..work.reached {
                let (scale, ballot) = self.ballot(place, params.leaves, work);
                let degree = scale * ballot.iter().copied().fold(0.0, f64::max);
                if degree > highest {
                    (highest, voters) = (degree, place..place + 1);
                }
            }
        }
        for place in voters {
            let (scale, ballot) = self.ballot(place, params.leaves, work);
            if scale > 0.0 {
                count(work.leaves[place], scale, ballot);
            }
        }
    }

    /// The vote of the leaf reached in this place.
    #[inline]
    fn ballot<'a>(&'a self, place: usize, leaves: Leaves, work: &'a Workspace) -> (f64, &'a [f64]) {
        let Visit { node, strength, .. } = work.leaves[place];
        let (weights, total) = self.weights(node);
        match leaves {
            _ if total <= LIGHTEST => (0.0, weights),
            Leaves::Weights => (strength, weights),
            Leaves::Adaptive
                if let Some(posterior) = work.opinions.trusted(place, self.classes) =>
            {
                (strength, posterior)
            }
            _ => (strength / total, weights),
        }
    }
}
