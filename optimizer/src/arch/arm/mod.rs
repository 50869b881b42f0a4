//! Cortex-M55: low-overhead loops, tail predication and VPT blocks.

mod absorb;
mod address;
mod blocks;
mod fold;
mod invert;
mod lanes;
mod last_trip;
mod masks;
mod modes;
mod saved_masks;
mod schedule;
mod slots;
mod tail;
mod vector;
mod while_loop;
mod write_back;

use alloc::{format, string::String, vec::Vec};
use core::ops::RangeInclusive;

use lathe_isa::{
    Condition, Convention, Guard, Operation, Role, Unit, Units,
    arm::{
        feature,
        unit::{C, FLAGS, FLOAT_STICKY, LR, N, P0, Q, S0, TAIL_SIZE, V, Z},
    },
};

use super::{Backend, Blocks, EndForm, HardwareLoops, Loops, Registers, Scalars, Second, StartUp};
use crate::{
    Reason,
    analysis::{probe::branch_test, values::Values},
    env::{Env, op},
    function::{At, Function, Op},
    machine::cost::{Costs, timing},
    peephole,
    session::Session,
    transform::vectorize,
};

const LOOPS: HardwareLoops =
    HardwareLoops { counter: LR, zero_is_one: true, backward_reach: Some(4094), cycles_saved: 1 };

pub struct Arm;

impl Backend for Arm {
    fn optimize(&self, session: &mut Session) {
        // The tail mask follows LR, which no vector instruction is known to read.
        let moves_tail = |op: &Op| {
            op.tail_predicated && op.writes().contains(LR) && op.role() != Role::LoopEnd { tail_predicated: true }
        };
        if session.function.ops().any(moves_tail) {
            return session.log.retract(&Reason::Barrier("writes LR under tail predication"));
        }
        let mut must_keep_blocks = false;
        session.run(|analyses, _, _| must_keep_blocks = blocks::shows_inverted_tail(analyses));
        if must_keep_blocks {
            return session.log.retract(&Reason::Barrier("reads the lanes of P0 that tail predication disables"));
        }
        vectorize::run(session, &vector::Helium);
        let has_vectors = session.function.ops().any(Op::is_vector);
        if !has_vectors {
            session.env.keep_permitted();
        }
        if has_vectors {
            session.run(masks::drop_round_trips);
            session.run(masks::drop_extensions);
            session.run(masks::exchange_compares);
            session.run(peephole::copies::plan);
            session.run(peephole::hoist::plan);
            session.run(invert::plan);
            session.run(write_back::give_streams_pointers);
            session.run(fold::plan);
            session.run(tail::plan);
        }
        session.unroll();
        peephole::hardware_loop::run(session);
        session.recompile();
        if has_vectors || session.changed {
            session.run(while_loop::simplify_counts);
            session.repeat(peephole::copies::plan);
            if has_vectors {
                session.repeat(peephole::recompute::plan);
                session.repeat(absorb::plan);
                if session.run(saved_masks::plan) {
                    session.repeat(absorb::plan);
                }
            }
            session.run(write_back::fold_steps);
            session.run(while_loop::absorb_guards);
            session.run(schedule::plan);
            blocks::note_merges(session);
        }
    }

    fn rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("select.rules") } else { "" }
    }

    fn costs(&self) -> &'static Costs {
        const COSTS: Costs =
            Costs([timing(1.0, 1), timing(1.0, 1), timing(1.1, 2), timing(1.1, 2), timing(1.1, 2), timing(6.0, 8)]);
        &COSTS
    }
}

impl Registers for Arm {
    fn integer_sticky(&self) -> Units {
        Q.into()
    }

    /// The static base of `-msingle-pic-base` and `-frwpi`.
    fn reservable(&self) -> Units {
        Unit(9).into()
    }

    /// Clang has no flag that reserves `r4` or `r5`.
    fn never_reserved(&self, convention: &Convention) -> Units {
        convention.arguments | Units::run(Unit(4), 2)
    }

    fn floats(&self) -> Units {
        Units::run(S0, 32)
    }

    fn frame_pointers(&self) -> Units {
        Units::of(Unit(7)) | Unit(11)
    }

    fn compact(&self) -> Units {
        Units::run(Unit(0), 8)
    }

    fn unit_bits(&self, unit: Unit) -> u8 {
        if unit == P0 { 16 } else { 32 }
    }

