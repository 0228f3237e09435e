use super::waiting::{check_room, teach};
use crate::Scorer;
use crate::score::Guesses;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use stream_core::{Classifier, Error, Instance, ParamError, Record, Schema};

#[derive(Clone, Debug)]
struct Waiting {
    arrival: u64,
    record: Record,
    predicted: Option<usize>,
    probabilities: Vec<f64>,
    guesses: Guesses,
}

/// Matches labels that arrive late, in any order or never, with the rows that were predicted.
///
/// A row waits under an id of the caller's choice. When its label comes, the prediction made at the
/// time is scored and the row is learned. If the buffer is full, the oldest row is given up.
#[derive(Clone, Debug)]
pub struct LateLabels<Id = u64> {
    capacity: usize,
    waiting: HashMap<Id, Waiting>,
    by_arrival: BTreeMap<u64, Id>,
    scorer: Scorer,
    wants_probabilities: bool,
    revision: Option<u64>,
    arrivals: u64,
    expired: u64,
    unmatched: u64,
}

impl<Id: Clone + Eq + Hash> LateLabels<Id> {
    /// A buffer in which at most `capacity` rows wait, scored cumulatively.
    pub fn new(capacity: usize) -> Result<Self, Error> {
        if capacity == 0 {
            return Err(ParamError::value("capacity", 0, "a whole number from 1").into());
        }
        Ok(Self {
            capacity,
            waiting: HashMap::new(),
            by_arrival: BTreeMap::new(),
            scorer: Scorer::cumulative(),
            wants_probabilities: false,
            revision: None,
            arrivals: 0,
            expired: 0,
            unmatched: 0,
        })
    }

    /// Scores with another scorer, such as a sliding one.
    #[must_use]
    pub fn with_scorer(self, scorer: Scorer) -> Self {
        Self { scorer, ..self }
    }

    /// Keeps probabilities too, for AUC, log-loss and calibration error.
    #[must_use]
    pub fn with_probabilities(self) -> Self {
        Self { wants_probabilities: true, ..self }
    }

    fn follow(&mut self, learner: &mut dyn Classifier, schema: &Schema) -> Result<(), Error> {
        if self.revision != Some(schema.revision()) {
            learner.grow(schema)?;
            self.revision = Some(schema.revision());
        }
        Ok(())
    }

    /// Predicts a row and keeps it until its label comes. An id that is already waiting is refused.
    pub fn predict(
        &mut self,
        learner: &mut dyn Classifier,
        schema: &Schema,
        id: Id,
        values: &[f64],
    ) -> Result<Option<usize>, Error> {
        if self.waiting.contains_key(&id) {
            let fault = "a row with this id is already waiting for its label";
            return Err(Error::Unsupported(fault.to_owned()));
        }
        check_room(self.waiting.len(), values.len())?;
        self.follow(learner, schema)?;
        let mut probabilities = Vec::new();
        let predicted = if self.wants_probabilities {
            learner.probabilities(values, &mut probabilities)?
        } else {
            learner.predict(values)?
        };
        if self.waiting.len() == self.capacity
            && let Some((_, oldest)) = self.by_arrival.pop_first()
        {
            self.waiting.remove(&oldest);
            self.expired += 1;
        }
        let mut record = Record::new();
        record.set(Instance::unlabelled(values));
        let (arrival, guesses) = (self.arrivals, self.scorer.baselines.guesses);
        self.arrivals += 1;
        self.by_arrival.insert(arrival, id.clone());
        self.waiting.insert(id, Waiting { arrival, record, predicted, probabilities, guesses });
        Ok(predicted)
    }

    /// Scores and learns the row that waits under `id`, or returns `false` if none does. After an
    /// error from the learner the row is still waiting.
    pub fn label(
        &mut self,
        learner: &mut dyn Classifier,
        schema: &Schema,
        id: &Id,
        class: usize,
    ) -> Result<bool, Error> {
        self.label_weighted(learner, schema, id, class, 1.0)
    }

    /// [`label`](Self::label), learning the row with a weight.
    pub fn label_weighted(
        &mut self,
        learner: &mut dyn Classifier,
        schema: &Schema,
        id: &Id,
        class: usize,
        weight: f64,
    ) -> Result<bool, Error> {
        self.follow(learner, schema)?;
        let Some(row) = self.waiting.get_mut(id) else {
            self.unmatched += 1;
            return Ok(false);
        };
        (row.record.class, row.record.weight) = (Some(class), weight);
        teach(learner, &mut row.record, schema.features().len())?;
        self.scorer.add_against(row.guesses, schema, class, row.predicted, &row.probabilities)?;
        self.scorer.baselines.learn(class, weight);
        self.by_arrival.remove(&row.arrival);
        self.waiting.remove(id);
        Ok(true)
    }

    /// The scores of the rows whose labels have come.
    pub fn scorer(&self) -> &Scorer {
        &self.scorer
    }

    /// How many rows are waiting.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// How many rows were given up to make room.
    pub fn expired(&self) -> u64 {
        self.expired
    }

    /// How many labels found no row.
    pub fn unmatched(&self) -> u64 {
        self.unmatched
    }
}
