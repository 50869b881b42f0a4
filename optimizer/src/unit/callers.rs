//! What the callers in a file need of each function.
//!
//! A compiler that sees a callee keeps values in registers that the convention lets it destroy, and hand-written
//! code has conventions of its own. So each caller leaves a summary of what happens to registers after its calls.

use alloc::{vec, vec::Vec};

use lathe_assembler::SymbolId;
use lathe_isa::{Flow, Role, Unit, Units};

use super::{facts::FileFacts, hints::Hints};
use crate::{
    analysis::{cfg::Cfg, liveness::Liveness, loops::Loops},
    function::{BlockId, Contract, Function, Leave, lift::lift, survey::Survey},
    machine::{env::Env, op::Op},
};

/// Where the values that registers hold at some point can end up.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Fate {
    read: Units,
    at_call: Units,
    at_return: Units,
}

impl Fate {
    const RETURNED: Self = Self { read: Units::NONE, at_call: Units::NONE, at_return: Units::ALL };
    fn join(self, other: Self) -> Self {
        Self {
            read: self.read | other.read,
            at_call: self.at_call | other.at_call,
            at_return: self.at_return | other.at_return,
        }
    }

    fn before(self, op: &Op) -> Self {
        let killed = op.writes() - op.reads;
        let at_call = if op.is_call() && !op.is_declared { Units::ALL } else { self.at_call };
        // A trap's row names what a handler may change. What it reads is handed on as at any call.
        let read = if op.effects.flow == Flow::Trap { self.read } else { op.live_before(self.read) };
        Self { read, at_call: at_call - killed, at_return: self.at_return - killed }
    }
}

#[derive(Clone, Default)]
struct Summary {
    /// Each call to a function in the file, with the fate of the registers after it.
    calls: Vec<(usize, Fate)>,
    /// What it, or a function that it calls, reads before writing.
    inputs: Units,
    /// What it may hand to a function that it calls, where the compiler has not said.
    passes: Units,
    /// What its own instructions write.
    written: Units,
    /// What may hold its results.
    results: Units,
    /// What some caller is seen to read after it returns.
    read_after: Units,
    /// That, and what a caller may hand on to unseen code.
    needed_after: Units,
    /// It has vector code, or a loop that has no call and may yet be improved.
    has_work: bool,
}

/// A summary for each function, and last one that stands between calls through a register and all that they may reach.
pub struct Callers(Vec<Summary>);

impl Callers {
    pub fn of(env: &Env, survey: &Survey, hints: &[Hints]) -> Self {
        let mut summaries = vec![Summary::default(); survey.regions.len()];
        for (number, summary) in summaries.iter_mut().enumerate() {
            let function = lift(env, survey, number, false);
            summary.describe(env, survey, &function, survey.regions[number].promising);
            let unshared = unshared_vectors(env, survey, number, &function);
            summary.results = hints[number].returns.or(function.results).unwrap_or(env.convention.results - unshared);
            summary.passes -= unshared;
            summary.written = function.ops().map(Op::writes).collect();
            summary.read_after = if survey.regions[number].unknown_caller { Units::ALL } else { hints[number].live };
        }
        // Even GCC keeps registers across such a call, when `-mlong-calls` makes one of a call that it can see.
        let is_needed = summaries.iter().flat_map(|summary| &summary.calls).any(|call| call.0 == survey.regions.len());
        let reached = (0..survey.regions.len()).filter(|&number| is_needed && survey.regions[number].is_address_taken);
        summaries
            .push(Summary { calls: reached.map(|number| (number, Fate::RETURNED)).collect(), ..Summary::default() });
        let mut callers = Self(summaries);
        callers.propagate(env);
        callers
    }

    /// Whether any pass could change a function.
    pub fn has_work(&self, number: usize) -> bool {
        self.0[number].has_work
    }

