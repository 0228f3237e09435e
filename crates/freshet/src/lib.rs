//! Classify data streams: every Freshet learner by name, and the command line.

pub mod report;
