//! Translates a flattened trip into a kernel.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_isa::{Condition, Operation, Unit, Units, Value};

use super::{
    VectorUnit,
    body::{Body, Masked, Registers, flatten},
    counts::{assume_several_trips, checked_count, least_of_counts},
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
        Analyses,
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
    /// What the registers that are written, other than flags, hold at the end of a trip, or in a search at its start.
    pub ends: Vec<(Unit, Value)>,
}

impl Translation {
    /// Only a loop that `is_peeled` may leave early.
    pub fn of(
        analyses: &mut Analyses,
        id: LoopId,
        inner: Option<Inner>,
        is_peeled: bool,
        unit: &dyn VectorUnit,
    ) -> Result<Self, Reason> {
        let (env, header) = (analyses.env, analyses.loops[id].header);
        let preheader = analyses.loops[id].preheader.ok_or(Reason::SeveralEntries)?;
        let guards = analyses.facts_in(preheader);
        let (mut facts, mut counted) = (guards.clone(), Vec::new());
        let (mut count, mut premises) = match analyses.twin_exits(id, &facts) {
            _ if is_peeled => least_of_counts(analyses, id, unit, &mut facts, &mut counted)?,
            Some(count) => (count, Vec::new()),
            None if has_several_exits(analyses, id) => return Err(Reason::EarlyExit),
            None => checked_count(analyses, id, &mut facts)?,
        };
        if !is_selected_in(analyses, preheader, count.trips) {
            premises.extend(assume_several_trips(&mut analyses.values.graph, &mut count, &mut facts));
        }
        let spelled_trips = count.trips;
        count.trips = analyses.without_whole_period(id, count.trips);
        let body = flatten(analyses, id, inner.as_ref().map(|inner| &inner.step), unit)?;
        let mut kernel = Kernel::new(analyses, id, facts, count.trips);
        kernel.checks.extend(premises.iter().chain(&body.premises));
        let is_endless = is_peeled && counted.is_empty();
        let last = if is_endless { kernel.index } else { analyses.values.graph.offset(count.trips, -1) };
        let mut translator = Translator { kernel: &mut kernel, body: &body, last, known: HashMap::new() };
        let (live, written) = (analyses.liveness.live_in(header), body.end.units());
        let others = translator.find_inductions(analyses, (live & written) - env.convention.sticky);
        inner.map(|inner| translator.adopt(analyses, inner, &others)).transpose()?;
        let start = |&(unit, phi): &(Unit, Value)| {
            let start = analyses.values.at_end(preheader, unit);
            translator.narrow_carried(analyses, unit, phi, start)
        };
        let starts: Vec<Value> = others.iter().map(start).collect();
        translator.translate_accesses(analyses)?;
        is_peeled.then(|| translator.adopt_tests(analyses, &counted)).transpose()?;
        let unchanged = Registers::default();
        let resumed = if translator.kernel.tests.is_some() { &unchanged } else { &body.end };
        let mut read = |analyses: &mut Analyses, registers: &Registers, unit| {
            let value = registers.read(analyses, header.at(0), unit);
            translator.translate(analyses, value)
        };
        let carried: Vec<Carried> = others
            .iter()
            .zip(starts)
            .map(|(&(unit, phi), start)| Carried { unit, phi, start, next: read(analyses, &body.end, unit) })
            .collect();
        let ends = (written - env.convention.flags).iter().map(|unit| (unit, read(analyses, resumed, unit))).collect();
        translator.adopt_float_work(analyses, &body.float_work);
        Ok(Self { kernel, count, spelled_trips, preheader, facts: guards, premises, carried, written, ends })
    }

    /// Whether the counted exit is the last thing in a trip.
    pub fn is_bottom_tested(&self, analyses: &Analyses) -> bool {
        let shape = &analyses.loops[self.kernel.id];
        let leaves = |&latch: &BlockId| {
            analyses.function[latch].successors().any(|next| !analyses.loops.contains(self.kernel.id, next))
        };
        self.count.stay == shape.header && (shape.latches == [self.count.exit] || shape.latches.iter().all(leaves))
    }
}

/// Whether a block leaves a selection in a register. What it has chosen from may be gone by then.
fn is_selected_in(analyses: &mut Analyses, block: BlockId, value: Value) -> bool {
    let written: Units = analyses.function[block].ops.iter().map(|op| op.writes()).collect();
    matches!(analyses.values.graph[value], Node::Apply(Operation::Select, _))
        && (written & analyses.env.convention.general).iter().any(|unit| analyses.values.at_end(block, unit) == value)
}

fn has_several_exits(analyses: &Analyses, id: LoopId) -> bool {
    let returns = analyses.loops.blocks(id).iter().filter(|&&block| analyses.function[block].leave != Leave::Never);
    analyses.loops.exits(analyses.function, id).len() + returns.count() > 1
}

