//! Finds registers for one instruction.

use alloc::vec::Vec;

use lathe_isa::{Register, Units};

use super::{Arrival, Walker};
use crate::{
    codegen::allocate::{
        Step,
        problem::{Line, Mention, NEVER},
        shuffle::{Seats, occupied, seat_of, shuffle},
        variables::Variable,
    },
    ir::{Frame, Kind},
};

/// What sharing a register with its first input is worth to a result, for the shorter encoding.
const SHORTER: f32 = 1e-4;

/// The registers of an instruction, while they are being chosen.
struct Choice<'c, 'w> {
    line: &'c Line,
    frame_after: &'w Frame,
    /// What is in registers when it starts.
    seats: Seats,
    /// Those that it reads, and those that lose their values.
    locked: Units,
    doomed: Units,
    /// For each input and each result.
    inputs: Vec<Option<Register>>,
    results: Vec<Option<Register>>,
}

impl Choice<'_, '_> {
    fn put(&mut self, register: Register, variable: Variable) {
        self.seats.retain(|seat| !seat.0.units().meets(register.units()));
        self.seats.push((register, variable));
    }
}

impl<'w> Walker<'w> {
    pub(super) fn line(&mut self, line: &Line) -> Option<()> {
        if line.is_idle {
            self.steps().push(Step::Skip(line.at));
            return Some(());
        }
        let (problem, instruction) = (self.problem, self.problem.instruction(line.at));
        let frame_after = instruction.anchor.map_or(self.frame, |id| problem.body.frame(id));
        line.inputs.iter().for_each(|input| self.next[input.variable.index()] = input.next);
        let results: Vec<Option<Register>> = line.results.iter().map(|result| result.fixed).collect();
        let doomed = instruction.clobbers | results.iter().flatten().copied().collect::<Units>();
        let inputs = line.inputs.iter().map(|input| input.fixed).collect();
        let mut choice =
            Choice { line, frame_after, seats: self.seats.clone(), locked: Units::NONE, doomed, inputs, results };
        self.choose_inputs(&mut choice)?;
        self.keep_survivors(&mut choice)?;
        let after = self.choose_results(&mut choice)?;
        self.commit(choice, after)
    }

    /// How little is lost if a variable leaves its register, if it can.
    fn dispensability(&self, variable: Variable, choice: &Choice) -> Option<u64> {
        let next = self.next[variable.index()];
        let can_leave = [self.frame, choice.frame_after].iter().all(|frame| self.problem.can_leave(variable, frame));
        let weight = match self.problem.variables.makers[variable.index()] {
            Some(_) => 4,
            None if self.is_dirty[variable.index()] => 2,
            None => 3,
        };
        if next == NEVER {
            Some(u64::MAX)
        } else {
            can_leave.then(|| weight * u64::from(next.saturating_sub(choice.line.position)))
        }
    }

    /// The register outside `busy` whose values are needed last.
    fn victim(
        &self,
        variable: Variable,
        allowed: Units,
        busy: Units,
        seats: &Seats,
        choice: &Choice,
    ) -> Option<(u64, Register)> {
        let candidates = self
            .problem
            .bank(variable)
            .registers
            .iter()
            .filter(|it| allowed.contains(it.first) && !it.units().meets(busy));
        let loss = |&register: &Register| {
            let mut holders = seats.iter().filter(|seat| seat.0.units().meets(register.units()));
            // One that cannot leave the registers may still find another.
            let least =
                holders.try_fold(u64::MAX, |least, seat| {
                    Some(least.min(
                        self.dispensability(seat.1, choice).or(self.problem.binding(seat.1).is_none().then_some(0))?,
                    ))
                });
            Some((least?, register))
        };
        candidates.filter_map(loss).reduce(|best, other| if other.0 > best.0 { other } else { best })
    }

