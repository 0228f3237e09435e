use rayon::{ThreadPool, ThreadPoolBuilder, Yield};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// More threads than this are never started.
const MOST: usize = 256;
/// The caller stays awake this long for its helpers, and they for more work. Being woken costs as
/// much as a short job.
const PATIENCE: Duration = Duration::from_millis(1);

/// The threads behind [`Classifier::set_threads`](crate::Classifier::set_threads): the caller's
/// own, and a pool of helpers that clones share. The default has no helpers.
#[derive(Clone, Debug, Default)]
pub struct Workers {
    helpers: Option<Arc<ThreadPool>>,
}

impl Workers {
    /// Up to `threads` threads, the caller's included. If the system refuses them, there is one.
    pub fn new(threads: usize) -> Self {
        let start = || ThreadPoolBuilder::new().num_threads(threads.min(MOST) - 1).build().ok();
        Self { helpers: (threads > 1).then(start).flatten().map(Arc::new) }
    }

    /// How many threads there are.
    pub fn threads(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    /// Does every job and waits for the last. Each thread takes the next job when it is free, so
    /// long jobs are best put first. With one thread nothing is allocated.
    pub fn for_each<J: Iterator + Send>(&self, jobs: J, work: impl Fn(J::Item) + Sync) {
        let helpers = jobs.size_hint().1.unwrap_or(MOST).min(self.threads()).saturating_sub(1);
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().ok()?.next();
        self.together(helpers, &|| std::iter::from_fn(next).for_each(&work));
    }

    fn together(&self, helpers: usize, task: &(dyn Fn() + Sync)) {
        let Some(pool) = self.helpers.as_ref().filter(|_| helpers > 0) else { return task() };
        let busy = AtomicUsize::new(helpers);
        pool.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    task();
                    busy.fetch_sub(1, Ordering::Relaxed);
                    rayon::spawn(|| wait_while(|| rayon::yield_now() == Some(Yield::Idle)));
                });
            }
            task();
            wait_while(|| busy.load(Ordering::Relaxed) > 0);
        });
    }
}

fn wait_while(waiting: impl Fn() -> bool) {
    let start = Instant::now();
    while waiting() && start.elapsed() < PATIENCE {
        std::thread::yield_now();
    }
}
