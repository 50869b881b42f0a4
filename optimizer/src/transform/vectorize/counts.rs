//! Trip counts that hold only once something is checked at run time.

use alloc::{vec, vec::Vec};

use lathe_isa::{Condition, Operation, Value};

use super::{VectorUnit, kernel::Check, reshape::peeled_trips};
use crate::{
    Reason,
    analysis::{
        Analyses,
        facts::{Facts, extension},
        graph::{Graph, Node, low_bits},
        interval::Interval,
        loops::LoopId,
        simplify::{is_signed, swapped},
        trips::TripCount,
    },
    function::BlockId,
};

/// The greatest step that is taken at run time, and so the room that a limit must leave for the counter to pass it.
const MAX_STEP: i64 = 1 << 24;
/// Peeled trips leave too little of a shorter loop.
const FEW_TRIPS: i128 = 8;

/// The count of a loop with one exit, and the checks that it rests on. Adds what those show to `facts`.
pub fn checked_count(
    analyses: &mut Analyses,
    id: LoopId,
    facts: &mut Facts,
) -> Result<(TripCount, Vec<Check>), Reason> {
    match analyses.trip_count(id, facts) {
        Ok(count) => Ok((count, Vec::new())),
        Err(Reason::MayWrap) => {
            count_by_multiple(analyses, id).or_else(|| count_to_int(analyses, id, facts)).ok_or(Reason::MayWrap)
        }
        Err(reason) => count_by_stride(analyses, id).ok_or(reason),
    }
}

/// A loop that may stop after one trip whatever its limit does so in scalar code. Gives the check for that.
pub fn assume_several_trips(graph: &mut Graph, count: &mut TripCount, facts: &mut Facts) -> Option<Check> {
    let Node::Apply(Operation::Select, [condition, many, one]) = graph[count.trips] else { return None };
    let holds = [one, many].iter().position(|&side| graph.as_constant(side) == Some(1))?;
    let trips = [many, one][holds];
    let check @ (relation, a, b) = match graph.relation(condition, holds == 0) {
        (Condition::Hi, a, b) if a == trips && graph.as_constant(b) == Some(1) => (Condition::Ne, a, graph.constant(0)),
        check => check,
    };
    let is_known = facts.decide(graph, relation, a, b) == Some(true);
    facts.assume(graph, relation, a, b);
    count.trips = facts.refine(graph, trips);
    (!is_known).then_some(check)
}

/// The least count of any exit, or else the greatest that there is, and the checks that it rests on. Lists the exits
/// that have one in `counted`. It is given as that of the first exit, and leaves for nowhere.
pub fn least_of_counts(
    analyses: &mut Analyses,
    id: LoopId,
    unit: &dyn VectorUnit,
    facts: &mut Facts,
    counted: &mut Vec<BlockId>,
) -> Result<(TripCount, Vec<Check>), Reason> {
    let (header, mut checks, mut least) = (analyses.loops[id].header, Vec::new(), None::<TripCount>);
    let peeled = peeled_trips(analyses, id) as i64;
    analyses.evaluate_loop(id);
    for &exit in analyses.loops.blocks(id) {
        let Some(mut count) = analyses.least_count(id, exit, facts) else { continue };
        let graph = &mut analyses.values.graph;
        // What is left of a small count may seem to wrap.
        let whole = graph.offset(count.trips, peeled);
        if let (1.., ..FEW_TRIPS) = facts.range(graph, whole).bounds(false) {
            return Err(Reason::Unprofitable);
        }
        checks.extend(assume_several_trips(graph, &mut count, facts));
        counted.push(exit);
        least = Some(least.map_or(count, |first| {
            let whole = [first.trips, count.trips].map(|trips| graph.offset(trips, -1));
            let fewer = minimum(graph, whole, unit.has_scalar_minimum(), facts);
            TripCount { trips: graph.offset(fewer, 1), ..first }
        }));
    }
    let endless = TripCount { exit: header, stay: header, leave: None, trips: analyses.values.graph.constant(0) };
    Ok((TripCount { leave: None, ..least.unwrap_or(endless) }, checks))
}

/// The lesser of two unsigned numbers, as arithmetic unless it `is_direct`.
fn minimum(graph: &mut Graph, [a, b]: [Value; 2], is_direct: bool, facts: &mut Facts) -> Value {
    let direct = graph.apply(Operation::MinUnsigned, &[a, b]);
    if is_direct || graph.as_constant(direct).is_some() {
        return direct;
    }
    let (is_less, difference) = (graph.apply(Operation::Compare(Condition::Lo), &[a, b]), graph.subtract(a, b));
    let change = graph.apply(Operation::Multiply, &[is_less, difference]);
    let least = graph.add(b, change);
    facts.ranges.push((least, facts.range(graph, direct)));
    least
}

