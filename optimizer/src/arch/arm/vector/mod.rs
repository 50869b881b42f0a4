//! Lowers a plan to one tail-predicated MVE loop.
//!
//! Narrow elements are loaded and stored through extending accesses, so every vector has the plan's lane width.
//! Whole vectors move as bytes, which needs no alignment.

mod arithmetic;
mod inner;
mod lanewise;
mod memory;
mod recognize;
mod spelling;
mod storage;
mod totals;

use alloc::{format, string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Operation, Precision, Register, Unit, Units, Value,
    arm::{
        feature,
        unit::{LR, P0},
    },
};

use self::spelling::{Spelling, shift_mnemonic, sum_stem, transfer_mnemonic};
use crate::{
    Reason,
    analysis::{Analyses, loops::LoopId, simplify::swapped},
    env::{Env, op},
    function::Op,
    transform::vectorize::{
        Shape, VectorUnit,
        code::{Code, Form, Temp, append, shape},
        plan::{Element, Idiom, Kind, Plan, RecipeId, Total},
        scalarize::Lanewise,
    },
};

/// The cycles of a vector instruction, and of each lane of a gather or scatter.
const VECTOR: u32 = 2;
const LANE: u32 = 1;
const EVEN: [u8; 7] = [0, 2, 4, 6, 8, 10, 12];

pub struct Helium;

impl VectorUnit for Helium {
    fn is_present(&self, env: &Env) -> bool {
        env.has(feature::MVE)
    }

    fn has_floats(&self, env: &Env, _: u8) -> bool {
        env.has(feature::MVE_FLOAT)
    }

    fn factors(&self) -> &'static [u8] {
        &[1]
    }

    fn shape(&self, plan: &Plan, _: u8) -> Shape {
        Shape { lanes: 128 / i64::from(plan.bits), copies: 1, is_scalable: false, has_scalar_tail: false }
    }

    fn has(&self, _: Idiom, bits: u8) -> bool {
        bits <= 32
    }

    fn sums(&self, bits: u8, total: u8, products: bool, _: bool) -> bool {
        total <= 32 || bits == 32 || (bits == 16 && products)
    }

    fn has_exact_floats(&self) -> bool {
        false
    }

    fn lower(&self, analyses: &mut Analyses, plan: &Plan, _: u8, count: Value, code: &mut Code) -> Result<(), Reason> {
        code.reserved |= Units::of(LR) | P0;
        let pointers = plan.streams.iter().map(|_| None).collect();
        let lanes = 128 / i64::from(plan.bits);
        Lowering {
            analyses,
            plan,
            code,
            bits: plan.bits,
            lanes,
            pointers,
            vectors: vec![None; plan.recipes.len()],
            floats: Vec::new(),
            broadcasts: Vec::new(),
            offsets: Vec::new(),
            mask: None,
            is_in_inner_loop: false,
            latch: Vec::new(),
        }
        .run(count)
    }

    /// A vector's parts are its four single registers, from one.
    fn spell(&self, env: &Env, register: Register, part: u8) -> String {
        format!("{}", env.name(if part == 0 { register } else { Unit(register.first.0 + part - 1).into() }))
    }

    fn recognize(&self, analyses: &mut Analyses, plan: &Plan, id: LoopId) -> Option<Vec<Unit>> {
        recognize::totals_if_alike(analyses, plan, id)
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

    fn counter_setter(&self) -> &'static str {
        "dls lr, "
    }
}

struct Lowering<'l, 's, 'p, 'a> {
    analyses: &'l mut Analyses<'s, 'p, 'a>,
    plan: &'l Plan,
    code: &'l mut Code,
    bits: u8,
    lanes: i64,
    /// Each stream's register, and how far it has been stepped on this trip.
    pointers: Vec<Option<(Temp, i64)>>,
    vectors: Vec<Option<Temp>>,
    floats: Vec<(Value, Temp)>,
    broadcasts: Vec<(RecipeId, Temp)>,
    /// The vector of offsets for each stride.
    offsets: Vec<(Value, Temp)>,
    /// What P0 holds.
    mask: Option<RecipeId>,
    /// Lines run several times on each trip, so they may not step what the trip does.
    is_in_inner_loop: bool,
    /// The lines that end a trip.
    latch: Vec<crate::transform::vectorize::code::Line>,
}

