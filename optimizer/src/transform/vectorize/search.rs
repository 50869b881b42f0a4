//! Searches: loops that leave by what they load, with a count or without.
//!
//! The vector loop makes only whole trips that do not leave. It stops at the first lane that would, and the scalar loop
//! makes that trip, so no exit's state is rebuilt. The tests load ahead of the scalar loop, which is safe because the
//! first lane of each load is one that the scalar loop makes too, and a target keeps the other lanes from faulting.
//! Stores and totals come last, on the lanes that have passed every test.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Condition, Operation, Units, Value};

use super::{
    Shape,
    body::Leaving,
    builder::Builder,
    code::{Code, Source},
    ending::Ending,
    estimate::Estimate,
    kernel::{Check, Kernel},
    leaf::{Leaf, as_load},
    lowering::{Job, Lowering},
    plan::{Element, Kind, Plan, RecipeId},
    reduction::Reduction,
    request::{Lowered, Request},
    reshape::peeled_trips,
    translate::{Translation, Translator},
};
use crate::{
    Reason,
    analysis::{
        Analyses,
        facts::extension,
        graph::{NO_INPUT, Node},
        interval::Interval,
    },
    function::{BlockId, Leave},
    ir::region::Phase,
};

/// A count that is turned into bytes must be less than this, since the loop need not come near it.
const MAX_CHECKED_COUNT: i64 = 1 << 24;
/// The chance that an exit is taken, in a hundred, where the compiler does not say.
const USUAL_CHANCE: u8 = 8;
/// Without a count, a scalable vector has at most so many times the lanes that its cost describes.
const MOST_SCALE: i64 = 4;

const NOT_IN_ORDER: Reason =
    Reason::Unvectorizable("it can leave early, and a trip does not move up its arrays by one element");
const GUARDED_LOAD: Reason = Reason::Unvectorizable("it leaves by what it loads only under a condition");
const LOOK_UP: Reason =
    Reason::Unvectorizable("it leaves by what it looks up, and lanes past the exit could miss the table");
const UNBOUNDED: Reason = Reason::Unvectorizable("it has no count, and a check on its addresses needs one");

/// The exits of a kernel that no count stands for.
#[derive(Default)]
pub struct Tests {
    /// Whether a trip leaves by each, in order.
    pub conditions: Vec<Value>,
    /// Each load, with the number of tests before it, or with the greatest number if it is conditional.
    pub loads: Vec<(Value, usize)>,
    /// The same conditions, joined for as long as no load stands between them.
    stages: Vec<Value>,
    /// Other exits give a count.
    pub is_counted: bool,
    /// The trips that it likely makes if its count allows.
    pub likely_trips: u32,
}

impl Tests {
    /// How many a trip passes before it is sure to make a load.
    pub fn before(&self, leaf: Value) -> usize {
        self.loads.iter().filter(|load| load.0 == leaf).map(|load| load.1).min().unwrap_or(usize::MAX)
    }

    pub fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        self.conditions.iter_mut().chain(self.loads.iter_mut().map(|load| &mut load.0))
    }
}

/// The tests of a plan.
#[derive(Clone, Debug)]
pub struct Search {
    /// Masks of the lanes that leave. Each may load only in the lanes before the first that those before it have set.
    pub stages: Vec<RecipeId>,
    /// What they load, all of one size. The first one's pointer says how far the loop has come.
    pub elements: Vec<Element>,
    pub is_counted: bool,
}

impl Plan {
    /// Whether it only tests one stream, whose elements fill their lanes.
    pub fn only_scans(&self) -> bool {
        let is_whole = |search: &Search| matches!(search.elements[..], [only] if only.bytes * 8 == self.bits);
        self.search.as_ref().is_some_and(|search| search.stages.len() == 1 && is_whole(search))
            && self.stores.is_empty()
            && self.totals.is_empty()
    }
}

