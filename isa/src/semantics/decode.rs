//! Finds the row that some bytes encode, and binds its meaning.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{
    Meaning, Terms,
    bind::{Subject, bind},
};
use crate::{
    Access, Architecture, Condition, Features, Guard, Instruction, InstructionSet, Operand, Origin, Role, Target, Unit,
    Units,
    engine::{Codec, Dialect, SLOTS, Syntax},
    instruction_set,
};

/// The bits that one row fixes.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// The row's mnemonic.
    pub mnemonic: &'static str,
    /// Which bits are fixed.
    pub mask: u32,
    /// Their values.
    pub bits: u32,
    /// The instruction's bytes.
    pub size: u8,
    /// What must be enabled.
    pub features: Features,
    /// The row has a whole meaning.
    pub has_meaning: bool,
    row: u16,
}

/// The slots that are left of an IT or VPT block, the next one last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block(heapless::Vec<Guard, 4>);

impl Block {
    /// Whether the next instruction is outside any block.
    pub fn is_closed(&self) -> bool {
        self.0.is_empty()
    }
}

/// An instruction at an address.
#[derive(Clone, Copy, Debug)]
pub struct Decoded {
    /// It has no symbolic operand.
    pub instruction: Instruction,
    /// Where it is.
    pub address: u64,
    /// Its bytes.
    pub size: u8,
    /// The address that its label stands for.
    pub label: Option<u64>,
    /// Its bits without the label's.
    pub unlabelled: u32,
    /// Its row has a whole meaning.
    pub has_meaning: bool,
    /// The architecture does not say what it does with these operands.
    pub is_unpredictable: bool,
    /// The next slot of its VPT block is of the other kind.
    inverts_mask: bool,
}

/// Decodes one target's instructions.
pub struct Decoder {
    target: Target,
    set: &'static dyn InstructionSet,
    terms: &'static Terms,
    rows: &'static dyn Rows,
    /// Those that fix the most bits come first.
    patterns: Vec<Pattern>,
    /// For each [`Decoder::key`], the patterns that may match.
    buckets: Vec<Vec<u16>>,
    admits: Admits,
}

/// For no guard, a condition and a slot of a VPT block: the marks that a row must have, and those that it must not.
type Admits = [(u16, u16); 3];

impl Decoder {
    /// The decoder for all that a target has, unless its Cargo feature is off.
    pub fn new(target: Target) -> Option<Self> {
        match target.architecture() {
            #[cfg(feature = "arm")]
            Architecture::Arm => Self::of(&crate::arm::Arm, &crate::arm::MEANINGS, Features(0)),
            #[cfg(feature = "riscv")]
            Architecture::RiscV => {
                use crate::riscv::{MEANINGS, RiscV, feature};
                // Compilers use these for the application profiles.
                Self::of(&RiscV(target), &MEANINGS, Features(feature::ZCB.0 | feature::ZFA.0))
            }
            #[cfg(feature = "power")]
            Architecture::Power => Self::of(&crate::power::Power(target), &crate::power::MEANINGS, Features(0)),
            #[allow(unreachable_patterns, reason = "an architecture may be left out")]
            _ => None,
        }
    }

    fn of<D: Dialect>(dialect: &D, terms: &'static Terms, more: Features) -> Option<Self> {
        let filters = [Guard::Always, Guard::If(Condition::Eq), Guard::Then];
        let filters = filters.map(|guard| dialect.filter(Features(dialect.features().0 | more.0), guard));
        let mut patterns = Vec::new();
        for row in 0..(terms.rows.len() / 4) as u16 {
            let found = D::TABLES.row(row);
            if found.target.is_none() && found.traits.size <= 4 && filters[0].features.has(*found.traits.features) {
                let mask = !D::TABLES.uses(found.syntax).fold(0, |all, operand| all | operand.field.mask);
                let (mnemonic, has_meaning) = (D::TABLES.mnemonic(found.mnemonic).name, terms.of_row(row).is_some());
                let (bits, size, features) = (found.bits, found.traits.size, *found.traits.features);
                patterns.push(Pattern { mnemonic, mask, bits, size, features, has_meaning, row });
            }
        }
        // RISC-V's `.insn` would match anything.
        patterns.retain(|pattern| !pattern.mnemonic.starts_with('.'));
        patterns.sort_by_key(|pattern| (pattern.mask.count_zeros(), !pattern.has_meaning));
        let (target, admits) = (dialect.target(), filters.map(|filter| (filter.required, filter.forbidden)));
        let (set, rows, buckets) = (instruction_set(target)?, &Table::<D>(PhantomData), alloc::vec![Vec::new(); 64]);
        let mut decoder = Self { target, set, terms, rows, patterns, buckets, admits };
        for (index, pattern) in (0..).zip(&decoder.patterns) {
            let [mask, bits] = [pattern.mask, pattern.bits].map(|bits| Self::key(target, bits, pattern.size));
            (0..64).filter(|key| key & mask == bits).for_each(|key| decoder.buckets[key].push(index));
        }
        Some(decoder)
    }

