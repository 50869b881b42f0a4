//! How many times a loop's exit test runs.
//!
//! Registers wrap, so every formula here is exact modulo the word, and a case that cannot be proved is refused. The
//! one assumption is that a program does not run an *endless* loop: one that makes 2^56 trips, or that has no other
//! exit and walks a pointer all the way round the address space.

use alloc::{borrow::Cow, vec::Vec};

use lathe_isa::{Condition, Guard, Operation, Value, sign_extend};

use super::{
    Analyses,
    facts::{Facts, extension},
    graph::{Node, low_bits},
    interval::Interval,
    loops::LoopId,
    simplify::{is_signed, swapped, unsigned},
};
use crate::{
    Reason,
    function::{BlockId, Leave},
};

const CENTURIES: u128 = 1 << 56;

/// When a loop is endless.
#[derive(Clone, Copy, Debug)]
pub struct Endless {
    /// From this many trips on.
    pub from: u128,
    /// It walks through memory, so a program cannot be meant to stay in it for ever.
    pub sweeps: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct TripCount {
    /// The block whose branch is counted.
    pub exit: BlockId,
    /// Its successor inside the loop.
    pub stay: BlockId,
    /// Its successor outside, unless it returns.
    pub leave: Option<BlockId>,
    /// How many times the branch runs if no other exit is taken. Zero stands for two to the word's width.
    pub trips: Value,
}

/// The loop goes on while `first + i * step`, at `bits`, stands in `relation` to `limit`.
struct Test {
    relation: Condition,
    first: Value,
    step: i64,
    limit: Value,
    bits: u8,
    signed: bool,
}

impl Analyses<'_, '_, '_> {
    /// Counts the last exit that is tested on every trip and can be counted. `facts` hold in the preheader.
    pub fn trip_count(&mut self, id: LoopId, facts: &Facts) -> Result<TripCount, Reason> {
        self.evaluate_loop(id);
        let mut refusal = None;
        for &exit in self.loops.blocks(id).iter().rev().filter(|&&block| self.loops.on_every_trip(self.cfg, id, block))
        {
            if let Some((stay, leave)) = self.ways_on(id, exit) {
                let endless = self.endless(id);
                match self.count_exit(id, exit, stay, facts, endless) {
                    Ok(trips) => return Ok(TripCount { exit, stay, leave, trips }),
                    Err(reason) => _ = refusal.get_or_insert(reason),
                }
            }
        }
        Err(refusal.unwrap_or(Reason::NoCountedExit))
    }

    /// The count of one exit that is tested on every trip. The exit is not taken sooner, and may never be.
    pub fn least_count(&mut self, id: LoopId, exit: BlockId, facts: &Facts) -> Option<TripCount> {
        let (stay, leave) = self.ways_on(id, exit).filter(|_| self.loops.on_every_trip(self.cfg, id, exit))?;
        let trips = self.count_exit(id, exit, stay, facts, Endless { from: CENTURIES, sweeps: true }).ok()?;
        Some(TripCount { exit, stay, leave, trips })
    }

    /// Where a block that can leave the loop goes inside it, and where outside unless it returns.
    fn ways_on(&self, id: LoopId, exit: BlockId) -> Option<(BlockId, Option<BlockId>)> {
        let (block, inside) = (&self.function[exit], |next: &BlockId| self.loops.contains(id, *next));
        let leave = block.successors().find(|next| !inside(next));
        let is_exit = leave.is_some() || block.leave == Leave::Return;
        Some((block.successors().find(inside).filter(|_| is_exit)?, leave))
    }