    fn choose_inputs(&mut self, choice: &mut Choice) -> Option<()> {
        let (line, is_copy) = (choice.line, matches!(self.problem.instruction(choice.line.at).kind, Kind::Copy));
        // A copy of what is in no register is a load.
        let tie =
            |input: &Mention| {
                input.tie.or((is_copy && !line.results.is_empty() && seat_of(&self.seats, input.variable).is_none())
                    .then_some(0))
            };
        let take = |choice: &mut Choice, index: usize, register: Register| {
            let input = &line.inputs[index];
            if !choice.seats.contains(&(register, input.variable)) {
                (!choice.locked.meets(register.units())).then(|| choice.put(register, input.variable))?;
            }
            (choice.inputs[index], choice.locked) = (Some(register), choice.locked | register);
            if let Some(tie) = tie(input) {
                (choice.results[tie], choice.doomed) = (Some(register), choice.doomed | register);
            }
            Some(())
        };
        for (index, input) in line.inputs.iter().enumerate() {
            input
                .fixed
                .or(tie(input).and_then(|tie| line.results[tie].fixed))
                .map_or(Some(()), |register| take(choice, index, register))?;
        }
        // First those that can stay where they are, so that no other displaces them.
        for must in [false, true] {
            for is_tied in [true, false] {
                for (index, input) in line.inputs.iter().enumerate().filter(|(_, it)| tie(it).is_some() == is_tied) {
                    if choice.inputs[index].is_none() {
                        match self.register_for(input, tie(input).map(|tie| &line.results[tie]), choice, must) {
                            Some(register) => take(choice, index, register)?,
                            None if must => return None,
                            None => {}
                        }
                    }
                }
            }
        }
        Some(())
    }

    fn register_for(&self, input: &Mention, result: Option<&Mention>, choice: &Choice, must: bool) -> Option<Register> {
        let (variable, position) = (input.variable, choice.line.position);
        let is_lasting = input.next != NEVER;
        let apart = choice.line.inputs.iter().zip(&choice.inputs).filter(|it| it.0.is_apart).filter_map(|it| *it.1);
        let barred = match result {
            Some(_) => choice.doomed | choice.frame_after.unsaved | apart.collect::<Units>(),
            None if input.is_apart => choice.doomed,
            None => Units::NONE,
        };
        let fits = |it: &Register| input.allowed.contains(it.first) && !it.units().meets(barred);
        let own = choice.seats.iter().filter(|seat| seat.1 == variable).map(|seat| seat.0).find(fits);
        let own = own.filter(|_| !(result.is_some() && is_lasting && self.problem.binding(variable).is_some()));
        if own.is_some() && !(result.is_some() && is_lasting) || !must {
            return own.filter(|_| !(result.is_some() && is_lasting));
        }
        let (busy, (owner, key)) =
            (barred | self.frame.unsaved, result.map_or((variable, position), |it| (it.variable, position + 1)));
        let pick = |more: Units| self.pick(owner, key, input.allowed, busy | occupied(&choice.seats) | more, None);
        let advised = own.filter(|&own| self.advice.register(owner, key) == Some(own));
        let free = advised
            .or_else(|| pick(if is_lasting { choice.doomed } else { Units::NONE }))
            .or_else(|| pick(Units::NONE));
        free.or(own)
            .or_else(|| Some(self.victim(variable, input.allowed, busy | choice.locked, &choice.seats, choice)?.1))
    }

