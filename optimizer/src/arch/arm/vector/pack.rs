//! Lowers a pack. It fills every lane, so it needs no predication.

use super::*;
use crate::transform::pack::PackUnit;

impl PackUnit for Helium {
    fn reaches(&self, offset: i64, bytes: u8) -> bool {
        offset.unsigned_abs() < 128 && offset % i64::from(bytes) == 0
    }

    /// One switch turns on both floats and vectors.
    fn needs_unit(&self, env: &Env, op: &Op) -> bool {
        op.guard() == Guard::Always && !op.is_call() && op.writes().meets(env.convention.vector)
    }

    fn waits_for_stores(&self) -> bool {
        false
    }

    fn lower_pack(&self, analyses: &mut Analyses, job: Job, steps: &[Plan], code: &mut Code) -> Result<(), Reason> {
        // No access may step its pointer.
        let state = State { is_in_inner_loop: true, ..State::default() };
        Lowering::new(analyses, job, code, state).run(|lowering| {
            for (index, stream) in job.plan.streams.iter().enumerate() {
                let start = lowering.analyses.values.graph.offset(stream.start, lowering.lowest(index));
                lowering.own.pointers.push(Some((lowering.code.scalar(start), 0)));
            }
            for step in steps {
                lowering.plan = step;
                lowering.assemble_all(Lowering::assemble)?;
                lowering.store_results()?;
            }
            job.plan.totals.iter().try_for_each(|total| {
                let registers = lowering.start_total(total)?;
                lowering.accumulate(total, registers)?;
                lowering.finish_total(total, registers)
            })
        })
    }
}

impl Lowering<'_, '_, '_, '_> {
    /// Fills a vector a word at a time.
    fn assemble(&mut self, lanes: &[RecipeId]) -> Lowered {
        let (to, bits) = (self.code.vector(), self.plan.bits);
        for (part, word) in (1..).zip(lanes.chunks(usize::from(32 / bits))) {
            let form = match (self.plan[word[0]].kind, word.len()) {
                (Kind::UniformFloat(value), 1) => forms::copy_float(to.part(part), self.code.float(value)?),
                (_, 1) => forms::transfer(to.part(part), self.scalar(word[0])?),
                _ => {
                    let join =
                        |high: u64, &lane: &RecipeId| Some(high << bits | self.constant(lane)? as u64 & low_bits(bits));
                    let pattern = word.iter().rev().try_fold(0, join);
                    let pattern =
                        pattern.ok_or(Reason::NoLaneOperation("narrow scalars that differ from lane to lane"))?;
                    forms::transfer(to.part(part), self.number(pattern as i64))
                }
            };
            self.emit(form);
        }
        Ok(to)
    }
}
