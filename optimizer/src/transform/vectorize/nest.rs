//! The inner loop of an outer loop that is vectorized.
//!
//! Each lane runs the inner loop for one outer trip, and all run it in step. So its count must be the same on every
//! outer trip, but it may carry any recurrence, and nothing that it computes is reordered. If it stores, that
//! interchanges the two loops, and `columns` says when it may.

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
        Analyses,
        facts::extension,
        graph::{Graph, NO_INPUT, Node},
        loops::LoopId,
    },
    peephole::prepare::ops,
};

/// The count that an inner loop is costed at, if its bounds allow.
const LIKELY_TRIPS: i128 = 16;

/// An inner loop of a constant count is unrolled, up to this many trips and instructions.
const MAX_UNROLLED_TRIPS: i64 = 8;
const MAX_UNROLLED_OPS: i64 = 128;

/// A value that passes from one inner trip to the next.
#[derive(Clone, Copy)]
pub struct InnerPhi {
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
    pub inner_phis: Vec<InnerPhi>,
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
    pub fn of(analyses: &mut Analyses, id: LoopId, unit: &dyn VectorUnit) -> Result<Self, Reason> {
        let inner = Translation::of(analyses, id, None, false, unit)
            .map_err(|reason| if reason == Reason::EarlyExit { Reason::InnerVaries } else { reason })?;
        let leave = inner.count.leave.filter(|_| inner.is_bottom_tested(analyses));
        let leave = leave.ok_or(Reason::Unvectorizable("its inner loop does not test at its bottom"))?;
        let Translation { mut kernel, count, carried, written, ends, .. } = inner;
        // Such a load passes for invariant, even in the outer loop, which does store.
        if !kernel.hoisted.is_empty() {
            return Err(Reason::OnePlace);
        }
        let branch = analyses.function.last(count.exit);
        // A hardware loop's end does not step its counter on the way out.
        let end_of = |unit: Unit| {
            ends.iter().find(|end| end.0 == unit && !analyses.function[branch].writes().contains(unit)).map(|end| end.1)
        };
        let ends: Vec<(Unit, Option<Value>)> = written.iter().map(|unit| (unit, end_of(unit))).collect();
        let leftover =
            |analyses: &mut Analyses, index, unit| Leaf::Leftover(unit).value(analyses, id, [index, NO_INPUT], u8::MAX);
        let size = ops(analyses, id).count() as i64;
        if let Some(trips @ 1..=MAX_UNROLLED_TRIPS) = analyses.values.graph.as_constant(count.trips)
            && trips * size <= MAX_UNROLLED_OPS
        {
            let last = kernel.unroll(analyses, &carried, trips);
            let result = |&(unit, end): &(Unit, Option<Value>)| match end {
                Some(end) => (unit, kernel.substitute(analyses, end, &last)),
                None => (unit, leftover(analyses, kernel.index, unit)),
            };
            let step = Step { id, leave, results: ends.iter().map(result).collect() };
            return Ok(Self { step, likely_trips: trips, nest: None, kernel });
        }
        let graph = &mut analyses.values.graph;
        let (index, last) = (kernel.index, graph.offset(count.trips, -1));
        let counting = (index, graph.constant(0), graph.offset(index, 1));
        let inner_phi = |(leaf, start, next)| {
            let outcome = Leaf::Outcome.value(analyses, id, [leaf, NO_INPUT], u8::MAX);
            InnerPhi { leaf, outcome, start, next }
        };
        let inner_phis: Vec<InnerPhi> =
            carried.iter().map(|it| (it.phi, it.start, it.next)).chain([counting]).map(inner_phi).collect();
        let result = |&(unit, end): &(Unit, Option<Value>)| {
            let known = end.and_then(|end| after_loop(analyses, &kernel, &inner_phis, end, last));
            (unit, known.unwrap_or_else(|| leftover(analyses, index, unit)))
        };
        let step = Step { id, leave, results: ends.iter().map(result).collect() };
        kernel.sink_stores(analyses, &inner_phis, last)?;
        let (least, most) = kernel.facts.range(&analyses.values.graph, count.trips).bounds(false);
        let profiled = analyses.function[analyses.loops[id].header].heat.trips;
        let likely_trips = profiled.map_or(LIKELY_TRIPS, i128::from).clamp(least, most).clamp(1, 1 << 10) as i64;
        Ok(Self {
            step,
            likely_trips,
            nest: Some(Nest { trips: count.trips, likely_trips, index, inner_phis }),
            kernel,
        })
    }

    pub fn is_unrolled_and_stores(&self) -> bool {
        self.nest.is_none() && self.kernel.has_stores()
    }
}

/// What a value that each trip computes is after the last one.
fn after_loop(
    analyses: &mut Analyses,
    kernel: &Kernel,
    inner_phis: &[InnerPhi],
    end: Value,
    last: Value,
) -> Option<Value> {
    let Some(inner_phi) = inner_phis.iter().find(|inner_phi| inner_phi.next == end && inner_phi.leaf != kernel.index)
    else {
        let value = kernel.substitute(analyses, end, &[(kernel.index, last)]);
        return analyses.is_invariant(kernel.id, value).then_some(value);
    };
    let graph = &mut analyses.values.graph;
    Some(
        extension(graph, end)
            .map_or(inner_phi.outcome, |(_, bits, signed)| graph.extend(inner_phi.outcome, bits, signed)),
    )
}

