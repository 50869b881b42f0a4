//! The IR: a function in static single-assignment form.
//!
//! An instruction is a table row whose operands are names, so whatever the tables know can be lifted, and comes back
//! as it was. What it computes is its row's meaning, as a node of the value graph. Registers and spill slots are
//! gone, except that a name may be *bound* to a unit, as flags and the stack pointer are. No two names that are bound
//! to one unit are live together.

mod blocks;
pub mod copy;
pub mod frequency;
pub mod lift;
pub mod live;
pub mod meaning;
pub mod print;
pub mod region;

use alloc::{vec, vec::Vec};
use core::ops::{Index, IndexMut};

use lathe_facts::Memory;
use lathe_isa::{Access, Choice, Flow, Register, Unit, Units};

use crate::{
    function::{BlockId, Function},
    machine::{
        env::Env,
        op::{Notes, Op, Site},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

impl Name {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    General,
    Float,
    /// `count` neighbouring vector registers, from a multiple of `align`.
    Vector {
        count: u8,
        align: u8,
    },

    /// State that is never allocated, such as a flag.
    Special,
}

/// Where a name's value may be kept.
#[derive(Clone, Copy, Debug)]
pub struct Home {
    pub class: Class,
    /// Where the input had it, or would like it.
    pub unit: Option<Unit>,
    /// It must be there.
    pub is_bound: bool,
    /// The input kept it in a slot at some time.
    pub was_spilled: bool,
}

impl Home {
    pub const fn of(class: Class) -> Self {
        Self { class, unit: None, is_bound: false, was_spilled: false }
    }

    pub fn binding(self) -> Option<Unit> {
        self.unit.filter(|_| self.is_bound)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub name: Name,
    /// The register that stands for it in the instruction, and how the instruction's syntax uses that.
    pub register: Register,
    pub access: Access,
    /// The first units of the registers that it may be given, unless it must keep that one.
    pub choices: Option<Units>,
    /// For an input, the result that takes its register over.
    pub tie: Option<u8>,
    /// It is an input that may not share a register with a result.
    pub is_apart: bool,
}

impl Operand {
    pub fn fixed(name: Name, register: impl Into<Register>, access: Access) -> Self {
        Self { name, register: register.into(), access, choices: None, tie: None, is_apart: false }
    }

    /// One that may be in any register of its class.
    pub fn free(name: Name, access: Access) -> Self {
        Self { choices: Some(Units::ALL), ..Self::fixed(name, Unit(0), access) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Op(Op),
    Copy,
    /// Its results are what their registers hold when the code starts, or what no one has set.
    Given,
    /// In a region, a use of the function's frame. The offset is from the stack pointer before anything is saved.
    Frame(FrameUse, i64),
    /// The function's own instructions that a region runs first.
    Prelude,
    /// From here to [`Kind::Restore`], a region may borrow registers and spill.
    Save,
    /// Its inputs are the region's results.
    Restore,
}

/// An access is of so many bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUse {
    Address,
    Load(u8, Memory),
    /// To one of the compiler's spill slots.
    Store(u8),
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub kind: Kind,
    pub inputs: Vec<Operand>,
    pub results: Vec<Operand>,
    /// The registers that it destroys, apart from its results.
    pub clobbers: Units,
    /// What a linker or an unwinder expects just after a call.
    pub trailer: Option<lathe_isa::Instruction>,
    /// If nothing may move past it, the frame that it leaves.
    pub anchor: Option<FrameId>,
    /// Its number in the input, from one, which says where the notes of its block go.
    pub serial: u32,
}

impl Instruction {
    pub fn new(kind: Kind, inputs: Vec<Operand>, results: Vec<Operand>) -> Self {
        Self { kind, inputs, results, clobbers: Units::NONE, trailer: None, anchor: None, serial: 0 }
    }

    pub fn copy(to: Name, from: Name) -> Self {
        Self::new(Kind::Copy, vec![Operand::free(from, Access::Read)], vec![Operand::free(to, Access::Write)])
    }

    /// An instruction in which each register of `inputs` and `results` stands for a name. Its guard may leave the
    /// `merged` results as they were.
    pub fn of(env: &Env, op: Op, inputs: &[(Register, Name)], results: &[(Register, Name)], merged: Units) -> Self {
        let (choices, listed) = (env.isa.choices(op.instruction), env.listed(&op));
        // A register that is also part of a wider one, or of a list, cannot change alone.
        let is_alone = |register: Register| {
            let overlaps = |it: &Choice| it.register != register && it.register.units().meets(register.units());
            !listed.meets(register.units()) && !choices.iter().any(overlaps)
        };
        let named = |register: Register, not: Access| {
            choices.iter().filter(move |it| it.register == register && it.access != not && is_alone(register))
        };
        let mut made = Self::new(Kind::Op(op), Vec::new(), Vec::new());
        for &(register, name) in results {
            let fixed = Operand::fixed(name, register, Access::Write);
            let free = |it: &Choice| Operand { access: it.access, choices: Some(it.allowed), ..fixed };
            made.results.push(named(register, Access::Read).next().map_or(fixed, free));
        }
        for &(register, name) in inputs {
            let (fixed, first) = (Operand::fixed(name, register, Access::Read), made.inputs.len());
            let result = results.iter().position(|result| result.0 == register);
            for &Choice { access, allowed, is_apart, is_tied, .. } in named(register, Access::Write) {
                let tie = result.filter(|_| is_tied || access == Access::Modify).map(|index| index as u8);
                match made.inputs[first..].iter_mut().find(|known| known.access == access) {
                    Some(known) => {
                        known.choices = known.choices.map(|known| known & allowed);
                        (known.tie, known.is_apart) = (known.tie.or(tie), known.is_apart || is_apart);
                    }
                    None => made.inputs.push(Operand { access, choices: Some(allowed), tie, is_apart, ..fixed }),
                }
            }
            let is_untied = merged.meets(register.units()) && made.inputs[first..].iter().all(|it| it.tie.is_none());
            match result.filter(|_| is_untied).map(|index| (index as u8, made.results[index])) {
                Some((tie, kept)) if kept.choices.is_some() => {
                    made.inputs.push(Operand { name, tie: Some(tie), ..kept })
                }
                Some(_) => made.inputs.push(fixed),
                None => made.inputs.extend((made.inputs.len() == first).then_some(fixed)),
            }
        }
        made
    }

    pub fn op(&self) -> Option<&Op> {
        if let Kind::Op(op) = &self.kind { Some(op) } else { None }
    }

    pub fn op_mut(&mut self) -> Option<&mut Op> {
        if let Kind::Op(op) = &mut self.kind { Some(op) } else { None }
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> + Clone {
        self.inputs.iter().chain(&self.results)
    }

    pub fn ends_block(&self) -> bool {
        self.op().is_some_and(|op| op.effects.flow != Flow::Next && !op.is_call())
    }

    /// Whether its results depend on its inputs alone, and are all that it gives.
    pub fn is_pure(&self) -> bool {
        self.anchor.is_none() && self.op().is_none_or(|op| op.is_pure() && !op.is_vector())
    }

    /// Whether it only loads from ordinary memory.
    pub fn is_plain_load(&self) -> bool {
        let is_plain = |op: &Op| op.effects.loads && !op.effects.stores && op.memory.is_ordinary() && !op.is_vector();
        self.anchor.is_none() && !self.ends_block() && self.op().is_some_and(is_plain)
    }

    /// Whether it may go if nothing reads its results.
    pub fn is_removable(&self) -> bool {
        (self.is_pure() || self.is_plain_load()) && !self.op().is_some_and(|op| op.raises)
    }
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub result: Name,
    /// What it is on the way from each predecessor.
    pub inputs: Vec<(BlockId, Name)>,
}

impl Phi {
    pub fn from(&self, block: BlockId) -> Option<Name> {
        self.inputs.iter().find(|input| input.0 == block).map(|input| input.1)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameId(pub u32);

/// The state of the function's frame between two anchors.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// What an unwinder is told here.
    pub site: Site,
    /// The registers that are the caller's, and have not been saved.
    pub unsaved: Units,
    /// If the spill slots exist, the register by which they are reached, and where it points in the frame.
    pub base: Option<(Unit, i64)>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub instructions: Vec<Instruction>,
    pub frame: FrameId,
    /// How often it runs for each run of the function.
    pub frequency: f32,
    /// The share of those runs in which its branch is taken.
    pub taken: f32,
    /// The input's notes, each with the serial number of the instruction that it stood before.
    pub notes: Vec<(u32, Notes)>,
}

impl Block {
    /// Where an instruction goes that is to run last, before any branch.
    pub fn end(&self) -> usize {
        self.instructions.len() - usize::from(self.instructions.last().is_some_and(Instruction::ends_block))
    }

    pub fn frame_at(&self, index: usize) -> FrameId {
        self.instructions[..index].iter().rev().find_map(|instruction| instruction.anchor).unwrap_or(self.frame)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The first block that has instructions here.
    pub start: BlockId,
    /// The blocks' edges, layout and labels, without their instructions.
    pub outline: Function,
    pub blocks: Vec<Block>,
    pub homes: Vec<Home>,
    pub frames: Vec<Frame>,
    /// The words of the frame that are free for spills.
    pub slots: Vec<i64>,
    /// The registers that names may be given.
    pub registers: Units,
}

impl Body {
    pub fn name(&mut self, home: Home) -> Name {
        self.homes.push(home);
        Name(self.homes.len() as u32 - 1)
    }

    pub fn home(&self, name: Name) -> Home {
        self.homes[name.index()]
    }

    pub fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id.0 as usize]
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        self.outline.ids()
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// Each name that an instruction or a phi reads, as often as it does.
    pub fn uses(&self) -> impl Iterator<Item = Name> {
        let phis = self.blocks.iter().flat_map(|block| &block.phis).flat_map(|phi| &phi.inputs).map(|input| input.1);
        self.instructions().flat_map(|instruction| &instruction.inputs).map(|input| input.name).chain(phis)
    }

    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.homes.len()];
        self.uses().for_each(|name| counts[name.index()] += 1);
        counts
    }

    /// Makes every reader of a name read what `rename` gives for it.
    pub fn rename_uses(&mut self, mut rename: impl FnMut(Name) -> Name) {
        for block in &mut self.blocks {
            let inputs = block.instructions.iter_mut().flat_map(|it| &mut it.inputs).map(|input| &mut input.name);
            let phis = block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|input| &mut input.1);
            inputs.chain(phis).for_each(|name| *name = rename(*name));
        }
    }
}

impl Index<BlockId> for Body {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Body {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

/// Names that have been found equal, each set under one leader.
pub struct Leaders(Vec<u32>);

impl Leaders {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while let Some(&parent) = self.0.get(member as usize).filter(|&&parent| parent != member) {
            self.0[member as usize] = self.0[parent as usize];
            member = parent;
        }
        member
    }

    pub fn of(&mut self, name: Name) -> Name {
        Name(self.find(name.0))
    }

    /// Puts the set of `member` under the leader of `other`.
    pub fn join(&mut self, member: u32, other: u32) {
        let (member, leader) = (self.find(member), self.find(other));
        self.0.extend(self.0.len() as u32..=member.max(leader));
        self.0[member as usize] = leader;
    }
}
