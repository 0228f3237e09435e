use crate::{Desk, WEATHER, column, small_learners};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

#[test]
fn every_learner_resumes_as_if_it_had_never_stopped() {
    let desk = Desk::new();
    desk.run("generate agrawal --limit 700 -o all.csv");
    let scaled = ["min-max", "standard", "yeo-johnson"].map(|kind| format!("arf --scale {kind}"));
    for learner in small_learners().chain(scaled) {
        desk.run(&format!("evaluate all.csv -l {learner} --seed 4 --predictions whole.csv"));
        desk.run(&format!("train all.csv --limit 333 -l {learner} --seed 4 --model m"));
        desk.run("train all.csv --limit 450 --resume --skip-seen --model m");
        let rest = desk.run("predict all.csv --skip 450 --learn --model m");
        assert!(column(&rest, 1) == column(&desk.read("whole.csv"), 2)[450..], "{learner}");
        assert_eq!(desk.json("explain --model m")[0]["rows_seen"], 700);
        assert!(desk.run("explain all.csv --limit 1 --model m").starts_with("Row 1: "));
    }
}

#[test]
fn columns_are_matched_by_name_and_the_target_is_optional() {
    let desk = Desk::new();
    desk.write("w.csv", WEATHER).run("train w.csv -l naive-bayes --model m");
    desk.write("new.csv", "sky,wind\ngrey,9\nclear,1\nfog,2\n");
    assert_eq!(desk.run("predict new.csv --model m"), "row,prediction\n1,no\n2,yes\n3,yes\n");
    let with_probabilities = desk.run("predict new.csv --model m --proba");
    assert!(with_probabilities.starts_with("row,prediction,p_yes,p_no\n"));
    assert!(column(&with_probabilities, 3)[0].parse::<f64>().unwrap() > 0.9);
    desk.write("short.csv", "sky,play\ngrey,no\n")
        .refuses("predict short.csv --model m", &["wind"]);
}

#[test]
fn a_pipe_is_answered_row_by_row_and_its_labels_are_kept() {
    let desk = Desk::new();
    desk.write("w.csv", WEATHER).run("train w.csv -l no-change --model m");
    let mut command = desk.command("predict - --learn --model m");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut rows = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
    writeln!(rows, "wind,sky,play").unwrap();
    // Each answer is read before the next row is written, so buffering would hang this test.
    for (row, answer) in [("1,clear,later", "1,no"), ("2,fog,", "2,later"), ("3,fog,", "3,later")] {
        writeln!(rows, "{row}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(rows);
    assert!(child.wait().unwrap().success());
    assert_eq!(column(&desk.run("predict w.csv --limit 1 --model m"), 1), ["later"]);
}

#[test]
fn a_tree_is_explained_as_text_and_as_a_graph() {
    let desk = Desk::new();
    desk.run("evaluate gen:agrawal --limit 5000 -l hoeffding-tree --save tree");
    // The first Agrawal concept depends on age alone.
    assert!(desk.run("explain --model tree").contains("age"));
    assert!(desk.run("explain --model tree --dot").starts_with("digraph"));
    desk.refuses("explain --model tree --format dot", &["--format", "STREAM"]);
    desk.run("train gen:sea --limit 9 -l majority --model flat");
    desk.refuses("explain --model flat --dot", &["not a single tree"]);
}

#[test]
fn a_failed_run_leaves_the_model_as_it_was() {
    let desk = Desk::new();
    desk.write("w.csv", WEATHER).run("train w.csv -l naive-bayes --model m");
    let before = std::fs::read(desk.path("m")).unwrap();
    desk.write("bad.csv", format!("{WEATHER}3,grey\n"));
    desk.refuses("train bad.csv --resume --model m", &["line 8"]);
    desk.refuses("train w.csv --resume -l kue --model m", &["naive-bayes", "kue"]);
    desk.refuses("train w.csv --resume --skip 9 --model m", &["9 rows", "6"]);
    desk.refuses("train w.csv --model nowhere/m", &["nowhere/m"]);
    assert_eq!(std::fs::read(desk.path("m")).unwrap(), before);

    desk.write("cut", &before[..before.len() / 2]).refuses("predict w.csv --model cut", &["cut"]);
    desk.refuses("predict w.csv --model w.csv", &["w.csv", "model"]);
}
