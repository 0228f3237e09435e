//! The buffering, warm-up and batching around a [`Model`].

use super::{Block, Chunk, Model};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use stats_incremental::random::Random;
use stream_core::support::{ChunkBuffer, vec_bytes};
use stream_core::{Classifier, Error, Explanation, Instance, Predictions, Rows, Schema};

/// Rows evaluated together, so that a member's support vectors stay in the cache.
const BLOCK: usize = 64;

/// A [`Model`] as a [`Classifier`].
#[derive(Clone, Debug)]
pub struct Chunked<M> {
    state: State<M>,
    threads: usize,
    /// The outputs for the leading buffered rows, kept from predicting them.
    known: Vec<f64>,
    outputs: Vec<f64>,
    point: Vec<f64>,
    probabilities: Vec<f64>,
}

/// All that is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct State<M> {
    buffer: ChunkBuffer,
    chunks: u64,
    model: M,
}

impl<M: Model> State<M> {
    /// Sizes the buffer for the coming chunk, having checked that it can hold a later one.
    fn size_buffer(&mut self) -> Result<(), Error> {
        let schedule = self.model.schedule();
        self.buffer.set_size(schedule.chunk)?;
        let first = schedule.first_chunk.filter(|_| self.chunks == 0);
        first.map_or(Ok(()), |size| self.buffer.set_size(size))
    }

    /// The answer for a row's outputs, which are empty while the model is untrained.
    fn answer(&self, outputs: &[f64], mut probabilities: Option<&mut Vec<f64>>) -> Option<usize> {
        let (seen, classes) = (self.buffer.shares(), self.buffer.shape().classes());
        probabilities.iter_mut().for_each(|out| out.clear());
        let commonest = seen.predict()?;
        probabilities.iter_mut().for_each(|out| out.resize(classes, 0.0));
        if !outputs.is_empty() {
            return Some(self.model.decide(outputs, seen, probabilities.map(|out| &mut out[..])));
        }
        if self.model.schedule().first_class {
            probabilities.iter_mut().for_each(|out| out[0] = 1.0);
            return Some(0);
        }
        probabilities.map_or(Some(commonest), |out| seen.probabilities(classes, out))
    }
}

impl<M: Model> Chunked<M> {
    /// An untrained learner.
    pub fn new(schema: &Schema, params: M::Params) -> Result<Self, Error> {
        let buffer = ChunkBuffer::new(schema, 1)?;
        Self::start(State { buffer, chunks: 0, model: M::new(params) })
    }

    fn start(mut state: State<M>) -> Result<Self, Error> {
        state.model.check(state.buffer.shape())?;
        state.size_buffer()?;
        let [known, outputs, point, probabilities] = Default::default();
        Ok(Self { state, threads: 1, known, outputs, point, probabilities })
    }

    /// What it was built with.
    pub fn params(&self) -> &M::Params {
        self.state.model.params()
    }

    /// Fills `self.outputs` and returns how many each row has.
    fn evaluate(&mut self, block: Block<'_>) -> usize {
        let each = self.state.model.outputs();
        self.outputs.resize(each * block.len(), 0.0);
        if each > 0 {
            self.state.model.evaluate(block, &mut self.point, &mut self.outputs);
        }
        each
    }

    fn ask(&mut self, values: &[f64], out: Option<&mut Vec<f64>>) -> Result<Option<usize>, Error> {
        self.state.buffer.shape().check_values(values)?;
        self.evaluate(Block::one(values));
        Ok(self.state.answer(&self.outputs, out))
    }

    /// Appends the answer for a row of the block that was evaluated last.
    fn report(&mut self, row: usize, each: usize, out: &mut Predictions) {
        let wanted = out.wants_probabilities().then_some(&mut self.probabilities);
        let class = self.state.answer(&self.outputs[row * each..][..each], wanted);
        out.push(class, &self.probabilities);
    }

    fn buffer(&mut self, row: Instance<'_>) -> Result<(), Error> {
        let State { buffer, model, .. } = &mut self.state;
        buffer.shape().check(row)?;
        row.lesson().map_or(Ok(()), |class| model.admit(class, buffer.shares()))?;
        buffer.push(row)
    }

    fn learn_if_full(&mut self) -> Result<(), Error> {
        if self.state.buffer.is_full() { self.flush() } else { Ok(()) }
    }
}

impl<M: Model> Classifier for Chunked<M> {
    fn grow(&mut self, schema: &Schema) -> Result<(), Error> {
        self.state.buffer.grow(schema)
    }

    fn learn(&mut self, row: Instance<'_>) -> Result<(), Error> {
        self.buffer(row)?;
        self.learn_if_full()
    }

    fn predict(&mut self, values: &[f64]) -> Result<Option<usize>, Error> {
        self.ask(values, None)
    }

    fn probabilities(
        &mut self,
        values: &[f64],
        out: &mut Vec<f64>,
    ) -> Result<Option<usize>, Error> {
        self.ask(values, Some(out))
    }

    fn size_bytes(&self) -> usize {
        let scratch = [&self.known, &self.outputs, &self.point, &self.probabilities];
        let state = self.state.buffer.heap_bytes() + self.state.model.heap_bytes();
        size_of::<Self>() + state + scratch.into_iter().map(vec_bytes).sum::<usize>()
    }

