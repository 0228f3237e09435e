//! Saves a model as it learns.

use crate::output::{self, counted};
use crate::{feed::Feed, interrupt};
use anyhow::{Context, Result};
use freshet::Model;
use freshet::stream_core::{Classifier, Rows};
use std::path::Path;

#[derive(clap::Args)]
pub(crate) struct Every {
    /// Also save the model after every N rows
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub(crate) checkpoint_every: Option<u64>,
}

pub(crate) struct Checkpoints<'a> {
    pub(crate) path: &'a Path,
    /// The model is saved whenever its count of rows is a multiple of this.
    pub(crate) every: Option<u64>,
    /// Whether the model is a saved one that is learning rows which cannot be read again.
    pub(crate) irreplaceable: bool,
}

impl Checkpoints<'_> {
    /// Gives all of `feed` to `learn`, in pieces that end at the checkpoints. On success the caller
    /// saves the final model.
    pub(crate) fn run(
        &self,
        model: &mut Model,
        feed: &mut Feed,
        learn: &mut dyn FnMut(&mut Model, Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let before = model.rows_seen();
        loop {
            let (schema, mut rows) = match feed.next() {
                Ok(Some(block)) => block,
                Ok(None) => return Ok(()),
                Err(error) if model.rows_seen() == before => return Err(error),
                Err(error) => return Err(self.rescue(model, error)),
            };
            model.grow(schema)?;
            while !rows.is_empty() && !interrupt::requested() {
                let due = self.every.map_or(u64::MAX, |every| every - model.rows_seen() % every);
                let piece = rows.slice(..usize::try_from(due).unwrap_or(usize::MAX));
                rows = rows.slice(piece.len()..);
                let learned = learn(model, piece);
                let closed = learned.as_ref().is_err_and(output::is_closed_pipe);
                if closed || (learned.is_ok() && piece.len() as u64 == due) {
                    self.save(model)?;
                }
                learned?;
            }
        }
    }

    pub(crate) fn save(&self, model: &Model) -> Result<()> {
        model.save(self.path).context("the model was not saved")
    }

    /// After a bad row, a run that can simply be repeated leaves the file as it was. Any other
    /// keeps what it learned from the rows before.
    fn rescue(&self, model: &Model, error: anyhow::Error) -> anyhow::Error {
        if self.every.is_some() || self.irreplaceable {
            let rows = counted(model.rows_seen(), "row", "rows");
            match self.save(model) {
                Ok(()) => output::tell(format_args!("saved {} after {rows}", self.path.display())),
                Err(failure) => output::warn(output::describe(&failure)),
            }
        }
        error
    }
}
