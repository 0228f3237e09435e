//! One line for each learner, in the order of `freshet list`.

use super::LearnerInfo as Info;

#[rustfmt::skip]
pub(super) const LEARNERS: &[Info] = &[
    // The default.

    // Single models and baselines.

    // GNB-hDS and its baseline.

    // The fuzzy tree, and PGNBC with its rivals.

    // KUE.

    // Ensembles for drifting streams.

    // OCEIS and the other learners for imbalanced streams.
];