fn even() -> Units {
    EVEN.map(Unit).into_iter().collect()
}

fn sign(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}

impl Lowering<'_, '_, '_, '_> {
    fn run(mut self, count: Value) -> Result<(), Reason> {
        let (plan, bits, count) = (self.plan, self.bits, self.code.scalar(count));
        let totals: Vec<[Temp; 2]> = plan.totals.iter().map(|total| self.start_total(total)).collect();
        append!(self.code.main, 1, "dlstp.{bits} lr, {count}");
        self.code.label(0);
        let first = self.code.main.len();
        plan.inner.iter().try_for_each(|inner| self.inner_loop(inner))?;
        for (total, &registers) in plan.totals.iter().zip(&totals) {
            self.accumulate(total, registers)?;
        }
        let mut tables = Vec::new();
        for store in &plan.stores {
            self.vector(store.value)?;
            store.mask.map(|mask| self.prepare_mask(mask)).transpose()?;
            tables.push(
                store
                    .offsets
                    .map(|offsets| self.table(plan.streams[store.element.stream].start, offsets, store.element.bytes))
                    .transpose()?,
            );
        }
        for (store, table) in plan.stores.iter().zip(tables) {
            let value = self.vector(store.value)?;
            match table {
                Some(address) => {
                    self.transfer(value, (store.element.bytes, bits, None), &address, store.mask, false)?
                }
                None => self.access(store.element, value, None, store.mask)?,
            }
        }
        for (stream, (pointer, stepped)) in
            plan.streams.iter().zip(self.pointers.clone()).filter_map(|(stream, pointer)| Some((stream, pointer?)))
        {
            if let Some(stride) = stream.stride {
                let distance = self.code.scalar(self.analyses.values.graph.scale(stride, self.lanes));
                append!(self.code.main, 1, "add {pointer}, {pointer}, {distance}");
            } else if stepped == 0 {
                self.add_constant(pointer, pointer, stream.step * self.lanes);
            }
        }
        self.code.main.append(&mut self.latch);
        append!(self.code.main, 0, "letp lr, ");
        shape(&mut self.code.main, Form::Branch(0));
        self.code.trip = first..self.code.main.len();
        plan.totals.iter().zip(totals).try_for_each(|(total, registers)| self.finish_total(total, registers))
    }

    fn constant(&self, id: RecipeId) -> Option<i64> {
        if let Kind::Uniform(value) = self.plan[id].kind { self.analyses.values.graph.as_constant(value) } else { None }
    }

    fn number(&mut self, number: i64) -> Temp {
        self.code.scalar(self.analyses.values.graph.constant(number))
    }

    fn add_constant(&mut self, to: Temp, from: Temp, constant: i64) {
        let is_immediate = op!(self.analyses.env, "add r0, r1, #{constant}").is_some();
        let addend = if is_immediate { format!("#{constant}") } else { format!("{}", self.number(constant)) };
        append!(self.code.main, 1, "add {to}, {from}, {addend}");
    }

    /// A general register with a float's bits. It is read first of all, so that its register may be reused.
    fn float_bits(&mut self, value: Value) -> Temp {
        if self.analyses.values.graph.as_constant(value).is_some() {
            return self.code.scalar(value);
        }
        self.floats.iter().find(|known| known.0 == value).map(|known| known.1).unwrap_or_else(|| {
            let (bits, float) = (self.code.scratch(), self.code.float(value));
            append!(self.code.setup, 1, "vmov {bits}, {float}");
            self.floats.push((value, bits));
            bits
        })
    }

    fn scalar(&mut self, id: RecipeId) -> Option<Temp> {
        match self.plan[id].kind {
            Kind::Uniform(value) => Some(self.code.scalar(value)),
            Kind::UniformFloat(value) => Some(self.float_bits(value)),
            Kind::Broadcast { element, signed } => Some(self.broadcast(id, element, signed)),
            _ => None,
        }
    }

