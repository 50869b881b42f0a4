//! Runs straight-line MVE code symbolically, to compare it with and without tail predication.
//!
//! Only a loop's last trip has disabled lanes. So every vector, and the mask, is a pair of values: its *active*
//! lanes and its *tail*. Two pieces of code are equivalent if they give the same [`Event`]s and leave the same
//! values in live registers. Nothing here knows an instruction by name: what it does to lanes is in its row.

use alloc::vec::Vec;

use lathe_isa::{
    Access, Guard, Lanes, Operand, Register, Role, Unit, Units, Value, Zero,
    arm::unit::{FLAGS, P0, SP},
};

use super::tail::Elements;
use crate::{
    analysis::{
        Analyses,
        evaluator::{Evaluator, Outcome},
        graph::{Graph, NO_INPUT, Node},
        probe::copy_of,
    },
    function::At,
    machine::{env::Env, op::Op},
};

const ACTIVE: usize = 0;
const TAIL: usize = 1;

/// The functions that tokens stand for. Instructions are numbered after these.
#[derive(Clone, Copy)]
enum Tag {
    Chain,
    Part,
    Quarter,
    Both,
    Not,
    Blend,
    Fresh,
    Slot,
    Instructions,
}

/// The active lanes and the tail. A scalar has its value in both.
pub type Pair = [Value; 2];

/// Something that the world outside the registers can see: an access or a branch.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub at: At,
    pub what: Value,
}

#[derive(Clone)]
pub struct State {
    units: [Pair; Unit::COUNT / 2],
    pub events: Vec<Event>,
    /// The float work that the active lanes have done, which may have raised exceptions.
    raised: Vec<Value>,
    /// The words of the frame that have been stored, if no pointer can reach them. Their accesses are no events.
    pub slots: Option<Vec<(Value, Value)>>,
    /// Whether the hardware masks every vector instruction.
    pub tail_predicated: bool,
}

impl State {
    pub fn get(&self, unit: Unit) -> Pair {
        self.units[usize::from(unit.0)]
    }

    pub fn set(&mut self, unit: Unit, value: Pair) {
        self.units[usize::from(unit.0)] = value;
    }

    /// The first event that the other state lacks or has differently.
    pub fn first_difference(&self, other: &Self) -> Option<At> {
        let same = self.events.iter().zip(&other.events).take_while(|(a, b)| a.what == b.what).count();
        self.events.get(same).or(other.events.get(same)).map(|event| event.at)
    }

    pub fn raises_as(&self, other: &Self) -> bool {
        let covers = |one: &Self, other: &Self| other.raised.iter().all(|work| one.raised.contains(work));
        covers(self, other) && covers(other, self)
    }

    /// The units of `live` in which the states differ.
    pub fn differing(&self, other: &Self, live: Units) -> Units {
        (live & Units::run(Unit(0), self.units.len() as u8))
            .iter()
            .filter(|&unit| self.get(unit) != other.get(unit))
            .collect()
    }
}

/// The result and the two choices of `vpsel`, which alone makes a vector of P0.
pub fn selection(env: &Env, op: &Op) -> Option<[Register; 3]> {
    let is_selection =
        op.effects.reads.contains(P0) && matches!(op.effects.lanes, Lanes::Each { bits: 8, zero: Zero::Keeps, .. });
    let mut vectors =
        env.registers(op).map(|(register, _)| register).filter(|register| is_selection && register.count == 4);
    Some([vectors.next()?, vectors.next()?, vectors.next()?])
}

/// Whether two instructions do the same to their inputs. A stated address is one of those.
fn does_same(env: &Env, a: &Op, b: &Op, has_address: bool) -> bool {
    let guard = |op: &Op| if op.guard() == Guard::Then { Guard::Always } else { op.guard() };
    let has_lanes = a.is_vector() && a.effects.lanes != Lanes::Whole;
    let fixed =
        |op: &Op| env.isa.operands(op.instruction).into_iter().filter(|it| !matches!(it, Operand::Register(..)));
    guard(a) == guard(b)
        && match has_address {
            true => env.isa.mnemonic(a.instruction) == env.isa.mnemonic(b.instruction),
            false if has_lanes => a.instruction.shares_row_with(b.instruction) && fixed(a).eq(fixed(b)),
            false => a.instruction == b.instruction,
        }
}

