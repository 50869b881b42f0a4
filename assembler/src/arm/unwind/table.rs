//! Turning unwind statements into the data of `.ARM.exidx` and `.ARM.extab` (Arm's EHABI, sections 6 and 10).

use alloc::{format, string::String, vec::Vec};
use core::mem;

use gimli::leb128::write::Leb128;
use object::elf;

use super::Other;
use crate::{
    arm::OFFSET_31,
    program::{Anchored, Datum, Expression, Kind, Padding, Program, SectionId, Sections, SymbolId, Unwind},
};

const CANNOT_UNWIND: u32 = 1;
const FINISH: u8 = 0xb0;
const POP_AUTHENTICATION_CODE: u8 = 0xb4;

/// The opcodes of one function, built in the order of its prologue.
#[derive(Default)]
struct Opcodes {
    /// Backwards.
    bytes: Vec<u8>,
    /// Padding that has no opcode yet, so that neighbours merge.
    pending: i64,
    frame_size: i64,
    /// The frame pointer, if the stack pointer is to be restored from it.
    frame_pointer: Option<u8>,
    frame_pointer_offset: i64,
}

impl Opcodes {
    fn push(&mut self, opcode: &[u8]) {
        self.flush();
        self.bytes.extend(opcode.iter().rev());
    }

    fn flush(&mut self) {
        let steps = |bytes: i64| ((bytes - 4) >> 2) as u8;
        match mem::take(&mut self.pending) {
            0 => {}
            bytes @ 0x201.. => self.push(&[&[0xb2], Leb128::unsigned((bytes as u64 - 0x204) >> 2).bytes()].concat()),
            bytes @ 0x101.. => self.push(&[steps(bytes - 0x100), 0x3f]),
            bytes @ 1.. => self.push(&[steps(bytes)]),
            bytes => {
                // More than a table can hold is refused later.
                let whole = (-bytes - 1) / 0x100;
                self.bytes.extend(core::iter::repeat_n(0x7f, whole.min(2048) as usize));
                self.push(&[0x40 | steps(-bytes - whole * 0x100)]);
            }
        }
    }

    fn save(&mut self, registers: u16) {
        let run = (registers >> 4 & 0xff).trailing_ones() as u8;
        match registers >> 4 >> run << run << 4 {
            0 if run == 0 => {}
            0 => self.push(&[0xa0 | (run - 1)]),
            0x4000 if run > 0 => self.push(&[0xa8 | (run - 1)]),
            _ => self.push(&(0x8000 | registers >> 4).to_be_bytes()),
        }
        if registers & 0xf != 0 {
            self.push(&[0xb1, registers as u8 & 0xf]);
        }
        self.frame_size += 4 * i64::from(registers.count_ones());
    }

    fn finish(mut self) -> Vec<u8> {
        if let Some(pointer) = self.frame_pointer {
            self.pending += self.frame_pointer_offset - self.frame_size;
            self.push(&[0x90 | pointer]);
        }
        self.flush();
        self.bytes.reverse();
        self.bytes
    }
}

struct Function {
    start: SymbolId,
    section: SectionId,
    opcodes: Opcodes,
    cannot_unwind: bool,
    personality: Option<SymbolId>,
    /// Which of the standard personality routines it uses.
    index: Option<u8>,
    table_entry: Option<SymbolId>,
}

/// Replaces every unwind statement with the labels and data that it stands for.
pub fn lower(program: &mut Program) {
    if program.arm.unwind.sections.is_empty() && program.arm.unwind.open.is_none() {
        return;
    }
    let (old, others) = (mem::take(&mut program.statements), mem::take(&mut program.arm.unwind.others));
    program.statements.reserve(old.len() + old.len() / 8);
    let (mut section, mut open) = (Sections::TEXT, None);
    for statement in old {
        program.place = statement.place;
        let result = match (statement.kind, &mut open) {
            (Kind::Unwind(Unwind::Start), _) => {
                let (start, opcodes) = (program.new_label(), Opcodes::default());
                program.push(Kind::Label(start));
                open = Some(Function {
                    start,
                    section,
                    opcodes,
                    cannot_unwind: false,
                    personality: None,
                    index: None,
                    table_entry: None,
                });
                Ok(())
            }
            (Kind::Unwind(Unwind::End), _) => open.take().map_or(Ok(()), |mut function| {
                let result = function.index_entry(program);
                program.push(Kind::Section(section));
                result
            }),
            (Kind::Unwind(Unwind::Other(detail)), Some(function)) => function.other(program, &others[detail]),
            (Kind::Unwind(unwind), Some(function)) => {
                function.common(unwind);
                Ok(())
            }
            (kind, _) => {
                section = if let Kind::Section(entered) = kind { entered } else { section };
                program.push(kind);
                Ok(())
            }
        };
        result.unwrap_or_else(|message| program.error(message));
    }
    if open.is_some() {
        program.error("`.fnstart` has no `.fnend`".into());
    }
}

fn push_word(program: &mut Program, word: u32) {
    program.push_value(Expression::Constant(word.into()), Datum::plain(4));
}

fn push_offset(program: &mut Program, symbol: SymbolId) {
    program.push_value(Expression::Symbol(symbol, 0), Datum { operator: Some(OFFSET_31), ..Datum::plain(4) });
}

