//! One module for each paper, with its reference tables beside it.

mod fuzzy_hoeffding;
mod hier_gnb;
mod kue;
mod oceis;
mod pgnbc;

use crate::reproduce::Paper;

/// Every paper, the quickest first.
pub(crate) const PAPERS: &[Paper] =
    &[hier_gnb::PAPER, fuzzy_hoeffding::PAPER, pgnbc::PAPER, oceis::PAPER, kue::PAPER];
