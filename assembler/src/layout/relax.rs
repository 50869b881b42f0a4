//! Finding the sizes that depend on addresses.
//!
//! More than one assignment of sizes can be consistent, and the promise is GNU as's. So the passes run in its order
//! and with its guesses about addresses that a pass has yet to reach.

use alloc::vec::Vec;

use gimli::leb128::write::{sleb128_size, uleb128_size};
use lathe_isa::Instruction;

use super::{Evaluator, Layout, Shape, Spot, Track, Variable};
use crate::{
    dialect::Relaxation,
    program::{Kind, Program, SectionId, Statement},
};

/// Real code settles in a dozen passes. After this many, sizes only grow, and with a margin that ends any chain of
/// branches that push one another out of range, so that time stays linear.
const EXACT_PASSES: u32 = 48;
/// With lagging labels, each pass shortens only a few kilobytes more of a section, so their number grows with its
/// size. By now sizes only fall, and true distances lead to the same end.
const LAGGING_PASSES: u32 = 12;
const MOST_PASSES: u32 = 96;
/// No instruction grows by a larger factor.
const MARGIN: i64 = 4;

/// The index of a statement whose size keeps changing.
type Unsettled = usize;

impl Layout {
    pub(super) fn relax_all(&mut self, program: &Program, order: &[SectionId]) -> Result<(), Unsettled> {
        for &section in order {
            self.prepare(program, &program.statements, section);
        }
        for round in 0.. {
            let mut changed = None;
            for &section in order {
                if round == 0 || self.track(section).has_expressions {
                    changed = self.relax(program, section)?.or(changed);
                    self.count_views(program, section);
                }
            }
            match changed {
                None => break,
                Some(statement) if round == EXACT_PASSES => return Err(statement),
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Finds the instructions' targets, links the alignments, and makes the first estimate.
    pub(super) fn prepare(&mut self, program: &Program, statements: &[Statement], section: SectionId) {
        let mut stricter: Vec<(u32, u8)> = Vec::new();
        for index in (0..self.track(section).variables.len()).rev() {
            let Variable { mut shape, statement, .. } = self.track(section).variables[index];
            if let Shape::Instruction(_, target) = &mut shape
                && let Kind::Instruction(instruction) = statements[statement as usize].kind
            {
                *target = self.target(program, section, instruction);
            }
            if let Shape::Align { power, .. } = shape {
                while stricter.pop_if(|later| later.1 <= power).is_some() {}
            }
            let variable = &mut self.tracks[section.0 as usize].variables[index];
            (variable.shape, variable.next_alignment) = (shape, stricter.last().map_or(u32::MAX, |later| later.0));
            if let Shape::Align { power, .. } = shape {
                stricter.push((index as u32, power));
            }
        }
        let track = &mut self.tracks[section.0 as usize];
        let (mut through, ladders) = (0u32, program.ladders.list.borrow());
        for index in 0..track.variables.len() {
            let address = track.variables[index].fixed.saturating_add(through);
            let size = match track.variables[index].shape {
                Shape::Instruction(ladder, _) if program.facts.relaxation == Relaxation::Predictive => {
                    ladders[ladder as usize].least_size.into()
                }
                Shape::Instruction(ladder, target) => {
                    let to = target.map(|(spot, offset)| i64::from(track.first_guess(index, spot)) + i64::from(offset));
                    ladders[ladder as usize].size(address, to)
                }
                Shape::Align { power, most } => padding(address, power, most),
                Shape::Leb { .. } => 1,
                Shape::Settled | Shape::Repeat { .. } | Shape::Until(_) => 0,
            };
            through = through.saturating_add(size);
            (track.variables[index].size, track.variables[index].through) = (size, through);
        }
    }

    fn target(&self, program: &Program, section: SectionId, instruction: Instruction) -> Option<(Spot, i32)> {
        let operand = instruction.symbolic()?;
        let sum = Evaluator::without_addresses(program).sum(operand).ok()?;
        let named = sum.plus.filter(|_| sum.minus.is_none())?;
        let (label, offset) = program.label_behind(named)?;
        let position = self.label(program, label).filter(|position| position.section == section)?;
        let offset = sum.constant.wrapping_add(offset).try_into().ok()?;
        program.dialect.may_shorten(program, instruction, named).then_some((position.spot, offset))
    }

    /// Runs passes over one section until nothing changes, and gives a statement that did change.
    pub(super) fn relax(&mut self, program: &Program, section: SectionId) -> Result<Option<usize>, Unsettled> {
        let mut last_changed = None;
        for pass in 0..MOST_PASSES {
            match self.pass(program, section, pass) {
                None => return Ok(last_changed),
                changed => last_changed = changed,
            }
        }
        last_changed.map_or(Ok(None), Err)
    }

    fn pass(&mut self, program: &Program, section: SectionId, number: u32) -> Option<usize> {
        let is_cautious = number >= EXACT_PASSES;
        let is_predictive = program.facts.relaxation == Relaxation::Predictive;
        let ladders = program.ladders.list.borrow();
        let (mut through, mut stretch, mut changed) = (0u32, 0i64, None);
        for index in 0..self.track(section).variables.len() {
            let track = self.track(section);
            let variable = &track.variables[index];
            let address = variable.fixed.saturating_add(through);
            // An error in an expression is reported when its statement is encoded.
            let constant = |value| Evaluator::new(program, self).constant(value).unwrap_or(0);
            let mut settles = false;
            let size = match variable.shape {
                Shape::Settled => variable.size,
                Shape::Instruction(ladder, target) => {
                    let to = target.map(|(spot, offset)| {
                        let moved = if is_predictive || number >= LAGGING_PASSES {
                            track.expected_move(index, spot, stretch)
                        } else {
                            0
                        };
                        i64::from(track.address(spot)) + i64::from(offset) + moved
                    });
                    let size_for = |to| ladders[ladder as usize].size(address, to);
                    let mut size = size_for(to);
                    if is_cautious {
                        let farther = to.map(|to| to + (to - i64::from(address)) / 4 * 4 * (MARGIN - 1));
                        size = size.max(size_for(farther)).max(variable.size);
                    }
                    let is_long = size > ladders[ladder as usize].least_size.into();
                    settles = to.is_none() || is_predictive && is_long && stretch <= 0;
                    size
                }
                Shape::Align { power, most } => padding(address, power, most),
                Shape::Leb { value, is_signed } => {
                    let value = constant(value);
                    let size = if is_signed { sleb128_size(value) } else { uleb128_size(value as u64) } as u32;
                    if is_cautious { size.max(variable.size) } else { size }
                }
                Shape::Repeat { count, bytes } => clamp(constant(count).saturating_mul(bytes.into())),
                Shape::Until(offset) => {
                    let offset = Evaluator::new(program, self).offset_in(section, offset).unwrap_or(0);
                    clamp(offset.saturating_sub(address.into()))
                }
            };
            let variable = &mut self.tracks[section.0 as usize].variables[index];
            if size != variable.size {
                changed = Some(variable.statement as usize);
            }
            through = through.saturating_add(size);
            stretch = i64::from(through) - i64::from(variable.through);
            (variable.size, variable.through) = (size, through);
            if settles {
                variable.shape = Shape::Settled;
            }
        }
        changed
    }
}

impl Track {
    /// Where variable `from` takes a label to be before any later address is known: there, at its offset in its piece.
    fn first_guess(&self, from: usize, label: Spot) -> u32 {
        match (label.variables as usize).checked_sub(1) {
            Some(before) if before >= from => label.fixed - self.variables[before].fixed,
            _ => self.address(label),
        }
    }

    /// How far a later label will move if variable `from` has moved by `stretch`, which alignments take some of.
    fn expected_move(&self, from: usize, label: Spot, stretch: i64) -> i64 {
        if label.variables as usize <= from {
            return 0;
        }
        let (mut distance, mut next) = (stretch.abs(), self.variables[from].next_alignment);
        while next < label.variables && distance != 0 {
            let alignment = &self.variables[next as usize];
            if let Shape::Align { power, .. } = alignment.shape {
                distance &= -1 << power;
            }
            next = alignment.next_alignment;
        }
        distance * stretch.signum()
    }
}

fn padding(address: u32, power: u8, most: u32) -> u32 {
    let needed = address.wrapping_neg() & ((1 << power) - 1);
    if needed > most { 0 } else { needed }
}

fn clamp(size: i64) -> u32 {
    size.clamp(0, u32::MAX.into()) as u32
}
