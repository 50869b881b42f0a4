//! Running the script, from its first statement to its last.
//!
//! As in GNU ld, each run has two passes. The first gives sections their addresses. The second gives symbols and data
//! their values, with those addresses fixed. They differ after an empty section with an address of its own, which
//! moves `.` only in the first.

use super::{
    Assigned, Segment,
    evaluate::Base,
    regions::{self, Region},
};
use crate::{
    elf::{align_up, flag},
    message::{Message, Result, error},
    model::{Definition, Link, Output, OutputId, RuleId, SymbolId, quality},
    script::{Assignment, Binary, Description, Expression, Fill, Position, Script, Statement, Unary},
};
use alloc::{collections::VecDeque, vec, vec::Vec};
use core::mem;

const MAX_RUNS: usize = 100;
const MAX_PROBLEMS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Addresses,
    Values,
}

pub struct Runner<'r, 'a> {
    pub link: &'r mut Link<'a>,
    pub script: &'r Script<'a>,
    pub regions: Vec<Region<'a>>,
    /// What was wrong in the last run. Earlier runs may read values that are not yet right.
    pub problems: Vec<Message>,
    pub header_size: u64,
    /// The number of passes so far.
    pub run: u32,
    pub pass: Pass,
    pub dot: u64,
    /// The section being laid out.
    pub section: Option<OutputId>,
    /// The symbols that the value of the present assignment is made from.
    pub sources: Vec<SymbolId>,
    previous: Option<OutputId>,
    fill: Vec<u8>,
    /// Where the first pass left `.` after each statement in a section, for the second to follow.
    dots: VecDeque<u64>,
    position: Position<'a>,
    /// Every value that a run worked out, in order, and how many of them this run has reached.
    values: Vec<u64>,
    reached: usize,
    /// Where a value first differed from that of the run before.
    unsettled: Option<Position<'a>>,
}

impl<'r, 'a> Runner<'r, 'a> {
    pub fn new(link: &'r mut Link<'a>, script: &'r Script<'a>) -> Self {
        let regions = regions::resolve(link, script);
        Self {
            link,
            script,
            regions,
            problems: Vec::new(),
            header_size: 0,
            run: 0,
            pass: Pass::Addresses,
            dots: VecDeque::new(),
            dot: 0,
            section: None,
            sources: Vec::new(),
            previous: None,
            fill: Vec::new(),
            position: Position::default(),
            values: Vec::new(),
            reached: 0,
            unsettled: None,
        }
    }

    pub fn complain(&mut self, message: Message) {
        if self.problems.len() < MAX_PROBLEMS {
            let message = self.position.locate(message);
            self.problems.extend((!self.problems.contains(&message)).then_some(message));
        }
    }

    fn record(&mut self, value: u64) {
        if self.values.get(self.reached) != Some(&value) {
            self.values.resize(self.values.len().max(self.reached + 1), 0);
            self.values[self.reached] = value;
            self.unsettled.get_or_insert(self.position);
        }
        self.reached += 1;
    }

    /// Runs the script until a run changes nothing.
    pub fn settle(&mut self) -> Result<()> {
        for _ in 0..MAX_RUNS {
            self.run_once();
            if self.unsettled.is_none() {
                return Ok(());
            }
        }
        let error = error!("this value depends on itself, and does not settle in {MAX_RUNS} runs of the script");
        Err(self.unsettled.unwrap_or_default().locate(error))
    }

    fn run_once(&mut self) {
        let script = self.script;
        self.problems.clear();
        (self.dot, self.unsettled, self.reached) = (0, None, 0);
        for (index, region) in script.regions.iter().enumerate() {
            self.position = region.position;
            let (origin, length) = (self.evaluate_address(&region.origin), self.evaluate_address(&region.length));
            [origin, length].into_iter().for_each(|value| self.record(value));
            (self.regions[index].origin, self.regions[index].length) = (origin, length);
        }
        self.regions.iter_mut().for_each(|region| (region.next, region.last) = (region.origin, None));
        for pass in [Pass::Addresses, Pass::Values] {
            (self.pass, self.run, self.dot, self.previous) = (pass, self.run + 1, 0, None);
            for statement in &script.statements {
                match (statement, pass) {
                    (Statement::Output(id), _) if !script.outputs[*id].is_active() => {}
                    (Statement::Output(id), Pass::Addresses) => self.place(*id),
                    (Statement::Output(id), Pass::Values) => self.revisit(*id),
                    (_, Pass::Addresses) => {
                        self.statement(statement, None);
                        self.regions[script.regions.len()].next = self.dot;
                    }
                    (_, Pass::Values) => self.statement(statement, None),
                }
            }
        }
    }