impl Translator<'_> {
    /// Makes tests of the exits that are not `counted`, if there are any.
    pub fn adopt_tests(&mut self, analyses: &mut Analyses, counted: &[BlockId]) -> Result<(), Reason> {
        let (body, function) = (self.body, analyses.function);
        let exits: Vec<&Leaving> = body.exits.iter().filter(|exit| !counted.contains(&exit.block)).collect();
        if body.exits.is_empty() {
            return Err(Reason::NoCountedExit);
        }
        let (mut tests, mut chance) = (Tests { is_counted: !counted.is_empty(), ..Tests::default() }, 0);
        for exit in &exits {
            let (block, branch) = (&function[exit.block], &function[function.last(exit.block)]);
            let condition = exit.condition.ok_or_else(|| Reason::NoLaneForm(analyses.env.text(branch)))?;
            tests.conditions.push(self.translate(analyses, condition));
            let leaves_if_taken = block.leave != Leave::Never
                || block.taken.is_some_and(|to| !analyses.loops.contains(self.kernel.id, to));
            let percent = branch.taken_percent.map(|taken| if leaves_if_taken { taken } else { 100 - taken.min(100) });
            chance += u32::from(percent.unwrap_or(USUAL_CHANCE));
        }
        for (position, masked) in body.accesses.iter().enumerate() {
            let is_certain = !masked.access.is_store && analyses.values.graph.as_constant(masked.mask) == Some(1);
            if let Some(loaded) = masked.access.value.filter(|_| !masked.access.is_store) {
                let earlier = exits.iter().filter(|exit| exit.accesses <= position).count();
                tests.loads.push((self.translate(analyses, loaded), if is_certain { earlier } else { usize::MAX }));
            }
        }
        let profiled = function[analyses.loops[self.kernel.id].header].heat.trips;
        let peeled = peeled_trips(analyses, self.kernel.id) as u32;
        tests.likely_trips = profiled.map_or(100 / chance.max(1), |trips| trips.saturating_sub(peeled)).max(1);
        self.kernel.tests = (!exits.is_empty()).then_some(tests);
        Ok(())
    }
}

impl Kernel {
    /// The leaves of the loads in a value.
    pub fn loads_in(&self, analyses: &mut Analyses, value: Value) -> Vec<Value> {
        let mut leaves = Vec::new();
        self.transform(analyses, value, &mut HashMap::new(), &mut |analyses, node| {
            leaves.extend(as_load(&analyses.values.graph, node).map(|_| node));
            None
        });
        leaves
    }

    /// Divides the tests into stages, at each load that the scalar loop makes only once it has passed a test.
    fn stages(&self, analyses: &mut Analyses, tests: &Tests) -> Result<Vec<Value>, Reason> {
        let (mut stages, mut first, mut sizes) = (Vec::<Value>::new(), 0, Vec::new());
        for (number, &condition) in tests.conditions.iter().enumerate() {
            let mut earlier = 0;
            for leaf in self.loads_in(analyses, condition) {
                let (address, _, bytes) = as_load(&analyses.values.graph, leaf).ok_or(LOOK_UP)?;
                self.affine(analyses, address).ok_or(LOOK_UP)?;
                sizes.push(bytes);
                earlier = earlier.max(tests.before(leaf));
            }
            match stages.last_mut() {
                _ if earlier > number => return Err(GUARDED_LOAD),
                Some(stage) if earlier <= first => {
                    *stage = analyses.values.graph.apply(Operation::Or, &[*stage, condition])
                }
                _ => (_, first) = (stages.push(condition), number),
            }
        }
        match sizes.iter().all(|&bytes| bytes == sizes[0]) {
            _ if sizes.is_empty() => Err(Reason::EarlyExit),
            true => Ok(stages),
            false => Err(Reason::Unvectorizable("it leaves by elements of several sizes")),
        }
    }

    pub fn has_stores(&self) -> bool {
        self.accesses.iter().any(|access| access.is_store)
    }