    /// Six bits of the major opcode.
    fn key(target: Target, bits: u32, size: u8) -> usize {
        let lowest = match (target.architecture(), size) {
            (_, 2) => 10,
            (Architecture::Arm, _) => 23,
            (Architecture::RiscV, _) => 1,
            (Architecture::Power, _) => 26,
        };
        (bits >> lowest & 63) as usize
    }

    /// The processor.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Its instructions.
    pub fn set(&self) -> &'static dyn InstructionSet {
        self.set
    }

    /// Every row that is one instruction.
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// The instruction that `bytes` start with. It takes the next slot of `block`, or opens another.
    pub fn decode(&self, bytes: &[u8], address: u64, block: &mut Block) -> Option<Decoded> {
        let half = u16::from_le_bytes(*bytes.first_chunk()?);
        let whole = || bytes.first_chunk().copied();
        let (bits, size) = match self.target.architecture() {
            Architecture::Arm if half >= 0xe800 => (u32::from_le_bytes(whole()?).rotate_left(16), 4),
            Architecture::RiscV if half & 3 == 3 => (u32::from_le_bytes(whole()?), 4),
            Architecture::Power if self.target.is_big_endian() => (u32::from_be_bytes(whole()?), 4),
            Architecture::Power => (u32::from_le_bytes(whole()?), 4),
            _ => (half.into(), 2),
        };
        let candidates = self.buckets[Self::key(self.target, bits, size)].iter();
        let candidates = candidates.map(|&index| &self.patterns[usize::from(index)]);
        let mut matching = candidates.filter(|pattern| bits & pattern.mask == pattern.bits && pattern.size == size);
        matching.find_map(|pattern| self.decode_as(pattern, bits, address, block))
    }

    /// The instruction of one row whose operands are in `bits`, if they are valid and the row may stand there.
    pub fn decode_as(&self, pattern: &Pattern, bits: u32, address: u64, block: &mut Block) -> Option<Decoded> {
        let guard = block.0.last().copied().unwrap_or_default();
        let bits = bits & !pattern.mask | pattern.bits;
        let instruction = Instruction { bits, symbolic: None, row: pattern.row, guard, spelling: 0 };
        let admitted = match guard {
            Guard::Always => self.admits[0],
            Guard::If(_) => self.admits[1],
            Guard::Then | Guard::Else => self.admits[2],
        };
        let (mut decoded, role) = self.rows.decode(instruction, address, admitted)?;
        decoded.has_meaning = pattern.has_meaning;
        block.0.pop();
        decoded.inverts_mask = !matches!(guard, Guard::If(_)) && block.0.last().is_some_and(|&next| next != guard);
        if let Role::OpenBlock { slots } | Role::CompareAndOpenBlock { slots } = role {
            block.0 = (0..slots).rev().map(|slot| guard_of_slot(bits, pattern.size, slot)).collect();
        }
        Some(decoded)
    }

    /// The bits of the same instruction with its label at another address, if it can reach that.
    pub fn relabelled(&self, decoded: &Decoded, label: u64) -> Option<u32> {
        self.rows.relabelled(decoded, label)
    }

    /// What an instruction does. A unit that is `known` is taken to hold that value, as a vector type may be.
    pub fn meaning(&self, decoded: &Decoded, known: Option<(Unit, i128)>) -> Option<Meaning> {
        let slot = match decoded.instruction.guard {
            Guard::Always => Condition::Al as u8,
            Guard::If(condition) => condition as u8,
            Guard::Then | Guard::Else => 15 + u8::from(decoded.inverts_mask),
        };
        let mut subject = Subject {
            target: self.target,
            operands: [(Operand::Immediate(0), 0); SLOTS],
            label: decoded.label.map(|label| label as i64),
            address: decoded.address,
            size: decoded.size,
            encoding: decoded.instruction.bits,
            slot,
            silent: None,
            known,
        };
        self.rows.describe(decoded.instruction, &mut subject);
        bind(self.terms, self.terms.of_row(decoded.instruction.row)?, &subject)
    }
}

