//! Masks in P0.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// Sets P0 to a mask or its inverse, or `narrows` it by that.
    pub(super) fn compare(&mut self, id: RecipeId, inverted: bool, narrows: bool) -> Result<(), Reason> {
        let (recipe, guard) = (&self.plan[id], if narrows { Guard::Then } else { Guard::Always });
        self.own.holds_limits = false;
        match (recipe.kind, inverted) {
            (Kind::InverseMask, _) => self.compare(recipe.inputs[0], !inverted, narrows),
            (Kind::Widen(Operation::Compare(relation)), true) => {
                self.redo(id, Kind::Widen(Operation::Compare(relation.inverse())), None, guard).map(drop)
            }
            (Kind::Widen(_), false) => self.redo(id, recipe.kind, None, guard).map(drop),
            (Kind::BothMasks, false) | (Kind::EitherMask, true) => {
                self.compare(recipe.inputs[0], inverted, narrows)?;
                self.compare(recipe.inputs[1], inverted, true)
            }
            _ => {
                // Inverting would also undo the narrowing so far, so that waits in a general register.
                let earlier = narrows.then(|| self.read_mask());
                self.compare(id, !inverted, false)?;
                let Some(earlier) = earlier else {
                    self.emit(doing(VectorWork::Copy, forms::invert_mask()));
                    return Ok(());
                };
                let excluded = self.read_mask();
                self.emit(forms::clear_bits(excluded, earlier, excluded));
                self.emit(doing(VectorWork::Extract, forms::write_mask(excluded)));
                Ok(())
            }
        }
    }

    pub(super) fn read_mask(&mut self) -> Temp {
        let to = self.code.scratch();
        self.emit(doing(VectorWork::Extract, forms::read_mask(to)));
        to
    }
}