    /// The count of a loop whose only exits are its latches, which all make one test and leave for one place. A compiler
    /// copies a loop's end like that to save a jump.
    pub fn twin_exits(&mut self, id: LoopId, facts: &Facts) -> Option<TripCount> {
        let (function, shape) = (self.function, &self.loops[id]);
        let (exits, general) = (self.loops.exits(function, id), self.env.convention.general);
        let returns = self.loops.blocks(id).iter().any(|&block| function[block].leave != Leave::Never);
        self.evaluate_loop(id);
        let mut tests = exits.iter().map(|&(from, to)| {
            let is_plain = shape.latches.contains(&from) && !function[function.last(from)].writes().meets(general);
            Some((self.relation_on_edge(from, shape.header).filter(|_| is_plain)?, function.skip_empty(to)))
        });
        let first = tests.next()??;
        if returns || exits.len() < 2 || exits.len() != shape.latches.len() || !tests.all(|test| test == Some(first)) {
            return None;
        }
        let (exit, leave) = exits[0];
        let endless = self.endless_by_one_test(id);
        let trips = self.count_exit(id, exit, shape.header, facts, endless).ok()?;
        Some(TripCount { exit, stay: shape.header, leave: Some(leave), trips })
    }

    /// Two exits that test one counter in turn, as in a body that was duplicated. The count is that of both tests.
    pub fn alternating_exits(&mut self, id: LoopId, facts: &Facts) -> Option<[TripCount; 2]> {
        let every_trip =
            self.loops.blocks(id).iter().copied().filter(|&block| self.loops.on_every_trip(self.cfg, id, block));
        let exits: Vec<_> = every_trip.filter_map(|exit| Some((exit, self.ways_on(id, exit)?))).collect();
        let exits @ [_, _] = &exits[..] else { return None };
        let [first, second] = [0, 1].map(|index| {
            self.exit_test(id, exits[index].0, exits[index].1.0).ok().filter(|test| test.relation == Condition::Ne)
        });
        let (first, second) = (first?, second?);
        let half = self
            .values
            .graph
            .distance(second.first, first.first)
            .filter(|&half| half.checked_mul(2) == Some(first.step))?;
        let is_alike = (first.limit, first.step, first.bits, first.signed)
            == (second.limit, second.step, second.bits, second.signed);
        let trips = self
            .until_equal(&Test { step: half, ..first }, facts, Endless { from: CENTURIES, sweeps: false })
            .filter(|_| is_alike)?;
        Some([0, 1].map(|index| TripCount {
            exit: exits[index].0,
            stay: exits[index].1.0,
            leave: exits[index].1.1,
            trips,
        }))
    }

    pub fn endless(&mut self, id: LoopId) -> Endless {
        let (function, blocks) = (self.function, self.loops.blocks(id));
        let ways_out = self.loops.exits(function, id).len()
            + blocks.iter().filter(|&&block| function[block].leave != Leave::Never).count();
        if ways_out == 1 { self.endless_by_one_test(id) } else { Endless { from: CENTURIES, sweeps: false } }
    }

    /// The same for a loop that one test alone can end.
    fn endless_by_one_test(&mut self, id: LoopId) -> Endless {
        let (function, blocks) = (self.function, self.loops.blocks(id));
        let mut endless = Endless { from: CENTURIES, sweeps: false };
        for &block in blocks.iter().filter(|&&block| self.loops.on_every_trip(self.cfg, id, block)) {
            for (at, _) in
                function.positions(block).filter(|(_, op)| op.accesses_memory() && !matches!(op.guard(), Guard::If(_)))
            {
                let address = self.values.accesses(at).first().map(|access| access.address);
                if let Some((_, step)) =
                    address.and_then(|address| self.stride(id, address)).filter(|&(_, step)| step != 0)
                {
                    let round = (1u128 << self.env.word_bits).div_ceil(step.unsigned_abs().into());
                    endless = Endless { from: endless.from.min(round), sweeps: true };
                }
            }
        }
        endless
    }

    /// `(x & mask) + 1` as `(x + 1) & mask`, which is shorter, if they differ only where the loop is endless.
    pub fn without_whole_period(&mut self, id: LoopId, trips: Value) -> Value {
        let (endless, graph) = (self.endless(id), &mut self.values.graph);
        let steps = graph.offset(trips, -1);
        let Some((inner, bits, false)) = extension(graph, steps)
            .filter(|&(inner, bits, _)| 1 << bits >= endless.from && graph.linear(inner).constant == -1)
        else {
            return trips;
        };
        let tests = graph.offset(inner, 1);
        graph.extend(tests, bits, false)
    }

