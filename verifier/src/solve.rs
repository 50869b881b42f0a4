//! Reads a run's graph: which inputs are pointers, and what value of an input would change a decision.
//!
//! Answers are only proposals, which are then run. So a wrong one costs time and nothing else.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::semantics::Integer;

use crate::{
    image::CODE,
    shadow::{Id, Input, Node, Purpose, Shadow, Source, Use},
    state::{Cell, Reader, Usages},
};

/// How many nodes one question may visit.
const STEPS: u32 = 400;
const MOST_PROPOSALS: usize = 6;

/// Notes what the original uses its inputs for. Gives whether a new pointer was found.
pub fn learn(shadow: &Shadow, word_bytes: u8, usages: &mut Usages) -> bool {
    let mut has_found = false;
    for found in &shadow.uses {
        if matches!(found.kind, Purpose::Address(address) if !(CODE.start..1 << 31).contains(&address))
            && let Some(reader) = base(shadow, found.node, word_bytes, usages)
        {
            usages.readers.entry(reader).or_default().is_pointer = true;
            has_found = true;
        }
    }
    let steering = shadow.inputs_of(shadow.uses.iter().map(|found| found.node));
    for (input, _) in steering.into_iter().filter(|(input, _)| input.reader != Reader::Other) {
        usages.readers.entry(input.reader).or_default().steers = true;
    }
    let mut counts = HashMap::<Reader, u32>::new();
    for node in &shadow.nodes {
        if let Source::Input(Input { reader: reader @ Reader::Op(_), .. }) = node.source
            && *counts.entry(reader).and_modify(|count| *count += 1).or_insert(1) == 3
        {
            usages.readers.entry(reader).or_default().streams = true;
        }
    }
    usages.formats = [0, 1].map(|format| usages.formats[format] | shadow.formats[format]);
    has_found
}

/// The input that an address is most plainly a sum of, unless the sum has a pointer already.
fn base(shadow: &Shadow, address: Id, word_bytes: u8, usages: &Usages) -> Option<Reader> {
    let (mut work, mut found) = (vec![address], Vec::new());
    for _ in 0..STEPS {
        let Some(id) = work.pop() else { break };
        let Node { source, inputs: [a, b], .. } = shadow.nodes[id as usize];
        let terms: &[(Id, i128)] = match source {
            Source::Input(input) if usages.of(input.reader).is_pointer => return None,
            Source::Input(input) if input.bytes == word_bytes => {
                found.push(input.reader);
                &[]
            }
            Source::Integer(Integer::Add | Integer::Or, _) => &[b, a],
            Source::Integer(Integer::SignExtend, _) if b.1 >= 8 * i128::from(word_bytes) => &[a],
            Source::Integer(Integer::Subtract, _) => &[a],
            Source::Integer(Integer::And, _) if b.1 < 0 => &[a],
            Source::Choice => &[b],
            Source::Reloaded => &[a],
            _ => &[],
        };
        if terms.iter().any(|&(id, value)| id == 0 && value >= CODE.start.into()) {
            return None;
        }
        work.extend(terms.iter().map(|term| term.0).filter(|&id| id != 0));
    }
    // What is also multiplied is an index.
    let scaled = |reader: &Reader| {
        let is_from =
            |id: Id| matches!(shadow.nodes[id as usize].source, Source::Input(input) if input.reader == *reader);
        let scales = |node: &&Node| {
            matches!(node.source, Source::Integer(Integer::Multiply | Integer::ShiftLeft | Integer::Less, _))
        };
        found.len() > 1
            && shadow.nodes.iter().filter(scales).any(|node| node.inputs.iter().any(|input| is_from(input.0)))
    };
    found.iter().copied().min_by_key(scaled)
}

