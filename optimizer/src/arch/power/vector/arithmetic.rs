//! Arithmetic and masks.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn compute(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        use Operation::*;
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (size, float) = (letter(bits), if bits == 64 { "dp" } else { "sp" });
        let is_negation = |id: &RecipeId| matches!(self.plan[*id].kind, Kind::Widen(FloatNegate(_)));
        let is_fused = |id: &RecipeId| matches!(self.plan[*id].kind, Kind::Widen(FloatMultiplyAdd(_)));
        // `fmsub` and its kin leave a NaN's sign alone, which their meanings cannot say.
        if !self.analyses.env.options.fast_math
            && (is_fused(&id) && recipe.inputs.iter().any(is_negation)
                || is_negation(&id) && recipe.inputs.iter().any(is_fused))
        {
            return Err(Reason::NeedsFastMath);
        }
        if recipe.kind == Kind::Widen(Select) {
            return self.select(recipe.inputs[0], recipe.inputs[1], recipe.inputs[2]);
        }
        let subtracts = is_fused(&id) && is_negation(&recipe.inputs[2]);
        let mut inputs = Vec::new();
        for (index, &input) in recipe.inputs.iter().enumerate() {
            inputs.push(match (recipe.kind, self.plan[input].kind) {
                // A shift takes only the low bits of its amount, and a small constant needs no register.
                (Kind::Widen(ShiftLeft | ShiftRightSigned | ShiftRightUnsigned), Kind::Uniform(amount))
                    if index == 1
                        && let Some(amount) = self.analyses.values.graph.as_constant(amount) =>
                {
                    self.constant(amount, 8)
                }
                _ if subtracts && index == 2 => self.vector(self.plan[input].inputs[0])?,
                _ => self.vector(input)?,
            });
        }
        let mnemonic = match recipe.kind {
            Kind::Widen(Subtract) => format!("vsubu{size}m"),
            Kind::Widen(Multiply) | Kind::Idiom(Idiom::MultiplyAdd) if bits == 16 => {
                if inputs.len() == 2 {
                    inputs.push(self.constant(0, 8));
                }
                "vmladduhm".into()
            }
            Kind::Widen(Multiply) if bits == 32 => "vmuluwm".into(),
            Kind::Widen(Multiply) => return Err(Reason::NoLaneOperation("a product of 8 or 64 bits")),
            Kind::Idiom(Idiom::AndNot) => "vandc".into(),
            Kind::BothMasks => "vand".into(),
            Kind::EitherMask => "vor".into(),
            Kind::InverseMask => return Ok(self.emit("vnor", &[inputs[0], inputs[0]])),
            Kind::Widen(ShiftLeft) => format!("vsl{size}"),
            Kind::Widen(ShiftRightSigned) => format!("vsra{size}"),
            Kind::Widen(ShiftRightUnsigned) => format!("vsr{size}"),

            Kind::Widen(Compare(relation)) => return Ok(self.compare(relation, inputs[0], inputs[1])),
            Kind::Widen(FloatCompare(relation, _)) => {
                let mnemonic = format!("xvcmp{}{float}", swapped(relation).name());
                // The scalar compare is quiet, so an ordering may not see a NaN, which would raise an exception.
                let mut ordered = None;
                for (input, id) in inputs.iter_mut().zip(&recipe.inputs) {
                    if !self.analyses.env.options.fast_math && relation != Condition::Eq {
                        let make = |this: &mut Self, mnemonic: &str, inputs: &[Temp]| match this.plan[*id].kind {
                            Kind::Uniform(_) | Kind::UniformFloat(_) => this.prepare(mnemonic, inputs, ""),
                            _ => this.emit(mnemonic, inputs),
                        };
                        let is_number = make(self, &format!("xvcmpeq{float}"), &[*input, *input]);
                        *input = make(self, "vand", &[*input, is_number]);
                        ordered = Some(ordered.map_or(is_number, |other| self.emit("vand", &[other, is_number])));
                    }
                }
                let holds = self.emit(&mnemonic, &[inputs[1], inputs[0]]);
                return Ok(ordered.map_or(holds, |ordered| self.emit("vand", &[holds, ordered])));
            }
            Kind::Widen(FloatSubtract(_)) => format!("xvsub{float}"),
            Kind::Widen(FloatMultiply(_)) => format!("xvmul{float}"),
            Kind::Widen(FloatDivide(_)) => format!("xvdiv{float}"),
            Kind::Widen(FloatNegate(_)) => format!("xvneg{float}"),
            Kind::Widen(FloatAbsolute(_)) => format!("xvabs{float}"),
            Kind::Widen(FloatSquareRoot(_)) => format!("xvsqrt{float}"),
            Kind::Widen(FloatFromInteger(_, signed)) => format!("xvcv{}x{size}{float}", sign(signed)),
            Kind::Widen(FloatToInteger(_, _, signed)) => format!("xvcv{float}{}x{size}s", sign(signed)),
            Kind::Widen(FloatMultiplyAdd(_)) => {
                let to = self.emit("vor", &[inputs[2], inputs[2]]);
                self.code.main.last_mut().into_iter().for_each(|line| (line.form, line.cost) = (Form::Copy, 0));
                self.code.main.push(instruction(
                    &format!("xvm{}a{float}", if subtracts { "sub" } else { "add" }),
                    to,
                    &inputs[..2],
                    "",
                ));
                return Ok(to);
            }
            Kind::Idiom(Idiom::SaturatingAdd(signed)) => format!("vadd{}{size}s", sign(signed)),
            Kind::Idiom(Idiom::SaturatingSubtract(signed)) => format!("vsub{}{size}s", sign(signed)),
            Kind::Idiom(Idiom::RoundingAverage(signed)) => format!("vavg{}{size}", sign(signed)),
            Kind::Idiom(Idiom::MultiplyHigh(signed)) => {
                let products = ['e', 'o'].map(|parity| self.emit(&format!("vmul{parity}{}w", sign(signed)), &inputs));
                return Ok(self.emit("vmrgew", &products));
            }
            Kind::Idiom(Idiom::AbsoluteDifference(_)) => format!("vabsdu{size}"),
            Kind::Widen(operation) if let Some(mnemonic) = folding(operation, bits, true) => mnemonic,
            other => return unsupported(other.noun()),
        };
        Ok(self.emit(&mnemonic, &inputs))
    }

    /// A mask's inverse costs an instruction, which exchanging the two sides saves.
    fn select(&mut self, mask: RecipeId, chosen: RecipeId, other: RecipeId) -> Result<Temp, Reason> {
        use Condition::{Ge, Hs, Le, Ls};
        let recipe = &self.plan[mask];
        let (mask, chosen, other) = match recipe.kind {
            Kind::InverseMask => return self.select(recipe.inputs[0], other, chosen),
            Kind::Widen(Operation::Compare(relation @ (Ge | Hs | Le | Ls))) => {
                let (a, b) = (self.vector(recipe.inputs[0])?, self.vector(recipe.inputs[1])?);
                (self.compare(relation.inverse(), a, b), other, chosen)
            }
            _ => (self.vector(mask)?, chosen, other),
        };
        let is = |id: RecipeId, wanted| matches!(self.plan[id].kind, Kind::Uniform(value) if self.analyses.values.graph.as_constant(value) == Some(wanted));
        let (mnemonic, inputs) = match (is(chosen, 0), is(other, 0)) {
            (true, _) => ("vandc", vec![self.vector(other)?, mask]),
            (_, true) => ("vand", vec![self.vector(chosen)?, mask]),
            _ => ("vsel", vec![self.vector(other)?, self.vector(chosen)?, mask]),
        };
        Ok(self.emit(mnemonic, &inputs))
    }

    pub(super) fn compare(&mut self, relation: Condition, a: Temp, b: Temp) -> Temp {
        use Condition::{Eq, Gt, Hi, Lo, Lt, Ne};
        let size = letter(self.plan.bits);
        match relation {
            Eq => self.emit(&format!("vcmpequ{size}"), &[a, b]),
            Ne if self.plan.bits < 64 => self.emit(&format!("vcmpne{size}"), &[a, b]),
            Gt | Hi => self.emit(&format!("vcmpgt{}{size}", sign(is_signed(relation))), &[a, b]),
            Lt | Lo => self.compare(swapped(relation), b, a),
            _ => {
                let inverse = self.compare(relation.inverse(), a, b);
                self.emit("vnor", &[inverse, inverse])
            }
        }
    }
}
