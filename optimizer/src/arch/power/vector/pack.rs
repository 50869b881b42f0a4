//! Lowers a pack, as one copy of a loop's body.

use super::*;
use crate::transform::pack::PackUnit;

impl PackUnit for Vsx {
    fn reaches(&self, offset: i64, _: u8) -> bool {
        offset % 16 == 0 && i16::try_from(offset).is_ok()
    }

    fn lower_pack(&self, analyses: &mut Analyses, job: Job, steps: &[Plan], code: &mut Code) -> Result<(), Reason> {
        let pointers = job.plan.streams.iter().map(|stream| code.scalar(stream.start)).collect();
        let state = State { pointers, carried: vec![None; job.plan.recipes.len()], ..State::default() };
        Lowering::new(analyses, job, code, state).run(|lowering| {
            for step in steps {
                lowering.plan = step;
                lowering.assemble_all(|_, _| unsupported("scalars that differ from lane to lane"))?;
                lowering.store_results()?;
            }
            job.plan.totals.iter().try_for_each(|total| {
                let vector = lowering.start_total(total)?;
                lowering.accumulate(total, vector)?;
                lowering.finish_total(total, vector)
            })
        })
    }
}
