//! Selects instructions for scalar values of the graph, from those that registers and slots already hold.

use alloc::vec::Vec;

use lathe_isa::{Condition, Operation, Register, Unit, Units, Value};

use crate::{
    analysis::{
        Analyses,
        facts::{Facts, extension},
        graph::{Linear, NO_INPUT, Node, low_bits},
    },
    arch::Second,
    env::Env,
    function::Op,
    machine::sequence::{Bank, Class, FrameUse, Instruction, Kind, Label, Location, Operand, Sequence, Virtual},
};

/// How deep an expression may be.
const MAX_DEPTH: u8 = 9;

/// Where a value can be had.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// A general register, a slot, or the stack pointer.
    Unit(Unit),
    Virtual(Virtual),
}

pub struct Selector {
    pub sequence: Sequence,
    known: Vec<(Value, Source)>,
    /// Values whose registers have been overwritten. Each is copied first, and the copy stays only if it is read.
    overwritten: Vec<(Value, Source)>,
    /// The copies that take values out of physical registers, and where in the sequence they go.
    arrivals: Vec<(Unit, Virtual)>,
    arrival_point: usize,
    general: Class,
    /// The flags that may be overwritten.
    pub free: Units,
    /// Loads that may be made again.
    pub loads: Vec<Value>,
    /// Where the stack pointer stands, from where it did on entry to the function.
    pub depth: i64,
    /// The slots that the sequence stores to.
    pub changed_slots: Units,
    /// A value, and how many of its top bits the guards before this code show to be clear.
    pub headroom: Option<(Value, u32)>,
}

/// The second input of an instruction.
#[derive(Clone, Copy)]
enum Input {
    Register(Virtual),
    Shifted(Virtual, u32),
    Constant(i64),
}

impl Input {
    fn register(self) -> Option<Virtual> {
        if let Self::Register(register) | Self::Shifted(register, _) = self { Some(register) } else { None }
    }

    fn in_unit(self, unit: Unit) -> Second {
        match self {
            Self::Register(_) => Second::Register(unit),
            Self::Shifted(_, amount) => Second::Shifted(unit, amount),
            Self::Constant(constant) => Second::Constant(constant),
        }
    }
}

/// The general registers among `allowed` that can be allocated.
pub fn general_class(env: &Env, allowed: Units) -> Class {
    let usable = (env.convention.general & allowed) - env.backend.awkward();
    let compact = env.backend.compact();
    Class {
        bank: Bank::General,
        registers: (usable & compact).iter().chain((usable - compact).iter()).map(Register::from).collect(),
    }
}

impl Selector {
    pub fn new(env: &Env) -> Self {
        let (sequence, known, overwritten, arrivals, loads) = Default::default();
        let (general, free, changed_slots) = (general_class(env, Units::ALL), Units::NONE, Units::NONE);
        Self {
            sequence,
            known,
            overwritten,
            arrivals,
            arrival_point: 0,
            general,
            free,
            loads,
            depth: 0,
            changed_slots,
            headroom: None,
        }
    }

    /// Says what a unit holds from here on.
    pub fn hold(&mut self, unit: Unit, value: Value) {
        self.known.push((value, Source::Unit(unit)));
    }

    /// Appends an instruction on physical registers.
    pub fn run(&mut self, op: Op) {
        let is_lost = |known: &mut (Value, Source)| matches!(known.1, Source::Unit(unit) if op.writes().contains(unit));
        for (value, source) in self.known.extract_if(.., is_lost).collect::<Vec<_>>() {
            if let Source::Unit(unit) = source
                && self.general.registers.contains(&unit.into())
            {
                let kept = self.fresh();
                self.sequence.instructions.push(Instruction::copy(kept.into(), Location::Physical(unit.into())));
                self.overwritten.push((value, Source::Virtual(kept)));
            }
        }
        self.sequence.instructions.push(Instruction::physical(op));
    }

    /// Adds the simpler forms that `facts` give the known values.
    pub fn learn(&mut self, analyses: &mut Analyses, facts: &Facts) {
        for (value, source) in self.known.clone() {
            let simpler = (facts.refine(&mut analyses.values.graph, value), source);
            self.known.extend((!self.known.contains(&simpler)).then_some(simpler));
        }
    }

    /// Lets whatever holds `value` stand for `equal` too.
    pub fn equate(&mut self, value: Value, equal: Value) {
        let holders: Vec<_> =
            self.known.iter().filter(|known| known.0 == value).map(|known| (equal, known.1)).collect();
        self.known.extend(holders.into_iter().filter(|_| value != equal));
    }

