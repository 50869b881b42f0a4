//! Finds start-up code and handlers by what they are, and tells the linker enough to follow calls between files.

use alloc::{vec, vec::Vec};

use lathe_assembler::{Kind, Program, SectionId, SortByRank, Statement, SymbolId};
use lathe_facts::calls::{self, Call, Context};
use lathe_isa::{ExpressionId, Flow};

use super::{callers::callee_of, facts::FileFacts, locations::Replacements};
use crate::{
    analysis::{cfg::Cfg, values::Values},
    function::{
        At, BlockId, Function, Leave,
        lift::lift,
        pools::Literal,
        survey::{Region, Survey},
    },
    machine::{env::Env, op::Op},
};

/// Routines that a compiler calls from any code, without a word in the source.
const IMPLICIT_CALLEES: [&[u8]; 4] = [b"memcpy", b"memset", b"memmove", b"bzero"];
/// What CMSIS calls the handlers of the core's exceptions, before `_Handler`.
const EXCEPTIONS: [&[u8]; 10] = [
    b"NMI",
    b"HardFault",
    b"MemManage",
    b"BusFault",
    b"UsageFault",
    b"SecureFault",
    b"SVC",
    b"DebugMon",
    b"PendSV",
    b"SysTick",
];

/// The labels at which a loop's vector and scalar versions start.
pub type Switch = [SymbolId; 2];

/// When the vector unit may be used. Only the vectorizer asks.
pub trait StartUp {
    /// Whether an interrupt saves the vector registers by itself.
    fn interrupts_save_vectors(&self) -> bool {
        false
    }

    /// Whether an instruction is known to turn the vector unit on.
    fn turns_unit_on(&self, env: &Env, values: &mut Values, at: At, op: &Op) -> bool;

    /// Whether a function can hold such an instruction. This is asked of every function, so it must be quick.
    fn may_turn_unit_on(&self, _: &Env, function: &Function) -> bool {
        function.ops().any(|op| op.effects.pinned)
    }
}

pub struct Roles {
    functions: Vec<calls::Function>,
    /// The symbol of each call.
    callees: Vec<Vec<SymbolId>>,
    /// Why each function must stay scalar, as far as the file shows.
    pub contexts: Vec<Option<Context>>,
}

