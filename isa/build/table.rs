//! Reads table files: declarations and rows.

use std::{collections::HashMap, fs, path::Path};

use crate::{
    Fallible,
    expression::Expression,
    family::{self, Family},
    field::Field,
    format::token,
    has_cargo_feature,
    meaning::Terms,
    number,
    program::Vocabulary,
    row::Row,
};

/// All that one architecture's files have said so far.
#[derive(Default)]
pub struct Table {
    /// Each feature's constant, and its name in messages.
    pub features: Vec<(String, String)>,
    /// What a row of four bytes needs if it names no feature.
    pub wide_feature: Option<String>,
    pub marks: Vec<String>,
    /// The token that the dialect gives for a register of each class.
    pub tokens: HashMap<String, u8>,
    /// Each keyword set's name, and its members as Rust.
    pub keywords: Vec<(String, String)>,
    pub fields: Vec<Field>,
    pub vocabulary: Vocabulary,
    /// The whole meanings, if they are wanted.
    pub terms: Option<Terms>,
    pub rows: Vec<Row>,
    /// A mnemonic, and the one whose rows it shares.
    pub synonyms: Vec<(String, String)>,
    families: Vec<Family>,
}

impl Table {
    /// Reads a file and those that it includes, and gives every fault on a line of its own.
    pub fn read(&mut self, path: &Path) -> Fallible<()> {
        let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}\n", path.display()))?;
        let (mut faults, mut shared) = (String::new(), String::new());
        let outer_families = self.families.len();
        for (line_number, line) in logical_lines(&text) {
            let placed = |fault: String| format!("{}:{line_number}: {fault}\n", path.display());
            let outcome = match line.split_once(' ').unwrap_or((&line, "")) {
                ("include", rest) => match rest.split_once(" if ") {
                    Some((_, feature)) if !has_cargo_feature(feature.trim()) => Ok(()),
                    split => self.read(&path.with_file_name(split.map_or(rest, |(name, _)| name).trim())),
                },
                ("family", rest) => Family::parse(rest).map(|family| self.families.push(family)).map_err(placed),
                ("with", rest) => {
                    rest.clone_into(&mut shared);
                    Ok(())
                }
                _ => family::expand(&line, &self.families)
                    .and_then(|lines| lines.iter().try_for_each(|line| self.line(line, &shared)))
                    .map_err(placed),
            };
            faults.extend(outcome.err());
        }
        self.families.truncate(outer_families);
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }

    fn line(&mut self, line: &str, shared: &str) -> Fallible<()> {
        let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (name, value) = rest.split_once('=').map_or((rest, ""), |(name, value)| (name.trim(), value.trim()));
        let words = |text: &str| text.split_whitespace().map(String::from).collect::<Vec<_>>();
        match first {
            "feature" => self.features.push((name.into(), value.into())),
            "wide" => self.wide_feature = Some(name.into()),
            "marks" => self.marks.extend(words(rest)),
            "tokens" => self.tokens.extend(words(rest).into_iter().zip(1..token::END)),
            "numbered" => self.tokens.extend(words(rest).into_iter().map(|class| (class, token::NUMBER))),
            "units" if value.is_empty() => {
                self.vocabulary
                    .units
                    .extend(words(name).into_iter().map(|unit| (unit.clone(), vec![format!("unit::{unit}")])));
            }
            "units" => {
                let members = value.split_whitespace().map(|member| match number(member) {
                    Ok(unit) => Ok(vec![format!("Unit({unit})")]),
                    Err(_) => self.vocabulary.units(member),
                });
                let members = members.collect::<Fallible<Vec<_>>>()?.concat();
                self.vocabulary.units.insert(name.into(), members);
            }
            "keywords" => self.keywords.push((name.into(), keywords(value)?)),
            "operand" => self.fields.push(Field::parse(rest, self)?),
            "operation" => {
                let (name, parameters) = signature(name)?;
                self.vocabulary.operations.insert(name, (parameters.len(), format!("Operation::{value}")));
            }
            "define" => {
                let (name, parameters) = signature(name)?;
                self.vocabulary.definitions.insert(name, (parameters, Expression::parse(value)?));
            }
            "function" => {
                let (name, parameters) = signature(name).unwrap_or_else(|_| (name.into(), Vec::new()));
                if let Some(terms) = &mut self.terms {
                    terms.declare(name, parameters, value, &self.vocabulary)?;
                }
            }
            "keeps" => {
                let kept = number(value)?;
                let units = self.vocabulary.units(name)?.into_iter().map(|unit| (unit, kept));
                self.terms.iter_mut().for_each(|terms| terms.kept.extend(units.clone()));
            }
            "synonym" => self.synonyms.extend(words(name).into_iter().map(|synonym| (synonym, value.into()))),
            _ => {
                let row = match line.split_once("=>") {
                    Some((syntax, recipe)) => Row::parse_alias(syntax, recipe, self),
                    None => Row::parse(line, shared, self),
                };
                self.rows.push(row.map_err(|fault| format!("{first}: {fault}"))?);
            }
        }
        Ok(())
    }
}

/// Drops comments, and joins an indented line to the one before.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
    {
        match lines.last_mut() {
            Some((_, last)) if line.starts_with(' ') => last.extend([" ", line.trim()]),
            _ => lines.push((index + 1, line.to_owned())),
        }
    }
    lines
}

/// Reads `eq=0 ne hs cs=2`. A word with no value has one more than the word before.
fn keywords(text: &str) -> Fallible<String> {
    let (mut members, mut value) = (String::new(), -1);
    for member in text.split_whitespace() {
        let (word, given) = member.split_once('=').unwrap_or((member, ""));
        value = if given.is_empty() { value + 1 } else { number(given)? };
        members += &format!("({word:?}, {value}), ");
    }
    Ok(members)
}

fn signature(text: &str) -> Fallible<(String, Vec<String>)> {
    let (name, parameters) = text.trim_end_matches(')').split_once('(').ok_or("a function needs parameters")?;
    Ok((name.into(), parameters.split(',').map(|parameter| parameter.trim().into()).collect()))
}
