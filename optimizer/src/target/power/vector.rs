//! Lowers a plan to VSX in a CTR loop. The factor is the interleave count.
//!
//! The tail runs the same body through `lxvl` and `stxvl` where all accesses are contiguous,
//! and is otherwise left to the scalar loop. Lanes are in little-endian order, so lane 0 is in the low half.

use alloc::{format, string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Operation, Precision, Register, Unit, Units, Value,
    power::unit::{CA, CR0, CTR, V0},
};

use crate::{
    Reason,
    analysis::{
        Study,
        simplify::{is_signed, swapped},
    },
    env::Env,
    vectorize::{
        Shape, VectorUnit,
        code::{Code, Form, Line, Temp, line, shape},
        plan::{Element, Idiom, Kind, Plan, RecipeId, Total},
    },
};

/// The part of a vector that names it among all 64 VSX registers.
const VSX: u8 = 1;

/// Costs count instructions, of which this many could issue while one waits for the last one's result.
const DEPENDENT: u32 = 7;

pub struct Vsx;

impl VectorUnit for Vsx {
    fn factors(&self) -> &'static [u8] {
        &[1, 2, 4]
    }

    fn shape(&self, plan: &Plan, factor: u8) -> Shape {
        let has_scalar_tail = !plan.elements().all(|element| plan.is_contiguous(element));
        Shape { lanes: 128 / i64::from(plan.bits), copies: factor.into(), is_scalable: false, has_scalar_tail }
    }

    fn has(&self, idiom: Idiom, bits: u8) -> bool {
        match idiom {
            Idiom::SaturatingAdd(_)
            | Idiom::SaturatingSubtract(_)
            | Idiom::RoundingAverage(_)
            | Idiom::AbsoluteDifference(false) => bits <= 32,
            Idiom::MultiplyAdd => bits == 16,
            _ => false,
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

    fn less_is_ordered(&self) -> bool {
        true
    }

    fn lower(&self, study: &mut Study, plan: &Plan, factor: u8, count: Value, code: &mut Code) -> Result<(), Reason> {
        code.reserved |= Units::of(CTR) | CR0 | CA;
        let (pointers, vectors) =
            (plan.streams.iter().map(|stream| code.variable(stream.start)).collect(), vec![None; plan.recipes.len()]);
        let (form, splats, lengths) = (self.shape(plan, factor), Vec::new(), Vec::new());
        Lowering {
            study,
            plan,
            code,
            form,
            pointers,
            vectors,
            carried: vec![None; plan.recipes.len()],
            splats,
            halves: Vec::new(),
            waiting: None,
            latch: Vec::new(),
            copy: 0,
            tail: None,
            lengths,
        }
        .run(count)
    }

    fn registers(&self, _: u8, _: u8) -> Vec<Register> {
        (0..32).map(|number| Unit(V0.0 + number).into()).collect()
    }

    fn spell(&self, _: &Env, register: Register, part: u8) -> String {
        format!("{}", register.first.0 % 32 + 32 * part)
    }

    fn counter_setter(&self) -> &'static str {
        "mtctr "
    }

    fn test_for_zero(&self, code: &mut Code, value: Temp) -> Option<()> {
        line!(code.main, 1, "cmpdi 0,{value},0");
        line!(code.main, 1, "beq 0,");
        Some(())
    }
}

struct Lowering<'l, 's, 'p, 'a> {
    study: &'l mut Study<'s, 'p, 'a>,
    plan: &'l Plan,
    code: &'l mut Code,
    form: Shape,
    pointers: Vec<Temp>,
    /// What this copy of the body has computed, and the vectors that pass from one copy to the next.
    vectors: Vec<Option<Temp>>,
    carried: Vec<Option<Temp>>,
    splats: Vec<((Value, u8), Temp)>,
    halves: Vec<((usize, i64, i64), Temp)>,
    /// An even copy's result, which waits to be packed with the next one's.
    waiting: Option<Temp>,
    /// The lines that end this copy.
    latch: Vec<Line>,
    copy: i64,
    /// In the tail: the elements that are left, and the length operand for each element size.
    tail: Option<Temp>,
    lengths: Vec<(u8, Temp)>,
}

/// The letter for lanes of `bits`.
fn letter(bits: u8) -> char {
    ['b', 'h', 'w', 'd'][bits.ilog2() as usize - 3]
}

