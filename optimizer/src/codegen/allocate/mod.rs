//! The register allocator.
//!
//! `variables` takes the code out of SSA form. `walk` then goes through it once, as Belady would: when registers run
//! short, it gives up the value that is needed last, and where an instruction or a join needs a value elsewhere, it
//! moves it. That always gives working code. `colour` looks at the stretches for which values stayed in registers, and
//! advises the next walk on registers that need no moves. `stores` puts spills where they are cheapest, and `check`
//! follows every value through the result.

mod check;
mod colour;
mod lists;
mod neighbours;
mod problem;
mod shuffle;
mod stores;
mod tidy;
mod variables;
mod walk;

use alloc::vec::Vec;

pub use check::keeps_unsaved;
use lathe_isa::Register;

use self::{
    colour::{Advice, Order},
    problem::Problem,
};
use crate::{
    Reason,
    analysis::{cfg::Cfg, loops::Loops},
    function::At,
    ir::{Block, Body, Class},
};

/// The most walks, with those that run out of slots.
const MAX_WALKS: usize = 10;
/// The orders in which webs are coloured, in turn. The first walk learns what each loop keeps in registers, so advice
/// that comes from it is partly stale.
const ORDERS: [Order; 3] = [Order::Longest, Order::Longest, Order::Heaviest];
/// When moves are no more than this share of all that runs, no further advice is sought.
const FEW_MOVES: f32 = 0.004;
/// Nor is the last order tried if the one before has saved less than this share.
const LEAST_PROGRESS: f32 = 0.002;

/// The registers of a class, in the order in which to use them.
#[derive(Clone, Debug)]
pub struct Bank {
    pub class: Class,
    pub registers: Vec<Register>,
    /// How many slots there are for it.
    pub slots: usize,
}

impl Bank {
    /// The units of each of its registers.
    fn size(&self) -> u8 {
        self.registers.first().map_or(1, |register| register.count)
    }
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

impl Step {
    /// The registers that it gives new values. For an instruction, all that it has.
    pub fn written(&self) -> impl Iterator<Item = Register> + '_ {
        let (own, others): (&[Register], _) = match *self {
            Self::Run(_, ref registers) => (registers, [None; 2]),
            Self::Move { to, .. } | Self::Load { to, .. } | Self::Remake { to, .. } => (&[], [Some(to), None]),
            Self::Swap(one, other) => (&[], [Some(one), Some(other)]),
            Self::Skip(_) | Self::Store { .. } => (&[], [None; 2]),
        };
        own.iter().copied().chain(others.into_iter().flatten())
    }

    pub fn stored(&self) -> Option<Register> {
        if let Self::Store { from, .. } = *self { Some(from) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Allocation {
    /// For each block.
    pub steps: Vec<Vec<Step>>,
}

impl Allocation {
    /// How often the steps that `counts` accepts run, with an allowance for their bytes.
    fn weight(&self, body: &Body, counts: impl Fn(&Step) -> bool) -> f32 {
        let count = |step: &Step| match step {
            Step::Skip(_) => 0.0,
            Step::Swap(..) => 3.0,
            _ => 1.0,
        };
        let weight = |(steps, block): (&Vec<Step>, &Block)| {
            steps.iter().filter(|step| counts(step)).map(count).sum::<f32>() * (block.frequency + walk::SPACE)
        };
        self.steps.iter().zip(&body.blocks).map(weight).sum()
    }
}

/// Gives the body's names registers. It gains copies, and an empty block on each edge that may need one.
/// With `pairs_slots`, one instruction can reach two neighbouring slots.
pub fn allocate(body: &mut Body, banks: &[Bank], pairs_slots: bool) -> Result<Allocation, Reason> {
    variables::isolate_phis(body);
    let cfg = Cfg::of(&body.outline);
    let loops = Loops::of(&body.outline, &cfg);
    let mut problem = Problem::of(body, &cfg, &loops, banks)?;
    let mut allocation = solve(&mut problem)?;
    if pairs_slots {
        neighbours::arrange(&problem, &mut allocation);
    }
    check::is_faithful(body, &cfg, &allocation).then_some(allocation).ok_or(Reason::Unverified)
}

/// The best of a few walks, each of which takes advice from the one before.
fn solve(problem: &mut Problem) -> Result<Allocation, Reason> {
    let (mut advice, mut best, mut refusal) = (Advice::default(), None::<(f32, Allocation)>, Reason::Registers);
    let (mut orders, mut last) = (ORDERS.into_iter(), f32::MAX);
    for _ in 0..MAX_WALKS {
        let Some(mut walk) = walk::run(problem, &advice) else { break };
        let finished =
            stores::place(problem, &mut walk).map(|()| tidy::finish(problem, core::mem::take(&mut walk.steps)));
        let is_done = match finished {
            // With those kept in registers, others are spilled that can share slots.
            Some(Err(homeless)) => {
                homeless.iter().for_each(|variable| problem.variables.may_spill[variable.index()] = false);
                refusal = Reason::Slots;
                continue;
            }
            Some(Ok(found)) => {
                // Only the first walk's advice changes what is spilled.
                let is_avoidable = |step: &Step| match step {
                    Step::Run(..) => false,
                    Step::Move { .. } | Step::Swap(..) => true,
                    _ => best.is_none(),
                };
                let (overhead, moves) =
                    (found.weight(problem.body, |_| true), found.weight(problem.body, is_avoidable));
                best = best.filter(|best| best.0 < overhead).or(Some((overhead, found)));
                let has_stalled = core::mem::replace(&mut last, overhead) - overhead < LEAST_PROGRESS * overhead;
                moves <= FEW_MOVES * overhead || has_stalled && orders.len() < 2
            }
            None => false,
        };
        let Some(order) = orders.next().filter(|_| !is_done) else { break };
        advice = colour::advise(problem, &walk, order);
    }
    best.map(|best| best.1).ok_or(refusal)
}
