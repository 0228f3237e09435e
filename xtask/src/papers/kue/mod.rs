//! The experiments of the paper behind `kue`.

use crate::reproduce::{Paper, Report, Study};

pub(super) const PAPER: Paper = Paper { name: "kue", title: "kue", citation: "", run };

fn run(_: &Study, _: &mut Report) -> anyhow::Result<()> {
    anyhow::bail!("this paper declares no experiments")
}
