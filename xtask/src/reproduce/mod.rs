//! `cargo xtask reproduce`: runs the papers' experiments and sets the results beside theirs.

mod claims;
mod comparison;
mod output;
mod reference;
mod report;
mod saved;
mod study;
#[cfg(test)]
mod tests;
mod tolerance;
mod value;

pub use comparison::Comparison;
pub use reference::{Reference, Row};
pub use report::Report;
pub use study::{Scale, Study};
pub use tolerance::Tolerance;
pub use value::{Kind, Value};

use crate::data::Library;
use crate::files::{in_checkout, sha256, write_whole};
use crate::papers::PAPERS;
use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use output::Outcome;
use saved::SavedCells;
use std::io::{Write, stdout};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// A paper, as its module declares it.
#[derive(Clone, Copy, Debug)]
pub struct Paper {
    /// The name of its crate.
    pub name: &'static str,
    /// The title of its page.
    pub title: &'static str,
    /// Authors, title and place of publication.
    pub citation: &'static str,
    /// Runs its experiments and reports them.
    pub run: fn(&Study, &mut Report) -> Result<()>,
}

/// The command line of `reproduce`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The papers to reproduce [default: all]
    #[arg(value_name = "METHOD", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(PAPERS.iter().map(|paper| paper.name)))]
    methods: Vec<String>,
    /// Run only enough to check each method
    #[arg(long, conflicts_with = "full")]
    quick: bool,
    /// Compare KUE with its rivals at the paper's million rows, with one seed
    #[arg(long, conflicts_with_all = ["quick", "full"])]
    long: bool,
    /// Use the papers' own stream lengths, and five seeds
    #[arg(long)]
    full: bool,
    /// Fail if a figure strays from its independent measurement, or obtainable data is absent
    #[arg(long)]
    check: bool,
    /// Where to write [default: reproduction/ in the checkout]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Cells to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Also replace the papers' pages in docs/reproduction, and their verdicts in README.md
    #[arg(long, conflicts_with = "quick")]
    docs: bool,
    /// Take saved cells even from another build, as when only a table's layout has changed
    #[arg(long, conflicts_with = "check")]
    reuse: bool,
}

impl Options {
    /// The option that decides what a page holds, after a space.
    fn flags(&self) -> String {
        match self.scale() {
            Scale::Default => String::new(),
            scale => format!(" --{scale:?}").to_lowercase(),
        }
    }

    fn scale(&self) -> Scale {
        match (self.quick, self.long, self.full) {
            (true, ..) => Scale::Quick,
            (_, true, _) => Scale::Long,
            (.., true) => Scale::Full,
            _ => Scale::Default,
        }
    }
}

/// Runs the command.
pub fn run(options: &Options) -> Result<()> {
    let is_chosen = |paper: &&Paper| {
        let mut names = options.methods.iter();
        names.len() == 0 || names.any(|name| name.eq_ignore_ascii_case(paper.name))
    };
    let papers: Vec<Paper> = PAPERS.iter().filter(is_chosen).copied().collect();
    let program = std::env::current_exe().and_then(std::fs::read);
    let build = sha256(&program.context("cannot read this program, to identify its build")?);
    reproduce(&papers, options, &build, &Library::from_environment)
}

/// Runs each paper, though another may fail.
fn reproduce(
    papers: &[Paper],
    options: &Options,
    build: &str,
    library: &dyn Fn() -> Result<Library>,
) -> Result<()> {
    let out = options.out.clone().unwrap_or_else(|| in_checkout("reproduction"));
    let (mut outcomes, mut problems) = (Vec::new(), Vec::new());
    for paper in papers {
        let start = Instant::now();
        match run_paper(paper, options, &out, build, library()?) {
            Ok(outcome) => {
                let seconds = start.elapsed().as_secs();
                writeln!(stdout(), "{}: {} ({seconds} s)", paper.name, outcome.summary())?;
                let failures = outcome.failures().into_iter().filter(|_| options.check);
                problems.extend(failures.map(|failure| format!("{}: {failure}", paper.name)));
                outcomes.push(outcome);
            }
            Err(error) => problems.push(format!("{}: {error:#}", paper.name)),
        }
    }
    if !outcomes.is_empty() {
        let index = out.join("index.html");
        write_whole(&index, output::index(&outcomes).html())?;
        writeln!(stdout(), "wrote {}", index.display())?;
    }
    ensure!(problems.is_empty(), "the reproduction failed\n{}", problems.join("\n"));
    Ok(())
}

fn run_paper(
    paper: &Paper,
    options: &Options,
    out: &Path,
    build: &str,
    library: Library,
) -> Result<Outcome> {
    let scale = options.scale();
    let saved = SavedCells {
        directory: out.join(".cells").join(format!("{}-{scale:?}", paper.name).to_lowercase()),
        origin: format!("{build} {}", library.fingerprint()),
        reuse: options.reuse,
    };
    let jobs = options.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let study = Study { paper: paper.name, scale, jobs, library, saved };
    let mut report = Report::default();
    (paper.run)(&study, &mut report)?;
    report.check_tolerances()?;
    let outcome =
        Outcome { paper: *paper, flags: options.flags(), report, datasets: study.library.usage() };
    outcome.write(out)?;
    if options.docs {
        outcome.write_docs(&in_checkout("docs/reproduction"))?;
        outcome.write_answer(&in_checkout("README.md"))?;
    }
    Ok(outcome)
}
