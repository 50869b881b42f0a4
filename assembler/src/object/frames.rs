//! `.eh_frame` and `.debug_frame`.
//!
//! The first is loaded with the program, so its entries are split and padded exactly as GNU as does it: a common
//! entry takes every rule that holds at a function's first address.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use gimli::{DwCfa, DwEhPe, constants as dwarf, leb128::write::Leb128};
use hashbrown::HashMap;
use object::elf;

use super::{FrameEvent, Object};
use crate::{
    Severity, SortByRank,
    dialect::{Facts, Field},
    program::{Expression, Frame, FrameDetail, Place, SectionId},
};

/// What functions must agree on to share a common entry.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Common {
    return_column: u16,
    is_signal_frame: bool,
    personality: Option<(u8, Expression)>,
    language_encoding: Option<u8>,
    rules: Vec<u8>,
}

struct Function {
    section: SectionId,
    addresses: Range<u32>,
    place: Place,
    order: usize,
    common: Common,
    language_data: Option<Expression>,
    /// The rules that the common entry does not have.
    rules: Vec<u8>,
    /// Each new address, with the offset in `rules` from which it holds.
    advances: Vec<(usize, u32)>,
    /// Rules no longer go to the common entry.
    has_own_rules: bool,
    frame_offset: i64,
    remembered_offsets: Vec<i64>,
}

fn unsigned(value: impl Into<u64>) -> Leb128 {
    Leb128::unsigned(value.into())
}

impl Function {
    fn push(&mut self, code: DwCfa, operands: &[Leb128]) {
        self.extend(&[code.0]);
        operands.iter().for_each(|operand| self.extend(operand.bytes()));
    }

    fn extend(&mut self, bytes: &[u8]) {
        if self.has_own_rules { &mut self.rules } else { &mut self.common.rules }.extend(bytes);
    }

    /// Sets the frame's offset, and with `register` its base.
    fn define(&mut self, register: Option<u16>, offset: i64, facts: &Facts) -> Result<(), String> {
        self.frame_offset = offset;
        let amount = if offset < 0 { Leb128::signed(facts.frame_steps(offset)?) } else { unsigned(offset as u64) };
        match (register, offset < 0) {
            (Some(register), false) => self.push(dwarf::DW_CFA_def_cfa, &[unsigned(register), amount]),
            (Some(register), true) => self.push(dwarf::DW_CFA_def_cfa_sf, &[unsigned(register), amount]),
            (None, false) => self.push(dwarf::DW_CFA_def_cfa_offset, &[amount]),
            (None, true) => self.push(dwarf::DW_CFA_def_cfa_offset_sf, &[amount]),
        }
        Ok(())
    }

    fn save(&mut self, register: u16, offset: i64, facts: &Facts) -> Result<(), String> {
        match (register, facts.frame_steps(offset)?) {
            (_, steps @ ..0) => {
                self.push(dwarf::DW_CFA_offset_extended_sf, &[unsigned(register), Leb128::signed(steps)])
            }
            (..64, steps) => self.push(DwCfa(dwarf::DW_CFA_offset.0 | register as u8), &[unsigned(steps as u64)]),
            (_, steps) => self.push(dwarf::DW_CFA_offset_extended, &[unsigned(register), unsigned(steps as u64)]),
        }
        Ok(())
    }
}

impl Object<'_, '_> {
    pub(super) fn write_frames(&mut self) {
        let mut functions: Vec<Function> = Vec::new();
        for event in core::mem::take(&mut self.frame_events) {
            if let Frame::Start(is_simple) = event.frame {
                functions.push(self.start_function(&event, is_simple));
            } else if let Some(function) = functions.last_mut().filter(|function| function.section == event.section)
                && let Err(message) = self.add_rule(function, &event)
            {
                self.program.report(Severity::Error, event.place, message);
            }
        }
        functions.sort_by_rank(|function| function.order as i64);
        if self.program.debug.frame_tables.eh_frame {
            self.enter_named(".eh_frame", elf::SHT_PROGBITS, elf::SHF_ALLOC);
            self.write_entries(&functions, true);
        }
        if self.program.debug.frame_tables.debug_frame {
            self.enter_debug(".debug_frame");
            self.write_entries(&functions, false);
        }
    }

