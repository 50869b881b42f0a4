//! Lowers a plan to one tail-predicated MVE loop.
//!
//! Narrow elements are loaded and stored through extending accesses, so every vector has the plan's lane width.
//! Whole vectors move as bytes, which needs no alignment.

use alloc::{format, string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Operation, Precision, Register, Unit, Units, Value,
    arm::unit::{LR, P0, S0, q},
};

use crate::{
    Reason,
    analysis::{Study, simplify::swapped},
    env::{Env, op},
    function::frame::Shelter,
    vectorize::{
        Shape, VectorUnit,
        code::{Code, Form, Temp, line, shape},
        plan::{Element, Idiom, Kind, Plan, RecipeId, Total},
        version::Saves,
    },
};

/// The cycles of a vector instruction, and of each lane of a gather or scatter.
const VECTOR: u32 = 2;
const LANE: u32 = 1;
const EVEN: [u8; 7] = [0, 2, 4, 6, 8, 10, 12];

pub struct Helium;

impl VectorUnit for Helium {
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

    fn lower(&self, study: &mut Study, plan: &Plan, _: u8, count: Value, code: &mut Code) -> Result<(), Reason> {
        if plan.bits > 32 {
            return Err(Reason::TooWide);
        }
        code.reserved |= Units::of(LR) | P0;
        let pointers = plan.streams.iter().map(|_| None).collect();
        let lanes = 128 / i64::from(plan.bits);
        Lowering {
            study,
            plan,
            code,
            bits: plan.bits,
            lanes,
            pointers,
            vectors: vec![None; plan.recipes.len()],
            floats: Vec::new(),
            offsets: Vec::new(),
            mask: None,
            latch: Vec::new(),
        }
        .run(count)
    }

    fn registers(&self, _: u8, _: u8) -> Vec<Register> {
        [3, 2, 1, 0, 4, 5, 6, 7].map(q).into()
    }

    /// A vector's parts are its four single registers, from one.
    fn spell(&self, env: &Env, register: Register, part: u8) -> String {
        format!("{}", env.name(if part == 0 { register } else { Unit(register.first.0 + part - 1).into() }))
    }

    fn counter_setter(&self) -> &'static str {
        "dls lr, "
    }

    fn savable(&self) -> u8 {
        4
    }

    fn save(&self, env: &Env, general: Units, vectors: u8, results: Units) -> Option<(Saves, Units)> {
        let (mut saves, mut shelter) = (Saves { push: Vec::new(), pop: Vec::new() }, Shelter::pushing(general));
        let doubles = Units::run(Unit(S0.0 + 16), 4 * vectors);
        if !(general - env.convention.general).is_empty() || doubles.meets(results) {
            return None;
        }
        let names: Vec<String> = general.iter().map(|unit| format!("{}", env.name(unit))).collect();
        let lists = [("", names.join(", "), 0), ("v", format!("d8-d{}", 7 + 2 * vectors), 16 * u16::from(vectors))];
        for (prefix, list, below) in lists
            .into_iter()
            .zip([!general.is_empty(), vectors > 0])
            .filter_map(|(list, needed)| needed.then_some(list))
        {
            shelter.below = below;
            saves.push.push((op!(env, "{prefix}push {{{list}}}")?, shelter));
            saves.pop.insert(0, (op!(env, "{prefix}pop {{{list}}}")?, shelter));
        }
        Some((saves, general | doubles))
    }
}

struct Lowering<'l, 's, 'p, 'a> {
    study: &'l mut Study<'s, 'p, 'a>,
    plan: &'l Plan,
    code: &'l mut Code,
    bits: u8,
    lanes: i64,
    /// Each stream's register, and how far it has been stepped on this trip.
    pointers: Vec<Option<(Temp, i64)>>,
    vectors: Vec<Option<Temp>>,
    floats: Vec<(Value, Temp)>,
    /// The vector of offsets for each stride.
    offsets: Vec<(i64, Temp)>,
    /// What P0 holds.
    mask: Option<RecipeId>,
    /// The lines that end a trip.
    latch: Vec<crate::vectorize::code::Line>,
}

