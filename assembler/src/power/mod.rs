//! POWER's dialect, for 64-bit ELFv2 and 32-bit System V objects.

mod directives;
mod processor;

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{
    ExpressionId, Features, Instruction, Target,
    power::feature::{SERVER, TWO_BIT_HINTS, V3, VSX},
};
use object::elf::{self, RelocationType};

use crate::{
    dialect::{DataOperator, Dialect, Facts, Gap, Relaxation},
    object::Object,
    program::{Program, SymbolId, WellKnown},
};

/// What POWER's flags and directives remember.
#[derive(Default)]
pub struct State {
    /// Features that flags have added to whichever processor is chosen.
    sticky: Features,
    /// What `.machine push` has saved.
    saved: Vec<Features>,
    header_flags: u32,
}

/// The dialect of one of the two targets.
pub struct Power(pub Target);

const fn datum(suffix: &'static str, bytes: u8, relocation: RelocationType) -> DataOperator {
    DataOperator { suffix, bytes, relocation }
}

const NARROW: Facts = Facts {
    comment: b'#',
    double_slash_comments: false,
    dollar_is_location: true,
    register_aliases: false,
    argument_characters: b"%[",
    directives: directives::DIRECTIVES,
    data_operators: &[
        datum("@l", 2, elf::R_PPC_ADDR16_LO),
        datum("@h", 2, elf::R_PPC_ADDR16_HI),
        datum("@ha", 2, elf::R_PPC_ADDR16_HA),
        datum("@sdarel", 2, elf::R_PPC_SDAREL16),
        datum("@fixup", 4, elf::R_PPC_ADDR32),
        datum("@plt", 4, elf::R_PPC_PLT32),
        datum("@dtpmod", 4, elf::R_PPC_DTPMOD32),
        datum("@dtprel", 4, elf::R_PPC_DTPREL32),
        datum("@tprel", 4, elf::R_PPC_TPREL32),
    ],
    relaxation: Relaxation::Predictive,
    instruction_alignment: 0,
    instruction_address_mask: 3,
    local_common_alignment: 8,
    code_size_power: Some(0),
    linker_relaxes: false,
    explicit_addends: true,
    function_bias: 0,
    code_symbol: None,
    machine: elf::EM_PPC,
    code_alignment: 4,
    data_alignment: -4,
    return_column: 65,
    initial_frame: &[gimli::DW_CFA_def_cfa.0, 1, 0],
    frame_version: 1,
    eh_frame_alignment: Some(4),
};

const WIDE: Facts = Facts {
    data_operators: &[
        datum("@l", 2, elf::R_PPC64_ADDR16_LO),
        datum("@h", 2, elf::R_PPC64_ADDR16_HI),
        datum("@ha", 2, elf::R_PPC64_ADDR16_HA),
        datum("@tocbase", 8, elf::R_PPC64_TOC),
        datum("@dtpmod", 8, elf::R_PPC64_DTPMOD64),
        datum("@dtprel", 8, elf::R_PPC64_DTPREL64),
        datum("@tprel", 8, elf::R_PPC64_TPREL64),
    ],
    machine: elf::EM_PPC64,
    data_alignment: -8,
    ..NARROW
};

/// The bits of a symbol's `st_other` that give the distance to its local entry point.
const LOCAL_ENTRY: u8 = 0xe0;
const LOCAL_ENTRY_SHIFT: u32 = LOCAL_ENTRY.trailing_zeros();
const REL24_NOTOC: RelocationType = RelocationType(116);
const BRANCHES: [RelocationType; 3] = [elf::R_PPC_REL24, elf::R_PPC_REL14, REL24_NOTOC];

/// Only the linker knows at which of a function's two entry points a branch should arrive.
fn has_local_entry(program: &Program, symbol: SymbolId) -> bool {
    program.with_aliased(symbol).into_iter().any(|symbol| program.symbols[symbol].other.0 & LOCAL_ENTRY != 0)
}

impl Power {
    fn is_wide(&self) -> bool {
        self.0.word_bits() == 64
    }
}

