//! What a target supplies to the shared passes: legal forms, costs and lowering.

#[cfg(feature = "arm")]
mod arm;
#[cfg(feature = "power")]
mod power;
#[cfg(feature = "riscv")]
mod riscv;
#[cfg(all(test, feature = "arm", feature = "power", feature = "riscv"))]
mod tests;

use lathe_isa::Architecture;

use crate::{
    analysis::values::Values,
    function::At,
    machine::{backend::Backend, env::Env, op::Op},
    peephole::session::Session,
    unit::roles::StartUp,
};

pub fn backend(architecture: Architecture) -> Option<&'static dyn Passes> {
    match architecture {
        #[cfg(feature = "arm")]
        Architecture::Arm => Some(&arm::Arm),
        #[cfg(feature = "power")]
        Architecture::Power => Some(&power::Power),
        #[cfg(feature = "riscv")]
        Architecture::RiscV => Some(&riscv::RiscV),
        #[allow(unreachable_patterns, reason = "it depends on the Cargo features")]
        _ => None,
    }
}

/// Apart from [`backend`], so that firmware without the vectorizer holds none of it.
pub fn start_up(env: &Env) -> &'static dyn StartUp {
    match env.program.borrow().target().architecture() {
        #[cfg(feature = "arm")]
        Architecture::Arm => &arm::Arm,
        #[cfg(feature = "power")]
        Architecture::Power => &power::Power,
        #[cfg(feature = "riscv")]
        Architecture::RiscV => &riscv::RiscV,
        #[allow(unreachable_patterns, reason = "it depends on the Cargo features")]
        _ => unreachable!("an `Env` has a backend"),
    }
}

pub trait Passes: Backend {
    /// Runs the target's passes on one function.
    fn optimize(&self, session: &mut Session);

    /// A warning, if an instruction is known to leave a state in which hardware loops fault.
    fn spoils_loops(&self, _: &Env, _: &mut Values, _: At, _: &Op) -> Option<&'static str> {
        None
    }
}
