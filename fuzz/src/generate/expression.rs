//! C expressions over the elements of a loop's buffers.

use crate::{
    case::{Buffer, Content},
    dice::Dice,
};

pub const NARROW_INTEGERS: &str = "int8_t uint8_t int16_t uint16_t int32_t uint32_t";
const CONSTANTS: &str = "0 1 1 2 3 5 7 8 15 16 100 127 128 255 256 -1 -2 -128 1000 32767 -32768 65535 0x12345 \
                         0x7fffffff 0x80000000u";

pub fn bytes_of(element: &str) -> i64 {
    match element {
        "float" => 4,
        "double" => 8,
        _ => element.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().map_or(4, |bits: i64| bits / 8),
    }
}

pub fn is_float(element: &str) -> bool {
    matches!(element, "float" | "double")
}

/// One of a function's three pointers.
pub struct Array {
    pub name: &'static str,
    pub element: &'static str,
    pub stride: i64,
    pub is_reversed: bool,
    /// The greatest offset from the current element that is used, and the greatest fixed index.
    pub reach: Option<i64>,
    pub table: i64,
}

impl Array {
    /// The memory that `rows * n + spare` trips use.
    pub fn buffer(&self, rows: i64, spare: i64) -> Buffer {
        let size = bytes_of(self.element);
        let content = match self.element {
            "float" => Content::Floats,
            "double" => Content::Doubles,
            _ => Content::Integers,
        };
        let (per_count, extra) =
            self.reach.map_or((0, 0), |reach| (rows * self.stride, reach + 1 + (spare - 1) * self.stride));
        let extra = if self.table > 0 { extra.max(self.table) } else { extra };
        Buffer { content, align: size, per_count: per_count * size, extra: extra * size }
    }
}

pub struct Expressions<'d> {
    pub dice: &'d Dice,
    pub arrays: [Array; 3],
    /// The element that this trip works on, unless the pointers themselves move.
    pub index: Option<String>,
    /// Integer variables that may be read.
    pub variables: Vec<String>,
}

