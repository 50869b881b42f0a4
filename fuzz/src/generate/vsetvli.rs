//! RISC-V vector assembly that keeps changing its configuration.
//!
//! Agnostic lanes may hold anything, so `v8` and `v12`, which are stored whole at the end, are only written with
//! both policies undisturbed. Other results are stored under the configuration that made them.

use super::function;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

struct Writer<'d> {
    dice: &'d Dice,
    /// The base-two logarithm of SEW over LMUL, which is all that `vsetvli zero, zero` may not change.
    ratio: i64,
    labels: usize,
}

impl Writer<'_> {
    /// A configuration, and instructions that use it.
    fn group(&mut self, length: &str) -> String {
        let dice = self.dice;
        if length != "zero, zero" && dice.chance(25) {
            self.ratio = dice.roll(4..=6);
        }
        let bits: i64 = dice.pick(&[8, 16, 32, 32]);
        let grouping = ["mf8", "mf4", "mf2", "m1", "m2"][(i64::from(bits.ilog2()) - self.ratio + 3) as usize];
        let policies = dice.pick(&["ta, ma", "ta, ma", "tu, mu", "tu, mu", "tu, ma", "ta, mu"]);
        let mnemonic = if length.split(' ').any(|word| word.parse::<u8>().is_ok()) { "vsetivli" } else { "vsetvli" };
        let mut text = format!("{mnemonic} {length}, e{bits}, {grouping}, {policies};");
        for _ in 0..dice.roll(0..=2) {
            let (kept, size, guard) = (dice.word("v8 v12"), dice.word("8 16 32"), dice.maybe(30, ", v0.t"));
            text += &match dice.roll(if policies == "tu, mu" { 0..=15 } else { 0..=8 }) {
                0 => format!("vle{size}.v v16, (a1); vse{size}.v v16, (a0);"),
                1 => format!("vle{bits}.v v16, (a2); vadd.vv v16, v16, {kept}; vse{bits}.v v16, (a0){guard};"),
                2 => format!("vse{size}.v {kept}, (a0){guard};"),
                3 => format!("vmv.x.s t3, {kept}; add a6, a6, t3;"),
                4 => "vcpop.m t3, v0; add a6, a6, t3;".into(),
                5 => format!("csrr t3, {}; add a6, a6, t3;", dice.word("vl vl vtype")),
                6 => dice
                    .pick(&[
                        "vmv1r.v v12, v8;",
                        "add a6, a6, t0;",
                        "andi t1, a6, 7;",
                        "vlm.v v4, (a1); vmand.mm v4, v4, v0; vfirst.m t3, v4; add a6, a6, t3;",
                    ])
                    .into(),
                7 => format!(
                    "vmv.v.x v16, a4; vslidedown.vi v20, {kept}, 2; vxor.vv v16, v16, v20; vse{bits}.v v16, (a0);"
                ),
                8 => format!("vredsum.vs v16, {kept}, {kept}; vse{bits}.v {kept}, (a0);"),
                9 => format!("vle{size}.v {kept}, (a1){guard};"),
                10 => format!("vmv.s.x {kept}, a6;"),
                11 => format!("vredsum.vs v8, v12, v8{guard};"),
                12 => format!("vle{bits}ff.v {kept}, (a2);"),
                13 => "vslide1up.vx v8, v12, a4;".into(),
                _ => format!("vadd.vx {kept}, {kept}, a4{guard};"),
            };
        }
        text
    }

    /// Groups that never ask for more than 16 elements, or else for what is left of the count.
    fn groups(&mut self, in_loop: bool) -> String {
        let (dice, mut text) = (self.dice, String::new());
        for _ in 0..dice.roll(0..=3) {
            let lengths = [
                "zero, zero",
                "zero, zero",
                "zero, t0",
                "zero, t1",
                "t1, t1",
                "zero, 4",
                "t1, 9",
                "zero, 1",
                "t2, zero",
            ];
            let length = if in_loop && dice.chance(25) { "zero, a3" } else { dice.pick(&lengths) };
            let ratio = self.ratio;
            let group = self.group(length);
            self.labels += 1;
            text += &match ratio == self.ratio && dice.chance(25) {
                true => {
                    format!("andi t3, a6, {}; beqz t3, @skip{1}; {group} @skip{1}:;", dice.word("1 2 4"), self.labels)
                }
                false => group,
            };
        }
        text
    }
}

pub fn generate(dice: &Dice, number: usize) -> Case {
    let mut writer = Writer { dice, ratio: dice.roll(4..=6), labels: 0 };
    let before = writer.group("t0, t1") + &writer.groups(false);
    let inside = writer.group("t0, a3") + &writer.groups(true);
    let after = writer.group("zero, t1") + &writer.groups(false);
    let body = format!(
        "mv a6, a4; andi t1, a4, 15; {before} blez a3, @done; @top:; {inside}
         sub a3, a3, t0; slli t3, t0, 2; add a0, a0, t3; add a1, a1, t3; bnez a3, @top; @done:; {after}
         vsetivli zero, 16, e32, m4, ta, ma; vse32.v v8, (a5); addi a5, a5, 64; vse32.v v12, (a5); mv a0, a6; ret"
    );
    Case::new(number, function(&Case::name(number), true, &body), [Buffer::of_integers(4, 4, 128); 3])
}
