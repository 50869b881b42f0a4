//! What a target tells the shared code of its registers, instructions and costs.

use alloc::{string::String, vec::Vec};
use core::ops::RangeInclusive;

use lathe_isa::{Condition, Convention, Guard, Operation, Unit, Units};

use super::{
    cost::Costs,
    env::Env,
    op::{Notes, Op},
};

/// The second input of an instruction.
#[derive(Clone, Copy, Debug)]
pub enum Second {
    Register(Unit),
    /// A register shifted left.
    Shifted(Unit, u32),
    Constant(i64),
}

impl Second {
    pub fn units(self) -> Units {
        match self {
            Self::Register(unit) | Self::Shifted(unit, _) => unit.into(),
            Self::Constant(_) => Units::NONE,
        }
    }
}

/// A processor's hardware loops.
pub struct HardwareLoops {
    pub counter: Unit,
    /// A count of zero runs the body once, instead of wrapping round.
    pub zero_is_one: bool,
    /// The end can only branch backward, and at most this many bytes.
    pub backward_reach: Option<u32>,
    /// The cycles that the end saves over a taken branch.
    pub cycles_saved: u32,
}

/// Where a hardware loop's end goes when it branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndForm {
    /// Round the loop, while the count lasts.
    Stay,
    /// Out of it, when the count runs out.
    Leave,
    /// To the caller, when the count runs out.
    Return,
}

pub trait Backend: Registers + Scalars + Loops + Blocks + Sync {
    /// The text of its rules of selection, for scalars and for vectors.
    fn rules(&self) -> &'static str;
    fn lane_rules(&self) -> &'static str;
    fn costs(&self) -> &'static Costs;
}

/// What is known of the registers beyond the calling convention.
pub trait Registers {
    /// The sticky flags that only scalar integer instructions raise.
    fn integer_sticky(&self) -> Units {
        Units::NONE
    }

    /// The state in which only a function that `.variant_cc` marks gets or gives a value.
    fn marked_state(&self) -> Units {
        Units::NONE
    }

    /// The registers that such a function keeps, and so may one that has the convention without the mark.
    fn unmarked_variant_registers(&self) -> Units {
        Units::NONE
    }

    /// The registers that take part in the convention which `.variant_cc` marks.
    fn variant_registers(&self) -> Units {
        Units::NONE
    }

    /// General registers that a platform may reserve and read in its handlers, so that they cannot be borrowed.
    fn reservable(&self) -> Units {
        Units::NONE
    }

    /// Registers that are used even in the code of a compiler that has not said what it keeps.
    fn never_reserved(&self, convention: &Convention) -> Units {
        convention.arguments
    }

    /// The registers that each hold one scalar float.
    fn floats(&self) -> Units;
    /// How many bytes below the stack pointer no handler touches.
    fn red_zone(&self, _: &Env) -> i64 {
        0
    }
    /// The registers in which a compiler may keep the frame's address.
    fn frame_pointers(&self) -> Units;
    /// General registers that short encodings can name.
    fn compact(&self) -> Units {
        Units::NONE
    }

    /// General registers that are not taken as scratch.
    fn awkward(&self) -> Units {
        Units::NONE
    }

    /// How many bits a unit has, if fewer than a word.
    fn unit_bits(&self, _: Unit) -> u8 {
        u8::MAX
    }

    /// A unit's name in a remark, where that is not its register's.
    fn describe(&self, _: Unit) -> Option<String> {
        None
    }

    /// A unit's name in printed IR.
    fn unit_name(&self, env: &Env, unit: Unit) -> String {
        let mut name = String::new();
        let is_register = (env.convention.general | env.convention.stack_pointer).contains(unit)
            && env.isa.write_register(unit.into(), &mut name).is_ok();
        if is_register { name } else { alloc::format!("u{}", unit.0) }
    }
    /// What an instruction reads for its guard.
    fn guard_reads(&self, _: Guard) -> Units {
        Units::NONE
    }

