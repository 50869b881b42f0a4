//! Shows that the accesses whose order a pack changes are apart, or finds the checks that would.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use lathe_isa::{Condition, Unit, Value};

use super::{
    roll::{Fetch, Rolled},
    seeds::Seed,
    stretch::{Stretch, TouchId, anchored},
};
use crate::{
    Reason,
    analysis::{
        Analyses,
        graph::{Graph, Node},
    },
    function::BlockId,
    transform::vectorize::kernel::Check,
};

const MAX_CHECKS: usize = 4;
/// The greatest offset that is reasoned about, so that no distance wraps.
const MAX_OFFSET: u64 = 1 << 24;

const DEPENDENT: Reason = Reason::Unvectorizable("it would change the order of two accesses to one place");

/// A place among the scalar instructions, and a step of the vector code that stands before that.
type Time = (usize, usize);

/// When the new code may make an access of the old. One that it makes twice has two.
pub struct Event {
    touch: TouchId,
    when: RangeInclusive<Time>,
}

impl Event {
    /// An access whose instruction stays.
    pub fn unmoved(stretch: &Stretch, touch: TouchId) -> Self {
        let time = (stretch.touches[touch].index, usize::MAX);
        Self { touch, when: time..=time }
    }

    /// A load that is made at any time in the vector code.
    pub fn shared(touch: TouchId, place: usize, seed: &Seed, schedule: Schedule) -> Self {
        Self { touch, when: (place, 0)..=(place, schedule.step(seed.records.len().saturating_sub(1))) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Schedule {
    /// Each record is loaded, computed and stored before the next, which takes fewest registers.
    InTurn,
    /// Every load comes before every store.
    Together,
}

impl Schedule {
    /// The step at which a record's loads are made. Its stores are the next.
    fn step(self, record: usize) -> usize {
        if self == Self::InTurn { 2 * record } else { 0 }
    }

    /// The vector accesses, if they stand before the instruction at `place`.
    pub fn events(self, graph: &Graph, seed: &Seed, rolled: &Rolled, place: usize) -> Vec<Event> {
        let mut events = Vec::new();
        for (number, record) in seed.records.iter().enumerate() {
            let (time, stores) = ((place, self.step(number) + 1), record.iter().flat_map(|group| &group.stores));
            events.extend(stores.map(|&touch| Event { touch, when: time..=time }));
        }
        // Lowering loads a vector once, and may load interleaved ones together.
        let may_serve = |other: &Fetch, (start, length): (Value, i64)| {
            let distance = other.span.and_then(|(from, reach)| Some((graph.distance(from, start)?, reach)));
            distance.is_some_and(|(distance, reach)| (1 - reach..length).contains(&distance))
        };
        for fetch in &rolled.fetches {
            let server = fetch.span.and_then(|span| rolled.fetches.iter().find(|other| may_serve(other, span)));
            let when = (place, self.step(server.map_or(0, |it| it.record)))..=(place, self.step(fetch.record));
            events.extend(fetch.loads.iter().map(|&touch| Event { touch, when: when.clone() }));
        }
        events
    }
}

/// The distances from one base to another at which some two accesses would meet.
struct Clash {
    bases: [Value; 2],
    distances: RangeInclusive<i64>,
}

/// Whether some bytes are in the function's own frame, where a base that is made of its arguments cannot point.
fn is_beyond_reach(
    graph: &Graph,
    stack_pointer: Unit,
    ((base, offset), bytes): ((Value, i64), u8),
    other: Value,
) -> bool {
    let is_argument =
        |term: &(Value, i64)| matches!(graph[term.0], Node::Phi(BlockId::ENTRY, unit) if unit != stack_pointer);
    graph[base] == Node::Phi(BlockId::ENTRY, stack_pointer)
        && offset <= -i64::from(bytes)
        && graph.linear(other).terms.iter().all(is_argument)
}

/// What must hold for the events to have the effect of the scalar code.
pub fn checks(analyses: &mut Analyses, stretch: &Stretch, mut events: Vec<Event>) -> Result<Vec<Check>, Reason> {
    let (stack_pointer, graph) = (analyses.env.convention.stack_pointer, &mut analyses.values.graph);
    events.sort_by_key(|event| event.touch);
    let places: Vec<(Value, i64)> =
        events.iter().map(|it| anchored(graph, stretch.touches[it.touch].address)).collect();
    let mut clashes = Vec::<Clash>::new();
    for (second, later) in events.iter().enumerate() {
        let may_follow = |it: &(usize, &Event)| it.1.touch != later.touch && it.1.when.end() >= later.when.start();
        for (first, earlier) in events[..second].iter().enumerate().filter(may_follow) {
            let [one, other] = [earlier, later].map(|event| &stretch.touches[event.touch]);
            let is_one_instruction = earlier.when == later.when && earlier.when.end().1 == usize::MAX;
            if !(one.is_store || other.is_store)
                || is_one_instruction
                || one.memory.origin().is_apart_from(other.memory.origin())
            {
                continue;
            }
            let mut sides = [(places[first], one.bytes), (places[second], other.bytes)];
            sides.sort_unstable();
            let [((a, a_offset), a_bytes), ((b, b_offset), b_bytes)] = sides;
            if is_beyond_reach(graph, stack_pointer, sides[0], b) || is_beyond_reach(graph, stack_pointer, sides[1], a)
            {
                continue;
            }
            let gap = Some(graph.wrap(b_offset.wrapping_sub(a_offset))).filter(|gap| gap.unsigned_abs() < MAX_OFFSET);
            let distances = gap.map(|gap| gap + 1 - i64::from(a_bytes)..=gap + i64::from(b_bytes) - 1);
            match (distances, clashes.iter_mut().find(|clash| clash.bases == [a, b])) {
                (Some(distances), _) if a == b && distances.contains(&0) => return Err(DEPENDENT),
                _ if a == b => {}
                (None, _) => return Err(Reason::UnboundedAddress),
                (Some(new), Some(Clash { distances: known, .. })) => {
                    *known = *known.start().min(new.start())..=*known.end().max(new.end())
                }
                (Some(distances), None) => clashes.push(Clash { bases: [a, b], distances }),
            }
            (clashes.len() <= MAX_CHECKS).then_some(()).ok_or(Reason::TooManyChecks)?;
        }
    }
    let check = |Clash { bases: [a, b], distances }: Clash| {
        let (distance, (least, most)) = (graph.subtract(a, b), distances.into_inner());
        (Condition::Hs, graph.offset(distance, -least), graph.constant(most - least + 1))
    };
    Ok(clashes.into_iter().map(check).collect())
}
