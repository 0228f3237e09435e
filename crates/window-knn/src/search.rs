use crate::window::{LANES, Lanes};
use crate::{Float, Window};
use stats_incremental::kernels::vectorise;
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
        vectorise(
            #[inline(always)]
            || match metric {
                Metric::Manhattan => search.sum_gaps(cells, width, |gap| gap),
                Metric::SquaredEuclidean => {
                    search.sum_gaps(cells, width, |gap| gap * gap);
                }
            },
        );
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
        vectorise(
            #[inline(always)]
            || {
                let mut bound = bound(distances, k);
                for (lanes, slots) in distances.iter().zip(slots.chunks(LANES)) {
                    let mut close = 0_u32;
                    for lane in 0..LANES {
                        close |= u32::from(lanes.0[lane] <= bound) << lane;
                    }
                    while close != 0 {
                        let lane = close.trailing_zeros() as usize;
                        close &= close - 1;
                        let (distance, slot) = (lanes.0[lane].into(), &slots[lane]);
                        let (class, weight, age) =
                            (slot.class, slot.weight, pushed - slot.stamp - 1);
                        insert(found, k, Neighbour { distance, class, weight, age }, order);
                    }
                    if let Some(last) = found.last().filter(|_| found.len() == k) {
                        bound = T::exactly(last.distance);
                    }
                }
            },
        );
        found
    }
}

impl<T: Float> Search<T> {
    #[inline(always)]
    fn sum_gaps(&mut self, cells: &[Lanes<T>], width: usize, power: impl Fn(T) -> T) {
        for (block, out) in self.distances.iter_mut().enumerate() {
            let (block, mut sums) = (&cells[block * width..][..width], [T::ZERO; LANES]);
            add_terms(&mut sums, block, &self.plain, |cell, term| {
                power((cell - term.value).magnitude())
            });
            add_terms(&mut sums, block, &self.nominal, |cell, term| {
                if cell == term.value { T::ZERO } else { power(term.cap) }
            });
            add_terms(&mut sums, block, &self.scaled, |cell, term| {
                power(((cell - term.value).magnitude() * term.scale).least(term.cap))
            });
            out.0 = sums;
        }
    }
}

#[inline(always)]
fn add_terms<T: Float>(
    sums: &mut [T; LANES],
    block: &[Lanes<T>],
    terms: &[Term<T>],
    gap: impl Fn(T, Term<T>) -> T,
) {
    for &term in terms {
        for (sum, &cell) in sums.iter_mut().zip(&block[term.feature].0) {
            *sum = *sum + gap(cell, term);
        }
    }
}

/// A finite distance within which the `k` nearest rows lie, and usually few others: the `k`-th
/// least of the least distances in each lane.
#[inline(always)]
fn bound<T: Float>(distances: &[Lanes<T>], k: usize) -> T {
    let mut minima = [T::INFINITY; LANES];
    for lanes in distances {
        for (least, &distance) in minima.iter_mut().zip(&lanes.0) {
            *least = distance.least(*least);
        }
    }
    // Ranking every lane against every other takes no branch, so it beats a selection.
    let mut ranks = [0_u32; LANES];
    for other in minima {
        for (rank, &least) in ranks.iter_mut().zip(&minima) {
            *rank += u32::from(other <= least);
        }
    }
    for (least, &rank) in minima.iter_mut().zip(&ranks) {
        *least = if rank >= k as u32 { *least } else { T::INFINITY };
    }
    let mut half = LANES / 2;
    while half > 0 {
        for lane in 0..half {
            minima[lane] = minima[lane].least(minima[lane + half]);
        }
        half /= 2;
    }
    minima[0].least(T::MAX)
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
