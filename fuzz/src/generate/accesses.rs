//! Assembly loops of loads and stores in any order, at any offset and stride, some of them unrolled.

use lathe_driver::Target;

use super::{
    function,
    spelling::{Kind, Spelling},
};
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

#[derive(Clone, Copy)]
struct Stream {
    pointer: &'static str,
    size: i64,
    step: i64,
}

/// One step of the body: for an access, `@@` stands for its offset in the copy at hand.
#[derive(Clone)]
struct Step {
    text: String,
    stream: Stream,
    offset: i64,
}

fn step(spell: &Spelling, streams: &[Stream; 3], [x, y, total]: [&str; 3], is_store: bool) -> Step {
    let dice = spell.dice;
    let stream = streams[dice.pick(if is_store { &[0, 0, 0, 2] } else { &[0, 1, 1, 1, 2, 2] })];
    let size = if dice.chance(90) { stream.size } else { dice.pick(&[1, stream.size.min(2)]) };
    let fields = (stream.step.abs() / size).max(1);
    let offset =
        size * if dice.chance(80) { dice.roll(0..=fields - 1) } else { dice.pick(&[1, 1, 2, 3, 4, 8, 16, 17]) };
    let register = if is_store { dice.pick(&[x, x, y]) } else { y };
    let mut text = spell.transfer(is_store, size, register, stream.pointer, 7777).replace("7777", "@@");
    if !is_store {
        text += &spell.combine(dice.word("add xor sub"), x, x, y);
    }
    if dice.chance(10) {
        text = format!("{}{text}1:;", spell.branch(dice.word("lt ge"), x, None, "1f"));
    }
    text += &dice.maybe(10, spell.combine("add", total, total, x));
    Step { text: text + &dice.maybe(30, spell.offset(x, x, 1)), stream, offset }
}

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let spell = Spelling::new(target, dice);
    let [d, a, b, n, x, y, total] = spell.choose(
        ["r0", "r1", "r2", "r3", "r4", "r5", "r6"],
        ["a0", "a1", "a2", "a3", "a4", "a5", "a6"],
        ["3", "4", "5", "6", "7", "8", "9"],
    );
    let (common, usual) = (dice.pick(&[1, 2, 4]), dice.pick(&[1, 1, 1, 1, 2, 2, -1]));
    let streams = [d, a, b].map(|pointer| {
        let size = if dice.chance(75) { common } else { dice.pick(&[1, 2, 4]) };
        Stream { pointer, size, step: size * if dice.chance(80) { usual } else { dice.pick(&[1, 2, 3, 4, -1, -2, 0]) } }
    });
    let mut steps = vec![step(&spell, &streams, [x, y, total], false)];
    steps[0].text = spell.constant(x, 0) + &steps[0].text;
    steps.extend((0..dice.roll(0..=3)).map(|_| step(&spell, &streams, [x, y, total], dice.chance(40))));
    steps.push(step(&spell, &streams, [x, y, total], true));
    let copies = dice.pick(&[1, 1, 1, 2, 2, 4]);
    let mut order: Vec<i64> = (0..copies).collect();
    dice.shuffle(&mut order[..dice.maybe(20, copies as usize)]);
    let (mut text, mut body) = (spell.constant(total, 0) + &spell.branch("le", n, None, "@done"), String::new());
    for copy in order {
        let mut steps = steps.clone();
        // Copies that compute the same may still order their accesses differently.
        let last = steps.len() - 1;
        steps.swap(last, last - dice.maybe(15, 1));
        let place =
            |step: &Step| step.offset + step.stream.step * (copy - (copies - 1) * i64::from(step.stream.step < 0));
        body.extend(steps.iter().map(|step| step.text.replace("@@", &place(step).to_string())));
    }
    for Stream { pointer, step, .. } in streams {
        if step < 0 {
            text += &(spell.offset(x, n, -1) + &spell.constant(y, -step * copies) + &spell.combine("mul", x, x, y));
            text += &spell.combine("add", pointer, pointer, x);
        }
        body += &spell.offset(pointer, pointer, step * copies);
    }
    let (enter, leave) = spell.choose(
        ("push {r4-r6, lr};", "mov r0, r6; pop {r4-r6, pc}"),
        ("", "mv a0, a6; ret"),
        ("", "mr 3, 9; blr"),
    );
    let (count, again) = (spell.offset(n, n, -1), spell.branch("ne", n, None, "@top"));
    let text = format!("{enter}{text}{} @top:; {body}{count}{again} @done:; {leave}", spell.constant(y, 0));
    let buffers = streams.map(|Stream { size, step, .. }| {
        let offsets = steps.iter().filter(|it| it.stream.size == size && it.stream.step == step).map(|it| it.offset);
        let extra = offsets.max().unwrap_or(0) + size - step.abs();
        // RISC-V data is taken to be naturally aligned.
        let align = if spell.kind != Kind::RiscV && dice.chance(25) { 1 } else { size };
        Buffer::of_integers(align, step.abs() * copies, extra)
    });
    Case::new(number, function(&Case::name(number), true, &text), buffers)
}
