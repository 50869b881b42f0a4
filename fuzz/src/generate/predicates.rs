//! Assembly loops of MVE instructions, some of them under a tail mask.

use super::function;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

/// In these, `?` is where a `t` goes, `$` is the lane size, `%` its letter, and `Q` is any vector.
const LANE_WISE: &[&str] = &[
    "vadd?.i$ Q, Q, Q",
    "vadd?.i$ Q, Q, r4",
    "vsub?.i$ Q, Q, Q",
    "vmul?.i$ Q, Q, Q",
    "vand? Q, Q, Q",
    "vorr? Q, Q, Q",
    "vorn? Q, Q, Q",
    "veor? Q, Q, Q",
    "vmvn? Q, Q",
    "vmov? Q, Q",
    "vmax?.s$ Q, Q, Q",
    "vmin?.u$ Q, Q, Q",
    "vqadd?.s$ Q, Q, Q",
    "vshr?.s$ Q, Q, #2",
    "vsli?.$ Q, Q, #2",
    "vmla?.s$ Q, Q, r4",
    "vdup?.$ Q, r4",
    "vmov?.i$ Q, #0",
    "vaddva?.s$ r6, Q",
    "vmlava?.s$ r6, Q, Q",
    "vmaxv?.u$ r6, Q",
    "vminv?.s$ r6, Q",
    "vabav?.s$ r6, Q, Q",
    "vldr%?.u$ Q, [r2]",
    "vstr%?.$ Q, [r0]",
];
const AWKWARD: &[&str] = &[
    "vadd?.i32 Q, Q, Q",
    "vadd?.i8 Q, Q, Q",
    "vrev32?.8 Q, Q",
    "vmovlb?.s8 Q, Q",
    "vmovlt?.u16 Q, Q",
    "vmovnt?.i16 Q, Q",
    "vmovnb?.i32 Q, Q",
    "vmullt?.s16 Q, Q, Q",
    "vcadd?.i16 Q, Q, Q, #90",
    "vshlc? Q, r6, #8",
    "vidup?.u$ Q, r6, #1",
    "vaddlva?.s32 r6, r7, Q",
    "vmladavax?.s16 r6, Q, Q",
    "vcmp?.s$ gt, Q, Q",
    "vcmp?.i$ ne, Q, zr",
    "vpnot?",
    "vpsel? Q, Q, Q",
    "vldrb?.u32 Q, [r2]",
    "vldrb?.u8 Q, [r2, #1]",
    "vstrb?.16 Q, [r0]",
    "vmov.32 r7, Q[3]",
    "vmov.32 Q[2], r6",
    "vmov d1, r6, r7",
    "vmov.f32 s7, s0",
    "vmrs r7, p0",
    "vmrs r7, p0; sxth r7, r7; vmsr p0, r7",
    "add r6, r6, r7",
    "add r6, r6, r3",
    "mov r7, r1",
    "ldrb r7, [r2]; cmp r7, r4; beq @done",
    "ldrb r7, [r1]; str r7, [r5, #64]",
    "vstrw?.32 Q, [r5, #80]",
];

/// The instructions of one trip, with `?` still in them.
fn body(dice: &Dice, bits: i64) -> Vec<String> {
    let steps = dice.chance(50);
    let step = |pointer| if steps { format!("[{pointer}], #16") } else { format!("[{pointer}]") };
    let mut lines = vec![format!("vldr%?.u$ q0, {}", step("r1"))];
    lines.extend(dice.chance(70).then(|| "vldr%?.u$ q1, [r2]".into()));
    lines.extend((0..dice.roll(1..=5)).map(|_| dice.pick(if dice.chance(18) { AWKWARD } else { LANE_WISE }).into()));
    lines.push(if dice.chance(70) { format!("vstr%?.$ Q, {}", step("r0")) } else { "nop".into() });
    lines.extend((!steps).then(|| "add r0, #16; add r1, #16".into()));
    lines.push("add r2, #16".into());
    let mut fill = |letter: char| match letter {
        'Q' => dice.word("q0 q0 q0 q1 q1 q2 q3").into(),
        '$' => bits.to_string(),
        '%' => ["b", "h", "w"][bits as usize / 16].into(),
        _ => letter.to_string(),
    };
    lines.iter().filter(|line| *line != "nop").map(|line| line.chars().map(&mut fill).collect()).collect()
}

