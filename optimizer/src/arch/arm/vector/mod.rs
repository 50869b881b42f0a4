//! Lowers a plan to one tail-predicated MVE loop.
//!
//! Narrow elements are loaded and stored through extending accesses, so they come in the plan's lane width. Whole
//! vectors move as bytes, which needs no alignment.

mod inner;
mod jam;
mod lanewise;
mod masks;
mod memory;
mod pack;
mod pipeline;
mod recognize;
mod search;
mod storage;
mod totals;

use alloc::{format, string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Guard, Operation, Register, Unit, Units, Value,
    arm::{
        feature,
        unit::{LR, P0, q},
    },
};

use super::forms;
use crate::{
    Reason,
    analysis::{Analyses, graph::low_bits, loops::LoopId},
    machine::{cost::VectorWork, env::Env, op::Op},
    transform::vectorize::{
        Shape, VectorUnit,
        code::{Code, Spelling, Temp, doing},
        lowering::{self, Job, Loop, Lowered, Lowers},
        matching::{Input, Task},
        plan::{Element, Idiom, Kind, Plan, RecipeId, Store, Stream, Total},
        scalarize::Lanewise,
        search::Search,
    },
};

pub struct Helium;

/// The factors: one loop, one that `pipeline` makes, and a nest that `jam` makes.
const PLAIN: u8 = 1;
const PIPELINED: u8 = 2;
const JAMMED: u8 = 4;

impl VectorUnit for Helium {
    fn is_present(&self, env: &Env) -> bool {
        env.has(feature::MVE)
    }

    fn has_floats(&self, env: &Env, _: u8) -> bool {
        env.has(feature::MVE_FLOAT)
    }

    fn factors(&self, analyses: &Analyses, plan: &Plan, least_costed: i64) -> &'static [u8] {
        match () {
            () if jam::Rows::of(&analyses.values.graph, plan).is_some() => &[PLAIN, JAMMED],
            () if least_costed >= pipeline::LEAST_TRIPS * 128 / i64::from(plan.bits)
                && !pipeline::early_loads(plan).is_empty() =>
            {
                &[PLAIN, PIPELINED]
            }
            () => &[PLAIN],
        }
    }

    fn lanes_in_flight(&self, shape: Shape, factor: u8) -> i64 {
        shape.lanes * if factor == PIPELINED { 2 } else { 1 }
    }

    fn shape(&self, plan: &Plan, _: u8) -> Shape {
        // Predication is by the byte, so an odd count would leave the last wide lane half written.
        let takes_pairs = plan.is_mixed();
        Shape {
            lanes: 128 / i64::from(plan.bits),
            copies: 1,
            is_scalable: false,
            has_scalar_tail: takes_pairs,
            takes_pairs,
        }
    }

    fn sums(&self, bits: u8, total: u8, products: bool, _: bool) -> bool {
        total <= 32 || bits == 32 || (bits == 16 && products)
    }

    fn sums_wide_lanes(&self) -> bool {
        true
    }

    fn has_exact_floats(&self) -> bool {
        false
    }

    fn lower(&self, analyses: &mut Analyses, job: Job, code: &mut Code) -> Result<(), Reason> {
        code.reserved |= Units::of(LR) | P0;
        if job.shape.has_scalar_tail {
            code.reserved |= analyses.env.convention.flags;
        }
        let state = State { pointers: vec![None; job.plan.streams.len()], ..State::default() };
        Lowering::new(analyses, job, code, state).run(Lowering::lower)
    }

    fn lower_search(&self, analyses: &mut Analyses, job: Job, search: &Search, code: &mut Code) -> Lowered {
        code.reserved |= analyses.env.convention.flags | P0;
        let lower = if job.plan.only_scans() { Lowering::lower_scan } else { Lowering::lower_search };
        Lowering::new(analyses, job, code, State::default()).run(|lowering| lower(lowering, search))
    }

    fn searches_by_blocks(&self, plan: &Plan) -> bool {
        plan.only_scans()
    }

    fn recognize(&self, analyses: &mut Analyses, job: Job, id: LoopId) -> Option<Vec<Unit>> {
        recognize::totals_if_alike(analyses, job, id)
    }

    fn usual_worth(&self) -> Option<u32> {
        Some(2048)
    }

    fn sums_in_float_registers(&self) -> bool {
        true
    }

    fn shifts_all_out(&self) -> bool {
        true
    }

    fn lanewise(&self, env: &Env, op: &Op) -> Option<Lanewise> {
        lanewise::of(env, op)
    }

    fn start_loop(&self, count: Temp) -> Option<String> {
        Some(forms::start_loop(count, None))
    }

    fn branch_if_zero(&self, value: Temp) -> Option<[String; 2]> {
        Some([forms::compare(value, forms::number(0)), forms::branch("", Condition::Eq)])
    }
}

