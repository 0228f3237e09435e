//! The weighted vote.

use crate::Kue;
use crate::saved::State;
use hoeffding_tree::Member;
use stats_incremental::random::Random;
use stream_core::support::{argmax, normalise, vec_bytes};
use stream_core::{Predictions, Rows};

/// Each member votes on this many rows at a time, while its nodes are in cache.
const BLOCK: usize = 512;

/// Working memory for votes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ballot {
    votes: Vec<f64>,
}

impl Ballot {
    /// The probabilities of the last single row.
    pub(crate) fn shares(&self) -> &[f64] {
        &self.votes
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        vec_bytes(&self.votes)
    }
}

impl Kue {
    /// Predicts a row that has been checked, leaving its probabilities in the ballot.
    pub(crate) fn vote_row(&mut self, values: &[f64]) -> Option<usize> {
        let (state, votes) = (&mut self.state, &mut self.ballot.votes);
        votes.clear();
        votes.resize(state.buffer.shape().classes(), 0.0);
        for member in &mut state.members {
            let weight = member.weight(&state.params);
            if weight != 0.0 {
                member.add_vote(values, weight, state.params.quirks, votes);
            }
        }
        state.decide(values, votes)
    }

    /// Predicts rows that have been checked.
    pub(crate) fn vote_rows(&mut self, rows: Rows<'_>, out: &mut Predictions) {
        if self.state.params.quirks || self.state.members.is_empty() {
            return rows
                .iter()
                .for_each(|row| out.push(self.vote_row(row.values), &self.ballot.votes));
        }
        let (state, votes) = (&mut self.state, &mut self.ballot.votes);
        let classes = state.buffer.shape().classes();
        for rows in rows.chunks(BLOCK) {
            votes.clear();
            votes.resize(rows.len() * classes, 0.0);
            for member in &mut state.members {
                let weight = member.weight(&state.params);
                if weight != 0.0 {
                    member.tree.add_votes(rows, weight, votes);
                }
            }
            for (row, votes) in rows.iter().zip(votes.chunks_mut(classes)) {
                out.push(state.decide(row.values, votes), votes);
            }
        }
    }
}

impl State {
    /// Turns a row's summed votes into probabilities and returns its class.
    fn decide(&self, values: &[f64], votes: &mut [f64]) -> Option<usize> {
        if !self.params.abstain {
            votes.iter_mut().for_each(|vote| *vote = vote.max(0.0));
        }
        let class = argmax(votes);
        if normalise(votes) { class } else { self.decide_without_votes(values, votes) }
    }

    #[cold]
    fn decide_without_votes(&self, values: &[f64], votes: &mut [f64]) -> Option<usize> {
        let shares = if self.members.is_empty() { self.buffer.shares() } else { &self.prior };
        let commonest = shares.predict()?;
        if self.params.quirks {
            votes[0] = 1.0;
            return Some(0);
        }
        votes[..shares.weights().len()].copy_from_slice(shares.weights());
        normalise(votes);
        if self.members.is_empty() || self.members.iter().any(|member| member.score >= 0.0) {
            return Some(commonest);
        }
        // The draw is seeded by the row, so that predicting changes no later result.
        let mix = |key: u64, value: &f64| (key.rotate_left(23) ^ value.to_bits()).wrapping_mul(31);
        let key = values.iter().filter(|value| !value.is_nan()).fold(self.chunks, mix);
        let mut left = Random::new(!self.params.seed, key).uniform();
        let drawn = votes.iter().position(|share| {
            left -= share;
            left < 0.0
        });
        drawn.or(Some(commonest))
    }
}
