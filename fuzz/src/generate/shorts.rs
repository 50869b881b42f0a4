//! RISC-V loops of vectors with a small constant length, and scalar loops that only carry such a length.
//!
//! A register is read at the width at which it was written. Tails are read only in functions that keep them all.

use lathe_driver::Target;

use super::function;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

/// The register that carries a total, and one that the loop only reads.
const TOTAL: i64 = 14;
const INVARIANT: i64 = 15;

struct Writer<'d> {
    dice: &'d Dice,
    length: i64,
    /// The width of an element that fills one register, at the ratio in force.
    widest: i64,
    policies: &'static str,
    bits: i64,
    /// Registers, each with the width of its elements.
    values: Vec<(i64, i64)>,
    text: String,
}

impl Writer<'_> {
    fn configure(&mut self, bits: i64) {
        if std::mem::replace(&mut self.bits, bits) != bits {
            let grouping = ["m1", "mf2", "mf4", "mf8"][(self.widest / bits).ilog2() as usize];
            let start = if self.text.is_empty() || self.dice.chance(20) {
                format!("vsetivli zero, {}", self.length)
            } else {
                "vsetvli zero, zero".into()
            };
            self.text += &format!("{start}, e{bits}, {grouping}, {};", self.policies);
        }
    }

    /// Writes an instruction that runs at one width, and whose result, `#`, has another.
    fn define(&mut self, bits: i64, result_bits: i64, form: &str) -> i64 {
        let last = self.values.last().map_or(0, |it| it.0);
        let register = if last == TOTAL - 1 { INVARIANT + 1 } else { last + 1 };
        self.configure(bits);
        self.text += &(form.replace('#', &format!("v{register}")) + ";");
        self.values.push((register, result_bits));
        register
    }

    /// One of the loop's values of this width, which is loaded if need be.
    fn value(&mut self, bits: i64) -> i64 {
        let dice = self.dice;
        if let Some(&(register, _)) = self.values.iter().rfind(|it| it.1 == bits && dice.chance(70)) {
            return register;
        }
        let (base, letter) = (dice.word("a1 a2"), ["b", "h", "w", "w"][(bits / 8).ilog2() as usize]);
        let form = match dice.roll(0..=7) {
            0 => format!("vlse{bits}.v #, ({base}), {}", dice.word("zero zero t2")),
            1 | 2 => format!("l{letter} t0, 0(a1); vmv.v.x #, t0; l{letter} t0, 8(a2); vslide1down.vx #, #, t0"),
            _ => format!("vle{bits}.v #, ({base})"),
        };
        self.define(bits, bits, &form)
    }

    fn work(&mut self, bits: i64, invariant_bits: i64) {
        let (dice, a) = (self.dice, self.value(bits));
        let b = if bits == invariant_bits && dice.chance(20) { INVARIANT } else { self.value(bits) };
        let (form, second) = if dice.chance(70) { ('v', format!("v{b}")) } else { ('x', "a4".into()) };
        let (small, index, wide) = (dice.roll(0..=15), dice.roll(0..=self.length - 1), 2 * bits);
        let (bits, result_bits, form) = match dice.roll(if wide <= self.widest { 0..=13 } else { 0..=7 }) {
            0 | 1 => {
                let stem = dice.word("add add sub mul mul and or xor min max minu maxu sll srl sra");
                (bits, bits, format!("v{stem}.v{form} #, v{a}, {second}"))
            }
            2 => (bits, bits, format!("v{}.vi #, v{a}, {}", dice.word("add rsub and xor"), small - 8)),
            3 => (bits, bits, format!("v{}.vi #, v{a}, {}", dice.word("sll srl sra"), 2 * small + 1)),
            4 => (
                bits,
                bits,
                format!("vmv1r.v #, v{a}; v{}.v{form} #, {second}, v{b}", dice.word("macc nmsac madd nmsub")),
            ),
            5 => (bits, bits, format!("{} #, v{a}", dice.word("vneg.v vnot.v vmv.v.v"))),
            6 => {
                let stem = dice.word("sum sum and or xor min max");
                let forms = [
                    format!("vrgather.vi #, v{a}, {index}"),
                    format!("vslide1up.vx #, v{a}, a4"),
                    format!("vid.v #; vadd.vv #, #, v{a}"),
                    format!("vslidedown.vi #, v{a}, {index}; vmv.x.s t0, #; add a6, a6, t0; vmv.v.i #, -3"),
                    format!("vmv.s.x #, a4; vred{stem}.vs #, v{a}, #; vmv.x.s t0, #; vmv.v.x #, t0"),
                ];
                (bits, bits, dice.pick(&forms))
            }
            7 if bits > 8 => (bits / 2, bits / 2, format!("vncvt.x.x.w #, v{a}")),
            7 => (bits, bits, format!("vrsub.vx #, v{a}, a4")),
            8 | 9 => {
                let stem = dice.word("mul mul mulu mulsu add addu sub subu");
                (bits, wide, format!("vw{stem}.v{form} #, v{a}, {second}"))
            }
            10 => {
                let (old, stem) = (self.value(wide), dice.word("add addu sub subu"));
                let forms = [
                    format!("vw{stem}.w{form} #, v{old}, {second}"),
                    format!("vmv1r.v #, v{old}; vwmacc{}.v{form} #, {second}, v{a}", dice.pick(&["", "u", "su"])),
                ];
                (bits, wide, dice.pick(&forms))
            }
            11 => {
                let ratio = if 4 * bits <= self.widest && dice.chance(40) { 4 } else { 2 };
                (ratio * bits, ratio * bits, format!("v{}ext.vf{ratio} #, v{a}", dice.word("s z")))
            }
            12 => (bits, wide, format!("vwcvt{}.x.x.v #, v{a}", dice.maybe(50, "u"))),
            _ => {
                let (old, amount) = (self.value(wide), dice.pick(&[('i', small.to_string()), (form, second)]));
                (bits, bits, format!("vn{}.w{} #, v{old}, {}", dice.word("sra srl"), amount.0, amount.1))
            }
        };
        self.define(bits, result_bits, &form);
    }
}

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let length = dice.pick(&[1, 2, 2, 2, 2, 3, 4]);
    let widest = if length <= 2 && dice.chance(if target == Target::Rv64gcv { 60 } else { 10 }) { 64 } else { 32 };
    let (policies, width) = (dice.pick(&["ta, ma", "ta, ma", "tu, mu"]), || dice.pick(&[8, 16, 16, 32, widest]));
    let mut writer = Writer { dice, length, widest, policies, bits: 0, values: Vec::new(), text: String::new() };
    let (total_bits, mut bits) = (width(), width());
    writer.configure(total_bits);
    writer.text +=
        &format!("vle{total_bits}.v v{TOTAL}, (a1); vle{total_bits}.v v{INVARIANT}, (a2); blez a3, @done; @top:;");
    let step;
    if dice.chance(25) {
        let skip = dice.maybe(60, "blt t0, a4, @skip;");
        step = dice.pick(&[4, 4, 12, 20]);
        writer.text += &format!("lw t0, 0(a1); add a6, a6, t0; {skip} xor t0, t0, a4; sw t0, 0(a0); @skip:;");
    } else {
        step = (length * bits / 8).max(if dice.chance(70) { 1 } else { 8 });
        writer.bits = 0;
        for _ in 0..dice.roll(1..=4) {
            writer.work(bits, total_bits);
            bits = writer.values[writer.values.len() - 1].1;
        }
        let (last, has_total) = (writer.value(bits), dice.chance(60));
        if has_total {
            let (term, stem) = (writer.value(total_bits), dice.word("add add add xor max minu mul"));
            writer.configure(total_bits);
            writer.text += &match dice.chance(30) {
                true => format!("vmv1r.v v31, v{TOTAL}; v{stem}.vv v{TOTAL}, v31, v{term};"),
                false => format!("v{stem}.vv v{TOTAL}, v{TOTAL}, v{term};"),
            };
        }
        if !has_total || dice.chance(30) {
            writer.text +=
                &dice.pick(&[format!("vse{bits}.v v{last}, (a0);"), format!("vsse{bits}.v v{last}, (a0), t2;")]);
        }
    }
    // Every access stays aligned.
    let align = writer.values.iter().map(|it| it.1 / 8).max().unwrap_or(4);
    let step = (step + align - 1) / align * align;
    // The shifts hide that the end is a whole number of steps away.
    let by_pointer = dice.chance(30);
    let end = if by_pointer { "bne a1, a3, @top" } else { "addi a3, a3, -1; bnez a3, @top" };
    writer.text += &format!("addi a0, a0, {step}; addi a1, a1, {step}; addi a2, a2, {step}; {end};");
    if by_pointer {
        let limit = format!("li t0, {step}; mul a3, a3, t0; slli a3, a3, 8; srli a3, a3, 8; add a3, a3, a1; @top:");
        writer.text = writer.text.replace("@top:", &limit);
    }
    if let Some(&(register, bits)) = writer.values.first().filter(|_| dice.chance(25)) {
        writer.text += &format!("vse{bits}.v v{register}, (a0);");
    }
    let whole =
        dice.maybe(if policies == "tu, mu" { 50 } else { 0 }, "vsetivli zero, 16, e8, m1, ta, ma; vse8.v v14, (a5);");
    let passing = &["t1", "t3", "t4", "t5", "t6", "a7"][..dice.pick(&[0, 0, 3, 6, 6])];
    let before: String = passing.iter().zip(1..).map(|(name, offset)| format!("addi {name}, a4, {offset};")).collect();
    let after: String = passing.iter().map(|name| format!("slli a6, a6, 1; xor a6, a6, {name};")).collect();
    let masks = (
        "vsetivli zero, 8, e8, m1, ta, ma; vlm.v v0, (a2);",
        "vsetivli zero, 8, e8, m1, ta, ma; vcpop.m t0, v0; add a6, a6, t0;",
    );
    let (set_mask, read_mask) = dice.maybe(40, masks);
    let body = format!(
        "mv a6, a4; li t2, 8; {before} {set_mask} {} @done:;
         vse{total_bits}.v v{TOTAL}, (a5); {whole} {read_mask} {after} mv a0, a6; ret",
        writer.text
    );
    Case::new(number, function(&Case::name(number), true, &body), [Buffer::of_integers(8, step, 48); 3])
}
