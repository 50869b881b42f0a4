//! Arm's build attributes: which objects can work together, and what the whole needs.

use crate::attributes::{Attributes, Choice, Conflict, Scheme, number};
use alloc::format;
use object::elf;

// Tags, from "Addenda to the ABI for the Arm Architecture".
const CPU_RAW_NAME: u64 = 4;
const CPU_NAME: u64 = 5;
const CPU_ARCH: u64 = 6;
const PROFILE: u64 = 7;
const FP_ARCH: u64 = 10;
const R9_USE: u64 = 14;
const WCHAR_SIZE: u64 = 18;
const FP_NUMBER_MODEL: u64 = 23;
const ALIGN_PRESERVED: u64 = 25;
const ENUM_SIZE: u64 = 26;
const HARD_FP_USE: u64 = 27;
const VFP_ARGS: u64 = 28;
const WMMX_ARGS: u64 = 29;
const OPTIMIZATION_GOALS: u64 = 30;
const COMPATIBILITY: u64 = 32;
const HALF_FORMAT: u64 = 38;
const BTI_USE: u64 = 74;
const PACRET_USE: u64 = 76;
const IN_VFP_REGISTERS: u64 = 1;
const NO_FLOAT_ARGUMENTS: u64 = 3;

// Values of `CPU_ARCH`. Those below `V7` are of processors that also have Arm state.
const V6KZ: u64 = 7;
const V6T2: u64 = 8;
const V6K: u64 = 9;
const V7: u64 = 10;
const V6_M: u64 = 11;
const V6S_M: u64 = 12;
const V7E_M: u64 = 13;
const V8_M_BASE: u64 = 16;
const V8_M_MAIN: u64 = 17;
const V8_1_M_MAIN: u64 = 21;

pub const SCHEME: Scheme = Scheme {
    section_name: b".ARM.attributes",
    section_kind: elf::SHT_ARM_ATTRIBUTES,
    vendor: b"aeabi",
    form: |tag| {
        let is_text = matches!(tag, CPU_RAW_NAME | CPU_NAME) || tag > COMPATIBILITY && tag % 2 == 1;
        (!is_text, is_text || tag == COMPATIBILITY)
    },
    choices: &[
        Choice::of(PROFILE, &[(b'M', "profile M"), (b'A', "profile A"), (b'R', "profile R"), (b'S', "profile A or R")]),
        Choice::of(R9_USE, &[(0, "r9 freely"), (1, "r9 as static base"), (2, "r9 as thread pointer")]),
        Choice::of(WMMX_ARGS, &[(0, "no WMMX arguments"), (1, "WMMX arguments")]),
        Choice::of(HALF_FORMAT, &[(1, "IEEE half floats"), (2, "alternative half floats")]),
        Choice {
            is_excused: Some(|options| options.allow_wchar_sizes),
            ..Choice::of(WCHAR_SIZE, &[(2, "a 2-byte wchar_t"), (4, "a 4-byte wchar_t")])
        },
        Choice {
            is_excused: Some(|options| options.allow_enum_sizes),
            ..Choice::of(ENUM_SIZE, &[(1, "short enums"), (2, "32-bit enums")])
        },
    ],
    // An assembler that is given no processor marks even plain data as Armv4T.
    of_data: |attributes| _ = attributes.entry(CPU_ARCH).and_modify(|it| it.number *= u64::from(it.number >= V7)),
    merge,
};

pub fn is_hard_float(attributes: &Attributes) -> bool {
    number(attributes, VFP_ARGS) == IN_VFP_REGISTERS
}

/// Code that states no architecture is taken to be for the Cortex-M55.
pub fn has_thumb_2(attributes: &Attributes) -> bool {
    !matches!(number(attributes, CPU_ARCH), 1..=V6KZ | V6K | V6_M | V6S_M | V8_M_BASE)
}

pub fn has_movw(attributes: &Attributes) -> bool {
    has_thumb_2(attributes) || number(attributes, CPU_ARCH) == V8_M_BASE
}

pub fn has_security_extension(attributes: &Attributes) -> bool {
    matches!(number(attributes, CPU_ARCH), V8_M_BASE | V8_M_MAIN | V8_1_M_MAIN)
}

/// The least architecture that runs the code of both. Their numbers are in the order of their invention.
fn join_architectures(a: u64, b: u64) -> Option<u64> {
    match (a.min(b), a.max(b)) {
        (older, newer) if older == 0 || older == newer => Some(newer),
        (V6T2 | V7, V6_M | V6S_M) | (V6T2, V6K) => Some(V7),
        (V6_M | V6S_M, V8_M_BASE) => Some(V8_M_BASE),
        (V7..=V7E_M | V8_M_BASE | V8_M_MAIN, newer @ (V8_M_MAIN | V8_1_M_MAIN)) => Some(newer),
        (_, V8_M_BASE | V8_M_MAIN | V8_1_M_MAIN) => None,
        (_, newer) => Some(newer),
    }
}

fn merge(merged: &mut Attributes, next: &Attributes) -> Option<Conflict> {
    let arguments = |it: &Attributes| {
        Some(number(it, VFP_ARGS)).filter(|&how| how != NO_FLOAT_ARGUMENTS && number(it, FP_NUMBER_MODEL) != 0)
    };
    let convention = |how| if how == IN_VFP_REGISTERS { "the hard-float ABI" } else { "the soft-float ABI" }.into();
    let passing = match (arguments(next), arguments(merged)) {
        (Some(later), Some(earlier)) if later != earlier => return Some((convention(later), convention(earlier))),
        (later, earlier) => later.or(earlier).unwrap_or(number(merged, VFP_ARGS).max(number(next, VFP_ARGS))),
    };
    let (earlier, later) = (number(merged, CPU_ARCH), number(next, CPU_ARCH));
    let Some(architecture) = join_architectures(earlier, later) else {
        let names = ["7", "6-M", "6S-M", "7E-M", "8-A", "8-R", "8-M Baseline", "8-M Mainline"];
        let name = |number: u64| match number.checked_sub(V7) {
            None => "6 or older",
            Some(_) if number == V8_1_M_MAIN => "8.1-M Mainline",
            Some(index) => names.get(index as usize).unwrap_or(&"8.1-A or newer"),
        };
        return Some((format!("Armv{}", name(later)), format!("Armv{}", name(earlier))));
    };
    let is_newer = architecture != earlier;
    // Zero allows double precision, so it is the wider setting wherever there is a float unit at all.
    let precision =
        [&*merged, next].into_iter().filter(|it| number(it, FP_ARCH) != 0).map(|it| number(it, HARD_FP_USE)).min();
    for (&tag, value) in next {
        let known = merged.entry(tag).or_default();
        match tag {
            CPU_RAW_NAME | CPU_NAME if is_newer => known.clone_from(value),
            ALIGN_PRESERVED | OPTIMIZATION_GOALS | BTI_USE | PACRET_USE => {}
            _ => known.number = known.number.max(value.number),
        }
    }
    // A promise holds for the whole only if every part makes it.
    for tag in [ALIGN_PRESERVED, BTI_USE, PACRET_USE] {
        merged.entry(tag).and_modify(|known| known.number = known.number.min(number(next, tag)));
    }
    merged.entry(CPU_ARCH).or_default().number = architecture;
    merged.entry(VFP_ARGS).or_default().number = passing;
    merged.entry(HARD_FP_USE).or_default().number = precision.unwrap_or(0);
    None
}