impl Function {
    fn common(&mut self, unwind: Unwind) {
        let opcodes = &mut self.opcodes;
        match unwind {
            Unwind::Never => self.cannot_unwind = true,
            Unwind::Save(registers) => opcodes.save(registers),
            Unwind::SaveDoubles(first, count) => {
                opcodes.push(&[0xc9, first << 4 | (count - 1)]);
                opcodes.frame_size += 8 * i64::from(count);
            }
            Unwind::Pad(bytes) => {
                opcodes.pending += i64::from(bytes);
                opcodes.frame_size += i64::from(bytes);
            }
            Unwind::Start | Unwind::End | Unwind::Other(_) => {}
        }
    }

    fn other(&mut self, program: &mut Program, other: &Other) -> Result<(), String> {
        let opcodes = &mut self.opcodes;
        match *other {
            Other::FramePointer(pointer, is_from_stack, offset) => {
                let base = if is_from_stack { opcodes.frame_size } else { opcodes.frame_pointer_offset };
                (opcodes.frame_pointer, opcodes.frame_pointer_offset) = (Some(pointer), base - i64::from(offset));
            }
            Other::StackPointerIn(holder, offset) => {
                opcodes.push(&[0x90 | holder]);
                opcodes.frame_pointer_offset = opcodes.frame_size - i64::from(offset);
            }
            Other::Raw(offset, ref bytes) => {
                opcodes.push(bytes);
                opcodes.frame_size += i64::from(offset);
            }
            Other::SaveWithCode(registers) => {
                opcodes.save(registers & 0xe000);
                opcodes.push(&[POP_AUTHENTICATION_CODE]);
                opcodes.frame_size += 4;
                opcodes.save(registers & 0x1fff);
            }
            Other::Personality(routine) => self.personality = Some(routine),
            Other::PersonalityIndex(index) => self.index = Some(index),
            Other::HandlerData if self.cannot_unwind || self.table_entry.is_some() => {
                return Err("`.handlerdata` cannot follow `.cantunwind` or another `.handlerdata`".into());
            }
            Other::HandlerData => _ = self.table_entry(program, true)?,
        }
        Ok(())
    }

    fn sections(&self, program: &mut Program) -> (SectionId, SectionId) {
        super::sections_for(program, self.section)
    }

    /// Adds the entry in the table, unless the index can hold it all: then gives that word.
    fn table_entry(&mut self, program: &mut Program, has_data: bool) -> Result<Option<u32>, String> {
        let opcodes = mem::take(&mut self.opcodes).finish();
        let header = match (self.personality, self.index.unwrap_or((opcodes.len() > 3).into())) {
            (Some(_), _) => &[0][..],
            (None, 0) if opcodes.len() > 3 => return Err("personality routine 0 takes at most three opcodes".into()),
            (None, index) => {
                self.index = Some(index);
                &[0x80 | index, 0][..if index == 0 { 1 } else { 2 }]
            }
        };
        let mut bytes = [header, &opcodes].concat();
        bytes.resize(bytes.len().next_multiple_of(4), FINISH);
        let further_words =
            u8::try_from(bytes.len() / 4 - 1).map_err(|_| "the function has too many unwind opcodes")?;
        bytes[header.len() - 1] |= further_words;
        let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
        if self.personality.is_none() && self.index == Some(0) && !has_data {
            return Ok(words.next());
        }
        let (entry, (_, table)) = (program.new_label(), self.sections(program));
        program.enter_section(table);
        program.push_alignment(2, Padding::default());
        program.push(Kind::Label(entry));
        self.personality.into_iter().for_each(|routine| push_offset(program, routine));
        words.chain((!has_data).then_some(0)).for_each(|word| push_word(program, word));
        self.table_entry = Some(entry);
        Ok(None)
    }

    fn index_entry(&mut self, program: &mut Program) -> Result<(), String> {
        if self.cannot_unwind && self.personality.is_some() {
            return Err("a function with `.cantunwind` cannot have a `.personality`".into());
        }
        let inline = match self.table_entry {
            Some(_) => None,
            None if self.cannot_unwind => Some(CANNOT_UNWIND),
            None => self.table_entry(program, false)?,
        };
        let (index, _) = self.sections(program);
        program.sections[index].linked_to.get_or_insert(self.start);
        program.enter_section(index);
        program.push_alignment(2, Padding::default());
        if let Some(number) = self.index.filter(|_| self.personality.is_none()) {
            // Nothing else names the routine, and the linker must bring it in.
            let (here, routine) =
                (program.new_label(), program.symbols.intern(format!("__aeabi_unwind_cpp_pr{number}").as_bytes()));
            let (at, value) = (program.symbol_expression(here), Some(program.symbol_expression(routine)));
            let dependency = program.details.anchored.add(Anchored::Relocation { at, kind: elf::R_ARM_NONE, value });
            program.push(Kind::Label(here));
            program.push(Kind::Anchored(dependency));
        }
        push_offset(program, self.start);
        inline.into_iter().for_each(|word| push_word(program, word));
        self.table_entry.into_iter().for_each(|entry| push_offset(program, entry));
        Ok(())
    }
}
