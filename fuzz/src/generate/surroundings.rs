//! Plain C loops in the company that real ones keep: calls, signatures, volatile accesses, reserved registers and
//! float exceptions.

use lathe_driver::Target;

use super::{expression::Expressions, scalar::arrays};
use crate::{
    case::{Case, FAR, Returns},
    dice::Dice,
};

/// Goes after the prelude of the scalar loops. The two routines on float flags are the harness's.
pub const PRELUDE: &str = "typedef int32_t ints __attribute__((vector_size(16)));
typedef float reals __attribute__((vector_size(16)));
#define RECORD(name, member, count) typedef struct { member of[count]; } name;
RECORD(floats2, float, 2) RECORD(floats3, float, 3) RECORD(floats4, float, 4) RECORD(floats8, float, 8)
RECORD(doubles2, double, 2) RECORD(doubles3, double, 3) RECORD(doubles4, double, 4) RECORD(doubles8, double, 8)
RECORD(vectors2, ints, 2) RECORD(vectors3, ints, 3) RECORD(vectors4, reals, 4) RECORD(vectors8, ints, 8)
RECORD(words2, int32_t, 2) RECORD(words3, int32_t, 3) RECORD(longs2, int64_t, 2)
typedef struct { float real; int32_t whole; } mixed;
#define OPAQUE static __attribute__((noinline))
#define WORDS(value) for (unsigned at = 0; at < sizeof value / 4; at++)
// Each word is a small float, and half of a plain double.
#define MAKE(type, seed) ({ union { type value; volatile uint32_t words[sizeof(type) / 4]; } it; \\
    WORDS(it.value) it.words[at] = 0x40000000 + ((seed) * 977u + at * 0x10101 & 0xffffff); it.value; })
#define SHOW(shown) ({ union { __typeof(shown) value; volatile uint32_t words[sizeof(shown) / 4]; } it = {shown}; \\
    WORDS(it.value) out[0] = out[0] * 31 + it.words[at]; })
void clear_float_flags(void);
int32_t float_flags(void);
";

const CLASSES: [&str; 26] = [
    "int32_t",
    "int32_t",
    "int64_t",
    "float",
    "double",
    "ints",
    "reals",
    "floats2",
    "floats3",
    "floats4",
    "floats8",
    "doubles2",
    "doubles3",
    "doubles4",
    "doubles8",
    "vectors2",
    "vectors3",
    "vectors4",
    "vectors8",
    "words2",
    "words3",
    "longs2",
    "mixed",
    "_Complex float",
    "_Complex double",
    "_Complex long long",
];

/// The parts of a function with one loop.
struct Parts<'d> {
    values: Expressions<'d>,
    name: String,
    number: usize,
}

impl<'d> Parts<'d> {
    fn new(target: Target, dice: &'d Dice, number: usize) -> Self {
        let values = Expressions { dice, arrays: arrays(target, dice), index: Some("i".into()), variables: Vec::new() };
        Self { values, name: Case::name(number), number }
    }

    /// The parameters that every case has, with a qualifier for each buffer.
    fn parameters(&self, qualifiers: [&str; 3]) -> String {
        let pointers = self.values.arrays.iter().zip(qualifiers);
        let pointers: String =
            pointers.map(|(it, qualifier)| format!("{qualifier} {} *{}, ", it.element, it.name)).collect();
        pointers + "int n, int k, int64_t *out, float x"
    }

    fn statement(&mut self) -> String {
        let (element, depth) = (self.values.arrays[0].element, self.values.dice.roll(0..=2));
        format!("{} = {};", self.values.element(0), self.values.of_type(element, depth))
    }

    fn body(inside: &str) -> String {
        format!(
            "__auto_type d0 = d; __auto_type a0 = a; __auto_type b0 = b; for (int i = 0; i < n; i++) {{ {inside} }}"
        )
    }

