//! Has Z3 prove that the simplifier and the idioms keep values.
//!
//! A query is what the rules themselves made of an expression: the expression as it was spelled, and the node that
//! they gave. Each holds for all values of its variables. Each `rule!` must have taken part in some query.

extern crate std;

pub mod smt;

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    format,
    io::Write,
    println,
    process::{Command, Stdio},
    string::String,
    thread,
    vec::Vec,
};

use fastrand::Rng;
use lathe_isa::{Condition, Operation, Unit, Value};

use super::{
    graph::{Graph, Node, low_bits},
    idioms,
};
use crate::function::BlockId;

const SHAPES: &str = include_str!("shapes.txt");
const SOURCES: [&str; 2] = [include_str!("../simplify.rs"), include_str!("../idioms.rs")];
/// How often each shape is filled in, and how many of the queries that one rule takes part in are kept for a shape.
const DRAWS: usize = 400;
const KEPT: usize = 5;

std::thread_local! {
    static FIRED: RefCell<BTreeSet<&'static str>> = const { RefCell::new(BTreeSet::new()) };
}

pub fn note(rule: &'static str) {
    FIRED.with_borrow_mut(|fired| fired.insert(rule));
}

/// Builds one expression both in the graph and as text for Z3.
struct Builder<'b> {
    graph: Graph,
    words: std::vec::IntoIter<&'b str>,
    random: &'b mut Rng,
    /// What each capital letter stands for in this expression.
    letters: BTreeMap<&'b str, i64>,
}

impl<'b> Builder<'b> {
    fn draw(&mut self, letter: &'b str) -> i64 {
        let (bits, random) = (u32::from(self.graph.bits), &mut *self.random);
        let [low, high] = [(); 2].map(|()| random.u32(..bits));
        let masks =
            [0xff, 0xffff, 0xffff_ffff, 0x80, 0x8000, (1 << low), !(!0 << low), !0 << low, !(!0 << high) & !0 << low];
        let numbers =
            [0, 1, -1, 2, 3, 7, 8, -8, 127, -128, 255, 256, 1 << (bits - 1), !(!0 << (bits - 1)), random.i64(..)];
        let drawn = match letter.as_bytes()[0] {
            b'S' => [low, low, 0, 1, 8, 16, 24, bits - 1, bits, bits + 1][random.usize(..10)].into(),
            b'M' => masks[random.usize(..masks.len())],
            b'W' => [8, 16, 32][random.usize(..3)],
            b'C' => random.i64(0..14),
            b'R' => [0, 1, 2, 3, 8, 9, 10, 11, 12, 13][random.usize(..10)],
            _ => numbers[random.usize(..numbers.len())],
        };
        *self.letters.entry(letter).or_insert(drawn)
    }

    fn number(&mut self) -> i64 {
        match self.words.next().unwrap() {
            "top" => i64::from(self.graph.bits) - 1,
            word => word.parse().unwrap_or_else(|_| self.draw(word)),
        }
    }

    fn condition(&mut self) -> Condition {
        Condition::ALL[self.number() as usize]
    }

    /// Reads an expression in prefix form.
    fn expression(&mut self) -> (Value, String) {
        let bits = self.graph.bits;
        let word = self.words.as_slice()[0];
        if let Some(index) = smt::VARIABLES.iter().position(|name| *name == word) {
            self.words.next();
            return (
                self.graph.leaf(Node::Phi(BlockId::ROOT, Unit(index as u8)), (0, BlockId::ROOT), bits),
                word.into(),
            );
        }
        if word == "top" || !word.starts_with(|letter: char| letter.is_ascii_lowercase()) {
            let number = self.number();
            return (self.graph.constant(number), smt::number(number, bits));
        }
        self.words.next();
        let (operation, count) = match word {
            "test" => {
                let (condition, (flags, text)) = (self.condition(), self.expression());
                return (self.graph.test(condition, flags), smt::test(condition, &text, bits));
            }
            "zext" => {
                let (mask, (value, text)) = (low_bits(self.number() as u8) as i64, self.expression());
                let text = smt::apply(Operation::And, &[text, smt::number(mask, bits)], bits);
                return (self.graph.with(Operation::And, value, mask), text);
            }
            "sext" => (Operation::SignExtend(self.number() as u8), 1),
            "compare" => (Operation::Compare(self.condition()), 2),
            _ => smt::OPERATIONS.iter().find(|row| row.0 == word).map(|row| (row.1, row.2)).expect(word),
        };
        let (values, texts): (Vec<_>, Vec<_>) = (0..count).map(|_| self.expression()).unzip();
        (self.graph.apply(operation, &values), smt::apply(operation, &texts, bits))
    }

