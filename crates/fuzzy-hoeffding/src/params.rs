use stream_core::{ParamError, Params};

stream_core::choice! {
    /// How the memberships along a path combine into the strength of its rule.
    pub enum TNorm {
        /// Their product. The strengths of all rules then sum to 1.
        Product = "product",
        /// The smallest of them.
        Minimum = "minimum",
    }
}

stream_core::choice! {
    /// How the rules that fire become one answer.
    pub enum Vote {
        /// Every rule adds its strength times its class shares.
        Weighted = "weighted",
        /// The rule that gives a single class the most decides alone.
        MaxMatching = "max-matching",
    }
}

stream_core::choice! {
    /// What a leaf votes with.
    pub enum Leaves {
        /// Its class shares.
        Shares = "shares",
        /// Its class weights as they are (Equation 6), so that heavier leaves count for more.
        Weights = "weights",
        /// Naive Bayes while that has been right at least as often as the leaf's heaviest class.
        /// The leaf's rule then no longer says what it predicts.
        Adaptive = "adaptive",
    }
}

stream_core::choice! {
    /// What a row adds to the count behind the grace period and the Hoeffding bound.
    pub enum Cardinality {
        /// The strength of the whole path to the leaf.
        Path = "path",
        /// Its membership of the last branch alone (Equation 8).
        Local = "local",
    }
}

stream_core::choice! {
    /// When a leaf tries to split.
    pub enum Attempts {
        /// Once per grace period.
        Periodic = "periodic",
        /// On every row after its first grace period.
        EveryRow = "every-row",
        /// Once per grace period, but never again after no feature was eligible or had any gain.
        UntilBarren = "until-barren",
    }
}

stream_core::choice! {
    /// Which branches of a split must exceed the minimum fraction.
    pub enum Balance {
        /// Any two, or the feature is passed over.
        Two = "two",
        /// All of the best feature's, or the leaf does not split.
        Every = "every",
    }
}

stream_core::choice! {
    /// Which leaves learn a row. Prediction always uses all that it reaches.
    pub enum Training {
        /// All that it reaches.
        All = "all",
        /// The one at the end of its strongest branches.
        Strongest = "strongest",
    }
}

stream_core::choice! {
    /// Where the warm-up puts the peaks of a feature's fuzzy sets.
    pub enum Spacing {
        /// At equal distances.
        Even = "even",
        /// At quantiles, or at equal distances where quantiles coincide.
        Quantile = "quantile",
    }
}

