//! Reads a target's table of rules, and makes the instructions of a rule.

use alloc::{format, rc::Rc, string::String, vec::Vec};
use core::{cell::RefCell, fmt::Write};

use hashbrown::HashMap;
use lathe_isa::{Condition, Operation, Register, Unit, Units, Value};

use crate::{
    analysis::{
        evaluator::{Evaluator, Outcome},
        graph::Graph,
    },
    function::{BlockId, Function},
    ir::{Body, Class, Home, Instruction, Name},
    machine::{
        env::Env,
        op::{Op, Site},
    },
};

/// The letters of the registers: the result, a temporary, and the inputs.
const REGISTERS: &str = "dtabce";
pub const INPUTS: usize = 4;
/// Those of the numbers. The last place holds a relation.
const NUMBERS: &str = "NLS";
pub const RELATION: usize = 3;

pub type Numbers = [i64; 4];

/// Numbers and letters, added and subtracted.
#[derive(Clone, Copy, Debug)]
pub struct Formula<'t>(pub &'t str);

impl Formula<'_> {
    pub fn value(self, numbers: &Numbers) -> i64 {
        let term = |text: &str| NUMBERS.find(text).map_or_else(|| text.parse().unwrap_or(0), |index| numbers[index]);
        let difference =
            |text: &str| text.split('-').map(|it| if it.is_empty() { 0 } else { term(it) }).reduce(i64::wrapping_sub);
        self.0.split('+').filter_map(difference).fold(0, i64::wrapping_add)
    }
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Input(usize),
    /// Any constant.
    Number(usize),
    /// A constant of so many low ones, or its complement.
    Ones(usize, bool),
    Literal(i64),
    /// The constant that a formula gives, once its letters are known.
    Equal(Formula<'static>),
    Apply(Operation, Vec<Pattern>),
    /// Any relation between two values.
    Compare(Vec<Pattern>),
}

/// An access, as far as its instruction depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub bytes: u8,
    pub is_store: bool,
    pub is_signed: bool,
    pub is_float: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Apply(Operation),
    Compare,
    /// The pattern is the address.
    Access(Transfer),
}

/// A set of kinds of value, by which most rules are passed over without a match.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shapes(u32);

impl Shapes {
    pub const ANY: Self = Self(0);
    pub const CONSTANT: Self = Self(1 << 31);

