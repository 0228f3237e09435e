use stream_core::{Classifier, Error, Instance, Record, limits};

/// Refuses to hold more values than a chunk learner may.
pub(super) fn check_room(rows: usize, width: usize) -> Result<(), Error> {
    if rows.saturating_mul(width) <= limits::CHUNK_VALUES {
        return Ok(());
    }
    let what = "values (rows times features) waiting for their labels".to_owned();
    Err(Error::Limit { what, limit: limits::CHUNK_VALUES })
}

/// Rows that have been predicted and whose labels are a fixed number of rows away.
#[derive(Clone, Debug, Default)]
pub(super) struct DelayLine {
    ring: Vec<Record>,
    oldest: usize,
    width: usize,
}

impl DelayLine {
    /// Takes a row in, and teaches the learner the one that came `delay` rows before it.
    pub(super) fn pass(
        &mut self,
        learner: &mut dyn Classifier,
        row: Instance<'_>,
        delay: usize,
    ) -> Result<(), Error> {
        self.width = row.values.len();
        check_room(self.ring.len(), self.width)?;
        if self.ring.len() < delay {
            let mut record = Record::new();
            record.set(row);
            self.ring.push(record);
            return Ok(());
        }
        let record = &mut self.ring[self.oldest];
        teach(learner, record, self.width)?;
        record.set(row);
        self.oldest = if self.oldest + 1 == delay { 0 } else { self.oldest + 1 };
        Ok(())
    }

    /// Teaches the learner every row that is still waiting.
    pub(super) fn drain(&mut self, learner: &mut dyn Classifier) -> Result<(), Error> {
        self.ring.rotate_left(std::mem::take(&mut self.oldest));
        self.ring.drain(..).try_for_each(|mut record| teach(learner, &mut record, self.width))
    }
}

/// Teaches a row that has waited. Features that appeared meanwhile are missing from it.
pub(super) fn teach(
    learner: &mut dyn Classifier,
    record: &mut Record,
    width: usize,
) -> Result<(), Error> {
    record.values.resize(width, f64::NAN);
    learner.learn(record.instance())
}
