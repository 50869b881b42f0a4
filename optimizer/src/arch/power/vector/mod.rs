//! Lowers a plan to VSX in a CTR loop. The factor is the interleave count.
//!
//! The tail runs the same body through `lxvl` and `stxvl` where all accesses are contiguous and its idle lanes are
//! harmless, and is otherwise left to the scalar loop. Lanes are in little-endian order, so lane 0 is in the low half.

mod arithmetic;
mod inner;
mod memory;
mod replicate;
mod storage;
mod totals;

use alloc::{format, string::String, vec, vec::Vec};

use lathe_isa::{
    Condition, Operation, Precision, Register, Units, Value,
    power::{
        feature,
        unit::{CA, CR0, CTR, VS0},
    },
    sign_extend,
};

use super::load_mnemonic;
use crate::{
    Reason,
    analysis::{
        Analyses,
        simplify::{is_signed, swapped},
    },
    env::Env,
    transform::vectorize::{
        Shape, VectorUnit,
        code::{Code, Form, Line, Temp, append, shape},
        plan::{Element, Idiom, Kind, Plan, RecipeId, Total},
    },
};

/// The part of a vector or float that names it among all 64 VSX registers. A float may be in any of them.
const VSX: u8 = 1;

/// Costs count instructions, of which this many could issue while one waits for the last one's result.
const DEPENDENT: u32 = 7;

pub struct Vsx;

impl VectorUnit for Vsx {
    fn is_present(&self, env: &Env) -> bool {
        env.word_bits == 64 && [feature::ALTIVEC, feature::VSX, feature::V3].into_iter().all(|needed| env.has(needed))
    }

    fn factors(&self) -> &'static [u8] {
        &[1, 2, 4]
    }

    fn shape(&self, plan: &Plan, factor: u8) -> Shape {
        let gathers = plan.live().any(|(_, recipe)| matches!(recipe.kind, Kind::Gather { .. }));
        let has_scalar_tail =
            gathers || plan.idle_lanes_may_raise || !plan.elements().all(|element| plan.is_contiguous(element));
        Shape { lanes: 128 / i64::from(plan.bits), copies: factor.into(), is_scalable: false, has_scalar_tail }
    }

    fn has(&self, idiom: Idiom, bits: u8) -> bool {
        match idiom {
            Idiom::SaturatingAdd(_)
            | Idiom::SaturatingSubtract(_)
            | Idiom::RoundingAverage(_)
            | Idiom::AbsoluteDifference(false) => bits <= 32,
            Idiom::AndNot => true,
            Idiom::MultiplyAdd => bits == 16,
            Idiom::MultiplyHigh(_) => bits == 32,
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

    fn setup_cost(&self, instructions: u32) -> u32 {
        2 * instructions
    }

    fn slowness(&self) -> f64 {
        1.75
    }

    fn joins_fields_of_wide_records(&self) -> bool {
        true
    }

    fn less_is_ordered(&self) -> bool {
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
        if plan.elements().any(|element| plan.streams[element.stream].stride.is_some()) {
            return unsupported("a stride that is no constant");
        }
        if plan.stores.iter().any(|store| store.offsets.is_some()) {
            return unsupported("a scatter");
        }
        code.reserved |= Units::of(CTR) | CR0 | CA;
        let (pointers, vectors) =
            (plan.streams.iter().map(|stream| code.variable(stream.start)).collect(), vec![None; plan.recipes.len()]);
        let (form, splats, lengths) = (self.shape(plan, factor), Vec::new(), Vec::new());
        Lowering {
            analyses,
            plan,
            code,
            form,
            pointers,
            vectors,
            carried: vec![None; plan.recipes.len()],
            splats,
            halves: Vec::new(),
            widenings: Vec::new(),
            broadcasts: Vec::new(),
            selectors: Vec::new(),
            waiting: None,
            latch: Vec::new(),
            copy: 0,
            tail: None,
            lengths,
        }
        .run(count)
    }

    fn spell(&self, _: &Env, register: Register, part: u8) -> String {
        format!("{}", if part == VSX { register.first.0 - VS0.0 } else { register.first.0 % 32 })
    }

    fn counter_setter(&self) -> &'static str {
        "mtctr "
    }

    fn test_for_zero(&self, code: &mut Code, value: Temp) -> Option<()> {
        // The scalar loop starts only when the vector one has drained.
        append!(code.main, DEPENDENT, "cmpdi 0,{value},0");
        append!(code.main, DEPENDENT, "beq 0,");
        Some(())
    }
}

