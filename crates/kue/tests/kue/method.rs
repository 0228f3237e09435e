use kue::stream_core::explanation::Cell;
use kue::stream_core::{Classifier, Dataset, Instance, Learner, Predictions, Rows, Schema};
use kue::{Kue, KueParams, Weighting};
use stats_incremental::random::Random;

/// Six numbers. The class follows the first two, and from row `drift` the opposite of the last two.
fn stream(rows: usize, drift: usize) -> Dataset {
    let (mut data, mut random) = (Dataset::new(Schema::numeric(6, 2).unwrap()), Random::new(9, 0));
    for row in 0..rows {
        let x = [(); 6].map(|()| 1.0 + random.uniform());
        let class = if row < drift { x[0] + x[1] > 2.8 } else { x[4] + x[5] < 3.0 };
        data.push(Instance::labelled(&x, class.into())).unwrap();
    }
    data
}

fn trained(data: &Dataset, params: KueParams) -> Kue {
    let mut kue = Kue::new(data.schema(), params).unwrap();
    kue.learn_batch(data.rows()).unwrap();
    kue
}

fn accuracy(kue: &mut Kue, rows: Rows<'_>) -> f64 {
    let mut out = Predictions::new();
    kue.test_then_train(rows, &mut out).unwrap();
    let right = out.classes().iter().zip(rows.classes()).filter(|(a, b)| a == b).count();
    right as f64 / rows.len() as f64
}

fn measurement(kue: &Kue, name: &str) -> f64 {
    kue.measurements().into_iter().find(|found| found.0 == name).unwrap().1
}

#[test]
fn a_score_is_cohens_kappa_or_the_accuracy_on_the_chunk() {
    let data = stream(400, 300);
    let params = KueParams::default().members(1).chunk(400).feature_share(Some(1.0));
    let mut kue = trained(&data, params.clone());
    let mut counts = [[0.0; 2]; 2];
    for row in data.rows().iter() {
        counts[row.class.unwrap()][kue.predict(row.values).unwrap().unwrap()] += 1.0 / 400.0;
    }
    let [[a, b], [c, d]] = counts;
    let chance = (a + b) * (a + c) + (c + d) * (b + d);
    assert!((measurement(&kue, "mean_score") - (a + d - chance) / (1.0 - chance)).abs() < 1e-9);
    let by_accuracy = trained(&data, params.weighting(Weighting::Accuracy));
    assert!((measurement(&by_accuracy, "mean_score") - (a + d)).abs() < 1e-9);
}

#[test]
fn a_chunk_of_one_class_scores_1_even_beyond_32_bits() {
    let mut data = Dataset::new(Schema::numeric(1, 2).unwrap());
    (0..70_000).for_each(|_| data.push(Instance::labelled(&[0.0], 1)).unwrap());
    let kue = trained(&data, KueParams::default().members(1).chunk(70_000));
    assert_eq!(measurement(&kue, "mean_score"), 1.0);
}

#[test]
fn the_vote_is_the_members_probabilities_weighted_by_their_scores() {
    let data = stream(1000, 1000);
    let mut kue = trained(&data, KueParams::default().chunk(250));
    for row in data.rows().slice(..50).iter() {
        let explanation = kue.explain_row(data.schema(), row.values).unwrap().unwrap();
        let (mut first, mut total, mut shares) = (0.0, 0.0, Vec::new());
        for vote in &explanation.tables[1].rows {
            let [_, Cell::Number(weight), Cell::Text(class), Cell::Number(p)] = &vote[..] else {
                panic!("{vote:?}")
            };
            first += weight * if *class == data.schema().classes()[0] { *p } else { 1.0 - p };
            total += weight;
        }
        kue.probabilities(row.values, &mut shares).unwrap();
        assert!((shares[0] - first / total).abs() < 1e-9);
    }
}