    fn describe(&self, unit: Unit) -> Option<String> {
        match unit {
            P0 => Some("p0".into()),
            FLOAT_STICKY => Some("FPSCR".into()),
            _ if FLAGS.contains(unit) => Some("the flags".into()),
            _ => unit.0.checked_sub(S0.0).map(|single| format!("q{}", single / 4)),
        }
    }

    fn guard_reads(&self, guard: Guard) -> Units {
        let tested: [&[Unit]; 8] = [&[Z], &[C], &[N], &[V], &[C, Z], &[N, V], &[N, V, Z], &[]];
        match guard {
            Guard::Always => Units::NONE,
            Guard::If(condition) => tested[condition as usize / 2].iter().copied().collect(),
            Guard::Then | Guard::Else => P0.into(),
        }
    }

    fn tail_state(&self) -> Units {
        TAIL_SIZE.into()
    }
}

impl Scalars for Arm {
    fn jump(&self, env: &Env) -> Option<Op> {
        op!(env, "b {}", env.anywhere)
    }

    fn invert_branch(&self, env: &Env, branch: &Op) -> Option<Op> {
        let (condition, flags) = branch_test(env, branch).filter(|_| branch.guard() == Guard::Always)?;
        match env.registers(branch).next().filter(|_| flags.is_empty()) {
            Some((tested, _)) => op!(
                env,
                "cb{}z {}, {}",
                if condition == Condition::Eq { "n" } else { "" },
                env.name(tested),
                env.anywhere
            ),
            None => op!(env, "b{} {}", condition.inverse().name(), env.anywhere),
        }
    }

    fn copy(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        op!(env, "mov {}, {}", env.name(to), env.name(from))
    }

    fn copy_float(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        op!(env, "vmov.f32 {}, {}", env.name(to), env.name(from))
    }

    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>> {
        let to = env.name(to);
        env.expand(format_args!("mov {to}, #{value}")).or_else(|| {
            [op!(env, "movw {to}, #{}", value as u16), op!(env, "movt {to}, #{}", (value >> 16) as u16)]
                .into_iter()
                .collect()
        })
    }

    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op> {
        let (to, a, b) = (env.name(to), env.name(first), second.text(env, "#"));
        let mnemonic = match (operation, second) {
            (Operation::Add, Second::Constant(negative @ ..0)) => return op!(env, "sub {to}, {a}, #{}", -negative),
            (Operation::And, Second::Constant(mask @ 0x100..)) if mask & (mask + 1) == 0 => {
                return op!(env, "ubfx {to}, {a}, #0, #{}", mask.count_ones());
            }
            (Operation::Multiply, Second::Constant(-1)) => return op!(env, "rsb {to}, {a}, #0"),
            (Operation::SignExtend(bits), _) => return op!(env, "sbfx {to}, {a}, #0, #{bits}"),
            (Operation::Add, _) => "add",
            (Operation::Subtract, _) => "sub",
            (Operation::And, _) => "and",
            (Operation::Or, _) => "orr",
            (Operation::Xor, _) => "eor",
            (Operation::Multiply, Second::Register(_)) => "mul",
            (Operation::DivideUnsigned, Second::Register(_)) => "udiv",
            (Operation::ShiftLeft, Second::Constant(_)) => "lsl",
            (Operation::ShiftRightUnsigned, Second::Constant(_)) => "lsr",
            (Operation::ShiftRightSigned, Second::Constant(_)) => "asr",
            _ => return None,
        };
        op!(env, "{mnemonic} {to}, {a}, {b}")
    }

    fn load(&self, env: &Env, to: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        op!(env, "ldr{} {}, [{}, #{offset}]", ["b", "h", ""].get(usize::from(bytes / 2))?, env.name(to), env.name(base))
    }

    fn store(&self, env: &Env, from: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        op!(
            env,
            "str{} {}, [{}, #{offset}]",
            ["b", "h", ""].get(usize::from(bytes / 2))?,
            env.name(from),
            env.name(base)
        )
    }

    fn branch_if(&self, env: &Env, (relation, a, b): (Condition, Unit, Second), free: Units) -> Option<Vec<Op>> {
        let compare = op!(env, "cmp {}, {}", env.name(a), b.text(env, "#")).filter(|_| (FLAGS - free).is_empty());
        [compare, op!(env, "b{} {}", relation.name(), env.anywhere)].into_iter().collect()
    }