    fn exit_test(&mut self, id: LoopId, exit: BlockId, stay: BlockId) -> Result<Test, Reason> {
        let (relation, a, b) = self.relation_on_edge(exit, stay).ok_or(Reason::NoComparison)?;
        let (relation, counter, limit) =
            if self.is_invariant(id, a) { (swapped(relation), b, a) } else { (relation, a, b) };
        self.read_test(id, relation, counter, limit).ok_or_else(|| self.blame(id, [limit, counter]))
    }

    fn count_exit(
        &mut self,
        id: LoopId,
        exit: BlockId,
        stay: BlockId,
        facts: &Facts,
        endless: Endless,
    ) -> Result<Value, Reason> {
        let test = self.exit_test(id, exit, stay)?;
        let trips = match test.relation {
            Condition::Ne => self.until_equal(&test, facts, endless),
            Condition::Eq => None,
            _ => self.until_passed(&test, facts, endless),
        };
        Ok(facts.refine(&mut self.values.graph, trips.ok_or(Reason::MayWrap)?))
    }

    fn read_test(&mut self, id: LoopId, relation: Condition, mut counter: Value, mut limit: Value) -> Option<Test> {
        if relation == Condition::Ne && !self.is_invariant(id, limit) {
            (counter, limit) = (self.values.graph.subtract(counter, limit), self.values.graph.constant(0));
        }
        let recurrence = self.recurrence(id, counter).filter(|_| self.is_invariant(id, limit))?;
        let (bits, signed) = self.width(id, counter).filter(|&(bits, _)| bits <= recurrence.bits)?;
        let step = sign_extend(self.values.graph.as_constant(recurrence.step)?, bits);
        (step != 0 && step != i64::MIN).then_some(Test { relation, first: recurrence.start, step, limit, bits, signed })
    }

    /// How many bits of a counter wrap, and whether the rest copy their sign.
    fn width(&mut self, id: LoopId, counter: Value) -> Option<(u8, bool)> {
        let whole = Some((self.env.word_bits, true));
        let Node::Phi(_, unit) = self.values.graph[counter] else {
            return extension(&self.values.graph, counter).map(|(_, bits, signed)| (bits, signed)).or(whole);
        };
        let (start, next) = (self.values.at_end(self.loops[id].preheader?, unit), self.next_trip(id, unit)?);
        let Some((_, bits, signed)) = extension(&self.values.graph, next) else { return whole };
        (self.values.graph.extend(start, bits, signed) == start).then_some((bits, signed))
    }

    /// Names the register that spoils an exit test.
    fn blame(&mut self, id: LoopId, sides: [Value; 2]) -> Reason {
        let graph = &self.values.graph;
        let loaded = |value| matches!(graph[value], Node::Load(..)) && !self.is_invariant(id, value);
        if let Some(Node::Load(at, ..)) =
            sides.iter().find_map(|&side| graph.search(side, &loaded)).map(|load| &graph[load])
            && let Some((register, _)) = self.env.registers(&self.function[*at]).next()
        {
            return Reason::Loaded(self.env.describe(register.first));
        }
        let mut leaves = Vec::new();
        let varies = |value| matches!(graph[value], Node::Phi(..) | Node::Opaque(..)) && !self.is_invariant(id, value);
        leaves.extend(sides.iter().filter_map(|&side| graph.search(side, &varies)));
        let culprit = leaves.iter().copied().find(|&leaf| self.stride(id, leaf).is_none());
        match culprit.map(|leaf| &self.values.graph[leaf]) {
            Some(&(Node::Phi(_, unit) | Node::Opaque(_, unit)))
                if self.env.convention.general.iter().any(|it| it == unit) =>
            {
                Reason::NoStep(self.env.describe(unit))
            }
            None if !leaves.is_empty() => Reason::NoStep("the value tested".into()),
            _ => Reason::NoComparison,
        }
    }

    /// Whether the limit is a value that the counter's width can hold.
    fn limit_fits(&mut self, test: &Test, facts: &Facts) -> bool {
        let extended = self.values.graph.extend(test.limit, test.bits, test.signed);
        facts.refine(&mut self.values.graph, extended) == facts.refine(&mut self.values.graph, test.limit)
    }

