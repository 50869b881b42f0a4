//! What a vector instruction needs of `vl` and `vtype` in order to do what it does.

use super::RiscV;
use crate::Instruction;

/// The marks by which a row states its demands, and the widths of its elements.
pub mod mark {
    pub const LENGTH: u16 = 1 << 0;
    pub const ANY_LENGTH: u16 = 1 << 1;
    pub const WIDTH: u16 = 1 << 2;
    pub const RATIO: u16 = 1 << 3;
    pub const TAIL: u16 = 1 << 4;
    pub const INACTIVE: u16 = 1 << 5;
    /// No more than that `vill` is clear, which every other mark implies.
    pub const VALID: u16 = 1 << 6;
    /// Each element of its result depends on that of each source alone. The marks below say more of such a row.
    pub const EACH: u16 = 1 << 7;
    pub const WIDE_RESULT: u16 = 1 << 8;
    /// These scale the elements of `vs2`.
    pub const WIDE_SOURCE: u16 = 1 << 9;
    pub const HALF_SOURCE: u16 = 1 << 10;
    pub const QUARTER_SOURCE: u16 = 1 << 11;
    pub const READS_RESULT: u16 = 1 << 12;
}

/// How much of `vl` matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    /// Nothing.
    Ignored,
    /// Whether it is zero.
    Zeroness,
    /// Its value.
    Exact,
}

/// The parts of the configuration that an instruction's behaviour depends on. It always needs a valid `vtype`.
/// With both `element_width` and `ratio`, the register grouping is demanded too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demands {
    /// `vl`.
    pub length: Length,
    /// SEW.
    pub element_width: bool,
    /// SEW over LMUL, which gives VLMAX.
    pub ratio: bool,
    /// Whether the tail is undisturbed.
    pub tail_policy: bool,
    /// Whether inactive elements are undisturbed. Only a masked instruction has any.
    pub mask_policy: bool,
}

/// The demands of an instruction, unless it runs under any configuration, even an invalid one.
pub fn demands(instruction: Instruction) -> Option<Demands> {
    const UNMASKED: u32 = 1 << 25;
    let marks = instruction.table_row::<RiscV>().traits.marks;
    let has = |mark| marks & mark != 0;
    (marks != 0).then(|| Demands {
        length: match (has(mark::LENGTH), has(mark::ANY_LENGTH)) {
            (true, _) => Length::Exact,
            (false, true) => Length::Zeroness,
            (false, false) => Length::Ignored,
        },
        element_width: has(mark::WIDTH),
        ratio: has(mark::RATIO),
        tail_policy: has(mark::TAIL),
        mask_policy: has(mark::INACTIVE) && instruction.bits & UNMASKED == 0,
    })
}
