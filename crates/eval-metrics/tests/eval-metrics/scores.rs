use crate::{cases, near, oracle};
use eval_metrics::{ConfusionMatrix, Scorer, Scores, auc};
use proptest::{collection::vec, option, prelude::*};
use std::collections::BTreeMap;
use stream_core::Schema;

fn score(schema: &Schema, rows: &[(usize, Option<usize>)]) -> Scores {
    let mut scorer = Scorer::cumulative();
    rows.iter().for_each(|&(truth, predicted)| scorer.add(schema, truth, predicted, &[]).unwrap());
    scorer.scores()
}

#[test]
fn scores_are_scikit_learns() {
    #[derive(serde::Deserialize)]
    struct Case {
        truth: Vec<usize>,
        weights: Vec<Vec<f64>>,
        all: BTreeMap<String, f64>,
        last50: BTreeMap<String, f64>,
        close_pairs: f64,
    }
    for case in oracle::<Case>("scores") {
        let schema = Schema::numeric(0, case.weights[0].len()).unwrap();
        for (mut scorer, expected, auc_tolerance) in [
            (Scorer::cumulative(), &case.all, case.close_pairs / 2.0),
            (Scorer::sliding(1000), &case.all, 1e-12),
            (Scorer::sliding(50), &case.last50, 1e-12),
        ] {
            for (&truth, weights) in case.truth.iter().zip(&case.weights) {
                let p: Vec<_> = weights.iter().map(|w| w / weights.iter().sum::<f64>()).collect();
                let first_highest = (0..p.len()).min_by(|&a, &b| p[b].total_cmp(&p[a]));
                scorer.add(&schema, truth, first_highest, &p).unwrap();
            }
            for (name, &value) in expected {
                let tolerance = if name == "auc" { auc_tolerance } else { 1e-12 };
                near(scorer.scores().get(name), value, tolerance, name);
            }
        }
    }
}

#[test]
fn the_baselines_and_missing_answers_count_as_defined() {
    let rows = [(0, None), (0, Some(0)), (1, Some(1)), (1, Some(1)), (1, Some(0)), (0, Some(0))];
    let scores = score(&Schema::numeric(0, 2).unwrap(), &rows);
    assert_eq!((scores.scored, scores.unanswered), (6, 1));
    // Four are right. Repeating the label gets three; the majority, the lowest on a tie, gets one.
    near(scores.kappa_t, (4.0 - 3.0) / (6.0 - 3.0), 1e-15, "kappa-T");
    near(scores.kappa_m, (4.0 - 1.0) / (6.0 - 1.0), 1e-15, "kappa-M");
    near(scores.kappa, (24.0 - 15.0) / (36.0 - 15.0), 1e-15, "kappa");
    assert_eq!((scores.auc, scores.log_loss, scores.hf), (None, None, None));
}

#[test]
fn undefined_scores_are_none() {
    let schema = Schema::numeric(0, 2).unwrap();
    assert!(score(&schema, &[]).iter().all(|(_, value)| value.is_none()));
    let one_class = score(&schema, &[(1, Some(1)); 3]);
    assert_eq!((one_class.accuracy, one_class.kappa, one_class.gmean), (Some(1.0), None, None));
    let mixed = score(&schema, &[(0, Some(0)), (1, Some(0))]);
    let mean = Scores::mean([&one_class, &mixed]);
    assert_eq!((mean.scored, mean.accuracy, mean.gmean), (5, Some(0.75), Some(0.0)));
    assert_eq!((auc([(0.3, true)]), auc([(f64::NAN, true), (0.1, false)])), (None, None));
}

#[test]
fn hierarchical_scores_count_shared_ancestors() {
    let mut schema = Schema::new();
    let [cat, dog, oak] = [&["animal", "pet", "cat"][..], &["animal", "pet", "dog"], &["oak"]]
        .map(|path| schema.add_class_path(path).unwrap());
    let animal = schema.class_id("animal");
    let rows = [(cat, Some(cat)), (cat, Some(dog)), (dog, animal), (oak, Some(dog)), (dog, None)];
    let scores = score(&schema, &rows);
    // Shared: 3 + 2 + 1. Predicted: 3 + 3 + 1 + 3. True: 3 + 3 + 3 + 1 + 3.
    assert_eq!((scores.hp, scores.hr, scores.hf), (Some(0.6), Some(6.0 / 13.0), Some(12.0 / 23.0)));

    // With a second parent, a dog stands for four nodes.
    let guard = schema.add_class("guard").unwrap();
    schema.add_class_parent(dog, guard).unwrap();
    let scores = score(&schema, &[(dog, Some(cat))]);
    assert_eq!((scores.hp, scores.hr), (Some(2.0 / 3.0), Some(0.5)));
}

