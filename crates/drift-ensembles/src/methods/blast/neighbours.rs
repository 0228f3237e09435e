//! BLAST's nearest-neighbour vote, over a window scaled by its own range.

use super::{Contender, Settings};
use crate::parts::check_shape;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use stream_core::support::{argmax, ensure_state, vec_bytes};
use stream_core::{Error, Instance, Shape};
use window_knn::{Metric, Ties, Window};

/// The largest value in a sliding window: each value that no later one reaches, with its row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Peak(VecDeque<(u64, f64)>);

impl Peak {
    /// Takes row number `row`, forgets those before `first`, and returns the largest value.
    fn slide(&mut self, first: u64, row: u64, value: f64) -> Option<f64> {
        while self.0.pop_front_if(|(row, _)| *row < first).is_some() {}
        if !value.is_nan() {
            while self.0.pop_back_if(|(_, earlier)| *earlier <= value).is_some() {}
            self.0.push_back((row, value));
        }
        self.0.front().map(|&(_, value)| value)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Neighbours {
    window: Window<f64>,
    /// For each feature, the peaks of its values and of their negatives.
    peaks: Vec<[Peak; 2]>,
    learned: u64,
    #[serde(skip)]
    settings: Settings,
    #[serde(skip)]
    counts: Vec<f64>,
}

fn capacity(shape: &Shape, settings: &Settings) -> usize {
    settings.rows.min(settings.bytes / Window::<f64>::row_bytes(shape.features()))
}

impl Neighbours {
    pub(super) fn new(shape: &Shape, settings: &Settings) -> Self {
        Self {
            window: Window::new(shape, capacity(shape, settings), settings.rows),
            peaks: vec![Default::default(); shape.features()],
            learned: 0,
            settings: settings.clone(),
            counts: Vec::new(),
        }
    }

    pub(super) fn restore(&mut self, shape: &Shape, settings: &Settings) -> Result<(), Error> {
        self.settings = settings.clone();
        check_shape(self.window.shape(), shape)?;
        self.window.set_capacity(capacity(shape, settings));
        ensure_state(self.peaks.len() == shape.features(), "the ranges do not fit the schema")
    }

    pub(super) fn grow(&mut self, shape: &Shape) -> Result<(), Error> {
        self.peaks.resize_with(shape.features(), Default::default);
        self.window.set_capacity(capacity(shape, &self.settings));
        self.window.grow(shape)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let kept: usize = self.peaks.iter().flatten().map(|peak| peak.0.capacity()).sum();
        let peaks = vec_bytes(&self.peaks) + kept * size_of::<(u64, f64)>();
        self.window.heap_bytes() + peaks + vec_bytes(&self.counts)
    }

    /// Counts the classes of the nearest rows and of any tied with the last of them.
    fn count(&mut self, values: &[f64]) -> Option<()> {
        self.window.measure(values, Metric::SquaredEuclidean).ok()?;
        self.counts.clear();
        self.counts.resize(self.window.shape().classes(), 0.0);
        let (wanted, mut asked) = (self.settings.neighbours, self.settings.neighbours + 1);
        loop {
            let found = self.window.nearest(asked, Ties::Older);
            let reach = found.get(wanted - 1).or(found.last())?.distance;
            if found.len() < asked || found.last()?.distance > reach {
                let near = found.iter().take_while(|neighbour| neighbour.distance <= reach);
                near.for_each(|neighbour| self.counts[neighbour.class] += 1.0);
                return Some(());
            }
            asked *= 4;
        }
    }

    fn rescale(&mut self, values: &[f64]) {
        self.learned = self.learned.saturating_add(1);
        let (row, first) =
            (self.learned - 1, self.learned.saturating_sub(self.window.len() as u64));
        for (feature, ([high, low], &value)) in self.peaks.iter_mut().zip(values).enumerate() {
            if self.window.shape().cardinality(feature).is_none() {
                let ends = high.slide(first, row, value).zip(low.slide(first, row, -value));
                let range = ends.map_or(0.0, |(high, negated_low)| high + negated_low);
                self.window.set_scale(
                    feature,
                    if range > 0.0 { 1.0 / range } else { 0.0 },
                    f64::MAX,
                );
            }
        }
    }
}

impl Contender for Neighbours {
    fn step(&mut self, row: Instance<'_>, sums: Option<&mut [f64]>) -> Option<usize> {
        let label = self.count(row.values).and_then(|()| {
            sums.into_iter().flatten().zip(&self.counts).for_each(|(sum, count)| *sum += count);
            argmax(&self.counts)
        });
        if row.lesson().is_some() && self.window.push(row).is_ok() {
            self.rescale(row.values);
        }
        label
    }
}