/// Puts a share of the instructions in VPT blocks.
fn render(dice: &Dice, lines: &[String], percent: i64) -> String {
    let (mut text, mut rest) = (String::new(), lines);
    while let Some(first) = rest.first() {
        let run = rest.iter().take(dice.roll(1..=4) as usize).take_while(|line| line.contains('?')).count();
        let is_masked =
            run > 0 && (dice.chance(percent) || percent > 0 && first.starts_with("vstr") && dice.chance(90));
        let slots: Vec<&str> = match is_masked {
            true => (0..run).map(|slot| if slot > 0 && dice.chance(3) { "e" } else { "t" }).collect(),
            false => vec![""],
        };
        text += &dice.maybe(100 * i64::from(is_masked), format!("vps{};", slots.concat()));
        text.extend(rest.iter().zip(&slots).map(|(line, slot)| line.replace('?', slot) + ";"));
        rest = &rest[slots.len()..];
    }
    text
}

pub fn generate(dice: &Dice, number: usize) -> Case {
    let bits: i64 = dice.pick(&[8, 16, 32]);
    let (lanes, shift, lines) = (128 / bits, (128 / bits).ilog2(), body(dice, bits));
    let (masked, plain) = (render(dice, &lines, dice.pick(&[100, 100, 80, 50])), render(dice, &lines, 0));
    let (counter, last) = (dice.word("lr lr r12 r8"), lanes - 1);
    let guard = dice.pick(&["", "cmp r3, #0; ble @done;", "cmp r3, #0; ble @done;", "cmp r3, #0; beq @done;"]);
    let count = |start: &str| match counter {
        "lr" if dice.chance(50) => (format!("{start} wls lr, lr, @rest;"), "le lr, @top;".into()),
        "lr" if dice.chance(50) => (format!("{start} beq @rest; dls lr, lr;"), "le lr, @top;".into()),
        _ => (format!("{start} beq @rest;"), format!("subs {counter}, #1; bne @top;")),
    };
    let code = match dice.roll(0..=9) {
        0..=2 => {
            format!("@top:; vctp.{bits} r3; {masked} subs r3, #{lanes}; b{} @top;", dice.word("gt gt gt hi ge pl"))
        }
        3 => format!("@top:; vctp.{bits} r3; sub r3, #{lanes}; {masked} cmp r3, #{}; bgt @top;", dice.word("0 0 0 1")),
        4 | 5 => {
            let (start, end) = count(&format!("add {counter}, r3, #{last}; lsrs {counter}, {counter}, #{shift};"));
            format!("{start} @top:; vctp.{bits} r3; {masked} sub r3, #{lanes}; {end} @rest:;")
        }
        6 => format!("wlstp.{bits} lr, r3, @done; @top:; {} letp lr, @top;", plain.replace("beq @done", "nop")),
        _ => {
            let (start, end) = count(&format!("{}s {counter}, r3, #{shift};", dice.word("lsr lsr asr")));
            format!("{start} @top:; {plain} {end} @rest:; ands r8, r3, #{last}; beq @done; vctp.{bits} r8; {masked}")
        }
    };
    let mut after: String = (0..4).map(|q| dice.maybe(15, format!("vstrw.32 q{q}, [r5, #{}];", 16 * q))).collect();
    for (slot, register) in (24..).zip(["r0", "r1", "r3", "r7", "lr"]) {
        after += &dice.maybe(10, format!("str {register}, [r5, #{}];", 4 * slot));
    }
    after += dice.maybe(5, "vmrs r7, p0; add r6, r7;");
    // Vectors that are left as they are count as results.
    let clear = dice.maybe(85, "vmov.i32 q0, #0; vmov.i32 q1, #0; vmov.i32 q2, #0; vmov.i32 q3, #0;");
    let start = dice.maybe(50, "vmov.i32 q2, #0; vdup.32 q3, r4;");
    let body = format!(
        "push {{r4-r8, lr}}; ldrd r4, r5, [sp, #24]; mov r6, r4; mov r7, #0; mov lr, #5; {start} {guard} {code} @done:;
         {after} {clear} mov r0, r6; mov r1, #0; pop {{r4-r8, pc}}"
    );
    let source = function(&Case::name(number), true, &body);
    Case { least: -7, ..Case::new(number, source, [Buffer::of_integers(4, bits / 8, 36); 3]) }
}
