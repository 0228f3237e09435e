use crate::{Desk, WEATHER};
use serde_json::Value;

fn counts(findings: &Value) -> [u64; 4] {
    ["rows", "features", "classes", "missing"].map(|key| findings[key].as_u64().unwrap())
}

#[test]
fn inspect_counts_what_was_read() {
    let desk = Desk::new();
    desk.write("gaps.csv", "a;b;c\n1,5;?;x\n;red;y\n2,5;blue;\n");
    let findings = &desk.json("inspect gaps.csv")[0];
    assert_eq!(counts(findings), [3, 2, 2, 2]);
    assert_eq!(
        (&findings["unlabelled"], &findings["columns"][0]["mean"]),
        (&1.into(), &2.0.into())
    );
}

#[test]
fn several_files_are_one_stream_whatever_their_column_order() {
    let desk = Desk::new();
    desk.write("a.csv", WEATHER).write("b.csv", "play,sky,wind\nmaybe,fog,100\n");
    let findings = &desk.json("inspect a.csv b.csv")[0];
    assert_eq!(counts(findings), [7, 2, 3, 0]);
    assert_eq!(findings["columns"][0]["max"], 100.0);
    assert_eq!(desk.json("inspect a.csv b.csv --skip 2 --limit 5")[0]["rows"], 3);
}

#[test]
fn a_generated_file_scores_like_its_generator() {
    let desk = Desk::new();
    let accuracy = |stream: &str| {
        desk.json(&format!("evaluate {stream} --limit 2000 --seed 3 -l naive-bayes"))[0]["accuracy"]
            .clone()
    };
    for file in ["a.arff", "a.arff.gz"] {
        desk.run(&format!("generate agrawal --limit 2000 --seed 3 -o {file}"));
        assert_eq!(accuracy(file), accuracy("gen:agrawal"));
    }
    assert!(desk.read("a.arff").to_lowercase().starts_with("@relation"));
}

#[test]
fn a_bad_row_stops_the_run_unless_it_may_be_skipped() {
    let desk = Desk::new();
    desk.write("bad.csv", format!("{WEATHER}3,grey\n4,clear,yes\n"));
    desk.refuses("evaluate bad.csv", &["bad.csv", "line 8"]);
    let findings = &desk.json("inspect bad.csv --skip-bad-rows")[0];
    assert_eq!((&findings["rows"], &findings["skipped_rows"]), (&7.into(), &1.into()));
}

#[test]
fn a_weight_column_outweighs_a_majority() {
    let desk = Desk::new();
    desk.write("w.csv", "x,w,y\n1,1,a\n2,1,a\n3,5,b\n");
    desk.run("train w.csv --weight w -l majority --model m");
    assert_eq!(crate::column(&desk.run("predict w.csv --model m"), 1), ["b", "b", "b"]);
}
