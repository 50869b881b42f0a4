//! The code as the allocator sees it: what each instruction asks of which variables, and when each is needed next.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use lathe_isa::{Register, Units};

use super::{
    Bank,
    variables::{Variable, Variables},
};
use crate::{
    Reason,
    analysis::{
        cfg::Cfg,
        loops::{LoopId, Loops},
    },
    function::{At, BlockId},
    ir::{
        Body, Class, Frame, Home, Instruction, Kind, Operand,
        live::{Event, Live},
    },
};

/// The distance to the next use of a dead variable.
pub const NEVER: u32 = u32::MAX;
/// A block that runs less than this share of a loop's trips has no say in what the loop keeps in registers.
const WARM: f32 = 0.25;

/// One operand.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub variable: Variable,
    /// The position of the variable's next use.
    pub next: u32,
    /// The first units of the registers that will do.
    pub allowed: Units,
    /// For a result, those that would also do for its first reader in the block.
    pub wanted: Units,
    pub fixed: Option<Register>,
    /// For an input, the number among the line's results of the one that takes its register over.
    pub tie: Option<usize>,
    pub is_apart: bool,
    /// Its number among the instruction's operands.
    pub operand: usize,
}

pub struct Line {
    pub at: At,
    /// It reads here, and writes at the next position.
    pub position: u32,
    pub inputs: Vec<Mention>,
    pub results: Vec<Mention>,
    /// It copies a variable to itself.
    pub is_idle: bool,
}

pub struct Problem<'p> {
    pub body: &'p Body,
    pub cfg: &'p Cfg,
    pub loops: &'p Loops,
    pub banks: &'p [Bank],
    /// For each name, the number of its bank.
    banks_by_name: Vec<usize>,
    bindings: Vec<Option<Register>>,
    /// For each bank, the first units of its registers.
    firsts: Vec<Units>,
    pub variables: Variables,
    pub lines: Vec<Vec<Line>>,
    /// Each block's positions. The first and the last are no instruction's.
    pub spans: Vec<Range<u32>>,
    /// The variables that are live on entry to each block, each with the distance to its next use.
    pub entering: Vec<Vec<(Variable, u32)>>,
    /// The most registers that each block needs: general ones, and others.
    pressures: Vec<[i32; 2]>,
    /// The units of those two files.
    pub files: [Units; 2],
}

/// What leaving a loop adds to a distance.
pub fn exit_distance(loops: &Loops, id: LoopId) -> u32 {
    1 << (14 + 3 * loops[id].height.min(4))
}

impl<'p> Problem<'p> {
    pub fn of(body: &'p Body, cfg: &'p Cfg, loops: &'p Loops, banks: &'p [Bank]) -> Result<Self, Reason> {
        let (variables, count) = (Variables::of(body, cfg)?, body.blocks.len());
        let mut files = [Units::NONE; 2];
        for bank in banks {
            files[usize::from(bank.class != Class::General)] |= bank.registers.iter().copied().collect::<Units>();
        }
        let (lines, spans, entering, pressures) =
            ((0..count).map(|_| Vec::new()).collect(), vec![0..0; count], vec![Vec::new(); count], vec![[0; 2]; count]);
        let bank = |home: &Home| banks.iter().position(|bank| bank.class == home.class).unwrap_or(0);
        let firsts = banks.iter().map(|bank| bank.registers.iter().map(|it| it.first).collect()).collect();
        let banks_by_name: Vec<usize> = body.homes.iter().map(bank).collect();
        let binding =
            |(home, &bank): (&Home, &usize)| Some(Register { first: home.binding()?, count: banks[bank].size() });
        let bindings = body.homes.iter().zip(&banks_by_name).map(binding).collect();
        let mut problem = Self {
            body,
            cfg,
            loops,
            banks,
            banks_by_name,
            bindings,
            firsts,
            variables,
            lines,
            spans,
            entering,
            pressures,
            files,
        };
        let mut start = 0;
        for &id in &cfg.order {
            let line = |(index, it)| problem.line(id.at(index), it, start + 1 + 2 * index as u32);
            problem.lines[id.index()] = body[id].instructions.iter().enumerate().map(line).collect();
            problem.spans[id.index()] = start..start + 2 * body[id].instructions.len() as u32 + 2;
            start = problem.spans[id.index()].end;
        }
        problem.measure_distances();
        Ok(problem)
    }

