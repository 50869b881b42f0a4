//! Lowers a plan to a length-agnostic loop that steps by `vl`.
//!
//! The factor is the grouping of the plan's lanes. Narrower elements stay narrow for as long as widening and narrowing
//! instructions allow. Totals are reduced on every trip, so no tail needs to be kept.

use alloc::{format, string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Operation, Register, Unit, Value,
    riscv::unit::{V0, VL, VTYPE, VXRM},
};

use crate::{
    Reason,
    analysis::{Study, simplify::swapped},
    env::Env,
    vectorize::{
        Shape, VectorUnit,
        code::{Code, Form, Line, Temp, line, shape},
        plan::{Element, Idiom, Kind, Plan, RecipeId, Total},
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
        !matches!(idiom, Idiom::Absolute | Idiom::AbsoluteDifference(_))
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

    fn lower(&self, study: &mut Study, plan: &Plan, factor: u8, count: Value, code: &mut Code) -> Result<(), Reason> {
        if plan.bits > study.env.word_bits {
            return Err(Reason::TooWide);
        }
        code.reserved |= [V0, VL, VTYPE].into_iter().collect::<lathe_isa::Units>();
        let (length, pointers) = (code.scratch(), plan.streams.iter().map(|_| None).collect());
        let vectors = vec![None; plan.recipes.len()];
        Lowering {
            study,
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

    fn registers(&self, count: u8, align: u8) -> Vec<Register> {
        let firsts = (8..32).chain(1..8).filter(|first| first % align == 0 && first + count <= 32);
        firsts.map(|first| Register { first: Unit(V0.0 + first), count }).collect()
    }

    /// A part is a distance from the group's first register.
    fn spell(&self, env: &Env, register: Register, part: u8) -> String {
        format!("{}", env.name(Unit(register.first.0 + part)))
    }
}

struct Lowering<'l, 's, 'p, 'a> {
    study: &'l mut Study<'s, 'p, 'a>,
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
        let totals: Vec<Temp> = plan.totals.iter().map(|total| self.start_total(total)).collect();
        self.code.label(0);
        line!(self.code.main, 1, "");
        for (total, &register) in plan.totals.iter().zip(&totals) {
            self.accumulate(total, register)?;
        }
        let mut values = Vec::new();
        for store in &plan.stores {
            values.push(self.narrowed(store.value, store.element.bytes * 8)?);
            store.mask.map(|mask| self.prepare_mask(mask)).transpose()?;
        }
        self.store(&values)?;
        line!(self.code.main, 1, "sub {left}, {left}, {length}");
        self.step_all();
        line!(self.code.main, 1, "bnez {left}, ");
        shape(&mut self.code.main, Form::Branch(0));
        self.code.main[1].text =
            format!("vsetvli {length}, {left}, {}", self.vector_type(self.first_width.unwrap_or(plan.bits)));
        self.code.trip_cost = self.code.cost_from(0);
        plan.totals.iter().zip(totals).try_for_each(|(total, register)| self.finish_total(total, register))
    }

    fn step_all(&mut self) {
        self.stepped.sort_by_key(|&(_, step)| step.abs());
        for run in self.stepped.clone().chunk_by(|a, b| a.1.abs() == b.1.abs()) {
            let (size, length) = (run[0].1.abs(), self.length);
            let distance = if size == 1 { length } else { self.code.scratch() };
            if size > 1 && size.count_ones() == 1 {
                line!(self.code.main, 1, "slli {distance}, {length}, {}", size.ilog2());
            } else if size > 1 {
                let size = self.number(size);
                line!(self.code.main, 2, "mul {distance}, {length}, {size}");
            }
            run.iter().for_each(|&(register, step)| {
                line!(self.code.main, 1, "{} {register}, {register}, {distance}", if step < 0 { "sub" } else { "add" })
            });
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
            line!(self.code.main, 1, "vsetvli zero, zero, {wanted}");
        }
        self.first_width.get_or_insert(bits);
        let form = if bits == widest { Form::Plain } else { Form::Apart };
        self.code.main.push(Line { text, cost: ARITHMETIC * self.size(widest), form });
    }

    fn configure_setup(&mut self, text: String) {
        if self.setup_type.as_ref() != Some(&text) {
            let ignored = self.code.scratch();
            line!(self.code.setup, 1, "{}", text.replace("ANY", &format!("{ignored}")));
            self.setup_type = Some(text);
        }
    }

    /// A loop has one fixed-point rounding mode.
    fn set_rounding(&mut self, mode: u8) -> Result<(), Reason> {
        if self.rounding.is_none() {
            self.code.reserved |= VXRM;
            line!(self.code.setup, 1, "csrwi vxrm, {mode}");
        }
        if *self.rounding.get_or_insert(mode) == mode { Ok(()) } else { Err(Reason::TooWide) }
    }

    fn number(&mut self, number: i64) -> Temp {
        self.code.scalar(self.study.values.graph.constant(number))
    }

    fn constant(&self, id: RecipeId) -> Option<i64> {
        if let Kind::Uniform(value) = self.plan[id].kind { self.study.values.graph.as_constant(value) } else { None }
    }

    fn is_scalar(&self, id: RecipeId) -> bool {
        matches!(self.plan[id].kind, Kind::Uniform(_) | Kind::UniformFloat(_))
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
            _ => ('v', format!("{}", self.vector(id)?)),
        })
    }

    /// The register with an element's address.
    fn address(&mut self, element: Element) -> Temp {
        let stream = self.plan.streams[element.stream];
        let pointer = self.pointers[element.stream].unwrap_or_else(|| {
            // A pointer that is read after the loop ends where it should by itself.
            let travelled = self.study.values.graph.scale(self.count, stream.step);
            let end = self.study.values.graph.add(stream.start, travelled);
            let home = self
                .code
                .finals
                .iter()
                .position(|&(_, value)| value == end)
                .map(|index| self.code.finals.remove(index).0);
            let pointer = self.code.restricted(Some(stream.start), lathe_isa::Units::ALL, home);
            self.stepped.push((pointer, stream.step));
            pointer
        });
        self.pointers[element.stream] = Some(pointer);
        if element.offset == 0 {
            return pointer;
        }
        let address = self.code.scratch();
        line!(self.code.main, 1, "addi {address}, {pointer}, {}", element.offset);
        address
    }

    /// `direction` is `l` or `s`.
    fn transfer(
        &mut self,
        direction: char,
        element: Element,
        vector: Temp,
        fields: i64,
        mask: Option<RecipeId>,
    ) -> Result<(), Reason> {
        let (guard, address, bits) = (self.guard(mask)?, self.address(element), element.bytes * 8);
        let (size, lanes) = (self.size(bits), Rvv.shape(self.plan, self.factor).lanes as u32);
        if fields > 1 {
            line!(
                self.code.main,
                2 * TRANSFER * size * fields as u32,
                "v{direction}seg{fields}e{bits}.v {vector}, ({address})"
            );
        } else if self.plan.is_contiguous(element) {
            line!(self.code.main, 1 + TRANSFER * size, "v{direction}e{bits}.v {vector}, ({address}){guard}");
        } else {
            let step = self.number(self.plan.step(element));
            line!(self.code.main, 3 + lanes, "v{direction}se{bits}.v {vector}, ({address}), {step}{guard}");
        }
        Ok(())
    }

    /// An element's group, if it can be moved as segments: the first field, their number, and the size of each.
    fn segments(&self, element: Element, is_store: bool) -> Option<(Element, i64, u8)> {
        let ((offset, fields), size) = (self.plan.group(element, is_store)?, self.size(element.bytes * 8));
        (fields * i64::from(size) <= 8).then_some((Element { offset, ..element }, fields, size as u8))
    }

    fn load(&mut self, element: Element, mask: Option<RecipeId>) -> Result<Temp, Reason> {
        let is_known = |&&(known, under, _): &&(Element, _, _)| {
            (known.stream, known.offset, known.bytes, under) == (element.stream, element.offset, element.bytes, mask)
        };
        if let Some(&(.., vector)) = self.elements.iter().find(is_known) {
            return Ok(vector);
        }
        let (first, fields, size) = self.segments(element, false).filter(|_| mask.is_none()).unwrap_or((
            element,
            1,
            self.size(element.bytes * 8) as u8,
        ));
        let group = self.code.group(fields as u8 * size, size);
        self.transfer('l', first, group, fields, mask)?;
        let field = |field: i64| {
            (
                Element { offset: first.offset + field * i64::from(first.bytes), ..first },
                mask,
                group.part(field as u8 * size),
            )
        };
        self.elements.extend((0..fields).map(field));
        self.load(element, mask)
    }

    fn store(&mut self, values: &[Temp]) -> Result<(), Reason> {
        let stores = &self.plan.stores;
        let Some((first, fields, size)) = stores.first().and_then(|store| self.segments(store.element, true)) else {
            return stores
                .iter()
                .zip(values)
                .try_for_each(|(store, &value)| self.transfer('s', store.element, value, 1, store.mask));
        };
        let group = self.code.group(fields as u8 * size, size);
        for (store, value) in stores.iter().zip(values) {
            let field = group.part(((store.element.offset - first.offset) / i64::from(first.bytes)) as u8 * size);
            line!(self.code.main, size.into(), "vmv{size}r.v {field}, {value}");
            shape(&mut self.code.main, Form::Apart);
        }
        self.transfer('s', first, group, fields, None)
    }

    /// The vector of half the width that a recipe extends, if it extends it this way.
    fn half(&mut self, id: RecipeId, wanted: bool) -> Option<Result<Temp, Reason>> {
        let Kind::Load { element, signed } = self.plan[id].kind else { return None };
        (element.bytes * 16 == self.plan.bits && signed == wanted)
            .then(|| self.load(element, self.plan[id].inputs.first().copied()))
    }

    /// An operand for a widening instruction: a half vector, or a constant that half a lane holds.
    fn half_operand(&mut self, id: RecipeId, signed: bool) -> Option<Result<(char, Temp), Reason>> {
        let limit = 1i64 << (self.plan.bits / 2 - u8::from(signed));
        match self.constant(id).filter(|constant| (if signed { -limit } else { 0 }..limit).contains(constant)) {
            Some(constant) => Some(Ok(('x', self.number(constant)))),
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
        let (mut vector, mut shift) = match recipe.kind {
            Kind::Load { element, .. } if element.bytes * 8 == bits => {
                return self.load(element, recipe.inputs.first().copied());
            }
            Kind::Widen(operation @ (Operation::ShiftRightSigned | Operation::ShiftRightUnsigned))
                if bits < width
                    && let Some(amount @ 0..32) = self.constant(recipe.inputs[1]) =>
            {
                (
                    self.vector(recipe.inputs[0])?,
                    (if operation == Operation::ShiftRightSigned { 'a' } else { 'l' }, amount),
                )
            }
            _ => (self.vector(id)?, ('l', 0)),
        };
        while width > bits {
            let (to, (kind, amount)) = (self.group(width / 2)?, core::mem::replace(&mut shift, ('l', 0)));
            self.emit(width / 2, width, format!("vnsr{kind}.wi {to}, {vector}, {amount}"));
            (vector, width) = (to, width / 2);
        }
        Ok(vector)
    }

    fn prepare_mask(&mut self, id: RecipeId) -> Result<(), Reason> {
        let recipe = &self.plan[id];
        recipe.inputs.iter().try_for_each(|&input| match recipe.kind {
            Kind::Widen(_) if self.is_scalar(input) => Ok(()),
            Kind::Widen(_) => self.vector(input).map(drop),
            _ => self.prepare_mask(input),
        })
    }

    /// Puts a mask in `v0`, and gives the operand of an instruction that it guards.
    fn guard(&mut self, mask: Option<RecipeId>) -> Result<&'static str, Reason> {
        let Some(mask) = mask else { return Ok("") };
        self.prepare_mask(mask)?;
        if self.mask.replace(mask) != Some(mask) {
            self.compare(mask, "v0")?;
        }
        Ok(", v0.t")
    }

    fn compare(&mut self, id: RecipeId, to: &str) -> Result<(), Reason> {
        use Condition::{Eq, Ge, Gt, Hi, Hs, Le, Lo, Ls};
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (relation, is_float) = match recipe.kind {
            Kind::Widen(Operation::Compare(relation)) => (relation, false),
            Kind::Widen(Operation::FloatCompare(relation, _)) => (relation, true),
            kind => {
                let other = if kind == Kind::InverseMask { to.into() } else { format!("{}", self.code.vector()) };
                recipe.inputs.iter().zip([to, &other]).try_for_each(|(&input, to)| self.compare(input, to))?;
                let stem = [(Kind::BothMasks, "and"), (Kind::EitherMask, "or")]
                    .into_iter()
                    .find(|row| row.0 == kind)
                    .map_or("nand", |row| row.1);
                self.emit(bits, bits, format!("vm{stem}.mm {to}, {to}, {other}"));
                return Ok(());
            }
        };
        let (mut relation, mut a, mut b) = (relation, recipe.inputs[0], recipe.inputs[1]);
        // "Greater" exists only against a scalar, and the integer "greater or equal" not at all.
        let takes_scalar =
            |id| matches!((self.plan[id].kind, is_float), (Kind::Uniform(_), false) | (Kind::UniformFloat(_), true));
        if takes_scalar(a) && (is_float || ![Le, Ls].contains(&relation))
            || !takes_scalar(b) && [Gt, Hi].contains(&relation)
            || [Ge, Hs].contains(&relation)
        {
            (relation, a, b) = (swapped(relation), b, a);
        }
        let name = [(Lo, "ltu"), (Ls, "leu"), (Hi, "gtu")]
            .into_iter()
            .find(|row| row.0 == relation)
            .map_or(relation.name(), |row| row.1);
        let immediates = if [Eq, Le, Gt].contains(&relation) { -16..16 } else { 0..0 };
        let (a, (form, b)) = (self.vector(a)?, self.operand(b, is_float, immediates)?);
        self.emit(bits, bits, format!("vm{}{name}.v{form} {to}, {a}, {b}", if is_float { 'f' } else { 's' }));
        shape(&mut self.code.main, Form::Apart);
        Ok(())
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
                line!(self.code.setup, cost, "v{}mv.v.{form} {to}, {source}", if form == 'f' { "f" } else { "" });
                to
            }
            Kind::Index { start, step } => {
                let (ramp, to, first) = (self.group(bits)?, self.group(bits)?, self.code.variable(start));
                self.configure_setup(whole);
                line!(self.code.setup, cost, "vid.v {ramp}");
                if step != 1 {
                    let step = self.number(step);
                    line!(self.code.setup, cost, "vmul.vx {ramp}, {ramp}, {step}");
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
                let (offsets, to, base) =
                    (self.vector(recipe.inputs[0])?, self.group(bytes * 8)?, self.code.scalar(base));
                let guard = self.guard(recipe.inputs.get(1).copied())?;
                self.emit(bytes * 8, bits, format!("vluxei{bits}.v {to}, ({base}), {offsets}{guard}"));
                self.code
                    .main
                    .last_mut()
                    .into_iter()
                    .for_each(|line| line.cost = 3 + Rvv.shape(self.plan, self.factor).lanes as u32);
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
                line!(self.code.main, 1, "addi {index}, {}, -1", self.length);
                self.emit(bits, bits, format!("vslidedown.vx {last}, {current}, {index}"));
                line!(self.code.main, 4, "vmv.x.s {carry}, {last}");
                to
            }
            _ => self.widening(id).unwrap_or_else(|| self.compute(id))?,
        };
        self.vectors[id.0] = Some(to);
        Ok(to)
    }

    fn copy(&mut self, from: Temp) -> Result<Temp, Reason> {
        let (to, size) = (self.group(self.plan.bits)?, self.size(self.plan.bits));
        line!(self.code.main, 0, "vmv{size}r.v {to}, {from}");
        shape(&mut self.code.main, Form::Copy);
        Ok(to)
    }

    /// Does a recipe straight from half-width elements, where an instruction can.
    fn widening(&mut self, id: RecipeId) -> Option<Result<Temp, Reason>> {
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (stem, commutes) = match recipe.kind {
            Kind::Widen(Operation::Add) => ("add", true),
            Kind::Widen(Operation::Subtract) => ("sub", false),
            Kind::Widen(Operation::Multiply) => ("mul", true),
            Kind::Idiom(Idiom::MultiplyAdd) => ("macc", true),
            _ => return None,
        };
        let (a, b) = (recipe.inputs[0], recipe.inputs[1]);
        let orders = [(a, b), (b, a)].into_iter().take(1 + usize::from(commutes));
        for (signed, (a, b)) in
            [true, false].into_iter().flat_map(|signed| orders.clone().map(move |order| (signed, order)))
        {
            let is_half = |id: RecipeId| matches!(self.plan[id].kind, Kind::Load { element, signed: found } if element.bytes * 16 == bits && found == signed);
            let (first_is_half, first_is_wide) =
                (is_half(a), !self.is_scalar(a) && matches!(stem, "add" | "sub") && is_half(b));
            let Some(second) = (first_is_half || first_is_wide).then(|| self.half_operand(b, signed)).flatten() else {
                continue;
            };
            let build = || {
                let ((form, second), unsigned) = (second?, if signed { "" } else { "u" });
                let first = self.half(a, signed).unwrap_or_else(|| self.vector(a))?;
                let to = if stem == "macc" {
                    self.vector(recipe.inputs[2]).and_then(|sum| self.copy(sum))?
                } else {
                    self.group(bits)?
                };
                let (first, second) = if stem == "macc" { (second, first) } else { (first, second) };
                self.emit(
                    bits / 2,
                    bits,
                    format!(
                        "vw{stem}{unsigned}.{}{form} {to}, {first}, {second}",
                        if first_is_half { 'v' } else { 'w' }
                    ),
                );
                Ok(to)
            };
            return Some({ build }());
        }
        None
    }

    fn compute(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        use Operation::*;
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (inputs, small, none) = (&recipe.inputs, -16..16, 0..0);
        let pick = |signed, yes, no| if signed { yes } else { no };
        // The mnemonic, the one to use with the inputs exchanged, and the constants that need no register.
        let (stem, reversed, immediates) = match recipe.kind {
            Kind::Widen(Add) => ("vadd", "vadd", small),
            Kind::Widen(Subtract) => ("vsub", "vrsub", none),
            Kind::Widen(Multiply) => ("vmul", "vmul", none),
            Kind::Widen(And) => ("vand", "vand", small),
            Kind::Widen(Or) => ("vor", "vor", small),
            Kind::Widen(Xor) => ("vxor", "vxor", small),
            Kind::Widen(ShiftLeft) => ("vsll", "", 0..32),
            Kind::Widen(ShiftRightSigned) => ("vsra", "", 0..32),
            Kind::Widen(ShiftRightUnsigned) => ("vsrl", "", 0..32),
            Kind::Widen(MinSigned) => ("vmin", "vmin", none),
            Kind::Widen(MaxSigned) => ("vmax", "vmax", none),
            Kind::Widen(MinUnsigned) => ("vminu", "vminu", none),
            Kind::Widen(MaxUnsigned) => ("vmaxu", "vmaxu", none),
            Kind::Widen(FloatAdd(_)) => ("vfadd", "vfadd", none),
            Kind::Widen(FloatSubtract(_)) => ("vfsub", "vfrsub", none),
            Kind::Widen(FloatMultiply(_)) => ("vfmul", "vfmul", none),
            Kind::Widen(FloatDivide(_)) => ("vfdiv", "vfrdiv", none),
            Kind::Widen(FloatMin(_)) => ("vfmin", "vfmin", none),
            Kind::Widen(FloatMax(_)) => ("vfmax", "vfmax", none),
            Kind::Widen(FloatNegate(_)) => ("vfneg.v", "", none),
            Kind::Widen(FloatAbsolute(_)) => ("vfabs.v", "", none),
            Kind::Widen(FloatSquareRoot(_)) => ("vfsqrt.v", "", none),
            Kind::Widen(FloatFromInteger(_, signed)) => (pick(signed, "vfcvt.f.x.v", "vfcvt.f.xu.v"), "", none),
            Kind::Widen(FloatToInteger(_, _, signed)) => {
                (pick(signed, "vfcvt.rtz.x.f.v", "vfcvt.rtz.xu.f.v"), "", none)
            }
            Kind::Idiom(Idiom::SaturatingAdd(signed)) => {
                (pick(signed, "vsadd", "vsaddu"), pick(signed, "vsadd", "vsaddu"), none)
            }
            Kind::Idiom(Idiom::SaturatingSubtract(signed)) => (pick(signed, "vssub", "vssubu"), "", none),
            Kind::Idiom(Idiom::MultiplyHigh(signed)) => {
                (pick(signed, "vmulh", "vmulhu"), pick(signed, "vmulh", "vmulhu"), none)
            }
            Kind::Idiom(idiom @ (Idiom::Average(signed) | Idiom::RoundingAverage(signed))) => {
                self.set_rounding(if idiom == Idiom::Average(signed) { ROUND_DOWN } else { ROUND_HALF_UP })?;
                (pick(signed, "vaadd", "vaaddu"), pick(signed, "vaadd", "vaaddu"), none)
            }
            Kind::Widen(Select) => {
                let (other, (form, chosen), to) =
                    (self.vector(inputs[2])?, self.operand(inputs[1], false, small)?, self.group(bits)?);
                self.guard(Some(inputs[0]))?;
                self.emit(bits, bits, format!("vmerge.v{form}m {to}, {other}, {chosen}, v0"));
                return Ok(to);
            }
            Kind::Widen(FloatMultiplyAdd(_)) | Kind::Idiom(Idiom::MultiplyAdd) => {
                return self.multiply_add(recipe.kind != Kind::Idiom(Idiom::MultiplyAdd), inputs);
            }
            other => return Err(Reason::NoLaneForm(format!("{other:?}"))),
        };
        let (to, is_float) = (self.group(bits)?, stem.starts_with("vf"));
        let text = match inputs[..] {
            [a, b] => {
                let exchange = !reversed.is_empty()
                    && matches!(
                        (self.plan[a].kind, is_float),
                        (Kind::Uniform(_), false) | (Kind::UniformFloat(_), true)
                    );
                let (stem, a, b) = if exchange { (reversed, b, a) } else { (stem, a, b) };
                let (a, (form, b)) = (self.vector(a)?, self.operand(b, is_float, immediates)?);
                format!("{stem}.v{form} {to}, {a}, {b}")
            }
            _ => format!("{stem} {to}, {}", self.vector(inputs[0])?),
        };
        self.emit(bits, bits, text);
        Ok(to)
    }

    /// Negated inputs choose among the four fused forms.
    fn multiply_add(&mut self, is_float: bool, inputs: &[RecipeId]) -> Result<Temp, Reason> {
        let stripped = |id: RecipeId| {
            if let Kind::Widen(Operation::FloatNegate(_)) = self.plan[id].kind {
                (self.plan[id].inputs[0], true)
            } else {
                (id, false)
            }
        };
        let [(mut a, minus_a), (mut b, minus_b), (c, minus_c)] =
            [0, 1, 2].map(|index| if is_float { stripped(inputs[index]) } else { (inputs[index], false) });
        if self.is_scalar(a) {
            (a, b) = (b, a);
        }
        let stem = if is_float {
            ["fmacc", "fmsac", "fnmsac", "fnmacc"][2 * usize::from(minus_a != minus_b) + usize::from(minus_c)]
        } else {
            "macc"
        };
        let (sum, a, (form, b), bits) =
            (self.vector(c)?, self.vector(a)?, self.operand(b, is_float, 0..0)?, self.plan.bits);
        let to = self.copy(sum)?;
        self.emit(bits, bits, format!("v{stem}.v{form} {to}, {b}, {a}"));
        Ok(to)
    }

    /// The width of the element that holds a total.
    fn total_width(&self, total: &Total) -> u8 {
        if total.of.operation == Operation::Add {
            total.of.bits.next_power_of_two().max(self.plan.bits)
        } else {
            self.plan.bits
        }
    }

    fn start_total(&mut self, total: &Total) -> Temp {
        let (register, of) = (self.code.vector(), &total.of);
        let is_zero = self.study.values.graph.as_constant(of.start) == Some(0) || of.upper.is_some();
        let (prefix, letter, start) = match self.study.env.convention.vector.contains(of.unit) {
            true => ("f", 'f', format!("{}", self.code.float(of.start))),
            false if is_zero => ("", 'x', "zero".into()),
            false => ("", 'x', format!("{}", self.code.scalar(of.start))),
        };
        self.configure_setup(format!("vsetivli zero, 1, e{}, m1, ta, ma", self.total_width(total)));
        line!(self.code.setup, 1, "v{prefix}mv.s.{letter} {register}, {start}");
        register
    }

    fn accumulate(&mut self, total: &Total, register: Temp) -> Result<(), Reason> {
        let wide = self.total_width(total);
        for term in &total.terms {
            let (mut bits, unsigned) = (self.plan.bits, if term.signed { "" } else { "u" });
            let mut vector = self.vector(term.value)?;
            if let Some(factor) = term.factor {
                let (form, factor) = self.operand(factor, false, 0..0)?;
                let (narrow, widens) = (bits, bits < wide);
                bits <<= u8::from(widens);
                let product = self.group(bits)?;
                self.emit(
                    narrow,
                    bits,
                    if widens {
                        format!("vwmul{unsigned}.v{form} {product}, {vector}, {factor}")
                    } else {
                        format!("vmul.v{form} {product}, {vector}, {factor}")
                    },
                );
                vector = product;
            }
            vector = self.extended(vector, bits, wide / 2, term.signed)?;
            bits = bits.max(wide / 2);
            let stem = match total.of.operation {
                Operation::Add if bits < wide => format!("vwredsum{unsigned}"),
                Operation::Add => "vredsum".into(),
                Operation::And => "vredand".into(),
                Operation::Or => "vredor".into(),
                Operation::Xor => "vredxor".into(),
                Operation::MinSigned => format!("vredmin{unsigned}"),
                Operation::MaxSigned => format!("vredmax{unsigned}"),
                Operation::MinUnsigned => "vredminu".into(),
                Operation::MaxUnsigned => "vredmaxu".into(),
                Operation::FloatMin(_) => "vfredmin".into(),
                Operation::FloatMax(_) => "vfredmax".into(),
                _ => format!("vfred{}sum", if self.study.env.options.fast_math { 'u' } else { 'o' }),
            };
            let (guard, cost) = (self.guard(term.mask)?, REDUCTION_LATENCY + REDUCTION * self.size(bits));
            self.emit(bits, bits, format!("{stem}.vs {register}, {vector}, {register}{guard}"));
            self.code.main.last_mut().into_iter().for_each(|line| line.cost = cost);
        }
        Ok(())
    }

    fn finish_total(&mut self, total: &Total, register: Temp) -> Result<(), Reason> {
        let (env, of, wide) = (self.study.env, &total.of, self.total_width(total));
        let (result, word) = (env.name(of.unit), env.word_bits);
        if self.width.replace(wide) != Some(wide) {
            line!(self.code.main, 1, "vsetivli zero, 1, e{wide}, m1, ta, ma");
        }
        if env.convention.vector.contains(of.unit) {
            line!(self.code.main, 4, "vfmv.f.s {result}, {register}");
            return Ok(());
        }
        line!(self.code.main, 4, "vmv.x.s {result}, {register}");
        if let Some((unit, start)) = of.upper {
            let (upper, amount) = (env.name(unit), self.code.scratch());
            line!(self.code.main, 1, "li {amount}, 32");
            line!(self.code.main, 1, "vsetivli zero, 1, e64, m1, ta, ma");
            line!(self.code.main, 2, "vsrl.vx {register}, {register}, {amount}");
            line!(self.code.main, 4, "vmv.x.s {upper}, {register}");
            if [of.start, start].iter().any(|&start| self.study.values.graph.as_constant(start) != Some(0)) {
                let (low, high) = (self.code.scalar(of.start), self.code.scalar(start));
                line!(self.code.main, 1, "add {result}, {result}, {low}");
                line!(self.code.main, 1, "sltu {amount}, {result}, {low}");
                line!(self.code.main, 1, "add {upper}, {upper}, {high}");
                line!(self.code.main, 1, "add {upper}, {upper}, {amount}");
            }
            return Ok(());
        }
        // The move extends the sign of the element.
        let is_lane_wide = of.operation != Operation::Add && wide < of.bits;
        let (bits, signed) = if is_lane_wide { (wide, total.terms[0].signed) } else { (of.bits, of.signed) };
        if bits < word && (of.is_extended || is_lane_wide) && (bits, signed) != (wide, true) {
            line!(self.code.main, 1, "slli {result}, {result}, {}", word - bits);
            line!(self.code.main, 1, "sr{}i {result}, {result}, {}", if signed { 'a' } else { 'l' }, word - bits);
        }
        Ok(())
    }
}
