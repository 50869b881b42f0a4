//! Hands a loop to the loop counter: frees the register, computes the count, and rebuilds what died with the test.

use alloc::vec::Vec;

use lathe_assembler::SortByRank;
use lathe_isa::{Role, Unit, Units, Value};

use super::{bench::Bench, draft::Draft, prepare::MAX_HEIGHT};
use crate::{
    Reason,
    analysis::{Study, facts::Facts, loops::LoopId, trips::TripCount},
    function::{
        BlockId, Leave, Op,
        edit::{Edits, Position},
        frame::Shelter,
    },
    target::{EndForm, HardwareLoops},
};

/// The trip count at which a rewrite must already pay, unless more is known.
const LIKELY_TRIPS: i128 = 4;
/// How many registers are tried as the counter's stand-in.
const STAND_INS: usize = 3;

/// Appends the code that sets the counter.
pub type Start<'r> = &'r dyn Fn(&mut Study, &mut Bench) -> Option<()>;

/// A loop to be counted by hardware.
pub struct Request<'r> {
    pub hardware: &'static HardwareLoops,
    pub facts: &'r Facts,
    pub count: TripCount,
    pub start: Start<'r>,
    pub end: &'r dyn Fn(EndForm) -> Option<Op>,
    /// Runs on every exit but the counted one.
    pub on_early_exit: Option<Op>,
    /// What must stay live round the loop, whether or not it seems to be.
    pub carried: Units,
    /// Whether `count.trips` is what the new loop makes, so that final values can be computed from it.
    pub same_trips: bool,
}

pub struct Plan {
    pub draft: Draft,
    count: TripCount,
    setup: Vec<Op>,
    restore: Vec<Op>,
    shelter: Shelter,
    on_early_exit: Option<Op>,
    end: (EndForm, Op),
    /// The block after which the counted one is to be laid out.
    rotation: Option<BlockId>,
    /// The modelled cycles saved at the likely trip count.
    pub gain: i128,
}

/// Where the counter register's value goes meanwhile.
#[derive(Clone, Copy)]
enum Refuge {
    Unneeded,
    Free(Unit),
    /// A register that is pushed to make room, which may be the counter itself.
    Pushed(Unit),
}

