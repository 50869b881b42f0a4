//! Arithmetic and masks.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    pub(super) fn prepare_mask(&mut self, id: RecipeId) -> Result<(), Reason> {
        self.plan.compared(id).into_iter().try_for_each(|input| self.vector(input).map(drop))
    }

    /// Puts a mask in `v0`, and gives the operand of an instruction that it guards.
    pub(super) fn guard(&mut self, mask: Option<RecipeId>) -> Result<&'static str, Reason> {
        let Some(mask) = mask else { return Ok("") };
        self.prepare_mask(mask)?;
        if self.mask.replace(mask) != Some(mask) {
            self.compare(mask, "v0")?;
        }
        Ok(", v0.t")
    }

    pub(super) fn compare(&mut self, id: RecipeId, to: &str) -> Result<(), Reason> {
        use Condition::{Eq, Ge, Gt, Hi, Hs, Le, Lo, Ls};
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (relation, is_float) = match recipe.kind {
            Kind::Widen(Operation::Compare(relation)) => (relation, false),
            Kind::Widen(Operation::FloatCompare(relation, _)) => (relation, true),
            kind => {
                let other = if kind == Kind::InverseMask { to.into() } else { format!("{}", self.code.vector()) };
                recipe.inputs.iter().zip([to, &other]).try_for_each(|(&input, to)| self.compare(input, to))?;
                let stem = [(Kind::BothMasks, "and"), (Kind::EitherMask, "or")]
                    .into_iter()
                    .find(|row| row.0 == kind)
                    .map_or("nand", |row| row.1);
                self.emit(bits, bits, format!("vm{stem}.mm {to}, {to}, {other}"));
                return Ok(());
            }
        };
        let (mut relation, mut a, mut b) = (relation, recipe.inputs[0], recipe.inputs[1]);
        // "Greater" exists only against a scalar, and the integer "greater or equal" not at all.
        let takes_scalar =
            |id| matches!((self.plan[id].kind, is_float), (Kind::Uniform(_), false) | (Kind::UniformFloat(_), true));
        if takes_scalar(a) && (is_float || ![Le, Ls].contains(&relation))
            || !takes_scalar(b) && [Gt, Hi].contains(&relation)
            || [Ge, Hs].contains(&relation)
        {
            (relation, a, b) = (swapped(relation), b, a);
        }
        let name = [(Lo, "ltu"), (Ls, "leu"), (Hi, "gtu")]
            .into_iter()
            .find(|row| row.0 == relation)
            .map_or(relation.name(), |row| row.1);
        let immediates = if [Eq, Le, Gt].contains(&relation) { -16..16 } else { 0..0 };
        let (a, (form, b)) = (self.vector(a)?, self.operand(b, is_float, immediates)?);
        self.emit(bits, bits, format!("vm{}{name}.v{form} {to}, {a}, {b}", if is_float { 'f' } else { 's' }));
        shape(&mut self.code.main, Form::Apart);
        Ok(())
    }

    /// Does a recipe straight from half-width elements, where an instruction can.
    pub(super) fn widening(&mut self, id: RecipeId) -> Option<Result<Temp, Reason>> {
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (stem, commutes) = match recipe.kind {
            Kind::Widen(Operation::Add) => ("add", true),
            Kind::Widen(Operation::Subtract) => ("sub", false),
            Kind::Widen(Operation::Multiply) => ("mul", true),
            Kind::Idiom(Idiom::MultiplyAdd) => ("macc", true),
            _ => return None,
        };
        let (a, b) = (recipe.inputs[0], recipe.inputs[1]);
        let orders = [(a, b), (b, a)].into_iter().take(1 + usize::from(commutes));
        for (signed, (a, b)) in
            [true, false].into_iter().flat_map(|signed| orders.clone().map(move |order| (signed, order)))
        {
            let is_half = |id: RecipeId| matches!(self.plan[id].kind, Kind::Load { element, signed: found } if element.bytes * 16 == bits && found == signed);
            let (first_is_half, first_is_wide) =
                (is_half(a), !self.is_scalar(a) && matches!(stem, "add" | "sub") && is_half(b));
            let Some(second) = (first_is_half || first_is_wide).then(|| self.half_operand(b, signed)).flatten() else {
                continue;
            };
            let build = || {
                let ((form, second), unsigned) = (second?, if signed { "" } else { "u" });
                let first = self.half(a, signed).unwrap_or_else(|| self.vector(a))?;
                let to = if stem == "macc" {
                    self.vector(recipe.inputs[2]).and_then(|sum| self.copy(sum))?
                } else {
                    self.group(bits)?
                };
                let (first, second) = if stem == "macc" { (second, first) } else { (first, second) };
                self.emit(
                    bits / 2,
                    bits,
                    format!(
                        "vw{stem}{unsigned}.{}{form} {to}, {first}, {second}",
                        if first_is_half { 'v' } else { 'w' }
                    ),
                );
                Ok(to)
            };
            return Some({ build }());
        }
        None
    }

    pub(super) fn compute(&mut self, id: RecipeId) -> Result<Temp, Reason> {
        use Operation::*;
        let (recipe, bits) = (&self.plan[id], self.plan.bits);
        let (inputs, small, none) = (&recipe.inputs, -16..16, 0..0);
        let pick = |signed, yes, no| if signed { yes } else { no };
        // The mnemonic, the one to use with the inputs exchanged, and the constants that need no register.
        let (stem, reversed, immediates) = match recipe.kind {
            Kind::Widen(Add) => ("vadd", "vadd", small),
            Kind::Widen(Subtract) => ("vsub", "vrsub", none),
            Kind::Widen(Multiply) => ("vmul", "vmul", none),
            Kind::Widen(And) => ("vand", "vand", small),
            Kind::Widen(Or) => ("vor", "vor", small),
            Kind::Widen(Xor) => ("vxor", "vxor", small),
            Kind::Widen(ShiftLeft) => ("vsll", "", 0..32),
            Kind::Widen(ShiftRightSigned) => ("vsra", "", 0..32),
            Kind::Widen(ShiftRightUnsigned) => ("vsrl", "", 0..32),
            Kind::Widen(MinSigned) => ("vmin", "vmin", none),
            Kind::Widen(MaxSigned) => ("vmax", "vmax", none),
            Kind::Widen(MinUnsigned) => ("vminu", "vminu", none),
            Kind::Widen(MaxUnsigned) => ("vmaxu", "vmaxu", none),
            Kind::Widen(FloatAdd(_)) => ("vfadd", "vfadd", none),
            Kind::Widen(FloatSubtract(_)) => ("vfsub", "vfrsub", none),
            Kind::Widen(FloatMultiply(_)) => ("vfmul", "vfmul", none),
            Kind::Widen(FloatDivide(_)) => ("vfdiv", "vfrdiv", none),
            Kind::Widen(FloatMin(_)) => ("vfmin", "vfmin", none),
            Kind::Widen(FloatMax(_)) => ("vfmax", "vfmax", none),
            Kind::Widen(FloatNegate(_)) => ("vfneg.v", "", none),
            Kind::Widen(FloatAbsolute(_)) => ("vfabs.v", "", none),
            Kind::Widen(FloatSquareRoot(_)) => ("vfsqrt.v", "", none),
            Kind::Widen(FloatFromInteger(_, signed)) => (pick(signed, "vfcvt.f.x.v", "vfcvt.f.xu.v"), "", none),
            Kind::Widen(FloatToInteger(_, _, signed)) => {
                (pick(signed, "vfcvt.rtz.x.f.v", "vfcvt.rtz.xu.f.v"), "", none)
            }
            Kind::Idiom(Idiom::SaturatingAdd(signed)) => {
                (pick(signed, "vsadd", "vsaddu"), pick(signed, "vsadd", "vsaddu"), none)
            }
            Kind::Idiom(Idiom::SaturatingSubtract(signed)) => (pick(signed, "vssub", "vssubu"), "", none),
            Kind::Idiom(Idiom::MultiplyHigh(signed)) => {
                (pick(signed, "vmulh", "vmulhu"), pick(signed, "vmulh", "vmulhu"), none)
            }
            Kind::Idiom(idiom @ (Idiom::Average(signed) | Idiom::RoundingAverage(signed))) => {
                self.set_rounding(if idiom == Idiom::Average(signed) { ROUND_DOWN } else { ROUND_HALF_UP })?;
                (pick(signed, "vaadd", "vaaddu"), pick(signed, "vaadd", "vaaddu"), none)
            }
            Kind::Idiom(Idiom::FractionalMultiply(rounds)) => {
                self.set_rounding(if rounds { ROUND_HALF_UP } else { ROUND_DOWN })?;
                ("vsmul", "vsmul", none)
            }
            Kind::Widen(Select) => {
                let (other, (form, chosen), to) =
                    (self.vector(inputs[2])?, self.operand(inputs[1], false, small)?, self.group(bits)?);
                self.guard(Some(inputs[0]))?;
                self.emit(bits, bits, format!("vmerge.v{form}m {to}, {other}, {chosen}, v0"));
                return Ok(to);
            }
            Kind::Widen(FloatMultiplyAdd(_)) | Kind::Idiom(Idiom::MultiplyAdd) => {
                return self.multiply_add(recipe.kind != Kind::Idiom(Idiom::MultiplyAdd), inputs);
            }
            other => return Err(Reason::NoLaneOperation(other.noun())),
        };
        let (to, is_float) = (self.group(bits)?, stem.starts_with("vf"));
        let text = match inputs[..] {
            [a, b] => {
                let exchange = !reversed.is_empty()
                    && matches!(
                        (self.plan[a].kind, is_float),
                        (Kind::Uniform(_), false) | (Kind::UniformFloat(_), true)
                    );
                let (stem, a, b) = if exchange { (reversed, b, a) } else { (stem, a, b) };
                let (a, (form, b)) = (self.vector(a)?, self.operand(b, is_float, immediates)?);
                format!("{stem}.v{form} {to}, {a}, {b}")
            }
            _ => format!("{stem} {to}, {}", self.vector(inputs[0])?),
        };
        self.emit(bits, bits, text);
        Ok(to)
    }

    /// Negated inputs choose among the four fused forms.
    pub(super) fn multiply_add(&mut self, is_float: bool, inputs: &[RecipeId]) -> Result<Temp, Reason> {
        let stripped = |id: RecipeId| {
            if let Kind::Widen(Operation::FloatNegate(_)) = self.plan[id].kind {
                (self.plan[id].inputs[0], true)
            } else {
                (id, false)
            }
        };
        let [(mut a, minus_a), (mut b, minus_b), (c, minus_c)] =
            [0, 1, 2].map(|index| if is_float { stripped(inputs[index]) } else { (inputs[index], false) });
        if self.is_scalar(a) {
            (a, b) = (b, a);
        }
        let stem = if is_float {
            ["fmacc", "fmsac", "fnmsac", "fnmacc"][2 * usize::from(minus_a != minus_b) + usize::from(minus_c)]
        } else {
            "macc"
        };
        let (sum, a, (form, b), bits) =
            (self.vector(c)?, self.vector(a)?, self.operand(b, is_float, 0..0)?, self.plan.bits);
        let to = self.copy(sum)?;
        self.emit(bits, bits, format!("v{stem}.v{form} {to}, {b}, {a}"));
        Ok(to)
    }
}
