//! Which definition of a global symbol wins.

use super::{Loader, commons};
use crate::{
    explain::demangle,
    message::{error, text},
    model::{Binding, Definition, LINKER, Symbol, SymbolId},
    options::HAS_ALL_FLAGS,
};
use alloc::format;

const VISIBILITY: u8 = 3;

/// A definition replaces any that ranks lower.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Undefined,
    Weak,
    Common,
    Strong,
}

fn rank(symbol: &Symbol) -> Rank {
    match symbol.definition {
        Definition::Undefined => Rank::Undefined,
        Definition::Common => Rank::Common,
        _ if symbol.binding == Binding::Weak => Rank::Weak,
        _ => Rank::Strong,
    }
}

impl<'a> Loader<'a> {
    /// Enters one object's view of a global symbol.
    pub(super) fn resolve(&mut self, mut new: Symbol<'a>) -> SymbolId {
        let link = &mut self.link;
        if new.definition == Definition::Undefined {
            new.name = self.renames.get(new.name).unwrap_or(&new.name);
        } else if new.section().is_some_and(|section| !link.sections[section].is_live) {
            // The copy of its group that was kept defines it.
            new.definition = Definition::Undefined;
        }
        if new.definition == Definition::Common && commons::is_small(link.target, &new) {
            link.small_common_owner.get_or_insert(new.object);
        }
        if HAS_ALL_FLAGS && link.options.traced.iter().any(|name| name.as_bytes() == new.name) {
            let role = if new.definition == Definition::Undefined { "reference to" } else { "definition of" };
            link.trace += &format!("{}: {role} {}\n", link.objects[new.object].name(), text(new.name));
        }
        let id = link.intern(new.name);
        let old = &mut link.symbols[id];
        let visibility = [old.other, new.other].map(|other| other & VISIBILITY).into_iter().filter(|&it| it != 0).min();
        match (rank(old), rank(&new)) {
            (Rank::Undefined, Rank::Undefined) => {
                old.binding = old.binding.max(new.binding);
                if old.object == LINKER {
                    (old.object, old.kind) = (new.object, new.kind);
                }
            }
            (Rank::Common, Rank::Common) => {
                let largest = if new.size > old.size { new } else { *old };
                (old.object, old.size, old.value) = (largest.object, largest.size, old.value.max(new.value));
            }
            (Rank::Strong, Rank::Strong) => {
                let is_same = (old.definition, old.value) == (new.definition, new.value);
                if !is_same && !link.options.allow_duplicates {
                    let (name, first) = (demangle(new.name), link.objects[old.object].name());
                    let error = error!("`{name}` is defined twice\nthe first definition is in {first}");
                    link.messages.push(error.in_file(link.objects[new.object].name()));
                }
            }
            (old_rank, new_rank) if new_rank > old_rank => *old = Symbol { is_scripted: old.is_scripted, ..new },
            _ => {}
        }
        old.other = old.other & !VISIBILITY | visibility.unwrap_or(0);
        id
    }
}
