//! A function's basic blocks, which of them are to be reached, and how far each is from those that have not been.

use alloc::{collections::VecDeque, vec, vec::Vec};
use core::ops::Range;

use hashbrown::HashSet;
use lathe_isa::{Flow, Role, Units};

use crate::code::Code;

pub const FAR: u32 = u32::MAX;

pub struct Block {
    pub ops: Range<usize>,
    /// Where its last instruction goes on to, and where it jumps to.
    pub next: Option<usize>,
    pub targets: Vec<usize>,
    pub is_goal: bool,
    /// The fewest edges from it to a goal that is still to be reached.
    pub distance: u32,
}

pub struct Blocks {
    pub all: Vec<Block>,
    first_op: usize,
    /// By instruction.
    owners: Vec<u32>,
}

impl Blocks {
    pub fn of(code: &Code, function: usize) -> Self {
        let ops = code.functions[function].clone();
        let own = |address| code.find(address).filter(|index| ops.contains(index));
        let target = |index: usize| {
            let op = &code.ops[index];
            op.decoded.label.filter(|_| matches!(op.effects.flow, Flow::Jump | Flow::Branch)).and_then(own)
        };
        let targets: HashSet<usize> = ops.clone().filter_map(target).collect();
        let (mut all, mut owners) = (Vec::<Block>::new(), Vec::new());
        for index in ops.clone() {
            let ends = |last: usize| {
                !matches!(code.ops[last].effects.flow, Flow::Next | Flow::Call) || code.ops[last].site.never_returns
            };
            match all.last_mut().filter(|_| !ends(index - 1) && !targets.contains(&index)) {
                Some(block) => block.ops.end = index + 1,
                None => {
                    all.push(Block { ops: index..index + 1, next: None, targets: vec![], is_goal: false, distance: 0 })
                }
            }
            owners.push(all.len() as u32 - 1);
        }
        let mut blocks = Self { all, first_op: ops.start, owners };
        for number in 0..blocks.all.len() {
            let last = blocks.all[number].ops.end - 1;
            let op = &code.ops[last];
            blocks.all[number].next = own(op.end()).filter(|_| op.may_continue()).and_then(|next| blocks.owner(next));
            blocks.all[number].targets = target(last).and_then(|it| blocks.owner(it)).into_iter().collect();
        }
        blocks.connect_tables(code);
        blocks
    }

    /// A jump through a table may go to any block that nothing else goes to.
    fn connect_tables(&mut self, code: &Code) {
        let entered: HashSet<usize> = self.all.iter().flat_map(Block::successors).collect();
        let first =
            |number: usize| code.ops[self.all[number].ops.clone()].iter().find(|op| op.effects.role != Role::Nop);
        let is_linkers = |number: usize| first(number).is_some_and(|op| op.site.is_scalar_path);
        let orphans: Vec<usize> =
            (1..self.all.len()).filter(|number| !entered.contains(number) && !is_linkers(*number)).collect();
        for block in &mut self.all {
            let last = &code.ops[block.ops.end - 1];
            if matches!(last.effects.flow, Flow::Table | Flow::Indirect) && last.site.reads.is_none_or(Units::is_empty)
            {
                block.targets.extend(&orphans);
            }
        }
    }

    pub fn owner(&self, op: usize) -> Option<usize> {
        self.owners.get(op.wrapping_sub(self.first_op)).map(|&number| number as usize)
    }

    /// A block's instructions, but for their labels and its padding.
    fn spelling(block: &Block, code: &Code) -> Vec<u32> {
        let ops = code.ops[block.ops.clone()].iter().filter(|op| op.effects.role != Role::Nop);
        let is_arm = code.decoder.target() == lathe_isa::Target::CortexM55;
        // The fields of a RISC-V `auipc` pair and of a POWER TOC access move with the code.
        let moves = |op: &crate::code::Op| !is_arm && (op.effects.pinned || op.effects.flow == Flow::Call);
        let mut is_second_half = false;
        ops.map(|op| {
            let is_moving = core::mem::replace(&mut is_second_half, moves(op) && op.effects.pinned) || moves(op);
            op.decoded.unlabelled & if is_moving { 0xfff } else { !0 }
        })
        .collect()
    }

    /// Makes goals of the blocks that can be entered and that `original` does not have. If there is no original, or
    /// it has them all, every block that can be entered is a goal.
    pub fn choose_goals(&mut self, code: &Code, original: Option<(&Self, &Code)>) {
        let known = original.iter().flat_map(|(blocks, code)| blocks.all.iter().map(|it| Self::spelling(it, code)));
        let known: HashSet<Vec<u32>> = known.collect();
        let entered = crate::constants::reachable(self, code);
        for (block, &is_entered) in self.all.iter_mut().zip(&entered) {
            let spelling = Self::spelling(block, code);
            block.is_goal = is_entered && !spelling.is_empty() && !known.contains(&spelling);
        }
        if original.is_some() && !self.all.iter().any(|block| block.is_goal) {
            self.choose_goals(code, None);
        }
    }

    /// Measures from the blocks that are `wanted`.
    pub fn measure(&mut self, wanted: impl Fn(&Block) -> bool) {
        let mut predecessors = vec![Vec::new(); self.all.len()];
        let mut work = VecDeque::new();
        for (number, block) in self.all.iter_mut().enumerate() {
            block.successors().for_each(|next| predecessors[next].push(number));
            block.distance = if wanted(block) { 0 } else { FAR };
            work.extend((block.distance == 0).then_some(number));
        }
        while let Some(number) = work.pop_front() {
            for &before in &predecessors[number] {
                if self.all[before].distance == FAR {
                    self.all[before].distance = self.all[number].distance + 1;
                    work.push_back(before);
                }
            }
        }
    }

    /// Whether some path goes from one instruction to another.
    pub fn leads_to(&self, from: usize, to: usize) -> bool {
        let (mut seen, mut work) = (vec![false; self.all.len()], Vec::from_iter(self.owner(from)));
        while let Some(number) = work.pop() {
            work.extend(self.all[number].successors().filter(|&next| !core::mem::replace(&mut seen[next], true)));
        }
        self.owner(to).is_some_and(|number| seen[number])
    }

    /// How far from a goal it leads if an instruction jumps, or does not.
    pub fn distance_after(&self, op: usize, jumps: bool) -> u32 {
        let Some(block) = self.owner(op).map(|number| &self.all[number]) else { return FAR };
        let distances = |numbers: &[usize]| numbers.iter().map(|&it| self.all[it].distance).min().unwrap_or(FAR);
        match () {
            () if op + 1 != block.ops.end => block.distance.saturating_add(2),
            () if jumps => distances(&block.targets),
            () => distances(block.next.as_slice()),
        }
    }
}

impl Block {
    fn successors(&self) -> impl Iterator<Item = usize> {
        self.next.into_iter().chain(self.targets.iter().copied())
    }
}
