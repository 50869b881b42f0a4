//! POWER: loops that count in CTR.

mod vector;

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{
    Condition, Operation, Unit, Units,
    power::unit::{CR0, CTR, V0, VS0, XER},
};

use super::{Backend, Blocks, EndForm, HardwareLoops, Loops, Registers, Scalars, Second, StartUp};
use crate::{
    analysis::{probe::branch_test, values::Values},
    env::{Env, op},
    function::{At, Op},
    machine::cost::{Costs, timing},
    peephole,
    session::Session,
    transform::vectorize,
};

pub struct Power;

/// That of the load which extends 1, 2, 4 or 8 bytes with zeros.
fn load_mnemonic(bytes: u8) -> &'static str {
    match bytes {
        1 => "lbz",
        2 => "lhz",
        4 => "lwz",
        _ => "ld",
    }
}

impl Backend for Power {
    fn optimize(&self, session: &mut Session) {
        vectorize::run(session, &vector::Vsx);
        session.unroll();
        peephole::hardware_loop::run(session);
        session.recompile();
    }

    fn rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("select.rules") } else { "" }
    }

    fn costs(&self) -> &'static Costs {
        const COSTS: Costs =
            Costs([timing(1.0, 2), timing(1.2, 1), timing(1.2, 4), timing(1.6, 5), timing(1.4, 7), timing(10.0, 16)]);
        &COSTS
    }
}

impl Registers for Power {
    fn integer_sticky(&self) -> Units {
        XER.into()
    }

    fn floats(&self) -> Units {
        Units::run(VS0, 32)
    }

    fn red_zone(&self, env: &Env) -> i64 {
        if env.word_bits == 64 { 288 } else { 0 }
    }

    fn frame_pointers(&self) -> Units {
        Unit(31).into()
    }

    fn awkward(&self) -> Units {
        Unit(0).into()
    }

    fn describe(&self, unit: Unit) -> Option<String> {
        let kinds = [("r", Unit(0), 32), ("f", VS0, 32), ("v", V0, 32), ("cr", CR0, 8)];
        let named = |&(prefix, first, count): &(&str, Unit, u8)| {
            Units::run(first, count).contains(unit).then(|| format!("{prefix}{}", unit.0 - first.0))
        };
        kinds.iter().find_map(named).or((unit == CTR).then(|| "ctr".into()))
    }
}

impl Scalars for Power {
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

