//! Asks another assembler for the bytes of many lines at once.

extern crate std;

use std::{collections::BTreeSet, format, fs, process::Command, string::String, vec, vec::Vec};

use object::{Architecture, Object, ObjectSection};

use super::bench::Slot;

pub struct Oracle {
    pub command: &'static str,
    /// The first line of each file.
    pub prelude: &'static str,
    /// Lines whose bytes are not to be trusted.
    pub errs_on: fn(&str) -> bool,
}

impl Oracle {
    /// Each line's bytes, unless it is refused or left to the linker.
    pub fn assemble(&self, lines: &[String]) -> Vec<Option<Slot>> {
        let folder = tempfile::tempdir().unwrap();
        let (source, output) = (folder.path().join("in.s"), folder.path().join("out.o"));
        let mut kept: Vec<usize> = (0..lines.len()).filter(|&index| !(self.errs_on)(&lines[index])).collect();
        let mut spared = BTreeSet::new();
        loop {
            let body: String = kept.iter().map(|&index| format!("{}; .balign 32, 0\n", lines[index])).collect();
            fs::write(&source, format!("{}\n{body}", self.prelude)).unwrap();
            let mut words = self.command.split(' ');
            let run = Command::new(words.next().unwrap()).args(words).arg(&source).arg("-o").arg(&output).output();
            let run = run.unwrap_or_else(|error| panic!("{}: {error}", self.command));
            if run.status.success() {
                break;
            }
            let messages = String::from_utf8_lossy(&run.stderr);
            let line_of = |message: &str| message.split_once("in.s:")?.1.split(':').next()?.parse::<usize>().ok();
            let errors = messages.lines().filter(|message| message.contains("rror: "));
            let refused: BTreeSet<usize> = errors.filter_map(line_of).collect();
            assert!(!refused.is_empty(), "{messages}");
            // A refused line may leave a block open, so the one after it gets a second chance.
            let mut is_spared = |line: usize, index| refused.contains(&(line - 1)) && spared.insert(index);
            let stays = |&(line, index): &(usize, usize)| !refused.contains(&line) || is_spared(line, index);
            kept = (2..).zip(kept).filter(stays).map(|(_, index)| index).collect();
        }
        let data = fs::read(&output).unwrap();
        let file = object::File::parse(&*data).unwrap();
        let text = file.section_by_name(".text").unwrap();
        let mut slots = vec![None; lines.len()];
        for (&index, slot) in kept.iter().zip(text.data().unwrap().as_chunks().0) {
            slots[index] = Some(Slot(*slot));
        }
        // On RISC-V, a branch has its bytes as well as a relocation.
        let has_both = matches!(file.architecture(), Architecture::Riscv32 | Architecture::Riscv64);
        for (offset, _) in text.relocations().filter(|_| !has_both) {
            slots[kept[offset as usize / size_of::<Slot>()]] = None;
        }
        slots
    }
}