    /// A declaration, and the name by which to call a weak function: more often than not, one that hides it.
    fn route(&self, callee: &str) -> (String, String) {
        if self.values.dice.chance(30) {
            return (String::new(), callee.into());
        }
        (format!("extern __typeof({callee}) {callee}{FAR};\n"), format!("{callee}{FAR}"))
    }

    fn finish(self, source: String) -> Case {
        let buffers = self.values.arrays.each_ref().map(|array| array.buffer(1, 1));
        Case { returns: Returns::Int32, least: -7, ..Case::new(self.number, source, buffers) }
    }
}

/// Declarations of `count` parameters of random classes, and their types.
fn classes(dice: &Dice, count: i64) -> (String, Vec<&'static str>) {
    let types: Vec<&str> = (0..count).map(|_| dice.pick(&CLASSES)).collect();
    (types.iter().enumerate().map(|(index, class)| format!(", {class} p{index}")).collect(), types)
}

impl Parts<'_> {
    /// A function that shows its arguments, and the name to call it by. A compiler may see which registers it leaves
    /// alone.
    fn witness(&self, name: &str, declarations: &str, count: usize) -> (String, String) {
        let shows: String = (0..count).map(|index| format!("SHOW(p{index}); ")).collect();
        let function = format!("int32_t {name}(int64_t *out{declarations}) {{ {shows}return out[0]; }}\n");
        if self.values.dice.chance(40) {
            return (format!("OPAQUE {function}"), name.into());
        }
        let (declaration, callee) = self.route(name);
        (format!("__attribute__((weak)) {function}{declaration}"), callee)
    }
}

/// Calls before, in and after a loop.
pub fn calls(target: Target, dice: &Dice, number: usize) -> Case {
    let mut parts = Parts::new(target, dice, number);
    let (name, mut source) = (parts.name.clone(), String::new());
    let [before, inside, after] =
        [("before", 70, "k"), ("inside", 10, "i"), ("after", 60, "k")].map(|(place, percent, seed)| {
            let (declarations, types) = classes(dice, dice.roll(0..=3));
            let argument = |class: &&str| match *class {
                "int32_t" | "int64_t" | "float" | "double" => format!(", {}", dice.pick(&["7", "40", "n", seed])),
                _ => format!(", MAKE({class}, {seed})"),
            };
            let arguments: String = types.iter().map(argument).collect();
            let (witness, callee) = parts.witness(&format!("{name}{place}"), &declarations, types.len());
            source += &witness;
            if dice.chance(percent) { format!("{callee}(out{arguments})") } else { "k".into() }
        });
    let statement = parts.statement();
    let body = Parts::body(&format!("{statement} {inside};"));
    let (kept, count) = (dice.maybe(50, "k += "), dice.maybe(30, "n = n < 1 ? 1 : n;"));
    let parameters = parts.parameters([""; 3]);
    source += &format!("int32_t {name}({parameters}) {{ {count} {kept}{before}; {body} return {after}; }}\n");
    parts.finish(source)
}

/// A loop between the arguments of any class that a function gets, and those that it returns or hands on.
pub fn signatures(target: Target, dice: &Dice, number: usize) -> Case {
    let mut parts = Parts::new(target, dice, number);
    let (name, (declarations, types)) = (parts.name.clone(), classes(dice, dice.roll(1..=3)));
    let body = Parts::body(&parts.statement());
    let (mut source, next) = parts.witness(&format!("{name}next"), &declarations, types.len());
    let (declaration, inner) = parts.route(&format!("{name}inner"));
    let (result, value) = match dice.roll(0..=3) {
        0 => ("int32_t", format!("{next}(out{})", (0..types.len()).map(|it| format!(", p{it}")).collect::<String>())),
        1 => (types[types.len() - 1], format!("p{}", types.len() - 1)),
        _ => (types[0], "p0".into()),
    };
    let parameters = parts.parameters([""; 3]);
    let arguments: String =
        types.iter().enumerate().map(|(index, class)| format!("MAKE({class}, k + {index}), ")).collect();
    source += &format!(
        "__attribute__((weak)) {result} {name}inner({}, {parameters}) {{ {body} return {value}; }}
{declaration}int32_t {name}({parameters}) {{ {result} got = {inner}({arguments}d, a, b, n, k, out, x); SHOW(got); return 0; }}\n",
        &declarations[2..]
    );
    parts.finish(source)
}

