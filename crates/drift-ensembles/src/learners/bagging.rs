//! Online bagging and its variants.

use crate::methods::bagging::{Bagging, Settings};
use crate::parts::Bootstrap;

learner! {
    /// Online bagging (`oba`): each tree learns each row a random number of times.
    ///
    /// Its place among KUE's rivals is a reconstruction: the paper's text does not name it.
    OnlineBagging(OnlineBaggingParams) = "oba" {
        /// How many trees vote.
        members: usize = 10 => 1..=1000;
        /// The mean of the Poisson weight with which a tree learns each row (λ).
        lambda: f64 = 1.0 => 0.01..=100.0;
        /// Seeds the random draws.
        seed: u64 = 1;
    }
    trees(grace = 200.0, delta = 1e-7);
    /// Imitates MOA: a vote that nobody takes part in goes to the first class.
    quirks;
    Bagging = |p| Settings {
        members: p.members,
        tree: tree_params!(p, p.members),
        bootstrap: Bootstrap::new(p.lambda),
        drift: None,
        first_size: 0,
        seed: p.seed,
    }
}

/// Declares bagging whose members are watched by ADWIN, with this default λ.
macro_rules! watched {
    ($(#[$doc:meta])* $learner:ident($params:ident) = $name:literal, $lambda:literal) => {
        learner! {
            $(#[$doc])*
            $learner($params) = $name {
                /// How many trees vote.
                members: usize = 10 => 1..=1000;
                /// The mean of the Poisson weight with which a tree learns each row (λ).
                lambda: f64 = $lambda => 0.01..=100.0;
                /// ADWIN's δ for replacing a member. The smaller it is, the later a drift shows.
                drift: f64 = 0.002 => 1e-300..=1.0;
                /// Seeds the random draws.
                seed: u64 = 1;
            }
            trees(grace = 200.0, delta = 1e-7);
            /// Imitates MOA: a vote that nobody takes part in goes to the first class.
            quirks;
            Bagging = |p| Settings {
                members: p.members,
                tree: tree_params!(p, p.members),
                bootstrap: Bootstrap::new(p.lambda),
                drift: Some(p.drift),
                first_size: 0,
                seed: p.seed,
            }
        }
    };
}

watched! {
    /// ADWIN bagging (`obad`): online bagging that empties its worst tree whenever any tree's
    /// error rises.
    AdwinBagging(AdwinBaggingParams) = "obad", 1.0
}

watched! {
    /// Leveraging bagging (`lb`): [`AdwinBagging`] with heavier weights, so that its trees grow
    /// sooner and differ more.
    LeveragingBagging(LeveragingBaggingParams) = "lb", 6.0
}

learner! {
    /// Bagging of adaptive-size trees (`obasht`): small trees forget quickly and large ones
    /// remember.
    AdaptiveSizeBagging(AdaptiveSizeBaggingParams) = "obasht" {
        /// How many trees vote.
        members: usize = 10 => 1..=1000;
        /// The first tree's limit of splits. Each further tree has twice that of the one before.
        first_size: usize = 1 => 1..=1_000_000;
        /// The mean of the Poisson weight with which a tree learns each row (λ).
        lambda: f64 = 1.0 => 0.01..=100.0;
        /// Seeds the random draws.
        seed: u64 = 1;
    }
    trees(grace = 200.0, delta = 1e-7);
    /// Imitates MOA: a tree's allowance shrinks each time it drops its root, and a vote that nobody
    /// takes part in goes to the first class.
    quirks;
    Bagging = |p| Settings {
        members: p.members,
        tree: tree_params!(p, p.members),
        bootstrap: Bootstrap::new(p.lambda),
        drift: None,
        first_size: p.first_size,
        seed: p.seed,
    }
}
