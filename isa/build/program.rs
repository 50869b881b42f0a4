//! Compiles meanings and the recipes of aliases to byte code.

use std::collections::HashMap;

use crate::{
    Fallible,
    attribute::Traits,
    byte,
    expression::Expression,
    format::{STACK, code, piece},
    intern,
    row::Slot,
};

/// The names that programs may use, and the pools that their bytes index.
#[derive(Default)]
pub struct Vocabulary {
    /// Each operation's arity and Rust spelling.
    pub operations: HashMap<String, (usize, String)>,
    /// Each definition's parameters and body.
    pub definitions: HashMap<String, (Vec<String>, Expression)>,
    /// The Rust constants that each name for units stands for.
    pub units: HashMap<String, Vec<String>>,
    pub used_operations: Vec<String>,
    pub used_sets: Vec<Vec<String>>,
}

impl Vocabulary {
    /// The constants behind a name for units. `_` is none.
    pub fn units(&self, name: &str) -> Fallible<Vec<String>> {
        match name {
            "_" => Ok(Vec::new()),
            _ => self.units.get(name).cloned().ok_or_else(|| format!("`{name}` is no operand, unit or local")),
        }
    }

    /// The index of a set of units in the generated table.
    pub fn set(&mut self, mut units: Vec<String>) -> Fallible<u8> {
        units.sort();
        units.dedup();
        byte(intern(&mut self.used_sets, units), "sets of units")
    }
}

/// Compiles one row's program, and adds what that touches to the row's traits.
pub struct Compiler<'a> {
    vocabulary: &'a mut Vocabulary,
    slots: &'a [Slot],
    traits: &'a mut Traits,
    locals: Vec<String>,
    bytes: Vec<u8>,
}

impl<'a> Compiler<'a> {
    pub fn new(vocabulary: &'a mut Vocabulary, slots: &'a [Slot], traits: &'a mut Traits) -> Self {
        Self { vocabulary, slots, traits, locals: Vec::new(), bytes: Vec::new() }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.push(code::END);
        self.bytes
    }

    pub fn statement(&mut self, target: Option<&Expression>, value: &Expression) -> Fallible<()> {
        let depth = self.locals.len();
        match (target, value) {
            (Some(Expression::Name(name, _)), _) if name == "_" => {}
            (Some(Expression::Name(name, part)), _) => {
                self.value(value, depth)?;
                if name.starts_with(|letter: char| letter.is_ascii_lowercase()) {
                    self.locals.push(name.clone());
                } else if self.slots.iter().any(|slot| slot.name == *name) {
                    self.bytes.push(code::SET_OPERAND + self.part(name, *part, piece::WRITE)?);
                } else {
                    let units = self.vocabulary.units(name)?;
                    self.traits.writes.extend(units.clone());
                    self.bytes.extend([code::SET_UNITS, self.vocabulary.set(units)?]);
                }
            }
            (None, Expression::Call(name, inputs)) => match (name.as_str(), &inputs[..]) {
                ("store", [_, _, _]) => {
                    self.traits.stores = true;
                    self.call(inputs, depth, &[code::STORE])?;
                }
                ("load", _) => self.call(std::slice::from_ref(value), depth, &[code::DROP])?,
                ("load_all", [Expression::Name(list, _), _]) => {
                    self.traits.loads = true;
                    self.call(&inputs[1..], depth, &[code::LOAD_ALL, self.slot(list, piece::WRITE)?])?;
                }
                ("store_all", [Expression::Name(list, _), _]) => {
                    self.traits.stores = true;
                    self.call(&inputs[1..], depth, &[code::STORE_ALL, self.slot(list, piece::READ)?])?;
                }
                ("branch", [_]) => self.call(inputs, depth, &[code::BRANCH])?,
                ("require", [_]) => self.call(inputs, depth, &[code::REQUIRE])?,
                _ => return Err(format!("`{name}` with {} inputs is no statement", inputs.len())),
            },
            _ => return Err("a statement assigns to a name or calls a function".into()),
        }
        Ok(())
    }

