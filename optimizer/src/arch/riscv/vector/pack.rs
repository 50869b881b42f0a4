//! Lowers a pack, with `vl` set to its number of lanes.

use super::*;
use crate::transform::pack::PackUnit;

/// The largest grouping that is tried.
const MAX_GROUPING: u64 = 4;

impl PackUnit for Rvv {
    fn factor(&self, env: &Env, lanes: i64, bits: u8) -> Option<u8> {
        let grouping = (lanes as u64 * u64::from(bits)).div_ceil(LEAST_VLEN);
        (env.has(feature::V) && grouping <= MAX_GROUPING).then_some(grouping as u8)
    }

    fn reaches(&self, offset: i64, _: u8) -> bool {
        offset == 0
    }

    fn lower_pack(&self, analyses: &mut Analyses, job: Job, steps: &[Plan], code: &mut Code) -> Result<(), Reason> {
        let state = State::new(job, code);
        let state =
            State { pointers: job.plan.streams.iter().map(|it| Some(code.scalar(it.start))).collect(), ..state };
        Lowering::new(analyses, job, code, state).run(|lowering| {
            let (totals, bits) = (&job.plan.totals, job.plan.bits);
            let registers: Vec<Temp> = totals.iter().map(|it| lowering.start_total(it)).collect::<Result<_, _>>()?;
            let mark = lowering.code.setup.len();
            lowering.own.setup_width = Some((bits, true));
            for step in steps {
                lowering.plan = step;
                lowering.assemble_all(Lowering::assemble)?;
                lowering.store_results()?;
            }
            for (total, &register) in totals.iter().zip(&registers) {
                lowering.accumulate(total, register)?;
                lowering.finish_total(total, register)?;
            }
            lowering.set_lanes(mark);
            Ok(())
        })
    }
}

impl Lowering<'_, '_, '_, '_> {
    /// Sets `vl` before the line of the set-up at `mark`, and leaves the width that the rest starts with.
    fn set_lanes(&mut self, mark: usize) {
        let first = self.own.first_width.unwrap_or(self.plan.bits);
        let bits = if self.code.setup.len() > mark { self.plan.bits } else { first };
        let form = forms::set_fixed_length(self.zero(), self.job.shape.lanes, self.vector_type(bits));
        let line = self.line(form);
        self.code.setup.splice(mark..mark, line);
        if bits != first {
            let form = self.width_form(first);
            self.prepare(form);
        }
    }

    /// Slides the lanes in from the last.
    fn assemble(&mut self, lanes: &[RecipeId]) -> Lowered {
        let (bits, mut vector) = (self.plan.bits, None);
        for &lane in lanes.iter().rev() {
            let (to, scalar) = (self.fresh(bits)?, self.scalar(lane)?);
            match vector.replace(to) {
                Some(higher) => self.emit_at(bits, apart(forms::shift_in(to, higher, scalar))),
                None => self.emit_at(bits, forms::splat(to, scalar)),
            }
        }
        vector.ok_or(Reason::NotComputable)
    }
}