    fn start_function(&self, event: &FrameEvent, is_simple: bool) -> Function {
        let facts = self.program.facts;
        let (return_column, rules) = (facts.return_column, Vec::new());
        let mut function = Function {
            section: event.section,
            addresses: event.address..event.address,
            place: event.place,
            order: event.order,
            common: Common { return_column, is_signal_frame: false, personality: None, language_encoding: None, rules },
            language_data: None,
            rules: Vec::new(),
            advances: Vec::new(),
            has_own_rules: false,
            frame_offset: 0,
            remembered_offsets: Vec::new(),
        };
        if !is_simple {
            function.extend(facts.initial_frame);
        }
        function
    }

    fn add_rule(&self, function: &mut Function, event: &FrameEvent) -> Result<(), String> {
        let facts = self.program.facts;
        let last_address = function.advances.last().map_or(function.addresses.start, |advance| advance.1);
        function.addresses.end = event.address;
        if event.address != last_address && !matches!(event.frame, Frame::End | Frame::Attribute(_)) {
            function.advances.push((function.rules.len(), event.address));
            function.has_own_rules = true;
        }
        match event.frame {
            Frame::Start(_) | Frame::End => {}
            Frame::Define(register, offset) => function.define(Some(register), offset.into(), facts)?,
            Frame::DefineRegister(register) => function.push(dwarf::DW_CFA_def_cfa_register, &[unsigned(register)]),
            Frame::DefineOffset(offset) => function.define(None, offset.into(), facts)?,
            Frame::AdjustOffset(change) => function.define(None, function.frame_offset + i64::from(change), facts)?,
            Frame::Offset(register, offset) => function.save(register, offset.into(), facts)?,
            Frame::RelativeOffset(register, offset) => {
                function.save(register, i64::from(offset) - function.frame_offset, facts)?
            }
            Frame::InRegister(saved, holder) => {
                function.push(dwarf::DW_CFA_register, &[unsigned(saved), unsigned(holder)])
            }
            Frame::Restore(register @ ..64) => function.push(DwCfa(dwarf::DW_CFA_restore.0 | register as u8), &[]),
            Frame::Restore(register) => function.push(dwarf::DW_CFA_restore_extended, &[unsigned(register)]),
            Frame::Remember => {
                function.has_own_rules = true;
                function.remembered_offsets.push(function.frame_offset);
                function.push(dwarf::DW_CFA_remember_state, &[]);
            }
            Frame::Recall => {
                function.frame_offset = function.remembered_offsets.pop().ok_or("there is no state to restore")?;
                function.push(dwarf::DW_CFA_restore_state, &[]);
            }
            Frame::Attribute(detail) | Frame::Other(detail) => match self.program.details.frames[detail] {
                FrameDetail::Personality(encoding, value) => {
                    function.common.personality = Some((encoding, self.program.expressions[value]));
                }
                FrameDetail::LanguageData(encoding, value) => {
                    function.common.language_encoding = Some(encoding);
                    function.language_data = Some(self.program.expressions[value]);
                }
                FrameDetail::SignalFrame => function.common.is_signal_frame = true,
                FrameDetail::ReturnColumn(column) => function.common.return_column = column,
                FrameDetail::Rule(ref bytes) => function.extend(bytes),
                FrameDetail::Escape(ref bytes) => {
                    function.has_own_rules = true;
                    function.extend(bytes);
                }
            },
        }
        Ok(())
    }

    fn write_entries(&mut self, functions: &[Function], is_loaded: bool) {
        let address_bytes = self.program.address_bytes();
        let word_power =
            self.program.facts.eh_frame_alignment.filter(|_| is_loaded).unwrap_or(address_bytes).ilog2() as u8;
        self.content.alignment = self.content.alignment.max(word_power);
        let (mut written, mut lengths) = (HashMap::new(), Vec::new());
        for (index, function) in functions.iter().enumerate() {
            self.program.place = function.place;
            let mut common = function.common.clone();
            if !is_loaded {
                (common.personality, common.language_encoding) = (None, None);
            }
            let power = if is_loaded { 2 } else { word_power };
            // As in GNU as, the latest entry serves whose rules this function's start with.
            let with_rules = |length: usize| Some(Common { rules: common.rules.get(..length)?.into(), ..common });
            let known = lengths.iter().filter_map(|&length| Some((*written.get(&with_rules(length)?)?, length)));
            let (common_start, shared) = known.max().unwrap_or_else(|| {
                let start = self.address();
                self.with_length(|object| {
                    object.common_entry(&common, is_loaded);
                    object.align_with_zeros(power);
                });
                let length = common.rules.len();
                written.insert(common, start);
                if !lengths.contains(&length) {
                    lengths.push(length);
                }
                (start, length)
            });
            self.with_length(|object| {
                let (section, Range { start, end }) = (function.section, function.addresses.clone());
                let bytes = if is_loaded { 4 } else { address_bytes };
                if is_loaded {
                    object.append_integer((object.address() - common_start).into(), 4);
                } else {
                    object.append_address(object.section, common_start, 4, false);
                }
                object.append_address(section, start, bytes, is_loaded);
                let length = object.relocate_distance(Field::Bytes(bytes), section, start, end);
                object.append_integer(length, bytes);
                if is_loaded {
                    let language_data = function.common.language_encoding.zip(function.language_data);
                    object.append(&[language_data.map_or(0, |(encoding, _)| object.pointer_bytes(encoding))]);
                    language_data.into_iter().for_each(|pointer| object.append_pointer(pointer));
                }
                object.append(&function.common.rules[shared..]);
                object.own_rules(function);
                object.align_with_zeros(if index + 1 == functions.len() { word_power } else { power });
            });
        }
    }

