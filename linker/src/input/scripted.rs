//! The symbols that flags and scripts need and define.

use super::Loader;
use crate::{message::Result, model::Binding, script::Script};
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
        flagged.chain(script.externs.iter().copied()).chain(script.entry).for_each(|name| self.require(name));
        for assignment in script.assignments().filter(|it| !it.is_dormant && it.name != b".") {
            let mut reads = Vec::new();
            assignment.value.collect_reads(&mut reads);
            // `x = DEFINED(x) ? x : 1` still takes an archive's `x`.
            if reads.iter().all(|read| read.name != assignment.name) {
                let id = self.link.intern(assignment.name);
                self.link.symbols[id].is_scripted = true;
            }
        }
    }

    fn require(&mut self, name: &'a [u8]) {
        let id = self.link.intern(name);
        self.link.roots.push(id);
        if !self.link.symbols[id].is_defined() {
            self.link.symbols[id].binding = Binding::Global;
        }
    }

    /// Wakes each `PROVIDE` that is needed and searches all archives, until neither finds more to do.
    pub(super) fn wake_provisions(&mut self, script: &mut Script<'a>) -> Result<()> {
        let (mut reads, mut guarded) = (script.reads(), Vec::new());
        // Only the first `PROVIDE` of a name can take effect.
        let (mut dormant, mut provided) = (HashMap::new(), Vec::new());
        for assignment in script.assignments().filter(|assignment| assignment.is_dormant) {
            provided.push(assignment.name);
            dormant.entry(assignment.name).or_insert(assignment);
        }
        loop {
            let mut candidates = provided.clone();
            loop {
                for read in reads.drain(..) {
                    if read.is_guarded {
                        guarded.push(read.name);
                    } else {
                        self.require(read.name);
                        candidates.push(read.name);
                    }
                }
                let Some(name) = candidates.pop() else { break };
                if let Some(id) = self.link.find_undefined(name)
                    && let Some(assignment) = dormant.remove(name)
                {
                    (assignment.is_dormant, self.link.symbols[id].is_scripted) = (false, true);
                    assignment.value.collect_reads(&mut reads);
                }
            }
            let objects = self.link.objects.next_id();
            self.search_archives(0..self.archives.len())?;
            if objects == self.link.objects.next_id() {
                break;
            }
        }
        self.link.roots.extend(guarded.into_iter().filter_map(|name| self.link.globals.get(name)));
        Ok(())
    }

    /// Makes every assignment that will run override what the objects define.
    pub(super) fn enter_assignments(&mut self, script: &mut Script<'a>) {
        for assignment in script.assignments().filter(|it| !it.is_dormant && it.name != b".") {
            let id = self.link.intern(assignment.name);
            let symbol = &mut self.link.symbols[id];
            (symbol.is_scripted, symbol.binding) = (true, Binding::Global);
            symbol.other |= if assignment.is_hidden { elf::STV_HIDDEN.0 } else { 0 };
        }
    }
}
