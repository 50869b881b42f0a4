//! Laying out one function, so that the optimizer can see what an edit does to distances.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Instruction, Origin};

use super::{Evaluator, Layout, Positions, Track, ladder::Rung};
use crate::program::{Datum, Definition, Kind, Program, SectionId, Sections, Statement, fits};

/// The layout of some statements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Measure {
    /// The address of each statement, and then that of the end.
    pub offsets: Vec<u32>,
    /// The instructions that cannot reach their operand, and the table entries that cannot hold their value.
    pub out_of_reach: Vec<usize>,
}

/// The function is laid out as if it were all of this section, which holds code.
const TRACK: SectionId = Sections::TEXT;

impl Program<'_> {
    /// Lays out one function's statements from address `start`, in time linear in their number.
    ///
    /// A label that they do not define is taken to be far but in reach. Statements that a [`Kind::Section`] puts
    /// elsewhere take no room.
    pub fn measure(&self, statements: &[Statement], start: u32) -> Measure {
        let track = Track { fixed: start, ..Track::default() };
        let mut layout = Layout { tracks: vec![track], positions: Positions::Some(HashMap::new()) };
        let (home, mut is_at_home, mut features) = (self.home_section(statements), true, self.initial_features);
        let mut spots = Vec::with_capacity(statements.len() + 1);
        for (index, statement) in statements.iter().enumerate() {
            spots.push(layout.track(TRACK).end());
            match statement.kind {
                Kind::Section(section) => is_at_home = Some(section) == home,
                Kind::Line(_) => {}
                _ if is_at_home => layout.add(self, TRACK, index, statement, &mut features),
                _ => {}
            }
        }
        spots.push(layout.track(TRACK).end());
        layout.prepare(self, statements, TRACK);
        let unsettled = layout.relax(self, TRACK).err();
        let offsets: Vec<_> = spots.iter().map(|&spot| layout.track(TRACK).address(spot)).collect();
        let fails = |&index: &usize| match statements[index].kind {
            Kind::Instruction(instruction) => {
                !self.is_in_reach(&layout, instruction, offsets[index], offsets[index + 1])
            }
            Kind::Value(value, datum) => {
                match (Datum::from(datum).bytes, Evaluator::new(self, &layout).constant(value)) {
                    // Arm's tables of branch offsets are unsigned.
                    (bytes @ (1 | 2), Ok(value)) => {
                        !fits(value, bytes) || value < 0 && offsets[index + 1] > offsets[index]
                    }
                    _ => false,
                }
            }
            _ => false,
        };
        let out_of_reach = (0..statements.len()).filter(|index| fails(index) || unsettled == Some(*index)).collect();
        Measure { offsets, out_of_reach }
    }

    /// The section that the statements start in.
    fn home_section(&self, statements: &[Statement]) -> Option<SectionId> {
        statements.iter().find_map(|statement| match statement.kind {
            Kind::Label(label) => match self.symbols[label].definition {
                Definition::Label { section, .. } if self.sections[section].is_code() => Some(section),
                _ => None,
            },
            Kind::Section(section) => self.sections[section].is_code().then_some(section),
            _ => None,
        })
    }

    fn is_in_reach(&self, layout: &Layout, instruction: Instruction, address: u32, end: u32) -> bool {
        let Some(operand) = instruction.symbolic().filter(|_| end > address) else { return true };
        let is_relative = self.set.fixups(instruction).first().is_some_and(|fixup| fixup.origin != Origin::Absolute);
        let Some(to) = Evaluator::new(self, layout).offset_in(TRACK, operand).ok().filter(|_| is_relative) else {
            return true;
        };
        let form =
            if end - address > self.set.size(instruction).into() { self.widened(instruction) } else { instruction };
        // A form larger than any instruction is a sequence that the dialect makes for long distances.
        end - address > 4 || Rung::of(self.set, form).is_none_or(|rung| rung.reaches(address, to))
    }
}
