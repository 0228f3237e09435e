use crate::{Batch, Error, Record, Schema};

/// A source of rows, read once and in order.
pub trait Stream: Send {
    /// The schema of the rows read so far. It may grow with each read.
    fn schema(&self) -> &Schema;

    /// Overwrites `record` with the next row, or returns `false` at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool, Error>;

    /// Replaces the contents of `batch` with up to `limit` rows and returns how many. Only 0 means
    /// the end. After an error, `batch` holds the good rows that came before it.
    fn read_batch(&mut self, batch: &mut Batch, limit: usize) -> Result<usize, Error> {
        batch.clear();
        batch.grow(self.schema())?;
        let mut revision = self.schema().revision();
        let mut record = std::mem::take(&mut batch.spare);
        while batch.len() < limit && self.read(&mut record)? {
            if revision != self.schema().revision() {
                revision = self.schema().revision();
                batch.grow(self.schema())?;
            }
            batch.push(record.instance())?;
        }
        batch.spare = record;
        Ok(batch.len())
    }

    /// The share of the stream that has been read, if its length is known.
    fn progress(&self) -> Option<f64> {
        None
    }

    /// Ends the stream after at most `rows` rows.
    fn take(self, rows: u64) -> Take<Self>
    where
        Self: Sized,
    {
        Take { inner: self, limit: rows, taken: 0 }
    }
}

macro_rules! forward_stream {
    ($pointer:ty) => {
        impl<S: Stream + ?Sized> Stream for $pointer {
            fn schema(&self) -> &Schema {
                (**self).schema()
            }

            fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
                (**self).read(record)
            }

            fn read_batch(&mut self, batch: &mut Batch, limit: usize) -> Result<usize, Error> {
                (**self).read_batch(batch, limit)
            }

            fn progress(&self) -> Option<f64> {
                (**self).progress()
            }
        }
    };
}
forward_stream!(Box<S>);
forward_stream!(&mut S);

/// The first rows of a stream; see [`Stream::take`].
#[derive(Clone, Debug)]
pub struct Take<S> {
    inner: S,
    limit: u64,
    taken: u64,
}

impl<S: Stream> Stream for Take<S> {
    fn schema(&self) -> &Schema {
        self.inner.schema()
    }

    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let found = self.taken < self.limit && self.inner.read(record)?;
        self.taken += u64::from(found);
        Ok(found)
    }

    fn read_batch(&mut self, batch: &mut Batch, limit: usize) -> Result<usize, Error> {
        let left = usize::try_from(self.limit.saturating_sub(self.taken)).unwrap_or(usize::MAX);
        let result = self.inner.read_batch(batch, limit.min(left));
        self.taken += batch.len() as u64;
        result
    }

    fn progress(&self) -> Option<f64> {
        let own = self.taken as f64 / self.limit.max(1) as f64;
        Some(self.inner.progress().map_or(own, |inner| inner.max(own)))
    }
}
