//! Holds kernels as text, optimizes and assembles them on the Cortex-M55, and runs the code that it made.

#![no_std]
#![no_main]

mod heap;

use core::{array, mem, panic::PanicInfo};

use defmt_semihosting as _;
use lathe_driver::{Level, NoIncludes, Options, Target, assemble};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, read::elf::ElfFile32};

/// Each source, its level, and its function that gives a dot product.
const KERNELS: &[(&str, Level, &str)] = &[
    (include_str!("../../../dsp/cortex-m55/helium.s"), Level::O1, "dot_q15_helium"),
    #[cfg(feature = "whole")]
    (include_str!("../../../dsp/cortex-m55/scalar.s"), Level::O2, "dot_q15"),
];

type Dot = unsafe extern "C" fn(a: *const i16, b: *const i16, n: i32) -> i32;

#[repr(align(16))]
struct Code([u8; 4096]);

/// Makes code of `source`, and gives the offset of `function` in it, with its Thumb bit.
fn compile(source: &str, level: Level, function: &str, code: &mut Code) -> usize {
    let mut options = Options::new(Target::CortexM55);
    (options.level, options.remarks) = (level, true);
    let translation = assemble("kernels.s", source.as_bytes(), &options, &mut NoIncludes);
    for diagnostic in &translation.diagnostics {
        defmt::error!("{=str}", diagnostic.message);
    }
    for remark in translation.remarks.iter().filter(|remark| remark.function == function) {
        defmt::info!("{=str}: {=str}", function, remark.message);
    }
    let bytes = defmt::unwrap!(translation.output, "the kernels have errors");
    let object = defmt::unwrap!(ElfFile32::<LittleEndian>::parse(&bytes[..]).ok());
    let text = defmt::unwrap!(object.section_by_name(".text"));
    defmt::assert!(text.relocations().next().is_none(), "the kernels must run at any address");
    let instructions = defmt::unwrap!(text.data().ok());
    code.0[..instructions.len()].copy_from_slice(instructions);
    cortex_m::asm::dsb();
    cortex_m::asm::isb();
    defmt::unwrap!(object.symbol_by_name(function)).address() as usize
}

#[cortex_m_rt::entry]
fn main() -> ! {
    heap::start();
    let mut code = Code([0; _]);
    let ramp: [i16; 37] = array::from_fn(|index| 3 * index as i16 - 50);
    for &(source, level, function) in KERNELS {
        let offset = compile(source, level, function, &mut code);
        // SAFETY: the code at that offset is a function of this type, and reads as many elements as the ramp has.
        let energy = unsafe {
            let dot = mem::transmute::<*const u8, Dot>(code.0.as_ptr().add(offset));
            dot(ramp.as_ptr(), ramp.as_ptr(), ramp.len() as i32)
        };
        let (lines, peak) = (source.lines().count(), heap::take_peak());
        defmt::info!("{=str} gave {}; {} lines took at most {} bytes of heap", function, energy, lines, peak);
        defmt::assert_eq!(energy, ramp.iter().map(|&sample| i32::from(sample).pow(2)).sum());
    }
    semihosting::process::exit(0)
}

/// A handler that reads neither message nor place lets the linker drop those of every bounds check.
#[panic_handler]
fn panic(_: &PanicInfo) -> ! {
    defmt::error!("panicked");
    semihosting::process::exit(1)
}
