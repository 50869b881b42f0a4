//! Translates a flattened trip into a kernel.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_isa::{Condition, Operation, Unit, Units, Value};

use super::{
    VectorUnit,
    body::{Body, Masked, flatten},
    counts::checked_count,
    kernel::{Access, Check, Kernel},
    leaf::as_load,
    nest::Inner,
    reduction::Carried,
    selections::{clamp_by_sign, extended_extremum},
    stores::are_disjoint,
};
use crate::{
    Reason,
    analysis::{
        Study,
        facts::{Facts, extension},
        graph::Node,
        idioms::{extremum, recognize},
        liveness::leaving,
        loops::LoopId,
        trips::TripCount,
    },
    function::{At, BlockId, Leave},
};

/// A loop's kernel, before the registers that it carries are classified.
pub struct Translation {
    pub kernel: Kernel,
    pub count: TripCount,
    /// The count as the code before the loop may have computed it, which is the same unless the loop is endless.
    pub spelled_trips: Value,
    pub preheader: BlockId,
    /// What holds in the preheader.
    pub facts: Facts,
    /// Checks that the kernel's facts take for granted, so that those cannot be used to drop them.
    pub premises: Vec<Check>,
    pub carried: Vec<Carried>,
    pub written: Units,
    /// What the registers that are written, other than flags, hold at the end of a trip.
    pub ends: Vec<(Unit, Value)>,
}

impl Translation {
    pub fn of(study: &mut Study, id: LoopId, inner: Option<Inner>, unit: &dyn VectorUnit) -> Result<Self, Reason> {
        let (env, header) = (study.env, study.loops[id].header);
        let preheader = study.loops[id].preheader.ok_or(Reason::SeveralEntries)?;
        let guards = study.facts_in(preheader);
        let mut facts = guards.clone();
        let (mut count, mut premises) = match study.twin_exits(id, &facts) {
            Some(count) => (count, Vec::new()),
            None if has_several_exits(study, id) => return Err(Reason::EarlyExit),
            None => checked_count(study, id, &mut facts)?,
        };
        // A loop that may stop after one trip whatever its limit does so in scalar code.
        if let Node::Apply(Operation::Select, [condition, many, one]) = study.values.graph[count.trips]
            && let Some(holds) = [one, many].iter().position(|&side| study.values.graph.as_constant(side) == Some(1))
        {
            let (graph, trips) = (&mut study.values.graph, [many, one][holds]);
            let check @ (relation, a, b) = match graph.relation(condition, holds == 0) {
                (Condition::Hi, a, b) if a == trips && graph.as_constant(b) == Some(1) => {
                    (Condition::Ne, a, graph.constant(0))
                }
                check => check,
            };
            premises.extend((facts.decide(graph, relation, a, b) != Some(true)).then_some(check));
            facts.assume(graph, relation, a, b);
            count.trips = facts.refine(graph, trips);
        }
        let spelled_trips = count.trips;
        count.trips = study.without_whole_period(id, count.trips);
        let body = flatten(study, id, inner.as_ref().map(|inner| &inner.step), unit)?;
        let mut kernel = Kernel::new(study, id, facts, count.trips);
        kernel.checks.extend(premises.iter().chain(&body.premises));
        let last = study.values.graph.offset(count.trips, -1);
        let mut translator = Translator { kernel: &mut kernel, body: &body, last, known: HashMap::new() };
        let (live, written) = (study.liveness.live_in(header), body.end.units());
        let others = translator.find_inductions(study, (live & written) - env.convention.sticky);
        inner.map(|inner| translator.adopt(study, inner, &others)).transpose()?;
        let start = |&(unit, phi): &(Unit, Value)| {
            let start = study.values.at_end(preheader, unit);
            translator.narrow_carried(study, unit, phi, start)
        };
        let starts: Vec<Value> = others.iter().map(start).collect();
        translator.translate_accesses(study)?;
        let mut end = |study: &mut Study, unit| {
            let value = body.end.read(study, header.at(0), unit);
            translator.translate(study, value)
        };
        let carried: Vec<Carried> = others
            .iter()
            .zip(starts)
            .map(|(&(unit, phi), start)| Carried { unit, phi, start, next: end(study, unit) })
            .collect();
        let ends = (written - env.convention.flags).iter().map(|unit| (unit, end(study, unit))).collect();
        translator.adopt_float_work(study, &body.float_work);
        Ok(Self { kernel, count, spelled_trips, preheader, facts: guards, premises, carried, written, ends })
    }

    /// Whether the counted exit is the last thing in a trip.
    pub fn is_bottom_tested(&self, study: &Study) -> bool {
        let shape = &study.loops[self.kernel.id];
        let leaves = |&latch: &BlockId| {
            study.function[latch].successors().any(|next| !study.loops.contains(self.kernel.id, next))
        };
        self.count.stay == shape.header && (shape.latches == [self.count.exit] || shape.latches.iter().all(leaves))
    }
}

