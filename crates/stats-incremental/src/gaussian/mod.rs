mod lanes;
mod row;
mod saved;
mod score;

use crate::kernels::with_simd;
use crate::{Moments, Variance};
use lanes::{Cells, LANES, Lanes};
pub use row::NumericRow;
use serde::{Deserialize, Serialize};
use stream_core::support::vec_bytes;

/// The floors that a table accepts; others are moved to the nearer end.
const FLOORS: std::ops::RangeInclusive<f64> = 1e-200..=1e200;

/// A normal distribution for each row (a class, or a node of a hierarchy) and each column (a
/// numeric feature): the numeric half of naive Bayes.
///
/// Each cell has a weight of its own, so a missing value is simply not counted. Rows and columns
/// appear as they are used; one that has not been used is empty. A [`NumericRow`] must be at least
/// as wide as the table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "saved::SavedTable", into = "saved::SavedTable")]
pub struct GaussianTable {
    variance: Variance,
    floor: f64,
    floors: Vec<f64>,
    /// The inverses of `floors`. Its length is the stride of `cells`.
    ceilings: Vec<Lanes>,
    heads: Vec<Head>,
    cells: Vec<Lanes>,
}

/// What a row holds besides its cells.
#[derive(Clone, Copy, Debug)]
struct Head {
    weight: f64,
    /// The logarithm of the fading that `weight` and the cells have yet to undergo. Fading moves
    /// neither mean nor variance, so it can wait until the row is next changed.
    log_fade: f64,
    /// Whether every cell has the row's weight, which saves a division per cell.
    complete: bool,
    /// Whether the precisions and the fields below are up to date.
    fresh: bool,
    gaps: bool,
    log_weight: f64,
    log_precision: f64,
}

impl Head {
    const EMPTY: Self = Self {
        weight: 0.0,
        log_fade: 0.0,
        complete: true,
        fresh: false,
        gaps: false,
        log_weight: 0.0,
        log_precision: 0.0,
    };
}

impl GaussianTable {
    /// An empty table. In scoring, no variance is taken to be less than `floor`.
    pub fn new(variance: Variance, floor: f64) -> Self {
        let (floors, ceilings, heads, cells) = Default::default();
        Self { variance, floor: usable_floor(floor), floors, ceilings, heads, cells }
    }

    /// One more than the highest row used.
    #[inline]
    pub fn rows(&self) -> usize {
        self.heads.len()
    }

    /// How many columns there are.
    #[inline]
    pub fn columns(&self) -> usize {
        self.floors.len()
    }

    /// Makes room for at least this many rows and columns.
    #[inline]
    pub fn grow(&mut self, rows: usize, columns: usize) {
        if rows > self.rows() || columns > self.columns() {
            self.enlarge(rows.max(self.rows()), columns.max(self.columns()));
        }
    }

    #[cold]
    fn enlarge(&mut self, rows: usize, columns: usize) {
        if columns > self.columns() {
            let mut saved = saved::SavedTable::from(self.clone());
            saved.widen(columns);
            *self = saved.build();
        }
        self.heads.resize(rows, Head::EMPTY);
        let lanes = rows * Cells::SERIES * self.ceilings.len();
        if lanes > self.cells.capacity() {
            // Doubling would let a large table overshoot its owner's memory limit.
            self.cells.reserve_exact(lanes + lanes / 8 - self.cells.len());
        }
        self.cells.resize(lanes, Lanes::default());
    }

    /// Whether a row has been given any weight. Fading never empties a row.
    #[inline]
    pub fn has_row(&self, row: usize) -> bool {
        self.heads.get(row).is_some_and(|head| head.weight > 0.0)
    }

