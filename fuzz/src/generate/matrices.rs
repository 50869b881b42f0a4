//! C nests over matrices: stores down columns, sums along rows, and long loops over a matrix of a known size.

use lathe_driver::Target;

use super::{
    expression::{Expressions, is_float},
    scalar::arrays,
};
use crate::{
    case::{Case, Returns},
    dice::Dice,
};

/// The elements that a nest reaches for each of its `n` outer trips, and besides.
type Reach = (i64, i64);
/// Writes a nest that computes in a type.
type Walk = fn(&mut Expressions, &'static str) -> (String, Reach);

/// An expression in which each element has one of `indices`.
fn term(values: &mut Expressions, kind: &'static str, depth: i64, indices: &[&str]) -> String {
    let text = values.of_type(kind, depth);
    let pieces = text.split('@').map(String::from);
    pieces.reduce(|done, piece| done + values.dice.pick(indices) + &piece).unwrap_or_default()
}

/// The pitch is now and then too small, so that columns run into each other.
fn columns(values: &mut Expressions, kind: &'static str) -> (String, Reach) {
    const HERE: &str = "t * pitch + i";
    let indices =
        [HERE, HERE, HERE, HERE, "(t - 1) * pitch + i", "(t - 1) * pitch + i", "(t + 1) * pitch + i", "t", "i"];
    let (dice, output) = (values.dice, values.arrays[0].element);
    let [a, b] = [0, 1].map(|depth| term(values, kind, depth, &indices));
    let mut stored = |index: &str| values.element(0).replace('@', index);
    let (first, here, above, last) =
        (stored("i"), stored(HERE), stored("(t - 1) * pitch + i"), stored("rows * pitch + i"));
    let step = match dice.roll(0..=6) {
        0 => format!("{here} = {b};"),
        1 => format!("{here} = {above} + {a};"),
        2 => format!("s = s * 3 + {a}; {here} = s;"),
        3 => format!("{first} += {a} * {b};"),
        4 => format!("{here} += {a}; {above} = {b};"),
        5 if !is_float(output) => format!("s += {a}; if (s > 3) {here} = s;"),
        _ => format!("{{ {kind} old = {here}; {here} = s; s = old - {a}; }}"),
    };
    let before = dice.pick(&["", "", &format!("s = {first};"), &format!("{first} = s;")]).to_string();
    let after = dice.pick(&["", "", &format!("{last} = s;"), &format!("{first} = s;")]).to_string();
    let (rows, pitch) = (dice.word("(k&7)+1 (k&7)+1 k&7 4 10"), dice.word("n n n n+3 n+(k>>3&3)-1"));
    let nest = format!(
        "long rows = {rows}, pitch = {pitch};
  for (long i = 0; i < n; i++) {{
    {kind} s = 1; {before}
    _Pragma(\"GCC unroll 1\") for (long t = 1; t < rows; t++) {{ {step} }}
    {after}
  }}"
    );
    (nest, (12, 48))
}

fn rows(values: &mut Expressions, kind: &'static str) -> (String, Reach) {
    let (dice, output) = (values.dice, values.arrays[0].element);
    let row = dice.pick(&["i * pitch + t", "i * pitch + t", "i + t", "i * 20 + t", "2 * i + t", "at"]);
    let [stored, a, b] = [(0, "i"), (1, row), (2, "t")].map(|(which, index)| values.element(which).replace('@', index));
    let step =
        dice.pick(&[format!("{a} * {b}"), format!("{a} * {b}"), format!("{a} * {b}"), a.clone(), format!("{a} * {a}")]);
    let start = if dice.chance(30) { term(values, kind, 0, &["i"]) } else { "0".into() };
    values.variables.extend((!is_float(kind)).then(|| "s".into()));
    let result = match dice.chance(30) && !is_float(kind) && !is_float(output) {
        true => format!("s + {}", term(values, kind, 1, &["i"])),
        false if is_float(kind) && !is_float(output) => "(int32_t)s & 7".into(),
        false => "s".into(),
    };
    let ending =
        dice.pick(&[format!("{stored} = {result};"), format!("{stored} += {result};"), "total += (int32_t)s;".into()]);
    let (count, taps) = (dice.word("n n n n&~3"), dice.word("(k&15)+1 (k&15)+1 k&15 17 20"));
    let nest = format!(
        "long taps = {taps}, pitch = taps + (k >> 4 & 1), at = 0;
  for (long i = 0; i < ({count}); i++) {{
    {kind} s = {start};
    _Pragma(\"GCC unroll 1\") for (long t = 0; t < taps; t++, at++) s += {step};
    {ending}
  }}"
    );
    (nest, (21, 24))
}

fn whole(values: &mut Expressions, kind: &'static str) -> (String, Reach) {
    let size = values.dice.pick(&[128, 131, 256, 257]);
    let (stored, value) = (values.element(0).replace('@', "i"), term(values, kind, 2, &["i"]));
    (format!("for (long i = 0; i < {size}; i++) {stored} = {value};"), (0, size))
}

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let mut values = Expressions { dice, arrays: arrays(target, dice), index: Some("@".into()), variables: Vec::new() };
    values.arrays.iter_mut().for_each(|array| (array.is_reversed, array.stride) = (false, 1));
    let [d, a, b] = values.arrays.each_ref().map(|array| array.element);
    let (walk, own): (Walk, _) = match dice.roll(0..=9) {
        0..=4 => (columns, d),
        5..=8 => (rows, a),
        _ => (whole, d),
    };
    let (nest, (per_trip, besides)) =
        walk(&mut values, if is_float(own) { own } else { dice.word("int32_t uint32_t") });
    let promise = dice.maybe(25, "restrict");
    let source = format!(
        "int32_t {}({d} *{promise} d, {a} *{promise} a, {b} *{promise} b, int n, int k, int64_t *out, float x) {{
  {d} *d0 = d; {a} *a0 = a; {b} *b0 = b; uint32_t total = 0;
  {nest}
  return total;\n}}\n",
        Case::name(number),
    );
    let buffers = values.arrays.each_ref().map(|array| array.buffer(per_trip, besides));
    let (uses_floats, is_restricted) = (values.arrays.iter().any(|array| is_float(array.element)), !promise.is_empty());
    Case { returns: Returns::Int32, uses_floats, is_restricted, ..Case::new(number, source, buffers) }
}
