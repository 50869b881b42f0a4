//! Takes a rolled seed through the vectorizer's builder, a target's lowering, the selector and the allocator.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Access, Unit, Units, Value};

use super::{Packer, order::Schedule, roll::Rolled, seeds::Seed};
use crate::{
    Reason,
    analysis::{Analyses, facts::Facts, graph::NO_INPUT},
    codegen::{
        region::{Emitted, Lender, Permissions},
        select::setup::Selector,
    },
    ir::{
        self, Instruction, Name, Operand,
        region::{Phase, Region},
    },
    machine::op::{SaveArea, Site},
    transform::vectorize::{
        Shape,
        builder::Builder,
        code::{Code, Line, Source},
        kernel::Check,
        lowering::{Job, Lowered, Lowering},
        plan::{Kind, Pairing, Plan, RecipeId},
    },
};

/// The place in the scalar code at which vector code stands.
pub struct Surroundings {
    pub site: Site,
    /// What registers hold there.
    pub held: Vec<(Unit, Value)>,
    /// What the scalar code reads from there on, and what the code after the pack does.
    pub fallback: Units,
    pub live: Units,
    /// The loads that may be made again, once the checks have passed.
    pub loads: Vec<Value>,
}

impl Packer<'_> {
    /// The plan with the narrowest lanes that will do, and its factor.
    pub fn plan(
        &self,
        analyses: &mut Analyses,
        seed: &Seed,
        rolled: &Rolled,
        held: &[(Unit, Value)],
    ) -> Result<(Plan, u8), Reason> {
        let (env, mut verdict) = (analyses.env, Err(Reason::Unsupported));
        for bits in [8, 16, 32, 64].into_iter().filter(|&bits| bits <= self.unit.widest_lane(env)) {
            let Some(factor) = self.unit.factor(env, seed.lanes as i64, bits) else { continue };
            let (kernel, rules, plan) = (&rolled.kernel, &self.tables.lanes, Plan { bits, ..Plan::default() });
            let mut builder = Builder::new(analyses, kernel, self.unit, rules, held, plan);
            verdict = builder.arrange(rolled).and_then(|()| builder.finish()).map(|plan| (plan, factor));
            if verdict.is_ok() {
                break;
            }
        }
        let (mut plan, factor) = verdict?;
        // The scalar code has done such an operation already, perhaps in another rounding mode.
        let repeats = plan.live().any(|(_, recipe)| {
            matches!(recipe.kind, Kind::Widen(operation) if operation.may_raise())
                && recipe.inputs.iter().all(|&input| plan[input].kind.is_scalar())
        });
        (!repeats).then_some(()).ok_or(Reason::NotComputable)?;
        (0..plan.streams.len()).for_each(|stream| self.rebase(analyses, &mut plan, stream, held));
        Ok((plan, factor))
    }

    /// Starts a stream at a pointer that some register holds, if its accesses can reach from there.
    fn rebase(&self, analyses: &Analyses, plan: &mut Plan, stream: usize, held: &[(Unit, Value)]) {
        let (graph, start) = (&analyses.values.graph, plan.streams[stream].start);
        let serves = |&(_, distance): &(Value, i64)| {
            let mut own = plan.elements().filter(|element| element.stream == stream);
            own.all(|it| plan.is_contiguous(it) && self.unit.reaches(it.offset.saturating_add(distance), it.bytes))
        };
        let pointers = held.iter().filter_map(|&(_, value)| Some((value, graph.distance(start, value)?)));
        let Some((pointer, distance)) = pointers.filter(serves).min_by_key(|it| it.1.unsigned_abs()) else { return };
        plan.streams[stream].start = pointer;
        let loads = plan.recipes.iter_mut().filter_map(|recipe| match &mut recipe.kind {
            Kind::Load { element, .. } => Some(element),
            _ => None,
        });
        let elements = loads.chain(plan.stores.iter_mut().map(|store| &mut store.element));
        elements.filter(|element| element.stream == stream).for_each(|element| element.offset += distance);
    }

    pub fn lower(
        &self,
        analyses: &mut Analyses,
        seed: &Seed,
        (plan, factor): (&Plan, u8),
        schedule: Schedule,
        held: &[(Unit, Value)],
    ) -> Result<Code, Reason> {
        let mut steps = vec![plan.clone()];
        if schedule == Schedule::InTurn && seed.records.len() > 1 {
            let mut stores = plan.stores.iter().copied();
            let step = |count| Plan { stores: stores.by_ref().take(count).collect(), ..plan.clone() };
            steps = seed.records.iter().map(Vec::len).map(step).collect();
            // The builder has joined fields into lanes.
            (plan.stores.len() == seed.records.iter().map(Vec::len).sum()).then_some(()).ok_or(Reason::Unsupported)?;
        }
        let shape = Shape {
            lanes: seed.lanes as i64,
            copies: 1,
            is_scalable: false,
            has_scalar_tail: false,
            takes_pairs: false,
        };
        let count = analyses.values.graph.constant(shape.lanes);
        let floats = held.iter().copied().filter(|&(unit, _)| analyses.env.convention.vector.contains(unit));
        let mut code = Code::new(floats.collect());
        let job = Job { unit: self.unit, rules: &self.tables.lanes, plan, factor, shape, count };
        self.unit.lower_pack(analyses, job, &steps, &mut code)?;
        code.checks.extend(&plan.checks);
        Ok(code)
    }

    /// Gives the checks and the code their scalars and their registers. A pack saves nothing, and spills nothing.
    pub fn allocate(
        &self,
        analyses: &mut Analyses,
        code: &Code,
        checks: &[Check],
        around: &Surroundings,
    ) -> Result<Emitted, Reason> {
        let (env, convention) = (analyses.env, &analyses.env.convention);
        let mut selector = Selector::new(Region::new(env, code.homes.clone()), &self.tables.scalar);
        let scalars = around.held.iter().filter(|it| (convention.general | convention.stack_pointer).contains(it.0));
        scalars.for_each(|&(unit, value)| selector.hold(env, unit, value));
        let frozen = if checks.is_empty() { around.live } else { around.fallback | around.live };
        (selector.free, selector.steady) = (!frozen, convention.stack_pointer.into());
        selector.enter_frame(frozen, false, &[]);
        checks.iter().try_for_each(|&check| selector.require(analyses, check)).ok_or(Reason::NotComputable)?;

        let floats = (0..).map(Name).zip(&code.sources).filter(|it| *it.1 == Source::Held);
        let floats: Vec<Operand> = floats
            .filter_map(|(name, _)| Some(Operand::fixed(name, code.homes[name.index()].unit?, Access::Write)))
            .collect();
        selector.region.anchor(Instruction::new(ir::Kind::Save, Vec::new(), Vec::new()), 0.0);
        selector.enter_frame(around.live, true, &floats);
        (selector.free, selector.loads) = (!around.live, around.loads.clone());
        let mut names = HashMap::new();
        for line in code.setup.iter().chain(code.main.iter().flat_map(|stretch| &stretch.lines)) {
            append(analyses, &mut selector, code, &mut names, line).ok_or(Reason::NotComputable)?;
        }
        let mut region = selector.region;
        let results = code.results.iter().map(|&(unit, temp)| Operand::fixed(temp.name, unit, Access::Read));
        let live = around.live | code.results.iter().map(|result| result.0).collect::<Units>();
        region.start_block(Phase::Once, 1.0);
        region.change_frame(Instruction::new(ir::Kind::Restore, results.collect(), Vec::new()), live, false);

        let (borrowable, clobbered, spare, parkable) = Default::default();
        let may = Permissions { borrowable, clobbered, untouchable: Units::ALL, spare, parkable };
        let emitted =
            Lender { env, storage: self.unit, region: &region, may: &may }.allocate([Some(around.site); 2])?;
        (emitted.save_area == SaveArea::default()).then_some(emitted).ok_or(Reason::Registers)
    }
}

