//! The model behind `freshet.Classifier`.

use crate::error::raise;
use crate::names::Names;
use crate::source::{Source, spec};
use crate::table::PyTable;
use freshet::eval_metrics::{Protocol, evaluate_with};
use freshet::stream_core::params::{ParamValue, Spec};
use freshet::stream_core::{
    Batch, Classifier, Error, Instance, Params, Predictions, Schema, Stream,
};
use freshet::{LearnerInfo, Model, Scaling};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// The note in a model file that gives labels their Python types back.
const LABELS_NOTE: &str = "python.labels";

type Settings = Vec<(String, String)>;
type Answers<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<f64>>);

#[pyclass(module = "freshet._native")]
pub(crate) struct Engine {
    /// A Python object must be `Sync`. The lock is never contended: every method borrows mutably.
    state: Mutex<State>,
}

struct State {
    spec: Spec,
    info: &'static LearnerInfo,
    scaling: Option<Scaling>,
    threads: usize,
    names: Names,
    /// Built with the first rows, so that it starts with all their features, as it does on a file.
    model: Option<Model>,
    row: Vec<f64>,
    probabilities: Vec<f64>,
}

impl State {
    /// The model, told of all that the schema has gained, and the row that was last read.
    fn ready(&mut self) -> Result<(&mut Model, &[f64]), Error> {
        let schema = &self.names.schema;
        let model = match &mut self.model {
            Some(model) => model,
            slot => {
                let model = slot.insert(Model::new(&self.spec, schema, self.scaling)?);
                model.set_threads(self.threads);
                model
            }
        };
        if model.schema().revision() != schema.revision() {
            model.grow(schema)?;
        }
        Ok((model, &self.row))
    }

    /// A copy of the model. Saving an untrained one does not build it.
    fn snapshot(&mut self) -> Result<Model, Error> {
        match self.model {
            Some(_) => Ok(self.ready()?.0.clone()),
            None => Model::new(&self.spec, &self.names.schema, self.scaling),
        }
    }

    /// Reads a row to be predicted, and returns the model unless there is none yet.
    fn ask(&mut self, x: &Bound<'_, PyDict>) -> PyResult<Option<(&mut Model, &[f64])>> {
        self.names.read(x, false, &mut self.row)?;
        self.model.is_some().then(|| self.ready().map_err(raise)).transpose()
    }
}

impl Engine {
    fn with(
        spec: Spec,
        scaling: Option<Scaling>,
        threads: usize,
        model: Option<Model>,
    ) -> PyResult<Self> {
        let info = LearnerInfo::named(spec.name()).map_err(raise)?;
        info.resolve(&spec).map_err(raise)?;
        let schema = model.as_ref().map_or_else(Schema::new, |model| model.schema().clone());
        let names = Names::new(schema, info.is_hierarchical());
        let (row, probabilities) = (Vec::new(), Vec::new());
        let state = State { spec, info, scaling, threads, names, model, row, probabilities };
        Ok(Self { state: Mutex::new(state) })
    }

    fn around(mut model: Model, threads: usize) -> PyResult<(Self, Option<String>)> {
        model.set_threads(threads);
        let (spec, scaling, note) =
            (model.spec(), model.scaling(), model.note(LABELS_NOTE).map(String::from));
        let blank = model.schema().revision() == 0 && model.rows_seen() == 0;
        Ok((Self::with(spec, scaling, threads, Some(model).filter(|_| !blank))?, note))
    }

    fn state(&mut self) -> &mut State {
        self.state.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn noted(&mut self, labels: &str) -> PyResult<Model> {
        let mut model = self.state().snapshot().map_err(raise)?;
        model.set_note(LABELS_NOTE, labels);
        Ok(model)
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        learner: &str,
        settings: Settings,
        seed: Option<u64>,
        scale: Option<&str>,
        threads: usize,
    ) -> PyResult<Self> {
        let mut spec = spec(learner, &settings)?;
        if let Some(seed) = seed {
            spec = LearnerInfo::named(spec.name()).map_err(raise)?.seeded(&spec, seed);
        }
        let scaling = scale.map(|name| name.parse().map_err(PyValueError::new_err::<String>));
        Self::with(spec, scaling.transpose()?, threads, None)
    }

    #[staticmethod]
    fn load(path: PathBuf, threads: usize) -> PyResult<(Self, Option<String>)> {
        Self::around(Model::load(path).map_err(raise)?, threads)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8], threads: usize) -> PyResult<(Self, Option<String>)> {
        Self::around(Model::from_bytes(bytes).map_err(raise)?, threads)
    }

