//! A loop of Helium intrinsics, and a scalar loop for its remainder that mostly does the same.

use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

/// An expression on vectors, and on scalars.
fn expression(dice: &Dice, suffix: &str, element: &str, depth: i64) -> [String; 2] {
    if depth == 0 {
        let from = dice.word("a a b b d");
        return [format!("vld1q_{suffix}({from} + i)"), format!("{from}[i]")];
    }
    let [u, x] = expression(dice, suffix, element, depth - 1);
    let [v, y] = expression(dice, suffix, element, dice.roll(0..=depth - 1));
    let operators = [("vaddq", "+"), ("vsubq", "-"), ("vmulq", "*"), ("vandq", "&"), ("vorrq", "|"), ("veorq", "^")];
    // Now and then the two loops differ, in one of the ways that are easy to overlook.
    let (stem, operator) = dice.pick(&operators);
    let operator = if dice.chance(4) { dice.pick(&operators).1 } else { operator };
    let (x, y) = if dice.chance(8) { (y, x) } else { (x, y) };
    let (constant, slip) = (dice.word("3 5 7 k"), i64::from(dice.chance(5)));
    let element = if dice.chance(4) { dice.word("int8_t uint8_t int16_t uint16_t") } else { element };
    let [vector, scalar] = match dice.roll(0..=9) {
        0 => [format!("vmaxq({u}, {v})"), format!("{x} > {y} ? {x} : {y}")],
        1 => [format!("vminq({u}, {v})"), format!("{x} < {y} ? {x} : {y}")],
        2 => [format!("vshrq({u}, 3)"), format!("{x} >> {}", 3 + slip)],
        3 => [format!("vmulq_n_{suffix}({u}, {constant})"), format!("{x} * ({constant} + {slip}u)")],
        4 => [format!("{stem}({u}, vdupq_n_{suffix}({constant}))"), format!("{x} {operator} ({constant} + {slip}u)")],
        _ => [format!("{stem}({u}, {v})"), format!("(uint32_t){x} {operator} {y}")],
    };
    [vector, format!("({element})({scalar})")]
}

pub fn generate(dice: &Dice, number: usize) -> Case {
    let (kind, bits) = (dice.word("int uint"), dice.pick(&[8, 16, 32]));
    let (suffix, element, lanes) =
        (format!("{}{bits}", kind[..1].replace('i', "s")), format!("{kind}{bits}_t"), 128 / bits);
    let [vector, scalar] = expression(dice, &suffix, &element, dice.roll(0..=2));
    let [vector, scalar] = match dice.roll(0..=5) {
        0 => [format!("s = vaddvaq(s, {vector});"), format!("{}s += (uint32_t){scalar};", dice.maybe(5, "s = 1, "))],
        1 => [format!("s = vmladavaq(s, {vector}, vld1q(b + i));"), format!("s += (uint32_t){scalar} * b[i];")],
        _ => [format!("vst1q(d + i, {vector});"), format!("d[i] = {scalar};")],
    };
    let step = |by: i64| format!("d += {by}; a += {by}; b += {by};");
    let (whole, one, between) = (step(lanes), step(1), dice.maybe(8, dice.word("a++; d++; s++; n--; *out=s;")));
    let loops = match dice.roll(0..=3) {
        0 => format!("for (; i + {lanes} <= n; i += {lanes}) {vector} {between} for (; i < n; i++) {scalar}"),
        1 => format!(
            "for (; n >= {lanes}; n -= {lanes}) {{ {vector} {whole} }} {between} while (n-- > 0) {{ {scalar} {one} }}"
        ),
        _ => format!(
            "for (unsigned c = (unsigned)n / {lanes}; c; c--) {{ {vector} {whole} }} {between}
  for (unsigned c = n & {}; c; c--) {{ {scalar} {one} }}",
            dice.pick(&[lanes - 1, lanes - 1, lanes - 1, lanes - 1, 1, 2 * lanes - 1])
        ),
    };
    let source = format!(
        "int {}({element} *d, {element} *a, {element} *b, int n, int k, int64_t *out) {{
  {kind}32_t s = {}; int i = 0;\n  {loops}\n  {}\n  return s;\n}}\n",
        Case::name(number),
        dice.word("0 k"),
        dice.maybe(20, dice.word("out[1]=(long)a; out[1]=i; out[1]=n;"))
    );
    Case::new(number, source, [Buffer::of_integers(bits / 8, bits / 8, 48); 3])
}
