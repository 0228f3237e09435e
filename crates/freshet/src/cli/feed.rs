//! Reads and decompresses on a thread of its own, a few blocks ahead of the learners.

use crate::{interrupt, output};
use anyhow::{Result, anyhow};
use freshet::Input;
use freshet::stream_core::{Batch, Error, Rows, Schema, Stream};
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// Blocks that circulate between the two threads.
const BLOCKS: usize = 4;
/// Values per block: enough rows to repay a batch call, few enough to stay in cache.
const BLOCK_VALUES: usize = 1 << 16;
/// How soon a signal is noticed while a pipe is silent.
const PATIENCE: Duration = Duration::from_millis(50);
const BAR_STEPS: u64 = 1000;

#[derive(Default)]
struct Block {
    batch: Batch,
    schema: Schema,
    progress: Option<f64>,
    warnings: Vec<String>,
}

enum Message {
    Rows(Box<Block>),
    End(Box<Input>),
    Failed(Error),
}

/// The rows of an [`Input`], with a progress bar.
pub(crate) struct Feed {
    full: Receiver<Message>,
    empty: Sender<Box<Block>>,
    current: Option<Box<Block>>,
    finished: Option<Box<Input>>,
    rows: u64,
    bar: ProgressBar,
}

impl Feed {
    pub(crate) fn start(input: Input, show_progress: bool) -> Result<Self> {
        interrupt::catch()?;
        let bar =
            if show_progress { bar(input.progress().is_some())? } else { ProgressBar::hidden() };
        let ((to_learners, full), (empty, to_refill)) = (channel(), channel());
        (0..BLOCKS).try_for_each(|_| empty.send(Box::default()))?;
        std::thread::Builder::new().spawn(move || read(input, &to_refill, &to_learners))?;
        Ok(Self { full, empty, current: None, finished: None, rows: 0, bar })
    }

    /// The next rows and their schema, until the stream ends or a signal arrives.
    pub(crate) fn next(&mut self) -> Result<Option<(&Schema, Rows<'_>)>> {
        if let Some(block) = self.current.take() {
            // The reader hangs up at the end of the stream, when it needs no more blocks.
            let _ = self.empty.send(block);
        }
        let mut block = loop {
            if interrupt::requested() {
                return Ok(None);
            }
            match self.full.recv_timeout(PATIENCE) {
                Ok(Message::Rows(block)) => break block,
                Ok(Message::End(mut input)) => {
                    self.bar.finish_and_clear();
                    input.take_warnings().iter().for_each(output::warn);
                    self.finished = Some(input);
                    return Ok(None);
                }
                Ok(Message::Failed(error)) => return Err(error.into()),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(anyhow!("the reader stopped")),
            }
        };
        block.warnings.drain(..).for_each(|warning| self.bar.suspend(|| output::warn(warning)));
        self.rows += block.batch.len() as u64;
        if !self.bar.is_hidden() {
            self.bar.set_position((block.progress.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
            self.bar.set_message(output::counted(self.rows, "row", "rows"));
        }
        let block = self.current.insert(block);
        Ok(Some((&block.schema, block.batch.rows())))
    }

    /// How many rows have been handed out.
    pub(crate) fn rows(&self) -> u64 {
        self.rows
    }

    /// The input, if it was read to its end.
    pub(crate) fn finish(mut self) -> Option<Input> {
        self.finished.take().map(|input| *input)
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// A bar on standard error. It draws nothing unless that is a terminal.
fn bar(length_is_known: bool) -> Result<ProgressBar> {
    let template = if length_is_known {
        "{wide_bar} {percent:>3}%  {msg}, {eta} left"
    } else {
        "{spinner} {msg} in {elapsed}"
    };
    Ok(ProgressBar::new(BAR_STEPS).with_style(ProgressStyle::with_template(template)?))
}

fn read(mut input: Input, empty: &Receiver<Box<Block>>, full: &Sender<Message>) {
    for mut block in empty {
        let rows = (BLOCK_VALUES / input.schema().features().len().max(1)).clamp(16, 4096);
        let read = input.read_batch(&mut block.batch, rows);
        let outcome = block.schema.follow(input.schema()).and(block.batch.grow(&block.schema));
        let outcome = outcome.and(read);
        // The good rows before a bad one are delivered first.
        if !block.batch.is_empty() {
            (block.progress, block.warnings) = (input.progress(), input.take_warnings());
            let _ = full.send(Message::Rows(block));
        }
        let last = match outcome {
            Ok(0) => Message::End(Box::new(input)),
            Ok(_) => continue,
            Err(error) => Message::Failed(error),
        };
        // No one is listening if the learners have already failed.
        let _ = full.send(last);
        return;
    }
}
