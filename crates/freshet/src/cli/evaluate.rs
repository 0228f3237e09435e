//! `freshet evaluate`.

use crate::learner_args::{Choice, Scale, Threads, warn_of_unfilled_chunk};
use crate::output::{self, counted, show, show_line};
use crate::scoreboard::{self, Outcome};
use crate::stream_args::StreamArgs;
use crate::{feed::Feed, interrupt, prediction_file::PredictionFile};
use anyhow::{Context, Result, ensure};
use freshet::eval_metrics::{Evaluator, Protocol};
use freshet::stream_core::{Classifier, Rows, Schema};
use freshet::{DEFAULT_LEARNER, Model};
use std::path::PathBuf;
use std::time::Instant;

/// What any learner has to beat. The table shows them unasked.
const BASELINES: [&str; 2] = ["majority", "no-change"];
const CURVE_POINTS: usize = 400;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A learner, as `name` or `name:key=value,key=value`; several share one pass
    #[arg(short, long = "learner", value_name = "LEARNER", default_value = DEFAULT_LEARNER)]
    learners: Vec<String>,
    /// Learn each label only after N further rows have been predicted
    #[arg(long, value_name = "N", default_value_t = 0)]
    delay: usize,
    /// Predict whole chunks of N rows before learning them
    #[arg(long, value_name = "N", conflicts_with = "delay")]
    by_chunk: Option<usize>,
    /// Learn the first N rows without scoring them
    #[arg(long, value_name = "N", default_value_t = 0)]
    warm_up: u64,
    /// Score probabilities too: AUC, log-loss and calibration error
    #[arg(long)]
    proba: bool,
    #[command(flatten)]
    scale: Scale,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object for each learner instead of a table
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Add precision, recall, specificity and F1 for each class
    #[arg(long, help_heading = "Output")]
    per_class: bool,
    /// Write each row's truth and prediction as CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    predictions: Option<PathBuf>,
    /// Write the learning curves: a picture if FILE ends in .svg, otherwise CSV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    curve: Option<PathBuf>,
    /// Write a self-contained HTML page of scores and curves
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Rows in the sliding window of the curves
    #[arg(long, value_name = "N", default_value_t = 1000, help_heading = "Output")]
    window: usize,
    /// Save the model, as `train` would
    #[arg(long, value_name = "MODEL", help_heading = "Output")]
    save: Option<PathBuf>,
    #[command(flatten)]
    stream: StreamArgs,
}

impl Args {
    fn protocol(&self) -> Protocol {
        let drawn = self.curve.is_some() || self.report.is_some();
        Protocol::default()
            .delay(self.delay)
            .warm_up(self.warm_up)
            .chunk(self.by_chunk)
            .by_chunk(self.by_chunk.is_some())
            .probabilities(self.proba)
            .window(self.window)
            .curve(drawn.then_some(CURVE_POINTS))
    }

    /// The learners that were asked for, and then any baselines.
    fn choices(&self) -> Result<Vec<Choice>> {
        let named = |name: &&str| self.learners.iter().any(|learner| learner == name);
        let baselines = BASELINES.into_iter().filter(|name| !self.json && !named(name));
        let texts = self.learners.iter().map(String::as_str).chain(baselines);
        texts.map(|text| Choice::parse(text, self.stream.seed)).collect()
    }

    fn check_outputs(&self) -> Result<()> {
        ensure!(
            self.save.is_none() || self.learners.len() == 1,
            "--save writes one model, but {} learners are named",
            self.learners.len()
        );
        let paths = [&self.predictions, &self.curve, &self.report, &self.save];
        let paths: Vec<_> = paths.into_iter().flatten().collect();
        for (place, path) in paths.iter().enumerate() {
            ensure!(!paths[..place].contains(path), "two outputs are named {}", path.display());
            output::check_target(path, &self.stream.streams)?;
        }
        Ok(())
    }
}

/// One learner during a run.
struct Entrant {
    label: String,
    model: Model,
    evaluator: Evaluator,
}

impl Entrant {
    fn step(&mut self, schema: &Schema, rows: Rows<'_>) -> Result<()> {
        let before = self.evaluator.rows();
        let stepped = self.evaluator.step(&mut self.model, schema, rows);
        stepped.with_context(|| output::among(&self.label, before, rows.len()))
    }