pub struct Simulator<'m, 's, 'p, 'a> {
    pub analyses: &'m mut Analyses<'s, 'p, 'a>,
    /// The widest group of bits that the tail cannot split: a lane, or two if the count is even.
    bits: u8,
    /// The instructions whose result is the tail mask.
    pub masks: Vec<At>,
    /// Values that are known to be others.
    pub substitutions: Vec<(Value, Value)>,
    /// An instruction for each operation that has been named, and whether its address is stated.
    operations: Vec<(Op, bool)>,
    zero: Value,
    pub ones: Value,
}

impl<'m, 's, 'p, 'a> Simulator<'m, 's, 'p, 'a> {
    pub fn new(analyses: &'m mut Analyses<'s, 'p, 'a>, elements: Elements, masks: Vec<At>) -> Self {
        let bits = (elements.bits << analyses.values.graph.possible(elements.count).trailing_zeros().min(1)).min(64);
        let (zero, ones) = (analyses.values.graph.constant(0), analyses.values.graph.constant(-1));
        Self { analyses, bits, masks, substitutions: Vec::new(), operations: Vec::new(), zero, ones }
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.analyses.values.graph
    }

    /// The state before `at`, of which nothing is known but what the value graph says.
    pub fn state_before(&mut self, at: At) -> State {
        let mut state = State {
            units: [[NO_INPUT; 2]; Unit::COUNT / 2],
            events: Vec::new(),
            raised: Vec::new(),
            slots: None,
            tail_predicated: false,
        };
        for unit in (0..state.units.len() as u8).map(Unit) {
            let value = self.analyses.values.before(at, unit);
            self.write_whole(&mut state, unit, value);
        }
        state
    }

    /// Gives a unit a value that equals no other. The same `version` gives the same value.
    pub fn forget(&mut self, state: &mut State, unit: Unit, version: i64) {
        let (number, version) = (self.graph().constant(unit.0.into()), self.graph().constant(version));
        let value = self.token(Tag::Fresh as u32, number, version);
        self.write_whole(state, unit, value);
    }

    fn has_lanes(&self, unit: Unit) -> bool {
        unit == P0 || self.analyses.env.convention.vector.contains(unit)
    }

    pub fn write_whole(&mut self, state: &mut State, unit: Unit, value: Value) {
        let value = self.substituted(value);
        let pair = match self.has_lanes(unit) && value != self.zero {
            true => [self.zero, self.ones].map(|part| self.token(Tag::Part as u32, value, part)),
            false => [value; 2],
        };
        state.set(unit, pair);
    }

    fn substituted(&mut self, value: Value) -> Value {
        let Self { analyses, substitutions, .. } = self;
        let mut replace =
            |_: &mut Graph, value| substitutions.iter().find(|&&(from, _)| from == value).map_or(value, |&(_, to)| to);
        if substitutions.is_empty() { value } else { analyses.values.graph.rewrite(value, 6, &mut replace) }
    }

    fn read_whole(&mut self, state: &State, unit: Unit) -> Value {
        let [active, tail] = state.get(unit);
        if self.has_lanes(unit) { self.token(Tag::Chain as u32, active, tail) } else { active }
    }

    fn token(&mut self, tag: u32, a: Value, b: Value) -> Value {
        self.graph().intern(Node::Token(tag, [a, b]))
    }

    fn chain(&mut self, first: Value, rest: impl IntoIterator<Item = Value>) -> Value {
        rest.into_iter().fold(first, |so_far, next| self.token(Tag::Chain as u32, so_far, next))
    }

    fn read_vector(&mut self, state: &State, register: Register) -> Pair {
        [ACTIVE, TAIL].map(|part| {
            let quarters: Vec<Value> = register.units().iter().map(|unit| state.get(unit)[part]).collect();
            let whole = match self.graph()[quarters[0]] {
                Node::Token(tag, [whole, _]) if tag == Tag::Quarter as u32 => whole,
                _ => self.zero,
            };
            let is_split = (0..).zip(&quarters).all(|(index, &quarter)| self.quarter(whole, index) == quarter);
            if is_split { whole } else { self.chain(self.ones, quarters) }
        })
    }

    fn quarter(&mut self, whole: Value, index: i64) -> Value {
        let index = self.graph().constant(index);
        if whole == self.zero { whole } else { self.token(Tag::Quarter as u32, whole, index) }
    }

    /// Writes the lanes that `mask` enables.
    fn write_vector(&mut self, state: &mut State, register: Register, value: [Option<Value>; 2], mask: Pair) {
        for (index, unit) in (0..).zip(register.units().iter()) {
            let old = state.get(unit);
            let new = [ACTIVE, TAIL].map(|part| match value[part].map(|value| self.quarter(value, index)) {
                Some(new) => self.blend(mask[part], new, old[part]),
                None => old[part],
            });
            state.set(unit, new);
        }
    }

