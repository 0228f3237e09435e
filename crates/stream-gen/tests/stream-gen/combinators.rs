use crate::{centre, distance, mean, near, open, rate, sample, share};
use stream_core::{Record, Stream};

/// Sources with one class each, so that a row's class tells where it came from.
fn only(class: usize) -> String {
    format!("(imbalance:of=waveform,shares={}1)", "0/".repeat(class))
}

fn classes(spec: &str, rows: u64) -> String {
    sample(spec, rows).rows().classes().iter().map(|class| class.unwrap().to_string()).collect()
}

#[test]
fn sudden_changes_fall_on_the_stated_row() {
    let [a, b, c] = [0, 1, 2].map(only);
    assert_eq!(classes(&format!("drift:from={a},to={b},at=3"), 8), "00011111");
    assert_eq!(classes(&format!("drift:from={a},to={b},at=0"), 3), "111");
    assert_eq!(classes(&format!("recurring:of={a}/{b}/{c},every=2"), 9), "001122001");
    assert_eq!(classes(&format!("recurring:of={a}/{b}/{c},every=2,repeat=no"), 9), "001122222");
    assert_eq!(
        classes(&format!("drift:from={a},at=2,to=(drift:from={b},to={c},at=3)"), 7),
        "0011122"
    );
}

#[test]
fn gradual_changes_follow_the_sigmoid() {
    let [a, b] = [0, 1].map(|class| format!("(imbalance:of=sea,shares={}/{class})", 1 - class));
    let sigmoid = |row: usize, at: f64| 1.0 / (1.0 + (-4.0 * (row as f64 - at) / 10_000.0).exp());
    let once = sample(&format!("drift:from={a},to={b},at=20000,width=10000"), 60_000);
    let again = sample(&format!("recurring:of={a}/{b},every=20000,width=10000"), 60_000);
    for rows in (0..60_000).step_by(4000).map(|start| start..start + 4000) {
        let passed = |at| mean(rows.clone().map(|row| sigmoid(row + 1, at)));
        near(share(once.rows().slice(rows.clone()), 1), passed(2e4), 0.025, rows.start);
        let expected = passed(2e4) - passed(4e4) + passed(6e4);
        near(share(again.rows().slice(rows.clone()), 1), expected, 0.025, rows.start);
    }
}

#[test]
fn only_the_chosen_source_advances_and_seeds_reach_the_sources() {
    let mixed = sample("recurring:of=sea/(sea:seed=9),every=10,seed=4", 40);
    let part = |start| mixed.rows().slice(start..start + 10).values();
    assert_eq!([part(0), part(20)].concat(), sample("sea:seed=4", 20).rows().values());
    assert_eq!([part(10), part(30)].concat(), sample("sea:seed=9", 20).rows().values());
    let twins = sample("recurring:of=sea/sea/sea,every=1", 3);
    let firsts: Vec<_> = twins.rows().iter().map(|row| row.values[0]).collect();
    assert!(firsts[0] != firsts[1] && firsts[1] != firsts[2] && firsts[0] != firsts[2]);
}

#[test]
fn an_incremental_change_passes_between_the_concepts() {
    let [a, b] = [1, 2].map(|concept| format!("hierarchy:depth=1,separation=20,concept={concept}"));
    let data = sample(&format!("incremental:from=({a}),to=({b}),at=6000,width=8000"), 12_000);
    let [old, new] = [a, b].map(|spec| centre(sample(&spec, 6000).rows(), 0));
    for (place, row) in data.rows().iter().enumerate().filter(|(_, row)| row.class == Some(0)) {
        let progress = ((place as f64 - 2000.0) / 8000.0).clamp(0.0, 1.0);
        let due: Vec<_> = old.iter().zip(&new).map(|(a, b)| a + progress * (b - a)).collect();
        assert!(distance(row.values, &due) < 7.0, "row {place}");
    }
    // A blended nominal value would be refused as the rows are collected.
    assert_eq!(
        sample("incremental:from=agrawal,to=agrawal,at=50,width=100", 100).rows().len(),
        100
    );
}

