//! Reductions.

use super::*;

impl Lowering<'_, '_, '_, '_> {
    /// The width of the element that holds a total.
    pub(super) fn total_width(&self, total: &Total) -> u8 {
        if total.of.operation == Operation::Add {
            total.of.bits.next_power_of_two().max(self.plan.bits)
        } else {
            self.plan.bits
        }
    }

    pub(super) fn start_total(&mut self, total: &Total) -> Temp {
        let (register, of) = (self.code.vector(), &total.of);
        let is_zero = self.analyses.values.graph.as_constant(of.start) == Some(0) || of.upper.is_some();
        let (prefix, letter, start) = match self.analyses.env.convention.vector.contains(of.unit) {
            true => ("f", 'f', format!("{}", self.code.float(of.start))),
            false if is_zero => ("", 'x', "zero".into()),
            false => ("", 'x', format!("{}", self.code.scalar(of.start))),
        };
        self.configure_setup(format!("vsetivli zero, 1, e{}, m1, ta, ma", self.total_width(total)));
        append!(self.code.setup, 1, "v{prefix}mv.s.{letter} {register}, {start}");
        register
    }

    pub(super) fn accumulate(&mut self, total: &Total, register: Temp) -> Result<(), Reason> {
        let wide = self.total_width(total);
        for term in &total.terms {
            let (mut bits, unsigned) = (self.plan.bits, if term.signed { "" } else { "u" });
            let mut vector = self.vector(term.value)?;
            if let Some(factor) = term.factor {
                let (form, factor) = self.operand(factor, false, 0..0)?;
                let (narrow, widens) = (bits, bits < wide);
                bits <<= u8::from(widens);
                let product = self.group(bits)?;
                self.emit(
                    narrow,
                    bits,
                    if widens {
                        format!("vwmul{unsigned}.v{form} {product}, {vector}, {factor}")
                    } else {
                        format!("vmul.v{form} {product}, {vector}, {factor}")
                    },
                );
                vector = product;
            }
            vector = self.extended(vector, bits, wide / 2, term.signed)?;
            bits = bits.max(wide / 2);
            let stem = match total.of.operation {
                Operation::Add if bits < wide => format!("vwredsum{unsigned}"),
                Operation::Add => "vredsum".into(),
                Operation::And => "vredand".into(),
                Operation::Or => "vredor".into(),
                Operation::Xor => "vredxor".into(),
                Operation::MinSigned => format!("vredmin{unsigned}"),
                Operation::MaxSigned => format!("vredmax{unsigned}"),
                Operation::MinUnsigned => "vredminu".into(),
                Operation::MaxUnsigned => "vredmaxu".into(),
                Operation::FloatMin(_) => "vfredmin".into(),
                Operation::FloatMax(_) => "vfredmax".into(),
                _ => format!("vfred{}sum", if self.analyses.env.options.fast_math { 'u' } else { 'o' }),
            };
            let (guard, cost) = (self.guard(term.mask)?, REDUCTION_LATENCY + REDUCTION * self.size(bits));
            self.emit(bits, bits, format!("{stem}.vs {register}, {vector}, {register}{guard}"));
            self.code.main.last_mut().into_iter().for_each(|line| line.cost = cost);
        }
        Ok(())
    }

    pub(super) fn finish_total(&mut self, total: &Total, register: Temp) -> Result<(), Reason> {
        let (env, of, wide) = (self.analyses.env, &total.of, self.total_width(total));
        let (result, word) = (self.code.result(of.unit, env.convention.vector), env.word_bits);
        if self.width.replace(wide) != Some(wide) {
            append!(self.code.main, 1, "vsetivli zero, 1, e{wide}, m1, ta, ma");
        }
        if env.convention.vector.contains(of.unit) {
            append!(self.code.main, 4, "vfmv.f.s {result}, {register}");
            return Ok(());
        }
        append!(self.code.main, 4, "vmv.x.s {result}, {register}");
        if let Some((unit, start)) = of.upper {
            let (upper, amount) = (self.code.result(unit, env.convention.vector), self.code.scratch());
            append!(self.code.main, 1, "li {amount}, 32");
            append!(self.code.main, 1, "vsetivli zero, 1, e64, m1, ta, ma");
            append!(self.code.main, 2, "vsrl.vx {register}, {register}, {amount}");
            append!(self.code.main, 4, "vmv.x.s {upper}, {register}");
            if [of.start, start].iter().any(|&start| self.analyses.values.graph.as_constant(start) != Some(0)) {
                let (low, high) = (self.code.scalar(of.start), self.code.scalar(start));
                append!(self.code.main, 1, "add {result}, {result}, {low}");
                append!(self.code.main, 1, "sltu {amount}, {result}, {low}");
                append!(self.code.main, 1, "add {upper}, {upper}, {high}");
                append!(self.code.main, 1, "add {upper}, {upper}, {amount}");
            }
            return Ok(());
        }
        // The move extends the sign of the element.
        let is_lane_wide = of.operation != Operation::Add && wide < of.bits;
        let (bits, signed) = if is_lane_wide { (wide, total.terms[0].signed) } else { (of.bits, of.signed) };
        // A lane's sign must not spread past the top of an unsigned total.
        let (bits, signed) = if signed && !of.signed && of.is_extended { (of.bits, false) } else { (bits, signed) };
        if bits < word && (of.is_extended || is_lane_wide) && (bits, signed) != (wide, true) {
            append!(self.code.main, 1, "slli {result}, {result}, {}", word - bits);
            append!(self.code.main, 1, "sr{}i {result}, {result}, {}", if signed { 'a' } else { 'l' }, word - bits);
        }
        Ok(())
    }
}
