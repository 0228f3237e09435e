//! The options that shape a model.

use anyhow::{Context, Result};
use freshet::stream_core::Classifier;
use freshet::stream_core::params::Spec;
use freshet::{Input, LearnerInfo, Model, Scaling};

/// How many threads a model may use.
#[derive(clap::Args)]
pub(crate) struct Threads {
    /// Threads for learning. Any number gives the same results
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: u16,
}

impl Threads {
    pub(crate) fn get(&self) -> usize {
        self.threads.into()
    }
}

#[derive(clap::Args)]
pub(crate) struct Scale {
    /// Scale numbers by the rows seen so far: min-max, standard or yeo-johnson
    #[arg(long, value_name = "KIND", num_args = 0..=1, default_missing_value = "standard")]
    pub(crate) scale: Option<Scaling>,
}

/// A learner as the user named it, checked before any input is read.
pub(crate) struct Choice {
    pub(crate) label: String,
    pub(crate) info: &'static LearnerInfo,
    pub(crate) spec: Spec,
}

impl Choice {
    pub(crate) fn parse(text: &str, seed: Option<u64>) -> Result<Self> {
        let spec: Spec = text.parse()?;
        let info = LearnerInfo::named(spec.name())?;
        info.resolve(&spec).with_context(|| format!("learner `{}`", info.name()))?;
        let spec = seed.map(|seed| info.seeded(&spec, seed)).unwrap_or(spec);
        Ok(Self { label: text.trim().to_owned(), info, spec })
    }

    pub(crate) fn build(
        &self,
        input: &Input,
        scaling: Option<Scaling>,
        threads: usize,
    ) -> Result<Model> {
        let mut model = Model::for_input(&self.spec, input, scaling)
            .with_context(|| format!("learner `{}`", self.label))?;
        model.set_threads(threads);
        Ok(model)
    }
}

/// Until its first chunk is full, a chunk learner is no better than `majority`.
pub(crate) fn warn_of_unfilled_chunk(model: &Model, advice: &str) {
    let parameters = model.learner().parameters();
    let rows =
        |key| Some((key, parameters.iter().find(|info| info.key == key)?.value.parse().ok()?));
    let first: Option<(&str, u64)> = rows("first_chunk").or(rows("chunk"));
    if let Some((key, rows)) = first.filter(|&(_, rows)| model.rows_seen() < rows) {
        crate::output::warn(format_args!(
            "`{}` answers with class shares until it has {key}={rows} rows; {advice}",
            model.info().name()
        ));
    }
}
