//! Finds out whether a loop of MVE instructions does what a plan does.
//!
//! Each instruction is compared with the one that the lowering would write, so the two cannot disagree on a meaning.

use lathe_isa::{Access, Guard, Lanes, Role};

use super::*;
use crate::{
    analysis::graph::Node,
    arch::arm::address::{Mode, readdress},
    function::At,
};

pub fn totals_if_alike(analyses: &mut Analyses, plan: &Plan, id: LoopId) -> Option<Vec<Unit>> {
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
    let mut matcher = Matcher { analyses, plan, id, budget: 1000 };
    for (at, store) in stores.into_iter().zip(&plan.stores) {
        let stored = *matcher.inputs(at).first()?;
        (store.mask.is_none() && matcher.transfers(at, store.element, None) && matcher.holds(at, stored, store.value))
            .then_some(())?;
    }
    plan.totals.iter().map(|total| ops.clone().find_map(|(at, _)| matcher.sums(at, total))).collect()
}

struct Matcher<'m, 's, 'p, 'a> {
    analyses: &'m mut Analyses<'s, 'p, 'a>,
    plan: &'m Plan,
    id: LoopId,
    /// How many more comparisons may be made.
    budget: u32,
}

impl Matcher<'_, '_, '_, '_> {
    fn inputs(&self, at: At) -> Vec<Register> {
        let registers = self.analyses.env.registers(&self.analyses.function[at]);
        registers.filter(|&(_, access)| access != Access::Write).map(|(register, _)| register).collect()
    }

    /// Whether an instruction is the one that `mnemonic` gives with its registers and then `rest`.
    fn is(&self, at: At, mnemonic: &str, rest: &str) -> bool {
        let (env, op) = (self.analyses.env, &self.analyses.function[at]);
        let registers: Vec<String> = env.registers(op).map(|(register, _)| format!("{}", env.name(register))).collect();
        op!(env, "{mnemonic} {}{rest}", registers.join(", ")).is_some_and(|model| model.instruction == op.instruction)
    }

    /// Whether an access extends or narrows its elements as the lowering's would.
    fn converts(&self, at: At, element: Element, signed: Option<bool>) -> bool {
        let (env, op) = (self.analyses.env, &self.analyses.function[at]);
        let mnemonic = transfer_mnemonic((element.bytes, self.plan.bits, signed), "");
        let model = env.registers(op).next().and_then(|(vector, _)| op!(env, "{mnemonic} {}, [r0]", env.name(vector)));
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
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        if let Kind::Uniform(value) | Kind::UniformFloat(value) = recipe.kind {
            return self.is_uniform(at, register, value);
        }
        let Some(maker) = self.maker(at, register).filter(|maker| maker.block == at.block) else { return false };
        let inputs = self.inputs(maker);
        match recipe.kind {
            Kind::Load { element, signed } => recipe.inputs.is_empty() && self.transfers(maker, element, Some(signed)),
            Kind::Widen(
                shift @ (Operation::ShiftLeft | Operation::ShiftRightSigned | Operation::ShiftRightUnsigned),
            ) => {
                let Kind::Uniform(amount) = self.plan[recipe.inputs[1]].kind else { return false };
                let amount = self.analyses.values.graph.as_constant(amount);
                amount.is_some_and(|by| self.is(maker, &shift_mnemonic(shift, bits), &format!(", #{by}")))
                    && self.all_hold(maker, &inputs, &recipe.inputs[..1], false)
            }
            _ => Spelling::of(self.plan, &self.analyses.values.graph, id).is_some_and(|spelling| {
                self.is(maker, &spelling.mnemonic, "")
                    && self.all_hold(maker, &inputs, &spelling.inputs, spelling.commutes)
            }),
        }
    }

    fn all_hold(&mut self, at: At, registers: &[Register], ids: &[RecipeId], commutes: bool) -> bool {
        let mut agree = |ids: &mut dyn Iterator<Item = &RecipeId>| {
            registers.iter().zip(ids).all(|(&register, &id)| self.holds(at, register, id))
        };
        registers.len() == ids.len() && (agree(&mut ids.iter()) || commutes && agree(&mut ids.iter().rev()))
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
                && self.is(maker, &format!("vdup.{bits}"), "")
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
        let (stem, bits) = (sum_stem(term.factor.is_some(), false), self.plan.bits);
        // At the total's own width the sign makes no difference.
        let mut signs = [term.signed, term.signed != (bits == 32)].into_iter();
        (term.mask.is_none() && signs.any(|signed| self.is(at, &format!("{stem}.{}{bits}", sign(signed)), "")))
            .then_some(())?;
        let inputs = self.inputs(at);
        let (register, vectors) = inputs.split_first()?;
        let is_alone = self
            .analyses
            .function
            .positions(at.block)
            .all(|(other, op)| other == at || !op.touches().contains(register.first));
        (is_alone && self.all_hold(at, vectors, &ids, true)).then_some(register.first)
    }
}
