//! C loops with invariant branches, with inner loops whose checks are invariant, and with short counts that are known.

use super::expression::bytes_of;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

const CONDITIONS: [&str; 8] =
    ["k > 3", "k & 2", "(k ^ n) & 4", "k * n < 50", "(uint8_t)k == 1", "n > 9 && k", "a[i] > k", "(k & 3) != 0"];
// `E` is an expression of the elements at `i`.
const STATEMENTS: [&str; 14] = [
    "d[i] = E;",
    "total += E;",
    "last = E; total ^= last;",
    "last = last * 3 + E;",
    "if (last > 40) break;",
    "if (a[i] == 5) continue;",
    "if (last == 77) return i;",
    "opaque(out);",
    "for (int j = 0; j < (k & 15); j++) d[j] += a[j] * last;",
    "for (int j = 0; j < (k & 15); j++) total += a[j] * b[j + i];",
    "for (int j = 0; j < COUNT; j++) d[i * COUNT + j] = a[i] >> j & 3;",
    "for (int j = 0; j < COUNT; j++) d[j] = a[j] - b[i];",
    "{ int p = a[4 * i] + a[4 * i + 2], q = a[4 * i] - a[4 * i + 2], r = a[4 * i + 1] + b[i], s = a[4 * i + 1] - b[i];
       d[4 * i] = p + r; d[4 * i + 1] = q + s >> 1; d[4 * i + 2] = q - s; d[4 * i + 3] = (p - r) * 3; }",
    "last = CLAMP(last + a[i], -100, 99);",
];
const EXPRESSIONS: [&str; 5] = ["a[i] + b[i]", "a[i] * k", "a[i] ^ last", "b[i] >> 2", "total - i"];

fn statements(dice: &Dice, depth: u8) -> String {
    let one = |_| match depth {
        1.. if dice.chance(55) => {
            let (condition, chosen) = (dice.pick(&CONDITIONS), statements(dice, depth - 1));
            let condition =
                if dice.chance(40) { format!("__builtin_expect(!!({condition}), 1)") } else { condition.into() };
            format!("if ({condition}) {{ {chosen} }} {}", dice.maybe(50, format!("else {{ {} }}", statements(dice, 0))))
        }
        _ => {
            let statement = dice.pick(&STATEMENTS).replace("COUNT", dice.word("2 3 4 4 8 16"));
            statement.replace(" E;", &format!(" {};", dice.pick(&EXPRESSIONS)))
        }
    };
    (0..dice.roll(1..=2)).map(one).collect()
}

pub fn generate(dice: &Dice, number: usize) -> Case {
    let [d, a, b] = [0; 3].map(|_| dice.word("int8_t uint8_t int16_t int16_t int32_t int32_t"));
    let limit = dice.word("n n n n 4 8 16");
    let source = format!(
        "int32_t {}({d} *d, {a} *a, {b} *b, int n, int k, int64_t *out, float x) {{
  {} total = 0;
  int32_t last = k, i;
  for (i = 0; i < {limit}; i++) {{ {} }}
  *out = total;
  return last + i;\n}}\n",
        Case::name(number),
        dice.word("uint32_t uint32_t uint64_t"),
        statements(dice, 2),
    );
    let buffers = [d, a, b].map(|element| {
        let bytes = bytes_of(element);
        Buffer::of_integers(bytes, 16 * bytes, 272 * bytes)
    });
    Case::new(number, source, buffers)
}