    /// Refuses a search whose lanes could not follow the scalar loop. Gives the checks that its facts now rest on.
    pub fn prepare_search(&mut self, analyses: &mut Analyses) -> Result<Vec<Check>, Reason> {
        let (env, kernel) = (analyses.env, self);
        if let Some(&(at, _)) = kernel.float_work.first() {
            return Err(Reason::GuardedFloat(env.text(&analyses.function[at])));
        }
        let is_unfit = |it: &&Reduction| it.place_of.is_some() || it.units().meets(env.convention.vector);
        if let Some(unit) = kernel.reductions.iter().find(is_unfit).map(|it| it.unit).or_else(|| {
            let Node::Phi(_, unit) = analyses.values.graph[kernel.delayed.first()?.leaf] else { return None };
            Some(unit)
        }) {
            return Err(Reason::Carried(env.describe(unit)));
        }
        kernel.reroll_tests(analyses);
        for access in kernel.accesses.iter().filter(|access| !kernel.hoisted.contains(&access.value) || access.is_store)
        {
            match kernel.stream(analyses, access.address) {
                _ if kernel.is_deferred(analyses, access) => return Err(Reason::OnePlace),
                Some(stream) if stream.step == i64::from(access.bytes) => {}
                None if !access.is_store => {}
                _ => return Err(NOT_IN_ORDER),
            }
        }
        let mut tests = kernel.tests.take().unwrap_or_default();
        tests.stages = kernel.stages(analyses, &tests)?;
        let checks: Vec<Check> = tests.conditions.iter().flat_map(|&it| narrow_keys(analyses, kernel, it)).collect();
        kernel.checks.extend(&checks);
        kernel.tests = Some(tests);
        Ok(checks)
    }
}

impl Translation {
    /// A load that is made before the loop is known to be safe because a peeled trip has made it. That does not hold
    /// for one through a pointer which that trip may have changed.
    pub fn check_peeled_loads(&self, analyses: &Analyses) -> Result<(), Reason> {
        let (kernel, graph) = (&self.kernel, &analyses.values.graph);
        let is_indirect = |&load: &Value| match graph[load] {
            Node::Load(_, address, _) => graph.search(address, &|node| kernel.hoisted.contains(&node)).is_some(),
            _ => true,
        };
        if kernel.has_stores() && kernel.hoisted.iter().any(is_indirect) {
            Err(Reason::UnboundedAddress)
        } else {
            Ok(())
        }
    }
}

/// The checks that each invariant which a test compares with an element is as narrow as that, which the kernel's facts
/// then take for granted. The scalar loop branches on it too.
fn narrow_keys(analyses: &mut Analyses, kernel: &mut Kernel, condition: Value) -> Vec<Check> {
    let (mut pairs, mut checks) = (Vec::new(), Vec::new());
    kernel.transform(analyses, condition, &mut HashMap::new(), &mut |analyses, node| {
        if let Node::Apply(Operation::Compare(_), [a, b, _]) = analyses.values.graph[node] {
            pairs.extend([(a, b), (b, a)].into_iter().filter(|pair| analyses.is_invariant(kernel.id, pair.1)));
        }
        None
    });
    for (element, key) in pairs {
        let graph = &mut analyses.values.graph;
        let (leaf, signed) = extension(graph, element).map_or((element, false), |(leaf, _, signed)| (leaf, signed));
        let Some(bits) = as_load(graph, leaf).map(|load| load.2 * 8).filter(|&bits| bits < graph.bits) else {
            continue;
        };
        let (narrow, least) = (graph.extend(key, bits, signed), if signed { -(1 << (bits - 1)) } else { 0 });
        if kernel.facts.refine(graph, narrow) != key && graph.as_constant(key).is_none() {
            checks.push((Condition::Eq, narrow, key));
            kernel.facts.ranges.push((key, Interval::new(least, least + (1 << bits) - 1, graph.bits)));
        }
    }
    checks
}

impl Ending {
    /// The scalar loop resumes after any number of trips, so it must be known what each register then holds.
    pub fn of_search(analyses: &mut Analyses, translation: &mut Translation) -> Result<Self, Reason> {
        let Translation { kernel, ends, count, .. } = translation;
        let counter: Units =
            analyses.env.backend.hardware_loops(analyses.env).map(|it| it.counter).into_iter().collect();
        let any = reached(analyses, kernel);
        ends.retain(|&(unit, value)| {
            let fixed = kernel.substitute(analyses, value, &[(kernel.index, any)]);
            (analyses.scalars() | counter).contains(unit)
                && (analyses.is_invariant(kernel.id, fixed) || kernel.is_loadable(analyses, value))
        });
        kernel.simplify_totals(analyses, None)?;
        Ok(Self { exit: None, trips: analyses.values.graph.offset(count.trips, -1), stale: Units::NONE })
    }
}

