//! Lowers a plan to VSX in a CTR loop. The factor is the interleave count.
//!
//! The tail runs the same body through `lxvl` and `stxvl` where all accesses are contiguous and its idle lanes are
//! harmless, and is otherwise left to the scalar loop. Lanes are in little-endian order, so lane 0 is in the low half.

mod constants;
mod inner;
mod masks;
mod memory;
mod pack;
mod replicate;
mod search;
mod storage;
mod totals;

use alloc::{string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Guard, Operation, Units, Value,
    power::{
        feature,
        unit::{CA, CR0, CTR},
    },
};

use super::forms;
use crate::{
    Reason,
    analysis::Analyses,
    ir::region::Phase,
    machine::{cost::VectorWork, env::Env},
    transform::vectorize::{
        Shape, VectorUnit,
        code::{Code, Temp, doing},
        lowering::{self, Job, Loop, Lowered, Lowers},
        matching::{Input, Task},
        plan::{Element, Kind, Plan, RecipeId, Store, Total},
        search::Search,
    },
};

pub struct Vsx;

impl VectorUnit for Vsx {
    fn is_present(&self, env: &Env) -> bool {
        env.word_bits == 64 && [feature::ALTIVEC, feature::VSX, feature::V3].into_iter().all(|needed| env.has(needed))
    }

    fn factors(&self, _: &Analyses, _: &Plan, _: i64) -> &'static [u8] {
        &[1, 2, 4]
    }

    fn shape(&self, plan: &Plan, factor: u8) -> Shape {
        let gathers = plan.live().any(|(_, recipe)| matches!(recipe.kind, Kind::Gather { .. }));
        let has_scalar_tail = gathers
            || plan.has_places()
            || plan.idle_lanes_may_raise
            || !plan.elements().all(|element| plan.is_contiguous(element));
        Shape {
            lanes: 128 / i64::from(plan.bits),
            copies: factor.into(),
            is_scalable: false,
            has_scalar_tail,
            takes_pairs: false,
        }
    }

    fn sums(&self, bits: u8, total: u8, products: bool, signed: bool) -> bool {
        match bits {
            _ if total <= bits => !products,
            8 => total <= 32 && !(products && signed),
            16 => total <= 32,
            _ => true,
        }
    }

    fn has_exact_floats(&self) -> bool {
        true
    }

    fn joins_fields_of_wide_records(&self) -> bool {
        true
    }

    fn less_is_ordered(&self) -> bool {
        true
    }

    fn lower(&self, analyses: &mut Analyses, job: Job, code: &mut Code) -> Result<(), Reason> {
        let plan = job.plan;
        if plan.elements().any(|element| plan.streams[element.stream].stride.is_some()) {
            return unsupported("a stride that is no constant");
        }
        if plan.stores.iter().any(|store| store.offsets.is_some()) {
            return unsupported("a scatter");
        }
        code.reserved |= Units::of(CTR) | CR0 | CA;
        let pointers = plan.streams.iter().map(|stream| code.variable(stream.start)).collect();
        let state = State { pointers, carried: vec![None; plan.recipes.len()], ..State::default() };
        Lowering::new(analyses, job, code, state).run(Lowering::lower)
    }

    fn lower_search(&self, analyses: &mut Analyses, job: Job, search: &Search, code: &mut Code) -> Lowered {
        code.reserved |= Units::of(CR0) | CA;
        let pointers = job.plan.streams.iter().map(|stream| code.variable(stream.start)).collect();
        let state = State { pointers, ..State::default() };
        Lowering::new(analyses, job, code, state).run(|lowering| lowering.lower_search(search))
    }

    fn start_loop(&self, count: Temp) -> Option<String> {
        Some(forms::start_loop(count))
    }

    fn read_counter(&self, to: Temp) -> Option<String> {
        Some(forms::read_counter(to))
    }

    fn branch_if_zero(&self, value: Temp) -> Option<[String; 2]> {
        Some([forms::compare_with(0, value, 0, 64, true), forms::branch(0, "", Condition::Eq)])
    }
}

#[derive(Default)]
struct State {
    pointers: Vec<Temp>,
    /// The vectors that pass from one copy of the body to the next.
    carried: Vec<Option<Temp>>,
    splats: Vec<((Value, u8), Temp)>,
    halves: Vec<((usize, i64, i64), Temp)>,
    /// By the vector, whether its high half is meant, and whether that is signed.
    widenings: Vec<((Temp, bool, bool), Temp)>,
    broadcasts: Vec<((Element, bool), Temp)>,
    selectors: Vec<memory::Selector>,
    /// An even copy's result, which waits to be packed with the next one's.
    waiting: Option<Temp>,
    copy: i64,
    /// In the tail: the elements that are left, and the length operand for each element size.
    tail: Option<Temp>,
    lengths: Vec<(u8, Temp)>,
}

