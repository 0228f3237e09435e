//! Running members that do not depend on each other, on one thread or several.

use super::Ballot;
use stream_core::support::{Workers, vec_bytes};

/// Below this many visits of a member to a row, waking a thread costs more than it saves.
const LEAST_VISITS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Crew {
    workers: Workers,
    /// Each member's own votes, which are added in the members' order whichever thread cast them.
    papers: Vec<Vec<f64>>,
}

impl Crew {
    pub(crate) fn set_threads(&mut self, threads: usize) {
        self.workers = Workers::new(threads);
    }

    /// Has each member `work` on a block of `rows` rows. The sums in `ballot` are the same, bit for
    /// bit, for any number of threads.
    pub(crate) fn run<T: Send>(
        &mut self,
        members: &mut [T],
        rows: usize,
        mut ballot: Ballot<'_>,
        work: &(dyn Fn(&mut T, Ballot<'_>) + Sync),
    ) {
        if self.workers.threads() < 2 || rows * members.len() < LEAST_VISITS {
            return members.iter_mut().for_each(|member| work(member, ballot.skip(0)));
        }
        self.papers.resize_with(members.len(), Vec::new);
        let jobs = members.iter_mut().zip(&mut self.papers);
        self.workers.for_each(jobs, |(member, paper)| work(member, ballot.like(paper)));
        self.papers.iter().for_each(|paper| ballot.absorb(paper));
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.papers) + self.papers.iter().map(vec_bytes).sum::<usize>()
    }
}
