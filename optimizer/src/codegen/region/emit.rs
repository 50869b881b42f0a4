//! Turns a region and its allocation into blocks of instructions.

use alloc::{vec, vec::Vec};

use lathe_facts::Memory;
use lathe_isa::{Operation, Register, Role, Units};

use super::{Lender, Loan, Saves};
use crate::{
    codegen::{
        allocate::{Allocation, Step},
        lower::{rewrite, shuffle},
    },
    function::{At, BlockId},
    ir::{
        Body, FrameUse, Instruction, Kind,
        region::{Exit, Extra, Phase},
    },
    machine::{
        backend::Second,
        cost::VectorWork,
        op::{Op, SaveArea, Site},
    },
};

/// Where control goes from a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Block(usize),
    Leave(Exit),
    /// To the fallback, by way of [`Emitted::restoration`].
    Retreat,
    /// On from the region's end.
    End,
}

pub struct Block {
    pub ops: Vec<Op>,
    pub taken: Option<Target>,
    pub next: Target,
    pub extra: Extra,
}

/// A region that has its registers.
pub struct Emitted {
    pub blocks: Vec<Block>,
    /// All that is put aside, and the instructions that give it back.
    pub save_area: SaveArea,
    pub restoration: Vec<Op>,
    /// Its cycles, by the frequencies of its blocks.
    pub(super) weight: f32,
    /// Whether a further general or vector register might save work.
    pub(super) wants: [bool; 2],
}

struct Writer<'w, 'l, 'p, 'a> {
    lender: &'w Lender<'l, 'p, 'a>,
    body: &'w Body,
    saves: Saves,
    offsets: Vec<u16>,
    spare: Units,
    /// What is put aside now, and where the next instruction stands.
    current: Option<SaveArea>,
    sites: [Option<Site>; 2],
    wants: [bool; 2],
}

impl Lender<'_, '_, '_> {
    fn is_vector(&self, register: Register) -> bool {
        !self.env.convention.general.contains(register.first)
    }

    /// The offset of each slot, and then the size of all.
    fn lay_out_slots(&self, allocation: &Allocation) -> Option<Vec<u16>> {
        let mut sizes = Vec::new();
        for step in allocation.steps.iter().flatten() {
            if let Step::Load { to: register, slot } | Step::Store { from: register, slot } = *step {
                sizes.resize(sizes.len().max(slot as usize + 1), 0);
                sizes[slot as usize] = self.storage.slot_bytes(self.env, self.is_vector(register))?;
            }
        }
        let ends = sizes.iter().scan(0, |end, size| Some((*end += size, *end).1));
        Some([0].into_iter().chain(ends).collect())
    }

    pub(super) fn emit(
        &self,
        body: &Body,
        allocation: Allocation,
        loan: Loan,
        sites: [Option<Site>; 2],
    ) -> Option<Emitted> {
        let (env, offsets) = (self.env, self.lay_out_slots(&allocation)?);
        let used: Units = allocation.steps.iter().flatten().flat_map(Step::written).collect();
        let general = self.may.clobbered | (self.general(loan) & used);
        let (spare, slot_bytes) = (self.may.spare - used, *offsets.last()?);
        let can_park = self.may.parkable.is_some_and(|it| (general - it).is_empty() && (loan[1], slot_bytes) == (0, 0));
        let parked = can_park.then(|| self.storage.park(env, general, spare)).flatten();
        let saves = parked.or_else(|| self.storage.save(env, general, loan[1] as u8, slot_bytes, spare))?;
        let mut writer = Writer { lender: self, body, saves, offsets, spare, current: None, sites, wants: [false; 2] };
        let mut written = Vec::new();
        for id in body.outline.layout() {
            written.push((id, writer.block(id, &allocation.steps[id.index()])?));
        }
        let weight = written.iter().map(|(id, block)| body[*id].frequency * block.extra.cycles).sum();
        let (save_area, restoration) = (writer.save_area(), writer.restoration());
        Some(Emitted { blocks: link(body, written)?, save_area, restoration, weight, wants: writer.wants })
    }
}

/// Gives blocks their successors. What the allocator has put on a branch's way goes last, unless it is empty.
fn link(body: &Body, mut written: Vec<(BlockId, Block)>) -> Option<Vec<Block>> {
    let is_aside = |id: BlockId| {
        body.ids().any(|from| body.outline[from].taken == Some(id))
            && body[id].instructions.is_empty()
            && body.ids().all(|from| body.outline[from].next != Some(id))
    };
    written.retain(|(id, block)| !(is_aside(*id) && block.ops.is_empty()));
    written.sort_by_key(|(id, _)| is_aside(*id));
    let order: Vec<BlockId> = written.iter().map(|it| it.0).collect();
    let find = |id: BlockId| order.iter().position(|&it| it == id).map(Target::Block);
    for (id, block) in &mut written {
        let edges = &body.outline[*id];
        let is_hardware = block.ops.last().is_some_and(|op| matches!(op.role(), Role::LoopEnd { .. }));
        if let Some(taken) = edges.taken {
            // A hardware loop's end goes straight to its start.
            (!(is_hardware && is_aside(taken) && order.contains(&taken))).then_some(())?;
            block.taken = find(taken).or_else(|| find(body.outline[taken].next?));
        }
        block.next = edges.next.and_then(find).unwrap_or(Target::End);
    }
    Some(written.into_iter().map(|it| it.1).collect())
}

impl Writer<'_, '_, '_, '_> {
    fn save_area(&self) -> SaveArea {
        self.saves.push.last().map(|&(_, save_area)| save_area).unwrap_or_default()
    }

