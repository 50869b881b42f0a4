//! One instruction in one state, and what the interpreter makes of it.

use std::fmt::Write;

use fastrand::Rng;
use lathe_isa::{
    Architecture, Role, Target, Unit, Units,
    semantics::{Decoded, Decoder, OpenBlock, Pattern},
};
use lathe_verifier::interpreter::{Bus, Core, Hardware, Registers, Routine};

use crate::{RECORD, RECORD_BYTES, Rig, SLOT_BYTES, SLOTS, TAKEN, WINDOW, WINDOW_BYTES, sample};

/// Offsets in a slot. A branch to either landing is marked as taken.
const EARLY_LANDING: u64 = 60;
const START: u64 = 64;
const LANDING: u64 = 92;
const LITERALS: u64 = 96;
const LITERAL_BYTES: usize = 16;

pub struct Trial {
    pub mnemonic: &'static str,
    pub text: String,
    pub before: Vec<u8>,
    code: Vec<u8>,
    literals: [u8; LITERAL_BYTES],
    /// A general register that the harness may destroy afterward.
    spare: u8,
    pub after: Vec<u8>,
    /// The bits of that which the architecture defines.
    defined: Vec<u8>,
}

#[derive(Clone)]
struct Memory {
    window: Vec<u8>,
    literals: (u64, [u8; LITERAL_BYTES]),
    /// The first access that lies in neither.
    stray: Option<u64>,
}

impl Bus for Memory {
    fn load(&mut self, address: u64, bytes: u8) -> u128 {
        let within = |start: u64, all: &[u8]| {
            let found = all.get(address.wrapping_sub(start) as usize..)?.get(..bytes.into())?;
            Some(found.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte)))
        };
        let value = within(WINDOW, &self.window).or_else(|| within(self.literals.0, &self.literals.1));
        self.stray = self.stray.or(value.is_none().then_some(address));
        value.unwrap_or(0)
    }

    fn store(&mut self, address: u64, bytes: u8, value: u128) {
        match self.window.get_mut(address.wrapping_sub(WINDOW) as usize..).and_then(|rest| rest.get_mut(..bytes.into()))
        {
            Some(place) => place.copy_from_slice(&value.to_le_bytes()[..bytes.into()]),
            None => self.stray = self.stray.or(Some(address)),
        }
    }
}

/// Why a state will not do, as the distance from an address that it gave to one that would.
struct Miss(Option<u64>);

fn run(routines: &mut [Routine], core: &mut Core, memory: &mut Memory, slot: u64) -> Result<bool, Miss> {
    for routine in routines {
        let jump = core.execute(routine, memory).map_err(|_| Miss(None))?;
        match (memory.stray, jump.map(|target| target.wrapping_sub(slot))) {
            (Some(address), _) if address.abs_diff(slot) < SLOT_BYTES => {
                return Err(Miss(Some((slot + LITERALS).wrapping_sub(address))));
            }
            (Some(address), _) => return Err(Miss(Some((WINDOW + WINDOW_BYTES as u64 / 4).wrapping_sub(address)))),
            (_, Some(EARLY_LANDING | LANDING)) => return Ok(true),
            (_, Some(offset)) => return Err(Miss(Some(LANDING.wrapping_sub(offset)))),
            _ => {}
        }
    }
    Ok(false)
}

