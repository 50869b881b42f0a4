//! C loops of fixed-point arithmetic: products in pieces, wide values between narrow ones, shifts by a variable, and
//! halfwords packed in words.

use lathe_driver::Target;

use super::expression::bytes_of;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

// `A` and `B` are operands, `H` is a halfword, `N` a shift near the width of a fraction, and `R` a rounding addend.
const FORMS: [&str; 17] = [
    "(int32_t)((int64_t)A * B + R >> N + 16)",
    "(int32_t)((int64_t)A * B + (R << 16) >> N + 16)",
    "(A * B + R >> N)",
    "((A >> 16) * H + ((A & 0xffff) * H >> 16))",
    "((A >> 16) * H * 2 + ((A & 0xffff) * H >> 15))",
    "((A >> 16) * H * 2 + ((uint32_t)((A & 0xffff) * H) >> N))",
    "({ int32_t v = A * 3 + B; (uint32_t)v > 255 ? ~v >> 31 & 255 : v; })",
    "({ int32_t v = A - B >> 4; if ((uint32_t)v > R + 255) v = v < 0 ? 0 : 255; v; })",
    "(A / (k | 1))",
    "((uint32_t)A % (k | 2))",
    "(A / ((int16_t)k | 4))",
    "(A >> B)",
    "(A << B)",
    "((uint32_t)A >> B)",
    "(A >> (B & 31))",
    "((uint32_t)A << 7 | (uint32_t)A >> 25)",
    "(A - B < 0 ? B - A : A - B)",
];
const OPERANDS: &str = "a[i] a[i] a[i] b[i] b[i] k k (int16_t)k 23170 -32768 (-0x7fffffff-1)";
// Each is done to both halves of a word, which `@` extracts.
const HALVES: [&str; 4] =
    ["CLAMP(@(a[i]) + @(b[i]), -32768, 32767)", "@(a[i]) * @(b[i]) >> 15", "@(a[i]) - k", "MAX(@(a[i]), @(b[i]))"];

// Each needs twice the width of its operands `A` to `D`.
const WIDE_FORMS: [&str; 10] = [
    "A * B",
    "A * B",
    "A * B + C * D",
    "A * B - C * 77",
    "A * B + C * (256 - B)",
    "A + B - C",
    "A + (B << 3) + C",
    "(A - 128) * 359",
    "MAX(A * B, C * 3)",
    "(A * B > C ? A + C : B * D)",
];
const LIMITS: [&str; 7] =
    ["-32768, 32767", "0, 65535", "-128, 127", "0, 255", "-32767, 32767", "16, 235", "(-0x7fffffff-1), 0x7fffffff"];

/// A statement on narrow elements whose values are wide in between.
fn widening(dice: &Dice, element: &str) -> String {
    let bits = 8 * bytes_of(element);
    let value = || {
        let operand = || {
            dice.word("a[i] a[i] b[i] b[i] b[i] d[i] (T)k (T)(k>>8) (int8_t)a[i] (b[i]&15) 100 (T)i")
                .replace('T', element)
        };
        let widest = if bits == 32 { "(int64_t)" } else { "" };
        let form = dice.pick(&WIDE_FORMS).replace("MAX", "max");
        let form =
            ['A', 'B', 'C', 'D'].iter().fold(form, |form, &it| form.replace(it, &format!("{widest}{}", operand())));
        let amount = dice.pick(&[0, 1, bits / 2, bits - 2, bits - 1, bits - 1, bits, bits, bits + 1]);
        let half = dice.pick(&[0, 1 << amount >> 1, 1i64 << amount >> 1, 3]);
        let shifted = format!("({} + {half} >> {amount})", form.replace("max", "MAX"));
        let own = match bits {
            8 => 2,
            16 => 0,
            _ => 6,
        };
        let limits = if dice.chance(70) {
            LIMITS[own + usize::from(element.starts_with('u') && bits < 32)]
        } else {
            dice.pick(&LIMITS)
        };
        if dice.chance(55) { format!("({{ __auto_type v = {shifted}; CLAMP(v, {limits}); }})") } else { shifted }
    };
    match dice.roll(0..=7) {
        0 => format!("total += {};", value()),
        1 => format!("total += {}; d[i] = {};", value(), value()),
        2 => format!("d[i] = {} {} {};", value(), dice.word("+ - ^"), value()),
        3 => format!("if (a[i] > b[i]) d[i] = {};", value()),
        _ => format!("d[i] = {};", value()),
    }
}

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let widens = dice.chance(40);
    let is_packed = !widens && dice.chance(25);
    let common = dice.word(if widens {
        "int16_t int16_t int16_t uint16_t int8_t uint8_t uint8_t int32_t"
    } else {
        "int32_t int32_t int16_t"
    });
    let [d, a, b] = [0; 3].map(|_| match () {
        () if is_packed => "int32_t",
        () if dice.chance(80) => common,
        () => dice.word("int8_t uint8_t int16_t uint16_t int32_t"),
    });
    let term = || {
        let (first, second) = (dice.word("a[i] a[i] b[i]"), dice.word(OPERANDS));
        let form = dice.pick(&FORMS).replace('H', "(int16_t)B").replace('N', dice.word("15 15 15 16 14"));
        form.replace('R', dice.word("0 0x4000 0x4000 0x8000")).replace('A', first).replace('B', second)
    };
    let halves = |form: &str| {
        let upper = dice.pick(&["HIGH", "HIGH", "HIGH", "HIGH", "LOW", "(uint16_t)HIGH"]);
        [form.replace('@', "LOW"), form.replace('@', upper)]
    };
    let body = match dice.roll(0..=4) {
        _ if widens => widening(dice, common),
        0 if is_packed => format!("total += {};", halves("@(a[i]) * @(b[i])").join(" + ")),
        2 if is_packed => {
            let byte = |word: &str, shift: i64| {
                format!("({})({word} >> {shift})", dice.word("int8_t int8_t int8_t int8_t uint8_t"))
            };
            let products = [0, 8, 16, 24].map(|shift| format!("{} * {}", byte("a[i]", shift), byte("b[i]", shift)));
            format!("total += {};", products.join(" + "))
        }
        1 if is_packed && target == Target::CortexM55 => {
            let stem = dice.word("qadd16 qsub16 uqadd16 uqsub16 smuad smusd smuadx");
            format!("int32_t r; __asm__(\"{stem} %0, %1, %2\" : \"=r\"(r) : \"r\"(a[i]), \"r\"(b[i])); d[i] = r;")
        }
        _ if is_packed => {
            let [low, high] = halves(dice.pick(&HALVES));
            format!("d[i] = (uint16_t)({low}) | (uint32_t)({high}) << 16;")
        }
        0 => format!("total += ({}){};", dice.word("int32_t uint32_t"), term()),
        1 => format!("d[i] = {} {} {};", term(), dice.word("+ -"), term()),
        _ => format!("d[i] = {};", term()),
    };
    let source = format!(
        "#define LOW(word) (int16_t)(word)\n#define HIGH(word) ((word) >> 16)
int32_t {}({d} *d, {a} *a, {b} *b, int n, int k, int64_t *out, float x) {{
  {} total = 0;
  for (int i = 0; i < n; i++) {{ {body} }}
  *out = total;
  return 0;\n}}\n",
        Case::name(number),
        dice.word("uint32_t uint64_t"),
    );
    let buffers = [d, a, b].map(|element| Buffer::of_integers(bytes_of(element), bytes_of(element), 0));
    Case { least: -7, ..Case::new(number, source, buffers) }
}
