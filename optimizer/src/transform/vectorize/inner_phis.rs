//! Lowers the vectors that an inner loop carries, for every target.

use alloc::vec::Vec;

use super::{
    code::Temp,
    plan::{InnerLoop, InnerPhi, Kind, Plan, RecipeId},
};
use crate::Reason;

/// What a target's lowering lends to [`start`] and [`step`].
pub trait Lowers {
    fn lower(&mut self, id: RecipeId) -> Result<Temp, Reason>;
    /// Says where a recipe's vector is.
    fn bind(&mut self, id: RecipeId, vector: Temp);
    /// Appends a line of the form `Copy`, into a new vector unless one is given.
    fn assign(&mut self, to: Option<Temp>, from: Temp) -> Result<Temp, Reason>;
}

/// Appends what comes before the inner loop, and gives each inner phi's vector.
pub fn start(lowering: &mut dyn Lowers, plan: &Plan, inner: &InnerLoop) -> Result<Vec<Temp>, Reason> {
    plan.inner_inputs().into_iter().try_for_each(|id| lowering.lower(id).map(drop))?;
    let first = |inner_phi: &InnerPhi| lowering.lower(inner_phi.start).and_then(|start| lowering.assign(None, start));
    let vectors: Vec<Temp> = inner.inner_phis.iter().map(first).collect::<Result<_, _>>()?;
    for (id, recipe) in plan.live() {
        if let Kind::InnerPhi(number) | Kind::Outcome(number) = recipe.kind {
            lowering.bind(id, vectors[number]);
        }
    }
    Ok(vectors)
}

/// Appends one trip of the inner loop.
pub fn step(lowering: &mut dyn Lowers, inner: &InnerLoop, vectors: &[Temp]) -> Result<(), Reason> {
    let mut nexts = Vec::new();
    for inner_phi in &inner.inner_phis {
        let next = lowering.lower(inner_phi.next)?;
        // Inner phis may exchange their values.
        nexts.push(if vectors.contains(&next) { lowering.assign(None, next)? } else { next });
    }
    vectors.iter().zip(&nexts).try_for_each(|(&to, &next)| lowering.assign(Some(to), next).map(drop))?;
    Ok(())
}