    /// The weight of a row, whatever values were missing.
    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.heads.get(row).map_or(0.0, |head| match head.log_fade {
            0.0 => head.weight,
            log_fade => head.weight * log_fade.exp(),
        })
    }

    /// The moments of one cell, without the floor.
    pub fn moments(&self, row: usize, column: usize) -> Moments {
        if row >= self.rows() || column >= self.columns() {
            return Moments::new();
        }
        let mut moments = self.cell(row, column);
        if self.heads[row].log_fade != 0.0 {
            // However long ago the row was seen, its mean and variance stay readable.
            moments.fade(self.heads[row].log_fade.exp().max(1e-100));
        }
        moments
    }

    /// The moments of a column over all rows.
    pub fn pooled(&self, column: usize) -> Moments {
        self.pool(0..self.rows(), column)
    }

    fn pool(&self, rows: impl Iterator<Item = usize>, column: usize) -> Moments {
        let mut pooled = Moments::new();
        rows.for_each(|row| pooled.merge(&self.moments(row, column)));
        pooled
    }

    /// Counts `values` in a row. A weight that is not above 0 changes nothing.
    pub fn add(&mut self, row: usize, values: &NumericRow, weight: f64) {
        if weight.is_nan() || weight <= 0.0 {
            return;
        }
        self.grow(row + 1, values.features().len());
        self.open(row);
        if !values.complete {
            self.count_by_cell(row);
        }
        let (head, x) = (&mut self.heads[row], &values.lanes[..]);
        let cells = Cells::of(&mut self.cells, row, self.ceilings.len());
        let (complete, count) = (head.complete, head.weight);
        head.weight += weight;
        with_simd!(simd => if complete {
            cells.add_complete(simd, x, count, weight)
        } else {
            cells.add(simd, x, weight)
        });
    }

    /// Takes back an earlier [`add`](Self::add), as a sliding window does.
    ///
    /// Subtraction loses digits when the values were far from the rest. It then empties the
    /// row and returns `false`, and the values that remain must be added again.
    #[must_use]
    pub fn remove(&mut self, row: usize, values: &NumericRow, weight: f64) -> bool {
        /// A sum that falls below this share of itself has lost too many digits.
        const KEPT: f64 = 1e-4;
        if !self.has_row(row) {
            return false;
        }
        self.open(row);
        self.count_by_cell(row);
        let head = &mut self.heads[row];
        let mut accurate = head.weight - weight > KEPT * head.weight;
        head.weight -= weight;
        let cells = Cells::of(&mut self.cells, row, self.ceilings.len());
        let series = cells.means.iter_mut().zip(cells.squares).zip(cells.counts);
        for (x, ((means, squares), counts)) in values.lanes.iter().zip(series) {
            for lane in (0..LANES).filter(|&lane| !x.0[lane].is_nan()) {
                let (count, gap) = (counts.0[lane], x.0[lane] - means.0[lane]);
                let share = weight / (count - weight);
                let left = squares.0[lane] - gap * gap * (count * share);
                accurate &= (count - weight > KEPT * count) & (left >= KEPT * squares.0[lane]);
                (counts.0[lane], squares.0[lane]) = (count - weight, left);
                means.0[lane] -= gap * share;
            }
        }
        if !accurate {
            self.clear_row(row);
        }
        accurate
    }

    /// Empties a row.
    pub fn clear_row(&mut self, row: usize) {
        if let Some(head) = self.heads.get_mut(row) {
            *head = Head::EMPTY;
            let block = Cells::SERIES * self.ceilings.len();
            self.cells[row * block..][..block].fill(Lanes::default());
        }
    }

    /// Overwrites a row with its weight and the moments of each column.
    fn set_row(&mut self, row: usize, weight: f64, cells: &[Moments]) {
        self.grow(row + 1, cells.len());
        self.clear_row(row);
        if weight > 0.0 {
            let all = cells.iter().copied().chain(std::iter::repeat(Moments::new()));
            self.write_row(row, weight, all);
        }
    }

    /// Multiplies the weight of everything counted so far by `factor`, from 0 to 1. The cost does
    /// not depend on the number of columns.
    pub fn fade(&mut self, factor: f64) {
        let step = usable_factor(factor).ln();
        self.heads.iter_mut().for_each(|head| head.log_fade += step);
    }

    /// Multiplies the weight of everything counted in one row by `factor`, from 0 to 1.
    pub fn fade_row(&mut self, row: usize, factor: f64) {
        if let Some(head) = self.heads.get_mut(row) {
            head.log_fade += usable_factor(factor).ln();
        }
    }

    /// Lowers the weight of a row, and of each of its cells, to at most `limit`. Means and
    /// variances stay as they are.
    pub fn limit_row(&mut self, row: usize, limit: f64) {
        if !(limit > 0.0 && self.weight(row) > limit) {
            return;
        }
        self.open(row);
        let (head, variance) = (&mut self.heads[row], self.variance);
        let cells = Cells::of(&mut self.cells, row, self.ceilings.len());
        let kept = |count: f64| variance.divisor(limit) / variance.divisor(count.max(limit));
        let squares = cells.squares.iter_mut().flat_map(|lanes| &mut lanes.0);
        let flushed = |square: f64| if square >= 1e-250 { square } else { 0.0 };
        if head.complete {
            let kept = kept(head.weight);
            squares.for_each(|square| *square = flushed(*square * kept));
        } else {
            for (square, count) in squares.zip(cells.counts.iter_mut().flat_map(|l| &mut l.0)) {
                *square = flushed(*square * kept(*count));
                *count = count.min(limit);
            }
        }
        for mean in cells.means.iter_mut().flat_map(|lanes| &mut lanes.0) {
            *mean = if mean.abs() >= 1e-120 { *mean } else { 0.0 };
        }
        head.weight = head.weight.min(limit);
    }

    /// Counts everything in `other`, row by row.
    pub fn merge(&mut self, other: &Self) {
        (0..other.rows()).for_each(|row| self.merge_row(row, other, row));
    }

    /// Counts in `row` everything in the row `source` of `other`.
    pub fn merge_row(&mut self, row: usize, other: &Self, source: usize) {
        if !other.has_row(source) {
            return;
        }
        let merged = |column| {
            let mut cell = self.moments(row, column);
            cell.merge(&other.moments(source, column));
            cell
        };
        let cells: Vec<_> = (0..self.columns().max(other.columns())).map(merged).collect();
        let weight = self.weight(row) + other.weight(source);
        self.set_row(row, weight.max(f64::MIN_POSITIVE), &cells);
    }

    /// Bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        let per_column = vec_bytes(&self.floors) + vec_bytes(&self.ceilings);
        per_column + vec_bytes(&self.heads) + vec_bytes(&self.cells)
    }

    /// The bytes that each row of a table with this many columns takes.
    pub fn row_bytes(columns: usize) -> usize {
        size_of::<Head>() + columns.div_ceil(LANES) * Cells::SERIES * size_of::<Lanes>()
    }

    /// Readies a row for a change: applies the fading that is due and drops the cache.
    #[inline]
    fn open(&mut self, row: usize) {
        self.heads[row].fresh = false;
        if self.heads[row].log_fade != 0.0 {
            self.apply_fading(row);
        }
    }

    fn apply_fading(&mut self, row: usize) {
        let head = &mut self.heads[row];
        let factor = std::mem::take(&mut head.log_fade).exp();
        head.weight *= factor;
        // What is left is far below the rounding error of the next value to be counted.
        if factor < 1e-30 || head.weight < 1e-150 {
            return self.clear_row(row);
        }
        let (cells, complete) =
            (Cells::of(&mut self.cells, row, self.ceilings.len()), head.complete);
        with_simd!(simd => cells.fade(simd, factor, complete));
    }

    /// Gives each cell of a complete row a weight of its own.
    fn count_by_cell(&mut self, row: usize) {
        let head = &mut self.heads[row];
        if std::mem::take(&mut head.complete) {
            let cells = Cells::of(&mut self.cells, row, self.ceilings.len());
            cells.counts.fill(Lanes([head.weight; LANES]));
        }
    }

    /// A cell as it is stored, before any fading that is due.
    fn cell(&self, row: usize, column: usize) -> Moments {
        let (head, stride) = (&self.heads[row], self.ceilings.len());
        let at = |series: usize| {
            self.cells[(row * Cells::SERIES + series) * stride + column / LANES].0[column % LANES]
        };
        let weight = if head.complete { head.weight } else { at(3) };
        Moments { weight, mean: at(0), squares: at(2) }
    }

    /// Fills an empty row.
    fn write_row(&mut self, row: usize, weight: f64, moments: impl Iterator<Item = Moments>) {
        let head = &mut self.heads[row];
        head.weight = weight;
        let cells = Cells::of(&mut self.cells, row, self.ceilings.len());
        cells.counts.fill(Lanes([weight; LANES]));
        for (column, cell) in moments.take(self.floors.len()).enumerate() {
            let (block, lane) = (column / LANES, column % LANES);
            cells.means[block].0[lane] = cell.mean;
            cells.squares[block].0[lane] = cell.squares;
            cells.counts[block].0[lane] = cell.weight;
            head.complete &= cell.weight == weight;
        }
    }
}

fn usable_floor(floor: f64) -> f64 {
    floor.max(*FLOORS.start()).min(*FLOORS.end())
}

pub(crate) fn usable_factor(factor: f64) -> f64 {
    if factor < 1.0 { factor.max(1e-100) } else { 1.0 }
}