    /// Finds registers that outlast the instruction for the variables that do, the soonest needed first.
    fn keep_survivors(&mut self, choice: &mut Choice) -> Option<()> {
        let (problem, position) = (self.problem, choice.line.position);
        let lost = choice.doomed | choice.frame_after.unsaved;
        let is_safe = |seats: &Seats, variable: Variable| {
            let lost = if problem.binding(variable).is_some() { choice.doomed } else { lost };
            seats.iter().any(|seat| seat.1 == variable && !seat.0.units().meets(lost))
        };
        let is_unmoved = choice.seats == self.seats;
        let endangered = self.seats.iter().filter(|seat| !is_unmoved || seat.0.units().meets(lost));
        let mut waiting: Vec<Variable> = endangered.map(|seat| seat.1).collect();
        if self.frame.base.is_some() && choice.frame_after.base.is_none() {
            waiting.extend(self.seen.iter().filter(|&&it| !problem.can_leave(it, choice.frame_after)));
        }
        waiting.retain(|&it| self.next[it.index()] != NEVER && !is_safe(&choice.seats, it));
        waiting.sort_unstable_by_key(|&it| (core::cmp::Reverse(self.dispensability(it, choice)), it));
        waiting.dedup();
        let (busy, mut seats) = (lost | self.frame.unsaved | choice.locked, core::mem::take(&mut choice.seats));
        while let Some(variable) = waiting.pop() {
            problem.binding(variable).is_none().then_some(())?;
            let own = self.dispensability(variable, choice);
            let free = self.pick(variable, position, Units::ALL, busy | occupied(&seats), None);
            let taken = || self.victim(variable, Units::ALL, busy, &seats, choice).filter(|it| it.0 > own.unwrap_or(0));
            match free.or_else(|| Some(taken()?.1)) {
                Some(register) => {
                    seats.retain(|seat| !seat.0.units().meets(register.units()));
                    seats.push((register, variable));
                }
                None => _ = own?,
            }
        }
        choice.seats = seats;
        Some(())
    }

    /// Gives what is in registers afterward, apart from the results.
    fn choose_results(&mut self, choice: &mut Choice) -> Option<Seats> {
        let (problem, line) = (self.problem, choice.line);
        let mut after = Seats::with_capacity(choice.seats.len() + line.results.len());
        // Only a move can leave a variable in two registers.
        let is_unmoved = choice.seats == self.seats;
        for &(register, variable) in &choice.seats {
            let is_bound = problem.binding(variable).is_some();
            let lost = choice.doomed | if is_bound { Units::NONE } else { choice.frame_after.unsaved };
            let is_home = problem.binding(variable).is_none_or(|home| home == register);
            if self.next[variable.index()] != NEVER
                && !register.units().meets(lost)
                && is_home
                && (is_unmoved || seat_of(&after, variable).is_none())
            {
                after.push((register, variable));
            }
        }
        let apart = line.inputs.iter().zip(&choice.inputs).filter(|it| it.0.is_apart).filter_map(|it| *it.1);
        let mut busy = choice.doomed | choice.frame_after.unsaved | apart.collect::<Units>();
        for (index, result) in line.results.iter().enumerate() {
            if choice.results[index].is_some() {
                continue;
            }
            let near = choice
                .inputs
                .first()
                .copied()
                .flatten()
                .filter(|_| matches!(problem.instruction(line.at).kind, Kind::Copy));
            let taken = busy | occupied(&after);
            let pick = |allowed: Units| self.pick(result.variable, line.position + 1, allowed, taken, near);
            let victim = |allowed: Units| Some(self.victim(result.variable, allowed, busy, &after, choice)?.1);
            let wanted = result.allowed & result.wanted;
            let register = pick(wanted)
                .or_else(|| pick(result.allowed))
                .or_else(|| victim(wanted))
                .or_else(|| victim(result.allowed))?;
            (choice.results[index], busy) = (Some(register), busy | register);
            if !taken.meets(register.units()) {
                continue;
            }
            for (_, displaced) in
                after.extract_if(.., |seat| seat.0.units().meets(register.units())).collect::<Vec<_>>()
            {
                match self.pick(
                    displaced,
                    line.position,
                    Units::ALL,
                    busy | self.frame.unsaved | occupied(&choice.seats),
                    None,
                ) {
                    Some(other) => {
                        [&mut after, &mut choice.seats].into_iter().for_each(|seats| seats.push((other, displaced)))
                    }
                    None => _ = self.dispensability(displaced, choice)?,
                }
            }
        }
        Some(after)
    }

