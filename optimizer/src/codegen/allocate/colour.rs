//! Advises on a register for each stay.
//!
//! A variable's stays that follow one another are a web. The webs that run most get their registers first. One that
//! finds none is cut at its coldest links, where moves will then be, and its parts wait their turn.

use alloc::{collections::BinaryHeap, vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Register, Units};

use super::{problem::Problem, variables::Variable, walk::Walk};
use crate::{function::BlockId, ir::Leaders};

/// What the register that the input used is worth. It settles ties.
const USUAL: f32 = 2e-4;
/// How far ahead a register is seen to be wanted.
const FORESIGHT: usize = 256;

#[derive(Default)]
pub struct Advice {
    registers: HashMap<(Variable, u32), Register>,
    /// The registers that are spoken for at each position.
    busy: Vec<Units>,
    /// What each loop had in registers when it came round.
    residents: HashMap<BlockId, Vec<Variable>>,
}

impl Advice {
    pub fn register(&self, variable: Variable, key: u32) -> Option<Register> {
        self.registers.get(&(variable, key)).copied()
    }

    pub fn residents(&self, header: BlockId) -> Option<&[Variable]> {
        self.residents.get(&header).map(Vec::as_slice)
    }

    /// Those of `units` that stay free longest from a position on.
    pub fn least_wanted(&self, units: Units, position: u32) -> Units {
        let later = self.busy.iter().skip(position as usize).take(FORESIGHT);
        later
            .scan(units, |left, &busy| Some(*left - busy).filter(|it| !it.is_empty()).inspect(|it| *left = *it))
            .last()
            .unwrap_or(units)
    }
}

/// Stays, and the links that hold them together.
struct Web {
    stays: Vec<usize>,
    links: Vec<(usize, usize, f32)>,
}

struct Colouring<'c> {
    problem: &'c Problem<'c>,
    walk: &'c Walk,
    busy: Vec<Units>,
    colours: Vec<Option<Register>>,
    /// For each stay, those whose register it would like, and how much.
    friends: Vec<Vec<(usize, f32)>>,
    webs: Vec<Web>,
    /// By weight, and then the earliest first.
    queue: BinaryHeap<(u32, core::cmp::Reverse<u32>, usize)>,
}

pub fn advise(problem: &Problem, walk: &Walk) -> Advice {
    let (count, busy) = (walk.stays.len(), reservations(problem));
    let (colours, friends) = (vec![None; count], vec![Vec::new(); count]);
    let mut colouring = Colouring { problem, walk, busy, colours, friends, webs: Vec::new(), queue: BinaryHeap::new() };
    for &(one, other, weight) in walk.links.iter().chain(&walk.wishes) {
        colouring.friends[one].push((other, weight));
        colouring.friends[other].push((one, weight));
    }
    let binding = |stay: usize| problem.binding(walk.stays[stay].variable);
    (0..count).for_each(|stay| binding(stay).into_iter().for_each(|register| colouring.assign(stay, register)));
    let links = walk.links.iter().copied().filter(|link| binding(link.0).is_none()).collect();
    colouring.enqueue(Web { stays: (0..count).filter(|&stay| binding(stay).is_none()).collect(), links });
    while let Some((_, _, number)) = colouring.queue.pop() {
        let empty = Web { stays: Vec::new(), links: Vec::new() };
        let mut web = core::mem::replace(&mut colouring.webs[number], empty);
        if let Some(register) = colouring.choose(&web) {
            web.stays.iter().for_each(|&stay| colouring.assign(stay, register));
        } else if let Some(coldest) = web.links.iter().map(|link| link.2).reduce(f32::min) {
            web.links.retain(|link| link.2 > 2.0 * coldest);
            colouring.enqueue(web);
        }
    }
    let coloured = walk
        .stays
        .iter()
        .zip(&colouring.colours)
        .filter_map(|(stay, colour)| Some(((stay.variable, stay.key), (*colour)?)));
    let residents = |id| {
        let (header, flow) = (problem.loops[id].header, |&latch: &BlockId| problem.body[latch].frequency);
        let latch = problem.loops[id].latches.iter().max_by(|a, b| flow(a).total_cmp(&flow(b)))?;
        Some((header, walk.exits[latch.index()].as_ref()?.0.iter().map(|seat| seat.1).collect()))
    };
    Advice {
        registers: coloured.collect(),
        busy: colouring.busy,
        residents: problem.loops.ids().filter_map(residents).collect(),
    }
}

