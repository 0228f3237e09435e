//! `freshet predict`.

use crate::checkpoint::{Checkpoints, Every};
use crate::learner_args::Threads;
use crate::output;
use crate::stream_args::StreamArgs;
use crate::{feed::Feed, prediction_file::class_cell};
use anyhow::Result;
use freshet::Model;
use freshet::stream_core::{Classifier, Predictions, Rows, Schema};
use freshet::stream_io::csv_cell;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(mut_arg("checkpoint_every", |arg| arg.requires("learn")))]
pub(crate) struct Args {
    /// The model file to read
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// After answering a row that has a label, learn it; save the model at the end
    #[arg(long)]
    learn: bool,
    /// With --learn, save to this file and leave --model as it is
    #[arg(long, value_name = "FILE", requires = "learn")]
    save: Option<PathBuf>,
    #[command(flatten)]
    every: Every,
    /// Add a column with the probability of each class
    #[arg(long)]
    proba: bool,
    /// Print a JSON object for each row instead of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    stream: StreamArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut model = Model::load(&args.model)?;
    model.set_threads(args.threads.get());
    let path = args.save.as_ref().unwrap_or(&args.model);
    if args.learn {
        output::check_target(path, &args.stream.streams)?;
    }
    let input = args.stream.source(model.info().is_hierarchical())?.open_for(&model)?;
    StreamArgs::check_ends(&input)?;
    if args.learn && !input.has_target() {
        output::warn("the input has no target column, so --learn has nothing to learn");
    }
    let checkpoints =
        Checkpoints { path, every: args.every.checkpoint_every, irreplaceable: input.is_live() };
    let mut answers = Answers::start(&args, model.schema())?;
    let show_progress = !io::stdout().is_terminal() && !input.is_live();
    let mut feed = Feed::start(input, show_progress)?;
    if args.learn {
        checkpoints.run(&mut model, &mut feed, &mut |model, rows| answers.give(model, rows))?;
        return checkpoints.save(&model);
    }
    while let Some((schema, rows)) = feed.next()? {
        model.grow(schema)?;
        answers.give(&mut model, rows)?;
    }
    Ok(())
}

/// Standard output, flushed after each block, so that no answer waits for a later row.
struct Answers {
    out: BufWriter<Stdout>,
    predictions: Predictions,
    learn: bool,
    json: bool,
    /// The classes that have a column of probabilities.
    columns: usize,
    warned: bool,
    row: u64,
}

impl Answers {
    fn start(args: &Args, schema: &Schema) -> Result<Self> {
        let mut out = BufWriter::new(io::stdout());
        let classes = if args.proba { schema.classes() } else { &[] };
        if !args.json {
            write!(out, "row,prediction")?;
            for class in classes {
                write!(out, ",{}", csv_cell(&format!("p_{class}")))?;
            }
            writeln!(out)?;
            out.flush()?;
        }
        Ok(Self {
            out,
            predictions: if args.proba {
                Predictions::with_probabilities()
            } else {
                Predictions::new()
            },
            learn: args.learn,
            json: args.json,
            columns: classes.len(),
            warned: false,
            row: args.stream.skip.unwrap_or(0),
        })
    }

    fn give(&mut self, model: &mut Model, rows: Rows<'_>) -> Result<()> {
        self.predictions.clear();
        if self.learn {
            model.test_then_train(rows, &mut self.predictions)?;
        } else {
            model.predict_batch(rows, &mut self.predictions)?;
        }
        for place in 0..rows.len() {
            self.row += 1;
            if self.json {
                self.write_json(model.schema(), place)?;
            } else {
                self.write_csv(model.schema(), place)?;
            }
        }
        Ok(self.out.flush()?)
    }

    fn write_csv(&mut self, schema: &Schema, place: usize) -> io::Result<()> {
        write!(self.out, "{},{}", self.row, class_cell(schema, self.predictions.classes()[place]))?;
        let probabilities = self.predictions.probabilities(place);
        for column in 0..self.columns {
            match probabilities.get(column) {
                // The debug form is as exact, and writes a tiny number with an exponent.
                Some(probability) => write!(self.out, ",{probability:?}")?,
                None => write!(self.out, ",")?,
            }
        }
        if !self.warned && probabilities.iter().skip(self.columns).any(|&p| p > 0.0) {
            self.warned = true;
            output::warn(format_args!(
                "from row {} a class that is new to the model has a probability but no column; \
                 --json gives every class",
                self.row
            ));
        }
        writeln!(self.out)
    }

    fn write_json(&mut self, schema: &Schema, place: usize) -> io::Result<()> {
        let class = self.predictions.classes()[place].and_then(|class| schema.classes().get(class));
        let mut answer = serde_json::json!({ "row": self.row, "prediction": class });
        if self.predictions.wants_probabilities() {
            let pairs = schema.classes().iter().zip(self.predictions.probabilities(place));
            answer["probabilities"] = pairs.map(|(class, &p)| (class.as_str(), p)).collect();
        }
        writeln!(self.out, "{answer}")
    }
}
