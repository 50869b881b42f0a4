//! One pass over the blocks, which keeps track of what is in which register.

mod entry;
mod line;

use alloc::{vec, vec::Vec};

use lathe_isa::{Register, Units};

use super::{
    Step,
    colour::Advice,
    problem::{NEVER, Problem},
    shuffle::{Seats, occupied, shuffle},
    variables::Variable,
};
use crate::{function::BlockId, ir::Frame};

/// What the bytes of a move are worth, as runs of it.
pub const SPACE: f32 = 2.0 * crate::machine::cost::BYTE;

/// About the most variables that a block starts with in registers.
const USUAL_SEATS: usize = 32;

/// How a variable came to be in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Written,
    Loaded,
    /// It was in one already.
    Carried,
}

/// A stretch of one block for which a variable is in a register, and keeps its value.
#[derive(Clone, Debug)]
pub struct Stay {
    pub variable: Variable,
    pub block: BlockId,
    /// The position by which advice knows it.
    pub key: u32,
    pub start: u32,
    pub end: u32,
    pub arrival: Arrival,
    /// It is still live when it loses its register.
    pub is_evicted: bool,
    /// The step before which it could be stored, and from which register.
    pub site: Option<(usize, Register)>,
    /// The first units of the registers that all its instructions take.
    pub allowed: Units,
    /// Registers that instructions have it in, with their positions.
    pub pins: Vec<(u32, Register)>,
}

impl Stay {
    pub fn span(&self) -> core::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub struct Walk {
    pub steps: Vec<Vec<Step>>,
    pub stays: Vec<Stay>,
    /// Pairs of stays of one variable of which the second follows the first, with how often it does.
    pub links: Vec<(usize, usize, f32)>,
    /// Pairs of stays that gain so much by sharing a register.
    pub wishes: Vec<(usize, usize, f32)>,
    /// What is in registers at the end of each block, with the stays.
    pub exits: Vec<Option<(Seats, Vec<usize>)>>,
}

struct Walker<'w> {
    problem: &'w Problem<'w>,
    advice: &'w Advice,
    walk: Walk,
    block: BlockId,
    frame: &'w Frame,
    seats: Seats,
    /// For each variable: the position of its next use, its latest stay, and whether its slot is out of date.
    next: Vec<u32>,
    open: Vec<usize>,
    is_dirty: Vec<bool>,
    /// The variables that have been live in this block.
    seen: Vec<Variable>,
}

pub fn run(problem: &Problem, advice: &Advice) -> Option<Walk> {
    let (body, count) = (problem.body, problem.body.homes.len());
    let carried = problem.entering.iter().map(|live| live.len().min(USUAL_SEATS)).sum::<usize>();
    let walk = Walk {
        steps: problem.lines.iter().map(|lines| Vec::with_capacity(lines.len())).collect(),
        stays: Vec::with_capacity(carried + 3 * count / 2),
        links: Vec::with_capacity(carried),
        wishes: Vec::new(),
        exits: vec![None; body.blocks.len()],
    };
    let (next, open, is_dirty) = (vec![NEVER; count], vec![0; count], vec![false; count]);
    let (block, frame) = (BlockId::ROOT, body.frame(body[BlockId::ENTRY].frame));
    let mut walker =
        Walker { problem, advice, walk, block, frame, seats: Seats::new(), next, open, is_dirty, seen: Vec::new() };
    let mut joins = Vec::new();
    for &id in &problem.cfg.order {
        walker.enter(id)?;
        if problem.cfg.predecessors(id).len() > 1 {
            joins.push((id, walker.snapshot()));
        }
        problem.lines[id.index()].iter().try_for_each(|line| walker.line(line))?;
        let exit = walker.snapshot();
        exit.1.iter().for_each(|&stay| walker.walk.stays[stay].end = problem.spans[id.index()].end);
        walker.walk.exits[id.index()] = Some(exit);
        walker.seen.drain(..).for_each(|variable| walker.next[variable.index()] = NEVER);
    }
    for (join, entry) in &joins {
        problem.cfg.predecessors(*join).iter().try_for_each(|&from| walker.resolve(from, *join, entry))?;
    }
    Some(walker.walk)
}

