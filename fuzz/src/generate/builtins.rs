//! C functions that copy, move and fill memory by calls, and that count zeros.

use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

// `N` is a size of at most `4 * n + 32` bytes. The buffers may overlap, so `memcpy` has a local on one side.
const STATEMENTS: [&str; 12] = [
    "__builtin_memset(d, k, N);",
    "total += (uint8_t *)__builtin_memset(d + 1, 0, N) - d;",
    "__builtin_memmove(d, a, N);",
    "__builtin_memmove(d + (k & 7), d + 3, N);",
    "total += (uint8_t *)__builtin_memmove(d + 2, b, N) - d;",
    "__builtin_memcpy(local, a, N & 63); total += local[k & 63];",
    "__builtin_memcpy(d, local, N & 63);",
    "total += __builtin_clz(a[i] << (k & 23) | 1);",
    "total += a[i] ? __builtin_clz(a[i] * b[i] + a[i]) : 3;",
    "total += __builtin_clzll((uint64_t)(a[i] + 1) << (b[i] & 55));",
    "total += __builtin_ctz((a[i] + 1) << (k & 15));",
    "total += __builtin_ctzll((uint64_t)(b[i] + 1) << (a[i] & 55));",
];

pub fn generate(dice: &Dice, number: usize) -> Case {
    let statement = || {
        let plain = dice.pick(&STATEMENTS).replace('N', dice.word("n n*4 (n+(k&31)) (k&31) i"));
        match dice.roll(0..=3) {
            0 => format!("for (int i = 0; i < n && i < 9; i++) {{ {plain} }}"),
            1 => format!("if (k & {}) {{ {plain} }}", dice.word("1 2 64")),
            _ => plain,
        }
    };
    let body: String = (0..dice.roll(1..=3)).map(|_| statement()).collect();
    let source = format!(
        "int32_t {}(uint8_t *d, uint8_t *a, uint8_t *b, int n, int k, int64_t *out, float x) {{
  uint8_t local[64];
  int32_t total = 0, i = n >> 1;
  for (int at = 0; at < 64; at++) local[at] = at * k;
  {body}
  *out = total + local[n & 63];
  return total + (x > 1);\n}}\n",
        Case::name(number),
    );
    Case::new(number, source, [Buffer::of_integers(1, 4, 48); 3])
}
