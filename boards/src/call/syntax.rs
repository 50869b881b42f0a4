//! Call descriptions, such as `fir(out i16[n], in i16[n+32], n) -> i32`.

use anyhow::{Error, Result, anyhow, ensure};
use lathe_driver::Target;

use super::scalar::Scalar;

const LONGEST_DESCRIPTION: usize = 1000;
const MOST_ARGUMENTS: usize = 32;
/// Every target has this many registers for float arguments.
const MOST_FLOAT_ARGUMENTS: usize = 8;

const TYPES: &str = "a type (i8 to i64, u8 to u64, isize, usize, f16, f32 or f64)";

/// A function and what it takes.
#[derive(Clone, Debug)]
pub struct Call {
    /// The description as it was given.
    pub text: String,
    /// The function's symbol.
    pub function: String,
    /// The sizes that the description names, in order of appearance.
    pub variables: Vec<String>,
    pub(super) arguments: Vec<Argument>,
    pub(super) result: Option<Scalar>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Scalar(Scalar, Value),
    Buffer {
        role: Role,
        element: Scalar,
        length: Size,
    },
    /// A pointer to these fields, laid out as C does.
    Struct(Vec<Argument>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    In,
    Out,
    InOut,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["in", "out", "inout"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub enum Value {
    Random,
    Integer(Size),
    Float(f64),
}

/// Arithmetic on the call's variables.
#[derive(Clone, Debug)]
pub enum Size {
    Number(i64),
    Variable(usize),
    Operation(char, Box<[Size; 2]>),
}

impl Size {
    /// The value, unless it overflows or divides by zero.
    pub fn at(&self, variables: &[u32]) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Variable(index) => Some(variables[*index].into()),
            Self::Operation(operator, sides) => {
                let (left, right) = (sides[0].at(variables)?, sides[1].at(variables)?);
                match operator {
                    '+' => left.checked_add(right),
                    '-' => left.checked_sub(right),
                    '*' => left.checked_mul(right),
                    _ => left.checked_div(right),
                }
            }
        }
    }
}

impl Call {
    /// Reads a description. The target gives the width of sizes.
    pub fn parse(text: &str, target: Target) -> Result<Self> {
        ensure!(text.len() <= LONGEST_DESCRIPTION, "a call description has at most {LONGEST_DESCRIPTION} bytes");
        let mut parser = Parser { text, rest: text.trim_start(), target, variables: Vec::new() };
        let function = parser.word().to_owned();
        if function.is_empty() {
            return Err(parser.expected("the function's name"));
        }
        parser.skip(function.len());
        parser.expect("(")?;
        let arguments = parser.list(")")?;
        let result = if parser.eat("->") { Some(parser.scalar().ok_or_else(|| parser.expected(TYPES))?) } else { None };
        if !parser.rest.is_empty() {
            return Err(parser.expected("`->` or the end"));
        }
        let scalars = arguments.iter().filter_map(|it| if let Argument::Scalar(it, _) = it { Some(*it) } else { None });
        let floats: Vec<Scalar> = scalars.filter(|scalar| scalar.is_float()).collect();
        ensure!(arguments.len() <= MOST_ARGUMENTS, "a call has at most {MOST_ARGUMENTS} arguments");
        ensure!(floats.len() <= MOST_FLOAT_ARGUMENTS, "a call has at most {MOST_FLOAT_ARGUMENTS} float arguments");
        let has_half = floats.iter().chain(&result).any(|scalar| scalar.is_float() && scalar.bytes == 2);
        ensure!(!has_half || crate::Family::of(target) != crate::Family::Power, "{target} passes no f16 in registers");
        Ok(Self { text: text.into(), function, variables: parser.variables, arguments, result })
    }
}

struct Parser<'t> {
    text: &'t str,
    /// Never starts with a space.
    rest: &'t str,
    target: Target,
    variables: Vec<String>,
}

