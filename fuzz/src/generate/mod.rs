//! The families of generated functions.

mod accesses;
mod arithmetic;
mod builtins;
mod counters;
mod crowds;
mod csmith;
mod expression;
mod fractions;
mod glue;
mod intrinsics;
mod invariants;
mod matrices;
mod nests;
mod packs;
mod predicates;
mod remainders;
mod scalar;
mod searches;
mod shorts;
mod spelling;
mod strides;
mod strips;
pub mod surroundings;
mod vsetvli;

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;
use lathe_driver::Target;

use crate::{case::Case, dice::Dice};

/// A kind of generated function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Family {
    /// Plain C loops
    Scalar,
    /// C loops of Helium intrinsics
    Intrinsics,
    /// Assembly loops that count in odd ways
    Counters,
    /// Assembly loops of MVE instructions, some of them predicated
    Predicates,
    /// RISC-V vector assembly that keeps changing its configuration
    Vsetvli,
    /// Whole programs from Csmith, one for each seed
    Csmith,
    /// Assembly loops of random arithmetic
    Arithmetic,
    /// Assembly loops of loads and stores that may overlap
    Accesses,
    /// C nests whose outer loop can be vectorized
    Nests,
    /// Helium intrinsics with a scalar loop for the remainder
    Remainders,
    /// The scalar code around MVE instructions
    Glue,
    /// Functions of another family, with a few instructions changed at random
    Mutants,
    /// C loops with calls before, in and after them
    Calls,
    /// C loops in functions with arguments and results of every class
    Signatures,
    /// C loops with volatile or atomic accesses, or barriers
    Volatiles,
    /// C loops in files that reserve a register
    Reserved,
    /// C loops of floats, whose exception flags are compared
    Exceptions,
    /// C loops with more values than registers, and with small calls, strides and divisions
    Crowds,
    /// C loops that store with a stride, through a table or to one place
    Strides,
    /// C loops of fixed-point arithmetic
    Fractions,
    /// C loops that leave early, or whose end is copied
    Searches,
    /// Straight C that does the same to neighbouring elements
    Packs,
    /// C that calls `memcpy` and the like, or counts zeros
    Builtins,
    /// C loops with invariant branches, or with short counts that are known
    Invariants,
    /// RISC-V assembly loops of vectors with a small constant length
    Shorts,
    /// C nests that walk the rows or the columns of matrices
    Matrices,
    /// RISC-V assembly loops that step by `vl`
    Strips,
}

impl Family {
    pub(crate) fn suits(self, target: Target) -> bool {
        match self {
            Self::Scalar | Self::Counters | Self::Csmith | Self::Mutants | Self::Invariants => true,
            Self::Builtins => !matches!(target, Target::Power9 | Target::Ppc32),
            Self::Calls | Self::Signatures | Self::Volatiles | Self::Reserved => true,
            Self::Strides | Self::Fractions | Self::Searches | Self::Packs => target != Target::Ppc32,
            // Arm's float loops need --fast-math.
            Self::Exceptions => !matches!(target, Target::CortexM55 | Target::Ppc32),
            Self::Arithmetic | Self::Accesses | Self::Nests | Self::Matrices | Self::Crowds => target != Target::Ppc32,
            Self::Intrinsics | Self::Predicates | Self::Remainders | Self::Glue => target == Target::CortexM55,
            Self::Vsetvli | Self::Shorts | Self::Strips => matches!(target, Target::Rv64gcv | Target::Rv32gcv),
        }
    }

    /// The family whose generator this one uses.
    pub(crate) fn source(self, target: Target, dice: &Dice) -> Self {
        let is_source = |family: &Self| {
            family.suits(target) && !family.has_surroundings() && !matches!(family, Self::Csmith | Self::Mutants)
        };
        match self {
            Self::Mutants => dice.pick(&Self::value_variants().iter().copied().filter(is_source).collect::<Vec<_>>()),
            _ => self,
        }
    }

    fn has_surroundings(self) -> bool {
        matches!(self, Self::Calls | Self::Signatures | Self::Volatiles | Self::Reserved | Self::Exceptions)
    }

