//! What the lowering of a plan is on every target: vectors for recipes, masks, and an inner loop's phis.

use alloc::{string::String, vec, vec::Vec};

use lathe_isa::{Condition, Operation, Value};

use super::{
    Shape, VectorUnit,
    code::{Code, Label, Line, Spelling, Temp},
    plan::{InnerLoop, Kind, Plan, RecipeId, Store},
};
use crate::{
    Reason,
    analysis::{Analyses, graph::Graph},
    codegen::select::lanes::LaneRules,
    ir::region::Phase,
};

pub type Lowered = Result<Temp, Reason>;

#[derive(Clone, Copy)]
pub enum Loop {
    Main,
    /// It does the elements that the main one leaves.
    Tail,
    /// It is inside either, and likely makes so many trips.
    Inner(u32),
}

/// A plan at one factor.
#[derive(Clone, Copy)]
pub struct Job<'j> {
    pub unit: &'static dyn VectorUnit,
    pub rules: &'j LaneRules,
    pub plan: &'j Plan,
    pub factor: u8,
    pub shape: Shape,
    /// The number of elements.
    pub count: Value,
}

pub struct Lowering<'l, 's, 'p, 'a, Target> {
    pub analyses: &'l mut Analyses<'s, 'p, 'a>,
    pub job: Job<'l>,
    pub plan: &'l Plan,
    pub code: &'l mut Code,
    pub vectors: Vec<Option<Temp>>,
    pub needs: Vec<u32>,
    /// What the mask register holds.
    pub mask: Option<RecipeId>,
    /// The lines that end a trip.
    pub latch: Vec<Line>,
    /// The first form that did not assemble.
    pub refusal: Option<Reason>,
    pub own: Target,
}

/// What each target adds.
pub trait Lowers {
    /// A new vector for lanes of `bits`.
    fn fresh(&mut self, bits: u8) -> Lowered;
    /// The vector of a recipe that is not for the rules to make.
    fn special(&mut self, id: RecipeId) -> Result<Option<Temp>, Reason>;
    /// Makes stores in order, after all that they need has been loaded.
    fn store_all(&mut self, stores: &[Store]) -> Result<(), Reason>;
    /// Copies a vector where a plain copy cannot.
    fn copy_part(&mut self, _to: Temp, _from: Temp) {}
    /// A general register with what all the lanes of a recipe hold.
    fn scalar(&mut self, _: RecipeId) -> Lowered {
        Err(Reason::NoLaneOperation("a scalar operand"))
    }
    /// The vector of half the width that a recipe extends.
    fn half(&mut self, _: RecipeId) -> Lowered {
        Err(Reason::NoLaneOperation("a narrow operand"))
    }
    /// A vector with a number in each byte.
    fn bytes(&mut self, _: i64) -> Lowered {
        Err(Reason::NoLaneOperation("a vector of bytes"))
    }
    /// The mask register, if instructions name it.
    fn mask_register(&mut self) -> Option<Temp> {
        None
    }

    /// Puts a mask in the mask register.
    fn load_mask(&mut self, _: RecipeId) -> Result<(), Reason> {
        Err(Reason::NoLaneOperation("a mask"))
    }
    /// Readies the unit for a rule's instruction on lanes of `bits`.
    fn configure(&mut self, _bits: u8, _attributes: &str) -> Result<(), Reason> {
        Ok(())
    }
}

impl<'l, 's, 'p, 'a, Target> Lowering<'l, 's, 'p, 'a, Target> {
    pub fn new(analyses: &'l mut Analyses<'s, 'p, 'a>, job: Job<'l>, code: &'l mut Code, own: Target) -> Self {
        let (plan, vectors) = (job.plan, vec![None; job.plan.recipes.len()]);
        Self {
            analyses,
            job,
            plan,
            code,
            vectors,
            needs: plan.register_needs(),
            mask: None,
            latch: Vec::new(),
            refusal: None,
            own,
        }
    }

    /// Runs the target's lowering.
    pub fn run<T>(mut self, lower: impl FnOnce(&mut Self) -> Result<T, Reason>) -> Result<T, Reason> {
        let outcome = lower(&mut self);
        self.refusal.map_or(outcome, Err)
    }

    pub fn graph(&mut self) -> &mut Graph {
        &mut self.analyses.values.graph
    }

    pub fn line(&mut self, form: impl Into<Spelling>) -> Option<Line> {
        let line = self.code.line(self.analyses.env, self.job.unit, self.job.shape.lanes, form.into());
        line.map_err(|reason| _ = self.refusal.get_or_insert(reason)).ok()
    }

    pub fn emit(&mut self, form: impl Into<Spelling>) {
        let line = self.line(form);
        self.code.last().lines.extend(line);
    }

