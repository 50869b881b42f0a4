//! The register allocator.
//!
//! It joins copies and colours what is left. While some register finds no room, it first borrows registers that
//! only pass through the sequence, and then spills or recomputes the values that are least used for their length.
//! Values come and go by copies from and to physical registers, so their lives are split at the sequence's ends.

mod check;
mod colour;
mod ranges;
mod spill;

use alloc::{vec, vec::Vec};

use lathe_facts::{Memory, Origin};
use lathe_isa::{Operation, Register, Unit, Units};

use self::{colour::Colouring, ranges::Ranges};
use crate::{
    Reason,
    arch::Second,
    env::Env,
    function::{Op, frame::SaveArea},
    machine::sequence::{Bank, FrameUse, Instruction, Kind, Location, Sequence, Virtual},
};

/// The most times that a sequence is coloured. Each further one borrows a register, or spills all that found none.
const MAX_ROUNDS: usize = 48;
const SPILLED: Memory = Memory::Ordinary { alignment: 4, origin: Origin::Spill };

/// Where a target keeps values.
pub trait Storage: Sync {
    /// The groups of vector registers, in the order in which to use them.
    fn registers(&self, count: u8, align: u8) -> Vec<Register>;
    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op>;
    /// The size of a slot, if this kind of register can be spilled.
    fn slot_bytes(&self, env: &Env, bank: Bank) -> Option<u16>;
    /// Stores a register in a slot, or loads it, with its cycles. Slots may be among the `spare` registers.
    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, spare: Units) -> Option<(Op, u32)>;
    /// Saves general registers and the first callee-saved vector ones, and makes room for slots.
    fn save(&self, env: &Env, general: Units, vectors: u8, slot_bytes: u16, spare: Units) -> Option<Saves>;

    /// Moves general registers into `spare` ones, where nothing may be pushed.
    fn park(&self, _: &Env, _general: Units, _spare: Units) -> Option<Saves> {
        None
    }

    /// The callee-saved vector registers that can be saved, in the order in which they are.
    fn savable(&self) -> &'static [Register] {
        &[]
    }

    fn can_save(&self, _: &Env, _general: Unit) -> bool {
        true
    }
}

/// Instructions that put registers aside, each with what is then aside, and those that restore them.
#[derive(Default)]
pub struct Saves {
    pub push: Vec<(Op, SaveArea)>,
    pub pop: Vec<(Op, SaveArea)>,
}

