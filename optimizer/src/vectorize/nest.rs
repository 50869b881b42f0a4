//! The inner loop of an outer loop that is vectorized.
//!
//! Each lane runs the inner loop for one outer trip, and all run it in step. So its count must be the same on every
//! outer trip, but it may carry any recurrence, and nothing that it computes is reordered.

use alloc::vec::Vec;

use lathe_isa::{Unit, Value};

use super::{
    VectorUnit,
    body::Step,
    kernel::{Access, Kernel},
    leaf::{Leaf, as_load},
    reduction::Carried,
    translate::{Translation, Translator},
};
use crate::{
    Reason,
    analysis::{
        Study,
        facts::extension,
        graph::{NO_INPUT, Node},
        loops::LoopId,
    },
    passes::prepare::ops,
};

/// The count that an inner loop is costed at, if its bounds allow.
const LIKELY_TRIPS: i128 = 16;

/// An inner loop of a constant count is unrolled, up to this many trips and instructions.
const MAX_UNROLLED_TRIPS: i64 = 8;
const MAX_UNROLLED_OPS: i64 = 128;

/// A value that passes from one inner trip to the next.
#[derive(Clone, Copy)]
pub struct Thread {
    /// The leaves for its value at the start of an inner trip, and after the last.
    pub leaf: Value,
    pub outcome: Value,
    pub start: Value,
    pub next: Value,
}

pub struct Nest {
    pub trips: Value,
    pub likely_trips: i64,
    /// The number of an inner trip, from zero.
    pub index: Value,
    pub threads: Vec<Thread>,
}

/// An inner loop in terms of what the outer loop's registers hold.
pub struct Inner {
    pub step: Step,
    pub likely_trips: i64,
    /// Nothing, if it has been unrolled.
    nest: Option<Nest>,
    kernel: Kernel,
}

impl Inner {
    pub fn of(study: &mut Study, id: LoopId, unit: &dyn VectorUnit) -> Result<Self, Reason> {
        let inner = Translation::of(study, id, None, unit)?;
        let leave = inner.count.leave.filter(|_| inner.is_bottom_tested(study)).ok_or(Reason::EarlyExit)?;
        let Translation { mut kernel, count, carried, written, ends, .. } = inner;
        if kernel.accesses.iter().any(|access| access.is_store) {
            return Err(Reason::InnerStores);
        }
        // Such a load passes for invariant, even in the outer loop, which does store.
        if !kernel.hoisted.is_empty() {
            return Err(Reason::OnePlace);
        }
        let branch = study.function.last(count.exit);
        // A hardware loop's end does not step its counter on the way out.
        let end_of = |unit: Unit| {
            ends.iter().find(|end| end.0 == unit && !study.function[branch].writes().contains(unit)).map(|end| end.1)
        };
        let ends: Vec<(Unit, Option<Value>)> = written.iter().map(|unit| (unit, end_of(unit))).collect();
        let leftover =
            |study: &mut Study, index, unit| Leaf::Leftover(unit).value(study, id, [index, NO_INPUT], u8::MAX);
        let size = ops(study, id).count() as i64;
        if let Some(trips @ 1..=MAX_UNROLLED_TRIPS) = study.values.graph.as_constant(count.trips)
            && trips * size <= MAX_UNROLLED_OPS
        {
            let last = kernel.unroll(study, &carried, trips);
            let result = |&(unit, end): &(Unit, Option<Value>)| match end {
                Some(end) => (unit, kernel.substitute(study, end, &last)),
                None => (unit, leftover(study, kernel.index, unit)),
            };
            let step = Step { id, leave, results: ends.iter().map(result).collect() };
            return Ok(Self { step, likely_trips: trips, nest: None, kernel });
        }
        let graph = &mut study.values.graph;
        let (index, last) = (kernel.index, graph.offset(count.trips, -1));
        let counting = (index, graph.constant(0), graph.offset(index, 1));
        let thread = |(leaf, start, next)| {
            let outcome = Leaf::Outcome.value(study, id, [leaf, NO_INPUT], u8::MAX);
            Thread { leaf, outcome, start, next }
        };
        let threads: Vec<Thread> =
            carried.iter().map(|it| (it.phi, it.start, it.next)).chain([counting]).map(thread).collect();
        let result = |&(unit, end): &(Unit, Option<Value>)| {
            let known = end.and_then(|end| after_loop(study, &kernel, &threads, end, last));
            (unit, known.unwrap_or_else(|| leftover(study, index, unit)))
        };
        let step = Step { id, leave, results: ends.iter().map(result).collect() };
        let (least, most) = kernel.facts.range(&study.values.graph, count.trips).bounds(false);
        let profiled = study.function[study.loops[id].header].heat.trips;
        let likely_trips = profiled.map_or(LIKELY_TRIPS, i128::from).clamp(least, most).clamp(1, 1 << 10) as i64;
        Ok(Self { step, likely_trips, nest: Some(Nest { trips: count.trips, likely_trips, index, threads }), kernel })
    }
}

