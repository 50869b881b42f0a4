//! `v0` where other code may need it. Every write to a mask is partial, so that is so in most functions that have one.

use super::*;
use crate::ir;

impl Lowering<'_, '_, '_, '_> {
    /// Leaves `v0` as the loop, whose lines are all made, finds it.
    pub(super) fn keep_mask_register(&mut self) {
        if !self.code.live.contains(V0) {
            return;
        }
        let mut lines = self.code.setup.iter().chain(self.code.main.iter().flat_map(|stretch| &stretch.lines));
        if lines.any(|line| matches!(&line.instruction.kind, ir::Kind::Op(op) if op.writes().contains(V0))) {
            let (mask, saved, setting) = (self.code.unallocated(V0), self.code.vector(), self.element_form(8));
            let save = [self.line(setting), self.line(doing(VectorWork::Copy, forms::copy_registers(saved, mask, 1)))];
            self.code.setup.splice(..0, save.into_iter().flatten());
            self.emit(doing(VectorWork::Copy, forms::copy_registers(mask, saved, 1)));
        }
        self.code.reserved -= V0;
    }
}
