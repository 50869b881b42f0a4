//! Finds the first way in which the changed build's record departs from the original's.

use lathe_isa::{
    Unit,
    semantics::{exception, exceptions},
};

use crate::{
    code::Code,
    contract::Contracts,
    image::{CODE, FIXED},
    memory::{LINE, Memory, Touch, below},
    platform::{FRAME, VECTORS},
    run::{Access, End, Event, Record, Stretch},
};

/// A load that stays within an aligned block of this size, of which the original accesses some, cannot fault.
pub const GRANULE: u64 = 16;
/// How far floats may differ when operations are reordered, relative to the larger of them and one.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It stopped before the stretch's end.
    Stopped(End),
    /// The stretch ends in another way.
    Event,
    Register(Unit),
    /// The word at this address, and its value in each build.
    Stored(u64, [u64; 2]),
    NotStored(u64),
    StrayStore(u64),
    StrayLoad(u64),
    /// The number of the access in the stretch, and what each build does then.
    Access(usize, [Option<Access>; 2]),
    Exceptions([u8; 2]),
}

#[derive(Clone, Copy)]
pub struct Mismatch {
    pub stretch: usize,
    pub kind: Kind,
}

pub struct Judge<'j> {
    pub builds: [&'j Code<'j>; 2],
    pub contracts: &'j Contracts,
    pub memory: &'j Memory,
    pub records: [&'j Record; 2],
    pub fast_math: bool,
    pub sets_agnostic: bool,
}

fn find(touches: &[Touch], address: u64) -> Option<&Touch> {
    touches.binary_search_by_key(&address, |touch| touch.address).ok().map(|index| &touches[index])
}

fn first(touch: &Touch, mask: u64) -> Option<u64> {
    (mask != 0).then(|| touch.address + u64::from(mask.trailing_zeros()))
}

