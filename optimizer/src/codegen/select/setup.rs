//! Selects a region's scalar code: values of the function's graph, from those that its registers and slots hold.

use alloc::{vec, vec::Vec};
use core::cell::Cell;

use lathe_assembler::Place;
use lathe_facts::{Memory, Origin};
use lathe_isa::{Access, Condition, Operation, Unit, Units, Value};

use super::{
    cover::{Cover, Part, Search, Stock},
    rules::{Form, Rules},
};
use crate::{
    analysis::{
        Analyses,
        facts::{Facts, extension},
        graph::{Graph, NO_INPUT, Node},
    },
    ir::{
        Class, FrameUse, Home, Instruction, Kind, Name, Operand,
        region::{Exit, Region},
    },
    machine::{
        backend::Second,
        env::Env,
        op::{Op, Site},
    },
};

/// How deep an expression may be, the most cycles that one search may spend on it, and the matches that it may try.
const MAX_DEPTH: u8 = 9;
const BUDGET: f32 = 16.0;
const MAX_MATCHES: u32 = 400;
/// The furthest above the stack pointer that one instruction is sure to reach.
const FRAME_REACH: i64 = 1024;

/// Where a value can be had.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// A general register, a slot, or the stack pointer.
    Unit(Unit),
    Name(Name),
    /// A copy of a register that has since been overwritten. It stays only if it is read.
    Rescued(Name),
}

struct Holder {
    value: Value,
    source: Source,
    cost: f32,
    /// The low bits of its value that were last asked for, with their number.
    low: Cell<(u8, Value)>,
}

impl Holder {
    fn new(value: Value, source: Source, cost: f32) -> Self {
        Self { value, source, cost, low: Cell::new((0, value)) }
    }

    fn low_bits(&self, graph: &mut Graph, bits: u8) -> Value {
        if self.low.get().0 != bits {
            self.low.set((bits, graph.extend(self.value, bits, false)));
        }
        self.low.get().1
    }
}

/// A search knows a holder by its number.
impl Stock for Vec<Holder> {
    fn find(&self, graph: &mut Graph, value: Value, bits: u8) -> Option<(f32, Name)> {
        // A view keeps a shift whole, where the graph has a multiple.
        let shifted = graph.with_constant(value, Operation::ShiftLeft).filter(|it| (0..63).contains(&it.1));
        let forms = [value, shifted.map_or(value, |(inner, amount)| graph.scale(inner, 1 << amount))];
        let narrow = (bits < graph.bits).then(|| graph.extend(forms[1], bits, false));
        // Only a value with the same leaves can have the same low bits, and asking that costs less.
        let home = graph.ranked_home(forms[1]);
        let mut has = |holder: &Holder| {
            let held = holder.value;
            forms.contains(&held)
                || narrow.is_some_and(|narrow| match graph[held] {
                    Node::Sum(_) | Node::Apply(..) | Node::Constant(_) => {
                        graph.ranked_home(held) == home && holder.low_bits(graph, bits) == narrow
                    }
                    _ => {
                        narrow == held
                            || extension(graph, narrow).is_some_and(|it| it.0 == held && !it.2 && it.1 >= bits)
                    }
                })
        };
        let found = (0..).zip(self).filter(|(_, holder)| has(holder));
        found.map(|(number, holder)| (holder.cost, Name(number))).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn weight(&self, _: &Graph, _: Value) -> f32 {
        1.0
    }
}

/// A sum in fewer terms, if it takes a multiple of a quotient from the number that it came from.
fn as_masked(graph: &mut Graph, value: Value) -> Option<Value> {
    let terms = graph.linear(value).terms;
    terms.iter().find_map(|&(term, multiple)| {
        let quotient = graph.with_constant(term, Operation::ShiftRightUnsigned);
        let (whole, _) = quotient.filter(|&(_, amount)| (1..32).contains(&amount) && multiple == -1 << amount)?;
        let (taken, low) = (graph.scale(term, -multiple), graph.with(Operation::And, whole, !multiple));
        let (restored, rest) = (graph.add(value, taken), graph.subtract(low, whole));
        Some(graph.add(restored, rest)).filter(|&masked| graph.linear(masked).terms.len() < terms.len())
    })
}

pub struct Selector<'r> {
    pub region: Region,
    rules: &'r Rules,
    holders: Vec<Holder>,
    /// The name of each general register that holds a value.
    names: Vec<(Unit, Option<Name>)>,
    /// The flags that may be overwritten.
    pub free: Units,
    /// Loads that may be made again.
    pub loads: Vec<Value>,
    /// Where the stack pointer stands, from where it did on entry to the function.
    pub depth: i64,
    /// The slots that keep their values from here on. The stack pointer is among them once it has come to rest.
    pub steady: Units,
    /// A value, and how many of its top bits the guards before this code show to be clear.
    pub headroom: Option<(Value, u32)>,
}

