//! Lowers a plan to a length-agnostic loop that steps by `vl`.
//!
//! The factor is the grouping of the plan's lanes. Narrower elements stay narrow for as long as widening and narrowing
//! instructions allow. Totals are reduced on every trip, so no tail needs to be kept.

mod arithmetic;
mod inner;
mod memory;
mod storage;
mod totals;

use alloc::{format, string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Operation, Register, Unit, Value,
    riscv::{
        feature,
        unit::{V0, VL, VTYPE, VXRM},
    },
};

use crate::{
    Reason,
    analysis::{Analyses, facts::Facts, simplify::swapped},
    env::Env,
    transform::vectorize::{
        Shape, VectorUnit,
        code::{Code, Form, Line, Temp, append, shape},
        inner_phis::Lowers,
        plan::{Element, Idiom, Kind, Plan, RecipeId, Store, Total},
    },
};

/// The register width that the costs describe, and the cycles of one register's worth of each kind of work.
const VLEN: i64 = 256;
const ARITHMETIC: u32 = 2;
const TRANSFER: u32 = 3;
const REDUCTION: u32 = 3;
const REDUCTION_LATENCY: u32 = 8;

const ROUND_HALF_UP: u8 = 0;
const ROUND_DOWN: u8 = 2;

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

    fn factors(&self) -> &'static [u8] {
        &[1, 2, 4, 8]
    }

    fn shape(&self, plan: &Plan, factor: u8) -> Shape {
        Shape {
            lanes: VLEN * i64::from(factor) / i64::from(plan.bits),
            copies: 1,
            is_scalable: true,
            has_scalar_tail: false,
        }
    }

    fn has(&self, idiom: Idiom, _: u8) -> bool {
        !matches!(idiom, Idiom::Absolute | Idiom::AbsoluteDifference(_) | Idiom::AndNot)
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

    fn lower(
        &self,
        analyses: &mut Analyses,
        plan: &Plan,
        factor: u8,
        count: Value,
        code: &mut Code,
    ) -> Result<(), Reason> {
        code.reserved |= [V0, VL, VTYPE].into_iter().collect::<lathe_isa::Units>();
        let (length, pointers) = (code.scratch(), plan.streams.iter().map(|_| None).collect());
        let vectors = vec![None; plan.recipes.len()];
        Lowering {
            analyses,
            plan,
            code,
            factor,
            count,
            length,
            pointers,
            vectors,
            elements: Vec::new(),
            width: None,
            first_width: None,
            setup_type: None,
            rounding: None,
            mask: None,
            stepped: Vec::new(),
        }
        .run()
    }

    /// A part is a distance from the group's first register.
    fn spell(&self, env: &Env, register: Register, part: u8) -> String {
        format!("{}", env.name(Unit(register.first.0 + part)))
    }
}

struct Lowering<'l, 's, 'p, 'a> {
    analyses: &'l mut Analyses<'s, 'p, 'a>,
    plan: &'l Plan,
    code: &'l mut Code,
    factor: u8,
    count: Value,
    /// This trip's `vl`.
    length: Temp,
    pointers: Vec<Option<Temp>>,
    vectors: Vec<Option<Temp>>,
    /// Loaded elements, at their own width.
    elements: Vec<(Element, Option<RecipeId>, Temp)>,
    /// The element width in force, and the first that the trip needs.
    width: Option<u8>,
    first_width: Option<u8>,
    setup_type: Option<String>,
    rounding: Option<u8>,
    /// What `v0` holds.
    mask: Option<RecipeId>,
    /// Registers that advance by a multiple of `vl`.
    stepped: Vec<(Temp, i64)>,
}

