use crate::{Spy, cases, near};
use eval_metrics::{Evaluation, Evaluator, Protocol, evaluate, evaluate_chunks, evaluate_with};
use proptest::{collection::vec, option, prelude::*};
use stream_core::{Dataset, Instance, Schema};

/// Rows whose only value is their place.
fn numbered(labels: impl IntoIterator<Item = Option<usize>>) -> Dataset {
    let mut data = Dataset::new(Schema::numeric(1, 3).unwrap());
    for (place, label) in labels.into_iter().enumerate() {
        let values = [place as f64];
        let row =
            label.map_or(Instance::unlabelled(&values), |class| Instance::labelled(&values, class));
        data.push(row).unwrap();
    }
    data
}

#[test]
fn events_come_in_the_protocols_order() {
    let plain = Protocol::default;
    for (protocol, events, scored) in [
        (plain(), "p0 l0 p1 l1 p2 l2 p3 l3 p4 l4", 5),
        (plain().delay(2), "p0 p1 p2 l0 p3 l1 p4 l2 l3 l4", 5),
        (plain().delay(9), "p0 p1 p2 p3 p4 l0 l1 l2 l3 l4", 5),
        (plain().warm_up(3), "l0 l1 l2 p3 l3 p4 l4", 2),
        (plain().chunk(Some(2)), "p0 l0 p1 l1 p2 l2 p3 l3 p4 l4", 5),
        (plain().chunk(Some(3)).by_chunk(true).warm_up(1), "l0 f p1 p2 p3 l1 l2 l3 f p4 l4 f", 4),
    ] {
        let mut spy = Spy::default();
        let result = evaluate_with(numbered([Some(0); 5]).stream(), &mut spy, &protocol).unwrap();
        assert_eq!(spy.log.join(" "), events);
        assert_eq!((result.rows, result.scores.scored, result.model_bytes), (5, scored, 77));
    }
}

#[test]
fn chunks_are_scored_apart_and_the_rest_is_left_out_of_their_mean() {
    let data = numbered([0, 0, 0, 0, 1, 0, 1, 1].map(Some));
    let protocol = Protocol::default().chunk(Some(3));
    let (result, chunks) = evaluate_chunks(data.stream(), &mut Spy::default(), &protocol).unwrap();
    let right: Vec<_> = chunks.iter().map(|chunk| (chunk.end, chunk.confusion.correct())).collect();
    assert_eq!(right, [(3, 2), (6, 1)]);
    assert_eq!((result.chunk_means.accuracy, result.chunk_means.scored), (Some(0.5), 6));

    let (mut evaluator, mut spy) = (Evaluator::new(&Protocol::default()).unwrap(), Spy::default());
    for part in [0..1, 1..3] {
        evaluator.step_chunk(&mut spy, data.schema(), data.rows().slice(part)).unwrap();
    }
    assert_eq!(spy.log.join(" "), "p0 l0 f p1 p2 l1 l2 f");
    assert_eq!(evaluator.chunks()[0].scores.accuracy, Some(1.0));
}

#[test]
fn a_curve_stays_short_even_and_true() {
    let data = numbered((0..1003).map(|row| Some(row / 4 % 2)));
    let protocol = Protocol::default().window(20).curve(Some(16));
    let result = evaluate_with(data.stream(), &mut Spy::default(), &protocol).unwrap();
    let (last, even) = result.curve.split_last().unwrap();
    assert!((8..16).contains(&even.len()) && (last.row, last.overall) == (1003, result.scores));
    for (place, point) in (1..).zip(even) {
        assert_eq!((point.row, point.overall.scored), (place * even[0].row, point.row));
        assert_eq!((point.recent.scored, point.recent.accuracy), (20, Some(0.75)));
    }
}

#[test]
fn a_delayed_row_lacks_the_features_that_came_after_it() {
    let (narrow, mut wide) = (numbered([Some(0)]), Dataset::new(Schema::numeric(2, 4).unwrap()));
    wide.push(Instance::labelled(&[1.0, 5.0], 3).with_weight(2.0)).unwrap();
    for protocol in
        [Protocol::default().delay(3), Protocol::default().chunk(Some(9)).by_chunk(true)]
    {
        let (mut evaluator, mut spy) = (Evaluator::new(&protocol).unwrap(), Spy::default());
        for data in [&narrow, &wide] {
            evaluator.step(&mut spy, data.schema(), data.rows()).unwrap();
        }
        evaluator.finish(&mut spy).unwrap();
        assert_eq!(format!("{:?}", spy.learned), "[([0.0, NaN], 1.0), ([1.0, 5.0], 2.0)]");
    }
}

#[test]
fn contradictory_protocols_are_refused_and_an_empty_stream_is_not() {
    let by_chunk = || Protocol::default().by_chunk(true);
    for (protocol, key) in [
        (by_chunk(), "`chunk`"),
        (by_chunk().chunk(Some(5)).delay(1), "`delay`"),
        (Protocol::default().window(0), "`window`"),
    ] {
        assert!(Evaluator::new(&protocol).unwrap_err().to_string().starts_with(key));
    }
    let empty = evaluate(numbered([]).stream(), &mut Spy::default()).unwrap();
    assert_eq!((empty.rows, empty.scores.accuracy), (0, None));
}

fn protocols() -> impl Strategy<Value = Protocol> {
    (0..4_usize, 0..5_u64, option::of(1..7_usize), any::<bool>()).prop_map(
        |(delay, warm_up, chunk, whole)| {
            let by_chunk = whole && chunk.is_some();
            let protocol = Protocol::default().warm_up(warm_up).chunk(chunk).by_chunk(by_chunk);
            protocol
                .delay(if by_chunk { 0 } else { delay })
                .probabilities(true)
                .window(7)
                .curve(Some(5))
        },
    )
}

fn in_blocks(data: &Dataset, protocol: &Protocol, size: usize) -> (Evaluation, Vec<String>) {
    let (mut evaluator, mut spy) = (Evaluator::new(protocol).unwrap(), Spy::default());
    for block in data.rows().chunks(size) {
        evaluator.step(&mut spy, data.schema(), block).unwrap();
        assert_eq!(evaluator.predictions().len(), block.len());
    }
    let mut result = evaluator.finish(&mut spy).unwrap();
    result.learner_seconds = 0.0;
    (result, spy.log)
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn blocks_do_not_matter_and_the_baseline_knows_what_the_learner_does(
        labels in vec(option::weighted(0.9, 0..3_usize), 1..50),
        protocol in protocols(),
        size in 1..9_usize,
    ) {
        let data = numbered(labels);
        let whole = in_blocks(&data, &protocol, 100);
        prop_assert_eq!(&in_blocks(&data, &protocol, size), &whole);
        // The spy repeats the latest label, so it can neither beat that baseline nor trail it.
        let scores = whole.0.scores;
        prop_assert!(scores.kappa_t.is_none_or(|kappa| kappa == 0.0));
        let right = whole.0.confusion.correct() as f64;
        let answered = (scores.scored - scores.unanswered) as f64;
        if answered > 0.0 {
            let loss = -(right * 0.75_f64.ln() + (answered - right) * 0.125_f64.ln()) / answered;
            near(scores.log_loss, loss, 1e-12, "log-loss");
        }
    }
}