impl<'r> Selector<'r> {
    pub fn new(region: Region, rules: &'r Rules) -> Self {
        let (holders, names, free, loads, steady) = Default::default();
        Self { region, rules, holders, names, free, loads, depth: 0, steady, headroom: None }
    }

    /// Says what a unit holds. A register can be read from the next frame on.
    pub fn hold(&mut self, env: &Env, unit: Unit, value: Value) {
        let is_register = env.convention.general.contains(unit);
        self.holders.push(Holder::new(value, Source::Unit(unit), if is_register { 0.0 } else { 1.1 }));
        self.names.extend(is_register.then_some((unit, None)));
    }

    /// Freezes other registers from here on. The names of `floats` start here too.
    pub fn enter_frame(&mut self, frozen: Units, has_slots: bool, floats: &[Operand]) {
        let mut results = floats.to_vec();
        for (unit, name) in &mut self.names {
            results.push(self.region.rename(*unit, *name));
            *name = results.last().map(|result| result.name);
        }
        self.region.change_frame(Instruction::new(Kind::Given, Vec::new(), results), frozen, has_slots);
    }

    /// Appends the function's own instructions, after which `frozen` is live.
    pub fn run_prelude(&mut self, ops: Vec<Op>, frozen: Units) {
        let clobbers: Units = ops.iter().map(Op::writes).collect();
        for (unit, name) in self.names.extract_if(.., |it| clobbers.contains(it.0)).collect::<Vec<_>>() {
            let copy = self.region.body.name(Home::of(Class::General));
            name.into_iter().for_each(|name| self.region.push(Instruction::copy(copy, name), 0.0));
            for holder in self.holders.iter_mut().filter(|holder| holder.source == Source::Unit(unit)) {
                (holder.source, holder.cost) = (Source::Rescued(copy), 1.2);
            }
        }
        self.holders.retain(|holder| !matches!(holder.source, Source::Unit(unit) if clobbers.contains(unit)));
        let prelude = Instruction { clobbers, ..Instruction::new(Kind::Prelude, Vec::new(), Vec::new()) };
        self.region.change_frame(prelude, frozen, false);
        self.region.prelude = ops;
    }

    /// Adds the simpler forms that `facts` give the known values.
    pub fn learn(&mut self, graph: &mut Graph, facts: &Facts) {
        for index in 0..self.holders.len() {
            let value = facts.refine(graph, self.holders[index].value);
            let is_new = !self.holders.iter().any(|it| (it.value, it.source) == (value, self.holders[index].source));
            let Holder { source, cost, .. } = self.holders[index];
            self.holders.extend(is_new.then(|| Holder::new(value, source, cost)));
        }
    }

    /// Lets whatever holds `value` stand for `equal` too.
    pub fn equate(&mut self, value: Value, equal: Value) {
        let holders = self.holders.iter().filter(|holder| holder.value == value && value != equal);
        self.holders.append(&mut holders.map(|holder| Holder::new(equal, holder.source, holder.cost)).collect());
    }

    /// Ends the lives of the values that have been computed, so that they are computed again if they are needed.
    pub fn forget_results(&mut self) {
        self.holders.retain(|holder| !matches!(holder.source, Source::Name(_)));
    }

    pub fn forget_all(&mut self) {
        self.holders.clear();
    }

    /// A name for a value, which nothing may change.
    pub fn value(&mut self, analyses: &mut Analyses, value: Value) -> Option<Name> {
        self.select(analyses, value, MAX_DEPTH)
    }

