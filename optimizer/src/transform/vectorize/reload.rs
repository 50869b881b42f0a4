//! Values that the scalar loop keeps in registers, and that the vector loop may as well load.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_facts::Origin;
use lathe_isa::{Operation, Value};

use super::{
    kernel::{Access, Kernel},
    leaf::as_load,
    reduction::Carried,
    search::Tests,
    translate::Translation,
};
use crate::{
    analysis::{
        Analyses,
        facts::extension,
        graph::{Graph, Node},
    },
    function::{At, BlockId},
    machine::op::Op,
};

/// How many blocks before the loop a first value may have been loaded in.
const REACH: usize = 3;

impl Translation {
    /// Undoes predictive commoning: a register that holds what the last trip loaded becomes a load of that.
    pub fn reload_delayed(&mut self, analyses: &mut Analyses) {
        while let Some((index, access, value)) = self
            .carried
            .iter()
            .enumerate()
            .find_map(|(index, it)| self.earlier_load(analyses, it).map(|found| (index, found.0, found.1)))
        {
            let (kernel, pair) = (&mut self.kernel, [(self.carried.remove(index).phi, value)]);
            let mut accesses = core::mem::take(&mut kernel.accesses);
            let fields = accesses.iter_mut().flat_map(|it| [&mut it.address, &mut it.mask, &mut it.value]);
            let nexts = self.carried.iter_mut().map(|it| &mut it.next).chain(self.ends.iter_mut().map(|it| &mut it.1));
            let mut float_work = core::mem::take(&mut kernel.float_work);
            let mut tests = kernel.tests.take();
            let values = fields.chain(nexts).chain(float_work.iter_mut().map(|it| &mut it.1));
            tests.iter_mut().for_each(|tests| tests.loads.push((access.value, 0)));
            let values = values.chain(tests.iter_mut().flat_map(Tests::values));
            values.for_each(|value| *value = kernel.substitute(analyses, *value, &pair));
            (kernel.float_work, kernel.tests) = (float_work, tests);
            accesses.splice(
                ..0,
                (!accesses.iter().any(|known| !known.is_store && known.value == access.value)).then_some(access),
            );
            kernel.accesses = accesses;
        }
    }

    /// The load that gives what a register holds on every trip, the first too, and the register's value in terms of it.
    fn earlier_load(&self, analyses: &mut Analyses, register: &Carried) -> Option<(Access, Value)> {
        let kernel = &self.kernel;
        let leaf = loaded(analyses, register.next).filter(|_| kernel.nest.is_none())?;
        let access = kernel.unchanging_load(analyses, leaf)?;
        let (start, step) = kernel.affine(analyses, access.address)?;
        let first = unconverted(analyses, register.start);
        let Node::Load(at, address, bytes) = analyses.values.graph[first] else { return None };
        let is_alike = analyses.values.graph.distance(start, address) == Some(step)
            && bytes == access.bytes
            && kernel.substitute(analyses, register.next, &[(leaf, first)]) == register.start;
        (is_alike && is_fresh(analyses, at, self.preheader)).then_some(())?;
        let address = analyses.values.graph.offset(access.address, -step);
        let value = kernel.load(analyses, address, access.mask, bytes);
        Some((Access { address, value, ..access }, kernel.substitute(analyses, register.next, &[(leaf, value)])))
    }
}

/// What a value extends or takes for a float, or else itself.
fn unconverted(analyses: &Analyses, value: Value) -> Value {
    let graph = &analyses.values.graph;
    match graph[value] {
        Node::Apply(Operation::FloatFromBits(_), [bits, ..]) => bits,
        _ => extension(graph, value).map_or(value, |(inner, ..)| inner),
    }
}

/// The leaf of the load that a value is.
fn loaded(analyses: &Analyses, value: Value) -> Option<Value> {
    Some(unconverted(analyses, value)).filter(|&leaf| as_load(&analyses.values.graph, leaf).is_some())
}