fn even() -> Units {
    EVEN.map(Unit).into_iter().collect()
}

fn sign(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}

impl Lowering<'_, '_, '_, '_> {
    fn run(mut self, count: Value) -> Result<(), Reason> {
        let (plan, bits, count) = (self.plan, self.bits, self.code.scalar_in(count, LR));
        let totals: Vec<[Temp; 2]> = plan.totals.iter().map(|total| self.start_total(total)).collect();
        line!(self.code.main, 1, "dlstp.{bits} lr, {count}");
        self.code.label(0);
        let first = self.code.main.len();
        for (total, &registers) in plan.totals.iter().zip(&totals) {
            self.accumulate(total, registers)?;
        }
        for store in &plan.stores {
            self.vector(store.value)?;
            store.mask.map(|mask| self.prepare_mask(mask)).transpose()?;
        }
        for store in &plan.stores {
            let value = self.vector(store.value)?;
            self.access(store.element, value, None, store.mask)?;
        }
        for (stream, (pointer, stepped)) in
            plan.streams.iter().zip(&self.pointers).filter_map(|(stream, pointer)| Some((stream, (*pointer)?)))
        {
            if stepped == 0 {
                line!(self.code.main, 1, "add {pointer}, {pointer}, #{}", stream.step * self.lanes);
            }
        }
        self.code.main.append(&mut self.latch);
        line!(self.code.main, 0, "letp lr, ");
        shape(&mut self.code.main, Form::Branch(0));
        self.code.trip_cost = self.code.cost_from(first);
        plan.totals.iter().zip(totals).try_for_each(|(total, registers)| self.finish_total(total, registers))
    }

    fn constant(&self, id: RecipeId) -> Option<i64> {
        if let Kind::Uniform(value) = self.plan[id].kind { self.study.values.graph.as_constant(value) } else { None }
    }

    fn number(&mut self, number: i64) -> Temp {
        self.code.scalar(self.study.values.graph.constant(number))
    }

    /// A general register with a float's bits. It is read first of all, so that its register may be reused.
    fn float_bits(&mut self, value: Value) -> Temp {
        if self.study.values.graph.as_constant(value).is_some() {
            return self.code.scalar(value);
        }
        self.floats.iter().find(|known| known.0 == value).map(|known| known.1).unwrap_or_else(|| {
            let (bits, float) = (self.code.scratch(), self.code.float(value));
            line!(self.code.setup, 1, "vmov {bits}, {float}");
            self.floats.push((value, bits));
            bits
        })
    }

    fn scalar(&mut self, id: RecipeId) -> Option<Temp> {
        match self.plan[id].kind {
            Kind::Uniform(value) => Some(self.code.scalar(value)),
            Kind::UniformFloat(value) => Some(self.float_bits(value)),
            _ => None,
        }
    }

    fn is_scalar(&self, id: RecipeId) -> bool {
        matches!(self.plan[id].kind, Kind::Uniform(_) | Kind::UniformFloat(_))
    }

    /// An operand that may be a general register.
    fn either(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        self.scalar(id).map_or_else(|| self.vector(id), Ok)
    }

    fn splat(&mut self, constant: Option<i64>, source: impl FnOnce(&mut Self) -> Option<Temp>) -> Temp {
        let (to, bits) = (self.code.vector(), self.bits);
        let pattern = constant.map(|constant| constant as u64 & crate::analysis::graph::low_bits(bits));
        match pattern.filter(|pattern| op!(self.study.env, "vmov.i{bits} q0, #{pattern}").is_some()) {
            Some(pattern) => line!(self.code.setup, VECTOR, "vmov.i{bits} {to}, #{pattern}"),
            None => {
                source(self).into_iter().for_each(|source| line!(self.code.setup, VECTOR, "vdup.{bits} {to}, {source}"))
            }
        }
        to
    }