    fn finish(self) -> Result<Outcome> {
        let Self { label, mut model, evaluator } = self;
        let evaluation =
            evaluator.finish(&mut model).with_context(|| format!("learner `{label}`"))?;
        Ok(Outcome { label, model, evaluation })
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let start = Instant::now();
    args.check_outputs()?;
    let (choices, evaluator) = (args.choices()?, Evaluator::new(&args.protocol())?);
    let hierarchical = choices.iter().any(|choice| choice.info.is_hierarchical());
    let input = args.stream.source(hierarchical)?.open()?;
    StreamArgs::check_ends(&input)?;
    let asked = args.learners.len();
    let mut entrants = Vec::new();
    for (place, choice) in choices.into_iter().enumerate() {
        let scaling = args.scale.scale.filter(|_| place < asked);
        let model = choice.build(&input, scaling, args.threads.get())?;
        entrants.push(Entrant { label: choice.label, model, evaluator: evaluator.clone() });
    }

    let labels: Vec<_> = args.learners.iter().map(String::as_str).collect();
    let create = |path| PredictionFile::create(path, &labels, args.stream.skip.unwrap_or(0));
    let mut predictions = args.predictions.as_deref().map(create).transpose()?;
    let mut feed = Feed::start(input, true)?;
    while let Some((schema, rows)) = feed.next()? {
        entrants.iter_mut().try_for_each(|entrant| entrant.step(schema, rows))?;
        if let Some(file) = &mut predictions {
            let answers = entrants[..asked].iter().map(|e| e.evaluator.predictions().classes());
            file.append(schema, rows, &answers.collect::<Vec<_>>())?;
        }
    }
    ensure!(feed.rows() > 0, "no rows were read from {}", args.stream.title());
    drop(feed);

    let outcomes = entrants.into_iter().map(Entrant::finish).collect::<Result<Vec<_>>>()?;
    let seconds = start.elapsed().as_secs_f64();
    if interrupt::requested() {
        output::warn("interrupted; these are the scores of the rows so far");
    }
    if args.by_chunk.is_none() {
        outcomes.iter().for_each(|one| warn_of_unfilled_chunk(&one.model, "set a smaller chunk"));
    }
    // A file that cannot be written does not cost the scores, nor a closed pipe the files.
    let written = write_files(&args, &outcomes);
    written.and(print(&args, &outcomes, seconds))
}

fn write_files(args: &Args, outcomes: &[Outcome]) -> Result<()> {
    if let Some(path) = &args.save {
        outcomes[0].model.save(path).context("the model was not saved")?;
    }
    if args.curve.is_none() && args.report.is_none() {
        return Ok(());
    }
    let runs: Vec<_> = outcomes.iter().map(|one| (one.label.as_str(), &one.evaluation)).collect();
    let title = args.stream.title();
    let report = freshet::report::evaluation(&title, outcomes[0].model.schema(), &runs);
    if let Some(path) = &args.curve {
        let picture = path.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("svg"));
        output::write_file(path, &if picture { report.curve_svg() } else { report.curve_csv() })?;
    }
    args.report.iter().try_for_each(|path| output::write_file(path, &report.html()))
}

fn print(args: &Args, outcomes: &[Outcome], seconds: f64) -> Result<()> {
    if args.json {
        return Ok(outcomes
            .iter()
            .try_for_each(|one| show_line(one.json(seconds, args.per_class)))?);
    }
    let Outcome { model, evaluation, .. } = &outcomes[0];
    let classes = evaluation.confusion.classes().filter(|(_, counts)| counts.support() > 0);
    let scored = evaluation.scores.scored;
    show_line(format_args!(
        "{}: {}{}, {}, {}; {seconds:.2} s\n",
        args.stream.title(),
        counted(evaluation.rows, "row", "rows"),
        if scored < evaluation.rows { format!(" ({scored} scored)") } else { String::new() },
        counted(model.schema().features().len() as u64, "feature", "features"),
        counted(classes.count() as u64, "class", "classes"),
    ))?;
    show(scoreboard::score_table(outcomes))?;
    for outcome in &outcomes[..args.learners.len()] {
        let classes = args.per_class.then(|| outcome.class_table());
        let drifts = scoreboard::drift_table(&outcome.label, outcome.model.drift_events());
        classes.into_iter().chain(drifts).try_for_each(|table| show(format_args!("\n{table}")))?;
    }
    Ok(())
}
