//! RISC-V's extensions, and the assembler's options that change what an instruction becomes.

use crate::Features;

/// Words have 32 bits.
pub const RV32: Features = Features(1 << 0);
/// Words have 64 bits.
pub const RV64: Features = Features(1 << 1);
/// Division.
pub const M: Features = Features(1 << 2);
/// Multiplication.
pub const ZMMUL: Features = Features(1 << 3);
/// `lr` and `sc`.
pub const A: Features = Features(1 << 4);
/// Single-precision float.
pub const F: Features = Features(1 << 5);
/// Double-precision float.
pub const D: Features = Features(1 << 6);
/// Compressed integer instructions (Zca).
pub const C: Features = Features(1 << 7);
/// The integer vector instructions, on elements of up to 32 bits at least (Zve32x).
pub const VECTOR: Features = Features(1 << 8);
/// The float vector instructions, in single precision at least (Zve32f).
pub const VECTOR_FLOAT: Features = Features(1 << 9);
/// The whole vector extension: elements of 64 bits, and registers of 128 or more.
pub const V: Features = Features(1 << 10);
/// Control and status registers.
pub const ZICSR: Features = Features(1 << 11);
/// `fence.i`.
pub const ZIFENCEI: Features = Features(1 << 12);
/// `pause`.
pub const ZIHINTPAUSE: Features = Features(1 << 13);
/// Conditional zeroing.
pub const ZICOND: Features = Features(1 << 14);
/// Address generation.
pub const ZBA: Features = Features(1 << 15);
/// Basic bit manipulation.
pub const ZBB: Features = Features(1 << 16);
/// Carry-less multiplication.
pub const ZBC: Features = Features(1 << 17);
/// Single-bit instructions.
pub const ZBS: Features = Features(1 << 18);
/// Half-precision arithmetic.
pub const ZFH: Features = Features(1 << 19);
/// Half-precision loads, stores, moves and conversions.
pub const ZFHMIN: Features = Features(1 << 20);
/// Half-precision vector arithmetic.
pub const ZVFH: Features = Features(1 << 21);
/// Vector bit manipulation.
pub const ZVBB: Features = Features(1 << 22);
/// Atomic read-modify-write instructions.
pub const ZAAMO: Features = Features(1 << 23);
/// Compressed single-precision loads and stores, which only a 32-bit target has.
pub const ZCF: Features = Features(1 << 24);
/// Compressed double-precision loads and stores.
pub const ZCD: Features = Features(1 << 25);
/// Rotations, byte reversal and logic with an inverted operand.
pub const ZBB_OR_ZBKB: Features = Features(1 << 26);
/// The part of vector bit manipulation that ciphers use.
pub const ZVKB: Features = Features(1 << 27);
/// Every extension above.
pub const EXTENSIONS: Features = Features((1 << 28) - 1 - RV32.0 - RV64.0 - ZCF.0);

/// Compressed byte and half-word accesses, extensions and products.
pub const ZCB: Features = Features(1 << 34);
/// Compressed pushes and pops.
pub const ZCMP: Features = Features(1 << 35);
/// Compressed operations that may be given a meaning.
pub const ZCMOP: Features = Features(1 << 36);
/// Packing and reversing bits.
pub const ZBKB: Features = Features(1 << 37);
/// Float constants, rounding and quiet comparisons.
pub const ZFA: Features = Features(1 << 38);
/// Cleaning and invalidating cache blocks.
pub const ZICBOM: Features = Features(1 << 39);
/// Prefetching.
pub const ZICBOP: Features = Features(1 << 40);
/// Zeroing cache blocks.
pub const ZICBOZ: Features = Features(1 << 41);
/// Hints that an access has no locality.
pub const ZIHINTNTL: Features = Features(1 << 42);
/// Waiting on a reservation.
pub const ZAWRS: Features = Features(1 << 43);
/// Operations that may be given a meaning.
pub const ZIMOP: Features = Features(1 << 44);
/// Vector carry-less multiplication.
pub const ZVBC: Features = Features(1 << 45);

/// There are only sixteen general registers.
pub const EMBEDDED: Features = Features(1 << 31);
/// `la` loads from the global offset table.
pub const PIC: Features = Features(1 << 32);
/// The linker may shorten calls and addresses, and so must also restore alignment.
pub const RELAX: Features = Features(1 << 33);