/// The registers that frames and instructions take for themselves at each position.
fn reservations(problem: &Problem) -> Vec<Units> {
    let (body, mut busy) = (problem.body, Vec::new());
    for &id in &problem.cfg.order {
        let mut unsaved = body.frame(body[id].frame).unsaved;
        busy.push(unsaved);
        for line in &problem.lines[id.index()] {
            let instruction = problem.instruction(line.at);
            busy.push(unsaved | line.inputs.iter().filter_map(|input| input.fixed).collect::<Units>());
            unsaved = instruction.anchor.map_or(unsaved, |frame| body.frame(frame).unsaved);
            busy.push(
                unsaved
                    | instruction.clobbers
                    | line.results.iter().filter_map(|result| result.fixed).collect::<Units>(),
            );
        }
        busy.push(unsaved);
    }
    busy
}

impl Colouring<'_> {
    fn assign(&mut self, stay: usize, register: Register) {
        self.colours[stay] = Some(register);
        let stay = &self.walk.stays[stay];
        self.busy[stay.start as usize..stay.end as usize].iter_mut().for_each(|busy| *busy |= register);
    }

    /// Queues each part of a web that its links hold together.
    fn enqueue(&mut self, web: Web) {
        let local = |stay: usize| web.stays.partition_point(|&it| it < stay) as u32;
        let (mut parts, first) = (Leaders::new(web.stays.len()), self.webs.len());
        web.links.iter().for_each(|link| parts.join(local(link.0), local(link.1)));
        let mut numbers = vec![None; web.stays.len()];
        for (index, &stay) in web.stays.iter().enumerate() {
            let number = *numbers[parts.find(index as u32) as usize].get_or_insert(self.webs.len());
            if number == self.webs.len() {
                self.webs.push(Web { stays: Vec::new(), links: Vec::new() });
            }
            self.webs[number].stays.push(stay);
        }
        for &link in &web.links {
            numbers[parts.find(local(link.0)) as usize]
                .into_iter()
                .for_each(|number| self.webs[number].links.push(link));
        }
        for (number, web) in self.webs.iter().enumerate().skip(first) {
            let weight = |&index: &usize| {
                let (stay, friends) =
                    (&self.walk.stays[index], self.friends[index].iter().map(|it| it.1).filter(|&it| it > USUAL));
                friends.sum::<f32>() + stay.pins.len() as f32 * self.problem.body[stay.block].frequency
            };
            let start = self.walk.stays[web.stays[0]].start;
            self.queue.push((
                web.stays.iter().map(weight).sum::<f32>().abs().to_bits(),
                core::cmp::Reverse(start),
                number,
            ));
        }
    }

    /// The register that saves most moves, among those that are free throughout a web.
    fn choose(&self, web: &Web) -> Option<Register> {
        let (mut busy, mut allowed, mut gains) = (Units::NONE, Units::ALL, [0.0; lathe_isa::Unit::COUNT]);
        for &index in &web.stays {
            let (stay, mut from) = (&self.walk.stays[index], self.walk.stays[index].start as usize);
            for pins in stay.pins.chunk_by(|a, b| a.0 == b.0) {
                let (position, own) = (pins[0].0 as usize, pins.iter().map(|pin| pin.1).collect::<Units>());
                busy |= self.busy[from.min(position)..position].iter().copied().collect::<Units>()
                    | (self.busy[position] - own);
                pins.iter()
                    .for_each(|pin| gains[usize::from(pin.1.first.0)] += self.problem.body[stay.block].frequency);
                from = position + 1;
            }
            busy |= self.busy[from.min(stay.end as usize)..stay.end as usize].iter().copied().collect::<Units>();
            allowed = allowed & if stay.allowed.is_empty() { Units::ALL } else { stay.allowed };
            for &(friend, weight) in &self.friends[index] {
                match self.colours[friend] {
                    Some(colour) => gains[usize::from(colour.first.0)] += weight,
                    None => self.walk.stays[friend]
                        .pins
                        .iter()
                        .for_each(|pin| gains[usize::from(pin.1.first.0)] += weight / 4.0),
                }
            }
        }
        let variable = self.walk.stays[web.stays[0]].variable;
        self.problem.body.home(variable).unit.into_iter().for_each(|unit| gains[usize::from(unit.0)] += USUAL);
        let free = self
            .problem
            .bank(variable)
            .registers
            .iter()
            .copied()
            .filter(|it| allowed.contains(it.first) && !it.units().meets(busy));
        free.reduce(
            |best, other| {
                if gains[usize::from(other.first.0)] > gains[usize::from(best.first.0)] { other } else { best }
            },
        )
    }
}
