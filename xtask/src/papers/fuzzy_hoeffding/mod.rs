//! The experiments of the paper behind `fuzzy-hoeffding`.

use crate::reproduce::{Paper, Report, Study};

pub(super) const PAPER: Paper =
    Paper { name: "fuzzy-hoeffding", title: "fuzzy-hoeffding", citation: "", run };

fn run(_: &Study, _: &mut Report) -> anyhow::Result<()> {
    anyhow::bail!("this paper declares no experiments")
}
