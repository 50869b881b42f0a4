//! Advises on a register for each stay.
//!
//! A variable's stays that follow one another are a web. One that finds no
//! register is cut at its coldest links, where moves will then be, and its parts wait their turn. `exchange` then
//! takes moves away again.

mod exchange;

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::cmp::Reverse;

use hashbrown::HashMap;
use lathe_isa::{Register, Unit, Units};

use super::{
    lists::Lists,
    problem::Problem,
    variables::Variable,
    walk::{SPACE, Stay, Walk},
};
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

/// Which webs get their registers first.
#[derive(Clone, Copy)]
pub enum Order {
    /// Those that are hardest to fit in.
    Longest,
    /// Those that would cost most to cut.
    Heaviest,
}

/// Stays, and the links that hold them together.
#[derive(Default)]
struct Web {
    stays: Vec<usize>,
    links: Vec<(usize, usize, f32)>,
}

struct Colouring<'c> {
    problem: &'c Problem<'c>,
    walk: &'c Walk,
    order: Order,
    /// For each position, the registers that stays have, and those that the input used for them.
    busy: Vec<Units>,
    usual: Vec<Units>,
    /// For each stay: the first units of the registers that it could have alone, the one that it has, and the stays
    /// whose register it would like, with how much.
    choices: Vec<Units>,
    colours: Vec<Option<Register>>,
    friends: Lists<(usize, f32)>,
    webs: Vec<Web>,
    /// By rank, and then the earliest first.
    queue: BinaryHeap<(u32, Reverse<u32>, usize)>,
}

pub fn advise(problem: &Problem, walk: &Walk, order: Order) -> Advice {
    let (count, mut busy) = (walk.stays.len(), reservations(problem));
    let choices = walk.stays.iter().map(|stay| choices(problem, stay, &busy)).collect();
    let mut usual = vec![Units::NONE; busy.len()];
    for (stay, unit) in walk.stays.iter().filter_map(|stay| Some((stay, problem.body.home(stay.variable).unit?))) {
        usual[stay.span()].iter_mut().for_each(|usual| *usual |= unit);
    }
    let both_ways = |&(one, other, weight): &(usize, usize, f32)| [(one, (other, weight)), (other, (one, weight))];
    let friends = Lists::of(count, walk.links.iter().chain(&walk.wishes).flat_map(both_ways));
    let (webs, queue, colours) = (Vec::new(), BinaryHeap::new(), vec![None; count]);
    let mut colouring = Colouring {
        problem,
        walk,
        order,
        busy: vec![Units::NONE; busy.len()],
        usual,
        choices,
        colours,
        friends,
        webs,
        queue,
    };
    colouring.colour_webs();
    colouring.complete();
    colouring.exchange();
    let mut registers = HashMap::with_capacity(count);
    for (stay, colour) in walk.stays.iter().zip(colouring.colours).filter_map(|(stay, colour)| Some((stay, colour?))) {
        busy[stay.span()].iter_mut().for_each(|busy| *busy |= colour);
        registers.insert((stay.variable, stay.key), colour);
    }
    let residents = |id| {
        let (header, flow) = (problem.loops[id].header, |&latch: &BlockId| problem.body[latch].frequency);
        let latch = problem.loops[id].latches.iter().max_by(|a, b| flow(a).total_cmp(&flow(b)))?;
        Some((header, walk.exits[latch.index()].as_ref()?.0.iter().map(|seat| seat.1).collect()))
    };
    Advice { registers, busy, residents: problem.loops.ids().filter_map(residents).collect() }
}

