//! The ensembles that learn a chunk at a time.

use crate::methods::nse::{self, Nse};
use crate::methods::pool::{Pool, Scheme, Settings};
use crate::parts::Chunked;
use hoeffding_tree::Leaves;

/// Declares a pool that cross-validates its newcomers.
macro_rules! validated {
    (
        $(#[$doc:meta])*
        $learner:ident($params:ident) = $name:literal, $scheme:expr, $leaves:expr
    ) => {
        learner! {
            $(#[$doc])*
            $learner($params) = $name {
                /// How many trees vote: the best on the latest chunk.
                members: usize = 10 => 1..=1000;
                /// How many trees are kept, if that is more than `members`.
                stored: usize = 30 => 1..=1000;
                /// The rows in a chunk.
                chunk: usize = 1000 => 1..=10_000_000;
                /// The folds of the cross-validation that weights a new tree.
                folds: usize = 10 => 2..=100;
                /// Seeds the folds.
                seed: u64 = 1;
            }
            trees(grace = 100.0, delta = 0.01);
            /// Imitates MOA: the first chunk, and a vote that nobody takes part in, go to the
            /// first class.
            quirks;
            Chunked<Pool> = |p| (p.chunk, Settings {
                scheme: $scheme,
                voters: p.members,
                stored: p.stored.max(p.members),
                folds: p.folds,
                tree: tree_params!(p, p.stored.max(p.members) + 1).leaves($leaves),
                quirks: p.quirks,
                seed: p.seed,
            })
        }
    };
}

validated! {
    /// The accuracy weighted ensemble (`awe`): a tree per chunk, never updated, weighted by how far
    /// it beats guessing on the latest chunk.
    ///
    /// Its place among KUE's rivals is a reconstruction: the paper's text does not name it.
    AccuracyWeighted(AccuracyWeightedParams) = "awe", Scheme::Weighted, Leaves::NaiveBayes
}

validated! {
    /// The first accuracy updated ensemble (`aue1`): like [`AccuracyWeighted`], but weighted by the
    /// reciprocal of the error, and voters that beat guessing go on learning.
    AccuracyUpdated1(AccuracyUpdated1Params) = "aue1", Scheme::Selective, Leaves::Adaptive
}

learner! {
    /// The second accuracy updated ensemble (`aue2`): every tree learns every chunk, and a new one
    /// replaces the worst.
    AccuracyUpdated2(AccuracyUpdated2Params) = "aue2" {
        /// How many trees vote.
        members: usize = 10 => 1..=1000;
        /// The rows in a chunk.
        chunk: usize = 1000 => 1..=10_000_000;
    }
    trees(grace = 100.0, delta = 0.01);
    /// Imitates MOA: the first chunk, and any that follows a chunk of one class, go to the first
    /// class.
    quirks;
    Chunked<Pool> = |p| (p.chunk, Settings {
        scheme: Scheme::Updated,
        voters: p.members,
        stored: p.members,
        folds: 0,
        tree: tree_params!(p, p.members),
        quirks: p.quirks,
        seed: 0,
    })
}

learner! {
    /// Learn++.NSE (`lnse`): a naive Bayes model per chunk, weighted by its errors on the rows that
    /// the ensemble found hard.
    ///
    /// Its place among KUE's rivals is a reconstruction: the paper's text does not name it.
    LearnNse(LearnNseParams) = "lnse" {
        /// The most models that are kept. Beyond that the oldest leaves.
        members: usize = 50 => 1..=1000;
        /// The rows in a chunk.
        chunk: usize = 1000 => 1..=10_000_000;
        /// The slope of the sigmoid that averages a model's errors over its life (a).
        slope: f64 = 0.5 => 0.0..=100.0;
        /// The age in chunks at which that sigmoid reaches a half (b).
        midpoint: f64 = 10.0 => 0.0..=1e6;
    }
    /// Imitates MOA, whose members are all one model of the latest chunk. That is not the published
    /// method.
    quirks;
    Chunked<Nse> = |p| (p.chunk, nse::Settings {
        members: if p.quirks { 1 } else { p.members },
        slope: p.slope,
        midpoint: p.midpoint,
        bayes: bayes_params!(p, p.members),
        quirks: p.quirks,
    })
}
