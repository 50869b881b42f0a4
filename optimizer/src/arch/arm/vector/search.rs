//! Lowers a search. The loads of its tests stay within aligned blocks that the scalar loop reads from too.

use super::{memory::transfer_form, *};
use crate::ir::region::Phase;

/// The bytes of a vector, each of which has a bit of P0.
const BLOCK: i64 = 16;

impl Lowering<'_, '_, '_, '_> {
    /// Tests one stream a whole block at a time, and ignores the bytes before its start. Gives the address that it reaches.
    pub(super) fn lower_scan(&mut self, search: &Search) -> Lowered {
        let (plan, element, past) = (self.plan, search.elements[0], self.code.label());
        let graph = &mut self.analyses.values.graph;
        let start = graph.offset(plan.streams[element.stream].start, element.offset);
        let (skipped, length) =
            (graph.with(Operation::And, start, BLOCK - 1), graph.scale(self.job.count, element.bytes.into()));
        let (first, left) = (graph.subtract(start, skipped), graph.add(length, skipped));
        let (block, skipped) = (self.code.variable(graph.offset(first, -BLOCK)), self.code.scalar(skipped));
        let (left, wanted, leaving) =
            (search.is_counted.then(|| self.code.variable(left)), self.code.scratch(), self.code.scratch());
        self.require_alignment((!element.is_aligned).then_some(start), element.bytes);
        self.emit(forms::copy(wanted, forms::number(-1)));
        self.emit(forms::compute(wanted, wanted, skipped, Operation::ShiftLeft));
        self.repeat(Loop::Main, |lowering| {
            let loaded = lowering.code.vector();
            lowering.emit(transfer_form(loaded, &forms::stepping_before(block, BLOCK), (1, 8, Some(false))));
            let loads = plan.live().filter(|(_, recipe)| matches!(recipe.kind, Kind::Load { .. }));
            loads.for_each(|(id, _)| lowering.vectors[id.0] = Some(loaded));
            lowering.guard(Some(search.stages[0]))?;
            lowering.emit(doing(VectorWork::Extract, forms::read_mask(leaving)));
            lowering.emit(forms::compute_with_flags(leaving, leaving, wanted, Operation::And));
            lowering.emit(forms::copy(wanted, forms::number(-1)));
            let Some(left) = left else { return Ok(Some(forms::branch("", Condition::Eq))) };
            lowering.branch(forms::branch("", Condition::Ne), past);
            lowering.emit(forms::compute_with_flags(left, left, forms::number(BLOCK), Operation::Subtract));
            Ok(Some(forms::branch("", Condition::Hi)))
        })?;
        left.into_iter().for_each(|left| self.add_constant(left, left, BLOCK));
        self.code.start(Some(past), Phase::Once, 1.0);
        self.emit(forms::reverse_bits(leaving, leaving));
        self.emit(forms::count_leading_zeros(leaving, leaving));
        if let Some(left) = left {
            self.emit(forms::compare(leaving, left));
            self.emit(forms::select(leaving, leaving, left, Condition::Lo));
        }
        self.emit(forms::compute(block, block, leaving, Operation::Add));
        if element.offset != 0 {
            self.add_constant(block, block, -element.offset);
        }
        Ok(block)
    }