/// Changes of one input each that may make a condition go the other way, or a jump go elsewhere.
pub fn flips(shadow: &Shadow, found: &Use, usages: &Usages) -> Vec<(Cell, u64)> {
    let (root, purpose) = (found.node, found.kind);
    let (steps, entries) = if purpose == Purpose::Target { (5 * STEPS, 48) } else { (STEPS, 2) };
    let mut solver = Solver { nodes: &shadow.nodes, steps, entries, proposals: Vec::new() };
    let value = shadow.nodes[root as usize].value;
    solver.invert(root, if purpose == Purpose::Target { value + 4 } else { (value == 0).into() });
    let mut ranked: Vec<_> = core::mem::take(&mut solver.proposals);
    ranked.retain(|&(id, proposed)| {
        solver.steps = STEPS;
        purpose == Purpose::Target
            || solver.change(root, id, proposed).is_none_or(|by| (value + by == 0) != (value == 0))
    });
    let input = |id: Id| if let Source::Input(input) = shadow.nodes[id as usize].source { Some(input) } else { None };
    // A pointer that is moved far takes all that was found behind it along.
    let cost = |&(id, proposed): &(Id, i128)| match input(id).is_some_and(|it| usages.of(it.reader).is_pointer) {
        true => 8 + u32::from(proposed < CODE.start.into()),
        false => 128 - proposed.unsigned_abs().leading_zeros() + u32::from(proposed < 0),
    };
    ranked.sort_by_key(cost);
    let most = if purpose == Purpose::Target { usize::MAX } else { MOST_PROPOSALS };
    ranked.iter().take(most).filter_map(|&(id, proposed)| Some((input(id)?.cell, proposed as u64))).collect()
}

struct Solver<'s> {
    nodes: &'s [Node],
    steps: u32,
    /// How far to look either way in a table.
    entries: i128,
    proposals: Vec<(Id, i128)>,
}

impl Solver<'_> {
    /// Proposes ways for a node to become `wanted`.
    fn invert(&mut self, id: Id, wanted: i128) {
        let node = self.nodes[id as usize];
        if id == 0 || wanted == node.value || self.steps == 0 {
            return;
        }
        self.steps -= 1;
        let [(first, a), (second, b)] = node.inputs;
        match node.source {
            Source::Input(_) if !self.proposals.contains(&(id, wanted)) => self.proposals.push((id, wanted)),
            Source::Input(_) => {}
            Source::Choice => {
                self.pass(second, b, wanted);
                self.pass(first, a, (a == 0).into());
            }
            // What a call stores cannot spoil the path that led to it.
            Source::Reloaded => self.pass(second, b, wanted),
            Source::Table(bytes) => {
                let entries = (1..=self.entries).flat_map(|entry| [entry, -entry]);
                entries.for_each(|entry| self.pass(first, a, a + entry * i128::from(bytes)));
            }
            Source::Integer(operation, _) => {
                for (side, (input, own)) in node.inputs.into_iter().enumerate().filter(|(_, input)| input.0 != 0) {
                    let candidates = inverses(operation, side, [a, b], node.value, wanted);
                    candidates.into_iter().flatten().for_each(|value| self.pass(input, own, value));
                }
            }
        }
    }

    /// A value may have been cut to a register's width on its way, so it is the change that is passed on.
    fn pass(&mut self, id: Id, seen: i128, wanted: i128) {
        self.invert(id, self.nodes[id as usize].value.wrapping_add(wanted.wrapping_sub(seen)));
    }

    /// By how much a node changes if an input does, unless that takes too long to tell.
    fn change(&mut self, id: Id, input: Id, value: i128) -> Option<i128> {
        let node = self.nodes[id as usize];
        if id <= input {
            return Some(if id == input { value.wrapping_sub(node.value) } else { 0 });
        }
        self.steps = self.steps.checked_sub(1)?;
        let [a, b] = node.inputs.map(|(id, seen)| Some(seen.wrapping_add(self.change(id, input, value)?)));
        let (a, b) = (a?, b?);
        match node.source {
            _ if [a, b] == node.inputs.map(|input| input.1) => Some(0),
            Source::Reloaded => Some(if b == node.value { a } else { b }.wrapping_sub(node.value)),
            Source::Integer(operation, bits) => Some(operation.apply(a, b, bits).wrapping_sub(node.value)),
            Source::Choice if (a == 0) == (node.inputs[0].1 == 0) => Some(b.wrapping_sub(node.value)),
            _ => None,
        }
    }
}

