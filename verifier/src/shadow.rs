//! Follows a run's inputs through its scalar arithmetic, as a graph that ends at its decisions and addresses.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_isa::{
    Unit, Units,
    semantics::{Choice, Integer, Lane, Merge, Step, Value},
};

use crate::{
    image::FIXED,
    platform::{FRAME, STACK},
    state::{Cell, Reader, is_pointer},
};

/// Past this, values count as constants.
const MOST_NODES: usize = 60_000;
/// How many of the first times that an instruction decides or accesses something are kept, besides the last.
const EARLY: u32 = 3;

/// A node, or zero for a value that no input reaches.
pub type Id = u32;

#[derive(Clone, Copy)]
pub struct Input {
    pub cell: Cell,
    pub reader: Reader,
    pub bytes: u8,
}

#[derive(Clone, Copy)]
pub enum Source {
    Input(Input),
    Integer(Integer, u8),
    /// The first input is the condition, and the second the value that it chose.
    Choice,
    /// The first input was in memory before a call, and the second is what that call might have stored there.
    Reloaded,
    /// A constant of this many bytes, at the address that is the first input.
    Table(u8),
}

#[derive(Clone, Copy)]
pub struct Node {
    pub source: Source,
    pub inputs: [(Id, i128); 2],
    pub value: i128,
}

/// One time that an instruction depended on a value.
#[derive(Clone, Copy)]
pub struct Use {
    pub op: u32,
    pub node: Id,
    pub kind: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// With whether the instruction then jumped.
    Condition(bool),
    Target,
    Address(u64),
}

#[derive(Default)]
pub struct Shadow {
    pub nodes: Vec<Node>,
    pub uses: Vec<Use>,
    /// How many there were when the state was seen to be ruled out.
    pub uses_at_exclusion: Option<usize>,
    pub formats: [bool; 2],
    /// What reads the bytes that are being loaded, if they are an input.
    pub next_reader: Option<Reader>,
    pub calls: u32,
    /// The bytes that are being loaded are in the frame, and a callee can reach them.
    pub is_shared: bool,
    units: Vec<Id>,
    /// Each value has its size, and the number of calls before it was last stored or loaded.
    memory: HashMap<u64, (Id, u8, u32)>,
    /// By value of the current instruction's meaning.
    values: Vec<Id>,
    writes: Vec<(Unit, Id)>,
    current: Vec<Use>,
    /// For each instruction: how often it has had uses, and where its last are.
    history: HashMap<u32, (u32, core::ops::Range<usize>)>,
}