#[test]
fn imbalance_imposes_fixed_and_drifting_shares() {
    let data = sample("imbalance:of=(sea:noise=0),shares=20/1", 40_000);
    near(share(data.rows(), 1), 1.0 / 21.0, 0.004, "fixed");
    assert_eq!(rate(data.rows(), |x, class| usize::from(x[0] + x[1] > 8.0) == class), 1.0);
    let flip = "imbalance:of=sea,shares=1/0,to=0/1";
    assert_eq!(classes(&format!("{flip},at=2"), 8), "00111111");
    assert_eq!(classes(&format!("{flip},at=2,repeat=true"), 12), "001111000011");
    let data = sample(&format!("{flip},at=10000,width=20000,repeat=true"), 40_000);
    for (part, expected) in data.rows().chunks(10_000).zip([0.25, 0.75, 0.75, 0.25]) {
        near(share(part, 1), expected, 0.015, "drifting");
    }
    let leaves = sample("imbalance:of=(hierarchy:depth=2),shares=0/1", 20);
    assert_eq!(share(leaves.rows(), leaves.schema().class_id("a1/b2").unwrap()), 1.0);
}

#[test]
fn queues_hand_out_each_classs_rows_in_order() {
    let (source, queued) =
        (sample("sea", 2000), sample("imbalance:of=sea,shares=1/1,queue=400", 1000));
    for class in [Some(0), Some(1)] {
        let [source, queued] =
            [&source, &queued].map(|data| data.rows().iter().filter(move |row| row.class == class));
        assert!(queued.zip(source).all(|(a, b)| a == b));
    }
    near(share(sample("imbalance:of=sea,queue=3", 20_000).rows(), 1), 0.1, 0.01, "short queues");
}

#[test]
fn a_class_that_never_comes_is_an_error() {
    let mut stream = open("imbalance:shares=0/1,of=(imbalance:of=sea,shares=1)");
    let message = stream.read(&mut Record::new()).unwrap_err().to_string();
    assert!(
        message.starts_with("row 1 of `imbalance") && message.contains("class `group"),
        "{message}"
    );
}

#[test]
fn noise_changes_only_labels_and_nests_independently() {
    let changed = |clean: &str, noisy: &str| {
        let (clean, noisy) = (sample(clean, 20_000), sample(noisy, 20_000));
        assert_eq!(clean.rows().values(), noisy.rows().values());
        assert_eq!(
            rate(noisy.rows(), |_, c| noisy.schema().taxonomy().children(c).is_empty()),
            1.0
        );
        mean(clean.rows().iter().zip(noisy.rows().iter()).map(|(a, b)| f64::from(a != b)))
    };
    near(changed("hierarchy", "noise:of=hierarchy,rate=0.2"), 0.2, 0.01, "once");
    near(changed("sine", "noise:of=(noise:of=sine)"), 0.18, 0.01, "twice");
}

#[test]
fn features_are_away_for_whole_periods() {
    let gaps = |x: &[f64]| x.iter().map(|x| if x.is_nan() { '-' } else { 'x' }).collect::<String>();
    let data = sample("features:every=20,absent=0.3", 20_000);
    for period in data.rows().chunks(20) {
        assert!(period.iter().all(|row| gaps(row.values) == gaps(&period.values()[..10])));
    }
    near(mean(data.rows().values().iter().map(|x| f64::from(x.is_nan()))), 0.3, 0.02, "absent");
    let late = sample("features:of=sea,every=2,absent=0,late=2", 7);
    let late: Vec<_> = late.rows().iter().map(|row| gaps(row.values)).collect();
    assert_eq!(late, ["x--", "x--", "xx-", "xx-", "xxx", "xxx", "xxx"]);
}
