use super::{Covariance, SavedCovariance};
use stream_core::Merge;

/// Correlated rows far from the origin, and weights that include 0.
fn sample(seed: u64, rows: usize, width: usize, missing: f64) -> (Vec<f64>, Vec<f64>) {
    let mut state = seed;
    let mut uniform = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    let (mut values, mut weights) = (Vec::new(), Vec::new());
    for _ in 0..rows {
        let common = uniform();
        for feature in 0..width {
            let value = 1e5 + common * (feature as f64 - 2.0) + uniform();
            values.push(if uniform() < missing { f64::NAN } else { value });
        }
        weights.push((uniform() * 4.0).floor() + (seed % 2) as f64 / 2.0);
    }
    (values, weights)
}

/// Holds a summary to the two-pass textbook formulas.
fn assert_textbook(summary: &Covariance, values: &[f64], weights: &[f64]) {
    let width = summary.features();
    for (a, b) in (0..width * width).map(|place| (place / width, place % width)) {
        let rows = values.chunks(width).zip(weights).map(|(row, &w)| (row[a], row[b], w));
        let rows: Vec<_> = rows.filter(|(x, y, _)| !(x + y).is_nan()).collect();
        let total: f64 = rows.iter().map(|row| row.2).sum();
        let average = |term: &dyn Fn(f64, f64) -> f64| {
            rows.iter().map(|&(x, y, w)| w * term(x, y)).sum::<f64>() / total
        };
        let (mx, my) = (average(&|x, _| x), average(&|_, y| y));
        let covariance = average(&|x, y| (x - mx) * (y - my));
        let scale = average(&|x, _| (x - mx).powi(2)) * average(&|_, y| (y - my).powi(2));
        assert_eq!(summary.weight(a, b), total);
        assert!(
            (summary.covariance(a, b).unwrap() - covariance).abs() < 1e-8,
            "covariance of {a} and {b}"
        );
        assert!((summary.correlation(a, b).unwrap() - covariance / scale.sqrt()).abs() < 1e-8);
        assert!(a != b || (summary.mean(a).unwrap() - mx).abs() < 1e-8);
    }
}

#[test]
fn rows_blocks_and_merges_match_the_textbook() {
    for seed in 0..12 {
        let (width, missing) = (1 + seed as usize, [0.0, 0.02, 0.4][seed as usize % 3]);
        let (values, weights) = sample(seed, 700, width, missing);
        let [mut by_row, mut by_block, mut left, mut right] =
            [(); 4].map(|()| Covariance::new(width).unwrap());
        values.chunks(width).zip(&weights).for_each(|(row, &w)| by_row.add(row, w).unwrap());
        by_block.add_block(&values, &weights).unwrap();
        left.add_block(&values[..3 * width], &weights[..3]).unwrap();
        right.add_block(&values[3 * width..], &weights[3..]).unwrap();
        left.merge(&right).unwrap();
        let loaded = Covariance::try_from(SavedCovariance::from(left.clone())).unwrap();
        assert_eq!(loaded.covariance(0, width - 1), left.covariance(0, width - 1));
        for summary in [by_row, by_block, left, loaded] {
            assert_textbook(&summary, &values, &weights);
        }
    }
}

#[test]
fn fading_and_growing_restate_the_earlier_rows() {
    let ((early, early_weights), (late, late_weights)) =
        (sample(1, 50, 2, 0.1), sample(2, 50, 3, 0.1));
    let mut summary = Covariance::new(2).unwrap();
    summary.add_block(&early, &early_weights).unwrap();
    summary.fade(0.25).unwrap();
    summary.grow(3).unwrap();
    summary.add_block(&late, &late_weights).unwrap();
    let values: Vec<_> = early.chunks(2).flat_map(|r| [r[0], r[1], f64::NAN]).chain(late).collect();
    let weights: Vec<_> = early_weights.iter().map(|w| w * 0.25).chain(late_weights).collect();
    assert_textbook(&summary, &values, &weights);
}

#[test]
fn constant_absent_and_huge_features() {
    let values: Vec<_> =
        (0..30).flat_map(|i| [0.1, f64::from(i % 3 - 1) * 1e100, f64::from(i % 3)]).collect();
    let mut summary = Covariance::new(3).unwrap();
    assert_eq!((summary.mean(0), summary.covariance(0, 1)), (None, None));
    summary.add_block(&values, &[1e12; 30]).unwrap();
    assert_eq!((summary.covariance(0, 0), summary.correlation(0, 1)), (Some(0.0), None));
    assert!((summary.correlation(1, 2).unwrap() - 1.0).abs() < 1e-12);
    assert_eq!((summary.mean(3), summary.weight(0, usize::MAX)), (None, 0.0));
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    assert!(Covariance::new(Covariance::MAX_FEATURES + 1).is_err());
    let mut summary = Covariance::new(2).unwrap();
    assert!(summary.add(&[1.0], 1.0).is_err() && summary.add(&[1.0, 2.0], -1.0).is_err());
    let error = summary.add_block(&[1.0, 2.0, 3.0, f64::INFINITY], &[1.0; 2]).unwrap_err();
    assert!(error.to_string().starts_with("feature 1 is inf"));
    assert!(summary.fade(2.0).is_err() && summary.merge(&Covariance::new(3).unwrap()).is_err());
    assert_eq!(summary.weight(0, 0), 0.0);

    let saved = || SavedCovariance::from(summary.clone());
    assert!(Covariance::try_from(SavedCovariance { products: vec![0.0], ..saved() }).is_err());
    assert!(Covariance::try_from(SavedCovariance { weight: f64::NAN, ..saved() }).is_err());
}
