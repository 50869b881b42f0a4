//! Plain C loops.

use lathe_driver::Target;

use super::expression::{Array, Expressions, NARROW_INTEGERS, bytes_of, is_float};
use crate::{
    case::{Buffer, Case, Returns},
    dice::Dice,
    machine::word_bytes,
};

pub const PRELUDE: &str = "#include <stdint.h>
#define MIN(a, b) ({ __auto_type p = (a); __auto_type q = (b); p < q ? p : q; })
#define MAX(a, b) ({ __auto_type p = (a); __auto_type q = (b); p > q ? p : q; })
#define ABS(a) ({ __auto_type p = (a); p < 0 ? -p : p; })
#define HIDE(a) __asm__(\"\" : \"+r\"(a))
static __attribute__((noinline)) void opaque(int64_t *out) { ++*(volatile int8_t *)(out + 10); }
#define CLAMP(a, low, high) ({ __auto_type p = (a); p < low ? low : p > high ? high : p; })
";

/// How a loop counts.
struct Control {
    head: String,
    foot: String,
    index: Option<&'static str>,
    least: i64,
    /// Trips beyond `n` that it may make.
    spare: i64,
}

impl Control {
    fn random(dice: &Dice, is_signed: bool) -> Self {
        let floor = if is_signed { -7 } else { 0 };
        let indexed = |head: &str, index, least| Self {
            head: format!("for ({head}) {{"),
            foot: "}".into(),
            index: Some(index),
            least,
            spare: 0,
        };
        let walking =
            |head: &str, foot: &str, least| Self { head: head.into(), foot: foot.into(), index: None, least, spare: 0 };
        let step = dice.pick(&[2, 2, 3, 4]);
        match dice.roll(0..=19) {
            0 => indexed("i = 0; i != n; i++", "i", 0),
            1 => indexed("i = n; i > 0; i--", "i - 1", floor),
            2 if is_signed => indexed("i = n - 1; i >= 0; i--", "i", floor),
            2 => indexed("i = n; i--;", "i", 0),
            3 => indexed(&format!("i = 0; i < n; i += {step}"), "i", floor),
            4 => indexed("i = 1; i <= n; i++", "i - 1", floor),
            5 => indexed("i = k & 7; i < n; i++", "i", floor),
            6 => {
                let count = dice.pick(&[3, 4, 8, 13, 16, 17, 32, 64, 100]);
                Self { spare: count, ..indexed(&format!("n = {count}, i = 0; i < n; i++"), "i", 0) }
            }
            7 => Self {
                index: Some("i"),
                spare: 1,
                ..walking("n = n < 1 ? 1 : n; i = 0; do {", "} while (++i < n);", 0)
            },
            8 => indexed(&format!("i = n; i >= {step}; i -= {step}"), "i - 1", floor),
            9 => walking("while (n--) {", "}", 0),
            10 => walking("do {", "} while (--n);", 1),
            11 => Self { spare: 1, ..walking("do {", "} while (--n > 0);", if is_signed { -7 } else { 1 }) },
            12 => walking(&format!("for (i = n {}; i > 0; i--) {{", dice.word(">>1 >>2 &3 &~3 +0")), "}", floor),
            13 => walking(&format!("while (a {} end) {{", dice.word("< !=")), "}", 0),
            14 => walking("for (i = k; i != (__typeof(i))((unsigned long)k + n); i = i + 1ul) {", "}", 0),
            _ => indexed("i = 0; i < n; i++", "i", floor),
        }
    }
}

struct Function<'d> {
    dice: &'d Dice,
    values: Expressions<'d>,
    declarations: String,
    /// The variables that outlive the loop, with their types.
    results: Vec<(String, &'static str)>,
    /// The least count that all its loops can take, the most trips beyond it, and the most rows.
    least: i64,
    spare: i64,
    rows: i64,
}