    /// What a compiler may have kept across a call, beyond the convention, because it saw the callee leave it alone.
    pub fn kept_by(&self, env: &Env, survey: &Survey, call: &Op) -> Units {
        match callee_of(env, call) {
            Some(callee) if !env.program.borrow().symbol(callee).is_defined() => Units::NONE,
            Some(callee) if let Some(number) = survey.owner(callee) => !self.0[number].written,
            _ => Units::ALL,
        }
    }

    fn propagate(&mut self, env: &Env) {
        let mut called_by = vec![Vec::new(); self.0.len()];
        for (caller, summary) in self.0.iter().enumerate() {
            summary.calls.iter().for_each(|&(callee, _)| called_by[callee].push(caller));
        }
        let mut work: Vec<usize> = (0..self.0.len()).collect();
        while let Some(callee) = work.pop() {
            for &caller in &called_by[callee] {
                // A call sets the link register anew.
                let inputs = self.0[caller].inputs | (self.0[callee].inputs - env.convention.link);
                if core::mem::replace(&mut self.0[caller].inputs, inputs) != inputs {
                    work.push(caller);
                }
            }
        }
        work.extend(0..self.0.len());
        while let Some(caller) = work.pop() {
            let Summary { calls, read_after, needed_after, passes, results, .. } = self.0[caller].clone();
            let handed_on: Units =
                calls.iter().map(|&(callee, _)| self.0[callee].inputs - env.convention.link).collect();
            for (callee, fate) in calls {
                let read = fate.read | (fate.at_call & handed_on) | (fate.at_return & read_after);
                let needed = (fate.at_call & passes) | (fate.at_return & (needed_after | results));
                let summary = &mut self.0[callee];
                if !(read - summary.read_after).is_empty() || !(needed - summary.needed_after).is_empty() {
                    summary.read_after |= read;
                    summary.needed_after |= needed;
                    work.push(callee);
                }
            }
        }
    }

    /// Sets a lifted function's contract, makes its calls read their arguments, and fixes in place the
    /// instructions that seem to do nothing.
    pub fn bind(
        &self,
        env: &Env,
        survey: &Survey,
        facts: &FileFacts,
        number: usize,
        function: &mut Function,
        cfg: &Cfg,
    ) {
        let (convention, summary) = (&env.convention, &self.0[number]);
        let written: Units = function.ops().map(Op::writes).collect();
        let is_described = facts.functions[number].is_described;
        let vectors = match env.program.borrow().symbol(survey.regions[number].symbol).has_variant_convention() {
            // Such a function may hand vectors on untouched, and must keep some others.
            true => env.backend.variant_registers(),
            false if is_described => Units::NONE,
            false => env.backend.unmarked_variant_registers() - written,
        };
        // A compiler that has not listed what it was told to leave alone has shown only what it was not.
        let unproved = match env.program.borrow().is_compiled() && !is_described {
            true => convention.general - env.backend.never_reserved(convention) - convention.link - written,
            false => Units::NONE,
        };
        let falls_out = |block: &BlockId| function[*block].leave == Leave::Unknown && !function[*block].ends_in_call();
        let has_side_door = function.has_foreign_entry || cfg.order.iter().any(falls_out);
        let expected =
            convention.preserved | vectors | convention.sticky | summary.read_after | (summary.needed_after - written);
        let expected = if has_side_door { Units::ALL } else { expected };
        let modes = convention.preserved - convention.general - convention.vector - convention.flags;
        let always = modes | convention.sticky | (convention.arguments & (convention.preserved | convention.flags));
        let by_convention = (convention.arguments - unshared_vectors(env, survey, number, function)) | vectors;
        let arguments = |op: &Op, callee: Option<SymbolId>| {
            let private = callee.and_then(|callee| survey.owner(callee)).map_or(Units::NONE, |it| self.0[it].inputs);
            let is_variant = callee.is_some_and(|callee| env.program.borrow().symbol(callee).has_variant_convention());
            let undeclared = by_convention | if is_variant { env.backend.variant_registers() } else { Units::NONE };
            always | if op.is_declared { Units::NONE } else { undeclared | (private - op.writes()) }
        };
        let mut contract = Contract {
            on_return: expected | summary.results,
            on_tail_call: expected | always | convention.link,
            reserved: facts.reserved | unproved,
        };
        for block in &mut function.blocks {
            if let (Leave::TailCall(callee), Some(jump)) = (block.leave, block.ops.last()) {
                contract.on_tail_call |= arguments(jump, callee);
            }
            for op in &mut block.ops {
                op.fixed |= op.writes().meets(facts.reserved) && !op.is_call();
                op.pass(match op.effects.flow {
                    _ if !op.is_call() => Units::NONE,
                    _ if op.inline_assembly || op.effects.flow == Flow::Trap => convention.all - env.unobserved,
                    _ if saves_registers(env, op) => arguments(op, None) | convention.preserved,
                    _ => arguments(op, callee_of(env, op)),
                });
            }
        }
        function.contract = contract;
        keep_unexplained(function, cfg, convention.link);
    }
}