/// Values of one input with which an operation gives `wanted`, or comes nearer to it.
fn inverses(operation: Integer, side: usize, inputs: [i128; 2], result: i128, wanted: i128) -> [Option<i128>; 2] {
    use Integer::*;
    let (own, other, by) = (inputs[side], inputs[1 - side], wanted.wrapping_sub(result));
    let one = |value: i128| [Some(value), None];
    let scaled = |factor: i128| match by.checked_div(factor) {
        Some(steps) if by % factor == 0 => one(own.wrapping_add(steps)),
        Some(steps) => {
            [own.checked_add(steps + by.signum() * factor.signum()), own.checked_add(steps).filter(|_| steps != 0)]
        }
        None => [None; 2],
    };
    let (amount, is_truth) = (u32::try_from(other).unwrap_or(127).min(126), (0..=1).contains(&wanted));
    match operation {
        Add => one(own.wrapping_add(by)),
        Subtract => one(if side == 0 { own.wrapping_add(by) } else { own.wrapping_sub(by) }),
        Multiply if other == 0 => [(own == 0).then_some(1), None],
        Multiply => scaled(other),
        Xor => one(wanted ^ other),
        And if wanted & !other == 0 => {
            [Some(own & !other | wanted), (by.unsigned_abs() < 1 << 20).then(|| own.wrapping_add(by))]
        }
        And if other & 1 == 0 && other != 0 => one(own.wrapping_add(by.signum() << other.trailing_zeros())),
        And => one(own & !other | wanted),
        Or => one(own ^ (result ^ wanted) & (own | wanted)),
        ShiftLeft | ShiftRightUnsigned | ShiftRightSigned if side == 1 => [Some(own + 1), (own > 0).then_some(own - 1)],
        // One flag of several must not be rounded into another.
        ShiftLeft if (0..=1).contains(&own) && wanted < 16 => {
            [(wanted & ((1 << amount) - 1) == 0).then_some(wanted >> amount), None]
        }
        ShiftLeft => scaled(1 << amount),
        ShiftRightUnsigned | ShiftRightSigned => [
            Some(own.wrapping_add(by.wrapping_shl(amount))),
            // Just past the boundary, which a carry or an overlap check wants.
            (own > 15).then(|| match by > 0 {
                true => wanted.wrapping_shl(amount).wrapping_add(1),
                false => wanted.wrapping_add(1).wrapping_shl(amount).wrapping_sub(2),
            }),
        ],
        Divide if side == 0 => one(wanted.wrapping_mul(other)),
        Divide => [other.checked_div(wanted), None],
        MultiplyHighSigned | MultiplyHighUnsigned if result != 0 => {
            [own.checked_mul(wanted).map(|it| it / result), None]
        }
        MultiplyHighSigned | MultiplyHighUnsigned => [own.checked_mul(4).map(|it| it + 7), None],
        SignExtend if side == 0 => one(wanted),
        Min | Max | MinUnsigned | MaxUnsigned => one(wanted),
        LeadingZeros => [
            own.checked_shl(by.unsigned_abs().min(64) as u32).filter(|_| by < 0).map(|it| it.max(1)),
            Some(own >> by.clamp(0, 64)),
        ],
        Equal | NotEqual if !is_truth => [None; 2],
        Equal | NotEqual if own != other => one(other),
        Equal | NotEqual => [Some(own.wrapping_add(1)), Some(own.wrapping_sub(1))],
        Less | LessOrEqual | Below | BelowOrEqual if is_truth => {
            let direction = if (wanted == 1) == (side == 0) { -1 } else { 1 };
            let is_enough = matches!(operation, LessOrEqual | BelowOrEqual) == (wanted == 1);
            [Some(other.wrapping_add(direction)), is_enough.then_some(other)]
        }
        _ => [None; 2],
    }
}
