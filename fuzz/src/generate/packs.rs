//! Straight C that does the same to neighbouring elements, or nearly, some of it inside a loop.

use lathe_driver::Target;

use super::{
    expression::{Expressions, NARROW_INTEGERS, bytes_of, is_float},
    scalar::arrays,
};
use crate::{case::Case, dice::Dice};

/// No index, with all that a loop adds to it, reaches this.
const REACH: i64 = 160;
/// What may stand between two statements.
const INTRUDERS: [&str; 10] = [
    "opaque(out);",
    "++*(volatile int8_t *)out;",
    "__asm__ volatile(\"\" ::: \"memory\");",
    "r += (int32_t)d[@];",
    "r ^= (int32_t)a[@];",
    "r = r * 3 + k;",
    "b[@] = k & 7;",
    "d[@] = 1;",
    "out[1] = r;",
    "r = r < k ? k : r + 1;",
];

struct Block<'d> {
    dice: &'d Dice,
    values: Expressions<'d>,
    lanes: i64,
}

impl Block<'_> {
    /// A text for each lane. Each `@` becomes an index, and each `$` a constant that may differ from lane to lane.
    fn repeat(&self, text: &str) -> Vec<String> {
        let (dice, last) = (self.dice, self.lanes - 1);
        let mut copies = vec![String::new(); self.lanes as usize];
        for (position, piece) in text.split_inclusive(['@', '$']).enumerate() {
            let (manner, step) = (dice.roll(0..=if position == 0 { 150 } else { 29 }), dice.roll(-2..=3));
            for (lane, copy) in (0..).zip(&mut copies) {
                let number = match (piece.chars().last(), manner) {
                    (Some('@'), 0 | 1) => last - lane,
                    (Some('@'), 2 | 3) => lane ^ 1,
                    (Some('@'), 4) => 2 * lane,
                    (Some('@'), 5) => 2,
                    (Some('@'), 6) => lane + 1,
                    (Some('@'), 7) => dice.roll(0..=last),
                    (Some('@'), _) => lane,
                    (Some('$'), 0..10) => lane * step + 1,
                    (Some('$'), 10..20) => step * (1 - 2 * (lane & 1)),
                    (Some('$'), _) => dice.roll(-9..=9),
                    _ => {
                        *copy += piece;
                        continue;
                    }
                };
                *copy += &format!("{}({number})", &piece[..piece.len() - 1]);
            }
        }
        copies
    }

    fn value(&mut self, element: &str) -> String {
        let value = self.values.of_type(element, self.dice.pick(&[0, 1, 1, 1, 2]));
        format!("{value}{}", self.dice.maybe(15, self.dice.word("*$ +$ +a[@]*$")))
    }

    /// Stores of mixed sizes that fill or copy a run of bytes.
    fn bytes(&self) -> Vec<String> {
        let (dice, mut statements) = (self.dice, Vec::new());
        let (source, fill) = (dice.word("a a d"), dice.pick(&[None, None, None, Some("0"), Some("-1"), Some("k")]));
        let (mut offset, distance) = (dice.roll(0..=3), dice.pick(&[0, 0, 4, 8, 16, 32]));
        while offset < 2 * self.lanes + 8 {
            let widest = bytes_of(self.values.arrays[0].element).min(bytes_of(self.values.arrays[1].element));
            let fits = |size: &i64| offset % size == 0 && *size <= widest;
            let size = Some(dice.pick(&[1, 2, 2, 4, 4])).filter(fits).unwrap_or(1);
            let place = |array, offset| format!("*(int{}_t *)((char *){array} + {offset})", 8 * size);
            let value = fill.map_or_else(|| place(source, offset + distance), String::from);
            statements.push(format!("{} = {value};", place("d", offset)));
            offset += size;
        }
        statements
    }

    fn complex(&self) -> Vec<String> {
        let (dice, [x, y]) = (self.dice, self.dice.pick(&[["a", "b"], ["a", "b"], ["d", "b"], ["a", "a"]]));
        let [minus, plus] = dice.pick(&[["-", "+"], ["-", "+"], ["+", "-"], ["-", "-"]]);
        let [real, imaginary] = match dice.chance(50) {
            true => [format!("p {minus} w"), format!("q {plus} v")],
            false => [format!("p * v {minus} q * w"), format!("p * w {plus} q * v")],
        };
        let assign = dice.word("= = += -=");
        let pair = |even: i64| {
            let odd = even + 1;
            format!(
                "{{ __auto_type p = {x}[{even}]; __auto_type q = {x}[{odd}]; __auto_type v = {y}[{even}]; \
                 __auto_type w = {y}[{odd}]; d[{even}] {assign} {real}; d[{odd}] {assign} {imaginary}; }}"
            )
        };
        (0..self.lanes).step_by(2).map(pair).collect()
    }

    fn statements(&mut self) -> Vec<String> {
        let (dice, lanes, d) = (self.dice, self.lanes, self.values.arrays[0].element);
        let text = match dice.roll(0..=19) {
            0 | 1 => return self.bytes(),
            2..=4 => return self.complex(),
            5..=7 => {
                let term = if dice.chance(50) { "(int32_t)a[@] * (int32_t)b[@]".into() } else { self.value("int32_t") };
                format!("r {} (int32_t)({term});", dice.word("+= += += -="))
            }
            8 | 9 => {
                let (source, factor) = (dice.word("d a"), dice.word("1 1 3 b[@]"));
                format!(
                    "{{ {d} p = {source}[@], q = {source}[@ + {lanes}] * {factor}; d[@] = p + q; d[@ + {lanes}] = p - q; }}"
                )
            }
            10 | 11 => {
                let (fields, same) = (dice.roll(2..=4), self.value(d));
                let mut field = |field| {
                    let value = if dice.chance(40) { same.clone() } else { self.value(d) };
                    format!("d[@] = {value};").replace('@', &format!("@ * {fields} + {field}"))
                };
                (0..fields).map(&mut field).collect()
            }
            12 => format!("d[@] = {};", dice.word("k 0 3 x $ k+$ d[@+1] a[@]")),
            13 => format!("*e++ = {};", self.value(d)),
            // Every load comes before every store.
            14 | 15 => {
                let value = self.value(d);
                let loads = (0..).zip(self.repeat(&value)).map(|(lane, value)| format!("t[{lane}] = {value};"));
                return loads.chain((0..lanes).map(|lane| format!("d[{lane}] = t[{lane}];"))).collect();
            }
            _ => format!("d[@] {} {};", dice.word("= = = +="), self.value(d)),
        };
        let mut statements = self.repeat(&text);
        match dice.roll(0..=9) {
            0 => statements.reverse(),
            1 => dice.shuffle(&mut statements),
            _ => {}
        }
        statements
    }
}

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let mut arrays = arrays(target, dice);
    let common = dice.maybe(50, Some(if dice.chance(25) { "float" } else { dice.word(NARROW_INTEGERS) }));
    for array in &mut arrays {
        (array.element, array.stride) = (common.unwrap_or(array.element), 1);
        (array.is_reversed, array.reach) = (false, Some(0));
    }
    let values = Expressions { dice, arrays, index: Some("@".into()), variables: vec!["k".into()] };
    let (mut block, mut statements) = (Block { dice, values, lanes: 0 }, Vec::new());
    for _ in 0..dice.pick(&[1, 1, 1, 2]) {
        block.lanes = dice.pick(&[2, 4, 4, 4, 5, 6, 8, 8, 8, 11, 12, 16, 16]);
        statements.append(&mut block.statements());
    }
    for _ in 0..dice.pick(&[0, 0, 0, 1, 1, 3]) {
        let intruder = dice.pick(&INTRUDERS).replace('@', &dice.roll(0..=block.lanes).to_string());
        statements.insert(dice.roll(0..=statements.len() as i64) as usize, intruder);
    }
    let (is_restricted, body, call) = (dice.chance(35), statements.join("\n  "), dice.maybe(30, "opaque(out);"));
    let body = match dice.roll(0..=9) {
        0..=2 => format!("for (int i = n & 3; i > 0; i--) {{ e = d; {body} d += k & 1; a += 2; {call} }}"),
        3 => format!("if (n & 1) {{ {body} }}"),
        _ => body,
    };
    let ([d, a, b], only) =
        (block.values.arrays.each_ref().map(|it| it.element), if is_restricted { "restrict" } else { "" });
    let source = format!(
        "int32_t {}({d} *{only} d, {a} *{only} a, {b} *{only} b, int n, int k, int64_t *out, float x) {{
  {d} *d0 = d, *e = d, t[16]; {a} *a0 = a; {b} *b0 = b; int32_t r = {};
  {body}
  return r{};\n}}\n",
        Case::name(number),
        dice.word("0 0 k 5"),
        dice.maybe(20, " + (int32_t)(uint8_t)((uintptr_t)e - (uintptr_t)d0)"),
    );
    let buffers = block.values.arrays.each_ref().map(|array| array.buffer(0, REACH));
    let uses_floats = block.values.arrays.iter().any(|array| is_float(array.element));
    Case { uses_floats, is_restricted, ..Case::new(number, source, buffers) }
}
