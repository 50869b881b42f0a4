//! `-mimplicit-it`: IT blocks for conditional instructions that the source leaves outside any.

use alloc::{format, string::String};

use lathe_isa::{Condition, Flow, Guard};

use crate::{parse::Parser, program::Kind};

/// The last block that was made up. Instructions right after it may join it.
pub struct Block {
    /// The index of its `it` among the statements.
    opener: usize,
    condition: Condition,
    /// The letters after `it`.
    slots: String,
}

/// Adds a conditional instruction, with an `it` or in the block before it.
pub fn guard(parser: &mut Parser, text: &[u8]) -> Option<()> {
    let instruction = *parser.read_instruction(text, true).ok()?.first()?;
    let Guard::If(condition) = instruction.guard() else { return None };
    let program = &mut *parser.program;
    let is_next = |block: &Block| {
        let is_related = condition == block.condition || condition == block.condition.inverse();
        is_related && block.slots.len() < 3 && block.opener + block.slots.len() + 2 == program.statements.len()
    };
    let block = match program.arm.implicit_block.take().filter(is_next) {
        Some(mut block) => {
            block.slots.push(if condition == block.condition { 't' } else { 'e' });
            block
        }
        None => Block { opener: program.statements.len(), condition, slots: String::new() },
    };
    let opener = *program
        .parse_instruction(&format!("it{} {}", block.slots, block.condition.name()), program.features)?
        .first()?;
    match program.statements.get_mut(block.opener) {
        Some(statement) => statement.kind = Kind::Instruction(opener),
        None => parser.push_instruction(opener),
    }
    parser.push_instruction(instruction);
    // A branch ends its block.
    parser.program.arm.implicit_block =
        Some(block).filter(|_| parser.program.set.effects(instruction).flow == Flow::Next);
    Some(())
}
