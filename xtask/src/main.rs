//! `cargo xtask`: the chores of a checkout.

use clap::Parser;
use std::process::ExitCode;

/// Reproduces the papers and measures speed.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Recompute the papers' tables and figures, beside the published ones.
    Reproduce(xtask::reproduce::Options),
    /// Measure speed, beside MOA, River and scikit-learn.
    Bench(xtask::bench::Options),
    /// Fetch and verify every dataset of the manifest.
    Datasets,
}

fn is_closed_pipe(error: &std::io::Error) -> bool {
    error.kind() == std::io::ErrorKind::BrokenPipe
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Reproduce(options) => xtask::reproduce::run(&options),
        Task::Bench(options) => xtask::bench::run(&options),
        Task::Datasets => xtask::fetch_all(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
