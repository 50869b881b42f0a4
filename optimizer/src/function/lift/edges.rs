//! Joins a function's blocks, and finds the ways into it.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::{Program, SymbolId};
use lathe_isa::{Flow, Guard};

use super::Lifter;
use crate::{
    function::{BlockId, Function, Leave},
    machine::op::Op,
};

impl Lifter<'_, '_, '_> {
    pub(super) fn connect(&mut self, program: &Program, blocks: &HashMap<SymbolId, BlockId>, id: BlockId) {
        // Another definition may replace a weak one, and a branch goes to a local entry point, which is anchored.
        let own = Some(self.symbol()).filter(|&own| !program.symbol(own).is_weak() && !self.has_anchor);
        let function = &mut self.function;
        if function[id].has_data {
            return;
        }
        let last = function[id].ops.last().copied();
        let flow = last.map_or(Flow::Next, |op| op.effects.flow);
        let guarded = last.is_some_and(|op| op.guard() != Guard::Always);
        let falls = guarded
            || match flow {
                Flow::Jump | Flow::Return | Flow::Table => false,
                Flow::Indirect => last.is_some_and(|op| op.reads.meets(self.env.convention.flags)),
                _ => true,
            };
        let operand = last.and_then(|op| op.instruction.symbolic());
        let target = operand.and_then(|operand| program.as_symbol(operand));
        match flow {
            Flow::Return | Flow::MaybeReturn => function[id].leave = Leave::Return,
            Flow::Table => function[id].taken = Some(BlockId::TABLE),
            Flow::Indirect => (function[id].taken, function[id].leave) = (Some(BlockId::TABLE), Leave::TailCall(None)),
            Flow::Jump | Flow::Branch => match (target, target.and_then(|(symbol, _)| blocks.get(&symbol))) {
                (Some((_, 0)), Some(&local)) if !function[local].has_data => {
                    function.targets.extend(operand.map(|operand| (operand, local)));
                    // `bcl 20,31` jumps only to learn its own address.
                    let links = function[id]
                        .ops
                        .last_mut()
                        .filter(|op| !falls && !op.writes().is_empty())
                        .map(|op| op.fixed = true);
                    if falls || links.is_some() {
                        function[id].taken = Some(local);
                    } else {
                        (function[id].jump, function[id].next) = (function[id].ops.pop(), Some(local));
                    }
                }
                // A compiler's jump to its own function is a call, which a shared library may send elsewhere.
                (Some((symbol, 0)), None) if falls && Some(symbol) == own && self.restart.is_some() => {
                    function[id].taken = self.restart
                }
                (Some((symbol, 0)), None) if !program.symbol(symbol).is_temporary() => {
                    function[id].leave = Leave::TailCall(Some(symbol))
                }
                (Some((_, 0)), _) => function[id].leave = Leave::Unknown,
                _ => function.barrier = Some("branches to an address that is not a label"),
            },
            _ => {}
        }
        match function[id].after.filter(|_| falls) {
            Some(after) if function[after].has_data => {
                function[id].leave = Leave::Unknown;
                let mut beyond = core::iter::successors(Some(after), |&block| function[block].after);
                let resumes = beyond.any(|block| !function[block].has_data);
                if resumes && (function[id].ops.is_empty() || !function[id].ends_in_call()) {
                    function.barrier = Some("runs through bytes that are not parsed as instructions");
                }
            }
            Some(after) => function[id].next = Some(after),
            None => {}
        }
    }

    pub(super) fn find_entries(&mut self, program: &Program) {
        let function = &mut self.function;
        let indirect = |op: &&Op| matches!(op.effects.flow, Flow::Indirect | Flow::Table);
        let has_indirect = function.ops().any(|op| indirect(&op));
        if function.ops().any(Op::leaves_trap) {
            function.barrier = Some("returns from a trap, or computes a branch from the program counter");
        }
        if self.survey.uses(self.survey.regions[self.number].symbol).with_offset {
            function.barrier = Some("is entered at a distance from its symbol");
        }
        function[BlockId::ROOT].fan.push(BlockId::ENTRY);
        for &(symbol, block) in &self.labels {
            let uses = self.survey.uses(symbol);
            if function[block].has_data {
                continue;
            }
            let names_its_instruction =
                function[block].ops.first().is_some_and(|op| self.env.backend.is_named_by_label(self.env, op));
            if names_its_instruction {
                function[block].ops[0].fixed = true;
            } else if uses.with_offset
                || (uses.addressed && has_indirect && block != function.skip_empty(BlockId::ENTRY))
            {
                function.barrier = Some("computes an address inside its own code");
            }
            function.has_foreign_entry |= uses.foreign || program.symbol(symbol).is_global();
            if uses.escapes
                || uses.foreign
                || (!names_its_instruction && (uses.addressed || (uses.in_data && !has_indirect)))
            {
                function[BlockId::ROOT].fan.push(block);
            } else if uses.in_data && has_indirect {
                function[BlockId::TABLE].fan.push(block);
            }
        }
        function.adopt_unreachable();
    }
}

impl Function {
    /// Code that no edge reaches is taken to be entered from outside.
    fn adopt_unreachable(&mut self) {
        let mut reached = vec![false; self.blocks.len()];
        let mut work = Vec::new();
        for start in self.ids() {
            if reached[start.index()]
                || (start != BlockId::ROOT && self[start].ops.is_empty() && self[start].jump.is_none())
            {
                continue;
            }
            if start != BlockId::ROOT {
                self[BlockId::ROOT].fan.push(start);
            }
            work.push(start);
            while let Some(block) = work.pop() {
                if !core::mem::replace(&mut reached[block.index()], true) {
                    work.extend(self[block].successors());
                }
            }
        }
    }
}