/// The checks that are not known to pass, each once.
pub fn open_checks(analyses: &Analyses, checks: impl Iterator<Item = Check>) -> Result<Vec<Check>, Reason> {
    let mut open = Vec::new();
    for check @ (relation, a, b) in checks {
        match Facts::default().decide(&analyses.values.graph, relation, a, b) {
            Some(false) => return Err(Reason::NeverTaken),
            None if !open.contains(&check) => open.push(check),
            _ => {}
        }
    }
    Ok(open)
}

/// Appends a line, after selecting the scalars that it is the first to read.
fn append(
    analyses: &mut Analyses,
    selector: &mut Selector,
    code: &Code,
    names: &mut HashMap<Name, Name>,
    line: &Line,
) -> Option<()> {
    let mut instruction = line.instruction.clone();
    for input in &mut instruction.inputs {
        input.name = match code.sources[input.name.index()] {
            _ if let Some(&known) = names.get(&input.name) => known,
            Source::Invariant(value) => *names.entry(input.name).or_insert(selector.value(analyses, value)?),
            Source::Variable(value) => {
                let start = selector.value(analyses, value)?;
                selector.region.push(Instruction::copy(input.name, start), 0.0);
                *names.entry(input.name).or_insert(input.name)
            }
            _ => input.name,
        };
    }
    match instruction.kind {
        ir::Kind::Copy => selector.region.push(instruction, line.cycles),
        _ => selector.region.anchor(instruction, line.cycles),
    }
    Some(())
}