    /// Has the lines that `work` emits made once, before the loop.
    pub fn beforehand<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, mut lines) = self.aside(work);
        self.code.setup.append(&mut lines);
        result
    }

    /// Has them end the trip.
    pub fn at_end<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, mut lines) = self.aside(work);
        self.latch.append(&mut lines);
        result
    }

    /// Gives the lines that `work` emits, and appends none.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Line>) {
        let first = self.code.last().lines.len();
        (work(self), self.code.last().lines.split_off(first))
    }

    pub fn prepare(&mut self, form: impl Into<Spelling>) {
        self.beforehand(|lowering| lowering.emit(form));
    }

    pub fn end_trip(&mut self) {
        self.code.last().lines.append(&mut self.latch);
    }

    /// Appends a branch, whose form ends with a place for its label.
    pub fn branch(&mut self, form: String, label: Label) {
        self.emit(form + self.analyses.env.anywhere);
        let last = self.code.last();
        let (phase, times, _) = (last.phase, last.times, last.branch.replace(label));
        self.code.start(None, phase, times);
    }

    /// Appends a loop. `body` gives its branch, if it repeats.
    pub fn repeat(
        &mut self,
        kind: Loop,
        body: impl FnOnce(&mut Self) -> Result<Option<String>, Reason>,
    ) -> Result<(), Reason> {
        let (label, outside) = (self.code.label(), (self.code.last().phase, self.code.last().times));
        match kind {
            Loop::Main => self.code.start(Some(label), Phase::Trip, 1.0),
            Loop::Tail => self.code.start(Some(label), Phase::Tail, 1.0),
            Loop::Inner(trips) => self.code.start(Some(label), outside.0, trips.max(1) as f32),
        }
        self.mask = None;
        body(self)?.into_iter().for_each(|branch| self.branch(branch, label));
        self.code.start(None, outside.0, outside.1);
        Ok(())
    }

    pub fn number(&mut self, number: i64) -> Temp {
        self.code.scalar(self.analyses.values.graph.constant(number))
    }

    pub fn constant(&self, id: RecipeId) -> Option<i64> {
        self.plan.constant(&self.analyses.values.graph, id)
    }

    pub fn is_zero(&self, value: Value) -> bool {
        self.analyses.values.graph.as_constant(value) == Some(0)
    }

    /// Leaves the work to the scalar loop unless each of `parts` is a multiple of `bytes`.
    pub fn require_alignment(&mut self, parts: impl IntoIterator<Item = Value>, bytes: u8) {
        for part in parts {
            let graph = &mut self.analyses.values.graph;
            let address = graph.offset(part, -(graph.linear(part).constant & -i64::from(bytes)));
            let low = graph.with(Operation::And, address, i64::from(bytes) - 1);
            self.code.checks.push((Condition::Eq, low, graph.constant(0)));
        }
    }
}

impl<Target> Lowering<'_, '_, '_, '_, Target>
where
    Self: Lowers,
{
    pub fn vector(&mut self, id: RecipeId) -> Lowered {
        if let Some(known) = self.vectors[id.0] {
            return Ok(known);
        }
        let made = self.special(id)?.map_or_else(|| self.by_rule(id), Ok)?;
        Ok(*self.vectors[id.0].insert(made))
    }

    /// Copies a vector or a general register.
    pub fn assign(&mut self, to: Temp, from: Temp) {
        match self.code.copy(to, from) {
            Some(line) => self.code.last().lines.push(line),
            None => self.copy_part(to, from),
        }
    }

    pub fn copy(&mut self, from: Temp) -> Lowered {
        let to = self.fresh(self.plan.bits)?;
        self.assign(to, from);
        Ok(to)
    }

    /// A general register of its own that starts anew from another.
    pub fn restart(&mut self, from: Temp) -> Temp {
        let to = self.code.scratch();
        self.assign(to, from);
        to
    }

    /// Computes the vectors that a mask compares. Doing so may itself use the mask register.
    pub fn prepare_mask(&mut self, mask: Option<RecipeId>) -> Result<(), Reason> {
        mask.iter().flat_map(|&mask| self.plan.compared(mask)).try_for_each(|input| self.vector(input).map(drop))
    }

    /// Puts a mask in the mask register, and says whether there is one.
    pub fn guard(&mut self, mask: Option<RecipeId>) -> Result<bool, Reason> {
        self.prepare_mask(mask)?;
        if let Some(mask) = mask.filter(|&mask| self.mask.replace(mask) != Some(mask)) {
            self.load_mask(mask)?;
        }
        Ok(mask.is_some())
    }

    /// Makes the stores that end a trip.
    pub fn store_results(&mut self) -> Result<(), Reason> {
        self.store_all(&self.plan.stores_of(false))
    }

    /// Appends what comes before an inner loop, and gives each inner phi's vector.
    pub fn start_inner_phis(&mut self, inner: &InnerLoop) -> Result<Vec<Temp>, Reason> {
        self.plan.inner_inputs().into_iter().try_for_each(|id| self.vector(id).map(drop))?;
        let mut vectors = Vec::new();
        for inner_phi in &inner.inner_phis {
            vectors.push(self.vector(inner_phi.start).and_then(|start| self.copy(start))?);
        }
        for (id, recipe) in self.plan.live() {
            if let Kind::InnerPhi(number) | Kind::Outcome(number) = recipe.kind {
                self.vectors[id.0] = Some(vectors[number]);
            }
        }
        Ok(vectors)
    }

    /// Appends one trip of the inner loop.
    pub fn step_inner_phis(&mut self, inner: &InnerLoop, vectors: &[Temp]) -> Result<(), Reason> {
        self.inner_trip(inner, vectors)?.into_iter().for_each(|(to, next)| self.assign(to, next));
        Ok(())
    }

    /// The same without stepping the inner phis. Gives each one's vector and its next value.
    pub fn inner_trip(&mut self, inner: &InnerLoop, vectors: &[Temp]) -> Result<Vec<(Temp, Temp)>, Reason> {
        let mut nexts = Vec::new();
        for inner_phi in &inner.inner_phis {
            let next = self.vector(inner_phi.next)?;
            // Inner phis may exchange their values.
            nexts.push(if vectors.contains(&next) { self.copy(next)? } else { next });
        }
        self.store_all(&self.plan.stores_of(true))?;
        Ok(vectors.iter().copied().zip(nexts).collect())
    }
}
