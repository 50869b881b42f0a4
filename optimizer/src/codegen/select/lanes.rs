//! Reads a target's table of rules for vector instructions.

use alloc::{format, string::String, vec::Vec};
use core::cell::{OnceCell, RefCell};

use hashbrown::HashMap;

use super::rules::{Formula, lines};
use crate::{
    codegen::region::{Storage, general_registers},
    machine::{env::Env, forms::size_letter},
};

/// The letters of the vectors: the result, two temporaries, and the inputs.
const VECTORS: &str = "dtuabc";

/// A name, and what it is applied to.
pub struct Term {
    pub word: String,
    pub inputs: Vec<Term>,
}

impl Term {
    /// Reads one off the front of `text`.
    fn read(text: &mut &str) -> Option<Self> {
        let (word, rest) = text.split_at(text.find(['(', ',', ')']).unwrap_or(text.len()));
        let mut term = Self { word: word.trim().into(), inputs: Vec::new() };
        *text = rest;
        while let Some(rest) = text.strip_prefix(if term.inputs.is_empty() { '(' } else { ',' }) {
            *text = rest;
            term.inputs.push(Self::read(text)?);
        }
        *text = if term.inputs.is_empty() { text } else { text.strip_prefix(')')? };
        Some(term)
    }
}

/// What stands between braces in an instruction.
#[derive(Clone, Copy)]
pub enum Field<'t> {
    /// A letter, the part of its register, and for a result the letter of the vector that it starts as.
    Register(char, u8, Option<char>),
    Number(Formula<'t>),
    /// A vector with a number in each byte.
    Bytes(Formula<'t>),
}

pub struct LaneRule {
    pub pattern: Term,
    pub template: String,
    /// The words after `|`, which the target reads.
    pub attributes: String,
}

impl LaneRule {
    fn read(line: &str) -> Option<Self> {
        let (mut shape, rest) = line.split_once("=>").map(|(shape, rest)| (shape.trim(), rest))?;
        let (template, attributes) = rest.split_once('|').unwrap_or((rest, ""));
        let pattern = Term::read(&mut shape).filter(|_| shape.is_empty())?;
        Some(Self { pattern, template: template.trim().into(), attributes: attributes.trim().into() })
    }

    /// The text of its instructions in pieces, each followed by a field unless it is the last.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Option<Field<'_>>)> {
        self.template.split('}').map(|piece| {
            let Some((before, field)) = piece.split_once('{') else { return (piece, None) };
            let (name, start) = field.split_once('=').map_or((field, None), |(name, start)| (name, Some(start)));
            let field = match (name.as_bytes(), start) {
                ([], Some(number)) => Field::Bytes(Formula(number)),
                (&[letter @ b'a'..=b'z', ref part @ ..], _) => {
                    let part = part.first().map_or(0, |&part| if part == b'#' { 1 } else { part - b'0' });
                    Field::Register(letter.into(), part, start.and_then(|start| start.chars().next()))
                }
                _ => Field::Number(Formula(name)),
            };
            (before, Some(field))
        })
    }

    /// Its instructions, with the text that `spell` gives for each field that is no number.
    pub fn fill(&self, number: i64, mut spell: impl FnMut(Field) -> Option<String>) -> Option<String> {
        let mut text = String::new();
        for (before, field) in self.pieces() {
            text += before;
            text += &match field {
                Some(Field::Number(formula)) => format!("{}", formula.value(&[number; 4])),
                Some(field) => spell(field)?,
                None => String::new(),
            };
        }
        Some(text)
    }
}

/// A rule's width, its number there, the constant in it, and the enabled features.
type Question = (u8, usize, i64, u64);

#[derive(Default)]
pub struct LaneRules {
    by_width: [OnceCell<Vec<LaneRule>>; 4],
    answers: RefCell<HashMap<Question, bool>>,
}

impl LaneRules {
    /// The rules for lanes of `bits`, the preferred first.
    pub fn at(&self, env: &Env, bits: u8) -> &[LaneRule] {
        self.by_width[bits.ilog2() as usize - 3].get_or_init(|| {
            let words = [
                ("$bits", format!("{bits}")),
                ("$half", format!("{}", bits / 2)),
                ("$wide", format!("{}", bits * 2)),
                ("$size", size_letter(bits / 8).into()),
                ("$float", ["sp", "dp"][usize::from(bits == 64)].into()),
            ];
            let fill = |line: String| words.iter().fold(line, |line, (word, text)| line.replace(word, text));
            lines(env.backend.lane_rules(), bits).map(fill).filter_map(|line| LaneRule::read(&line)).collect()
        })
    }

    /// Whether some rule does an operation.
    pub fn has(&self, env: &Env, storage: &dyn Storage, bits: u8, word: &str) -> bool {
        let mut rules = self.at(env, bits).iter().enumerate();
        rules.any(|(number, rule)| {
            rule.pattern.word == word && (0..2).any(|it| self.exists(env, storage, bits, number, it))
        })
    }

    /// Whether the enabled features have a rule's instructions for a constant.
    pub fn exists(&self, env: &Env, storage: &dyn Storage, bits: u8, rule: usize, number: i64) -> bool {
        let assembles = || {
            let (vectors, general) = (storage.registers(1, 1), general_registers(env).next());
            let spell = |field: Field| {
                let (letter, part) =
                    if let Field::Register(letter, part, _) = field { (letter, part) } else { ('t', 0) };
                let float = env.backend.floats().iter().next().map(Into::into);
                let register =
                    VECTORS.find(letter).map(|index| vectors[index]).or(if letter == 'f' { float } else { general });
                Some(storage.spell(env, register?, part))
            };
            let text = self.at(env, bits)[rule].fill(number, spell);
            text.is_some_and(|text| text.split(';').all(|line| env.assemble(line.trim().into()).is_some()))
        };
        *self.answers.borrow_mut().entry((bits, rule, number, env.features.get().0)).or_insert_with(assembles)
    }
}