#[derive(Default)]
struct State {
    /// Each stream's register, and how far it has been stepped on this trip.
    pointers: Vec<Option<(Temp, i64)>>,
    floats: Vec<(Value, Temp)>,
    broadcasts: Vec<(RecipeId, Temp)>,
    /// The vector of offsets for each stride.
    offsets: Vec<(Value, Temp)>,
    /// Lines run several times on each trip, so they may not step what the trip does.
    is_in_inner_loop: bool,
    /// Without tail predication, the counts of lanes that accesses and totals must stay within, and whether P0 is just those lanes.
    limits: Vec<Temp>,
    holds_limits: bool,
}

type Lowering<'l, 's, 'p, 'a> = lowering::Lowering<'l, 's, 'p, 'a, State>;

/// A form that P0 guards, if it `is_masked`.
fn masked(is_masked: bool, form: impl Into<Spelling>) -> Spelling {
    Spelling { guard: if is_masked { Guard::Then } else { Guard::Always }, ..form.into() }
}

impl Lowering<'_, '_, '_, '_> {
    fn lower(&mut self) -> Result<(), Reason> {
        let (plan, count) = (self.plan, self.code.scalar(self.job.count));
        let is_one_vector = self.analyses.values.graph.as_constant(self.job.count) == Some(self.job.shape.lanes)
            && plan.inner.is_none();
        let totals: Vec<[Temp; 2]> =
            plan.totals.iter().map(|total| self.start_total(total)).collect::<Result<_, _>>()?;
        match self.job.factor {
            JAMMED => self.jam(&totals)?,
            PIPELINED => self.pipeline(&totals)?,
            _ => {
                if !is_one_vector {
                    self.emit(forms::start_loop(count, Some(plan.bits)));
                }
                self.repeat(Loop::Main, |lowering| {
                    plan.inner.iter().try_for_each(|inner| lowering.inner_loop(inner))?;
                    lowering.trip(&totals)?;
                    Ok((!is_one_vector).then(|| forms::end_loop("", true)))
                })?;
            }
        }
        for (total, &[mut vector, start]) in plan.totals.iter().zip(&totals) {
            if let Some(best) = plan.extremum_of(total) {
                let winner = self.code.scratch();
                self.extreme_lane(&plan.totals[best], totals[best][0], winner);
                vector = self.winning_places(total, [vector, totals[best][0]], Input::Scalar(winner))?;
            }
            self.finish_total(total, [vector, start])?;
        }
        Ok(())
    }

    /// Appends what a trip does after any inner loop.
    fn trip(&mut self, totals: &[[Temp; 2]]) -> Result<(), Reason> {
        let plan = self.plan;
        for (total, &registers) in plan.totals.iter().zip(totals) {
            match plan.extremum_of(total) {
                Some(best) => self.note_places(total, &plan.totals[best], [registers[0], totals[best][0]])?,
                None => self.accumulate(total, registers)?,
            }
        }
        self.store_results()?;
        self.step_pointers();
        self.end_trip();
        Ok(())
    }

    fn lanes(&self) -> i64 {
        self.job.shape.lanes
    }

    fn add_constant(&mut self, to: Temp, from: Temp, constant: i64) {
        let (env, immediate) = (self.analyses.env, forms::number(constant));
        let fits =
            env.assemble(forms::compute(env.name(Unit(0)), env.name(Unit(1)), &immediate, Operation::Add)).is_some();
        let addend = if fits { immediate } else { format!("{}", self.number(constant)) };
        self.emit(forms::compute(to, from, addend, Operation::Add));
    }

