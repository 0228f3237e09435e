//! ADACC's memory: a copy of the best expert, taken when the concept is stable and new.

use super::Expert;
use crate::parts::check_shape;
use hoeffding_tree::Member;
use serde::{Deserialize, Serialize};
use stream_core::support::{ChunkBuffer, vec_bytes};
use stream_core::{Error, Instance, Schema, Shape};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SnapshotSettings {
    pub(crate) most: usize,
    pub(crate) period: usize,
    pub(crate) stability: f64,
    pub(crate) equivalence: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Snapshots {
    /// The rows of the current period.
    recent: ChunkBuffer,
    /// Which snapshot is the oldest, once there are as many as allowed.
    oldest: usize,
    #[serde(skip)]
    settings: SnapshotSettings,
    /// The best experts' labels on the recent rows, and those of one snapshot.
    #[serde(skip)]
    labels: Vec<Labels>,
    #[serde(skip)]
    counts: Vec<usize>,
}

type Labels = Vec<Option<usize>>;

/// How many labels agree. An abstention counts as the first class.
fn agreement(a: &[Option<usize>], b: &[Option<usize>]) -> usize {
    a.iter().zip(b).filter(|(a, b)| a.unwrap_or(0) == b.unwrap_or(0)).count()
}

/// Cohen's kappa of two labellings; 1 where it is 0/0. `counts` has a 0 for each class, before and
/// after.
fn kappa(a: &Labels, b: &Labels, counts: &mut [usize]) -> f64 {
    a.iter().for_each(|label| counts[label.unwrap_or(0)] += 1);
    let chance = b.iter().map(|label| counts[label.unwrap_or(0)] as f64).sum::<f64>();
    a.iter().for_each(|label| counts[label.unwrap_or(0)] = 0);
    let rows = a.len() as f64;
    let room = rows * rows - chance;
    if room > 0.0 { (rows * agreement(a, b) as f64 - chance) / room } else { 1.0 }
}

impl Snapshots {
    pub(super) fn new(schema: &Schema, settings: SnapshotSettings) -> Result<Self, Error> {
        let recent = ChunkBuffer::new(schema, settings.period)?;
        Ok(Self { recent, oldest: 0, settings, labels: Vec::new(), counts: Vec::new() })
    }

    pub(super) fn restore(&mut self, shape: &Shape, own: SnapshotSettings) -> Result<(), Error> {
        self.settings = own;
        self.oldest %= own.most;
        check_shape(self.recent.shape(), shape)?;
        self.recent.set_size(own.period)
    }

    pub(super) fn grow(&mut self, schema: &Schema) -> Result<(), Error> {
        self.recent.grow(schema)
    }

    /// Keeps a row, and says whether it ends a period.
    pub(super) fn is_due_after(&mut self, row: Instance<'_>) -> bool {
        self.recent.push(row).is_ok() && self.recent.is_full()
    }

    /// Ends a period, perhaps with a snapshot. `ranked` lists the learning experts, best first.
    pub(super) fn consider(&mut self, experts: &mut Vec<Expert>, ranked: &[usize]) {
        let (members, best) = (ranked.len(), &ranked[..ranked.len() / 2]);
        self.labels.resize_with(best.len() + 1, Vec::new);
        self.counts.resize(self.recent.shape().classes(), 0);
        if self.stability(experts, best) >= self.settings.stability
            && !self.is_known(&mut experts[members..])
        {
            let model = experts[best[0]].model.clone();
            if experts.len() < members + self.settings.most {
                experts.reserve_exact(1);
                experts.push(Expert::new(model));
            } else {
                experts[members + self.oldest].model = model;
                self.oldest = (self.oldest + 1) % self.settings.most;
            }
        }
        self.recent.clear();
    }

    /// The mean pairwise kappa of the best experts on the recent rows, less their mean error.
    fn stability(&mut self, experts: &mut [Expert], best: &[usize]) -> f64 {
        let rows = self.recent.rows();
        let (mut kappas, mut pairs, mut right) = (0.0, 0.0, 0);
        for (rank, &place) in best.iter().enumerate() {
            experts[place].model.label_rows(rows, &mut self.labels[rank]);
            right += agreement(&self.labels[rank], rows.classes());
            for better in &self.labels[..rank] {
                kappas += kappa(better, &self.labels[rank], &mut self.counts);
                pairs += 1.0;
            }
        }
        kappas / pairs - (1.0 - right as f64 / (best.len() * rows.len()) as f64)
    }

    /// Whether some snapshot labels the recent rows much as the best expert does.
    fn is_known(&mut self, snapshots: &mut [Expert]) -> bool {
        let [best, .., theirs] = &mut self.labels[..] else { return false };
        snapshots.iter_mut().any(|snapshot| {
            snapshot.model.label_rows(self.recent.rows(), theirs);
            kappa(best, theirs, &mut self.counts) >= self.settings.equivalence
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let labels: usize = self.labels.iter().map(vec_bytes).sum();
        labels + vec_bytes(&self.labels) + vec_bytes(&self.counts) + self.recent.heap_bytes()
    }
}
