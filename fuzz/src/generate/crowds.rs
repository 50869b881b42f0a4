//! C loops with more values than there are registers, and with calls, strides, divisions and short inner loops.

use lathe_driver::Target;

use super::{
    expression::{Expressions, NARROW_INTEGERS, is_float},
    scalar::arrays,
};
use crate::{case::Case, dice::Dice};

/// The greatest `pitch`, and how far past its multiples an index reaches.
const ROWS: i64 = 3;
const REACH: i64 = 8;
const INDICES: [&str; 8] = ["i", "i", "i", "i", "i + t", "i * pitch", "i * pitch + t", "last + i * back"];
const DIVISORS: &str = "3 5 6 7 7u 9 10 10u 12 100 255 255u 257 641 1000 1000u 32767 65535u 1000000007 -3 -7";

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let name = Case::name(number);
    let mut values = Expressions { dice, arrays: arrays(target, dice), index: Some("@".into()), variables: Vec::new() };
    values.arrays.iter_mut().for_each(|array| array.is_reversed = false);
    let indices = &INDICES[..dice.pick(&[1, 1, 5, 8])];
    let place = |text: String| {
        let pieces = text.split('@').map(String::from);
        pieces.reduce(|done, piece| done + dice.pick(indices) + &piece).unwrap_or_default()
    };
    // The compiler must keep each of these, since it cannot compute them again.
    let held: Vec<String> = (0..dice.pick(&[1, 3, 6, 10, 16, 28])).map(|index| format!("v{index}")).collect();
    let set = |(index, held): (usize, &String)| format!("int32_t {held} = k * {index} + 1; HIDE({held}); ");
    let settings: String = held.iter().enumerate().map(set).collect();
    let mut term = || {
        let (operand, other) = (place(values.integer(dice.pick(&[0, 0, 0, 1]))), dice.pick(&held));
        match dice.roll(0..=9) {
            0 => format!("{name}leaf({operand}, {other})"),
            1 => format!("({}){operand} {} {}", dice.word(NARROW_INTEGERS), dice.word("/ / %"), dice.word(DIVISORS)),
            2 => format!("(int32_t)((int64_t){operand} * {other} + 0x40000000 >> {})", dice.word("31 32")),
            _ => format!("({operand} {} {other})", dice.word("* * + ^ & -")),
        }
    };
    let mut step = |_| format!("{} {}= {}; ", dice.word("s s s s u"), dice.word("+ + ^ -"), term());
    let mut body: String = (0..dice.roll(1..=2 + held.len() as i64 / 2)).map(&mut step).collect();
    if dice.chance(20) {
        body += &format!("_Pragma(\"GCC unroll 1\") for (t = 0; t < {}; t++) {{ {} }}", dice.roll(2..=4), step(0));
    }
    let result = if is_float(values.arrays[0].element) { "(int32_t)s & 7" } else { dice.word("s s s>>4 s+i") };
    let store = format!("{} = {result};", place(values.element(0)));
    let ending = dice.pick(&[&store[..], &store, &store, "u += s;"]);
    let read_later: String = held.iter().map(|held| dice.maybe(50, format!(" ^ {held}"))).collect();
    let leaf = dice.pick(&["x * 3 + y >> 2", "MIN(x + 1, 900) ^ y", "x * y", "(uint8_t)x + (y << 1)", "x"]);
    let [d, a, b] = values.arrays.each_ref().map(|array| array.element);
    let source = format!(
        "static __attribute__((noinline)) int32_t {name}leaf(int32_t x, int32_t y) {{ return {leaf}; }}
int32_t {name}({d} *d, {a} *a, {b} *b, int n, int k, int64_t *out, float x) {{
  {d} *d0 = d; {a} *a0 = a; {b} *b0 = b; uint32_t u = 1; {settings}
  {index} pitch = k >> 3 & {ROWS}, back = -pitch, last = (n - 1) * pitch; HIDE(pitch); HIDE(back);
  {} for ({index} i = 0; i < n; i++) {{ uint32_t s = 0; {index} t = 0; {body} {ending} }}
  return u{read_later};\n}}\n",
        dice.maybe(25, "for (int round = 0; round < (k & 3); round++)"),
        index = dice.word("int int long"),
    );
    let buffers = values.arrays.each_ref().map(|array| array.buffer(ROWS, REACH));
    let uses_floats = values.arrays.iter().any(|array| is_float(array.element));
    Case { least: -7, uses_floats, ..Case::new(number, source, buffers) }
}
