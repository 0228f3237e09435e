//! What a paper's module works with: data, learners and cells.

use super::saved::SavedCells;
use crate::data::Library;
use crate::progress::Progress;
use anyhow::{Result, bail};
use freshet::{AnyLearner, LearnerInfo};
use serde::{Serialize, de::DeserializeOwned};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use stream_core::params::Spec;
use stream_core::{Dataset, Schema};

/// How much of each experiment is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Enough to check every method, in seconds.
    Quick,
    /// Every table, with shorter streams and fewer seeds where runs are slow.
    Default,
    /// Like the default, but each paper's main comparison has the paper's own lengths.
    Long,
    /// The paper's own lengths, and five seeds.
    Full,
}

/// One paper's run.
pub struct Study {
    pub(super) paper: &'static str,
    pub(super) scale: Scale,
    pub(super) jobs: usize,
    pub(super) library: Library,
    pub(super) saved: SavedCells,
}

/// Computes the cell with this index and encodes its result.
type Compute<'a> = &'a (dyn Fn(usize) -> Result<Vec<u8>> + Sync);

impl Study {
    /// The scale that was asked for.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The one of three choices that fits the scale. [`Scale::Long`] takes the default.
    pub fn pick<T>(&self, quick: T, default: T, full: T) -> T {
        match self.scale {
            Scale::Quick => quick,
            Scale::Default | Scale::Long => default,
            Scale::Full => full,
        }
    }

    /// A dataset of the manifest, or `None` if it is absent.
    pub fn dataset(&self, name: &str) -> Result<Option<Arc<Dataset>>> {
        self.library.dataset(name)
    }

    /// The verified files of a dataset, which may be gzipped.
    pub fn files(&self, name: &str) -> Result<Option<Vec<PathBuf>>> {
        self.library.files(name)
    }

    /// Those files, unpacked and joined.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.library.text(name)
    }

    /// The name of a dataset, marked if only a part of it is to be had.
    pub fn label(&self, name: &str) -> String {
        match self.library.is_partial(name) {
            true => format!("{name} (partial)"),
            false => name.to_owned(),
        }
    }

    /// An untrained learner. `seed` applies if it takes one and `spec` names none.
    pub fn learner(&self, spec: &str, schema: &Schema, seed: u64) -> Result<Box<dyn AnyLearner>> {
        let mut spec: Spec = spec.parse()?;
        let info = LearnerInfo::named(spec.name())?;
        // The papers' trees are MOA's, which do not learn a row that lacks the feature of a split.
        if info.parameters().iter().any(|parameter| parameter.key == "missing_branch") {
            spec.set("missing_branch", false);
        }
        Ok(freshet::learner(&info.seeded(&spec, seed), schema)?)
    }

    /// Runs `compute` on every item in parallel, and returns the results in order.
    ///
    /// Each result is saved under `group` and the item's `key`, which together must name all that
    /// it depends on. A failing cell lets the others finish first.
    pub fn cells<I: Sync, T: Serialize + DeserializeOwned>(
        &self,
        group: &str,
        items: &[I],
        key: impl Fn(&I) -> String,
        compute: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let format = bincode::config::standard().with_limit::<{ 1 << 30 }>();
        let keys: Vec<String> =
            items.iter().map(|item| format!("{group}: {}", key(item))).collect();
        let encoded = |index| Ok(bincode::serde::encode_to_vec(compute(&items[index])?, format)?);
        let decode = |bytes: &Vec<u8>| match bincode::serde::decode_from_slice(bytes, format) {
            Ok((result, length)) if length == bytes.len() => Ok(result),
            _ => bail!("a cell of `{group}` does not read back: run without `--reuse`"),
        };
        self.run_cells(group, &keys, &encoded)?.iter().map(decode).collect()
    }

    fn run_cells(
        &self,
        group: &str,
        keys: &[String],
        compute: Compute<'_>,
    ) -> Result<Vec<Vec<u8>>> {
        let mut seen = std::collections::HashSet::new();
        if let Some(repeated) = keys.iter().find(|key| !seen.insert(*key)) {
            bail!("two cells have the key `{repeated}`");
        }
        let progress = Progress::cells(format!("{}: {group}", self.paper), keys.len());
        let next = AtomicUsize::new(0);
        let work = || {
            let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&i| i < keys.len());
            let results = std::iter::from_fn(claim).map(|index| {
                let result = self.run_cell(&keys[index], || compute(index));
                progress.advance(1);
                (index, result)
            });
            results.collect::<Vec<_>>()
        };
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs).map(|_| scope.spawn(work)).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined.flat_map(|own| own.unwrap_or_else(|p| std::panic::resume_unwind(p))).collect()
        });
        results.sort_by_key(|(index, _)| *index);
        let failures: Vec<String> = (results.iter())
            .filter_map(|(i, result)| {
                Some(format!("\n  {}: {:#}", keys[*i], result.as_ref().err()?))
            })
            .collect();
        if !failures.is_empty() {
            let first = failures[..failures.len().min(10)].concat();
            bail!("{} of {} cells failed:{first}", failures.len(), keys.len());
        }
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn run_cell(&self, key: &str, compute: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        if let Some(cell) = self.saved.get(key) {
            cell.datasets.iter().for_each(|name| self.library.note_use(name));
            return Ok(cell.result);
        }
        let (result, asked) = Library::watch(compute);
        let result = result?;
        // A cell that lacked its data runs again next time, when the data may be there.
        if asked.iter().all(|name| self.library.is_present(name)) {
            self.saved.put(key, asked, result.clone())?;
        }
        Ok(result)
    }
}
