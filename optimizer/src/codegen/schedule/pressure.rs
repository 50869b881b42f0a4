//! Orders code that has more values than registers, so that fewer are spilled.
//!
//! A few orders are made, and the one is kept for which an ideal allocator would spill least.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Guard, Unit};

use crate::{
    analysis::cfg::Cfg,
    ir::{Body, Class, Instruction, Name, live::Live},
};

/// Shorter stretches have little to gain.
const LEAST_LENGTH: usize = 12;

/// A stretch of a block between two anchors. Its general values are numbered from zero.
struct Stretch {
    /// For each instruction: those that must come before it and after it, and the values that it reads and writes.
    before: Vec<Vec<usize>>,
    after: Vec<Vec<usize>>,
    reads: Vec<Vec<usize>>,
    writes: Vec<Vec<usize>>,
    is_guarded: Vec<bool>,
    /// For each value: its readers, and whether it is needed after the stretch.
    readers: Vec<Vec<usize>>,
    is_kept: Vec<bool>,
    registers: usize,
}

pub fn run(body: &mut Body, cfg: &Cfg, registers: lathe_isa::Units) {
    let live = Live::of(body, cfg, |name| body.home(name).class == Class::General);
    for &id in &cfg.order {
        let mut instructions = core::mem::take(&mut body[id].instructions);
        let mut last_uses: HashMap<Name, usize> = HashMap::new();
        for (index, instruction) in instructions.iter().enumerate().filter(|_| instructions.len() >= LEAST_LENGTH) {
            last_uses.extend(instruction.inputs.iter().map(|input| (input.name, index)));
        }
        let is_fixed =
            |it: &Instruction| it.anchor.is_some() || it.ends_block() || it.op().is_some_and(|op| op.is_vector());
        let (mut start, mut frame) = (0, body[id].frame);
        for stretch in instructions.split_inclusive_mut(is_fixed) {
            let (length, anchor) =
                (stretch.len() - usize::from(stretch.last().is_some_and(is_fixed)), stretch[stretch.len() - 1].anchor);
            if length >= LEAST_LENGTH {
                let is_kept =
                    |name| live.leaves(id, name) || last_uses.get(&name).is_some_and(|&last| last >= start + length);
                let bound = live
                    .entering(id)
                    .iter()
                    .filter_map(|&name| body.home(name).binding())
                    .collect::<lathe_isa::Units>();
                let order = Stretch::of(
                    body,
                    &stretch[..length],
                    &is_kept,
                    (registers - body.frame(frame).unsaved - bound).len(),
                )
                .best_order();
                let ordered: Vec<Instruction> =
                    order.into_iter().flatten().map(|index| stretch[index].clone()).collect();
                stretch[..ordered.len()].clone_from_slice(&ordered);
            }
            (start, frame) = (start + stretch.len(), anchor.unwrap_or(frame));
        }
        body[id].instructions = instructions;
    }
}

/// The instructions that each must follow.
fn dependences(body: &Body, instructions: &[Instruction]) -> Vec<Vec<usize>> {
    let (mut sources, mut users) = (HashMap::<Name, usize>::new(), HashMap::<Unit, Vec<usize>>::new());
    let (mut last_store, mut loads) = (None, Vec::new());
    let earlier = |(index, instruction): (usize, &Instruction)| {
        let mut before: Vec<usize> =
            instruction.inputs.iter().filter_map(|input| sources.get(&input.name).copied()).collect();
        for unit in instruction.inputs.iter().filter_map(|input| body.home(input.name).binding()) {
            users.entry(unit).or_default().push(index);
        }
        for result in &instruction.results {
            sources.insert(result.name, index);
            before.extend(
                body.home(result.name).binding().and_then(|unit| users.insert(unit, vec![index])).into_iter().flatten(),
            );
        }
        if instruction.is_plain_load() && !instruction.is_pure() {
            before.extend(last_store);
            loads.push(index);
        } else if !instruction.is_pure() {
            before.extend(last_store.replace(index).into_iter().chain(loads.drain(..)));
        }
        before.retain(|&other| other != index);
        before.sort_unstable();
        before.dedup();
        before
    };
    instructions.iter().enumerate().map(earlier).collect()
}

impl Stretch {
    fn of(body: &Body, instructions: &[Instruction], is_kept: &dyn Fn(Name) -> bool, registers: usize) -> Self {
        let (mut numbers, mut kept) = (HashMap::new(), Vec::new());
        let mut list = |operands: &[crate::ir::Operand]| {
            let names = operands
                .iter()
                .map(|it| it.name)
                .filter(|&it| body.home(it).class == Class::General && !body.home(it).is_bound);
            let mut values: Vec<usize> = names
                .map(|name| *numbers.entry(name).or_insert_with(|| (kept.push(is_kept(name)), kept.len() - 1).1))
                .collect();
            values.sort_unstable();
            values.dedup();
            values
        };
        let (reads, writes): (Vec<_>, Vec<_>) =
            instructions.iter().map(|it| (list(&it.inputs), list(&it.results))).unzip();
        let (before, mut after, mut readers) =
            (dependences(body, instructions), vec![Vec::new(); reads.len()], vec![Vec::new(); kept.len()]);
        for index in 0..reads.len() {
            before[index].iter().for_each(|&earlier| after[earlier].push(index));
            reads[index].iter().for_each(|&value| readers[value].push(index));
        }
        let is_guarded = instructions.iter().map(|it| it.op().is_some_and(|op| op.guard() != Guard::Always)).collect();
        Self { before, after, reads, writes, is_guarded, readers, is_kept: kept, registers }
    }

