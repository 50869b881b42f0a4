//! The MVE instructions whose four lanes can be read as scalar work.

use lathe_isa::Lanes;

use super::*;
use crate::arch::arm::address::{Mode, readdress};

const SINGLE: Precision = Precision::Single;

const FORMS: [(&str, Lanewise); 13] = [
    ("vdup.32", Lanewise::Copy),
    ("vmov", Lanewise::Copy),
    ("vadd.i32", Lanewise::Apply(Operation::Add)),
    ("vsub.i32", Lanewise::Apply(Operation::Subtract)),
    ("vmul.i32", Lanewise::Apply(Operation::Multiply)),
    ("vand", Lanewise::Apply(Operation::And)),
    ("veor", Lanewise::Apply(Operation::Xor)),
    ("vmin.s32", Lanewise::Apply(Operation::MinSigned)),
    ("vmax.s32", Lanewise::Apply(Operation::MaxSigned)),
    ("vadd.f32", Lanewise::Apply(Operation::FloatAdd(SINGLE))),
    ("vsub.f32", Lanewise::Apply(Operation::FloatSubtract(SINGLE))),
    ("vmul.f32", Lanewise::Apply(Operation::FloatMultiply(SINGLE))),
    ("vfma.f32", Lanewise::Accumulate(Operation::FloatMultiplyAdd(SINGLE))),
];

pub fn of(env: &Env, op: &Op) -> Option<Lanewise> {
    let names: Vec<String> = env.registers(op).map(|(register, _)| format!("{}", env.name(register))).collect();
    let (to, _) = env.registers(op).next().filter(|(to, _)| to.count == 4)?;
    if matches!(op.effects.lanes, Lanes::Load { .. }) {
        let plain = readdress(env, op, Unit(0), Mode::Offset(0))?;
        return env.is_spelled(&plain, format_args!("vldrw.u32 {}, [r0]", env.name(to))).then_some(Lanewise::Load);
    }
    let is_spelled = |mnemonic| env.is_spelled(op, format_args!("{mnemonic} {}", names.join(", ")));
    FORMS.into_iter().find(|&(mnemonic, _)| is_spelled(mnemonic)).map(|(_, form)| form)
}
