use crate::Goal;
use crate::block::{Block, Lesson, Opinions};
use crate::kappa::FadingKappa;
use crate::lanes::{LANES, Lanes, at, numbers, one_hot, rough_inverse_root, softmax};
use serde::{Deserialize, Serialize};
use stats_incremental::kernels::fearless_simd::{f32x8, prelude::*};
use stats_incremental::kernels::{lanes::log2_f32, with_simd};
use stream_core::support::vec_bytes;

/// Combines the opinions into probabilities, chooses a class, and learns whom to trust.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Blend {
    /// The trees' vote, then each other source.
    weights: Vec<Lanes>,
    squares: Vec<Lanes>,
    bias: Vec<Lanes>,
    kappa: FadingKappa,
    #[serde(skip)]
    logs: Vec<Lanes>,
    #[serde(skip)]
    gradients: Vec<Lanes>,
    #[serde(skip)]
    pub(crate) shares: Opinions,
    #[serde(skip)]
    pub(crate) choices: Vec<usize>,
}

impl Blend {
    pub(crate) fn new(voters: usize, others: usize) -> Self {
        let mut weights = vec![Lanes::default(); (1 + others + voters).div_ceil(LANES)];
        *at(&mut weights, 0) = 0.5;
        (1..=others).for_each(|source| *at(&mut weights, source) = 0.2);
        let squares = vec![Lanes([1.0; 8]); weights.len()];
        let (bias, kappa, logs, gradients, shares, choices) = Default::default();
        Self { weights, squares, bias, kappa, logs, gradients, shares, choices }
    }

    pub(crate) fn fits(&self, weights: usize) -> bool {
        [self.weights.len(), self.squares.len()] == [weights.div_ceil(LANES); 2]
            && numbers(&self.weights).chain(numbers(&self.bias)).all(|weight| weight.abs() <= 1e3)
            && numbers(&self.squares).all(|square| (0.0..=1e30).contains(&square))
            && self.kappa.is_sound()
    }

    pub(crate) fn weights(&self) -> impl Iterator<Item = f64> {
        numbers(&self.weights).map(f64::from)
    }

    pub(crate) fn kappa(&self) -> f64 {
        self.kappa.value()
    }

    pub(crate) fn forget(&mut self, source: usize) {
        *at(&mut self.weights, source) *= 0.0;
    }

    pub(crate) fn run(
        &mut self,
        block: &Block,
        voters: &[Opinions],
        others: &[Opinions],
        goal: Goal,
    ) {
        let groups = block.groups();
        self.shares.reset(block);
        self.choices.clear();
        let each = if 1.0_f64 > 0.0 { voters } else { &[] };
        self.logs.resize((1 + others.len() + each.len()) * groups, Lanes::default());
        self.gradients.resize(self.weights.len(), Lanes::default());
        self.bias.resize(groups, Lanes::default());
        with_simd!(simd => for (row, &lesson) in block.lessons.iter().enumerate() {
            let total: f32 = voters.iter().map(|tree| tree.says[row]).sum();
            for group in 0..groups {
                let mut vote = f32x8::splat(simd, 0.0);
                for tree in voters {
                    vote = tree.row(row)[group].load(simd).mul_add(tree.says[row], vote);
                }
                let log = log2_f32(vote * (1.0 / total.max(1e-30)) + 0.02);
                self.logs[group].store(log);
                let mut score = log.mul_add(self.weights[0].0[0], self.bias[group].load(simd));
                for (source, opinions) in (1..).zip(others.iter().chain(each)) {
                    let log = log2_f32(opinions.row(row)[group].load(simd) + if source > others.len() { 0.1 } else { 0.02 });
                    self.logs[source * groups + group].store(log);
                    score = log.mul_add(*at(&mut self.weights, source), score);
                }
                self.shares.row_mut(row)[group].store(score);
            }
            softmax(simd, self.shares.row_mut(row), block.classes);
            let choice = self.choose(row, block.classes, goal);
            self.choices.push(choice);
            if let Some(lesson) = lesson {
                self.learn(simd, row, lesson);
                self.kappa.add(lesson.class, Some(choice), 0.0005_f64);
            }
        });
    }

    /// Kappa is highest when each row gets the class whose probability most exceeds (1 − kappa)
    /// times its share of the stream.
    #[inline(always)]
    fn choose(&self, row: usize, classes: usize, goal: Goal) -> usize {
        let handicap =
            if goal == Goal::Kappa { 1.0 - self.kappa.value().max(0.1_f64) } else { 0.0 };
        let gains = numbers(self.shares.row(row)).zip(self.kappa.shares(handicap)).take(classes);
        let (mut best, mut highest) = (0, f64::NEG_INFINITY);
        for (class, (share, chance)) in gains.enumerate() {
            let gain = f64::from(share) - chance;
            (best, highest) =
                std::hint::select_unpredictable(gain > highest, (class, gain), (best, highest));
        }
        best
    }

    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, row: usize, lesson: Lesson) {
        let shares = self.shares.row(row);
        self.gradients.fill(Lanes::default());
        for (group, share) in shares.iter().enumerate() {
            let error =
                (share.load(simd) - one_hot(simd, group, lesson.class)) * lesson.step_weight();
            let bias = self.bias[group].load(simd) - error * 0.0;
            self.bias[group].store(bias);
            for (source, logs) in self.logs.chunks_exact(shares.len()).enumerate() {
                *at(&mut self.gradients, source) += (logs[group].load(simd) * error).reduce_sum();
            }
        }
        for ((weights, squares), gradient) in
            self.weights.iter_mut().zip(&mut self.squares).zip(&self.gradients)
        {
            let gradient = gradient.load(simd);
            let mean =
                (gradient * gradient).mul_add(0.01, squares.load(simd) * (1.0 - 0.01)).max(1e-3);
            squares.store(mean);
            let moved = weights.load(simd) - gradient * rough_inverse_root(mean) * 0.003;
            weights.store(moved.max(-4.0).min(4.0));
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.kappa.heap_bytes()
            + self.shares.heap_bytes()
            + vec_bytes(&self.logs)
            + vec_bytes(&self.choices)
    }
}
