//! Running the script, from its first statement to its last.

use super::{Assigned, Region, Segment, evaluate::Base};
use crate::{
    elf::{align_up, flag},
    message::{Message, Result, error, text},
    model::{Link, Output, OutputId, RuleId, SymbolId},
    script::{Assignment, Description, Fill, Position, Script, Statement},
};
use alloc::{vec, vec::Vec};
use core::mem;

const MAX_RUNS: usize = 100;
const MAX_PROBLEMS: usize = 20;

pub struct Runner<'r, 'a> {
    pub link: &'r mut Link<'a>,
    pub script: &'r Script<'a>,
    /// The script's regions, and last the one that holds all memory.
    pub regions: Vec<Region<'a>>,
    /// What was wrong in the last run. Earlier runs may read values that are not yet right.
    pub problems: Vec<Message>,
    pub header_size: u64,
    pub run: u32,
    pub dot: u64,
    /// The section being laid out.
    pub section: Option<OutputId>,
    /// The symbols that the value of the present assignment is made from.
    pub sources: Vec<SymbolId>,
    previous: Option<OutputId>,
    fill: Vec<u8>,
    position: Position<'a>,
    /// Every value that a run worked out, in order, and how many of them this run has reached.
    values: Vec<u64>,
    reached: usize,
    /// Where a value first differed from that of the run before.
    unsettled: Option<Position<'a>>,
}

impl<'r, 'a> Runner<'r, 'a> {
    pub fn new(link: &'r mut Link<'a>, script: &'r Script<'a>) -> Result<Self> {
        choose_regions(link, script)?;
        let regions = vec![Region::default(); script.regions.len() + 1];
        Ok(Self {
            link,
            script,
            regions,
            problems: Vec::new(),
            header_size: 0,
            run: 0,
            dot: 0,
            section: None,
            sources: Vec::new(),
            previous: None,
            fill: Vec::new(),
            position: Position::default(),
            values: Vec::new(),
            reached: 0,
            unsettled: None,
        })
    }

