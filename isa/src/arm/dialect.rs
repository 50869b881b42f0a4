//! Joins Arm's parts to the table engine.

use core::fmt::{self, Write};

use super::{
    codec, feature, mnemonic,
    operand::{self, Kind},
    reference, register, tables, unit,
};
use crate::{
    Condition, Convention, Effects, Expansion, Features, Flow, Guard, Instruction, OutOfRange, ParseError, ParseState,
    Register, Role, Target, Unit, Units,
    engine::{Class, Dialect, FORCED, Field, Filter, Reference, Scanner, Tables, Term, in_size},
};

/// Where a row may stand, and how it may be spelled.
pub mod mark {
    /// Only in an IT block.
    pub const IN: u16 = 1 << 0;
    /// Never in an IT block.
    pub const OUT: u16 = 1 << 1;
    /// Also in a VPT block, and never in an IT block.
    pub const VPT: u16 = 1 << 2;
    /// Any data type may follow the mnemonic.
    pub const TYPED: u16 = 1 << 3;
}

/// The M profile.
pub struct Arm;

impl Arm {
    /// Applies what a processor forbids beyond whole rows.
    fn restrict(&self, mut instruction: Instruction, features: Features) -> Result<Instruction, ParseError> {
        if !Self::permits(instruction, features) {
            let message = "this coprocessor is no custom datapath; enable it with `+cdecpN`".into();
            return Err(ParseError { offset: 0, message });
        }
        // Layout does not know the features, and must not choose a wide form that is not there.
        let wider = instruction.symbolic.and_then(|_| in_size(self, instruction, 4));
        if wider.is_some_and(|wider| !feature::implied(features).has(*wider.table_row::<Self>().traits.features)) {
            instruction.spelling |= FORCED;
        }
        Ok(instruction)
    }
}

impl Dialect for Arm {
    type Kind = Kind;
    const TABLES: &'static Tables<Kind> = &tables::TABLES;
    const SILENT: Option<(Unit, Option<i64>)> = Some((unit::PC, None));
    const FLAG_SUFFIX: Option<char> = Some('s');

    fn target(&self) -> Target {
        Target::CortexM55
    }

    fn features(&self) -> Features {
        use feature::*;
        Features([DSP, FLOAT, DOUBLE, HALF, MVE, MVE_FLOAT, V8, V8_1, PACBTI].iter().fold(0, |all, one| all | one.0))
    }

    fn convention(&self) -> &Convention {
        &register::CONVENTION
    }

    fn dwarf_number(&self, unit: Unit) -> Option<u16> {
        match unit.0 {
            0..16 => Some(unit.0.into()),
            32..64 => Some(u16::from(unit.0 - unit::S0.0) + 64),
            _ => None,
        }
    }

    fn register_named(&self, name: &[u8]) -> Option<Register> {
        register::by_name(name)
    }

    fn classify(register: Register) -> Option<(&'static Class, i64)> {
        register::classify(register)
    }

    fn bytes(&self, bits: u32, size: u8) -> [u8; 4] {
        if size == 4 { bits.rotate_left(16) } else { bits }.to_le_bytes()
    }

    #[inline]
    fn parse(&self, scanner: &mut Scanner, state: &mut ParseState) -> Result<Expansion, ParseError> {
        let mut instruction = mnemonic::parse(scanner, state)?;
        if state.features.0 & (feature::BASELINE.0 | feature::DATAPATHS) != 0 {
            instruction = self.restrict(instruction, state.features)?;
        }
        Ok(Expansion::from_array([instruction]))
    }

    fn permits(instruction: Instruction, features: Features) -> bool {
        let mut operands = Self::TABLES.uses(instruction.table_row::<Self>().syntax);
        let datapath = operands.next().filter(|operand| operand.field.kind == Kind::Datapath);
        datapath.is_none_or(|path| {
            features.0 & feature::FIRST_DATAPATH.0 << path.field.decode::<Self>(instruction.bits) != 0
        })
    }

    #[inline]
    fn filter(&self, features: Features, guard: Guard) -> Filter {
        let (required, forbidden) = match guard {
            Guard::Always => (0, mark::IN),
            Guard::If(_) => (0, mark::OUT | mark::VPT),
            Guard::Then | Guard::Else => (mark::VPT, 0),
        };
        Filter { features: feature::implied(features), required, forbidden, sizes: 2 | 4, guard }
    }

