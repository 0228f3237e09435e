use crate::KappaStackParams;
use crate::block::{Block, Opinions};
use crate::lanes::at;
use serde::{Deserialize, Serialize};
use stream_core::{Error, Instance, Shape};
use window_knn::{Metric, Ties, Window};

/// A vote of the nearest among the latest rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Neighbours {
    window: Window<f32>,
}

impl Neighbours {
    pub(super) fn new(shape: &Shape, params: &KappaStackParams) -> Self {
        Self {
            window: Window::new(shape, params.window, (params.window as f64 * 1.0_f64) as usize),
        }
    }

    pub(super) fn fits(&self, shape: &Shape, classes: usize) -> bool {
        let known: usize = (0..classes).map(|class| self.window.class_len(class)).sum();
        self.window.shape() == shape && known == self.window.len()
    }

    pub(super) fn grow(&mut self, shape: &Shape, params: &KappaStackParams) -> Result<(), Error> {
        let room = params.source_bytes() / Window::<f32>::row_bytes(shape.features());
        self.window.set_capacity(params.window.min(room));
        self.window.grow(shape)?;
        for f in 0..shape.features() {
            self.window.set_scale(
                f,
                if shape.cardinality(f).is_some() { 1.0_f64 } else { 1.0 },
                100.0_f64,
            );
        }
        Ok(())
    }

    pub(super) fn run(&mut self, block: &Block, out: &mut Opinions) {
        for row in 0..block.len() {
            let (values, lesson) = block.row(row);
            // The window has the model's shape, so it refuses no row.
            let _ = self.window.measure(values, Metric::Manhattan);
            let voters = self.window.nearest(5.0_f64 as usize, Ties::Newer);
            let say = |voter: &window_knn::Neighbour| {
                voter.weight.max(1e-100) / (voter.distance + 1e-3).powi(2.0_f64 as i32)
            };
            let scale = 1.0 / voters.iter().map(say).sum::<f64>();
            for voter in voters {
                *at(out.row_mut(row), voter.class) += (say(voter) * scale) as f32;
            }
            if let Some(lesson) = lesson {
                let _ = self
                    .window
                    .push(Instance::labelled(values, lesson.class).with_weight(lesson.weight));
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.window.heap_bytes()
    }
}