impl<'t> Parser<'t> {
    fn expected(&self, what: &str) -> Error {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        anyhow!("column {column} of the call: expected {what}\n  {}\n  {:>column$}", self.text, "^")
    }

    fn skip(&mut self, length: usize) {
        self.rest = self.rest[length..].trim_start();
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest.starts_with(token);
        self.skip(if is_next { token.len() } else { 0 });
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn span(&self, is_inside: impl Fn(char) -> bool) -> &'t str {
        &self.rest[..self.rest.find(|it| !is_inside(it)).unwrap_or(self.rest.len())]
    }

    /// The name or number that comes next, which is not consumed.
    fn word(&self) -> &'t str {
        self.span(|it| it.is_alphanumeric() || "_.$".contains(it))
    }

    fn scalar(&mut self) -> Option<Scalar> {
        Scalar::named(self.word(), self.target).inspect(|_| self.skip(self.word().len()))
    }

    fn list(&mut self, end: &str) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        while !self.eat(end) {
            arguments.push(self.argument(end == "}")?);
            if !self.eat(",") && !self.rest.starts_with(end) {
                return Err(self.expected(&format!("`,` or `{end}`")));
            }
        }
        Ok(arguments)
    }

    fn argument(&mut self, is_field: bool) -> Result<Argument> {
        if self.eat("{") {
            return self.list("}").map(Argument::Struct);
        }
        if let Some(role) = [Role::In, Role::Out, Role::InOut].into_iter().find(|role| role.name() == self.word()) {
            self.eat(role.name());
            let element = self.scalar().ok_or_else(|| self.expected(TYPES))?;
            self.expect("[")?;
            let length = self.sum()?;
            self.expect("]")?;
            return Ok(Argument::Buffer { role, element, length });
        }
        let start = self.rest;
        let Some(scalar) = self.scalar() else {
            if is_field {
                return Err(self.expected("a field with its type, such as `u16 = n`"));
            }
            return Ok(Argument::Scalar(Scalar::word(self.target), Value::Integer(self.sum()?)));
        };
        if self.rest.starts_with('[') {
            self.rest = start;
            return Err(self.expected("`in`, `out` or `inout` before a buffer"));
        }
        let value = match (self.eat("="), scalar.is_float()) {
            (false, _) => Value::Random,
            (true, false) => Value::Integer(self.sum()?),
            (true, true) => {
                let number = self.span(|it| it.is_ascii_alphanumeric() || "+-.".contains(it));
                let value = number.parse().map_err(|_| self.expected("a number"))?;
                self.skip(number.len());
                Value::Float(value)
            }
        };
        Ok(Argument::Scalar(scalar, value))
    }

    fn sum(&mut self) -> Result<Size> {
        self.chain(['+', '-'], |parser| parser.chain(['*', '/'], Self::factor))
    }

    fn chain(&mut self, operators: [char; 2], operand: fn(&mut Self) -> Result<Size>) -> Result<Size> {
        let mut left = operand(self)?;
        while let Some(operator) = operators.into_iter().find(|&operator| self.rest.starts_with(operator)) {
            self.skip(1);
            left = Size::Operation(operator, Box::new([left, operand(self)?]));
        }
        Ok(left)
    }

    fn factor(&mut self) -> Result<Size> {
        if self.eat("-") {
            return Ok(Size::Operation('-', Box::new([Size::Number(0), self.factor()?])));
        }
        if self.eat("(") {
            return self.sum().and_then(|inner| self.expect(")").map(|()| inner));
        }
        let word = self.word();
        let size = if word.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            if !self.variables.iter().any(|known| known == word) {
                self.variables.push(word.into());
            }
            Size::Variable(self.variables.iter().take_while(|known| *known != word).count())
        } else {
            let number = word.strip_prefix("0x").map_or(word.parse(), |digits| i64::from_str_radix(digits, 16));
            Size::Number(number.map_err(|_| self.expected("an integer or the name of a size"))?)
        };
        self.skip(word.len());
        Ok(size)
    }
}
