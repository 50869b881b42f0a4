//! C loops that store with a stride, through a table, in records or to one place, some beside an array on the stack.

use lathe_driver::Target;

use super::{
    expression::{Expressions, is_float},
    scalar::arrays,
};
use crate::{case::Case, dice::Dice};

/// The greatest `pitch`, and how far past its multiples an index reaches.
const PITCH: i64 = 7;
const REACH: i64 = 40;

const INDICES: [&[&str]; 7] = [
    &["i * pitch", "i * pitch + gap"],
    &["i * pitch", "i * pitch + 1", "i * pitch + 2", "i * pitch + 3"],
    &["i", "i * pitch"],
    &["i", "i", "last + i * back", "i * pitch + gap"],
    &["i", "i", "(uint8_t)b0[i] & 15"],
    &["i", "2 * ((uint8_t)b0[i] & 15)", "2 * ((uint8_t)b0[i] & 15) + 1"],
    &["i", "i", "gap"],
];

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let mut values = Expressions { dice, arrays: arrays(target, dice), index: Some("@".into()), variables: Vec::new() };
    values.arrays.iter_mut().for_each(|array| (array.is_reversed, array.reach) = (false, Some(0)));
    let (indices, [d, a, b]) = (dice.pick(&INDICES), values.arrays.each_ref().map(|array| array.element));
    let place = |text: String| {
        let pieces = text.split('@').map(String::from);
        pieces.reduce(|done, piece| done + dice.pick(indices) + &piece).unwrap_or_default()
    };
    let mut statement = || format!("{} {} {};", values.element(0), dice.word("= = +="), values.of_type(d, 1));
    let body: String = match dice.roll(0..=9) {
        0 => {
            let (same, fields) = (statement(), dice.pick(&[3, 3, 6]));
            (0..fields).map(|field| same.replace('@', &format!("i * {fields} + {field}"))).collect()
        }
        1 => place(format!(
            "{d} p = d[i * pitch], q = d[i * pitch + gap]; d[i * pitch] = p + q; d[i * pitch + gap] = p - q;"
        )),
        // A compiler makes one vector of these sums, and builds its operands on the stack.
        2 => {
            // A large integer would make a float sum round, and its order show.
            let [left, right] =
                [(a, b), (b, a)].map(|(own, other)| if is_float(other) && !is_float(own) { "(int8_t)" } else { "" });
            (0..4).map(|row| format!("s{row} += {left}a[i + {row} * gap] * {right}b[i];")).collect()
        }
        // Records are read from the end, as the second half of a real transform is.
        5 => {
            let [one, other] = ["a[2 * (n - 1 - i)]", "a[2 * (n - 1 - i) + 1]"];
            format!("d[2 * i] = {one} + {other}; d[2 * i + 1] = {other} - {};", dice.pick(&[one, "a[2 * (n - i)]"]))
        }
        3 | 4 => {
            let index = dice.pick(indices);
            let [one, other, last] = [statement(), statement(), statement()].map(|side| side.replacen('@', index, 1));
            let last = dice.maybe(70, last);
            place(format!("if (a[i] > 3) {{ {one} }} else if (b[i] < k) {{ {other} }} else {{ {last} }}"))
        }
        _ => {
            (0..dice.roll(1..=3)).map(|_| place(dice.maybe(10, "if (a[i] > 3) ").to_string() + &statement())).collect()
        }
    };
    let held: Vec<String> = (0..dice.pick(&[0, 0, 6, 12])).map(|index| format!("v{index}")).collect();
    let settings: String = held.iter().map(|held| format!("int32_t {held} = k; HIDE({held}); ")).collect();
    let read_later: String = held.iter().map(|held| format!(" ^ {held}")).collect();
    let local = dice.maybe(30, "int64_t local[12] = {k}; opaque(local); out[1] = local[10];");
    let sum = if is_float(a) || is_float(b) { "float" } else { "uint32_t" };
    let source = format!(
        "int32_t {}({d} *d, {a} *a, {b} *b, int n, int k, int64_t *out, float x) {{
  {d} *d0 = d; {a} *a0 = a; {b} *b0 = b; {sum} s0 = 0, s1 = 0, s2 = 0, s3 = 0; {local} {settings}
  {index} pitch = k & {PITCH}, gap = k >> 3 & {PITCH}, back = -pitch, last = (n - 1) * pitch;
  HIDE(pitch); HIDE(gap); HIDE(back);
  for ({index} i = {start}; i {bound}; i += {step}) {{ {body} }}
  {sum} *sums = ({sum} *)(out + 2); sums[0] = s0; sums[1] = s1; sums[2] = s2; sums[3] = s3;
  return 0{read_later};\n}}\n",
        Case::name(number),
        index = dice.word("int long"),
        start = dice.word("0 0 gap"),
        bound = dice.word("<n <n <=n-1"),
        step = dice.word("1 1 1 gap+1"),
    );
    let buffers = values.arrays.each_ref().map(|array| array.buffer(PITCH, REACH));
    let uses_floats = values.arrays.iter().any(|array| is_float(array.element));
    Case { least: -7, uses_floats, ..Case::new(number, source, buffers) }
}