    /// Ends the lives of the values that have been computed, so that they are computed again if they are needed.
    pub fn forget_results(&mut self) {
        self.known.retain(|(_, source)| matches!(source, Source::Unit(_)));
    }

    /// From here on, values are taken out of their physical registers anew.
    pub fn arrive_here(&mut self) {
        let copy =
            |(unit, register): (Unit, Virtual)| Instruction::copy(register.into(), Location::Physical(unit.into()));
        self.sequence.instructions.splice(self.arrival_point..self.arrival_point, self.arrivals.drain(..).map(copy));
        self.arrival_point = self.sequence.instructions.len();
    }

    /// A register that holds a value, and that nothing may change.
    pub fn value(&mut self, analyses: &mut Analyses, value: Value) -> Option<Virtual> {
        self.select(analyses, value, MAX_DEPTH).or_else(|| {
            self.known.append(&mut self.overwritten);
            self.select(analyses, value, MAX_DEPTH)
        })
    }

    /// Leaves for [`Label::Fallback`] unless a relation holds.
    pub fn require(&mut self, analyses: &mut Analyses, (relation, a, b): (Condition, Value, Value)) -> Option<()> {
        let (env, free, graph) = (analyses.env, self.free, &analyses.values.graph);
        let masked = graph
            .with_constant(a, Operation::And)
            .filter(|_| relation == Condition::Eq && graph.as_constant(b) == Some(0));
        let constant = graph.as_constant(b);
        let by_bits = masked.and_then(|(tested, mask)| {
            self.attempt(|it| {
                let tested = it.select(analyses, tested, MAX_DEPTH)?;
                it.emit(env, &[tested], |units| env.backend.branch_if_any(env, units[0], mask, free))
            })
        });
        if by_bits.is_none() {
            let first = self.select(analyses, a, MAX_DEPTH)?;
            let branch = |it: &mut Self, second: Input| {
                let registers = [first, second.register().unwrap_or(first)];
                it.emit(env, &registers, |units| {
                    env.backend.branch_if(env, (relation.inverse(), units[0], second.in_unit(units[1])), free)
                })
            };
            constant.and_then(|constant| branch(self, Input::Constant(constant))).or_else(|| {
                let second = self.select(analyses, b, MAX_DEPTH)?;
                branch(self, Input::Register(second))
            })?;
        }
        let branch = self.sequence.instructions.pop()?.branching_to(Label::Fallback);
        self.sequence.instructions.push(branch);
        Some(())
    }

    /// Leaves a value in a general register or a slot.
    pub fn deliver(&mut self, analyses: &Analyses, unit: Unit, register: Virtual) {
        let instruction = match analyses.function.slots.get(unit) {
            Some(slot) => {
                let usage = FrameUse::Store { bytes: slot.bytes };
                Instruction::new(Kind::Frame(usage, slot.offset - self.depth), [Operand::read(register.into())].into())
            }
            None => Instruction::copy(Location::Physical(unit.into()), register.into()),
        };
        self.sequence.instructions.push(instruction);
    }

    fn attempt<T>(&mut self, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (instructions, known) = (self.sequence.instructions.len(), self.known.len());
        build(self).or_else(|| {
            self.sequence.instructions.truncate(instructions);
            self.known.truncate(known);
            None
        })
    }

    fn fresh(&mut self) -> Virtual {
        self.sequence.add(self.general.clone())
    }

    /// Appends what `make` gives for units that stand for the registers.
    fn emit<Ops: IntoIterator<Item = Op>>(
        &mut self,
        env: &Env,
        registers: &[Virtual],
        make: impl FnOnce(&[Unit]) -> Option<Ops>,
    ) -> Option<()> {
        let placeholder = |register| self.general.registers[registers.iter().take_while(|&&it| it != register).count()];
        let pairs: Vec<(Location, Register)> = registers.iter().map(|&it| (it.into(), placeholder(it))).collect();
        let ops = make(&pairs.iter().map(|(_, placeholder)| placeholder.first).collect::<Vec<_>>())?;
        self.sequence.instructions.extend(ops.into_iter().map(|op| Instruction::of(env, op, &pairs)));
        Some(())
    }

    fn compute(&mut self, env: &Env, operation: Operation, first: Virtual, second: Input) -> Option<Virtual> {
        let to = self.fresh();
        self.emit(env, &[to, first, second.register().unwrap_or(first)], |units| {
            Some([env.backend.compute(env, operation, units[0], units[1], second.in_unit(units[2]))?])
        })?;
        Some(to)
    }