    /// `start + lane * step` in each lane, made once.
    fn ramp(&mut self, start: Value, step: i64) -> Temp {
        let (to, bits, zero) = (self.code.vector(), self.bits, self.study.values.graph.constant(0));
        let is_direct = [1, 2, 4, 8].contains(&step.abs());
        let first = self.code.restricted(Some(if is_direct { start } else { zero }), even(), None);
        line!(
            self.code.setup,
            VECTOR,
            "v{}dup.u{bits} {to}, {first}, #{}",
            if is_direct && step < 0 { 'd' } else { 'i' },
            if is_direct { step.abs() } else { 1 }
        );
        if !is_direct {
            let step = self.number(step);
            line!(self.code.setup, VECTOR, "vmul.i{bits} {to}, {to}, {step}");
            if start != zero {
                let start = self.code.scalar(start);
                line!(self.code.setup, VECTOR, "vadd.i{bits} {to}, {to}, {start}");
            }
        }
        to
    }

    fn copy(&mut self, from: Temp) -> Temp {
        let to = self.code.vector();
        line!(self.code.main, 1, "vmov {to}, {from}");
        shape(&mut self.code.main, Form::Copy);
        to
    }

    fn require_alignment(&mut self, address: Value, bytes: u8) {
        let graph = &mut self.study.values.graph;
        let address = graph.offset(address, -(graph.linear(address).constant & -i64::from(bytes)));
        let (low, zero) = (graph.with(Operation::And, address, i64::from(bytes) - 1), graph.constant(0));
        self.code.checks.push((Condition::Eq, low, zero));
    }

    /// Loads if `signed` is given, and otherwise stores.
    fn access(
        &mut self,
        element: Element,
        vector: Temp,
        signed: Option<bool>,
        mask: Option<RecipeId>,
    ) -> Result<(), Reason> {
        let (stream, bits, size) = (self.plan.streams[element.stream], self.bits, i64::from(element.bytes));
        let is_contiguous = self.plan.is_contiguous(element);
        let as_bytes = is_contiguous && element.bytes * 8 == bits;
        if !as_bytes && !element.is_aligned {
            let address = self.study.values.graph.offset(stream.start, element.offset);
            self.require_alignment(address, element.bytes);
        }
        // Offsets are unsigned, so a falling stream's pointer is at its last lane.
        let lowest = stream.step.min(0) * (self.lanes - 1);
        if (stream.step.abs() * (self.lanes - 1)) >> bits != 0 || (!as_bytes && stream.step % size != 0) {
            return Err(Reason::TooWide);
        }
        let start = self.study.values.graph.offset(stream.start, lowest);
        // An extending access takes only a low register.
        let extends =
            |other: Element| other.stream == element.stream && self.plan.is_contiguous(other) && other.bytes * 8 < bits;
        let allowed = if self.plan.elements().any(extends) { Units::run(Unit(0), 8) } else { Units::ALL };
        let (pointer, stepped) =
            *self.pointers[element.stream].get_or_insert_with(|| (self.code.restricted(Some(start), allowed, None), 0));
        let (offset, whole) = (element.offset - stepped, stream.step * self.lanes);
        let address = if is_contiguous && offset == 0 && stepped == 0 {
            self.pointers[element.stream] = Some((pointer, whole));
            format!("[{pointer}], #{whole}")
        } else if is_contiguous {
            format!("[{pointer}, #{offset}]")
        } else {
            let base = if offset == 0 { pointer } else { self.code.scratch() };
            if offset != 0 {
                line!(self.code.main, 1, "add {base}, {pointer}, #{offset}");
            }
            let known = self.offsets.iter().find(|known| known.0 == stream.step).map(|known| known.1);
            let first = self.study.values.graph.constant(-lowest);
            let offsets = known.unwrap_or_else(|| self.ramp(first, stream.step));
            self.offsets.push((stream.step, offsets));
            format!("[{base}, {offsets}]")
        };
        let (bytes, bits) =
            if as_bytes && (mask.is_none() || !element.is_aligned) { (1, 8) } else { (element.bytes, bits) };
        self.transfer(vector, (bytes, bits, signed), &address, mask, is_contiguous)
    }

