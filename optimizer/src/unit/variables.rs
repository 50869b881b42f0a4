//! Withdraws the one place that debug information gives a variable, where rewritten code may not keep it there.
//!
//! Compilers write the distances between entries as numbers, so an entry must keep its size. An expression is made
//! empty by spelling its length as a zero that is padded over it, which a debugger shows as optimized out.

use alloc::{vec, vec::Vec};

use gimli::{AttributeValue, DebugAbbrev, DebugInfo, EndianSlice, Expression, Operation, RunTimeEndian};
use hashbrown::HashMap;
use lathe_assembler::{Kind, Program, Statement};
use lathe_isa::{ExpressionId, Units};

use super::locations::Replacements;
use crate::function::survey::Survey;

/// A section's data, with the number of each [`Kind::Value`] in its place.
#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    values: Vec<ExpressionId>,
    /// Where each run of known bytes starts, and its statement.
    runs: Vec<(usize, usize)>,
}

impl Image {
    fn of(program: &Program, name: &[u8]) -> Self {
        let (mut image, mut first, mut is_inside) = (Self::default(), None, false);
        for (index, statement) in program.statements().iter().enumerate() {
            match statement.kind {
                // A unit in a group describes a type.
                Kind::Section(section) if program.section(section).name() == name => {
                    is_inside = !program.section(section).is_grouped() && *first.get_or_insert(section) == section
                }
                Kind::Section(_) => is_inside = false,
                Kind::Bytes(run) if is_inside => {
                    image.runs.push((image.bytes.len(), index));
                    image.bytes.extend(program.bytes(run));
                }
                Kind::Value(value, form) if is_inside => {
                    let (size, number) = (usize::from(program.value_size(form)), image.values.len() as u64);
                    match program.target().is_big_endian() {
                        _ if size == 0 => image.bytes.push(0),
                        true => image.bytes.extend(&number.to_be_bytes()[8 - size..]),
                        false => image.bytes.extend(&number.to_le_bytes()[..size]),
                    }
                    image.values.push(value);
                }
                _ => {}
            }
        }
        image
    }
}

/// A function's number, and the offsets of the spill slots that it now uses differently.
pub type ReusedSlots = (usize, Vec<i64>);

/// The edits to debug information that `replacements` call for.
pub fn withdraw(
    program: &mut Program,
    survey: &Survey,
    replacements: &Replacements,
    slots: &[ReusedSlots],
) -> Replacements {
    let mut edits = Vec::new();
    for [info, abbreviations] in [[".debug_info", ".debug_abbrev"], [".debug_info.dwo", ".debug_abbrev.dwo"]] {
        let mut info = Image::of(program, info.as_bytes());
        if info.bytes.is_empty() {
            continue;
        }
        let abbreviations = Image::of(program, abbreviations.as_bytes());
        let before = info.bytes.clone();
        for (offset, filling) in
            stale(program, survey, replacements, slots, &mut info, &abbreviations).unwrap_or_default()
        {
            info.bytes[offset..][..filling.len()].copy_from_slice(&filling);
        }
        // The unit's header was changed only to read it.
        for &(start, index) in &info.runs {
            let Statement { kind: Kind::Bytes(run), place } = program.statements()[index] else { continue };
            let range = start..start + program.bytes(run).len();
            let new: Vec<u8> = range.clone().map(|at| if at < 12 { before[at] } else { info.bytes[at] }).collect();
            if new != before[range] {
                edits.push((index..index + 1, vec![Statement { kind: program.data(&new), place }]));
            }
        }
    }
    edits
}

