use super::race::Target;
use super::timing::Pass;
use super::*;

#[test]
fn methods_choose_sections() {
    let chosen = |methods: &str| {
        let methods = methods.split_whitespace().map(str::to_owned).collect();
        let sections = Options { methods, ..Options::default() }.sections();
        sections.iter().map(|section| section.name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(["", "kue", "criterion"].map(chosen), ["moa", "moa", ""]);
    assert_eq!(["oceis kue", "threads kue"].map(chosen), ["moa oceis", "threads"]);
    assert_eq!(chosen("all").split(' ').count(), SECTIONS.len());
}

#[test]
fn a_target_needs_its_mean_and_its_floor() {
    let target = Target { mean: Some(15.0), each: Some(8.0) };
    assert_eq!(target.cell(&[9.0, 26.0]).text(), "15×, each 8×: met");
    assert!(target.cell(&[9.0, 24.0]).text().ends_with("missed"));
    assert!(target.cell(&[7.0, 90.0]).text().ends_with("missed"));
}

#[test]
fn a_driver_s_results_are_picked_from_its_chatter() {
    let passes = Pass::parse_all("Can not access instrumentation\nresult 10 7 2.5E-4\n").unwrap();
    assert_eq!(passes, [Pass { rows: 10, right: 7, seconds: 0.00025 }]);
    assert!(Pass::parse_all("result 10\n").is_err());
}

#[test]
fn the_last_percentile_takes_in_one_slow_row_in_a_thousand() {
    let times: Vec<f64> = (0..5000).map(|row| if row < 4995 { 1.0 } else { 9.0 }).collect();
    assert_eq!([0.5, 0.999, 1.0].map(|share| scaling::quantile(&times, share)), [1.0, 9.0, 9.0]);
}

#[test]
fn a_timed_pass_scores_as_an_evaluation_does() {
    let data = streams::generated("sea", 3000).unwrap();
    let mut learner = timing::learner("naive-bayes", &data).unwrap();
    let run = eval_metrics::evaluate(data.stream(), learner.as_mut()).unwrap();
    let pass = timing::learn("naive-bayes", &data).unwrap().pass;
    assert_eq!((pass.rows, pass.right), (3000, run.confusion.correct()));
}

#[test]
fn a_size_has_settled_when_its_last_third_is_flat() {
    assert!(limits::has_settled(&[10, 50, 90, 100, 101, 101]));
    assert!(!limits::has_settled(&[10, 50, 90, 100, 101, 103]));
    assert!(!limits::has_settled(&[7; 5]));
}