    fn statement(&mut self, statement: &Statement<'a>, input_alignment: Option<u64>) {
        match (statement, self.pass) {
            (Statement::Assign(assignment), _) if !assignment.is_dormant => self.assign(assignment),
            (Statement::Check(check, position), Pass::Values) => {
                self.position = *position;
                self.evaluate(check);
            }
            (Statement::Inputs(rule), Pass::Addresses) => self.inputs(*rule, input_alignment),
            (Statement::Data { size, .. }, Pass::Addresses) => self.skip(*size as u64),
            (Statement::Data { size, value, position }, Pass::Values) => {
                self.position = *position;
                let (value, mut bytes) = (self.evaluate_outside(value, self.dot), vec![0; *size]);
                self.link.format.store(&mut bytes, value);
                self.write(*size as u64, bytes);
            }
            (Statement::Text(bytes), Pass::Addresses) => {
                self.write(bytes.len() as u64, bytes.clone());
                self.skip(bytes.len() as u64);
            }
            (Statement::Fill(fill), Pass::Addresses) => self.set_fill(fill),
            _ => {}
        }
    }

    fn set_fill(&mut self, fill: &Fill<'a>) {
        self.fill = match fill {
            Fill::Bytes(bytes) => bytes.clone(),
            Fill::Word(value) => (self.evaluate_outside(value, 0) as u32).to_be_bytes().into(),
        };
    }

    /// Has `length` bytes at `.` repeat `pattern`.
    fn write(&mut self, length: u64, pattern: Vec<u8>) {
        if let Some(id) = self.section.filter(|_| !pattern.is_empty()) {
            let output = &mut self.link.outputs[id];
            output.patterns.push((self.dot.wrapping_sub(output.address), length, pattern));
        }
    }

    fn skip(&mut self, length: u64) {
        match self.dot.checked_add(length) {
            Some(end) => self.dot = end,
            None => self.complain(error!("this section runs past the end of memory")),
        }
    }

    fn advance(&mut self, address: u64) {
        let dot = self.dot;
        if address < dot {
            self.complain(error!("`.` cannot move backwards in a section, from {dot:#x} to {address:#x}"));
        } else if address > dot {
            let (length, mut fill) = (address - dot, self.fill.clone());
            if fill.is_empty() && self.section.is_some_and(|id| self.link.outputs[id].has(flag::CODE)) {
                fill = self.link.backend.code_fill(self.link.format, length);
            }
            self.write(length, fill);
            self.dot = address;
        }
    }

    fn assign(&mut self, assignment: &Assignment<'a>) {
        self.position = assignment.position;
        self.sources.clear();
        let problems = self.problems.len();
        let mut value = self.evaluate(&assignment.value);
        if value.base == Base::Number {
            value.base = self.section.map_or(Base::Absolute, Base::Section);
        }
        let mut address = self.absolute(value);
        match (assignment.name, self.section, self.pass) {
            (b".", None, _) => return self.dot = address,
            (b".", Some(id), Pass::Addresses) => return self.move_dot(id, &assignment.value, address),
            (b".", Some(_), Pass::Values) => return,
            // Only a symbol's last value has to be sound.
            (.., Pass::Addresses) => self.problems.truncate(problems),
            (.., Pass::Values) => {}
        }
        let link = &mut *self.link;
        let id = link.intern(assignment.name);
        // What is made from one function is a function: Thumb's mode bit and POWER's local entry point come with it.
        if let [original] = self.sources[..] {
            let assigned = link.assigned.get(&original).filter(|_| original != id);
            address |= link.backend.mode_bit(&link.symbols[original]) & assigned.map_or(u64::MAX, |it| it.address);
            let (original, symbol) = (link.symbols[original], &mut link.symbols[id]);
            (symbol.kind, symbol.other) = (original.kind, original.other & !3 | symbol.other & 3);
        } else if link.symbols[id].definition != Definition::Undefined {
            address |= link.backend.mode_bit(&link.symbols[id]);
        }
        let home = match value.base {
            Base::Section(output) => Some(output),
            _ => self.previous.filter(|_| value.follows_dot),
        };
        link.assigned.insert(id, Assigned { address, home, value, run: self.run });
        self.record(address);
    }

