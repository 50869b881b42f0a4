//! Hands a loop to the loop counter: frees the register, computes the count, and rebuilds what died with the test.

use alloc::vec::Vec;

use lathe_assembler::SortByRank;
use lathe_isa::{Role, Unit, Units, Value};

use super::{draft::Draft, materializer::Materializer, prepare::MAX_HEIGHT};
use crate::{
    Reason,
    analysis::{Analyses, facts::Facts, loops::LoopId, trips::TripCount},
    function::{
        BlockId, Leave,
        edit::{Edits, Position},
    },
    machine::{
        backend::{EndForm, HardwareLoops},
        op::{Op, SaveArea},
    },
};

/// The trip count at which a rewrite must already pay, unless more is known.
const LIKELY_TRIPS: i128 = 4;
/// How many registers are tried as the counter's stand-in.
const STAND_INS: usize = 3;

/// Appends the code that sets the counter.
pub type Start<'r> = &'r dyn Fn(&mut Analyses, &mut Materializer) -> Option<()>;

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

pub struct Conversion {
    pub draft: Draft,
    count: TripCount,
    setup: Vec<Op>,
    restore: Vec<Op>,
    save_area: SaveArea,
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
    pub fn plan(&self, analyses: &mut Analyses, mut draft: Draft) -> Result<Conversion, Reason> {
        if analyses.env.loops_are_spoiled {
            return Err(Reason::LoopsSpoiled);
        }
        if analyses.function.contract.reserved.contains(self.hardware.counter) {
            return Err(Reason::Reserved(analyses.env.describe(self.hardware.counter)));
        }
        let branch_at = analyses.function.last(self.count.exit);
        let branch = analyses.function[branch_at];
        if branch.fixed {
            return Err(Reason::Exact(analyses.env.text(&branch)));
        }
        let (end, rotation) = self.choose_end(analyses, &draft)?;
        draft.set(branch_at, None);
        let finals = self.final_values(analyses, &draft);
        let (mut best, mut refusal): (Option<Conversion>, _) = (None, Reason::CountUnavailable);
        for finals in [&finals[..], &[]].into_iter().skip(usize::from(finals.is_empty())) {
            let mut draft = draft.clone();
            draft.prune(analyses, finals.iter().map(|&(unit, _)| unit).collect(), self.carried);
            if draft.live_out(analyses, self.count.exit).meets(branch.writes()) {
                refusal = Reason::CounterBusy(analyses.env.describe(self.hardware.counter));
                continue;
            }
            let mut pruned = draft.clone();
            pruned.prune_preheader(analyses);
            let refuges = self.refuges(analyses, &draft, finals).unwrap_or_else(|reason| {
                refusal = reason;
                Vec::new()
            });
            for (draft, refuge) in
                [&pruned, &draft].into_iter().flat_map(|draft| refuges.iter().map(move |&refuge| (draft, refuge)))
            {
                let plan = self.build(analyses, draft.clone(), refuge, finals, end, rotation);
                best =
                    best.into_iter().chain(plan).reduce(|best, plan| if plan.gain > best.gain { plan } else { best });
            }
        }
        best.ok_or(refusal)
    }