/// A 32-bit counter meets its limit only if that is an `int` too.
fn count_to_int(analyses: &mut Analyses, id: LoopId, facts: &mut Facts) -> Option<(TripCount, Vec<Check>)> {
    let &[(from, to)] = &analyses.loops.exits(analyses.function, id)[..] else { return None };
    let (_, a, b) = analyses.relation_on_edge(from, to).filter(|_| analyses.env.word_bits > 32)?;
    let limit = [a, b].into_iter().find(|&side| analyses.is_invariant(id, side))?;
    facts.ranges.push((limit, Interval::new(i32::MIN.into(), i32::MAX.into(), analyses.env.word_bits)));
    let count = analyses.trip_count(id, facts).ok()?;
    Some((count, vec![(Condition::Eq, analyses.values.graph.extend(limit, 32, true), limit)]))
}

/// A counter meets its limit without wrapping if its step, such as the size of a record, divides the distance.
fn count_by_multiple(analyses: &mut Analyses, id: LoopId) -> Option<(TripCount, Vec<Check>)> {
    let &[(exit, leave)] = &analyses.loops.exits(analyses.function, id)[..] else { return None };
    analyses.loops.on_every_trip(analyses.cfg, id, exit).then_some(())?;
    let stay = analyses.function[exit].successors().find(|&next| next != leave)?;
    let (Condition::Ne, a, b) = analyses.relation_on_edge(exit, stay)? else { return None };
    let gap = analyses.values.graph.subtract(a, b);
    let (first, step) =
        analyses.stride(id, gap).filter(|&(_, step)| (1..MAX_STEP as u64).contains(&step.unsigned_abs()))?;
    let graph = &mut analyses.values.graph;
    let (distance, size) = (graph.scale(first, -step.signum()), graph.constant(step.abs()));
    // Counted from one step earlier, the distance is what a compiler has added to the start.
    let whole = graph.add(distance, size);
    let trips = graph.apply(Operation::DivideUnsigned, &[whole, size]);
    let checks = vec![(Condition::Hs, whole, size), (Condition::Eq, graph.scale(trips, step.abs()), whole)];
    Some((TripCount { exit, stay, leave: Some(leave), trips }, checks))
}

/// A counter that rises to its limit by an invariant, in a loop that makes at least two trips.
fn count_by_stride(analyses: &mut Analyses, id: LoopId) -> Option<(TripCount, Vec<Check>)> {
    use Condition::{Le, Lo, Ls, Lt};
    let &[(exit, leave)] = &analyses.loops.exits(analyses.function, id)[..] else { return None };
    analyses.loops.on_every_trip(analyses.cfg, id, exit).then_some(())?;
    let stay = analyses.function[exit].successors().find(|&next| next != leave)?;
    let (relation, a, b) = analyses.relation_on_edge(exit, stay)?;
    let (relation, counter, limit) =
        if analyses.is_invariant(id, a) { (swapped(relation), b, a) } else { (relation, a, b) };
    ([Lt, Le, Lo, Ls].contains(&relation) && analyses.is_invariant(id, limit)).then_some(())?;
    let (recurrence, graph) = (analyses.recurrence(id, counter)?, &mut analyses.values.graph);
    let bits = extension(graph, counter).map_or(graph.bits, |(_, bits, _)| bits);
    (bits >= 32 && bits <= recurrence.bits).then_some(())?;
    let (first, step) = (recurrence.start, graph.extend(recurrence.step, bits, true));
    // A narrow counter stays where its extensions agree, from zero up.
    let (order, top) = match bits == graph.bits {
        true if !is_signed(relation) => (Lo, low_bits(bits)),
        true => (Lt, low_bits(bits - 1)),
        false => (Lo, low_bits(bits - 1)),
    };
    let mut checks = vec![
        (Lo, graph.offset(step, -1), graph.constant(MAX_STEP)),
        (order, limit, graph.constant(top as i64 - MAX_STEP)),
        (relation, first, limit),
    ];
    checks.extend((bits < graph.bits && is_signed(relation)).then(|| (Condition::Ge, first, graph.constant(0))));
    let distance = graph.subtract(limit, first);
    let distance = graph.offset(distance, -i64::from([Lt, Lo].contains(&relation)));
    let further = graph.apply(Operation::DivideUnsigned, &[distance, step]);
    Some((TripCount { exit, stay, leave: Some(leave), trips: graph.offset(further, 2) }, checks))
}
