//! The symbols that flags and scripts need and define.

use super::Loader;
use crate::{
    message::{Result, error, text},
    model::{Binding, Definition, SymbolId},
    script::{Assignment, Script},
};
use alloc::{string::String, vec::Vec};
use hashbrown::HashMap;
use object::elf;

impl<'a> Loader<'a> {
    /// Enters what flags and scripts say about symbols, before any object is read.
    pub(super) fn declare(&mut self, script: &mut Script<'a>) {
        let options = self.link.options;
        for name in options.wrapped.iter().map(String::as_bytes) {
            self.renames.insert(name, self.link.join(&[b"__wrap_", name]));
            self.renames.insert(self.link.join(&[b"__real_", name]), name);
        }
        script.entry = options.entry.as_deref().map(str::as_bytes).or(script.entry);
        let flagged = options.undefined.iter().chain(&options.required).map(String::as_bytes);
        for name in flagged.chain(script.externs.iter().copied()).chain(script.entry) {
            let id = self.require(name);
            self.link.roots.push(id);
        }
    }

    fn require(&mut self, name: &'a [u8]) -> SymbolId {
        let id = self.link.intern(name);
        if !self.link.symbols[id].is_defined() {
            self.link.symbols[id].binding = Binding::Global;
        }
        id
    }

    /// Enters one script's assignments, with those of its `PROVIDE`s that the objects so far need.
    pub(super) fn enter_script(&mut self, script: &mut Script<'a>, number: usize) {
        for assignment in script.assignments().filter(|it| it.script == number && it.name != b".") {
            assignment.is_dormant &= self.link.find_undefined(assignment.name).is_none();
            if !assignment.is_dormant {
                self.enter(assignment);
            }
        }
    }

    fn enter(&mut self, assignment: &Assignment<'a>) {
        let mut reads = Vec::new();
        assignment.value.collect_reads(&mut reads);
        reads.iter().filter(|read| !read.is_guarded).for_each(|read| _ = self.require(read.name));
        // `x = DEFINED(x) ? x : 1` still takes an archive's `x`.
        if assignment.is_provided || reads.iter().all(|read| read.name != assignment.name) {
            let id = self.link.intern(assignment.name);
            self.link.symbols[id].is_scripted = true;
        }
    }

    /// Wakes each `PROVIDE` that is needed and searches all archives, until neither finds more to do.
    pub(super) fn wake_provisions(&mut self, script: &mut Script<'a>) -> Result<()> {
        let (reads, implied) = (script.reads(), [script.entry.unwrap_or(b"start"), b"_init", b"_fini"]);
        reads.iter().filter(|read| !read.is_guarded).for_each(|read| _ = self.require(read.name));
        // Only the first `PROVIDE` of a name can take effect.
        let (mut dormant, mut provided) = (HashMap::new(), Vec::new());
        for assignment in script.assignments().filter(|assignment| assignment.name != b".") {
            if assignment.is_dormant {
                provided.push(assignment.name);
                dormant.entry(assignment.name).or_insert(assignment);
            } else {
                self.enter(assignment);
                dormant.remove(assignment.name);
            }
        }
        loop {
            let (mut candidates, mut wanted) = (provided.clone(), Vec::new());
            while let Some(name) = candidates.pop() {
                if self.link.find_undefined(name).is_some()
                    && let Some(assignment) = dormant.remove(name)
                {
                    assignment.is_dormant = false;
                    self.enter(assignment);
                    assignment.value.collect_reads(&mut wanted);
                    candidates.extend(wanted.drain(..).map(|read| read.name));
                }
            }
            let objects = self.link.objects.next_id();
            self.search_archives(0..self.archives.len())?;
            if objects == self.link.objects.next_id() {
                break;
            }
        }
        let kept = reads.iter().map(|read| read.name).chain(implied);
        self.link.roots.extend(kept.filter_map(|name| self.link.globals.get(name)));
        Ok(())
    }

    /// Makes every assignment that will run override what the objects define.
    pub(super) fn enter_assignments(&mut self, script: &mut Script<'a>) {
        for assignment in script.assignments().filter(|it| !it.is_dormant && it.name != b".") {
            let id = self.link.intern(assignment.name);
            let symbol = &mut self.link.symbols[id];
            if assignment.is_provided && symbol.definition != Definition::Undefined {
                let (name, file) = (text(symbol.name), self.link.objects[symbol.object].name());
                let late = error!("this PROVIDE replaces the `{name}` of {file}, which comes after the script");
                self.link.messages.push(assignment.position.locate(late.warning()));
            }
            let is_local = assignment.is_hidden && !self.link.options.is_partial();
            (symbol.is_scripted, symbol.binding) = (true, if is_local { Binding::Local } else { Binding::Global });
            symbol.other |= if assignment.is_hidden { elf::STV_HIDDEN.0 } else { 0 };
        }
    }
}
