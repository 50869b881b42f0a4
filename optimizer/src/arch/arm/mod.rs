//! Cortex-M55: low-overhead loops, tail predication and VPT blocks.

mod absorb;
mod address;
mod blocks;
mod builtins;
mod fold;
mod forms;
mod invert;
mod lanes;
mod last_trip;
mod masks;
mod modes;
mod pairs;
mod saved_masks;
mod schedule;
mod slots;
mod tail;
pub mod vector;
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

use crate::{
    Reason,
    analysis::{probe::branch_test, values::Values},
    arch::Passes,
    function::{At, Function},
    machine::{
        backend::{Backend, Blocks, EndForm, HardwareLoops, Loops, Registers, Scalars, Second},
        cost::{Costs, timing},
        env::Env,
        op::{Notes, Op},
    },
    peephole::{self, session::Session},
    transform::{pack, vectorize},
    unit::roles::StartUp,
};

const LOOPS: HardwareLoops =
    HardwareLoops { counter: LR, zero_is_one: true, backward_reach: Some(4094), cycles_saved: 1 };

pub struct Arm;

impl Passes for Arm {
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
        peephole::hardware_loop::run(session);
        let is_recompiled = session.recompile();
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
        if cfg!(feature = "vectorize") && is_recompiled {
            session.run(pairs::plan);
        }
        pack::run(session, &vector::Helium);
        crate::transform::builtins::run(session, builtins::expand);
    }

    fn spoils_loops(&self, env: &Env, values: &mut Values, at: At, op: &Op) -> Option<&'static str> {
        modes::spoils_tail_size(env, values, at, op).then_some(
            "this sets FPSCR.LTPSIZE to other than 4, at which `le` faults; no loop in this file is given one",
        )
    }
}

impl Backend for Arm {
    fn rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("select.rules") } else { "" }
    }

    fn lane_rules(&self) -> &'static str {
        if cfg!(feature = "vectorize") { include_str!("lanes.rules") } else { "" }
    }

    fn costs(&self) -> &'static Costs {
        const COSTS: Costs = Costs {
            scalar: [timing(1.0, 1), timing(1.0, 1), timing(1.1, 2), timing(1.1, 2), timing(1.1, 2), timing(6.0, 8)],
            width: 1,
            vector_latency: None,
            vector: [
                [1.0, 0.0, 0.0],
                [2.0, 0.0, 0.0],
                [2.0, 0.0, 0.0],
                [2.0, 0.0, 0.0],
                [2.0, 0.0, 0.5],
                [4.0, 0.0, 0.0],
                [2.0, 0.0, 0.0],
            ],
            vector_slowness: 1.0,
            before_loop: 1.0,
            after_vector: 1.0,
        };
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

fn operand(env: &Env, second: Second) -> String {
    match second {
        Second::Register(unit) => format!("{}", env.name(unit)),
        Second::Shifted(unit, amount) => forms::shifted_left(env.name(unit), amount),
        Second::Constant(constant) => forms::number(constant),
    }
}

/// A comparison, if the flags are `free`, and an instruction that reads them.
fn comparing(env: &Env, comparison: String, then: String, free: Units) -> Option<Vec<Op>> {
    (FLAGS - free).is_empty().then(|| [comparison, then].into_iter().map(|form| env.assemble(form)).collect())?
}

impl Scalars for Arm {
    fn jump(&self, env: &Env) -> Option<Op> {
        env.assemble(forms::jump(env.anywhere))
    }

    fn invert_branch(&self, env: &Env, branch: &Op) -> Option<Op> {
        let (condition, flags) = branch_test(env, branch).filter(|_| branch.guard() == Guard::Always)?;
        env.assemble(match env.registers(branch).next().filter(|_| flags.is_empty()) {
            Some((tested, _)) => forms::branch_by_zero(env.name(tested), env.anywhere, condition != Condition::Eq),
            None => forms::branch(env.anywhere, condition.inverse()),
        })
    }

    fn copy(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        env.assemble(forms::copy(env.name(to), env.name(from)))
    }

    fn copy_float(&self, env: &Env, to: Unit, from: Unit) -> Option<Op> {
        env.assemble(forms::copy_float(env.name(to), env.name(from)))
    }

    fn constant(&self, env: &Env, to: Unit, value: i64) -> Option<Vec<Op>> {
        let half =
            |is_top| env.assemble(forms::set_half(env.name(to), (value >> if is_top { 16 } else { 0 }) as u16, is_top));
        env.expand(forms::copy(env.name(to), forms::number(value)))
            .or_else(|| [false, true].into_iter().map(half).collect())
    }