    /// Leaves for the fallback unless a relation holds.
    pub fn require(&mut self, analyses: &mut Analyses, (relation, a, b): (Condition, Value, Value)) -> Option<()> {
        let least = analyses.values.graph.as_constant(b).filter(|&least| least > 0 && relation == Condition::Hs);
        let simpler = least.map(|least| self.bound_on_source(&mut analyses.values.graph, a, least));
        let (a, b) = simpler.filter(|simpler| self.value(analyses, simpler.0).is_some()).unwrap_or((a, b));
        let (env, graph, [first, second]) =
            (analyses.env, &analyses.values.graph, [2, 3].map(|it| self.rules.placeholders[it]));
        let constant = graph.as_constant(b);
        let masked =
            graph.with_constant(a, Operation::And).filter(|_| (relation, constant) == (Condition::Eq, Some(0)));
        let branch = |other| env.backend.branch_if(env, (relation.inverse(), first, other), self.free);
        let (ops, inputs) = masked
            .and_then(|(tested, mask)| Some((env.backend.branch_if_any(env, first, mask, self.free)?, vec![tested])))
            .or_else(|| Some((branch(Second::Constant(constant?))?, vec![a])))
            .or_else(|| Some((branch(Second::Register(second))?, vec![a, b])))?;
        let mut known = Vec::new();
        for (unit, input) in [first, second].into_iter().zip(inputs) {
            known.push((unit, self.value(analyses, input)?));
        }
        self.instantiate(env, &Form { flags: ops.iter().map(Op::writes).collect(), ops, cycles: 0.0 }, known);
        self.region.leave(Exit::Fallback);
        Some(())
    }

    /// What a count is made from, and an unsigned bound on that which shows the count to be at least `least`.
    fn bound_on_source(&self, graph: &mut Graph, mut count: Value, mut least: i64) -> (Value, Value) {
        while least < 1 << 10 && !self.holders.iter().any(|holder| holder.value == count) {
            let bias = graph.linear(count).constant;
            let rest = graph.offset(count, bias.wrapping_neg());
            let cannot_wrap = bias < 0 || graph.possible(rest) >> (graph.bits - 1) == 0;
            (count, least) = match graph.with_constant(count, Operation::ShiftRightUnsigned) {
                Some((whole, amount @ 1..8)) => (whole, least << amount),
                _ if bias != 0 && (-256..least).contains(&bias) && cannot_wrap => (rest, least - bias),
                _ => break,
            };
        }
        (count, graph.constant(least))
    }

    /// Leaves a value in one of the function's slots.
    pub fn store(&mut self, analyses: &Analyses, unit: Unit, name: Name) -> Option<()> {
        let slot = analyses.function.slots.get(unit)?;
        let kind = Kind::Frame(FrameUse::Store(slot.bytes), slot.offset - self.depth);
        self.region.anchor(Instruction::new(kind, vec![Operand::free(name, Access::Read)], Vec::new()), 1.0);
        Some(())
    }

    /// Gives the result.
    fn instantiate(&mut self, env: &Env, form: &Form, mut known: Vec<(Unit, Name)>) -> Name {
        for instruction in self.rules.instantiate(env, &mut self.region.body, form, Site::at(Place(0)), &mut known) {
            let cycles = instruction.op().map_or(0.0, |op| env.cycles_in_loop(op));
            self.region.push(instruction, cycles);
        }
        known.iter().rfind(|known| known.0 == self.rules.placeholders[0]).map_or(Name(0), |known| known.1)
    }

    /// Says that a name holds a value from here on.
    pub fn remember(&mut self, value: Value, name: Name) -> Name {
        self.holders.push(Holder::new(value, Source::Name(name), 0.01));
        name
    }

    /// With `is_steady`, the allocator may do the same again in place of a spill.
    fn use_frame(&mut self, usage: FrameUse, offset: i64, is_steady: bool) -> Name {
        let name = self.region.body.name(Home::of(Class::General));
        let made = Instruction::new(Kind::Frame(usage, offset), Vec::new(), vec![Operand::free(name, Access::Write)]);
        if is_steady {
            self.region.push(made, 1.0)
        } else {
            self.region.anchor(made, 1.0)
        }
        name
    }

    /// How far above the stack pointer an address is.
    fn frame_offset(&self, analyses: &Analyses, address: Value) -> Option<i64> {
        let mut pointers =
            self.holders.iter().filter(|it| it.source == Source::Unit(analyses.env.convention.stack_pointer));
        pointers.find_map(|pointer| analyses.values.graph.distance(address, pointer.value))
    }

    fn fetch(&mut self, analyses: &Analyses, holder: usize) -> Option<Name> {
        let Holder { value, source, .. } = self.holders[holder];
        let name = match source {
            Source::Name(name) | Source::Rescued(name) => return Some(name),
            Source::Unit(unit) if let Some(known) = self.names.iter().find(|known| known.0 == unit) => return known.1,
            Source::Unit(unit) => {
                let slot = analyses
                    .function
                    .slots
                    .get(unit)
                    .map(|it| (FrameUse::Load(it.bytes, Memory::SPILL), it.offset - self.depth));
                let (usage, offset) = slot.unwrap_or((FrameUse::Address, 0));
                self.use_frame(usage, offset, self.steady.contains(unit))
            }
        };
        Some(self.remember(value, name))
    }