    fn copy_float(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        op!(env, "fmr {},{}", to.0 - VS0.0, from.0 - VS0.0)
    }

    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>> {
        let Ok(value) = i32::try_from(value) else {
            let (mut ops, to) = (self.constant(env, to, value >> 32)?, to.0);
            let halves = [("oris", (value >> 16) as u16), ("ori", value as u16)].into_iter().filter(|half| half.1 != 0);
            ops.push(op!(env, "sldi {to},{to},32")?);
            ops.extend(halves.filter_map(|(mnemonic, half)| op!(env, "{mnemonic} {to},{to},{half}")));
            return Some(ops);
        };
        let to = to.0;
        if i16::try_from(value).is_ok() {
            return env.expand(format_args!("li {to},{value}"));
        }
        let low = (value as u16 != 0).then(|| op!(env, "ori {to},{to},{}", value as u16));
        [op!(env, "lis {to},{}", value >> 16)].into_iter().chain(low).collect()
    }

    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op> {
        let (to, a, size) = (to.0, first.0, if env.word_bits == 64 { 'd' } else { 'w' });
        match (operation, second) {
            (Operation::Xor, Second::Register(b)) => op!(env, "xor {to},{a},{}", b.0),
            // `addi` reads register 0 as zero.
            (Operation::Add, Second::Constant(b)) if a != 0 => op!(env, "addi {to},{a},{}", i16::try_from(b).ok()?),
            (Operation::Multiply, Second::Constant(-1)) => op!(env, "neg {to},{a}"),
            (Operation::Multiply, Second::Constant(b)) => op!(env, "mulli {to},{a},{}", i16::try_from(b).ok()?),
            (Operation::ShiftLeft, Second::Constant(b)) => op!(env, "sl{size}i {to},{a},{b}"),
            (Operation::ShiftRightUnsigned, Second::Constant(b)) => op!(env, "sr{size}i {to},{a},{b}"),
            (Operation::And, Second::Constant(b)) if b < 0 && b.wrapping_neg().count_ones() == 1 => {
                op!(env, "clrr{size}i {to},{a},{}", b.trailing_zeros())
            }
            (Operation::And, Second::Constant(b)) if b > 0 && b & b.wrapping_add(1) == 0 => {
                op!(env, "clrl{size}i {to},{a},{}", u32::from(env.word_bits) - b.count_ones())
            }
            (Operation::SignExtend(bits @ (8 | 16 | 32)), _) => {
                op!(env, "exts{} {to},{a}", ['b', 'h', 'w'][usize::from(bits / 16)])
            }
            (Operation::Subtract, Second::Register(b)) => op!(env, "subf {to},{},{a}", b.0),
            (Operation::Add, Second::Register(b)) => op!(env, "add {to},{a},{}", b.0),
            (Operation::And, Second::Register(b)) => op!(env, "and {to},{a},{}", b.0),
            (Operation::DivideUnsigned, Second::Register(b)) => op!(env, "div{size}u {to},{a},{}", b.0),
            (Operation::Multiply, Second::Register(b)) => op!(env, "mull{size} {to},{a},{}", b.0),
            _ => None,
        }
    }

    fn load(&self, env: &Env, to: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        op!(env, "{} {},{offset}({})", load_mnemonic(bytes), to.0, base.0).filter(|_| base.0 != 0)
    }

    fn store(&self, env: &Env, from: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        op!(env, "st{} {},{offset}({})", ['b', 'h', 'w', 'd'].get(bytes.ilog2() as usize)?, from.0, base.0)
            .filter(|_| base.0 != 0)
    }

    fn branch_if(&self, env: &Env, (relation, a, b): (Condition, Unit, Second), free: Units) -> Option<Vec<Op>> {
        use Condition::{Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt};
        let field = (free & env.convention.flags).iter().next()?.0.checked_sub(CR0.0).filter(|&field| field < 8)?;
        let unsigned = [(Lo, Lt), (Ls, Le), (Hi, Gt), (Hs, Ge)].into_iter().find(|pair| pair.0 == relation);
        let (logical, size) = (if unsigned.is_some() { "l" } else { "" }, if env.word_bits == 64 { 'd' } else { 'w' });
        let compare = match b {
            Second::Register(b) => op!(env, "cmp{logical}{size} {field},{},{}", a.0, b.0),
            Second::Constant(b @ 0..0x8000) => op!(env, "cmp{logical}{size}i {field},{},{b}", a.0),
            _ => None,
        };
        [compare, op!(env, "b{} {field},{}", unsigned.map_or(relation, |pair| pair.1).name(), env.anywhere)]
            .into_iter()
            .collect()
    }
}

impl Loops for Power {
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

impl Blocks for Power {
    fn has_local_entries(&self) -> bool {
        true
    }
}

impl StartUp for Power {
    /// It sets the bit for VSX in the machine state register.
    fn turns_unit_on(&self, env: &Env, values: &mut Values, at: At, op: &Op) -> bool {
        const VSX_AVAILABLE: u64 = 1 << 23;
        (op.effects.reads & env.convention.general).iter().filter(|_| op.effects.pinned).any(|source| {
            let value = values.input(at, source);
            values.graph.certain(value) & VSX_AVAILABLE != 0
                && ["mtmsr", "mtmsrd"].iter().any(|form| env.is_spelled(op, format_args!("{form} {}", source.0)))
        })
    }
}
