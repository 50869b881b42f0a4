//! Decides whether accesses may be made a vector at a time, and writes the checks for what is not known.
//!
//! A vector trip makes all its loads, then its stores in program order. That differs from the scalar loop only where
//! it moves one access ahead of a store, or a store ahead of another, and the two touch the same byte.

use alloc::vec::Vec;

use lathe_isa::{Condition, Operation, Value};

use super::{
    kernel::{Access, Check, Kernel},
    plan::Stream,
    stores::are_exclusive,
};
use crate::{
    Reason,
    analysis::{
        Analyses,
        graph::{Graph, Node},
    },
};

/// An index that reaches further than this is not worth checking.
const MAX_TABLE: i128 = 1 << 20;
/// How many bytes a window may be widened by.
const SLACK: i64 = 16;
/// The most checks that a loop gets.
const MAX_CHECKS: usize = 24;
/// A stride that is less than this cannot wrap when it is multiplied by a number of lanes.
pub const MAX_STRIDE: i64 = 1 << 24;
/// The most bytes that a loop may push where its stores are checked to miss them.
pub const GUARDED_STACK: u32 = 256;
/// Without a bound on the lanes, a known distance of fewer trips than this is refused outright.
const FEW_TRIPS: i64 = 16;

const READS_OWN_STORE: Reason = Reason::Unvectorizable("it may read what the same trip has stored");

/// The bytes that an access touches on trip `i` are `size` from `start + i * step`.
#[derive(Clone, Copy)]
struct Footprint {
    start: Value,
    step: i64,
    size: i64,
    /// Further bytes that an inner loop or a stride reaches.
    extent: Option<Value>,
    /// A step that is known only at run time, and is checked not to be negative.
    stride: Option<Value>,
}

impl Footprint {
    fn at(start: Value, size: i64) -> Self {
        Self { start, step: 0, size, extent: None, stride: None }
    }
}

/// `distance` must not lie strictly between `low` and `high`, each a multiple of the count plus a constant.
#[derive(Clone, Copy)]
struct Window {
    distance: Value,
    low: (i64, i64),
    high: (i64, i64),
    /// Is added to `high`.
    extent: Option<Value>,
}

impl Kernel {
    fn footprint(
        &self,
        analyses: &mut Analyses,
        access: &Access,
        count: Value,
        checks: &mut Vec<Check>,
    ) -> Option<Footprint> {
        let size = i64::from(access.bytes);
        if let Some(Stream { start, step, stride, inner }) = self.stream(analyses, access.address) {
            let mut footprint = Footprint { start, step, size, extent: None, stride };
            if let Some(stride) = stride {
                // The span of trips that skip the access could wrap.
                let graph = &mut analyses.values.graph;
                (graph.as_constant(access.mask) == Some(1)).then_some(())?;
                let steps = graph.offset(count, -1);
                checks.push((Condition::Lo, stride, graph.constant(MAX_STRIDE)));
                footprint.extent = Some(graph.apply(Operation::Multiply, &[steps, stride]));
            }
            if let Some((inner, nest)) = inner.zip(self.nest.as_ref()) {
                let graph = &mut analyses.values.graph;
                let steps = graph.offset(nest.trips, -1);
                let mut extent = graph.apply(Operation::Multiply, &[steps, inner]);
                if graph.as_constant(inner).is_some_and(i64::is_negative) {
                    (footprint.start, extent) = (graph.add(start, extent), graph.scale(extent, -1));
                } else {
                    checks.push((Condition::Ge, inner, graph.constant(0)));
                }

                // Rows that a stride parts are known only by all that they span.
                extent = footprint.stride.take().and(footprint.extent).map_or(extent, |rows| graph.add(rows, extent));
                let constant = graph.linear(extent).constant.clamp(0, 1 << 16);
                footprint.size += constant;
                footprint.extent =
                    Some(graph.offset(extent, -constant)).filter(|&rest| graph.as_constant(rest) != Some(0));
            }
            return (step.unsigned_abs() < 1 << 16).then_some(footprint);
        }
        let (base, offset) = self.split_address(analyses, access.address);
        let (low, high) = self.facts.range(&analyses.values.graph, offset).bounds(true);
        (high - low < MAX_TABLE)
            .then(|| Footprint::at(analyses.values.graph.offset(base, low as i64), size + (high - low) as i64))
    }

