//! Holds kernels as text, optimizes and assembles them on the Cortex-M55, and runs the code that it made.

#![no_std]
#![no_main]

mod heap;

use core::{array, mem};

use defmt_semihosting as _;
use lathe_driver::{Level, NoIncludes, Options, Target, assemble};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, read::elf::ElfFile32};

const HELIUM: &str = include_str!("../../../dsp/cortex-m55/helium.s");
const SCALAR: &str = include_str!("../../../dsp/cortex-m55/scalar.s");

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
    let bytes = translation.output.expect("the kernels have errors");
    let object = ElfFile32::<LittleEndian>::parse(&bytes[..]).expect("Lathe writes ELF");
    let text = object.section_by_name(".text").expect("the kernels have code");
    assert!(text.relocations().next().is_none(), "the kernels must run at any address");
    let instructions = text.data().expect("the code is in the object");
    code.0[..instructions.len()].copy_from_slice(instructions);
    cortex_m::asm::dsb();
    cortex_m::asm::isb();
    object.symbol_by_name(function).expect("the kernels have the function").address() as usize
}

#[cortex_m_rt::entry]
fn main() -> ! {
    heap::start();
    let mut code = Code([0; _]);
    let ramp: [i16; 37] = array::from_fn(|index| 3 * index as i16 - 50);
    for (source, level, function) in [(HELIUM, Level::O1, "dot_q15_helium"), (SCALAR, Level::O2, "dot_q15")] {
        let offset = compile(source, level, function, &mut code);
        // SAFETY: the code at that offset is a function of this type, and reads as many elements as the ramp has.
        let energy = unsafe {
            let dot = mem::transmute::<*const u8, Dot>(code.0.as_ptr().add(offset));
            dot(ramp.as_ptr(), ramp.as_ptr(), ramp.len() as i32)
        };
        let (lines, peak) = (source.lines().count(), heap::take_peak());
        defmt::info!("{=str} gave {}; {} lines took at most {} bytes of heap", function, energy, lines, peak);
        assert!(energy == ramp.iter().map(|&sample| i32::from(sample).pow(2)).sum());
    }
    semihosting::process::exit(0)
}
