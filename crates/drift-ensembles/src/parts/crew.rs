//! Running members that do not depend on each other, on one thread or several.

use super::Ballot;
use std::sync::Mutex;
use std::thread;
use stream_core::support::vec_bytes;

/// Below this many visits of a member to a row, starting a thread costs more than it saves.
const LEAST_VISITS: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Crew {
    pub(crate) threads: usize,
    /// Each member's own votes, which are added in the members' order whichever thread cast them.
    papers: Vec<Vec<f64>>,
}

impl Crew {
    /// Has each member `work` on a block of `rows` rows. The sums in `ballot` are the same, bit for
    /// bit, for any number of threads.
    pub(crate) fn run<T: Send>(
        &mut self,
        members: &mut [T],
        rows: usize,
        mut ballot: Ballot<'_>,
        work: &(dyn Fn(&mut T, Ballot<'_>) + Sync),
    ) {
        let threads = self.threads.min(members.len());
        if threads < 2 || rows * members.len() < LEAST_VISITS {
            return members.iter_mut().for_each(|member| work(member, ballot.skip(0)));
        }
        self.papers.resize_with(members.len(), Vec::new);
        let queue = Mutex::new(members.iter_mut().zip(&mut self.papers));
        // Taking from opposite ends keeps most members on the core whose cache holds them.
        let take = |front: bool| {
            let mut queue = queue.lock().ok()?;
            if front { queue.next() } else { queue.next_back() }
        };
        share(threads, &|front| {
            while let Some((member, paper)) = take(front) {
                work(member, ballot.like(paper));
            }
        });
        self.papers.iter().for_each(|paper| ballot.absorb(paper));
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.papers) + self.papers.iter().map(vec_bytes).sum::<usize>()
    }
}

/// Runs `drain(true)` here and `drain(false)` on each further thread.
fn share(threads: usize, drain: &(dyn Fn(bool) + Sync)) {
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system refuses a thread, the others do its part.
            drop(thread::Builder::new().spawn_scoped(scope, || drain(false)));
        }
        drain(true);
    });
}
