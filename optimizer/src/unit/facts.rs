//! What the compiler has said of the whole file, and of each whole function.

use alloc::{vec, vec::Vec};

use lathe_assembler::Kind;
use lathe_facts::{Fact, register_units};
use lathe_isa::{Architecture, Units};

use crate::{function::survey::Survey, machine::env::Env};

/// Flags that keep a compiler from the vector unit, each with the one that undoes it.
const VECTOR_BANS: [(&str, &str); 6] = [
    ("-mno-vsx", "-mvsx"),
    ("-mno-altivec", "-maltivec"),
    ("-mno-power8-vector", "-mpower8-vector"),
    ("-mno-power9-vector", "-mpower9-vector"),
    ("-msoft-float", "-mhard-float"),
    ("-mgeneral-regs-only", ""),
];
/// VSX would then need its accesses aligned to whole vectors.
const POWER_BAN: (&str, &str) = ("-mstrict-align", "-mno-strict-align");

#[derive(Clone, Copy, Default)]
pub struct FunctionFacts {
    /// The compiler has described it, so that what it has not said is not so.
    pub is_described: bool,
    pub lacks_vectors: bool,
    pub is_handler: bool,
}

pub struct FileFacts {
    pub reserved: Units,
    pub favours_size: bool,
    /// One for each region.
    pub functions: Vec<FunctionFacts>,
}

impl FileFacts {
    pub fn of(env: &Env, survey: &Survey) -> Self {
        let program = env.program.borrow();
        let functions = vec![FunctionFacts::default(); survey.regions.len()];
        let mut facts = Self { reserved: Units::NONE, favours_size: false, functions };
        for (index, statement) in program.statements().iter().enumerate() {
            let Kind::Fact(fact) = statement.kind else { continue };
            let number = survey.regions.partition_point(|region| region.statements.end <= index);
            let function = facts.functions.get_mut(number).filter(|_| survey.regions[number].statements.start <= index);
            match (program.fact(fact), function) {
                (Some(Fact::Function), Some(function)) => function.is_described = true,
                (Some(Fact::NoVectors), Some(function)) => function.lacks_vectors = true,
                (Some(Fact::Handler), Some(function)) => function.is_handler = true,
                (Some(Fact::Reserved(names)), _) => {
                    facts.reserved |= names.split(' ').map(|it| named(env, it)).collect::<Units>()
                }
                (Some(Fact::Flags(flags)), _) => {
                    let is_banned = bans_vectors(flags, program.target().architecture());
                    facts.functions.iter_mut().for_each(|function| function.lacks_vectors |= is_banned);
                    facts.favours_size |= flags.split(' ').any(|flag| flag == "-Os");
                }
                _ => {}
            }
        }
        facts
    }
}

/// A register that Lathe has no name for is none that it would use.
fn named(env: &Env, name: &str) -> Units {
    let described = || env.convention.all.iter().filter(|&unit| env.describe(unit) == name).collect();
    register_units(name, 1, env.program.borrow().target(), env.isa).unwrap_or_else(described)
}

fn bans_vectors(flags: &str, architecture: Architecture) -> bool {
    let mut bans = VECTOR_BANS.into_iter().chain((architecture == Architecture::Power).then_some(POWER_BAN));
    cfg!(feature = "vectorize")
        && bans.any(|(ban, undo)| flags.split(' ').rfind(|flag| [ban, undo].contains(flag)) == Some(ban))
}
