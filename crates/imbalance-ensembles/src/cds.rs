//! Learn++.CDS (Ditzler and Polikar, 2013): SMOTE, and weights by penalised error.

use crate::CdsParams;
use crate::ensemble::{Method, Poll};
use crate::lesson::{Lesson, Sample};
use crate::member::{Member, prune};
use crate::params::Settings;
use crate::record::{Sigmoid, reweigh};
use kernel_svm::Points;
use serde::{Deserialize, Serialize};
use stream_core::support::normalise;
use stream_core::{Error, Instance};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Oversampling {
    /// A quirk: after a chunk without errors, the weights are undefined and any member can
    /// overrule the others in favour of the majority.
    veto: bool,
}

impl Method for Oversampling {
    type Params = CdsParams;
    const SCORES_CHUNK: bool = true;

    fn settings(params: &CdsParams) -> Settings {
        params.into()
    }

    fn update(
        &mut self,
        params: &CdsParams,
        members: &mut Vec<Member>,
        lesson: &mut Lesson<'_>,
    ) -> Result<(), Error> {
        if !lesson.has_both_classes() {
            return Ok(());
        }
        let (penalties, flawless) = self.penalties(members, lesson);
        let sample = smote(lesson, params.neighbours)?;
        members.push(lesson.fit(&[sample])?);
        let error = |(place, member): (usize, &Member)| {
            let rows = lesson.rows.iter().zip(lesson.outputs(place, member)).zip(&penalties);
            let wrong = rows.filter(|((row, output), _)| row.class != Some(member.vote(*output)));
            wrong.map(|(_, penalty)| penalty).sum::<f64>().min(1.0)
        };
        let errors: Vec<f64> = members.iter().enumerate().map(error).collect();
        let sigmoid = Sigmoid { slope: params.slope, midpoint: params.midpoint };
        reweigh(members, &errors, sigmoid, params.quirks);
        self.veto = params.quirks && flawless;
        prune(members, params.members);
        Ok(())
    }

    fn veto(&self) -> bool {
        self.veto
    }
}

impl Oversampling {
    /// Each row's share in a member's error, and whether the ensemble made no mistake. With E the
    /// ensemble's error, a row that it got right counts E times as much as one that it got wrong.
    fn penalties(&self, members: &[Member], lesson: &Lesson<'_>) -> (Vec<f64>, bool) {
        let mut penalties: Vec<f64> = lesson.rows.iter().map(|row| row.weight).collect();
        normalise(&mut penalties);
        let is_wrong = |(row, outputs): (&Instance<'_>, &[f64])| {
            let poll = Poll::new(members, outputs, lesson.roles);
            let said_minority = poll.minority_wins(lesson.settings.quirks, self.veto);
            members.is_empty() || said_minority != (row.class == Some(lesson.roles.minority))
        };
        let wrong: Vec<bool> =
            lesson.rows.iter().zip(lesson.known_outputs()).map(is_wrong).collect();
        let error: f64 =
            penalties.iter().zip(&wrong).map(|(share, &wrong)| share * f64::from(wrong)).sum();
        if error > 0.0 {
            for (penalty, _) in penalties.iter_mut().zip(wrong).filter(|(_, wrong)| !wrong) {
                *penalty *= error;
            }
            normalise(&mut penalties);
        }
        (penalties, error == 0.0)
    }
}

/// The chunk, with its rarer class brought to parity by points between its near neighbours.
fn smote(lesson: &mut Lesson<'_>, neighbours: usize) -> Result<Sample, Error> {
    let is_minority = lesson.minority.len() <= lesson.majority.len();
    let rare = if is_minority { &lesson.minority } else { &lesson.majority };
    let (values, width) = (lesson.encoder.encode_all(rare), lesson.encoder.width());
    let (points, rows) = (Points::new(&values, width)?, values.chunks(width).collect::<Vec<_>>());

    let mut distances = Vec::new();
    let nearest_to = |own: usize| {
        points.squared_distances(rows[own], &mut distances);
        let mut others: Vec<usize> = (0..rows.len()).filter(|&other| other != own).collect();
        if others.len() > neighbours {
            let nearer =
                |a: &usize, b: &usize| distances[*a].total_cmp(&distances[*b]).then(a.cmp(b));
            others.select_nth_unstable_by(neighbours, nearer);
            others = others[..neighbours].to_vec();
            others.sort_unstable();
        }
        others
    };
    let nearest: Vec<Vec<usize>> = (0..rows.len()).map(nearest_to).collect();

    let (mut sample, mut point) = (lesson.sample(&lesson.rows), vec![0.0; width]);
    let random = &mut lesson.chunk.random;
    for _ in 2 * rare.len()..lesson.rows.len() {
        let from = random.below(rare.len());
        // A row without neighbours is repeated.
        let to = nearest[from].get(random.below(nearest[from].len())).map_or(from, |&to| to);
        let along = random.uniform();
        for ((x, &from), &to) in point.iter_mut().zip(rows[from]).zip(rows[to]) {
            *x = (from + along * (to - from)).clamp(from.min(to), from.max(to));
        }
        sample.push(&point, is_minority, rare[from].weight);
    }
    Ok(sample)
}