    pub fn complain(&mut self, message: Message) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(self.position.locate(message));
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
        (self.dot, self.previous, self.unsettled, self.reached) = (0, None, None, 0);
        for (index, region) in script.regions.iter().enumerate() {
            self.position = region.position;
            let (origin, length) = (self.evaluate_address(&region.origin), self.evaluate_address(&region.length));
            [origin, length].into_iter().for_each(|value| self.record(value));
            self.regions[index] = Region { name: region.name, origin, length, next: origin, last: None };
        }
        self.regions[script.regions.len()] = Region::default();
        self.run += 1;
        script.statements.iter().for_each(|statement| self.statement(statement, None));
    }

    fn statement(&mut self, statement: &Statement<'a>, input_alignment: Option<u64>) {
        match statement {
            Statement::Assign(Assignment { is_dormant: true, .. }) => {}
            Statement::Assign(assignment) => self.assign(assignment),
            Statement::Check(check, position) => {
                self.position = *position;
                self.evaluate(check);
            }
            Statement::Output(id) => self.output(*id),
            Statement::Inputs(rule) => self.inputs(*rule, input_alignment),
            Statement::Data { size, value, position } => {
                self.position = *position;
                let (value, mut bytes) = (self.evaluate_address(value), vec![0; *size]);
                self.link.format.store(&mut bytes, value);
                self.emit(*size as u64, bytes);
            }
            Statement::Text(bytes) => self.emit(bytes.len() as u64, bytes.clone()),
            Statement::Fill(fill) => self.set_fill(fill),
        }
    }

    fn set_fill(&mut self, fill: &Fill<'a>) {
        self.fill = match fill {
            Fill::Bytes(bytes) => bytes.clone(),
            Fill::Word(value) => (self.evaluate_address(value) as u32).to_be_bytes().into(),
        };
    }

    /// Moves `.` over `length` bytes that repeat `pattern`.
    fn emit(&mut self, length: u64, pattern: Vec<u8>) {
        if let Some(id) = self.section.filter(|_| !pattern.is_empty()) {
            let output = &mut self.link.outputs[id];
            output.patterns.push((self.dot.wrapping_sub(output.address), length, pattern));
        }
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
            self.emit(address - dot, self.fill.clone());
        }
    }

    fn assign(&mut self, assignment: &Assignment<'a>) {
        self.position = assignment.position;
        self.sources.clear();
        let mut value = self.evaluate(&assignment.value);
        if value.base == Base::Number {
            value.base = self.section.map_or(Base::Absolute, Base::Section);
        }
        let mut address = self.absolute(value);
        if assignment.name == b"." {
            if self.section.is_some() {
                return self.advance(address);
            }
            self.dot = address;
            self.regions[self.script.regions.len()].next = address;
            return;
        }
        let link = &mut *self.link;
        let id = link.intern(assignment.name);
        // What is made from one function is a function: Thumb's mode bit and POWER's local entry point come with it.
        if let [original] = self.sources[..] {
            let assigned = link.assigned.get(&original).filter(|_| original != id);
            address |= link.backend.mode_bit(&link.symbols[original]) & assigned.map_or(u64::MAX, |it| it.address);
            let (original, symbol) = (link.symbols[original], &mut link.symbols[id]);
            (symbol.kind, symbol.other) = (original.kind, original.other & !3 | symbol.other & 3);
        }
        let home = match value.base {
            Base::Section(output) => Some(output),
            _ => self.previous.filter(|_| value.follows_dot),
        };
        link.assigned.insert(id, Assigned { address, home, value, run: self.run });
        self.record(address);
    }

    fn inputs(&mut self, rule: RuleId, alignment: Option<u64>) {
        for index in 0..self.link.members[rule].len() {
            let id = self.link.members[rule][index];
            self.advance(align_up(self.dot, alignment.unwrap_or(self.link.sections[id].alignment)));
            self.link.sections[id].address = self.dot;
            self.record(self.dot);
            self.emit(self.link.sections[id].size, Vec::new());
        }
    }

    fn output(&mut self, id: OutputId) {
        let description = &self.script.outputs[id];
        self.position = description.position;
        let mut evaluate = |expression: &Option<_>| expression.as_ref().map(|it| self.evaluate_address(it));
        let (address, load_address) = (evaluate(&description.address), evaluate(&description.load_address));
        let stated_alignment = evaluate(&description.alignment).unwrap_or(1).max(1);
        let input_alignment = evaluate(&description.input_alignment).map(|alignment| alignment.max(1));
        if !stated_alignment.is_power_of_two() || input_alignment.is_some_and(|it| !it.is_power_of_two()) {
            self.complain(error!("the alignment of `{}` is not a power of two", text(description.name)));
        }

        let output = &mut self.link.outputs[id];
        let region = output.region.unwrap_or(self.script.regions.len());
        output.alignment = output.alignment.max(stated_alignment).max(input_alignment.unwrap_or(1));
        let alignment = if address.is_some() { stated_alignment } else { output.alignment };
        let is_in_memory = output.has(flag::ALLOC) || description.no_allocation;
        let unaligned = address.unwrap_or(if is_in_memory { self.regions[region].next } else { 0 });
        let start = align_up(unaligned, alignment);
        output.address = start;
        output.patterns.clear();

        let outer_dot = mem::replace(&mut self.dot, start);
        self.section = Some(id);
        self.fill.clear();
        description.fill.iter().for_each(|fill| self.set_fill(fill));
        description.body.iter().for_each(|statement| self.statement(statement, input_alignment));
        (self.section, self.position) = (None, description.position);

        let output = &self.link.outputs[id];
        let load_address = load_address.unwrap_or_else(|| match output.load_region {
            Some(load) if description.align_with_input => {
                self.regions[load].next.wrapping_add(start.wrapping_sub(unaligned))
            }
            Some(load) => align_up(self.regions[load].next, if load == region { alignment } else { stated_alignment }),
            None => self.inherited_load_address(output, region, alignment),
        });
        let (output, size) = (&mut self.link.outputs[id], self.dot - start);
        (output.load_address, output.size, output.is_present) = (load_address, size, size != 0);
        [start, load_address, size].into_iter().for_each(|value| self.record(value));
        let assigns = |it: &Statement| matches!(it, Statement::Assign(Assignment { is_dormant: false, .. }));
        if size != 0 || description.body.iter().any(assigns) || description.is_overlay {
            self.occupy(id, description, region);
        } else {
            self.dot = outer_dot;
        }
    }

    /// Without `AT`, a section is loaded as far from its address as the last in its region that has no load region.
    fn inherited_load_address(&self, output: &Output, region: usize, alignment: u64) -> u64 {
        match self.regions[region].last.map(|last| &self.link.outputs[last]) {
            Some(last) if output.has(flag::ALLOC) && output.address >= last.address => {
                align_up(last.load_address.wrapping_add(output.address - last.address), alignment)
            }
            _ => output.address,
        }
    }

    /// Moves `.` and the regions past a section.
    fn occupy(&mut self, id: OutputId, description: &Description<'a>, region: usize) {
        self.dot = self.link.outputs[id].address + self.link.outputs[id].footprint();
        if let Some(end) = &description.overlay_end {
            self.dot = self.evaluate_address(end);
        }
        let output = &self.link.outputs[id];
        let moves_dot = |it: &Statement| matches!(it, Statement::Assign(Assignment { name: b".", .. }));
        let is_hollow =
            output.size == 0 && self.link.sections_of(id).next().is_none() && !description.body.iter().any(moves_dot);
        if !output.has(flag::ALLOC) || is_hollow && !description.is_overlay {
            return;
        }
        self.regions[region].next = self.dot;
        if output.is_present {
            self.previous = Some(id);
        }
        if output.footprint() == output.size && output.load_region.is_none() && !description.is_overlay {
            self.regions[region].last = Some(id);
        }
        if let Some(load) = output.load_region.filter(|&load| load != region)
            && (output.has_contents() || description.align_with_input)
        {
            self.regions[load].next = output.load_address.wrapping_add(output.footprint());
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

/// Finds each section's regions: by name, or else by attributes and from the section before it.
fn choose_regions(link: &mut Link, script: &Script) -> Result<()> {
    let mut before = (None, None);
    for &id in &link.order {
        let (description, output) = (&script.outputs[id], &mut link.outputs[id]);
        let find = |name: Option<&[u8]>| {
            let missing = |name| description.position.locate(error!("there is no region `{}`", text(name)));
            name.map(|name| script.find_region(name).ok_or_else(|| missing(name))).transpose()
        };
        let (mut region, mut load_region) = (find(description.region)?, find(description.load_region)?);
        if description.address.is_none() {
            region = region.or(load_region);
            if description.load_address.is_none() && region == before.0 {
                load_region = load_region.or(before.1);
            }
        }
        before = (region, load_region);
        if description.address.is_none() && output.has(flag::ALLOC) {
            region = region.or_else(|| script.regions.iter().position(|region| admits(region.attributes, output)));
        }
        (output.region, output.load_region) = (region, load_region);
    }
    Ok(())
}

/// Whether attributes such as `rx!w` let a region take a section that names none.
fn admits(attributes: &[u8], output: &Output) -> bool {
    let (mut is_negated, mut is_admitted) = (false, false);
    for attribute in attributes {
        let applies = match attribute.to_ascii_lowercase() {
            b'r' => !output.has(flag::WRITE),
            b'w' => output.has(flag::WRITE),
            b'x' => output.has(flag::CODE),
            b'a' => true,
            b'i' | b'l' => output.has_contents(),
            other => {
                is_negated ^= other == b'!';
                false
            }
        };
        if applies && is_negated {
            return false;
        }
        is_admitted |= applies;
    }
    is_admitted
}