/// The state in which a function can neither get nor give a value. Where a convention makes a function's symbol say
/// that it takes vectors, one without that mark has vectors only if it makes them, or hands them from call to call.
fn unshared_vectors(env: &Env, survey: &Survey, number: usize, function: &Function) -> Units {
    let program = env.program.borrow();
    let is_marked = |symbol: SymbolId| program.symbol(symbol).has_variant_convention();
    let leaves = function.blocks.iter().filter(|block| matches!(block.leave, Leave::TailCall(_)));
    let calls = function.ops().filter(|op| op.is_call()).chain(leaves.filter_map(|block| block.ops.last()));
    let may_take_vectors = calls.filter(|op| !op.is_declared && callee_of(env, op).is_none_or(is_marked));
    let has_vectors =
        is_marked(survey.regions[number].symbol) || function.ops().any(Op::is_vector) || may_take_vectors.count() > 1;
    if has_vectors { Units::NONE } else { env.backend.marked_state() }
}

/// For each block, whether the vector configuration at its end can last until a call or the function's end.
fn configuration_escapes(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let mut escapes = vec![true; function.blocks.len()];
    if function.ops().any(|op| op.role() == Role::Configure) {
        let mut on_entry = vec![false; escapes.len()];
        cfg.solve_backward(|id| {
            let block = &function[id];
            escapes[id.index()] = block.leave != Leave::Never || block.successors().any(|next| on_entry[next.index()]);
            let first = block.ops.iter().find(|op| op.is_call() || op.role() == Role::Configure);
            let escaping = first.map_or(escapes[id.index()], |op| op.is_call());
            core::mem::replace(&mut on_entry[id.index()], escaping) != escaping
        });
    }
    escapes
}

/// An instruction whose result nothing seems to read is there for a reason that Lathe cannot see, such as a
/// private convention or timing. It stays, and what it writes is taken to be read at every call and return.
fn keep_unexplained(function: &mut Function, cfg: &Cfg, link: Unit) {
    let liveness = Liveness::of(function, cfg);
    let mut unexplained = Units::NONE;
    let escapes = configuration_escapes(function, cfg);
    for block in function.ids() {
        let mut escaping = escapes[block.index()];
        let mut live = liveness.live_out(function, block);
        // Whether the value now in each register lasts until a call or the block's end.
        let mut lasting = Units::ALL;
        for op in function[block].ops.iter_mut().rev() {
            let is_configuring = op.role() == Role::Configure;
            if is_configuring && !escaping {
                // Another replaces it on every path, so no convention can give it a meaning.
                live = op.live_before(live);
            } else if op.is_pure() && !op.writes().meets(live) {
                op.fixed = true;
                unexplained |= (op.writes() & lasting) - link;
            } else {
                live = liveness.before(op, live);
            }
            lasting = if op.is_call() { Units::ALL } else { lasting - op.touches() };
            escaping = op.is_call() || (escaping && !is_configuring);
        }
    }
    function.contract.on_return |= unexplained;
    function.contract.on_tail_call |= unexplained;
    function.ops_mut().filter(|op| op.is_call()).for_each(|op| op.pass(unexplained - op.writes()));
}

