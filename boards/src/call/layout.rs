//! Placing one call's buffers and structs in the arena, with guarded gaps between them, and filling them.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::{
    Plan,
    plan::Case,
    scalar::{Bytes, Scalar},
    syntax::{Argument, Role, Value},
};

/// The least width of a guard, and the alignment of buffers that are not skewed.
const GAP: usize = 64;

/// What the harness and the function need of the board's data memory.
const RESERVED: usize = 32 << 10;

/// Elements in the arena: a buffer, or one field of a struct.
#[derive(Debug)]
pub struct Array {
    pub name: String,
    pub offset: usize,
    pub element: Scalar,
    pub length: usize,
}

/// Bytes that the function has no business with.
#[derive(Debug)]
pub struct Guard {
    /// Such as "after argument 2".
    pub place: String,
    pub offsets: Range<usize>,
}

/// All that one call starts with.
#[derive(Debug)]
pub struct Layout {
    pub address: u64,
    pub arena: Bytes,
    pub arrays: Vec<Array>,
    pub guards: Vec<Guard>,
    pub arguments: Vec<(Scalar, u64)>,
    /// The call with its values and addresses.
    pub shown: String,
}

/// The buffers among `arguments` and their fields, in order.
pub fn buffers(arguments: &[Argument]) -> Vec<(Role, Scalar)> {
    let inside = |argument: &Argument| match argument {
        Argument::Scalar(..) => Vec::new(),
        Argument::Buffer { role, element, .. } => vec![(*role, *element)],
        Argument::Struct(fields) => buffers(fields),
    };
    arguments.iter().flat_map(inside).collect()
}

impl Layout {
    /// The size of the arena for a case, or nothing if a buffer's length would be negative.
    pub fn size(plan: &Plan, case: &Case) -> Result<Option<usize>> {
        Ok(Builder::place(plan, case)?.map(|builder| builder.end))
    }

    /// Lays out one of the plan's cases, with the same data each time.
    pub fn new(plan: &Plan, case: &Case, address: u64) -> Self {
        let mut builder = Builder::place(plan, case).ok().flatten().expect("the plan holds only cases that fit");
        builder.layout.address = address;
        builder.layout.arena = Bytes::random(builder.end, plan.board.target, &mut builder.random);
        let (arguments, shown) = builder.fill_all(&plan.call.arguments);
        Self { arguments, shown: format!("{}({shown})", plan.call.function), ..builder.layout }
    }
}

struct Builder<'b> {
    case: &'b Case,
    word: Scalar,
    has_extreme_floats: bool,
    random: Rng,
    layout: Layout,
    /// The name and size of each struct.
    structs: Vec<(String, usize)>,
    struct_offsets: Vec<usize>,
    /// How many buffers and structs are filled.
    filled: (usize, usize),
    end: usize,
}

impl<'b> Builder<'b> {
    fn place(plan: &Plan, case: &'b Case) -> Result<Option<Self>> {
        let mut random = Rng::with_seed(case.seed);
        let arena = Bytes::random(0, plan.board.target, &mut random);
        let layout = Layout { address: 0, arena, arrays: vec![], guards: vec![], arguments: vec![], shown: "".into() };
        let (word, has_extreme_floats) = (Scalar::word(plan.board.target), plan.has_extreme_floats);
        let (structs, struct_offsets) = (Vec::new(), Vec::new());
        let mut builder =
            Self { case, word, has_extreme_floats, random, layout, structs, struct_offsets, filled: (0, 0), end: 0 };
        if !builder.measure(&plan.call.arguments, "argument ")? {
            return Ok(None);
        }
        builder.place_buffers();
        for (name, size) in builder.structs.clone() {
            let offset = builder.allocate(&name, 0, size);
            builder.struct_offsets.push(offset);
        }
        let (needed, room) = (builder.end, (plan.board.memory.data.length as usize).saturating_sub(RESERVED));
        ensure!(needed <= room, "the buffers need {needed} bytes, and {} has room for {room}", plan.board.name);
        Ok(Some(builder))
    }

    /// Lists buffers and structs, and says whether no length is negative.
    fn measure(&mut self, arguments: &[Argument], prefix: &str) -> Result<bool> {
        let mut is_possible = true;
        for (argument, number) in arguments.iter().zip(1..) {
            let name = format!("{prefix}{number}");
            let evaluate = |size: &super::syntax::Size| {
                size.at(&self.case.sizes).with_context(|| format!("{name} overflows or divides by zero"))
            };
            match argument {
                Argument::Scalar(_, Value::Integer(size)) => _ = evaluate(size)?,
                Argument::Scalar(..) => {}
                Argument::Buffer { element, length, .. } => {
                    let length = evaluate(length)?;
                    is_possible &= length >= 0;
                    let length = length.clamp(0, u32::MAX.into()) as usize;
                    self.layout.arrays.push(Array { name, offset: 0, element: *element, length });
                }
                Argument::Struct(fields) => {
                    is_possible &= self.measure(fields, &format!("{name}, field "))?;
                    self.structs.push((name, self.field_offsets(fields).1));
                }
            }
        }
        Ok(is_possible)
    }