    /// The part of an address that is the same on every trip, and the rest.
    pub fn split_address(&self, analyses: &mut Analyses, address: Value) -> (Value, Value) {
        let mut fixed = analyses.values.graph.linear(address);
        fixed.terms.retain(|&(term, _)| analyses.is_invariant(self.id, term));
        let base = analyses.values.graph.sum(fixed);
        (base, analyses.values.graph.subtract(address, base))
    }

    /// The checks for a loop of `count` trips that makes `lanes` at a time, or any number.
    pub fn overlap_checks(
        &self,
        analyses: &mut Analyses,
        count: Value,
        lanes: Option<i64>,
    ) -> Result<Vec<Check>, Reason> {
        let (mut windows, mut checks) = (Vec::<Window>::new(), Vec::new());
        // A trip that has been rolled up may have made all its loads before its first store.
        let lanes = lanes.map(|lanes| lanes.max(self.unrolled));
        // The scalar trip that follows would read what a deferred store had left.
        let count = analyses.values.graph.offset(count, if self.defers_stores(analyses) { self.unrolled } else { 0 });
        for (store_position, store) in self.accesses.iter().enumerate().filter(|(_, access)| access.is_store) {
            // The lanes of a strided store have no order.
            if let Some(stride) = self.stream(analyses, store.address).and_then(|stream| stream.stride) {
                checks.push((Condition::Ne, stride, analyses.values.graph.constant(0)));
            }
            let is_inner = self.is_inner_store(analyses, store);
            if is_inner && !self.share_columns(analyses, [store, store], count, &mut checks)? {
                return Err(Reason::InnerStores);
            }
            for (position, first) in self
                .accesses
                .iter()
                .enumerate()
                .filter(|&(position, other)| !other.is_store || position < store_position)
                .filter(|(_, other)| !other.memory.origin().is_apart_from(store.memory.origin()))
            {
                let is_overwritten = first.is_store && [first, store].iter().any(|it| self.is_deferred(analyses, it));
                let is_unordered = is_inner || self.is_inner_store(analyses, first);
                let pair = if position < store_position { [first, store] } else { [store, first] };
                if is_overwritten
                    || self.are_other_fields(analyses, first, store)
                    || is_unordered && self.share_columns(analyses, pair, count, &mut checks)?
                {
                    continue;
                }
                let footprints = self.footprint(analyses, first, count, &mut checks).zip(self.footprint(
                    analyses,
                    store,
                    count,
                    &mut checks,
                ));
                let (x, y) = footprints.ok_or(Reason::UnboundedAddress)?;
                // The nearest trip of `first` that the scalar loop makes after the store, counted from the store's.
                let nearest = i64::from(
                    position < store_position || are_exclusive(&analyses.values.graph, first.mask, store.mask),
                );
                let found = match x.stride.filter(|_| x.stride == y.stride) {
                    _ if is_unordered => [window(analyses, x, y, None, lanes)?, None],
                    Some(stride) => strided_windows(analyses, [x, y], stride, nearest, lanes.ok_or(count))?,
                    None => [window(analyses, x, y, Some(nearest), lanes)?, None],
                };
                found.into_iter().flatten().for_each(|window| merge(analyses, &mut windows, window));
            }
        }
        if windows.len() > MAX_CHECKS {
            return Err(Reason::TooManyChecks);
        }
        checks.extend(windows.into_iter().map(|window| window.check(&mut analyses.values.graph, count)));
        // A stride that has several checks needs only one.
        let (zero, limit) = (analyses.values.graph.constant(0), analyses.values.graph.constant(MAX_STRIDE));
        let bounded: Vec<Value> =
            checks.iter().filter(|it| (it.0, it.2) == (Condition::Lo, limit)).map(|it| it.1).collect();
        checks.retain(|&(relation, a, b)| (relation, b) != (Condition::Ge, zero) || !bounded.contains(&a));
        for index in 0..checks.len() {
            if let (Condition::Ne, stride, tested) = checks[index]
                && tested == zero
                && checks.contains(&(Condition::Lo, stride, limit))
            {
                let both = (Condition::Lo, analyses.values.graph.offset(stride, -1), limit);
                let is_half = |check: &&mut Check| {
                    [(Condition::Ne, stride, zero), (Condition::Lo, stride, limit)].contains(check)
                };
                checks.iter_mut().filter(is_half).for_each(|check| *check = both);
            }
        }
        Ok(checks)
    }

