//! Making room in a leaf for features, classes and nominal values as they appear.

use super::lanes::{NONE, Quad};
use super::{Density, Group, Leaf, Moments, NominalBlock, Scratch, Totals};
use stream_core::Shape;

/// Appends copies of `value` without leaving spare capacity, which thousands of leaves would waste.
fn append<T: Clone>(vector: &mut Vec<T>, count: usize, value: T) {
    vector.reserve_exact(count);
    vector.resize(vector.len() + count, value);
}

impl Leaf {
    /// The bytes that [`admit`](Self::admit) would add.
    pub(crate) fn class_bytes(&self, class: usize) -> usize {
        (class + 1).saturating_sub(self.weights.len()) * (size_of::<f64>() + size_of::<u32>())
    }

    /// Makes room for the weight of a class.
    pub(crate) fn admit(&mut self, class: usize) {
        if class >= self.weights.len() {
            self.weights.resize(class + 1, 0.0);
            self.slot_of.resize(class + 1, NONE);
        }
    }

    /// Chooses the features, given in ascending order, of a leaf that has no slots yet.
    pub(crate) fn choose_features(&mut self, shape: &Shape, features: &[usize]) {
        let is_nominal = |feature: usize| shape.cardinality(feature).is_some();
        let nominal = features.iter().filter(|&&feature| is_nominal(feature)).count();
        append(&mut self.numeric, (features.len() - nominal).div_ceil(4), [NONE; 4]);
        let empty = NominalBlock { offset: Quad::all(1.0), width: Quad::ZERO, features: [NONE; 4] };
        append(&mut self.nominal, nominal.div_ceil(4), empty);
        self.cells = usize::from(nominal > 0);
        let (mut numeric, mut nominal) = (0, 0);
        for &feature in features {
            if is_nominal(feature) {
                self.nominal[nominal / 4].features[nominal % 4] = feature as u32;
                nominal += 1;
            } else {
                self.numeric[numeric / 4][numeric % 4] = feature as u32;
                numeric += 1;
            }
        }
    }

    /// An upper bound on the bytes that choosing this many features and adding a slot take.
    pub(crate) fn opening_bytes(features: usize) -> usize {
        let per_block = size_of::<[Density; 2]>() + size_of::<Moments>() + size_of::<[u32; 4]>();
        (features.div_ceil(4) + 1) * per_block + size_of::<Group>() + size_of::<Quad>()
    }

    /// The bytes that [`add_slot`](Self::add_slot) would add.
    pub(crate) fn slot_bytes(&self) -> usize {
        let pair = self.numeric.len() * size_of::<[Density; 2]>();
        let group = size_of::<Group>() + self.cells * size_of::<Quad>();
        self.numeric.len() * size_of::<Moments>()
            + self.nominal.len() * size_of::<Totals>()
            + if self.slots.is_multiple_of(2) { pair } else { 0 }
            + if self.slots.is_multiple_of(4) { group } else { 0 }
    }

    /// Gives an admitted class the next slot.
    pub(crate) fn add_slot(&mut self, class: usize) -> usize {
        let slot = self.slots;
        let blank = Moments {
            weight: Quad::ZERO,
            squares: Quad::ZERO,
            min: Quad::all(f64::INFINITY),
            max: Quad::all(f64::NEG_INFINITY),
        };
        append(&mut self.moments, self.numeric.len(), blank);
        append(&mut self.totals, self.nominal.len(), Totals::default());
        if slot.is_multiple_of(2) {
            append(&mut self.densities, self.numeric.len(), Default::default());
        }
        if slot.is_multiple_of(4) {
            append(&mut self.groups, 1, Group::UNUSED);
            append(&mut self.counts, self.cells, Quad::ZERO);
        }
        self.groups[slot / 4].class[slot % 4] = class as u32;
        self.slot_of[class] = slot as u32;
        self.slots += 1;
        slot
    }

    /// Gives cells to the nominal values of the gathered row, if that takes at most `room` bytes.
    pub(crate) fn widen_for(&mut self, row: &Scratch, room: usize) -> bool {
        let wanted = |block: usize, lane: usize| row.nominal[block].value.0[lane] + 1.0;
        self.widen(wanted, room)
    }

    /// Widens the nominal features to at least `wanted(block, lane)` values each.
    pub(super) fn widen(&mut self, wanted: impl Fn(usize, usize) -> f64, room: usize) -> bool {
        let extra = |block: usize, lane: usize, width: f64| {
            // The cast makes NaN and negative numbers 0.
            (wanted(block, lane) - width) as u32 as usize
        };
        let mut added = 0;
        for (place, block) in self.nominal.iter().enumerate() {
            added += (0..4).map(|lane| extra(place, lane, block.width.0[lane])).sum::<usize>();
        }
        let (before, after, groups) = (self.cells, self.cells + added, self.groups.len());
        if added.saturating_mul(groups * size_of::<Quad>()) > room {
            return false;
        }
        if self.counts.capacity() < groups * after {
            // Values tend to arrive one at a time, so leave a little spare.
            self.counts.reserve_exact(groups * (added + after / 4));
        }
        self.counts.resize(groups * after, Quad::ZERO);
        self.cells = after;

        // From the back, move each run of cells up by the number inserted before it.
        for group in (0..groups).rev() {
            let (mut end, mut shift) = ((group + 1) * before, (group + 1) * added);
            for (place, block) in self.nominal.iter().enumerate().rev() {
                for lane in (0..4).rev() {
                    let extra = extra(place, lane, block.width.0[lane]);
                    if extra > 0 {
                        let start =
                            group * before + (block.offset.0[lane] + block.width.0[lane]) as usize;
                        self.counts.copy_within(start..end, start + shift);
                        self.counts[start + shift - extra..start + shift].fill(Quad::ZERO);
                        (end, shift) = (start, shift - extra);
                    }
                }
            }
            self.counts.copy_within(group * before..end, group * after);
        }
        let mut offset = 1.0;
        for (place, block) in self.nominal.iter_mut().enumerate() {
            for lane in 0..4 {
                block.width.0[lane] += extra(place, lane, block.width.0[lane]) as f64;
                block.offset.0[lane] = offset;
                offset += block.width.0[lane];
            }
        }
        true
    }
}