fn sign(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}

fn unsupported<T>(what: &str) -> Result<T, Reason> {
    Err(Reason::NoLaneForm(what.into()))
}

impl Lowering<'_, '_, '_, '_> {
    fn run(mut self, count: Value) -> Result<(), Reason> {
        let (plan, Shape { lanes, copies, has_scalar_tail, .. }) = (self.plan, self.form);
        let totals: Vec<Temp> = plan.totals.iter().map(|total| self.start_total(total)).collect::<Result<_, _>>()?;
        // A float sum takes long enough for the next copy to wait, so odd copies get a register of their own.
        let is_split = |total: &Total| copies > 1 && matches!(total.of.operation, Operation::FloatAdd(_));
        let second =
            |(total, &first): (&Total, &Temp)| if is_split(total) { self.start_total(total) } else { Ok(first) };
        let seconds: Vec<Temp> = plan.totals.iter().zip(&totals).map(second).collect::<Result<_, _>>()?;
        let chunk = lanes * copies;
        if has_scalar_tail {
            let blocks = self.study.values.graph.with(Operation::ShiftRightUnsigned, count, chunk.ilog2().into());
            let blocks = self.code.scalar(blocks);
            line!(self.code.main, 1, "mtctr {blocks}");
        } else {
            let (count, blocks) = (self.code.scalar(count), self.code.scratch());
            line!(self.code.main, 1, "srdi. {blocks},{count},{}", chunk.ilog2());
            self.branch("beq 0,", 1);
            line!(self.code.main, 1, "mtctr {blocks}");
        }
        self.code.label(0);
        let first = self.code.main.len();
        (0..copies).try_for_each(|copy| self.body(copy, if copy % 2 == 0 { &totals } else { &seconds }))?;
        self.advance(chunk);
        self.branch("bdnz ", 0);
        self.code.trip_cost = self.code.cost_from(first);
        self.code.label(1);
        if !has_scalar_tail {
            let (count, left) = (self.code.scalar(count), self.code.scratch());
            line!(self.code.main, 1, "andi. {left},{count},{}", chunk - 1);
            self.branch("beq 0,", 3);
            self.code.label(2);
            let first = self.code.main.len();
            self.tail = Some(left);
            self.body(0, &totals)?;
            if copies > 1 {
                line!(self.code.main, 1, "addic. {left},{left},{}", -lanes);
                self.advance(lanes);
                self.branch("bgt 0,", 2);
            }
            self.code.tail_cost = Some(self.code.cost_from(first));
            self.code.label(3);
        }
        let first = self.code.main.len();
        for (total, (vector, second)) in plan.totals.iter().zip(totals.into_iter().zip(seconds)) {
            let fold = folding(total.of.operation, plan.bits, true).ok_or(Reason::TooWide)?;
            let vector = if vector == second { vector } else { self.emit(&fold, &[vector, second]) };
            self.finish_total(total, vector)?;
        }
        self.code.main[first..].iter_mut().for_each(|line| line.cost = DEPENDENT);
        Ok(())
    }

    fn branch(&mut self, text: &str, label: u8) {
        line!(self.code.main, 1, "{text}");
        shape(&mut self.code.main, Form::Branch(label));
    }

    fn advance(&mut self, elements: i64) {
        let used = |index: &usize| self.plan.elements().any(|element| element.stream == *index);
        for index in (0..self.pointers.len()).filter(used) {
            line!(
                self.code.main,
                1,
                "addi {0},{0},{1}",
                self.pointers[index],
                self.plan.streams[index].step * elements
            );
        }
    }

    fn body(&mut self, copy: i64, totals: &[Temp]) -> Result<(), Reason> {
        let plan = self.plan;
        self.copy = copy;
        self.vectors.fill(None);
        plan.totals.iter().zip(totals).try_for_each(|(total, &vector)| self.accumulate(total, vector))?;
        let values: Vec<Temp> = plan
            .stores
            .iter()
            .map(
                |store| {
                    if store.mask.is_some() { unsupported("a conditional store") } else { self.vector(store.value) }
                },
            )
            .collect::<Result<_, _>>()?;
        match (plan.stores.first().and_then(|store| plan.group(store.element, true)), &plan.stores[..]) {
            (Some((first, 2)), [one, _]) if one.element.bytes * 8 == plan.bits && plan.bits < 64 => {
                let (even, odd) =
                    if one.element.offset == first { (values[0], values[1]) } else { (values[1], values[0]) };
                for (half, further) in [('l', 0), ('h', 16)] {
                    let mixed = self.emit(&format!("vmrg{half}{}", letter(plan.bits)), &[odd, even]);
                    self.transfer("stx", Element { offset: first + further, ..one.element }, 16, mixed);
                }
            }
            _ => plan.stores.iter().zip(values).try_for_each(|(store, value)| self.store(store.element, value))?,
        }
        self.code.main.append(&mut self.latch);
        Ok(())
    }