type Lowering<'l, 's, 'p, 'a> = lowering::Lowering<'l, 's, 'p, 'a, State>;

fn unsupported<T>(what: &'static str) -> Result<T, Reason> {
    Err(Reason::NoLaneOperation(what))
}

impl Lowering<'_, '_, '_, '_> {
    fn lower(&mut self) -> Result<(), Reason> {
        let (plan, count, Shape { lanes, copies, has_scalar_tail, .. }) = (self.plan, self.job.count, self.job.shape);
        let totals: Vec<Temp> = plan.totals.iter().map(|total| self.start_total(total)).collect::<Result<_, _>>()?;
        // A float sum takes long enough for the next copy to wait, so odd copies get a register of their own.
        let is_split = |total: &Total| copies > 1 && matches!(total.of.operation, Operation::FloatAdd(_));
        let second =
            |(total, &first): (&Total, &Temp)| if is_split(total) { self.start_total(total) } else { Ok(first) };
        let seconds: Vec<Temp> = plan.totals.iter().zip(&totals).map(second).collect::<Result<_, _>>()?;
        let (chunk, past) = (lanes * copies, self.code.label());
        let blocks = self.graph().with(Operation::ShiftRightUnsigned, count, chunk.ilog2().into());
        let known = self.graph().as_constant(count).filter(|&count| count > 0);
        let (has_tail, repeats) = (!has_scalar_tail && known.is_none_or(|it| it % chunk != 0), known != Some(chunk));
        let blocks = if has_tail { self.code.scratch() } else { self.code.scalar(blocks) };
        if has_tail {
            let count = self.code.scalar(count);
            self.emit(forms::shift_right_and_test(blocks, count, chunk.ilog2()));
            self.branch(forms::branch(0, "", Condition::Eq), past);
        }
        if repeats {
            self.emit(forms::start_loop(blocks));
        }
        self.repeat(Loop::Main, |lowering| {
            for (copy, known) in (0..).zip(lowering.inner_loop(copies)?) {
                lowering.body(copy, known, if copy % 2 == 0 { &totals } else { &seconds })?;
            }
            lowering.advance(chunk);
            Ok(repeats.then(|| forms::repeat_loop("")))
        })?;
        if has_tail {
            self.code.last().label = Some(past);
            self.tail(&totals)?;
        }
        self.code.last().phase = Phase::Drain;
        for (total, (&vector, second)) in plan.totals.iter().zip(totals.iter().zip(seconds)) {
            let vector = match plan.extremum_of(total) {
                Some(best) => {
                    let winner = self.fold_lanes(&plan.totals[best], totals[best])?;
                    self.winning_places(total, [vector, totals[best]], Input::Vector(winner))?
                }
                None if vector == second => vector,
                None => self.apply(total.of.operation, plan.bits, None, &[vector, second])?,
            };
            self.finish_total(total, vector)?;
        }
        Ok(())
    }

    /// Does the elements that whole trips leave.
    fn tail(&mut self, totals: &[Temp]) -> Result<(), Reason> {
        let (Shape { lanes, copies, .. }, past) = (self.job.shape, self.code.label());
        let (count, left) = (self.code.scalar(self.job.count), self.code.scratch());
        self.emit(forms::mask_and_test(left, count, lanes * copies - 1));
        self.branch(forms::branch(0, "", Condition::Eq), past);
        self.own.tail = Some(left);
        self.repeat(Loop::Tail, |lowering| {
            let known = lowering.inner_loop(1)?.remove(0);
            lowering.body(0, known, totals)?;
            Ok((copies > 1).then(|| {
                lowering.emit(forms::add_and_test(left, -lanes));
                lowering.advance(lanes);
                forms::branch(0, "", Condition::Gt)
            }))
        })?;
        self.code.last().label = Some(past);
        Ok(())
    }

    fn lanes(&self) -> i64 {
        self.job.shape.lanes
    }

    fn advance(&mut self, elements: i64) {
        let plan = self.plan;
        for index in (0..plan.streams.len()).filter(|&index| plan.elements().any(|element| element.stream == index)) {
            let pointer = self.own.pointers[index];
            self.emit(forms::add_number(pointer, pointer, plan.streams[index].step * elements));
        }
    }