impl Roles {
    pub fn of(env: &Env, start_up: &dyn StartUp, survey: &Survey, facts: &FileFacts) -> Self {
        let (mut functions, mut callees, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for (number, region) in survey.regions.iter().enumerate() {
            let function = lift(env, survey, number, true);
            let (mut summary, symbols, end) = Reader { env, survey, number, function: &function }.read(start_up);
            let program = env.program.borrow();
            let name = program.symbol(region.symbol).name();
            summary.is_entry = calls::is_entry_name(name) || IMPLICIT_CALLEES.contains(&name);
            summary.is_handler = facts.functions[number].is_handler
                || name.ends_with(b"_IRQHandler")
                || name.strip_suffix(b"_Handler").is_some_and(|exception| EXCEPTIONS.contains(&exception));
            functions.push(summary);
            callees.push(symbols);
            ends.push(end);
        }
        mark_vector_tables(env, start_up, survey, &mut functions);
        // A handler may leave its return to code that several share.
        let mut work: Vec<usize> = (0..ends.len()).filter(|&number| ends[number].returns_from_trap).collect();
        while let Some(shared) = work.pop() {
            for (number, end) in ends.iter_mut().enumerate().filter(|(_, end)| end.runs_into.contains(&shared)) {
                if !core::mem::replace(&mut end.returns_from_trap, true) {
                    functions[number].is_handler = true;
                    work.push(number);
                }
            }
        }
        let contexts = calls::scalar_contexts(&functions, start_up.interrupts_save_vectors());
        Self { functions, callees, contexts }
    }

    /// The words for the linker, by the section that they describe. Labels the start of each function.
    pub fn summarize(
        mut self,
        program: &mut Program,
        survey: &Survey,
        switches: &[Vec<Switch>],
        replacements: &mut Replacements,
    ) -> Vec<(SectionId, Vec<ExpressionId>)> {
        // Another file's definition may take a global name, but not this label.
        let starts: Vec<SymbolId> = survey.regions.iter().map(|_| program.new_label()).collect();
        let mut summaries = Vec::new();
        for (number, region) in survey.regions.iter().enumerate() {
            let (first, function) = (region.statements.start, &mut self.functions[number]);
            let label = Statement { kind: Kind::Label(starts[number]), ..program.statements()[first] };
            replacements.push((first..first, vec![label]));
            // A C library's `_start` often runs after the unit is on, and the linker knows where the program starts.
            function.is_entry &= !program.symbol(region.symbol).name().ends_with(b"start");
            let counts = [function.header(), function.calls.len() as u32, switches[number].len() as u32];
            let [header, calls, count] = counts.map(|word| program.constant_expression(word.into()));
            let mut words = vec![header, program.symbol_expression(starts[number]), calls, count];
            for (call, &symbol) in function.calls.iter().zip(&self.callees[number]) {
                let local = call.callee.filter(|_| !program.symbol(symbol).is_global());
                words.push(program.symbol_expression(local.map_or(symbol, |callee| starts[callee])));
                words.push(program.constant_expression(call.word().into()));
            }
            words.extend(switches[number].iter().flatten().map(|&label| program.symbol_expression(label)));
            summaries.push((region.section, words));
        }
        replacements.sort_by_rank(|(range, _)| 2 * range.start as i64 + i64::from(!range.is_empty()));
        summaries
    }
}

/// A vector table has a standard section, or the reset handler as its second word.
fn mark_vector_tables(env: &Env, start_up: &dyn StartUp, survey: &Survey, functions: &mut [calls::Function]) {
    let program = env.program.borrow();
    let (mut section, mut offset, mut is_table) = (SectionId(0), 0, false);
    for statement in program.statements() {
        match statement.kind {
            Kind::Section(entered) if entered != section => (section, offset, is_table) = (entered, 0, false),
            Kind::Label(label) if !program.symbol(label).is_temporary() => (offset, is_table) = (0, false),
            Kind::Instruction(_) => (offset, is_table) = (usize::MAX / 2, false),
            Kind::Bytes(run) => offset += program.bytes(run).len(),
            Kind::Value(value, form) if program.section(section).is_allocated() => {
                let is_second = offset == 4 && start_up.interrupts_save_vectors();
                let is_standard = calls::is_table_section(program.section(section).name());
                if let Some((symbol, 0 | 1)) = program.as_symbol(value) {
                    is_table |= is_standard || is_second && calls::is_entry_name(program.symbol(symbol).name());
                    if let Some(owner) = survey.owner(symbol).filter(|_| is_table) {
                        *(if is_second { &mut functions[owner].is_entry } else { &mut functions[owner].is_handler }) =
                            true;
                    }
                }
                offset += usize::from(program.value_size(form));
            }
            _ => {}
        }
    }
}

/// How a function ends, other than by a return.
#[derive(Default)]
struct End {
    returns_from_trap: bool,
    /// The functions in the file that it jumps or falls into.
    runs_into: Vec<usize>,
}

struct Reader<'r, 'p, 'a> {
    env: &'r Env<'p, 'a>,
    survey: &'r Survey,
    number: usize,
    function: &'r Function,
}

