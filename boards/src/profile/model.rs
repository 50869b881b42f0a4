//! A simple model of cycles: one instruction issues at a time, and memory never waits.

use lathe_isa::{Architecture, Effects, Flow, Lanes, Role, Target, Units, Zero};

use super::code::Instruction;

/// The part of a Cortex-M55's vector unit that an instruction keeps for two cycles.
fn pipeline(effects: &Effects) -> Option<u8> {
    match effects.lanes {
        Lanes::Scalar => None,
        _ if effects.loads || effects.stores => Some(0),
        Lanes::Reduce { .. } | Lanes::Each { float: true, .. } => Some(1),
        Lanes::Each { zero: Zero::Accumulates | Zero::Absorbs, .. } => Some(1),
        _ => Some(2),
    }
}

/// The cycles of one run of each instruction, after the one before it.
pub fn cycles(target: Target, instructions: &[Instruction]) -> Vec<u64> {
    let (mut before, mut group) = (None::<Effects>, 1);
    let general = lathe_isa::instruction_set(target).map_or(Units::NONE, |set| set.convention().general);
    let cost = |instruction: &Instruction| {
        let Some((decoded, effects)) = instruction.decoded else { return 1 };
        let earlier = before.replace(effects).filter(|earlier| matches!(earlier.flow, Flow::Next | Flow::Branch));
        let waits = earlier
            .is_some_and(|it| it.loads && it.lanes == Lanes::Scalar && (it.writes & general).meets(effects.reads));
        u64::from(waits)
            + match (target.architecture(), effects.role) {
                (Architecture::Arm, Role::LoopEnd { .. }) => 0,
                (Architecture::Arm, _) if effects.lanes != Lanes::Scalar => {
                    1 + u64::from(earlier.is_some_and(|earlier| pipeline(&earlier) == pipeline(&effects)))
                }
                // Two registers move in a cycle.
                (Architecture::Arm, _) if effects.loads || effects.stores => {
                    let moved = if effects.loads { effects.writes } else { effects.reads };
                    (moved.len() as u64 / 2).max(1) + u64::from(effects.flow != Flow::Next)
                }
                (Architecture::RiscV, Role::Configure) => {
                    // The low bits of the type give LMUL, where the instruction holds one.
                    let bits = decoded.unlabelled;
                    group = if bits >> 30 == 2 || bits >> 22 & 1 != 0 { 1 } else { 1 << (bits >> 20 & 3) };
                    1
                }
                (Architecture::RiscV, _) if effects.lanes != Lanes::Scalar => group,
                _ if matches!(effects.flow, Flow::Next | Flow::Branch) => 1,
                _ => 2,
            }
    };
    instructions.iter().map(cost).collect()
}