    fn sited(&self, op: Op) -> Op {
        op.at(self.sites[0].unwrap_or(op.site))
    }

    fn restoration(&self) -> Vec<Op> {
        self.saves.pop.iter().map(|&(op, save_area)| self.sited(op.with_save_area(save_area))).collect()
    }

    fn instruction(&self, at: At) -> &Instruction {
        &self.body[at.block].instructions[at.index as usize]
    }

    fn block(&mut self, id: BlockId, steps: &[Step]) -> Option<Block> {
        let (env, extras) = (self.lender.env, &self.lender.region.extras);
        // A block on an edge runs as the edge's source does, unless that leaves a loop.
        let ends = self.body.ids().filter(|&it| self.body.outline[it].successors().any(|to| to == id));
        let ends = ends.chain(self.body.outline[id].next).filter_map(|it| extras.get(it.index()));
        let between = ends.min_by_key(|it| (it.phase == Phase::Trip, it.times as u32));
        let mut extra =
            extras.get(id.index()).copied().or(between.map(|&it| Extra { cycles: 0.0, exit: None, ..it }))?;
        let (mut ops, mut start) = (Vec::new(), None);
        for (index, step) in steps.iter().enumerate() {
            let made = self.step(step)?;
            let is_vector = step.written().chain(step.stored()).any(|it| self.lender.is_vector(it));
            let is_added =
                !matches!(step, Step::Run(at, _) if !matches!(self.instruction(*at).kind, Kind::Save | Kind::Restore));
            let cycles = |op: &Op| match *step {
                Step::Move { to, .. } if is_vector => env.vector_cycles(VectorWork::Copy, to.count, 0),
                _ => env.cycles_in_loop(op),
            };
            extra.cycles += if is_added { made.iter().map(cycles).sum() } else { 0.0 };
            self.wants[usize::from(is_vector)] |= match step {
                Step::Run(..) | Step::Skip(_) => false,
                Step::Move { .. } if matches!(steps.get(index + 1), Some(Step::Skip(_))) => false,
                Step::Move { .. } | Step::Remake { .. } => extra.phase == Phase::Trip,
                _ => true,
            };
            match start.as_mut().filter(|_| is_added && is_vector) {
                // Tail predication begins at the loop's start.
                Some(start) => made.into_iter().for_each(|op| (_, *start) = (ops.insert(*start, op), *start + 1)),
                None => {
                    let starts = made.iter().any(|op| matches!(op.role(), Role::LoopStart { tail_bits: Some(_) }));
                    start = start.or(starts.then_some(ops.len()));
                    ops.extend(made);
                }
            }
        }
        let is_retreat = extra.exit == Some(Exit::Fallback) && self.current.is_some();
        let taken = extra.exit.map(|exit| if is_retreat { Target::Retreat } else { Target::Leave(exit) });
        Some(Block { ops, taken, next: Target::End, extra })
    }

    fn step(&mut self, step: &Step) -> Option<Vec<Op>> {
        let (env, storage) = (self.lender.env, self.lender.storage);
        let spill = |register, slot: u32, is_store| {
            let op = storage.transfer(env, register, self.offsets[slot as usize], is_store, self.spare)?;
            Some(vec![Op { memory: if op.accesses_memory() { Memory::SPILL } else { op.memory }, ..op }])
        };
        let ops = match *step {
            Step::Run(at, ref registers) => match self.instruction(at).kind {
                Kind::Op(op) => vec![rewrite(env, self.instruction(at), &op, registers)?],
                Kind::Frame(usage, offset) => vec![self.use_frame(usage, offset, registers[0])?],
                Kind::Prelude => return Some(self.lender.region.prelude.clone()),
                Kind::Save => {
                    (self.current, self.sites[0]) = (Some(self.save_area()), self.sites[1]);
                    let before = [SaveArea::default()].into_iter().chain(self.saves.push.iter().map(|it| it.1));
                    return Some(
                        self.saves
                            .push
                            .iter()
                            .zip(before)
                            .map(|(it, area)| self.sited(it.0.with_save_area(area)))
                            .collect(),
                    );
                }
                Kind::Restore => {
                    self.current = None;
                    return Some(self.restoration());
                }
                Kind::Copy | Kind::Given => Vec::new(),
            },
            Step::Remake { to, at } if let Kind::Frame(usage, offset) = self.instruction(at).kind => {
                vec![self.use_frame(usage, offset, to)?]
            }
            Step::Move { to, from } if self.lender.is_vector(to) => vec![storage.copy_vector(env, to, from)?],
            Step::Load { to, slot } => spill(to, slot, false)?,
            Step::Store { slot, from } => spill(from, slot, true)?,
            _ => shuffle(env, self.body, step)?,
        };
        Some(ops.into_iter().map(|op| self.sited(op.with_save_area(self.current.unwrap_or_default()))).collect())
    }

    fn use_frame(&self, usage: FrameUse, offset: i64, register: Register) -> Option<Op> {
        let (env, unit) = (self.lender.env, register.first);
        let (base, offset) =
            (env.convention.stack_pointer, offset + i64::from(self.current.unwrap_or_default().bytes(env)));
        match usage {
            FrameUse::Address => env.backend.compute(env, Operation::Add, unit, base, Second::Constant(offset)),
            FrameUse::Load(bytes, memory) => Some(Op { memory, ..env.backend.load(env, unit, base, offset, bytes)? }),
            FrameUse::Store(bytes) => {
                Some(Op { memory: Memory::SPILL, ..env.backend.store(env, unit, base, offset, bytes)? })
            }
        }
    }
}