    fn save(&mut self, path: PathBuf, labels: &str) -> PyResult<()> {
        self.noted(labels)?.save(path).map_err(raise)
    }

    fn dump<'py>(&mut self, py: Python<'py>, labels: &str) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.noted(labels)?.to_bytes().map_err(raise)?))
    }

    fn learn_one(
        &mut self,
        x: &Bound<'_, PyDict>,
        y: &Bound<'_, PyAny>,
        weight: f64,
    ) -> PyResult<()> {
        let state = self.state();
        state.names.read(x, true, &mut state.row)?;
        let class = state.names.class(y)?;
        let (model, values) = state.ready().map_err(raise)?;
        let mut row = Instance::unlabelled(values).with_weight(weight);
        row.class = class;
        model.learn(row).map_err(raise)
    }

    fn predict_one(&mut self, x: &Bound<'_, PyDict>) -> PyResult<Option<Py<PyAny>>> {
        let state = self.state();
        let Some((model, row)) = state.ask(x)? else { return Ok(None) };
        let class = model.predict(row).map_err(raise)?;
        Ok(class.map(|class| state.names.label(x.py(), class)))
    }

    fn predict_proba_one<'py>(&mut self, x: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyDict>> {
        let (state, answer) = (self.state(), PyDict::new(x.py()));
        let mut probabilities = std::mem::take(&mut state.probabilities);
        if let Some((model, row)) = state.ask(x)? {
            model.probabilities(row, &mut probabilities).map_err(raise)?;
            for (class, probability) in probabilities.iter().enumerate() {
                answer.set_item(state.names.label(x.py(), class), probability)?;
            }
        }
        state.probabilities = probabilities;
        Ok(answer)
    }

    /// Runs a table without the GIL. Returns each row's class id, or -1, and if `proba` a
    /// probability for each row and class.
    fn run<'py>(
        &mut self,
        py: Python<'py>,
        table: PyTable<'py>,
        test: bool,
        train: bool,
        proba: bool,
    ) -> PyResult<Answers<'py>> {
        let (state, rows) = (self.state(), table.borrow()?);
        let ids =
            rows.check().and_then(|()| rows.declare(&mut state.names, train)).map_err(raise)?;
        for (&class, label) in ids.classes.iter().zip(&table.labels) {
            state.names.set_label(class, label.clone().unbind());
        }
        let model = state.ready().map_err(raise)?.0;
        let width = if proba { model.schema().classes().len() } else { 0 };
        let mut out = if proba { Predictions::with_probabilities() } else { Predictions::new() };
        let (mut classes, mut probabilities) = (Vec::new(), Vec::new());
        let mut batch = Batch::new(model.schema());
        let run = |batch: &Batch| {
            out.clear();
            match (test, train) {
                (true, true) => model.test_then_train(batch.rows(), &mut out)?,
                (true, false) => model.predict_batch(batch.rows(), &mut out)?,
                (false, _) => model.learn_batch(batch.rows())?,
            }
            for (row, class) in out.classes().iter().enumerate() {
                classes.push(class.map_or(-1, |class| class as i64));
                probabilities.extend_from_slice(out.probabilities(row));
                probabilities.resize(classes.len() * width, f64::NAN);
            }
            Ok(())
        };
        py.detach(|| rows.for_each_block(&ids, &mut batch, run)).map_err(raise)?;
        Ok((classes.into_pyarray(py), probabilities.into_pyarray(py)))
    }

    /// Tests, then trains, on a whole source without the GIL. Returns JSON and any warnings.
    fn evaluate(
        &mut self,
        py: Python<'_>,
        source: &Source,
        protocol: Settings,
    ) -> PyResult<(String, Vec<String>)> {
        let (state, protocol) = (self.state(), Protocol::from_settings(&protocol).map_err(raise)?);
        let source = source.inner.clone().hierarchical(state.info.is_hierarchical());
        let mut run = || -> Result<_, Error> {
            let mut input = match state.model {
                Some(_) => source.open_for(state.ready()?.0)?,
                None => source.open()?,
            };
            if input.is_endless() {
                return Err(Error::Unsupported("this generator never ends; give a `limit`".into()));
            }
            let model = match &mut state.model {
                Some(model) => model,
                slot => slot.insert(Model::for_input(&state.spec, &input, state.scaling)?),
            };
            model.set_threads(state.threads);
            let evaluation = evaluate_with(&mut input, model, &protocol);
            state.names.schema.follow(input.schema())?;
            Ok((model.summary(&evaluation?).to_string(), input.take_warnings()))
        };
        py.detach(&mut run).map_err(raise)
    }

    fn flush(&mut self) -> PyResult<()> {
        self.state().model.as_mut().map_or(Ok(()), Model::flush).map_err(raise)
    }

    fn merge(&mut self, other: &mut Self) -> PyResult<()> {
        let (state, other) = (self.state(), other.state().snapshot().map_err(raise)?);
        let model = state.ready().map_err(raise)?.0;
        model.merge(&other).map_err(raise)?;
        let schema = model.schema().clone();
        state.names.schema.follow(&schema).map_err(raise)
    }

    /// The explanation as JSON, as text and, for a tree, as DOT.
    fn explain(
        &mut self,
        py: Python<'_>,
        x: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Option<(String, String, Option<String>)>> {
        let asked = self.state().ask(x.unwrap_or(&PyDict::new(py)))?;
        let Some((model, row)) = asked else { return Ok(None) };
        let schema = model.schema().clone();
        let explanation = match x {
            Some(_) => model.explain_row(&schema, row).map_err(raise)?,
            None => model.explain(&schema),
        };
        Ok(explanation
            .map(|e| (json!(e).to_string(), e.to_string(), e.tree.map(|tree| tree.to_dot()))))
    }

    /// The label of each class, in id order.
    fn labels(&mut self, py: Python<'_>) -> Vec<Py<PyAny>> {
        let names = &self.state().names;
        (0..names.schema.classes().len()).map(|class| names.label(py, class)).collect()
    }

    fn add_labels(&mut self, labels: Vec<Bound<'_, PyAny>>) -> PyResult<()> {
        labels.iter().try_for_each(|label| self.state().names.class(label).map(drop))
    }

    /// Each feature's name, and whether it is nominal.
    fn features(&mut self) -> Vec<(String, bool)> {
        let features = self.state().names.schema.features().iter();
        features.map(|feature| (feature.name().to_owned(), feature.is_nominal())).collect()
    }

    /// Declares a feature ahead of its rows: a numeric one, or a nominal one with its categories.
    fn add_feature(&mut self, name: &str, categories: Option<Vec<String>>) -> PyResult<()> {
        let schema = &mut self.state().names.schema;
        let Some(categories) = categories else {
            return schema.add_numeric(name).map(drop).map_err(raise);
        };
        let feature = schema.add_nominal(name).map_err(raise)?;
        categories
            .iter()
            .try_for_each(|value| schema.add_value(feature, value).map(drop))
            .map_err(raise)
    }

    /// Facts about the model, as JSON.
    fn status(&mut self) -> String {
        let State { spec, scaling, model, .. } = self.state();
        let model = model.as_ref();
        json!({
            "learner": spec.to_string(),
            "scale": scaling.map(|scaling| scaling.show()),
            "rows_seen": model.map_or(0, Model::rows_seen),
            "model_bytes": model.map_or(0, Model::size_bytes),
            "measurements": model.into_iter().flat_map(Model::measurements).collect::<serde_json::Value>(),
            "drift_events": model.map_or(&[][..], Model::drift_events),
        })
        .to_string()
    }
}
