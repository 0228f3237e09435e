//! `freshet compare`.

use crate::output::{self, counted, show_line};
use anyhow::{Result, ensure};
use freshet::compare::{self, Grid, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use std::num::NonZero;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The learners, streams and seeds to run
    #[arg(value_name = "GRID.toml")]
    grid: PathBuf,
    /// Where to write the results. Cells already finished there are not run again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many cells run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let grid = Grid::read(&args.grid)?;
    let threads =
        args.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cells  {wide_msg}")?;
    let (bar, mut resumed) = (ProgressBar::no_length().with_style(style), 0);
    let summary = compare::run(&grid, &args.out, threads, &mut |progress: Progress<'_>| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.latest.map_or(String::new(), |result| result.cell().to_string()));
        resumed = progress.resumed as u64;
    });
    bar.finish_and_clear();
    let summary = summary?;
    if resumed > 0 {
        output::tell(format_args!(
            "kept {} from an earlier run",
            counted(resumed, "cell", "cells")
        ));
    }
    summary.warnings.iter().for_each(output::warn);
    summary.failures.iter().for_each(|failure| output::tell(format_args!("failed: {failure}")));
    show_line(format_args!("{}\nReport: {}", summary.table.text(), summary.report.display()))?;
    let failed = summary.failures.len() as u64;
    ensure!(failed == 0, "{} failed; the report has the rest", counted(failed, "cell", "cells"));
    Ok(())
}