    fn transfer(
        &mut self,
        vector: Temp,
        (bytes, bits, signed): (u8, u8, Option<bool>),
        address: &str,
        mask: Option<RecipeId>,
        is_contiguous: bool,
    ) -> Result<(), Reason> {
        let (then, letter) = (self.guard(mask)?, ['b', 'h', 'w'][usize::from(bytes / 2)]);
        let cost = if is_contiguous { VECTOR } else { VECTOR + LANE * self.lanes as u32 / 2 };
        match signed {
            Some(signed) => {
                line!(self.code.main, cost, "vldr{letter}{then}.{}{bits} {vector}, {address}", sign(signed))
            }
            None => line!(self.code.main, cost, "vstr{letter}{then}.{bits} {vector}, {address}"),
        }
        shape(&mut self.code.main, Form::Apart);
        Ok(())
    }

    /// Computes the vectors that a mask compares. Doing so may itself use P0.
    fn prepare_mask(&mut self, id: RecipeId) -> Result<(), Reason> {
        let recipe = &self.plan[id];
        recipe.inputs.iter().try_for_each(|&input| match recipe.kind {
            Kind::Widen(_) if self.is_scalar(input) => Ok(()),
            Kind::Widen(_) => self.vector(input).map(drop),
            _ => self.prepare_mask(input),
        })
    }

