//! Withdraws the debug information's claims about where variables are, in code that has been rewritten.
//!
//! A location list is a run of entries, each of which starts with two addresses. An entry that reaches into changed
//! code gets an empty range, so that a debugger calls the variable optimized out instead of showing a wrong value.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use hashbrown::HashSet;
use lathe_assembler::{Kind, Program, Statement, SymbolId};

pub type Replacements = Vec<(Range<usize>, Vec<Statement>)>;

pub fn withdraw(program: &mut Program, replacements: &mut Replacements) {
    let mut affected = HashSet::new();
    for (range, new) in &*replacements {
        affected.extend(labels_after_first_change(&program.statements()[range.clone()], new));
    }
    let (mut in_lists, mut index) = (false, 0);
    while let Some(&[first, second]) = program.statements().get(index..index + 2) {
        index += 1;
        match (first.kind, second.kind) {
            (Kind::Section(section), _) => in_lists = program.section(section).name().starts_with(b".debug_loc"),
            (Kind::Value(_, start_form), Kind::Value(end, end_form)) if in_lists => {
                let mut is_affected = false;
                program.each_symbol(end, &mut |symbol| is_affected |= affected.contains(&symbol));
                let is_length = program.value_size(start_form) != program.value_size(end_form);
                let at = replacements.partition_point(|(range, _)| range.end <= index);
                if is_affected && replacements.get(at).is_none_or(|(range, _)| range.start > index) {
                    let (changed, statement) = match is_length {
                        true => {
                            (index, Statement { kind: Kind::Value(program.constant_expression(0), end_form), ..second })
                        }
                        false => (index - 1, Statement { kind: Kind::Value(end, start_form), ..first }),
                    };
                    replacements.insert(at, (changed..changed + 1, vec![statement]));
                }
                index += 1;
            }
            _ => {}
        }
    }
}

/// The labels of the old code from its first changed instruction on, without those that number line views.
fn labels_after_first_change<'s>(old: &'s [Statement], new: &[Statement]) -> impl Iterator<Item = SymbolId> + 's {
    let is_instruction = |statement: &&Statement| matches!(statement.kind, Kind::Instruction(_));
    let mut new = new.iter().filter(is_instruction);
    let changed = old
        .iter()
        .position(|statement| is_instruction(&statement) && new.next().is_none_or(|new| new.kind != statement.kind));
    old[changed.unwrap_or(old.len())..].windows(2).filter_map(|pair| match (pair[0].kind, pair[1].kind) {
        (Kind::Line(_), _) if pair[0].place == pair[1].place => None,
        (_, Kind::Label(label)) => Some(label),
        _ => None,
    })
}