impl Lowering<'_, '_, '_, '_> {
    fn run(mut self) -> Result<(), Reason> {
        let (plan, length, left) = (self.plan, self.length, self.code.variable(self.count));
        if !self.analyses.env.has(feature::V) && plan.totals.iter().any(|total| self.total_width(total) > 32) {
            return Err(Reason::TooWide("a sum", 32));
        }
        let totals: Vec<Temp> = plan.totals.iter().map(|total| self.start_total(total)).collect();
        self.code.label(0);
        append!(self.code.main, 1, "");
        plan.inner.iter().try_for_each(|inner| self.inner_loop(inner))?;
        for (total, &register) in plan.totals.iter().zip(&totals) {
            self.accumulate(total, register)?;
        }
        let mut values = Vec::new();
        for store in &plan.stores {
            values.push(self.narrowed(store.value, store.element.bytes * 8)?);
            store.mask.map(|mask| self.prepare_mask(mask)).transpose()?;
            store.offsets.map(|offsets| self.vector(offsets)).transpose()?;
        }
        self.store(&values)?;
        append!(self.code.main, 1, "sub {left}, {left}, {length}");
        self.step_all();
        self.step_by_strides();
        append!(self.code.main, 1, "bnez {left}, ");
        shape(&mut self.code.main, Form::Branch(0));
        self.code.main[1].text =
            format!("vsetvli {length}, {left}, {}", self.vector_type(self.first_width.unwrap_or(plan.bits)));
        self.code.trip = 0..self.code.main.len();
        plan.totals.iter().zip(totals).try_for_each(|(total, register)| self.finish_total(total, register))
    }

    fn step_all(&mut self) {
        self.stepped.sort_by_key(|&(_, step)| step.abs());
        for run in self.stepped.clone().chunk_by(|a, b| a.1.abs() == b.1.abs()) {
            let (size, length) = (run[0].1.abs(), self.length);
            let distance = if size == 1 { length } else { self.code.scratch() };
            if size > 1 && size.count_ones() == 1 {
                append!(self.code.main, 1, "slli {distance}, {length}, {}", size.ilog2());
            } else if size > 1 {
                let size = self.number(size);
                append!(self.code.main, 2, "mul {distance}, {length}, {size}");
            }
            run.iter().for_each(|&(register, step)| {
                append!(
                    self.code.main,
                    1,
                    "{} {register}, {register}, {distance}",
                    if step < 0 { "sub" } else { "add" }
                )
            });
        }
    }

    fn step_by_strides(&mut self) {
        let mut distances: Vec<(Value, Temp)> = Vec::new();
        for (stream, pointer) in self.plan.streams.iter().zip(&self.pointers) {
            let Some((stride, pointer)) = stream.stride.zip(*pointer) else { continue };
            let distance = distances.iter().find(|known| known.0 == stride).map(|known| known.1).unwrap_or_else(|| {
                let (distance, factor) = (self.code.scratch(), self.code.scalar(stride));
                append!(self.code.main, 2, "mul {distance}, {}, {factor}", self.length);
                distances.push((stride, distance));
                distance
            });
            append!(self.code.main, 1, "add {pointer}, {pointer}, {distance}");
        }
    }

    /// The grouping of elements of `bits`, in eighths of a register.
    fn eighths(&self, bits: u8) -> u32 {
        8 * u32::from(self.factor) * u32::from(bits) / u32::from(self.plan.bits)
    }

    fn size(&self, bits: u8) -> u32 {
        self.eighths(bits).div_ceil(8)
    }

    fn vector_type(&self, bits: u8) -> String {
        let eighths = self.eighths(bits);
        if eighths < 8 {
            format!("e{bits}, mf{}, ta, ma", 8 / eighths)
        } else {
            format!("e{bits}, m{}, ta, ma", eighths / 8)
        }
    }

    fn group(&mut self, bits: u8) -> Result<Temp, Reason> {
        let size = Some(self.size(bits)).filter(|&size| size <= 8).ok_or(Reason::Registers)? as u8;
        Ok(self.code.group(size, size))
    }

    /// Appends an instruction that works on elements of `bits`, and whose widest operand has `widest`.
    fn emit(&mut self, bits: u8, widest: u8, text: String) {
        if self.width.replace(bits).is_some_and(|old| old != bits) {
            let wanted = self.vector_type(bits);
            append!(self.code.main, 1, "vsetvli zero, zero, {wanted}");
        }
        self.first_width.get_or_insert(bits);
        let form = if bits == widest { Form::Plain } else { Form::Apart };
        self.code.main.push(Line { form, ..Line::plain(text, ARITHMETIC * self.size(widest)) });
    }