    /// How far above the stack pointer an address is.
    fn frame_offset(&self, analyses: &Analyses, address: Value) -> Option<i64> {
        let pointer = Source::Unit(analyses.env.convention.stack_pointer);
        self.known
            .iter()
            .filter(|known| known.1 == pointer)
            .find_map(|known| analyses.values.graph.distance(address, known.0))
    }

    fn use_frame(&mut self, usage: FrameUse, offset: i64) -> Virtual {
        let to = self.fresh();
        self.sequence
            .instructions
            .push(Instruction::new(Kind::Frame(usage, offset), [Operand::written(to.into())].into()));
        to
    }

    fn fetch(&mut self, analyses: &Analyses, (value, source): (Value, Source)) -> Virtual {
        let register = match source {
            Source::Virtual(register) => return register,
            Source::Unit(unit) if unit == analyses.env.convention.stack_pointer => self.use_frame(FrameUse::Address, 0),
            Source::Unit(unit) if let Some(slot) = analyses.function.slots.get(unit) => {
                let usage = FrameUse::Load { bytes: slot.bytes, is_constant: !self.changed_slots.contains(unit) };
                self.use_frame(usage, slot.offset - self.depth)
            }
            Source::Unit(unit) => {
                let known = self.arrivals.iter().find(|arrival| arrival.0 == unit).map(|arrival| arrival.1);
                return known.unwrap_or_else(|| {
                    let register = self.fresh();
                    self.arrivals.push((unit, register));
                    register
                });
            }
        };
        self.known.push((value, Source::Virtual(register)));
        register
    }

    /// The known values, those that need no load first.
    fn at_hand(&self, analyses: &Analyses) -> Vec<(Value, Source)> {
        let is_in_frame = |it: &(Value, Source)| matches!(it.1, Source::Unit(unit) if !analyses.env.convention.general.contains(unit));
        let (far, mut near): (Vec<_>, Vec<_>) = self.known.iter().copied().partition(is_in_frame);
        near.extend(far);
        near
    }

    fn select(&mut self, analyses: &mut Analyses, value: Value, depth: u8) -> Option<Virtual> {
        let (env, depth) = (analyses.env, depth.checked_sub(1)?);
        let constant = analyses.values.graph.as_constant(value);
        // A constant that is made here can be made again in place of a spill.
        let holder = self.at_hand(analyses).into_iter().find(|known| known.0 == value);
        let is_slot = |known: &(Value, Source)| matches!(known.1, Source::Unit(unit) if analyses.function.slots.get(unit).is_some());
        if let Some(known) = holder.filter(|known| constant.is_none() || !is_slot(known)) {
            return Some(self.fetch(analyses, known));
        }
        let register = if let Some(constant) = constant {
            let to = self.fresh();
            self.emit(env, &[to], |units| env.backend.constant(env, units[0], constant))?;
            to
        } else if let Some(offset) = self.frame_offset(analyses, value).filter(|offset| (0..1024).contains(offset)) {
            self.use_frame(FrameUse::Address, offset)
        } else {
            self.attempt(|it| it.combine(analyses, value, false))
                .or_else(|| self.attempt(|it| it.by_shape(analyses, value, depth)))
                .or_else(|| self.attempt(|it| it.combine(analyses, value, true)))
                .or_else(|| self.by_multiple(analyses, value))?
        };
        self.known.push((value, Source::Virtual(register)));
        Some(register)
    }

    /// An end pointer may be all that is left of a small count.
    fn by_multiple(&mut self, analyses: &mut Analyses, value: Value) -> Option<Virtual> {
        let room = analyses.values.graph.possible(value).leading_zeros() - (64 - u32::from(analyses.env.word_bits));
        let room = self.headroom.filter(|known| known.0 == value).map_or(room, |(_, known)| known.max(room));
        (1..=room.min(3)).find_map(|amount| {
            let multiple = analyses.values.graph.scale(value, 1 << amount);
            self.attempt(|it| {
                let multiple = it.combine(analyses, multiple, true)?;
                it.compute(analyses.env, Operation::ShiftRightUnsigned, multiple, Input::Constant(amount.into()))
            })
        })
    }