impl Function<'_> {
    fn variable(&mut self, element: &'static str) -> String {
        let name = format!("v{}", self.results.len());
        let start = self.dice.word(if is_float(element) { "0 x 1" } else { "0 0 k -1 100" });
        self.declarations += &format!("  {element} {name} = {start};\n");
        self.results.push((name.clone(), element));
        name
    }

    fn store(&mut self, depth: i64) -> String {
        let which = self.dice.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 2]);
        let element = self.values.arrays[which].element;
        let place = if self.dice.chance(2) { self.values.look_up(which, 0) } else { self.values.element(which) };
        format!("{place} {} {};", self.dice.word("= = = = += -="), self.values.of_type(element, depth))
    }

    /// Stores an integer in `d`. A float must stay small, so that its sums are exact.
    fn store_integer(&mut self, value: &str) -> String {
        let mask = if is_float(self.values.arrays[0].element) { " & 7" } else { "" };
        format!("{} = ({value}){mask};", self.values.element(0))
    }

    fn reduction(&mut self, depth: i64) -> String {
        let (dice, input) = (self.dice, self.values.arrays[1].element);
        let element = match dice.roll(0..=9) {
            _ if is_float(input) && dice.chance(85) => input,
            0..=2 => input,
            3 => dice.word(NARROW_INTEGERS),
            4..=6 => dice.word("int64_t uint64_t"),
            _ => dice.word("int32_t uint32_t"),
        };
        let (total, term) = (self.variable(element), self.values.of_type(element, depth.min(2)));
        match dice.roll(0..=16) {
            14..=16 if let Some(index) = self.values.index.clone() => {
                let (place, offset) =
                    (self.variable(dice.word("int int uint32_t long int16_t")), dice.word("0 0 0 1 k"));
                let (relation, factor) = (dice.word("< > < > <= >="), dice.word("1 1 1 2 -1"));
                format!(
                    "{{ {element} t = {term}; if (t {relation} {total}) {total} = t, {place} = ({index}) * {factor} + {offset}; }}"
                )
            }
            0 | 1 => format!("{total} = {}({total}, {term});", dice.word("MIN MAX")),
            2 => format!("{{ {element} t = {term}; if (t {} {total}) {total} = t; }}", dice.word("< > <= >=")),
            3 | 4 if !is_float(element) => format!("{total} {}= {term};", dice.word("& | ^ ^ *")),
            5 if !is_float(element) => format!("{total} = {total} {} + {term};", dice.word("*31 *-1 /2")),
            6..=8 => format!("{total} += ({element}){term} * {};", self.values.of_type(element, 0)),
            _ => format!("{total} {}= {term};", dice.word("+ + + -")),
        }
    }

    fn statement(&mut self) -> String {
        let dice = self.dice;
        let depth = dice.pick(&[0, 1, 1, 1, 2, 2, 3]);
        match dice.roll(0..=39) {
            0..=17 => self.store(depth),
            18..=26 => self.reduction(depth - 1),
            27..=29 => format!("if ({}) {}", self.values.condition(0), self.statement()),
            30 | 31 => {
                format!("if ({}) {{ {} }} else {{ {} }}", self.values.condition(0), self.store(1), self.statement())
            }
            32 => format!("if ({} == {}) {};", self.values.integer(0), dice.word("0 k 1"), dice.word("break continue")),
            // A value that the next trip reads, or else only the code after the loop.
            33..=35 => {
                let (value, name) = (self.values.integer(depth.min(1)), self.variable(dice.word(NARROW_INTEGERS)));
                self.values.variables.extend([name.clone(), name.clone()]);
                let sum = format!("{name} + {}", self.values.integer(0));
                format!("{} {name} = {value};", dice.maybe(70, self.store_integer(&sum)))
            }
            36..=38 => {
                let name = self.variable(dice.word(NARROW_INTEGERS));
                let value = format!("{name} {} {}", dice.word("+ ^ *"), self.values.integer(0));
                format!("{} {name} += {};", self.store_integer(&value), dice.word("1 3 -1 k 100"))
            }
            _ => format!("{} {}", self.store(0), self.reduction(0)),
        }
    }

    /// The body of a loop whose pointers move, perhaps written out several times, and what must precede the loop.
    fn walk(&self, body: &str, may_repeat: bool) -> (String, String) {
        let arrays = &self.values.arrays;
        let steps: String = arrays.iter().map(|array| format!("{} += {}; ", array.name, array.stride)).collect();
        let repeats = if may_repeat { self.dice.pick(&[1, 1, 1, 1, 1, 2, 4]) } else { 1 };
        let setup = format!("n /= {repeats}; __auto_type end = a + n * {};", repeats * arrays[1].stride);
        (format!("{} {steps}\n    ", body.replace("continue", "break")).repeat(repeats as usize), setup)
    }

    /// A block with one loop, or with one inside another.
    fn nest(&mut self, count_type: &'static str) -> String {
        let (dice, is_signed) = (self.dice, !count_type.starts_with('u'));
        let Control { head, foot, index, least, spare } = Control::random(dice, is_signed);
        let others = if is_signed { "int16_t int long int64_t" } else { "uint8_t uint16_t unsigned uintptr_t" };
        let index_type = if dice.chance(12) { dice.word(others) } else { count_type };
        let mut setup = String::from(if index_type == "uint8_t" { "n = MIN(n, 200); " } else { "" });
        self.values.index = index.map(String::from);
        self.values.variables = index.iter().map(|index| format!("({index})")).collect();
        let first_result = self.results.len();
        let statements: Vec<String> = (0..dice.pick(&[1, 1, 1, 1, 1, 2, 2, 3])).map(|_| self.statement()).collect();
        let mut body = statements.join("\n    ");
        if index.is_none() {
            let (walking, before) = self.walk(&body, spare == 0 && least == 0);
            (body, setup) = (walking, setup + &before);
        }
        let after = dice.maybe(15, format!("out[15] += {};", dice.word("i (long)a n")));
        let nest = format!("n = count; {index_type} i = 0; {setup}\n  {head}\n    {body}\n  {foot}\n  {after}");
        (self.least, self.spare) = (self.least.max(least), self.spare.max(spare));
        let starts = |row: &str| -> String {
            let start =
                |array: &Array| format!("{0} = {0}0 + {row} * {1}; ", array.name, array.stride * dice.roll(0..=1));
            self.values.arrays.iter().map(start).collect()
        };
        if dice.chance(85) {
            return format!("{{ {}{nest} }}", starts("0"));
        }
        let total = self.results.get(first_result).map_or("i", |result| &result.0);
        let store = dice.maybe(60, format!("*(__typeof({total}) *)(out + row + 11) = {total}; {total} = 0;"));
        let starts = starts("row * count");
        (self.least, self.rows) = (self.least.max(0), 3);
        format!("for (long row = 0; row < (k & 3); row++) {{\n  {starts}{nest} {store} }}")
    }

    /// Statements that hand over the results, and the type of the one that is returned.
    fn epilogue(&self) -> (String, &'static str, Returns) {
        let mut text = String::new();
        for (slot, (name, element)) in self.results.iter().enumerate().skip(1).take(14) {
            text += &format!("  *({element} *)(out + {slot}) = {name};\n");
        }
        let Some(&(ref name, element)) = self.results.first() else { return (text, "void", Returns::Nothing) };
        let returns = match (element, bytes_of(element)) {
            ("float", _) => Returns::Float,
            ("double", _) => Returns::Double,
            (_, 8) => Returns::Int64,
            _ => Returns::Int32,
        };
        (text + &format!("  return {name};\n"), element, returns)
    }
}

