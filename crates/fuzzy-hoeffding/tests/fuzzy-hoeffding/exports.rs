//! The tree as text, rules and Graphviz.

use crate::{Params, teach};
use fuzzy_hoeffding::FuzzyHoeffding;
use stream_core::explanation::TreeView;
use stream_core::{Classifier, Learner, Schema};

fn lamp(feature: &str, bounds: [f64; 2]) -> (FuzzyHoeffding, Schema) {
    let mut schema = Schema::new();
    schema.add_numeric(feature).unwrap();
    schema.add_class("empty").unwrap();
    schema.add_class("occupied").unwrap();
    let params = Params::default().bounds(bounds.to_vec()).grace(3.0);
    let mut model = FuzzyHoeffding::new(&schema, params).unwrap();
    for (x, class) in [(0.0, false), (0.25, false), (0.5, true), (0.5, true)] {
        teach(&mut model, &[bounds[0] + x * (bounds[1] - bounds[0])], class);
    }
    (model, schema)
}

#[test]
fn the_tree_its_rules_and_its_terms_are_in_the_units_of_the_data() {
    let (model, schema) = lamp("Light", [0.0, 800.0]);
    let text = model.explain(&schema).unwrap().to_string();
    let expected = "\
all rows
├─ Light is low (below 400) → empty  [100.0% of 1.500]
├─ Light is medium (0 to 800) → occupied  [80.0% of 2.500]
└─ Light is high (above 400)  [no rows]

Rules
leaf  support  confidence  rule
   2    2.500      0.8000  IF Light is medium THEN occupied
   1    1.500       1.000  IF Light is low THEN empty

Terms
feature  term    holds fully  holds in part
Light    low     up to 0      below 400
Light    medium  at 400       0 to 800
Light    high    from 800     above 400
";
    assert_eq!(text.split_once("\n\n").unwrap().1, expected);
}

#[test]
fn breakpoints_keep_the_digits_that_tell_them_apart() {
    let cases = [
        ([1e9, 1e9 + 1.0], "1000000000 to 1000000001"),
        ([0.002_674_1, 0.006_476], "0.00267 to 0.00648"),
        ([1e20, 3e20], "1.00e20 to 3.00e20"),
    ];
    for (bounds, extent) in cases {
        let (model, schema) = lamp("x", bounds);
        assert_eq!(model.tree_view(&schema).nodes[2].note, extent);
    }
}

#[test]
fn one_answer_is_explained_by_its_rules() {
    let (mut model, schema) = lamp("Light", [0.0, 800.0]);
    let text = model.explain_row(&schema, &[300.0]).unwrap().unwrap().to_string();
    let expected = "\
Predicts occupied with probability 0.600, from the votes of 2 rules.

Rules fired
leaf  strength  vote for occupied  confidence  rule
   2    0.7500             0.6000      0.8000  IF Light is medium THEN occupied
   1    0.2500                  0       1.000  IF Light is low THEN empty

Conditions met
condition        value  membership
Light is low     300.0      0.2500
Light is medium  300.0      0.7500
";
    assert_eq!(text, expected);
    let text = model.explain_row(&schema, &[900.0]).unwrap().unwrap().summary;
    assert!(text.ends_with("the row reaches only empty leaves."), "{text}");
}

#[test]
fn names_stay_text_in_graphviz() {
    let (model, schema) = lamp("a\"];\n\\N &lt;", [0.0, 1.0]);
    let dot = model.tree_view(&schema).to_dot();
    assert!(dot.contains(r#"n0 [label="a\"];\\n\\N &amp;lt;"];"#), "{dot}");
    assert_eq!(dot.matches(" -> ").count(), 3);
}

#[test]
fn a_crisp_rule_keeps_the_tightest_bound_on_each_side() {
    let mut view = TreeView::new(&["no".to_owned(), "yes".to_owned()]);
    view.push(0, "", vec![]);
    view.push_test(1, "age", "<= 60", vec![]);
    view.push_test(2, "age", "<= 30", vec![3.0, 1.0]);
    view.push_test(2, "age", "> 30", vec![0.0, 3.0]);
    view.push_test(1, "age", "> 60", vec![2.0, 0.0]);
    let rules: Vec<String> = view.rules().rows.iter().map(|row| row[3].to_string()).collect();
    let expected =
        ["IF age <= 30 THEN no", "IF age <= 60 AND age > 30 THEN yes", "IF age > 60 THEN no"];
    assert_eq!(rules, expected);
    let outline = "\
all rows
├─ age <= 60
│  ├─ age <= 30 → no  [75.0% of 4]
│  └─ age > 30 → yes  [100.0% of 3]
└─ age > 60 → no  [100.0% of 2]
";
    assert_eq!(view.to_string(), outline);
}