    /// A section in which `.` is set is kept, and one in which it moves takes memory.
    fn move_dot(&mut self, id: OutputId, expression: &Expression<'a>, address: u64) {
        // These forms are how a script says that an empty section is to stay empty.
        let is_idle = match expression {
            Expression::Number(_) | Expression::Symbol(_) => true,
            Expression::Binary(Binary::Add, operands) => {
                matches!(**operands, [Expression::Dot, Expression::Number(_) | Expression::Symbol(_)])
            }
            Expression::Unary(Unary::AlignDot, alignment) => matches!(**alignment, Expression::Conditional(_)),
            _ => false,
        };
        let output = &mut self.link.outputs[id];
        output.is_kept |= !is_idle;
        if address > self.dot && !self.script.outputs[id].no_allocation {
            (output.qualities, output.flags) = (output.qualities | quality::ALLOCATED, output.flags | flag::ALLOC);
        }
        self.advance(address);
    }

    fn inputs(&mut self, rule: RuleId, alignment: Option<u64>) {
        for index in 0..self.link.members[rule].len() {
            let id = self.link.members[rule][index];
            if !self.link.sections[id].is_hollow {
                self.advance(align_up(self.dot, alignment.unwrap_or(self.link.sections[id].alignment)));
            }
            self.link.sections[id].address = self.dot;
            self.record(self.dot);
            self.skip(self.link.sections[id].size);
        }
    }

    /// An alignment is rounded up to a power of two.
    fn alignment(&mut self, expression: &Option<Expression<'a>>) -> Option<u64> {
        let alignment = self.evaluate_outside(expression.as_ref()?, 0);
        Some(alignment.checked_next_power_of_two().unwrap_or(1))
    }

    /// The first pass over an output section.
    fn place(&mut self, id: OutputId) {
        let (description, everywhere) = (&self.script.outputs[id], self.script.regions.len());
        self.position = description.position;
        if let Some(address) = &description.address {
            self.dot = self.evaluate_address(address);
        }
        if !self.link.outputs[id].exists {
            return;
        }
        let is_partial = self.link.options.is_partial();
        let stated_alignment = self.alignment(&description.alignment).unwrap_or(1);
        let input_alignment = self.alignment(&description.input_alignment);
        let output = &mut self.link.outputs[id];
        if description.address.is_none() && output.region.is_none() && output.has_any(quality::IN_MEMORY) {
            output.region = regions::by_attributes(self.script, output.qualities);
        }
        output.alignment = output.alignment.max(stated_alignment);
        let region = output.region.unwrap_or(everywhere);
        let (unaligned, alignment) = match description.address {
            Some(_) => (self.dot, stated_alignment),
            // Debug information refers to itself by offsets, as does all of an object.
            None if output.is_debug() || is_partial => (0, 1),
            None => (self.regions[region].next, output.alignment),
        };
        let start = align_up(unaligned, alignment);
        output.address = start;
        output.patterns.clear();

        let outer_dot = mem::replace(&mut self.dot, start);
        self.section = Some(id);
        self.fill.clear();
        description.fill.iter().for_each(|fill| self.set_fill(fill));
        for statement in &description.body {
            self.statement(statement, input_alignment);
            self.dots.push_back(self.dot);
        }
        (self.section, self.position) = (None, description.position);
        let (output, size) = (&mut self.link.outputs[id], self.dot - start);
        let sets_symbol = |it: &Statement| matches!(it, Statement::Assign(it) if !it.is_dormant && it.name != b".");
        let marks_place = description.body.iter().any(sets_symbol) || description.overlay_end.is_some();
        (output.size, output.is_present) = (size, size != 0 || is_partial);
        output.alignment = output.alignment.max(input_alignment.filter(|_| output.has_inputs).unwrap_or(1));
        output.is_kept |= self.run == 1 && size != 0;
        // The first pass is what finds the sections to ignore, and a gap that they open in it makes a section take memory.
        output.is_ignored = self.run > 1 && size == 0 && !output.is_kept && !marks_place;
        self.dot = if output.is_ignored { outer_dot } else { start };

        let load_address = match (&description.load_address, self.link.outputs[id].load_region) {
            (Some(address), _) => self.evaluate_outside(address, 0),
            (_, Some(load)) if description.align_with_input => {
                self.regions[load].next.wrapping_add(start.wrapping_sub(unaligned))
            }
            (_, Some(load)) => {
                align_up(self.regions[load].next, if load == region { alignment } else { stated_alignment })
            }
            _ => self.inherited_load_address(id, region).map_or(start, |address| align_up(address, alignment)),
        };
        self.link.outputs[id].load_address = load_address;
        [start, load_address, size].into_iter().for_each(|value| self.record(value));
        self.occupy(id, description, region);
    }

