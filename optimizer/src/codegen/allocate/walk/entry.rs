//! Chooses what is in which register when a block starts.

use alloc::vec::Vec;

use lathe_isa::{Register, Units};

use super::{Arrival, Walker};
use crate::{
    analysis::loops::LoopId,
    codegen::allocate::{
        problem::{NEVER, exit_distance},
        shuffle::{Seats, occupied, seat_of},
        variables::Variable,
    },
    function::BlockId,
};

impl Walker<'_> {
    pub(super) fn enter(&mut self, id: BlockId) -> Option<()> {
        let (problem, start) = (self.problem, self.problem.spans[id.index()].start);
        (self.block, self.frame) = (id, problem.body.frame(problem.body[id].frame));
        for &(variable, distance) in &problem.entering[id.index()] {
            self.next[variable.index()] = start.saturating_add(distance).min(NEVER - 1);
            self.seen.push(variable);
        }
        let walked =
            problem.cfg.predecessors(id).iter().copied().filter(|from| self.walk.exits[from.index()].is_some());
        let main = walked.max_by(|&a, &b| problem.body.flow(a, id).total_cmp(&problem.body.flow(b, id)));
        let (mut seats, mut stays) = main.and_then(|main| self.walk.exits[main.index()].clone()).unwrap_or_default();
        if problem.cfg.predecessors(id).len() > 1 {
            let chosen = self.choose_residents(id, &seats);
            self.seats = self.seat(&chosen, &seats, start)?;
            self.seats.clone().into_iter().for_each(|seat| _ = self.begin(seat, start, Arrival::Carried));
            return Some(());
        }
        seats.retain(|seat| self.next[seat.1.index()] != NEVER);
        stays.retain(|&stay| self.next[self.walk.stays[stay].variable.index()] != NEVER);
        for (&seat, earlier) in seats.iter().zip(stays) {
            let later = self.begin(seat, start, Arrival::Carried);
            self.walk.links.push((earlier, later, self.frequency()));
        }
        self.seats = seats;
        if id == BlockId::TABLE { Some(()) } else { self.follow_advice(start) }
    }

    /// Moves every variable to the register that is advised for its stay from `key` on.
    pub(super) fn follow_advice(&mut self, key: u32) -> Option<()> {
        let is_settled =
            |seat: &(Register, Variable)| self.advice.register(seat.1, key).is_none_or(|advised| advised == seat.0);
        if self.seats.iter().all(is_settled) {
            return Some(());
        }
        let variables: Vec<Variable> = self.seats.iter().map(|seat| seat.1).collect();
        let wanted = self.seat(&variables, &self.seats, key).filter(|wanted| wanted.len() == variables.len())?;
        self.arrange(wanted)
    }

    /// Registers for the variables, as far as there are enough: those that are advised, or else those of `before`.
    fn seat(&self, variables: &[Variable], before: &Seats, key: u32) -> Option<Seats> {
        let (problem, mut seats) = (self.problem, Seats::new());
        seats.extend(variables.iter().filter_map(|&it| Some((problem.binding(it)?, it))));
        let mut busy = occupied(&seats) | self.frame.unsaved;
        let mut waiting: Vec<Variable> =
            variables.iter().copied().filter(|&it| problem.binding(it).is_none()).collect();
        let choices: [&dyn Fn(Variable, Units) -> Option<Register>; 3] = [
            &|variable, _| self.advice.register(variable, key),
            &|variable, _| seat_of(before, variable),
            &|variable, busy| self.pick(variable, key, Units::ALL, busy, None),
        ];
        for choose in choices {
            waiting.retain(|&variable| {
                let register = choose(variable, busy).filter(|it| !it.units().meets(busy));
                register.inspect(|&register| (busy, _) = (busy | register, seats.push((register, variable)))).is_none()
            });
        }
        waiting.iter().all(|&variable| problem.can_leave(variable, self.frame)).then_some(seats)
    }

    /// The variables that a join has in registers. `main` is what its likeliest predecessor has.
    fn choose_residents(&mut self, join: BlockId, main: &Seats) -> Vec<Variable> {
        let problem = self.problem;
        let mut live = problem.entering[join.index()].clone();
        live.sort_unstable_by_key(|&(variable, distance)| {
            (problem.can_leave(variable, self.frame), distance, variable)
        });
        let heads = problem.loops.innermost(join).filter(|&id| problem.loops[id].header == join);
        let wanted: Vec<bool> = match heads {
            Some(id) => {
                live.iter().for_each(|it| self.is_dirty[it.0.index()] = problem.variables.writers[it.0.index()] > 1);
                self.wanted_by_loop(id, &live, main)
            }
            None => live.iter().map(|&(variable, _)| self.is_usually_resident(join, variable)).collect(),
        };
        let mut room = problem.files.map(|file| (file - self.frame.unsaved).len() as i32);
        let mut chosen = Vec::new();
        for ((variable, _), is_wanted) in live.into_iter().zip(wanted) {
            let is_unsaved = problem.binding(variable).is_some_and(|it| it.units().meets(self.frame.unsaved));
            let (room, size) =
                (&mut room[problem.file(variable)], if is_unsaved { 0 } else { problem.size(variable).into() });
            if !problem.can_leave(variable, self.frame) || is_wanted && *room >= size {
                *room -= size;
                chosen.push(variable);
            }
        }
        chosen
    }

    fn is_usually_resident(&self, join: BlockId, variable: Variable) -> bool {
        let vote = |&from: &BlockId| {
            let (seats, _) = self.walk.exits[from.index()].as_ref()?;
            Some(self.problem.body.flow(from, join) * if seat_of(seats, variable).is_some() { 1.0 } else { -1.0 })
        };
        self.problem.cfg.predecessors(join).iter().filter_map(vote).sum::<f32>() >= 0.0
    }

    /// A loop starts with what its trips end with. Until that is known, it takes what it uses, and keeps what only
    /// passes through it if there is room.
    fn wanted_by_loop(&self, id: LoopId, live: &[(Variable, u32)], main: &Seats) -> Vec<bool> {
        let problem = self.problem;
        if let Some(residents) = self.advice.residents(problem.loops[id].header) {
            return live.iter().map(|it| residents.contains(&it.0)).collect();
        }
        let passes = |distance: u32| distance >= exit_distance(problem.loops, id);
        let mut room =
            [0, 1].map(|file| (problem.files[file] - self.frame.unsaved).len() as i32 - problem.pressure(id, file));
        for &(variable, distance) in live {
            let is_unsaved = problem.binding(variable).is_some_and(|it| it.units().meets(self.frame.unsaved));
            if is_unsaved || passes(distance) && problem.can_leave(variable, self.frame) {
                room[problem.file(variable)] += i32::from(problem.size(variable));
            }
        }
        let is_wanted = |&(variable, distance): &(Variable, u32)| {
            let (room, size) = (&mut room[problem.file(variable)], i32::from(problem.size(variable)));
            let is_kept = passes(distance)
                && problem.can_leave(variable, self.frame)
                && seat_of(main, variable).is_some()
                && *room >= size;
            *room -= if is_kept { size } else { 0 };
            is_kept || !passes(distance)
        };
        live.iter().map(is_wanted).collect()
    }
}
