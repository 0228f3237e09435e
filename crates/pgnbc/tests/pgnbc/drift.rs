//! COD and DDM on streams with known change points.

use crate::{Random, assert_close, measurement, new, teach};
use pgnbc::stream_core::Classifier;
use pgnbc::{MrecDfs, MrecDfsParams, Pgnbc, PgnbcParams};

#[test]
fn cod_is_the_least_agreement_of_a_granule() {
    // The margins of each class are its distances from 0, so two bins part at the middle value.
    let rows = |values: &[(f64, usize)]| -> Vec<([f64; 1], usize)> {
        values.iter().flat_map(|&(x, class)| [([x], class), ([-x], 1 - class)]).collect()
    };
    let first = rows(&[(1.0, 1), (2.0, 1), (3.0, 1), (4.0, 1)]);
    let cod = |second: &[(f64, usize)]| {
        let mut model: Pgnbc = new(1, 2, PgnbcParams::default().bins(2).smoothing(1.0));
        teach(&mut model, first.clone());
        teach(&mut model, rows(second));
        let cod = measurement(&model, "cod");
        let events: Vec<_> = model.drift_events().iter().map(|e| (e.row, e.strength)).collect();
        let row = 8 + 2 * second.len() as u64;
        assert_eq!(events, Vec::from_iter((cod < 0.5).then_some((row, 1.0 - cod))));
        assert_eq!(measurement(&model, "updates"), f64::from(cod < 0.5));
        cod
    };
    // The reference has three rows at or below the cut at 3, and one above.
    assert_close(cod(&[(0.5, 1), (2.5, 1), (3.0, 1), (9.0, 1)]), 1.0);
    assert_close(cod(&[(0.5, 1), (2.5, 1), (8.0, 1), (9.0, 1)]), 2.0 / 3.0);
    assert_close(cod(&[(0.5, 0), (2.5, 0), (2.0, 1), (9.0, 1)]), 1.0 / 3.0);
    // Halved to match a shorter chunk, it has 1.5 and 0.5.
    assert_close(cod(&[(8.0, 1), (9.0, 1)]), 1.0 / 2.5);
}

fn sea(random: &mut Random, threshold: f64) -> impl Iterator<Item = ([f64; 3], usize)> {
    (0..1000).map(move |_| {
        let values = [(); 3].map(|()| 10.0 * random.uniform());
        (values, usize::from((values[0] + values[1] <= threshold) != (random.uniform() < 0.1)))
    })
}

#[test]
fn cod_finds_sea_drifts_with_few_false_alarms() {
    let (mut found, mut false_alarms) = (0, 0);
    let thresholds = [8.0, 9.0, 7.0, 9.5];
    for trial in 0..400 {
        let mut random = Random(trial as u64);
        let mut steady: Pgnbc = new(3, 2, PgnbcParams::default());
        teach(&mut steady, sea(&mut random, thresholds[trial % 4]));
        let mut drifting = steady.clone();
        teach(&mut steady, sea(&mut random, thresholds[trial % 4]));
        teach(&mut drifting, sea(&mut random, thresholds[(trial + 1) % 4]));
        false_alarms += steady.drift_events().len();
        found += drifting.drift_events().len();
    }
    assert!(found >= 380 && false_alarms <= 12, "{found} found, {false_alarms} false, of 400");
}

#[test]
fn mrec_dfs_retires_a_model_at_each_drift_and_hears_it_again() {
    let mut random = Random(2);
    let mut model: MrecDfs = new(2, 2, MrecDfsParams::default().members(2));
    let mut last = 0.0;
    for concept in [0, 0, 0, 1, 1, 1, 2, 2, 2, 1, 1, 1] {
        last = teach(&mut model, (0..1000).map(|_| random.row(concept)));
    }
    let rows: Vec<u64> = model.drift_events().iter().map(|event| event.row).collect();
    // A false alarm resets DDM, which then has no error rate to compare the next chunk with.
    let watched: Vec<u64> =
        [4000, 7000, 10_000].into_iter().filter(|row| !rows.contains(&(row - 1000))).collect();
    assert!(watched.len() >= 2 && watched.iter().all(|row| rows.contains(row)), "{rows:?}");
    assert_eq!(measurement(&model, "members"), 3.0);
    // The best possible is Φ(1) = 0.841.
    assert!(last > 0.81, "{last}");
}