impl Expressions<'_> {
    /// This trip's element of an array, or one near it.
    pub fn element(&mut self, which: usize) -> String {
        let Array { name, stride, is_reversed, reach, .. } = &mut self.arrays[which];
        let offset =
            if self.dice.chance(8) { self.dice.pick(&[1, 1, 2, 4, 9]) } else { self.dice.roll(0..=*stride - 1) };
        *reach = (*reach).max(Some(offset));
        match &self.index {
            Some(index) if *is_reversed => format!("{name}[(n - 1 - ({index})) * {stride} + {offset}]"),
            Some(index) => format!("{name}[({index}) * {stride} + {offset}]"),
            None => format!("{name}[{offset}]"),
        }
    }

    /// An element of a table at the start of an array.
    pub fn look_up(&mut self, which: usize, depth: i64) -> String {
        let size = self.dice.pick(&[4, 16, 256]);
        let index = if self.dice.chance(30) { "3".into() } else { format!("{} & {}", self.integer(depth), size - 1) };
        let array = &mut self.arrays[which];
        array.table = array.table.max(size);
        format!("{}0[{index}]", array.name)
    }

    fn load(&mut self) -> (String, &'static str) {
        let which = self.dice.pick(&[0, 1, 1, 1, 1, 2, 2, 2]);
        let element = self.arrays[which].element;
        let text = match self.dice.roll(0..=39) {
            0 | 1 => self.look_up(which, 0),
            // A field of a structure.
            2 if bytes_of(element) >= 4 && !is_float(element) => {
                let field = self.dice.word("int8_t uint8_t int16_t uint16_t");
                format!("(({field} *)&{})[{}]", self.element(which), self.dice.roll(0..=1))
            }
            _ => self.element(which),
        };
        (text, element)
    }

    fn invariant(&self) -> String {
        match self.dice.roll(0..=5) {
            0 => "k".into(),
            1 => format!("({})k", self.dice.word(NARROW_INTEGERS)),
            _ => format!("({})", self.dice.word(CONSTANTS)),
        }
    }

    pub fn condition(&mut self, depth: i64) -> String {
        let relation = self.dice.word("< <= > >= == != < >");
        if is_float(self.arrays[1].element) && self.dice.chance(80) {
            let other = if self.dice.chance(50) { self.dice.word("x 0 1").into() } else { self.real(0) };
            return format!("{}({} {relation} {other})", self.dice.maybe(20, "!"), self.real(depth));
        }
        match self.dice.roll(0..=9) {
            0 => format!("({} & {})", self.integer(depth), self.dice.word("1 4 128 0x8000 k")),
            1 => format!("({} {} {})", self.condition(0), self.dice.word("&& || & ^"), self.condition(0)),
            2..=5 => format!("({} {relation} {})", self.integer(depth), self.invariant()),
            _ => format!("({} {relation} {})", self.integer(depth), self.integer(0)),
        }
    }

    pub fn integer(&mut self, depth: i64) -> String {
        let dice = self.dice;
        if depth <= 0 {
            if dice.chance(12) && !self.variables.is_empty() {
                return dice.pick(&self.variables);
            }
            let (text, element) = self.load();
            return if is_float(element) { format!("(int32_t){text}") } else { text };
        }
        let a = self.integer(depth - 1);
        let mut other = || if dice.chance(35) { self.invariant() } else { self.integer(dice.roll(0..=depth - 1)) };
        match dice.roll(0..=27) {
            0..=8 => format!("({a} {} {})", dice.word("+ + - - * * & | ^"), other()),
            9..=11 => format!("({a} {} {})", dice.word(">> >> <<"), dice.word("1 1 2 4 7 8 9 15 16 17 24 31")),
            12 => format!("({a} {} ({} & {}))", dice.word(">> <<"), other(), dice.word("7 15 31")),
            13 | 14 => format!("({}){a}", dice.word(NARROW_INTEGERS)),
            15 => format!("({}{a})", dice.word("- ~ !")),
            16 | 17 => format!("{}({a}, {})", dice.word("MIN MAX"), other()),
            18 => format!("ABS({a}{})", dice.maybe(50, format!(" - {}", other()))),
            19 | 20 => {
                let bounds = ["-128, 127", "0, 255", "-32768, 32767", "0, 65535", "-127, 127", "0, 127", "-5, 300"];
                format!("CLAMP({a} {} {}, {})", dice.word("+ - + *"), other(), dice.pick(&bounds))
            }
            21 => {
                let shift = dice.pick(&[1, 1, 2, 7, 8, 14, 15, 16]);
                let round = dice.pick(&[0, 1 << (shift - 1), 1]);
                format!("(({a} {} {} + {round}) >> {shift})", dice.word("+ * * -"), other())
            }
            22 => {
                let (wide, round) = (dice.word("int64_t int64_t uint64_t"), dice.word("0 0 0x40000000 0x80000000u"));
                format!("((({wide}){a} * {} + {round}) >> {})", other(), dice.word("32 32 31 31 30 16 33"))
            }
            23 => format!("CLAMP((int64_t){a} {} {}, INT32_MIN, INT32_MAX)", dice.word("+ -"), other()),
            24 => match dice.roll(0..=5) {
                0 => format!("__builtin_{}({a} | 1)", dice.word("clz ctz popcount")),
                1 => format!("__builtin_bswap{}({a})", dice.word("16 32")),
                2 => format!("((uint32_t){a} {} ((uint32_t){} | 1))", dice.word("/ %"), other()),
                _ => format!("({a} {} {})", dice.word("/ / %"), dice.word("2 3 4 7 10u 255 256")),
            },
            25 => self.condition(depth - 1),
            _ => {
                let b = other();
                format!("({} ? {a} : {b})", self.condition(0))
            }
        }
    }

    /// A float that is a whole number, and small, if the inputs are.
    pub fn real(&mut self, depth: i64) -> String {
        let dice = self.dice;
        if depth <= 0 {
            let (text, element) = self.load();
            return if is_float(element) { text } else { format!("(float)((int)({text} & 7) - 3)") };
        }
        let a = self.real(depth - 1);
        let b = if dice.chance(30) { dice.word("x x 2.0f 3.0f (-1.0f)").into() } else { self.real(0) };
        match dice.roll(0..=12) {
            0..=7 => format!("({a} {} {b})", dice.word("+ - * *")),
            8 => format!("{}({a}, {b})", dice.word("MIN MAX")),
            9 => format!("{}({a})", dice.word("- __builtin_fabsf ABS")),
            10 => format!("({a} / {})", dice.word("2.0f 0.5f")),
            _ => format!("({} ? {a} : {b})", self.condition(0)),
        }
    }

    pub fn of_type(&mut self, element: &str, depth: i64) -> String {
        if is_float(element) { self.real(depth.min(2)) } else { self.integer(depth) }
    }
}