    /// Whether two accesses are to different fields of the records of one table, whichever records those are.
    fn are_other_fields(&self, analyses: &mut Analyses, a: &Access, b: &Access) -> bool {
        let [(a_base, a_offset), (b_base, b_offset)] = [a, b].map(|it| self.split_address(analyses, it.address));
        let graph = &analyses.values.graph;
        let record = 1i64 << (graph.possible(a_offset) | graph.possible(b_offset)).trailing_zeros().min(16);
        let apart = i64::from(a.bytes)..=record - i64::from(b.bytes);
        graph.distance(b_base, a_base).is_some_and(|distance| apart.contains(&distance.rem_euclid(record)))
    }

    /// The checks that no store of `count` trips reaches what these loads read before the loop.
    pub fn early_load_checks(
        &self,
        analyses: &mut Analyses,
        count: Value,
        loads: &[Value],
    ) -> Result<Vec<Check>, Reason> {
        let (mut windows, mut checks) = (Vec::new(), Vec::new());
        for &load in loads {
            let Node::Load(_, start, bytes) = analyses.values.graph[load] else { return Err(Reason::UnboundedAddress) };
            let read = Footprint::at(start, bytes.into());
            for store in self.accesses.iter().filter(|access| access.is_store) {
                let stored = self.footprint(analyses, store, count, &mut checks).ok_or(Reason::UnboundedAddress)?;
                window(analyses, read, stored, Some(0), None)?
                    .into_iter()
                    .for_each(|it| merge(analyses, &mut windows, it));
            }
        }
        checks.extend(windows.into_iter().map(|window| window.check(&mut analyses.values.graph, count)));
        Ok(checks)
    }

    /// The checks that no store of `count` trips reaches what is pushed below `stack_pointer`.
    pub fn stack_checks(
        &self,
        analyses: &mut Analyses,
        count: Value,
        stack_pointer: Value,
    ) -> Result<Vec<Check>, Reason> {
        let (mut windows, mut checks, size) = (Vec::new(), Vec::new(), GUARDED_STACK.into());
        let start = analyses.values.graph.offset(stack_pointer, -i64::from(GUARDED_STACK));
        let pushed = Footprint::at(start, size);
        for store in self.accesses.iter().filter(|access| access.is_store) {
            let stored = self.footprint(analyses, store, count, &mut checks).ok_or(Reason::UnboundedAddress)?;
            let is_above = analyses.values.graph.distance(stored.start, stack_pointer).is_some_and(|it| it >= 0);
            if !(is_above && stored.step >= 0 || self.is_deferred(analyses, store)) {
                windows.extend(window(analyses, pushed, stored, Some(0), None)?);
            }
        }
        let mut merged = Vec::new();
        windows.into_iter().for_each(|window| merge(analyses, &mut merged, window));
        checks.extend(merged.into_iter().map(|window| window.check(&mut analyses.values.graph, count)));
        Ok(checks)
    }
}

impl Window {
    /// Moves a constant in the distance into the bounds, so that windows on the same two arrays can merge.
    fn new(graph: &mut Graph, distance: Value, low: (i64, i64), high: (i64, i64), extent: Option<Value>) -> Self {
        let constant = graph.linear(distance).constant;
        let constant = if constant.unsigned_abs() < 1 << 24 { constant } else { 0 };
        let distance = graph.offset(distance, -constant);
        Self { distance, low: (low.0, low.1 - constant), high: (high.0, high.1 - constant), extent }
    }

    fn check(self, graph: &mut Graph, count: Value) -> Check {
        let Self { distance, low, high, extent } = self;
        let mut value = |(times, constant)| {
            let scaled = graph.scale(count, times);
            graph.offset(scaled, constant)
        };
        // With this sign a distance of zero, as in an in-place call, needs no bias.
        let (start, negated_width) = (value(low), value((low.0 - high.0, low.1 - high.1)));
        let negated_width = extent.map_or(negated_width, |extent| graph.subtract(negated_width, extent));
        (Condition::Ls, graph.subtract(start, distance), negated_width)
    }
}