struct Lowering<'l, 's, 'p, 'a> {
    analyses: &'l mut Analyses<'s, 'p, 'a>,
    plan: &'l Plan,
    code: &'l mut Code,
    form: Shape,
    pointers: Vec<Temp>,
    /// What this copy of the body has computed, and the vectors that pass from one copy to the next.
    vectors: Vec<Option<Temp>>,
    carried: Vec<Option<Temp>>,
    splats: Vec<((Value, u8), Temp)>,
    halves: Vec<((usize, i64, i64), Temp)>,
    /// By the vector, whether its high half is meant, and whether that is signed.
    widenings: Vec<((Temp, bool, bool), Temp)>,
    broadcasts: Vec<((Element, bool), Temp)>,
    selectors: Vec<memory::Selector>,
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

fn unsupported<T>(what: &'static str) -> Result<T, Reason> {
    Err(Reason::NoLaneOperation(what))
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
            let blocks = self.analyses.values.graph.with(Operation::ShiftRightUnsigned, count, chunk.ilog2().into());
            let blocks = self.code.scalar(blocks);
            append!(self.code.main, 1, "mtctr {blocks}");
        } else {
            let (count, blocks) = (self.code.scalar(count), self.code.scratch());
            append!(self.code.main, 1, "srdi. {blocks},{count},{}", chunk.ilog2());
            self.branch("beq 0,", 1);
            append!(self.code.main, 1, "mtctr {blocks}");
        }
        self.code.label(0);
        let first = self.code.main.len();
        for (copy, known) in (0..).zip(self.inner_loop(copies, 4)?) {
            self.body(copy, known, if copy % 2 == 0 { &totals } else { &seconds })?;
        }
        self.advance(chunk);
        self.branch("bdnz ", 0);
        self.code.trip = first..self.code.main.len();
        self.code.label(1);
        if !has_scalar_tail {
            let (count, left) = (self.code.scalar(count), self.code.scratch());
            append!(self.code.main, 1, "andi. {left},{count},{}", chunk - 1);
            self.branch("beq 0,", 3);
            self.code.label(2);
            let first = self.code.main.len();
            self.tail = Some(left);
            let known = self.inner_loop(1, 5)?.remove(0);
            self.body(0, known, &totals)?;
            if copies > 1 {
                append!(self.code.main, 1, "addic. {left},{left},{}", -lanes);
                self.advance(lanes);
                self.branch("bgt 0,", 2);
            }
            self.code.tail = Some(first..self.code.main.len());
            self.code.label(3);
        }
        let first = self.code.main.len();
        for (total, (vector, second)) in plan.totals.iter().zip(totals.into_iter().zip(seconds)) {
            let fold = folding(total.of.operation, plan.bits, true).ok_or(Reason::NoLaneOperation("this reduction"))?;
            let vector = if vector == second { vector } else { self.emit(&fold, &[vector, second]) };
            self.finish_total(total, vector)?;
        }
        self.code.main[first..].iter_mut().for_each(|line| line.cost = DEPENDENT);
        Ok(())
    }

    fn branch(&mut self, text: &str, label: u8) {
        append!(self.code.main, 1, "{text}");
        shape(&mut self.code.main, Form::Branch(label));
    }

    fn advance(&mut self, elements: i64) {
        let used = |index: &usize| self.plan.elements().any(|element| element.stream == *index);
        for index in (0..self.pointers.len()).filter(used) {
            append!(
                self.code.main,
                1,
                "addi {0},{0},{1}",
                self.pointers[index],
                self.plan.streams[index].step * elements
            );
        }
    }

    /// One copy of the body, for which `known` vectors are at hand.
    fn body(&mut self, copy: i64, known: Vec<Option<Temp>>, totals: &[Temp]) -> Result<(), Reason> {
        let plan = self.plan;
        (self.copy, self.vectors) = (copy, known);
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
            _ => plan.stores.iter().zip(values).for_each(|(store, value)| self.store(store.element, value)),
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
        let value = self.analyses.values.graph.constant(constant);
        self.splat(value, bits)
    }

    fn splat(&mut self, value: Value, bits: u8) -> Temp {
        let constant = self.analyses.values.graph.as_constant(value).map(|constant| sign_extend(constant, bits));
        let value = constant.map_or(value, |constant| self.analyses.values.graph.constant(constant));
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
        let (to, source) = (self.code.vector(), self.code.float(value).part(VSX));
        if self.plan.bits == 64 {
            append!(self.code.setup, 1, "xxspltd {},{source},0", to.part(VSX));
        } else {
            append!(self.code.setup, 1, "xscvdpspn {},{source}", to.part(VSX));
            append!(self.code.setup, 1, "vspltw {to},{to},0");
        }
        self.splats.push(((value, 0), to));
        to
    }

    /// `start + lane * step` in each lane, made before the loop.
    fn ramp(&mut self, start: Value, step: i64) -> Result<Temp, Reason> {
        let (bits, zero) = (self.plan.bits, self.code.scalar(self.analyses.values.graph.constant(0)));
        let falling = self.prepare("lvsl", &[], &format!(",0,{zero}"));
        let mut ramp = self.prepare("xxbrq", &[falling], "");
        for from in [8, 16, 32].into_iter().filter(|&from| from < bits) {
            ramp = self.prepare(&format!("vupkls{}", letter(from)), &[ramp], "");
        }
        if step == 1 && self.analyses.values.graph.as_constant(start) == Some(0) {
            return Ok(ramp);
        }
        let add = format!("vaddu{}m", letter(bits));
        match (bits, step) {
            (_, 1) => {}
            (_, 2..=4) => ramp = (1..step).fold(ramp, |total, _| self.prepare(&add, &[total, ramp], "")),
            (16, _) => {
                let inputs = [ramp, self.constant(step, bits), self.splat(start, bits)];
                return Ok(self.prepare("vmladduhm", &inputs, ""));
            }
            (32, _) => {
                let inputs = [ramp, self.constant(step, bits)];
                ramp = self.prepare("vmuluwm", &inputs, "");
            }
            _ => return Err(Reason::NoLaneOperation("an index with this step")),
        }
        if self.analyses.values.graph.as_constant(start) == Some(0) {
            return Ok(ramp);
        }
        let start = self.splat(start, bits);
        Ok(self.prepare(&add, &[ramp, start], ""))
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
            Kind::Broadcast { element, signed } => self.broadcast(element, signed),
            Kind::Load { element, signed } if recipe.inputs.is_empty() => self.load(element, signed)?,
            Kind::Gather { base, bytes, signed } if recipe.inputs.len() == 1 => {
                let offsets = self.vector(recipe.inputs[0])?;
                self.gather(base, offsets, bytes, signed)
            }
            Kind::Load { .. } | Kind::Gather { .. } => return unsupported("a conditional load"),
            _ => self.compute(id)?,
        };
        self.vectors[id.0] = Some(to);
        Ok(to)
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
