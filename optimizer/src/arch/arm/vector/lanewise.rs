//! The MVE instructions whose four lanes can be read as scalar work.

use lathe_isa::Lanes;

use super::*;
use crate::arch::arm::address::{Mode, readdress};

pub fn of(env: &Env, op: &Op) -> Option<Lanewise> {
    let names: Vec<String> = env.registers(op).map(|(register, _)| format!("{}", env.name(register))).collect();
    let (to, _) = env.registers(op).next().filter(|(to, _)| to.count == 4)?;
    if matches!(op.effects.lanes, Lanes::Load { .. }) {
        let words = forms::load_lanes(env.name(to), forms::at_offset(env.name(Unit(0)), 0), 32, 4, false);
        return env.is_spelled(&readdress(env, op, Unit(0), Mode::Offset(0))?, words).then_some(Lanewise::Load);
    }
    let is_spelled = |mnemonic| env.is_spelled(op, format!("{mnemonic} {}", names.join(", ")));
    forms::LANEWISE.into_iter().find(|&(mnemonic, _)| is_spelled(mnemonic)).map(|(_, form)| form)
}