    fn by_shape(&mut self, analyses: &mut Analyses, value: Value, depth: u8) -> Option<Virtual> {
        match analyses.values.graph[value].clone() {
            Node::Sum(sum) => self.sum(analyses, sum.linear(), value, depth),
            Node::Load(_, address, bytes) if self.loads.contains(&value) => self.load(analyses, address, bytes, depth),
            Node::Apply(Operation::Select, [condition, chosen, other]) => {
                self.choose(analyses, condition, chosen, other, depth)
            }
            Node::Apply(operation, [a, b, _]) => self
                .attempt(|it| it.binary(analyses, (operation, a, b), depth))
                .or_else(|| self.by_shifts(analyses, value, depth)),
            _ => None,
        }
    }

    fn load(&mut self, analyses: &mut Analyses, address: Value, bytes: u8, depth: u8) -> Option<Virtual> {
        if let Some(offset) = self.frame_offset(analyses, address) {
            return Some(self.use_frame(FrameUse::Load { bytes, is_constant: false }, offset));
        }
        let (env, graph) = (analyses.env, &mut analyses.values.graph);
        let near =
            self.known.iter().filter_map(|known| graph.distance(address, known.0)).min_by_key(|it| it.unsigned_abs());
        let offset = near.unwrap_or(graph.linear(address).constant);
        let base = graph.offset(address, offset.wrapping_neg());
        let (base, to) = (self.select(analyses, base, depth)?, self.fresh());
        self.emit(env, &[to, base], |units| Some([env.backend.load(env, units[0], units[1], offset, bytes)?]))?;
        Some(to)
    }

    fn choose(
        &mut self,
        analyses: &mut Analyses,
        condition: Value,
        chosen: Value,
        other: Value,
        depth: u8,
    ) -> Option<Virtual> {
        let (env, free, (relation, a, b)) = (analyses.env, self.free, analyses.values.graph.relation(condition, false));
        let (a, b, other) =
            (self.select(analyses, a, depth)?, self.input(analyses, b, depth)?, self.input(analyses, other, depth)?);
        let (chosen, to) = (self.select(analyses, chosen, depth)?, self.fresh());
        self.sequence.instructions.push(Instruction::copy(to.into(), chosen.into()));
        self.emit(env, &[to, a, b.register().unwrap_or(a), other.register().unwrap_or(a)], |units| {
            env.backend.move_if(env, (relation, units[1], b.in_unit(units[2])), units[0], other.in_unit(units[3]), free)
        })?;
        Some(to)
    }

