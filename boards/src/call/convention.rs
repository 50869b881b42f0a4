//! Where each target's hard-float calling convention puts things, in terms of the harness's frame.

use lathe_driver::Target;

use super::scalar::{Bytes, Scalar};
use crate::Family;

// The frame starts with eight bytes for each general register.
const FLOATS: usize = 256;
const VECTORS: usize = 512;
const CONDITIONS: usize = 704;
pub const FUNCTION: usize = 712;
pub const TICKS: usize = 720;
const CONTROLS: usize = 728;
pub const FRAME_SIZE: usize = 736;

/// Room for arguments above the stack pointer.
pub const STACK_SIZE: usize = 512;

/// The frame's layout, for the assembly.
pub const SYMBOLS: [(&str, usize); 6] = [
    ("FLOATS", FLOATS),
    ("VECTORS", VECTORS),
    ("CONDITIONS", CONDITIONS),
    ("FUNCTION", FUNCTION),
    ("TICKS", TICKS),
    ("CONTROLS", CONTROLS),
];

/// Part of the frame that a function must leave as it was.
struct Saved {
    name: String,
    offset: usize,
    size: usize,
    mask: u64,
}

pub struct Convention {
    target: Target,
    family: Family,
    pub word: usize,
}

impl Convention {
    pub fn of(target: Target) -> Self {
        Self { target, family: Family::of(target), word: Scalar::word(target).bytes }
    }

    pub fn stack_pointer(&self) -> u8 {
        match self.family {
            Family::Arm => 13,
            Family::RiscV => 2,
            Family::Power => 1,
        }
    }

    /// The registers that hold the program's global pointers.
    pub fn fixed(&self) -> &'static [u8] {
        match self.family {
            Family::Arm => &[],
            Family::RiscV => &[3, 4],
            Family::Power => &[2, 13],
        }
    }

    fn first_general(&self) -> usize {
        8 * usize::from(self.family.first_argument())
    }

    fn first_float(&self) -> usize {
        match self.family {
            Family::Arm => FLOATS,
            Family::RiscV => FLOATS + 8 * 10,
            Family::Power => FLOATS + 8,
        }
    }

    /// Puts arguments into the frame and onto the stack, and gives the bytes of the stack that the function may write.
    pub fn pass(&self, arguments: &[(Scalar, u64)], frame: &mut Bytes, stack: &mut Bytes) -> usize {
        let (registers, mut stacked) = match self.target {
            Target::CortexM55 => (4, 0_usize),
            Target::Power9 => (8, 96),
            Target::Ppc32 => (8, 8),
            _ => (8, 0),
        };
        let (mut next, mut floats_taken) = (0_usize, 0);
        for &(scalar, bits) in arguments {
            if scalar.is_float() {
                self.pass_float(scalar, bits, &mut floats_taken, frame);
                // ELFv2 sets a general register or stack slot aside for a float too.
                if self.target != Target::Power9 {
                    continue;
                }
            }
            let words = self.words(scalar, bits);
            if words.len() == 2 && self.family != Family::RiscV {
                next = next.next_multiple_of(2);
            }
            if next >= registers {
                stacked = stacked.next_multiple_of(words.len() * self.word);
            }
            for word in words {
                if next < registers {
                    frame.set(self.first_general() + 8 * next, self.word, word);
                } else {
                    stack.set(stacked, self.word, word);
                    stacked += self.word;
                }
                next += 1;
            }
        }
        stacked
    }

    /// An integer as the registers hold it.
    fn words(&self, scalar: Scalar, bits: u64) -> Vec<u64> {
        match scalar.bytes {
            8 if self.word == 4 && self.target.is_big_endian() => vec![bits >> 32, bits],
            8 if self.word == 4 => vec![bits, bits >> 32],
            4 if self.family == Family::RiscV => vec![bits as i32 as u64],
            _ => vec![scalar.extend(bits)],
        }
    }

    /// `taken` has a bit for each four bytes of registers. On Arm, a single fills a hole before a double.
    fn pass_float(&self, scalar: Scalar, bits: u64, taken: &mut u32, frame: &mut Bytes) {
        let (size, bits) = match self.family {
            Family::Arm => (scalar.bytes.max(4), bits),
            Family::RiscV => (8, bits | !scalar.mask()),
            Family::Power => (8, scalar.float_value(bits).to_bits()),
        };
        let units = if size == 8 { 0b11 } else { 0b1 };
        let place = (0..16).step_by(size / 4).find(|place| *taken >> place & units == 0);
        let place = place.expect("a call has no more floats than registers");
        *taken |= units << place;
        frame.set(self.first_float() + 4 * place, size, bits);
    }

    /// The result. An integer keeps the whole register, because callers rely on its extension.
    pub fn result(&self, scalar: Scalar, frame: &Bytes) -> u64 {
        let general = |index: usize| frame.get(self.first_general() + 8 * index, self.word);
        match (scalar.is_float(), scalar.bytes > self.word) {
            (true, _) if self.family == Family::Power => {
                scalar.float_bits(f64::from_bits(frame.get(self.first_float(), 8)))
            }
            (true, _) => frame.get(self.first_float(), scalar.bytes),
            (false, true) if self.target.is_big_endian() => general(0) << 32 | general(1),
            (false, true) => general(1) << 32 | general(0),
            (false, false) => general(0),
        }
    }

    /// The modes of the float and vector unit, without its flags. On Arm they include tail predication.
    pub fn controls(&self, frame: &Bytes) -> u64 {
        match self.family {
            Family::Arm => frame.get(CONTROLS, 4) & 0x07cf_0000,
            Family::RiscV => frame.get(CONTROLS, self.word),
            Family::Power => frame.get(CONTROLS, 8) & 0xff,
        }
    }

    /// The name of the first callee-saved register that differs between the frames.
    pub fn clobbered(&self, before: &Bytes, after: &Bytes) -> Option<String> {
        let differs = |it: &Saved| (before.get(it.offset, it.size) ^ after.get(it.offset, it.size)) & it.mask != 0;
        self.saved().into_iter().find(differs).map(|saved| saved.name)
    }

    fn saved(&self) -> Vec<Saved> {
        let whole = |name: String, offset, size| Saved { name, offset, size, mask: u64::MAX };
        let general = |name: String, number: usize| whole(name, 8 * number, self.word);
        let float = |name: String, number: usize| whole(name, FLOATS + 8 * number, 8);
        let mut saved = vec![general("the stack pointer".into(), self.stack_pointer().into())];
        match self.family {
            Family::Arm => {
                saved.extend((4..12).map(|number| general(format!("r{number}"), number)));
                saved.extend((8..16).map(|number| float(format!("d{number}"), number)));
            }
            Family::RiscV => {
                saved.extend([general("gp".into(), 3), general("tp".into(), 4)]);
                for (index, number) in (8..10).chain(18..28).enumerate() {
                    saved.extend([general(format!("s{index}"), number), float(format!("fs{index}"), number)]);
                }
            }
            Family::Power => {
                saved.extend([2].into_iter().chain(13..32).map(|number| general(format!("r{number}"), number)));
                saved.extend((14..32).map(|number| float(format!("f{number}"), number)));
                saved.extend((0..24).map(|half| whole(format!("v{}", 20 + half / 2), VECTORS + 8 * half, 8)));
                let field = |it: u32| Saved { mask: 0xf << (28 - 4 * it), ..whole(format!("cr{it}"), CONDITIONS, 4) };
                saved.extend((2..5).map(field));
            }
        }
        saved
    }
}