    /// Appends an instruction with a new result. VSX mnemonics start with `x`.
    fn emit(&mut self, mnemonic: &str, inputs: &[Temp]) -> Temp {
        let to = self.code.vector();
        self.code.main.push(instruction(mnemonic, to, inputs, ""));
        to
    }

    fn prepare(&mut self, mnemonic: &str, inputs: &[Temp], rest: &str) -> Temp {
        let to = self.code.vector();
        self.code.setup.push(instruction(mnemonic, to, inputs, rest));
        to
    }

    fn constant(&mut self, constant: i64, bits: u8) -> Temp {
        let value = self.study.values.graph.constant(constant);
        self.splat(value, bits)
    }

    fn splat(&mut self, value: Value, bits: u8) -> Temp {
        let constant = self.study.values.graph.as_constant(value);
        let bits = if matches!(constant, Some(0 | -1)) { 8 } else { bits };
        if let Some(&(_, known)) = self.splats.iter().find(|known| known.0 == (value, bits)) {
            return known;
        }
        let to = match (constant, bits) {
            (Some(small @ -16..16), ..64) => {
                self.prepare(&format!("vspltis{}", letter(bits)), &[], &format!(",{small}"))
            }
            (Some(byte), 8) => self.prepare("xxspltib", &[], &format!(",{}", byte as u8)),
            _ => {
                let (to, source) = (self.code.vector(), self.code.scalar(value));
                self.code.setup.append(&mut splat_lines(to, source, bits));
                to
            }
        };
        self.splats.push(((value, bits), to));
        to
    }

    fn splat_float(&mut self, value: Value) -> Temp {
        if let Some(&(_, known)) = self.splats.iter().find(|known| known.0 == (value, 0)) {
            return known;
        }
        let (to, source) = (self.code.vector(), self.code.float(value));
        if self.plan.bits == 64 {
            line!(self.code.setup, 1, "xxspltd {},{source},0", to.part(VSX));
        } else {
            line!(self.code.setup, 1, "xscvdpspn {},{source}", to.part(VSX));
            line!(self.code.setup, 1, "vspltw {to},{to},0");
        }
        self.splats.push(((value, 0), to));
        to
    }

    /// Moves `bytes` of this copy's elements. `stem` is `lx` or `stx`. Less than a vector is in the high half, except
    /// in the tail.
    fn transfer(&mut self, stem: &str, element: Element, bytes: i64, vector: Temp) {
        let (pointer, step, lanes) = (self.pointers[element.stream], self.plan.step(element), self.form.lanes);
        let offset = element.offset + step * lanes * self.copy + step.min(0) * (lanes - 1);
        match (self.tail, bytes) {
            (None, 16) if offset % 16 == 0 => {
                return line!(self.code.main, 1, "{stem}v {},{offset}({pointer})", vector.part(VSX));
            }
            (None, 8) if offset % 4 == 0 => return line!(self.code.main, 1, "{stem}sd {vector},{offset}({pointer})"),
            _ => {}
        }
        let address = if offset == 0 { pointer } else { self.code.scratch() };
        if offset != 0 {
            line!(self.code.main, 1, "addi {address},{pointer},{offset}");
        }
        let Some(left) = self.tail else {
            let zero = if stem == "lx" { "z" } else { "" };
            let size = [(16, "v".into()), (8, "sd".into()), (4, format!("siw{zero}"))]
                .into_iter()
                .find(|row| row.0 == bytes)
                .map_or(format!("sih{zero}"), |row| row.1);
            return line!(self.code.main, 1, "{stem}{size}x {},0,{address}", vector.part(VSX));
        };
        // The hardware stops at 16 bytes, which is too far for a store of narrow elements.
        let is_capped = bytes < 16 && stem == "stx" && self.form.copies > 1;
        let key = element.bytes + 16 * u8::from(is_capped);
        let length = self.lengths.iter().find(|known| known.0 == key).map(|known| known.1).unwrap_or_else(|| {
            let length = self.code.scratch();
            if is_capped {
                line!(self.code.main, 1, "li {length},{lanes}");
                line!(self.code.main, 1, "cmpd 0,{left},{length}");
                line!(self.code.main, 1, "isel {length},{left},{length},0");
            }
            line!(
                self.code.main,
                1,
                "sldi {length},{},{}",
                if is_capped { length } else { left },
                56 + element.bytes.ilog2()
            );
            self.lengths.push((key, length));
            length
        });
        line!(self.code.main, 1, "{stem}vl {},{address},{length}", vector.part(VSX));
    }

