//! Finds out whether a loop of MVE instructions does what a plan does.
//!
//! Each instruction is compared with the one that the lowering would write, so the two cannot disagree on a meaning.

use lathe_isa::{Access, Lanes, Role};

use super::*;
use crate::{
    analysis::graph::Node,
    arch::arm::address::{Mode, readdress},
    codegen::select::lanes::Field,
    function::At,
    transform::vectorize::matching::Matcher,
};

pub fn totals_if_alike(analyses: &mut Analyses, job: Job, id: LoopId) -> Option<Vec<Unit>> {
    let plan = job.plan;
    let ops = analyses.function.positions(analyses.loops[id].header);
    let is_plain = ops.clone().all(|(_, op)| {
        let is_ordinary = matches!(op.role(), Role::Ordinary | Role::LoopEnd { .. }) && op.guard() == Guard::Always;
        is_ordinary && !op.fixed && !op.tail_predicated && (op.is_vector() || !op.accesses_memory())
    });
    // A plan makes all its loads first.
    let loads_late = ops.clone().skip_while(|(_, op)| !op.effects.stores).any(|(_, op)| op.effects.loads);
    let stores: Vec<At> = ops.clone().filter(|(_, op)| op.effects.stores).map(|(at, _)| at).collect();
    if !is_plain || loads_late || stores.len() != plan.stores.len() {
        return None;
    }
    let mut recognizer = Recognizer { analyses, job, plan, id, budget: 1000 };
    for (at, store) in stores.into_iter().zip(&plan.stores) {
        let stored = *recognizer.inputs(at).first()?;
        (store.mask.is_none()
            && recognizer.transfers(at, store.element, None)
            && recognizer.holds(at, stored, store.value))
        .then_some(())?;
    }
    (!plan.has_places()).then_some(())?;
    plan.totals.iter().map(|total| ops.clone().find_map(|(at, _)| recognizer.sums(at, total))).collect()
}

struct Recognizer<'m, 's, 'p, 'a> {
    analyses: &'m mut Analyses<'s, 'p, 'a>,
    job: Job<'m>,
    plan: &'m Plan,
    id: LoopId,
    /// How many more comparisons may be made.
    budget: u32,
}

impl Recognizer<'_, '_, '_, '_> {
    fn inputs(&self, at: At) -> Vec<Register> {
        let registers = self.analyses.env.registers(&self.analyses.function[at]);
        registers.filter(|&(_, access)| access != Access::Write).map(|(register, _)| register).collect()
    }

    /// Whether an instruction is what `form` gives for the names of its registers.
    fn is(&self, at: At, form: impl FnOnce(&[String]) -> Option<String>) -> bool {
        let (env, op) = (self.analyses.env, &self.analyses.function[at]);
        let names: Vec<String> = env.registers(op).map(|(register, _)| format!("{}", env.name(register))).collect();
        form(&names).and_then(|form| env.assemble(form)).is_some_and(|model| model.instruction == op.instruction)
    }

    /// Whether an access extends or narrows its elements as the lowering's would.
    fn converts(&self, at: At, element: Element, signed: Option<bool>) -> bool {
        let (env, op) = (self.analyses.env, &self.analyses.function[at]);
        let (address, sizes) = (forms::at_offset(env.name(Unit(0)), 0), (element.bytes, self.plan.bits, signed));
        let model = env
            .registers(op)
            .next()
            .and_then(|it| env.assemble(memory::transfer_form(env.name(it.0), &address, sizes)));
        let plain = readdress(env, op, Unit(0), Mode::Offset(0));
        model.zip(plain).is_some_and(|(model, plain)| model.instruction == plain.instruction)
    }

    /// Whether an instruction moves a vector of these elements, extending them if `signed` is given.
    fn transfers(&mut self, at: At, element: Element, signed: Option<bool>) -> bool {
        let (stream, bits, lanes) =
            (self.plan.streams[element.stream], self.plan.bits, 128 / i64::from(self.plan.bits));
        let &[access] = self.analyses.values.accesses(at) else { return false };
        let start = self.analyses.values.graph.offset(stream.start, element.offset);
        let is_whole = element.bytes * 8 == bits
            && matches!(self.analyses.function[at].effects.lanes, Lanes::Load { .. } | Lanes::Store { .. });
        self.plan.is_contiguous(element)
            && (access.is_store, i64::from(access.bytes)) == (signed.is_none(), stream.step * lanes)
            && self.analyses.stride(self.id, access.address) == Some((start, stream.step * lanes))
            && (is_whole || self.converts(at, element, signed))
    }

