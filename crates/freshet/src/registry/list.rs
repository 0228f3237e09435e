//! One line for each learner, in the order of `freshet list`.

use super::LearnerInfo as Info;

#[rustfmt::skip]
pub(super) const LEARNERS: &[Info] = &[
    // The default.

    // Single models and baselines.
    Info::of::<hoeffding_tree::HoeffdingTree>("One decision tree that grows as evidence accumulates"),
    Info::mergeable::<hoeffding_tree::NaiveBayes>("Gaussian and categorical naive Bayes"),
    Info::mergeable::<hoeffding_tree::Majority>("Baseline: the most frequent class so far"),
    Info::of::<hoeffding_tree::NoChange>("Baseline: the previous label"),

    // GNB-hDS and its baseline.

    // The fuzzy tree, and PGNBC with its rivals.

    // KUE.

    // Ensembles for drifting streams.

    // OCEIS and the other learners for imbalanced streams.
];