    /// The offset of each field, and the size of the whole.
    fn field_offsets(&self, fields: &[Argument]) -> (Vec<usize>, usize) {
        let (mut offsets, mut end, mut alignment) = (Vec::new(), 0_usize, 1);
        for field in fields {
            let size = if let Argument::Scalar(scalar, _) = field { scalar.bytes } else { self.word.bytes };
            offsets.push(end.next_multiple_of(size));
            (end, alignment) = (end.next_multiple_of(size) + size, alignment.max(size));
        }
        (offsets, end.next_multiple_of(alignment))
    }

    fn allocate(&mut self, name: &str, skew: usize, size: usize) -> usize {
        let start = self.end + GAP + skew % GAP;
        let end = (start + size + GAP).next_multiple_of(GAP);
        self.layout.guards.push(Guard { place: format!("before {name}"), offsets: self.end..start });
        self.layout.guards.push(Guard { place: format!("after {name}"), offsets: start + size..end });
        self.end = end;
        start
    }

    fn place_buffers(&mut self) {
        let size = |array: &Array| array.length * array.element.bytes;
        for index in 0..self.layout.arrays.len() {
            let array = &self.layout.arrays[index];
            let (name, own_size, step) = (array.name.clone(), size(array), array.element.bytes);
            match self.case.overlap {
                Some(overlap) if overlap.output == index => {}
                Some(overlap) if overlap.other == index => {
                    let output = &self.layout.arrays[overlap.output];
                    let [other_at, output_at] =
                        [-overlap.distance, overlap.distance].map(|it| it.max(0) as usize * step);
                    let both = (other_at + own_size).max(output_at + size(output));
                    let start = self.allocate(&format!("the overlapping {name} and {}", output.name), 0, both);
                    self.layout.arrays[index].offset = start + other_at;
                    self.layout.arrays[overlap.output].offset = start + output_at;
                }
                _ => {
                    self.layout.arrays[index].offset =
                        self.allocate(&name, (2 * index + 1) * self.case.skew * step, own_size)
                }
            }
        }
    }

    fn datum(&mut self, scalar: Scalar) -> u64 {
        let is_extreme = self.case.is_extreme && (self.has_extreme_floats || !scalar.is_float());
        if is_extreme && self.random.bool() {
            scalar.extreme(&mut self.random)
        } else {
            scalar.random(&mut self.random)
        }
    }

    fn fill_all(&mut self, arguments: &[Argument]) -> (Vec<(Scalar, u64)>, String) {
        let (values, shown): (Vec<_>, Vec<_>) = arguments.iter().map(|argument| self.fill(argument)).unzip();
        (values, shown.join(", "))
    }

    /// Fills what an argument points to, and gives its value and how it is shown.
    fn fill(&mut self, argument: &Argument) -> ((Scalar, u64), String) {
        match argument {
            Argument::Scalar(scalar, value) => {
                let bits = match value {
                    Value::Random => self.datum(*scalar),
                    Value::Integer(size) => size.at(&self.case.sizes).unwrap_or_default() as u64 & scalar.mask(),
                    Value::Float(value) => scalar.float_bits(*value),
                };
                ((*scalar, bits), scalar.show(bits))
            }
            Argument::Buffer { role, .. } => {
                let Array { offset, element, length, .. } = self.layout.arrays[self.filled.0];
                self.filled.0 += 1;
                for index in 0..length {
                    let bits = self.datum(element);
                    self.layout.arena.set(offset + index * element.bytes, element.bytes, bits);
                }
                let address = self.layout.address + offset as u64;
                ((self.word, address), format!("{} {element}[{length}] at {address:#x}", role.name()))
            }
            Argument::Struct(fields) => {
                let (values, shown) = self.fill_all(fields);
                let (owner, start) = (self.structs[self.filled.1].0.clone(), self.struct_offsets[self.filled.1]);
                self.filled.1 += 1;
                for (index, (offset, (element, bits))) in self.field_offsets(fields).0.iter().zip(values).enumerate() {
                    let (name, offset) = (format!("{owner}, field {}", index + 1), start + offset);
                    self.layout.arena.set(offset, element.bytes, bits);
                    self.layout.arrays.push(Array { name, offset, element, length: 1 });
                }
                ((self.word, self.layout.address + start as u64), format!("{{{shown}}}"))
            }
        }
    }
}