impl Trial {
    /// A trial in slot `number`, unless the operands and the state that are drawn do not go together.
    pub fn draw(rig: &dyn Rig, decoder: &Decoder, row: &Pattern, number: usize, random: &mut Rng) -> Option<Self> {
        let (slot, set, target) = (SLOTS + SLOT_BYTES * (number as u64 + 1), decoder.set(), rig.target());
        let (code, sequence, subject) = Self::sequence(rig, decoder, row, slot, random)?;
        let effects = set.effects(subject.instruction);
        let mut core = Core::new(target, rig.hardware());
        let (width, kind) = (1 << random.u8(..4), random.u8(..sample::KINDS));
        let float_width = [("16", 2), (".h", 2), ("32", 4), ("sp", 4), ("fp", 4), ("64", 8), ("dp", 8)];
        let float_width = float_width.iter().find(|(name, _)| row.mnemonic.ends_with(name) && random.bool());
        let width = float_width.map_or(width, |found| found.1);
        for unit in set.convention().all.iter() {
            let is_vector = set.convention().vector.contains(unit);
            let bytes = core.registers.bytes_mut(unit);
            let width = if is_vector && random.u8(..4) != 0 || random.u8(..4) == 0 { width } else { 8 };
            sample::fill(bytes, width, if random.bool() { kind } else { random.u8(..sample::KINDS) }, random);
        }
        rig.tame(&mut core.registers, row, random);
        let mut memory = Memory { window: vec![0; WINDOW_BYTES], literals: (slot + LITERALS, [0; _]), stray: None };
        sample::fill(&mut memory.window, width, kind, random);
        sample::fill(&mut memory.literals.1, 4, 0, random);
        if effects.flow != lathe_isa::Flow::Next {
            let hop = ((slot + LANDING - subject.address) / 2).saturating_sub(2) as u32;
            let entry = [(slot + LANDING + 1) as u32, hop * 0x0001_0001, hop * 0x0101_0101][random.usize(..3)];
            let entries = entry.to_le_bytes().into_iter().cycle();
            memory.window.iter_mut().chain(&mut memory.literals.1).zip(entries).for_each(|(byte, entry)| *byte = entry);
        }

        let known = (target.architecture() == Architecture::RiscV && random.bool())
            .then(|| (lathe_isa::riscv::unit::VTYPE, core.registers.signed(lathe_isa::riscv::unit::VTYPE)));
        let meanings = sequence.iter().map(|decoded| decoder.meaning(decoded, known).map(Routine::from));
        let mut routines: Vec<Routine> = meanings.collect::<Option<_>>()?;
        let mut attempt = |registers: &Registers, hardware: Hardware| {
            let (mut core, mut memory) = (Core::new(target, hardware), memory.clone());
            core.registers = registers.clone();
            let taken = run(&mut routines, &mut core, &mut memory, slot)?;
            Ok(Self::record(rig, &core.registers, &memory.window, taken))
        };
        let mut registers = core.registers;
        if let Err(Miss(distance)) = attempt(&registers, rig.hardware()) {
            Self::move_an_address(target, &mut registers, effects.reads, distance?, random)?;
        }
        let after = attempt(&registers, rig.hardware()).ok()?;
        let before = Self::record(rig, &registers, &memory.window, false);
        let mut defined = vec![0xff; RECORD_BYTES];
        for undefined in [0xff, 0x55] {
            let other = attempt(&registers, Hardware { undefined, sets_agnostic: true, ..rig.hardware() }).ok()?;
            defined.iter_mut().zip(after.iter().zip(other)).for_each(|(bits, (one, other))| *bits &= !(one ^ other));
        }
        let is_kept = |&number: &u8| after[rig.general(number)] == before[rig.general(number)];
        let spare = (3..13).filter(is_kept).min_by_key(|&number| effects.writes.contains(Unit(number)))?;
        defined[rig.general(spare)].fill(0);

        let mut text = String::new();
        for decoded in &sequence {
            set.print(decoded.instruction, &|_, _| Ok(()), &mut text).ok()?;
            text += "; ";
        }
        for unit in effects.reads.iter().take(12) {
            write!(text, " {}=", unit.0).unwrap();
            registers.bytes(unit).iter().rev().for_each(|byte| write!(text, "{byte:02x}").unwrap());
        }
        let literals = memory.literals.1;
        let trial = Self { mnemonic: row.mnemonic, text, before, code, literals, spare, after, defined };
        (!rig.errs_on(&trial)).then_some(trial)
    }

