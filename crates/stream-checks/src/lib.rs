//! The conformance battery for Freshet learners.
