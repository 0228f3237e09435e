//! `freshet._native`: converts between Python's objects and Freshet's rows. The Python package
//! around it gives the interfaces that users see.
#![cfg(feature = "python")]

mod engine;
mod error;
mod grid;
mod names;
mod source;
mod table;

use freshet::LearnerInfo;
use pyo3::prelude::*;
use serde_json::json;

/// Every learner, as JSON.
#[pyfunction]
fn learners() -> String {
    let describe = |info: &LearnerInfo| {
        json!({
            "name": info.name(),
            "summary": info.summary(),
            "hierarchical": info.is_hierarchical(),
            "mergeable": info.is_mergeable(),
            "parameters": info.parameters(),
            "presets": info.presets(),
        })
    };
    freshet::learners().iter().map(describe).collect::<serde_json::Value>().to_string()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_LEARNER", freshet::DEFAULT_LEARNER)?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<source::Source>()?;
    module.add_class::<grid::Grid>()?;
    module.add_function(wrap_pyfunction!(learners, module)?)
}