    /// A better order than its own, if one is found.
    fn best_order(&self) -> Option<Vec<usize>> {
        let own: Vec<usize> = (0..self.reads.len()).collect();
        let (cost, spills) = self.traffic(&own);
        (spills > 0).then_some(())?;
        let lazy = self.on_demand(&own);
        let eager = self.finishing_early(&own);
        let orders = [self.finishing_early(&lazy), self.finishing_early(&self.on_demand(&eager)), lazy, eager];
        orders
            .into_iter()
            .map(|order| (self.traffic(&order).0, order))
            .filter(|it| it.0 < cost)
            .min_by_key(|it| it.0)
            .map(|it| it.1)
    }

    /// The loads, stores and IT instructions that an order takes under Belady's rule, and the evictions among those.
    fn traffic(&self, order: &[usize]) -> (usize, usize) {
        let mut uses: Vec<Vec<usize>> =
            self.is_kept.iter().map(|&is_kept| Vec::from_iter(is_kept.then_some(order.len()))).collect();
        for (position, &index) in order.iter().enumerate().rev() {
            self.reads[index].iter().for_each(|&value| uses[value].push(position));
        }
        let (mut held, mut cost, mut evictions) = (Vec::<(usize, bool)>::new(), 0, 0);
        for (position, &index) in order.iter().enumerate() {
            cost += usize::from(self.is_guarded[index] && (position == 0 || !self.is_guarded[order[position - 1]]));
            for (is_written, values) in [(false, &self.reads[index]), (true, &self.writes[index])] {
                for &value in values {
                    if held.iter().all(|it| it.0 != value) {
                        let farthest = (0..held.len())
                            .max_by_key(|&it| uses[held[it].0].last())
                            .filter(|_| held.len() >= self.registers);
                        let evicted = farthest.map(|farthest| held.swap_remove(farthest));
                        cost += usize::from(!is_written) + usize::from(evicted.is_some_and(|it| it.1));
                        evictions += usize::from(evicted.is_some());
                        held.push((value, is_written));
                    }
                }
                values.iter().filter(|_| !is_written).for_each(|&value| _ = uses[value].pop());
                held.retain(|it| !uses[it.0].is_empty());
            }
        }
        (cost, evictions)
    }

    /// Makes each value just before it is first needed. What is not only there to be read keeps its place in `base`.
    fn on_demand(&self, base: &[usize]) -> Vec<usize> {
        let (mut order, mut is_placed, mut places) = (Vec::new(), vec![false; base.len()], vec![0; base.len()]);
        base.iter().enumerate().for_each(|(place, &index)| places[index] = place);
        // An instruction that ends the lives of as many values as it starts gains nothing by waiting.
        let is_due = |&&index: &&usize| {
            let ends = |&&value: &&usize| {
                !self.is_kept[value] && self.readers[value].iter().all(|&reader| places[reader] <= places[index])
            };
            self.after[index].is_empty() || self.reads[index].iter().filter(ends).count() > self.writes[index].len()
        };
        for &root in base.iter().filter(is_due) {
            let mut stack = vec![root];
            while let Some(&index) = stack.last() {
                match self.before[index]
                    .iter()
                    .filter(|&&earlier| !is_placed[earlier])
                    .min_by_key(|&&earlier| places[earlier])
                {
                    Some(&earlier) => stack.push(earlier),
                    None => order.extend(stack.pop().filter(|_| !core::mem::replace(&mut is_placed[index], true))),
                }
            }
        }
        order
    }

    /// Follows `base`, but first makes whatever needs only values that have just been used, and frees as many.
    fn finishing_early(&self, base: &[usize]) -> Vec<usize> {
        let mut waiting: Vec<usize> = self.before.iter().map(Vec::len).collect();
        let mut unread: Vec<usize> = self
            .readers
            .iter()
            .zip(&self.is_kept)
            .map(|(readers, &is_kept)| readers.len() + usize::from(is_kept))
            .collect();
        let (mut order, mut is_placed, mut recent, mut rest) =
            (Vec::new(), vec![false; base.len()], Vec::<usize>::new(), base.iter());
        loop {
            let growth = |index: usize| {
                self.writes[index].len() as isize
                    - self.reads[index].iter().filter(|&&it| unread[it] == 1).count() as isize
            };
            let is_near = |index: usize, own: &[usize]| {
                self.reads[index].iter().all(|value| recent.contains(value) || own.contains(value))
            };
            // A value that only the next instruction reads is as good as none.
            let is_passing = |index: usize| match self.after[index][..] {
                [next] if waiting[next] == 1 && is_near(next, &self.writes[index]) => growth(index) + growth(next) <= 0,
                _ => false,
            };
            let touched: BTreeSet<usize> = recent
                .iter()
                .flat_map(|&value| &self.readers[value])
                .copied()
                .filter(|&it| !is_placed[it] && waiting[it] == 0)
                .collect();
            let free = touched
                .into_iter()
                .filter(|&it| is_near(it, &[]) && (growth(it) <= 0 || is_passing(it)))
                .min_by_key(|&it| growth(it));
            let Some(index) = free.or_else(|| rest.find(|&&index| !is_placed[index]).copied()) else { return order };
            is_placed[index] = true;
            order.push(index);
            self.after[index].iter().for_each(|&later| waiting[later] -= 1);
            self.reads[index].iter().for_each(|&value| unread[value] -= 1);
            recent.retain(|value| !self.reads[index].contains(value));
            recent.extend(self.reads[index].iter().chain(&self.writes[index]).filter(|&&value| unread[value] > 0));
            recent.drain(..recent.len().saturating_sub(self.registers));
        }
    }
}
