stream_core::choice! {
    /// How a [`HierGnb`](crate::HierGnb) lets go of old rows.
    pub enum Forgetting {
        /// It does not, as in the paper.
        Never = "none",
        /// Each row multiplies the weight of every node by `fading`.
        TimeFading = "time-fading",
        /// Each row multiplies the weight of the nodes on its path by `fading`.
        NodeFading = "node-fading",
        /// Each node describes exactly its last `window` rows, which it stores.
        Window = "window",
        /// Each node's weight is held at `window`, and no row is stored.
        PseudoWindow = "pseudo-window",
    }
}

stream_core::params! {
    /// Parameters of [`HierGnb`](crate::HierGnb).
    pub struct HierGnbParams {
        /// How old rows are forgotten.
        forgetting: Forgetting = Forgetting::Never;
        /// The share of its weight that a node keeps at each step of fading (α).
        fading: f64 = 0.99 => 0.001..=1.0;
        /// The rows per node in either kind of window (w).
        window: usize = 100 => 2..=1_000_000;
        /// Below the first level, stop rather than choose a child whose probability among its
        /// siblings is less than this (τ).
        stop: f64 = 0.0 => 0.0..=1.0;
        /// The least variance that is assumed.
        min_variance: f64 = 1e-9 => 1e-200..=1e100;
        /// The memory limit in MiB. At it, further classes and nominal values get no statistics.
        memory_mb: f64 = 256.0 => 0.001..=65_536.0;
    }
    presets {
        /// Follows drift by fading all nodes with time.
        tuned { forgetting: Forgetting::TimeFading }
    }
}

stream_core::choice! {
    /// Where a [`HierKnn`](crate::HierKnn) finds its voters.
    pub enum Search {
        /// At each level, the nearest rows beneath the node reached.
        Local = "local",
        /// The nearest rows of all, less those outvoted on the way down.
        Global = "global",
    }
}

stream_core::params! {
    /// Parameters of [`HierKnn`](crate::HierKnn).
    pub struct HierKnnParams {
        /// How many neighbours vote.
        neighbours: usize = 1 => 1..=1000;
        /// The latest rows kept of each label (n).
        window: usize = 20 => 1..=1_000_000;
        /// Where the voters are found.
        search: Search = Search::Local;
        /// The memory limit in MiB. At it, a new row replaces the oldest of any label.
        memory_mb: f64 = 256.0 => 0.001..=65_536.0;
    }
}

pub(crate) fn bytes(mebibytes: f64) -> usize {
    (mebibytes * 1_048_576.0) as usize
}
