//! Has Z3 prove each selection rule: what its instructions mean is its pattern, for all values of its registers.
//!
//! A rule's numbers are tried in turn, with each of [`numbers`]. Its instructions exist for only some of them.

extern crate std;

use std::{collections::BTreeMap, format, println, string::String, vec, vec::Vec};

use lathe_assembler::Program;
use lathe_isa::{Condition, Operation, Unit, Value};

use super::rules::{Form, Numbers, Pattern, RELATION, Root, Rule, Rules, lines};
use crate::{
    Options,
    analysis::{
        graph::{Graph, Node, low_bits},
        probe::transfers,
        proofs::{smt, solve},
    },
    arch::backend,
    function::BlockId,
    machine::env::Env,
};

const MACHINES: [(&str, &[&str]); 5] = [
    ("cortex-m55", &[]),
    ("rv32gcv", &["-march=rv32gc_zba_zbb"]),
    ("rv64gcv", &["-march=rv64gc_zba_zbb"]),
    ("ppc32", &[]),
    ("power9", &[]),
];

/// Every amount of a shift, and the ends of every immediate field.
fn numbers() -> impl Iterator<Item = i64> + Clone {
    let ends = [8, 11, 12, 15, 16, 31, 32].into_iter().flat_map(|bits| [(1 << bits) - 1, 1 << bits]);
    (-4..=65).chain(ends.flat_map(|end: i64| [end, -end, !end]))
}

/// Every way to fill in the letters of a pattern.
fn fillings(pattern: &Pattern) -> Vec<Numbers> {
    fn letters(pattern: &Pattern, found: &mut BTreeMap<usize, Vec<i64>>) {
        match pattern {
            Pattern::Number(index) => _ = found.entry(*index).or_insert_with(|| numbers().collect()),
            Pattern::Ones(index, _) => _ = found.insert(*index, (1..64).collect()),
            Pattern::Compare(parts) | Pattern::Apply(_, parts) => {
                if let Pattern::Compare(_) = pattern {
                    found.insert(RELATION, vec![0, 1, 2, 3, 8, 9, 10, 11, 12, 13]);
                }
                parts.iter().for_each(|part| letters(part, found));
            }
            _ => {}
        }
    }
    let mut found = BTreeMap::new();
    letters(pattern, &mut found);
    found.into_iter().fold(vec![[0; 4]], |all, (index, choices)| {
        let with = |mut numbers: Numbers, choice: i64| (numbers[index] = choice, numbers).1;
        all.into_iter().flat_map(|numbers| choices.iter().map(move |&choice| with(numbers, choice))).collect()
    })
}

/// A pattern's value, unless it holds a constant that no word does.
fn spell(graph: &mut Graph, pattern: &Pattern, numbers: &Numbers, inputs: &[Value]) -> Option<Value> {
    let mut apply = |operation: Operation, parts: &[Pattern]| {
        let parts: Vec<Value> = parts.iter().map(|part| spell(graph, part, numbers, inputs)).collect::<Option<_>>()?;
        Some(graph.apply(operation, &parts))
    };
    let constant = match *pattern {
        Pattern::Input(index) => return Some(inputs[index]),
        Pattern::Apply(operation, ref parts) => return apply(operation, parts),
        Pattern::Compare(ref parts) => {
            return apply(Operation::Compare(Condition::ALL[numbers[RELATION] as usize]), parts);
        }
        Pattern::Number(index) => numbers[index],
        Pattern::Ones(index, is_inverse) => low_bits(numbers[index] as u8) as i64 ^ -i64::from(is_inverse),
        Pattern::Literal(number) => number,
        Pattern::Equal(formula) => formula.value(numbers),
    };
    (graph.wrap(constant) == constant).then(|| graph.constant(constant))
}

/// What must hold of one form of a rule. The simplifier, which has proofs of its own, settles many.
fn claim(env: &Env, rules: &Rules, rule: &Rule, form: &Form, numbers: &Numbers) -> Option<String> {
    let mut graph = Graph::new(env.word_bits);
    let variable = |index: u8| graph.leaf(Node::Phi(BlockId::ROOT, Unit(index)), (0, BlockId::ROOT), env.word_bits);
    let variables: Vec<Value> = (0..smt::VARIABLES.len() as u8).map(variable).collect();
    let wanted = spell(&mut graph, &rule.pattern, numbers, &variables)?;
    let outcome = form.evaluate(env, &mut graph, rules.placeholders[2..].iter().copied().zip(variables).collect());
    let made = match (rule.root, &outcome.accesses[..]) {
        (Root::Access(transfer), &[access]) => {
            let data = if transfer.is_float { rules.float } else { rules.placeholders[0] };
            assert_eq!((access.bytes, access.is_store), (transfer.bytes, transfer.is_store), "{}", rule.template);
            // Where the input's own access is not understood, the rule is never sought.
            if let Some(moved) = transfers(env, &form.ops[0]) {
                let is_whole = transfer.bytes * 8 == env.word_bits;
                assert!(moved[0].0 == data && (is_whole || moved[0].1 == transfer.is_signed), "{}", rule.template);
            }
            access.address
        }
        (Root::Apply(_) | Root::Compare, []) => {
            outcome.writes.iter().rfind(|it| it.0 == rules.placeholders[0]).expect(&rule.template).1
        }
        _ => panic!("{} has other accesses", rule.template),
    };
    Some(if made == wanted {
        "true".into()
    } else {
        format!("(= {} {})", smt::of(&graph, made), smt::of(&graph, wanted))
    })
}

#[test]
fn every_rule_computes_its_pattern() {
    let (mut faults, mut has_form) = (Vec::new(), BTreeMap::<String, bool>::new());
    for (target, flags) in MACHINES {
        let mut settings = lathe_assembler::Options::new(target.parse().unwrap());
        settings.machine_flags.extend(flags.iter().map(|&flag| flag.into()));
        let (mut program, options) = (Program::new("rules.s", b"", &settings).unwrap(), Options::default());
        let backend = backend(program.target().architecture()).unwrap();
        let mut env = Env::new(&mut program, backend, &options);
        env.unobserved = env.convention.sticky;
        let (rules, texts) = (Rules::of(&env), lines(backend.rules(), env.word_bits).collect::<Vec<String>>());
        assert_eq!(rules.rules.len(), texts.len(), "a rule for {target} cannot be read");
        let mut claims = BTreeMap::new();
        for ((number, rule), text) in rules.rules.iter().enumerate().zip(&texts) {
            let filled = |numbers: Numbers| claim(&env, &rules, rule, &*rules.form(&env, number, numbers)?, &numbers);
            let own: Vec<String> = fillings(&rule.pattern).into_iter().filter_map(filled).collect();
            *has_form.entry(text.clone()).or_default() |= !own.is_empty();
            claims.extend(own.chunks(32).map(|some| (format!("(and true {})", some.join(" ")), text)));
        }
        let answers = solve(claims.keys(), env.word_bits);
        assert_eq!(answers.len(), claims.len(), "{:?}", answers.iter().find(|answer| answer.contains("error")));
        let failed = claims.values().zip(answers).filter(|(_, answer)| answer != "unsat");
        faults.extend(failed.map(|(text, answer)| format!("{answer} on {target}: {text}")));
        println!("{} queries for {} rules on {target}", claims.len(), texts.len());
    }
    faults.extend(has_form.iter().filter(|it| !it.1).map(|it| format!("no instruction exists for {}", it.0)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