stream_core::params! {
    /// Parameters of [`FuzzyHoeffding`](crate::FuzzyHoeffding).
    pub struct FuzzyHoeffdingParams {
        /// Fuzzy sets per numeric feature, and so branches per split.
        sets: usize = 3 => 2..=100;
        /// How much of the way between two peaks their sets share; less makes the rules crisper.
        ///
        /// At 1 the sets are triangles, and below it trapezoids.
        overlap: f64 = 1.0 => 0.01..=1.0;
        /// Known ranges, in place of a warm-up: low/high for all features, or one pair for each.
        ///
        /// The pair of a nominal feature is ignored.
        bounds: Vec<f64> = Vec::new() => -1e100..=1e100;
        /// Rows from which the ranges are estimated. The model predicts and learns meanwhile.
        warmup: usize = 1000 => 1..=1_000_000;
        /// The share of the warm-up's values that a range leaves out at each end.
        trim: f64 = 0.01 => 0.0..=0.49;
        /// Where the warm-up puts the peaks of the fuzzy sets.
        spacing: Spacing = Spacing::Even;
        /// Weight that a leaf gathers between attempts to split.
        grace: f64 = 25.0 => 0.0..=1e15;
        /// The chance of choosing the wrong feature that the Hoeffding bound allows.
        delta: f64 = 1e-7 => 1e-300..=1.0;
        /// A leaf splits on its best feature, however close the second, once the bound is below this.
        tie: f64 = 2.5 => 0.0..=1000.0;
        /// The share of a leaf's weight that a branch must exceed to count.
        min_fraction: f64 = 0.01 => 0.0..=0.5;
        /// The information gain, in bits, that a split must exceed.
        min_gain: f64 = 1e-12 => -1.0..=16.0;
        /// Bits per row of the whole stream that each added leaf must gain; none turns pruning off.
        ///
        /// A split that falls to half of this is undone. At `max_nodes`, a split also gives way to
        /// one that gains twice as much, and a stale split higher up to its heaviest branch.
        leaf_cost: Option<f64> = None => 0.0..=16.0;
        /// Rows after which what was learned counts half; none never forgets.
        half_life: Option<f64> = None => 10.0..=1e15;
        /// How many times a row counts if the tree got it wrong. From about 2, a weak tree can stall.
        mistake_weight: f64 = 1.0 => 0.01..=100.0;
        /// How the memberships along a path combine.
        t_norm: TNorm = TNorm::Product;
        /// How the rules that fire become one answer.
        vote: Vote = Vote::Weighted;
        /// What a leaf votes with.
        leaves: Leaves = Leaves::Shares;
        /// What a row adds to the count behind the grace period and the bound.
        cardinality: Cardinality = Cardinality::Path;
        /// When a leaf tries to split.
        attempts: Attempts = Attempts::Periodic;
        /// Which branches must exceed the minimum fraction.
        balance: Balance = Balance::Two;
        /// Whether a new leaf starts with the class weights that its parent saw on that branch.
        inherit: bool = true;
        /// Which leaves learn a row.
        training: Training = Training::All;
        /// The most branches of a split on a nominal feature; the last takes all other values.
        max_branches: usize = 8 => 2..=100;
        /// Values of a nominal feature that are told apart; those first seen later count as one.
        max_values: usize = 64 => 1..=10_000;
        /// A row does not follow a branch weaker than this, unless it is the strongest of its split.
        min_strength: f64 = 0.0 => 0.0..=1.0;
        /// The most conditions in a rule.
        max_depth: usize = 64 => 0..=1000;
        /// The most nodes. This also bounds the time per row.
        max_nodes: usize = 4000 => 1..=10_000_000;
        /// The memory limit in MiB. At it, the purest leaves drop their statistics and stop growing.
        memory_mb: f64 = 32.0 => 0.001..=1e6;
    }
    presets {
        /// The paper's equations word for word. It grows huge trees, or none at all.
        literal {
            cardinality: Cardinality::Local,
            attempts: Attempts::EveryRow,
            balance: Balance::Every,
            inherit: false,
            leaves: Leaves::Weights,
            max_nodes: 100_000,
            memory_mb: 128.0,
        }
        /// Fitted to the paper's tables on synthetic streams; not the published method.
        compact { min_gain: 0.1 }
        /// Fitted to the paper's tables on Occupancy; not the published method.
        strongest {
            training: Training::Strongest,
            t_norm: TNorm::Minimum,
            attempts: Attempts::UntilBarren,
        }
        /// A binary tree of at most 40 nodes that prunes itself and follows drift.
        tuned {
            sets: 2,
            overlap: 0.7,
            warmup: 4000,
            min_gain: 0.01,
            leaf_cost: Some(0.0005),
            half_life: Some(2000.0),
            mistake_weight: 1.5,
            max_nodes: 40,
        }
    }
}

impl FuzzyHoeffdingParams {
    /// Checks the ranges of all parameters, and that `bounds` holds ordered pairs.
    pub(crate) fn check_all(&self) -> Result<(), ParamError> {
        self.check()?;
        let (pairs, odd) = self.bounds.as_chunks();
        if odd.is_empty() && pairs.iter().all(|[low, high]| low <= high) {
            return Ok(());
        }
        Err(self.refuse_bounds("pairs of low/high, with no low above its high".to_owned()))
    }

    /// Checks that `bounds` leaves out none of this many features.
    pub(crate) fn check_width(&self, features: usize) -> Result<(), ParamError> {
        if self.bounds.len() <= 2 || self.bounds.len() >= 2 * features {
            return Ok(());
        }
        Err(self
            .refuse_bounds(format!("one low/high pair, or one for each of {features} features")))
    }

    fn refuse_bounds(&self, accepted: String) -> ParamError {
        ParamError::value("bounds", stream_core::params::ParamValue::show(&self.bounds), accepted)
    }

    pub(crate) fn declared_range(&self, feature: usize) -> Option<[f64; 2]> {
        match self.bounds.as_chunks().0 {
            [shared] => Some(*shared),
            pairs => pairs.get(feature).copied(),
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        (self.memory_mb * 1_048_576.0) as usize
    }
}

impl TNorm {
    #[inline]
    pub(crate) fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Product => a * b,
            Self::Minimum if a < b => a,
            Self::Minimum => b,
        }
    }
}