    /// What must hold, if the rules make anything of a line of shapes.
    fn claim(&mut self) -> Option<String> {
        let (kind, bits) = (self.words.next()?, self.graph.bits);
        let width = if ["narrowed", "extremum", "clamp_by_sign"].contains(&kind) { self.number() as u8 } else { bits };
        let (value, spelled) = self.expression();
        assert_eq!(self.words.next(), None);
        let graph = &mut self.graph;
        let made = match kind {
            "simplify" => value,
            "recognize" => idioms::recognize(graph, value),
            "narrowed" => graph.narrowed(value, width),
            "extremum" => idioms::extremum(graph, value, width)?,
            "clamp_by_sign" => {
                let (free, greatest) = idioms::clamp_by_sign(graph, value, width)?;
                let raised = graph.with(Operation::MaxSigned, free, 0);
                graph.with(Operation::MinSigned, raised, greatest)
            }
            "magnitude" => {
                let found = idioms::recognize(graph, value);
                let inner = smt::of(graph, idioms::magnitude_of(graph, found)?);
                return Some(format!(
                    "(= {spelled} (ite (bvslt {inner} {}) (bvneg {inner}) {inner}))",
                    smt::number(0, bits)
                ));
            }
            _ => {
                let (free, least, greatest) = idioms::clamp(graph, value)?;
                let lowered =
                    smt::apply(Operation::MinSigned, &[smt::of(graph, free), smt::number(greatest, bits)], bits);
                return Some(format!(
                    "(= {spelled} {})",
                    smt::apply(Operation::MaxSigned, &[lowered, smt::number(least, bits)], bits)
                ));
            }
        };
        // The rules also rest on what the graph says of a node's bits.
        let text = smt::of(graph, made);
        let impossible = smt::number(!graph.possible(made) as i64, bits);
        let extended = smt::apply(Operation::SignExtend(graph.signed_bits(made)), &["made".into()], bits);
        let (zero, top) = (smt::number(0, bits), width - 1);
        Some(format!(
            "(let ((made {text})) (and (= ((_ extract {top} 0) made) ((_ extract {top} 0) {spelled})) \
             (= (bvand made {impossible}) {zero}) (= made {extended})))"
        ))
    }
}

/// Each claim, with the shape that it came from and the rules that it rests on.
type Queries = BTreeMap<String, (&'static str, BTreeSet<&'static str>)>;

fn queries(bits: u8) -> Queries {
    let (mut random, mut queries) =
        (Rng::with_seed(std::env::var("LATHE_SEED").map_or(1, |it| it.parse().unwrap())), Queries::new());
    for shape in SHAPES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut counts = BTreeMap::<&str, usize>::new();
        for _ in 0..DRAWS {
            let words: Vec<&str> = shape.split([' ', '(', ')']).filter(|word| !word.is_empty()).collect();
            let mut builder = Builder {
                graph: Graph::new(bits),
                words: words.into_iter(),
                random: &mut random,
                letters: BTreeMap::new(),
            };
            let (claim, fired) = (builder.claim(), FIRED.take());
            let is_wanted = fired.iter().any(|rule| counts.get(rule).is_none_or(|&count| count < KEPT));
            if let Some(claim) = claim.filter(|claim| is_wanted && !queries.contains_key(claim)) {
                fired.iter().for_each(|rule| *counts.entry(rule).or_default() += 1);
                queries.insert(claim, (shape, fired));
            }
        }
    }
    queries
}

pub fn solve<'c>(claims: impl Iterator<Item = &'c String>, bits: u8) -> Vec<String> {
    let declared: String =
        smt::VARIABLES.iter().map(|name| format!("(declare-const {name} (_ BitVec {bits}))")).collect();
    // A limit on work, unlike one on time, gives the same answers on every computer.
    let start = "(reset)(set-option :rlimit 20000000)(set-logic QF_BV)";
    // Z3's own choice of tactics does not finish on a 64-bit absolute value.
    let check = "(check-sat-using (then simplify bit-blast sat))";
    let ask = |claim| format!("{start}{declared}(assert (not {claim})){check}\n");
    let script: String = claims.map(ask).collect();
    let mut z3 = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("z3");
    let mut input = z3.stdin.take().unwrap();
    thread::spawn(move || input.write_all(script.as_bytes()));
    String::from_utf8(z3.wait_with_output().unwrap().stdout).unwrap().lines().map(String::from).collect()
}

#[test]
fn every_rule_keeps_every_value() {
    let marks = SOURCES.iter().flat_map(|source| source.split("rule!(").skip(1));
    let mut unproved: BTreeSet<&str> = marks.filter_map(|rest| rest.split('"').nth(1)).collect();
    let (rules, mut faults) = (unproved.len(), Vec::new());
    for bits in [32, 64] {
        let queries = queries(bits);
        let answers = solve(queries.keys(), bits);
        assert_eq!(answers.len(), queries.len(), "{:?}", answers.iter().find(|answer| answer.contains("error")));
        for ((claim, (shape, fired)), answer) in queries.iter().zip(answers) {
            match &*answer {
                "unsat" => unproved.retain(|rule| !fired.contains(rule)),
                _ => faults.push(format!("{answer} at {bits} bits: {shape}, by {fired:?}: {claim}")),
            }
        }
        println!("{} queries at {bits} bits for {rules} rules", queries.len());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(unproved.is_empty(), "no shape in shapes.txt uses {unproved:?}");
}

#[test]
fn a_wrong_claim_is_refuted() {
    let halved = smt::apply(Operation::ShiftRightSigned, &["(bvadd x x)".into(), smt::number(1, 32)], 32);
    assert_eq!(solve([&format!("(= x {halved})")].into_iter(), 32), ["sat"]);
}
