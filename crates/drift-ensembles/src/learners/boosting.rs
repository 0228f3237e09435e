//! The two kinds of online boosting.

use crate::methods::{boosting, coordinate};

learner! {
    /// Online boosting (`obo`): a row weighs more for each tree if the trees before it got it
    /// wrong.
    ///
    /// Its place among KUE's rivals is a reconstruction: the paper's text does not name it.
    OnlineBoosting(OnlineBoostingParams) = "obo" {
        /// How many trees vote.
        members: usize = 10 => 1..=1000;
        /// Seeds the random draws.
        seed: u64 = 1;
    }
    trees(grace = 200.0, delta = 1e-7);
    /// Imitates MOA: the first tree whose error is 0 or at least a half silences all after it, and
    /// a vote that nobody takes part in goes to the first class.
    quirks;
    boosting::Boosting = |p| boosting::Settings {
        members: p.members,
        tree: tree_params!(p, p.members),
        quirks: p.quirks,
        seed: p.seed,
    }
}

learner! {
    /// Online coordinate boosting (`ocb`), for two classes: each tree's coefficient is corrected
    /// for the changes in those before it.
    CoordinateBoosting(CoordinateBoostingParams) = "ocb" {
        /// How many trees vote.
        members: usize = 10 => 1..=200;
        /// The mass that each pair of trees starts with, for both right and both wrong.
        smoothing: f64 = 0.5 => 1e-9..=1e9;
    }
    trees(grace = 200.0, delta = 1e-7);
    /// Imitates MOA: further classes are learned but never predicted, and a tied vote goes to the
    /// first class.
    quirks;
    coordinate::Coordinate = |p| coordinate::Settings {
        members: p.members,
        smoothing: p.smoothing,
        tree: tree_params!(p, p.members),
        quirks: p.quirks,
    }
}