    /// One copy of the body, for which `known` vectors are at hand.
    fn body(&mut self, copy: i64, known: Vec<Option<Temp>>, totals: &[Temp]) -> Result<(), Reason> {
        (self.own.copy, self.vectors) = (copy, known);
        for (total, &vector) in self.plan.totals.iter().zip(totals) {
            match self.plan.extremum_of(total) {
                Some(best) => self.note_places(total, &self.plan.totals[best], [vector, totals[best]])?,
                None => self.accumulate(total, vector)?,
            }
        }
        self.store_results()?;
        self.end_trip();
        Ok(())
    }

    /// Appends a form with a new result.
    fn make(&mut self, form: impl FnOnce(Temp) -> String) -> Temp {
        let to = self.code.vector();
        self.emit(form(to));
        to
    }

    fn index(&mut self, id: RecipeId, start: Value, step: i64) -> Lowered {
        let (bits, ramp) = (self.plan.bits, self.own.carried[id.0].map_or_else(|| self.ramp(start, step), Ok)?);
        let stride = self.uniform(step.wrapping_mul(self.lanes()), bits);
        self.own.carried[id.0] = Some(ramp);
        self.at_end(|lowering| lowering.apply(Operation::Add, bits, Some(ramp), &[ramp, stride]))
    }

    fn previous(&mut self, id: RecipeId, start: Value) -> Lowered {
        let (bits, current) = (self.plan.bits, self.vector(self.plan[id].inputs[0])?);
        let first = self.splat(start, bits);
        let earlier = self.own.carried[id.0].map_or_else(|| self.beforehand(|lowering| lowering.copy(first)), Ok)?;
        self.own.carried[id.0] = Some(earlier);
        // The copy comes before any step of what it copies.
        self.latch.splice(..0, self.code.copy(earlier, current));
        Ok(self.make(|to| forms::slide(to, current, earlier, bits / 8)))
    }
}

impl Lowers for Lowering<'_, '_, '_, '_> {
    fn fresh(&mut self, _: u8) -> Lowered {
        Ok(self.code.vector())
    }

    fn store_all(&mut self, stores: &[Store]) -> Result<(), Reason> {
        self.transfer_stores(stores)
    }

    fn special(&mut self, id: RecipeId) -> Result<Option<Temp>, Reason> {
        let (plan, recipe, is_exact) = (self.plan, &self.plan[id], !self.analyses.env.options.fast_math);
        let is_negation = |id: &RecipeId| matches!(plan[*id].kind, Kind::Widen(Operation::FloatNegate(_)));
        let is_fused = |id: &RecipeId| matches!(plan[*id].kind, Kind::Widen(Operation::FloatMultiplyAdd(_)));
        Ok(Some(match recipe.kind {
            Kind::Uniform(value) => self.splat(value, recipe.bits),
            Kind::UniformFloat(value) => self.splat_float(value)?,
            Kind::Index { start, step } => self.index(id, start, step)?,
            Kind::Previous { start } => self.previous(id, start)?,
            Kind::Broadcast { element, signed } => self.broadcast(element, signed),
            Kind::Load { element, signed } if recipe.inputs.is_empty() => self.load(element, signed)?,
            Kind::Gather { base, bytes, signed } if recipe.inputs.len() == 1 => {
                let offsets = self.vector(recipe.inputs[0])?;
                self.gather(base, offsets, bytes, signed)?
            }
            Kind::Load { .. } | Kind::Gather { .. } => return unsupported("a conditional load"),
            Kind::Widen(Operation::Multiply) if matches!(recipe.bits, 8 | 64) => {
                return unsupported("a product of 8 or 64 bits");
            }
            Kind::Widen(Operation::Select) => self.select(recipe.inputs[0], recipe.inputs[1], recipe.inputs[2])?,
            Kind::Widen(Operation::FloatCompare(relation, precision)) if is_exact && relation != Condition::Eq => {
                self.compare_quietly(id, Operation::FloatCompare(Condition::Eq, precision))?
            }
            // `fmsub` and its kin leave a NaN's sign alone, which their meanings cannot say.
            _ if is_exact
                && (is_fused(&id) && recipe.inputs.iter().any(is_negation)
                    || is_negation(&id) && recipe.inputs.iter().any(is_fused)) =>
            {
                return Err(Reason::NeedsFastMath);
            }
            _ => return Ok(None),
        }))
    }

    fn bytes(&mut self, number: i64) -> Lowered {
        Ok(self.uniform(number, 8))
    }
}
