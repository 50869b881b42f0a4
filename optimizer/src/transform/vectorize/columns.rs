//! Says when the stores of an inner loop may be made for several outer trips at once.
//!
//! The lanes then reach the end of one inner trip before any starts the next, so nothing is left of the order between
//! outer trips. Two accesses must be wholly apart, or else walk down the columns of one matrix, of which each lane has
//! its own.

use alloc::vec::Vec;

use lathe_isa::{Condition, Value};

use super::{
    kernel::{Access, Check, Kernel},
    overlap::MAX_STRIDE,
    plan::Stream,
};
use crate::{
    Reason,
    analysis::{Analyses, graph::Graph},
};

/// The most rows and columns by which two accesses to one matrix are looked for to be apart.
const MAX_ROWS: i64 = 4;
const MAX_COLUMNS: u64 = 8;

/// How many rows and bytes one start is past another.
fn displacement(graph: &mut Graph, [from, to]: [Stream; 2], pitch: Value) -> Option<(i64, i64)> {
    let near = (-MAX_ROWS..=MAX_ROWS).filter_map(|rows| {
        let passed = graph.scale(pitch, rows);
        let row = graph.add(from.start, passed);
        let is_near = |bytes: &i64| bytes.unsigned_abs() / MAX_COLUMNS < from.step.unsigned_abs();
        Some((rows, graph.distance(to.start, row).filter(is_near)?))
    });
    near.min_by_key(|&(_, bytes)| bytes.unsigned_abs())
}

impl Kernel {
    /// Whether an access is a store that each inner trip makes.
    pub fn is_inner_store(&self, analyses: &mut Analyses, access: &Access) -> bool {
        access.is_store && self.nest.as_ref().is_some_and(|nest| self.mentions(analyses, access.address, nest.index))
    }

    /// Whether two accesses, in program order, keep to their lanes' columns in `count` trips, once `checks` have passed.
    /// One of them is an inner store, which may be given twice.
    pub fn share_columns(
        &self,
        analyses: &mut Analyses,
        [earlier, later]: [&Access; 2],
        count: Value,
        checks: &mut Vec<Check>,
    ) -> Result<bool, Reason> {
        let [Some(first), Some(second)] = [earlier, later].map(|it| self.stream(analyses, it.address)) else {
            return Ok(false);
        };
        let is_alike = first.step == second.step && first.inner.zip(second.inner).is_none_or(|(a, b)| a == b);
        let Some(pitch) = first.inner.or(second.inner).filter(|_| is_alike) else { return Ok(false) };
        let (graph, step) = (&mut analyses.values.graph, first.step.abs());
        let Some((rows, bytes)) = displacement(graph, [first, second], pitch) else { return Ok(false) };
        let (first_size, second_size) = (i64::from(earlier.bytes), i64::from(later.bytes));
        let may_meet = (1 - second_size..first_size).contains(&bytes);
        let keeps_order = match (first.inner, second.inner) {
            // An inner trip makes all its loads first.
            (Some(_), Some(_)) => later.is_store || rows != 0,
            // Nothing says when an outer access is made, so it must be above the rows that the inner loop walks.
            (None, _) => rows > 0,
            (_, None) => rows < 0,
        };
        if (bytes + second_size).max(first_size) - bytes.min(0) > step || may_meet && !keeps_order {
            return Err(Reason::InnerStores);
        }
        let is_upward = graph.as_constant(pitch).is_some_and(i64::is_negative);
        let length = graph.scale(pitch, if is_upward { -1 } else { 1 });
        checks.push((Condition::Lo, length, graph.constant(MAX_STRIDE)));
        checks.push((Condition::Ls, graph.scale(count, step), length));
        Ok(true)
    }
}