    /// Makes as many trips at a time as P0 keeps within the blocks. Gives the pointer of the first element that is tested.
    pub(super) fn lower_search(&mut self, search: &Search) -> Lowered {
        let plan = self.plan;
        if plan.totals.iter().any(|total| total.of.operation != Operation::Add) {
            return Err(Reason::NoLaneOperation("a total that is no sum in a loop that can leave early"));
        }
        let totals: Vec<[Temp; 2]> =
            plan.totals.iter().map(|total| self.start_total(total)).collect::<Result<_, _>>()?;
        let pointers: Vec<Temp> = plan.streams.iter().map(|stream| self.code.variable(stream.start)).collect();
        self.own.pointers = pointers.iter().map(|&pointer| Some((pointer, 0))).collect();
        let left = search.is_counted.then(|| self.code.variable(self.job.count));
        self.repeat(Loop::Main, |lowering| {
            let room = lowering.room(search, &pointers);
            let mut passed = room;
            lowering.own.limits = [room].into_iter().chain(left).collect();
            for &stage in &search.stages {
                lowering.prepare_mask(Some(stage))?;
                lowering.confine(None)?;
                lowering.compare(stage, true, true)?;
                passed = lowering.leading_lanes();
                lowering.own.limits = vec![passed];
            }
            plan.totals
                .iter()
                .zip(&totals)
                .try_for_each(|(total, &registers)| lowering.accumulate(total, registers))?;
            lowering.store_results()?;
            for (stream, pointer) in plan.streams.iter().zip(&pointers) {
                let distance = forms::shifted_left(passed, stream.step.ilog2());
                let distance = if stream.step == 1 { format!("{passed}") } else { distance };
                lowering.emit(forms::compute(pointer, pointer, distance, Operation::Add));
            }
            left.into_iter().for_each(|left| lowering.emit(forms::compute(left, left, passed, Operation::Subtract)));
            lowering.emit(forms::compare(passed, room));
            Ok(Some(forms::branch("", Condition::Eq)))
        })?;
        plan.totals.iter().zip(totals).try_for_each(|(total, registers)| self.finish_total(total, registers))?;
        Ok(pointers[search.elements[0].stream])
    }

    /// A number of lanes, at least one, for which no tested element leaves its block. The union of the addresses' low
    /// bits is no less than any of them, and equals the greater of two once the other is aligned.
    fn room(&mut self, search: &Search, pointers: &[Temp]) -> Temp {
        let (room, bytes, mut union) = (self.code.scratch(), search.elements[0].bytes, None);
        for element in &search.elements {
            let start = self.analyses.values.graph.offset(self.plan.streams[element.stream].start, element.offset);
            self.require_alignment((!element.is_aligned).then_some(start), bytes);
            let mut address = pointers[element.stream];
            if element.offset != 0 {
                let pointer = core::mem::replace(&mut address, self.code.scratch());
                self.add_constant(address, pointer, element.offset);
            }
            if let Some(earlier) = union {
                let own = core::mem::replace(&mut address, self.code.scratch());
                self.emit(forms::compute(address, earlier, own, Operation::Or));
            }
            union = Some(address);
        }
        self.emit(forms::extract(room, union.unwrap_or(room), bytes.ilog2(), self.lanes().ilog2()));
        self.emit(forms::subtract_from(room, room, self.lanes()));
        room
    }

    /// How many lanes of P0 are set before the first that is not.
    fn leading_lanes(&mut self) -> Temp {
        let count = self.read_mask();
        self.emit(forms::invert(count, count));
        self.emit(forms::reverse_bits(count, count));
        self.emit(forms::count_leading_zeros(count, count));
        if self.plan.bits > 8 {
            let amount = forms::number((self.plan.bits / 8).ilog2());
            self.emit(forms::compute(count, count, amount, Operation::ShiftRightUnsigned));
        }
        count
    }

    /// Puts in P0 the lanes of a mask that are below every limit, and says whether P0 is needed.
    pub(super) fn confine(&mut self, mask: Option<RecipeId>) -> Result<bool, Reason> {
        if self.own.limits.is_empty() {
            return self.guard(mask);
        }
        self.prepare_mask(mask)?;
        if !core::mem::replace(&mut self.own.holds_limits, true) {
            for (number, limit) in self.own.limits.clone().into_iter().enumerate() {
                self.emit(masked(number > 0, forms::tail_mask(limit, self.plan.bits)));
            }
        }
        self.mask = None;
        mask.map_or(Ok(()), |mask| self.compare(mask, false, true)).map(|()| true)
    }
}
