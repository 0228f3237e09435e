use crate::float::{Gap, LANES};
use crate::window::{Lanes, Slot};
use crate::{Float, Window};
use stats_incremental::kernels::{fearless_simd::Simd, with_simd};
use stream_core::{Error, support::vec_bytes};

/// How the gaps in the features add up to a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The sum of the gaps.
    Manhattan,
    /// The sum of their squares, which orders rows as the Euclidean distance does.
    SquaredEuclidean,
}

/// Which of two equally distant rows is the nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ties {
    /// The one pushed first.
    Older,
    /// The one pushed last.
    Newer,
}

/// A row that a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its distance from the query.
    pub distance: f64,
    /// Its class.
    pub class: usize,
    /// Its weight.
    pub weight: f64,
    /// How many rows were pushed after it.
    pub age: u64,
}

/// One feature of a query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term<T> {
    pub(crate) feature: usize,
    pub(crate) value: T,
    pub(crate) scale: T,
    pub(crate) cap: T,
}

/// Working memory.
#[derive(Clone, Debug)]
pub(crate) struct Search<T> {
    /// Numbers with neither scale nor cap, nominal values and other numbers. Each has its own loop.
    pub(crate) plain: Vec<Term<T>>,
    pub(crate) nominal: Vec<Term<T>>,
    pub(crate) scaled: Vec<Term<T>>,
    /// Infinite for a slot that is empty or excluded.
    distances: Vec<Lanes<T>>,
    found: Vec<Neighbour>,
}

impl<T> Search<T> {
    pub(crate) fn new() -> Self {
        let (plain, nominal, scaled, distances, found) = Default::default();
        Self { plain, nominal, scaled, distances, found }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.plain)
            + vec_bytes(&self.nominal)
            + vec_bytes(&self.scaled)
            + vec_bytes(&self.distances)
            + vec_bytes(&self.found)
    }
}

impl<T: Float> Window<T> {
    /// Measures the distance from `values` to every row, for [`nearest`](Self::nearest) to choose
    /// from. A missing value is left out of every distance.
    pub fn measure(&mut self, values: &[f64], metric: Metric) -> Result<(), Error> {
        self.shape.check_values(values)?;
        self.prepare(values);
        let (rows, width) = (self.len(), self.columns.len());
        let search = &mut self.search;
        search.distances.resize(rows.div_ceil(LANES), Lanes([T::ZERO; LANES]));
        let cells = &self.cells[..];
        with_simd!(simd => match metric {
            Metric::Manhattan => search.sum_gaps(simd, cells, width, false),
            Metric::SquaredEuclidean => search.sum_gaps(simd, cells, width, true),
        });
        if let Some(last) = search.distances.get_mut(rows / LANES) {
            last.0[rows % LANES..].fill(T::INFINITY);
        }
        Ok(())
    }

    /// Leaves the rows of other classes out of the search, until the next
    /// [`measure`](Self::measure).
    pub fn restrict(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let distances = self.search.distances.iter_mut().flat_map(|lanes| &mut lanes.0);
        for (distance, slot) in distances.zip(&self.slots) {
            if *distance < T::INFINITY && !keep(slot.class) {
                *distance = T::INFINITY;
            }
        }
    }

    /// The `k` rows nearest to the values last [measured](Self::measure), nearest first, or all
    /// the rows if there are fewer. Measure again after a [`push`](Self::push).
    pub fn nearest(&mut self, k: usize, ties: Ties) -> &[Neighbour] {
        let Search { distances, found, .. } = &mut self.search;
        let (slots, pushed, k) = (&self.slots, self.pushed, k.min(self.slots.len()));
        found.clear();
        found.reserve(k);
        let order = |age: u64| if ties == Ties::Older { !age } else { age };
        with_simd!(simd => {
            let mut bound = T::bound(simd, distances.iter().map(|lanes| &lanes.0), k);
            for (lanes, slots) in distances.iter().zip(slots.chunks(LANES)) {
                let mut close = T::within(simd, &lanes.0, bound);
                while close != 0 {
                    let lane = close.trailing_zeros() as usize;
                    close &= close - 1;
                    let (distance, Slot { class, weight, stamp }) = (lanes.0[lane].into(), slots[lane]);
                    let age = pushed - stamp - 1;
                    insert(found, k, Neighbour { distance, class, weight, age }, order);
                }
                if let Some(last) = found.last().filter(|_| found.len() == k) {
                    bound = T::exactly(last.distance);
                }
            }
        });
        found
    }
}

impl<T: Float> Search<T> {
    #[inline(always)]
    fn sum_gaps<S: Simd>(&mut self, simd: S, cells: &[Lanes<T>], width: usize, squared: bool) {
        for (block, out) in self.distances.iter_mut().enumerate() {
            let (block, mut sums) = (&cells[block * width..][..width], [T::ZERO; LANES]);
            for &Term { feature, value, .. } in &self.plain {
                T::add_gaps(simd, &mut sums, &block[feature].0, value, Gap::Plain, squared);
            }
            for &Term { feature, value, cap, .. } in &self.nominal {
                T::add_gaps(simd, &mut sums, &block[feature].0, value, Gap::Nominal(cap), squared);
            }
            for &Term { feature, value, scale, cap } in &self.scaled {
                T::add_gaps(
                    simd,
                    &mut sums,
                    &block[feature].0,
                    value,
                    Gap::Scaled(scale, cap),
                    squared,
                );
            }
            out.0 = sums;
        }
    }
}

/// Puts a row in its place among the `k` nearest so far.
#[inline(always)]
fn insert(found: &mut Vec<Neighbour>, k: usize, row: Neighbour, order: impl Fn(u64) -> u64) {
    // Distances are not negative, so their bits sort as they do.
    let key =
        |row: &Neighbour| u128::from(row.distance.to_bits()) << 64 | u128::from(order(row.age));
    let mut place = found.len();
    if place < k {
        found.push(row);
    } else if found.last().is_some_and(|last| key(&row) < key(last)) {
        place -= 1;
    } else {
        return;
    }
    while place > 0 && key(&row) < key(&found[place - 1]) {
        found[place] = found[place - 1];
        place -= 1;
    }
    found[place] = row;
}
