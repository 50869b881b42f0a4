//! C nests whose inner loop makes the same trips for each outer one, or nearly so.

use lathe_driver::Target;

use super::{
    expression::{Expressions, NARROW_INTEGERS, is_float},
    scalar::arrays,
};
use crate::{
    case::{Case, Returns},
    dice::Dice,
};

/// No index reaches further than this past the outer loop's.
const REACH: i64 = 64;
const INDICES: [&str; 9] = ["i + t", "i + t", "t", "t", "t", "i", "i + taps - t", "i + t * pitch", "2 * t"];

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let mut values = Expressions { dice, arrays: arrays(target, dice), index: Some("@".into()), variables: Vec::new() };
    values.arrays.iter_mut().for_each(|array| array.is_reversed = false);
    let (input, output) = (values.arrays[1].element, values.arrays[0].element);
    let kind = match () {
        () if is_float(input) => input,
        () if dice.chance(70) => dice.word("int32_t uint32_t"),
        () => dice.word(NARROW_INTEGERS),
    };
    let start = if dice.chance(25) { values.of_type(kind, 0).replace('@', "i") } else { dice.word("0 0 1 2").into() };
    values.variables =
        ["t", "i", "s", "u"].map(String::from).into_iter().take(if is_float(kind) { 2 } else { 4 }).collect();
    let mut term = |depth: i64| {
        let text = values.of_type(kind, depth);
        let pieces = text.split('@').map(String::from);
        pieces.reduce(|done, piece| done + dice.pick(&INDICES) + &piece).unwrap_or_default()
    };
    let step = match dice.roll(0..=9) {
        0..=3 => format!("s += {} * {};", term(0), term(0)),
        4 => format!("s += {0} * {1}; u -= {1} * {2};", term(0), term(0), term(0)),
        5 => format!("s = {}(s, {});", dice.word("MIN MAX"), term(1)),
        6 if !is_float(kind) => format!("s = s * {} + {};", term(0), term(0)),
        7 if !is_float(kind) => format!("{{ {kind} old = s; s = u; u = old {} {}; }}", dice.word("+ ^"), term(0)),
        8 if !is_float(kind) => format!("s = s & 1 ? s >> 1 ^ {} : s >> 1;", dice.word("0x1021 k 140")),
        _ => format!("s += {};", term(1)),
    };
    let taps = dice.pick(&["k & 7", "k & 7", "(k & 7) + 1", "(k & 3) - 1", "9", "7", "i & 3"]);
    let rows = if !taps.contains('i') && dice.chance(15) { taps } else { "n" };
    let inner = match dice.roll(0..=5) {
        0 => "t = taps; t > 0; t--",
        1 => "t = 1; t < taps; t += 2",
        _ => "t = 0; t < taps; t++",
    };
    let result = if is_float(kind) { dice.word("s s s+u") } else { dice.word("s s s+u s>>3 s>>15 s+t") };
    let result = if is_float(output) == is_float(kind) { result.into() } else { format!("(int32_t)({result}) & 7") };
    let store = format!("{} {} {result};", values.element(0).replace('@', "i"), dice.word("= = = +="));
    let ending = dice.pick(&[&store[..], &store, &store, &store, "total += (int32_t)s;", "total ^= (int32_t)u;"]);
    let [d, a, b] = values.arrays.each_ref().map(|array| array.element);
    let index_type = dice.pick(&["int", "int", "long"]);
    let source = format!(
        "int32_t {}({d} *d, {a} *a, {b} *b, int n, int k, int64_t *out, float x) {{
  {d} *d0 = d; {a} *a0 = a; {b} *b0 = b; uint32_t total = 0; {kind} u = 1; long pitch = (k >> 3 & 3) + 1;
  for ({index_type} i = 0; i < ({rows}); i++) {{
    {index_type} taps = {taps}, t; {kind} s = {start}; {}
    _Pragma(\"GCC unroll 1\") for ({inner}) {step}
    {ending}
  }}
  return total;\n}}\n",
        Case::name(number),
        dice.maybe(90, "u = 1;"),
    );
    let buffers = values.arrays.each_ref().map(|array| array.buffer(1, REACH));
    let uses_floats = values.arrays.iter().any(|array| is_float(array.element));
    Case { returns: Returns::Int32, least: -7, uses_floats, ..Case::new(number, source, buffers) }
}
