//! New code as IR. A region stands inside a function, whose registers keep their places at its edges.
//!
//! The registers that the code around it needs are *frozen*: they are the `unsaved` ones of its frames. A name may be
//! written more than once here, as a loop's pointer is.

use alloc::{vec, vec::Vec};

use hashbrown::{HashMap, HashSet};
use lathe_assembler::Place;
use lathe_isa::{Access, Unit, Units};

use super::{Block, Body, Class, Frame, FrameId, Home, Instruction, Kind, Name, Operand};
use crate::{
    function::{self, BlockId, edit::Position},
    machine::{
        env::Env,
        op::{Op, Site},
    },
};

/// How many trips a loop is taken to make, when one value is weighed against another.
const TRIPS: f32 = 16.0;

/// When a block runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// Before the loop, where most instructions wait for the one before.
    #[default]
    Entry,
    Once,
    Trip,
    /// On each trip of a separate loop for the last elements.
    Tail,
    /// After the loop, where each instruction waits for a vector result.
    Drain,
}

/// Where a branch leaves a region for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The code that the region is a version of, which must find its registers as they were.
    Fallback,
    /// The code after that.
    Done,
}

/// What the IR's blocks do not say of a region's.
#[derive(Clone, Copy, Default)]
pub struct Extra {
    pub phase: Phase,
    /// The trips of an inner loop that it is in.
    pub times: f32,
    /// What its instructions take, before any move or spill.
    pub cycles: f32,
    pub exit: Option<Exit>,
}

#[derive(Clone)]
pub struct Region {
    pub body: Body,
    pub extras: Vec<Extra>,
    /// What [`Kind::Prelude`] stands for.
    pub prelude: Vec<Op>,
    /// The vectors whose idle lanes matter, so that a predicated move would spoil them.
    pub pinned: Vec<Name>,
    /// For a name that a frame gives to a register, the one that it had in the frame before.
    earlier: HashMap<Name, Name>,
    block: BlockId,
    frame: FrameId,
}

impl Region {
    /// An empty region that has these names already.
    pub fn new(env: &Env, homes: Vec<Home>) -> Self {
        let registers = env.convention.general | env.convention.vector;
        let mut body = Body { start: BlockId::ENTRY, homes, registers, ..Body::default() };
        body.blocks = vec![Block { frequency: 1.0, ..Block::default() }; 3];
        body.outline.blocks = vec![function::Block::default(); 3];
        body.outline[BlockId::ROOT].fan.push(BlockId::ENTRY);
        body.frames.push(Frame { site: Site::at(Place(0)), unsaved: registers, base: None });
        let extras = vec![Extra { times: 1.0, ..Extra::default() }; 3];
        let (prelude, pinned, earlier, frame) = Default::default();
        Self { body, extras, prelude, pinned, earlier, block: BlockId::ENTRY, frame }
    }

    /// How far the current block has come.
    pub fn mark(&self) -> (usize, f32) {
        (self.body[self.block].instructions.len(), self.extras[self.block.index()].cycles)
    }

    pub fn rewind(&mut self, (length, cycles): (usize, f32)) {
        self.body[self.block].instructions.truncate(length);
        self.extras[self.block.index()].cycles = cycles;
    }

    pub fn push(&mut self, instruction: Instruction, cycles: f32) {
        self.extras[self.block.index()].cycles += cycles;
        self.body[self.block].instructions.push(instruction);
    }

    /// Appends an instruction that may be neither dropped nor run again.
    pub fn anchor(&mut self, instruction: Instruction, cycles: f32) {
        self.push(Instruction { anchor: Some(self.frame), ..instruction }, cycles);
    }

    /// Starts a block that the last one falls into.
    pub fn start_block(&mut self, phase: Phase, times: f32) -> BlockId {
        let frequency = times * if phase == Phase::Trip { TRIPS } else { 1.0 };
        let block = Block { frame: self.frame, frequency, ..Block::default() };
        let id = self.body.add_block(block, Position::After(self.block));
        self.body.outline[core::mem::replace(&mut self.block, id)].next = Some(id);
        self.extras.push(Extra { phase, times, ..Extra::default() });
        id
    }

    /// Says where the last instruction of a block branches to.
    pub fn branch(&mut self, from: BlockId, to: BlockId) {
        self.body.outline[from].taken = Some(to);
        self.body[from].taken = if to <= from { 1.0 - 1.0 / TRIPS } else { 0.25 };
    }

    /// Says that the last instruction branches out of the region.
    pub fn leave(&mut self, exit: Exit) {
        let extra = &mut self.extras[self.block.index()];
        extra.exit = Some(exit);
        let Extra { phase, times, .. } = *extra;
        self.start_block(phase, times);
    }

    /// Appends an instruction from which on other registers are frozen, and slots exist or do not.
    pub fn change_frame(&mut self, instruction: Instruction, frozen: Units, has_slots: bool) {
        self.frame = FrameId(self.body.frames.len() as u32);
        self.body.frames.push(Frame {
            unsaved: frozen,
            base: has_slots.then_some((Unit(0), 0)),
            ..self.body.frames[0]
        });
        self.anchor(instruction, 0.0);
    }

    /// An operand that gives a new name to what a general register holds, and held as `earlier`.
    pub fn rename(&mut self, unit: Unit, earlier: Option<Name>) -> Operand {
        let name = self.body.name(Home { unit: Some(unit), is_bound: true, ..Home::of(Class::General) });
        self.earlier.extend(earlier.map(|earlier| (name, earlier)));
        Operand::fixed(name, unit, Access::Write)
    }

    /// The body, once it is known which registers are thawed while slots exist. A value may leave a thawed register.
    pub fn thawing(&self, borrowed: Units) -> Body {
        let (mut body, mut aliases) = (self.body.clone(), HashMap::new());
        body.frames.iter_mut().filter(|frame| frame.base.is_some()).for_each(|frame| frame.unsaved -= borrowed);
        let instructions = body.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        for given in instructions.filter(|it| matches!(it.kind, Kind::Given)) {
            let frozen = given.anchor.map_or(Units::NONE, |frame| body.frames[frame.0 as usize].unsaved);
            given.results.retain(|&Operand { name, register, .. }| {
                let earlier = self.earlier.get(&name).map(|earlier| *aliases.get(earlier).unwrap_or(earlier));
                let loose = earlier.filter(|earlier| !body.homes[earlier.index()].is_bound);
                let home = &mut body.homes[name.index()];
                home.is_bound = home.class == Class::Float || frozen.contains(register.first);
                aliases.extend(loose.map(|loose| (name, loose)));
                loose.is_none()
            });
        }
        body.rename_uses(|name| *aliases.get(&name).unwrap_or(&name));
        let mut read: HashSet<Name> = body.uses().collect();
        let is_idle = |it: &Instruction| matches!(it.kind, Kind::Copy) && !read.contains(&it.results[0].name);
        body.blocks.iter_mut().for_each(|block| block.instructions.retain(|it| !is_idle(it)));
        read = body.uses().collect();
        // A register that is named anew is read, so that the checker follows its value.
        let instructions = body.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        for given in instructions.rev().filter(|it| matches!(it.kind, Kind::Given)) {
            given.results.retain(|result| read.contains(&result.name));
            let earlier = |it: &Operand| Some(Operand::fixed(*self.earlier.get(&it.name)?, it.register, Access::Read));
            given.inputs = given.results.iter().filter_map(earlier).collect();
            read.extend(given.inputs.iter().map(|input| input.name));
        }
        body
    }
}
