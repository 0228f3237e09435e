use super::lanes::{Cells, LANES, Lanes};
use super::{FLOORS, GaussianTable, Head};
use crate::moments::MAX_WEIGHT;
use crate::{Moments, Variance};
use serde::{Deserialize, Serialize};
use stream_core::{Error, support::ensure_state};

#[derive(Serialize, Deserialize)]
pub(super) struct SavedTable {
    variance: Variance,
    floor: f64,
    floors: Vec<f64>,
    rows: Vec<SavedRow>,
}

#[derive(Serialize, Deserialize)]
struct SavedRow {
    weight: f64,
    /// The logarithm of a factor on the row's weight and on those of its cells.
    log_fade: f64,
    cells: Vec<Moments>,
}

impl SavedTable {
    pub(super) fn widen(&mut self, columns: usize) {
        self.floors.resize(columns, self.floor);
        self.rows.iter_mut().for_each(|row| row.cells.resize(columns, Moments::new()));
    }

    pub(super) fn build(self) -> GaussianTable {
        let Self { variance, floor, floors, rows } = self;
        let inverses = |floors: &[f64]| {
            Lanes(std::array::from_fn(|lane| floors.get(lane).map_or(1.0, |floor| 1.0 / floor)))
        };
        let ceilings: Vec<Lanes> = floors.chunks(LANES).map(inverses).collect();
        let heads = rows.iter().map(|row| Head { log_fade: row.log_fade, ..Head::EMPTY }).collect();
        let cells = vec![Lanes::default(); rows.len() * Cells::SERIES * ceilings.len()];
        let mut table = GaussianTable { variance, floor, floors, ceilings, heads, cells };
        for (row, saved) in rows.into_iter().enumerate() {
            table.write_row(row, saved.weight, saved.cells.into_iter());
        }
        table
    }
}

impl From<GaussianTable> for SavedTable {
    fn from(table: GaussianTable) -> Self {
        let row = |(row, head): (usize, &Head)| SavedRow {
            weight: head.weight,
            log_fade: head.log_fade,
            cells: (0..table.columns()).map(|column| table.cell(row, column)).collect(),
        };
        let rows = table.heads.iter().enumerate().map(row).collect();
        Self { variance: table.variance, floor: table.floor, floors: table.floors, rows }
    }
}

impl TryFrom<SavedTable> for GaussianTable {
    type Error = Error;

    fn try_from(saved: SavedTable) -> Result<Self, Error> {
        let floors = saved.floors.iter().chain([&saved.floor]).all(|floor| FLOORS.contains(floor));
        ensure_state(floors, "a variance floor is out of range")?;
        for row in &saved.rows {
            ensure_state(row.cells.len() == saved.floors.len(), "a row of a table is incomplete")?;
            let sound =
                (0.0..=MAX_WEIGHT).contains(&row.weight) && (-1e30..=0.0).contains(&row.log_fade);
            ensure_state(sound, "the weight of a row of a table is out of range")?;
        }
        Ok(saved.build())
    }
}