    fn reversed(&mut self, vector: Temp) -> Temp {
        let bytes = self.emit("xxbrq", &[vector]);
        if self.plan.bits == 8 { bytes } else { self.emit(&format!("xxbr{}", letter(self.plan.bits)), &[bytes]) }
    }

    fn widened(&mut self, vector: Temp, bits: u8, signed: bool, half: char) -> Temp {
        if signed {
            return self.emit(&format!("vupk{half}s{}", letter(bits)), &[vector]);
        }
        let zero = self.constant(0, 8);
        self.emit(&format!("vmrg{half}{}", letter(bits)), &[zero, vector])
    }

    fn load(&mut self, element: Element, signed: bool) -> Result<Temp, Reason> {
        let (bits, size, mut vector) = (self.plan.bits, i64::from(element.bytes), self.code.vector());
        let is_whole = element.bytes * 8 == bits;
        if let Some((first, 2)) = self.plan.group(element, false).filter(|_| is_whole && bits < 64) {
            let mut halves = [0, 16].map(|further| self.whole_vector(Element { offset: first + further, ..element }));
            if element.offset != first {
                halves = halves.map(|half| {
                    let to = self.code.vector();
                    self.code.main.push(instruction("vsldoi", to, &[half, half], &format!(",{}", 16 - size)));
                    to
                });
            }
            return Ok(self.emit(&format!("vpku{}um", letter(2 * bits)), &[halves[1], halves[0]]));
        }
        if !(self.plan.is_contiguous(element) || is_whole && self.plan.step(element) == -size) {
            return unsupported("a strided load");
        }
        if self.is_paired(element) {
            let (whole, half) = (self.whole_vector(element), if self.copy % 2 == 0 { 'l' } else { 'h' });
            return Ok(self.widened(whole, bits / 2, signed, half));
        }
        self.transfer("lx", element, size * self.form.lanes, vector);
        for (round, from) in
            [8, 16, 32].into_iter().filter(|&from| from >= element.bytes * 8 && from < bits).enumerate()
        {
            vector = self.widened(vector, from, signed, if round == 0 && self.tail.is_none() { 'h' } else { 'l' });
        }
        Ok(if self.plan.is_contiguous(element) { vector } else { self.reversed(vector) })
    }

    /// Whether two copies of the body share one whole vector of these half-width elements.
    fn is_paired(&self, element: Element) -> bool {
        element.bytes * 16 == self.plan.bits
            && self.plan.is_contiguous(element)
            && self.form.copies > 1
            && self.tail.is_none()
    }

    /// A vector that two fields of a record, or two copies of the body, share.
    fn whole_vector(&mut self, element: Element) -> Temp {
        let mark = (element.stream, element.offset, if self.is_paired(element) { self.copy & !1 } else { self.copy });
        self.halves.iter().find(|known| known.0 == mark).map(|known| known.1).unwrap_or_else(|| {
            let vector = self.code.vector();
            self.transfer("lx", element, 16, vector);
            self.halves.push((mark, vector));
            vector
        })
    }

