//! RISC-V's flags and directives, and the attributes and header flags that come of them.

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{Features, riscv::feature};
use object::elf;

use super::{THREAD_OFFSET_32, THREAD_OFFSET_64, architecture::Architecture};
use crate::{
    attributes::Attributes,
    object::Object,
    parse::{Cursor, Directive, Parser},
    program::{Datum, Program, Sections},
};

const ARCHITECTURE_TAG: u32 = 5;
const UNALIGNED_TAG: u32 = 6;
const TAGS: &[(&str, u32)] = &[
    ("stack_align", 4),
    ("arch", ARCHITECTURE_TAG),
    ("unaligned_access", UNALIGNED_TAG),
    ("priv_spec", 8),
    ("priv_spec_minor", 10),
    ("priv_spec_revision", 12),
    ("atomic_abi", 14),
];

/// What may follow `ilp32` or `lp64`, and its bits in the header.
const CONVENTIONS: [(&str, u32); 4] = [
    ("", 0),
    ("f", elf::EF_RISCV_FLOAT_ABI_SINGLE.0),
    ("d", elf::EF_RISCV_FLOAT_ABI_DOUBLE.0),
    ("e", elf::EF_RISCV_RVE.0),
];

pub const DIRECTIVES: &[Directive] = &[
    (".word", |parser, cursor| parser.integers(cursor, 4)),
    (".dword", |parser, cursor| parser.integers(cursor, 8)),
    (".dtprelword", |parser, cursor| thread_offset(parser, cursor, THREAD_OFFSET_32, 4)),
    (".dtpreldword", |parser, cursor| thread_offset(parser, cursor, THREAD_OFFSET_64, 8)),
    (".option", option),
    (".attribute", attribute),
    (".variant_cc", variant_convention),
    (".insn", encoded),
];

/// What `.option push` saves.
#[derive(Clone, Default)]
struct Settings {
    architecture: Architecture,
    is_position_independent: bool,
    is_fixed: bool,
    /// `.option norvc`, which also holds back the extensions that build on C.
    is_uncompressed: bool,
}

/// What RISC-V's flags and directives remember.
#[derive(Default)]
pub struct State {
    settings: Settings,
    saved: Vec<Settings>,
    attributes: Attributes,
    omits_architecture: bool,
    /// The header's bits for the calling convention, if a flag names one.
    convention: Option<u32>,
    has_compressed: bool,
}

fn features(program: &mut Program) -> Result<Features, String> {
    let Settings { architecture, is_position_independent, is_fixed, is_uncompressed } = &program.riscv.settings;
    let options =
        if *is_position_independent { feature::PIC.0 } else { 0 } | if *is_fixed { 0 } else { feature::RELAX.0 };
    let all = architecture.features(program.target().word_bits())?.0 | options;
    let features = Features(if *is_uncompressed { all & !feature::C.0 } else { all });
    program.riscv.has_compressed |= features.has(feature::C);
    Ok(features)
}

pub fn configure(program: &mut Program) -> Result<(), String> {
    let (target, state) = (program.target(), &mut program.riscv);
    let bits = target.word_bits();
    let convention = if bits == 64 { "lp64" } else { "ilp32" };
    state.settings.architecture.choose(target.name(), bits)?;
    for flag in &program.options.machine_flags {
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-march", text) => {
                state.settings.architecture.choose(text, bits)?;
                program.has_named_model = true;
            }
            ("-mabi", name)
                if let Some(row) = CONVENTIONS.iter().find(|row| name.strip_prefix(convention) == Some(row.0)) =>
            {
                state.convention = Some(row.1);
            }
            ("-misa-spec", version) => state.settings.architecture.has_old_base = version == "2.2",
            ("-fpic" | "-fPIC" | "-fno-pic", _) => state.settings.is_position_independent = flag != "-fno-pic",
            ("-mrelax" | "-mno-relax", _) => state.settings.is_fixed = flag == "-mno-relax",
            ("-march-attr" | "-mno-arch-attr", _) => state.omits_architecture = flag == "-mno-arch-attr",
            ("-mpriv-spec" | "-mcsr-check" | "-mno-csr-check" | "-mlittle-endian", _) => {}
            _ => return Err(format!("`{flag}` is not supported for {target}")),
        }
    }
    program.features = features(program)?;
    program.sections[Sections::TEXT].least_alignment = if program.features.has(feature::C) { 1 } else { 2 };
    Ok(())
}

