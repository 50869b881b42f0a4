//! Copies the start of a loop to before it, where that lets the rest be vectorized. It is tried on a copy of the function.
//!
//! A loop that can leave early has its first trips *peeled*. A short search then never meets vector code, and a long one
//! comes to it with every register as a whole trip leaves it.
//!
//! A loop whose end the compiler has copied into one side of a branch looks like a nest, if it is entered at that end.
//! Once it is *rotated*, it is one loop with two latches.

use alloc::{string::String, vec::Vec};

use lathe_assembler::SortByRank;
use lathe_isa::Role;

use super::{Vectorizer, candidate::inner_loop};
use crate::{
    Pass, Reason,
    analysis::{Analyses, Structure, loops::LoopId},
    function::{
        BlockId, Leave,
        edit::{Edits, Position},
    },
    machine::op::{Notes, Op},
    peephole::{prepare::ops, session::Session},
};

/// The most trips that are peeled, and the instructions that more than one may take.
const MOST_TRIPS: usize = 3;
const PEELED_OPS: usize = 20;
/// The most instructions that are copied at all.
const MOST_OPS: usize = 64;

const SAME_LOOP: Reason =
    Reason::Unvectorizable("it is one loop with the one inside it, whose end the compiler has copied");
const NO_ARRAY: Reason = Reason::Unvectorizable("it can leave early, and walks through no array");

/// What is to be done to an innermost loop, which is known by its header.
#[derive(Clone, Copy)]
pub enum Reshape {
    Peel(BlockId),
    Rotate(BlockId),
}

impl Reshape {
    /// What may cure a refusal, or else the reason to give.
    pub fn of(analyses: &mut Analyses, id: LoopId, refusal: Reason) -> Result<Self, Reason> {
        let header = analyses.loops[id].header;
        let reshape = match refusal {
            Reason::EarlyExit if has_copied_end(analyses, id) => Self::Rotate(header),
            Reason::EarlyExit if strided_accesses(analyses, id).is_empty() => return Err(NO_ARRAY),
            Reason::EarlyExit => Self::Peel(header),
            Reason::Loaded(_) | Reason::NoCountedExit | Reason::NoComparison if tests_array(analyses, id) => {
                Self::Peel(header)
            }
            _ => return Err(refusal),
        };
        let (function, blocks) = (analyses.function, reshape.blocks(analyses));
        if blocks.iter().map(|&block| function[block].ops.len()).sum::<usize>() > MOST_OPS {
            return Err(Reason::Unvectorizable("it can leave early, and its trips are too long to copy the first"));
        }
        match blocks.iter().find_map(|&block| unrepeatable(analyses, block)) {
            Some(op) => Err(Reason::NotCopied(analyses.env.text(op))),
            None => Ok(reshape),
        }
    }

    fn id(self, analyses: &Analyses) -> Option<LoopId> {
        let (Self::Peel(header) | Self::Rotate(header)) = self;
        analyses.loops.innermost(header)
    }

    /// The loop whose start is copied.
    fn copied(self, analyses: &Analyses) -> Option<LoopId> {
        let id = self.id(analyses)?;
        if matches!(self, Self::Peel(_)) { Some(id) } else { analyses.loops[id].parent }
    }

    /// The blocks that are copied, in order.
    fn blocks(self, analyses: &Analyses) -> Vec<BlockId> {
        let mut blocks = self.copied(analyses).map_or(Vec::new(), |id| analyses.loops.blocks(id).to_vec());
        blocks.retain(|&block| !matches!(self, Self::Rotate(header) if analyses.cfg.dominates(header, block)));
        blocks.sort_by_rank(|&block| analyses.cfg.rank(block));
        blocks
    }

    fn apply(self, analyses: &Analyses, edits: &mut Edits) -> Option<()> {
        let (function, id, blocks) = (analyses.function, self.copied(analyses)?, self.blocks(analyses));
        let (header, preheader) = (analyses.loops[id].header, analyses.loops[id].preheader?);
        let times = if matches!(self, Self::Peel(_)) { peeled_trips(analyses, id) } else { 1 };
        let (mut last, mut copies) = (preheader, Vec::new());
        for &block in (0..times).flat_map(|_| &blocks) {
            let ops = function[block].ops.iter().map(|op| Op { notes: Notes::default(), ..*op }).collect();
            last = *copies.push_mut(edits.add_sited_block(ops, Position::After(last)));
        }
        edits.set_successors(preheader, None, Some(copies[0]));
        for (index, (&copy, &block)) in copies.iter().zip(blocks.iter().cycle()).enumerate() {
            let first = index - index % blocks.len();
            let find = |to: BlockId| match blocks.iter().position(|&block| block == to) {
                Some(0) => copies.get(first + blocks.len()).copied().unwrap_or(header),
                Some(position) => copies[first + position],
                None => to,
            };
            edits.set_successors(copy, function[block].taken.map(find), function[block].next.map(find));
            if function[block].leave == Leave::Return {
                edits.set_return(copy);
            }
        }
        if let Self::Rotate(inner) = self {
            let between = analyses.loops[self.id(analyses)?].preheader?;
            edits.redirect(analyses.cfg.sole_predecessor(between)?, between, inner);
        }
        Some(())
    }
}

pub fn peeled_trips(analyses: &Analyses, id: LoopId) -> usize {
    (PEELED_OPS / ops(analyses, id).count().max(1)).clamp(1, MOST_TRIPS)
}