    fn store(&mut self, element: Element, mut vector: Temp) -> Result<(), Reason> {
        let (bits, size) = (self.plan.bits, i64::from(element.bytes));
        if !self.plan.is_contiguous(element) {
            vector = if element.bytes * 8 == bits && self.plan.step(element) == -size {
                self.reversed(vector)
            } else {
                return unsupported("a strided store");
            };
        }
        // A vector that the end of this copy changes cannot wait.
        if self.is_paired(element) && self.plan.stores.len() == 1 && self.latch.is_empty() {
            match self.waiting.take() {
                Some(even) => {
                    let packed = self.emit(&format!("vpku{}um", letter(bits)), &[vector, even]);
                    self.transfer("stx", Element { offset: element.offset - 8, ..element }, 16, packed);
                }
                None => self.waiting = Some(vector),
            }
            return Ok(());
        }
        for from in [64, 32, 16].into_iter().filter(|&from| from <= bits && from > element.bytes * 8) {
            vector = self.emit(&format!("vpku{}um", letter(from)), &[vector, vector]);
        }
        self.transfer("stx", element, size * self.form.lanes, vector);
        Ok(())
    }

    /// `start + lane * step` in each lane, made once.
    fn ramp(&mut self, start: Value, step: i64) -> Result<Temp, Reason> {
        let (bits, zero) = (self.plan.bits, self.code.scalar(self.study.values.graph.constant(0)));
        let falling = self.prepare("lvsl", &[], &format!(",0,{zero}"));
        let mut ramp = self.prepare("xxbrq", &[falling], "");
        for from in [8, 16, 32].into_iter().filter(|&from| from < bits) {
            ramp = self.prepare(&format!("vupkls{}", letter(from)), &[ramp], "");
        }
        if step == 1 && self.study.values.graph.as_constant(start) == Some(0) {
            return Ok(ramp);
        }
        let (start, stride) = (self.splat(start, bits), self.constant(step, bits));
        ramp = match bits {
            _ if step == 1 => ramp,
            16 => return Ok(self.prepare("vmladduhm", &[ramp, stride, start], "")),
            32 => self.prepare("vmuluwm", &[ramp, stride], ""),
            _ => return Err(Reason::TooWide),
        };
        Ok(self.prepare(&format!("vaddu{}m", letter(bits)), &[ramp, start], ""))
    }

    fn vector(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        if let Some(known) = self.vectors[id.0] {
            return Ok(known);
        }
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let to = match recipe.kind {
            Kind::Uniform(value) => self.splat(value, bits),
            Kind::UniformFloat(value) => self.splat_float(value),
            Kind::Index { start, step } => {
                let ramp = self.carried[id.0].map_or_else(|| self.ramp(start, step), Ok)?;
                let stride = self.constant(step.wrapping_mul(self.form.lanes), bits);
                self.latch.push(instruction(&format!("vaddu{}m", letter(bits)), ramp, &[ramp, stride], ""));
                *self.carried[id.0].insert(ramp)
            }
            Kind::Previous { start } => {
                let (current, first, to) =
                    (self.vector(recipe.inputs[0])?, self.splat(start, bits), self.code.vector());
                let earlier = self.carried[id.0].unwrap_or_else(|| self.prepare("vor", &[first, first], ""));
                self.carried[id.0] = Some(earlier);
                self.code.main.push(instruction("vsldoi", to, &[current, earlier], &format!(",{}", bits / 8)));
                self.latch.insert(0, instruction("vor", earlier, &[current, current], ""));
                to
            }
            Kind::Load { element, signed } if recipe.inputs.is_empty() => self.load(element, signed)?,
            Kind::Load { .. } => return unsupported("a conditional load"),
            Kind::Gather { .. } => return unsupported("a gather"),
            _ => self.compute(id)?,
        };
        self.vectors[id.0] = Some(to);
        Ok(to)
    }