/// What a value that each trip computes is after the last one.
fn after_loop(study: &mut Study, kernel: &Kernel, threads: &[Thread], end: Value, last: Value) -> Option<Value> {
    let Some(thread) = threads.iter().find(|thread| thread.next == end && thread.leaf != kernel.index) else {
        let value = kernel.substitute(study, end, &[(kernel.index, last)]);
        return study.is_invariant(kernel.id, value).then_some(value);
    };
    let graph = &mut study.values.graph;
    Some(extension(graph, end).map_or(thread.outcome, |(_, bits, signed)| graph.extend(thread.outcome, bits, signed)))
}

impl Translator<'_> {
    /// Makes an inner loop part of the kernel. `carried` are the outer loop's registers that are no inductions.
    pub fn adopt(&mut self, study: &mut Study, inner: Inner, carried: &[(Unit, Value)]) -> Result<(), Reason> {
        let Inner { mut nest, kernel, .. } = inner;
        let mut uniform = |study: &mut Study, value| {
            let value = self.translate(study, value);
            study.is_invariant(self.kernel.id, value).then_some(value).ok_or(Reason::InnerVaries)
        };
        if let Some(nest) = &mut nest {
            nest.trips = uniform(study, nest.trips)?;
        }
        let checks =
            kernel.checks.iter().map(|&(relation, a, b)| Ok((relation, uniform(study, a)?, uniform(study, b)?)));
        let checks: Vec<_> = checks.collect::<Result<_, Reason>>()?;
        self.kernel.checks.extend(checks);
        for thread in nest.iter_mut().flat_map(|nest| &mut nest.threads) {
            [thread.start, thread.next] = [thread.start, thread.next].map(|value| self.translate(study, value));
        }
        for access in kernel.accesses {
            let value = self.translate(study, access.value);
            let (address, mask) = match study.values.graph[value] {
                Node::Load(_, address, _) => {
                    self.kernel.hoisted.push(value);
                    (address, study.values.graph.constant(1))
                }
                _ => as_load(&study.values.graph, value)
                    .map(|(address, mask, _)| (address, mask))
                    .ok_or(Reason::UnboundedAddress)?,
            };
            self.kernel.accesses.push(Access { address, mask, value, ..access });
        }
        self.adopt_float_work(study, &kernel.float_work);
        let Some(nest) = nest else { return Ok(()) };
        self.kernel.nest = Some(nest);
        // An outcome is a leaf, which would hide a recurrence through the inner loop.
        let roots: Vec<Value> = self.kernel.roots().collect();
        match carried.iter().find(|&&(_, phi)| roots.iter().any(|&root| self.kernel.mentions(study, root, phi))) {
            Some(&(unit, _)) => Err(Reason::Carried(study.env.describe(unit))),
            None => Ok(()),
        }
    }
}

impl Kernel {
    /// Makes its accesses those of all its `trips`. Gives what the leaves stand for on the last one.
    fn unroll(&mut self, study: &mut Study, carried: &[Carried], trips: i64) -> Vec<(Value, Value)> {
        let (body, mut leaves) = (core::mem::take(&mut self.accesses), Vec::new());
        let float_work = core::mem::take(&mut self.float_work);
        for trip in 0..trips {
            let now =
                |it: &Carried| (it.phi, if trip == 0 { it.start } else { self.substitute(study, it.next, &leaves) });
            leaves = carried.iter().map(now).collect();
            leaves.push((self.index, study.values.graph.constant(trip)));
            for &(at, operation) in &float_work {
                let operation = self.substitute(study, operation, &leaves);
                self.float_work.push((at, operation));
            }
            for access in &body {
                let [address, mask, value] =
                    [access.address, access.mask, access.value].map(|it| self.substitute(study, it, &leaves));
                self.accesses.push(Access { address, mask, value, ..*access });
            }
        }
        leaves
    }

    /// An address on the first inner trip, and the invariant that each further one adds, if it adds any.
    pub fn on_first_inner_trip(&self, study: &mut Study, address: Value) -> Option<(Value, Option<Value>)> {
        let Some(&Nest { index, .. }) = self.nest.as_ref() else { return Some((address, None)) };
        let [first, second] =
            self.evenly_spaced(study, address, index, &|study, term| !self.mentions(study, term, index))?;
        Some((first, (first != second).then(|| study.values.graph.subtract(second, first))))
    }
}