    /// Whether a register that is read at `at` holds a recipe.
    fn holds(&mut self, at: At, register: Register, id: RecipeId) -> bool {
        let Some(budget) = self.budget.checked_sub(1) else { return false };
        self.budget = budget;
        let recipe = &self.plan[id];
        if let Kind::Uniform(value) | Kind::UniformFloat(value) = recipe.kind {
            return self.is_uniform(at, register, value);
        }
        let Some(maker) = self.maker(at, register).filter(|maker| maker.block == at.block) else { return false };
        match recipe.kind {
            Kind::Load { element, signed } => recipe.inputs.is_empty() && self.transfers(maker, element, Some(signed)),
            kind => {
                let inputs: Vec<Input> = recipe.inputs.iter().map(|&input| Input::Recipe(input)).collect();
                self.follows_rule(maker, kind, &inputs)
            }
        }
    }

    /// Whether an instruction is that of a rule for some work, on registers that hold its inputs.
    fn follows_rule(&mut self, at: At, kind: Kind, inputs: &[Input]) -> bool {
        let (env, graph) = (self.analyses.env, &self.analyses.values.graph);
        let rules = Matcher { plan: self.plan, graph, bits: self.plan.bits }.rules(env, self.job, kind, inputs);
        let registers: Vec<Register> = env.registers(&self.analyses.function[at]).map(|it| it.0).collect();
        rules.into_iter().any(|(rule, binding)| {
            let fields = rule.pieces().filter_map(|it| it.1).filter(|field| !matches!(field, Field::Number(_)));
            let fill = |names: &[String]| {
                let mut names = names.iter();
                rule.fill(binding.number.unwrap_or(0), |_| names.next().cloned())
            };
            binding.get('m').is_none()
                && self.is(at, fill)
                && fields.zip(&registers).all(|(field, &register)| match field {
                    Field::Register('d', 0, None) => true,
                    Field::Register(letter, 0, start) if letter != 'n' => {
                        matches!(binding.get(start.unwrap_or(letter)), Some(Input::Recipe(id)) if self.holds(at, register, id))
                    }
                    _ => false,
                })
        })
    }

    fn all_hold(&mut self, at: At, registers: &[Register], ids: &[RecipeId]) -> bool {
        let mut agree = |ids: &mut dyn Iterator<Item = &RecipeId>| {
            registers.iter().zip(ids).all(|(&register, &id)| self.holds(at, register, id))
        };
        registers.len() == ids.len() && (agree(&mut ids.iter()) || agree(&mut ids.iter().rev()))
    }

    /// The instruction that wrote all of a vector which is read at `at`.
    fn maker(&mut self, at: At, register: Register) -> Option<At> {
        let mut makers = register.units().iter().map(|unit| {
            let value = self.analyses.values.input(at, unit);
            match self.analyses.values.graph[value] {
                Node::Opaque(maker, written) if written == unit => Some(maker),
                _ => None,
            }
        });
        let first = makers.next()??;
        (register.count == 4 && makers.all(|maker| maker == Some(first))).then_some(first)
    }

    fn is_uniform(&mut self, at: At, register: Register, value: Value) -> bool {
        let bits = self.plan.bits;
        if let Some(maker) = self.maker(at, register) {
            let op = &self.analyses.function[maker];
            let is_whole = op.guard() == Guard::Always && !op.tail_predicated;
            return is_whole
                && self.is(maker, |names| Some(forms::splat(names.first()?, names.get(1)?, bits)))
                && self.is_uniform(maker, self.inputs(maker)[0], value);
        }
        let lane = self.analyses.values.graph.extend(value, bits, false);
        let word = self.analyses.values.graph.scale(lane, (u32::MAX / (u32::MAX >> (32 - bits))).into());
        register.units().iter().all(|unit| {
            let held = self.analyses.values.input(at, unit);
            if register.count == 1 {
                self.analyses.values.graph.extend(held, bits, false) == lane
            } else {
                held == word
            }
        })
    }

    /// The register to which an instruction adds a total's terms, if nothing else in the loop touches it.
    fn sums(&mut self, at: At, total: &Total) -> Option<Unit> {
        let ([term], None, Operation::Add, 32) = (&total.terms[..], total.of.upper, total.of.operation, total.of.bits)
        else {
            return None;
        };
        let ids: Vec<RecipeId> = [term.value].into_iter().chain(term.factor).collect();
        let bits = self.plan.bits;
        let form = |signed, names: &[String]| {
            Some(forms::sum_lanes(names.join(", "), bits, term.factor.is_some(), false, signed))
        };
        // At the total's own width the sign makes no difference.
        let mut signs = [term.signed, term.signed != (bits == 32)].into_iter();
        (term.mask.is_none() && signs.any(|signed| self.is(at, |names| form(signed, names)))).then_some(())?;
        let inputs = self.inputs(at);
        let (register, vectors) = inputs.split_first()?;
        let is_alone = self
            .analyses
            .function
            .positions(at.block)
            .all(|(other, op)| other == at || !op.touches().contains(register.first));
        (is_alone && self.all_hold(at, vectors, &ids)).then_some(register.first)
    }
}