    fn misplaced(marks: u16, guard: Guard) -> &'static str {
        match guard {
            Guard::Always if marks & mark::IN != 0 => "outside an IT block, the 16-bit form of this sets the flags",
            Guard::If(_) if marks & (mark::OUT | mark::VPT) != 0 => "this form cannot be in an IT block",
            Guard::Then | Guard::Else if marks & mark::VPT == 0 => "the instruction cannot be in a VPT block",
            _ => "the instruction does not take this data type",
        }
    }

    fn write_mnemonic(&self, name: &str, instruction: Instruction, out: &mut dyn Write) -> fmt::Result {
        let (stem, types) = name.split_at(name.find('.').unwrap_or(name.len()));
        let is_forced = instruction.spelling & FORCED != 0;
        let width = match instruction.table_row::<Self>().traits.size {
            2 if is_forced && instruction.symbolic.is_some() => ".n",
            4 if (is_forced || instruction.symbolic.is_none()) && in_size(self, instruction, 2).is_some() => ".w",
            _ => "",
        };
        [stem, mnemonic::suffix(instruction.guard), width, types].iter().try_for_each(|part| out.write_str(part))
    }

    #[inline(always)]
    fn read_token(&self, scanner: &mut Scanner) -> Option<(u8, i64)> {
        operand::read_token(scanner)
    }

    #[inline(always)]
    fn read_register(class: &Class, scanner: &mut Scanner) -> Option<i64> {
        register::read(class, scanner)
    }

    fn write_register(class: &Class, number: i64, out: &mut dyn Write) -> fmt::Result {
        register::write(class, number, out)
    }

    #[inline(always)]
    fn read_term(&self, field: &Field<Kind>, scanner: &mut Scanner) -> Option<Term> {
        operand::read_term(field, scanner)
    }

    fn write_term(
        operator: u8,
        expression: &dyn Fn(&mut dyn Write) -> fmt::Result,
        out: &mut dyn Write,
    ) -> fmt::Result {
        out.write_str(reference::operator_name(operator))?;
        expression(out)
    }

    fn read_own(&self, kind: Kind, scanner: &mut Scanner) -> Option<Term> {
        operand::read_own(kind, scanner)
    }

    fn write_own(kind: Kind, value: i64, out: &mut dyn Write) -> fmt::Result {
        operand::write_own(kind, value, out)
    }

    fn encode(kind: Kind, value: i64, bits: u32) -> Option<u32> {
        codec::encode(kind, value, bits)
    }

    fn decode(kind: Kind, stored: u32, bits: u32) -> i64 {
        codec::decode(kind, stored, bits)
    }

    fn describe(kind: Kind) -> Option<&'static str> {
        operand::describe(kind)
    }

    fn reference(&self, field: &Field<Kind>, operator: u8) -> Option<Reference> {
        let relocation = reference::relocation(field.kind, operator)?;
        Some(Reference { origin: field.origin, relocation, offset: 0, needs_linker: false })
    }

    fn apply_operator(&self, _field: &Field<Kind>, operator: u8, value: i64) -> i64 {
        reference::apply_operator(operator, value)
    }

    fn addend(operator: u8, addend: i64) -> Result<i64, OutOfRange> {
        reference::addend(operator, addend)
    }

    fn flags_tested(condition: Condition) -> Units {
        use unit::{C, N, V, Z};
        const BY_PAIR: [&[Unit]; 8] = [&[Z], &[C], &[N], &[V], &[C, Z], &[N, V], &[N, V, Z], &[]];
        BY_PAIR[condition as usize / 2].iter().copied().collect()
    }

    fn operand_effects(kind: Kind, value: Option<i64>, effects: &mut Effects) {
        match (kind, value) {
            (Kind::Tested, Some(condition)) => effects.reads |= Self::flags_tested(Condition::ALL[condition as usize]),
            // These numbers are the float and vector units, as GCC's built-ins for FPSCR use them.
            (Kind::Coprocessor, Some(8..=11 | 14 | 15)) => {
                let state = [unit::FLOAT_FLAGS, unit::FLOAT_STICKY, unit::FLOAT_MODE, unit::TAIL_SIZE, unit::P0];
                let all = register::CONVENTION.vector | state.into_iter().collect::<Units>();
                (effects.reads, effects.writes) = (effects.reads | all, effects.writes | all);
            }
            (Kind::ModifiedCarry, Some(value)) if codec::is_rotated(value) => effects.writes |= unit::C,
            (Kind::ModifiedCarry, None) => {
                (effects.reads, effects.writes) = (effects.reads | unit::C, effects.writes | unit::C)
            }
            _ => {}
        }
    }

    fn refine(effects: &mut Effects) {
        if effects.flow == Flow::Next && effects.writes.contains(unit::PC) {
            effects.flow = if effects.role == Role::Pop { Flow::Return } else { Flow::Indirect };
        }
        effects.pinned |= effects.flow != Flow::Table && effects.reads.contains(unit::PC);
    }
}
