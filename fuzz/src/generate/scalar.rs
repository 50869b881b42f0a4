//! Plain C loops.

use lathe_driver::Target;

use super::expression::{Array, Expressions, NARROW_INTEGERS, bytes_of, is_float};
use crate::{
    case::{Case, Returns},
    dice::Dice,
    machine::word_bytes,
};

pub const PRELUDE: &str = "#include <stdint.h>
#define MIN(a, b) ({ __auto_type p = (a); __auto_type q = (b); p < q ? p : q; })
#define MAX(a, b) ({ __auto_type p = (a); __auto_type q = (b); p > q ? p : q; })
#define ABS(a) ({ __auto_type p = (a); p < 0 ? -p : p; })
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
        match dice.roll(0..=13) {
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
                let user = if dice.chance(70) { format!("{} = {name} + ", self.values.element(0)) } else { "".into() };
                format!("{user}{}; {name} = {value};", self.values.integer(0))
            }
            36..=38 => {
                let name = self.variable(dice.word(NARROW_INTEGERS));
                let user =
                    format!("{} = {name} {} {};", self.values.element(0), dice.word("+ ^ *"), self.values.integer(0));
                format!("{user} {name} += {};", dice.word("1 3 -1 k 100"))
            }
            _ => format!("{} {}", self.store(0), self.reduction(0)),
        }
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

fn arrays(target: Target, dice: &Dice) -> [Array; 3] {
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
    let mut control = Control::random(dice, !count_type.starts_with('u'));
    let mut index_type = count_type;
    let mut setup = String::new();
    if dice.chance(12) {
        index_type = dice.pick(&["int16_t", "int", "long"]);
        if count_type.starts_with('u') {
            index_type = dice.pick(&["uint16_t", "unsigned", "unsigned long", "uint8_t"]);
        }
        setup += if index_type == "uint8_t" { "n &= 127; " } else { "" };
    }
    let rows = if dice.chance(12) { 3 } else { 1 };
    let index = control.index.map(String::from);
    let variables = index.iter().map(|index| format!("({index})")).collect();
    let values = Expressions { dice, arrays: arrays(target, dice), index, variables };
    let mut function = Function { dice, values, declarations: String::new(), results: Vec::new() };
    let statements: Vec<String> = (0..dice.pick(&[1, 1, 1, 1, 1, 2, 2, 3])).map(|_| function.statement()).collect();
    let mut body = statements.join("\n    ");
    let Function { values: Expressions { arrays, .. }, declarations, results, .. } = &mut function;
    if control.index.is_none() {
        let steps: String = arrays.iter().map(|array| format!("{} += {}; ", array.name, array.stride)).collect();
        let repeats = dice.pick(&[1, 1, 1, 1, 1, 2, 4]);
        if repeats > 1 && control.spare == 0 && control.least == 0 {
            setup += &format!("n /= {repeats}; ");
            body = format!("{} {steps}\n    ", body.replace("continue", "break")).repeat(repeats);
            control.head = control.head.replace("end", "a_end");
            setup += &format!("__auto_type a_end = a + n * {};", repeats as i64 * arrays[1].stride);
        } else {
            body = format!("{}\n    {steps}", body.replace("continue", "break"));
            setup += &format!("__auto_type end = a + n * {};", arrays[1].stride);
        }
    }
    // Values that only keep registers busy.
    for busy in 0..if dice.chance(12) { dice.roll(2..=11) } else { 0 } {
        let element = dice.word("int32_t int32_t int32_t float");
        *declarations += &format!("  {element} busy{busy} = ((volatile int8_t *)out)[{busy}];\n");
        results.push((format!("busy{busy}"), element));
    }
    let mut after = String::new();
    if dice.chance(15) {
        after = format!("out[15] = {};", dice.word("i (long)a (long)d n"));
    }
    let Control { head, foot, .. } = &control;
    let mut nest = format!("{setup}\n  {head}\n    {body}\n  {foot}\n  {after}");
    if rows > 1 {
        let row =
            |array: &Array| format!("{0} = {0}0 + row * count * {1}; ", array.name, array.stride * dice.roll(0..=1));
        let starts: String = arrays.iter().map(row).collect();
        let store = dice.maybe(40, "out[row + 11] += i;");
        nest =
            format!("for (long row = 0, count = n; row < (k & 3); row++) {{\n  {starts}n = count; {nest} {store} }}");
        control.least = control.least.max(0);
    }
    let restrict = dice.maybe(15, "restrict ");
    let tables: String = arrays.iter().map(|array| format!("  __auto_type {0}0 = {0};\n", array.name)).collect();
    let mut parameters: Vec<String> =
        arrays.iter().map(|it| format!("{} *{restrict}{}", it.element, it.name)).collect();
    parameters.extend([format!("{count_type} n"), "int k".into(), "int64_t *out".into()]);
    let mut order = [0, 1, 2, 3, 4, 5];
    dice.shuffle(&mut order[..dice.pick(&[0, 5, 5, 6])]);
    let parameters = order.map(|argument| parameters[argument].clone()).join(", ") + ", float x";
    let buffers = arrays.each_ref().map(|array| array.buffer(rows, control.spare));
    let uses_floats = arrays.iter().any(|array| is_float(array.element));
    let ((epilogue, returned, returns), name) = (function.epilogue(), Case::name(number));
    let code = format!("{{\n{tables}{}  {index_type} i = 0;\n  {nest}\n{epilogue}}}\n", function.declarations);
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
    Case { returns, least: control.least, uses_floats, slots, ..Case::new(number, source, buffers) }
}