    /// The results of an operation. Rare ones share a kind.
    pub fn of(operation: Operation) -> Self {
        use Operation::*;
        Self(
            1 << match operation {
                Add => 0,
                Subtract => 1,
                Multiply => 2,
                And => 3,
                Xor => 4,
                ShiftLeft => 5,
                ShiftRightUnsigned => 6,
                ShiftRightSigned => 7,
                SignExtend(_) => 8,
                Compare(_) => 9,
                MultiplyHighSigned => 10,
                _ => 11,
            },
        )
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl Pattern {
    fn shape(&self) -> Shapes {
        match *self {
            Self::Input(_) => Shapes::ANY,
            Self::Apply(operation, _) => Shapes::of(operation),
            Self::Compare(_) => Shapes::of(Operation::Compare(Condition::Eq)),
            _ => Shapes::CONSTANT,
        }
    }
}

pub struct Rule {
    pub root: Root,
    pub pattern: Pattern,
    /// What each input of the pattern's root must be.
    pub shapes: [Shapes; 3],
    pub template: String,
}

/// The instructions of a rule for some numbers, on registers that stand for its letters.
pub struct Form {
    pub ops: Vec<Op>,
    pub cycles: f32,
    /// The flags that it changes.
    pub flags: Units,
}

impl Form {
    /// All that its instructions do, from registers that hold these values.
    pub fn evaluate(&self, env: &Env, graph: &mut Graph, mut held: Vec<(Unit, Value)>) -> Outcome {
        let (function, mut outcome) = (&Function::default(), Outcome::default());
        for (index, op) in self.ops.iter().enumerate() {
            let (at, earlier) = (BlockId::ROOT.at(index), outcome.writes.len());
            Evaluator { env, function, graph, at, rank: 0, inputs: &held, outcome: &mut outcome, steady: None }
                .evaluate(op);
            held.splice(..0, outcome.writes[earlier..].iter().copied().rev());
        }
        outcome
    }
}

type FormKey = (usize, Numbers, u64);

pub struct Rules {
    pub rules: Vec<Rule>,
    by_root: HashMap<Root, Vec<usize>>,
    /// The registers that stand for [`REGISTERS`], and for a float.
    pub placeholders: Vec<Unit>,
    pub float: Unit,
    forms: RefCell<HashMap<FormKey, Option<Rc<Form>>>>,
}

/// What rules call the operations.
const OPERATIONS: [(&str, Operation); 24] = {
    use Operation::*;
    [
        ("add", Add),
        ("sub", Subtract),
        ("mul", Multiply),
        ("mulhs", MultiplyHighSigned),
        ("mulhu", MultiplyHighUnsigned),
        ("divu", DivideUnsigned),
        ("and", And),
        ("or", Or),
        ("xor", Xor),
        ("shl", ShiftLeft),
        ("shr", ShiftRightUnsigned),
        ("sar", ShiftRightSigned),
        ("min", MinSigned),
        ("max", MaxSigned),
        ("minu", MinUnsigned),
        ("maxu", MaxUnsigned),
        ("select", Select),
        ("sext8", SignExtend(8)),
        ("sext16", SignExtend(16)),
        ("sext32", SignExtend(32)),
        ("eq", Compare(Condition::Eq)),
        ("ne", Compare(Condition::Ne)),
        ("lt", Compare(Condition::Lt)),
        ("ltu", Compare(Condition::Lo)),
    ]
};

fn operation(word: &str) -> Option<Operation> {
    OPERATIONS.iter().find(|known| known.0 == word).map(|known| known.1)
}

pub fn word_for(operation: Operation) -> Option<&'static str> {
    OPERATIONS.iter().find(|known| known.1 == operation).map(|known| known.0)
}

fn transfer(name: &str) -> Option<Transfer> {
    let (kind, bytes) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let [is_store, is_signed, is_float] = ["store", "signed", "float"].map(|word| kind.contains(word));
    (is_store || is_signed || kind.starts_with("load")).then_some(Transfer {
        bytes: bytes.parse().ok()?,
        is_store,
        is_signed,
        is_float,
    })
}

/// Reads a pattern off the front of `text`. `table` is where its formulas are kept.
fn pattern(text: &mut &str, table: &'static str) -> Option<Pattern> {
    let (word, rest) = text.split_at(text.find(['(', ',', ')']).unwrap_or(text.len()));
    let (word, mut inputs) = (word.trim(), Vec::new());
    *text = rest;
    while let Some(rest) = text.strip_prefix(if inputs.is_empty() { '(' } else { ',' }) {
        *text = rest;
        inputs.push(pattern(text, table)?);
    }
    *text = if inputs.is_empty() { text } else { text.strip_prefix(')')? };
    Some(match (word, &inputs[..]) {
        ("ones" | "not_ones", &[Pattern::Number(index)]) => Pattern::Ones(index, word != "ones"),
        ("compare", _) => Pattern::Compare(inputs),
        (_, [_, ..]) => Pattern::Apply(operation(word)?, inputs),
        _ if let Ok(number) = word.parse() => Pattern::Literal(number),
        _ if let Some(index) = NUMBERS.find(word) => Pattern::Number(index),
        _ if let Some(index) = REGISTERS[2..].find(word) => Pattern::Input(index),
        _ => Pattern::Equal(Formula(table.matches(word).next()?)),
    })
}

/// The lines that `[a/b]` stands for. All the groups of a line advance together.
fn variants(line: &str) -> impl Iterator<Item = String> {
    let groups = move || line.split('[').skip(1).filter_map(|piece| piece.split_once(']'));
    (0..groups().next().map_or(1, |group| group.0.split('/').count())).map(move |index| {
        let pieces = groups().flat_map(|(choices, after)| [choices.split('/').nth(index).unwrap_or_default(), after]);
        line.split('[').take(1).chain(pieces).collect()
    })
}

fn rule(line: &str, table: &'static str) -> Option<Rule> {
    let (mut shape, template) = line.split_once("=>").map(|(shape, template)| (shape.trim(), template.trim()))?;
    let access = shape.split_once('(').and_then(|(name, rest)| Some((transfer(name)?, rest.strip_suffix(')')?)));
    shape = access.map_or(shape, |access| access.1);
    let pattern = pattern(&mut shape, table).filter(|_| shape.is_empty())?;
    let root = match (access, &pattern) {
        (Some((transfer, _)), _) => Root::Access(transfer),
        (_, Pattern::Compare(_) | Pattern::Apply(Operation::Compare(_), _)) => Root::Compare,
        (_, &Pattern::Apply(operation, _)) => Root::Apply(operation),
        _ => return None,
    };
    let (Pattern::Apply(_, parts) | Pattern::Compare(parts)) = &pattern else { return None };
    let shapes = [0, 1, 2].map(|index| parts.get(index).map_or(Shapes::ANY, Pattern::shape));
    Some(Rule { root, pattern, shapes, template: template.into() })
}

/// The lines of a table that hold for words or lanes of a size.
pub fn lines(table: &str, word_bits: u8) -> impl Iterator<Item = String> {
    let mut holds = true;
    let is_rule = move |line: &&str| match line.strip_prefix("with ") {
        Some(bits) => (holds = bits.split(' ').any(|bits| bits.parse() == Ok(word_bits)), false).1,
        None => holds && !line.is_empty() && !line.starts_with('#'),
    };
    table.lines().filter(is_rule).flat_map(variants)
}

impl Rules {
    pub fn of(env: &Env) -> Self {
        let table = env.backend.rules();
        let rules: Vec<Rule> = lines(table, env.word_bits).filter_map(|line| rule(&line, table)).collect();
        let mut by_root: HashMap<Root, Vec<usize>> = HashMap::new();
        rules.iter().enumerate().for_each(|(index, rule)| by_root.entry(rule.root).or_default().push(index));
        let (general, compact) = (env.convention.general - env.backend.awkward(), env.backend.compact());
        let placeholders = (general & compact).iter().chain((general - compact).iter()).take(REGISTERS.len()).collect();
        let float = env.backend.floats().iter().next().unwrap_or(Unit(0));
        Self { rules, by_root, placeholders, float, forms: RefCell::default() }
    }

