use crate::float::LANES;
use crate::search::{Search, Term};
use crate::{Float, saved::SavedWindow};
use serde::{Deserialize, Serialize};
use stats_incremental::Moments;
use std::collections::VecDeque;
use stream_core::support::vec_bytes;
use stream_core::{Error, Instance, Shape};

/// A missing nominal value, which differs from every other.
const NO_CATEGORY: f64 = -1.0;

/// One feature of [`LANES`] rows.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Lanes<T>(pub(crate) [T; LANES]);

/// What a row holds besides its values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) class: usize,
    pub(crate) weight: f64,
    /// How many rows were pushed before it.
    pub(crate) stamp: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Column {
    /// All its values so far, whose mean stands in for a missing one.
    pub(crate) moments: Moments,
    pub(crate) scale: f64,
    pub(crate) cap: f64,
}

/// The latest labelled rows of a stream, laid out for a nearest-neighbour search.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedWindow", into = "SavedWindow", bound = "")]
pub struct Window<T: Float> {
    pub(crate) shape: Shape,
    pub(crate) capacity: usize,
    pub(crate) per_class: usize,
    pub(crate) columns: Vec<Column>,
    /// For each block of rows, each feature in turn.
    pub(crate) cells: Vec<Lanes<T>>,
    pub(crate) slots: Vec<Slot>,
    /// The slots of each class, oldest first.
    queues: Vec<VecDeque<u32>>,
    pub(crate) pushed: u64,
    /// By feature: the latest value, and the stamp since which all rows have had it. A search
    /// skips a feature in which no row differs from the query, as is usual with sparse flags.
    runs: Vec<(f64, u64)>,
    pub(crate) search: Search<T>,
}

impl<T: Float> Window<T> {
    /// The most rows that a window can hold.
    pub const MOST_ROWS: usize = 1 << 24;

    /// An empty window that keeps at most `capacity` rows, and at most `per_class` of one class.
    /// Both are brought within 1 and [`MOST_ROWS`](Self::MOST_ROWS).
    pub fn new(shape: &Shape, capacity: usize, per_class: usize) -> Self {
        let mut window = Self {
            shape: shape.clone(),
            capacity: capacity.clamp(1, Self::MOST_ROWS),
            per_class: per_class.clamp(1, Self::MOST_ROWS),
            columns: Vec::new(),
            cells: Vec::new(),
            slots: Vec::new(),
            queues: Vec::new(),
            pushed: 0,
            runs: Vec::new(),
            search: Search::new(),
        };
        window.add_columns();
        window
    }

    /// What rows are checked against.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// How many rows it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether it holds none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// How many of its rows have this class.
    pub fn class_len(&self, class: usize) -> usize {
        self.queues.get(class).map_or(0, VecDeque::len)
    }

    /// Follows a shape that grew. The rows already held are missing any new feature.
    pub fn grow(&mut self, shape: &Shape) -> Result<(), Error> {
        if !shape.extends(&self.shape) {
            return Err(Error::Schema(
                "a window can only gain features, values and classes".into(),
            ));
        }
        self.shape.clone_from(shape);
        self.add_columns();
        Ok(())
    }

    fn add_columns(&mut self) {
        let (old, new) = (self.columns.len(), self.shape.features());
        if old == new {
            return;
        }
        self.columns.resize(new, Column { moments: Moments::new(), scale: 1.0, cap: T::LIMIT });
        self.runs.resize(new, (f64::NAN, 0));
        let blocks = self.len().div_ceil(LANES);
        let mut cells = Vec::with_capacity(blocks * new);
        for block in 0..blocks {
            cells.extend_from_slice(&self.cells[block * old..][..old]);
            cells.resize((block + 1) * new, Lanes([T::narrow(NO_CATEGORY); LANES]));
        }
        self.cells = cells;
    }

    /// Changes the most rows that it keeps, dropping the oldest if need be.
    pub fn set_capacity(&mut self, capacity: usize) {
        self.capacity = capacity.clamp(1, Self::MOST_ROWS);
        if self.len() > self.capacity {
            *self = SavedWindow::from(self.clone()).build();
        }
    }

    /// Makes a gap in one feature count `scale` times, but for no more than `cap`. At first every
    /// scale is 1 and there is no cap. A feature of scale 0 costs nothing to search.
    ///
    /// Two different nominal values have a gap of 1.
    pub fn set_scale(&mut self, feature: usize, scale: f64, cap: f64) {
        let usable = |x: f64| if x > 1.0 / T::LIMIT { x.min(T::LIMIT) } else { 0.0 };
        if let Some(column) = self.columns.get_mut(feature) {
            (column.scale, column.cap) = (usable(scale), usable(cap));
        }
    }

