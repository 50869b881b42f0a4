//! Lowers a search. `lxvl` keeps the loads of its tests within the aligned blocks that their first lanes are in.
//!
//! Pointers step by the lanes that were loaded, and are put right after the loop. So no load waits for a comparison.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// Gives the pointer of the first element that is tested.
    pub(super) fn lower_search(&mut self, search: &Search) -> Lowered {
        let (plan, room, passed) = (self.plan, self.code.scratch(), self.code.scratch());
        if plan.live().any(|(_, recipe)| matches!(recipe.kind, Kind::Gather { .. })) {
            return unsupported("a look-up in a loop that can leave early");
        }
        let totals: Vec<Temp> = plan.totals.iter().map(|total| self.start_total(total)).collect::<Result<_, _>>()?;
        let left = search.is_counted.then(|| self.code.variable(self.job.count));
        self.repeat(Loop::Main, |lowering| {
            lowering.find_room(room, search);
            let mut limit = room;
            if let Some(left) = left {
                limit = lowering.code.scratch();
                lowering.take_lesser(limit, left, room);
                lowering.emit(forms::subtract(left, left, room));
            }
            for &stage in &search.stages {
                lowering.limit_lanes(limit);
                let (leaving, first) = (lowering.vector(stage)?, lowering.code.scratch());
                lowering.emit(doing(VectorWork::Extract, forms::first_set_byte(first, leaving)));
                if plan.bits > 8 {
                    lowering.emit(forms::shift_right(first, first, (plan.bits / 8).ilog2(), 64, false));
                }
                lowering.take_lesser(passed, first, core::mem::replace(&mut limit, passed));
            }
            lowering.limit_lanes(passed);
            plan.totals.iter().zip(&totals).try_for_each(|(total, &vector)| lowering.accumulate(total, vector))?;
            lowering.store_results()?;
            (0..plan.streams.len()).for_each(|stream| lowering.step_by(stream, room));
            lowering.emit(forms::compare(0, passed, room, 64, false));
            Ok(Some(forms::branch(0, "", Condition::Eq)))
        })?;
        self.emit(forms::subtract(passed, passed, room));
        self.step_by(search.elements[0].stream, passed);
        self.code.start(None, Phase::Drain, 1.0);
        plan.totals.iter().zip(totals).try_for_each(|(total, vector)| self.finish_total(total, vector))?;
        Ok(self.own.pointers[search.elements[0].stream])
    }

    /// Finds a number of lanes, at least one, for which no tested element leaves its block. The union of the addresses'
    /// low bits is no less than any of them, and equals the greater of two once the other is aligned.
    fn find_room(&mut self, room: Temp, search: &Search) {
        let (bytes, mut union) = (search.elements[0].bytes, None);
        for &element in &search.elements {
            let start = self.analyses.values.graph.offset(self.plan.streams[element.stream].start, element.offset);
            self.require_alignment((!element.is_aligned).then_some(start), bytes);
            let address = self.address(element, 0);
            union = Some(union.map_or(address, |earlier| {
                self.emit(forms::or(room, earlier, address));
                room
            }));
        }
        self.emit(forms::extract_bits(room, union.unwrap_or(room), self.lanes().ilog2(), bytes.ilog2()));
        self.emit(forms::subtract_from(room, room, self.lanes()));
    }

    fn take_lesser(&mut self, to: Temp, a: Temp, b: Temp) {
        self.emit(forms::compare(0, a, b, 64, false));
        self.emit(forms::select_if_less(to, a, b));
    }

    /// Keeps accesses and totals to so many lanes.
    fn limit_lanes(&mut self, count: Temp) {
        self.own.tail = Some(count);
        self.own.lengths.clear();
    }

    fn step_by(&mut self, stream: usize, lanes: Temp) {
        let (pointer, step) = (self.own.pointers[stream], self.plan.streams[stream].step);
        let distance = if step == 1 { lanes } else { self.code.scratch() };
        if step > 1 {
            self.emit(forms::shift_left(distance, lanes, step.ilog2(), 64));
        }
        self.emit(forms::add(pointer, pointer, distance));
    }
}