    /// Writes the steps, and the stays that end and start here.
    fn commit(&mut self, choice: Choice<'_, 'w>, after: Seats) -> Option<()> {
        let (problem, line, before) = (self.problem, choice.line, core::mem::take(&mut self.seats));
        let (position, frequency, instruction) = (line.position, self.frequency(), problem.instruction(line.at));
        let (is_unmoved, mut kept) = (choice.seats == before, after.iter().peekable());
        let ends = |seat: &&(Register, Variable)| match is_unmoved {
            true => kept.next_if_eq(seat).is_none(),
            false => seat_of(&after, seat.1).is_none(),
        };
        for &(register, variable) in before.iter().filter(ends) {
            let is_evicted = self.next[variable.index()] != NEVER;
            self.dispensability(variable, &choice)?;
            self.is_dirty[variable.index()] &= !is_evicted;
            // The later it is stored, the sooner its slot can be another's.
            let site = self.frame.base.map(|_| (self.steps().len(), register));
            let stay = self.stay(variable);
            stay.site = site.or(stay.site);
            (stay.end, stay.is_evicted) = (position.max(stay.start + 1), is_evicted);
        }
        if !is_unmoved {
            shuffle(problem, &before, &choice.seats, self.frame.unsaved, self.steps())?;
            for (index, &seat) in choice.seats.iter().enumerate() {
                if seat_of(&before, seat.1).is_none() && choice.seats[..index].iter().all(|other| other.1 != seat.1) {
                    self.begin(seat, position, Arrival::Loaded);
                }
            }
        }
        let mut registers: Vec<Register> = instruction.operands().map(|operand| operand.register).collect();
        for (input, register) in line.inputs.iter().zip(&choice.inputs) {
            registers[input.operand] = (*register)?;
            let stay = self.stay(input.variable);
            (stay.end, stay.allowed) =
                (stay.end.max(position + 1 + u32::from(input.is_apart)), stay.allowed & input.allowed);
            stay.pins.extend(input.fixed.map(|register| (position, register)));
        }
        line.results
            .iter()
            .zip(&choice.results)
            .try_for_each(|(result, register)| register.map(|it| registers[result.operand] = it))?;
        match (&instruction.kind, &registers[..]) {
            (Kind::Copy, &[from, to]) => {
                self.steps()
                    .extend((from != to).then_some(Step::Move { to, from }).into_iter().chain([Step::Skip(line.at)]));
            }
            _ => self.steps().push(Step::Run(line.at, registers)),
        }
        let read: Vec<usize> = line.inputs.iter().map(|input| self.open[input.variable.index()]).collect();
        let frame_before = core::mem::replace(&mut self.frame, choice.frame_after);
        self.seats = after;
        let is_new_frame =
            frame_before.unsaved != self.frame.unsaved || frame_before.base.is_some() != self.frame.base.is_some();
        for seat in if is_new_frame && !instruction.ends_block() { self.seats.clone() } else { Seats::new() } {
            self.stay(seat.1).end = position + 1;
            let link = (self.open[seat.1.index()], self.begin(seat, position + 1, Arrival::Carried), frequency);
            self.walk.links.push(link);
        }
        for (index, result) in line.results.iter().enumerate() {
            let (seat, is_last) = ((choice.results[index]?, result.variable), instruction.ends_block());
            let written = self.begin(seat, position + 1, Arrival::Written);
            let stay = &mut self.walk.stays[written];
            (stay.allowed, stay.site) = (result.allowed, stay.site.filter(|_| !is_last));
            stay.pins.extend(result.fixed.map(|register| (position + 1, register)));
            for (number, input) in line.inputs.iter().enumerate() {
                match (input.tie == Some(index), input.variable == result.variable) {
                    (true, true) => self.walk.links.push((read[number], written, frequency)),
                    (true, false) if input.next != NEVER => self.walk.stays[written].start = position,
                    (is_tied, _) if is_tied || matches!(instruction.kind, Kind::Copy) => {
                        self.walk.wishes.push((read[number], written, frequency))
                    }
                    _ => self
                        .walk
                        .wishes
                        .extend((number == 0 && input.next == NEVER).then_some((read[0], written, SHORTER))),
                }
            }
            (self.next[result.variable.index()], self.is_dirty[result.variable.index()]) = (result.next, true);
            self.seen.push(result.variable);
            self.seats.extend((result.next != NEVER).then_some(seat));
        }
        let is_pinned = line.results.iter().any(|result| result.fixed.is_some());
        if (is_new_frame || is_pinned) && !instruction.ends_block() {
            self.follow_advice(position + 1)
        } else {
            Some(())
        }
    }
}
