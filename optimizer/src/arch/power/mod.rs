//! POWER: loops that count in CTR.

mod forms;
pub mod vector;

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{
    Condition, Operation, Unit, Units,
    power::unit::{CR0, CTR, V0, VS0, XER},
};

use crate::{
    analysis::{probe::branch_test, values::Values},
    arch::Passes,
    function::At,
    machine::{
        backend::{Backend, Blocks, EndForm, HardwareLoops, Loops, Registers, Scalars, Second},
        cost::{Costs, timing},
        env::Env,
        op::Op,
    },
    peephole::{self, session::Session},
    transform::{pack, vectorize},
    unit::roles::StartUp,
};

pub struct Power;

impl Passes for Power {
    fn optimize(&self, session: &mut Session) {
        vectorize::run(session, &vector::Vsx);
        peephole::hardware_loop::run(session);
        session.recompile();
        pack::run(session, &vector::Vsx);
    }
}

impl Backend for Power {
    fn rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("select.rules") } else { "" }
    }

    fn lane_rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("lanes.rules") } else { "" }
    }

    fn costs(&self) -> &'static Costs {
        const COSTS: Costs = Costs {
            scalar: [timing(1.0, 2), timing(1.2, 1), timing(1.2, 4), timing(1.6, 5), timing(1.4, 7), timing(10.0, 16)],
            width: 4,
            vector_latency: Some(3),
            vector: [
                [1.0, 0.0, 0.0],
                [1.0, 0.0, 0.0],
                [1.0, 0.0, 0.0],
                [1.0, 0.0, 0.0],
                [1.0, 0.0, 0.0],
                [1.0, 0.0, 0.0],
                [2.0, 0.0, 0.0],
            ],
            vector_slowness: 1.75,
            before_loop: 2.0,
            after_vector: 7.0,
        };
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
        env.assemble(forms::jump(env.anywhere))
    }

    fn invert_branch(&self, env: &Env, branch: &Op) -> Option<Op> {
        let (condition, field) = branch_test(env, branch).filter(|_| branch.instruction.symbolic().is_some())?;
        env.assemble(forms::branch(field.iter().next()?.0.checked_sub(CR0.0)?, env.anywhere, condition.inverse()))
    }

    fn copy(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        env.assemble(forms::copy(to.0, from.0))
    }

    fn copy_float(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        env.assemble(forms::copy_float(to.0 - VS0.0, from.0 - VS0.0))
    }

    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>> {
        let (mut ops, halves) = match i32::try_from(value) {
            Ok(-0x8000..0x8000) => return env.expand(forms::constant(to.0, value)),
            Ok(_) => (env.expand(forms::upper_constant(to.0, value >> 16))?, 1),
            Err(_) => {
                ([self.constant(env, to, value >> 32)?, env.expand(forms::shift_left(to.0, to.0, 32, 64))?].concat(), 2)
            }
        };
        for (index, half) in
            (0..halves).rev().map(|index| (index, (value >> (16 * index)) as u16)).filter(|it| it.1 != 0)
        {
            ops.push(env.assemble(forms::set_bits(to.0, half, index == 1))?);
        }
        Some(ops)
    }

    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op> {
        use {Operation::*, Second::*};
        let (to, a, word) = (to.0, first.0, env.word_bits);
        env.assemble(match (operation, second) {
            // The instruction reads register 0 as zero.
            (Add, Constant(b)) if a != 0 => forms::add_number(to, a, i16::try_from(b).ok()?),
            (Multiply, Constant(-1)) => forms::negate(to, a),
            (Multiply, Constant(b)) => forms::multiply_by(to, a, i16::try_from(b).ok()?),
            (ShiftLeft, Constant(b)) => forms::shift_left(to, a, b, word),
            (ShiftRightUnsigned, Constant(b)) => forms::shift_right(to, a, b, word, false),
            (And, Constant(b)) if b < 0 && b.wrapping_neg().count_ones() == 1 => {
                forms::clear_low(to, a, b.trailing_zeros(), word)
            }
            (And, Constant(b)) if b > 0 && b & b.wrapping_add(1) == 0 => {
                forms::clear_high(to, a, u32::from(word) - b.count_ones(), word)
            }
            (SignExtend(bits @ (8 | 16 | 32)), _) => forms::extend_sign(to, a, bits),
            (Subtract, Register(b)) => forms::subtract(to, a, b.0),
            (Add, Register(b)) => forms::add(to, a, b.0),
            (And, Register(b)) => forms::and(to, a, b.0),
            (Xor, Register(b)) => forms::xor(to, a, b.0),
            (Multiply, Register(b)) => forms::multiply(to, a, b.0, word),
            _ => return None,
        })
    }

    fn load(&self, env: &Env, to: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        env.assemble(forms::load(to.0, base.0, i16::try_from(offset).ok()?, bytes, false)).filter(|_| base.0 != 0)
    }

    fn store(&self, env: &Env, from: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        env.assemble(forms::store(from.0, base.0, i16::try_from(offset).ok()?, bytes)).filter(|_| base.0 != 0)
    }

    fn branch_if(&self, env: &Env, (relation, a, b): (Condition, Unit, Second), free: Units) -> Option<Vec<Op>> {
        use Condition::{Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt};
        let field = (free & env.convention.flags).iter().next()?.0.checked_sub(CR0.0).filter(|&field| field < 8)?;
        let unsigned = [(Lo, Lt), (Ls, Le), (Hi, Gt), (Hs, Ge)].into_iter().find(|pair| pair.0 == relation);
        let compare = match b {
            Second::Register(b) => forms::compare(field, a.0, b.0, env.word_bits, unsigned.is_none()),
            Second::Constant(b @ 0..0x8000) => forms::compare_with(field, a.0, b, env.word_bits, unsigned.is_none()),
            _ => return None,
        };
        let branch = forms::branch(field, env.anywhere, unsigned.map_or(relation, |pair| pair.1));
        [compare, branch].into_iter().map(|form| env.assemble(form)).collect()
    }
}

impl Loops for Power {
    fn hardware_loops(&self, _: &Env) -> Option<&'static HardwareLoops> {
        Some(&HardwareLoops { counter: CTR, zero_is_one: false, backward_reach: None, cycles_saved: 0 })
    }

    fn loop_start(&self, env: &Env, count: Unit) -> Option<Op> {
        env.assemble(forms::start_loop(count.0))
    }

    fn loop_end(&self, env: &Env, form: EndForm) -> Option<Op> {
        match form {
            EndForm::Stay => env.assemble(forms::repeat_loop(env.anywhere)),
            EndForm::Leave => env.assemble(forms::leave_loop(env.anywhere)),
            EndForm::Return => env.assemble(forms::return_after_loop()),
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
                && [false, true]
                    .into_iter()
                    .any(|is_wide| env.is_spelled(op, forms::set_machine_state(source.0, is_wide)))
        })
    }
}