impl Judge<'_> {
    pub fn mismatch(&self) -> Option<Mismatch> {
        let [old, new] = self.records;
        let is_endless = old.end == End::OutOfTime;
        old.stretches.iter().enumerate().find_map(|(stretch, old)| {
            let kind = match new.stretches.get(stretch) {
                // A loop that would walk all round the address space may be taken to end.
                Some(new) if is_endless && old.event == Event::Barrier && new.event == Event::Return => None,
                None if is_endless && new.end == End::Finished => None,
                Some(new) => self.stretch([old, new]),
                None => Some(Kind::Stopped(new.end)),
            };
            kind.map(|kind| Mismatch { stretch, kind })
        })
    }

    fn stretch(&self, [old, new]: [&Stretch; 2]) -> Option<Kind> {
        let is_same_event = match (old.event, new.event) {
            (Event::Call(old), Event::Call(new)) => self.is_same_address(old, new),
            (old, new) => old == new,
        };
        let event = (!is_same_event).then_some(Kind::Event);
        let accesses = || self.accesses([old, new]);
        event.or_else(accesses).or_else(|| self.memory([old, new])).or_else(|| self.registers([old, new]))
    }

    /// The builds lay out their code and constants differently.
    fn is_same_address(&self, old: u64, new: u64) -> bool {
        let [original, changed] = self.builds;
        match (original.name_at(old & !1), changed.name_at(new & !1)) {
            (None, None) if old == new => true,
            (None, None) if CODE.contains(&old) && CODE.contains(&new) => true,
            (None, None) if FIXED.contains(&old) && FIXED.contains(&new) => {
                original.image.bytes(old).first_chunk::<4>() == changed.image.bytes(new).first_chunk()
            }
            (one, other) => one.is_some() && one == other,
        }
    }

    fn is_close(&self, old: f64, new: f64) -> bool {
        let is_inexact = self.records.iter().any(|record| record.is_inexact);
        let slack = if is_inexact { TOLERANCE * old.abs().max(new.abs()).max(1.0) } else { 0.0 };
        // Small integers look like denormals.
        let is_float = |value: f64| value == 0.0 || value.abs() > 1e-30;
        (old - new).abs() <= slack && is_float(old) && is_float(new)
    }

    /// Whether two numbers of `bytes` are as good as each other.
    fn is_same(&self, [old, new]: [u64; 2], bytes: usize) -> bool {
        let single = |bits: u64| f64::from(f32::from_bits(bits as u32));
        let are_singles = |shift: u32| {
            (old ^ new) >> shift & 0xffff_ffff == 0 || self.is_close(single(old >> shift), single(new >> shift))
        };
        let are_doubles = bytes == 8 && self.is_close(f64::from_bits(old), f64::from_bits(new));
        let is_word = bytes == usize::from(self.contracts.platform.word_bytes());
        old == new
            || is_word && self.is_same_address(old, new)
            || self.fast_math && (are_singles(0) && are_singles(32) || are_doubles)
    }

    fn accesses(&self, stretches: [&Stretch; 2]) -> Option<Kind> {
        let [old, new] = [0, 1].map(|side| &self.records[side].accesses[stretches[side].accesses.clone()]);
        let is_same = |old: &Access, new: &Access| match old.stored.zip(new.stored) {
            Some(values) => {
                Access { stored: new.stored, ..*old } == *new && self.is_same(values.into(), old.bytes.into())
            }
            None => old == new,
        };
        let index = old.iter().zip(new).take_while(|(old, new)| is_same(old, new)).count();
        (index < old.len().max(new.len())).then(|| Kind::Access(index, [old, new].map(|all| all.get(index).copied())))
    }

    fn registers(&self, [old, new]: [&Stretch; 2]) -> Option<Kind> {
        let platform = self.contracts.platform;
        let differs = |&unit: &Unit| {
            let [old, new] = [old, new].map(|stretch| platform.passed(&stretch.registers, unit));
            let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            // Ones may be an agnostic tail, which the changed build is free to keep.
            let has_tail = platform.is(lathe_isa::Architecture::RiscV) && VECTORS.contains(unit);
            let is_same = |(old, new): (&[u8], &[u8])| match has_tail {
                true => !self.sets_agnostic || old.iter().zip(new).all(|(old, new)| old == new || *old == 0xff),
                false => self.is_same([number(old), number(new)], old.len()),
            };
            old != new && !old.chunks(8).zip(new.chunks(8)).all(is_same)
        };
        if let Some(unit) = old.live.iter().find(differs) {
            return Some(Kind::Register(unit));
        }
        let flags = [old, new].map(|it| it.registers.get(exceptions(platform.target)) as u8 & exception::STANDARD);
        if self.fast_math || old.event == Event::Barrier {
            return None;
        }
        let observed = || self.contracts.observed.iter().find(differs).map(Kind::Register);
        // Tail predication silences idle lanes.
        let may_lose =
            self.records[1].has_masked_tail && !self.contracts.observed.contains(exceptions(platform.target));
        (if may_lose { flags[1] & !flags[0] != 0 } else { flags[0] != flags[1] })
            .then_some(Kind::Exceptions(flags))
            .or_else(observed)
    }

    /// The bytes of a line that the other side of a stretch's end can see, if they are stored as `touch` says.
    fn visible(&self, touch: &Touch, end: &Stretch) -> u64 {
        let platform = self.contracts.platform;
        let frame = below(touch.address, platform.frame_end()) & !below(touch.address, FRAME.start);
        if frame == 0 || !matches!(end.event, Event::Call(_)) {
            return !frame;
        }
        // A slot that the original reads back is its own affair, unless the callee can point to it. Any other may be
        // an argument.
        let unseen = touch.slots & below(touch.address, end.escaped);
        let own = self.memory.find(touch.address).map_or(0, |line| line.reloaded & unseen | line.private & touch.slots);
        let own = own | touch.spills;
        let stack_pointer = end.registers.get(platform.convention.stack_pointer);
        let linkage = platform.frame_end() - FRAME.end;
        !frame | !(own | below(touch.address, stack_pointer + linkage) | !below(touch.address, FRAME.end))
    }

    fn memory(&self, stretches: [&Stretch; 2]) -> Option<Kind> {
        let [old, new] = [0, 1].map(|side| &self.records[side].touches[stretches[side].touches.clone()]);
        let stores = old.iter().filter(|touch| touch.stored != 0).find_map(|touch| {
            let (visible, other) = (self.visible(touch, stretches[0]), find(new, touch.address));
            let missing = first(touch, touch.changed & visible & !other.map_or(0, |other| other.stored));
            other.and_then(|other| self.stored([touch, other], visible)).or(missing.map(Kind::NotStored))
        });
        let strays = || {
            new.iter().find_map(|touch| {
                let stored = find(old, touch.address).map_or(0, |other| other.stored);
                let store = first(touch, touch.stored & !touch.slots & !stored & self.visible(touch, stretches[0]));
                store.map(Kind::StrayStore).or_else(|| self.stray_load(touch, old).map(Kind::StrayLoad))
            })
        };
        stores.or_else(strays)
    }

    fn stored(&self, touches: [&Touch; 2], visible: u64) -> Option<Kind> {
        let both = touches[0].stored & touches[1].stored & visible;
        if both == 0 || touches[0].bytes == touches[1].bytes {
            return None;
        }
        let number = |touch: &Touch, at: usize, size: usize| {
            let bytes = touch.bytes[at & !(size - 1)..][..size].iter().map(|&byte| u64::from(byte));
            let push = |value: u64, byte| value << 8 | byte;
            if self.contracts.platform.target.is_big_endian() { bytes.fold(0, push) } else { bytes.rev().fold(0, push) }
        };
        let differs = |&at: &usize| {
            let is_same = |size| self.is_same(touches.map(|touch| number(touch, at, size)), size);
            both >> at & 1 != 0 && touches[0].bytes[at] != touches[1].bytes[at] && !is_same(4) && !is_same(8)
        };
        let at = (0..LINE as usize).find(differs)?;
        let size =
            [4, 2, 1].into_iter().find(|&size| !both >> (at & !(size - 1)) & ((1 << size) - 1) == 0).unwrap_or(1);
        Some(Kind::Stored(touches[0].address + (at & !(size - 1)) as u64, touches.map(|touch| number(touch, at, size))))
    }

    /// A byte that is loaded, though the original goes neither near it nor to both sides of it.
    fn stray_load(&self, touch: &Touch, original: &[Touch]) -> Option<u64> {
        let used = |address: u64| find(original, address).map_or(0, |touch| touch.loaded | touch.stored);
        let (here, frame) =
            (used(touch.address), below(touch.address, FRAME.end + 256) & !below(touch.address, FRAME.start));
        let extra = touch.loaded & !here & !frame;
        if extra == 0 {
            return None;
        }
        let [before, after] = [touch.address.wrapping_sub(LINE), touch.address.wrapping_add(LINE)].map(used);
        let is_stray = |&at: &u64| {
            let is_near = here >> (at & !(GRANULE - 1)) & ((1 << GRANULE) - 1) != 0;
            let is_between = (before != 0 || here << (63 - at) != 0) && (after != 0 || here >> at != 0);
            extra >> at & 1 != 0 && !is_near && !is_between
        };
        (0..LINE).find(is_stray).map(|at| touch.address + at)
    }
}
