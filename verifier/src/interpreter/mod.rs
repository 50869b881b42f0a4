//! Executes one instruction at a time, on a processor that makes whichever legal choices it is told to.

mod float;
mod registers;

use alloc::vec::Vec;

use lathe_isa::{
    Target, Unit,
    semantics::{Block, Choice, Lane, Meaning, Merge, Step, Trap, Value, exceptions, mode},
};
pub use registers::Registers;

/// What the architecture leaves open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hardware {
    /// RISC-V's VLEN.
    pub vector_bits: u16,
    /// RISC-V's ELEN.
    pub element_bits: u8,
    /// A length of less than two vectors is split evenly, and a fault-only-first load stops early.
    pub splits_length: bool,
    /// Agnostic lanes are set to ones, rather than kept.
    pub sets_agnostic: bool,
    /// A conditional store succeeds.
    pub keeps_reservations: bool,
    /// Each byte of an undefined result.
    pub undefined: u8,
    /// Every NaN that arithmetic gives is the same, as if payloads meant nothing.
    pub uniform_nans: bool,
}

impl Default for Hardware {
    fn default() -> Self {
        Self {
            vector_bits: 128,
            element_bits: 64,
            splits_length: false,
            sets_agnostic: false,
            keeps_reservations: false,
            undefined: 0,
            uniform_nans: false,
        }
    }
}

/// What an instruction reaches beyond the registers.
pub trait Bus {
    /// The bytes at an address, of which there are at most 16, the first one lowest.
    fn load(&mut self, address: u64, bytes: u8) -> u128;
    /// The reverse.
    fn store(&mut self, address: u64, bytes: u8, value: u128);
    /// Sees each step outside any fold after it has run, and each `If` before its arm too.
    fn observe(&mut self, _step: &Step, _values: &[i128], _has_run: bool) {}
}

/// A meaning, with room for its values.
pub struct Routine {
    steps: Vec<Step>,
    values: Vec<i128>,
}

impl From<Meaning> for Routine {
    fn from(meaning: Meaning) -> Self {
        Self { steps: meaning.steps, values: meaning.constants.iter().map(|known| known.unwrap_or(0)).collect() }
    }
}

/// A write that waits for the end of its instruction. Places are in bits.
enum Pending {
    Write { place: u32, bits: u8, merge: Merge, value: u128 },
    Ones { start: u32, end: u32 },
}

/// A processor.
pub struct Core {
    /// Its state.
    pub registers: Registers,
    /// Its choices.
    pub hardware: Hardware,
    /// Some float operation has rounded, or met a number that is not normal. The order of operations may then show.
    pub is_inexact: bool,
    /// A measure of the work done: one for each instruction, and one for each four lanes.
    pub quarters: u64,
    target: Target,
    pending: Vec<Pending>,
    raised: u8,
    jump: Option<u64>,
}

impl Core {
    /// One whose units are all zero.
    pub fn new(target: Target, hardware: Hardware) -> Self {
        let (registers, pending) = (Registers::new(target, hardware.vector_bits), Vec::new());
        Self { registers, hardware, is_inexact: false, quarters: 0, target, pending, raised: 0, jump: None }
    }

    /// Runs an instruction, and gives where it jumps to, if it does.
    #[inline]
    pub fn execute<B: Bus>(&mut self, routine: &mut Routine, bus: &mut B) -> Result<Option<u64>, Trap> {
        self.pending.clear();
        (self.raised, self.jump, self.quarters) = (0, None, self.quarters + 4);
        self.run::<B, true>(&routine.steps, &mut routine.values, bus)?;
        for pending in &self.pending {
            match *pending {
                Pending::Write { place, bits, merge, value } => self.registers.merge(place, bits, merge, value),
                Pending::Ones { start, end } => self.registers.set_ones(start, end),
            }
        }
        if self.raised != 0 {
            self.registers.merge(self.registers.place(exceptions(self.target)), 8, Merge::Or, self.raised.into());
        }
        Ok(self.jump)
    }

    #[inline]
    fn address(&self, value: i128) -> u64 {
        value as u64 & u64::MAX >> (64 - self.target.word_bits())
    }

    #[inline]
    fn in_order(&self, value: u128, bytes: u8) -> u128 {
        if self.target.is_big_endian() { value.swap_bytes() >> (128 - 8 * bytes) } else { value }
    }