impl Builder<'_, '_, '_, '_> {
    /// Gives recipes to the leaves that only a pack has, and to what earlier code has computed.
    fn arrange(&mut self, rolled: &Rolled) -> Result<(), Reason> {
        self.find_streams();
        for &value in &rolled.given {
            let recipe = self.scalar_recipe(value);
            self.lanes.insert(value, recipe);
        }
        for (leaf, lanes) in &rolled.assembled {
            let inputs: Vec<RecipeId> = lanes.iter().map(|&lane| self.scalar_recipe(lane)).collect();
            let recipe = self.add(Kind::Assembled, &inputs);
            self.lanes.insert(*leaf, recipe);
        }
        for &(leaf, pairing, inputs) in &rolled.paired {
            if let Pairing::Product(precision) | Pairing::AddTurned { precision: Some(precision), .. } = pairing {
                self.check_float(precision)?;
            }
            let inputs = inputs.into_iter().filter(|&input| input != NO_INPUT).map(|input| self.lanes_of(input));
            let inputs: Vec<RecipeId> = inputs.collect::<Result<_, _>>()?;
            let recipe = self.add(Kind::Pairs(pairing), &inputs);
            self.lanes.insert(leaf, recipe);
        }
        Ok(())
    }

    /// A scalar, from whichever kind of register holds it.
    fn scalar_recipe(&mut self, value: Value) -> RecipeId {
        let convention = &self.analyses.env.convention;
        match self.analyses.values.graph.as_constant(value) {
            Some(constant) => self.constant(constant),
            None if self.is_held(value, convention.vector) && !self.is_held(value, convention.general) => {
                self.add(Kind::UniformFloat(value), &[])
            }
            None => self.add(Kind::Uniform(value), &[]),
        }
    }
}

impl<Target> Lowering<'_, '_, '_, '_, Target> {
    /// Has a target make each assembled vector that the plan reads, from the recipes of its lanes.
    pub fn assemble_all(&mut self, assemble: fn(&mut Self, &[RecipeId]) -> Lowered) -> Result<(), Reason> {
        for (id, recipe) in self.plan.live().filter(|(_, recipe)| recipe.kind == Kind::Assembled) {
            if self.vectors[id.0].is_none() {
                self.vectors[id.0] = Some(assemble(self, &recipe.inputs)?);
            }
        }
        Ok(())
    }
}
