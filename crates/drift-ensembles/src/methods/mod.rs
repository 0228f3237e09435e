//! The mechanisms behind the learners. Most serve several, told apart by their settings.

pub(crate) mod bagging;
pub(crate) mod blast;
pub(crate) mod boosting;
pub(crate) mod coordinate;
pub(crate) mod dacc;
pub(crate) mod majority;
pub(crate) mod nse;
pub(crate) mod pool;
pub(crate) mod standby;