/// Whether a call goes to one of POWER's routines that save registers for a prologue.
fn saves_registers(env: &Env, call: &Op) -> bool {
    callee_of(env, call).is_some_and(|callee| env.program.borrow().symbol(callee).name().starts_with(b"_save"))
}

pub fn callee_of(env: &Env, op: &Op) -> Option<SymbolId> {
    op.instruction.symbolic().and_then(|operand| env.program.borrow().as_symbol(operand)).map(|(symbol, _)| symbol)
}

impl Summary {
    fn describe(&mut self, env: &Env, survey: &Survey, function: &Function, is_promising: bool) {
        let mut fates = vec![Fate::default(); function.blocks.len()];
        let after = |fates: &[Fate], block: BlockId| {
            let leaving = match function[block].leave {
                _ if function.barrier.is_some() => Fate { read: Units::ALL, ..Fate::default() },
                Leave::Never => Fate::default(),
                Leave::Return => Fate::RETURNED,
                Leave::Unknown if !function[block].ends_in_call() => Fate { read: Units::ALL, ..Fate::default() },
                Leave::TailCall(_) if function[block].ops.last().is_some_and(|op| op.is_declared) => Fate::RETURNED,
                Leave::TailCall(_) | Leave::Unknown => Fate { at_call: Units::ALL, ..Fate::RETURNED },
            };
            function[block].successors().fold(leaving, |fate, next| fate.join(fates[next.index()]))
        };
        let cfg = Cfg::of(function);
        self.has_work = is_promising && function.barrier.is_none() && {
            let loops = Loops::of(function, &cfg);
            let is_final =
                |op: &Op| op.is_call() || matches!(op.role(), Role::LoopEnd { .. }) && !env.options.vectorize;
            let is_plain = |&block: &BlockId| !function[block].ops.iter().any(is_final);
            let has_vectors = function.ops().any(|op| op.is_vector() || op.role() == Role::Configure);
            has_vectors || loops.ids().any(|id| loops[id].height == 0 && loops.blocks(id).iter().all(is_plain))
        };
        cfg.solve_backward(|block| {
            let fate = function[block].ops.iter().rev().fold(after(&fates, block), Fate::before);
            core::mem::replace(&mut fates[block.index()], fate) != fate
        });
        self.inputs = fates[if function.has_foreign_entry { BlockId::ROOT } else { BlockId::ENTRY }.index()].read;
        let leaves = function.blocks.iter().filter(|block| matches!(block.leave, Leave::TailCall(_)));
        let mut calls = function.ops().filter(|op| op.is_call()).chain(leaves.filter_map(|block| block.ops.last()));
        self.passes = if calls.all(|call| call.is_declared) { Units::NONE } else { env.convention.arguments };
        // A name that is defined here but labels no function is a weak alias.
        let summary_of = |callee: Option<SymbolId>| {
            let is_unnamed = callee.is_none_or(|callee| env.program.borrow().symbol(callee).is_defined());
            callee.and_then(|callee| survey.owner(callee)).or(is_unnamed.then_some(survey.regions.len()))
        };
        for block in function.ids() {
            if let Leave::TailCall(callee) = function[block].leave {
                self.calls.extend(summary_of(callee).map(|callee| (callee, Fate::RETURNED)));
            }
            let mut fate = after(&fates, block);
            for op in function[block].ops.iter().rev() {
                if op.effects.flow == Flow::Call {
                    self.calls.extend(summary_of(callee_of(env, op)).map(|callee| (callee, fate)));
                }
                fate = fate.before(op);
            }
        }
    }
}
