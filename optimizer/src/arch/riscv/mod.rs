//! RISC-V: `vsetvli` placement.

mod vsetvli;

mod builtins;
mod forms;
mod regroup;
mod short;
pub mod vector;

use alloc::vec::Vec;

use lathe_isa::{
    Condition, Convention, Flow, Operation, Origin, Unit, Units,
    riscv::unit::{F0, V0, VL, VTYPE},
};

use crate::{
    analysis::{probe::branch_test, values::Values},
    arch::Passes,
    function::At,
    machine::{
        backend::{Backend, Blocks, Loops, Registers, Scalars, Second},
        cost::{Costs, timing},
        env::Env,
        op::Op,
    },
    peephole::session::Session,
    transform::{pack, vectorize},
    unit::roles::StartUp,
};

const ZERO: Unit = Unit(0);

pub struct RiscV;

impl Passes for RiscV {
    fn optimize(&self, session: &mut Session) {
        regroup::run(session);
        vectorize::replan::run(session, &vector::Rvv, short::scalarize);
        vectorize::run(session, &vector::Rvv);
        session.repeat(vsetvli::plan);
        crate::transform::builtins::run(session, builtins::expand);
        session.recompile();
        pack::run(session, &vector::Rvv);
    }
}

impl Backend for RiscV {
    fn rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("select.rules") } else { "" }
    }

    fn lane_rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("lanes.rules") } else { "" }
    }

    fn costs(&self) -> &'static Costs {
        const COSTS: Costs = Costs {
            scalar: [
                timing(1.0, 1),
                timing(1.0, 1),
                timing(1.0, 1),
                timing(1.1, 3),
                timing(1.7, 3),
                timing(1.3, 4),
                timing(10.0, 20),
            ],
            width: 2,
            stall: 0.25,
            vector_latency: Some(4),
            vector: [
                [0.0, 1.0, 0.0],
                [0.0, 2.0, 0.0],
                [1.0, 3.0, 0.0],
                [0.0, 2.0, 0.5],
                [3.0, 0.0, 1.0],
                [8.0, 3.0, 0.0],
                [4.0, 0.0, 0.0],
            ],
            vector_slowness: 1.0,
            before_loop: 1.0,
            after_vector: 1.0,
        };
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
        env.assemble(forms::jump(env.anywhere))
    }

    fn invert_branch(&self, env: &Env, branch: &Op) -> Option<Op> {
        let (relation, _) = branch_test(env, branch)?;
        let mut registers = env.registers(branch).map(|(register, _)| register.first);
        branch_if(env, relation.inverse(), registers.next()?, registers.next().unwrap_or(ZERO))
    }

    fn copy(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        env.assemble(forms::copy(env.name(to), env.name(from)))
    }

    fn copy_float(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        [true, false]
            .into_iter()
            .find_map(|is_double| env.assemble(forms::copy_float(env.name(to), env.name(from), is_double)))
    }

    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>> {
        env.expand(forms::constant(env.name(to), value))
    }

    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op> {
        let (to, a) = (env.name(to), env.name(first));
        env.assemble(match (operation, second) {
            (Operation::SignExtend(32), _) => forms::extend_word(to, a),
            (Operation::Multiply, Second::Constant(-1)) => forms::negate(to, a),
            (_, Second::Register(b)) => forms::compute(to, a, env.name(b), operation),
            (_, Second::Constant(small @ -2048..2048)) => forms::compute_with(to, a, small, operation),
            _ => return None,
        })
    }

    fn load(&self, env: &Env, to: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        env.assemble(forms::load(
            env.name(to),
            env.name(base),
            i16::try_from(offset).ok()?,
            bytes,
            bytes * 8 < env.word_bits,
        ))
    }

    fn store(&self, env: &Env, from: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        env.assemble(forms::store(env.name(from), env.name(base), i16::try_from(offset).ok()?, bytes))
    }

    fn branch_if(&self, env: &Env, (relation, a, b): (Condition, Unit, Second), _: Units) -> Option<Vec<Op>> {
        let b = match b {
            Second::Register(b) => b,
            Second::Constant(0) => ZERO,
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
        let ways = [(true, "mstatus"), (false, "mstatus"), (true, "sstatus"), (false, "sstatus")];
        (op.effects.reads & env.convention.general).iter().filter(|_| op.effects.pinned).any(|source| {
            let (name, value) = (env.name(source), values.input(at, source));
            values.graph.certain(value) & VECTOR_STATE != 0
                && ways.iter().any(|&(only_sets, status)| {
                    env.is_spelled(op, forms::change_status(result, status, name, only_sets))
                })
        })
    }
}

fn branch_if(env: &Env, relation: Condition, a: Unit, b: Unit) -> Option<Op> {
    env.assemble(forms::branch(env.name(a), env.name(b), env.anywhere, relation))
}