    fn compute(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        use Operation::*;
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (size, float) = (letter(bits), if bits == 64 { "dp" } else { "sp" });
        let is_negation = |id: &RecipeId| matches!(self.plan[*id].kind, Kind::Widen(FloatNegate(_)));
        let is_fused = |id: &RecipeId| matches!(self.plan[*id].kind, Kind::Widen(FloatMultiplyAdd(_)));
        // `fmsub` and its kin leave a NaN's sign alone, which their meanings cannot say.
        if !self.study.env.options.fast_math
            && (is_fused(&id) && recipe.inputs.iter().any(is_negation)
                || is_negation(&id) && recipe.inputs.iter().any(is_fused))
        {
            return Err(Reason::NeedsFastMath);
        }
        let subtracts = is_fused(&id) && is_negation(&recipe.inputs[2]);
        let mut inputs = Vec::new();
        for (index, &input) in recipe.inputs.iter().enumerate() {
            inputs.push(match (recipe.kind, self.plan[input].kind) {
                // A shift takes only the low bits of its amount, and a small constant needs no register.
                (Kind::Widen(ShiftLeft | ShiftRightSigned | ShiftRightUnsigned), Kind::Uniform(amount))
                    if index == 1
                        && let Some(amount) = self.study.values.graph.as_constant(amount) =>
                {
                    self.constant(amount, 8)
                }
                _ if subtracts && index == 2 => self.vector(self.plan[input].inputs[0])?,
                _ => self.vector(input)?,
            });
        }
        let mnemonic = match recipe.kind {
            Kind::Widen(Subtract) => format!("vsubu{size}m"),
            Kind::Widen(Multiply) | Kind::Idiom(Idiom::MultiplyAdd) if bits == 16 => {
                if inputs.len() == 2 {
                    inputs.push(self.constant(0, 8));
                }
                "vmladduhm".into()
            }
            Kind::Widen(Multiply) if bits == 32 => "vmuluwm".into(),
            Kind::Widen(Multiply) => return Err(Reason::TooWide),
            Kind::BothMasks => "vand".into(),
            Kind::EitherMask => "vor".into(),
            Kind::InverseMask => return Ok(self.emit("vnor", &[inputs[0], inputs[0]])),
            Kind::Widen(ShiftLeft) => format!("vsl{size}"),
            Kind::Widen(ShiftRightSigned) => format!("vsra{size}"),
            Kind::Widen(ShiftRightUnsigned) => format!("vsr{size}"),
            Kind::Widen(Select) => return Ok(self.emit("vsel", &[inputs[2], inputs[1], inputs[0]])),
            Kind::Widen(Compare(relation)) => return Ok(self.compare(relation, inputs[0], inputs[1])),
            Kind::Widen(FloatCompare(relation, _)) => {
                return Ok(self.emit(&format!("xvcmp{}{float}", swapped(relation).name()), &[inputs[1], inputs[0]]));
            }
            Kind::Widen(FloatSubtract(_)) => format!("xvsub{float}"),
            Kind::Widen(FloatMultiply(_)) => format!("xvmul{float}"),
            Kind::Widen(FloatDivide(_)) => format!("xvdiv{float}"),
            Kind::Widen(FloatNegate(_)) => format!("xvneg{float}"),
            Kind::Widen(FloatAbsolute(_)) => format!("xvabs{float}"),
            Kind::Widen(FloatSquareRoot(_)) => format!("xvsqrt{float}"),
            Kind::Widen(FloatFromInteger(_, signed)) => format!("xvcv{}x{size}{float}", sign(signed)),
            Kind::Widen(FloatToInteger(_, _, signed)) => format!("xvcv{float}{}x{size}s", sign(signed)),
            Kind::Widen(FloatMultiplyAdd(_)) => {
                let to = self.emit("vor", &[inputs[2], inputs[2]]);
                self.code.main.last_mut().into_iter().for_each(|line| (line.form, line.cost) = (Form::Copy, 0));
                self.code.main.push(instruction(
                    &format!("xvm{}a{float}", if subtracts { "sub" } else { "add" }),
                    to,
                    &inputs[..2],
                    "",
                ));
                return Ok(to);
            }
            Kind::Idiom(Idiom::SaturatingAdd(signed)) => format!("vadd{}{size}s", sign(signed)),
            Kind::Idiom(Idiom::SaturatingSubtract(signed)) => format!("vsub{}{size}s", sign(signed)),
            Kind::Idiom(Idiom::RoundingAverage(signed)) => format!("vavg{}{size}", sign(signed)),
            Kind::Idiom(Idiom::AbsoluteDifference(_)) => format!("vabsdu{size}"),
            Kind::Widen(operation) if let Some(mnemonic) = folding(operation, bits, true) => mnemonic,
            other => return unsupported(&format!("{other:?}")),
        };
        Ok(self.emit(&mnemonic, &inputs))
    }

