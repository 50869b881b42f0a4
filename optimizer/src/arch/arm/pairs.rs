//! Joins two loads or two stores of neighbouring words of the frame into `ldrd` or `strd`.
//!
//! Those fault at a misaligned address where `ldr` works, and many programs break the promise that a pointer is aligned.

use alloc::vec::Vec;

use lathe_facts::{Memory, Origin};
use lathe_isa::{Guard, Role, Unit, arm::unit::SP};

use super::{address::base_and_offset, forms};
use crate::{
    Pass,
    analysis::{Analyses, probe::transfers},
    function::{BlockId, edit::Edits},
    machine::op::Op,
    unit::log::Log,
};

/// How many instructions apart the two may be, and the longest block that is searched.
const WINDOW: usize = 12;
const MAX_BLOCK: usize = 4096;

/// An access to one ordinary word of the frame, at a constant offset from a register.
#[derive(Clone, Copy)]
struct Word {
    data: Unit,
    base: Unit,
    offset: i64,
}

#[derive(Clone, Copy)]
struct Line {
    op: Op,
    word: Option<Word>,
    /// The base, offset and size of its accesses, if they are known.
    extent: Option<(Unit, i64, i64)>,
}

pub fn plan(analyses: &mut Analyses, edits: &mut Edits, log: &mut Log) {
    for &block in analyses.cfg.order.iter().filter(|&&block| analyses.function[block].ops.len() <= MAX_BLOCK) {
        pair_in(analyses, block, edits, log);
    }
}

fn pair_in(analyses: &mut Analyses, block: BlockId, edits: &mut Edits, log: &mut Log) {
    let (env, function) = (analyses.env, analyses.function);
    let may_be_word = |op: &Op| {
        let may_be_in_frame = op.reads.contains(SP) || op.memory.origin() == Origin::Spill;
        may_be_in_frame && op.memory.is_ordinary() && op.guard() == Guard::Always && !op.is_vector()
    };
    if function[block].ops.iter().filter(|op| may_be_word(op)).count() < 2 {
        return;
    }
    let line = |(at, op): (_, &Op)| {
        let place = may_be_word(op).then(|| base_and_offset(analyses, at)).flatten();
        let moved = place.and_then(|_| transfers(env, op)).unwrap_or_default();
        let word = place.zip(moved.first()).map(|((base, offset), &(data, _))| Word { data, base, offset });
        let is_one_word = |word: &Word| {
            matches!(analyses.values.accesses(at), [access] if access.bytes == 4)
                && (word.base == SP || op.memory.origin() == Origin::Spill)
                && env.convention.general.contains(word.data)
                && (op.writes() - word.data).is_empty()
        };
        let word = word.filter(is_one_word);
        Some(Line { op: *op, word, extent: word.map(|word| (word.base, word.offset, 4)) })
    };
    let mut lines: Vec<Option<Line>> = function.positions(block).map(line).collect();
    for distance in 1..=WINDOW {
        for (first, second) in (distance..lines.len()).map(|second| (second - distance, second)) {
            let (Some(one), Some(other)) = (&lines[first], &lines[second]) else { continue };
            let Some([low, high]) = neighbours(one, other) else { continue };
            let between = || lines[first + 1..second].iter().flatten();
            let (stays, goes) = match () {
                () if between().any(|line| line.op.clobbers().contains(low.base)) => continue,
                () if between().all(|line| commutes(line, other)) => (first, second),
                () if between().all(|line| commutes(one, line)) => (second, first),
                () => continue,
            };
            let [data, more, base] = [low.data, high.data, low.base].map(|unit| env.name(unit));
            let Some(mut op) = env.assemble(forms::transfer_pair(data, more, base, low.offset, one.op.effects.stores))
            else {
                continue;
            };
            let origins = [one, other].map(|line| line.op.memory.origin());
            let origin = if origins[0] == origins[1] { origins[0] } else { Origin::Any };
            op.memory = Memory::Ordinary { alignment: 4, origin };
            if log.permit_in(analyses, Pass::Pair, block) {
                edits.set(block.at(stays), Some(op));
                edits.set(block.at(goes), None);
                (lines[stays], lines[goes]) =
                    (Some(Line { op, word: None, extent: Some((low.base, low.offset, 8)) }), None);
            }
        }
    }
}

/// The lower and the upper word, if two accesses could be one.
fn neighbours(first: &Line, second: &Line) -> Option<[Word; 2]> {
    let (one, other) = (first.word?, second.word?);
    let are_alike = one.base == other.base && first.op.effects.stores == second.op.effects.stores;
    let is_independent = !first.op.writes().meets(second.op.touches());
    let sorted = if one.offset < other.offset { [one, other] } else { [other, one] };
    (are_alike && is_independent && one.offset.abs_diff(other.offset) == 4).then_some(sorted)
}

/// Whether two instructions may change places. Their bases stay as they are meanwhile.
fn commutes(earlier: &Line, later: &Line) -> bool {
    let (one, other) = (&earlier.op, &later.op);
    let is_plain = |op: &Op| {
        op.role() == Role::Ordinary
            && op.guard() == Guard::Always
            && !op.fixed
            && (op.is_pure() || op.memory.is_ordinary())
    };
    let are_apart = match earlier.extent.zip(later.extent) {
        Some((a, b)) if a.0 == b.0 => a.1 + a.2 <= b.1 || b.1 + b.2 <= a.1,
        _ => one.memory.origin().is_apart_from(other.memory.origin()),
    };
    let may_clash = !one.is_pure() && !other.is_pure() && (one.effects.stores || other.effects.stores);
    is_plain(one)
        && is_plain(other)
        && !one.writes().meets(other.touches())
        && !other.writes().meets(one.reads)
        && (!may_clash || are_apart)
}