    /// An extension as two shifts. Only the result of the first may be at hand, as an end pointer holds four times a count.
    fn by_shifts(&mut self, analyses: &mut Analyses, value: Value, depth: u8) -> Option<Virtual> {
        let (env, (inner, bits, signed)) = (analyses.env, extension(&analyses.values.graph, value)?);
        let amount = env.word_bits - bits;
        let multiple = analyses.values.graph.scale(inner, 1 << amount);
        let raise = |it: &mut Self, analyses: &mut Analyses| {
            let inner = it.select(analyses, inner, depth)?;
            it.compute(env, Operation::ShiftLeft, inner, Input::Constant(amount.into()))
        };
        let is_known = self.known.iter().any(|known| known.0 == multiple);
        let raised = (!is_known).then(|| self.attempt(|it| raise(it, analyses))).flatten();
        let raised = raised.or_else(|| self.select(analyses, multiple, depth))?;
        let shift = if signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned };
        self.compute(env, shift, raised, Input::Constant(amount.into()))
    }

    fn input(&mut self, analyses: &mut Analyses, value: Value, depth: u8) -> Option<Input> {
        match analyses.values.graph.as_constant(value) {
            Some(constant) => Some(Input::Constant(constant)),
            None => self.select(analyses, value, depth).map(Input::Register),
        }
    }

    fn binary(
        &mut self,
        analyses: &mut Analyses,
        (operation, a, b): (Operation, Value, Value),
        depth: u8,
    ) -> Option<Virtual> {
        let env = analyses.env;
        if b == NO_INPUT {
            let a = self.select(analyses, a, depth).filter(|_| matches!(operation, Operation::SignExtend(_)))?;
            return self.compute(env, operation, a, Input::Constant(0));
        }
        let (a, constant) = (self.select(analyses, a, depth)?, analyses.values.graph.as_constant(b));
        constant.and_then(|constant| self.compute(env, operation, a, Input::Constant(constant))).or_else(|| {
            // Two shifts clear high bits as quickly as a mask is made, and need no register for it.
            let is_wide_mask =
                |mask: i64| operation == Operation::And && mask >= 1 << 11 && mask & mask.wrapping_add(1) == 0;
            let b = self.select(analyses, b, depth).filter(|_| !constant.is_some_and(is_wide_mask))?;
            self.compute(env, operation, a, Input::Register(b))
        })
    }

    /// Takes the constant, or else one term, off a sum.
    fn sum(&mut self, analyses: &mut Analyses, sum: Linear, value: Value, depth: u8) -> Option<Virtual> {
        // What is left of `x` when a multiple of its quotient is taken away is a mask of it.
        for &(term, multiple) in &sum.terms {
            let graph = &mut analyses.values.graph;
            let quotient = graph.with_constant(term, Operation::ShiftRightUnsigned);
            if let Some((x, amount @ 1..32)) = quotient.filter(|&(_, amount)| multiple == -1 << (amount & 31)) {
                let (whole, low) =
                    (graph.scale(term, -multiple), graph.with(Operation::And, x, low_bits(amount as u8) as i64));
                let (added, rest) = (graph.add(value, whole), graph.subtract(low, x));
                let masked = graph.add(added, rest);
                if graph.linear(masked).terms.len() < sum.terms.len()
                    && let Some(register) = self.attempt(|it| it.select(analyses, masked, depth))
                {
                    return Some(register);
                }
            }
        }
        let graph = &mut analyses.values.graph;
        let parts = match sum.terms[..] {
            _ if sum.constant != 0 => {
                (Operation::Add, graph.offset(value, sum.constant.wrapping_neg()), graph.constant(sum.constant))
            }
            [(term, multiple)] if multiple > 0 && multiple.count_ones() == 1 => {
                (Operation::ShiftLeft, term, graph.constant(multiple.ilog2().into()))
            }
            [(term, multiple)] if multiple < 0 => {
                (Operation::Multiply, graph.scale(term, multiple.checked_neg()?), graph.constant(-1))
            }
            [(term, multiple)] => (Operation::Multiply, term, graph.constant(multiple)),
            _ => {
                let &(term, multiple) = sum.terms.iter().min_by_key(|(_, multiple)| *multiple)?;
                let part = graph.scale(term, multiple);
                let (rest, size) = (graph.subtract(value, part), graph.scale(term, multiple.checked_abs()?));
                (if multiple < 0 { Operation::Subtract } else { Operation::Add }, rest, size)
            }
        };
        self.binary(analyses, parts, depth)
    }

    /// Makes a value of one or two that are known, in one instruction, or in two if `with_constant` is set.
    fn combine(&mut self, analyses: &mut Analyses, value: Value, with_constant: bool) -> Option<Virtual> {
        let (env, known) = (analyses.env, self.at_hand(analyses));
        for &first in &known {
            let Some(distance) = analyses.values.graph.distance(value, first.0) else { continue };
            let near = self.attempt(|it| {
                let first = it.fetch(analyses, first);
                if distance == 0 {
                    Some(first)
                } else {
                    it.compute(env, Operation::Add, first, Input::Constant(distance))
                }
            });
            if near.is_some() {
                return near;
            }
        }
        let wanted = analyses.values.graph.linear(value);
        for &first in &known {
            let graph = &mut analyses.values.graph;
            if !graph.linear(first.0).terms.iter().any(|term| wanted.terms.iter().any(|other| other.0 == term.0)) {
                continue;
            }
            let rest = graph.subtract(value, first.0);
            let rest = graph.linear(rest);
            for &second in &known {
                let (graph, part) = (&analyses.values.graph, analyses.values.graph.linear(second.0));
                let Some(factor) = rest.terms.first().zip(part.terms.first()).and_then(|(x, y)| x.1.checked_div(y.1))
                else {
                    continue;
                };
                let scaled =
                    part.terms.iter().map(|&(term, multiple)| (term, graph.wrap(multiple.wrapping_mul(factor))));
                let constant = graph.wrap(rest.constant.wrapping_sub(part.constant.wrapping_mul(factor)));
                if !factor.unsigned_abs().is_power_of_two()
                    || !scaled.eq(rest.terms.iter().copied())
                    || constant != 0 && !with_constant
                {
                    continue;
                }
                let made = self.attempt(|it| {
                    let (first, second) = (it.fetch(analyses, first), it.fetch(analyses, second));
                    let second = if factor.unsigned_abs() == 1 {
                        Input::Register(second)
                    } else {
                        Input::Shifted(second, factor.trailing_zeros())
                    };
                    let sum =
                        it.compute(env, if factor > 0 { Operation::Add } else { Operation::Subtract }, first, second)?;
                    if constant == 0 {
                        Some(sum)
                    } else {
                        it.compute(env, Operation::Add, sum, Input::Constant(constant))
                    }
                });
                if made.is_some() {
                    return made;
                }
            }
        }
        None
    }
}