    fn until_equal(&mut self, test: &Test, facts: &Facts, endless: Endless) -> Option<Value> {
        let mut facts = Cow::Borrowed(facts);
        if !self.limit_fits(test, &facts) {
            // The counter would never meet a limit that it cannot hold.
            let least = if test.signed { -(1i128 << (test.bits - 1)) } else { 0 };
            let held = Interval::new(least, least + (1 << test.bits) - 1, self.env.word_bits);
            facts.to_mut().ranges.push((test.limit, Some(held).filter(|_| endless.sweeps)?));
        }
        let graph = &mut self.values.graph;
        let (size, zeros) = (test.step.abs(), test.step.trailing_zeros() as u8);
        let distance =
            if test.step > 0 { graph.subtract(test.limit, test.first) } else { graph.subtract(test.first, test.limit) };
        let distance = graph.narrowed(distance, test.bits);
        let period_bits = test.bits - zeros;
        let steps = match graph.divide_exactly(distance, size) {
            Some(steps) => steps,
            // A distance that the step does not divide is never covered.
            None if size == 1 << zeros && (endless.sweeps || graph.possible(distance) & low_bits(zeros) == 0) => {
                graph.with(Operation::ShiftRightUnsigned, distance, zeros.into())
            }
            None => return None,
        };
        let wrapped = graph.extend(steps, period_bits, false);
        let exact = graph.offset(wrapped, 1);
        let exact = facts.refine(graph, exact);
        // This differs only where the count is a whole period, and takes fewer instructions.
        let tests = graph.offset(steps, 1);
        let short = graph.extend(tests, period_bits, false);
        let short_is_right = 1u128 << period_bits >= endless.from || !facts.range(graph, short).contains(0);
        Some(if short_is_right && exact != tests && graph.as_constant(exact).is_none() { short } else { exact })
    }

    fn until_passed(&mut self, test: &Test, facts: &Facts, endless: Endless) -> Option<Value> {
        use Condition::{Ge, Hs, Le, Lo, Ls, Lt};
        let &Test { relation, first, step, limit, bits, .. } = test;
        let rising = matches!(relation, Lt | Le | Lo | Ls);
        let signed = if bits == self.env.word_bits { is_signed(relation) } else { test.signed };
        let limit_fits = self.limit_fits(test, facts);
        if rising != (step > 0) || (signed && !is_signed(relation)) || !(endless.sweeps || limit_fits) {
            return None;
        }
        let graph = &mut self.values.graph;
        let (size, inclusive) = (step.abs(), i64::from(matches!(relation, Le | Ls | Ge | Hs)));
        let least = if signed { -(1i128 << (bits - 1)) } else { 0 };
        let (low, high) = facts.range(graph, limit).bounds(signed);
        let room = if rising { least + (1 << bits) - 1 - high } else { low - least };
        // A counter whose step is a power of two and which wraps past its limit never meets it again.
        let power = size.count_ones() == 1;
        if room < i128::from(size - 1 + inclusive) && !(power && endless.sweeps) {
            return None;
        }
        let steps_from = |graph: &mut super::graph::Graph, from: Value, more: i64| {
            let distance = if rising { graph.subtract(limit, from) } else { graph.subtract(from, limit) };
            let distance = graph.offset(distance, inclusive - 1);
            let steps = match graph.as_constant(distance) {
                Some(distance) => graph.constant(((distance as u64 & graph.mask()) / size as u64) as i64),
                None if power => graph.with(Operation::ShiftRightUnsigned, distance, size.trailing_zeros().into()),
                None => return None,
            };
            Some(graph.offset(steps, more))
        };
        // The guard of a rotated loop tests the value one step before the first.
        let before = graph.offset(first, -step);
        let before = graph.extend(before, bits, signed);
        // Signed and unsigned order agree only on what an unsigned counter can hold.
        let order = if !signed && limit_fits { unsigned(relation) } else { relation };
        if facts.decide(graph, order, before, limit) == Some(true) {
            return steps_from(graph, before, 1);
        }
        let goes_on = graph.apply(Operation::Compare(relation), &[first, limit]);
        let (many, one) = (steps_from(graph, first, 2)?, graph.constant(1));
        Some(graph.apply(Operation::Select, &[goes_on, many, one]))
    }
}