    fn is_scalar(&self, id: RecipeId) -> bool {
        self.plan[id].kind.is_scalar()
    }

    /// An operand that may be a general register.
    fn either(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        self.scalar(id).map_or_else(|| self.vector(id), Ok)
    }

    fn splat(&mut self, constant: Option<i64>, source: impl FnOnce(&mut Self) -> Option<Temp>) -> Temp {
        let (to, bits) = (self.code.vector(), self.bits);
        let pattern = constant.map(|constant| constant as u64 & crate::analysis::graph::low_bits(bits));
        match pattern.filter(|pattern| op!(self.analyses.env, "vmov.i{bits} q0, #{pattern}").is_some()) {
            Some(pattern) => append!(self.code.setup, VECTOR, "vmov.i{bits} {to}, #{pattern}"),
            None => source(self)
                .into_iter()
                .for_each(|source| append!(self.code.setup, VECTOR, "vdup.{bits} {to}, {source}")),
        }
        to
    }

    /// `start + lane * step` in each lane, made once.
    fn ramp(&mut self, start: Value, step: i64) -> Temp {
        let (to, bits, zero) = (self.code.vector(), self.bits, self.analyses.values.graph.constant(0));
        let is_direct = [1, 2, 4, 8].contains(&step.abs());
        let first = self.code.restricted(Some(if is_direct { start } else { zero }), even());
        append!(
            self.code.setup,
            VECTOR,
            "v{}dup.u{bits} {to}, {first}, #{}",
            if is_direct && step < 0 { 'd' } else { 'i' },
            if is_direct { step.abs() } else { 1 }
        );
        if !is_direct {
            let step = self.number(step);
            append!(self.code.setup, VECTOR, "vmul.i{bits} {to}, {to}, {step}");
            if start != zero {
                let start = self.code.scalar(start);
                append!(self.code.setup, VECTOR, "vadd.i{bits} {to}, {to}, {start}");
            }
        }
        to
    }

    fn copy(&mut self, from: Temp) -> Temp {
        let to = self.code.vector();
        self.copy_to(to, from)
    }

    fn copy_to(&mut self, to: Temp, from: Temp) -> Temp {
        append!(self.code.main, 1, "vmov {to}, {from}");
        shape(&mut self.code.main, Form::Copy);
        to
    }

    fn vector(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        if let Some(known) = self.vectors[id.0] {
            return Ok(known);
        }
        let (recipe, bits) = (&self.plan[id], self.bits);
        let to = match recipe.kind {
            Kind::Uniform(_) | Kind::UniformFloat(_) => self.splat(self.constant(id), |lowering| lowering.scalar(id)),
            Kind::Broadcast { element, signed } => {
                let (to, source) = (self.code.vector(), self.broadcast(id, element, signed));
                append!(self.code.main, VECTOR, "vdup.{bits} {to}, {source}");
                to
            }
            Kind::Index { start, step: step @ (1 | 2 | 4 | 8) } => {
                let (to, next) = (self.code.vector(), self.code.restricted(Some(start), even()));
                append!(self.code.main, VECTOR, "vidup.u{bits} {to}, {next}, #{step}");
                to
            }
            Kind::Index { start, step } => {
                let (to, stride) = (self.ramp(start, step), self.number(step.wrapping_mul(self.lanes)));
                append!(self.latch, VECTOR, "vadd.i{bits} {to}, {to}, {stride}");
                to
            }
            Kind::Load { element, signed } => {
                let (to, mask) = (self.code.vector(), recipe.inputs.first().copied());
                // The mask may load from the same stream, and step it.
                mask.map(|mask| self.prepare_mask(mask)).transpose()?;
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
                let to = self.copy(current);
                append!(self.code.main, VECTOR, "vshlc {to}, {carry}, #{bits}");
                to
            }
            _ => self.compute(id)?,
        };
        self.vectors[id.0] = Some(to);
        Ok(to)
    }
}