    fn select(&mut self, analyses: &mut Analyses, value: Value, depth: u8) -> Option<Name> {
        let (env, depth) = (analyses.env, depth.checked_sub(1)?);
        let is_held = self.holders.iter().any(|holder| holder.value == value && holder.cost < 1.0);
        if let Some(offset) = self.frame_offset(analyses, value).filter(|it| !is_held && (0..FRAME_REACH).contains(it))
        {
            let name = self.use_frame(FrameUse::Address, offset, self.steady.contains(env.convention.stack_pointer));
            return Some(self.remember(value, name));
        }
        let masked = as_masked(&mut analyses.values.graph, value).filter(|_| !is_held);
        if let Some(name) = masked.into_iter().chain([value]).find_map(|value| self.search(analyses, value)) {
            return Some(name);
        }
        if let Node::Load(at, address, bytes) = analyses.values.graph[value]
            && self.loads.contains(&value)
        {
            // It is not made where `restrict` and an alignment were promised.
            let memory = match analyses.function[at].memory {
                known if known.origin() == Origin::Spill => known,
                known => {
                    if known.is_ordinary() {
                        Memory::PLAIN
                    } else {
                        Memory::Unknown
                    }
                }
            };
            let name = self.load(analyses, (address, bytes, memory), depth)?;
            return Some(self.remember(value, name));
        }
        // What one search cannot reach is made from its parts.
        for parts in self.decompositions(&mut analyses.values.graph, value) {
            let before = (self.region.mark(), self.holders.len());
            let whole = parts[parts.len() - 1];
            if parts[..parts.len() - 1].iter().all(|&part| self.select(analyses, part, depth).is_some())
                && let Some(name) = self.search(analyses, whole)
            {
                return Some(self.remember(value, name));
            }
            self.region.rewind(before.0);
            self.holders.truncate(before.1);
        }
        None
    }

    /// Lists of values to make in turn, of which the last is equal to `value`.
    fn decompositions(&self, graph: &mut Graph, value: Value) -> Vec<Vec<Value>> {
        let (node, mut found) = (graph[value].clone(), Vec::new());
        let varying = |graph: &Graph, part: &Value| graph.as_constant(*part).is_none();
        match node {
            Node::Sum(sum) if sum.terms.len() > 1 || sum.constant != 0 => {
                let (term, multiple) = sum.terms[sum.terms.len() - 1];
                let part = if sum.constant == 0 { graph.scale(term, multiple) } else { graph.constant(sum.constant) };
                let last = Some(term).filter(|_| sum.constant == 0);
                found.push([graph.subtract(value, part)].into_iter().chain(last).chain([value]).collect());
                // A multiple may be all that is left of any term.
                for &(term, multiple) in sum.terms.iter().filter(|it| it.1.unsigned_abs() > 1) {
                    let (part, size) = (graph.scale(term, multiple), graph.scale(term, multiple.wrapping_abs()));
                    let (rest, sum) =
                        (graph.subtract(value, part), if multiple < 0 { Operation::Subtract } else { Operation::Add });
                    if self.as_length(graph, size).is_some() {
                        found.push(vec![size, rest, graph.intern(Node::Apply(sum, [rest, size, NO_INPUT]))]);
                    }
                }
            }
            Node::Apply(Operation::Select, [condition, chosen, other]) => {
                let (_, a, b) = graph.relation(condition, true);
                found.push([a, b, chosen, other].into_iter().filter(|it| varying(graph, it)).chain([value]).collect());
            }
            Node::Sum(_) | Node::Apply(..) => {
                found.push(node.inputs().filter(|it| varying(graph, it)).chain([value]).collect())
            }
            _ => {}
        }
        found.extend(self.as_length(graph, value).map(|length| vec![length]));
        // An end pointer may be all that is left of a small count.
        let room = graph.possible(value).leading_zeros() - (64 - u32::from(graph.bits));
        let room = self.headroom.filter(|known| known.0 == value).map_or(room, |(_, known)| known.max(room));
        if let Some((inner, bits, _)) = extension(graph, value) {
            found.push(vec![graph.scale(inner, 1 << (graph.bits - bits)), value]);
        }
        for amount in 1..=i64::from(room.min(3)) {
            let bytes = graph.scale(value, 1 << amount);
            let length = self.as_length(graph, bytes);
            let inputs = [length.unwrap_or(bytes), graph.constant(amount), NO_INPUT];
            found.push(
                length.into_iter().chain([graph.intern(Node::Apply(Operation::ShiftRightUnsigned, inputs))]).collect(),
            );
        }
        found
    }