/// The bytes to write over each location that may be wrong, with their offsets.
fn stale(
    program: &Program,
    survey: &Survey,
    replacements: &Replacements,
    slots: &[ReusedSlots],
    info: &mut Image,
    abbreviations: &Image,
) -> Option<Vec<(usize, Vec<u8>)>> {
    let (is_big, length) = (program.target().is_big_endian(), info.bytes.len().checked_sub(12)? as u32 + 8);
    let order = if is_big { RunTimeEndian::Big } else { RunTimeEndian::Little };
    info.bytes[..4].copy_from_slice(&if is_big { length.to_be_bytes() } else { length.to_le_bytes() });
    let header = DebugInfo::new(&info.bytes, order).units().next().ok()??;
    let table = DebugAbbrev::new(&abbreviations.bytes, order).abbreviations(gimli::DebugAbbrevOffset(0)).ok()?;
    let changed = changed_registers(program, survey, replacements);
    let anywhere: Units = changed.values().copied().collect();
    let addresses = Image::of(program, b".debug_addr");
    // The first value in that section is its length, if the compiler has left that to the assembler.
    let addresses: Vec<ExpressionId> =
        addresses.values.into_iter().filter(|&it| program.as_symbol(it).is_some()).collect();

    let (mut entries, mut found) = (header.entries_raw(&table, None).ok()?, Vec::new());
    // The depth of each function that the entry is in, what changes there, whether its frame base holds, and its slots.
    let mut scopes: Vec<(isize, Units, bool, &[i64])> = Vec::new();
    let word = i64::from(program.target().word_bits() / 8);
    while !entries.is_empty() {
        let depth = entries.next_depth();
        let Ok(Some(abbreviation)) = entries.read_abbreviation() else { continue };
        scopes.retain(|scope| scope.0 < depth);
        if abbreviation.tag() == gimli::DW_TAG_subprogram {
            scopes.push((depth, anywhere, true, &[]));
        }
        for &specification in abbreviation.attributes() {
            let start = entries.next_offset().0;
            let attribute = entries.read_attribute(specification).ok()?;
            let Some((_, changes, has_base, reused)) = scopes.last_mut() else { continue };
            let is_wrong = |expression: Expression<EndianSlice<RunTimeEndian>>| {
                let uses = |number: gimli::Register| {
                    let isa = program.instruction_set();
                    // A number without a unit may name a pair of them.
                    let unit = isa.convention().all.iter().find(|&unit| isa.dwarf_number(unit) == Some(number.0));
                    unit.map_or(!changes.is_empty(), |unit| changes.contains(unit))
                };
                let mut operations = expression.operations(header.encoding());
                core::iter::from_fn(|| operations.next().ok()?).any(|operation| match operation {
                    Operation::Register { register } | Operation::RegisterOffset { register, .. } => uses(register),
                    // A spilled variable is at most a pair of words.
                    Operation::FrameOffset { offset } => {
                        !*has_base || reused.iter().any(|slot| (1 - word..2 * word).contains(&(slot - offset)))
                    }
                    _ => false,
                })
            };
            match (attribute.name(), attribute.value()) {
                (gimli::DW_AT_low_pc, value) if abbreviation.tag() == gimli::DW_TAG_subprogram => {
                    let address = match value {
                        AttributeValue::Addr(number) => info.values.get(number as usize),
                        AttributeValue::DebugAddrIndex(index) => addresses.get(index.0),
                        _ => None,
                    };
                    if let Some(owner) = address.and_then(|&it| survey.owner(program.as_symbol(it)?.0)) {
                        *changes = changed.get(&owner).copied().unwrap_or_default();
                        *reused = slots.binary_search_by_key(&owner, |it| it.0).map_or(&[], |found| &slots[found].1);
                    }
                }
                (gimli::DW_AT_frame_base, AttributeValue::Exprloc(base)) => *has_base = !is_wrong(base),
                (gimli::DW_AT_location, AttributeValue::Exprloc(location)) if is_wrong(location) => {
                    let (size, length) = (entries.next_offset().0 - start, location.0.len());
                    found.push(match specification.form() {
                        gimli::DW_FORM_exprloc => (start, [vec![0x80; size - 1], vec![0]].concat()),
                        _ => (start + size - length, vec![gimli::DW_OP_nop.0; length]),
                    });
                }
                _ => {}
            }
        }
    }
    Some(found)
}

/// For each rewritten function, the registers that either version writes.
fn changed_registers(program: &Program, survey: &Survey, replacements: &Replacements) -> HashMap<usize, Units> {
    let written = |statements: &[Statement]| -> Units {
        let writes = |statement: &Statement| match statement.kind {
            Kind::Instruction(instruction) => program.effects(instruction).writes,
            _ => Units::NONE,
        };
        statements.iter().map(writes).collect()
    };
    let change = |(range, new): &(core::ops::Range<usize>, Vec<Statement>)| {
        let number = survey.regions.partition_point(|region| region.statements.end <= range.start);
        (number, written(&program.statements()[range.clone()]) | written(new))
    };
    replacements.iter().map(change).collect()
}
