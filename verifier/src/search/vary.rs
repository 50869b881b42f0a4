//! Makes new states, and variations of those that have reached something.

use alloc::vec::Vec;

use fastrand::Rng;

use super::Outcome;
use crate::{
    blocks::{Blocks, FAR},
    interpreter::Hardware,
    shadow::{Input, Shadow},
    state::{COUNTS, Data, State, Steering, extreme, is_pointer},
};

/// A state that has reached something new, with the inputs that matter to it.
pub struct Seed {
    pub state: State,
    pub pointers: Vec<(Input, u64)>,
    /// Those that decide branches and addresses in the new code, or failing that anywhere.
    pub numbers: Vec<(Input, i128)>,
    /// The blocks that it runs and the edges that it takes, in order.
    pub blocks: Vec<u32>,
    pub edges: Vec<u32>,
    pub work: u64,
    pub is_excluded: bool,
}

impl Seed {
    /// `shadow` has followed the changed build's run.
    pub fn of(state: State, outcome: &Outcome, shadow: &Shadow, all: &Blocks) -> Self {
        let [old, new] = &outcome.records;
        let in_goal = shadow.uses.iter().filter(|it| all.owner(it.op as usize).is_some_and(|it| all.all[it].is_goal));
        let mut inputs = shadow.inputs_of(in_goal.map(|found| found.node));
        if inputs.is_empty() {
            inputs = shadow.inputs_of(shadow.uses.iter().map(|found| found.node));
        }
        let pointers = inputs.iter().filter(|it| is_pointer(it.1)).map(|it| (it.0, it.1 as u64)).collect();
        let numbers = inputs.iter().filter(|it| !is_pointer(it.1)).copied().take(12).collect();
        let mut edges: Vec<u32> = new.edges.iter().map(|edge| edge.0).collect();
        edges.sort_unstable();
        let mut blocks: Vec<u32> =
            edges.iter().filter_map(|&edge| Some(all.owner(edge as usize / 2)? as u32)).collect();
        blocks.dedup();
        let is_excluded = outcome.agreed == 0 || old.excluded_from == Some(0);
        Self { state, pointers, numbers, blocks, edges, work: old.work, is_excluded }
    }

    /// How near it comes to a goal that is still to be reached.
    pub fn nearness(&self, all: &Blocks) -> u32 {
        self.blocks.iter().map(|&block| all.all[block as usize].distance).min().unwrap_or(FAR)
    }
}

pub struct Variety {
    pub random: Rng,
    /// The least VLEN, and ELEN.
    pub least_vector: (u16, u8),
    pub fast_math: bool,
    pub formats: [bool; 2],
}

impl Variety {
    pub fn usual_hardware(&self) -> Hardware {
        Hardware {
            vector_bits: self.least_vector.0,
            element_bits: self.least_vector.1,
            splits_length: false,
            sets_agnostic: true,
            keeps_reservations: true,
            undefined: 0x5a,
            uniform_nans: true,
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.random.usize(..choices.len())])
    }

    pub fn fresh(&mut self, number: usize) -> State {
        use Steering::{All, Bits, UpTo};
        const ORDER: [Steering; 14] = [
            All(2),
            UpTo(3),
            All(1),
            UpTo(8),
            All(4),
            UpTo(1),
            UpTo(20),
            All(0),
            All(8),
            UpTo(2),
            Bits(7),
            All(16),
            Bits(5),
            Bits(9),
        ];
        let mut state = State::plain(self.usual_hardware(), ORDER[number % ORDER.len()], self.random.u64(..) | 1);
        state.has_vector_type = number % 3 == 2;
        self.choose_floats(&mut state);
        state
    }

    fn choose_floats(&mut self, state: &mut State) {
        state.passes_doubles = self.formats[1] && (!self.formats[0] || self.random.bool());
        let is_likely = self.formats != [false; 2] || self.random.u8(..3) == 0;
        state.lane_floats = if is_likely { 4 << u8::from(state.passes_doubles) } else { 0 };
    }

    /// The same steering with other data, on other hardware.
    pub fn with_other_data(&mut self, state: &State) -> State {
        let data =
            self.pick(&[Data::Small, Data::Random, Data::Random, Data::Extreme, Data::Extreme]).unwrap_or(Data::Small);
        let mut state = State { data, data_seed: self.random.u64(..), ..state.clone() };
        state.has_whole_floats = self.fast_math || self.random.u8(..3) == 0;
        self.choose_floats(&mut state);
        let doublings = self.pick(&[0, 0, 0, 0, 0, 1, 1, 2, 3, 5]).unwrap_or(0);
        let least = u32::from(self.least_vector.0);
        state.hardware.vector_bits = (least << doublings).min(least.max(1024)) as u16;
        (state.hardware.splits_length, state.hardware.sets_agnostic) = (self.random.bool(), self.random.u8(..3) != 0);
        state.hardware.undefined = self.random.u8(..);
        state
    }

    pub fn with_other_number(&mut self, state: &State, seed: &Seed) -> Option<State> {
        let (input, _) = self.pick(&seed.numbers)?;
        let value = match self.random.u8(..16) {
            0 => extreme(&mut self.random, 8 * u32::from(input.bytes)) as i32 as u64,
            1 => self.random.i64(-9..0) as u64,
            2..6 => self.random.u64(..10),
            _ => self.pick(&COUNTS)?,
        };
        Some(state.with(input.cell, value))
    }

    /// Changes several numbers at once, since one count may have to grow with another.
    pub fn with_larger_numbers(&mut self, seed: &Seed) -> State {
        let mut state = seed.state.clone();
        for &(input, value) in seed.numbers.iter().filter(|number| (0..512).contains(&number.1)) {
            let factor = self.pick(&[1, 1, 1, 2, 2, 4, 8]).unwrap_or(1);
            state = if factor == 1 { state } else { state.with(input.cell, value.max(1) as u64 * factor) };
        }
        state
    }

    /// Lays one pointer over another, or moves it off its alignment.
    pub fn with_other_pointer(&mut self, state: &State, seed: &Seed) -> Option<State> {
        let [(moved, own), (other, there)] = [self.pick(&seed.pointers)?, self.pick(&seed.pointers)?];
        let size = self.pick(&[1, 2, 4, 4, 8])?;
        let elements = self.pick(&[0, 0, 1, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33])?;
        let value = match moved.cell == other.cell || self.random.u8(..4) == 0 {
            true => own.wrapping_add(size * self.random.u64(1..8)),
            false => there.wrapping_add_signed(size as i64 * elements * if self.random.bool() { 1 } else { -1 }),
        };
        Some(state.with(moved.cell, value))
    }

    /// A variation that is meant to run the same blocks, and to show a fault in them.
    pub fn stress(&mut self, seed: &Seed) -> State {
        let mut state = self.with_other_data(&seed.state);
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3]).unwrap_or(0) {
            state = self.with_other_number(&state, seed).unwrap_or(state);
        }
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2]).unwrap_or(0) {
            state = self.with_other_pointer(&state, seed).unwrap_or(state);
        }
        state
    }
}
