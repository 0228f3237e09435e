//! `freshet train`.

use crate::checkpoint::{Checkpoints, Every};
use crate::learner_args::{Choice, Scale, Threads, warn_of_unfilled_chunk};
use crate::output::{self, counted, show_line};
use crate::stream_args::StreamArgs;
use crate::{feed::Feed, interrupt};
use anyhow::{Context, Result, bail, ensure};
use freshet::stream_core::Classifier;
use freshet::{DEFAULT_LEARNER, Model};
use indicatif::HumanBytes;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The model file to write
    #[arg(long, value_name = "FILE")]
    model: PathBuf,
    /// The learner, as `name` or `name:key=value,key=value` [default: kappa-stack]
    #[arg(short, long)]
    learner: Option<String>,
    /// Continue the saved model on the rows given
    #[arg(long)]
    resume: bool,
    /// With --resume, pass over as many rows as the model has already seen
    #[arg(long, requires = "resume", conflicts_with = "skip")]
    skip_seen: bool,
    #[command(flatten)]
    every: Every,
    /// At the end, learn a chunk that is not yet full instead of keeping it for later
    #[arg(long)]
    flush: bool,
    #[command(flatten)]
    scale: Scale,
    #[command(flatten)]
    threads: Threads,
    /// Print the summary as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    stream: StreamArgs,
}

pub(crate) fn run(args: Args) -> Result<()> {
    output::check_target(&args.model, &args.stream.streams)?;
    let choice =
        Choice::parse(args.learner.as_deref().unwrap_or(DEFAULT_LEARNER), args.stream.seed)?;
    let (mut model, input) = if args.resume {
        let mut model = Model::load(&args.model).context("there is nothing to resume")?;
        check_same(&args, &choice, &model)?;
        model.set_threads(args.threads.get());
        let mut source = args.stream.source(model.info().is_hierarchical())?;
        if args.skip_seen {
            source = source.skip(model.rows_seen());
        }
        let input = source.open_for(&model)?;
        ensure!(input.has_target(), "the input has no target column, so there is nothing to learn");
        (model, input)
    } else {
        let input = args.stream.source(choice.info.is_hierarchical())?.open()?;
        (choice.build(&input, args.scale.scale, args.threads.get())?, input)
    };
    let every = args.every.checkpoint_every;
    if every.is_none() {
        StreamArgs::check_ends(&input)?;
    }
    let irreplaceable = args.resume && input.is_live();
    let checkpoints = Checkpoints { path: &args.model, every, irreplaceable };

    let (before, mut labelled) = (model.rows_seen(), false);
    let mut feed = Feed::start(input, true)?;
    checkpoints.run(&mut model, &mut feed, &mut |model, rows| {
        labelled |= rows.iter().any(|row| row.lesson().is_some());
        let earlier = model.rows_seen() - before;
        model
            .learn_batch(rows)
            .with_context(|| output::among(model.info().name(), earlier, rows.len()))
    })?;
    drop(feed);
    if !labelled && !args.resume {
        bail!("no labelled row was read, so no model was saved");
    }
    if args.flush && !interrupt::requested() {
        model.flush()?;
    } else {
        warn_of_unfilled_chunk(&model, "add --flush or set a smaller chunk");
    }
    checkpoints.save(&model)?;
    summarise(&args, &model, model.rows_seen() - before)
}

/// A resumed model keeps its learner and scaler, so asking for others is a mistake.
fn check_same(args: &Args, choice: &Choice, model: &Model) -> Result<()> {
    let (path, saved) = (args.model.display(), model.spec());
    let mut wanted = choice.spec.clone();
    if let (None, Some(seed)) = (wanted.get("seed"), saved.get("seed")) {
        wanted.set("seed", seed);
    }
    let same = choice.info.name() == model.info().name()
        && choice.info.resolve(&wanted)? == model.learner().parameters();
    ensure!(
        same || args.learner.is_none(),
        "{path} holds `{saved}`, not `{}`; leave out -l to resume it",
        choice.label
    );
    ensure!(
        args.scale.scale.is_none_or(|scaling| model.scaling() == Some(scaling)),
        "{path} was trained with other scaling; leave out --scale to resume it"
    );
    Ok(())
}

fn summarise(args: &Args, model: &Model, rows: u64) -> Result<()> {
    let (learner, seen, bytes) = (model.spec().to_string(), model.rows_seen(), model.size_bytes());
    if args.json {
        return Ok(show_line(serde_json::json!({
            "learner": learner, "rows": rows, "rows_seen": seen, "model_bytes": bytes,
        }))?);
    }
    let in_all = if seen > rows {
        format!(" ({} in all)", counted(seen, "row", "rows"))
    } else {
        String::new()
    };
    let (rows, size, path) =
        (counted(rows, "row", "rows"), HumanBytes(bytes as u64), args.model.display());
    show_line(format_args!(
        "Trained {learner} on {rows}{in_all}; {size} in memory. Saved {path}."
    ))?;
    if interrupt::requested() {
        output::tell("interrupted; go on with --resume --skip-seen");
    }
    Ok(())
}