    fn configure_setup(&mut self, text: String) {
        if self.setup_type.as_ref() != Some(&text) {
            let ignored = self.code.scratch();
            append!(self.code.setup, 1, "{}", text.replace("ANY", &format!("{ignored}")));
            self.setup_type = Some(text);
        }
    }

    /// A loop has one fixed-point rounding mode.
    fn set_rounding(&mut self, mode: u8) -> Result<(), Reason> {
        if self.rounding.is_none() {
            self.code.reserved |= VXRM;
            append!(self.code.setup, 1, "csrwi vxrm, {mode}");
        }
        if *self.rounding.get_or_insert(mode) == mode {
            Ok(())
        } else {
            Err(Reason::Unvectorizable("it rounds in two ways, and a vector loop has one rounding mode"))
        }
    }

    fn number(&mut self, number: i64) -> Temp {
        self.code.scalar(self.analyses.values.graph.constant(number))
    }

    fn constant(&self, id: RecipeId) -> Option<i64> {
        if let Kind::Uniform(value) = self.plan[id].kind { self.analyses.values.graph.as_constant(value) } else { None }
    }

    fn is_scalar(&self, id: RecipeId) -> bool {
        self.plan[id].kind.is_scalar()
    }

    /// The letter and text of an operand that may be a scalar, or a constant in `immediates`.
    fn operand(
        &mut self,
        id: RecipeId,
        is_float: bool,
        immediates: core::ops::Range<i64>,
    ) -> Result<(char, String), Reason> {
        Ok(match (self.plan[id].kind, self.constant(id)) {
            (Kind::UniformFloat(value), _) if is_float => ('f', format!("{}", self.code.float(value))),
            (_, Some(constant)) if immediates.contains(&constant) && !is_float => ('i', format!("{constant}")),
            (_, Some(0)) if !is_float => ('x', "zero".into()),
            (Kind::Uniform(value), _) if !is_float => ('x', format!("{}", self.code.scalar(value))),
            (Kind::Broadcast { element, signed }, _) if !is_float => {
                ('x', format!("{}", self.broadcast(element, signed)))
            }
            _ => ('v', format!("{}", self.vector(id)?)),
        })
    }

    /// The vector of half the width that a recipe extends, if it extends it this way.
    fn half(&mut self, id: RecipeId, wanted: bool) -> Option<Result<Temp, Reason>> {
        let Kind::Load { element, signed } = self.plan[id].kind else { return None };
        (element.bytes * 16 == self.plan.bits && signed == wanted)
            .then(|| self.load(element, self.plan[id].inputs.first().copied()))
    }

    /// An operand for a widening instruction: a half vector, or a scalar that half a lane holds.
    fn half_operand(&mut self, id: RecipeId, signed: bool) -> Option<Result<(char, Temp), Reason>> {
        let limit = 1i128 << (self.plan.bits / 2 - u8::from(signed));
        let uniform = if let Kind::Uniform(value) = self.plan[id].kind { Some(value) } else { None };
        let fits = |&value: &Value| {
            let (low, high) = Facts::default().range(&self.analyses.values.graph, value).bounds(true);
            low >= if signed { -limit } else { 0 } && high < limit
        };
        match uniform.filter(fits) {
            Some(value) => Some(Ok(('x', self.code.scalar(value)))),
            None if let Kind::Broadcast { element, signed: found } = self.plan[id].kind => {
                (element.bytes * 16 == self.plan.bits && found == signed)
                    .then(|| Ok(('x', self.broadcast(element, signed))))
            }
            None => Some(self.half(id, signed)?.map(|vector| ('v', vector))),
        }
    }

    fn extended(&mut self, vector: Temp, from: u8, bits: u8, signed: bool) -> Result<Temp, Reason> {
        if from >= bits {
            return Ok(vector);
        }
        let to = self.group(bits)?;
        self.emit(bits, bits, format!("v{}ext.vf{} {to}, {vector}", if signed { 's' } else { 'z' }, bits / from));
        shape(&mut self.code.main, Form::Apart);
        Ok(to)
    }

