//! The same rows give the same answers, however they are run.

use super::{row_by_row, same_answers};
use crate::sample;
use crate::subject::{Outcome, Subject, require};
use stream_core::Predictions;

pub(super) fn batches(subject: &Subject) -> Outcome {
    let data = sample::rough(subject.needs)?;
    let mut plain = (subject.build)(data.schema())?;
    let expected = row_by_row(&mut *plain, data.rows())?;
    for (size, probabilities) in [(1, false), (7, true), (130, false), (usize::MAX, true)] {
        let mut model = (subject.build)(data.schema())?;
        let mut found =
            if probabilities { Predictions::with_probabilities() } else { Predictions::new() };
        model.test_then_train(data.rows().slice(..0), &mut found)?;
        data.rows().chunks(size).try_for_each(|rows| model.test_then_train(rows, &mut found))?;
        same_answers(
            &expected,
            &found,
            &format!("`test_then_train` on {} rows", size.min(expected.len())),
        )?;
    }

    let mut model = (subject.build)(data.schema())?;
    data.rows().chunks(61).try_for_each(|rows| model.learn_batch(rows))?;
    let probe = data.rows().slice(..100);
    let mut expected = Predictions::with_probabilities();
    probe.iter().try_for_each(|row| expected.ask(&mut *plain, row.values))?;
    for mut found in [Predictions::new(), Predictions::with_probabilities()] {
        model.predict_batch(probe, &mut found)?;
        same_answers(&expected, &found, "`learn_batch`, then `predict_batch`")?;
    }
    Ok(())
}

pub(super) fn threads(subject: &Subject) -> Outcome {
    let data = sample::rough(subject.needs)?;
    let run = |threads: usize| -> Outcome<Predictions> {
        let (mut model, mut out) =
            ((subject.build)(data.schema())?, Predictions::with_probabilities());
        model.set_threads(threads);
        data.rows().chunks(400).try_for_each(|rows| model.test_then_train(rows, &mut out))?;
        Ok(out)
    };
    same_answers(&run(0)?, &run(3)?, "three threads")
}

pub(super) fn resuming(subject: &Subject) -> Outcome {
    let data = sample::rough(subject.needs)?;
    let expected = row_by_row(&mut *(subject.build)(data.schema())?, data.rows())?;
    let mut model = (subject.build)(data.schema())?;
    let mut found = Predictions::with_probabilities();
    // Stops come often at first, where warm-ups and first chunks end.
    let mut start = 0;
    for stop in 0.. {
        let saved = model.save()?;
        model = if stop % 4 == 3 { model.duplicate() } else { (subject.load)(&saved)? };
        require!(
            model.save()? == saved,
            "after row {start}, saving a loaded or cloned model gives other bytes"
        );
        let rows = data.rows().slice(start..start + 3 + start / 3);
        if rows.is_empty() {
            break;
        }
        model.test_then_train(rows, &mut found)?;
        start += rows.len();
    }
    same_answers(&expected, &found, "saved and loaded along the way")
}
