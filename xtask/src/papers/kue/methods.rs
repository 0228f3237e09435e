//! The sixteen methods of the paper's comparison.

use freshet::report::{Cell, Table};

/// A learner under the name that the tables give it.
#[derive(Clone, Debug)]
pub(super) struct Method {
    pub name: String,
    pub spec: String,
}

impl Method {
    pub(super) fn new(name: impl Into<String>, spec: impl Into<String>) -> Self {
        Self { name: name.into(), spec: spec.into() }
    }
}

/// The place of KUE among the methods.
pub(super) const KUE: usize = 0;

/// Each method's name, what it is, and whether the paper's text names it.
const COMPARED: [(&str, &str, bool); 16] = [
    ("KUE", "Kappa Updated Ensemble", true),
    ("OBAD", "Online bagging with ADWIN", true),
    ("OBASHT", "Online bagging of adaptive-size trees", true),
    ("LB", "Leveraging bagging", true),
    ("ARF", "Adaptive random forest", true),
    ("AUE1", "Accuracy Updated Ensemble, first version", true),
    ("AUE2", "Accuracy Updated Ensemble, second version", true),
    ("OCB", "Online coordinate boosting", true),
    ("HEB", "Heterogeneous ensemble (BLAST)", true),
    ("AWE", "Accuracy Weighted Ensemble", false),
    ("DWM", "Dynamic weighted majority", false),
    ("OBA", "Online bagging", false),
    ("OBO", "Online boosting", false),
    ("DACC", "Dynamic adaptation to concept changes", false),
    ("ADACC", "DACC with anticipation", false),
    ("LNSE", "Learn++.NSE", false),
];

pub(super) fn compared() -> Vec<Method> {
    let spec = |name: &str| match name {
        // It is for two classes. Like MOA's, this preset lets a third pass and never predicts it.
        "OCB" => "ocb:preset=reference".to_owned(),
        _ => name.to_lowercase(),
    };
    COMPARED.iter().map(|(name, ..)| Method::new(*name, spec(name))).collect()
}

pub(super) fn table() -> Table {
    let mut table = Table::new("Table 1: methods", ["method", "name", "learner", "origin"]);
    for (method, (name, meaning, named)) in compared().iter().zip(COMPARED) {
        let origin = if named { "named in the paper's text" } else { "reconstruction" };
        table.push([name, meaning, &method.spec, origin].map(Cell::from));
    }
    table
}
