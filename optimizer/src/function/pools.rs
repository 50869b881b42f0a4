//! Reads literal pools, and copies literals to where their loads can reach them.

use alloc::vec::Vec;

use lathe_assembler::{Kind, Program, Statement, SymbolId};
use lathe_isa::{Origin, Unit};

use super::{Block, BlockId, Function, edit::Position, emit::Emitted};
use crate::machine::{
    env::Env,
    op::{Notes, Op},
};

/// How far a new pool may lie from the end of its loads' block, to save a jump around it.
const DETOUR: u32 = 256;

/// The word that a load finds in a pool.
#[derive(Clone, Copy)]
pub enum Literal {
    Number(i64),
    Address(SymbolId),
}

impl Function {
    /// The pieces of data that `bytes` from a load's symbolic operand cover, each with the range of it that they take.
    fn literal_parts(&self, program: &Program, op: &Op, further: i64, bytes: usize) -> Option<Vec<(Kind, [usize; 2])>> {
        let (label, offset) = program.as_symbol(op.instruction.symbolic()?)?;
        let is_relative = program.instruction_set().fixups(op.instruction).first()?.origin != Origin::Absolute;
        let (mut skipped, mut wanted, mut parts) = (usize::try_from(offset + further).ok()?, bytes, Vec::new());
        for kind in self.pool(label).filter(|_| is_relative)?.iter().map(|note| note.kind) {
            let size = match kind {
                Kind::Label(_) => 0,
                Kind::Bytes(run) => program.bytes(run).len(),
                Kind::Value(_, form) if program.value_size(form) > 0 => program.value_size(form).into(),
                _ => return None,
            };
            let taken = size.saturating_sub(skipped).min(wanted);
            if taken > 0 && taken < size && matches!(kind, Kind::Value(..)) {
                return None;
            }
            parts.extend((taken > 0).then_some((kind, [skipped, skipped + taken])));
            (skipped, wanted) = (skipped.saturating_sub(size), wanted - taken);
            if wanted == 0 {
                return Some(parts);
            }
        }
        None
    }

    /// What a load of at most a word finds `further` bytes past its symbolic operand, if that is a literal.
    pub fn literal(&self, program: &Program, op: &Op, further: i64, bytes: u8) -> Option<Literal> {
        let of = |value| match (program.as_constant(value), program.as_symbol(value)) {
            (Some(number), _) => Some(Literal::Number((number as u32).into())),
            (_, Some((symbol, 0))) => Some(Literal::Address(symbol)),
            _ => None,
        };
        if let (label, 0) = program.as_symbol(op.instruction.symbolic().filter(|_| bytes <= 4)?)?
            && let Some(value) = program.literal(label)
        {
            return of(value).filter(|_| (further, bytes) == (0, 4));
        }
        let mut number = 0;
        for (kind, [start, end]) in self.literal_parts(program, op, further, bytes.into())?.into_iter().rev() {
            match kind {
                Kind::Bytes(run) => {
                    number =
                        program.bytes(run)[start..end].iter().rfold(number, |high, &low| high << 8 | i64::from(low))
                }
                Kind::Value(value, form) if end == bytes.into() && program.is_plain_value(form) => return of(value),
                _ => return None,
            }
        }
        Some(Literal::Number(number))
    }

    /// Gives the blocks with loads among the `faults` of a layout pools of their own. Returns whether it gave any.
    pub(super) fn bring_literals_near(&mut self, env: &Env, emitted: &Emitted, faults: &[usize]) -> bool {
        let mut has_added = false;
        let block_of = |fault: usize| emitted.starts[emitted.starts.partition_point(|it| it.0 <= fault).max(1) - 1].1;
        for faults in faults.chunk_by(|&a, &b| block_of(a) == block_of(b)) {
            let (block, mut pool) = (block_of(faults[0]), Vec::new());
            for index in 0..self[block].ops.len() {
                let op = self[block].ops[index];
                let is_far = faults.iter().any(|&at| emitted.statements[at].kind == Kind::Instruction(op.instruction));
                if let Some(data) = is_far.then(|| self.copy_literal(env, &op)).flatten() {
                    let mut program = env.program.borrow_mut();
                    let label = program.new_label();
                    self[block].ops[index].instruction = op.instruction.with_symbolic(program.symbol_expression(label));
                    let kinds = [program.alignment(2), Kind::Label(label)].into_iter().chain(data);
                    pool.extend(kinds.map(|kind| Statement { kind, place: op.site.place }));
                }
            }
            if !pool.is_empty() {
                let start = self.notes.len() as u32;
                self.notes.append(&mut pool);
                let lead = Notes { start, end: self.notes.len() as u32 };
                let position = Position::After(self.gap_after(env, block));
                self.place(Block { lead, has_data: true, ..Block::default() }, position);
                has_added = true;
            }
        }
        has_added
    }

    /// The data that a literal load reads, if it means the same at another address.
    fn copy_literal(&self, env: &Env, op: &Op) -> Option<Vec<Kind>> {
        let words = op.writes().iter().filter(|&unit: &Unit| !env.convention.flags.contains(unit)).count();
        let mut program = env.program.borrow_mut();
        let parts =
            self.literal_parts(&program, Some(op).filter(|op| op.effects.loads && op.is_pure())?, 0, 4 * words)?;
        let copy = |(kind, [start, end]): (Kind, [usize; 2])| match kind {
            Kind::Bytes(run) => {
                let bytes = program.bytes(run)[start..end].to_vec();
                Some(program.data(&bytes))
            }
            Kind::Value(_, form) => program.is_plain_value(form).then_some(kind),
            _ => None,
        };
        parts.into_iter().map(copy).collect()
    }

    /// The first block from `block` on that control does not fall out of, or else `block` itself.
    fn gap_after(&self, env: &Env, block: BlockId) -> BlockId {
        let onward = core::iter::successors(Some(block), |&block| self[block].after);
        let is_near = |&last: &BlockId| {
            last == block || self[block].after.is_some_and(|it| self.spans_less(env, it, last, DETOUR))
        };
        let is_gap = |&last: &BlockId| {
            let is_table = self[last].taken == Some(BlockId::TABLE);
            self[last].next != self[last].after && !self[last].has_data && !is_table
        };
        onward.take_while(is_near).find(is_gap).unwrap_or(block)
    }
}