impl Reader<'_, '_, '_> {
    fn read(&self, start_up: &dyn StartUp) -> (calls::Function, Vec<SymbolId>, End) {
        let (env, function, cfg) = (self.env, self.function, Cfg::of(self.function));
        let mut values = Values::new(env, function, &cfg);
        let positions = cfg.order.iter().flat_map(|&block| function.positions(block));
        let enablers: Vec<At> = match start_up.may_turn_unit_on(env, function) {
            true => {
                positions.filter(|(at, op)| start_up.turns_unit_on(env, &mut values, *at, op)).map(|it| it.0).collect()
            }
            false => Vec::new(),
        };
        let trap_returns =
            cfg.order.iter().copied().filter(|&block| function[block].ops.last().is_some_and(Op::leaves_trap));
        let trap_returns: Vec<BlockId> = trap_returns.collect();
        let mut end = End { returns_from_trap: !trap_returns.is_empty(), ..End::default() };
        // A call just before another entry is one that does not return.
        let goes_on = |from: BlockId, to| !(function[from].ends_in_call() && function[BlockId::ROOT].fan.contains(&to));
        let earlier = |to: BlockId| cfg.predecessors(to).iter().copied().filter(|&from| goes_on(from, to)).collect();
        let is_in_trap = self.flood(trap_returns, &earlier);
        let precedes = self.flood(enablers.iter().map(|at| at.block).collect(), &earlier);
        let follows =
            self.flood(enablers.iter().map(|at| at.block).collect(), &|it| function[it].successors().collect());

        let (mut summary, mut symbols) =
            (calls::Function { turns_on: !enablers.is_empty(), ..Default::default() }, Vec::new());
        // At each block's end: the last call that is certain, and whether the unit is on.
        let mut states = vec![(None, false); function.blocks.len()];
        for &block in &cfg.order {
            let (mut after, mut is_late) = cfg.dominator(block).map_or((None, false), |above| states[above.index()]);
            // Start-up code may skip turning on a unit that is not there.
            is_late |= follows[block.index()] && !precedes[block.index()];
            let mut add = |symbol: SymbolId, after, is_late| {
                let callee = self.survey.owner(symbol);
                let is_nameless = callee.is_none() && env.program.borrow().symbol(symbol).is_temporary();
                if !is_nameless {
                    summary.calls.push(Call { callee, after, is_late, is_in_trap: is_in_trap[block.index()] });
                    symbols.push(symbol);
                }
                (!is_nameless).then(|| symbols.len() - 1)
            };
            for (at, op) in function.positions(block) {
                let callee = (op.effects.flow == Flow::Call).then(|| self.callee(at)).flatten();
                let made = callee.and_then(|symbol| add(symbol, after, is_late));
                after = made.filter(|_| op.guard() == lathe_isa::Guard::Always).or(after);
                is_late |= enablers.contains(&at);
            }
            if let Some(symbol) = self.successor(block) {
                add(symbol, after, is_late);
                end.runs_into.extend(self.survey.owner(symbol));
            }
            states[block.index()] = (after, is_late);
        }
        (summary, symbols, end)
    }

    /// For each block, whether it can be reached from `work` by `step`.
    fn flood(&self, mut work: Vec<BlockId>, step: &dyn Fn(BlockId) -> Vec<BlockId>) -> Vec<bool> {
        let mut reached = vec![false; self.function.blocks.len()];
        while let Some(block) = work.pop() {
            if !core::mem::replace(&mut reached[block.index()], true) {
                work.extend(step(block));
            }
        }
        reached
    }

    /// Where a call or jump goes, if it names that or has just loaded it from a pool.
    fn callee(&self, at: At) -> Option<SymbolId> {
        let op = &self.function[at];
        callee_of(self.env, op).or_else(|| {
            let earlier = &self.function[at.block].ops[..at.index as usize];
            let load = earlier.iter().rfind(|load| load.clobbers().meets(op.effects.reads))?;
            let literal = self.function.literal(&self.env.program.borrow(), load, 0, 4).filter(|_| load.effects.loads);
            if let Literal::Address(symbol) = literal? { Some(symbol) } else { None }
        })
    }

    /// The code in another function that a block jumps or falls into.
    fn successor(&self, id: BlockId) -> Option<SymbolId> {
        let (block, regions) = (&self.function[id], &self.survey.regions);
        match block.leave {
            Leave::Never | Leave::Return => None,
            _ if block.ends_in_branch() => self.callee(self.function.last(id)),
            _ => {
                let falls_into = |next: &&Region| next.unknown_caller && next.section == regions[self.number].section;
                regions.get(self.number + 1).filter(falls_into).map(|next| next.symbol)
            }
        }
    }
}