    /// Pushes a value on a stack that holds `depth` already.
    pub fn value(&mut self, value: &Expression, depth: usize) -> Fallible<()> {
        if depth == STACK {
            return Err("the expression is too deep".into());
        }
        match value {
            Expression::Number(small @ 0..128) => self.bytes.push(code::SMALL + *small as u8),
            Expression::Number(number) => {
                let length = (65 - (number ^ number >> 63).leading_zeros()).div_ceil(8) as usize;
                self.bytes.extend([code::LARGE, length as u8].iter().chain(&number.to_le_bytes()[..length]));
            }
            Expression::Name(name, _) if name == "_" => self.bytes.push(code::UNSTATED),
            Expression::Name(name, part) => {
                if let Some(local) = self.locals.iter().rposition(|local| local == name) {
                    self.bytes.extend([code::LOCAL, local as u8]);
                } else if self.slots.iter().any(|slot| slot.name == *name) {
                    self.bytes.push(code::OPERAND + self.part(name, *part, piece::READ)?);
                } else {
                    let units = self.vocabulary.units(name)?;
                    if units.len() != 1 {
                        return Err(format!("`{name}` is not one unit"));
                    }
                    self.traits.reads.extend(units.clone());
                    self.bytes.extend([code::UNIT, self.vocabulary.set(units)?]);
                }
            }
            Expression::Call(name, inputs) => match (name.as_str(), &inputs[..]) {
                ("load", [_, _]) => {
                    self.traits.loads = true;
                    self.call(inputs, depth, &[code::LOAD])?;
                }
                ("count", [Expression::Name(list, _)]) => self.bytes.extend([code::COUNT, self.slot(list, 0)?]),
                ("test", [_]) => self.call(inputs, depth, &[code::TEST])?,
                ("test", [_, Expression::Name(flags, _)]) => {
                    self.call(&inputs[..1], depth, &[code::TEST_IN, self.slot(flags, piece::READ)?])?;
                }
                _ => self.function(name, inputs, depth)?,
            },
        }
        Ok(())
    }

    fn function(&mut self, name: &str, inputs: &[Expression], depth: usize) -> Fallible<()> {
        let vocabulary = &mut *self.vocabulary;
        match (vocabulary.definitions.get(name), vocabulary.operations.get(name)) {
            (Some((parameters, body)), _) if parameters.len() == inputs.len() => {
                let body = body.substitute(parameters, inputs);
                self.value(&body, depth)
            }
            (None, Some((arity, rust))) if *arity == inputs.len() => {
                let operation = byte(intern(&mut vocabulary.used_operations, rust.clone()), "operations")?;
                self.call(inputs, depth, &[code::APPLY + inputs.len() as u8, operation])
            }
            _ => Err(format!("no function `{name}` takes {} inputs", inputs.len())),
        }
    }

    fn call(&mut self, inputs: &[Expression], depth: usize, bytes: &[u8]) -> Fallible<()> {
        for (index, input) in inputs.iter().enumerate() {
            self.value(input, depth + index)?;
        }
        self.bytes.extend(bytes);
        Ok(())
    }

    fn part(&self, name: &str, part: u8, access: u8) -> Fallible<u8> {
        if part < 4 { Ok(4 * self.slot(name, access)? + part) } else { Err(format!("`{name}` has no unit {part}")) }
    }

    /// An operand's slot, if the syntax grants the access that the program makes.
    fn slot(&self, name: &str, access: u8) -> Fallible<u8> {
        match self.slots.iter().position(|slot| slot.name == name) {
            Some(slot) if self.slots[slot].access & access == access => Ok(slot as u8),
            Some(_) => Err(format!("the syntax does not mark `{name}` as the meaning uses it")),
            None => Err(format!("the row has no operand `{name}`")),
        }
    }
}