impl Translator<'_> {
    /// Makes an inner loop part of the kernel. `carried` are the outer loop's registers that are no inductions.
    pub fn adopt(&mut self, analyses: &mut Analyses, inner: Inner, carried: &[(Unit, Value)]) -> Result<(), Reason> {
        let Inner { mut nest, kernel, .. } = inner;
        let mut uniform = |analyses: &mut Analyses, value| {
            let value = self.translate(analyses, value);
            analyses.is_invariant(self.kernel.id, value).then_some(value).ok_or(Reason::InnerVaries)
        };
        if let Some(nest) = &mut nest {
            nest.trips = uniform(analyses, nest.trips)?;
        }
        let checks =
            kernel.checks.iter().map(|&(relation, a, b)| Ok((relation, uniform(analyses, a)?, uniform(analyses, b)?)));
        let checks: Vec<_> = checks.collect::<Result<_, Reason>>()?;
        self.kernel.checks.extend(checks);
        for inner_phi in nest.iter_mut().flat_map(|nest| &mut nest.inner_phis) {
            [inner_phi.start, inner_phi.next] =
                [inner_phi.start, inner_phi.next].map(|value| self.translate(analyses, value));
        }
        for access in kernel.accesses {
            let value = self.translate(analyses, access.value);
            let (address, mask) = match analyses.values.graph[value] {
                _ if access.is_store => (self.address(analyses, access.address), self.translate(analyses, access.mask)),
                Node::Load(_, address, _) => {
                    self.kernel.hoisted.push(value);
                    (address, analyses.values.graph.constant(1))
                }
                _ => as_load(&analyses.values.graph, value)
                    .map(|(address, mask, _)| (address, mask))
                    .ok_or(Reason::UnboundedAddress)?,
            };
            self.kernel.accesses.push(Access { address, mask, value, ..access });
        }
        self.adopt_float_work(analyses, &kernel.float_work);
        let Some(nest) = nest else { return Ok(()) };
        self.kernel.nest = Some(nest);
        // An outcome is a leaf, which would hide a recurrence through the inner loop.
        let roots: Vec<Value> = self.kernel.roots().collect();
        match carried.iter().find(|&&(_, phi)| roots.iter().any(|&root| self.kernel.mentions(analyses, root, phi))) {
            Some(&(unit, _)) => Err(Reason::Carried(analyses.env.describe(unit))),
            None => Ok(()),
        }
    }
}

impl Kernel {
    /// Leaves of each store to one place only the last, which follows the loop. They are listed first, so that checks
    /// keep them away from all that the loop loads.
    fn sink_stores(&mut self, analyses: &mut Analyses, inner_phis: &[InnerPhi], last: Value) -> Result<(), Reason> {
        let (mut sunk, rest): (Vec<Access>, Vec<Access>) =
            self.accesses.iter().partition(|access| self.is_deferred(analyses, access));
        let mut ends = Vec::from([(self.index, last)]);
        for inner_phi in inner_phis.iter().filter(|_| !sunk.is_empty()) {
            ends.extend(after_loop(analyses, self, inner_phis, inner_phi.next, last).map(|end| (inner_phi.next, end)));
        }
        let varies =
            |graph: &Graph, node| as_load(graph, node).is_some() || inner_phis.iter().any(|it| it.leaf == node);
        let is_certain = |analyses: &Analyses, store: &Access| analyses.values.graph.as_constant(store.mask) == Some(1);
        for store in &mut sunk {
            store.value = self.substitute(analyses, store.value, &ends);
            if !is_certain(analyses, store) || self.any(analyses, store.value, &varies) {
                return Err(Reason::InnerStores);
            }
        }
        if !rest.iter().filter(|access| access.is_store).all(|store| self.stream(analyses, store.address).is_some()) {
            return Err(Reason::InnerStores);
        }
        self.accesses = [sunk, rest].concat();
        Ok(())
    }

    /// Makes its accesses those of all its `trips`. Gives what the leaves stand for on the last one.
    fn unroll(&mut self, analyses: &mut Analyses, carried: &[Carried], trips: i64) -> Vec<(Value, Value)> {
        let (body, mut leaves) = (core::mem::take(&mut self.accesses), Vec::new());
        let float_work = core::mem::take(&mut self.float_work);
        for trip in 0..trips {
            let now =
                |it: &Carried| (it.phi, if trip == 0 { it.start } else { self.substitute(analyses, it.next, &leaves) });
            leaves = carried.iter().map(now).collect();
            leaves.push((self.index, analyses.values.graph.constant(trip)));
            for &(at, operation) in &float_work {
                let operation = self.substitute(analyses, operation, &leaves);
                self.float_work.push((at, operation));
            }
            for access in &body {
                let [address, mask, value] =
                    [access.address, access.mask, access.value].map(|it| self.substitute(analyses, it, &leaves));
                self.accesses.push(Access { address, mask, value, ..*access });
            }
        }
        leaves
    }

    /// An address on the first inner trip, and the invariant that each further one adds, if it adds any.
    pub fn on_first_inner_trip(&self, analyses: &mut Analyses, address: Value) -> Option<(Value, Option<Value>)> {
        let Some(&Nest { index, .. }) = self.nest.as_ref() else { return Some((address, None)) };
        let [first, second] =
            self.evenly_spaced(analyses, address, index, &|analyses, term| !self.mentions(analyses, term, index))?;
        Some((first, (first != second).then(|| analyses.values.graph.subtract(second, first))))
    }
}