    /// Checks a row and keeps it, if it has a class and a weight above 0.
    ///
    /// It replaces the oldest row of its class if that class is full, or else the oldest row of
    /// all if the window is.
    pub fn push(&mut self, row: Instance<'_>) -> Result<(), Error> {
        self.shape.check(row)?;
        let Some(class) = row.lesson() else { return Ok(()) };
        let slot = self.claim(class, row.weight);
        let width = self.columns.len();
        for (feature, &value) in row.values.iter().enumerate() {
            let (moments, run) = (&mut self.columns[feature].moments, &mut self.runs[feature]);
            *run = (value, if value == run.0 { run.1 } else { self.pushed - 1 });
            let stored = if self.shape.cardinality(feature).is_some() {
                if value.is_nan() { NO_CATEGORY } else { value }
            } else if value.is_nan() {
                moments.mean()
            } else {
                if moments.weight() == 0.0 {
                    // The rows before the first value had no mean to take.
                    let column = self.cells[feature..].iter_mut().step_by(width);
                    column.for_each(|lanes| lanes.0.fill(T::narrow(value)));
                }
                moments.add(value, 1.0);
                value
            };
            self.cells[slot / LANES * width + feature].0[slot % LANES] = T::narrow(stored);
        }
        Ok(())
    }

    /// Finds the slot for a new row and labels it.
    pub(crate) fn claim(&mut self, class: usize, weight: f64) -> usize {
        if class >= self.queues.len() {
            self.queues.resize(class + 1, VecDeque::new());
        }
        let loser = if self.queues[class].len() >= self.per_class {
            Some(class)
        } else if self.len() >= self.capacity {
            self.oldest().map(|(_, class)| class)
        } else {
            None
        };
        let label = Slot { class, weight, stamp: self.pushed };
        self.pushed += 1;
        let freed = loser.and_then(|class| self.queues[class].pop_front());
        let slot = freed.map_or(self.len(), |slot| slot as usize);
        if slot == self.len() {
            if slot.is_multiple_of(LANES) {
                let cells = self.cells.len() + self.columns.len();
                if cells > self.cells.capacity() {
                    self.cells.reserve_exact(self.columns.len() + self.cells.len() / 4);
                }
                self.cells.resize(cells, Lanes([T::ZERO; LANES]));
            }
            self.slots.push(label);
        }
        self.slots[slot] = label;
        self.queues[class].push_back(slot as u32);
        slot
    }

    /// The bytes that each row of this many features takes.
    pub fn row_bytes(features: usize) -> usize {
        (features + 1) * size_of::<T>() + size_of::<Slot>() + size_of::<u32>()
    }

    /// Bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let queues: usize = self.queues.iter().map(|queue| queue.capacity()).sum();
        let rows = vec_bytes(&self.cells) + vec_bytes(&self.slots) + queues * size_of::<u32>();
        let fixed = self.shape.heap_bytes() + vec_bytes(&self.columns) + vec_bytes(&self.queues);
        rows + fixed + vec_bytes(&self.runs) + self.search.heap_bytes()
    }

    /// Lists the features in which `values` can differ from the rows.
    pub(crate) fn prepare(&mut self, values: &[f64]) {
        let oldest = self.oldest().map_or(0, |(stamp, _)| stamp);
        let Search { plain, nominal, scaled, .. } = &mut self.search;
        for terms in [&mut *plain, nominal, scaled] {
            terms.clear();
            terms.reserve(values.len());
        }
        for (feature, (column, &value)) in self.columns.iter().zip(values).enumerate() {
            let (latest, since) = self.runs[feature];
            if (value == latest && since <= oldest) || value.is_nan() || column.scale == 0.0 {
                continue;
            }
            let [value, scale, cap] =
                [T::narrow(value), T::exactly(column.scale), T::exactly(column.cap)];
            if self.shape.cardinality(feature).is_some() {
                nominal.push(Term {
                    feature,
                    value,
                    scale,
                    cap: if cap < scale { cap } else { scale },
                });
            } else if column.moments.weight() > 0.0 {
                let as_is = column.scale == 1.0 && column.cap == T::LIMIT;
                if as_is { &mut *plain } else { &mut *scaled }.push(Term {
                    feature,
                    value,
                    scale,
                    cap,
                });
            }
        }
    }

    /// The stamp and class of the oldest row.
    fn oldest(&self) -> Option<(u64, usize)> {
        let front = |(class, queue): (usize, &VecDeque<u32>)| {
            Some((self.slots[*queue.front()? as usize].stamp, class))
        };
        self.queues.iter().enumerate().filter_map(front).min()
    }
}
