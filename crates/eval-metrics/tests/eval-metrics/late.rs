use crate::{Spy, near};
use eval_metrics::{LateLabels, Scorer};
use stream_core::Schema;

#[test]
fn labels_in_any_order_score_the_prediction_made_at_the_time() {
    let (schema, spy) = (&Schema::numeric(1, 2).unwrap(), &mut Spy::default());
    let mut late = LateLabels::new(9).unwrap().with_scorer(Scorer::sliding(2)).with_probabilities();
    assert_eq!(late.predict(spy, schema, "a", &[0.0]).unwrap(), None);
    assert!(late.label(spy, schema, &"a", 1).unwrap());
    for (id, value) in [("b", 1.0), ("c", 2.0)] {
        assert_eq!(late.predict(spy, schema, id, &[value]).unwrap(), Some(1));
    }
    assert!(late.label_weighted(spy, schema, &"c", 0, 3.0).unwrap());
    assert!(late.label(spy, schema, &"b", 1).unwrap());
    assert_eq!(spy.learned, [(vec![0.0], 1.0), (vec![2.0], 3.0), (vec![1.0], 1.0)]);
    let scores = late.scorer().scores();
    assert_eq!((scores.accuracy, scores.kappa_t, late.waiting()), (Some(0.5), Some(0.0), 0));
    near(scores.log_loss, -(0.75_f64 * 0.25).ln() / 2.0, 1e-12, "log-loss");
}

#[test]
fn a_full_buffer_gives_up_its_oldest_row() {
    let (schema, spy) = (&Schema::numeric(1, 2).unwrap(), &mut Spy::default());
    let mut late = LateLabels::new(3).unwrap();
    for id in (0..10).rev() {
        late.predict(spy, schema, id, &[0.0]).unwrap();
    }
    assert_eq!((late.waiting(), late.expired()), (3, 7));
    let found = [3, 2, 2, 0].map(|id| late.label(spy, schema, &id, 0).unwrap());
    assert_eq!((found, late.unmatched(), late.waiting()), ([false, true, false, true], 2, 1));
}

#[test]
fn after_a_refusal_the_row_still_waits() {
    let (schema, spy) = (&Schema::numeric(1, 2).unwrap(), &mut Spy::default());
    assert!(LateLabels::<u64>::new(0).is_err());
    let mut late = LateLabels::new(3).unwrap();
    late.predict(spy, schema, 7, &[1.0]).unwrap();
    assert!(late.predict(spy, schema, 7, &[2.0]).is_err());
    assert!(late.label(spy, schema, &7, 2).is_err());
    assert!(late.label(spy, &Schema::numeric(2, 3).unwrap(), &7, 2).unwrap());
    assert_eq!(format!("{:?}", spy.learned), "[([1.0, NaN], 1.0)]");
    assert_eq!(late.scorer().scores().scored, 1);
}
