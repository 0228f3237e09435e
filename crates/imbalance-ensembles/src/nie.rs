//! Learn++.NIE (Ditzler and Polikar, 2013): bags on samples of the majority, and weights by F1.

use crate::NieParams;
use crate::ensemble::Method;
use crate::lesson::Lesson;
use crate::member::{Member, prune};
use crate::params::Settings;
use crate::record::{Sigmoid, reweigh};
use serde::{Deserialize, Serialize};
use stream_core::Error;

/// The error of a member that gets no say.
const USELESS: f64 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Bagging;

impl Method for Bagging {
    type Params = NieParams;
    const SCORES_CHUNK: bool = true;

    fn settings(params: &NieParams) -> Settings {
        params.into()
    }

    fn update(
        &mut self,
        params: &NieParams,
        members: &mut Vec<Member>,
        lesson: &mut Lesson<'_>,
    ) -> Result<(), Error> {
        if !lesson.has_both_classes() {
            return Ok(());
        }
        let mut newcomer = bag(lesson, params.bag)?;
        let mut own_error = error(lesson, members.len(), &newcomer);
        if own_error > USELESS {
            newcomer = bag(lesson, params.bag)?;
            own_error =
                if params.quirks { USELESS } else { error(lesson, members.len(), &newcomer) };
        }
        let old = members.iter().enumerate().map(|(place, member)| error(lesson, place, member));
        let errors: Vec<f64> = old.chain([own_error]).map(|error| error.min(USELESS)).collect();
        members.push(newcomer);
        let sigmoid = Sigmoid { slope: params.slope, midpoint: params.midpoint };
        reweigh(members, &errors, sigmoid, params.quirks);
        prune(members, params.members);
        Ok(())
    }
}

fn bag(lesson: &mut Lesson<'_>, machines: usize) -> Result<Member, Error> {
    let size = (lesson.rows.len() / machines).max(1);
    let draw = |_| {
        let drawn = lesson.chunk.random.subset(lesson.majority.len(), size);
        let mut rows = lesson.minority.clone();
        rows.extend(drawn.into_iter().map(|place| lesson.majority[place]));
        lesson.sample(&rows)
    };
    let samples: Vec<_> = (0..machines).map(draw).collect();
    lesson.fit(&samples)
}

/// 1 − F1 of the minority, for the member at `place`.
fn error(lesson: &Lesson<'_>, place: usize, member: &Member) -> f64 {
    let (mut found, mut wrong) = (0.0, 0.0);
    for (row, output) in lesson.rows.iter().zip(lesson.outputs(place, member)) {
        match member.vote(output) {
            vote if row.class != Some(vote) => wrong += row.weight,
            vote if vote == lesson.roles.minority => found += row.weight,
            _ => {}
        }
    }
    wrong / (2.0 * found + wrong)
}
