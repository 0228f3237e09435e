//! What an ensemble needs from its members.

use crate::Visit;
use stream_core::{Learner, Rows, Shape};

/// A [`HoeffdingTree`](crate::HoeffdingTree) or [`NaiveBayes`](crate::NaiveBayes) inside an ensemble.
///
/// An ensemble checks each row once, so these methods do not check it again. A row that does not
/// fit the member's [`shape`](Self::shape) cannot make them panic, but what they answer and learn
/// is then unspecified. Pass schema growth on with [`grow`](stream_core::Classifier::grow).
///
/// ```
/// use hoeffding_tree::stream_core::{Learner, Schema};
/// use hoeffding_tree::{HoeffdingTree, HoeffdingTreeParams, Member};
///
/// let mut tree = HoeffdingTree::new(&Schema::numeric(3, 2)?, HoeffdingTreeParams::default())?;
/// tree.reset_with_features(&[0, 2]);
///
/// let mut votes = [0.0; 2];
/// let mut visit = tree.visit(&[0.1, 0.2, 0.3]);
/// assert_eq!(visit.add_vote(1.0, &mut votes), None); // It has learned nothing, and abstains.
/// visit.learn(1, 6.0);
/// assert_eq!(visit.label(), Some(1));
/// # Ok::<(), hoeffding_tree::stream_core::Error>(())
/// ```
pub trait Member: Learner + Sync {
    /// Takes a row to its leaf, where it can be voted on and learned without another descent.
    fn visit<'a>(&'a mut self, values: &'a [f64]) -> Visit<'a>;

    /// Overwrites `labels` with each row's [`Visit::label`]. This is faster than a visit per row.
    fn label_rows(&mut self, rows: Rows<'_>, labels: &mut Vec<Option<usize>>);

    /// Does each row's [`Visit::add_vote`], with the same result but faster. `votes` holds
    /// `self.shape().classes()` sums per row.
    fn add_votes(&mut self, rows: Rows<'_>, weight: f64, votes: &mut [f64]);

    /// Does each row's [`Visit::learn`] in order, with its entry in `weights` in place of its own
    /// weight. It is faster, as it goes leaf by leaf. The result is the same until memory runs
    /// short, when other leaves may get the last of it.
    fn learn_rows(&mut self, rows: Rows<'_>, weights: &[f64]);

    /// Forgets all that was learned. The feature subset stays, random draws carry on, and the
    /// memory is kept for reuse.
    fn reset(&mut self);

    /// Resets, and from now on ignores all but these features. Rows keep their full width. Indices
    /// beyond the schema are dropped.
    fn reset_with_features(&mut self, features: &[usize]);

    /// The feature subset in ascending order; `None` for all features, later ones included.
    fn features(&self) -> Option<&[usize]>;

    /// The rows that it expects. After loading, an ensemble compares this with its own.
    fn shape(&self) -> &Shape;
}
