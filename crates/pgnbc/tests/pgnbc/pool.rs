use crate::{Random, measurement, new, teach};
use pgnbc::stream_core::{Classifier, Learner, Schema};
use pgnbc::{Objective, Pgnbc, PgnbcParams};

/// Three chunks of each concept in turn; returns each event's row and recalled concept.
fn events(params: PgnbcParams, concepts: &[usize]) -> Vec<(u64, Option<usize>)> {
    let (mut random, mut model) = (Random(1), new::<Pgnbc>(2, 2, params));
    for &concept in concepts {
        let accuracies = [(); 3].map(|()| teach(&mut model, (0..500).map(|_| random.row(concept))));
        // The best possible is Φ(1) = 0.841, and 1,000 rows have a standard error of 0.012.
        assert!(accuracies[1].midpoint(accuracies[2]) > 0.79, "{accuracies:?}");
    }
    assert!(model.drift_events().iter().all(|event| (0.9..1.0).contains(&event.strength)));
    model.drift_events().iter().map(|event| (event.row, event.recalled)).collect()
}

#[test]
fn recurring_concepts_are_recalled_by_number() {
    let expected = [(2000, None), (3500, None), (5000, Some(1)), (6500, Some(0))];
    assert_eq!(events(PgnbcParams::tuned(), &[0, 1, 2, 1, 0]), expected);
}

#[test]
fn a_full_pool_evicts_the_least_recently_used() {
    let recalled = events(PgnbcParams::tuned().concepts(2).fallback(false), &[0, 1, 0, 2, 0, 1]);
    let recalled: Vec<_> = recalled.into_iter().map(|(_, concept)| concept).collect();
    assert_eq!(recalled, [None, Some(0), None, Some(0), None]);
}

#[test]
fn nominal_drift_is_seen_and_a_rare_value_is_not_drift() {
    let mut schema = Schema::numeric(0, 2).unwrap();
    let feature = schema.add_nominal("kind").unwrap();
    for value in ["a", "b", "rare"] {
        schema.add_value(feature, value).unwrap();
    }
    let mut model = Pgnbc::new(&schema, PgnbcParams::tuned()).unwrap();
    let rows = |swap: usize| (0..200).map(move |i| ([((i + swap) % 2) as f64], i % 2));
    for _ in 0..50 {
        teach(&mut model, rows(0));
    }
    teach(&mut model, rows(0).chain([([2.0], 0)]));
    assert_eq!(measurement(&model, "drifts"), 0.0);
    teach(&mut model, rows(1));
    assert_eq!((measurement(&model, "drifts"), teach(&mut model, rows(1))), (1.0, 1.0));
}

#[test]
fn the_fallback_rescues_autocorrelated_rows() {
    // One concept, but each class comes in long runs that share most of their noise.
    let accuracy = |params| {
        let (mut random, mut model) = (Random(4), new::<Pgnbc>(1, 2, params));
        let mut total = 0.0;
        for _ in 0..400 {
            let centres = [-1.0, 1.0].map(|side| side + 0.95 * random.normal());
            let rows = (0..50).map(|i| ([centres[i / 25] + 0.31 * random.normal()], i / 25));
            total += teach(&mut model, rows);
        }
        total / 400.0
    };
    let (with, without) = (PgnbcParams::tuned(), PgnbcParams::tuned().fallback(false));
    let (with, without) = (accuracy(with), accuracy(without));
    assert!(with > 0.81 && without < with - 0.05, "{with} against {without}");
}

#[test]
fn options_of_the_single_table_are_refused() {
    let tuned = PgnbcParams::tuned;
    for params in [tuned().features(Some(2)), tuned().objective(Objective::Class)] {
        let error = Pgnbc::new(&Schema::new(), params).unwrap_err().to_string();
        assert!(error.contains("while `concepts` is above 0"), "{error}");
    }
}
