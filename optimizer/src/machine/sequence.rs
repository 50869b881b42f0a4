//! Machine code on virtual registers: table rows whose operands have no registers yet.

use alloc::{rc::Rc, vec::Vec};

use lathe_isa::{Access, Guard, Register, Units};

use crate::{env::Env, function::Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Virtual(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Virtual(Virtual),
    Physical(Register),
}

impl From<Virtual> for Location {
    fn from(register: Virtual) -> Self {
        Self::Virtual(register)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    General,
    Vector,
}

/// The registers that a virtual one may be given, the preferred first.
#[derive(Clone, Debug)]
pub struct Class {
    pub bank: Bank,
    pub registers: Rc<[Register]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub location: Location,
    /// What it was called before allocation, unless the allocator made it.
    pub name: Option<Location>,
    /// The register that stands for it in the instruction.
    pub placeholder: Register,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Inner(u8),
    /// The code that the sequence is a version of, which must find its registers as they were. After
    /// [`Kind::Save`], the way there restores them.
    Fallback,
    /// The code after it.
    Exit,
}

/// A use of the function's own frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUse {
    Address,
    Load {
        bytes: u8,
        /// Nothing in the sequence stores there.
        is_constant: bool,
    },
    Store {
        bytes: u8,
    },
}

#[derive(Clone, Debug)]
pub enum Kind {
    Op {
        op: Op,
        /// The registers that it reads and writes other than through operands.
        implicit: [Units; 2],
        /// Its results may not share registers with its inputs.
        is_early_clobber: bool,
        target: Option<Label>,
    },
    /// Its first operand is given the second.
    Copy,
    /// The offset is from the stack pointer as it is without what [`Kind::Save`] pushes.
    Frame(FrameUse, i64),
    Label(u8),
    /// From here to [`Kind::Restore`], the allocator may borrow registers and spill.
    Save,
    Restore,
}

/// How often an instruction runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Entry,
    Once,
    Trip,
    /// On each trip of a separate loop for the last elements.
    Tail,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub kind: Kind,
    pub operands: Vec<Operand>,
    pub phase: Phase,
    /// The trips of an inner loop that it is in.
    pub times: u32,
    /// The cycles of one run.
    pub cost: u32,
}

impl Instruction {
    pub fn new(kind: Kind, operands: Vec<Operand>) -> Self {
        Self { kind, operands, phase: Phase::Entry, times: 1, cost: 1 }
    }

    pub fn copy(to: Location, from: Location) -> Self {
        Self::new(Kind::Copy, [Operand::written(to), Operand::read(from)].into())
    }

    pub fn physical(op: Op) -> Self {
        Self::new(Kind::Op { op, implicit: [op.reads, op.writes()], is_early_clobber: false, target: None }, Vec::new())
    }

    /// An instruction in which each placeholder stands for a location.
    pub fn of(env: &Env, op: Op, placeholders: &[(Location, Register)]) -> Self {
        let mut operands: Vec<Operand> = Vec::new();
        let mut named = Units::NONE;
        for (register, access) in env.registers(&op) {
            let Some(&(location, placeholder)) =
                placeholders.iter().find(|(_, it)| it.units().contains(register.first))
            else {
                named |= register;
                continue;
            };
            let is_partial = register != placeholder || op.guard() != Guard::Always;
            let (reads, writes) = (access != Access::Write || is_partial, access != Access::Read);
            match operands.iter_mut().find(|known| known.location == location) {
                Some(known) => (known.reads, known.writes) = (known.reads | reads, known.writes | writes),
                None => operands.push(Operand { location, name: Some(location), placeholder, reads, writes }),
            }
        }
        // A row cannot know the size of a register group, so it claims the largest.
        let stood_in: Units = placeholders.iter().map(|(_, placeholder)| placeholder.units()).collect();
        let unmeant = stood_in | (env.convention.vector - named);
        let implicit = [op.reads - unmeant, op.writes() - unmeant];
        Self::new(Kind::Op { op, implicit, is_early_clobber: false, target: None }, operands)
    }

    pub fn target(&self) -> Option<Label> {
        if let Kind::Op { target, .. } = self.kind { target } else { None }
    }

    pub fn branching_to(mut self, label: Label) -> Self {
        if let Kind::Op { target, .. } = &mut self.kind {
            *target = Some(label);
        }
        self
    }

    /// The virtual registers among its operands.
    pub fn virtuals(&self) -> impl Iterator<Item = (Virtual, &Operand)> {
        self.operands.iter().filter_map(|operand| match operand.location {
            Location::Virtual(register) => Some((register, operand)),
            Location::Physical(_) => None,
        })
    }
}

impl Operand {
    pub fn read(location: Location) -> Self {
        let placeholder = lathe_isa::Unit(0).into();
        Self { location, name: Some(location), placeholder, reads: true, writes: false }
    }

    pub fn written(location: Location) -> Self {
        Self { reads: false, writes: true, ..Self::read(location) }
    }
}

/// Instructions in the order of their addresses. Control leaves at their end, or by a branch to a [`Label`].
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub classes: Vec<Class>,
    pub instructions: Vec<Instruction>,
    /// What is live at [`Label::Fallback`].
    pub fallback: Units,
    /// What is live at [`Label::Exit`] and at the end.
    pub exit: Units,
}

impl Sequence {
    pub fn add(&mut self, class: Class) -> Virtual {
        self.classes.push(class);
        Virtual(self.classes.len() as u32 - 1)
    }

    pub fn class(&self, register: Virtual) -> &Class {
        &self.classes[register.0 as usize]
    }

    /// The index of [`Kind::Save`].
    pub fn save(&self) -> usize {
        self.instructions.iter().take_while(|instruction| !matches!(instruction.kind, Kind::Save)).count()
    }

    /// The physical registers whose values are copied into virtual ones.
    pub fn physical_sources(&self) -> Units {
        let operands =
            self.instructions.iter().flat_map(|instruction| &instruction.operands).filter(|operand| operand.reads);
        operands
            .filter_map(|it| if let Location::Physical(register) = it.location { Some(register.units()) } else { None })
            .collect()
    }

    /// Says that a register holds nothing before its first mention, and drops the copies and frame loads that nothing
    /// reads.
    pub fn tidy(&mut self) {
        let mut is_seen = alloc::vec![false; self.classes.len()];
        for operand in self.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands) {
            if let Location::Virtual(register) = operand.location {
                operand.reads &= core::mem::replace(&mut is_seen[register.0 as usize], true) || !operand.writes;
            }
        }
        let mut is_read = alloc::vec![false; self.classes.len()];
        let reads = self.instructions.iter().flat_map(Instruction::virtuals).filter(|(_, operand)| operand.reads);
        reads.for_each(|(register, _)| is_read[register.0 as usize] = true);
        self.instructions.retain(|instruction| {
            let is_idle = |(register, operand): (Virtual, &Operand)| operand.writes && !is_read[register.0 as usize];
            matches!(instruction.kind, Kind::Op { .. }) || !instruction.virtuals().any(is_idle)
        });
    }
}
