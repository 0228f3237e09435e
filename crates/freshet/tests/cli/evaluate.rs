use crate::{Desk, WEATHER, column, text};

#[test]
fn scores_match_a_count_by_hand() {
    let desk = Desk::new();
    let results = desk.write("w.csv", WEATHER).json("evaluate w.csv -l no-change -l naive-bayes");
    // Repeating the last label answers nothing, yes, yes, no, no, yes: rows 2 and 4 are right.
    let echo = &results[0];
    assert_eq!((results.len(), &echo["learner"]), (2, &"no-change".into()));
    assert_eq!((&echo["rows"], &echo["scored"]), (&6.into(), &6.into()));
    assert_eq!(echo["accuracy"], 2.0 / 6.0);
    assert_eq!(echo["kappa_t"], 0.0);
    // Chance agreement is (3 × 3 + 3 × 2) / 36.
    assert!((echo["kappa"].as_f64().unwrap() - (12.0 - 15.0) / (36.0 - 15.0)).abs() < 1e-12);
    for key in ["macro_f1", "gmean", "learner_seconds", "total_seconds", "model_bytes"] {
        assert!(echo[key].is_number(), "{key}");
    }
}

#[test]
fn the_table_shows_the_default_learner_and_the_baselines() {
    let table = Desk::new().write("w.csv", WEATHER).run("evaluate w.csv");
    assert!(table.starts_with("w.csv: 6 rows, 2 features, 2 classes"), "{table}");
    let learners: Vec<_> = table.lines().skip(3).filter_map(|l| l.split(' ').next()).collect();
    assert_eq!(learners, ["kappa-stack", "majority", "no-change"]);
}

#[test]
fn predictions_count_from_one_and_a_delay_holds_labels_back() {
    let desk = Desk::new();
    desk.write("w.csv", WEATHER).run("evaluate w.csv -l no-change --predictions now.csv");
    assert!(
        desk.read("now.csv").starts_with("row,truth,prediction\n1,yes,\n2,yes,yes\n3,no,yes\n")
    );
    desk.run("evaluate w.csv -l no-change --delay 2 --predictions late.csv");
    assert_eq!(column(&desk.read("late.csv"), 2), ["", "", "", "yes", "yes", "no"]);
}

#[test]
fn a_stream_shorter_than_a_chunk_gets_a_warning() {
    let desk = Desk::new();
    let output = desk.write("w.csv", WEATHER).command("evaluate w.csv -l kue").output().unwrap();
    assert!(output.status.success() && text(&output.stderr).contains("chunk=1000"));
}

#[test]
fn an_undefined_score_is_null() {
    let desk = Desk::new();
    let results = desk.write("one.csv", "x,y\n1,a\n2,a\n").json("evaluate one.csv -l majority");
    assert!(results[0]["gmean"].is_null());
}

#[test]
fn threads_change_nothing_and_seeds_do() {
    let desk = Desk::new();
    let run = |options: &str| {
        let learners = "-l kue:chunk=200 -l arf -l kappa-stack";
        desk.run(&format!(
            "evaluate gen:agrawal:seed=1 --limit 3000 {learners} {options} --predictions p.csv"
        ));
        desk.read("p.csv")
    };
    let first = run("--seed 5");
    assert!(first == run("--seed 5 --threads 2"));
    assert!(first != run("--seed 6"));
}

#[test]
fn a_hierarchical_learner_splits_labels() {
    let desk = Desk::new();
    desk.write("h.csv", "x,kind\n1,tool/saw\n1.1,tool/drill\n");
    // Row 1 has no answer. Row 2 is answered tool/saw, which shares one node of two.
    let result = &desk.json("evaluate h.csv -l hier-gnb")[0];
    assert_eq!((&result["hp"], &result["hr"]), (&0.5.into(), &0.25.into()));
    assert!(desk.json("evaluate h.csv -l majority")[0].get("hf").is_none());
}

#[test]
fn mistakes_say_what_is_accepted() {
    let desk = Desk::new();
    desk.write("w.csv", WEATHER);
    desk.refuses("evaluate w.csv -l kew", &["kew", "kue", "hoeffding-tree"]);
    desk.refuses("evaluate w.csv -l kue:chunks=5", &["chunks", "members"]);
    desk.refuses("evaluate w.csv -l kue:chunk=0", &["chunk", "`0`", "whole number"]);
    desk.refuses("evaluate w.csv --target plays", &["plays", "wind"]);
    desk.refuses("evaluate w.csv absent.csv", &["absent.csv"]);
    desk.refuses("evaluate gen:sea", &["--limit"]);
    desk.refuses("evaluate gen:ocean --limit 5", &["ocean", "sea"]);
    desk.refuses("evaluate w.csv --predictions w.csv", &["w.csv", "also reads"]);
    desk.refuses("evaluate w.csv -l kue -l arf --save m", &["one model"]);
    assert_eq!(desk.read("w.csv"), WEATHER);
}

#[test]
fn labels_stay_text_in_every_output() {
    let desk = Desk::new();
    desk.write("odd.csv", "x,y\n1,=1+1\n2,\"<b>&\"\"\"\n1,=1+1\n");
    desk.run("evaluate odd.csv -l majority --predictions p.csv --report r.html --curve c.svg");
    assert!(!desk.read("p.csv").contains(",=1+1"));
    assert!(!desk.read("r.html").contains("<b>&"));
    assert!(desk.read("c.svg").contains("<svg"));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_is_quiet_and_a_full_device_is_not() {
    let desk = Desk::new();
    let output = desk.shell("$F generate sea --limit 1000000 | head -n 2");
    assert_eq!((text(&output.stdout).lines().count(), text(&output.stderr).as_str()), (2, ""));
    #[cfg(target_os = "linux")]
    desk.refuses("evaluate gen:sea --limit 9 --predictions /dev/full", &["/dev/full", "space"]);
}

#[test]
fn list_names_every_learner_and_completions_every_command() {
    let desk = Desk::new();
    let listed = desk.run("list");
    for name in
        ["naive-bayes", "kue", "hier-knn", "fuzzy-hoeffding", "pgnbc", "oceis", "arf", "sea"]
    {
        assert!(listed.contains(&format!("  {name} ")), "{name}");
    }
    assert!(desk.run("list kue").contains("preset=reference"));
    assert!(desk.run("completions bash").contains("--checkpoint-every"));
}
