//! Divided syntax, which holds until `.syntax unified`. There, arithmetic on low registers sets the flags unasked,
//! and branches are short.

use alloc::format;

use lathe_isa::{
    Flow, Instruction, Operand,
    arm::{feature::BASELINE, unit},
};

use crate::parse::{Cursor, Parser};

/// The bits that are clear in `movs` between low registers.
const MOVE_MASK: u16 = 0xffc0;

/// Adds the instruction if it means something else than it would in unified syntax.
pub fn instruction(parser: &mut Parser, text: &[u8]) -> Option<()> {
    let mut cursor = Cursor::new(text);
    let (name, set) = (cursor.word(), parser.program.set);
    if short_branch(parser, name, cursor.rest()).is_some() {
        return Some(());
    }
    if name.eq_ignore_ascii_case(b"nop") && cursor.is_at_end() {
        let older = *parser.program.parse_instruction("nop", BASELINE)?.first()?;
        parser.push_instruction(older);
        return Some(());
    }
    let short_setting_flags = [name, b"s.n ", cursor.rest()].concat();
    let mut instruction: Instruction = *parser.read_instruction(&short_setting_flags, false).ok()?.first()?;
    let effects = set.effects(instruction);
    if !effects.writes.contains(unit::Z) {
        return None;
    }
    // A move between registers is an addition of zero.
    let [low, high, ..] = set.bytes(instruction);
    if let [Operand::Register(to, _), Operand::Register(from, _)] = set.operands(instruction)[..]
        && name.eq_ignore_ascii_case(b"mov")
        && u16::from_le_bytes([low, high]) & MOVE_MASK == 0
    {
        let addition = format!("adds.n r{}, r{}, #0", to.first.0, from.first.0);
        instruction = *parser.read_instruction(addition.as_bytes(), false).ok()?.first()?;
    }
    // The optimizer prints unified syntax, and leaves alone a function that has a measured label.
    let label = parser.program.symbols.anonymous();
    parser.program.symbols[label].measured = true;
    parser.program.place_label(label);
    parser.push_instruction(instruction);
    Some(())
}

/// Adds a branch to a symbol that may lie elsewhere. One to a temporary label is left to grow if it must.
fn short_branch(parser: &mut Parser, name: &[u8], operands: &[u8]) -> Option<()> {
    name.first().filter(|first| first.eq_ignore_ascii_case(&b'b'))?;
    let branch = *parser.read_instruction(&[name, b".n ", operands].concat(), false).ok()?.first()?;
    let (symbol, _) = parser.program.as_symbol(branch.symbolic()?)?;
    let jumps = matches!(parser.program.set.effects(branch).flow, Flow::Jump | Flow::Branch);
    (jumps && !parser.program.symbol(symbol).is_temporary()).then(|| parser.push_instruction(branch))
}
