//! Arithmetic and masks.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// Computes the vectors that a mask compares. Doing so may itself use P0.
    pub(super) fn prepare_mask(&mut self, id: RecipeId) -> Result<(), Reason> {
        self.plan.compared(id).into_iter().try_for_each(|input| self.vector(input).map(drop))
    }

    /// Puts a mask in P0, and gives the suffix of an instruction that it guards.
    pub(super) fn guard(&mut self, mask: Option<RecipeId>) -> Result<&'static str, Reason> {
        let Some(mask) = mask else { return Ok("") };
        self.prepare_mask(mask)?;
        if self.mask.replace(mask) != Some(mask) {
            self.compare(mask, false, "")?;
        }
        Ok("t")
    }

    /// Narrows P0, if `then` is set, or sets it to a mask or its inverse.
    pub(super) fn compare(&mut self, id: RecipeId, inverted: bool, then: &str) -> Result<(), Reason> {
        let (recipe, bits) = (&self.plan[id], self.bits);
        let is_direct = match recipe.kind {
            Kind::InverseMask => return self.compare(recipe.inputs[0], !inverted, then),
            Kind::Widen(Operation::FloatCompare(..)) | Kind::BothMasks => !inverted,
            Kind::EitherMask => inverted,
            _ => true,
        };
        if !is_direct {
            // Inverting would also undo the narrowing so far, so that waits in a general register.
            let earlier = (!then.is_empty()).then(|| self.read_mask());
            self.compare(id, !inverted, "")?;
            match earlier {
                None => append!(self.code.main, 1, "vpnot"),
                Some(earlier) => {
                    let excluded = self.read_mask();
                    append!(self.code.main, 1, "bic {excluded}, {earlier}, {excluded}");
                    append!(self.code.main, 2, "vmsr p0, {excluded}");
                }
            }
            return Ok(());
        }
        let (a, b) = (recipe.inputs[0], recipe.inputs[1]);
        let (relation, kind, (a, b)) = match recipe.kind {
            Kind::Widen(Operation::FloatCompare(relation, _)) => (swapped(relation), 'f', (b, a)),
            Kind::Widen(Operation::Compare(relation)) => match if inverted { relation.inverse() } else { relation } {
                relation @ (Condition::Lo | Condition::Ls) => (swapped(relation), 'u', (b, a)),
                relation @ (Condition::Hi | Condition::Hs) => (relation, 'u', (a, b)),
                relation @ (Condition::Eq | Condition::Ne) => (relation, 'i', (a, b)),
                relation if self.is_scalar(a) => (swapped(relation), 's', (b, a)),
                relation => (relation, 's', (a, b)),
            },
            _ => return self.compare(a, inverted, then).and_then(|()| self.compare(b, inverted, "t")),
        };
        let (a, name) = (self.vector(a)?, if relation == Condition::Hs { "cs" } else { relation.name() });
        let b = if self.constant(b) == Some(0) { "zr".into() } else { format!("{}", self.either(b)?) };
        append!(self.code.main, VECTOR, "vcmp{then}.{kind}{bits} {name}, {a}, {b}");
        Ok(())
    }

    fn read_mask(&mut self) -> Temp {
        let to = self.code.scratch();
        append!(self.code.main, 2, "vmrs {to}, p0");
        to
    }

    pub(super) fn compute(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        use Operation::*;
        let (recipe, inputs) = (&self.plan[id], &self.plan[id].inputs);
        match recipe.kind {
            Kind::Widen(operation @ (ShiftLeft | ShiftRightSigned | ShiftRightUnsigned)) => {
                return self.shift(operation, inputs[0], inputs[1]);
            }
            Kind::Widen(Select) => {
                let (to, chosen, other) = (self.code.vector(), self.vector(inputs[1])?, self.vector(inputs[2])?);
                self.guard(Some(inputs[0]))?;
                append!(self.code.main, VECTOR, "vpsel {to}, {chosen}, {other}");
                return Ok(to);
            }
            Kind::Widen(FloatMultiply(Precision::Single))
                if let Some((scaled, exponent @ -32..0)) = self.scaling(id)
                    && let Kind::Widen(FloatFromInteger(_, signed)) = self.plan[scaled].kind =>
            {
                return self.convert_fixed(&format!("f32.{}32", sign(signed)), self.plan[scaled].inputs[0], -exponent);
            }
            Kind::Widen(FloatToInteger(Precision::Single, _, signed))
                if let Some((scaled, exponent @ 1..=32)) = self.scaling(inputs[0]) =>
            {
                return self.convert_fixed(&format!("{}32.f32", sign(signed)), scaled, exponent);
            }
            Kind::Widen(FloatDivide(Precision::Single)) => return self.replicate("vdiv", inputs),
            Kind::Widen(FloatSquareRoot(Precision::Single)) => return self.replicate("vsqrt", inputs),
            Kind::Widen(FloatMultiplyAdd(_)) | Kind::Idiom(Idiom::MultiplyAdd) => {
                return self.multiply_add(recipe.kind != Kind::Idiom(Idiom::MultiplyAdd), inputs);
            }
            _ => {}
        }
        let Spelling { mnemonic, mut inputs, takes_scalar, commutes } =
            Spelling::of(self.plan, &self.analyses.values.graph, id)
                .ok_or(Reason::NoLaneOperation(recipe.kind.noun()))?;
        if commutes && self.is_scalar(inputs[0]) {
            inputs.swap(0, 1);
        }
        let mut operands = String::new();
        for (index, &input) in inputs.iter().enumerate() {
            operands +=
                &format!(", {}", if index == 1 && takes_scalar { self.either(input)? } else { self.vector(input)? });
        }
        let to = self.code.vector();
        append!(self.code.main, VECTOR, "{mnemonic} {to}{operands}");
        Ok(to)
    }

    /// The lanes that a recipe multiplies by a power of two, and its exponent.
    fn scaling(&self, id: RecipeId) -> Option<(RecipeId, i64)> {
        let (Kind::Widen(Operation::FloatMultiply(Precision::Single)), &[a, b]) =
            (self.plan[id].kind, &self.plan[id].inputs[..])
        else {
            return None;
        };
        let exponent = |factor| self.constant(factor).filter(|bits| *bits > 0 && bits.trailing_zeros() >= 23);
        [(a, b), (b, a)].into_iter().find_map(|(scaled, factor)| Some((scaled, (exponent(factor)? >> 23) - 127)))
    }

    fn convert_fixed(&mut self, types: &str, input: RecipeId, fraction: i64) -> Result<Temp, Reason> {
        let (input, to) = (self.vector(input)?, self.code.vector());
        append!(self.code.main, VECTOR, "vcvt.{types} {to}, {input}, #{fraction}");
        Ok(to)
    }

    /// Runs a scalar float instruction on each lane's single register. Lanes past the tail give what nothing reads.
    fn replicate(&mut self, stem: &str, inputs: &[RecipeId]) -> Result<Temp, Reason> {
        let inputs: Vec<Temp> = inputs.iter().map(|&input| self.vector(input)).collect::<Result<_, _>>()?;
        let to = self.code.vector();
        for lane in 1..=4 {
            let operands: String = inputs.iter().map(|input| format!(", {}", input.part(lane))).collect();
            append!(self.code.main, 1, "{stem}.f32 {}{operands}", to.part(lane));
        }
        Ok(to)
    }

    pub(super) fn shift(&mut self, operation: Operation, value: RecipeId, amount: RecipeId) -> Result<Temp, Reason> {
        let (value, to, bits, letter) =
            (self.vector(value)?, self.code.vector(), self.bits, sign(operation == Operation::ShiftRightSigned));
        let is_left = operation == Operation::ShiftLeft;
        if let Some(amount) = self.constant(amount) {
            append!(self.code.main, VECTOR, "{} {to}, {value}, #{amount}", shift_mnemonic(operation, bits));
        } else if let Kind::Uniform(amount) = self.plan[amount].kind {
            let (to, amount) = (
                self.copy(value),
                self.code.scalar(self.analyses.values.graph.scale(amount, if is_left { 1 } else { -1 })),
            );
            append!(self.code.main, VECTOR, "vshl.{letter}{bits} {to}, {amount}");
            return Ok(to);
        } else {
            let mut amount = self.vector(amount)?;
            if !is_left {
                let negated = self.code.vector();
                append!(self.code.main, VECTOR, "vneg.s{bits} {negated}, {}", core::mem::replace(&mut amount, negated));
            }
            append!(self.code.main, VECTOR, "vshl.{letter}{bits} {to}, {value}, {amount}");
        }
        Ok(to)
    }

    pub(super) fn multiply_add(&mut self, is_float: bool, inputs: &[RecipeId]) -> Result<Temp, Reason> {
        let (bits, [mut a, mut b, c]) = (self.bits, [inputs[0], inputs[1], inputs[2]]);
        if self.is_scalar(a) {
            (a, b) = (b, a);
        }
        let (sum, x, y) = (self.vector(c)?, self.vector(a)?, self.either(b)?);
        if !is_float && !self.is_scalar(b) {
            let (product, to) = (self.code.vector(), self.code.vector());
            append!(self.code.main, VECTOR, "vmul.i{bits} {product}, {x}, {y}");
            append!(self.code.main, VECTOR, "vadd.i{bits} {to}, {product}, {sum}");
            return Ok(to);
        }
        let to = self.copy(sum);
        append!(self.code.main, VECTOR, "{}{bits} {to}, {x}, {y}", if is_float { "vfma.f" } else { "vmla.s" });
        Ok(to)
    }
}
