//! Says in SMT-LIB what operations and nodes mean. Flags are a word with N, Z, C and V from bit 3 down.

extern crate std;

use std::{format, string::String, vec::Vec};

use lathe_isa::{Condition, Operation, Value};

use crate::analysis::graph::{Graph, Node, low_bits};

pub const VARIABLES: [&str; 4] = ["x", "y", "z", "w"];

/// Each operation's name in shapes, and its number of inputs.
pub const OPERATIONS: [(&str, Operation, usize); 17] = [
    ("add", Operation::Add, 2),
    ("sub", Operation::Subtract, 2),
    ("mul", Operation::Multiply, 2),
    ("and", Operation::And, 2),
    ("or", Operation::Or, 2),
    ("xor", Operation::Xor, 2),
    ("shl", Operation::ShiftLeft, 2),
    ("shr", Operation::ShiftRightUnsigned, 2),
    ("sar", Operation::ShiftRightSigned, 2),
    ("min", Operation::MinSigned, 2),
    ("max", Operation::MaxSigned, 2),
    ("clz", Operation::CountLeadingZeros, 1),
    ("select", Operation::Select, 3),
    ("difference", Operation::FlagsOfDifference, 2),
    ("sum", Operation::FlagsOfSum, 2),
    ("result", Operation::FlagsOfResult, 1),
    ("unsigned", Operation::FlagsOfUnsignedCompare, 2),
];

pub fn number(value: i64, bits: u8) -> String {
    format!("(_ bv{} {bits})", value as u64 & low_bits(bits))
}

fn truth(condition: &str, weight: i64, bits: u8) -> String {
    format!("(ite {condition} {} {})", number(weight, bits), number(0, bits))
}

pub fn test(condition: Condition, flags: &str, bits: u8) -> String {
    let [n, z, c, v] = [3, 2, 1, 0].map(|bit| format!("(= ((_ extract {bit} {bit}) a) #b1)"));
    let (above, at_least) = (format!("(and {c} (not {z}))"), format!("(= {n} {v})"));
    let greater = format!("(and {at_least} (not {z}))");
    let holds = &[z, c, n, v, above, at_least, greater][condition as usize / 2];
    let holds = if condition as usize % 2 == 1 { format!("(not {holds})") } else { holds.clone() };
    format!("(let ((a {flags})) {})", truth(&holds, 1, bits))
}

pub fn apply(operation: Operation, inputs: &[String], bits: u8) -> String {
    use Operation::*;
    let zero = number(0, bits);
    let flags = |[n, z, c, v]: [&str; 4]| {
        format!("(bvor {})", [(n, 8), (z, 4), (c, 2), (v, 1)].map(|(flag, weight)| truth(flag, weight, bits)).join(" "))
    };
    let arithmetic = |name: &str, carry: &str| {
        let overflow = format!("(distinct ((_ sign_extend 1) r) ({name} ((_ sign_extend 1) a) ((_ sign_extend 1) b)))");
        format!(
            "(let ((r ({name} a b))) {})",
            flags([&format!("(bvslt r {zero})"), &format!("(= r {zero})"), carry, &overflow])
        )
    };
    let plain = |name: &str| format!("({name} a b)");
    let extreme = |name: &str| format!("(ite ({name} a b) a b)");
    let high = |extend: &str| {
        format!("((_ extract {} {bits}) (bvmul ((_ {extend} {bits}) a) ((_ {extend} {bits}) b)))", 2 * bits - 1)
    };
    let body = match operation {
        Add => plain("bvadd"),
        Subtract => plain("bvsub"),
        Multiply => plain("bvmul"),
        MultiplyHighSigned => high("sign_extend"),
        MultiplyHighUnsigned => high("zero_extend"),
        And => plain("bvand"),
        Or => plain("bvor"),
        Xor => plain("bvxor"),
        ShiftLeft => plain("bvshl"),
        ShiftRightUnsigned => plain("bvlshr"),
        ShiftRightSigned => plain("bvashr"),
        MinSigned => extreme("bvslt"),
        MaxSigned => extreme("bvsgt"),
        MinUnsigned => extreme("bvult"),
        MaxUnsigned => extreme("bvugt"),
        SignExtend(from) => format!("((_ sign_extend {}) ((_ extract {} 0) a))", bits - from, from - 1),
        CountLeadingZeros => (0..bits).fold(number(bits.into(), bits), |lower, bit| {
            format!("(ite (= ((_ extract {bit} {bit}) a) #b1) {} {lower})", number((bits - 1 - bit).into(), bits))
        }),
        Compare(relation) => {
            let names = [
                "=", "distinct", "bvuge", "bvult", "", "", "", "", "bvugt", "bvule", "bvsge", "bvslt", "bvsgt", "bvsle",
            ];
            truth(&plain(names[relation as usize]), 1, bits)
        }
        Select => format!("(ite (= a {zero}) c b)"),
        FlagsOfDifference => arithmetic("bvsub", "(bvuge a b)"),
        FlagsOfSum => arithmetic("bvadd", "(bvult r a)"),
        FlagsOfResult => flags([&format!("(bvslt a {zero})"), &format!("(= a {zero})"), "false", "false"]),
        FlagsOfUnsignedCompare => flags(["(bvult a b)", "(= a b)", "false", "false"]),
        _ => format!("unknown_{operation:?}").replace('(', "").replace(')', ""),
    };
    let bound: String = ["a", "b", "c"].iter().zip(inputs).map(|(name, input)| format!("({name} {input})")).collect();
    format!("(let ({bound}) {body})")
}

pub fn of(graph: &Graph, value: Value) -> String {
    let bits = graph.bits;
    let inputs: Vec<String> = graph[value].inputs().map(|input| of(graph, input)).collect();
    match graph[value] {
        Node::Constant(constant) => number(constant, bits),
        Node::Sum(ref sum) => {
            let terms = sum.terms.iter().zip(inputs).map(|(term, text)| match term.1 {
                -1 => format!(" (bvneg {text})"),
                factor => format!(" (bvmul {} {text})", number(factor, bits)),
            });
            format!("(bvadd {}{})", number(sum.constant, bits), terms.collect::<String>())
        }
        Node::Apply(operation, _) => apply(operation, &inputs, bits),
        Node::Test(condition, _) => test(condition, &inputs[0], bits),
        Node::Phi(_, unit) => VARIABLES[usize::from(unit.0)].into(),
        // Z3 answers that it knows no such constant.
        _ => "unknown".into(),
    }
}