    fn choose_end(&self, analyses: &Analyses, draft: &Draft) -> Result<((EndForm, Op), Option<BlockId>), Reason> {
        let (function, cfg, TripCount { exit, stay, leave, .. }) = (analyses.function, analyses.cfg, self.count);
        let last =
            analyses.loops.blocks(draft.id).iter().copied().max_by_key(|&block| cfg.position(block)).unwrap_or(exit);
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
            let reach = if analyses.env.options.vectorize { reach - reach / 8 } else { reach };
            if !function.spans_less(analyses.env, stay, rotation.unwrap_or(exit), reach) {
                return Err(Reason::OutOfRange);
            }
        }
        Ok(((form, (self.end)(form).ok_or(Reason::Layout)?), rotation))
    }

    /// The inductions that only the code after the loop reads, with their last values.
    fn final_values(&self, analyses: &mut Analyses, draft: &Draft) -> Vec<(Unit, Value)> {
        let (id, function) = (draft.id, analyses.function);
        let ways_out = analyses.loops.exits(function, id).len()
            + analyses.loops.blocks(id).iter().filter(|&&block| function[block].leave != Leave::Never).count();
        let written: Units = draft.body(analyses).map(|(_, op)| op.writes()).collect();
        let mut finals = Vec::new();
        for unit in (draft.live_after(analyses) & written & analyses.env.convention.general)
            .iter()
            .filter(|_| ways_out == 1 && self.same_trips && self.count.leave.is_some())
        {
            // What the next trip starts with is right after no trip too.
            let is_resumed = draft.before_last_trip.is_some();
            let at = if is_resumed { analyses.loops[id].header.at(0) } else { function.end(self.count.exit) };
            let value = analyses.values.before(at, unit);
            if let Some((start, step)) = analyses.stride(id, value).filter(|_| unit != self.hardware.counter) {
                let graph = &mut analyses.values.graph;
                let travelled = graph.scale(self.count.trips, step);
                let beyond = graph.add(start, travelled);
                finals.push((unit, graph.offset(beyond, if is_resumed { 0 } else { step.wrapping_neg() })));
            }
        }
        // Keeping one of them in the loop can keep another.
        while !finals.is_empty() {
            let mut trial = draft.clone();
            trial.prune(analyses, finals.iter().map(|&(unit, _)| unit).collect(), self.carried);
            let (touched, before) = (trial.touched(analyses), finals.len());
            finals.retain(|&(unit, _)| !touched.contains(unit));
            if finals.len() == before {
                break;
            }
        }
        finals
    }

    fn refuges(&self, analyses: &Analyses, draft: &Draft, finals: &[(Unit, Value)]) -> Result<Vec<Refuge>, Reason> {
        let (env, counter) = (analyses.env, self.hardware.counter);
        let (touched, needs) = (draft.touched(analyses), draft.needs(analyses));
        if draft.before_last_trip.is_some_and(|live| (live - needs).contains(counter)) {
            return Err(Reason::CounterBusy(env.describe(counter)));
        }
        if !(touched | needs).contains(counter) {
            return Ok([Refuge::Unneeded].into());
        }
        if is_inside_hardware_loop(analyses, draft.id) {
            return Err(Reason::OuterLoopCounts);
        }
        let busy = Reason::CounterBusy(env.describe(counter));
        if !env.convention.general.contains(counter)
            || analyses.loops.blocks(draft.id).iter().any(|&block| analyses.function[block].leave != Leave::Never)
        {
            return Err(busy);
        }
        let untouched = env.convention.general - touched - finals.iter().map(|&(unit, _)| unit).collect::<Units>();
        // Arm's unwind tables cannot say that the return address is in another register.
        let may_move = touched.contains(counter) || !analyses.function.unwind_table.needs_link(env);
        let stand_ins = (untouched - needs).iter().take(if may_move { STAND_INS } else { 0 });
        let mut refuges: Vec<Refuge> = stand_ins.map(Refuge::Free).collect();
        let borrowable = (untouched & needs) - env.backend.reservable() - analyses.function.contract.reserved;
        let victim = if touched.contains(counter) { borrowable.iter().last() } else { Some(counter) };
        match (victim.filter(|_| !touched.contains(env.convention.stack_pointer)), analyses.function.fixed_frame) {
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
        analyses: &mut Analyses,
        mut draft: Draft,
        refuge: Refuge,
        finals: &[(Unit, Value)],
        end: (EndForm, Op),
        rotation: Option<BlockId>,
    ) -> Option<Conversion> {
        let (env, counter) = (analyses.env, self.hardware.counter);
        let mut materializer = draft.materializer(analyses);
        materializer.wanted.extend(finals.iter().map(|&(_, value)| value).chain([self.count.trips]));
        let (mut save_area, mut restore, mut without_save_area) = (SaveArea::default(), Vec::new(), 0);
        if let Refuge::Pushed(victim) = refuge {
            let (push, pop) = env.backend.push_and_pop(env, victim)?;
            materializer.push(push);
            restore.push(pop);
            (save_area, without_save_area) = (SaveArea::pushing(victim.into()), 1);
        }
        if let Refuge::Free(stand_in) | Refuge::Pushed(stand_in) = refuge
            && stand_in != counter
        {
            if draft.needs(analyses).contains(counter) {
                let value = materializer.held.iter().find(|&&(unit, _)| unit == counter).map(|&(_, value)| value);
                materializer.push(env.backend.copy(env, stand_in, counter)?);
                materializer.held.extend(value.map(|value| (stand_in, value)));
            }
            if draft.live_after(analyses).contains(counter) {
                restore.insert(0, env.backend.copy(env, counter, stand_in)?);
            }
            if !draft.touched(analyses).contains(counter) {
                (save_area.moved, without_save_area) = (Some((counter, stand_in)), 1);
            }
            draft.rename(analyses, counter.into(), stand_in.into())?;
            materializer.free -= stand_in;
        }
        materializer.free |= counter;
        (self.start)(analyses, &mut materializer)?;
        materializer.free -= counter;
        for &(unit, value) in finals {
            materializer.compute(analyses, value, unit)?;
            materializer.free -= unit;
        }
        let every_trip = analyses
            .loops
            .blocks(draft.id)
            .iter()
            .copied()
            .filter(|&block| analyses.loops.on_every_trip(analyses.cfg, draft.id, block));
        let (least, most) = self.facts.range(&analyses.values.graph, self.count.trips).bounds(false);
        // A loop that is known to be short, as a remainder is, must pay at its least count.
        let trips = least.clamp(if most < 2 * LIKELY_TRIPS { 1 } else { LIKELY_TRIPS }, 1 << 16);
        let jumps = rotation.map_or(0, |_| 1 + usize::from(self.count.exit == analyses.loops[draft.id].header));
        let each_trip = draft.removed(every_trip) - 1 + usize::from(rotation.is_some());
        // A push and a pop reach memory, so they count twice.
        let once = materializer.ops.len() + restore.len() + jumps + 2 * save_area.pushed.count_ones() as usize;
        let gain = trips * each_trip as i128
            + (trips - 1) * i128::from(self.hardware.cycles_saved)
            + draft.removed([draft.preheader]) as i128
            - once as i128;
        let mut setup = materializer.ops;
        setup[without_save_area..].iter_mut().chain(&mut restore).for_each(|op| *op = op.with_save_area(save_area));
        Some(Conversion {
            draft,
            count: self.count,
            setup,
            restore,
            save_area,
            on_early_exit: self.on_early_exit,
            end,
            rotation,
            gain,
        })
    }
}