fn option(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let (bits, state) = (parser.program.target().word_bits(), &mut parser.program.riscv);
    let settings = &mut state.settings;
    match &cursor.token()?.to_ascii_lowercase()[..] {
        b"rvc" => {
            settings.is_uncompressed = false;
            if !settings.architecture.features(bits)?.has(feature::C) {
                settings.architecture.add("c")?;
            }
        }
        b"norvc" => {
            settings.is_uncompressed = true;
            if !settings.architecture.builds_on_compressed() {
                settings.architecture.remove("c");
            }
        }
        name @ (b"pic" | b"nopic") => settings.is_position_independent = name == b"pic",
        name @ (b"relax" | b"norelax") => settings.is_fixed = name == b"norelax",
        b"csr-check" | b"no-csr-check" => {}
        b"push" => state.saved.push(settings.clone()),
        b"pop" => *settings = state.saved.pop().ok_or("there is no `.option push` for this to undo")?,
        b"arch" => {
            while cursor.eat(b',') {
                let change = crate::message::printable(&cursor.token()?).to_ascii_lowercase();
                settings.is_uncompressed &=
                    change.starts_with(['+', '-']) && !change.starts_with("+c") && !change.starts_with("+zc");
                match change.split_at_checked(1) {
                    Some(("+", name)) => settings.architecture.add(name)?,
                    Some(("-", name)) => settings.architecture.remove(name),
                    _ => settings.architecture.choose(&change, bits)?,
                }
            }
        }
        other => return Err(cursor.unknown("option", other)),
    }
    let features = features(parser.program)?;
    parser.set_features(features);
    Ok(())
}

fn attribute(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let tag = if cursor.peek().is_some_and(|first| first.is_ascii_alphabetic()) {
        let name = cursor.word();
        let known = TAGS.iter().find(|row| row.0.as_bytes() == name.strip_prefix(b"Tag_RISCV_").unwrap_or(name));
        known.ok_or_else(|| cursor.unknown("attribute", name))?.1
    } else {
        parser.program.number(cursor, "a tag")?
    };
    let value = parser.attribute_value(cursor)?;
    let program = &mut *parser.program;
    if tag != ARCHITECTURE_TAG {
        program.riscv.attributes.set(tag, value);
        return Ok(());
    }
    let (text, bits) = (value.text.ok_or("the architecture is a string")?, program.target().word_bits());
    program.riscv.settings.architecture.choose(&crate::message::printable(&text), bits)?;
    let features = features(program)?;
    parser.set_features(features);
    Ok(())
}

fn thread_offset(parser: &mut Parser, cursor: &mut Cursor, operator: u8, bytes: u8) -> Result<(), String> {
    let value = parser.program.expression(cursor)?;
    parser.push_unknown(value, Datum { operator: Some(operator), ..Datum::plain(bytes) })
}

fn variant_convention(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let symbol = parser.program.symbol_operand(cursor)?;
    parser.program.symbols[symbol].other.0 |= elf::STO_RISCV_VARIANT_CC.0;
    Ok(())
}

/// `.insn` with a format is a table row; without one it gives the bits, after an optional length.
fn encoded(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let mut ahead = cursor.clone();
    if ahead.word().first().is_some_and(u8::is_ascii_alphabetic) && ahead.peek().is_some_and(crate::scan::is_name) {
        cursor.at = 0;
        return parser.instruction(cursor);
    }
    let first = parser.program.constant(cursor)?;
    let (length, bits) = parser.program.further_constant(cursor)?.map_or((None, first), |bits| (Some(first), bits));
    let bytes = match bits.trailing_ones() {
        0..2 => 2,
        2..5 => 4,
        5 => 6,
        6 => 8,
        _ => return Err("instructions of more than 64 bits are not supported".into()),
    };
    if length.is_some_and(|length| length != bytes) || (bits as u64).unbounded_shr(8 * bytes as u32) != 0 {
        return Err(format!("the low bits of {bits:#x} make it an instruction of {bytes} bytes"));
    }
    parser.push_bytes(&bits.to_le_bytes()[..bytes as usize], true)
}

/// Writes the attributes, and gives the header's flags.
pub fn finish(object: &mut Object) -> u32 {
    let (bits, features) = (object.program.target().word_bits(), object.program.features);
    let state = &mut object.program.riscv;
    if !state.omits_architecture {
        state.attributes.set_text(ARCHITECTURE_TAG, state.settings.architecture.text(bits).as_bytes());
    }
    let usual = match () {
        () if features.has(feature::EMBEDDED) => elf::EF_RISCV_RVE.0,
        () if features.has(feature::D) => elf::EF_RISCV_FLOAT_ABI_DOUBLE.0,
        () => 0,
    };
    let flags = state.convention.unwrap_or(usual) | if state.has_compressed { elf::EF_RISCV_RVC.0 } else { 0 };
    let encoded = state.attributes.encode("riscv", &[], false);
    object.write_attributes(".riscv.attributes", elf::SHT_RISCV_ATTRIBUTES, encoded);
    flags
}