impl Dialect for Power {
    fn facts(&self) -> &'static Facts {
        if self.is_wide() { &WIDE } else { &NARROW }
    }

    fn sections(&self, target: Target) -> &'static [WellKnown] {
        if target.word_bits() == 64 {
            &[
                (".sbss", elf::SHT_NOBITS, "aw"),
                (".sdata", elf::SHT_PROGBITS, "aw"),
                (".toc", elf::SHT_PROGBITS, "aw"),
                (".toc1", elf::SHT_PROGBITS, "aw"),
                (".tocbss", elf::SHT_NOBITS, "aw"),
            ]
        } else {
            &[
                (".sbss", elf::SHT_NOBITS, "aw"),
                (".sbss2", elf::SHT_PROGBITS, "a"),
                (".sdata", elf::SHT_PROGBITS, "aw"),
                (".sdata2", elf::SHT_PROGBITS, "a"),
                (".PPC.EMB.sbss0", elf::SHT_PROGBITS, "a"),
                (".PPC.EMB.sdata0", elf::SHT_PROGBITS, "a"),
            ]
        }
    }

    fn configure(&self, program: &mut Program) -> Result<(), String> {
        processor::apply_flags(program)
    }

    fn pad_code(&self, object: &mut Object, bytes: u32, _: Gap) {
        const NOP: u32 = 0x6000_0000;
        const GROUP_ENDING_NOP: u32 = 0x6042_0000;
        const BRANCH: u32 = 0x4800_0000;
        const MOST_NOPS: u32 = 4;
        if !bytes.is_multiple_of(4) {
            return object.append_repeated(&[0], bytes);
        }
        let (count, features) = (bytes / 4, object.features);
        let is_skipped = count > MOST_NOPS && bytes < 1 << 25;
        // POWER7 and POWER8 dispatch in groups, and what is aligned should start one.
        let ends_group = features.has(SERVER) && features.has(VSX) && !features.has(V3);
        for index in 0..count {
            let word = match index {
                0 if is_skipped => BRANCH | bytes,
                _ if ends_group && index + 1 == count => GROUP_ENDING_NOP,
                _ => NOP,
            };
            object.append_integer(word.into(), 4);
        }
    }

    fn encode(&self, object: &mut Object, mut instruction: Instruction, size: u8) -> Result<(), String> {
        let set = object.program.set;
        let fixups = set.fixups(instruction);
        let relocation = |index: usize| fixups.get(index)?.relocation.map(RelocationType);
        if relocation(0) == Some(elf::R_PPC_REL14) && !object.features.has(TWO_BIT_HINTS) {
            // If the target is left to the linker, a one-bit hint is that of a forward branch.
            instruction = set.resolve(instruction, 0, 0).unwrap_or(instruction);
        }
        object.encode(instruction, size)?;
        if relocation(1).is_some() {
            // A linker must meet the mark of a thread-local variable before the call that it is on.
            object.swap_last_relocations();
        }
        Ok(())
    }

    fn resolves_locally(&self, program: &Program, _: RelocationType, symbol: SymbolId) -> bool {
        let named = program.symbol(symbol);
        !named.is_global() && !named.is_indirect_function() && !has_local_entry(program, symbol)
    }

    fn data_relocation(&self, bytes: u8) -> Option<RelocationType> {
        match bytes {
            2 => Some(elf::R_PPC_ADDR16),
            4 => Some(elf::R_PPC_ADDR32),
            8 if self.is_wide() => Some(elf::R_PPC64_ADDR64),
            _ => None,
        }
    }

    fn relative_relocation(&self, absolute: RelocationType, _: &[u8]) -> Option<RelocationType> {
        match absolute {
            elf::R_PPC_ADDR32 => Some(elf::R_PPC_REL32),
            elf::R_PPC_ADDR16 => Some(elf::R_PPC_REL16),
            elf::R_PPC_ADDR16_LO => Some(elf::R_PPC_REL16_LO),
            elf::R_PPC_ADDR16_HI => Some(elf::R_PPC_REL16_HI),
            elf::R_PPC_ADDR16_HA => Some(elf::R_PPC_REL16_HA),
            elf::R_PPC64_ADDR64 if self.is_wide() => Some(elf::R_PPC64_REL64),
            _ => None,
        }
    }

    fn needs_symbol(&self, program: &Program, relocation: RelocationType, symbol: SymbolId) -> bool {
        // A table's entry belongs to a symbol, and the addend of a call through one is not an offset.
        let names_entry = (elf::R_PPC_GOT16..=elf::R_PPC_PLTREL24).contains(&relocation)
            || (elf::R_PPC_PLT32..=elf::R_PPC_PLT16_HA).contains(&relocation)
            || (elf::R_PPC64_GOT16_DS..=elf::R_PPC64_PLT16_LO_DS).contains(&relocation);
        names_entry
            || self.is_thread_local(relocation)
            || BRANCHES.contains(&relocation) && has_local_entry(program, symbol)
    }

    fn is_thread_local(&self, relocation: RelocationType) -> bool {
        if self.is_wide() {
            (elf::R_PPC64_TLS..=elf::R_PPC64_TLSLD).contains(&relocation)
                || (elf::R_PPC64_TPREL16_HIGH..=elf::R_PPC64_DTPREL16_HIGHA).contains(&relocation)
        } else {
            (elf::R_PPC_TLS..=elf::R_PPC_TLSLD).contains(&relocation)
        }
    }

    fn finish(&self, object: &mut Object) -> u32 {
        object.program.power.header_flags
    }

    fn anchored(&self, object: &mut Object, symbol: SymbolId, value: ExpressionId) -> Result<(), String> {
        let code = match object.evaluator().constant(value)? {
            distance @ (0 | 1) => distance as u8,
            distance @ (4 | 8 | 16 | 32 | 64) => distance.trailing_zeros() as u8,
            distance => return Err(format!("a local entry point cannot be {distance} bytes into its function")),
        };
        let other = &mut object.program.symbols[symbol].other.0;
        *other = *other & !LOCAL_ENTRY | code << LOCAL_ENTRY_SHIFT;
        Ok(())
    }
}
