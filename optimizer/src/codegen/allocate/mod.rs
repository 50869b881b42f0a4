//! The register allocator.
//!
//! `variables` takes the code out of SSA form. `walk` then goes through it once, as Belady would: when registers run
//! short, it gives up the value that is needed last, and where an instruction or a join needs a value elsewhere, it
//! moves it. That always gives working code. `colour` looks at the stretches for which values stayed in registers, and
//! advises the next walk on registers that need no moves. `stores` puts spills where they are cheapest, and `check`
//! follows every value through the result.

mod check;
mod colour;
mod problem;
mod shuffle;
mod stores;
mod tidy;
mod variables;
mod walk;

use alloc::vec::Vec;

use lathe_isa::Register;

use self::{colour::Advice, problem::Problem};
use crate::{
    Reason,
    analysis::{cfg::Cfg, loops::Loops},
    function::At,
    ir::{Body, Class},
};

/// The most walks. The first learns what each loop keeps in registers, and each further one takes advice.
const MAX_WALKS: usize = 4;

/// The registers of a class, in the order in which to use them.
#[derive(Clone, Debug)]
pub struct Bank {
    pub class: Class,
    pub registers: Vec<Register>,
    /// How many slots there are for it.
    pub slots: usize,
}

/// What the allocated code does next.
#[derive(Clone, Debug)]
pub enum Step {
    /// An instruction, with a register for each input and then each result.
    Run(At, Vec<Register>),
    /// A copy or a constant that needs no code.
    Skip(At),
    Move {
        to: Register,
        from: Register,
    },
    Swap(Register, Register),
    Load {
        to: Register,
        slot: u32,
    },
    Store {
        slot: u32,
        from: Register,
    },
    /// Runs the instruction that made a value again.
    Remake {
        to: Register,
        at: At,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Allocation {
    /// For each block.
    pub steps: Vec<Vec<Step>>,
    /// What each slot holds.
    pub slots: Vec<Class>,
}

impl Allocation {
    /// How many moves, spills and reloads run.
    fn overhead(&self, body: &Body) -> f32 {
        let count = |step: &Step| match step {
            Step::Skip(_) => 0.0,
            Step::Swap(..) => 3.0,
            _ => 1.0,
        };
        let code = |steps: &Vec<Step>| steps.iter().map(count).sum::<f32>();
        self.steps.iter().zip(&body.blocks).map(|(steps, block)| code(steps) * (block.frequency + 1e-3)).sum()
    }
}

/// Gives the body's names registers. It gains copies, and an empty block on each edge that may need one.
pub fn allocate(body: &mut Body, banks: &[Bank]) -> Result<Allocation, Reason> {
    variables::isolate_phis(body);
    let cfg = Cfg::of(&body.outline);
    let loops = Loops::of(&body.outline, &cfg);
    let mut problem = Problem::of(body, &cfg, &loops, banks)?;
    let allocation = match solve(&problem) {
        Err(Reason::Slots) => {
            problem.variables.spill_as_before(body);
            solve(&problem).or(Err(Reason::Slots))
        }
        settled => settled,
    }?;
    check::is_faithful(body, &cfg, &allocation).then_some(allocation).ok_or(Reason::Unverified)
}

/// The best of a few walks, each of which takes advice from the one before.
fn solve(problem: &Problem) -> Result<Allocation, Reason> {
    let overhead =
        |verdict: &Result<Allocation, Reason>| verdict.as_ref().map_or(f32::MAX, |it| it.overhead(problem.body));
    let (mut advice, mut best) = (Advice::default(), Err(Reason::Registers));
    for round in 1..=MAX_WALKS {
        let Some(mut walk) = walk::run(problem, &advice) else { break };
        let is_last = round == MAX_WALKS || !walk.has_strayed;
        if !is_last {
            advice = colour::advise(problem, &walk);
        }
        let found =
            stores::place(problem, &mut walk).ok_or(Reason::Registers).and_then(|()| tidy::finish(problem, walk.steps));
        let has_helped = round <= 2 || overhead(&found) < overhead(&best);
        best = if overhead(&found) <= overhead(&best) { found } else { best };
        if is_last || !has_helped {
            break;
        }
    }
    best
}
