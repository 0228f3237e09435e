//! The fuzzy Hoeffding decision tree and its readable rules.