#[test]
fn cumulative_auc_tells_extreme_probabilities_apart_and_follows_new_classes() {
    let (mut binned, mut exact) = (Scorer::cumulative(), Scorer::sliding(10_000));
    let mut schema = Schema::numeric(0, 2).unwrap();
    for row in 0..3000_usize {
        // Past 204 classes, the bins are merged.
        if row == 1000 || row == 2000 {
            schema = Schema::numeric(0, if row == 1000 { 3 } else { 300 }).unwrap();
        }
        let classes = schema.classes().len();
        let truth = row % classes.min(3);
        let power =
            |class| (row * (37 + 2 * class) % 101 + 50 * usize::from(class != truth)) as i32;
        let p: Vec<_> = (0..classes).map(|class| 0.1_f64.powi(power(class))).collect();
        for scorer in [&mut binned, &mut exact] {
            scorer.add(&schema, truth, Some(0), &p).unwrap();
        }
    }
    assert!(exact.scores().auc > Some(0.8));
    near(binned.scores().auc, exact.scores().auc.unwrap(), 1e-3, "AUC");
}

#[test]
fn a_refused_row_changes_nothing() {
    let (schema, mut scorer) = (Schema::numeric(0, 2).unwrap(), Scorer::cumulative());
    scorer.add(&schema, 0, Some(1), &[0.0, 1.0]).unwrap();
    let before = scorer.scores();
    near(before.log_loss, 15.0 * std::f64::consts::LN_10, 1e-12, "the floor of log-loss");
    assert!(scorer.add(&schema, 2, Some(0), &[]).is_err());
    assert!(scorer.add(&schema, 0, Some(usize::MAX), &[]).is_err());
    assert!(scorer.add(&schema, 0, Some(0), &[f64::NAN, 0.5]).is_err());
    assert_eq!(scorer.scores(), before);
    assert!(ConfusionMatrix::new().add(usize::MAX, None).is_err());
    assert!(ConfusionMatrix::of(&[Some(0)], &[]).is_err());
}

proptest! {
    #![proptest_config(cases(200))]

    /// Ids on both sides of 32 reach both of the matrix's stores.
    #[test]
    fn the_matrix_holds_what_was_counted(rows in vec((29..35_usize, option::of(29..35_usize)), 0..80)) {
        let (mut matrix, mut cells) = (ConfusionMatrix::new(), BTreeMap::new());
        for &(truth, predicted) in &rows {
            matrix.add(truth, predicted)?;
            *cells.entry((truth, predicted)).or_insert(0) += 1;
        }
        prop_assert_eq!(matrix.cells(), cells.into_iter().map(|((t, p), n)| (t, p, n)).collect::<Vec<_>>());
        for class in 28..36 {
            let count = |kind| rows.iter().filter(|&&(t, p)| (t == class, p == Some(class)) == kind).count() as u64;
            let c = matrix.class(class);
            prop_assert_eq!(
                [c.true_positives, c.false_positives, c.false_negatives, c.true_negatives],
                [(true, true), (false, true), (true, false), (false, false)].map(count)
            );
        }
    }

    #[test]
    fn a_window_holds_the_latest_rows(rows in vec((0..4_usize, option::of(0..4_usize)), 1..60), size in 1..20_usize) {
        let (schema, mut window) = (Schema::numeric(0, 4)?, Scorer::sliding(size));
        rows.iter().try_for_each(|&(truth, predicted)| window.add(&schema, truth, predicted, &[]))?;
        let (truths, answers): (Vec<_>, Vec<_>) = rows.iter().rev().take(size).map(|&(t, p)| (Some(t), p)).unzip();
        prop_assert_eq!(window.confusion(), ConfusionMatrix::of(&truths, &answers)?);
        window.clear();
        prop_assert_eq!(window.scores(), Scores::default());
    }

    #[test]
    fn auc_is_the_share_of_pairs_in_order(rows in vec((-3..3, any::<bool>()), 0..40)) {
        let side = |positive| rows.iter().filter(move |row| row.1 == positive).map(|row| row.0);
        let pairs: Vec<i32> = side(true).flat_map(|p| side(false).map(move |n| i32::signum(p - n) + 1)).collect();
        let expected = (!pairs.is_empty()).then(|| f64::from(pairs.iter().sum::<i32>()) / (2 * pairs.len()) as f64);
        prop_assert_eq!(auc(rows.iter().map(|&(score, positive)| (f64::from(score), positive))), expected);
    }
}