impl Request<'_> {
    pub fn plan(&self, study: &mut Study, mut draft: Draft) -> Result<Plan, Reason> {
        if study.env.loops_are_spoiled {
            return Err(Reason::LoopsSpoiled);
        }
        if study.function.contract.reserved.contains(self.hardware.counter) {
            return Err(Reason::Reserved(study.env.describe(self.hardware.counter)));
        }
        let branch_at = study.function.last(self.count.exit);
        let branch = study.function[branch_at];
        if branch.fixed {
            return Err(Reason::Exact(study.env.text(&branch)));
        }
        let (end, rotation) = self.choose_end(study, &draft)?;
        draft.set(branch_at, None);
        let finals = self.final_values(study, &draft);
        let (mut best, mut refusal): (Option<Plan>, _) = (None, Reason::CountUnavailable);
        for finals in [&finals[..], &[]].into_iter().skip(usize::from(finals.is_empty())) {
            let mut draft = draft.clone();
            draft.prune(study, finals.iter().map(|&(unit, _)| unit).collect(), self.carried);
            if draft.live_out(study, self.count.exit).meets(branch.writes()) {
                refusal = Reason::CounterBusy(study.env.describe(self.hardware.counter));
                continue;
            }
            let mut pruned = draft.clone();
            pruned.prune_preheader(study);
            let refuges = self.refuges(study, &draft, finals).unwrap_or_else(|reason| {
                refusal = reason;
                Vec::new()
            });
            for (draft, refuge) in
                [&pruned, &draft].into_iter().flat_map(|draft| refuges.iter().map(move |&refuge| (draft, refuge)))
            {
                let plan = self.build(study, draft.clone(), refuge, finals, end, rotation);
                best =
                    best.into_iter().chain(plan).reduce(|best, plan| if plan.gain > best.gain { plan } else { best });
            }
        }
        best.ok_or(refusal)
    }

    fn choose_end(&self, study: &Study, draft: &Draft) -> Result<((EndForm, Op), Option<BlockId>), Reason> {
        let (function, cfg, TripCount { exit, stay, leave, .. }) = (study.function, study.cfg, self.count);
        let last =
            study.loops.blocks(draft.id).iter().copied().max_by_key(|&block| cfg.position(block)).unwrap_or(exit);
        // Laying the test out last turns the jump that closes the loop into the counted branch.
        let rotation = Some(last).filter(|&last| {
            last != exit
                && leave.is_some()
                && function[last].next == Some(exit)
                && cfg.position(stay) > cfg.position(exit)
        });
        let backward = rotation.is_some() || cfg.position(stay) <= cfg.position(exit);
        let form = match leave {
            None => EndForm::Return,
            Some(_) if backward || function[exit].taken == Some(stay) => EndForm::Stay,
            Some(_) => EndForm::Leave,
        };
        if let Some(reach) = self.hardware.backward_reach {
            if !backward {
                return Err(Reason::Layout);
            }
            // A loop that nearly fills the reach gains next to nothing, and would leave recompiling no room.
            let reach = if study.env.options.vectorize { reach - reach / 8 } else { reach };
            if !function.spans_less(study.env, stay, rotation.unwrap_or(exit), reach) {
                return Err(Reason::OutOfRange);
            }
        }
        Ok(((form, (self.end)(form).ok_or(Reason::Layout)?), rotation))
    }

    /// The inductions that only the code after the loop reads, with their last values.
    fn final_values(&self, study: &mut Study, draft: &Draft) -> Vec<(Unit, Value)> {
        let (id, function) = (draft.id, study.function);
        let ways_out = study.loops.exits(function, id).len()
            + study.loops.blocks(id).iter().filter(|&&block| function[block].leave != Leave::Never).count();
        let written: Units = draft.body(study).map(|(_, op)| op.writes()).collect();
        let mut finals = Vec::new();
        for unit in (draft.live_after(study) & written & study.env.convention.general)
            .iter()
            .filter(|_| ways_out == 1 && self.same_trips && self.count.leave.is_some())
        {
            // What the next trip starts with is right after no trip too.
            let is_resumed = draft.before_last_trip.is_some();
            let at = if is_resumed { study.loops[id].header.at(0) } else { function.end(self.count.exit) };
            let value = study.values.before(at, unit);
            if let Some((start, step)) = study.stride(id, value).filter(|_| unit != self.hardware.counter) {
                let graph = &mut study.values.graph;
                let travelled = graph.scale(self.count.trips, step);
                let beyond = graph.add(start, travelled);
                finals.push((unit, graph.offset(beyond, if is_resumed { 0 } else { step.wrapping_neg() })));
            }
        }
        // Keeping one of them in the loop can keep another.
        while !finals.is_empty() {
            let mut trial = draft.clone();
            trial.prune(study, finals.iter().map(|&(unit, _)| unit).collect(), self.carried);
            let (touched, before) = (trial.touched(study), finals.len());
            finals.retain(|&(unit, _)| !touched.contains(unit));
            if finals.len() == before {
                break;
            }
        }
        finals
    }

    fn refuges(&self, study: &Study, draft: &Draft, finals: &[(Unit, Value)]) -> Result<Vec<Refuge>, Reason> {
        let (env, counter) = (study.env, self.hardware.counter);
        let (touched, needs) = (draft.touched(study), draft.needs(study));
        if draft.before_last_trip.is_some_and(|live| (live - needs).contains(counter)) {
            return Err(Reason::CounterBusy(env.describe(counter)));
        }
        if !(touched | needs).contains(counter) {
            return Ok([Refuge::Unneeded].into());
        }
        if is_inside_hardware_loop(study, draft.id) {
            return Err(Reason::OuterLoopCounts);
        }
        let busy = Reason::CounterBusy(env.describe(counter));
        if !env.convention.general.contains(counter)
            || study.loops.blocks(draft.id).iter().any(|&block| study.function[block].leave != Leave::Never)
        {
            return Err(busy);
        }
        let untouched = env.convention.general - touched - finals.iter().map(|&(unit, _)| unit).collect::<Units>();
        // Arm's unwind tables cannot say that the return address is in another register.
        let may_move = touched.contains(counter) || !study.function.unwind_table.needs_link(env);
        let stand_ins = (untouched - needs).iter().take(if may_move { STAND_INS } else { 0 });
        let mut refuges: Vec<Refuge> = stand_ins.map(Refuge::Free).collect();
        let borrowable = (untouched & needs) - env.backend.reservable() - study.function.contract.reserved;
        let victim = if touched.contains(counter) { borrowable.iter().last() } else { Some(counter) };
        match (victim.filter(|_| !touched.contains(env.convention.stack_pointer)), study.function.fixed_frame) {
            (Some(victim), None) if !env.options.no_frame_growth => refuges.push(Refuge::Pushed(victim)),
            _ if !refuges.is_empty() => {}
            (Some(_), Some(cause)) => return Err(Reason::CannotSave(env.describe(counter), cause)),
            (Some(_), None) => return Err(Reason::FrameGrowth(env.describe(counter))),
            (None, _) => return Err(busy),
        }
        Ok(refuges)
    }

    fn build(
        &self,
        study: &mut Study,
        mut draft: Draft,
        refuge: Refuge,
        finals: &[(Unit, Value)],
        end: (EndForm, Op),
        rotation: Option<BlockId>,
    ) -> Option<Plan> {
        let (env, counter) = (study.env, self.hardware.counter);
        let mut bench = draft.bench(study);
        bench.wanted.extend(finals.iter().map(|&(_, value)| value).chain([self.count.trips]));
        let (mut shelter, mut restore, mut unsheltered) = (Shelter::default(), Vec::new(), 0);
        if let Refuge::Pushed(victim) = refuge {
            let (push, pop) = env.backend.push_and_pop(env, victim)?;
            bench.push(push);
            restore.push(pop);
            (shelter, unsheltered) = (Shelter::pushing(victim.into()), 1);
        }
        if let Refuge::Free(stand_in) | Refuge::Pushed(stand_in) = refuge
            && stand_in != counter
        {
            if draft.needs(study).contains(counter) {
                let value = bench.held.iter().find(|&&(unit, _)| unit == counter).map(|&(_, value)| value);
                bench.push(env.backend.copy(env, stand_in, counter)?);
                bench.held.extend(value.map(|value| (stand_in, value)));
            }
            if draft.live_after(study).contains(counter) {
                restore.insert(0, env.backend.copy(env, counter, stand_in)?);
            }
            if !draft.touched(study).contains(counter) {
                (shelter.moved, unsheltered) = (Some((counter, stand_in)), 1);
            }
            draft.rename(study, counter.into(), stand_in.into())?;
            bench.free -= stand_in;
        }
        bench.free |= counter;
        (self.start)(study, &mut bench)?;
        bench.free -= counter;
        for &(unit, value) in finals {
            bench.compute(study, value, unit)?;
            bench.free -= unit;
        }
        let every_trip = study
            .loops
            .blocks(draft.id)
            .iter()
            .copied()
            .filter(|&block| study.loops.on_every_trip(study.cfg, draft.id, block));
        let (least, most) = self.facts.range(&study.values.graph, self.count.trips).bounds(false);
        // A loop that is known to be short, as a remainder is, must pay at its least count.
        let trips = least.clamp(if most < 2 * LIKELY_TRIPS { 1 } else { LIKELY_TRIPS }, 1 << 16);
        let jumps = rotation.map_or(0, |_| 1 + usize::from(self.count.exit == study.loops[draft.id].header));
        let each_trip = draft.removed(every_trip) - 1 + usize::from(rotation.is_some());
        // A push and a pop reach memory, so they count twice.
        let once = bench.ops.len() + restore.len() + jumps + 2 * shelter.pushed.count_ones() as usize;
        let gain = trips * each_trip as i128
            + (trips - 1) * i128::from(self.hardware.cycles_saved)
            + draft.removed([draft.preheader]) as i128
            - once as i128;
        let mut setup = bench.ops;
        setup[unsheltered..].iter_mut().chain(&mut restore).for_each(|op| *op = op.sheltered(shelter));
        Some(Plan {
            draft,
            count: self.count,
            setup,
            restore,
            shelter,
            on_early_exit: self.on_early_exit,
            end,
            rotation,
            gain,
        })
    }
}

