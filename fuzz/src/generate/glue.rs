//! The scalar code that compilers put between MVE instructions, with its parts shuffled into each other.

use super::function;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

/// Within one of these, `A` to `D` each stand for one data register, `P` for a buffer's pointer, `T` for a temporary
/// pointer, `Q` for a vector, `S` for a single, `F` for a word of the frame and `$` for a lane size. `%` is a new
/// small number each time, `&` a new offset, and `{a|b}` a new choice.
const IDIOMS: &[&str] = &[
    "{mov|movs} A, B; {add|adds|sub|eor|mul|adc} C, A, D",
    "{lsl|lsls} A, B, #%; {add|sub} C, C, A; {add|and} D, D, A",
    "{lsr|asr} A, B, #%; lsl A, A, #%; {add|sub|rsb} C, D, A",
    "and A, B, #7; lsl C, A, #2; sub C, C, #4; lsr C, C, #2; add C, C, #1",
    "{add|subs} A, B, #%; {sub|adds} A, A, #%; {uxth|sxtb|mov|mvn} C, A",
    "{mov|mvn} A, #%; {vdup.$ Q, A|vpst; vdupt.$ Q, A|vadd.i$ Q, Q, A|add B, B, A}",
    "{cmp A, B|cmp A, #%|subs C, A, #%}; {it lt; movlt|it hi; movhi|it eq; moveq} C, {A|B|#%}",
    "asr A, B, #%; cmp A, #{-128|-128|-127|0}; it lt; movlt A, #{-128|-127|0}; cmp A, #127; it ge; movge A, #127",
    "mov B, #255; cmp A, B; it gt; movgt A, B; cmp A, #{0|0|1}; {it le; movle|it lt; movlt|it ls; movls} A, #0",
    "vmov.32 A, Q[{0|1|2|3}]; vmov S, A; {vmov B, S|vmov.f32 s3, S|vneg.f32 s9, S}",
    "vmov A, S; {vmov.32 Q[1], A|vmov.f16 s6, A|add B, B, A}",
    "mov T, P; vldrw.32 Q, [T], #&; {vldrw.32 q1, [T]|vstrw.32 q2, [T, #&]!|mov P, T}; add P, P, #&",
    "add T, P, #&; {ldr|str|ldrsh|strb} A, [T{]|, #&]|], #&|, #&]!}; {ldr|str} B, [T]",
    "{ldr|str} A, [P]; vstrh.16 Q, [P, #&]; {add|adds} P, P, #&; {ldr|str} B, [P, #-&]",
    "vpst; vldrwt.32 Q, [{P|T}, #&]; sub A, T, P",
    "add r3, sp, #&; {vstrw.32 Q|vldrw.32 Q|str A|ldr A}, [r3]",
    "{str A, F|strb A, F|ldr A, F|ldrh A, F|strd r6, r7, [sp, #8]|ldrd r6, r7, [sp, #8]|vstrw.32 Q, [sp]}",
    "and A, B, #{3|7|31}; vctp.$ A; vmrs C, p0; {sxth|uxth|mov|uxtb} D, C; vctp.8 B; vmsr p0, D; vpst; vmvnt Q, Q;
     mov C, #1; mov D, #2",
    "and A, B, #{3|15}; vctp.$ A; {mov r3, r3|ldr A, [P]; mov B, A}; vmrs C, p0; {str|strh|strh|strb} C, F; mov C, #3; vcmp.s$ gt, Q, zr;
     {ldr|ldrh|ldrh|ldrsh} D, F; vmsr p0, D; vpst; vmvnt Q, Q; mov D, #4",
    "vcmp.s$ gt, Q, A; vmrs C, p0; {mov r3, r3|vmvn Q, Q}; vcmp.i$ ne, q1, B; {vmvn Q, Q|vpsel q2, q1, Q|add A, A, #1|mov r3, r3}; vmrs D, p0;
     sxth C, C; vmsr p0, C; vpst; vmvnt q2, q3; vmsr p0, D; vpst; vaddt.i8 q3, q3, q2; mov C, #5; mov D, #6",
];
const DATA: [&str; 5] = ["r4", "r6", "r7", "r8", "r12"];

