//! Lays a rewritten function out again, and repairs the branches and literal loads that no longer reach.

use alloc::vec::Vec;

use lathe_assembler::{Kind, Program, SortByRank, Statement};
use lathe_isa::{Architecture, Role};

use super::{
    BlockId, Function,
    align::align_loops,
    edit::{Edits, Position},
    emit::{Emitted, emit},
};
use crate::{Pass, machine::env::Env};

/// Each repair can put another branch out of reach, but seldom more than once.
const ATTEMPTS: usize = 8;

/// The function's size and the statements that do not reach, at each address that it may start at.
pub fn measure(env: &Env, statements: &[Statement], word_aligned: bool) -> (u32, Vec<usize>) {
    let program = env.program.borrow();
    let mut measured = program.measure(statements, 0);
    if !word_aligned {
        measured.out_of_reach.extend(program.measure(statements, 2).out_of_reach);
    }
    (measured.offsets.last().copied().unwrap_or_default(), measured.out_of_reach)
}

/// Whether the function that starts at statement `start` is known to start on a word.
pub fn starts_on_word(program: &Program, start: usize) -> bool {
    if program.target().architecture() == Architecture::Power {
        return true;
    }
    let earlier = program.statements()[..start].iter().rev().map(|statement| statement.kind);
    earlier
        .take_while(|kind| {
            !matches!(kind, Kind::Instruction(_) | Kind::Bytes(_) | Kind::Value(..) | Kind::Space(_) | Kind::Section(_))
        })
        .any(|kind| matches!(kind, Kind::Align(2.., _)))
}

/// Gives the statements and their size, unless something is out of reach beyond repair.
pub fn lay_out(env: &Env, function: &mut Function, word_aligned: bool) -> Option<(Vec<Statement>, u32)> {
    for _ in 0..ATTEMPTS {
        let emitted = emit(env, function)?;
        let (size, mut faults) = measure(env, &emitted.statements, word_aligned);
        if faults.is_empty() {
            let aligned =
                env.enabled(Pass::Schedule).then(|| align_loops(env, function, &emitted, word_aligned)).flatten();
            return aligned.or(Some((emitted.statements, size)));
        }
        faults.sort_by_rank(|&index| index as i64);
        faults.dedup();
        if function.bring_literals_near(env, &emitted, &faults) {
            continue;
        }
        let widen = |widened, &fault: &usize| function.widen_table(env, &emitted, fault).is_some() || widened;
        if cfg!(feature = "vectorize") && faults.iter().fold(false, widen) {
            continue;
        }
        let mut edits = Edits::new(function);
        for fault in faults {
            let Ok(found) = emitted.branches.binary_search_by_key(&fault, |&(index, _)| index) else { continue };
            let block = emitted.branches[found].1;
            let branch = &function[function.last(block)];
            match (branch.role(), function[block].taken, function[block].next, env.backend.invert_branch(env, branch)) {
                (Role::LoopStart { .. } | Role::LoopEnd { .. }, ..) => return None,
                // The opposite branch hops over a jump, which reaches much further.
                (_, Some(taken), Some(next), Some(inverse)) if !branch.fixed => {
                    let landing = edits.add_block(Vec::new(), Position::After(block), next.at(0));
                    edits.set(function.last(block), Some(inverse));
                    edits.set_successors(landing, None, Some(next));
                    edits.set_successors(block, Some(landing), Some(taken));
                    edits.keep_order(block, landing);
                }
                _ => {}
            }
        }
        if edits.is_empty() {
            return None;
        }
        edits.apply(env, function);
    }
    None
}

impl Function {
    /// Doubles the size of the entries of a jump table, if the statement `fault` is one of them.
    fn widen_table(&mut self, env: &Env, emitted: &Emitted, fault: usize) -> Option<()> {
        let is_entry = |statement: &&Statement| matches!(statement.kind, Kind::Value(..));
        let &(branch, block) = emitted.branches.iter().rfind(|&&(index, _)| index < fault)?;
        let is_data = |it: &&Statement| !matches!(it.kind, Kind::Instruction(_));
        let data: Vec<&Statement> = emitted.statements[branch + 1..].iter().take_while(is_data).collect();
        let table: Vec<&Statement> = data.iter().copied().skip_while(|it| !is_entry(it)).take_while(is_entry).collect();
        let is_whole =
            data.iter().filter(|it| matches!(it.kind, Kind::Value(..) | Kind::Bytes(_))).count() == table.len();
        (is_whole && fault <= branch + data.len() && self[block].taken == Some(BlockId::TABLE)).then_some(())?;
        let narrow = self[block].ops.last_mut()?;
        let wide = env.backend.widen_table_branch(env, narrow)?;
        let halfwords: Vec<Kind> =
            table.iter().map(|it| env.program.borrow().as_halfword(it.kind)).collect::<Option<_>>()?;
        narrow.instruction = wide.instruction;
        for note in &mut self.notes {
            note.kind = table.iter().position(|it| it.kind == note.kind).map_or(note.kind, |index| halfwords[index]);
        }
        Some(())
    }

    /// Whether the layout from the start of `first` to the end of `last` is likely to take less than `limit` bytes.
    pub fn spans_less(&self, env: &Env, first: BlockId, last: BlockId, limit: u32) -> bool {
        let mut bytes = 0;
        for id in core::iter::successors(Some(first), |&block| self[block].after) {
            let size = |op: &super::Op| {
                u32::from(env.isa.size(op.instruction)) + if op.guard() == lathe_isa::Guard::Always { 0 } else { 2 }
            };
            let branches = self[id].taken.map_or(0, |_| 2) + self[id].jump.map_or(0, |_| 4);
            let data = if self[id].has_data { measure(env, self.notes(self[id].lead), true).0 + 8 } else { 0 };
            bytes += self[id].ops.iter().map(size).sum::<u32>() + branches + data;
            if id == last || bytes >= limit {
                break;
            }
        }
        bytes < limit
    }
}