pub fn arrays(target: Target, dice: &Dice) -> [Array; 3] {
    let is_wide = word_bytes(target) == 8;
    let any = || match dice.roll(0..=19) {
        0..=2 => "float",
        3 if is_wide || dice.chance(20) => "double",
        4 | 5 if is_wide || dice.chance(20) => dice.word("int64_t uint64_t"),
        _ => dice.word(NARROW_INTEGERS),
    };
    let (common, is_mixed) = (any(), dice.chance(35));
    ["d", "a", "b"].map(|name| Array {
        name,
        element: if is_mixed && dice.chance(60) { any() } else { common },
        stride: if dice.chance(12) { dice.roll(2..=4) } else { 1 },
        is_reversed: dice.chance(4),
        reach: None,
        table: 0,
    })
}

pub fn generate(target: Target, dice: &Dice, number: usize) -> Case {
    let count_type = dice.pick(&["int", "int", "unsigned", "long", "unsigned long"]);
    let values = Expressions { dice, arrays: arrays(target, dice), index: None, variables: Vec::new() };
    let (declarations, results) = Default::default();
    let mut function = Function { dice, values, declarations, results, least: i64::MIN, spare: 0, rows: 1 };
    let nests: Vec<String> = (0..dice.pick(&[1, 1, 1, 1, 2, 3])).map(|_| function.nest(count_type)).collect();
    let between = dice.pick(&["", "", "if (k & 4)", "if (count > 8)", "if (k & 8) opaque(out);"]);
    let nest = nests.join(&format!("\n  {between}"));
    // Values that only keep registers busy.
    for busy in 0..if dice.chance(12) { dice.roll(2..=11) } else { 0 } {
        let element = dice.word("int32_t int32_t int32_t float");
        function.declarations += &format!("  {element} busy{busy} = ((volatile int8_t *)out)[{busy}];\n");
        function.results.push((format!("busy{busy}"), element));
    }
    let arrays = &function.values.arrays;
    let restrict = dice.maybe(15, "restrict ");
    let tables: String = arrays.iter().map(|array| format!("  __auto_type {0}0 = {0};\n", array.name)).collect();
    let mut parameters: Vec<String> =
        arrays.iter().map(|it| format!("{} *{restrict}{}", it.element, it.name)).collect();
    parameters.extend([format!("{count_type} n"), "int k".into(), "int64_t *out".into()]);
    let mut order = [0, 1, 2, 3, 4, 5];
    dice.shuffle(&mut order[..dice.pick(&[0, 5, 5, 6])]);
    let parameters = order.map(|argument| parameters[argument].clone()).join(", ") + ", float x";
    let buffers = arrays.each_ref().map(|array| array.buffer(function.rows, function.spare));
    // One array may be a copy on the stack, or in a global.
    let (mut copy_in, mut copy_out) = (String::new(), String::new());
    if dice.chance(15) {
        let which = dice.pick(&[0, 2]);
        let (Array { name, element, .. }, Buffer { align, per_count, extra, .. }) = (&arrays[which], buffers[which]);
        let (storage, room) = (dice.maybe(30, "static"), (per_count * 40 + extra) / align + 1);
        let each = format!("for (long j = 0; j < (MAX((long)count, 0) * {per_count} + {extra}) / {align}; j++)");
        copy_in = format!(
            "count = MIN(count, 40); {storage} {element} {local}[{room}]; {element} *home = {name}0; {name}0 = {local};
  {each} {local}[j] = home[j];",
            local = Case::name(number) + "copy"
        );
        copy_out = format!("{each} home[j] = {name}0[j];\n");
    }
    let uses_floats = arrays.iter().any(|array| is_float(array.element));
    let ((epilogue, returned, returns), name) = (function.epilogue(), Case::name(number));
    let code = format!(
        "{{\n{tables}{}  {count_type} count = n;\n  {copy_in}\n  {nest}\n{copy_out}{epilogue}}}\n",
        function.declarations
    );
    let source = if dice.chance(12) {
        let arguments = order.map(|argument| ["d", "a", "b", "n", "k", "out"][argument]).join(", ");
        let (keep, give) = if returns == Returns::Nothing { ("", "") } else { ("__auto_type r = ", "return r;") };
        // GCC keeps values in the registers that a callee in the same file leaves alone.
        format!(
            "static __attribute__((noinline)) {returned} {name}inner({parameters}) {code}{returned} {name}({parameters}) {{
  volatile int32_t *w = (void *)out; int32_t p = w[0], q = w[1], s = w[2]; float y = x + 1, z = x * 3;
  {keep}{name}inner({arguments}, x);
  w[0] = q + k; w[1] = s ^ n; w[28] = p; *(float *)(out + 15) = y * z; {give}\n}}\n"
        )
    } else {
        format!("{returned} {name}({parameters}) {code}")
    };
    let slots = std::array::from_fn(|argument| order.iter().take_while(|&&placed| placed != argument).count());
    Case {
        returns,
        least: function.least,
        uses_floats,
        is_restricted: !restrict.is_empty(),
        slots,
        ..Case::new(number, source, buffers)
    }
}