/// The leaf for the address that a search has reached when its vector loop ends.
fn reached(analyses: &mut Analyses, kernel: &Kernel) -> Value {
    let before = analyses.loops[kernel.id].preheader.unwrap_or(BlockId::ENTRY);
    let home = (analyses.cfg.rank(before), before);
    analyses.values.graph.leaf(Leaf::Reached.node(kernel.id, [NO_INPUT; 2]), home, u8::MAX)
}

impl Builder<'_, '_, '_, '_> {
    pub fn search(&mut self, tests: &Tests) -> Result<(), Reason> {
        let stages: Vec<RecipeId> = tests.stages.iter().map(|&stage| self.mask(stage)).collect::<Result<_, _>>()?;
        let (mut is_tested, mut elements) = (vec![false; self.plan.recipes.len()], Vec::new());
        stages.iter().for_each(|stage| is_tested[stage.0] = true);
        for (index, recipe) in self.plan.recipes.iter().enumerate().rev() {
            if is_tested[index] {
                recipe.inputs.iter().for_each(|input| is_tested[input.0] = true);
                match recipe.kind {
                    Kind::Load { .. } if !recipe.inputs.is_empty() => return Err(GUARDED_LOAD),
                    Kind::Load { element, .. } if !elements.contains(&element) => elements.insert(0, element),
                    Kind::Gather { .. } => return Err(LOOK_UP),
                    _ => {}
                }
            }
        }
        if elements.is_empty() {
            return Err(Reason::EarlyExit);
        }
        self.plan.search = Some(Search { stages, elements, is_counted: tests.is_counted });
        self.plan.zeros_are_idle = false;
        let counts_lanes = self.plan.live().any(|(_, recipe)| matches!(recipe.kind, Kind::Index { .. }));
        match counts_lanes && !self.unit.shape(&self.plan, 1).is_scalable {
            true => Err(Reason::NoLaneOperation("a counter in a loop that can leave early")),
            false => Ok(()),
        }
    }
}

impl<'r> Request<'r> {
    pub(super) fn lower_search(&self, analyses: &mut Analyses, search: &Search) -> Result<Lowered<'r>, Reason> {
        let (env, candidate, kernel) = (analyses.env, self.candidate, &self.candidate.kernel);
        let shape = self.unit.shape(self.plan, self.factor);
        if shape.copies > 1 {
            return Err(Reason::HintUnmet);
        }
        let most = shape.lanes * if shape.is_scalable { MOST_SCALE } else { 1 };
        let graph = &mut analyses.values.graph;
        let count =
            if search.is_counted { graph.scale(candidate.trips, kernel.unrolled) } else { graph.constant(most) };
        let mut checks = self.search_checks(analyses, search, shape, most)?;
        let job =
            Job { unit: self.unit, rules: &self.tables.lanes, plan: self.plan, factor: self.factor, shape, count };
        let floats = candidate.held.iter().copied().filter(|&(unit, _)| env.convention.vector.contains(unit));
        let (mut code, mut loads) = (Code::new(floats.collect()), kernel.hoisted.clone());
        let pointer = self.unit.lower_search(analyses, job, search, &mut code)?;
        checks.append(&mut code.checks);

