//! Lowers a plan to a length-agnostic loop that steps by `vl`.
//!
//! The factor is the grouping of the plan's lanes. Narrower elements stay narrow for as long as widening and narrowing
//! instructions allow. Totals are reduced on every trip, so no tail needs to be kept, unless one has its place noted.

mod inner;
mod mask;
mod memory;
mod pack;
mod search;
mod storage;
mod totals;
mod widths;

use alloc::{string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Guard, Operation, Units, Value,
    riscv::{
        feature,
        unit::{V0, VL, VTYPE, VXRM},
    },
};

use super::{ZERO, forms};
use crate::{
    Reason,
    analysis::Analyses,
    machine::{cost::VectorWork, env::Env},
    transform::vectorize::{
        Shape, VectorUnit,
        code::{Code, Spelling, Temp, apart, doing},
        lowering::{self, Job, Loop, Lowered, Lowers},
        matching::{Input, Task},
        plan::{Element, Kind, Plan, RecipeId, Store, Total},
        search::Search,
    },
};

/// The register width that the costs describe.
pub const VLEN: i64 = 256;
/// What rules call the fixed-point rounding modes, with their numbers.
const ROUNDINGS: [(&str, u8); 2] = [("nearest", 0), ("down", 2)];

pub struct Rvv;

impl VectorUnit for Rvv {
    fn is_present(&self, env: &Env) -> bool {
        env.has(feature::VECTOR)
    }

    /// Every embedded profile has elements of 32 bits.
    fn widest_lane(&self, env: &Env) -> u8 {
        if env.has(feature::V) { env.word_bits } else { 32 }
    }

    fn has_floats(&self, env: &Env, bits: u8) -> bool {
        env.has(if bits == 16 { feature::ZVFH } else { feature::VECTOR_FLOAT })
    }

    fn trusts_stated_alignment(&self) -> bool {
        true
    }

    fn usual_worth(&self) -> Option<u32> {
        Some(2400)
    }

    fn moves_fields_apart(&self) -> bool {
        true
    }

    fn factors(&self, _: &Analyses, _: &Plan, _: i64) -> &'static [u8] {
        &[1, 2, 4, 8]
    }

    fn shape(&self, plan: &Plan, factor: u8) -> Shape {
        Shape {
            lanes: VLEN * i64::from(factor) / i64::from(plan.bits),
            copies: 1,
            is_scalable: true,
            has_scalar_tail: false,
            takes_pairs: false,
        }
    }

    fn sums(&self, _: u8, _: u8, _: bool, _: bool) -> bool {
        true
    }

    fn has_exact_floats(&self) -> bool {
        true
    }

    fn sums_in_order(&self) -> bool {
        true
    }

    fn quotient_by_zero(&self) -> i64 {
        -1
    }

    fn lower(&self, analyses: &mut Analyses, job: Job, code: &mut Code) -> Result<(), Reason> {
        let state = State::new(job, code);
        Lowering::new(analyses, job, code, state).run(Lowering::lower)
    }

    fn lower_search(&self, analyses: &mut Analyses, job: Job, search: &Search, code: &mut Code) -> Lowered {
        let state = State::new(job, code);
        Lowering::new(analyses, job, code, state).run(|lowering| lowering.lower_search(search))
    }

    fn has_scalar_minimum(&self) -> bool {
        false
    }
}

/// The bits that a register of the V extension is sure to have.
const LEAST_VLEN: u64 = 128;

struct State {
    /// This trip's `vl`.
    length: Temp,
    pointers: Vec<Option<Temp>>,
    /// Loaded elements, at their own width.
    elements: Vec<(Element, Option<RecipeId>, Temp)>,
    /// The element width in force, and the first that the trip needs.
    width: Option<u8>,
    first_width: Option<u8>,
    /// That in force before the loop, and whether all lanes are in use there.
    setup_width: Option<(u8, bool)>,
    rounding: Option<u8>,
    /// Registers that advance by a multiple of `vl`.
    stepped: Vec<(Temp, i64)>,
    /// Only the first lane of a load is sure to be one that the scalar loop makes.
    loads_ahead: bool,
}

impl State {
    fn new(job: Job, code: &mut Code) -> Self {
        code.reserved |= [V0, VL, VTYPE].into_iter().collect::<Units>();
        let (length, pointers) = (code.scratch(), vec![None; job.plan.streams.len()]);
        let (elements, width, first_width, setup_width, rounding, stepped, loads_ahead) = Default::default();
        Self { length, pointers, elements, width, first_width, setup_width, rounding, stepped, loads_ahead }
    }
}

type Lowering<'l, 's, 'p, 'a> = lowering::Lowering<'l, 's, 'p, 'a, State>;

