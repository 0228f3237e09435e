//! Parts that several methods share.

mod ballot;
mod crew;
mod members;

pub(crate) use ballot::Ballot;
pub(crate) use crew::Crew;
pub(crate) use members::*;