    fn blend(&mut self, mask: Value, new: Value, old: Value) -> Value {
        match mask {
            _ if mask == self.ones || new == old => new,
            _ if mask == self.zero => old,
            _ => {
                let both = self.token(Tag::Chain as u32, new, old);
                self.token(Tag::Blend as u32, mask, both)
            }
        }
    }

    fn both(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            _ if a == self.zero || b == self.ones => a,
            _ if b == self.zero || a == self.ones => b,
            _ => self.token(Tag::Both as u32, a, b),
        }
    }

    /// Names what an instruction does, apart from its registers, its guard and how it forms a stated address.
    fn operation(&mut self, op: &Op, has_address: bool) -> Value {
        let env = self.analyses.env;
        let is_same =
            |(known, is_stated): &(Op, bool)| *is_stated == has_address && does_same(env, known, op, has_address);
        let number = self.operations.iter().position(is_same).unwrap_or(self.operations.len());
        self.operations.extend((number == self.operations.len()).then_some((*op, has_address)));
        self.token(Tag::Instructions as u32 + number as u32, NO_INPUT, NO_INPUT)
    }

    pub fn step(&mut self, state: &mut State, at: At, op: &Op) {
        let inputs: Vec<(Unit, Value)> = op.reads.iter().map(|unit| (unit, self.read_whole(state, unit))).collect();
        let (env, function, rank) = (self.analyses.env, self.analyses.function, self.analyses.cfg.rank(at.block));
        let mut outcome = Outcome::default();
        Evaluator {
            env,
            function,
            graph: self.graph(),
            at,
            rank,
            inputs: &inputs,
            outcome: &mut outcome,
            steady: None,
        }
        .evaluate(op);
        if self.access_slots(state, at, op, &outcome) {
            return;
        }
        let is_plain = matches!(op.effects.lanes, Lanes::Scalar | Lanes::Whole)
            && !matches!(op.role(), Role::InvertMask | Role::TailMask { .. });
        let (unstated, written) = match is_plain {
            true => (self.scalar(state, at, op, &inputs, &mut outcome), Units::NONE),
            false => (self.vector(state, at, op, &outcome), op.writes() & (env.convention.vector | P0)),
        };
        for (index, unit) in (0..).zip((op.writes() - written).iter()) {
            let stated = outcome.writes.iter().rfind(|&&(known, _)| known == unit).map(|&(_, value)| value);
            let value = stated.unwrap_or_else(|| self.quarter(unstated, index));
            self.write_whole(state, unit, value);
        }
    }

    /// Runs a load or store of whole words of a private frame. Any other use of SP gives up on the frame's slots.
    fn access_slots(&mut self, state: &mut State, at: At, op: &Op, outcome: &Outcome) -> bool {
        if !op.touches().contains(SP) || state.slots.is_none() {
            return false;
        }
        let words: Option<Vec<_>> = outcome
            .accesses
            .iter()
            .map(|access| Some((access.address, access.value.filter(|_| access.bytes == 4)?)))
            .collect();
        let is_aligned = |&(address, _): &(Value, Value)| {
            self.analyses.values.graph.distance(address, state.get(SP)[ACTIVE]).is_some_and(|offset| offset % 4 == 0)
        };
        let is_plain = op.guard() == Guard::Always
            && op.memory.is_ordinary()
            && !op.is_vector()
            && !op.writes().contains(SP)
            && op.writes().len() == outcome.writes.len();
        let (Some(words), Some(slots)) =
            (words.filter(|words| is_plain && !words.is_empty() && words.iter().all(is_aligned)), &mut state.slots)
        else {
            let stored = state.slots.take().into_iter().flatten().flat_map(|(address, value)| [address, value]);
            let what = self.chain(self.ones, stored);
            state.events.push(Event { at, what });
            return false;
        };
        let mut loaded = Vec::new();
        for (address, value) in words {
            match (slots.binary_search_by_key(&address, |slot| slot.0), op.effects.stores) {
                (Ok(index), true) => slots[index].1 = value,
                (Err(index), true) => slots.insert(index, (address, value)),
                (Ok(index), false) => loaded.push((value, slots[index].1)),
                (Err(_), false) => loaded.push((value, self.token(Tag::Slot as u32, address, NO_INPUT))),
            }
        }
        // A store of what a slot held all along leaves no trace.
        slots.retain(|&(address, value)| {
            self.analyses.values.graph[value] != Node::Token(Tag::Slot as u32, [address, NO_INPUT])
        });
        for &(unit, value) in &outcome.writes {
            self.write_whole(state, unit, loaded.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1));
        }
        true
    }

    /// Records a scalar instruction's events, and gives what its unstated results are a function of.
    fn scalar(&mut self, state: &mut State, at: At, op: &Op, inputs: &[(Unit, Value)], outcome: &mut Outcome) -> Value {
        let operation = self.operation(op, false);
        let everything = self.chain(operation, inputs.iter().map(|&(_, value)| value));
        // The graph has no name for a test of flags from two instructions.
        let mut flags = inputs.iter().filter(|(unit, _)| FLAGS.contains(*unit)).map(|&(_, value)| value);
        if flags.next().is_some_and(|first| flags.any(|other| other != first)) {
            outcome.writes.clear();
        }
        if (op.accesses_memory() || op.effects.flow != lathe_isa::Flow::Next) && !op.is_pure() {
            state.events.push(Event { at, what: everything });
        }
        if op.raises {
            state.raised.push(everything);
        }
        everything
    }

    /// Runs an instruction that obeys predication, and gives what its scalar results are a function of.
    fn vector(&mut self, state: &mut State, at: At, op: &Op, outcome: &Outcome) -> Value {
        let (env, address) =
            (self.analyses.env, outcome.accesses.first().map(|access| self.substituted(access.address)));
        let mut mask = if op.guard() == Guard::Then { state.get(P0) } else { [self.ones; 2] };
        if state.tail_predicated {
            mask[TAIL] = self.zero;
        }
        let operation = self.operation(op, address.is_some());
        let (mut scalars, mut vectors, mut outputs) = (self.chain(operation, address), Vec::new(), Vec::new());
        let mut named = Units::NONE;
        for (register, access) in env.registers(op).filter(|(register, _)| op.touches().meets(register.units())) {
            named |= register;
            if register.count == 4 && access != Access::Read {
                outputs.push((register, access));
            }
            match access {
                Access::Write => {}
                _ if register.count == 4 => vectors.push(self.read_vector(state, register)),
                _ if address.is_some() => {}
                _ => scalars = self.chain(scalars, [state.get(register.first)[ACTIVE]]),
            }
        }
        for unit in (op.effects.reads - named).iter() {
            match unit {
                P0 => vectors.push(state.get(P0)),
                _ => scalars = self.chain(scalars, [state.get(unit)[ACTIVE]]),
            }
        }
        let (bits, zero, skips_zero) = match op.effects.lanes {
            Lanes::Each { bits, zero, float } => {
                (bits, if float && !env.options.fast_math { Zero::Unknown } else { zero }, false)
            }
            Lanes::Load { bits } | Lanes::Store { bits } => (bits, Zero::Unknown, false),
            Lanes::Reduce { bits, skips_zero } => (bits, Zero::Unknown, skips_zero),
            _ if op.role() == Role::InvertMask || self.masks.contains(&at) => (0, Zero::Unknown, false),
            _ => (u8::MAX, Zero::Unknown, false),
        };
        // A rotation's angle is the only thing that makes a product's order matter.
        let has_angle = env.isa.operands(op.instruction).iter().any(|operand| matches!(operand, Operand::Immediate(_)));
        if matches!(op.effects.lanes, Lanes::Each { zero: Zero::Neutral | Zero::Absorbs | Zero::Symmetric, .. })
            && vectors.len() == 2
            && !has_angle
            && vectors[0] > vectors[1]
        {
            vectors.swap(0, 1);
        }
        let lane_wise = bits <= self.bits;
        if !lane_wise {
            // A group may straddle the boundary, so each part depends on everything. Only a load's, reduction's or
            // carry's result depends on the mask as well.
            let masks = mask.into_iter().filter(|_| !matches!(op.effects.lanes, Lanes::Each { .. }));
            scalars = self.chain(scalars, vectors.drain(..).flatten().chain(masks));
        }
        if op.effects.loads {
            let epoch = self.graph().constant(state.events.len() as i64);
            scalars = self.chain(scalars, [epoch]);
        }
        let result = [(ACTIVE, self.zero), (TAIL, self.ones)]
            .map(|(part, side)| self.chain(scalars, vectors.iter().map(|vector| vector[part]).chain([side])));
        let tails: Vec<Value> = vectors.iter().map(|vector| vector[TAIL]).collect();
        let tail_is_idle = mask[TAIL] == self.zero || (skips_zero && tails.contains(&self.zero));
        let acting_tail = [result[TAIL], mask[TAIL]].into_iter().filter(|_| !tail_is_idle);
        let whole = self.chain(result[ACTIVE], [mask[ACTIVE]].into_iter().chain(acting_tail));
        if op.accesses_memory() {
            let may_lose_lanes = !op.effects.stores && op.memory.is_ordinary();
            let what = if may_lose_lanes { self.chain(result[ACTIVE], [mask[ACTIVE]]) } else { whole };
            state.events.push(Event { at, what });
        }
        if op.raises {
            state.raised.push(self.chain(result[ACTIVE], [mask[ACTIVE]]));
        }
        if op.writes().contains(P0) {
            let made = match op.role() {
                _ if self.masks.contains(&at) => [self.ones, self.zero],
                Role::InvertMask => state.get(P0).map(|part| self.inverse(part)),
                _ => result,
            };
            state.set(P0, [ACTIVE, TAIL].map(|part| self.both(mask[part], made[part])));
            // An inversion may become an else slot, which also inverts the lanes that `vpnot` would clear.
            if op.role() == Role::InvertMask && state.tail_predicated {
                let either = self.token(Tag::Fresh as u32, made[TAIL], NO_INPUT);
                state.set(P0, [state.get(P0)[ACTIVE], either]);
            }
        }
        if let Some([to, first, second]) = selection(env, op) {
            for ((to, first), second) in to.units().iter().zip(first.units().iter()).zip(second.units().iter()) {
                let [choice, first, second, old] = [P0, first, second, to].map(|unit| state.get(unit));
                let new = [ACTIVE, TAIL].map(|part| {
                    let chosen = self.blend(choice[part], first[part], second[part]);
                    self.blend(mask[part], chosen, old[part])
                });
                state.set(to, new);
            }
            return whole;
        }
        for (register, access) in outputs {
            match (op.effects.lanes, copy_of(env, op)) {
                (_, Some((to, from))) => {
                    for (to, from) in to.units().iter().zip(from.units().iter()) {
                        let (new, old) = (state.get(from), state.get(to));
                        state.set(to, [ACTIVE, TAIL].map(|part| self.blend(mask[part], new[part], old[part])));
                    }
                }
                // Whether a gather writes back the addresses of disabled lanes is left open.
                (Lanes::Load { .. } | Lanes::Store { .. }, _) if access == Access::Modify => {
                    let stepped = [ACTIVE, TAIL].map(|part| Some(self.chain(result[part], [mask[part]])));
                    self.write_vector(state, register, stepped, [self.ones; 2]);
                }
                (Lanes::Load { .. }, _) => {
                    let loaded = [ACTIVE, TAIL].map(|part| {
                        Some(if part == TAIL && !lane_wise {
                            result[part]
                        } else {
                            self.blend(mask[part], result[part], self.zero)
                        })
                    });
                    self.write_vector(state, register, loaded, [self.ones; 2]);
                }
                _ => {
                    let tail = if lane_wise {
                        self.tail_result(zero, &tails, result[TAIL], access)
                    } else {
                        Some(result[TAIL])
                    };
                    let unchanged = tail == Some(self.read_vector(state, register)[TAIL]);
                    self.write_vector(state, register, [Some(result[ACTIVE]), tail.filter(|_| !unchanged)], mask);
                }
            }
        }
        whole
    }

    fn inverse(&mut self, mask: Value) -> Value {
        if self.graph().as_constant(mask).is_some() {
            return if mask == self.zero { self.ones } else { self.zero };
        }
        self.token(Tag::Not as u32, mask, NO_INPUT)
    }

    /// The tail of a lane-wise result, using what the row says of zeros. `None` leaves the destination as it is.
    fn tail_result(&self, rule: Zero, tails: &[Value], general: Value, destination: Access) -> Option<Value> {
        let is_zero = |tail: &Value| *tail == self.zero;
        match (rule, tails) {
            (Zero::Accumulates, [_, factors @ ..]) if destination == Access::Modify && factors.iter().any(is_zero) => {
                None
            }
            (Zero::Neutral | Zero::NeutralSecond, [first, second]) if is_zero(second) => Some(*first),
            (Zero::Neutral, [first, second]) if is_zero(first) => Some(*second),
            (Zero::Absorbs, _) if tails.iter().any(is_zero) => Some(self.zero),
            (Zero::Keeps | Zero::Symmetric, [_, ..]) if tails.iter().all(is_zero) => Some(self.zero),
            _ => Some(general),
        }
    }
}
