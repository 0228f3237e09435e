#![doc = include_str!("../README.md")]

mod allocator;
mod checks;
mod files;
mod sample;
mod subject;

pub use allocator::{Usage, measure};
use std::panic::{AssertUnwindSafe, catch_unwind};
use stream_core::{Learner, Params};
use subject::{Needs, Subject};

/// The conformance checks for one learner with one set of parameters.
pub struct Battery<L: Learner> {
    params: L::Params,
    needs: Needs,
}

impl<L: Learner> Battery<L> {
    /// Checks for the learner built with `params`.
    pub fn new(params: L::Params) -> Self {
        let chunk = params.describe().into_iter().find(|info| info.key == "chunk");
        let growth_period =
            chunk.and_then(|info| info.value.parse().ok()).unwrap_or(usize::MAX).clamp(1, 20);
        Self { params, needs: Needs { rows: 1000, classes: 3, learns: true, growth_period } }
    }

    /// The length of the generated streams: 1,000 unless set, and at least 100.
    #[must_use]
    pub fn rows(mut self, rows: usize) -> Self {
        self.needs.rows = rows.max(100);
        self
    }

    /// Says that the method takes two classes only, and must refuse a third.
    #[must_use]
    pub fn two_class(mut self) -> Self {
        self.needs.classes = 2;
        self
    }

    /// Says that the learner is not meant to learn from the features.
    #[must_use]
    pub fn baseline(mut self) -> Self {
        self.needs.learns = false;
        self
    }

    /// Runs every check.
    ///
    /// # Panics
    /// If any check fails.
    pub fn run(self) {
        run_all(L::NAME, &Subject::of::<L>(self.params, self.needs));
    }
}

fn run_all(name: &str, subject: &Subject) {
    let mut faults = Vec::new();
    for (check, run) in checks::ALL {
        match catch_unwind(AssertUnwindSafe(|| run(subject))) {
            Ok(Ok(())) => {}
            Ok(Err(fault)) => faults.push(format!("{check}: {fault}")),
            Err(_) => faults.push(format!("{check}: the learner panicked")),
        }
    }
    assert!(faults.is_empty(), "{name} does not conform:\n- {}", faults.join("\n- "));
}
