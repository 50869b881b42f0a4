//! Gives a region its registers. Where the free ones are too few, it first borrows some that only pass through, and
//! then spills.

mod emit;

use alloc::{vec, vec::Vec};

pub use emit::{Emitted, Target};
use hashbrown::HashSet;
use lathe_isa::{Register, Unit, Units};

use super::allocate::{Bank, allocate, keeps_unsaved};
use crate::{
    Reason,
    analysis::cfg::Cfg,
    ir::{Body, Class, Name, live::Live, region::Region},
    machine::{
        env::Env,
        op::{Op, SaveArea, Site},
    },
};

/// The most times that a region is allocated, each with a further register.
const MAX_ATTEMPTS: usize = 5;
const MAX_SLOTS: usize = 128;

/// Where a target keeps values.
pub trait Storage: Sync {
    /// The groups of vector registers, in the order in which to use them.
    fn registers(&self, count: u8, align: u8) -> Vec<Register>;
    /// A register's name, or with a `part`, that of a piece of it or its other name.
    fn spell(&self, env: &Env, register: Register, part: u8) -> alloc::string::String;
    fn copy_vector(&self, env: &Env, to: Register, from: Register) -> Option<Op>;
    /// The size of a slot, if this kind of register can be spilled.
    fn slot_bytes(&self, env: &Env, is_vector: bool) -> Option<u16>;
    /// Stores a register in a slot, or loads it. Slots may be among the `spare` registers.
    fn transfer(&self, env: &Env, register: Register, slot: u16, is_store: bool, spare: Units) -> Option<Op>;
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

/// What a region may do with the registers that are live throughout.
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

/// How many of the general and of the vector registers that can be borrowed are.
type Loan = [usize; 2];

pub struct Lender<'l, 'p, 'a> {
    pub env: &'l Env<'p, 'a>,
    pub storage: &'static dyn Storage,
    pub region: &'l Region,
    pub may: &'l Permissions,
}

/// The general registers that can be allocated, those with short encodings first.
pub fn general_registers(env: &Env) -> impl Iterator<Item = Register> + use<> {
    let (usable, compact) = (env.convention.general - env.backend.awkward(), env.backend.compact());
    (usable & compact).iter().chain((usable - compact).iter()).map(Register::from)
}