/// `it` gives each slot's lowest bit of the condition, and `vpt` a bit for each change between then and else.
fn guard_of_slot(bits: u32, size: u8, slot: u8) -> Guard {
    if size == 2 {
        let code = bits >> 4 & 14 | bits >> (4 - slot) & 1;
        return Guard::If(Condition::ALL[code.min(14) as usize]);
    }
    let changes = (bits >> 19 & 8 | bits >> 13 & 7) >> (4 - slot);
    if changes.count_ones().is_multiple_of(2) { Guard::Then } else { Guard::Else }
}

/// What decoding needs of an architecture's fields.
trait Rows: Sync {
    fn decode(&self, instruction: Instruction, address: u64, marks: (u16, u16)) -> Option<(Decoded, Role)>;
    fn relabelled(&self, decoded: &Decoded, label: u64) -> Option<u32>;
    fn describe(&self, instruction: Instruction, subject: &mut Subject);
}

struct Table<D>(PhantomData<D>);

fn origin_of(origin: Origin, address: u64) -> Option<u64> {
    let Origin::Relative { bias, align } = origin else { return None };
    Some((address + u64::from(bias)) & !u64::from(align - 1))
}

impl<D: Dialect> Rows for Table<D> {
    fn decode(&self, instruction: Instruction, address: u64, marks: (u16, u16)) -> Option<(Decoded, Role)> {
        let (row, bits) = (instruction.table_row::<D>(), instruction.bits);
        if row.traits.marks & (marks.0 | marks.1) != marks.0 {
            return None;
        }
        let (mut label, mut unlabelled, mut is_unpredictable) = (None, bits, false);
        let (mut written, mut apart) = (Units::NONE, Units::NONE);
        for operand in D::TABLES.uses(row.syntax) {
            let (field, value) = (operand.field, operand.field.decode::<D>(bits));
            let is_known = match (field.syntax, field.codec) {
                (Syntax::Keyword(words), _)
                    if value != field.default.into() && !words.iter().any(|word| i64::from(word.1) == value) =>
                {
                    false
                }
                (Syntax::List(_), _) if value <= 0 || value >> 32 != 0 => false,
                // A number may have several encodings, of which the assembler makes one.
                (Syntax::Number, Codec::Own) => field.encode::<D>(value, bits).is_some(),
                _ => field.mask == 0 || field.encode::<D>(value, bits) == Some(bits & field.mask),
            };
            is_known.then_some(())?;
            if let (Some(origin), Operand::Immediate(distance)) =
                (origin_of(field.origin, address), instruction.operand::<D>(operand))
            {
                (label, unlabelled) = (Some(origin.wrapping_add_signed(distance)), unlabelled & !field.mask);
            }
            let (units, is_output) = (field.units(value), operand.access() != Access::Read);
            is_unpredictable |= field.is_among(field.avoid, value) || is_output && written.meets(units);
            written |= if is_output { units } else { Units::NONE };
            apart |= if operand.is_apart() { units } else { Units::NONE };
        }
        is_unpredictable |= written.meets(apart);
        let (size, has_meaning, inverts_mask) = (row.traits.size, false, false);
        let decoded =
            Decoded { instruction, address, size, label, unlabelled, has_meaning, is_unpredictable, inverts_mask };
        Some((decoded, row.traits.role))
    }

    fn relabelled(&self, decoded: &Decoded, label: u64) -> Option<u32> {
        D::TABLES.uses(decoded.instruction.table_row::<D>().syntax).find_map(|operand| {
            let distance = label.wrapping_sub(origin_of(operand.field.origin, decoded.address)?);
            Some(decoded.unlabelled | operand.field.encode::<D>(distance as i64, decoded.unlabelled)?)
        })
    }

    fn describe(&self, instruction: Instruction, subject: &mut Subject) {
        subject.silent = D::SILENT;
        for operand in D::TABLES.uses(instruction.table_row::<D>().syntax) {
            let label = subject.label.filter(|_| operand.field.origin != Origin::Absolute);
            let value = label.map_or_else(|| instruction.operand::<D>(operand), Operand::Immediate);
            subject.operands[operand.slot] = (value, operand.field.decode::<D>(instruction.bits));
        }
    }
}
