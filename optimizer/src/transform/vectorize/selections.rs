//! Selections that ranges show to be minima, maxima or absolute values.

use lathe_isa::{Condition, Operation, Value};

use crate::analysis::{
    facts::{Facts, extension},
    graph::{Graph, Node, low_bits},
    idioms::extremum,
    interval::Interval,
};

/// A selection on a 64-bit target as an extension of a minimum, maximum or absolute value of 32 bits.
pub fn extended_extremum(graph: &mut Graph, select: Value) -> Option<Value> {
    let Node::Apply(Operation::Select, [condition, chosen, other]) = graph[select] else { return None };
    let narrow = (graph.bits > 32).then(|| extremum(graph, select, 32))??;
    let ranges = [(chosen, true), (other, false)].map(|(side, holds)| {
        let (mut facts, (relation, a, b)) = (Facts::default(), graph.relation(condition, holds));
        facts.assume(graph, relation, a, b);
        facts.range(graph, side).bounds(true)
    });
    let fit = |least: i128| ranges.iter().all(|&(low, high)| low >= least && high < least + (1 << 32));
    let signed = [true, false].into_iter().find(|&signed| fit(if signed { -(1 << 31) } else { 0 }))?;
    Some(graph.extend(narrow, 32, signed))
}

/// A clamp with the same low `bits` as a selection that tests both ends of a range by one unsigned comparison, and
/// makes the limit from the sign.
pub fn clamp_by_sign(graph: &mut Graph, select: Value, bits: u8) -> Option<Value> {
    let Node::Apply(Operation::Select, [condition, chosen, other]) = graph[select] else { return None };
    let (relation, tested, limit) = graph.relation(condition, true);
    let limit = i128::from(graph.as_constant(limit).filter(|&limit| limit > 0)?);
    let (inside, outside, last) = match relation {
        Condition::Lo => (chosen, other, limit - 1),
        Condition::Ls => (chosen, other, limit),
        Condition::Hs => (other, chosen, limit - 1),
        Condition::Hi => (other, chosen, limit),
        _ => return None,
    };
    let end = 1i128 << (graph.bits - 1);
    (last + 1 < end).then_some(())?;
    let [below, within, above] = [(-end, -1), (0, last), (last + 1, end - 1)].map(|(low, high)| {
        let mut facts = Facts::default();
        facts.ranges.push((tested, Interval::new(low, high, graph.bits)));
        facts
    });
    let mut settled = |facts: &Facts| {
        let outside = facts.refine(graph, outside);
        let (low, high) = facts.range(graph, outside).bounds(true);
        (low == high).then_some(low as u64 & low_bits(bits))
    };
    let most = settled(&above).filter(|_| settled(&below) == Some(0))?;
    // An extension that keeps every number up to the limit does nothing here.
    let is_idle = |&(_, from, signed): &(Value, u8, bool)| most <= low_bits(from - u8::from(signed));
    let clamps = |&free: &Value| {
        let [below, within, above] = [&below, &within, &above].map(|facts| facts.range(graph, free).bounds(true));
        below.1 <= 0 && within.0 >= 0 && within.1 <= most.into() && above.0 >= most.into()
    };
    let unextended = extension(graph, inside).filter(is_idle).map(|(inner, ..)| inner);
    let free = [inside].into_iter().chain(unextended).find(clamps)?;
    let raised = graph.with(Operation::MaxSigned, free, 0);
    Some(graph.with(Operation::MinSigned, raised, most as i64))
}