    fn common_entry(&mut self, common: &Common, is_loaded: bool) {
        let facts = self.program.facts;
        self.append_integer(if is_loaded { 0 } else { u32::MAX.into() }, 4);
        self.append(&[facts.frame_version]);
        let letters = [
            is_loaded,
            common.personality.is_some(),
            common.language_encoding.is_some(),
            is_loaded,
            common.is_signal_frame,
        ];
        self.content.bytes.extend(b"zPLRS".iter().zip(letters).filter_map(|(letter, is_set)| is_set.then_some(letter)));
        self.append(&[0, facts.code_alignment]);
        self.append_signed(facts.data_alignment);
        if facts.frame_version == 1 {
            self.append(&[common.return_column as u8]);
        } else {
            self.append_unsigned(common.return_column);
        }
        if is_loaded {
            let personality = common.personality.map_or(0, |(encoding, _)| 1 + self.pointer_bytes(encoding));
            self.append(&[1 + personality + u8::from(common.language_encoding.is_some())]);
            if let Some(pointer) = common.personality {
                self.append(&[pointer.0]);
                self.append_pointer(pointer);
            }
            self.content.bytes.extend(common.language_encoding);
            self.append(&[dwarf::DW_EH_PE_pcrel.0 | dwarf::DW_EH_PE_sdata4.0]);
        }
        self.append(&common.rules);
    }

    fn own_rules(&mut self, function: &Function) {
        let (mut copied, mut from) = (0, function.addresses.start);
        for &(offset, to) in &function.advances {
            self.append(&function.rules[copied..offset]);
            let unit = u64::from(self.program.facts.code_alignment);
            let (code, bytes) = match u64::from(to - from) / unit {
                ..0x40 => (dwarf::DW_CFA_advance_loc, 0),
                0x40..0x100 => (dwarf::DW_CFA_advance_loc1, 1),
                0x100..0x1_0000 => (dwarf::DW_CFA_advance_loc2, 2),
                _ => (dwarf::DW_CFA_advance_loc4, 4),
            };
            if bytes == 0 {
                let steps = self.relocate_distance(Field::SixBits, function.section, from, to) / unit;
                self.append(&[code.0 | steps as u8]);
            } else {
                self.append(&[code.0]);
                let steps = self.relocate_distance(Field::FrameStep(bytes), function.section, from, to) / unit;
                self.append_integer(steps, bytes);
            }
            (copied, from) = (offset, to);
        }
        self.append(&function.rules[copied..]);
    }

    fn pointer_bytes(&self, encoding: u8) -> u8 {
        match encoding & 7 {
            0 => self.program.address_bytes(),
            size => 1 << (size - 1),
        }
    }

    fn append_pointer(&mut self, (encoding, value): (u8, Expression)) {
        let (bytes, value) = (self.pointer_bytes(encoding), self.program.expressions.add(value));
        let is_relative = DwEhPe(encoding).application() == dwarf::DW_EH_PE_pcrel;
        let held = self.evaluator().sum(value).and_then(|sum| match sum.as_constant() {
            Some(constant) if !is_relative => Ok(Some(constant)),
            _ => {
                let kind = self.pointer_relocation(bytes, is_relative);
                self.relocate_sum(self.address(), kind.ok_or("no relocation fits the frame's pointer encoding")?, sum)
            }
        });
        let held = held.unwrap_or_else(|message| {
            self.program.error(message);
            None
        });
        self.append_integer(held.unwrap_or(0) as u64, bytes);
    }
}