impl Walker<'_> {
    fn steps(&mut self) -> &mut Vec<Step> {
        &mut self.walk.steps[self.block.index()]
    }

    /// What a move here costs.
    fn frequency(&self) -> f32 {
        self.problem.body[self.block].frequency + SPACE
    }

    fn snapshot(&self) -> (Seats, Vec<usize>) {
        (self.seats.clone(), self.seats.iter().map(|seat| self.open[seat.1.index()]).collect())
    }

    fn stay(&mut self, variable: Variable) -> &mut Stay {
        &mut self.walk.stays[self.open[variable.index()]]
    }

    /// Starts a stay, in which the variable is in `register` from the next step on.
    fn begin(&mut self, (register, variable): (Register, Variable), key: u32, arrival: Arrival) -> usize {
        let can_store = self.frame.base.is_some() && self.block != BlockId::TABLE;
        let site = can_store.then_some((self.steps().len(), register));
        let (block, allowed, pins) = (self.block, Units::ALL, Vec::new());
        self.open[variable.index()] = self.walk.stays.len();
        self.walk.stays.push(Stay {
            variable,
            block,
            key,
            start: key,
            end: key + 1,
            arrival,
            is_evicted: false,
            site,
            allowed,
            pins,
        });
        self.open[variable.index()]
    }

    /// Makes the registers hold `wanted`.
    fn arrange(&mut self, wanted: Seats) -> Option<()> {
        let (problem, unsaved, seats) = (self.problem, self.frame.unsaved, core::mem::replace(&mut self.seats, wanted));
        shuffle(problem, &seats, &self.seats, unsaved, &mut self.walk.steps[self.block.index()])
    }

    /// The register outside `busy` that suits a variable best, for a stay that starts at `key`.
    fn pick(
        &self,
        variable: Variable,
        key: u32,
        allowed: Units,
        busy: Units,
        near: Option<Register>,
    ) -> Option<Register> {
        let bank = self.problem.bank(variable);
        let fits = |it: &Register| allowed.contains(it.first) && !it.units().meets(busy);
        if let Some(advised) = self.advice.register(variable, key).filter(fits) {
            return Some(advised);
        }
        let usual =
            self.problem.body.home(variable).unit.map(|first| Register { first, count: self.problem.size(variable) });
        let liked = near.into_iter().chain(usual).filter(|it| bank.registers.contains(it));
        let spare = self.advice.least_wanted(self.problem.free_registers(variable, busy) & allowed, key);
        liked.chain(bank.registers.iter().copied()).find(|it| spare.contains(it.first))
    }

    /// Joins the end of a block to the start of a join.
    fn resolve(&mut self, from: BlockId, join: BlockId, (wanted, later): &(Seats, Vec<usize>)) -> Option<()> {
        let (problem, (seats, earlier)) = (self.problem, self.walk.exits[from.index()].clone()?);
        let (block, live) = (&problem.body[from], &problem.entering[join.index()]);
        for (&(_, variable), stay) in seats.iter().zip(earlier) {
            match wanted.iter().position(|seat| seat.1 == variable) {
                Some(index) => self.walk.links.push((
                    stay,
                    later[index],
                    block.frequency.min(problem.body.flow(from, join)) + SPACE,
                )),
                None => self.walk.stays[stay].is_evicted = live.binary_search_by_key(&variable, |it| it.0).is_ok(),
            }
        }
        let (frame, steps) = (problem.body.frame(block.frame_at(block.end())), &mut self.walk.steps[from.index()]);
        // The only branch that can come before a join is a jump through a table.
        let branch = (block.end() < block.instructions.len()).then(|| steps.pop()).flatten();
        let (mut wanted, first) = (wanted.clone(), steps.len());
        if let Some(Step::Run(_, registers)) = &branch {
            let read = problem.lines[from.index()].last()?.inputs.iter().map(|it| (registers[it.operand], it.variable));
            let mut before = seats.clone();
            for seat in read {
                (wanted.contains(&seat) || !occupied(&wanted).meets(seat.0.units())).then_some(())?;
                wanted.push(seat);
                before.push(seat);
            }
            shuffle(problem, &before, &wanted, frame.unsaved, steps)?;
        } else {
            shuffle(problem, &seats, &wanted, frame.unsaved, steps)?;
        }
        let lacks_slots = frame.base.is_none() && steps[first..].iter().any(|step| matches!(step, Step::Load { .. }));
        steps.extend(branch);
        (!lacks_slots).then_some(())
    }
}