/// The processor keeps track of one loop, so an inner one would cost the outer one its speed.
fn is_inside_hardware_loop(analyses: &Analyses, id: LoopId) -> bool {
    let outer =
        core::iter::successors(analyses.loops[id].parent, |&id| analyses.loops[id].parent).take(MAX_HEIGHT as usize);
    outer.flat_map(|outer| analyses.loops.blocks(outer).iter().map(move |&block| (outer, block))).any(
        |(outer, block)| {
            analyses.loops.innermost(block) == Some(outer)
                && analyses.function[block].ops.last().is_some_and(|op| matches!(op.role(), Role::LoopEnd { .. }))
        },
    )
}

impl Conversion {
    pub fn stack_growth(&self, analyses: &Analyses) -> u32 {
        self.save_area.bytes(analyses.env)
    }

    /// Whether the loop loses any instruction but its branch.
    pub fn shortens_loop(&self, analyses: &Analyses) -> bool {
        self.rotation.is_some() || self.draft.removed(analyses.loops.blocks(self.draft.id).iter().copied()) > 1
    }

    /// Carries out a plan for all but the last trip of a loop of one block. `start` skips the loop for a count of zero.
    pub fn commit_before_last_trip(mut self, analyses: &Analyses, start: Op, edits: &mut Edits) {
        let (body, preheader, Some(leave)) = (self.count.exit, self.draft.preheader, self.count.leave) else { return };
        let ops = &analyses.function[body].ops;
        let site = analyses.function.site_at(leave.at(0));
        let restore = core::mem::take(&mut self.restore).into_iter().map(|op| op.at(site.unwrap_or(op.site)));
        let last_trip: Vec<Op> = restore.chain(ops[..ops.len() - 1].iter().copied()).collect();
        self.setup.push(start.with_save_area(self.save_area));
        self.commit(analyses, edits);
        let last_trip = edits.add_sited_block(last_trip, Position::After(body));
        edits.set_successors(last_trip, None, Some(leave));
        edits.redirect(body, leave, last_trip);
        edits.set_successors(preheader, Some(last_trip), Some(body));
    }

    pub fn commit(mut self, analyses: &Analyses, edits: &mut Edits) {
        let (function, TripCount { exit, stay, leave, .. }) = (analyses.function, self.count);
        self.draft.set(function.last(exit), Some(self.end.1));
        self.draft.map_body(analyses, |op| Some(op.with_save_area(self.save_area)));
        self.draft.commit(analyses, edits);
        edits.insert(function.end(self.draft.preheader), self.setup);
        match self.end.0 {
            EndForm::Stay => edits.set_successors(exit, Some(stay), leave),
            EndForm::Leave => edits.set_successors(exit, leave, Some(stay)),
            EndForm::Return => {}
        }
        let mut exits = analyses.loops.exits(function, self.draft.id);
        exits.sort_by_rank(|&(from, _)| from != exit);
        let mut landings: Vec<(BlockId, BlockId)> = Vec::new();
        for (from, to) in exits {
            let early = self.on_early_exit.filter(|_| from != exit).map(|op| op.with_save_area(self.save_area));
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
