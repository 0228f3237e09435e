use stream_core::{ParamError, Params};

stream_core::choice! {
    /// How the variances of the table and of a chunk are combined.
    pub enum VarianceUpdate {
        /// Eq. 21: their weighted average, which ignores the distance between the two means.
        Printed = "printed",
        /// The variance of all the rows together.
        Exact = "exact",
    }
}

stream_core::choice! {
    /// The reading of the objective weight Oₜ (Eqs. 25–28).
    pub enum Objective {
        /// One number for all classes. It is reported, and cannot change a prediction.
        Scalar = "scalar",
        /// One factor on each class's score.
        Class = "class",
    }
}

stream_core::params! {
    /// Parameters of [`Pgnbc`](crate::Pgnbc) and [`Rgnbc`](crate::Rgnbc).
    pub struct PgnbcParams {
        /// Rows in a chunk. Without the pool, drift is seldom noticed in chunks below 250.
        chunk: usize = 1000 => 1..=10_000_000;
        /// A chunk is learned when its COD is below this; 1 learns every chunk that differs at all.
        threshold: f64 = 0.5 => 0.0..=1.0;
        /// Bins of the score margin within each predicted class, for COD.
        bins: usize = 5 => 1..=100;
        /// Rows added to both counts of a granule, so that rare granules do not decide COD.
        smoothing: f64 = 10.0 => 0.001..=1e6;
        /// How variances are merged: as the paper prints it, or exactly.
        variance: VarianceUpdate = VarianceUpdate::Printed;
        /// Keep only this many features, those of lowest entropy. The choice ignores the labels
        /// and usually does harm.
        features: Option<usize> = None => 1..=100_000;
        /// Whether the objective weight is one diagnostic or a factor on each class.
        objective: Objective = Objective::Scalar;
        /// Keep a pool of up to this many tables, one per concept, in place of COD; 0 is the
        /// published single table.
        concepts: usize = 0 => 0..=256;
        /// With the pool: a chunk belongs to a concept if it is within this many standard
        /// deviations of it.
        tolerance: f64 = 5.0 => 0.0..=1e6;
        /// With the pool: fall back on the whole stream's table while that predicts better.
        fallback: bool = true;
        /// MiB for the tables. At the limit, new classes, features and values are ignored.
        memory_mb: f64 = 256.0 => 0.001..=65536.0;
    }
    presets {
        /// A pool of 16 concepts, which forgets at a drift and recalls what recurs.
        tuned { concepts: 16 }
    }
}

/// Parameters of [`Rgnbc`](crate::Rgnbc), which are those of [`Pgnbc`](crate::Pgnbc).
pub type RgnbcParams = PgnbcParams;

stream_core::params! {
    /// Parameters of [`MrecDfs`](crate::MrecDfs).
    pub struct MrecDfsParams {
        /// Rows in a chunk.
        chunk: usize = 1000 => 1..=10_000_000;
        /// How many earlier models are kept beside the active one.
        members: usize = 10 => 0..=256;
        /// MiB for the tables. At the limit, new classes, features and values are ignored.
        memory_mb: f64 = 256.0 => 0.001..=65536.0;
    }
}

/// What any of the three learners was asked to be.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) params: PgnbcParams,
    /// Whether scores include the correlation factor ρ.
    pub(crate) pearson: bool,
    /// For MReC-DFS, how many earlier models it keeps.
    pub(crate) members: Option<usize>,
}

impl Settings {
    pub(crate) fn pgnbc(params: &PgnbcParams) -> Result<Self, ParamError> {
        params.check()?;
        let with_pool = |key, value: String, only| {
            Err(ParamError::value(key, value, format!("only {only} while `concepts` is above 0")))
        };
        match (params.concepts, params.features, params.objective) {
            (1.., Some(kept), _) => with_pool("features", kept.to_string(), "none"),
            (1.., _, Objective::Class) => with_pool("objective", "class".into(), "scalar"),
            _ => Ok(Self { params: params.clone(), pearson: true, members: None }),
        }
    }

    pub(crate) fn rgnbc(params: &RgnbcParams) -> Result<Self, ParamError> {
        Ok(Self { pearson: false, ..Self::pgnbc(params)? })
    }

    pub(crate) fn mrec_dfs(params: &MrecDfsParams) -> Result<Self, ParamError> {
        params.check()?;
        let shared = PgnbcParams::default().chunk(params.chunk).memory_mb(params.memory_mb);
        Ok(Self { params: shared, pearson: false, members: Some(params.members) })
    }

    /// The bytes that one table may take: the limit, shared among the tables and the scorers.
    pub(crate) fn table_budget(&self) -> u64 {
        let copies = match (self.members, self.params.concepts) {
            (Some(members), _) => 2 * (members + 1),
            (None, 0) => 2,
            (None, concepts) => concepts + 4,
        };
        (self.params.memory_mb * 1_048_576.0) as u64 / copies as u64
    }
}
