//! RISC-V: `vsetvli` placement.

mod vsetvli;

mod vector;

use alloc::vec::Vec;

use lathe_isa::{
    Condition, Convention, Flow, Operation, Origin, Unit, Units,
    riscv::unit::{F0, V0, VL, VTYPE},
};

use super::{Backend, Blocks, Loops, Registers, Scalars, Second, StartUp};
use crate::{
    analysis::{probe::branch_test, values::Values},
    env::{Env, op},
    function::{At, Op},
    machine::cost::{Costs, timing},
    session::Session,
    transform::vectorize,
};

pub struct RiscV;

impl Backend for RiscV {
    fn optimize(&self, session: &mut Session) {
        vectorize::run(session, &vector::Rvv);
        session.repeat(vsetvli::plan);
        session.unroll();
        session.recompile();
    }

    fn rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("select.rules") } else { "" }
    }

    fn costs(&self) -> &'static Costs {
        const COSTS: Costs =
            Costs([timing(1.0, 1), timing(1.0, 1), timing(1.1, 3), timing(1.7, 3), timing(1.3, 4), timing(10.0, 20)]);
        &COSTS
    }
}

impl Registers for RiscV {
    /// `t2` and `t3` are arguments only to nested functions.
    fn never_reserved(&self, convention: &Convention) -> Units {
        convention.arguments - Unit(7) - Unit(28)
    }

    fn marked_state(&self) -> Units {
        Units::run(V0, 32) | VL | VTYPE
    }

    /// Clang leaves the mark off a `riscv_vector_cc` function that has no vector in its signature.
    fn unmarked_variant_registers(&self) -> Units {
        Units::run(Unit(V0.0 + 1), 7) | Units::run(Unit(V0.0 + 24), 8)
    }

    fn variant_registers(&self) -> Units {
        Units::run(V0, 32)
    }

    fn floats(&self) -> Units {
        Units::run(F0, 32)
    }

    fn frame_pointers(&self) -> Units {
        Unit(8).into()
    }

    fn compact(&self) -> Units {
        Units::run(Unit(8), 8)
    }
}

impl Scalars for RiscV {
    fn jump(&self, env: &Env) -> Option<Op> {
        op!(env, "j {}", env.anywhere)
    }

    fn invert_branch(&self, env: &Env, branch: &Op) -> Option<Op> {
        let (relation, _) = branch_test(env, branch)?;
        let mut registers = env.registers(branch).map(|(register, _)| register.first);
        branch_if(env, relation.inverse(), registers.next()?, registers.next().unwrap_or(Unit(0)))
    }

    fn copy(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        op!(env, "mv {}, {}", env.name(to), env.name(from))
    }

    fn copy_float(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        let (to, from) = (env.name(to), env.name(from));
        op!(env, "fmv.d {to}, {from}").or_else(|| op!(env, "fmv.s {to}, {from}"))
    }

    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>> {
        env.expand(format_args!("li {}, {value}", env.name(to)))
    }

    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op> {
        let (to, a, b) = (env.name(to), env.name(first), second.text(env, ""));
        let immediate = match second {
            Second::Register(_) => "",
            Second::Constant(-2048..2048) => "i",
            _ => return None,
        };
        let mnemonic = match operation {
            Operation::SignExtend(32) => return op!(env, "addiw {to}, {a}, 0"),
            Operation::Multiply if matches!(second, Second::Constant(-1)) => return op!(env, "neg {to}, {a}"),
            Operation::Add => "add",
            Operation::Subtract => "sub",
            Operation::Multiply => "mul",
            Operation::DivideUnsigned => "divu",
            Operation::And => "and",
            Operation::Or => "or",
            Operation::Xor => "xor",
            Operation::ShiftLeft => "sll",
            Operation::ShiftRightUnsigned => "srl",
            Operation::ShiftRightSigned => "sra",
            _ => return None,
        };
        op!(env, "{mnemonic}{immediate} {to}, {a}, {b}")
    }

    fn load(&self, env: &Env, to: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        let (size, unsigned) =
            (['b', 'h', 'w', 'd'].get(bytes.ilog2() as usize)?, if bytes * 8 < env.word_bits { "u" } else { "" });
        op!(env, "l{size}{unsigned} {}, {offset}({})", env.name(to), env.name(base))
    }

    fn store(&self, env: &Env, from: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        op!(
            env,
            "s{} {}, {offset}({})",
            ['b', 'h', 'w', 'd'].get(bytes.ilog2() as usize)?,
            env.name(from),
            env.name(base)
        )
    }

    fn branch_if(&self, env: &Env, (relation, a, b): (Condition, Unit, Second), _: Units) -> Option<Vec<Op>> {
        let b = match b {
            Second::Register(b) => b,
            Second::Constant(0) => Unit(0),
            _ => return None,
        };
        Some([branch_if(env, relation, a, b)?].into())
    }
}

impl Loops for RiscV {}

impl Blocks for RiscV {
    /// `%pcrel_lo` names its `auipc` by a label.
    fn is_named_by_label(&self, env: &Env, op: &Op) -> bool {
        op.effects.flow == Flow::Next
            && env.isa.fixups(op.instruction).iter().any(|fixup| fixup.origin != Origin::Absolute)
    }
}

impl StartUp for RiscV {
    /// It sets a bit of the field VS in `mstatus` or `sstatus`.
    fn turns_unit_on(&self, env: &Env, values: &mut Values, at: At, op: &Op) -> bool {
        const VECTOR_STATE: u64 = 3 << 9;
        let result = env.name(op.writes().iter().find(|&it| env.convention.general.contains(it)).unwrap_or(Unit(0)));
        let forms = [("s", "mstatus"), ("w", "mstatus"), ("s", "sstatus"), ("w", "sstatus")];
        (op.effects.reads & env.convention.general).iter().filter(|_| op.effects.pinned).any(|source| {
            let (name, value) = (env.name(source), values.input(at, source));
            values.graph.certain(value) & VECTOR_STATE != 0
                && forms
                    .iter()
                    .any(|(form, status)| env.is_spelled(op, format_args!("csrr{form} {result}, {status}, {name}")))
        })
    }
}

fn branch_if(env: &Env, relation: Condition, a: Unit, b: Unit) -> Option<Op> {
    let suffix = match relation {
        Condition::Lo => "ltu",
        Condition::Hs => "geu",
        Condition::Hi => "gtu",
        Condition::Ls => "leu",
        signed => signed.name(),
    };
    op!(env, "b{suffix} {}, {}, {}", env.name(a), env.name(b), env.anywhere)
}
