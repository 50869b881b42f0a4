//! Divides a program into functions, and finds how each label is used.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use lathe_assembler::{Frame, Kind, Program, SectionId, SymbolId, Unwind};
use lathe_isa::{Features, Flow, Instruction, Lanes, Role, Units};

/// The statements from one function's symbol to its end.
#[derive(Clone, Debug)]
pub struct Region {
    pub symbol: SymbolId,
    pub section: SectionId,
    pub statements: Range<usize>,
    /// Where the previous function ended; hints from here on are this one's.
    pub preamble: usize,
    /// What may be used throughout.
    pub features: Features,
    /// It has a backward branch or vector code, so a pass may find work in it.
    pub promising: bool,
    pub has_loop_end: bool,
    /// An ordinary instruction sets a mode of the processor.
    pub sets_mode: bool,
    /// Something other than a call or a branch names it, so a call through a register may reach it.
    pub is_address_taken: bool,
    /// Code that is no function's, or the function before it, runs into it.
    pub unknown_caller: bool,
    /// It starts inside inline assembly.
    pub in_inline_assembly: bool,
}

/// How a symbol is used. Uses by sections that are not loaded, such as debug information, do not count.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    /// The region that defines it, plus one.
    owner: u32,
    /// A branch in its own function goes to it.
    pub branched_to: bool,
    /// An instruction in its own function takes its address or loads from it.
    pub addressed: bool,
    /// Loaded data holds it, as a jump table does.
    pub in_data: bool,
    /// An exception table, another symbol or a directive refers to it.
    pub escapes: bool,
    /// Code outside its function refers to it.
    pub foreign: bool,
    /// Something refers to an address at a distance from it.
    pub with_offset: bool,
    /// An instruction stores to it, or takes its address other than for one load.
    pub may_be_stored_to: bool,
    called: bool,
    /// An instruction that is no call or branch names it.
    named: bool,
}

impl Uses {
    pub fn any(self) -> bool {
        self.branched_to || self.addressed || self.in_data || self.escapes || self.foreign
    }
}

pub struct Survey {
    pub regions: Vec<Region>,
    /// The sticky flags that some instruction reads for their own sake.
    pub observed: Units,
    uses: Vec<Uses>,
}

impl Survey {
    pub fn of(program: &Program) -> Self {
        let mut survey =
            Self { regions: Vec::new(), observed: Units::NONE, uses: vec![Uses::default(); program.symbol_count()] };
        survey.find_callees(program);
        survey.find_regions(program);
        survey.find_uses(program);
        for (symbol, uses) in
            (0..).map(SymbolId).zip(&survey.uses).filter(|(_, uses)| uses.named || uses.in_data || uses.escapes)
        {
            if let Some(owner) = uses.owner.checked_sub(1).filter(|_| !program.symbol(symbol).is_temporary()) {
                survey.regions[owner as usize].is_address_taken = true;
            }
        }
        survey
    }

    pub fn uses(&self, symbol: SymbolId) -> Uses {
        self.uses.get(symbol.0 as usize).copied().unwrap_or_default()
    }

    /// The index of the region that defines a label.
    pub fn owner(&self, symbol: SymbolId) -> Option<usize> {
        (self.uses(symbol).owner as usize).checked_sub(1)
    }

    fn find_callees(&mut self, program: &Program) {
        for statement in program.statements() {
            if let Kind::Instruction(instruction) = statement.kind
                && let Some((symbol, 0)) = instruction.symbolic().and_then(|operand| program.as_symbol(operand))
                && !program.symbol(symbol).is_temporary()
                && !program.symbol(symbol).is_function()
                && program.effects(instruction).flow == Flow::Call
            {
                self.uses[symbol.0 as usize].called = true;
            }
        }
    }

    fn find_regions(&mut self, program: &Program) {
        let (mut section, mut features, mut inline) = (SectionId(0), program.initial_features(), false);
        let (mut in_code, mut open, mut has_code) = (false, false, false);
        for (index, statement) in program.statements().iter().enumerate() {
            match statement.kind {
                Kind::Section(entered) => (section, in_code) = (entered, program.section(entered).is_code()),
                Kind::Mode(mode) => features = program.mode_features(mode),
                Kind::InlineAssembly(starts) => inline = starts,
                Kind::Label(symbol) if in_code => {
                    let label = program.symbol(symbol);
                    let here = open && self.regions.last().is_some_and(|region| region.section == section);
                    let is_entry = label.is_function() || label.is_global() || self.uses(symbol).called;
                    if if here { is_entry && has_code } else { is_entry || (!open && !label.is_temporary()) } {
                        let preamble = self.regions.last().map_or(0, |region| region.statements.end);
                        self.regions.push(Region {
                            symbol,
                            section,
                            statements: index..index,
                            preamble,
                            features,
                            promising: false,
                            has_loop_end: false,
                            sets_mode: false,
                            is_address_taken: false,
                            unknown_caller: false,
                            in_inline_assembly: inline,
                        });
                        (open, has_code) = (true, false);
                    }
                }
                _ => {}
            }
            let Some(region) = self.regions.last_mut().filter(|region| open && region.section == section) else {
                continue;
            };
            match statement.kind {
                Kind::Instruction(_) => {
                    region.features = if has_code { Features(region.features.0 & features.0) } else { features };
                    has_code = true;
                }
                Kind::Size(symbol, _) => open = symbol != region.symbol,
                Kind::Bytes(_) | Kind::Value(..) | Kind::Space(_) => has_code = true,
                Kind::Frame(Frame::End) | Kind::Unwind(Unwind::End) => {}
                _ => continue,
            }
            region.statements.end = index + 1;
        }
        for (number, region) in self.regions.iter().enumerate() {
            let mut section = region.section;
            for statement in &program.statements()[region.statements.clone()] {
                match statement.kind {
                    Kind::Section(entered) => section = entered,
                    Kind::Label(symbol) if section == region.section => {
                        self.uses[symbol.0 as usize].owner = number as u32 + 1
                    }
                    _ => {}
                }
            }
        }
    }

