//! The vectors of an instruction that works element by element.

use super::{RiscV, demands::mark, operand::Kind, unit::V0};
use crate::{Access, Instruction, Operand, Unit, engine::Dialect};

/// One vector operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Elements {
    /// The first register of its group.
    pub first: Unit,
    /// The logarithm of an element's bits, which for a mask is zero.
    pub width: i8,
    /// A result is [`Access::Modify`] only if its active elements are inputs too.
    pub access: Access,
}

/// Whether `v0` masks an instruction, if its last operand says so or leaves that out.
pub fn is_masked(instruction: Instruction) -> Option<bool> {
    let mut uses = RiscV::TABLES.uses(instruction.table_row::<RiscV>().syntax);
    uses.find(|it| matches!(it.field.kind, Kind::Mask)).map(|it| instruction.bits & it.field.mask == 0)
}

/// The vector operands of an instruction at SEW 2^`width`, if no element depends on its place or on another's.
/// An access is such an instruction if it is contiguous, has one field, and cannot shorten `vl`.
pub fn elements(instruction: Instruction, width: i8) -> Option<heapless::Vec<Elements, 4>> {
    const VS2: u32 = 31 << 20;
    let row = instruction.table_row::<RiscV>();
    let has = |mark| i8::from(row.traits.marks & mark != 0);
    // The field of an access that says how wide its elements are.
    let own = (row.traits.loads || row.traits.stores).then(|| 3 + (instruction.bits >> 12 & 3) as i8);
    let vectors = RiscV::TABLES.uses(row.syntax).filter_map(|operand| {
        let Operand::Register(register, access) = instruction.operand::<RiscV>(operand) else { return None };
        let (scale, access) = match access {
            Access::Read if operand.field.mask == VS2 => {
                (has(mark::WIDE_SOURCE) - has(mark::HALF_SOURCE) - 2 * has(mark::QUARTER_SOURCE), access)
            }
            Access::Read => (0, access),
            _ => (has(mark::WIDE_RESULT), if has(mark::READS_RESULT) == 1 { Access::Modify } else { Access::Write }),
        };
        let width = if matches!(operand.field.kind, Kind::Group(_)) { own.unwrap_or(width + scale) } else { 0 };
        (register.first >= V0).then_some(Elements { first: register.first, width, access })
    });
    (has(mark::EACH) == 1).then(|| vectors.collect())
}