/// What the allocator may do with the registers that are live throughout.
pub struct Permissions {
    /// These may be borrowed, the first first.
    pub borrowable: Vec<Unit>,
    /// These must be, because instructions write them by name.
    pub clobbered: Units,
    /// These may not be touched.
    pub untouchable: Units,
    /// These are neither live nor read.
    pub spare: Units,
    /// If the frame must not grow, the general registers that can be moved without a word to an unwinder.
    pub parkable: Option<Units>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Home {
    Register(Register),
    Slot(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Residence {
    Register,
    Either { is_recomputable: bool },
    Memory,
}

/// A sequence that has its registers.
pub struct Allocation {
    sequence: Sequence,
    homes: Vec<Option<Home>>,
    borrowed: Units,
    tracked: Units,
    /// For each instruction of the sequence, what it has become, and the cycles of that.
    pub code: Vec<(Vec<Op>, u32)>,
    /// All that is put aside.
    pub save_area: SaveArea,
}

impl Allocation {
    pub fn instructions(&self) -> impl Iterator<Item = (&Instruction, &(Vec<Op>, u32))> {
        self.sequence.instructions.iter().zip(&self.code)
    }

    pub fn save(&self) -> usize {
        self.sequence.save()
    }

    /// The instructions that give back what was borrowed.
    pub fn restoration(&self) -> &[Op] {
        self.instructions().find(|it| matches!(it.0.kind, Kind::Restore)).map_or(&[], |(_, (ops, _))| ops)
    }

    /// Whether the checker finds every value where it is read.
    pub fn is_faithful(&self) -> bool {
        check::is_faithful(&self.sequence, &self.homes, self.borrowed, self.tracked)
    }
}

pub fn allocate(
    env: &Env,
    storage: &dyn Storage,
    mut sequence: Sequence,
    may: &Permissions,
) -> Result<Allocation, Reason> {
    sequence.tidy();
    let tracked = env.convention.general | env.convention.vector;
    let mut allocator =
        Allocator { env, storage, sequence, residences: Vec::new(), general: may.clobbered, vectors: 0 };
    allocator.coalesce(&mut Ranges::of(&allocator.sequence, may.clobbered, tracked));
    let mut ranges = Ranges::of(&allocator.sequence, may.clobbered, tracked);
    allocator.find_residences(&ranges);
    for _ in 0..MAX_ROUNDS {
        let colouring = Colouring::of(&allocator.sequence, &ranges, &allocator.residences, allocator.borrowed());
        let mut pinned = colouring.losers.iter().filter(|&&loser| colouring.is_pinned(loser));
        let is_stuck = pinned.clone().next().is_some();
        let lacks_vectors = pinned.any(|&loser| allocator.sequence.class(loser).bank == Bank::Vector);
        let vectors = allocator.vectors;
        let Colouring { registers, losers, .. } = colouring;
        if losers.is_empty() {
            let mut homes: Vec<Option<Home>> =
                registers.into_iter().map(|register| register.map(Home::Register)).collect();
            let slot_bytes = allocator.assign_slots(&ranges, &mut homes).ok_or(Reason::Registers)?;
            return allocator.finish(homes, slot_bytes, may, tracked).ok_or(Reason::Registers);
        }
        let has_borrowed = allocator.borrow_for(&losers, &ranges, may);
        // No general register would help, nor another place for the checks, and a large loop has many to try.
        if lacks_vectors && allocator.vectors == vectors {
            return Err(Reason::VectorRegisters);
        }
        if !has_borrowed {
            if is_stuck {
                break;
            }
            allocator.spill(&losers);
        }
        ranges = Ranges::of(&allocator.sequence, allocator.borrowed(), tracked);
    }
    Err(Reason::Registers)
}

struct Allocator<'e, 'p, 'a> {
    env: &'e Env<'p, 'a>,
    storage: &'e dyn Storage,
    sequence: Sequence,
    residences: Vec<Residence>,
    /// The general registers that are borrowed, and how many vector ones.
    general: Units,
    vectors: u8,
}

impl Allocator<'_, '_, '_> {
    fn borrowed(&self) -> Units {
        self.general | self.storage.savable()[..self.vectors.into()].iter().map(|it| it.units()).collect::<Units>()
    }

    /// The positions at which slots exist.
    fn saved_span(&self) -> core::ops::Range<u32> {
        let restore = self.sequence.instructions.iter().take_while(|it| !matches!(it.kind, Kind::Restore)).count();
        2 * self.sequence.save() as u32..2 * restore as u32
    }

    fn find_residences(&mut self, ranges: &Ranges) {
        let (span, recomputations) = (self.saved_span(), self.recomputations());
        let residence = |(index, recomputation): (usize, &Option<usize>)| {
            let (live, bank) = (ranges.of_virtual(Virtual(index as u32)), self.sequence.classes[index].bank);
            let has_slot = span.contains(&live.start())
                && live.end() <= span.end
                && self.storage.slot_bytes(self.env, bank).is_some();
            // Between two neighbours, a stand-in would need the register just as long.
            if has_slot && live.length() > 2 {
                Residence::Either { is_recomputable: recomputation.is_some() }
            } else {
                Residence::Register
            }
        };
        self.residences = recomputations.iter().enumerate().map(residence).collect();
    }

    /// Borrows a register of each kind that some loser could use. Returns whether there was any.
    fn borrow_for(&mut self, losers: &[Virtual], ranges: &Ranges, may: &Permissions) -> bool {
        let (before, span) = (self.borrowed(), self.saved_span());
        let helped = losers.iter().filter(|&&loser| ranges.of_virtual(loser).end() > span.start);
        let classes = helped.map(|&loser| self.sequence.class(loser));
        let usable: Units = classes.clone().flat_map(|class| class.registers.iter()).map(|it| it.units()).collect();
        // Any other general register can make room by taking over from one that is usable.
        let left = may.borrowable.iter().filter(|&&unit| !self.general.contains(unit));
        let general =
            left.min_by_key(|&&unit| !usable.contains(unit)).filter(|_| usable.meets(self.env.convention.general));
        self.general |= general.into_iter().copied().collect::<Units>();
        let next = self.storage.savable().get(usize::from(self.vectors)).map(|it| it.units());
        self.vectors += u8::from(next.is_some_and(|next| usable.meets(next) && !may.untouchable.meets(next)));
        self.borrowed() != before
    }

    fn finish(
        self,
        homes: Vec<Option<Home>>,
        slot_bytes: u16,
        may: &Permissions,
        tracked: Units,
    ) -> Option<Allocation> {
        let used =
            homes.iter().filter_map(|home| if let Some(Home::Register(it)) = home { Some(it.units()) } else { None });
        let spare = may.spare - used.collect::<Units>();
        let can_park = may
            .parkable
            .is_some_and(|parkable| (self.general - parkable).is_empty() && (self.vectors, slot_bytes) == (0, 0));
        let parked = can_park.then(|| self.storage.park(self.env, self.general, spare)).flatten();
        let saves = parked.or_else(|| self.storage.save(self.env, self.general, self.vectors, slot_bytes, spare))?;
        let save_area = saves.push.last().map(|&(_, save_area)| save_area).unwrap_or_default();
        let (mut code, mut current) = (Vec::new(), SaveArea::default());
        for instruction in &self.sequence.instructions {
            let with_save_area = |(op, save_area): (Op, SaveArea)| op.with_save_area(save_area);
            code.push(match instruction.kind {
                Kind::Save => {
                    current = save_area;
                    let before =
                        [SaveArea::default()].into_iter().chain(saves.push.iter().map(|&(_, save_area)| save_area));
                    (
                        saves.push.iter().map(|&(op, _)| op).zip(before).map(with_save_area).collect(),
                        saves.push.len() as u32,
                    )
                }
                Kind::Restore => {
                    current = SaveArea::default();
                    (saves.pop.iter().copied().map(with_save_area).collect(), saves.pop.len() as u32)
                }
                Kind::Label(_) => (Vec::new(), 0),
                _ => match self.rewrite(instruction, &homes, current.bytes(self.env), spare)? {
                    Some((op, cost)) if current == SaveArea::default() => (vec![op], cost),
                    Some((op, cost)) => (vec![op.with_save_area(current)], cost),
                    None => (Vec::new(), 0),
                },
            });
        }
        Some(Allocation { borrowed: self.borrowed(), sequence: self.sequence, homes, tracked, code, save_area })
    }

    /// An instruction with its registers and its cycles, or nothing for a copy that has become needless.
    fn rewrite(
        &self,
        instruction: &Instruction,
        homes: &[Option<Home>],
        depth: u32,
        spare: Units,
    ) -> Option<Option<(Op, u32)>> {
        let (env, stack_pointer) = (self.env, self.env.convention.stack_pointer);
        let home = |index: usize| match instruction.operands[index].location {
            Location::Physical(register) => Some(Home::Register(register)),
            Location::Virtual(register) => homes[register.0 as usize],
        };
        let register = |index: usize| if let Home::Register(register) = home(index)? { Some(register) } else { None };
        let spilled =
            |(op, cost): (Op, u32)| (Op { memory: if op.accesses_memory() { SPILLED } else { op.memory }, ..op }, cost);
        Some(Some(match instruction.kind {
            Kind::Op { op, .. } if instruction.operands.is_empty() => (op, instruction.cost),
            Kind::Op { op, .. } => {
                let registers: Vec<Register> = (0..instruction.operands.len()).map(register).collect::<Option<_>>()?;
                let rename = |old: Register, _| {
                    let mut pairs = instruction.operands.iter().map(|operand| operand.placeholder).zip(&registers);
                    let found = pairs.find(|(placeholder, _)| placeholder.units().contains(old.first));
                    found.map_or(old, |(placeholder, new)| Register {
                        first: Unit(new.first.0 + old.first.0 - placeholder.first.0),
                        ..old
                    })
                };
                (env.rebuild(&op, op.guard(), &rename)?, instruction.cost)
            }
            Kind::Frame(usage, offset) => {
                let (unit, offset) = (register(0)?.first, offset + i64::from(depth));
                let op = match usage {
                    FrameUse::Address => {
                        env.backend.compute(env, Operation::Add, unit, stack_pointer, Second::Constant(offset))
                    }
                    FrameUse::Load { bytes, .. } => env.backend.load(env, unit, stack_pointer, offset, bytes),
                    FrameUse::Store { bytes } => env.backend.store(env, unit, stack_pointer, offset, bytes),
                };
                (op?, instruction.cost)
            }
            _ => match (home(0)?, home(1)?) {
                (to, from) if to == from => return Some(None),
                (Home::Register(to), Home::Register(from)) if env.convention.general.contains(to.first) => {
                    (env.backend.copy(env, to.first, from.first)?, 1)
                }
                (Home::Register(to), Home::Register(from)) => {
                    (self.storage.copy_vector(env, to, from)?, instruction.cost)
                }
                (Home::Register(to), Home::Slot(slot)) => spilled(self.storage.transfer(env, to, slot, false, spare)?),
                (Home::Slot(slot), Home::Register(from)) => {
                    spilled(self.storage.transfer(env, from, slot, true, spare)?)
                }
                (Home::Slot(_), Home::Slot(_)) => return None,
            },
        }))
    }
}
