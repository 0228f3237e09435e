//! The experiments of the paper behind `hier-gnb`.

use crate::reproduce::{Paper, Report, Study};

pub(super) const PAPER: Paper = Paper { name: "hier-gnb", title: "hier-gnb", citation: "", run };

fn run(_: &Study, _: &mut Report) -> anyhow::Result<()> {
    anyhow::bail!("this paper declares no experiments")
}