    #[inline]
    fn place(&self, unit: Unit, bits: i128) -> u32 {
        self.registers.place(unit).wrapping_add(bits as u32)
    }

    fn run<B: Bus, const OBSERVED: bool>(
        &mut self,
        steps: &[Step],
        values: &mut [i128],
        bus: &mut B,
    ) -> Result<(), Trap> {
        for step in steps {
            let get = |value: Value| values[usize::from(value.0)];
            let lane =
                |Lane { unit, bits, index }| (self.place(unit, get(bits).wrapping_mul(get(index))), get(bits) as u8);
            let (to, result) = match *step {
                Step::Integer { to, operation, bits, inputs: [a, b] } => (to, operation.apply(get(a), get(b), bits)),
                Step::Select { to, condition, inputs } => (to, get(inputs[usize::from(get(condition) == 0)])),
                Step::Read { to, lane: read, signed } => {
                    let (place, bits) = lane(read);
                    (to, self.registers.extended(place, bits, signed))
                }
                Step::Load { to, address, bytes } => {
                    let bytes = get(bytes) as u8;
                    (to, self.in_order(bus.load(self.address(get(address)), bytes), bytes) as i128)
                }
                Step::Float { to, operation, inputs } => {
                    let mut inputs = inputs.map(get);
                    inputs[1] |= if self.hardware.uniform_nans { mode::DEFAULT_NAN } else { 0 };
                    let outcome = float::apply(operation, inputs);
                    self.raised |= if inputs[1] & mode::SILENT == 0 { outcome.raised } else { 0 };
                    self.is_inexact |= outcome.is_unusual;
                    (to, outcome.value)
                }
                Step::Choose { to, choice, inputs } => (to, self.choose(choice, inputs.map(get))),
                Step::If { to, condition, ref arms } => {
                    let Block { steps, result } = &arms[usize::from(get(condition) == 0)];
                    if OBSERVED {
                        bus.observe(step, values, false);
                    }
                    if !steps.is_empty() {
                        self.run::<B, OBSERVED>(steps, values, bus)?;
                    }
                    (to, values[usize::from(result.0)])
                }
                Step::Fold { to, count, start, index, ref body } => {
                    let (count, mut carried) = (get(count) as u16, get(start));
                    self.quarters += u64::from(count);
                    for round in 0..count {
                        (values[usize::from(index.0)], values[usize::from(to.0)]) = (round.into(), carried);
                        self.run::<B, false>(&body.steps, values, bus)?;
                        carried = values[usize::from(body.result.0)];
                    }
                    (to, carried)
                }
                Step::Trap(trap) => return Err(trap),
                // The first value is always zero.
                Step::Write { lane: written, value, merge } => {
                    let (place, bits) = lane(written);
                    self.pending.push(Pending::Write { place, bits, merge, value: get(value) as u128 });
                    (Value(0), 0)
                }
                Step::Agnostic { unit, bits } => {
                    let [start, end] = bits.map(|bit| self.place(unit, get(bit)));
                    self.pending.extend(self.hardware.sets_agnostic.then_some(Pending::Ones { start, end }));
                    (Value(0), 0)
                }
                Step::Store { address, bytes, value } => {
                    let bytes = get(bytes) as u8;
                    let value = get(value) as u128 & u128::MAX >> (128 - 8 * bytes);
                    bus.store(self.address(get(address)), bytes, self.in_order(value, bytes));
                    (Value(0), 0)
                }
                Step::Jump(target) => {
                    self.jump = Some(self.address(get(target)));
                    (Value(0), 0)
                }
            };
            values[usize::from(to.0)] = result;
            if OBSERVED {
                bus.observe(step, values, true);
            }
        }
        Ok(())
    }

    fn choose(&self, choice: Choice, [wanted, most]: [i128; 2]) -> i128 {
        match choice {
            Choice::VectorBits => self.hardware.vector_bits.into(),
            Choice::ElementBits => self.hardware.element_bits.into(),
            Choice::Reserved => self.hardware.keeps_reservations.into(),
            Choice::Undefined => i128::from_ne_bytes([self.hardware.undefined; 16]),
            Choice::Granted if self.hardware.splits_length && most < wanted && wanted < 2 * most => (wanted + 1) / 2,
            Choice::Granted => wanted.min(most),
            // To stop at once would make a long search cost a whole vector's work for each element.
            Choice::Spared if self.hardware.splits_length => wanted.min(most + wanted / 2),
            Choice::Spared => wanted,
        }
    }
}