fn has_several_exits(study: &Study, id: LoopId) -> bool {
    let returns = study.loops.blocks(id).iter().filter(|&&block| study.function[block].leave != Leave::Never);
    study.loops.exits(study.function, id).len() + returns.count() > 1
}

/// Translates the values of a flattened body into a kernel's.
pub struct Translator<'k> {
    pub kernel: &'k mut Kernel,
    pub body: &'k Body,
    /// The number of the last trip.
    pub last: Value,
    /// What each register holds when a trip starts, and every value translated so far.
    pub known: HashMap<Value, Value>,
}

impl Translator<'_> {
    /// Expresses the loop's inductions by the trip's number, and gives the other registers that it carries.
    pub fn find_inductions(&mut self, study: &mut Study, carried: Units) -> Vec<(Unit, Value)> {
        let (id, mut others) = (self.kernel.id, Vec::new());
        for unit in carried.iter() {
            let phi = study.values.before(study.loops[id].header.at(0), unit);
            let wraps = self.body.end.get(unit).and_then(|next| extension(&study.values.graph, next));
            let induction = study.recurrence(id, phi).and_then(|recurrence| {
                let graph = &mut study.values.graph;
                let moved = graph.apply(Operation::Multiply, &[self.kernel.index, recurrence.step]);
                let value = graph.add(recurrence.start, moved);
                if recurrence.bits == graph.bits {
                    return Some(value);
                }
                // Only the low bits of the first value need be those of an extension, if nothing reads the others.
                let (_, bits, signed) = wraps.filter(|&(_, bits, _)| bits == recurrence.bits)?;
                let (start, extended) =
                    (graph.extend(recurrence.start, bits, signed), graph.extend(value, bits, signed));
                if start != recurrence.start && self.reads_high_bits(study, phi, bits, signed) {
                    let check = self.steers(study, phi).then_some((Condition::Eq, start, recurrence.start))?;
                    self.kernel.checks.push(check);
                }
                Some(self.kernel.facts.refine(&mut study.values.graph, extended))
            });
            match induction {
                Some(value) => _ = self.known.insert(phi, value),
                None => others.push((unit, phi)),
            }
        }
        others
    }

    /// Whether a trip could tell what a register starts with from the extension of its low `bits`.
    pub fn reads_high_bits(&self, study: &mut Study, phi: Value, bits: u8, signed: bool) -> bool {
        let id = self.kernel.id;
        let exits = study.loops.exits(study.function, id).into_iter().map(|(_, to)| to);
        let leaves = study.loops.blocks(id).iter().map(|&block| leaving(study.function, block));
        let live: Units =
            exits.chain([study.loops[id].header]).map(|to| study.liveness.live_in(to)).chain(leaves).collect();
        let mut seen: Vec<Value> = live.iter().filter_map(|unit| self.body.end.get(unit)).collect();
        for Masked { access, mask, .. } in &self.body.accesses {
            let stored = access.value.filter(|_| access.is_store);
            seen.extend([access.address, *mask]);
            seen.extend(stored.map(|value| study.values.graph.extend(value, access.bytes * 8, false)));
        }
        // An inner loop's values are not among these.
        let narrow = study.values.graph.extend(phi, bits, signed);
        study.loops[id].height > 0
            || self.steers(study, phi)
            || seen.into_iter().any(|value| {
                self.kernel.substitute(study, value, &[(phi, narrow)]) != self.kernel.substitute(study, value, &[])
            })
    }

    /// Whether an address or an exit of the scalar loop depends on a value, so that a check on it shows nothing new.
    pub fn steers(&self, study: &mut Study, value: Value) -> bool {
        let (function, id) = (study.function, self.kernel.id);
        let mut seen = Vec::new();
        for &block in study.loops.blocks(id) {
            seen.extend(study.values.condition(block).filter(|_| function[block].ends_in_branch()));
            for (at, _) in function.positions(block) {
                seen.extend(study.values.accesses(at).iter().map(|access| access.address));
            }
        }
        seen.into_iter().any(|seen| study.values.graph.search(seen, &|node| node == value).is_some())
    }

    pub fn translate(&mut self, study: &mut Study, value: Value) -> Value {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let node = study.values.graph[value].clone();
        let result = match node {
            _ if study.is_invariant(self.kernel.id, value) => value,
            Node::Load(..) => self.translate_load(study, value),
            // An inner loop's load is a leaf already.
            _ if let Some((address, mask, bytes)) = as_load(&study.values.graph, value) => {
                let (address, mask) = (self.address(study, address), self.translate(study, mask));
                let is_steady =
                    study.is_invariant(self.kernel.id, address) && study.values.graph.as_constant(mask) == Some(1);
                if is_steady {
                    self.kernel.hoist(study, address, bytes)
                } else {
                    self.kernel.load(study, address, mask, bytes)
                }
            }
            _ => {
                let inputs: Vec<Value> = node.inputs().map(|input| self.translate(study, input)).collect();
                let graph = &mut study.values.graph;
                let rebuilt = graph.with_inputs(value, &inputs);
                let rebuilt = if extension(graph, rebuilt).is_some() {
                    self.kernel.facts.refine(graph, rebuilt)
                } else {
                    rebuilt
                };
                let recognized = recognize(graph, rebuilt);
                extended_extremum(graph, recognized)
                    .or_else(|| clamp_by_sign(graph, recognized, graph.bits))
                    .unwrap_or(recognized)
            }
        };
        self.known.insert(value, result);
        result
    }

    pub fn adopt_float_work(&mut self, study: &mut Study, work: &[(At, Value)]) {
        for &(at, value) in work {
            let value = self.translate(study, value);
            self.kernel.float_work.push((at, value));
        }
    }

    fn translate_load(&mut self, study: &mut Study, value: Value) -> Value {
        let accesses = &self.body.accesses;
        let Some(position) =
            accesses.iter().position(|masked| !masked.access.is_store && masked.access.value == Some(value))
        else {
            return value;
        };
        let Masked { access, mask, .. } = accesses[position];
        let same_place = |other: &&Masked| (other.access.address, other.access.bytes) == (access.address, access.bytes);
        let always = study.values.graph.constant(1);
        let may_meet = |other: &&Masked| {
            let [one, another] = [accesses[position], **other].map(|it| study.function[it.at].memory.origin());
            let places = [access, other.access].map(|it| (it.address, it.bytes));
            !(one.is_apart_from(another) || are_disjoint(&study.values.graph, places[0], places[1]))
        };
        let last_store = accesses[..position].iter().filter(|other| other.access.is_store).rfind(may_meet);
        if let Some(stored) = last_store
            .filter(same_place)
            .filter(|store| [always, mask].contains(&store.mask))
            .and_then(|store| store.access.value)
        {
            let stored = self.translate(study, stored);
            return study.values.graph.extend(stored, access.bytes * 8, false);
        }
        // What some other access touches on every trip is safe to read on every trip.
        let mask = if accesses.iter().filter(same_place).any(|other| other.mask == always) {
            always
        } else {
            self.translate(study, mask)
        };
        let address = self.address(study, access.address);
        self.kernel.load(study, address, mask, access.bytes)
    }

    /// An address, on the condition that the narrow indices in it do not wrap.
    fn address(&mut self, study: &mut Study, address: Value) -> Value {
        let mut address = self.translate(study, address);
        for (term, multiple) in study.values.graph.linear(address).terms {
            if let Some((inner, bits @ 32.., signed)) = extension(&study.values.graph, term)
                && let Some((start, step @ (..=-1 | 1..))) = self.kernel.affine(study, inner)
            {
                let graph = &mut study.values.graph;
                let start = graph.extend(start, bits, signed);
                let [widened, last] = [self.kernel.index, self.last].map(|trip| {
                    let moved = graph.scale(trip, step);
                    graph.add(start, moved)
                });
                self.kernel.checks.push((Condition::Eq, graph.extend(last, bits, signed), last));
                let change = graph.subtract(widened, term);
                let change = graph.scale(change, multiple);
                address = graph.add(address, change);
            }
        }
        address
    }

    pub fn translate_accesses(&mut self, study: &mut Study) -> Result<(), Reason> {
        for &Masked { at, access, mask } in &self.body.accesses {
            let op = &study.function[at];
            let raw = access.value.ok_or_else(|| Reason::NoLaneForm(study.env.text(op)))?;
            let mut value = self.translate(study, raw);
            let (address, mask) = match as_load(&study.values.graph, value).filter(|_| !access.is_store) {
                _ if access.is_store => {
                    let mask = self.translate(study, mask);
                    if let Node::Apply(Operation::Select, [condition, chosen, _]) = study.values.graph[value]
                        && condition == mask
                    {
                        value = chosen;
                    }
                    let (graph, bits) = (&mut study.values.graph, access.bytes * 8);
                    let stored = graph.narrowed(value, bits);
                    value =
                        extremum(graph, value, bits).or_else(|| clamp_by_sign(graph, stored, bits)).unwrap_or(value);
                    (self.address(study, access.address), mask)
                }
                _ if study.is_invariant(self.kernel.id, raw) => {
                    self.kernel.hoisted.push(raw);
                    (access.address, mask)
                }
                Some((address, mask, _)) => (address, mask),
                // The load reads what this trip has just stored.
                None => continue,
            };
            let must_be_aligned =
                op.touches().meets(study.env.convention.vector) && study.env.backend.floats_must_be_aligned();
            self.kernel.accesses.push(Access {
                address,
                bytes: access.bytes,
                mask,
                value,
                is_store: access.is_store,
                must_be_aligned,
                memory: op.memory,
            });
        }
        Ok(())
    }
}
