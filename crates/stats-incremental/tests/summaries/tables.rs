use crate::{agrees, close, config, recoded, two_pass};
use proptest::prelude::*;
use stats_incremental::stream_core::{Schema, Shape};
use stats_incremental::{GaussianTable, NominalTable, NumericRow, Variance};

const WIDTH: usize = 6;
const FLOOR: f64 = 1e-3;

/// Values, row of the table and weight.
type Entry = (Vec<f64>, usize, f64);

fn entries() -> impl Strategy<Value = Vec<Entry>> {
    let value = prop_oneof![12 => -10.0..10.0, 1 => Just(f64::NAN)];
    prop::collection::vec((prop::collection::vec(value, WIDTH), 0..3_usize, 0.5..3.0), 1..40)
}

fn numeric_row(values: &[f64]) -> NumericRow {
    let mut row = NumericRow::new(&Shape::of(&Schema::numeric(values.len(), 0).unwrap()));
    row.set(values);
    row
}

fn filled(entries: &[Entry]) -> GaussianTable {
    let mut table = GaussianTable::new(Variance::Population, FLOOR);
    for (values, row, weight) in entries {
        table.add(*row, &numeric_row(values), *weight);
    }
    table
}

fn cell(entries: &[Entry], row: Option<usize>, column: usize) -> [f64; 3] {
    let own = entries.iter().filter(move |entry| row.is_none_or(|row| entry.1 == row));
    two_pass(own.map(|entry| (entry.0[column], entry.2)))
}

fn holds(table: &GaussianTable, entries: &[Entry]) -> bool {
    (0..3).all(|row| (0..WIDTH).all(|c| agrees(table.moments(row, c), cell(entries, Some(row), c))))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn scores_are_log_weight_plus_log_density(entries in entries(), query in entries()) {
        let (mut table, x, mut scores) = (filled(&entries), &query[0].0, Vec::new());
        table.scores(&numeric_row(x), &mut scores);
        for (row, &score) in scores.iter().enumerate() {
            let mut expected = entries.iter().filter(|e| e.1 == row).map(|e| e.2).sum::<f64>().ln();
            for column in (0..WIDTH).filter(|&column| !x[column].is_nan()) {
                let sources = [Some(row), None].map(|row| cell(&entries, row, column));
                if let Some([_, mean, variance]) = sources.into_iter().find(|cell| cell[0] > 0.0) {
                    let variance = variance.max(FLOOR);
                    let distance = (x[column] - mean).powi(2) / variance;
                    expected -= 0.5 * ((std::f64::consts::TAU * variance).ln() + distance);
                }
            }
            prop_assert!(score == expected || close(score, expected), "{score} for {expected}");
        }
        let mut again = Vec::new();
        recoded::<_, GaussianTable>(&table).unwrap().scores(&numeric_row(x), &mut again);
        prop_assert_eq!(scores, again);
    }

    #[test]
    fn fading_and_merging_reweigh_the_values(mut early in entries(), late in entries()) {
        let mut table = filled(&early);
        table.fade(0.5);
        table.fade_row(1, 0.25);
        table.merge(&filled(&late));
        early.iter_mut().for_each(|entry| entry.2 *= if entry.1 == 1 { 0.125 } else { 0.5 });
        prop_assert!(holds(&table, &[early, late].concat()));
    }

    #[test]
    fn a_removal_is_exact_or_empties_the_row(entries in entries()) {
        let (mut table, (values, row, weight)) = (filled(&entries), &entries[0]);
        if table.remove(*row, &numeric_row(values), *weight) {
            prop_assert!(holds(&table, &entries[1..]));
        } else {
            prop_assert!(!table.has_row(*row));
        }
    }
}

#[test]
fn thousands_of_extreme_features_keep_a_finite_score() {
    let (mut table, mut scores) = (GaussianTable::new(Variance::Sample, 1e-9), Vec::new());
    for (row, value) in [(0, 1e100), (0, -1e100), (1, 0.0)] {
        table.add(row, &numeric_row(&[value; 3000]), 1.0);
    }
    table.scores(&numeric_row(&[1e100; 3000]), &mut scores);
    let density = -0.5 * ((std::f64::consts::TAU * 2e200).ln() + 0.5);
    assert!(close(scores[0], 2_f64.ln() + 3000.0 * density));
    assert!(scores[1].is_finite() && scores[1] < scores[0]);
}

#[test]
fn nominal_counts_are_smoothed_over_the_values_seen() {
    let mut schema = Schema::numeric(1, 0).unwrap();
    schema.add_nominal("soil").unwrap();
    for value in ["clay", "sand", "peat"] {
        schema.add_value(1, value).unwrap();
    }
    let mut table = NominalTable::new(&Shape::of(&schema));
    for (row, value, weight) in [(0, 0.0, 3.0), (0, 1.0, 1.0), (1, 1.0, 2.0), (1, f64::NAN, 9.0)] {
        table.add(row, &[0.5, value], weight);
    }
    table.add_known(0, &[0.5, 2.0], 1.0);
    let chance = |table: &NominalTable, row, value| table.log_likelihood(row, &[0.0, value]).exp();
    for (row, value, expected) in
        [(0, 0.0, 4.0 / 6.0), (1, 0.0, 0.25), (0, 2.0, 1.0), (1, f64::NAN, 1.0)]
    {
        assert!(close(chance(&table, row, value), expected), "{row}, {value}");
    }
    let copy: NominalTable = recoded(&table).unwrap();
    table.fade(0.5);
    table.merge(&copy);
    table.remove(0, &[0.5, 0.0], 1.0);
    assert!(close(table.weight(0, 1, 0), 3.5) && close(chance(&table, 0, 0.0), 4.5 / 7.0));
}
