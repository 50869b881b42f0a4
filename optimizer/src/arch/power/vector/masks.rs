//! Masks, which are vectors of ones and zeros.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// A mask's inverse costs an instruction, which exchanging the two sides saves.
    pub(super) fn select(&mut self, mask: RecipeId, chosen: RecipeId, other: RecipeId) -> Lowered {
        use Condition::{Ge, Hs, Le, Ls};
        let (mask, chosen, other) = match self.plan[mask].kind {
            Kind::InverseMask => return self.select(self.plan[mask].inputs[0], other, chosen),
            Kind::Widen(Operation::Compare(relation @ (Ge | Hs | Le | Ls))) => (
                self.redo(mask, Kind::Widen(Operation::Compare(relation.inverse())), None, Guard::Always)?,
                other,
                chosen,
            ),
            _ => (self.vector(mask)?, chosen, other),
        };
        let inputs = &[Input::Vector(mask), Input::Recipe(chosen), Input::Recipe(other)];
        self.perform(Task {
            kind: Kind::Widen(Operation::Select),
            inputs,
            to: None,
            bits: self.plan[chosen].bits,
            guard: Guard::Always,
        })
    }

    /// The scalar compare is quiet, so an ordering may not see a NaN, which would raise an exception.
    pub(super) fn compare_quietly(&mut self, id: RecipeId, equality: Operation) -> Lowered {
        let (recipe, bits, mut numbers, mut masks) = (&self.plan[id], self.plan.bits, Vec::new(), Vec::new());
        for &input in &recipe.inputs {
            let vector = self.vector(input)?;
            let mut clear = |lowering: &mut Self| {
                let is_number = *masks.push_mut(lowering.apply(equality, bits, None, &[vector, vector])?);
                lowering.apply(Operation::And, bits, None, &[vector, is_number])
            };
            let is_uniform = matches!(self.plan[input].kind, Kind::Uniform(_) | Kind::UniformFloat(_));
            numbers.push(Input::Vector(if is_uniform { self.beforehand(clear) } else { clear(self) }?));
        }
        let ordered = self.apply(Operation::And, bits, None, &masks)?;
        let holds = self.perform(Task { kind: recipe.kind, inputs: &numbers, to: None, bits, guard: Guard::Always })?;
        self.apply(Operation::And, bits, None, &[holds, ordered])
    }

    /// A mask of the tail's first `left` lanes.
    pub(super) fn lanes_below(&mut self, left: Temp) -> Lowered {
        let (bits, zero) = (self.plan.bits, self.graph().constant(0));
        let (indices, limit) = (self.ramp(zero, 1)?, self.spread(left, bits));
        self.apply(Operation::Compare(Condition::Hi), bits, None, &[limit, indices])
    }
}