/// The processor keeps track of one loop, so an inner one would cost the outer one its speed.
fn is_inside_hardware_loop(study: &Study, id: LoopId) -> bool {
    let outer = core::iter::successors(study.loops[id].parent, |&id| study.loops[id].parent).take(MAX_HEIGHT as usize);
    outer.flat_map(|outer| study.loops.blocks(outer).iter().map(move |&block| (outer, block))).any(|(outer, block)| {
        study.loops.innermost(block) == Some(outer)
            && study.function[block].ops.last().is_some_and(|op| matches!(op.role(), Role::LoopEnd { .. }))
    })
}

impl Plan {
    pub fn stack_growth(&self, study: &Study) -> u32 {
        self.shelter.bytes(study.env)
    }

    /// Whether the loop loses any instruction but its branch.
    pub fn shortens_loop(&self, study: &Study) -> bool {
        self.rotation.is_some() || self.draft.removed(study.loops.blocks(self.draft.id).iter().copied()) > 1
    }

    /// Carries out a plan for all but the last trip of a loop of one block. `start` skips the loop for a count of zero.
    pub fn commit_before_last_trip(mut self, study: &Study, start: Op, edits: &mut Edits) {
        let (body, preheader, Some(leave)) = (self.count.exit, self.draft.preheader, self.count.leave) else { return };
        let ops = &study.function[body].ops;
        let site = study.function.site_at(leave.at(0));
        let restore = core::mem::take(&mut self.restore).into_iter().map(|op| op.at(site.unwrap_or(op.site)));
        let last_trip: Vec<Op> = restore.chain(ops[..ops.len() - 1].iter().copied()).collect();
        self.setup.push(start.sheltered(self.shelter));
        self.commit(study, edits);
        let last_trip = edits.add_sited_block(last_trip, Position::After(body));
        edits.set_successors(last_trip, None, Some(leave));
        edits.redirect(body, leave, last_trip);
        edits.set_successors(preheader, Some(last_trip), Some(body));
    }

