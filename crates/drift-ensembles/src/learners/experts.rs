//! The ensembles that judge their members on the latest rows.

use crate::methods::{blast, dacc, majority};

learner! {
    /// Dynamic weighted majority (`dwm`): naive Bayes experts lose weight when they are wrong, and
    /// a new one joins when the ensemble is.
    ///
    /// Its place among KUE's rivals is a reconstruction: the paper's text does not name it.
    DynamicWeightedMajority(DynamicWeightedMajorityParams) = "dwm" {
        /// The most experts that are kept. Beyond that the lightest leaves.
        members: usize = 50 => 1..=1000;
        /// Weights and membership change on one row in this many (p).
        period: u64 = 50 => 1..=1_000_000_000;
        /// What a wrong expert's weight is multiplied by (β).
        beta: f64 = 0.5 => 1e-9..=1.0;
        /// An expert leaves when its weight is below this share of the heaviest's (θ).
        theta: f64 = 0.01 => 0.0..=1.0;
    }
    /// Imitates MOA: an expert whose likelihoods are all 0 votes for the first class.
    quirks;
    majority::Majority = |p| majority::Settings {
        members: p.members,
        period: p.period,
        beta: p.beta,
        theta: p.theta,
        bayes: bayes_params!(p, p.members),
    }
}

learner! {
    /// Dynamic adaptation to concept changes (`dacc`): the naive Bayes experts with the most recent
    /// hits vote, and one of the worse half restarts every few rows.
    ///
    /// Its place among KUE's rivals is a reconstruction: the paper's text does not name it.
    Dacc(DaccParams) = "dacc" {
        /// How many experts learn.
        members: usize = 20 => 4..=1000;
        /// The latest rows that an expert is scored on. It must be older than this to vote or to
        /// be restarted.
        window: usize = 20 => 1..=100_000;
        /// Seeds the choice of the expert that restarts.
        seed: u64 = 1;
    }
    /// Imitates MOA: a vote that nobody takes part in goes to the first class.
    quirks;
    dacc::Dacc = |p| dacc::Settings {
        members: p.members,
        window: p.window,
        snapshots: None,
        bayes: bayes_params!(p, p.members),
        seed: p.seed,
    }
}

learner! {
    /// Anticipative [`Dacc`] (`adacc`): it also keeps frozen copies of experts from stable periods,
    /// which vote again when their concept returns.
    ///
    /// Its place among KUE's rivals is a reconstruction: the paper's text does not name it.
    Adacc(AdaccParams) = "adacc" {
        /// How many experts learn.
        members: usize = 20 => 4..=1000;
        /// The latest rows that an expert is scored on. It must be older than this to vote or to
        /// be restarted.
        window: usize = 20 => 1..=100_000;
        /// The most snapshots that are kept. Beyond that the oldest is overwritten.
        snapshots: usize = 100 => 1..=1000;
        /// The rows between two chances of a snapshot (τ).
        period: usize = 100 => 1..=1_000_000;
        /// A snapshot needs the better half's mean pairwise kappa, less their error, to reach this.
        stability: f64 = 0.8 => 0.0..=1.0;
        /// No snapshot is taken if its kappa with an earlier one reaches this.
        equivalence: f64 = 0.7 => 0.0..=1.0;
        /// Seeds the choice of the expert that restarts.
        seed: u64 = 1;
    }
    /// Imitates MOA: a vote that nobody takes part in goes to the first class.
    quirks;
    dacc::Dacc = |p| dacc::Settings {
        members: p.members,
        window: p.window,
        snapshots: Some(dacc::SnapshotSettings {
            most: p.snapshots,
            period: p.period,
            stability: p.stability,
            equivalence: p.equivalence,
        }),
        bayes: bayes_params!(p, p.members + p.snapshots),
        seed: p.seed,
    }
}

learner! {
    /// BLAST (`heb`), a heterogeneous ensemble: naive Bayes, a perceptron, a linear hinge model,
    /// nearest neighbours and a tree all learn, and the one with the most recent hits answers.
    Blast(BlastParams) = "heb" {
        /// The latest rows on which hits are counted.
        window: usize = 1000 => 1..=1_000_000;
        /// How many nearest neighbours vote, besides any tied with the last.
        neighbours: usize = 10 => 1..=1000;
        /// The latest rows among which neighbours are sought.
        neighbour_rows: usize = 1000 => 1..=1_000_000;
        /// Seeds the perceptron's first weights.
        seed: u64 = 1;
    }
    trees(grace = 200.0, delta = 1e-7);
    /// Imitates MOA: a vote that nobody takes part in goes to the first class.
    quirks;
    blast::Blast = |p| blast::Settings {
        window: p.window,
        neighbours: p.neighbours,
        rows: p.neighbour_rows,
        bytes: (p.memory_mb / 5.0 * 1_048_576.0) as usize,
        tree: tree_params!(p, 5),
        bayes: bayes_params!(p, 5),
        seed: p.seed,
    }
}
