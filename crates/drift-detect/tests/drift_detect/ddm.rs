use crate::{Random, damaged, load, save};
use drift_detect::{Ddm, Status};

#[test]
fn follows_a_worked_example() {
    // Ten errors, then 90 hits: p* = 0.1 and s* = 0.03, so the levels are 0.16 and 0.19.
    // After k more errors p + s is 0.1595 (k = 3), 0.1681 (4), 0.1847 (6) and 0.1928 (7).
    let mut ddm = Ddm::new();
    assert!((0..100).all(|time| ddm.update(time < 10) == Status::Stable));
    let statuses: Vec<_> = (0..7).map(|_| ddm.update(true)).collect();
    assert_eq!(statuses[..3], [Status::Stable; 3]);
    assert_eq!(statuses[3..6], [Status::Warning; 3]);
    assert_eq!((statuses[6], ddm.width(), ddm.estimate()), (Status::Drift, 107, 17.0 / 107.0));
    assert_eq!((ddm.update(true), ddm.width()), (Status::Stable, 1));
}

#[test]
fn is_armed_at_the_thirtieth_input() {
    let first_error_at = |mut ddm: Ddm, at| (1..=at).map(|time| ddm.update(time == at)).last();
    assert_eq!(first_error_at(Ddm::new(), 29), Some(Status::Stable));
    assert_eq!(first_error_at(Ddm::new(), 30), Some(Status::Drift));
    assert_eq!(first_error_at(Ddm::new().min_errors(1), 30), Some(Status::Stable));
}

#[test]
fn finds_a_rise_and_mostly_keeps_quiet_before_it() {
    let (mut false_alarms, mut delays) = (0, Vec::new());
    for seed in 0..200 {
        let (mut random, mut ddm) = (Random(seed), Ddm::new());
        match (0..4000).find(|&time| {
            ddm.update(random.bit(if time < 2000 { 0.2 } else { 0.5 })) == Status::Drift
        }) {
            Some(time @ 2000..) => delays.push(f64::from(time - 2000)),
            Some(_) => false_alarms += 1,
            None => panic!("seed {seed} missed the change"),
        }
    }
    // A climb of 2s* takes 2,000 · 2s* / (0.3 − 2s*) inputs: 128 if the best rate was noted at
    // input 2,000, and 400 if at input 250.
    let average = delays.iter().sum::<f64>() / delays.len() as f64;
    assert!((128.0..400.0).contains(&average), "{average} inputs");
    assert!(false_alarms <= 50, "{false_alarms} of 200 streams");
}

#[test]
fn resumes_resets_and_checks_its_state() {
    let (mut random, mut ddm) = (Random(1), Ddm::new().min_errors(2));
    let mut resumed = ddm.clone();
    for time in 0..2000 {
        let error = random.bit(f64::from(time % 500) / 600.0);
        assert_eq!(ddm.update(error), resumed.update(error));
        resumed = load(&save(&resumed)).unwrap();
    }
    for mut ddm in damaged(&save(&ddm)).filter_map(|bytes| load::<Ddm>(&bytes)) {
        ddm.update(true);
        assert!((0.0..=1.0).contains(&ddm.estimate()));
    }
    ddm.reset();
    assert_eq!(ddm, Ddm::new().min_errors(2));
}