    /// A value as the difference of a range's ends, which may be all that is left of it, and may both have moved on.
    fn as_length(&self, graph: &mut Graph, value: Value) -> Option<Value> {
        let terms = graph.linear(value).terms;
        self.holders.iter().all(|it| it.value != value).then_some(())?;
        let is_end = |graph: &Graph, end: Value| graph.linear(end).terms.iter().any(|term| terms.contains(term));
        self.holders.iter().map(|it| it.value).find_map(|end| {
            let start = is_end(graph, end).then(|| graph.subtract(end, value))?;
            graph.as_constant(start).is_none().then_some(())?;
            self.holders.iter().find(|it| graph.distance(it.value, start).is_some())?;
            Some(graph.intern(Node::Apply(Operation::Subtract, [end, start, NO_INPUT])))
        })
    }

    fn search(&mut self, analyses: &mut Analyses, value: Value) -> Option<Name> {
        let (env, graph) = (analyses.env, &mut analyses.values.graph);
        let is_sum = |value: &Value| matches!(graph[*value], Node::Sum(_));
        let mut nearby: Vec<Value> = self.holders.iter().map(|holder| holder.value).filter(is_sum).collect();
        nearby.sort_unstable();
        nearby.dedup();
        let search = &mut Search::new(env, self.rules, graph, &self.holders, &nearby, self.free, MAX_MATCHES);
        let (_, cover) = search.value(value, env.word_bits, BUDGET)?;
        Some(self.build(analyses, &Part { index: 0, value, bits: env.word_bits, cover })?.0)
    }

    /// Gives a name, and the whole of what it holds.
    fn build(&mut self, analyses: &mut Analyses, part: &Part) -> Option<(Name, Value)> {
        let made = self.holders.iter().position(|it| it.value == part.value && matches!(it.source, Source::Name(_)));
        let (form, parts) = match (&*part.cover, made) {
            (Cover::Make(form, parts), None) => (form, parts),
            (Cover::Make(..), Some(holder)) => return Some((self.fetch(analyses, holder)?, part.value)),
            (&Cover::Have(number), _) => {
                let holder = made.filter(|_| self.holders[number.index()].cost > 0.0).unwrap_or(number.index());
                return Some((self.fetch(analyses, holder)?, self.holders[holder].value));
            }
        };
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for part in parts {
            let (unit, (name, value)) = (self.rules.placeholders[2 + part.index], self.build(analyses, part)?);
            names.push((unit, name));
            values.push((unit, value));
        }
        let name = self.instantiate(analyses.env, form, names);
        let written = form.evaluate(analyses.env, &mut analyses.values.graph, values).writes;
        let value = written.iter().rfind(|it| it.0 == self.rules.placeholders[0]).map(|it| it.1);
        let whole = Some(part.value).filter(|_| part.bits == analyses.env.word_bits);
        value.into_iter().filter(|_| value != whole).chain(whole).for_each(|value| _ = self.remember(value, name));
        Some((name, whole.or(value)?))
    }

    fn load(
        &mut self,
        analyses: &mut Analyses,
        (address, bytes, memory): (Value, u8, Memory),
        depth: u8,
    ) -> Option<Name> {
        if let Some(offset) = self.frame_offset(analyses, address) {
            return Some(self.use_frame(FrameUse::Load(bytes, memory), offset, false));
        }
        let (env, graph, [to, base]) =
            (analyses.env, &mut analyses.values.graph, [0, 2].map(|it| self.rules.placeholders[it]));
        let near =
            self.holders.iter().filter_map(|it| graph.distance(address, it.value)).min_by_key(|it| it.unsigned_abs());
        let offset = near.unwrap_or(graph.linear(address).constant);
        let (start, op) =
            (graph.offset(address, offset.wrapping_neg()), env.backend.load(env, to, base, offset, bytes)?);
        let known = vec![(base, self.select(analyses, start, depth)?)];
        Some(self.instantiate(env, &Form { ops: vec![Op { memory, ..op }], cycles: 0.0, flags: Units::NONE }, known))
    }
}