    pub fn with_root(&self, root: Root) -> &[usize] {
        self.by_root.get(&root).map_or(&[], Vec::as_slice)
    }

    /// The instructions of a rule, if the enabled features have them for these numbers.
    pub fn form(&self, env: &Env, rule: usize, numbers: Numbers) -> Option<Rc<Form>> {
        let make = || {
            let (template, condition) =
                self.rules[rule].template.split_once(" if ").unwrap_or((&self.rules[rule].template, "0<1"));
            let value = |text: &str| Formula(text).value(&numbers);
            // An assembler may take a larger number for a negative one.
            numbers.iter().all(|&number| i32::try_from(number).is_ok()).then_some(())?;
            condition.split('<').map(value).is_sorted_by(|less, more| less < more).then_some(())?;
            let line = |line: &str| env.assemble(self.fill(env, line.trim(), &numbers, &value));
            template.split(';').map(line).collect()
        };
        self.remember(env, (rule, numbers), make)
    }

    pub fn constant(&self, env: &Env, value: i64) -> Option<Rc<Form>> {
        self.remember(env, (usize::MAX, [value, 0, 0, 0]), || env.backend.constant(env, self.placeholders[0], value))
    }

    fn remember(
        &self,
        env: &Env,
        (rule, numbers): (usize, Numbers),
        make: impl FnOnce() -> Option<Vec<Op>>,
    ) -> Option<Rc<Form>> {
        let own: Units = self.placeholders.iter().copied().collect::<Units>() | self.float;
        let form = || {
            let had = env.keep_permitted();
            let ops = (make(), env.features.set(had)).0?;
            let flags = ops.iter().map(Op::writes).collect::<Units>() - own;
            // Sticky flags show in the effects only where the file reads them.
            let needs = ops.iter().rfold(Units::NONE, |live, op| op.live_before(live)) - own;
            // A comparison may copy one into the flags that it writes, where no rule tests it.
            let needs = needs - (env.backend.integer_sticky() - flags);
            let (cycles, bytes) = env.cost_of(&ops);
            let cycles = cycles + bytes as f32 / 256.0;
            (needs.is_empty() && (flags - env.convention.flags).is_empty())
                .then(|| Rc::new(Form { ops, cycles, flags }))
        };
        self.forms.borrow_mut().entry((rule, numbers, env.features.get().0)).or_insert_with(form).clone()
    }

    fn fill(&self, env: &Env, template: &str, numbers: &Numbers, value: &dyn Fn(&str) -> i64) -> String {
        let mut text = String::new();
        for piece in template.split('}') {
            let (before, field) = piece.split_once('{').unwrap_or((piece, ""));
            text += &before.replace('<', "[").replace('>', "]");
            _ = match (field, REGISTERS.find(field)) {
                ("", _) => Ok(()),
                ("?", _) => write!(text, "{}", Condition::ALL[numbers[RELATION] as usize].name()),
                ("f", _) => write!(text, "{}", env.name(self.float)),
                (_, Some(index)) => write!(text, "{}", env.name(self.placeholders[index])),
                _ => text.write_str(&format!("{}", value(field))),
            };
        }
        text
    }

    /// A form's instructions on names, of which `known` has the inputs. It is left with the results too.
    pub fn instantiate(
        &self,
        env: &Env,
        body: &mut Body,
        form: &Form,
        site: Site,
        known: &mut Vec<(Unit, Name)>,
    ) -> Vec<Instruction> {
        let instruction = |op: &Op| {
            let name = |unit: Unit| Some((Register::from(unit), known.iter().rfind(|it| it.0 == unit)?.1));
            let inputs: Vec<(Register, Name)> = op.reads.iter().filter_map(name).collect();
            let home = |unit: Unit| match form.flags.contains(unit) {
                true => Home { unit: Some(unit), is_bound: true, ..Home::of(Class::Special) },
                false => Home::of(if unit == self.float { Class::Float } else { Class::General }),
            };
            let results: Vec<(Register, Name)> =
                op.writes().iter().map(|unit| (unit.into(), body.name(home(unit)))).collect();
            known.extend(results.iter().map(|&(register, name)| (register.first, name)));
            Instruction::of(env, op.at(site), &inputs, &results, Units::NONE)
        };
        form.ops.iter().map(instruction).collect()
    }
}