    fn compare(&mut self, relation: Condition, a: Temp, b: Temp) -> Temp {
        use Condition::{Eq, Gt, Hi, Lo, Lt, Ne};
        let size = letter(self.plan.bits);
        match relation {
            Eq => self.emit(&format!("vcmpequ{size}"), &[a, b]),
            Ne if self.plan.bits < 64 => self.emit(&format!("vcmpne{size}"), &[a, b]),
            Gt | Hi => self.emit(&format!("vcmpgt{}{size}", sign(is_signed(relation))), &[a, b]),
            Lt | Lo => self.compare(swapped(relation), b, a),
            _ => {
                let inverse = self.compare(relation.inverse(), a, b);
                self.emit("vnor", &[inverse, inverse])
            }
        }
    }

    /// The width of the lanes that hold a total.
    fn total_width(&self, total: &Total) -> u8 {
        if total.of.operation == Operation::Add && total.of.bits > self.plan.bits {
            total.of.bits.next_power_of_two().max(32)
        } else {
            self.plan.bits
        }
    }

    /// Totals that a repeated start would change begin at zero, and take their start at the end.
    fn starts_at_zero(total: &Total) -> bool {
        matches!(total.of.operation, Operation::Add | Operation::Xor | Operation::FloatAdd(_))
    }

    fn start_total(&mut self, total: &Total) -> Result<Temp, Reason> {
        if Self::starts_at_zero(total) {
            return Ok(self.prepare("vspltisb", &[], ",0"));
        }
        let is_float = self.study.env.convention.vector.contains(total.of.unit);
        let start =
            if is_float { self.splat_float(total.of.start) } else { self.splat(total.of.start, self.plan.bits) };
        let to = self.prepare("vor", &[start, start], "");
        shape(&mut self.code.setup, Form::Copy);
        Ok(to)
    }

    /// A mask of the tail's first `left` lanes.
    fn lanes_below(&mut self, left: Temp) -> Result<Temp, Reason> {
        let (bits, zero) = (self.plan.bits, self.study.values.graph.constant(0));
        let (indices, limit) = (self.ramp(zero, 1)?, self.code.vector());
        self.code.main.append(&mut splat_lines(limit, left, bits));
        Ok(self.emit(&format!("vcmpgtu{}", letter(bits)), &[limit, indices]))
    }

    fn accumulate(&mut self, total: &Total, sum: Temp) -> Result<(), Reason> {
        let (bits, wide) = (self.plan.bits, self.total_width(total));
        for term in &total.terms {
            let fold = folding(total.of.operation, wide, term.signed).ok_or(Reason::TooWide)?;
            let inside =
                self.tail.filter(|_| !self.plan.zeros_are_idle).map(|left| self.lanes_below(left)).transpose()?;
            if let (Operation::FloatAdd(_), Kind::Widen(Operation::FloatMultiply(_)), None) =
                (total.of.operation, self.plan[term.value].kind, inside)
            {
                let factors =
                    [self.vector(self.plan[term.value].inputs[0])?, self.vector(self.plan[term.value].inputs[1])?];
                self.code.main.push(instruction(&fold.replace("add", "madda"), sum, &factors, ""));
                continue;
            }
            let (mut value, factor) =
                (self.vector(term.value)?, term.factor.map(|factor| self.vector(factor)).transpose()?);
            if let Some(mask) = term.mask {
                let mask = self.vector(mask)?;
                value = self.emit("vand", &[value, mask]);
            }
            if let Some(inside) = inside {
                value = if Self::starts_at_zero(total) {
                    self.emit("vand", &[value, inside])
                } else {
                    self.emit("vsel", &[sum, value, inside])
                };
            }
            let parts = match (bits, factor) {
                _ if bits == wide => vec![value],
                (32, Some(factor)) => ['e', 'o']
                    .map(|parity| self.emit(&format!("vmul{parity}{}w", sign(term.signed)), &[value, factor]))
                    .into(),
                (32, None) => ['h', 'l'].map(|half| self.widened(value, 32, term.signed, half)).into(),
                _ => {
                    let (factor, kind) = (
                        factor.unwrap_or_else(|| self.constant(1, bits)),
                        if bits == 8 && term.signed { 'm' } else { sign(term.signed) },
                    );
                    self.code.main.push(instruction(
                        &format!("vmsum{kind}{}m", letter(bits)),
                        sum,
                        &[value, factor, sum],
                        "",
                    ));
                    continue;
                }
            };
            parts.into_iter().for_each(|part| self.code.main.push(instruction(&fold, sum, &[sum, part], "")));
        }
        Ok(())
    }