impl Lowering<'_, '_, '_, '_> {
    fn lower(&mut self) -> Result<(), Reason> {
        let (plan, length, left, zero) = (self.plan, self.own.length, self.code.variable(self.job.count), self.zero());
        let (totals, count) = (self.start_totals()?, self.job.count);
        let room = if self.analyses.env.has(feature::V) { LEAST_VLEN * u64::from(self.job.factor) } else { 0 };
        // One trip takes all the elements on any hardware.
        let whole =
            self.graph().as_constant(count).filter(|&it| (1..=room / u64::from(plan.bits)).contains(&(it as u64)));
        self.repeat(Loop::Main, |lowering| {
            let head = lowering.code.main.len() - 1;
            plan.inner.iter().try_for_each(|inner| lowering.inner_loop(inner))?;
            for (total, &register) in plan.totals.iter().zip(&totals) {
                match plan.extremum_of(total) {
                    Some(best) => lowering.note_places(total, &plan.totals[best], [register, totals[best]])?,
                    None => lowering.accumulate(total, register)?,
                }
            }
            lowering.store_results()?;
            lowering.emit(forms::compute(left, left, length, Operation::Subtract));
            lowering.step_all();
            lowering.step_by_strides();
            let kind = lowering.vector_type(lowering.own.first_width.unwrap_or(plan.bits));
            let start = lowering.line(match whole {
                Some(count @ ..32) => forms::set_fixed_length(length, count, kind),
                _ => forms::set_length(length, left, kind),
            });
            lowering.code.main[head].lines.splice(..0, start);
            Ok(whole.is_none().then(|| forms::branch(left, zero, "", Condition::Ne)))
        })?;
        let totals = if plan.has_places() { self.fold_lanes(&totals)? } else { totals };
        plan.totals.iter().zip(totals).try_for_each(|(total, register)| self.finish_total(total, register))?;
        self.keep_mask_register();
        Ok(())
    }

    fn start_totals(&mut self) -> Result<Vec<Temp>, Reason> {
        let totals = &self.plan.totals;
        if !self.analyses.env.has(feature::V) && totals.iter().any(|total| self.total_width(total) > 32) {
            return Err(Reason::TooWide("a sum", 32));
        }
        totals.iter().map(|total| self.start_total(total)).collect()
    }

    fn zero(&mut self) -> Temp {
        self.code.unallocated(ZERO)
    }

    fn value(&mut self, value: Value) -> Temp {
        if self.is_zero(value) { self.zero() } else { self.code.scalar(value) }
    }

    fn step_all(&mut self) {
        self.own.stepped.sort_by_key(|&(_, step)| step.abs());
        for run in self.own.stepped.clone().chunk_by(|a, b| a.1.abs() == b.1.abs()) {
            let (size, length) = (run[0].1.abs(), self.own.length);
            let distance = if size == 1 { length } else { self.code.scratch() };
            if size > 1 && size.count_ones() == 1 {
                self.emit(forms::compute_with(distance, length, size.ilog2(), Operation::ShiftLeft));
            } else if size > 1 {
                let size = self.number(size);
                self.emit(forms::compute(distance, length, size, Operation::Multiply));
            }
            for &(register, step) in run {
                self.emit(forms::compute(
                    register,
                    register,
                    distance,
                    if step < 0 { Operation::Subtract } else { Operation::Add },
                ));
            }
        }
    }

    fn step_by_strides(&mut self) {
        let mut distances: Vec<(Value, Temp)> = Vec::new();
        for (stream, pointer) in self.plan.streams.iter().zip(self.own.pointers.clone()) {
            let Some((stride, pointer)) = stream.stride.zip(pointer) else { continue };
            let distance = distances.iter().find(|known| known.0 == stride).map(|known| known.1).unwrap_or_else(|| {
                let (distance, factor) = (self.code.scratch(), self.code.scalar(stride));
                self.emit(forms::compute(distance, self.own.length, factor, Operation::Multiply));
                distances.push((stride, distance));
                distance
            });
            self.emit(forms::compute(pointer, pointer, distance, Operation::Add));
        }
    }

    fn splat(&mut self, id: RecipeId) -> Lowered {
        let (bits, to) = (self.plan.bits, self.fresh(self.plan.bits)?);
        let form = match (self.plan[id].kind, self.constant(id)) {
            (Kind::UniformFloat(value), _) => forms::splat_float(to, self.code.float(value)?),
            (_, Some(small @ -16..16)) => forms::splat_number(to, small),
            _ => forms::splat(to, self.scalar(id)?),
        };
        match self.plan[id].kind {
            Kind::Broadcast { .. } => self.emit_at(bits, form),
            _ => self.prepare_at(bits, true, form),
        }
        Ok(to)
    }

