//! Reductions.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// A sum lives in one or two general registers, and any other total in a vector.
    pub(super) fn start_total(&mut self, total: &Total) -> [Temp; 2] {
        let of = &total.of;
        match of.operation {
            Operation::Add if self.analyses.env.convention.vector.contains(of.unit) => {
                let (sum, start) = (self.code.restricted(None, even()), self.float_bits(of.start));
                append!(self.code.setup, 1, "mov {sum}, {start}");
                [sum; 2]
            }
            Operation::Add => {
                let low = self.code.restricted(Some(of.start), even());
                let high = of.upper.map(|(unit, start)| (unit, self.code.restricted(Some(start), !even() - LR)));
                self.code.results.extend([(of.unit, low)].into_iter().chain(high));
                [low, high.map_or(low, |(_, high)| high)]
            }
            Operation::Xor | Operation::FloatAdd(_) => {
                let start =
                    if of.operation == Operation::Xor { self.code.scalar(of.start) } else { self.float_bits(of.start) };
                [self.splat(Some(0), |_| None), start]
            }
            operation => {
                let is_float = matches!(operation, Operation::FloatMin(_) | Operation::FloatMax(_));
                let start = if is_float { self.float_bits(of.start) } else { self.code.scalar(of.start) };
                [self.splat(self.analyses.values.graph.as_constant(of.start), |_| Some(start)), start]
            }
        }
    }

    pub(super) fn fold_mnemonic(&self, total: &Total) -> String {
        let (bits, signed) = (self.bits, total.terms[0].signed);
        match total.of.operation {
            Operation::And => "vand".into(),
            Operation::Or => "vorr".into(),
            Operation::Xor => "veor".into(),
            Operation::FloatAdd(_) => format!("vadd.f{bits}"),
            Operation::FloatMin(_) => format!("vminnm.f{bits}"),
            Operation::FloatMax(_) => format!("vmaxnm.f{bits}"),
            operation @ (Operation::MinSigned | Operation::MinUnsigned) => {
                format!("vmin.{}{bits}", sign(signed && operation == Operation::MinSigned))
            }
            operation => format!("vmax.{}{bits}", sign(signed && operation == Operation::MaxSigned)),
        }
    }

    pub(super) fn accumulate(&mut self, total: &Total, [low, high]: [Temp; 2]) -> Result<(), Reason> {
        let bits = self.bits;
        for term in &total.terms {
            let recipe = &self.plan[term.value];
            let fused = match (total.of.operation, recipe.kind) {
                (Operation::FloatAdd(_), Kind::Widen(Operation::FloatMultiply(_))) => Some(("vfma", 'f')),
                (Operation::Add, Kind::Idiom(Idiom::AbsoluteDifference(signed)))
                    if low == high && term.factor.is_none() && !term.signed =>
                {
                    Some(("vabav", sign(signed)))
                }
                _ => None,
            };
            let inputs = if fused.is_some() {
                recipe.inputs.clone()
            } else {
                [term.value].into_iter().chain(term.factor).collect()
            };
            let operands: String = inputs
                .into_iter()
                .map(|input| self.vector(input).map(|vector| format!(", {vector}")))
                .collect::<Result<_, _>>()?;
            let (then, letter) = (self.guard(term.mask)?, sign(term.signed));
            match (fused, low == high, term.factor) {
                (Some((stem, letter)), ..) => {
                    append!(self.code.main, VECTOR, "{stem}{then}.{letter}{bits} {low}{operands}")
                }
                _ if total.of.operation != Operation::Add => {
                    append!(self.code.main, VECTOR, "{} {low}, {low}{operands}", self.fold_mnemonic(total))
                }
                (_, is_short, factor) => {
                    let (stem, upper) = (sum_stem(factor.is_some(), !is_short), format!(", {high}"));
                    append!(
                        self.code.main,
                        VECTOR,
                        "{stem}{then}.{letter}{bits} {low}{}{operands}",
                        if is_short { "" } else { &upper }
                    )
                }
            }
        }
        Ok(())
    }

    pub(super) fn finish_total(&mut self, total: &Total, [low, other]: [Temp; 2]) -> Result<(), Reason> {
        let (env, bits, of) = (self.analyses.env, self.bits, &total.of);
        let result =
            if of.operation == Operation::Add { low } else { self.code.result(of.unit, env.convention.vector) };
        let fold = self.fold_mnemonic(total);
        let main = &mut self.code.main;
        match of.operation {
            Operation::Add => {}
            Operation::FloatAdd(Precision::Single)
            | Operation::FloatMin(Precision::Single)
            | Operation::FloatMax(Precision::Single) => {
                let [a, b, c, d] = [1, 2, 3, 4].map(|part| low.part(part));
                append!(main, 1, "{fold} {a}, {a}, {b}");
                append!(main, 1, "{fold} {c}, {c}, {d}");
                if matches!(of.operation, Operation::FloatAdd(_))
                    && self.analyses.values.graph.as_constant(of.start) != Some(0)
                {
                    append!(main, 1, "vmov {b}, {other}");
                    append!(main, 1, "{fold} {c}, {c}, {b}");
                }
                append!(main, 2, "{fold} {result}, {a}, {c}");
                return Ok(());
            }
            Operation::And | Operation::Or | Operation::Xor => {
                let (stem, part) = (&fold[1..], self.code.scratch());
                let main = &mut self.code.main;
                append!(main, 1, "vmov {result}, {}", low.part(1));
                for lane in 2..=4 {
                    append!(main, 1, "vmov {part}, {}", low.part(lane));
                    append!(main, 1, "{stem} {result}, {result}, {part}");
                }
                [16, 8]
                    .into_iter()
                    .filter(|&half| half >= bits)
                    .for_each(|half| append!(main, 1, "{stem} {result}, {result}, {result}, lsr #{half}"));
                if bits < 32 {
                    append!(main, 1, "{}bfx {result}, {result}, #0, #{bits}", sign(total.terms[0].signed));
                }
                if of.operation == Operation::Xor {
                    append!(main, 1, "eor {result}, {result}, {other}");
                }
            }
            Operation::FloatAdd(_) | Operation::FloatMin(_) | Operation::FloatMax(_) => {
                return Err(Reason::NoLaneOperation("a reduction of half floats"));
            }
            operation => {
                // Lanes that are signed numbers may be ordered as unsigned ones, and are extended again after.
                let kind = if bits < 32 { format!("{}{bits}", &fold[5..6]) } else { "32".into() };
                append!(main, 1, "vmov.{kind} {result}, {low}[0]");
                append!(main, 4, "{} {result}, {low}", fold.replace('.', "v."));
                if bits < 32
                    && total.terms[0].signed
                    && matches!(operation, Operation::MinUnsigned | Operation::MaxUnsigned)
                {
                    append!(main, 1, "sbfx {result}, {result}, #0, #{bits}");
                }
                return Ok(());
            }
        }
        if of.bits < 32 && of.is_extended {
            append!(self.code.main, 1, "{}bfx {result}, {result}, #0, #{}", sign(of.signed), of.bits);
        }
        if of.operation == Operation::Add && env.convention.vector.contains(of.unit) {
            let home = self.code.result(of.unit, env.convention.vector);
            append!(self.code.main, 1, "vmov {home}, {result}");
        }
        Ok(())
    }
}
