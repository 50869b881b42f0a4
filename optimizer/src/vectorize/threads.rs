//! Lowers the vectors that an inner loop carries, for every target.

use alloc::{format, vec::Vec};

use super::{
    code::{Code, Form, Line, Temp, pieces},
    plan::{InnerLoop, Kind, Plan, RecipeId, Thread},
};
use crate::Reason;

/// What a target's lowering lends to [`start`] and [`step`].
pub trait Lowers {
    fn code(&mut self) -> &mut Code;
    fn lower(&mut self, id: RecipeId) -> Result<Temp, Reason>;
    /// Says where a recipe's vector is.
    fn bind(&mut self, id: RecipeId, vector: Temp);
    /// Appends a line of [`Form::Copy`], into a new vector unless one is given.
    fn assign(&mut self, to: Option<Temp>, from: Temp) -> Result<Temp, Reason>;
}

/// Appends what comes before the inner loop, and gives each thread's vector.
pub fn start(lowering: &mut dyn Lowers, plan: &Plan, inner: &InnerLoop) -> Result<Vec<Temp>, Reason> {
    plan.inner_inputs().into_iter().try_for_each(|id| lowering.lower(id).map(drop))?;
    let first = |thread: &Thread| lowering.lower(thread.start).and_then(|start| lowering.assign(None, start));
    let vectors: Vec<Temp> = inner.threads.iter().map(first).collect::<Result<_, _>>()?;
    for (id, recipe) in plan.live() {
        if let Kind::Thread(number) | Kind::Outcome(number) = recipe.kind {
            lowering.bind(id, vectors[number]);
        }
    }
    Ok(vectors)
}

/// Appends one trip of the inner loop.
pub fn step(lowering: &mut dyn Lowers, plan: &Plan, inner: &InnerLoop, vectors: &[Temp]) -> Result<(), Reason> {
    let (first, mut nexts) = (lowering.code().main.len(), Vec::new());
    for thread in &inner.threads {
        let next = lowering.lower(thread.next)?;
        // Threads may exchange their values.
        nexts.push(if vectors.contains(&next) { lowering.assign(None, next)? } else { next });
    }
    vectors.iter().zip(&nexts).try_for_each(|(&to, &next)| lowering.assign(Some(to), next).map(drop))?;
    let copies = lowering.code().main.len() - nexts.len();
    // A broadcast may be shared with other copies of the body.
    for number in (0..nexts.len()).rev().filter(|&number| !plan[inner.threads[number].next].kind.is_scalar()) {
        coalesce(lowering.code(), first, copies + number, vectors[number], nexts[number]);
    }
    Ok(())
}

/// Computes `next` in `to` itself and drops the line that copies it there, if nothing reads the old value once that
/// begins. The trip starts at line `first`.
fn coalesce(code: &mut Code, first: usize, copy: usize, to: Temp, next: Temp) {
    let names = |line: &Line, temp: Temp| pieces(&line.text).any(|(_, it)| it.is_some_and(|it| it.id == temp.id));
    let Some(definition) = code.main[..copy].iter().position(|line| names(line, next)) else { return };
    let is_own = definition >= first && next.part == 0 && code.temps[next.id] == code.temps[to.id];
    let from = definition + usize::from(code.main[definition].form != Form::Apart);
    if is_own
        && !code.setup.iter().any(|line| names(line, next))
        && !code.main[from..copy].iter().any(|line| names(line, to))
    {
        code.main.remove(copy);
        let (old, new) = (format!("<{}:", next.id), format!("<{}:", to.id));
        code.main[first..].iter_mut().for_each(|line| line.text = line.text.replace(&old, &new));
    }
}
