//! C loops that leave by what they load, and loops whose end a compiler copies into both sides of a branch.
//!
//! Each function first makes its data pass the tests, and then plants an element that fails the first of them. That is
//! the last of its buffer, so a count may be too great or missing, and a load past it meets inaccessible memory.

use super::expression::bytes_of;
use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

const ELEMENTS: &str = "uint8_t uint8_t uint8_t int8_t uint16_t int16_t int16_t uint32_t int32_t int64_t";

/// What holds while the loop goes on, what makes it hold, and what makes it fail. `@` is an index.
const TESTS: [[&str; 3]; 13] = [
    ["a[@]", "a[@] |= 1", "a[@] = 0"],
    ["a[@]", "a[@] |= 1", "a[@] = 0"],
    ["!a[@]", "a[@] = 0", "a[@] = key | 2"],
    ["a[@] != key", "a[@] ^= a[@] == key", "a[@] = key"],
    ["a[@] < 100", "a[@] &= 63", "a[@] = 120"],
    ["a[@] > (k & 31)", "a[@] = a[@] & 63 | 32", "a[@] = 0"],
    ["!(a[@] & 64)", "a[@] &= ~64", "a[@] |= 64"],
    ["(a[@] == 32 || a[@] == 9)", "a[@] = a[@] & 4 ? 32 : 9", "a[@] = 33"],
    ["(unsigned)(a[@] - 48) < 10", "a[@] = 48 + (a[@] & 7)", "a[@] = 47"],
    ["a[@] == b[@]", "b[@] = a[@]", "b[@] = a[@] ^ 1"],
    ["a[@] == b[@]", "b[@] = a[@]", "b[@] = a[@] ^ 1"],
    ["b[@]", "b[@] |= 1", "b[@] = 0"],
    ["a[@] + b[@] < 90", "a[@] &= 31, b[@] &= 31", "a[@] = b[@] = 50"],
];
/// Tests that cannot be planted.
const FURTHER_TESTS: [&str; 6] =
    ["a[@] != k", "a[@] != last", "(a[@] & 1 || b[@] != 7)", "s < 3000", "a[@] != (uint8_t)i", "a[@] != out[1]"];
const WORK: [&str; 11] = [
    "d[@] = a[@];",
    "d[@] = a[@];",
    "d[@] = a[@] + k;",
    "d[@] += b[@];",
    "d[@] = i;",
    "if (a[@] & 2) d[@] = k;",
    "d[@] = ((uint8_t *)out)[a[@] & 15];",
    "s += a[@];",
    "s += a[@] > b[@];",
    "s = MAX(s, a[@]);",
    "last = a[@];",
];
const COPIED_ENDS: [&str; 4] = [
    "if (a[i] > last) last = a[i], s = i;",
    "if (a[i] <= last) last = a[i], s = i;",
    "if (a[i] > 0) { uint32_t t = (uint32_t)a[i] * b[i]; d[i] += t ^ t >> 7; }",
    "if (a[i] & 1) s += b[i], d[i] = k;",
];

pub fn generate(dice: &Dice, number: usize) -> Case {
    let a = dice.word(ELEMENTS);
    let [d, b] = [70, 90].map(|percent| if dice.chance(percent) { a } else { dice.word(ELEMENTS) });
    let (index, is_restricted) = (dice.word("int int unsigned long uintptr_t"), dice.chance(25));
    let (body, spares_b) = match dice.chance(12) {
        true => (format!("last = a[0]; for (i = 0; i < n; i++) {}", dice.pick(&COPIED_ENDS)), false),
        false => search(dice),
    };
    let source = format!(
        "int32_t {}({d} *{only} d, {a} *{only} a, {b} *{only} b, int n, int k, int64_t *{only} out, float x) {{
  {a} key = k, last = 5, *a0 = a, *end = a + n; {index} i = 0; {sum} s = 0;
  {body}
  out[2] = s; return {result};\n}}\n",
        Case::name(number),
        only = dice.maybe(100 * i64::from(is_restricted), "restrict"),
        sum = dice.word("uint32_t uint32_t int32_t uint64_t"),
        result = dice.pick(&["i + (a - a0)", "i + (a - a0)", "a - a0", "i + last", "7"]),
    );
    let buffers = [(d, false), (a, false), (b, spares_b)].map(|(element, is_short)| {
        let size = bytes_of(element);
        Buffer::of_integers(size, size, if is_short { -size } else { 0 })
    });
    Case { least: 1, is_restricted, ..Case::new(number, source, buffers) }
}

/// The statements of a search, and whether they leave the last element of `b` alone.
fn search(dice: &Dice) -> (String, bool) {
    let tests: Vec<[&str; 3]> = (0..dice.pick(&[1, 1, 1, 2, 2, 3])).map(|_| dice.pick(&TESTS)).collect();
    let (walks, is_rare) = (dice.chance(40), dice.chance(80));
    let exit = |stays: &str| {
        let leave = dice.pick(&["break", "break", "return i ^ (a - a0) ^ s", "return a[@] + 1", "return -1"]);
        match is_rare {
            true => format!("if (__builtin_expect_with_probability(!({stays}), 0, 0.99)) {leave};"),
            false => format!("if (!({stays})) {leave};"),
        }
    };
    let mut steps: Vec<String> = tests.iter().map(|test| exit(test[0])).collect();
    steps.extend(dice.chance(12).then(|| exit(dice.pick(&FURTHER_TESTS))));
    for _ in 0..dice.pick(&[0, 0, 0, 1, 1, 2]) {
        let position = if dice.chance(75) { steps.len() } else { dice.roll(0..=steps.len() as i64) as usize };
        steps.insert(position, dice.pick(&WORK).into());
    }
    let first_exit = steps.iter().position(|step| step.contains("!(")).unwrap_or(0);
    let spares_b = !steps[..=first_exit].iter().any(|step| step.contains("b[@]"));

    let exact = ["i < n", "i < n", "i != n", "i < n && i < 50", if walks { "a != end" } else { "a + i < end" }];
    let loose = ["1", "1", "1", "i < n + (k & 255)", "(uintptr_t)i < ~(uintptr_t)(k & 3)", "i != n + (k & 63)"];
    let is_exact = !spares_b && dice.chance(60) || dice.chance(20);
    let (count, is_planted) = (dice.pick(if is_exact { &exact[..] } else { &loose }), !is_exact || dice.chance(40));
    let at = |text: &str, index: &str| text.replace('@', index);
    let passes: String = tests.iter().rev().map(|test| at(test[1], "j") + "; ").collect();
    let early =
        format!("if (k & 4 && n > 1) {{ int j = (k >> 3 & 255) % (n - 1); {}; }}", at(dice.pick(&tests)[2], "j"));
    let last = if is_planted { at(tests[0][2], "n - 1") } else { String::new() };
    let text = format!(
        "for (int j = 0; j < n - 1; j++) {{ {passes}}} {early} {last}; HIDE(a); HIDE(b); a0 = a;
  for (; {count}; i++{step}) {{ {body} }}",
        step = dice.maybe(100 * i64::from(walks), ", a++, b++, d++"),
        body = at(&steps.concat(), if walks { "0" } else { "i" }),
    );
    (text, spares_b && is_planted)
}
