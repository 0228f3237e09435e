//! The rows of the kernel matrix that the solver used last.

use crate::Points;
use crate::points::LANES;

/// Kernel rows, computed on demand. When it is full, the least recently used one gives way.
pub(crate) struct KernelCache<'a> {
    points: &'a Points,
    gamma: f64,
    capacity: usize,
    slots: Vec<Slot>,
    slot_of: Vec<Option<usize>>,
    clock: u64,
    query: Vec<f64>,
}

struct Slot {
    point: usize,
    used: u64,
    row: Vec<f64>,
}

impl<'a> KernelCache<'a> {
    /// It holds at least the two rows of a working set, however few the `bytes`.
    pub(crate) fn new(points: &'a Points, gamma: f64, bytes: usize) -> Self {
        let row_bytes = points.len().max(1).next_multiple_of(LANES) * size_of::<f64>();
        let (capacity, slot_of) = ((bytes / row_bytes).max(2), vec![None; points.len()]);
        Self { points, gamma, capacity, slots: Vec::new(), slot_of, clock: 0, query: Vec::new() }
    }

    /// The kernel between `point` and every point, padded to whole blocks.
    pub(crate) fn row(&mut self, point: usize) -> &[f64] {
        let slot = self.load(point);
        &self.slots[slot].row
    }

    pub(crate) fn pair(&mut self, first: usize, second: usize) -> (&[f64], &[f64]) {
        let (first, second) = (self.load(first), self.load(second));
        (&self.slots[first].row, &self.slots[second].row)
    }

    fn load(&mut self, point: usize) -> usize {
        let slot = self.slot_of[point].unwrap_or_else(|| self.compute(point));
        self.clock += 1;
        self.slots[slot].used = self.clock;
        slot
    }

    fn compute(&mut self, point: usize) -> usize {
        let mut slot = self.slots.len();
        if slot < self.capacity {
            let row = vec![0.0; self.points.len().next_multiple_of(LANES)];
            self.slots.push(Slot { point, used: 0, row });
        } else {
            slot = (0..slot).min_by_key(|&slot| self.slots[slot].used).unwrap_or(0);
            self.slot_of[self.slots[slot].point] = None;
            self.slots[slot].point = point;
        }
        self.slot_of[point] = Some(slot);
        self.query.clear();
        self.query.extend(self.points.coordinates(point));
        self.points.kernel_row(self.gamma, &self.query, &mut self.slots[slot].row);
        slot
    }
}
