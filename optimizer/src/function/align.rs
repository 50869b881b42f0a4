//! Starts vector loops on a word, by lengthening an instruction before them. Padding would have to be executed.

use alloc::vec::Vec;

use lathe_assembler::{Kind, Statement};
use lathe_isa::{Guard, Role};

use super::{BlockId, Function, emit::Emitted, reach::measure};
use crate::machine::{env::Env, op::Op};

/// How many instructions before a loop are tried.
const REACH: usize = 12;

/// The statements and their size, if the function starts on a word and everything still reaches.
pub fn align_loops(
    env: &Env,
    function: &Function,
    emitted: &Emitted,
    word_aligned: bool,
) -> Option<(Vec<Statement>, u32)> {
    let is_loop = |&&(_, id): &&(usize, BlockId)| {
        let (block, ends) = (&function[id], |op: &Op| matches!(op.role(), Role::LoopEnd { .. }));
        block.taken == Some(id) && block.ops.last().is_some_and(ends) && block.ops.iter().any(Op::is_vector)
    };
    // Inline assembly and delay loops keep their encodings.
    if !word_aligned
        || !emitted.starts.iter().any(|start| is_loop(&start))
        || function.ops().any(|op| op.inline_assembly || op.marks_time)
    {
        return None;
    }
    let mut statements = emitted.statements.clone();
    let offsets = env.program.borrow().measure(&statements, 0).offsets;
    let (mut shift, mut floor) = (0u32, 0);
    for start in emitted.starts.iter().filter(is_loop).map(|&(start, _)| start) {
        // Padding in between has taken up any earlier shift.
        let padding =
            statements[floor..start].iter().rposition(|statement| matches!(statement.kind, Kind::Align(2.., _)));
        (shift, floor) = padding.map_or((shift, floor), |index| (0, floor + index));
        let earlier = (floor..start).rev().filter_map(|index| match statements[index].kind {
            Kind::Instruction(instruction) => Some((index, env.op(instruction, statements[index].place))),
            _ => None,
        });
        let is_short = |(_, op): &(usize, Op)| {
            env.isa.size(op.instruction) == 2 && op.guard() == Guard::Always && !op.effects.pinned
        };
        let lengthened =
            earlier.take(REACH).filter(is_short).find_map(|(index, op)| Some((index, env.backend.longer(env, &op)?)));
        if let Some((index, op)) = lengthened.filter(|_| !(offsets[start] + shift).is_multiple_of(4)) {
            statements[index].kind = Kind::Instruction(op.instruction);
            shift += 2;
        }
        floor = start;
    }
    let (size, faults) = measure(env, &statements, true);
    faults.is_empty().then_some((statements, size))
}