/// An instruction of a block that cannot stand in two places.
fn unrepeatable<'s>(analyses: &Analyses<'s, '_, '_>, block: BlockId) -> Option<&'s Op> {
    let (block, env) = (&analyses.function[block], analyses.env);
    let only_branches_back = env.backend.hardware_loops(env).is_some_and(|it| it.backward_reach.is_some());
    let branch = block.ops.last().filter(|_| block.ends_in_branch());
    let is_plain_branch = |op: &Op| {
        matches!(block.leave, Leave::Never | Leave::Return)
            && !op.accesses_memory()
            && !(only_branches_back && op.role() != Role::Ordinary)
    };
    let mut others = block.ops[..block.ops.len() - usize::from(branch.is_some())].iter();
    (others.find(|op| {
        op.fixed || op.instruction.symbolic().is_some() || op.writes().contains(env.convention.stack_pointer)
    }))
    .or(branch.filter(|op| op.fixed || !is_plain_branch(op)))
}

/// Whether the loop around a loop runs into it through a test for leaving, and all the exits of both lead to one place.
fn has_copied_end(analyses: &Analyses, id: LoopId) -> bool {
    let (function, loops) = (analyses.function, analyses.loops);
    let outer = loops[id].parent.filter(|&outer| inner_loop(analyses, outer) == Ok(Some(id)));
    let between = loops[id].preheader.filter(|&between| function[between].ops.is_empty());
    let Some((outer, end)) = outer.zip(between.and_then(|between| analyses.cfg.sole_predecessor(between))) else {
        return false;
    };
    let exits = loops.exits(function, outer);
    let is_twin = |&(from, to): &(BlockId, BlockId)| {
        (from == end || loops[id].latches.contains(&from)) && function.skip_empty(to) == function.skip_empty(exits[0].1)
    };
    loops[outer].preheader.is_some()
        && !loops.blocks(outer).iter().any(|&block| function[block].has_barrier)
        && exits.len() == loops[id].latches.len() + 1
        && exits.iter().all(is_twin)
}

/// What a loop loads or stores at addresses that change by a constant.
fn strided_accesses(analyses: &mut Analyses, id: LoopId) -> Vec<lathe_isa::Value> {
    let (function, mut found) = (analyses.function, Vec::new());
    for (at, _) in analyses.loops.blocks(id).iter().flat_map(|&block| function.positions(block)) {
        for access in analyses.values.accesses(at).to_vec() {
            let moves = analyses.stride(id, access.address).is_some_and(|(_, step)| step != 0);
            found.extend(access.value.filter(|_| moves));
        }
    }
    found
}

/// Whether a branch of a loop tests an element of an array.
fn tests_array(analyses: &mut Analyses, id: LoopId) -> bool {
    let elements = strided_accesses(analyses, id);
    analyses.loops.blocks(id).iter().any(|&block| {
        let condition = analyses.values.condition(block);
        condition.and_then(|it| analyses.values.graph.search(it, &|node| elements.contains(&node))).is_some()
    })
}

impl Vectorizer<'_> {
    /// Makes the changes of shape after which a loop is vectorized, and vectorizes those loops.
    pub(super) fn reshape(&self, session: &mut Session, reshapes: &[Reshape]) {
        let (function, mut verdicts) = (session.function.clone(), Vec::new());
        let structure = Structure::of(&function);
        let mut trial = Session::new(session.env, function, structure, session.hints, session.tables);
        trial.run(|analyses, edits, _| reshapes.iter().for_each(|reshape| _ = reshape.apply(analyses, edits)));
        trial.run_over_slots(|analyses, _, _| {
            analyses.values.assume_steady_loads(analyses.loops);
            for &reshape in reshapes {
                let mut plans = String::new();
                let verdict = self.judge_reshaped(analyses, reshape, &mut plans, &mut session.log);
                verdicts.push(verdict.map(drop));
                session.log.plans += &plans;
            }
        });

        let mut chosen = Vec::new();
        session.run(|analyses, edits, log| {
            for (&reshape, verdict) in reshapes.iter().zip(&verdicts) {
                let Some((id, copied)) = reshape.id(analyses).zip(reshape.copied(analyses)) else { continue };
                if copied != id {
                    let reason = if *verdict == Err(Reason::EarlyExit) { Reason::InnerVaries } else { SAME_LOOP };
                    log.decide::<()>(analyses, Pass::Vectorize, copied, Err(reason));
                }
                let is_allowed = analyses.env.enabled(Pass::Vectorize) && !log.withheld.contains(&Pass::Vectorize);
                if verdict.is_ok() && is_allowed {
                    chosen.extend(reshape.apply(analyses, edits).map(|()| reshape));
                } else {
                    log.decide(analyses, Pass::Vectorize, id, verdict.clone());
                }
            }
        });
        if chosen.is_empty() {
            return;
        }
        session.run_over_slots(|analyses, edits, log| {
            analyses.values.assume_steady_loads(analyses.loops);
            for &reshape in &chosen {
                let Some(id) = reshape.id(analyses) else { continue };
                let verdict = self.judge_reshaped(analyses, reshape, &mut String::new(), log);
                self.carry_out(analyses, (Pass::Vectorize, id, verdict), self.hint(analyses, id), edits, log);
            }
        });
    }

    fn judge_reshaped(
        &self,
        analyses: &mut Analyses,
        reshape: Reshape,
        plans: &mut String,
        log: &mut crate::unit::log::Log,
    ) -> super::Verdict {
        let id = reshape.id(analyses).filter(|&id| analyses.loops[id].height == 0).ok_or(Reason::EarlyExit)?;
        let hint = self.hint(analyses, id);
        let verdict = self.attempt(analyses, id, matches!(reshape, Reshape::Peel(_)), hint, None, plans);
        super::in_ordinary_memory(analyses, id, hint, verdict, log)
    }
}
