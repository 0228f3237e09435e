use crate::Nominal;

stream_core::choice! {
    /// How a committee scores a row, from each machine's kernel sum s and offset ρ.
    pub enum Score {
        /// The largest s − ρ, as published. Far from all machines it no longer depends on the row.
        Margin = "margin",
        /// The largest ln s − ln ρ, which does not favour large clusters and cannot underflow.
        LogRatio = "log-ratio",
        /// The logarithm of the mean s/√(ρ Σα) over the window, weighted by rows and by `decay`.
        Pooled = "pooled",
    }
}

stream_core::params! {
    /// Parameters of [`Oceis`](crate::Oceis).
    pub struct OceisParams {
        /// Labelled rows in a chunk.
        chunk: usize = 500 => 1..=1_000_000;
        /// Labelled rows in the first chunk; `none` makes it like the others.
        first_chunk: Option<usize> = None => 1..=1_000_000;
        /// How many of the latest chunks keep their machines.
        window: usize = 11 => 1..=1000;
        /// ν: the most of a cluster that may lie outside its machine's boundary.
        nu: f64 = 0.1 => 0.001..=1.0;
        /// The kernel's γ times the number of features. Larger values give tighter boundaries.
        gamma_scale: f64 = 1.0 => 1e-6..=1e6;
        /// The most clusters for one class in one chunk; 1 turns clustering off.
        max_clusters: usize = 10 => 1..=100;
        /// Runs of k-means for each number of clusters.
        restarts: usize = 10 => 1..=100;
        /// The most rows of one class that a chunk learns; more are sampled down at random.
        max_rows: usize = 2000 => 1..=20_000;
        /// How a committee scores a row.
        score: Score = Score::Margin;
        /// With `score=pooled`, the weight of a chunk relative to the one after it.
        decay: f64 = 1.0 => 0.01..=1.0;
        /// Whether numbers are standardised.
        scale: bool = false;
        /// How a nominal feature enters a distance.
        nominal: Nominal = Nominal::OneHot;
        /// Imitates the authors' code: the first chunk gets the first class, not the class shares.
        quirks: bool = false;
        /// The memory limit in MiB, beyond which the oldest machines are dropped early.
        memory_mb: f64 = 64.0 => 0.001..=65_536.0;
        /// Seeds the clustering and the sampling.
        seed: u64 = 1;
    }
    presets {
        /// As the authors' code, which reads nominal values as numbers.
        reference { nominal: Nominal::Index, quirks: true }
        /// Standardised features, a narrower kernel and pooled scores, without clustering.
        tuned { scale: true, score: Score::Pooled, nu: 0.9, gamma_scale: 6.0, max_clusters: 1, window: 8, decay: 0.8 }
    }
}