    fn index(&mut self, start: Value, step: i64) -> Lowered {
        let bits = self.plan.bits;
        let (ramp, to, first) = (self.fresh(bits)?, self.fresh(bits)?, self.code.variable(start));
        self.prepare_at(bits, true, forms::lane_numbers(ramp));
        if step != 1 {
            let step = self.number(step);
            self.prepare(forms::scale_lanes(ramp, step));
        }
        self.own.stepped.push((first, step));
        self.emit_at(bits, forms::offset_lanes(to, ramp, first));
        Ok(to)
    }

    fn previous(&mut self, current: Temp, start: Value) -> Lowered {
        let bits = self.plan.bits;
        let (to, last, carry, index) =
            (self.fresh(bits)?, self.fresh(bits)?, self.code.variable(start), self.code.scratch());
        self.emit_at(bits, apart(forms::shift_in(to, current, carry)));
        self.emit(forms::compute_with(index, self.own.length, -1, Operation::Add));
        self.emit(forms::slide_down(last, current, index));
        self.emit(doing(VectorWork::Extract, forms::get_first(carry, last, false)));
        Ok(to)
    }

    fn compare(&mut self, id: RecipeId, to: Temp) -> Result<(), Reason> {
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        if let Kind::Widen(_) = recipe.kind {
            return self.redo(id, recipe.kind, Some(to), Guard::Always).map(drop);
        }
        let masks = [to, self.code.vector()];
        recipe.inputs.iter().zip(masks).try_for_each(|(&input, to)| self.compare(input, to))?;
        let inputs = &masks.map(Input::Vector)[..recipe.inputs.len()];
        self.perform(Task { kind: recipe.kind, inputs, to: Some(to), bits, guard: Guard::Always }).map(drop)
    }
}

impl Lowers for Lowering<'_, '_, '_, '_> {
    fn fresh(&mut self, bits: u8) -> Lowered {
        let size = Some(self.size(bits)).filter(|&size| size <= 8).ok_or(Reason::VectorRegisters)?;
        Ok(self.code.group(size, size))
    }

    fn store_all(&mut self, stores: &[Store]) -> Result<(), Reason> {
        self.transfer_stores(stores)
    }

    fn special(&mut self, id: RecipeId) -> Result<Option<Temp>, Reason> {
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        Ok(Some(match recipe.kind {
            kind if kind.is_scalar() => self.splat(id)?,
            Kind::Index { start, step } => self.index(start, step)?,
            Kind::Load { element, signed } => {
                let loaded = self.load(element, recipe.inputs.first().copied())?;
                self.extended(loaded, element.bytes * 8, bits, signed)?
            }
            Kind::Gather { base, bytes, signed } => {
                let (to, table) = (self.fresh(bytes * 8)?, (base, recipe.inputs[0], !self.plan.gathers_may_misalign));
                self.transfer_indexed(false, to, table, bytes, recipe.inputs.get(1).copied())?;
                self.extended(to, bytes * 8, bits, signed)?
            }
            Kind::Previous { start } => {
                self.vector(recipe.inputs[0]).and_then(|current| self.previous(current, start))?
            }
            _ => return Ok(None),
        }))
    }

    fn copy_part(&mut self, to: Temp, from: Temp) {
        self.emit(doing(VectorWork::Copy, apart(forms::copy_registers(to, from, self.size(self.plan.bits)))));
    }

    fn scalar(&mut self, id: RecipeId) -> Lowered {
        match self.plan[id].kind {
            Kind::Uniform(value) => Ok(self.value(value)),
            Kind::Broadcast { element, signed } => Ok(self.broadcast(element, signed)),
            kind => Err(Reason::NoLaneOperation(kind.noun())),
        }
    }

    fn half(&mut self, id: RecipeId) -> Lowered {
        self.narrowed(id, self.plan.bits / 2)
    }

    fn mask_register(&mut self) -> Option<Temp> {
        Some(self.code.unallocated(V0))
    }

    fn load_mask(&mut self, id: RecipeId) -> Result<(), Reason> {
        let to = self.code.unallocated(V0);
        self.compare(id, to)
    }

    /// A loop has one fixed-point rounding mode.
    fn configure(&mut self, bits: u8, attributes: &str) -> Result<(), Reason> {
        if let Some(&(_, mode)) = ROUNDINGS.iter().find(|it| attributes.contains(it.0)) {
            match self.own.rounding.replace(mode) {
                None => self.prepare(forms::set_rounding(mode)),
                Some(other) if other == mode => {}
                Some(_) => {
                    return Err(Reason::Unvectorizable(
                        "it rounds in two ways, and a vector loop has one rounding mode",
                    ));
                }
            }
            self.code.reserved |= VXRM;
        }
        self.set_width(if attributes.contains("half") { bits / 2 } else { bits });
        Ok(())
    }
}
