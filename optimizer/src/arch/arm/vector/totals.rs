//! Reductions.

use lathe_isa::Precision;

use super::*;
use crate::transform::vectorize::reduction::ordering;

impl Lowering<'_, '_, '_, '_> {
    /// A sum lives in one or two general registers. Any other total is a vector, which comes with its start.
    pub(super) fn start_total(&mut self, total: &Total) -> Result<[Temp; 2], Reason> {
        let of = &total.of;
        let is_float = self.analyses.env.convention.vector.contains(of.unit);
        if of.operation == Operation::Add && !is_float {
            let (low, high) =
                (self.code.variable(of.start), of.upper.map(|(unit, start)| (unit, self.code.variable(start))));
            self.code.results.extend([(of.unit, low)].into_iter().chain(high));
            return Ok([low, high.map_or(low, |(_, high)| high)]);
        }
        let start = if is_float { self.float_bits(of.start)? } else { self.code.scalar(of.start) };
        let constant = match of.operation {
            Operation::Add => return Ok([self.beforehand(|lowering| lowering.restart(start)); 2]),
            Operation::Xor | Operation::FloatAdd(_) => Some(0),
            _ => self.graph().as_constant(of.start),
        };
        let vector = self.splat(self.plan.bits, constant, |_| Ok(start))?;
        self.code.pinned.push(vector.name);
        Ok([vector, start])
    }

    pub(super) fn accumulate(&mut self, total: &Total, [low, high]: [Temp; 2]) -> Result<(), Reason> {
        for term in &total.terms {
            let (recipe, bits) = (&self.plan[term.value], self.plan[term.value].bits);
            let (kind, inputs) = match (total.of.operation, recipe.kind) {
                (Operation::FloatAdd(precision), Kind::Widen(Operation::FloatMultiply(_))) => {
                    let [a, b] = [0, 1].map(|index| Input::Recipe(recipe.inputs[index]));
                    (Operation::FloatMultiplyAdd(precision), vec![a, b, Input::Vector(low)])
                }
                (Operation::Add, Kind::Idiom(Idiom::AbsoluteDifference(signed)))
                    if low == high && term.factor.is_none() && !term.signed =>
                {
                    let operands = self.sum_operands([low, high], &recipe.inputs)?;
                    let form = masked(self.confine(term.mask)?, forms::sum_distances(operands, bits, signed));
                    self.emit(form);
                    continue;
                }
                (Operation::Add, _) => {
                    let operands = self
                        .sum_operands([low, high], &[term.value].into_iter().chain(term.factor).collect::<Vec<_>>())?;
                    let form = forms::sum_lanes(operands, bits, term.factor.is_some(), low != high, term.signed);
                    let form = masked(self.confine(term.mask)?, form);
                    self.emit(form);
                    continue;
                }
                (operation, _) => {
                    (ordering(operation, term.signed), vec![Input::Vector(low), Input::Recipe(term.value)])
                }
            };
            self.perform(Task { kind: Kind::Widen(kind), inputs: &inputs, to: Some(low), bits, guard: Guard::Always })?;
        }
        Ok(())
    }

    fn sum_operands(&mut self, [low, high]: [Temp; 2], inputs: &[RecipeId]) -> Result<String, Reason> {
        let first = if low == high { format!("{low}") } else { format!("{low}, {high}") };
        inputs.iter().try_fold(first, |operands, &input| Ok(format!("{operands}, {}", self.vector(input)?)))
    }

    pub(super) fn extreme_lane(&mut self, total: &Total, vector: Temp, result: Temp) {
        use Operation::{MaxSigned, MinSigned, MinUnsigned};
        let (bits, signed) = (self.plan.bits, total.terms[0].signed);
        let fold = ordering(total.of.operation, signed);
        let (is_least, is_signed_order) =
            (matches!(fold, MinSigned | MinUnsigned), matches!(fold, MinSigned | MaxSigned));
        self.emit(doing(VectorWork::Copy, forms::first_lane(result, vector, bits, is_signed_order)));
        self.emit(doing(VectorWork::Reduction, forms::extreme_lane(result, vector, bits, is_least, is_signed_order)));
        // Lanes that are signed numbers may be ordered as unsigned ones, and are extended again after.
        if bits < 32 && signed && !is_signed_order {
            self.emit(forms::extend(result, result, bits, true));
        }
    }

    pub(super) fn finish_total(&mut self, total: &Total, [low, start]: [Temp; 2]) -> Result<(), Reason> {
        use Operation::*;
        let (env, bits, of, signed) = (self.analyses.env, self.plan.bits, &total.of, total.terms[0].signed);
        let result = if of.operation == Add { low } else { self.code.result(env, of.unit) };
        let [a, b, c, d] = [1, 2, 3, 4].map(|part| low.part(part));
        match ordering(of.operation, signed) {
            Add => {}
            fold @ (FloatAdd(Precision::Single) | FloatMin(Precision::Single) | FloatMax(Precision::Single)) => {
                self.emit(forms::fold_floats(a, a, b, fold));
                self.emit(forms::fold_floats(c, c, d, fold));
                if matches!(fold, FloatAdd(_)) && !self.is_zero(of.start) {
                    self.emit(forms::transfer(b, start));
                    self.emit(forms::fold_floats(c, c, b, fold));
                }
                self.emit(forms::fold_floats(result, a, c, fold));
                return Ok(());
            }
            FloatAdd(_) | FloatMin(_) | FloatMax(_) => {
                return Err(Reason::NoLaneOperation("a reduction of half floats"));
            }
            fold @ (And | Or | Xor) => {
                self.emit(forms::transfer(result, a));
                for lane in [b, c, d] {
                    let part = self.code.scratch();
                    self.emit(forms::transfer(part, lane));
                    self.emit(forms::compute(result, result, part, fold));
                }
                [16, 8]
                    .into_iter()
                    .filter(|&half| half >= bits)
                    .for_each(|half| self.emit(forms::fold_halves(result, half, fold)));
                if bits < 32 {
                    self.emit(forms::extend(result, result, bits, signed));
                }
                if fold == Xor {
                    self.emit(forms::compute(result, result, start, fold));
                }
            }
            _ => {
                self.extreme_lane(total, low, result);
                return Ok(());
            }
        }
        if of.bits < 32 && of.is_extended {
            self.emit(forms::extend(result, result, of.bits, of.signed));
        }
        if of.operation == Add && env.convention.vector.contains(of.unit) {
            let home = self.code.result(env, of.unit);
            self.emit(forms::transfer(home, result));
        }
        Ok(())
    }
}
