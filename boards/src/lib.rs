//! Boards, their start-up code, and running firmware on them.
//!
//! This crate is an internal of the `lathe` program, and may change in any release.
//!
//! A [`Board`] is data. [`Firmware`] links objects with the board's start-up code into an [`Image`]. A [`Machine`]
//! runs an image under a debugger's control, which is how exits, faults and hangs are seen alike on an [`Emulator`]
//! and through a probe.

pub mod bench;
mod board;
pub mod call;
pub mod export;
mod firmware;
mod image;
pub mod interrupt;
mod lines;
#[cfg(feature = "defmt")]
mod log;
mod machine;
mod page;
pub mod profile;
pub mod qemu;
mod run;

pub use board::{Board, Console, Counter, Load, Memory, PowerOff, Probe, Qemu, Region, Variant};
pub use firmware::{Diagnostics, Firmware, output_of};
pub use image::{Image, Segment};
#[cfg(feature = "defmt")]
pub use log::Log;
pub use machine::{Family, Machine, Output, Platform, Register, Stop};
pub use qemu::{Emulation, Emulator};
pub use run::{Ending, run};