    fn compute(&self, env: &Env, operation: Operation, to: Unit, first: Unit, second: Second) -> Option<Op> {
        use {Operation::*, Second::*};
        let (to, a) = (env.name(to), env.name(first));
        env.assemble(match (operation, second) {
            (Add, Constant(negative @ ..0)) => forms::compute(to, a, forms::number(-negative), Subtract),
            (And, Constant(mask @ 0x100..)) if mask & (mask + 1) == 0 => forms::extend(to, a, mask.count_ones(), false),
            (Multiply, Constant(-1)) => forms::negate(to, a),
            (SignExtend(bits), _) => forms::extend(to, a, bits, true),
            (Add | Subtract | And | Or | Xor, _)
            | (Multiply | DivideUnsigned, Register(_))
            | (ShiftLeft | ShiftRightUnsigned | ShiftRightSigned, Constant(_)) => {
                forms::compute(to, a, operand(env, second), operation)
            }
            _ => return None,
        })
    }

    fn load(&self, env: &Env, to: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        env.assemble(forms::load(env.name(to), forms::at_offset(env.name(base), offset), bytes, false))
    }

    fn store(&self, env: &Env, from: Unit, base: Unit, offset: i64, bytes: u8) -> Option<Op> {
        env.assemble(forms::store(env.name(from), forms::at_offset(env.name(base), offset), bytes))
    }

    fn branch_if(&self, env: &Env, (relation, a, b): (Condition, Unit, Second), free: Units) -> Option<Vec<Op>> {
        comparing(env, forms::compare(env.name(a), operand(env, b)), forms::branch(env.anywhere, relation), free)
    }

    fn branch_if_any(&self, env: &Env, tested: Unit, mask: i64, free: Units) -> Option<Vec<Op>> {
        comparing(env, forms::test_bits(env.name(tested), mask), forms::branch(env.anywhere, Condition::Ne), free)
    }

    fn move_if(
        &self,
        env: &Env,
        (relation, a, b): (Condition, Unit, Second),
        to: Unit,
        value: Second,
        free: Units,
    ) -> Option<Vec<Op>> {
        let copy = forms::copy_if(env.name(to), operand(env, value), relation);
        comparing(env, forms::compare(env.name(a), operand(env, b)), copy, free)
    }

    /// It may raise the Q flag, so nothing may read that.
    fn saturate(&self, env: &Env, to: Unit, (from, shift): (Unit, i64), range: RangeInclusive<i64>) -> Option<Op> {
        let (size, signed) = (range.end() + 1, *range.start() != 0);
        (size.count_ones() == 1 && env.unobserved.contains(Q) && [0, -size].contains(range.start())).then_some(())?;
        env.assemble(forms::saturate(
            env.name(to),
            range.end().count_ones() + u32::from(signed),
            env.name(from),
            signed,
            shift,
        ))
    }

    fn push_and_pop(&self, env: &Env, unit: Unit) -> Option<(Op, Op)> {
        env.assemble(forms::push(env.name(unit))).zip(env.assemble(forms::pop(env.name(unit))))
    }

    fn longer(&self, env: &Env, op: &Op) -> Option<Op> {
        (op.instruction.symbolic().is_none() && op.role() == Role::Ordinary).then_some(())?;
        env.assemble(forms::widened(&env.text(op))?).filter(|longer| longer.effects == op.effects)
    }

    fn has_paired_accesses(&self) -> bool {
        true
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
        env.assemble(forms::start_loop(env.name(count), None))
    }

    fn loop_end(&self, env: &Env, form: EndForm) -> Option<Op> {
        env.assemble(forms::end_loop(env.anywhere, false)).filter(|_| form == EndForm::Stay)
    }
}

impl Blocks for Arm {
    fn is_named_by_label(&self, _: &Env, op: &Op) -> bool {
        op.effects.flow == lathe_isa::Flow::Table
    }

    fn widen_table_branch(&self, env: &Env, op: &Op) -> Option<Op> {
        let index = env.name(env.registers(op).last().filter(|_| cfg!(feature = "vectorize"))?.0);
        env.assemble(forms::branch_by_halfword(index)).filter(|_| env.is_spelled(op, forms::branch_by_byte(index)))
    }

    fn without_block(&self, env: &Env, op: &Op) -> Option<Op> {
        env.assemble(forms::compare_opening(&env.text(op), None)?)
    }

    fn invert_mask(&self, env: &Env) -> Option<Op> {
        env.assemble(forms::invert_mask())
    }

    fn form_blocks(&self, env: &Env, join: &mut dyn FnMut(Notes, Notes) -> Notes, ops: &[Op]) -> Option<Vec<Op>> {
        blocks::form(env, join, ops)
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
