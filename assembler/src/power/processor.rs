//! The processor that flags and `.machine` choose.

use alloc::{format, string::String};

use lathe_isa::{
    Features,
    power::feature::{ALTIVEC, ANY, BOOK_E, POWER9, SERVER, TWO_BIT_HINTS, VSX, WIDE},
};
use object::elf;

use crate::{
    parse::{Cursor, Parser},
    program::Program,
};

const POWER4: u64 = WIDE.0 | SERVER.0 | TWO_BIT_HINTS.0;

/// The names of each group of processors, and its features. Those before POWER9 are told apart by their vector units.
const PROCESSORS: &[(&str, u64)] = &[
    ("ppc ppc32 com 601 603 604 750cl 821 850 860 e300 gekko broadway ppcps", 0),
    ("7400 7410 7450 7455", ALTIVEC.0),
    ("booke 403 405 440 464 476 e500 e500x2", BOOK_E.0),
    ("e500mc titan", BOOK_E.0 | TWO_BIT_HINTS.0),
    ("e500mc64 e5500 a2", BOOK_E.0 | POWER4),
    ("e6500", BOOK_E.0 | POWER4 | ALTIVEC.0),
    ("ppc64 ppc64bridge 620", WIDE.0),
    ("power4 pwr4 power5 pwr5 power5x pwr5x", POWER4),
    ("power6 pwr6 power6x cell", POWER4 | ALTIVEC.0),
    ("power7 pwr7 power8 pwr8", POWER4 | ALTIVEC.0 | VSX.0),
    // Their further instructions are refused where they stand.
    ("power9 pwr9 power10 pwr10 power11 pwr11 future", POWER9.0),
];

/// What stays enabled when another processor is chosen.
const EXTENSIONS: &[(&str, Features)] = &[
    ("any", ANY),
    ("altivec", ALTIVEC),
    ("vsx", Features(VSX.0 | ALTIVEC.0)),
    ("htm", Features(0)),
    ("spe", Features(0)),
];

/// The features after a processor or an extension is named.
fn choose(program: &mut Program, name: &str) -> Option<Features> {
    let sticky = &mut program.power.sticky.0;
    if let Some((_, extension)) = EXTENSIONS.iter().find(|(known, _)| *known == name) {
        *sticky |= extension.0;
        return Some(Features(program.features.0 | *sticky));
    }
    let (_, features) = PROCESSORS.iter().find(|(names, _)| names.split(' ').any(|known| known == name))?;
    Some(Features(features | *sticky))
}

pub fn apply_flags(program: &mut Program) -> Result<(), String> {
    let target = program.target();
    let (is_wide, is_big_endian) = (target.word_bits() == 64, target.is_big_endian());

    for flag in program.options.machine_flags.clone() {
        let header_flag = match flag.as_str() {
            "-a64" if is_wide => 0,
            "-a32" if !is_wide => 0,
            "-mbig" | "-mbig-endian" | "-be" | "-EB" if is_big_endian => 0,
            "-mlittle" | "-mlittle-endian" | "-le" | "-EL" if !is_big_endian => 0,
            // Register names are always taken.
            "-mregnames" | "-mno-regnames" => 0,
            "-K=PIC" | "-K=pic" | "-mrelocatable-lib" => elf::EF_PPC_RELOCATABLE_LIB.0,
            "-mrelocatable" => elf::EF_PPC_RELOCATABLE.0,
            "-memb" => elf::EF_PPC_EMB.0,
            _ => {
                let features = flag.strip_prefix("-m").and_then(|name| choose(program, name));
                program.has_named_model |= !EXTENSIONS.iter().any(|(name, _)| flag.strip_prefix("-m") == Some(name));
                let form = if is_wide { "64-bit, little-endian" } else { "32-bit, big-endian" };
                program.features =
                    features.ok_or_else(|| format!("`{flag}` is not supported for the {form} {target}"))?;
                0
            }
        };
        program.power.header_flags |= if is_wide { 0 } else { header_flag };
    }
    Ok(())
}

pub fn machine(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let (written, program) = (cursor.token()?, &mut *parser.program);
    let features = match &*String::from_utf8_lossy(&written).to_ascii_lowercase() {
        "push" => {
            program.power.saved.push(program.features);
            program.features
        }
        "pop" => program.power.saved.pop().ok_or("`.machine pop` has no `.machine push` before it")?,
        name => choose(program, name).ok_or_else(|| cursor.unknown("processor", &written))?,
    };
    parser.set_features(features);
    Ok(())
}