    fn branch_if_any(&self, env: &Env, tested: Unit, mask: i64, free: Units) -> Option<Vec<Op>> {
        [
            op!(env, "tst {}, #{mask}", env.name(tested)).filter(|_| (FLAGS - free).is_empty()),
            op!(env, "bne {}", env.anywhere),
        ]
        .into_iter()
        .collect()
    }

    fn move_if(
        &self,
        env: &Env,
        (relation, a, b): (Condition, Unit, Second),
        to: Unit,
        value: Second,
        free: Units,
    ) -> Option<Vec<Op>> {
        let compare = op!(env, "cmp {}, {}", env.name(a), b.text(env, "#")).filter(|_| (FLAGS - free).is_empty());
        [compare, op!(env, "mov{} {}, {}", relation.name(), env.name(to), value.text(env, "#"))].into_iter().collect()
    }

    /// It may raise the Q flag, so nothing may read that.
    fn saturate(&self, env: &Env, to: Unit, (from, shift): (Unit, i64), range: RangeInclusive<i64>) -> Option<Op> {
        let (size, bits) = (range.end() + 1, range.end().count_ones());
        let (kind, bits) = match *range.start() {
            _ if size.count_ones() != 1 || !env.unobserved.contains(Q) => return None,
            0 => ('u', bits),
            least if least == -size => ('s', bits + 1),
            _ => return None,
        };
        let shift = if shift == 0 { String::new() } else { format!(", asr #{shift}") };
        op!(env, "{kind}sat {}, #{bits}, {}{shift}", env.name(to), env.name(from))
    }

    fn push_and_pop(&self, env: &Env, unit: Unit) -> Option<(Op, Op)> {
        op!(env, "push {{{}}}", env.name(unit)).zip(op!(env, "pop {{{}}}", env.name(unit)))
    }

    fn longer(&self, env: &Env, op: &Op) -> Option<Op> {
        let text = env.text(op);
        let (mnemonic, operands) =
            text.split_once(' ').filter(|_| op.instruction.symbolic().is_none() && op.role() == Role::Ordinary)?;
        op!(env, "{}.w {operands}", mnemonic.strip_suffix(".n").unwrap_or(mnemonic))
            .filter(|longer| longer.effects == op.effects)
    }

    fn has_short_flag_forms(&self) -> bool {
        true
    }

    fn floats_must_be_aligned(&self) -> bool {
        true
    }
}

impl Loops for Arm {
    fn hardware_loops(&self, env: &Env) -> Option<&'static HardwareLoops> {
        env.has(feature::V8_1).then_some(&LOOPS)
    }

    fn loop_start(&self, env: &Env, count: Unit) -> Option<Op> {
        op!(env, "dls lr, {}", env.name(count))
    }

    fn loop_end(&self, env: &Env, form: EndForm) -> Option<Op> {
        op!(env, "le lr, {}", env.anywhere).filter(|_| form == EndForm::Stay)
    }

    fn spoils_loops(&self, env: &Env, values: &mut Values, at: At, op: &Op) -> Option<&'static str> {
        modes::spoils_tail_size(env, values, at, op).then_some(
            "this sets FPSCR.LTPSIZE to other than 4, at which `le` faults; no loop in this file is given one",
        )
    }
}

impl Blocks for Arm {
    fn is_named_by_label(&self, _: &Env, op: &Op) -> bool {
        op.effects.flow == lathe_isa::Flow::Table
    }

    fn widen_table_branch(&self, env: &Env, op: &Op) -> Option<Op> {
        let index = env.name(env.registers(op).last().filter(|_| cfg!(feature = "vectorize"))?.0);
        op!(env, "tbh [pc, {index}, lsl #1]").filter(|_| env.is_spelled(op, format_args!("tbb [pc, {index}]")))
    }

    fn without_block(&self, env: &Env, op: &Op) -> Option<Op> {
        blocks::respell_compare(env, op, "vcmp")
    }

    fn invert_mask(&self, env: &Env) -> Option<Op> {
        op!(env, "vpnot")
    }

    fn form_blocks(&self, env: &Env, function: &mut Function, ops: &[Op]) -> Option<Vec<Op>> {
        blocks::form(env, function, ops)
    }
}

impl StartUp for Arm {
    fn interrupts_save_vectors(&self) -> bool {
        true
    }

    fn turns_unit_on(&self, _: &Env, values: &mut Values, at: At, op: &Op) -> bool {
        modes::grants_access(values, at, op)
    }

    fn may_turn_unit_on(&self, env: &Env, function: &Function) -> bool {
        function.ops().any(|op| modes::may_address_system(env, function, op))
    }
}