/// An idiom's statements. An instruction stays with the `it` or `vpst` before it.
fn idiom(dice: &Dice) -> Vec<String> {
    let mut text = dice.pick(IDIOMS).to_owned();
    while let Some((before, (choices, after))) = text.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) {
        text = [before, dice.pick(&choices.split('|').collect::<Vec<_>>()), after].concat();
    }
    let mut data = DATA.map(|register| if dice.chance(15) { dice.pick(&DATA) } else { register });
    dice.shuffle(&mut data);
    let (single, slot) = (format!("s{}", dice.roll(0..=15)), format!("[sp, #{}]", 4 * dice.roll(0..=5)));
    let others = ["r0 r1 r2", "r9 r10", "q0 q1 q2 q3", &single, "8 16 32"].map(|choices| dice.word(choices));
    let names: Vec<(char, &str)> = "ABCD".chars().zip(data).chain("PTQS$".chars().zip(others)).collect();
    let fill = |letter: char| match letter {
        '%' => dice.roll(1..=4).to_string(),
        '&' => dice.word("4 8 16 16 32").into(),
        'F' => slot.clone(),
        _ => names.iter().find(|(name, _)| *name == letter).map_or(letter.into(), |&(_, text)| text.into()),
    };
    let text: String = text.chars().map(fill).collect();
    let mut statements: Vec<String> = Vec::new();
    for statement in text.split(';').map(str::trim) {
        match statements.last_mut().filter(|last| !last.contains(';') && (last.starts_with("it ") || *last == "vpst")) {
            Some(opener) => *opener += &format!("; {statement}"),
            None => statements.push(statement.into()),
        }
    }
    statements
}

pub fn generate(dice: &Dice, number: usize) -> Case {
    let mut lines: Vec<String> = Vec::new();
    for _ in 0..dice.roll(1..=6) {
        let mut at = dice.roll(0..=lines.len() as i64) as usize;
        for statement in idiom(dice) {
            lines.insert(at, statement);
            at = lines.len().min(at + dice.pick(&[1, 1, 1, 2, 3]));
        }
    }
    let skip = format!("tst {}, #2; beq @past", dice.pick(&DATA));
    let repeat = ["@again:", "subs r11, #1; bne @again"];
    for [start, end] in [[&skip, "@past:"], repeat] {
        let [first, last] = [0, 0].map(|_| dice.roll(0..=lines.len() as i64) as usize);
        if dice.chance(50) {
            lines.insert(first.max(last), end.into());
            lines.insert(first.min(last), start.into());
        }
    }
    let vectors = |access: &str, base: &str| [0, 1, 2, 3].map(|q| format!("{access}.32 q{q}, [{base}, #{}];", 16 * q));
    let scalars = (16..).zip(DATA.into_iter().chain(["r0", "r1", "r2", "r9"]));
    let kept: String =
        scalars.map(|(slot, from)| dice.maybe(60, format!("str {from}, [r5, #{}];", 4 * slot))).collect();
    let body = format!(
        "push {{r4-r11, lr}}; ldrd r4, r5, [sp, #36]; sub sp, #68; mov r6, r3; ldrd r7, r8, [r1]; ldrsb r12, [r2];
         {} {} mov r11, #3; add r0, #64; add r1, #64; add r2, #64; mov r3, r2; mov r9, r0; mov r10, r1;
         vctp.8 r6; cmp r4, r6; {};
         {kept} {} {} mov r0, r4; mov r1, #0; add sp, #68; pop {{r4-r11, pc}}",
        vectors("vldrw", "r2").concat(),
        vectors("vstrw", "sp").concat(),
        lines.join("; "),
        vectors("vstrw", "r5").map(|store| dice.maybe(80, store)).concat(),
        dice.maybe(60, "vmov.i32 q0, #0; vmov.i32 q1, #0; vmov.i32 q2, #0; vmov.i32 q3, #0;"),
    );
    let source = function(&Case::name(number), true, &body);
    Case { least: -7, ..Case::new(number, source, [Buffer::of_integers(4, 0, 2048); 3]) }
}