impl Shadow {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node { source: Source::Choice, inputs: [(0, 0); 2], value: 0 });
        self.units = alloc::vec![0; Unit::COUNT];
        self.uses.clear();
        (self.uses_at_exclusion, self.calls) = (None, 0);
        self.memory.clear();
        self.history.clear();
        self.values.clear();
        self.writes.clear();
        self.current.clear();
    }

    fn add(&mut self, source: Source, inputs: [(Id, i128); 2], value: i128) -> Id {
        let is_constant = inputs[0].0 | inputs[1].0 == 0 && !matches!(source, Source::Input(_));
        if is_constant || self.nodes.len() >= MOST_NODES {
            return 0;
        }
        self.nodes.push(Node { source, inputs, value });
        self.nodes.len() as Id - 1
    }

    pub fn set_input(&mut self, unit: Unit, cell: Cell, reader: Reader, bytes: u8, value: u64) {
        let value = Integer::SignExtend.apply(value.into(), 8 * i128::from(bytes), 128);
        self.units[usize::from(unit.0)] = self.add(Source::Input(Input { cell, reader, bytes }), [(0, 0); 2], value);
    }

    fn id(&self, value: Value) -> Id {
        self.values.get(usize::from(value.0)).copied().unwrap_or(0)
    }

    fn note(&mut self, op: u32, node: Id, kind: Purpose) {
        self.current.extend((node != 0).then_some(Use { op, node, kind }));
    }

    pub fn follow(&mut self, op: u32, step: &Step, values: &[i128], has_run: bool) {
        let get = |value: Value| values[usize::from(value.0)];
        let input = |shadow: &Self, value: Value| (shadow.id(value), get(value));
        let is_scalar = |Lane { bits, index, .. }| get(index) == 0 && get(bits) <= 64;
        let (to, id) = match *step {
            Step::Integer { to, operation, bits, inputs } => {
                (to, self.add(Source::Integer(operation, bits), inputs.map(|it| input(self, it)), get(to)))
            }
            Step::Choose { to, choice: Choice::Granted, inputs } => {
                (to, self.add(Source::Integer(Integer::Min, 128), inputs.map(|it| input(self, it)), get(to)))
            }
            Step::If { condition, .. } if !has_run => {
                return self.note(op, self.id(condition), Purpose::Condition(false));
            }
            Step::If { to, condition, ref arms } => {
                let chosen = arms[usize::from(get(condition) == 0)].result;
                (to, self.add(Source::Choice, [input(self, condition), input(self, chosen)], get(to)))
            }
            Step::Select { to, condition, inputs } => {
                let chosen = inputs[usize::from(get(condition) == 0)];
                (to, self.add(Source::Choice, [input(self, condition), input(self, chosen)], get(to)))
            }
            Step::Read { to, lane, .. } if is_scalar(lane) => (to, self.units[usize::from(lane.unit.0)]),
            Step::Load { to, address, bytes } => (to, self.load(op, input(self, address), get(bytes) as u8, get(to))),
            Step::Store { address, bytes, value } => {
                self.note(op, self.id(address), Purpose::Address(get(address) as u64));
                self.memory.insert(get(address) as u32 as u64, (self.id(value), get(bytes) as u8, self.calls));
                return;
            }
            Step::Write { lane, value, merge: Merge::Replace } if is_scalar(lane) => {
                return self.writes.push((lane.unit, self.id(value)));
            }
            Step::Jump(target) => return self.note(op, self.id(target), Purpose::Target),
            Step::Float { inputs: [format, ..], .. } => return self.formats[usize::from(get(format) == 64)] = true,
            _ => return,
        };
        self.values.resize(self.values.len().max(usize::from(to.0) + 1), 0);
        self.values[usize::from(to.0)] = id;
    }

    fn load(&mut self, op: u32, address: (Id, i128), bytes: u8, value: i128) -> Id {
        let place = address.1 as u64;
        self.note(op, address.0, Purpose::Address(place));
        let input = |cell, reader| Source::Input(Input { cell, reader, bytes });
        let may_change =
            bytes <= 8 && (self.is_shared || !(FRAME.start..STACK + (1 << 16)).contains(&place)) && !is_pointer(value);
        let id = match (self.memory.get(&(place as u32 as u64)), self.next_reader) {
            _ if FIXED.contains(&place) => return self.add(Source::Table(bytes), [address, (0, 0)], value),
            (Some(&(earlier, size, calls)), _) if size >= bytes && calls < self.calls && may_change => {
                let stored = self.add(input(Cell::Stored(self.calls, place, bytes), Reader::Other), [(0, 0); 2], value);
                self.add(Source::Reloaded, [(earlier, value), (stored, value)], value)
            }
            (Some(&(id, size, _)), _) if size >= bytes => return id,
            (_, Some(reader)) if bytes <= 8 => self.add(input(Cell::Memory(place), reader), [(0, 0); 2], value),
            _ => return 0,
        };
        self.memory.insert(place as u32 as u64, (id, bytes, self.calls));
        id
    }

    /// Notes that the last call has stored to an address.
    pub fn overwrite(&mut self, address: u64, bytes: u8) {
        self.memory.insert(address as u32 as u64, (0, bytes, 0));
    }

    /// Ends an instruction that has overwritten `lost` in ways that are not followed.
    pub fn commit(&mut self, lost: Units, has_jumped: bool) {
        lost.iter().for_each(|unit| self.units[usize::from(unit.0)] = 0);
        self.writes.drain(..).for_each(|(unit, id)| self.units[usize::from(unit.0)] = id);
        self.values.clear();
        let Some(first) = self.current.first() else { return };
        let (times, last) = self.history.entry(first.op).or_default();
        *times += 1;
        for found in &mut self.current {
            found.kind =
                if let Purpose::Condition(_) = found.kind { Purpose::Condition(has_jumped) } else { found.kind };
        }
        if *times > EARLY + 1 && last.len() == self.current.len() {
            self.uses[last.clone()].copy_from_slice(&self.current);
        } else {
            *last = self.uses.len()..self.uses.len() + self.current.len();
            self.uses.extend(&self.current);
        }
        self.current.clear();
    }

    /// Notes that a vector instruction's address or length comes from these registers.
    pub fn note_reads(&mut self, op: u32, units: Units, value: impl Fn(Unit) -> u64) {
        units.iter().for_each(|unit| self.note(op, self.units[usize::from(unit.0)], Purpose::Address(value(unit))));
    }

    /// Notes that a register says how much work a call does.
    pub fn note_count(&mut self, op: u32, unit: Unit) {
        self.note(op, self.units[usize::from(unit.0)], Purpose::Condition(false));
    }

    /// The inputs that some nodes are computed from, the earliest first.
    pub fn inputs_of(&self, roots: impl Iterator<Item = Id>) -> Vec<(Input, i128)> {
        let mut is_needed = alloc::vec![false; self.nodes.len()];
        roots.for_each(|root| is_needed[root as usize] = true);
        let mut inputs = Vec::new();
        for (id, node) in self.nodes.iter().enumerate().skip(1).rev() {
            match node.source {
                _ if !is_needed[id] => {}
                Source::Input(input) => inputs.push((input, node.value)),
                _ => node.inputs.iter().for_each(|&(input, _)| is_needed[input as usize] = true),
            }
        }
        inputs.reverse();
        inputs
    }
}