/// A loop with a volatile or atomic access, or a barrier.
pub fn volatiles(target: Target, dice: &Dice, number: usize) -> Case {
    let mut parts = Parts::new(target, dice, number);
    let (mut qualifiers, statement) = ([""; 3], parts.statement());
    let extra = match dice.roll(0..=7) {
        0 => "__asm__ volatile(\"\" ::: \"memory\");",
        1 => "__atomic_signal_fence(__ATOMIC_SEQ_CST);",
        2 => "(void)*(volatile int32_t *)out;",
        3 => "(void)((volatile int8_t *)out)[i & 63];",
        4 => "(void)__atomic_load_n((int32_t *)out, __ATOMIC_RELAXED);",
        _ => {
            qualifiers = ["volatile", dice.maybe(50, "volatile"), dice.maybe(50, "volatile")];
            ""
        }
    };
    let (parameters, body) = (parts.parameters(qualifiers), Parts::body(&format!("{statement} {extra}")));
    let source = format!("int32_t {}({parameters}) {{ {body} return 0; }}\n", parts.name);
    parts.finish(source)
}

/// A register that no call preserves, which a file can keep for itself.
pub fn reservable(target: Target, dice: &Dice) -> &'static str {
    match target {
        Target::CortexM55 => "r12",
        Target::Rv64gcv | Target::Rv32gcv => dice.word("x7 x28 x29 x30 x31"),
        _ => dice.word("r9 r10"),
    }
}

/// A loop between the setting and the reading of a reserved register.
pub fn reserved(target: Target, dice: &Dice, number: usize, register: &str) -> Case {
    let mut parts = Parts::new(target, dice, number);
    let (copy, register) = match target {
        Target::CortexM55 => ("mov", register),
        Target::Rv64gcv | Target::Rv32gcv => ("mv", register),
        _ => ("mr", &register[1..]),
    };
    let body = Parts::body(&parts.statement());
    let (declaration, inner) = parts.route(&format!("{}inner", parts.name));
    let (name, parameters) = (&parts.name, parts.parameters([""; 3]));
    let source = format!(
        "__attribute__((weak)) void {name}inner({parameters}) {{ {body} }}
{declaration}int32_t {name}({parameters}) {{
  __asm__ volatile(\"{copy} {register}, %0\" :: \"r\"(k));
  {inner}(d, a, b, n, k, out, x);
  __asm__ volatile(\"{copy} %0, {register}\" : \"=r\"(k));
  return k;\n}}\n"
    );
    parts.finish(source)
}

/// A float loop, whose exception flags are the result.
pub fn exceptions(target: Target, dice: &Dice, number: usize) -> Case {
    let mut parts = Parts::new(target, dice, number);
    let element = dice.pick(&["float", "float", "double"]);
    parts.values.arrays.iter_mut().for_each(|array| array.element = element);
    let [to, first, second] = [0, 1, 2].map(|which| parts.values.element(which));
    let statement = match dice.roll(0..=6) {
        0 => format!("{to} = {first} / {};", dice.pick(&[&second[..], "x"])),
        1 => format!("{to} = {second} != 0 ? {first} / {second} : x;"),
        2 => format!("{to} = {first} {} (x / 0.0f);", dice.word("* + -")),
        3 => format!("{to} = __builtin_{}({first}, {second}) ? x : 1;", dice.word("isless isgreaterequal")),
        _ => parts.statement(),
    };
    let (name, parameters, body) = (&parts.name, parts.parameters([""; 3]), Parts::body(&statement));
    let source = format!(
        "__attribute__((weak)) void {name}inner({parameters}) {{ {body} }}
int32_t {name}({parameters}) {{ clear_float_flags(); {name}inner(d, a, b, n, k, out, x); return float_flags(); }}\n"
    );
    parts.finish(source)
}