    /// A general register with a float's bits. It is read first of all, so that its register may be reused.
    fn float_bits(&mut self, value: Value) -> Lowered {
        if self.graph().as_constant(value).is_some() {
            return Ok(self.code.scalar(value));
        }
        if let Some(known) = self.own.floats.iter().find(|known| known.0 == value) {
            return Ok(known.1);
        }
        let (bits, float) = (self.code.scratch(), self.code.float(value)?);
        self.prepare(forms::transfer(bits, float));
        self.own.floats.push((value, bits));
        Ok(bits)
    }

    fn splat(&mut self, bits: u8, constant: Option<i64>, source: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let (env, to) = (self.analyses.env, self.code.vector());
        let pattern = constant.map(|constant| constant as u64 & low_bits(bits));
        let form = match pattern.filter(|it| env.assemble(forms::splat_number(env.name(q(0)), it, bits)).is_some()) {
            Some(pattern) => forms::splat_number(to, pattern, bits),
            None => forms::splat(to, source(self)?, bits),
        };
        self.prepare(form);
        Ok(to)
    }

    /// Does an operation to a vector and a general register, in place.
    fn update(&mut self, operation: Operation, vector: Temp, scalar: Temp) -> Lowered {
        let inputs = &[Input::Vector(vector), Input::Scalar(scalar)];
        self.perform(Task {
            kind: Kind::Widen(operation),
            inputs,
            to: Some(vector),
            bits: self.plan.bits,
            guard: Guard::Always,
        })
    }

    /// `start + lane * step` in each lane, made once.
    fn ramp(&mut self, start: Value, step: i64) -> Lowered {
        let (to, zero, is_direct) = (self.code.vector(), self.graph().constant(0), [1, 2, 4, 8].contains(&step.abs()));
        let first = self.code.variable(if is_direct { start } else { zero });
        self.prepare(forms::ramp(to, first, self.plan.bits, if is_direct { step } else { 1 }));
        let steps = [(Operation::Multiply, self.graph().constant(step)), (Operation::Add, start)];
        for (operation, value) in steps.into_iter().filter(|it| !is_direct && it.1 != zero) {
            let scalar = self.code.scalar(value);
            self.beforehand(|lowering| lowering.update(operation, to, scalar))?;
        }
        Ok(to)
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
        let (recipe, bits) = (&self.plan[id], self.plan[id].bits);
        Ok(Some(match recipe.kind {
            Kind::Uniform(_) | Kind::UniformFloat(_) => {
                self.splat(bits, self.constant(id), |lowering| lowering.scalar(id))?
            }
            Kind::Broadcast { .. } => {
                let (to, source) = (self.code.vector(), self.scalar(id)?);
                self.emit(forms::splat(to, source, bits));
                to
            }
            Kind::Index { start, step: step @ (1 | 2 | 4 | 8) } => {
                let (to, next) = (self.code.vector(), self.code.variable(start));
                self.emit(forms::ramp(to, next, bits, step));
                to
            }
            Kind::Index { start, step } => {
                let (to, stride) = (self.ramp(start, step)?, self.number(step.wrapping_mul(self.lanes())));
                self.at_end(|lowering| lowering.update(Operation::Add, to, stride))?
            }
            Kind::Load { element, signed } => {
                let (to, mask) = (self.code.vector(), recipe.inputs.first().copied());
                // The mask may load from the same stream, and step it.
                self.prepare_mask(mask)?;
                self.access(element, to, Some(signed), mask)?;
                to
            }
            Kind::Gather { base, bytes, signed } => {
                let (address, to) = (self.table(base, recipe.inputs[0], bytes)?, self.code.vector());
                self.transfer(to, (bytes, bits, Some(signed)), &address, recipe.inputs.get(1).copied(), false)?;
                to
            }
            Kind::Previous { start } => {
                let (current, carry) = (self.vector(recipe.inputs[0])?, self.code.variable(start));
                let to = self.copy(current)?;
                self.emit(forms::shift_in(to, carry, bits));
                to
            }
            _ => return Ok(None),
        }))
    }

    fn scalar(&mut self, id: RecipeId) -> Lowered {
        match self.plan[id].kind {
            Kind::Uniform(value) => Ok(self.code.scalar(value)),
            Kind::UniformFloat(value) => self.float_bits(value),
            Kind::Broadcast { element, signed } => Ok(self.broadcast(id, element, signed)),
            kind => Err(Reason::NoLaneOperation(kind.noun())),
        }
    }

    fn load_mask(&mut self, id: RecipeId) -> Result<(), Reason> {
        self.compare(id, false, false)
    }
}
