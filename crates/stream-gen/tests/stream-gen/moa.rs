//! Figures measured with MOA 2024.07.2-SNAPSHOT.

use crate::{near, open, sample};
use hoeffding_tree::HoeffdingTree;
use stream_core::{Classifier, Learner, Predictions, Record, Stream};

#[test]
fn class_names_and_shares_are_moas() {
    let lines = include_str!("moa_class_counts.txt").lines().skip(1);
    assert_eq!(lines.clone().count(), 36);
    for (spec, theirs) in lines.map(|line| line.split_once(' ').unwrap()) {
        let (mut stream, mut record, mut counts) = (open(spec), Record::new(), [0.0; 10]);
        for _ in 0..200_000 {
            stream.read(&mut record).unwrap();
            counts[record.class.unwrap()] += 1.0;
        }
        for (class, cell) in theirs.split(' ').enumerate() {
            let (name, count) = cell.split_once('=').unwrap();
            assert_eq!(stream.schema().classes()[class], name, "{spec}");
            near(counts[class] / 2e5, count.parse::<f64>().unwrap() / 2e5, 0.007, spec);
        }
    }
}

/// Percent right of a default tree, testing then training on 100,000 rows.
fn tree_accuracy(spec: &str) -> f64 {
    let data = sample(spec, 100_000);
    let mut tree = HoeffdingTree::new(data.schema(), Default::default()).unwrap();
    let mut answers = Predictions::new();
    tree.test_then_train(data.rows(), &mut answers).unwrap();
    let pairs = answers.classes().iter().zip(data.rows().classes());
    pairs.filter(|(answer, truth)| answer == truth).count() as f64 / 1000.0
}

#[test]
fn a_tree_finds_the_fixed_concepts_as_hard_as_moas() {
    for (spec, moa) in [
        ("agrawal", 94.096),
        ("asset", 94.121),
        ("led", 73.603),
        ("mixed", 94.903),
        ("sea", 88.335),
        ("sine", 98.788),
        ("stagger", 99.990),
        ("waveform", 81.378),
    ] {
        near(tree_accuracy(spec), moa, 1.0, spec);
    }
}

/// MOA's tree scores 85.4 on still clouds, 76.0 on moving ones, 85.7 on this hyperplane and 89.0 on
/// a random tree. Other draws of those concepts can only be expected to keep the order.
#[test]
fn a_tree_orders_the_random_concepts_as_in_moa() {
    let moving = tree_accuracy("rbf:speed=0.0001");
    assert!(moving > 60.0, "{moving}");
    for easier in ["rbf", "hyperplane:drifting=10,speed=0.001", "random-tree"] {
        let accuracy = tree_accuracy(easier);
        assert!(accuracy > moving + 2.0, "{easier}: {accuracy} against {moving}");
    }
}
