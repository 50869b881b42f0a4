//! Decides whether accesses may be made a vector at a time, and writes the checks for what is not known.
//!
//! A vector trip makes all its loads, then its stores in program order. That differs from the scalar loop only where
//! it moves one access ahead of a store, or a store ahead of another, and the two touch the same byte.

use alloc::vec::Vec;

use lathe_isa::{Condition, Operation, Value};

use super::{
    kernel::{Access, Check, Kernel},
    plan::Stream,
};
use crate::{Reason, analysis::Study};

/// An index that reaches further than this is not worth checking.
const MAX_TABLE: i128 = 1 << 20;
/// How many bytes a window may be widened by.
const SLACK: i64 = 16;
/// The most checks that a loop gets.
const MAX_CHECKS: usize = 24;
/// Without a bound on the lanes, a known distance of fewer trips than this is refused outright.
const FEW_TRIPS: i64 = 16;

/// The bytes that an access touches on trip `i` are `size` from `start + i * step`.
#[derive(Clone, Copy)]
struct Footprint {
    start: Value,
    step: i64,
    size: i64,
    /// Further bytes that an inner loop or a stride reaches.
    extent: Option<Value>,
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
        study: &mut Study,
        access: &Access,
        count: Value,
        checks: &mut Vec<Check>,
    ) -> Option<Footprint> {
        let size = i64::from(access.bytes);
        if let Some(Stream { start, step, inner }) = self.stream(study, access.address) {
            let mut footprint = Footprint { start, step, size, extent: None };
            if let Some((inner, nest)) = inner.zip(self.nest.as_ref()) {
                let graph = &mut study.values.graph;
                let steps = graph.offset(nest.trips, -1);
                let mut extent = graph.apply(Operation::Multiply, &[steps, inner]);
                if graph.as_constant(inner).is_some_and(i64::is_negative) {
                    (footprint.start, extent) = (graph.add(start, extent), graph.scale(extent, -1));
                } else {
                    checks.push((Condition::Ge, inner, graph.constant(0)));
                }

                let constant = graph.linear(extent).constant.clamp(0, 1 << 16);
                footprint.size += constant;
                footprint.extent =
                    Some(graph.offset(extent, -constant)).filter(|&rest| graph.as_constant(rest) != Some(0));
            }
            return (step.unsigned_abs() < 1 << 16).then_some(footprint);
        }
        let is_plain_load = !access.is_store && study.values.graph.as_constant(access.mask) == Some(1);
        if let Some((start, step)) = self.stride(study, access.address).filter(|_| is_plain_load) {
            let graph = &mut study.values.graph;
            let steps = graph.offset(count, -1);
            checks.push((Condition::Ge, step, graph.constant(0)));
            return Some(Footprint {
                start,
                step: 0,
                size,
                extent: Some(graph.apply(Operation::Multiply, &[steps, step])),
            });
        }
        let (base, offset) = self.split_address(study, access.address);
        let (low, high) = self.facts.range(&study.values.graph, offset).bounds(true);
        (high - low < MAX_TABLE).then(|| Footprint {
            start: study.values.graph.offset(base, low as i64),
            step: 0,
            size: size + (high - low) as i64,
            extent: None,
        })
    }

    /// The part of an address that is the same on every trip, and the rest.
    pub fn split_address(&self, study: &mut Study, address: Value) -> (Value, Value) {
        let mut fixed = study.values.graph.linear(address);
        fixed.terms.retain(|&(term, _)| study.is_invariant(self.id, term));
        let base = study.values.graph.sum(fixed);
        (base, study.values.graph.subtract(address, base))
    }

    /// The checks for a loop of `count` trips that makes `lanes` at a time, or any number.
    pub fn overlap_checks(&self, study: &mut Study, count: Value, lanes: Option<i64>) -> Result<Vec<Check>, Reason> {
        let (mut windows, mut checks) = (Vec::<Window>::new(), Vec::new());
        for (store_position, store) in self.accesses.iter().enumerate().filter(|(_, access)| access.is_store) {
            for (position, first) in self
                .accesses
                .iter()
                .enumerate()
                .filter(|&(position, other)| !other.is_store || position < store_position)
                .filter(|(_, other)| !other.memory.origin().is_apart_from(store.memory.origin()))
            {
                let footprints = self.footprint(study, first, count, &mut checks).zip(self.footprint(
                    study,
                    store,
                    count,
                    &mut checks,
                ));
                let (x, y) = footprints.ok_or(Reason::UnboundedAddress)?;
                // The nearest trip of `first` that the scalar loop makes after the store, counted from the store's.
                let nearest = i64::from(position < store_position);
                if let Some(window) = window(study, x, y, nearest, lanes)? {
                    merge(study, &mut windows, window);
                }
            }
        }
        if windows.len() > MAX_CHECKS {
            return Err(Reason::TooManyChecks);
        }
        let graph = &mut study.values.graph;
        let check = |Window { distance, low, high, extent }| {
            let mut value = |(times, constant)| {
                let scaled = graph.scale(count, times);
                graph.offset(scaled, constant)
            };
            // With this sign a distance of zero, as in an in-place call, needs no bias.
            let (start, negated_width) = (value(low), value((low.0 - high.0, low.1 - high.1)));
            let negated_width = extent.map_or(negated_width, |extent| graph.subtract(negated_width, extent));
            (Condition::Ls, graph.subtract(start, distance), negated_width)
        };
        checks.extend(windows.into_iter().map(check));
        Ok(checks)
    }
}

fn window(
    study: &mut Study,
    x: Footprint,
    y: Footprint,
    nearest: i64,
    lanes: Option<i64>,
) -> Result<Option<Window>, Reason> {
    let distance = study.values.graph.subtract(y.start, x.start);
    let reach = |footprint: Footprint| {
        (
            (footprint.step.min(0), -footprint.step.min(0)),
            (footprint.step.max(0), footprint.size - footprint.step.max(0)),
        )
    };
    let (low, high) = if x.step == y.step {
        let step = x.step;
        if let Some(distance) = study.values.graph.as_constant(distance).filter(|_| x.extent.is_none()) {
            let clashes = |trips: i64| (1 - y.size..x.size).contains(&distance.wrapping_sub(trips * step));
            match (nearest..lanes.unwrap_or(FEW_TRIPS)).find(|&trips| clashes(trips)) {
                Some(0) => return Err(Reason::Unvectorizable("it reads what the same trip has stored")),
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
        let low = if 0 < y.step && y.step < x.step {
            (0, nearest * x.step - y.size)
        } else {
            (x_low.0 - y_high.0, x_low.1 - y_high.1)
        };
        (low, (x_high.0 - y_low.0, x_high.1 - y_low.1))
    };
    // A constant in the distance is moved into the bounds, so that windows on the same two arrays can merge.
    let constant = study.values.graph.linear(distance).constant;
    let constant = if constant.unsigned_abs() < 1 << 24 { constant } else { 0 };
    let distance = study.values.graph.offset(distance, -constant);
    let (mut low, mut high) = ((low.0, low.1 - constant), (high.0, high.1 - constant));
    // A few bytes more cost nothing, and save an instruction.
    if (0..=SLACK).contains(&low.1) {
        low.1 = 0;
    }
    if high.0 != 0 && (-SLACK..=0).contains(&high.1) {
        high.1 = 0;
    }
    Ok(Some(Window { distance, low, high, extent: x.extent }))
}

fn merge(study: &Study, windows: &mut Vec<Window>, new: Window) {
    let is_symbolic = study.values.graph.as_constant(new.distance).is_none();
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
