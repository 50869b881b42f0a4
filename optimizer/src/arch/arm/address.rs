//! Reads and rewrites the way in which a load or store forms its address.

use lathe_isa::{Access, Flow, Guard, Operand, Unit, arm::unit::SP};

use super::forms;
use crate::{
    analysis::Analyses,
    function::At,
    machine::{env::Env, op::Op},
};

/// How an access gets its address, and steps its base.
#[derive(Clone, Copy)]
pub enum Mode {
    Offset(i64),
    StepBefore(i64),
    StepAfter(i64),
}

/// The base and offset of an access that adds a constant to a register, and has no other use for that register.
pub fn base_and_offset(analyses: &mut Analyses, at: At) -> Option<(Unit, i64)> {
    let (env, op) = (analyses.env, &analyses.function[at]);
    let address = analyses.values.accesses(at).first()?.address;
    let (base, Access::Read | Access::Modify) = env.registers(op).last()? else { return None };
    let once = env.registers(op).filter(|(register, _)| *register == base).count() == 1;
    let listed = env.isa.operands(op.instruction).iter().any(|operand| matches!(operand, Operand::List(..)));
    let value = analyses.values.input(at, base.first);
    let usable = once
        && !(listed || op.fixed || op.effects.pinned || matches!(op.guard(), Guard::If(_)))
        && op.effects.flow == Flow::Next
        && (env.convention.general | SP).contains(base.first);
    Some((base.first, analyses.values.graph.distance(address, value).filter(|_| usable)?))
}

/// The same for one that leaves its base alone, and does not go through SP.
pub fn plain_access(analyses: &mut Analyses, at: At) -> Option<(Unit, i64)> {
    base_and_offset(analyses, at).filter(|&(base, _)| base != SP && !analyses.function[at].writes().contains(base))
}

pub fn readdress(env: &Env, access: &Op, base: Unit, mode: Mode) -> Option<Op> {
    let (text, base) = (env.text(access), env.name(base));
    let address = match mode {
        Mode::Offset(offset) => forms::at_offset(base, offset),
        Mode::StepBefore(step) => forms::stepping_before(base, step),
        Mode::StepAfter(step) => forms::stepping_after(base, step),
    };
    let mut op = env.assemble([forms::without_address(&text)?, &address].concat())?;
    (op.tail_predicated, op.memory) = (access.tail_predicated, access.memory);
    env.derive_reads(&mut op);
    Some(op)
}