/// The windows of two accesses that have one stride, within a trip and between trips. Streams that interleave pass
/// between them. `lanes` is their number, or else the count that bounds it.
fn strided_windows(
    analyses: &mut Analyses,
    [x, y]: [Footprint; 2],
    stride: Value,
    nearest: i64,
    lanes: Result<i64, Value>,
) -> Result<[Option<Window>; 2], Reason> {
    let (graph, low, high) = (&mut analyses.values.graph, (0, -y.size), (0, x.size));
    let distance = graph.subtract(y.start, x.start);
    let known = graph.as_constant(distance);
    if nearest == 0 && known.is_some_and(|distance| (1 - y.size..x.size).contains(&distance)) {
        return Err(READS_OWN_STORE);
    }
    let within = (nearest == 0 && known.is_none()).then(|| Window::new(graph, distance, low, high, None));
    // Later trips move away from a store that is behind.
    if known.is_some_and(|distance| distance <= -y.size) {
        return Ok([within, None]);
    }
    let lanes = lanes.map_or_else(|count| count, |lanes| graph.constant(lanes));
    let (further, beyond) = (graph.offset(lanes, -2), graph.subtract(distance, stride));
    let extent = graph.apply(Operation::Multiply, &[further, stride]);
    Ok([within, Some(Window::new(graph, beyond, low, high, Some(extent)))])
}

/// Only the trips of `x` from the `nearest` after a trip of `y` on matter, if there is such a bound.
fn window(
    analyses: &mut Analyses,
    x: Footprint,
    y: Footprint,
    nearest: Option<i64>,
    lanes: Option<i64>,
) -> Result<Option<Window>, Reason> {
    // What the store reaches beyond its start widens the window downward.
    let graph = &mut analyses.values.graph;
    let end = y.extent.map_or(y.start, |extent| graph.add(y.start, extent));
    let extent = x.extent.into_iter().chain(y.extent).reduce(|a, b| graph.add(a, b));
    let distance = graph.subtract(end, x.start);
    let reach = |footprint: Footprint| {
        (
            (footprint.step.min(0), -footprint.step.min(0)),
            (footprint.step.max(0), footprint.size - footprint.step.max(0)),
        )
    };
    let (low, high) = if let Some(nearest) = nearest.filter(|_| x.step == y.step) {
        let step = x.step;
        if let Some(distance) = analyses.values.graph.as_constant(distance).filter(|_| extent.is_none()) {
            let clashes = |trips: i64| (1 - y.size..x.size).contains(&distance.wrapping_sub(trips * step));
            match (nearest..lanes.unwrap_or(FEW_TRIPS)).find(|&trips| clashes(trips)) {
                Some(0) => return Err(READS_OWN_STORE),
                Some(trips) => return Err(Reason::Dependence(trips as u32)),
                None if lanes.is_some() || distance.checked_div(step).is_some_and(|trips| trips < 1) => {
                    return Ok(None);
                }
                None => {}
            }
        }
        let (near, far) = ((0, nearest * step), lanes.map_or((step, -step), |lanes| (0, (lanes - 1) * step)));
        let (low, high) = if step > 0 { (near, far) } else { (far, near) };
        ((low.0, low.1 - y.size), (high.0, high.1 + x.size))
    } else {
        let ((x_low, x_high), (y_low, y_high)) = (reach(x), reach(y));
        // Stores that start behind the other access, and advance more slowly, never catch up with it.
        let low = if let Some(nearest) = nearest.filter(|_| 0 < y.step && y.step < x.step) {
            (0, nearest * x.step - y.size)
        } else {
            (x_low.0 - y_high.0, x_low.1 - y_high.1)
        };
        (low, (x_high.0 - y_low.0, x_high.1 - y_low.1))
    };
    let Window { distance, mut low, mut high, .. } =
        Window::new(&mut analyses.values.graph, distance, low, high, extent);
    // A few bytes more cost nothing, and save an instruction.
    if (0..=SLACK).contains(&low.1) {
        low.1 = 0;
    }
    if high.0 != 0 && (-SLACK..=0).contains(&high.1) {
        high.1 = 0;
    }
    Ok(Some(Window { distance, low, high, extent }))
}

fn merge(analyses: &Analyses, windows: &mut Vec<Window>, new: Window) {
    let is_symbolic = analyses.values.graph.as_constant(new.distance).is_none();
    let alike = |old: &&mut Window| {
        is_symbolic
            && (old.distance, old.low.0, old.high.0, old.extent) == (new.distance, new.low.0, new.high.0, new.extent)
            && old.low.1.abs_diff(new.low.1) < 256
    };
    match windows.iter_mut().find(alike) {
        Some(old) => (old.low.1, old.high.1) = (old.low.1.min(new.low.1), old.high.1.max(new.high.1)),
        None => windows.push(new),
    }
}
