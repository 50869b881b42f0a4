//! Element widths: the configuration that each instruction needs, and the ways from one width to another.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// The grouping of elements of `bits`, in eighths of a register.
    fn eighths(&self, bits: u8) -> u32 {
        8 * u32::from(self.job.factor) * u32::from(bits) / u32::from(self.plan.bits)
    }

    /// The same in whole registers.
    pub(super) fn size(&self, bits: u8) -> u8 {
        self.eighths(bits).div_ceil(8) as u8
    }

    pub(super) fn vector_type(&self, bits: u8) -> String {
        forms::vector_type(bits, self.eighths(bits), self.plan.has_places())
    }

    /// The form that keeps `vl` and works on elements of `bits`.
    pub(super) fn width_form(&mut self, bits: u8) -> String {
        forms::set_length(self.zero(), self.zero(), self.vector_type(bits))
    }

    /// The form that works on one such element.
    pub(super) fn element_form(&mut self, bits: u8) -> String {
        forms::set_fixed_length(self.zero(), 1, forms::vector_type(bits, 8, false))
    }

    pub(super) fn set_width(&mut self, bits: u8) {
        if self.own.width.replace(bits).is_some_and(|old| old != bits) {
            let form = self.width_form(bits);
            self.emit(form);
        }
        self.own.first_width.get_or_insert(bits);
    }

    pub(super) fn emit_at(&mut self, bits: u8, form: impl Into<Spelling>) {
        self.set_width(bits);
        self.emit(form);
    }

    /// Appends a line to the set-up, for all lanes or for the first.
    pub(super) fn prepare_at(&mut self, bits: u8, is_whole: bool, form: String) {
        if self.own.setup_width.replace((bits, is_whole)) != Some((bits, is_whole)) {
            let setting = match is_whole {
                true => forms::set_length(self.code.scratch(), self.zero(), self.vector_type(bits)),
                false => self.element_form(bits),
            };
            self.prepare(setting);
        }
        self.prepare(form);
    }

    pub(super) fn extended(&mut self, vector: Temp, from: u8, bits: u8, signed: bool) -> Lowered {
        if from >= bits {
            return Ok(vector);
        }
        let to = self.fresh(bits)?;
        self.emit_at(bits, apart(forms::extend_lanes(to, vector, bits / from, signed)));
        Ok(to)
    }

    /// The low `bits` of each lane.
    pub(super) fn narrowed(&mut self, id: RecipeId, bits: u8) -> Lowered {
        let (recipe, mut width) = (&self.plan[id], self.plan.bits);
        let (mut vector, mut shift) = match recipe.kind {
            Kind::Load { element, .. } if element.bytes * 8 == bits => {
                return self.load(element, recipe.inputs.first().copied());
            }
            Kind::Widen(operation @ (Operation::ShiftRightSigned | Operation::ShiftRightUnsigned))
                if bits < width && matches!(self.plan[recipe.inputs[1]].kind, Kind::Uniform(_)) =>
            {
                (self.vector(recipe.inputs[0])?, Some((recipe.inputs[1], operation == Operation::ShiftRightSigned)))
            }
            _ => (self.vector(id)?, None),
        };
        while width > bits {
            let to = self.fresh(width / 2)?;
            let form = match shift.take().map(|(amount, signed)| (amount, self.constant(amount), signed)) {
                None => forms::narrow_lanes(to, vector, 0, false, true),
                Some((_, Some(amount @ 0..32), signed)) => forms::narrow_lanes(to, vector, amount, signed, true),
                Some((amount, _, signed)) => forms::narrow_lanes(to, vector, self.scalar(amount)?, signed, false),
            };
            self.emit_at(width / 2, apart(form));
            (vector, width) = (to, width / 2);
        }
        Ok(vector)
    }
}
