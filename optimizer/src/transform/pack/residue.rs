//! Finds what is left of the scalar code beside a pack.

use alloc::vec::Vec;
use core::ops::Range;

use lathe_isa::{Operation, Unit, Units};

use super::{roll::Rolled, seeds::Seed, stretch::Stretch};
use crate::{
    analysis::Analyses,
    machine::{
        backend::Second,
        env::Env,
        op::{Notes, Op, Site},
    },
};

/// An instruction that adds a constant to a pointer.
#[derive(Clone, Copy)]
pub struct Step {
    pointer: Unit,
    distance: i64,
    op: Op,
}

impl Step {
    fn new(env: &Env, pointer: Unit, distance: i64, site: Site) -> Option<Self> {
        let op = env.backend.compute(env, Operation::Add, pointer, pointer, Second::Constant(distance))?;
        (op.writes() == pointer.into()).then(|| Self { pointer, distance, op: op.at(site) })
    }
}

/// What becomes of an instruction.
#[derive(Clone, Copy)]
pub enum Fate {
    Kept,
    /// Only its step of a pointer is left.
    Stepped(Step),
    Dropped,
}

pub struct Residue<'r> {
    stretch: &'r Stretch<'r>,
    rolled: &'r Rolled,
    /// The instructions all of whose stores or whose sum vector code makes.
    pub packed: Vec<usize>,
}

/// The instruction that only steps the pointer of an access, if that is all that is `needed` of it.
fn step_of(analyses: &mut Analyses, stretch: &Stretch, index: usize, needed: Units) -> Option<Step> {
    let (env, at, op) = (analyses.env, stretch.block.at(index), &stretch.ops[index]);
    let pointer = needed.iter().next().filter(|&it| needed.len() == 1 && op.reads.contains(it))?;
    let [before, after] = [analyses.values.input(at, pointer), analyses.values.output(at, pointer)];
    Step::new(env, pointer, analyses.values.graph.distance(after, before)?, op.site)
}

impl<'r> Residue<'r> {
    pub fn new(analyses: &mut Analyses, stretch: &'r Stretch<'r>, seed: &Seed, rolled: &'r Rolled) -> Self {
        let (mut packed, mut stores) = (seed.roots(stretch), seed.stores().collect::<Vec<_>>());
        packed.sort_unstable();
        packed.dedup();
        stores.sort_unstable();
        packed.retain(|&index| {
            let op = &stretch.ops[index];
            !op.raises
                && stretch.touches_of(index).all(|touch| stores.binary_search(&touch).is_ok())
                && (op.is_pure() || op.writes().is_empty() || step_of(analyses, stretch, index, op.writes()).is_some())
        });
        Self { stretch, rolled, packed }
    }

    pub fn is_packed(&self, index: usize) -> bool {
        self.packed.binary_search(&index).is_ok()
    }

    /// The fate of an instruction after which `live` is read.
    fn fate(&self, analyses: &mut Analyses, index: usize, live: Units) -> Fate {
        let (op, raised) = (&self.stretch.ops[index], self.stretch.raised.get(&index));
        let needed = op.writes() & live;
        match op.accesses_memory() && !op.is_pure() {
            _ if op.writes().contains(analyses.env.convention.stack_pointer) => Fate::Kept,
            false if self.is_packed(index) => Fate::Dropped,
            _ if op.effects.stores && !self.is_packed(index) => Fate::Kept,
            _ if op.raises && !raised.is_some_and(|it| self.rolled.float_work.contains(it)) => Fate::Kept,
            _ if needed.is_empty() => Fate::Dropped,
            true => step_of(analyses, self.stretch, index, needed).map_or(Fate::Kept, Fate::Stepped),
            false => Fate::Kept,
        }
    }

    /// The fate of each instruction of a range, with what is live before it. `live` is read after the last.
    pub fn of(&self, analyses: &mut Analyses, range: Range<usize>, mut live: Units) -> Vec<(Fate, Units)> {
        let (reserved, mut fates) = (analyses.function.contract.reserved, Vec::new());
        for index in range.rev() {
            let fate = self.fate(analyses, index, live);
            live = fate.op(&self.stretch.ops[index]).map_or(live, |op| op.live_before(live) | reserved);
            fates.push((fate, live));
        }
        fates.reverse();
        fates
    }

    /// The instructions from `first` on that have these fates. Steps of a pointer that nothing reads meanwhile are joined.
    pub fn instructions(&self, env: &Env, first: usize, fates: &[(Fate, Units)]) -> Vec<Op> {
        let (mut ops, mut open) = (Vec::<Op>::new(), Vec::<(usize, Step)>::new());
        for (&(fate, _), original) in fates.iter().zip(&self.stretch.ops[first..]) {
            if let Fate::Stepped(step) = fate
                && let Some((index, earlier)) = open.iter_mut().find(|it| it.1.pointer == step.pointer)
                && let Some(both) = Step::new(env, step.pointer, earlier.distance + step.distance, earlier.op.site)
            {
                (ops[*index], *earlier) = (both.op, both);
            } else if let Some(op) = fate.op(original) {
                open.retain(|it| !op.touches().contains(it.1.pointer));
                open.extend(if let Fate::Stepped(step) = fate { Some((ops.len(), step)) } else { None });
                ops.push(Op { notes: Notes::default(), ..op });
            }
        }
        ops
    }
}

impl Fate {
    fn op(self, original: &Op) -> Option<Op> {
        match self {
            Self::Kept => Some(*original),
            Self::Stepped(step) => Some(step.op),
            Self::Dropped => None,
        }
    }
}
