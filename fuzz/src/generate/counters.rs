//! Assembly loops that count in odd ways. One that misses its limit walks into a guard, and that input is dropped.

use lathe_driver::Target;

use super::{
    function,
    spelling::{Kind, Spelling},
};
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

struct Loop<'d> {
    dice: &'d Dice,
    spell: Spelling<'d>,
    /// The registers of the arguments.
    d: &'static str,
    a: &'static str,
    b: &'static str,
    n: &'static str,
    k: &'static str,
    out: &'static str,
    counter: &'static str,
    limit: &'static str,
    total: &'static str,
    loaded: &'static str,
    other: &'static str,
    bytes: i64,
}

impl Loop<'_> {
    fn work(&self) -> String {
        let Self { dice, spell, d, a, b, k, counter, total, loaded, other, bytes, .. } = self;
        let mut text = spell.transfer(false, *bytes, loaded, a, 0);
        for part in 0..dice.roll(1..=4) {
            let operand = dice.pick(&[k, k, counter, other, other, loaded]);
            text += &match dice.roll(0..=11) {
                0..=2 => spell.combine(dice.word("add sub xor and or mul"), loaded, loaded, operand),
                3 | 4 => spell.combine(dice.word("add add sub xor or"), total, total, loaded),
                5 => spell.transfer(false, *bytes, other, b, 0),
                6 => spell.extend(dice.pick(&[loaded, total]), dice.pick(&[8, 16, 32]), dice.chance(50)),
                7 => spell.copy(other, loaded),
                8 => {
                    let (target, label) = (dice.pick(&[total, total, loaded]), format!("@skip{part}"));
                    let source = if target == total { loaded } else { operand };
                    let skip = spell.branch(dice.word("lt ge gt le lo hs hi ls eq"), target, Some(source), &label);
                    let narrow = dice.maybe(20, spell.extend(target, dice.pick(&[8, 16]), dice.chance(50)));
                    format!("{skip}{}{label}:;{narrow}", spell.copy(target, source))
                }
                9 if dice.chance(50) => {
                    spell.branch("eq", loaded, dice.pick(&[None, Some(*k)]), dice.word("@done @early"))
                }
                _ => spell.transfer(true, *bytes, loaded, d, 0),
            };
        }
        text += &dice.maybe(60, spell.transfer(true, *bytes, loaded, d, 0));
        let mut pointers = [d, a, b];
        dice.shuffle(&mut pointers);
        text + &pointers.map(|pointer| spell.offset(pointer, pointer, *bytes)).concat()
    }

    /// The loop with its set-up, which ends at `@done` or `@early`.
    fn counted(&self, narrow: Option<i64>) -> String {
        let Self { dice, spell, n, k, counter, limit, .. } = self;
        let step = dice.pick(&[1, 1, 1, -1, -1, -1, 2, -2, 3, 4, -4, -8]);
        let signed = dice.chance(50);
        let extend = |register| narrow.map_or(String::new(), |bits| spell.extend(register, bits, signed));
        let mut text = spell.constant(limit, step) + &spell.combine("mul", limit, limit, n);
        if step.abs() == 1 && dice.chance(70) {
            text = spell.constant(limit, 0) + &spell.combine(if step > 0 { "add" } else { "sub" }, limit, limit, n);
        }
        let ends_at_zero = dice.chance(45);
        let start = if dice.chance(50) && !ends_at_zero { spell.copy(counter, k) } else { spell.constant(counter, 0) };
        text += &(start
            + &if ends_at_zero {
                spell.combine("sub", counter, counter, limit)
            } else {
                spell.combine("add", limit, limit, counter)
            });
        text += &dice.maybe(20, spell.offset(counter, counter, dice.pick(&[-1, 1, step])));
        text += &(dice.maybe(80, extend(counter)) + &dice.maybe(80, extend(limit)));
        let against = (!ends_at_zero).then_some(*limit);
        let relations =
            if step > 0 { ["lt ge", "le gt", "lo hs", "ls hi"] } else { ["gt le", "ge lt", "hi ls", "hs lo"] };
        let choices = if ends_at_zero { &relations[..2] } else { &relations };
        let (stay, leave) = if dice.chance(40) { "ne eq" } else { dice.pick(choices) }.split_at(2);
        let leave = leave.trim();
        text += &match dice.roll(0..=3) {
            0 => String::new(),
            1 => spell.branch(dice.word("eq le"), n, None, "@done"),
            _ => spell.branch(leave, counter, against, "@done"),
        };
        let (advance, work) = (spell.offset(counter, counter, step) + &extend(counter), self.work());
        let [again, out] = [(stay, "@top"), (leave, "@done")].map(|(it, to)| spell.branch(it, counter, against, to));
        let back = spell.jump("@top");
        let sets_flags = ends_at_zero && narrow.is_none() && spell.kind != Kind::RiscV;
        text + &match dice.roll(0..=9) {
            0 => format!("@top:;{out}{work}{advance}{back}"),
            1 => format!("{}@top:;{work}{advance}@test:;{again}", spell.jump("@test")),
            2 => format!("@top:;{advance}{work}{again}"),
            3 => format!("@top:;{work}{out}{advance}{back}"),
            4..=6 if sets_flags && spell.kind == Kind::Power => {
                format!("@top:;{work}addic. {counter}, {counter}, {step}; b{stay} @top;")
            }
            4..=6 if sets_flags => {
                let (mnemonic, rare) = if step > 0 { ("adds", "mi cc") } else { ("subs", "pl cs hi") };
                let stay = if dice.chance(30) { dice.word(rare) } else { stay };
                format!("@top:;{work}{mnemonic} {counter}, {counter}, #{}; b{stay} @top;", step.abs())
            }
            7 if spell.kind == Kind::Power => {
                format!("{}mtctr {n}; @top:;{work}{advance}bdnz @top;", spell.branch("le", n, None, "@done"))
            }
            7 if *counter == "lr" => {
                let start = dice.pick(&[format!("dls lr, {n}"), format!("wls lr, {n}, @done")]);
                format!("{start}; @top:;{work}le lr, @top;")
            }
            _ => format!("@top:;{work}{advance}{again}"),
        }
    }

    fn body(&self, narrow: Option<i64>) -> String {
        let Self { dice, spell, d, a, k, out, counter, total, loaded, other, limit, .. } = self;
        let mut text = spell.copy(total, k) + &spell.copy(other, k) + &spell.constant(loaded, 7);
        text += &dice.maybe(50, spell.constant(total, 0));
        text += &self.counted(narrow);
        text +=
            &format!("@done:;{}", dice.maybe(10, spell.read_flags(limit) + &spell.transfer(true, 4, limit, out, 32)));
        text += &format!("{}@early:;", spell.offset(total, total, 1));
        for (slot, register) in (0..).zip([d, a, counter, loaded, other]) {
            text += &dice.maybe(15, spell.transfer(true, 4, register, out, 4 * slot));
        }
        text + &spell.copy(spell.choose("r0", "a0", "3"), total)
    }
}

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let spell = Spelling::new(target, dice);
    let [d, a, b, n, k, out] = spell.choose(
        ["r0", "r1", "r2", "r3", "r4", "r5"],
        ["a0", "a1", "a2", "a3", "a4", "a5"],
        ["3", "4", "5", "6", "7", "8"],
    );
    let mut free =
        spell.choose(["r6", "r7", "r8", "r12", "lr"], ["t0", "t1", "t2", "a6", "a7"], ["9", "10", "11", "12", "31"]);
    dice.shuffle(&mut free);
    let [counter, limit, total, loaded, other] = free;
    let narrow = dice.maybe(25, Some(dice.pick(&[8, 32, 32])));
    let bytes = if narrow == Some(8) { 1 } else { dice.pick(&[1, 2, 4, 4]) };
    // The caller relies on registers that its callee happens to leave alone.
    let kept = spell.choose("r9", dice.word("t3 t4 t5 t6"), "0");
    let (keep, check) = (spell.copy(kept, n), spell.transfer(true, 4, kept, out, 40));
    let (kind, is_wide) = (spell.kind, spell.is_wide);
    let body = Loop { dice, spell, d, a, b, n, k, out, counter, limit, total, loaded, other, bytes }.body(narrow);
    let name = Case::name(number);
    let (put, get) = match (kind, is_wide) {
        (Kind::RiscV, true) => ("sd", "ld"),
        (Kind::RiscV, false) => ("sw", "lw"),
        (_, true) => ("std", "ld"),
        _ => ("stw", "lwz"),
    };
    let (enter, leave) = match kind {
        Kind::Arm => ("push {r4-r9, lr}; ldrd r4, r5, [sp, #28];".into(), "pop {r4-r9, pc}".into()),
        Kind::RiscV => {
            (format!("addi sp, sp, -16; {put} ra, 0(sp);"), format!("{get} ra, 0(sp); addi sp, sp, 16; ret"))
        }
        Kind::Power => (
            format!("mflr 0; addi 1, 1, -64; {put} 0, 48(1); {put} 31, 56(1);"),
            format!("{get} 0, 48(1); {get} 31, 56(1); addi 1, 1, 64; mtlr 0; blr"),
        ),
    };
    let source = if dice.chance(20) {
        let (inner, call) = match kind {
            Kind::Arm => (format!("push {{lr}}; {body} pop {{pc}}"), "bl"),
            Kind::RiscV => (body + "ret", "call"),
            Kind::Power => (body + "blr", "bl"),
        };
        let check =
            check + &dice.maybe(50, Spelling::new(target, dice).transfer(true, 4, dice.pick(&[b, n, k]), out, 44));
        function(&format!("{name}inner"), false, &inner)
            + &function(&name, true, &format!("{enter}{keep}{call} {name}inner;{check}{leave}"))
    } else {
        function(&name, true, &format!("{enter}{body}{leave}"))
    };
    let buffer = Buffer::of_integers(bytes, bytes, if narrow == Some(8) { 260 } else { 3 * bytes });
    Case { least: -7, ..Case::new(number, source, [buffer; 3]) }
}