/// Translates the values of a flattened body into a kernel's.
pub struct Translator<'k> {
    pub kernel: &'k mut Kernel,
    pub body: &'k Body,
    /// The number of the last trip, or without a count the trip's own.
    pub last: Value,
    /// What each register holds when a trip starts, and every value translated so far.
    pub known: HashMap<Value, Value>,
}

impl Translator<'_> {
    /// Expresses the loop's inductions by the trip's number, and gives the other registers that it carries.
    pub fn find_inductions(&mut self, analyses: &mut Analyses, carried: Units) -> Vec<(Unit, Value)> {
        let (id, mut others) = (self.kernel.id, Vec::new());
        for unit in carried.iter() {
            let phi = analyses.values.before(analyses.loops[id].header.at(0), unit);
            let wraps = self.body.end.get(unit).and_then(|next| extension(&analyses.values.graph, next));
            let induction = analyses.recurrence(id, phi).and_then(|recurrence| {
                let graph = &mut analyses.values.graph;
                let moved = graph.apply(Operation::Multiply, &[self.kernel.index, recurrence.step]);
                let value = graph.add(recurrence.start, moved);
                if recurrence.bits == graph.bits {
                    return Some(value);
                }
                // Only the low bits of the first value need be those of an extension, if nothing reads the others.
                let (_, bits, signed) = wraps.filter(|&(_, bits, _)| bits == recurrence.bits)?;
                let (start, extended) =
                    (graph.extend(recurrence.start, bits, signed), graph.extend(value, bits, signed));
                if start != recurrence.start && self.reads_high_bits(analyses, phi, bits, signed) {
                    let check = self.steers(analyses, phi).then_some((Condition::Eq, start, recurrence.start))?;
                    self.kernel.checks.push(check);
                }
                Some(self.kernel.facts.refine(&mut analyses.values.graph, extended))
            });
            match induction.or_else(|| self.through_inner_loop(analyses, unit, phi)) {
                Some(value) => _ = self.known.insert(phi, value),
                None => others.push((unit, phi)),
            }
        }
        others
    }

    /// The value of an induction that an inner loop steps, such as a pointer that runs on from row to row.
    fn through_inner_loop(&self, analyses: &mut Analyses, unit: Unit, phi: Value) -> Option<Value> {
        let shape = Some(&analyses.loops[self.kernel.id]).filter(|shape| shape.height > 0)?;
        analyses.env.convention.general.contains(unit).then_some(())?;
        let step = analyses.values.graph.subtract(self.body.end.get(unit)?, phi);
        analyses.is_invariant(self.kernel.id, step).then_some(())?;
        let start = analyses.values.at_end(shape.preheader?, unit);
        let moved = analyses.values.graph.apply(Operation::Multiply, &[self.kernel.index, step]);
        Some(analyses.values.graph.add(start, moved))
    }

    /// Whether a trip could tell what a register starts with from the extension of its low `bits`.
    pub fn reads_high_bits(&self, analyses: &mut Analyses, phi: Value, bits: u8, signed: bool) -> bool {
        let id = self.kernel.id;
        let exits = analyses.loops.exits(analyses.function, id).into_iter().map(|(_, to)| to);
        let leaves = analyses.loops.blocks(id).iter().map(|&block| leaving(analyses.function, block));
        let live: Units =
            exits.chain([analyses.loops[id].header]).map(|to| analyses.liveness.live_in(to)).chain(leaves).collect();
        let mut seen: Vec<Value> = live.iter().filter_map(|unit| self.body.end.get(unit)).collect();
        for Masked { access, mask, .. } in &self.body.accesses {
            let stored = access.value.filter(|_| access.is_store);
            seen.extend([access.address, *mask]);
            seen.extend(stored.map(|value| analyses.values.graph.extend(value, access.bytes * 8, false)));
        }
        // An inner loop's values are not among these.
        let narrow = analyses.values.graph.extend(phi, bits, signed);
        analyses.loops[id].height > 0
            || self.steers(analyses, phi)
            || seen.into_iter().any(|value| {
                self.kernel.substitute(analyses, value, &[(phi, narrow)])
                    != self.kernel.substitute(analyses, value, &[])
            })
    }

    /// Whether an address or an exit of the scalar loop depends on a value, so that a check on it shows nothing new.
    pub fn steers(&self, analyses: &mut Analyses, value: Value) -> bool {
        let (function, id) = (analyses.function, self.kernel.id);
        let mut seen = Vec::new();
        for &block in analyses.loops.blocks(id) {
            seen.extend(analyses.values.condition(block).filter(|_| function[block].ends_in_branch()));
            for (at, _) in function.positions(block) {
                seen.extend(analyses.values.accesses(at).iter().map(|access| access.address));
            }
        }
        seen.into_iter().any(|seen| analyses.values.graph.search(seen, &|node| node == value).is_some())
    }

    pub fn translate(&mut self, analyses: &mut Analyses, value: Value) -> Value {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let node = analyses.values.graph[value].clone();
        let result = match node {
            _ if analyses.is_invariant(self.kernel.id, value) => value,
            Node::Load(..) => self.translate_load(analyses, value),
            // An inner loop's load is a leaf already.
            _ if let Some((address, mask, bytes)) = as_load(&analyses.values.graph, value) => {
                let (address, mask) = (self.address(analyses, address), self.translate(analyses, mask));
                let is_steady = analyses.is_invariant(self.kernel.id, address)
                    && analyses.values.graph.as_constant(mask) == Some(1);
                if is_steady {
                    self.kernel.hoist(analyses, address, bytes)
                } else {
                    self.kernel.load(analyses, address, mask, bytes)
                }
            }
            _ => {
                let inputs: Vec<Value> = node.inputs().map(|input| self.translate(analyses, input)).collect();
                let graph = &mut analyses.values.graph;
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

    pub fn adopt_float_work(&mut self, analyses: &mut Analyses, work: &[(At, Value)]) {
        for &(at, value) in work {
            let value = self.translate(analyses, value);
            self.kernel.float_work.push((at, value));
        }
    }

    fn translate_load(&mut self, analyses: &mut Analyses, value: Value) -> Value {
        let accesses = &self.body.accesses;
        let Some(position) =
            accesses.iter().position(|masked| !masked.access.is_store && masked.access.value == Some(value))
        else {
            return value;
        };
        let Masked { access, mask, .. } = accesses[position];
        let same_place = |other: &&Masked| (other.access.address, other.access.bytes) == (access.address, access.bytes);
        let always = analyses.values.graph.constant(1);
        let may_meet = |other: &&Masked| {
            let [one, another] = [accesses[position], **other].map(|it| analyses.function[it.at].memory.origin());
            let places = [access, other.access].map(|it| (it.address, it.bytes));
            !(one.is_apart_from(another) || are_disjoint(&analyses.values.graph, places[0], places[1]))
        };
        // An inner loop may store too.
        let since = if position < self.body.before_inner { 0 } else { self.body.before_inner };
        let last_store = accesses[since..position].iter().filter(|other| other.access.is_store).rfind(may_meet);
        if let Some(stored) = last_store
            .filter(same_place)
            .filter(|store| [always, mask].contains(&store.mask))
            .and_then(|store| store.access.value)
        {
            let stored = self.translate(analyses, stored);
            return analyses.values.graph.extend(stored, access.bytes * 8, false);
        }
        // What some other access touches on every trip is safe to read on every trip.
        let mask = if accesses.iter().filter(same_place).any(|other| other.mask == always) {
            always
        } else {
            self.translate(analyses, mask)
        };
        let address = self.address(analyses, access.address);
        self.kernel.load(analyses, address, mask, access.bytes)
    }

    /// An address, on the condition that the narrow indices in it do not wrap.
    pub fn address(&mut self, analyses: &mut Analyses, address: Value) -> Value {
        let mut address = self.translate(analyses, address);
        for (term, multiple) in analyses.values.graph.linear(address).terms {
            if let Some((inner, bits @ 32.., signed)) = extension(&analyses.values.graph, term)
                && let Some((start, step @ (..=-1 | 1..))) = self.kernel.affine(analyses, inner)
            {
                let graph = &mut analyses.values.graph;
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

    /// Puts the trip's own accesses around those of its inner loop.
    pub fn translate_accesses(&mut self, analyses: &mut Analyses) -> Result<(), Reason> {
        let (mut inner, (before, after)) =
            (core::mem::take(&mut self.kernel.accesses), self.body.accesses.split_at(self.body.before_inner));
        self.append_accesses(analyses, before)?;
        self.kernel.accesses.append(&mut inner);
        self.append_accesses(analyses, after)
    }

    fn append_accesses(&mut self, analyses: &mut Analyses, accesses: &[Masked]) -> Result<(), Reason> {
        for &Masked { at, access, mask } in accesses {
            let op = &analyses.function[at];
            let raw = access.value.ok_or_else(|| Reason::NoLaneForm(analyses.env.text(op)))?;
            let mut value = self.translate(analyses, raw);
            let (address, mask) = match as_load(&analyses.values.graph, value).filter(|_| !access.is_store) {
                _ if access.is_store => {
                    let mask = self.translate(analyses, mask);
                    if let Node::Apply(Operation::Select, [condition, chosen, _]) = analyses.values.graph[value]
                        && condition == mask
                    {
                        value = chosen;
                    }
                    let (graph, bits) = (&mut analyses.values.graph, access.bytes * 8);
                    let stored = graph.narrowed(value, bits);
                    value =
                        extremum(graph, value, bits).or_else(|| clamp_by_sign(graph, stored, bits)).unwrap_or(value);
                    (self.address(analyses, access.address), mask)
                }
                _ if analyses.is_invariant(self.kernel.id, raw) => {
                    self.kernel.hoisted.push(raw);
                    (access.address, mask)
                }
                Some((address, mask, _)) => (address, mask),
                // The load reads what this trip has just stored.
                None => continue,
            };
            let must_be_aligned =
                op.touches().meets(analyses.env.convention.vector) && analyses.env.backend.floats_must_be_aligned();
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