    fn test_then_train(&mut self, mut rows: Rows<'_>, out: &mut Predictions) -> Result<(), Error> {
        self.state.buffer.shape().check_rows(rows)?;
        while !rows.is_empty() {
            let block = rows.slice(..self.state.buffer.span(rows.slice(..BLOCK)));
            let each = self.evaluate(Block::of(block));
            let reused = self.state.model.reuses_outputs();
            for (place, row) in block.iter().enumerate() {
                self.report(place, each, out);
                self.buffer(row)?;
                let none_skipped = self.known.len() + each == self.state.buffer.rows().len() * each;
                if reused && none_skipped && row.lesson().is_some() {
                    self.known.extend_from_slice(&self.outputs[place * each..][..each]);
                }
            }
            self.learn_if_full()?;
            rows = rows.slice(block.len()..);
        }
        Ok(())
    }

    fn predict_batch(&mut self, rows: Rows<'_>, out: &mut Predictions) -> Result<(), Error> {
        self.state.buffer.shape().check_rows(rows)?;
        for block in rows.chunks(BLOCK) {
            let each = self.evaluate(Block::of(block));
            (0..block.len()).for_each(|row| self.report(row, each, out));
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        let State { buffer, chunks, model } = &mut self.state;
        let (rows, each) = (buffer.rows(), model.outputs());
        if rows.is_empty() {
            return Ok(());
        }
        if model.reuses_outputs() && each > 0 {
            let done = self.known.len() / each;
            self.known.resize(rows.len() * each, 0.0);
            let rest = self.known[done * each..].chunks_mut(BLOCK * each);
            for (block, outputs) in rows.slice(done..).chunks(BLOCK).zip(rest) {
                model.evaluate(Block::of(block), &mut self.point, outputs);
            }
        }
        let outcome = model.update(Chunk {
            rows,
            number: *chunks,
            shares: buffer.shares(),
            outputs: &self.known,
            random: Random::new(model.schedule().seed, *chunks),
            threads: self.threads,
        });
        self.known.clear();
        outcome?;
        *chunks = chunks.saturating_add(1);
        buffer.clear();
        self.state.size_buffer()
    }

    fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    fn measurements(&self) -> Vec<(&'static str, f64)> {
        let mut figures = self.state.model.measurements();
        figures.push(("chunks", self.state.chunks as f64));
        figures
    }

    fn explain(&self, schema: &Schema) -> Option<Explanation> {
        let trained = self.state.model.outputs() > 0;
        Some(if trained { self.state.model.explain(schema) } else { untrained() })
    }

    fn explain_row(
        &mut self,
        schema: &Schema,
        values: &[f64],
    ) -> Result<Option<Explanation>, Error> {
        Ok(self.predict(values)?.map(|class| match self.outputs[..] {
            [] => untrained(),
            _ => self.state.model.explain_row(schema, &self.outputs, class),
        }))
    }
}

fn untrained() -> Explanation {
    Explanation::new("No machine has been trained yet, so the features do not affect the answer.")
}

impl<M: Model> Serialize for Chunked<M> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.state.serialize(serializer)
    }
}

impl<'de, M: Model> Deserialize<'de> for Chunked<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::start(State::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// Declares a public learner that hides a [`Chunked`] model.
#[doc(hidden)]
#[macro_export]
macro_rules! __chunk_learner {
    ($(#[$meta:meta])* $learner:ident($model:ty), $params:ty, $name:literal) => {
        $(#[$meta])*
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $learner($crate::parts::Chunked<$model>);

        const _: () = {
            use $crate::stream_core::*;
            type Outcome<T = ()> = Result<T, Error>;

            impl Learner for $learner {
                const NAME: &'static str = $name;
                type Params = $params;

                fn new(schema: &Schema, params: $params) -> Outcome<Self> {
                    params.check()?;
                    $crate::parts::Chunked::new(schema, params).map(Self)
                }

                fn params(&self) -> &$params {
                    self.0.params()
                }
            }

            impl Classifier for $learner {
                fn grow(&mut self, schema: &Schema) -> Outcome {
                    self.0.grow(schema)
                }

                fn learn(&mut self, row: Instance<'_>) -> Outcome {
                    self.0.learn(row)
                }

                fn predict(&mut self, values: &[f64]) -> Outcome<Option<usize>> {
                    self.0.predict(values)
                }

                fn probabilities(
                    &mut self,
                    values: &[f64],
                    out: &mut Vec<f64>,
                ) -> Outcome<Option<usize>> {
                    self.0.probabilities(values, out)
                }

                fn size_bytes(&self) -> usize {
                    self.0.size_bytes()
                }

                fn test_then_train(&mut self, rows: Rows<'_>, out: &mut Predictions) -> Outcome {
                    self.0.test_then_train(rows, out)
                }

                fn predict_batch(&mut self, rows: Rows<'_>, out: &mut Predictions) -> Outcome {
                    self.0.predict_batch(rows, out)
                }

                fn flush(&mut self) -> Outcome {
                    self.0.flush()
                }

                fn set_threads(&mut self, threads: usize) {
                    self.0.set_threads(threads)
                }

                fn measurements(&self) -> Vec<(&'static str, f64)> {
                    self.0.measurements()
                }

                fn explain(&self, schema: &Schema) -> Option<Explanation> {
                    self.0.explain(schema)
                }

                fn explain_row(
                    &mut self,
                    schema: &Schema,
                    values: &[f64],
                ) -> Outcome<Option<Explanation>> {
                    self.0.explain_row(schema, values)
                }
            }
        };
    };
}
