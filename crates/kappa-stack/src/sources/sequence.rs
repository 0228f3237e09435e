use crate::block::{Block, Opinions};
use serde::{Deserialize, Serialize};
use stream_core::support::vec_bytes;

/// How far each label moves the shares of what follows the label before it.
const RATE: f64 = 0.05;

/// Predicts the next label from the last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sequence {
    previous: Option<usize>,
    /// For each class, the recent share of each class among the labels that came next.
    followers: Vec<Vec<f64>>,
}

impl Sequence {
    pub(super) fn fits(&self, classes: usize) -> bool {
        let sound = |shares: &Vec<f64>| {
            shares.len() == classes && shares.iter().all(|share| (0.0..=2.0).contains(share))
        };
        self.followers.len() == classes
            && self.previous.is_none_or(|class| class < classes)
            && self.followers.iter().all(sound)
    }

    pub(super) fn grow(&mut self, classes: usize) {
        self.followers.resize(classes, Vec::new());
        for shares in &mut self.followers {
            shares.reserve_exact(classes - shares.len());
            shares.resize(classes, 0.0);
        }
    }

    pub(super) fn run(&mut self, block: &Block, out: &mut Opinions) {
        for (row, lesson) in block.lessons.iter().enumerate() {
            if let Some(shares) = self.previous.map(|class| &mut self.followers[class]) {
                out.set(row, shares, 1.0 / shares.iter().sum::<f64>().max(RATE));
                if let Some(lesson) = lesson {
                    let faded = |share: f64| if share > 1e-9 { share * (1.0 - RATE) } else { 0.0 };
                    shares.iter_mut().for_each(|share| *share = faded(*share));
                    shares[lesson.class] += RATE;
                }
            }
            self.previous = lesson.map(|lesson| lesson.class).or(self.previous);
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.followers) + self.followers.iter().map(vec_bytes).sum::<usize>()
    }
}