    pub fn bank(&self, variable: Variable) -> &'p Bank {
        &self.banks[self.banks_by_name[variable.index()]]
    }

    /// The first units of a variable's registers that lie outside `busy`.
    pub fn free_registers(&self, variable: Variable, busy: Units) -> Units {
        match self.size(variable) {
            1 => self.firsts[self.banks_by_name[variable.index()]] - busy,
            _ => self.bank(variable).registers.iter().filter(|it| !it.units().meets(busy)).map(|it| it.first).collect(),
        }
    }

    pub fn file(&self, variable: Variable) -> usize {
        usize::from(self.body.home(variable).class != Class::General)
    }

    pub fn size(&self, variable: Variable) -> u8 {
        self.bank(variable).size()
    }

    pub fn binding(&self, variable: Variable) -> Option<Register> {
        self.bindings[variable.index()]
    }

    /// Whether a variable can be out of registers under a frame.
    pub fn can_leave(&self, variable: Variable, frame: &Frame) -> bool {
        let has_slot = frame.base.is_some() && self.bank(variable).slots > 0 && !self.body.home(variable).is_bound;
        has_slot && self.variables.may_spill[variable.index()] || self.variables.makers[variable.index()].is_some()
    }

    pub fn instruction(&self, at: At) -> &'p Instruction {
        &self.body[at.block].instructions[at.index as usize]
    }

    /// The most registers of a file that a loop's usual trips need.
    pub fn pressure(&self, id: LoopId, file: usize) -> i32 {
        let least = WARM * self.body[self.loops[id].header].frequency;
        let warm = self.loops.blocks(id).iter().filter(|&&block| self.body[block].frequency >= least);
        warm.map(|block| self.pressures[block.index()][file]).max().unwrap_or(0)
    }

    fn line(&self, at: At, instruction: &Instruction, position: u32) -> Line {
        let mention = |(operand, it): (usize, &Operand)| {
            let variable = self.variables.of[it.name.index()]?;
            let is_result = operand >= instruction.inputs.len();
            let fixed = it.choices.is_none().then_some(it.register).or(self.binding(variable).filter(|_| is_result));
            Some(Mention {
                variable,
                next: NEVER,
                allowed: it.choices.unwrap_or(Units::ALL),
                wanted: Units::ALL,
                fixed,
                tie: None,
                is_apart: it.is_apart,
                operand,
            })
        };
        let mut inputs: Vec<Mention> = instruction.operands().enumerate().filter_map(mention).collect();
        let results = inputs.split_off(inputs.partition_point(|it| it.operand < instruction.inputs.len()));
        for input in &mut inputs {
            let tied = instruction.inputs[input.operand].tie.map(|tie| instruction.inputs.len() + usize::from(tie));
            input.tie = results.iter().position(|result| Some(result.operand) == tied);
            if let Some(result) = input.tie.map(|tie| results[tie]) {
                (input.allowed, input.fixed) = (input.allowed & result.allowed, input.fixed.or(result.fixed));
            }
        }
        let is_idle = matches!((&instruction.kind, &inputs[..], &results[..]), (Kind::Copy, [from], [to]) if from.variable == to.variable);
        if is_idle {
            Line { at, position, inputs: Vec::new(), results: Vec::new(), is_idle }
        } else {
            Line { at, position, inputs, results, is_idle }
        }
    }

    /// What an edge adds to a distance. A use after a loop, or on a rare path, is far.
    fn detour(&self, from: BlockId, to: BlockId) -> u32 {
        let around = core::iter::successors(self.loops.innermost(from), |&id| self.loops[id].parent);
        let left = around.take_while(|&id| !self.loops.contains(id, to)).last();
        let odds = self.body[from].frequency / self.body.flow(from, to).max(1e-6);
        left.map_or((16.0 * (odds - 1.0)).clamp(0.0, 1000.0) as u32, |id| exit_distance(self.loops, id))
    }

    /// Sets `next` to the position of each variable's first use after a block, and lists those variables.
    fn leaving(&self, id: BlockId, next: &mut [u32]) -> Vec<Variable> {
        let mut live = Vec::new();
        for to in self.body.outline[id].successors() {
            let start = self.spans[id.index()].end + self.detour(id, to);
            for &(variable, distance) in &self.entering[to.index()] {
                let known = &mut next[variable.index()];
                live.extend((*known == NEVER).then_some(variable));
                *known = (*known).min(start.saturating_add(distance).min(NEVER - 1));
            }
        }
        live
    }

    fn measure_distances(&mut self) {
        let (cfg, count) = (self.cfg, self.body.homes.len());
        let (mut events, mut written) = (Vec::new(), vec![BlockId::ROOT; count]);
        // The first use in each block of the variables that come into it.
        let mut firsts: Vec<Vec<(Variable, u32)>> = vec![Vec::new(); self.lines.len()];
        for &id in &cfg.order {
            for line in &self.lines[id.index()] {
                for input in
                    line.inputs.iter().filter(|it| core::mem::replace(&mut written[it.variable.index()], id) != id)
                {
                    events.push((input.variable, Event::Reads, id));
                    firsts[id.index()].push((input.variable, line.position));
                }
                for result in &line.results {
                    written[result.variable.index()] = id;
                    events.push((result.variable, Event::Writes, id));
                }
            }
        }
        let live = Live::from_events(cfg, self.lines.len(), events);
        self.entering =
            self.body.ids().map(|id| live.entering(id).iter().map(|&it| (it, NEVER - 1)).collect()).collect();
        let mut next = vec![NEVER; count];
        cfg.solve_backward(|id| {
            let (touched, start, mut has_changed) = (self.leaving(id, &mut next), self.spans[id.index()].start, false);
            firsts[id.index()].iter().for_each(|&(variable, position)| next[variable.index()] = position);
            for (variable, distance) in &mut self.entering[id.index()] {
                let found =
                    if next[variable.index()] == NEVER - 1 { NEVER - 1 } else { next[variable.index()] - start };
                has_changed |= found < core::mem::replace(distance, found.min(*distance));
            }
            touched.iter().chain(firsts[id.index()].iter().map(|it| &it.0)).for_each(|it| next[it.index()] = NEVER);
            has_changed
        });
        cfg.order.iter().for_each(|&id| self.annotate(id, &mut next));
    }

    /// Tells each mention of its variable's next use, and finds the block's pressure.
    fn annotate(&mut self, id: BlockId, next: &mut [u32]) {
        let mut live = [0; 2];
        self.leaving(id, next).into_iter().for_each(|it| live[self.file(it)] += i32::from(self.size(it)));
        let (mut lines, mut most) = (core::mem::take(&mut self.lines[id.index()]), live);
        let mut narrow: Vec<(Variable, Units)> = Vec::new();
        let mut take = |variable: Variable, wanted: Option<Units>| {
            let known = narrow.iter().position(|it| it.0 == variable).map(|index| narrow.swap_remove(index).1);
            narrow.extend(
                wanted.filter(|it| 3 * (*it & self.files[0]).len() < 2 * self.files[0].len()).map(|it| (variable, it)),
            );
            known.unwrap_or(Units::ALL)
        };
        for line in lines.iter_mut().rev() {
            line.results.iter_mut().for_each(|result| result.wanted = take(result.variable, None));
            let general = line.inputs.iter().filter(|input| self.file(input.variable) == 0);
            general.for_each(|input| _ = take(input.variable, Some(input.allowed)));
            for result in &mut line.results {
                result.next = core::mem::replace(&mut next[result.variable.index()], NEVER);
                live[self.file(result.variable)] -=
                    if result.next == NEVER { 0 } else { self.size(result.variable).into() };
            }
            let clobbers = self.instruction(line.at).clobbers;
            most = [0, 1].map(|file| most[file].max(live[file] + (clobbers & self.files[file]).len() as i32));
            line.inputs.iter_mut().for_each(|input| input.next = next[input.variable.index()]);
            for input in &line.inputs {
                let was_dead = core::mem::replace(&mut next[input.variable.index()], line.position) == NEVER;
                live[self.file(input.variable)] += if was_dead { self.size(input.variable).into() } else { 0 };
            }
            most = [0, 1].map(|file| most[file].max(live[file]));
        }
        self.entering[id.index()].iter().for_each(|it| next[it.0.index()] = NEVER);
        (self.lines[id.index()], self.pressures[id.index()]) = (lines, most);
    }
}
