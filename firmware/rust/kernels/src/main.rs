//! Calls Helium kernels from Rust, which has no stable way to write them.

#![no_std]
#![no_main]

use core::{array, panic::PanicInfo};

use cortex_m as _;
#[cfg(feature = "rtt")]
use defmt_rtt as _;
#[cfg(not(feature = "rtt"))]
use defmt_semihosting as _;

unsafe extern "C" {
    /// Written with intrinsics. Lathe predicates its tail.
    fn dot_q15_helium(a: *const i16, b: *const i16, n: i32) -> i32;
    /// Written as a scalar loop. Lathe vectorizes it.
    fn relu_i8(out: *mut i8, input: *const i8, n: i32);
}

fn dot(a: &[i16], b: &[i16]) -> i32 {
    // SAFETY: the kernel reads as many elements as both slices have.
    unsafe { dot_q15_helium(a.as_ptr(), b.as_ptr(), a.len().min(b.len()) as i32) }
}

fn relu<const N: usize>(input: &[i8; N]) -> [i8; N] {
    let mut out = [0; N];
    // SAFETY: both arrays have `N` elements.
    unsafe { relu_i8(out.as_mut_ptr(), input.as_ptr(), N as i32) };
    out
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let ramp: [i16; 37] = array::from_fn(|index| 3 * index as i16 - 50);
    let energy = dot(&ramp, &ramp);
    defmt::info!("the ramp's energy is {}", energy);
    assert!(energy == ramp.iter().map(|&sample| i32::from(sample).pow(2)).sum());

    let bytes = ramp.map(|sample| sample as i8);
    let rectified = relu(&bytes);
    defmt::info!("rectified, its middle is {}", rectified[15..20]);
    assert!(rectified == bytes.map(|sample| sample.max(0)));
    semihosting::process::exit(0)
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    defmt::error!("{}", defmt::Display2Format(info));
    semihosting::process::exit(1)
}