        let (live, address) = (analyses.liveness.live_in(candidate.header), reached(analyses, kernel));
        let counter =
            env.backend.hardware_loops(env).map(|it| it.counter).filter(|&it| !env.convention.general.contains(it));
        code.reached = Some((address, pointer));
        for unit in ((live & candidate.written) - self.totals()).iter() {
            let &(_, value) =
                candidate.ends.iter().find(|end| end.0 == unit).ok_or_else(|| Reason::Carried(env.describe(unit)))?;
            let value = self.at_address(analyses, value, search.elements[0], address);
            let value = kernel.with_hoisted_loads(analyses, value, &mut loads);
            if Some(unit) != counter {
                code.finals.push((unit, value));
                continue;
            }
            Lowering::new(analyses, job, &mut code, ()).run(|lowering| {
                let left = lowering.code.general(Source::Afterward(value));
                lowering.code.start(None, Phase::Once, 1.0);
                lowering.emit(self.unit.start_loop(left).ok_or(Reason::Unsupported)?);
                self.offer_counter(lowering, unit).ok_or(Reason::Unsupported)
            })?;
        }
        Ok(Lowered { request: *self, checks, leading: 0, code, loads, live, shape })
    }

    /// The checks for a vector loop of at `most` so many lanes where it has no count.
    fn search_checks(
        &self,
        analyses: &mut Analyses,
        search: &Search,
        shape: Shape,
        most: i64,
    ) -> Result<Vec<Check>, Reason> {
        let (candidate, kernel) = (self.candidate, &self.candidate.kernel);
        // What depends on a count that does not exist shows it by holding the trip's number.
        let count = if search.is_counted { candidate.trips } else { kernel.index };
        let mut checks = [&kernel.checks[..], &self.plan.checks].concat();
        let lanes = (!(shape.is_scalable && search.is_counted)).then_some(most);
        checks.extend(kernel.overlap_checks(analyses, count, lanes)?);
        if self.guards_stack {
            let stack_pointer = analyses.values.at_end(candidate.preheader, analyses.env.convention.stack_pointer);
            checks.extend(kernel.stack_checks(analyses, count, stack_pointer)?);
        }
        if checks.iter().any(|check| [check.1, check.2].into_iter().any(|side| !analyses.is_invariant(kernel.id, side)))
        {
            return Err(UNBOUNDED);
        }
        let (graph, least) = (&mut analyses.values.graph, (self.least / kernel.unrolled).max(1));
        let is_multiplied =
            self.unit.searches_by_blocks(self.plan) || checks.iter().any(|it| !candidate.premises.contains(it));
        let is_small = kernel.facts.range(graph, count).bounds(false).1 < MAX_CHECKED_COUNT.into();
        let bound = match is_multiplied && !is_small {
            true => Some((Condition::Lo, graph.offset(count, -least), graph.constant(MAX_CHECKED_COUNT))),
            false => (is_multiplied || least > 1).then(|| (Condition::Hs, count, graph.constant(least))),
        };
        checks.splice(..0, bound.filter(|_| search.is_counted));
        Ok(checks)
    }

    /// A function of the trip's number, for the trip on which an element's stream is at `address`.
    fn at_address(&self, analyses: &mut Analyses, value: Value, element: Element, address: Value) -> Value {
        let (kernel, stream, index) = (&self.candidate.kernel, self.plan.streams[element.stream], self.candidate.trip);
        let distance = analyses.values.graph.subtract(address, stream.start);
        let trip = analyses.values.graph.with(
            Operation::ShiftRightUnsigned,
            distance,
            (stream.step * kernel.unrolled).ilog2().into(),
        );
        kernel.transform(analyses, value, &mut [(index, trip)].into_iter().collect(), &mut |analyses, node| {
            let (start, step) = kernel.affine(analyses, node).filter(|&(_, step)| step % stream.step == 0)?;
            let moved = analyses.values.graph.scale(distance, step / stream.step);
            Some(analyses.values.graph.add(start, moved))
        })
    }

    /// Adds to a search's estimate the trip that the scalar loop makes, and the short vectors at the ends of blocks.
    pub(super) fn with_search(&self, mut estimate: Estimate) -> Estimate {
        let Some(search) = &self.plan.search else { return estimate };
        estimate.once += self.candidate.scalar_cost;
        if !estimate.shape.is_scalable {
            let pieces = (1 << (search.elements.len() - 1).min(4)) as f32;
            estimate.once += estimate.trip * (1.0 - pieces / 2.0).max(0.0);
            estimate.trip *= pieces;
        }
        estimate
    }
}
