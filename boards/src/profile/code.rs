//! The functions of an executable, and their instructions.

use std::{collections::HashMap, ops::Range};

use anyhow::{Context, Result, ensure};
use lathe_isa::{
    Effects, Flow, Target,
    semantics::{Decoded, Decoder, OpenBlock},
};
use object::{File, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

/// A stretch of code with a name.
pub struct Routine<'f> {
    pub name: &'f str,
    /// The source file of a local symbol.
    pub file: Option<&'f str>,
    pub addresses: Range<u64>,
    bytes: &'f [u8],
}

pub struct Instruction {
    pub address: u64,
    pub count: u64,
    /// Nothing, if no row has these bytes.
    pub decoded: Option<(Decoded, Effects)>,
}

pub struct Code<'f> {
    /// By address, without overlaps.
    pub routines: Vec<Routine<'f>>,
    /// Where data in code starts (true) and ends, by address.
    marks: Vec<(u64, bool)>,
    decoder: Decoder,
}

impl<'f> Code<'f> {
    pub fn of(file: &File<'f>, target: Target) -> Result<Self> {
        let (mut routines, mut marks, mut source) = (Vec::new(), Vec::new(), None);
        for symbol in file.symbols() {
            let name = symbol.name().unwrap_or_default();
            if symbol.kind() == SymbolKind::File {
                source = Some(name).filter(|name| !name.is_empty());
            }
            let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
            let Some(section) = section.filter(|section| section.kind() == SectionKind::Text) else { continue };
            let start = symbol.address() & !1;
            let rest =
                start.checked_sub(section.address()).and_then(|offset| section.data().ok()?.get(offset as usize..));
            if let Some(mark) = name.strip_prefix('$') {
                marks.push((start, mark.starts_with('d')));
            } else if let Some(rest) = rest.filter(|_| !name.is_empty() && !name.starts_with(".L")) {
                let is_function = symbol.kind() == SymbolKind::Text;
                let size = Some(symbol.size() as usize).filter(|&size| size > 0 && size <= rest.len());
                let bytes = &rest[..size.unwrap_or(rest.len())];
                let (file, addresses) = (source.filter(|_| symbol.is_local()), start..start + bytes.len() as u64);
                if symbol.kind() != SymbolKind::Data {
                    let rank = (start, size.is_none(), !is_function, symbol.is_weak(), symbol.is_local());
                    routines.push((rank, Routine { name, file, addresses, bytes }));
                }
            }
        }
        ensure!(!routines.is_empty(), "the file is stripped: it has no symbols for its code");
        routines.sort_by_key(|&(rank, _)| rank);
        marks.sort_unstable();
        // A label inside a sized function is part of it. Anything without a size ends at the next symbol.
        let (mut kept, mut sized_until) = (Vec::<Routine>::new(), 0);
        for ((start, lacks_size, ..), routine) in routines {
            if kept.last().is_some_and(|last| last.addresses.start == start) || lacks_size && start < sized_until {
                continue;
            }
            if let Some(last) = kept.last_mut().filter(|last| last.addresses.end > start) {
                (last.addresses.end, last.bytes) = (start, &last.bytes[..(start - last.addresses.start) as usize]);
            }
            sized_until = if lacks_size { 0 } else { routine.addresses.end };
            kept.push(routine);
        }
        kept.retain(|routine| !routine.bytes.is_empty());
        Ok(Self { routines: kept, marks, decoder: Decoder::new(target).context("this build lacks the target")? })
    }

    /// The index of the routine that holds an address.
    pub fn routine_at(&self, address: u64) -> Option<usize> {
        let index = self.routines.partition_point(|routine| routine.addresses.end <= address);
        self.routines.get(index).filter(|routine| routine.addresses.contains(&address)).map(|_| index)
    }

    pub fn instructions(&self, routine: &Routine, counts: &HashMap<u64, u64>) -> Vec<Instruction> {
        let (mut address, mut block, mut instructions) = (routine.addresses.start, OpenBlock::default(), Vec::new());
        while address < routine.addresses.end {
            let (count, mark) = (counts.get(&address).copied(), self.marks.partition_point(|mark| mark.0 <= address));
            let is_data = count.is_none() && mark.checked_sub(1).is_some_and(|mark| self.marks[mark].1);
            let bytes = &routine.bytes[(address - routine.addresses.start) as usize..];
            let decoded = if is_data { None } else { self.decoder.decode(bytes, address, &mut block) };
            // Unmarked data may seem to be an instruction that hides the start of a real one.
            let decoded = decoded.filter(|it| it.size == 2 || !counts.contains_key(&(address + 2)));
            if decoded.is_some() || count.is_some() {
                let decoded = decoded.map(|it| (it, self.effects(it)));
                instructions.push(Instruction { address, count: count.unwrap_or(0), decoded });
            }
            address += decoded.map_or(2, |it| it.size.into());
        }
        instructions
    }

    fn effects(&self, decoded: Decoded) -> Effects {
        let mut effects = self.decoder.set().effects(decoded.instruction);
        // POWER's rows take a branch by a number for one that cannot be followed.
        if decoded.label.is_some() && effects.flow == Flow::Indirect {
            effects.flow = if effects.reads.is_empty() { Flow::Jump } else { Flow::Branch };
        }
        effects
    }

    /// As assembly, with a label as its distance into `routine` or as another routine's name.
    pub fn text(&self, routine: &Routine, instruction: &Instruction) -> String {
        let Some((Decoded { instruction, label, .. }, _)) = instruction.decoded else { return "(unknown)".into() };
        let mut text = String::new();
        _ = self.decoder.set().print(instruction, &|_, _| Ok(()), &mut text);
        // A label comes last, and prints as its distance from the instruction.
        if let Some((label, start)) = label.zip(text.rfind(".+").or(text.rfind(".-"))) {
            let name = match self.routine_at(label) {
                _ if routine.addresses.contains(&label) => format!("+{:x}", label - routine.addresses.start),
                Some(index) => self.routines[index].name.into(),
                None => format!("{label:#x}"),
            };
            text.replace_range(start.., &name);
        }
        text.replace('\t', " ")
    }
}