    pub(crate) fn is_c(self) -> bool {
        use Family::*;
        !matches!(self, Counters | Arithmetic | Accesses | Predicates | Glue | Vsetvli | Shorts | Strips | Mutants)
    }

    /// What a file of this family starts with.
    pub(crate) fn prelude(self, target: Target) -> String {
        let text = match (self, target) {
            _ if self.has_surroundings() => return [scalar::PRELUDE, surroundings::PRELUDE].concat(),
            (Self::Csmith, _) => csmith::PRELUDE,
            (Self::Intrinsics | Self::Remainders, _) => "#include <arm_mve.h>\n",
            _ if self.is_c() => scalar::PRELUDE,
            (_, Target::CortexM55) => ".syntax unified\n.thumb\n",
            (_, Target::Power9) => ".abiversion 2\n",
            (_, Target::Rv64gcv | Target::Rv32gcv) => ".option arch, +zba, +zbb\n",
            _ => "",
        };
        text.into()
    }

    /// `register` is the one that a file of [`Self::Reserved`] reserves.
    pub(crate) fn generate(self, target: Target, dice: &Dice, size: usize, register: &str) -> Result<Vec<Case>> {
        let each = |generate: &dyn Fn(usize) -> Case| (0..size).map(generate).collect();
        Ok(match self {
            Self::Scalar => each(&|number| scalar::generate(target, dice, number)),
            Self::Intrinsics => each(&|number| intrinsics::generate(dice, number)),
            Self::Counters => each(&|number| counters::generate(target, dice, number)),
            Self::Predicates => each(&|number| predicates::generate(dice, number)),
            Self::Glue => each(&|number| glue::generate(dice, number)),
            Self::Vsetvli => each(&|number| vsetvli::generate(dice, number)),
            Self::Shorts => each(&|number| shorts::generate(target, dice, number)),
            Self::Arithmetic => each(&|number| arithmetic::generate(target, dice, number)),
            Self::Accesses => each(&|number| accesses::generate(target, dice, number)),
            Self::Nests => each(&|number| nests::generate(target, dice, number)),
            Self::Matrices => each(&|number| matrices::generate(target, dice, number)),
            Self::Strips => each(&|number| strips::generate(dice, number)),
            Self::Remainders => each(&|number| remainders::generate(dice, number)),
            Self::Calls => each(&|number| surroundings::calls(target, dice, number)),
            Self::Signatures => each(&|number| surroundings::signatures(target, dice, number)),
            Self::Volatiles => each(&|number| surroundings::volatiles(target, dice, number)),
            Self::Reserved => each(&|number| surroundings::reserved(target, dice, number, register)),
            Self::Exceptions => each(&|number| surroundings::exceptions(target, dice, number)),
            Self::Crowds => each(&|number| crowds::generate(target, dice, number)),
            Self::Strides => each(&|number| strides::generate(target, dice, number)),
            Self::Fractions => each(&|number| fractions::generate(target, dice, number)),
            Self::Searches => each(&|number| searches::generate(dice, number)),
            Self::Packs => each(&|number| packs::generate(target, dice, number)),
            Self::Builtins => each(&|number| builtins::generate(dice, number)),
            Self::Invariants => each(&|number| invariants::generate(dice, number)),
            Self::Csmith => vec![csmith::generate(dice)?],
            Self::Mutants => unreachable!("mutants have a source"),
        })
    }
}

impl fmt::Display for Family {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// An assembly function of statements that `;` separates. `@` starts the name of one of its labels.
fn function(name: &str, is_global: bool, body: &str) -> String {
    let lines = body.split(';').map(str::trim).filter(|line| !line.is_empty());
    let body: String = lines.flat_map(|line| [if line.ends_with(':') { "" } else { "\t" }, line, "\n"]).collect();
    let global = if is_global { format!("\t.global {name}\n") } else { String::new() };
    let body = body.replace('@', &format!(".L{name}"));
    format!("{global}\t.type {name}, %function\n{name}:\n{body}\t.size {name}, .-{name}\n")
}