    /// The low `bits` of each lane.
    fn narrowed(&mut self, id: RecipeId, bits: u8) -> Result<Temp, Reason> {
        let (recipe, mut width) = (&self.plan[id], self.plan.bits);

        let (mut vector, mut first) = match recipe.kind {
            Kind::Load { element, .. } if element.bytes * 8 == bits => {
                return self.load(element, recipe.inputs.first().copied());
            }
            Kind::Widen(operation @ (Operation::ShiftRightSigned | Operation::ShiftRightUnsigned))
                if bits < width && matches!(self.plan[recipe.inputs[1]].kind, Kind::Uniform(_)) =>
            {
                let (form, amount) = self.operand(recipe.inputs[1], false, 0..32)?;
                let kind = if operation == Operation::ShiftRightSigned { 'a' } else { 'l' };
                (self.vector(recipe.inputs[0])?, Some((format!("vnsr{kind}.w{form}"), amount)))
            }
            _ => (self.vector(id)?, None),
        };
        while width > bits {
            let (to, (mnemonic, amount)) =
                (self.group(width / 2)?, first.take().unwrap_or(("vnsrl.wi".into(), "0".into())));
            self.emit(width / 2, width, format!("{mnemonic} {to}, {vector}, {amount}"));
            (vector, width) = (to, width / 2);
        }
        Ok(vector)
    }

    fn vector(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        if let Some(known) = self.vectors[id.0] {
            return Ok(known);
        }
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (cost, whole) = (ARITHMETIC * self.size(bits), format!("vsetvli ANY, zero, {}", self.vector_type(bits)));
        let to = match recipe.kind {
            Kind::Uniform(_) | Kind::UniformFloat(_) => {
                let (to, (form, source)) =
                    (self.group(bits)?, self.operand(id, !matches!(recipe.kind, Kind::Uniform(_)), -16..16)?);
                self.configure_setup(whole);
                append!(self.code.setup, cost, "v{}mv.v.{form} {to}, {source}", if form == 'f' { "f" } else { "" });
                to
            }
            Kind::Broadcast { element, signed } => {
                let (to, source) = (self.group(bits)?, self.broadcast(element, signed));
                self.emit(bits, bits, format!("vmv.v.x {to}, {source}"));
                to
            }
            Kind::Index { start, step } => {
                let (ramp, to, first) = (self.group(bits)?, self.group(bits)?, self.code.variable(start));
                self.configure_setup(whole);
                append!(self.code.setup, cost, "vid.v {ramp}");
                if step != 1 {
                    let step = self.number(step);
                    append!(self.code.setup, cost, "vmul.vx {ramp}, {ramp}, {step}");
                }
                self.stepped.push((first, step));
                self.emit(bits, bits, format!("vadd.vx {to}, {ramp}, {first}"));
                to
            }
            Kind::Load { element, signed } => {
                let loaded = self.load(element, recipe.inputs.first().copied())?;
                self.extended(loaded, element.bytes * 8, bits, signed)?
            }
            Kind::Gather { base, bytes, signed } => {
                let to = self.group(bytes * 8)?;
                let table = (base, recipe.inputs[0], !self.plan.gathers_may_misalign);
                self.transfer_indexed("lu", to, table, bytes, recipe.inputs.get(1).copied())?;
                self.extended(to, bytes * 8, bits, signed)?
            }
            Kind::Previous { start } => {
                let (current, to, last, carry, index) = (
                    self.vector(recipe.inputs[0])?,
                    self.group(bits)?,
                    self.group(bits)?,
                    self.code.variable(start),
                    self.code.scratch(),
                );
                self.emit(bits, bits, format!("vslide1up.vx {to}, {current}, {carry}"));
                shape(&mut self.code.main, Form::Apart);
                append!(self.code.main, 1, "addi {index}, {}, -1", self.length);
                self.emit(bits, bits, format!("vslidedown.vx {last}, {current}, {index}"));
                append!(self.code.main, 4, "vmv.x.s {carry}, {last}");
                to
            }
            _ => self.widening(id).unwrap_or_else(|| self.compute(id))?,
        };
        self.vectors[id.0] = Some(to);
        Ok(to)
    }

    fn copy(&mut self, from: Temp) -> Result<Temp, Reason> {
        self.assign(None, from)
    }
}