/// The first units of the registers that nothing but other stays keeps from a stay.
fn choices(problem: &Problem, stay: &Stay, reserved: &[Units]) -> Units {
    let (mut busy, mut from) = (Units::NONE, stay.start as usize);
    for pins in stay.pins.chunk_by(|a, b| a.0 == b.0) {
        let (position, own) = (pins[0].0 as usize, pins.iter().map(|pin| pin.1).collect::<Units>());
        busy |= reserved[from.min(position)..position].iter().copied().collect::<Units>() | (reserved[position] - own);
        from = position + 1;
    }
    busy |= reserved[from.min(stay.end as usize)..stay.end as usize].iter().copied().collect::<Units>();
    let free = problem.free_registers(stay.variable, busy);
    match problem.binding(stay.variable) {
        Some(register) => register.first.into(),
        None if free.meets(stay.allowed) => free & stay.allowed,
        None => free,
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
        self.busy[stay.span()].iter_mut().for_each(|busy| *busy |= register);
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
            let weight = web.stays.iter().map(weight).sum::<f32>().abs();
            let length = web.stays.iter().map(|&it| self.walk.stays[it].end - self.walk.stays[it].start).sum();
            // A web that needs no particular register is best coloured in the order of the code.
            let rank = if weight == 0.0 || matches!(self.order, Order::Heaviest) { weight.to_bits() } else { length };
            self.queue.push((rank, Reverse(start), number));
        }
    }

    /// The register that saves most moves, among those that are free throughout some stays.
    fn choose(&self, stays: &[usize], before: Option<Register>) -> Option<Register> {
        let (mut busy, mut others, mut allowed, mut gains) = (Units::NONE, Units::NONE, Units::ALL, [0.0; Unit::COUNT]);
        let mut gain = |unit: Unit, weight: f32| gains[usize::from(unit.0)] += weight;
        for &index in stays {
            let stay = &self.walk.stays[index];
            busy |= self.busy[stay.span()].iter().copied().collect::<Units>();
            others |= self.usual[stay.span()].iter().copied().collect::<Units>();
            allowed = allowed & self.choices[index];
            stay.pins.iter().for_each(|pin| gain(pin.1.first, self.pin_weight(stay)));
            for &(friend, weight) in &self.friends[index] {
                match self.colours[friend] {
                    Some(colour) => gain(colour.first, weight),
                    None => self.walk.stays[friend].pins.iter().for_each(|pin| gain(pin.1.first, weight / 4.0)),
                }
            }
        }
        let variable = self.walk.stays[stays[0]].variable;
        others.iter().for_each(|unit| gain(unit, -USUAL / 4.0));
        let liked = self.problem.body.home(variable).unit.into_iter().chain(before.map(|it| it.first));
        liked.for_each(|unit| gain(unit, USUAL));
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

    fn pin_weight(&self, stay: &Stay) -> f32 {
        self.problem.body[stay.block].frequency + SPACE
    }

    fn colour_webs(&mut self) {
        let (problem, walk) = (self.problem, self.walk);
        let binding = |stay: usize| problem.binding(walk.stays[stay].variable);
        (0..walk.stays.len())
            .for_each(|stay| binding(stay).into_iter().for_each(|register| self.assign(stay, register)));
        let links = walk.links.iter().copied().filter(|link| binding(link.0).is_none()).collect();
        self.enqueue(Web { stays: (0..walk.stays.len()).filter(|&stay| binding(stay).is_none()).collect(), links });
        while let Some((_, _, number)) = self.queue.pop() {
            let mut web = core::mem::take(&mut self.webs[number]);
            if let Some(register) = self.choose(&web.stays, None) {
                web.stays.iter().for_each(|&stay| self.assign(stay, register));
            } else if let Some(coldest) = web.links.iter().map(|link| link.2).reduce(f32::min) {
                web.links.retain(|link| link.2 > 2.0 * coldest);
                self.enqueue(web);
            }
        }
    }

    /// Colours anew each block in which some stay has found no register. In the order of their starts, stays need no
    /// more registers than are ever in use at once.
    fn complete(&mut self) {
        let (problem, stays) = (self.problem, &self.walk.stays);
        let all: Vec<usize> =
            (0..stays.len()).filter(|&stay| problem.binding(stays[stay].variable).is_none()).collect();
        for block in all.chunk_by(|&a, &b| stays[a].block == stays[b].block) {
            let missing = block.iter().filter(|&&stay| self.colours[stay].is_none()).count();
            if missing == 0 {
                continue;
            }
            let before: Vec<(usize, Option<Register>)> = block.iter().map(|&stay| (stay, self.release(stay))).collect();
            let most = block.iter().map(|&stay| self.choices[stay].len()).max().unwrap_or(0);
            let mut order = before.clone();
            order.sort_by_key(|&(stay, _)| (3 * self.choices[stay].len() > 2 * most, stays[stay].start));
            let mut left = 0;
            for (stay, old) in order {
                match self.choose(&[stay], old) {
                    Some(register) => self.assign(stay, register),
                    None => left += 1,
                }
            }
            if left >= missing {
                block.iter().for_each(|&stay| _ = self.release(stay));
                before.into_iter().for_each(|(stay, old)| old.into_iter().for_each(|old| self.assign(stay, old)));
            }
        }
    }

    fn release(&mut self, stay: usize) -> Option<Register> {
        let register = self.colours[stay].take()?;
        self.busy[self.walk.stays[stay].span()].iter_mut().for_each(|busy| *busy -= register);
        Some(register)
    }
}