    /// Puts a mask in P0, and gives the suffix of an instruction that it guards.
    fn guard(&mut self, mask: Option<RecipeId>) -> Result<&'static str, Reason> {
        let Some(mask) = mask else { return Ok("") };
        self.prepare_mask(mask)?;
        if self.mask.replace(mask) != Some(mask) {
            self.compare(mask, false, "")?;
        }
        Ok("t")
    }

    /// Narrows P0, if `then` is set, or sets it to a mask or its inverse.
    fn compare(&mut self, id: RecipeId, inverted: bool, then: &str) -> Result<(), Reason> {
        let (recipe, bits) = (&self.plan[id], self.bits);
        let is_direct = match recipe.kind {
            Kind::InverseMask => return self.compare(recipe.inputs[0], !inverted, then),
            Kind::Widen(Operation::FloatCompare(..)) | Kind::BothMasks => !inverted,
            Kind::EitherMask => inverted,
            _ => true,
        };
        if !is_direct {
            self.compare(id, !inverted, then).and(if then.is_empty() {
                Ok(())
            } else {
                Err(Reason::NoLaneForm("a nested condition".into()))
            })?;
            line!(self.code.main, 1, "vpnot");
            return Ok(());
        }
        let (a, b) = (recipe.inputs[0], recipe.inputs[1]);
        let (relation, kind, (a, b)) = match recipe.kind {
            Kind::Widen(Operation::FloatCompare(relation, _)) => (swapped(relation), 'f', (b, a)),
            Kind::Widen(Operation::Compare(relation)) => match if inverted { relation.inverse() } else { relation } {
                relation @ (Condition::Lo | Condition::Ls) => (swapped(relation), 'u', (b, a)),
                relation @ (Condition::Hi | Condition::Hs) => (relation, 'u', (a, b)),
                relation @ (Condition::Eq | Condition::Ne) => (relation, 'i', (a, b)),
                relation if self.is_scalar(a) => (swapped(relation), 's', (b, a)),
                relation => (relation, 's', (a, b)),
            },
            _ => return self.compare(a, inverted, then).and_then(|()| self.compare(b, inverted, "t")),
        };
        let (a, name) = (self.vector(a)?, if relation == Condition::Hs { "cs" } else { relation.name() });
        let b = if self.constant(b) == Some(0) { "zr".into() } else { format!("{}", self.either(b)?) };
        line!(self.code.main, VECTOR, "vcmp{then}.{kind}{bits} {name}, {a}, {b}");
        Ok(())
    }

    fn vector(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        if let Some(known) = self.vectors[id.0] {
            return Ok(known);
        }
        let (recipe, bits) = (&self.plan[id], self.bits);
        let to = match recipe.kind {
            Kind::Uniform(_) | Kind::UniformFloat(_) => self.splat(self.constant(id), |lowering| lowering.scalar(id)),
            Kind::Index { start, step: step @ (1 | 2 | 4 | 8) } => {
                let (to, next) = (self.code.vector(), self.code.restricted(Some(start), even(), None));
                line!(self.code.main, VECTOR, "vidup.u{bits} {to}, {next}, #{step}");
                to
            }
            Kind::Index { start, step } => {
                let (to, stride) = (self.ramp(start, step), self.number(step.wrapping_mul(self.lanes)));
                line!(self.latch, VECTOR, "vadd.i{bits} {to}, {to}, {stride}");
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
                let offsets = &self.plan[recipe.inputs[0]];
                let is_scaled = offsets.kind == Kind::Widen(Operation::ShiftLeft)
                    && self.constant(offsets.inputs[1]) == Some(bytes.ilog2().into());
                if bytes > 1 && !is_scaled {
                    return Err(Reason::NoLaneForm("a gather that may be misaligned".into()));
                }
                self.require_alignment(base, bytes);
                let (offsets, scale) = if is_scaled {
                    (self.vector(offsets.inputs[0])?, format!(", uxtw #{}", bytes.ilog2()))
                } else {
                    (self.vector(recipe.inputs[0])?, String::new())
                };
                let (to, base) = (self.code.vector(), self.code.scalar(base));
                self.transfer(
                    to,
                    (bytes, bits, Some(signed)),
                    &format!("[{base}, {offsets}{scale}]"),
                    recipe.inputs.get(1).copied(),
                    false,
                )?;
                to
            }
            Kind::Previous { start } => {
                let (current, carry) = (self.vector(recipe.inputs[0])?, self.code.variable(start));
                let to = self.copy(current);
                line!(self.code.main, VECTOR, "vshlc {to}, {carry}, #{bits}");
                to
            }
            _ => self.compute(id)?,
        };
        self.vectors[id.0] = Some(to);
        Ok(to)
    }

    fn compute(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        use Operation::*;
        let (recipe, bits) = (&self.plan[id], self.bits);
        let mut inputs = recipe.inputs.clone();
        // The mnemonic, whether the last input may be a general register, and whether the first two commute.
        let typed = |stem: &str, letter: char| format!("{stem}.{letter}{bits}");
        let (mnemonic, takes_scalar, commutes) = match recipe.kind {
            Kind::Widen(Add) => (typed("vadd", 'i'), true, true),
            Kind::Widen(Subtract) if self.constant(inputs[0]) == Some(0) => {
                (typed("vneg", 's'), inputs.remove(0) == id, false)
            }
            Kind::Widen(Subtract) => (typed("vsub", 'i'), true, false),
            Kind::Widen(Multiply) => (typed("vmul", 'i'), true, true),
            Kind::Widen(And) => ("vand".into(), false, false),
            Kind::Widen(Or) => ("vorr".into(), false, false),
            Kind::Widen(Xor) => ("veor".into(), false, false),
            Kind::Widen(operation @ (MinSigned | MinUnsigned)) => {
                (typed("vmin", sign(operation == MinSigned)), false, false)
            }
            Kind::Widen(operation @ (MaxSigned | MaxUnsigned)) => {
                (typed("vmax", sign(operation == MaxSigned)), false, false)
            }
            Kind::Widen(operation @ (ShiftLeft | ShiftRightSigned | ShiftRightUnsigned)) => {
                return self.shift(operation, inputs[0], inputs[1]);
            }
            Kind::Widen(Select) => {
                let (to, chosen, other) = (self.code.vector(), self.vector(inputs[1])?, self.vector(inputs[2])?);
                self.guard(Some(inputs[0]))?;
                line!(self.code.main, VECTOR, "vpsel {to}, {chosen}, {other}");
                return Ok(to);
            }
            Kind::Widen(FloatAdd(_)) => (typed("vadd", 'f'), true, true),
            Kind::Widen(FloatSubtract(_)) => (typed("vsub", 'f'), true, false),
            Kind::Widen(FloatMultiply(_)) => (typed("vmul", 'f'), true, true),
            Kind::Widen(FloatMin(_)) => (typed("vminnm", 'f'), false, false),
            Kind::Widen(FloatMax(_)) => (typed("vmaxnm", 'f'), false, false),
            Kind::Widen(FloatNegate(_)) => (typed("vneg", 'f'), false, false),
            Kind::Widen(FloatAbsolute(_)) => (typed("vabs", 'f'), false, false),
            Kind::Widen(FloatFromInteger(_, signed)) => (typed(&typed("vcvt", 'f'), sign(signed)), false, false),
            Kind::Widen(FloatToInteger(_, _, signed)) => (typed(&typed("vcvt", sign(signed)), 'f'), false, false),
            Kind::Widen(FloatMultiplyAdd(_)) | Kind::Idiom(Idiom::MultiplyAdd) => {
                return self.multiply_add(recipe.kind != Kind::Idiom(Idiom::MultiplyAdd), &inputs);
            }
            Kind::Idiom(Idiom::SaturatingAdd(signed)) => (typed("vqadd", sign(signed)), true, true),
            Kind::Idiom(Idiom::SaturatingSubtract(signed)) => (typed("vqsub", sign(signed)), true, false),
            Kind::Idiom(Idiom::Average(signed)) => (typed("vhadd", sign(signed)), true, true),
            Kind::Idiom(Idiom::RoundingAverage(signed)) => (typed("vrhadd", sign(signed)), false, false),
            Kind::Idiom(Idiom::AbsoluteDifference(signed)) => (typed("vabd", sign(signed)), false, false),
            Kind::Idiom(Idiom::Absolute) => (typed("vabs", 's'), false, false),
            Kind::Idiom(Idiom::MultiplyHigh(signed)) => (typed("vmulh", sign(signed)), false, false),
            other => return Err(Reason::NoLaneForm(format!("{other:?}"))),
        };
        if commutes && self.is_scalar(inputs[0]) {
            inputs.swap(0, 1);
        }
        let mut operands = String::new();
        for (index, &input) in inputs.iter().enumerate() {
            operands +=
                &format!(", {}", if index == 1 && takes_scalar { self.either(input)? } else { self.vector(input)? });
        }
        let to = self.code.vector();
        line!(self.code.main, VECTOR, "{mnemonic} {to}{operands}");
        Ok(to)
    }

    fn shift(&mut self, operation: Operation, value: RecipeId, amount: RecipeId) -> Result<Temp, Reason> {
        let (value, to, bits, letter) =
            (self.vector(value)?, self.code.vector(), self.bits, sign(operation == Operation::ShiftRightSigned));
        let is_left = operation == Operation::ShiftLeft;
        if let Some(amount) = self.constant(amount) {
            line!(
                self.code.main,
                VECTOR,
                "vsh{}.{letter}{bits} {to}, {value}, #{amount}",
                if is_left { 'l' } else { 'r' }
            );
        } else if let Kind::Uniform(amount) = self.plan[amount].kind {
            let (to, amount) = (
                self.copy(value),
                self.code.scalar(self.study.values.graph.scale(amount, if is_left { 1 } else { -1 })),
            );
            line!(self.code.main, VECTOR, "vshl.{letter}{bits} {to}, {amount}");
            return Ok(to);
        } else {
            let mut amount = self.vector(amount)?;
            if !is_left {
                let negated = self.code.vector();
                line!(self.code.main, VECTOR, "vneg.s{bits} {negated}, {}", core::mem::replace(&mut amount, negated));
            }
            line!(self.code.main, VECTOR, "vshl.{letter}{bits} {to}, {value}, {amount}");
        }
        Ok(to)
    }

    fn multiply_add(&mut self, is_float: bool, inputs: &[RecipeId]) -> Result<Temp, Reason> {
        let (bits, [mut a, mut b, c]) = (self.bits, [inputs[0], inputs[1], inputs[2]]);
        if self.is_scalar(a) {
            (a, b) = (b, a);
        }
        let (sum, x, y) = (self.vector(c)?, self.vector(a)?, self.either(b)?);
        if !is_float && !self.is_scalar(b) {
            let (product, to) = (self.code.vector(), self.code.vector());
            line!(self.code.main, VECTOR, "vmul.i{bits} {product}, {x}, {y}");
            line!(self.code.main, VECTOR, "vadd.i{bits} {to}, {product}, {sum}");
            return Ok(to);
        }
        let to = self.copy(sum);
        line!(self.code.main, VECTOR, "{}{bits} {to}, {x}, {y}", if is_float { "vfma.f" } else { "vmla.s" });
        Ok(to)
    }

    /// A sum lives in one or two general registers, and any other total in a vector.
    fn start_total(&mut self, total: &Total) -> [Temp; 2] {
        let of = &total.of;
        match of.operation {
            Operation::Add => {
                let low = self.code.restricted(Some(of.start), even(), Some(of.unit));
                [low, of.upper.map_or(low, |(unit, start)| self.code.restricted(Some(start), !even() - LR, Some(unit)))]
            }
            Operation::Xor | Operation::FloatAdd(_) => {
                let start =
                    if of.operation == Operation::Xor { self.code.scalar(of.start) } else { self.float_bits(of.start) };
                [self.splat(Some(0), |_| None), start]
            }
            operation => {
                let is_float = matches!(operation, Operation::FloatMin(_) | Operation::FloatMax(_));
                let start = if is_float { self.float_bits(of.start) } else { self.code.scalar(of.start) };
                [self.splat(self.study.values.graph.as_constant(of.start), |_| Some(start)), start]
            }
        }
    }

    fn fold_mnemonic(&self, total: &Total) -> String {
        let (bits, signed) = (self.bits, total.terms[0].signed);
        match total.of.operation {
            Operation::And => "vand".into(),
            Operation::Or => "vorr".into(),
            Operation::Xor => "veor".into(),
            Operation::FloatAdd(_) => format!("vadd.f{bits}"),
            Operation::FloatMin(_) => format!("vminnm.f{bits}"),
            Operation::FloatMax(_) => format!("vmaxnm.f{bits}"),
            operation @ (Operation::MinSigned | Operation::MinUnsigned) => {
                format!("vmin.{}{bits}", sign(signed && operation == Operation::MinSigned))
            }
            operation => format!("vmax.{}{bits}", sign(signed && operation == Operation::MaxSigned)),
        }
    }

    fn accumulate(&mut self, total: &Total, [low, high]: [Temp; 2]) -> Result<(), Reason> {
        let bits = self.bits;
        for term in &total.terms {
            let recipe = &self.plan[term.value];
            let fused = match (total.of.operation, recipe.kind) {
                (Operation::FloatAdd(_), Kind::Widen(Operation::FloatMultiply(_))) => Some(("vfma", 'f')),
                (Operation::Add, Kind::Idiom(Idiom::AbsoluteDifference(signed)))
                    if low == high && term.factor.is_none() && !term.signed =>
                {
                    Some(("vabav", sign(signed)))
                }
                _ => None,
            };
            let inputs = if fused.is_some() {
                recipe.inputs.clone()
            } else {
                [term.value].into_iter().chain(term.factor).collect()
            };
            let operands: String = inputs
                .into_iter()
                .map(|input| self.vector(input).map(|vector| format!(", {vector}")))
                .collect::<Result<_, _>>()?;
            let (then, letter) = (self.guard(term.mask)?, sign(term.signed));
            match (fused, low == high, term.factor) {
                (Some((stem, letter)), ..) => {
                    line!(self.code.main, VECTOR, "{stem}{then}.{letter}{bits} {low}{operands}")
                }
                _ if total.of.operation != Operation::Add => {
                    line!(self.code.main, VECTOR, "{} {low}, {low}{operands}", self.fold_mnemonic(total))
                }
                (_, true, factor) => line!(
                    self.code.main,
                    VECTOR,
                    "{}{then}.{letter}{bits} {low}{operands}",
                    if factor.is_some() { "vmladava" } else { "vaddva" }
                ),
                (_, false, factor) => line!(
                    self.code.main,
                    VECTOR,
                    "{}{then}.{letter}{bits} {low}, {high}{operands}",
                    if factor.is_some() { "vmlaldava" } else { "vaddlva" }
                ),
            }
        }
        Ok(())
    }

    fn finish_total(&mut self, total: &Total, [low, other]: [Temp; 2]) -> Result<(), Reason> {
        let (env, bits, of) = (self.study.env, self.bits, &total.of);
        let (result, fold) = (env.name(of.unit), self.fold_mnemonic(total));
        let main = &mut self.code.main;
        match of.operation {
            Operation::Add => {
                for (unit, temp) in [(of.unit, low)].into_iter().chain(of.upper.map(|(unit, _)| (unit, other))) {
                    line!(main, 0, "mov {}, {temp}", env.name(unit));
                    shape(main, Form::Copy);
                }
            }
            Operation::FloatAdd(Precision::Single)
            | Operation::FloatMin(Precision::Single)
            | Operation::FloatMax(Precision::Single) => {
                let [a, b, c, d] = [1, 2, 3, 4].map(|part| low.part(part));
                line!(main, 1, "{fold} {a}, {a}, {b}");
                line!(main, 1, "{fold} {c}, {c}, {d}");
                if matches!(of.operation, Operation::FloatAdd(_))
                    && self.study.values.graph.as_constant(of.start) != Some(0)
                {
                    line!(main, 1, "vmov {b}, {other}");
                    line!(main, 1, "{fold} {c}, {c}, {b}");
                }
                line!(main, 2, "{fold} {result}, {a}, {c}");
                return Ok(());
            }
            Operation::And | Operation::Or | Operation::Xor => {
                let (stem, part) = (&fold[1..], self.code.scratch());
                let main = &mut self.code.main;
                line!(main, 1, "vmov {result}, {}", low.part(1));
                for lane in 2..=4 {
                    line!(main, 1, "vmov {part}, {}", low.part(lane));
                    line!(main, 1, "{stem} {result}, {result}, {part}");
                }
                [16, 8]
                    .into_iter()
                    .filter(|&half| half >= bits)
                    .for_each(|half| line!(main, 1, "{stem} {result}, {result}, {result}, lsr #{half}"));
                if bits < 32 {
                    line!(main, 1, "{}bfx {result}, {result}, #0, #{bits}", sign(total.terms[0].signed));
                }
                if of.operation == Operation::Xor {
                    line!(main, 1, "eor {result}, {result}, {other}");
                }
            }
            Operation::FloatAdd(_) | Operation::FloatMin(_) | Operation::FloatMax(_) => return Err(Reason::TooWide),
            operation => {
                // Lanes that are signed numbers may be ordered as unsigned ones, and are extended again after.
                let kind = if bits < 32 { format!("{}{bits}", &fold[5..6]) } else { "32".into() };
                line!(main, 1, "vmov.{kind} {result}, {low}[0]");
                line!(main, 4, "{} {result}, {low}", fold.replace('.', "v."));
                if bits < 32
                    && total.terms[0].signed
                    && matches!(operation, Operation::MinUnsigned | Operation::MaxUnsigned)
                {
                    line!(main, 1, "sbfx {result}, {result}, #0, #{bits}");
                }
                return Ok(());
            }
        }
        if of.bits < 32 && of.is_extended {
            line!(self.code.main, 1, "{}bfx {result}, {result}, #0, #{}", sign(of.signed), of.bits);
        }
        Ok(())
    }
}