impl Lender<'_, '_, '_> {
    fn most(&self) -> Loan {
        let savable = self.storage.savable().iter().take_while(|it| !it.units().meets(self.may.untouchable));
        [self.may.borrowable.len(), savable.count()]
    }

    fn general(&self, [count, _]: Loan) -> Units {
        self.may.clobbered | self.may.borrowable[..count].iter().copied().collect::<Units>()
    }

    fn borrowed(&self, loan: Loan) -> Units {
        self.general(loan) | self.storage.savable()[..loan[1]].iter().copied().collect::<Units>()
    }

    /// How many general and vector registers are lacking where most are in use, if only what must be is borrowed.
    fn shortage(&self) -> [usize; 2] {
        let (body, vectors) = (self.region.thawing(self.may.clobbered), self.storage.registers(1, 1));
        let (cfg, general) = (Cfg::of(&body.outline), general_registers(self.env).collect::<Units>());
        let (live, mut most) = (Live::of(&body, &cfg, |_| true), [0; 2]);
        for &id in &cfg.order {
            let frame = body.frame(body[id].frame_at(body[id].instructions.len()));
            let free = vectors.iter().filter(|it| !it.units().meets(frame.unsaved)).count();
            let size = |name: Name| match body.home(name) {
                home if home.binding().is_some_and(|unit| frame.unsaved.contains(unit)) => [0, 0],
                home if let Class::Vector { count, .. } = home.class => [0, usize::from(count / vectors[0].count)],
                home => [usize::from(home.class == Class::General), 0],
            };
            let (mut held, mut used) = (HashSet::new(), [0; 2]);
            let mut note = |name: Name, is_held: bool| {
                if if is_held { held.insert(name) } else { held.remove(&name) } {
                    used = [0, 1].map(|it| if is_held { used[it] + size(name)[it] } else { used[it] - size(name)[it] });
                }
                let lacking = [used[0].saturating_sub((general - frame.unsaved).len()), used[1].saturating_sub(free)];
                most = [0, 1].map(|file| most[file].max(lacking[file]));
            };
            live.leaving(id).iter().filter(|_| frame.base.is_some()).for_each(|&name| note(name, true));
            for instruction in body[id].instructions.iter().rev().filter(|_| frame.base.is_some()) {
                [true, false].into_iter().for_each(|is| instruction.results.iter().for_each(|it| note(it.name, is)));
                instruction.inputs.iter().for_each(|input| note(input.name, true));
            }
        }
        most
    }

    /// What the pressure alone shows must be borrowed, and how many general and vector values must then be spilled.
    pub fn forecast(&self) -> Result<(Loan, [usize; 2]), Reason> {
        let (shortage, most) = (self.shortage(), self.most());
        let spills = [0, 1].map(|file| shortage[file].saturating_sub(most[file]));
        if spills[1] > 0 && self.storage.slot_bytes(self.env, true).is_none() {
            return Err(Reason::VectorRegisters);
        }
        Ok(([0, 1].map(|file| shortage[file].min(most[file])), spills))
    }

    /// The cheapest code that is found. New instructions get the first of `sites` until registers are saved.
    pub fn allocate(&self, sites: [Option<Site>; 2]) -> Result<Emitted, Reason> {
        let ((mut loan, _), most, mut best) = (self.forecast()?, self.most(), None::<Emitted>);
        let rank = |it: &Emitted| (self.may.parkable.is_some() && it.save_area != SaveArea::default(), it.weight);
        for _ in 0..MAX_ATTEMPTS {
            let wants = match self.attempt(loan, sites) {
                Err(Reason::Unverified) => return Err(Reason::Unverified),
                Err(_) => [true; 2],
                Ok(emitted) => {
                    let wants = emitted.wants;
                    best = best.filter(|best| rank(best) <= rank(&emitted)).or(Some(emitted));
                    wants
                }
            };
            let next = [0, 1].map(|file| most[file].min(loan[file] + usize::from(wants[file])));
            if core::mem::replace(&mut loan, next) == next {
                break;
            }
        }
        best.ok_or(Reason::Registers)
    }

    fn attempt(&self, loan: Loan, sites: [Option<Site>; 2]) -> Result<Emitted, Reason> {
        let mut body = self.region.thawing(self.borrowed(loan));
        self.pin(&mut body).ok_or(Reason::VectorRegisters)?;
        let slots = |is_vector| self.storage.slot_bytes(self.env, is_vector).map_or(0, |_| MAX_SLOTS);
        let mut banks =
            vec![Bank { class: Class::General, registers: general_registers(self.env).collect(), slots: slots(false) }];
        for class in body.homes.iter().map(|home| home.class) {
            if let (Class::Vector { count, align }, false) = (class, banks.iter().any(|bank| bank.class == class)) {
                banks.push(Bank { class, registers: self.storage.registers(count, align), slots: slots(true) });
            }
        }
        let allocation = allocate(&mut body, &banks, false)?;
        keeps_unsaved(&body, &allocation).then_some(()).ok_or(Reason::Unverified)?;
        self.emit(&body, allocation, loan, sites).ok_or(Reason::Registers)
    }

    /// Binds each pinned vector to a register that nothing else has a claim on.
    fn pin(&self, body: &mut Body) -> Option<()> {
        let frozen = body.frames.iter().rfind(|frame| frame.base.is_some())?.unsaved;
        let taken = frozen | body.homes.iter().filter_map(|home| home.binding()).collect::<Units>();
        let mut free = self.storage.registers(1, 1).into_iter().filter(|it| !it.units().meets(taken));
        for name in &self.region.pinned {
            let home = &mut body.homes[name.index()];
            (home.unit, home.is_bound) = (Some(free.next()?.first), true);
        }
        Some(())
    }
}
