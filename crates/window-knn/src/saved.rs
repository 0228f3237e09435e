use crate::float::LANES;
use crate::window::Column;
use crate::{Float, Window};
use serde::{Deserialize, Serialize};
use stream_core::{Error, Shape, limits, support::ensure_state};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWindow {
    shape: Shape,
    capacity: usize,
    per_class: usize,
    columns: Vec<Column>,
    /// Oldest first.
    rows: Vec<SavedRow>,
}

#[derive(Serialize, Deserialize)]
struct SavedRow {
    class: usize,
    weight: f64,
    /// How many rows were pushed before it.
    stamp: u64,
    values: Vec<f64>,
}

impl SavedWindow {
    pub(crate) fn build<T: Float>(self) -> Window<T> {
        let mut window = Window::new(&self.shape, self.capacity, self.per_class);
        window.columns = self.columns;
        for row in self.rows {
            window.pushed = row.stamp;
            let slot = window.claim(row.class, row.weight);
            let block = &mut window.cells[slot / LANES * row.values.len()..];
            for (lanes, value) in block.iter_mut().zip(row.values) {
                lanes.0[slot % LANES] = T::narrow(value);
            }
        }
        window
    }
}

impl<T: Float> From<Window<T>> for SavedWindow {
    fn from(Window { shape, capacity, per_class, columns, cells, slots, .. }: Window<T>) -> Self {
        let rows = slots.iter().enumerate().map(|(place, slot)| {
            let block = &cells[place / LANES * columns.len()..][..columns.len()];
            let values = block.iter().map(|lanes| lanes.0[place % LANES].into()).collect();
            SavedRow { class: slot.class, weight: slot.weight, stamp: slot.stamp, values }
        });
        let mut rows: Vec<SavedRow> = rows.collect();
        rows.sort_by_key(|row| row.stamp);
        Self { shape, capacity, per_class, columns, rows }
    }
}

impl<T: Float> TryFrom<SavedWindow> for Window<T> {
    type Error = Error;

    fn try_from(saved: SavedWindow) -> Result<Self, Error> {
        let (width, usable) = (saved.shape.features(), 0.0..=T::LIMIT);
        let column =
            |column: &Column| usable.contains(&column.scale) && usable.contains(&column.cap);
        let fits = saved.columns.len() == width && saved.columns.iter().all(column);
        ensure_state(fits, "the columns of a window do not fit its features")?;
        let sound = |row: &SavedRow| {
            row.class < saved.shape.classes()
                && (row.weight > 0.0 && row.weight <= limits::WEIGHT)
                && row.stamp < 1 << 62
                && row.values.len() == width
                && row.values.iter().all(|value| value.is_finite())
        };
        ensure_state(saved.rows.iter().all(sound), "a row of a window is damaged")?;
        let ordered = saved.rows.is_sorted_by(|a, b| a.stamp < b.stamp);
        ensure_state(ordered, "the rows of a window are out of order")?;
        Ok(saved.build())
    }
}