    /// The bytes and the instructions of a trial, and the one among them that is of `row`.
    fn sequence(
        rig: &dyn Rig,
        decoder: &Decoder,
        row: &Pattern,
        slot: u64,
        random: &mut Rng,
    ) -> Option<(Vec<u8>, Vec<Decoded>, Decoded)> {
        let (mut code, mut block, set) = (rig.prefix(random), OpenBlock::default(), decoder.set());
        let mut sequence = Vec::from_iter(decoder.decode(&code, slot + START, &mut block));
        let (address, place) = (slot + START + code.len() as u64, block.clone());
        let bits = random.u32(..) & if random.u8(..4) == 0 { random.u32(..) } else { !0 };
        let mut subject = decoder.decode_as(row, bits, address, &mut block)?;
        let effects = set.effects(subject.instruction);
        if subject.label.is_some() {
            let labels = if effects.flow == lathe_isa::Flow::Next { [LITERALS; 2] } else { [LANDING, EARLY_LANDING] };
            let bits = labels.iter().find_map(|label| decoder.relabelled(&subject, slot + label))?;
            subject = decoder.decode_as(row, bits, address, &mut place.clone())?;
        }
        code.extend(&set.bytes(subject.instruction)[..subject.size.into()]);
        // Bits that another row also has belong to the one that says more of them.
        let found = decoder.decode(&code[(address - slot - START) as usize..], address, &mut place.clone())?;
        let exists = ((effects.reads | effects.writes) - set.convention().all).is_empty();
        if subject.is_unpredictable || !exists || !found.has_meaning {
            return None;
        }
        // Not every value of MVE's field for a word's constant is one.
        sequence.push(if random.bool() && !row.mnemonic.ends_with(".i32") { subject } else { found });
        let opens = matches!(effects.role, Role::OpenBlock { .. } | Role::CompareAndOpenBlock { .. });
        while !block.is_closed() {
            let filler = rig.filler(if opens { subject.size } else { 4 });
            sequence.push(decoder.decode(filler, slot + START + code.len() as u64, &mut block)?);
            code.extend(filler);
        }
        Some((code, sequence, subject))
    }

    /// Adds a distance to one of the registers that are read, or to all the words of Arm's vectors.
    fn move_an_address(
        target: Target,
        registers: &mut Registers,
        reads: Units,
        by: u64,
        random: &mut Rng,
    ) -> Option<()> {
        let is_address = |unit: &Unit| match target.architecture() {
            Architecture::Arm => unit.0 < 15,
            Architecture::RiscV => unit.0 < 32,
            Architecture::Power => unit.0 < 32 || (104..106).contains(&unit.0),
        };
        let scalar = random.choice(reads.iter().filter(is_address).collect::<Vec<_>>());
        let units = scalar.map_or(reads & Units::run(Unit(32), 32), Units::of);
        units.iter().for_each(|unit| registers.set(unit, registers.get(unit).wrapping_add(by)));
        (target != Target::CortexM55 || registers.get(Unit(13)).is_multiple_of(4)).then_some(())
    }

    fn record(rig: &dyn Rig, registers: &Registers, window: &[u8], taken: bool) -> Vec<u8> {
        let mut record = vec![0; RECORD_BYTES - WINDOW_BYTES];
        rig.pack(registers, &mut record);
        let mark = if taken { RECORD as u32 } else { 0 };
        let mark = if rig.target().is_big_endian() { mark.swap_bytes() } else { mark };
        record[TAKEN..].copy_from_slice(&mark.to_le_bytes());
        record.extend(window);
        record
    }

    pub fn write_slot(&self, number: usize, source: &mut String) {
        let (slot, spare, next) = (SLOT_BYTES * (number as u64 + 1), self.spare, number + 1);
        let list = |bytes: &[u8]| format!("{bytes:?}").replace(['[', ']'], "");
        let lines = [
            format!(".org {slot}\nslot{number}: before\ngoto 1f\n2: mark {spare}\n3: after {spare}\ngoto slot{next}"),
            format!(
                ".org {}\ngoto 2b\n.org {}\n1: .byte {}\ngoto 3b",
                slot + EARLY_LANDING,
                slot + START,
                list(&self.code)
            ),
            format!(".org {}\ngoto 2b\n.org {}\n.byte {}\n", slot + LANDING, slot + LITERALS, list(&self.literals)),
        ];
        *source += &lines.join("\n");
    }

    /// The first eight bytes in which QEMU's record is not the interpreter's.
    pub fn difference(&self, seen: &[u8]) -> Option<String> {
        let first = (0..RECORD_BYTES).find(|&at| (seen[at] ^ self.after[at]) & self.defined[at] != 0)? & !7;
        let [was, seen, meant] =
            [&self.before, seen, &self.after].map(|record| u64::from_le_bytes(*record[first..].first_chunk().unwrap()));
        Some(format!("{}: byte {first} was {was:016x}, is {seen:016x}, not {meant:016x}", self.text))
    }
}
