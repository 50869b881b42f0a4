//! The least assembler that can drive an instruction set: numbers, and `.+N` for labels.

use core::{fmt, num::NonZeroU32};

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use crate::{Argument, Context, ExpressionId, Instruction, InstructionSet, Origin, ParseState};

/// A line's bytes, padded with zeros.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(pub [u8; 32]);

impl fmt::Debug for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let length = self.0.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1).next_multiple_of(2);
        self.0[..length].iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

pub struct Bench {
    set: &'static dyn InstructionSet,
    pub state: ParseState,
    /// Each expression's distance from its statement.
    distances: Vec<i64>,
    warned: bool,
}

/// An assembled line.
pub struct Done {
    /// The instructions before layout.
    pub parsed: Vec<Instruction>,
    pub slot: Slot,
    pub printed: String,
    pub warned: bool,
}

impl Bench {
    pub fn new(set: &'static dyn InstructionSet) -> Self {
        let state = ParseState { features: set.features(), ..ParseState::default() };
        Self { set, state, distances: Vec::new(), warned: false }
    }

    /// Assembles statements that are joined by `; `.
    pub fn assemble(mut self, line: &str) -> Result<Done, String> {
        let (set, mut state) = (self.set, self.state.clone());
        let (mut parsed, mut bytes, mut printed) = (Vec::new(), Vec::new(), Vec::new());
        for statement in line.split("; ") {
            let expansion = set.parse(statement.as_bytes(), &mut state, &mut self);
            for instruction in expansion.map_err(|error| alloc::format!("{}: {}", error.offset, error.message))? {
                let placed = self.place(instruction, bytes.len() as i64).ok_or("out of range")?;
                bytes.extend(&set.bytes(placed)[..set.size(placed).into()]);
                printed.push(self.print(instruction));
                parsed.push(instruction);
            }
        }
        bytes.resize(size_of::<Slot>(), 0);
        Ok(Done { parsed, slot: Slot(bytes.try_into().unwrap()), printed: printed.join("; "), warned: self.warned })
    }

    pub fn print(&self, instruction: Instruction) -> String {
        let mut text = String::new();
        self.set.print(instruction, &|id, out| write!(out, ".{:+}", self.distance(id)), &mut text).unwrap();
        text
    }

    fn distance(&self, id: ExpressionId) -> i64 {
        self.distances[id.0.get() as usize - 1]
    }

    fn place(&self, instruction: Instruction, address: i64) -> Option<Instruction> {
        let mut fixups = self.set.fixups(instruction).into_iter().enumerate();
        let resolved = fixups.try_fold(instruction, |instruction, (index, fixup)| {
            let origin = match fixup.origin {
                Origin::Absolute => address,
                Origin::Relative { bias, align } => (address + i64::from(bias)) & -i64::from(align),
            };
            self.set.resolve(instruction, index, address + self.distance(fixup.expression) - origin).ok()
        });
        resolved.or_else(|| self.place(self.set.widen(instruction)?, address))
    }

    fn add(&mut self, distance: i64) -> ExpressionId {
        self.distances.push(distance);
        ExpressionId(NonZeroU32::new(self.distances.len() as u32).unwrap())
    }
}

impl Context for Bench {
    fn expression(&mut self, text: &[u8]) -> Result<(Argument, usize), String> {
        let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b".+-".contains(byte)).count();
        let word = str::from_utf8(&text[..length]).unwrap();
        let argument = match (word.strip_prefix('.'), word.strip_prefix("0x")) {
            (Some(distance), _) => distance.parse().map(|distance| Argument::Symbolic(self.add(distance))),
            (_, Some(digits)) => u64::from_str_radix(digits, 16).map(|value| Argument::Constant(value as i64)),
            _ => word.parse().map(Argument::Constant),
        };
        Ok((argument.map_err(|_| "bad expression".to_string())?, length))
    }

    fn group(&mut self, arguments: &[Argument]) -> ExpressionId {
        let copy = |argument: &Argument| match *argument {
            Argument::Symbolic(id) => self.add(self.distance(id)),
            Argument::Constant(value) => self.add(value),
        };
        arguments.iter().map(copy).collect::<Vec<_>>()[0]
    }

    fn literal(&mut self, _: Argument, _: u8) -> ExpressionId {
        self.add(16)
    }

    fn register_alias(&self, name: &[u8]) -> Option<&[u8]> {
        (name == b"counter").then_some(b"r4")
    }

    fn warn(&mut self, _: &str) {
        self.warned = true;
    }
}
