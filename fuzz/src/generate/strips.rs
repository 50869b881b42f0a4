//! RISC-V loops that step by `vl`, as compilers write them, and now and then in a way that depends on what it is.

use super::function;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

/// The groups that carry a total and an invariant. Those of a trip's values come before.
const TOTAL: i64 = 10;
const INVARIANT: i64 = 12;

struct Writer<'d> {
    dice: &'d Dice,
    /// SEW over LMUL.
    ratio: i64,
    bits: i64,
    /// Groups of two registers, each with the width of its elements.
    values: Vec<(i64, i64)>,
    text: String,
}

impl Writer<'_> {
    fn kind(&self, bits: i64) -> String {
        let grouping =
            if bits < self.ratio { format!("mf{}", self.ratio / bits) } else { format!("m{}", bits / self.ratio) };
        format!("e{bits}, {grouping}, tu, mu")
    }

    /// Writes an instruction that runs at one width.
    fn write(&mut self, bits: i64, form: &str) {
        if std::mem::replace(&mut self.bits, bits) != bits {
            self.text += &format!("vsetvli zero, {}, {};", self.dice.word("zero zero t0"), self.kind(bits));
        }
        self.text += &format!("{form};");
    }

    /// The same for one with a result, `#`. It takes the oldest group, which is none of the last two values'.
    fn define(&mut self, [bits, result_bits]: [i64; 2], form: &str) -> i64 {
        let register = if self.values.len() < 4 { 2 + 2 * self.values.len() as i64 } else { self.values.remove(0).0 };
        self.write(bits, &form.replace('#', &format!("v{register}")));
        self.values.push((register, result_bits));
        register
    }

    /// Works on the latest value.
    fn work(&mut self, total_bits: i64) {
        let (dice, (a, bits)) = (self.dice, self.values[self.values.len() - 1]);
        let alike = self.values.iter().rev().take(3).filter(|it| it.1 == bits && dice.chance(50)).map(|it| it.0).last();
        let b = alike.unwrap_or(if bits == total_bits { INVARIANT } else { a });
        let (same, may_widen) = ([bits; 2], bits < 2 * self.ratio && bits < 64);
        let (widths, form) = match dice.roll(0..=12) {
            0..=3 => (same, format!("v{}.vv #, v{a}, v{b}", dice.word("add sub mul xor min maxu sra sadd mulh"))),
            4 => (same, format!("v{}.vx #, v{a}, {}", dice.word("add mul rsub"), dice.word("a4 a4 a4 a4 t0"))),
            5 => (same, format!("vmv.v.v #, v{a}; v{}.vv #, v{b}, v{a}", dice.word("macc madd nmsub"))),
            6 => (same, format!("vmslt.vv v0, v{a}, v{b}; vmerge.vim #, v{a}, 5, v0")),
            7 => (same, format!("vmsgt.vi v1, v{a}, 0; vmnot.m v0, v1; vmv.v.v #, v{b}; vsub.vv #, v{a}, #, v0.t")),
            8 | 9 if may_widen => ([bits, 2 * bits], format!("vw{}.vv #, v{a}, v{b}", dice.word("mul addu"))),
            10 | 11 if bits > 8 => ([bits / 2; 2], format!("vnsra.wi #, v{a}, 3")),
            12 if dice.chance(30) => (same, dice.pick(&["vid.v #".into(), format!("vslide1up.vx #, v{a}, a4")])),
            _ if may_widen => ([2 * bits; 2], format!("vsext.vf2 #, v{a}")),
            _ => (same, format!("vadd.vi #, v{a}, -3")),
        };
        self.define(widths, &form);
    }
}

pub fn generate(dice: &Dice, number: usize) -> Case {
    let ratio = dice.pick(&[16, 32, 32]);
    let (loaded, total_bits) = (dice.pick(&[8, 16, 32]), ratio * dice.pick(&[1, 1, 2]));
    let mut writer = Writer { dice, ratio, bits: loaded, values: Vec::new(), text: String::new() };
    let (whole, first) = (format!("vsetvli t0, zero, {}", writer.kind(total_bits)), writer.kind(loaded));
    let a = writer.define([loaded; 2], &format!("vle{loaded}.v #, (a1)"));
    let second = dice.pick(&["a2", "a2", "a0", ""]);
    if !second.is_empty() {
        writer.define([loaded; 2], &format!("vle{loaded}.v #, ({second}); vadd.vv #, #, v{a}"));
    }
    (0..dice.roll(0..=3)).for_each(|_| writer.work(total_bits));
    let (last, stored) = writer.values[writer.values.len() - 1];
    let gathers = match total_bits / stored {
        1 if dice.chance(20) => format!("vmacc.vv v{TOTAL}, v{last}, v{last}"),
        1 => format!("v{}.vv v{TOTAL}, v{TOTAL}, v{last}", dice.word("add add sub xor max minu or mul")),
        2 => dice
            .pick(&[format!("vwadd.wv v{TOTAL}, v{TOTAL}, v{last}"), format!("vwmacc.vv v{TOTAL}, v{last}, v{last}")]),
        _ => String::new(),
    };
    if !gathers.is_empty() && dice.chance(60) {
        writer.write(stored, &gathers);
    }
    let store = dice.maybe(70, format!("vse{stored}.v v{last}, (a0);"));
    let step = |pointer: &str, bits: i64| format!("slli t1, t0, {}; add {pointer}, {pointer}, t1;", (bits / 8).ilog2());
    let steps =
        [step("a0", if second == "a0" { stored.max(loaded) } else { stored }), step("a1", loaded), step("a2", loaded)];
    // The last trip's lanes may be read too.
    let lanes = dice.maybe(30, format!("vsetivli zero, 8, e8, m1, ta, ma; vse8.v v{last}, (a5);"));
    let body = format!(
        "{whole}; vid.v v{INVARIANT}; vmv.v.x v{TOTAL}, a4; vmv.v.i v{last}, 0; li a6, 0; blez a3, @done;
         @top:; vsetvli t0, a3, {first}; {} {store} sub a3, a3, t0; {} {} bnez a3, @top;
         @done:; {lanes} {whole}; vredxor.vs v2, v{TOTAL}, v{INVARIANT}; vmv.x.s a0, v2; add a0, a0, a6; ret",
        writer.text,
        steps.concat(),
        dice.maybe(10, dice.pick(&["addi a6, a6, 1;", "add a6, a6, t0;"])),
    );
    Case::new(number, function(&Case::name(number), true, &body), [Buffer::of_integers(8, 8, 16); 3])
}