    fn finish_total(&mut self, total: &Total, mut vector: Temp) -> Result<(), Reason> {
        let (of, wide, signed) = (&total.of, self.total_width(total), total.terms[0].signed);
        let (fold, result) = (folding(of.operation, wide, signed).ok_or(Reason::TooWide)?, of.unit.0 % 32);
        for bytes in [8, 4, 2, 1].into_iter().filter(|bytes| bytes * 8 >= wide) {
            let turned = self.code.vector();
            self.code.main.push(instruction("vsldoi", turned, &[vector, vector], &format!(",{bytes}")));
            vector = self.emit(&fold, &[vector, turned]);
        }
        let whole = vector.part(VSX);
        if self.study.env.convention.vector.contains(of.unit) {
            if wide == 32 {
                line!(self.code.main, 1, "xscvspdpn {whole},{whole}");
            }
            let start = self.code.float(of.start);
            match of.operation {
                Operation::FloatAdd(precision) => line!(
                    self.code.main,
                    1,
                    "xsadd{}p {result},{whole},{start}",
                    if precision == Precision::Single { 's' } else { 'd' }
                ),
                _ => line!(self.code.main, 1, "xxlor {result},{whole},{whole}"),
            }
            return Ok(());
        }
        let extend = |code: &mut Code, bits: u8, signed| match bits {
            64 => {}
            8 | 16 | 32 if signed => line!(code.main, 1, "exts{} {result},{result}", letter(bits)),
            _ if !signed => line!(code.main, 1, "clrldi {result},{result},{}", 64 - bits),
            _ => {
                line!(code.main, 1, "sldi {result},{result},{}", 64 - bits);
                line!(code.main, 1, "sradi {result},{result},{}", 64 - bits);
            }
        };
        line!(self.code.main, 1, "mfvsrd {result},{whole}");
        if wide < of.bits {
            extend(self.code, wide, signed);
        }
        if Self::starts_at_zero(total) && self.study.values.graph.as_constant(of.start) != Some(0) {
            let start = self.code.scalar(of.start);
            line!(
                self.code.main,
                1,
                "{} {result},{result},{start}",
                if of.operation == Operation::Add { "add" } else { "xor" }
            );
        }
        if of.is_extended && (wide >= of.bits || Self::starts_at_zero(total)) {
            extend(self.code, of.bits, of.signed);
        }
        Ok(())
    }
}

fn splat_lines(to: Temp, source: Temp, bits: u8) -> Vec<Line> {
    let texts = match bits {
        64 => vec![format!("mtvsrdd {},{source},{source}", to.part(VSX))],
        32 => vec![format!("mtvsrws {},{source}", to.part(VSX))],
        _ => vec![
            format!("mtvsrd {},{source}", to.part(VSX)),
            format!("vsplt{} {to},{to},{}", letter(bits), 64 / bits - 1),
        ],
    };
    texts.into_iter().map(|text| Line::plain(text, 1)).collect()
}

fn instruction(mnemonic: &str, to: Temp, inputs: &[Temp], rest: &str) -> Line {
    let part = if mnemonic.starts_with('x') { VSX } else { 0 };
    let inputs: String = inputs.iter().map(|input| format!(",{}", input.part(part))).collect();
    Line::plain(format!("{mnemonic} {}{inputs}{rest}", to.part(part)), 1)
}

/// The mnemonic of an operation that can also be a reduction's. A signed ordering of unsigned lanes is unsigned.
fn folding(operation: Operation, bits: u8, signed: bool) -> Option<String> {
    let (size, float) = (letter(bits), if bits == 64 { "dp" } else { "sp" });
    Some(match operation {
        Operation::Add => format!("vaddu{size}m"),
        Operation::And => "vand".into(),
        Operation::Or => "vor".into(),
        Operation::Xor => "vxor".into(),
        Operation::MinSigned | Operation::MinUnsigned => {
            format!("vmin{}{size}", sign(signed && operation == Operation::MinSigned))
        }
        Operation::MaxSigned | Operation::MaxUnsigned => {
            format!("vmax{}{size}", sign(signed && operation == Operation::MaxSigned))
        }
        Operation::FloatAdd(_) => format!("xvadd{float}"),
        Operation::FloatMin(_) => format!("xvmin{float}"),
        Operation::FloatMax(_) => format!("xvmax{float}"),
        _ => return None,
    })
}