    /// What a vector instruction reads for tail predication.
    fn tail_state(&self) -> Units {
        Units::NONE
    }
}

/// Makes scalar instructions. Each method gives `None` where the target has no such form.
pub trait Scalars {
    fn jump(&self, env: &Env) -> Option<Op>;

    fn invert_branch(&self, env: &Env, branch: &Op) -> Option<Op>;

    fn copy(&self, env: &Env, to: Unit, from: Unit) -> Option<Op>;

    fn copy_float(&self, env: &Env, to: Unit, from: Unit) -> Option<Op>;
    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>>;

    /// One instruction that leaves the flags alone.
    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op>;

    /// Loads `bytes` and extends them with zeros.
    fn load(&self, env: &Env, to: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op>;

    fn store(&self, env: &Env, from: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op>;

    /// Branches if a relation holds, and may change the flags in `free`.
    fn branch_if(&self, env: &Env, test: (Condition, Unit, Second), free: Units) -> Option<Vec<Op>>;

    /// The same for a test of whether any bit of `mask` is set, where that is shorter than masking first.
    fn branch_if_any(&self, _: &Env, _tested: Unit, _mask: i64, _free: Units) -> Option<Vec<Op>> {
        None
    }

    /// Sets `to` to `value` if a relation holds, and may change the flags in `free`.
    fn move_if(
        &self,
        _: &Env,
        _test: (Condition, Unit, Second),
        _to: Unit,
        _value: Second,
        _free: Units,
    ) -> Option<Vec<Op>> {
        None
    }

    /// One instruction that shifts a register right, with its sign, and keeps the result in a range.
    fn saturate(&self, _: &Env, _to: Unit, _shifted: (Unit, i64), _: RangeInclusive<i64>) -> Option<Op> {
        None
    }

    /// Instructions that put a register on the stack and take it off again.
    fn push_and_pop(&self, _: &Env, _: Unit) -> Option<(Op, Op)> {
        None
    }

    /// The four-byte encoding of a two-byte instruction, on a processor that runs vector loops faster from a word.
    fn longer(&self, _: &Env, _: &Op) -> Option<Op> {
        None
    }

    /// Whether some instructions have a shorter encoding that sets the flags.
    fn has_short_flag_forms(&self) -> bool {
        false
    }

    /// Whether one instruction can load or store two neighbouring words.
    fn has_paired_accesses(&self) -> bool {
        false
    }

    /// Whether a scalar float access faults at a misaligned address.
    fn floats_must_be_aligned(&self) -> bool {
        false
    }
}

/// The hardware loops.
pub trait Loops {
    fn hardware_loops(&self, _: &Env) -> Option<&'static HardwareLoops> {
        None
    }

    fn loop_start(&self, _: &Env, _count: Unit) -> Option<Op> {
        None
    }

    fn loop_end(&self, _: &Env, _: EndForm) -> Option<Op> {
        None
    }
}

/// Instructions that govern their neighbours, or that a label names.
pub trait Blocks {
    /// Whether a label on this instruction is there to name its address, and not to be jumped to.
    fn is_named_by_label(&self, _: &Env, _: &Op) -> bool {
        false
    }

    /// The branch through a table of halfwords that does what one through a table of bytes does.
    fn widen_table_branch(&self, _: &Env, _: &Op) -> Option<Op> {
        None
    }

    /// Whether a directive early in a function may mark where callers in the same module enter it.
    fn has_local_entries(&self) -> bool {
        false
    }
    /// The plain compare in an instruction that also opens a block.
    fn without_block(&self, _: &Env, _: &Op) -> Option<Op> {
        None
    }

    fn invert_mask(&self, _: &Env) -> Option<Op> {
        None
    }

    /// Adds the instructions that open blocks for guarded ones.
    fn form_blocks(&self, _: &Env, _join: &mut dyn FnMut(Notes, Notes) -> Notes, ops: &[Op]) -> Option<Vec<Op>> {
        Some(ops.to_vec())
    }
}