    pub fn commit(mut self, study: &Study, edits: &mut Edits) {
        let (function, TripCount { exit, stay, leave, .. }) = (study.function, self.count);
        self.draft.set(function.last(exit), Some(self.end.1));
        self.draft.map_body(study, |op| Some(op.sheltered(self.shelter)));
        self.draft.commit(study, edits);
        edits.insert(function.end(self.draft.preheader), self.setup);
        match self.end.0 {
            EndForm::Stay => edits.set_successors(exit, Some(stay), leave),
            EndForm::Leave => edits.set_successors(exit, leave, Some(stay)),
            EndForm::Return => {}
        }
        let mut exits = study.loops.exits(function, self.draft.id);
        exits.sort_by_rank(|&(from, _)| from != exit);
        let mut landings: Vec<(BlockId, BlockId)> = Vec::new();
        for (from, to) in exits {
            let early = self.on_early_exit.filter(|_| from != exit).map(|op| op.sheltered(self.shelter));
            let ops: Vec<Op> = early.into_iter().chain(self.restore.iter().copied()).collect();
            if let Some(&(_, landing)) = landings.iter().find(|&&(target, _)| target == to) {
                edits.redirect(from, to, landing);
            } else if !ops.is_empty() {
                let position = match from == exit || function[from].next == Some(to) {
                    true => Position::After(self.rotation.filter(|_| from == exit).unwrap_or(from)),
                    false => Position::Before(to),
                };
                let landing = edits.on_edge(from, to, ops, position);
                landings.extend((from != exit || self.on_early_exit.is_none()).then_some((to, landing)));
            }
        }
        if let Some(last) = self.rotation {
            edits.move_block(exit, Position::After(last));
        }
    }
}
