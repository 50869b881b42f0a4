//! `.eabi_attribute`, and the attributes that follow from the processor.

use alloc::string::String;

use lathe_isa::arm::feature::{BASELINE, DOUBLE, DSP, FLOAT, MVE, MVE_FLOAT, V8};
use object::elf;

use crate::{
    attributes::Attributes,
    object::Object,
    parse::{Cursor, Parser},
};

const CPU_NAME: u32 = 5;
pub const CPU_ARCH: u32 = 6;
const CPU_ARCH_PROFILE: u32 = 7;
const THUMB_ISA_USE: u32 = 9;
const FP_ARCH: u32 = 10;
const HARD_FP_USE: u32 = 27;
const DSP_EXTENSION: u32 = 46;
const MVE_ARCH: u32 = 48;
const NO_DEFAULTS: u32 = 64;
const CONFORMANCE: u32 = 67;

/// Armv7, as a value of [`CPU_ARCH`].
const FIRST_WITH_PROFILES: u64 = 10;

/// The names of the tags from 4 on, after `Tag_`, with a dash for an unused number.
const NAMES: &str = "CPU_raw_name CPU_name CPU_arch CPU_arch_profile ARM_ISA_use THUMB_ISA_use FP_arch WMMX_arch \
    Advanced_SIMD_arch PCS_config ABI_PCS_R9_use ABI_PCS_RW_data ABI_PCS_RO_data ABI_PCS_GOT_use ABI_PCS_wchar_t \
    ABI_FP_rounding ABI_FP_denormal ABI_FP_exceptions ABI_FP_user_exceptions ABI_FP_number_model ABI_align_needed \
    ABI_align_preserved ABI_enum_size ABI_HardFP_use ABI_VFP_args ABI_WMMX_args ABI_optimization_goals \
    ABI_FP_optimization_goals compatibility - CPU_unaligned_access - FP_HP_extension - ABI_FP_16bit_format - - - \
    MPextension_use - DIV_use - DSP_extension - MVE_arch - PAC_extension - BTI_extension - - - - - - - - - - - \
    nodefaults also_compatible_with T2EE_use conformance Virtualization_use - - - - - BTI_use - PACRET_use";

const OLDER_NAMES: [(&str, u32); 4] =
    [("VFP_arch", FP_ARCH), ("ABI_align8_needed", 24), ("ABI_align8_preserved", 25), ("VFP_HP_extension", 36)];

pub fn directive(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let tag = if cursor.rest().starts_with(b"Tag_") {
        let name = cursor.word();
        let found = NAMES.split(' ').zip(4..).chain(OLDER_NAMES).find(|row| row.0.as_bytes() == &name[4..]);
        found.ok_or_else(|| cursor.unknown("attribute", name))?.1
    } else {
        parser.program.number(cursor, "a tag")?
    };
    let value = parser.attribute_value(cursor)?;
    parser.program.arm.attributes.set(tag, value);
    Ok(())
}

pub fn write(object: &mut Object) {
    let state = &mut object.program.arm;
    let (processor, mut all) = (&state.processor, Attributes::default());
    let has = |feature| processor.features.has(feature);
    all.set_text(CPU_NAME, processor.name.as_bytes());
    all.set_number(CPU_ARCH, processor.architecture);
    if processor.architecture >= FIRST_WITH_PROFILES {
        all.set_number(CPU_ARCH_PROFILE, b'M'.into());
    }
    all.set_number(THUMB_ISA_USE, if has(V8) { 3 } else { 2 - u64::from(has(BASELINE)) });
    if has(FLOAT) {
        all.set_number(FP_ARCH, processor.unit_version.into());
        all.set_number(HARD_FP_USE, (!has(DOUBLE)).into());
    }
    all.set_number(DSP_EXTENSION, (has(DSP) && has(V8)).into());
    all.set_number(MVE_ARCH, u64::from(has(MVE)) + u64::from(has(MVE_FLOAT)));
    state.attributes.iter().for_each(|(tag, stated)| all.set(*tag, stated.clone()));
    let encoded = all.encode("aeabi", &[CONFORMANCE, NO_DEFAULTS], false);
    object.write_attributes(".ARM.attributes", elf::SHT_ARM_ATTRIBUTES, encoded);
}
