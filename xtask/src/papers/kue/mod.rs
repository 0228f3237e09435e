//! Cano and Krawczyk's comparison of KUE with fifteen ensembles on 93 streams.

mod checks;
mod claims;
mod figures;
mod grid;
mod length;
mod methods;
mod newcomers;
mod published;
mod real;
mod run;
mod suite;
mod tables;
mod variants;

use crate::reproduce::{Paper, Report, Scale, Study};
use anyhow::Result;
use grid::{Grid, Measure};

pub(super) const PAPER: Paper = Paper {
    name: "kue",
    title: "Kappa Updated Ensemble",
    citation: "A. Cano and B. Krawczyk, \"Kappa Updated Ensemble for drifting data stream mining\", \
               Machine Learning 109(1), 175-218, 2020.",
    run,
};

/// The length of a generated stream in the paper, going by the positions of its drifts.
const PAPERS_ROWS: u64 = 1_000_000;

/// Stands under every table of results on the suites.
const RECONSTRUCTED: &str =
    "The streams, and the seven rivals marked in Table 1, are reconstructions.";

/// KUE and its rivals on both suites.
struct Suites {
    /// The length of each generated stream.
    rows: u64,
    standard: Grid,
    imbalanced: Grid,
}

impl Suites {
    fn grid(&self, standard: bool) -> &Grid {
        if standard { &self.standard } else { &self.imbalanced }
    }

    fn run(study: &Study, rows: u64) -> Result<Self> {
        let grid = |name, mut streams: Vec<suite::SuiteStream>| {
            streams.retain(|stream| study.scale() != Scale::Quick || stream.curve.is_some());
            Grid::run(study, name, &streams, &methods::compared())
        };
        let standard = grid("standard", suite::standard(rows))?;
        Ok(Self { rows, standard, imbalanced: grid("imbalanced", suite::imbalanced(rows))? })
    }
}

fn run(study: &Study, report: &mut Report) -> Result<()> {
    let short = Suites::run(study, study.pick(6000, 100_000, PAPERS_ROWS))?;
    let long =
        (study.scale() == Scale::Long).then(|| Suites::run(study, PAPERS_ROWS)).transpose()?;
    // Experiments that add more learners keep the short streams.
    let main = long.as_ref().unwrap_or(&short);
    let Suites { rows, standard, imbalanced } = main;
    if study.scale() == Scale::Quick {
        report.finding(
            "The quick scale checks the learners against MOA and exercises the tables. Its streams \
             are too few and too short for the rankings below to say anything about the paper.",
        );
    }
    report.finding(format!(
        "The paper's tables and figures were not available, only its text. The two suites match \
         its counts of streams and the six streams that it describes, but are reconstructions, as are \
         seven of the rivals: every verdict is one on these. Generated streams have {rows} rows{}. \
         Each result is test-then-train over the whole stream, from {}.",
        match *rows {
            PAPERS_ROWS => ", as in the paper, unless a table says otherwise",
            _ => " here, and a million in the paper",
        },
        study.pick("one seed", "one seed", "the mean of five seeds"),
    ));
    claims::add(main, report)?;
    published::figures(standard, imbalanced, report)?;

    report.heading("Methods and streams").table("table1", methods::table()).prose(
        "Each follows its own paper, with the departures that its crate lists, and without MOA's faults; MOA's Learn++.NSE, for one, keeps a single \
         model. With chunks of 1,000, a new two-class tree of AWE or AUE1 tends to split on its \
         chunk's last row and is left with untrained leaves, here as in MOA. That lowers both, to \
         the benefit of KUE's rank.",
    );
    report.comparison(tables::streams(2, standard)).comparison(tables::streams(3, imbalanced));

    report.heading("Standard streams");
    tables::results([4, 5, 6], standard, &Measure::STANDARD, Measure::Accuracy, report)?;
    figures::rank_diagrams(1, standard, &[Measure::Accuracy, Measure::Kappa], report)?;
    figures::by_stream(3, standard, Measure::Accuracy, report)?;

    report.heading("Imbalanced streams");
    tables::results([7, 8, 9], imbalanced, &Measure::ALL, Measure::Kappa, report)?;
    figures::rank_diagrams(8, imbalanced, &Measure::ALL[..4], report)?;
    figures::by_stream(12, imbalanced, Measure::Kappa, report)?;

    real::report(study, report)?;
    length::report(main, &short, report)?;
    variants::report(study, main, &short, report)?;
    checks::report(study, report)?;
    newcomers::report(study, main, &short, report)
}
