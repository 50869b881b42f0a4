//! POWER: loops that count in CTR.

use alloc::vec::Vec;

use lathe_isa::{
    Condition, Operation, Unit, Units,
    power::unit::{CR0, CTR},
};

use super::{Backend, EndForm, HardwareLoops, Second};
use crate::{
    analysis::probe::branch_test,
    env::{Env, op},
    function::Op,
    passes,
    session::Session,
};

pub struct Power;

impl Backend for Power {
    fn optimize(&self, session: &mut Session) {
        passes::hardware_loop::run(session);
    }

    fn jump(&self, env: &Env) -> Option<Op> {
        op!(env, "b {}", env.anywhere)
    }

    fn invert_branch(&self, env: &Env, branch: &Op) -> Option<Op> {
        let (condition, field) = branch_test(env, branch).filter(|_| branch.instruction.symbolic().is_some())?;
        let bit = match condition.inverse() {
            Condition::Vs => "so",
            Condition::Vc => "ns",
            other => other.name(),
        };
        op!(env, "b{bit} {},{}", field.iter().next()?.0.checked_sub(CR0.0)?, env.anywhere)
    }

    fn copy(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        op!(env, "mr {},{}", to.0, from.0)
    }

    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>> {
        let (to, value) = (to.0, i32::try_from(value).ok()?);
        if i16::try_from(value).is_ok() {
            return env.expand(format_args!("li {to},{value}"));
        }
        let low = (value as u16 != 0).then(|| op!(env, "ori {to},{to},{}", value as u16));
        [op!(env, "lis {to},{}", value >> 16)].into_iter().chain(low).collect()
    }

    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op> {
        let (to, a, size) = (to.0, first.0, if env.word_bits == 64 { 'd' } else { 'w' });
        match (operation, second) {
            // `addi` reads register 0 as zero.
            (Operation::Add, Second::Constant(b)) if a != 0 => op!(env, "addi {to},{a},{}", i16::try_from(b).ok()?),
            (Operation::Multiply, Second::Constant(b)) => op!(env, "mulli {to},{a},{}", i16::try_from(b).ok()?),
            (Operation::ShiftLeft, Second::Constant(b)) => op!(env, "sl{size}i {to},{a},{b}"),
            (Operation::ShiftRightUnsigned, Second::Constant(b)) => op!(env, "sr{size}i {to},{a},{b}"),
            (Operation::And, Second::Constant(b)) if b > 0 && b & b.wrapping_add(1) == 0 => {
                op!(env, "clrl{size}i {to},{a},{}", u32::from(env.word_bits) - b.count_ones())
            }
            (Operation::SignExtend(bits @ (8 | 16 | 32)), _) => {
                op!(env, "exts{} {to},{a}", ['b', 'h', 'w'][usize::from(bits / 16)])
            }
            (Operation::Subtract, Second::Register(b)) => op!(env, "subf {to},{},{a}", b.0),
            (Operation::Add, Second::Register(b)) => op!(env, "add {to},{a},{}", b.0),
            (Operation::And, Second::Register(b)) => op!(env, "and {to},{a},{}", b.0),
            (Operation::Multiply, Second::Register(b)) => op!(env, "mull{size} {to},{a},{}", b.0),
            _ => None,
        }
    }

    fn awkward(&self) -> Units {
        Unit(0).into()
    }

    fn hardware_loops(&self, _: &Env) -> Option<&'static HardwareLoops> {
        Some(&HardwareLoops { counter: CTR, zero_is_one: false, backward_reach: None, cycles_saved: 0 })
    }

    fn loop_start(&self, env: &Env, count: Unit) -> Option<Op> {
        op!(env, "mtctr {}", count.0)
    }

    fn loop_end(&self, env: &Env, form: EndForm) -> Option<Op> {
        match form {
            EndForm::Stay => op!(env, "bdnz {}", env.anywhere),
            EndForm::Leave => op!(env, "bdz {}", env.anywhere),
            EndForm::Return => op!(env, "bdzlr"),
        }
    }
}
