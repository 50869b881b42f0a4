//! Reductions.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// The width of the lanes that hold a total.
    pub(super) fn total_width(&self, total: &Total) -> u8 {
        if total.of.operation == Operation::Add && total.of.bits > self.plan.bits {
            total.of.bits.next_power_of_two().max(32)
        } else {
            self.plan.bits
        }
    }

    /// Totals that a repeated start would change begin at zero, and take their start at the end.
    pub(super) fn starts_at_zero(total: &Total) -> bool {
        matches!(total.of.operation, Operation::Add | Operation::Xor | Operation::FloatAdd(_))
    }

    pub(super) fn start_total(&mut self, total: &Total) -> Result<Temp, Reason> {
        if Self::starts_at_zero(total) {
            return Ok(self.prepare("vspltisb", &[], ",0"));
        }
        let is_float = self.analyses.env.convention.vector.contains(total.of.unit);
        let start =
            if is_float { self.splat_float(total.of.start) } else { self.splat(total.of.start, self.plan.bits) };
        let to = self.prepare("vor", &[start, start], "");
        shape(&mut self.code.setup, Form::Copy);
        Ok(to)
    }

    /// A mask of the tail's first `left` lanes.
    pub(super) fn lanes_below(&mut self, left: Temp) -> Result<Temp, Reason> {
        let (bits, zero) = (self.plan.bits, self.analyses.values.graph.constant(0));
        let (indices, limit) = (self.ramp(zero, 1)?, self.code.vector());
        self.code.main.append(&mut splat_lines(limit, left, bits));
        Ok(self.emit(&format!("vcmpgtu{}", letter(bits)), &[limit, indices]))
    }

    pub(super) fn accumulate(&mut self, total: &Total, sum: Temp) -> Result<(), Reason> {
        let (bits, wide) = (self.plan.bits, self.total_width(total));
        for term in &total.terms {
            let fold =
                folding(total.of.operation, wide, term.signed).ok_or(Reason::NoLaneOperation("this reduction"))?;
            let inside =
                self.tail.filter(|_| !self.plan.zeros_are_idle).map(|left| self.lanes_below(left)).transpose()?;
            if let (Operation::FloatAdd(_), Kind::Widen(Operation::FloatMultiply(_)), None) =
                (total.of.operation, self.plan[term.value].kind, inside)
            {
                let factors =
                    [self.vector(self.plan[term.value].inputs[0])?, self.vector(self.plan[term.value].inputs[1])?];
                self.code.main.push(instruction(&fold.replace("add", "madda"), sum, &factors, ""));
                continue;
            }
            let (mut value, factor) =
                (self.vector(term.value)?, term.factor.map(|factor| self.vector(factor)).transpose()?);
            if let Some(mask) = term.mask {
                let mask = self.vector(mask)?;
                value = self.emit("vand", &[value, mask]);
            }
            if let Some(inside) = inside {
                value = if Self::starts_at_zero(total) {
                    self.emit("vand", &[value, inside])
                } else {
                    self.emit("vsel", &[sum, value, inside])
                };
            }
            let parts = match (bits, factor) {
                _ if bits == wide => vec![value],
                (32, Some(factor)) => ['e', 'o']
                    .map(|parity| self.emit(&format!("vmul{parity}{}w", sign(term.signed)), &[value, factor]))
                    .into(),
                (32, None) => ['h', 'l'].map(|half| self.widened(value, 32, term.signed, half)).into(),
                _ => {
                    let (factor, kind) = (
                        factor.unwrap_or_else(|| self.constant(1, bits)),
                        if bits == 8 && term.signed { 'm' } else { sign(term.signed) },
                    );
                    self.code.main.push(instruction(
                        &format!("vmsum{kind}{}m", letter(bits)),
                        sum,
                        &[value, factor, sum],
                        "",
                    ));
                    continue;
                }
            };
            parts.into_iter().for_each(|part| self.code.main.push(instruction(&fold, sum, &[sum, part], "")));
        }
        Ok(())
    }

    pub(super) fn finish_total(&mut self, total: &Total, mut vector: Temp) -> Result<(), Reason> {
        let (of, wide, signed) = (&total.of, self.total_width(total), total.terms[0].signed);
        let fold = folding(of.operation, wide, signed).ok_or(Reason::NoLaneOperation("this reduction"))?;
        let result = self.code.result(of.unit, self.analyses.env.convention.vector);
        for bytes in [8, 4, 2, 1].into_iter().filter(|bytes| bytes * 8 >= wide) {
            let turned = self.code.vector();
            self.code.main.push(instruction("vsldoi", turned, &[vector, vector], &format!(",{bytes}")));
            vector = self.emit(&fold, &[vector, turned]);
        }
        let whole = vector.part(VSX);
        if self.analyses.env.convention.vector.contains(of.unit) {
            if wide == 32 {
                append!(self.code.main, 1, "xscvspdpn {whole},{whole}");
            }
            let (result, start) = (result.part(VSX), self.code.float(of.start).part(VSX));
            match of.operation {
                Operation::FloatAdd(precision) => append!(
                    self.code.main,
                    1,
                    "xsadd{}p {result},{whole},{start}",
                    if precision == Precision::Single { 's' } else { 'd' }
                ),
                _ => append!(self.code.main, 1, "xxlor {result},{whole},{whole}"),
            }
            return Ok(());
        }
        let extend = |code: &mut Code, bits: u8, signed| match bits {
            64 => {}
            8 | 16 | 32 if signed => append!(code.main, 1, "exts{} {result},{result}", letter(bits)),
            _ if !signed => append!(code.main, 1, "clrldi {result},{result},{}", 64 - bits),
            _ => {
                append!(code.main, 1, "sldi {result},{result},{}", 64 - bits);
                append!(code.main, 1, "sradi {result},{result},{}", 64 - bits);
            }
        };
        append!(self.code.main, 1, "mfvsrd {result},{whole}");
        if wide < of.bits {
            extend(self.code, wide, signed);
        }
        if Self::starts_at_zero(total) && self.analyses.values.graph.as_constant(of.start) != Some(0) {
            let start = self.code.scalar(of.start);
            append!(
                self.code.main,
                1,
                "{} {result},{result},{start}",
                if of.operation == Operation::Add { "add" } else { "xor" }
            );
        }
        if of.is_extended && (wide >= of.bits || Self::starts_at_zero(total) || signed && !of.signed) {
            extend(self.code, of.bits, of.signed);
        }
        Ok(())
    }
}