    fn find_uses(&mut self, program: &Program) {
        program.each_reference(&mut |symbol| self.uses[symbol.0 as usize].escapes = true);
        let mut seen = vec![false; self.uses.len()];
        let (mut section, mut loaded, mut unwinds, mut number) = (SectionId(0), false, false, 0);
        // The sections whose last instruction so far can fall through.
        let mut running = hashbrown::HashSet::new();
        let mut falls = false;
        for (index, statement) in program.statements().iter().enumerate() {
            while self.regions.get(number).is_some_and(|region| region.statements.end <= index) {
                number += 1;
            }
            let inside = self
                .regions
                .get(number)
                .is_some_and(|region| region.statements.start <= index && region.section == section);
            match statement.kind {
                Kind::Section(entered) => {
                    running.extend(falls.then_some(section));
                    falls = running.remove(&entered);
                    let name = program.section(entered).name();
                    unwinds = name.starts_with(b".gcc_except_table") || name.starts_with(b".ARM.extab");
                    (section, loaded) = (entered, program.section(entered).is_allocated());
                }
                Kind::Label(symbol) => {
                    seen[symbol.0 as usize] = true;
                    if inside && self.regions[number].statements.start == index {
                        self.regions[number].unknown_caller |= falls;
                    }
                }
                Kind::Value(expression, _) if loaded => {
                    // Adding one marks a Thumb address.
                    let with_offset = program.as_symbol(expression).is_some_and(|(_, offset)| offset & !1 != 0);
                    program.each_symbol(expression, &mut |symbol| {
                        let uses = &mut self.uses[symbol.0 as usize];
                        *(if unwinds { &mut uses.escapes } else { &mut uses.in_data }) = true;
                        uses.with_offset |= with_offset;
                    });
                }
                Kind::Instruction(instruction) => {
                    falls = self.note_instruction(program, instruction, inside.then_some(number), &seen);
                    if let Some((label, _)) = instruction.symbolic().and_then(|operand| program.as_symbol(operand)) {
                        self.uses[label.0 as usize].may_be_stored_to |= !only_loads(program, instruction, index);
                    }
                }
                // A sized function that ends in a call ends there: the callee does not return.
                Kind::Size(..) | Kind::Unwind(Unwind::End) => falls &= !inside || !self.ends_in_call(program, index),
                _ => {}
            }
        }
    }

    fn ends_in_call(&self, program: &Program, end: usize) -> bool {
        let isa = program.instruction_set();
        let effects = program.statements()[..end].iter().rev().filter_map(|statement| match statement.kind {
            Kind::Instruction(instruction) => Some(isa.effects(instruction)),
            _ => None,
        });
        effects.take(4).find(|effects| effects.role != Role::Nop).is_none_or(|effects| effects.flow != Flow::Next)
    }

    /// Returns whether control can run on past the instruction.
    fn note_instruction(
        &mut self,
        program: &Program,
        instruction: Instruction,
        region: Option<usize>,
        seen: &[bool],
    ) -> bool {
        let isa = program.instruction_set();
        let effects = program.effects(instruction);
        self.observed |=
            (effects.reads & isa.convention().sticky) - if effects.pinned { Units::NONE } else { effects.writes };
        let mut promising = effects.lanes != Lanes::Scalar || effects.role == Role::Configure;
        let branches = matches!(effects.flow, Flow::Jump | Flow::Branch);
        for fixup in instruction.symbolic().map(|_| isa.fixups(instruction)).unwrap_or_default() {
            let exact = program.as_symbol(fixup.expression).map(|(_, offset)| offset);
            program.each_symbol(fixup.expression, &mut |symbol| {
                let owner = self.owner(symbol);
                let uses = &mut self.uses[symbol.0 as usize];
                uses.with_offset |= exact.map_or(branches, |offset| offset != 0 && (branches || offset != 1));
                uses.named |= !branches && effects.flow != Flow::Call;
                if owner != region {
                    uses.foreign = true;
                    if let (Some(owner), None) = (owner, region) {
                        self.regions[owner].unknown_caller = true;
                    }
                } else if branches {
                    uses.branched_to = true;
                    promising |= seen[symbol.0 as usize];
                } else if effects.flow == Flow::Call {
                    uses.escapes = true;
                } else {
                    uses.addressed = true;
                }
            });
        }
        if let Some(region) = region {
            self.regions[region].promising |= promising;
            let convention = isa.convention();
            let modes = convention.preserved - convention.general - convention.vector - convention.stack_pointer;
            self.regions[region].sets_mode |= effects.role == Role::Ordinary && effects.writes.meets(modes);
            self.regions[region].has_loop_end |= matches!(effects.role, Role::LoopEnd { .. });
        }
        let leaves = matches!(effects.flow, Flow::Jump | Flow::Return | Flow::Indirect | Flow::Table);
        !leaves || instruction.guard() != lathe_isa::Guard::Always
    }
}

/// Whether the instruction at `index` loads from its symbolic operand, or hands that address to the next instruction,
/// which loads over it.
fn only_loads(program: &Program, instruction: Instruction, index: usize) -> bool {
    let effects = program.effects(instruction);
    let mut later = program.statements()[index + 1..].iter().filter_map(|statement| match statement.kind {
        Kind::Instruction(next) => Some(program.effects(next)),
        _ => None,
    });
    !effects.stores
        && (effects.loads || later.next().is_some_and(|next| next.loads && (effects.writes - next.writes).is_empty()))
}
