//! The Hoeffding tree, naive Bayes and two trivial baselines.