/// Whether memory at the end of `preheader` is sure to hold what the instruction at `at` loaded.
fn is_fresh(analyses: &Analyses, at: At, preheader: BlockId) -> bool {
    let (load, pointer) = (&analyses.function[at], analyses.env.convention.stack_pointer);
    // No pointer reaches a frame whose address is never taken.
    let is_private = |op: &Op| {
        analyses.function.fixed_frame.is_none() && op.reads.contains(pointer) && !load.reads.contains(pointer)
    };
    let is_harmless = |op: &Op| {
        !op.is_call()
            && !op.effects.pinned
            && (!op.effects.stores || op.memory.origin() == Origin::Spill || is_private(op))
    };
    for block in core::iter::successors(Some(preheader), |&block| analyses.cfg.sole_predecessor(block)).take(REACH) {
        let later = &analyses.function[block].ops[if block == at.block { at.index as usize } else { 0 }..];
        if analyses.function[block].has_barrier || !later.iter().all(is_harmless) {
            return false;
        }
        if block == at.block {
            return load.memory.is_ordinary() && load.memory.origin() != Origin::Spill;
        }
    }
    false
}

impl Kernel {
    /// The access of a load that every trip makes, if nothing that the loop stores can change what it finds.
    fn unchanging_load(&self, analyses: &Analyses, leaf: Value) -> Option<Access> {
        let mut alike = self.accesses.iter().filter(|access| !access.is_store && access.value == leaf);
        let is_apart = |load: &Access| {
            // A check keeps a deferred store away from all that the loop loads.
            let mut stores = self.accesses.iter().filter(|it| it.is_store && !self.is_deferred(analyses, it));
            stores.all(|it| it.memory.origin().is_apart_from(load.memory.origin()))
        };
        alike.find(|load| analyses.values.graph.as_constant(load.mask) == Some(1) && is_apart(load)).copied()
    }

    /// Whether a value is a load that could be made before the loop, once the trip's number is known.
    pub fn is_loadable(&self, analyses: &mut Analyses, value: Value) -> bool {
        let leaf = loaded(analyses, value)
            .filter(|_| !matches!(analyses.values.graph[value], Node::Apply(Operation::FloatFromBits(_), _)));
        leaf.and_then(|leaf| self.unchanging_load(analyses, leaf))
            .is_some_and(|load| self.affine(analyses, load.address).is_some())
    }

    /// The same for any value that is made of such loads, if checks keep the loop's stores away from them.
    pub fn is_loadable_with_checks(&self, analyses: &mut Analyses, value: Value, trip: Value) -> bool {
        let is_certain = |analyses: &mut Analyses, leaf: Value| {
            as_load(&analyses.values.graph, leaf).is_none_or(|(address, mask, _)| {
                analyses.values.graph.as_constant(mask) == Some(1) && self.affine(analyses, address).is_some()
            })
        };
        let mut are_certain = true;
        self.transform(analyses, value, &mut HashMap::new(), &mut |analyses, node| {
            are_certain &= is_certain(analyses, node);
            None
        });
        let fixed = self.substitute(analyses, value, &[(self.index, trip)]);
        let hoisted = self.with_hoisted_loads(analyses, fixed, &mut Vec::new());
        let is_float = |graph: &Graph, node| matches!(graph[node], Node::Apply(it, _) if it.may_raise() || matches!(it, Operation::FloatFromBits(_)));
        are_certain
            && self.nest.is_none()
            && analyses.is_invariant(self.id, hoisted)
            && !self.any(analyses, value, &is_float)
    }

    /// The value of a load from an address that is the same on every trip.
    pub fn hoist(&self, analyses: &mut Analyses, address: Value, bytes: u8) -> Value {
        let (at, home) = (analyses.loops[self.id].header.at(0), analyses.values.graph.ranked_home(address));
        analyses.values.graph.leaf(Node::Load(at, address, bytes), home, bytes * 8)
    }

    /// A value whose loads are made before the loop. Adds them to `loads`.
    pub fn with_hoisted_loads(&self, analyses: &mut Analyses, value: Value, loads: &mut Vec<Value>) -> Value {
        self.transform(analyses, value, &mut HashMap::new(), &mut |analyses, node| {
            let (address, _, bytes) = as_load(&analyses.values.graph, node)?;
            Some(*loads.push_mut(self.hoist(analyses, address, bytes)))
        })
    }
}
