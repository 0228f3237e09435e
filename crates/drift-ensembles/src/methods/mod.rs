//! The mechanisms behind the learners. Most serve several, told apart by their settings.

pub(crate) mod bagging;
pub(crate) mod standby;
