//! Test-then-train for a leaf that is the whole model, as in naive Bayes.
//!
//! On a narrow row, loop control and bounds checks are half of the instructions. With one leaf they
//! are the same for every row, so this loop is compiled for each of the narrowest forms.

use super::{Form, Leaf, Scratch};
use crate::HoeffdingTreeParams;
use stats_incremental::kernels::fearless_simd::Simd;
use stats_incremental::kernels::with_simd;
use stream_core::Rows;

impl Leaf {
    /// Predicts and learns rows until `labels` is full, or one has gaps, teaches nothing or brings
    /// something new. Returns how many it did.
    pub(crate) fn solo(
        &mut self,
        rows: Rows<'_>,
        params: &HoeffdingTreeParams,
        row: &mut Scratch,
        labels: &mut [u32],
    ) -> usize {
        if self.has_blank {
            return 0;
        }
        macro_rules! run {
            ($form:expr) => {
                with_simd!(simd => self.solo_as(simd, $form, rows, params, row, labels))
            };
        }
        match self.form() {
            Form { numeric: 1, nominal, two_slots: true } => {
                run!(Form { numeric: 1, nominal, two_slots: true })
            }
            Form { numeric: 2, nominal, two_slots: true } => {
                run!(Form { numeric: 2, nominal, two_slots: true })
            }
            Form { numeric: 3, nominal, two_slots: true } => {
                run!(Form { numeric: 3, nominal, two_slots: true })
            }
            form => run!(form),
        }
    }

    #[inline(always)]
    fn solo_as<S: Simd>(
        &mut self,
        simd: S,
        form: Form,
        rows: Rows<'_>,
        params: &HoeffdingTreeParams,
        row: &mut Scratch,
        labels: &mut [u32],
    ) -> usize {
        let mut done = 0;
        let lessons = rows.classes().iter().zip(rows.weights()).zip(labels);
        for (values, ((&class, &weight), out)) in
            rows.values().chunks_exact(rows.width().max(1)).zip(lessons)
        {
            let Some(class) = class.filter(|_| weight > 0.0) else { break };
            let Some(slot) = self.slot(class) else { break };
            self.gather_as(simd, form, values, params, row);
            if row.has_missing | row.has_new_value {
                break;
            }
            let Some(label) = self.score_as(simd, form, false, params, row) else { break };
            *out = label as u32;
            self.count(class, weight);
            // Telling the compiler that the slot is below 2 folds the address arithmetic.
            let slot = if form.two_slots { slot % 2 } else { slot };
            self.update_as(simd, form, false, (class, slot, weight), params, row);
            done += 1;
        }
        done
    }
}