#[test]
fn before_the_first_chunk_it_answers_with_class_shares() {
    let mut data = Dataset::new(Schema::numeric(1, 2).unwrap());
    for class in [1, 0, 1, 1] {
        data.push(Instance::labelled(&[class as f64], class)).unwrap();
    }
    let (mut kue, mut shares) = (trained(&data, KueParams::default()), Vec::new());
    assert_eq!(kue.probabilities(&[0.0], &mut shares).unwrap(), Some(1));
    assert_eq!(shares, [0.25, 0.75]);
    assert_eq!(trained(&data, KueParams::reference()).predict(&[1.0]).unwrap(), Some(0));
    kue.flush().unwrap();
    assert_eq!((measurement(&kue, "members"), kue.predict(&[0.0]).unwrap()), (10.0, Some(0)));
}

#[test]
fn when_all_abstain_the_class_is_drawn_by_frequency() {
    // A frozen member meets a chunk with the labels swapped.
    let mut data = Dataset::new(Schema::numeric(1, 2).unwrap());
    for row in 0..400 {
        let x = (row % 200) as f64;
        let class = if row < 200 { x >= 40.0 } else { x < 160.0 };
        data.push(Instance::labelled(&[x], class.into())).unwrap();
    }
    let params = KueParams::default().members(1).candidates(0).chunk(200).update(false);
    let mut kue = trained(&data, params.clone());
    assert!(measurement(&kue, "mean_score") < 0.0 && measurement(&kue, "abstaining") == 1.0);
    let ones: usize = (0..2000).map(|x| kue.predict(&[f64::from(x)]).unwrap().unwrap()).sum();
    assert!((1530..1670).contains(&ones), "{ones}");

    // A negative weight votes for the class that the member finds least likely.
    let mut contrary = trained(&data, params.abstain(false));
    let answers = [5.0, 150.0].map(|x| contrary.predict(&[x]).unwrap());
    assert_eq!(answers, [Some(1), Some(0)]);
}

#[test]
fn candidates_bring_recovery_from_drift() {
    let data = stream(12_000, 8000);
    let [with, without] = [1, 0].map(|candidates| {
        let params = KueParams::default().chunk(200).candidates(candidates).update(false);
        let mut kue = Kue::new(data.schema(), params).unwrap();
        kue.learn_batch(data.rows().slice(..11_000)).unwrap();
        assert_eq!(measurement(&kue, "replacements") > 0.0, candidates > 0);
        accuracy(&mut kue, data.rows().slice(11_000..))
    });
    assert!(with > 0.88 && without < 0.6, "{with}, {without}");
}

#[test]
fn subset_sizes_are_uniform_unless_fixed() {
    let (data, params) = (stream(10, 10), KueParams::default().chunk(10).members(1000));
    assert!((measurement(&trained(&data, params.clone()), "mean_features") - 3.5).abs() < 0.2);
    assert_eq!(measurement(&trained(&data, params.feature_share(Some(0.3))), "mean_features"), 2.0);
}

#[test]
fn the_reference_underrates_members_that_lack_features() {
    // A feature that was always 0 rules out every class, so naive Bayes answers with the first.
    let (data, params) =
        (stream(500, 500), KueParams::default().chunk(500).feature_share(Some(0.8)).grace(1e9));
    let sound = measurement(&trained(&data, params.clone()), "mean_score");
    let faulty = measurement(&trained(&data, params.quirks(true)), "mean_score");
    assert!(sound > 0.5 && faulty == 0.0, "{sound}, {faulty}");
}

#[test]
fn threads_and_skipped_votes_change_no_prediction() {
    let data = stream(6000, 3000);
    let run = |threads, mut out: Predictions| {
        let mut kue = Kue::new(data.schema(), KueParams::default().chunk(700)).unwrap();
        kue.set_threads(threads);
        kue.test_then_train(data.rows(), &mut out).unwrap();
        out
    };
    let full = run(1, Predictions::with_probabilities());
    assert_eq!(run(3, Predictions::with_probabilities()), full);
    assert_eq!(run(2, Predictions::new()).classes(), full.classes());
}