    fn last_in(&self, region: usize) -> Option<&Output<'a>> {
        self.regions[region].last.map(|last| &self.link.outputs[last])
    }

    /// Without `AT`, a section is loaded as far from its address as the last in its region that has no load region,
    /// unless it lies wholly below that one.
    fn inherited_load_address(&self, id: OutputId, region: usize) -> Option<u64> {
        let (output, last) = (&self.link.outputs[id], self.last_in(region)?);
        let is_below = output.size != 0 && self.dot.saturating_add(output.size) <= last.address;
        let distance =
            if self.script.outputs[id].follows_overlay { last.size } else { output.address.wrapping_sub(last.address) };
        (output.has(flag::ALLOC) && !is_below).then_some(last.load_address.wrapping_add(distance))
    }

    /// Moves `.` and the regions past a section.
    fn occupy(&mut self, id: OutputId, description: &Description<'a>, region: usize) {
        let output = &self.link.outputs[id];
        let is_telling =
            self.last_in(region).map_or(output.address != output.load_address, |it| self.dot >= it.address);
        let leads = output.has(flag::ALLOC) && !output.is_thread_zeros() && (output.size != 0 || is_telling);
        if (leads || description.is_overlay && !description.follows_overlay) && output.load_region.is_none() {
            self.regions[region].last = Some(id);
        }
        if output.is_ignored {
            return;
        }
        self.leave(id);
        let output = &self.link.outputs[id];
        if !output.has_any(quality::IN_MEMORY) || description.is_appended && description.address.is_some() {
            return;
        }
        self.regions[region].next = self.dot;
        if let Some(load) = output.load_region.filter(|&load| load != region)
            && (output.has_any(quality::LOADED) || description.align_with_input)
        {
            self.regions[load].next = output.load_address.wrapping_add(output.footprint());
        }
    }

    fn leave(&mut self, id: OutputId) {
        let output = &self.link.outputs[id];
        self.dot = output.address + output.footprint();
        // What follows `.comment` lies where it would without the linker's own line.
        let signature = self.link.signature.map(|it| &self.link.sections[it]).filter(|it| it.output == Some(id));
        self.dot = self.dot.wrapping_sub(signature.map_or(0, |it| it.size));
        if output.is_present && output.has(flag::ALLOC) {
            self.previous = Some(id);
        }
        if let Some(end) = &self.script.outputs[id].overlay_end {
            self.dot = self.evaluate_address(end);
        }
    }

    /// The second pass over an output section.
    fn revisit(&mut self, id: OutputId) {
        if !self.link.outputs[id].exists {
            return;
        }
        let outer_dot = mem::replace(&mut self.dot, self.link.outputs[id].address);
        self.section = Some(id);
        for statement in &self.script.outputs[id].body {
            self.statement(statement, None);
            self.dot = self.dots.pop_front().unwrap_or(self.dot);
        }
        (self.section, self.dot) = (None, outer_dot);
        if !self.link.outputs[id].is_ignored {
            self.leave(id);
        }
    }

    /// Applies the `AT` and `FLAGS` of `PHDRS`.
    pub fn apply_segment_settings(&mut self, segments: &mut [Segment]) {
        for (segment, declared) in segments.iter_mut().zip(&self.script.segments) {
            self.position = declared.position;
            segment.stated_load_address = declared.load_address.as_ref().map(|it| self.evaluate_address(it));
            segment.flags = declared.flags.as_ref().map_or(segment.flags, |it| self.evaluate_address(it) as u32);
        }
    }
}
