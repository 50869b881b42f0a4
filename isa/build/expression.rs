//! Parses the expression language of meanings and aliases.

use crate::{Fallible, number};

/// An expression. Operators have become calls, and so have `;` and the assignments.
#[derive(Clone, Debug)]
pub enum Expression {
    Number(i64),
    /// An operand, a unit or a local, and which unit of an operand is meant.
    Name(String, u8),
    Call(String, Vec<Expression>),
}

/// Infix operators, loosest first, with the operation that each stands for.
const LEVELS: [&[(&str, &str)]; 7] = [
    &[("==", "eq"), ("!=", "ne"), ("<=", "le"), (">=", "ge"), ("<", "lt"), (">", "gt")],
    &[("|", "or")],
    &[("^", "xor")],
    &[("&", "and")],
    &[("<<", "shl"), (">>", "shr")],
    &[("+", "add"), ("-", "sub")],
    &[("*", "mul")],
];

impl Expression {
    pub fn parse(text: &str) -> Fallible<Self> {
        Parser(text).whole(|parser| parser.level(0))
    }

    /// Reads statements that are joined by `;`.
    pub fn parse_sequence(text: &str) -> Fallible<Self> {
        Parser(text).whole(|parser| Ok(Self::Call(";".into(), parser.statements()?)))
    }

    /// Reads `target = expression`, or an expression alone.
    pub fn parse_statement(text: &str) -> Fallible<(Option<Self>, Self)> {
        match text.split_once(" = ") {
            Some((target, value)) => Ok((Some(Self::parse(target)?), Self::parse(value)?)),
            None => Ok((None, Self::parse(text)?)),
        }
    }

    /// Puts arguments in the place of a definition's parameters.
    pub fn substitute(&self, parameters: &[String], arguments: &[Self]) -> Self {
        match self {
            Self::Name(name, _) => match parameters.iter().position(|parameter| parameter == name) {
                Some(index) => arguments[index].clone(),
                None => self.clone(),
            },
            Self::Call(name, inputs) => {
                Self::Call(name.clone(), inputs.iter().map(|input| input.substitute(parameters, arguments)).collect())
            }
            Self::Number(_) => self.clone(),
        }
    }
}

struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn whole(mut self, read: fn(&mut Self) -> Fallible<Expression>) -> Fallible<Expression> {
        let expression = read(&mut self)?;
        if self.0.trim().is_empty() { Ok(expression) } else { Err(format!("unexpected `{}`", self.0.trim())) }
    }

    fn statements(&mut self) -> Fallible<Vec<Expression>> {
        let mut statements = Vec::new();
        while !self.0.trim().is_empty() && (statements.is_empty() || self.eat(";")) {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Fallible<Expression> {
        if self.eat("..") {
            return Ok(Expression::Name("..".into(), 0));
        }
        let mut ahead = Parser(self.0);
        let word = ahead.word();
        if let Ok(target) = ahead.name(word)
            && let Some(operator) = ["= ", "|= ", "^= "].into_iter().find(|operator| ahead.eat(operator))
        {
            self.0 = ahead.0;
            return Ok(Expression::Call(operator.trim().into(), vec![target, self.level(0)?]));
        }
        self.level(0)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Fallible<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}` before `{}`", self.0)) }
    }

    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len());
        self.0 = &text[end..];
        &text[..end]
    }

    fn level(&mut self, level: usize) -> Fallible<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.primary() };
        let mut left = self.level(level + 1)?;
        while let Some((_, name)) = operators.iter().find(|(token, _)| self.eat(token)) {
            left = Expression::Call((*name).to_owned(), vec![left, self.level(level + 1)?]);
        }
        Ok(left)
    }

    fn primary(&mut self) -> Fallible<Expression> {
        if self.eat("-") {
            return Ok(Expression::Call("sub".into(), vec![Expression::Number(0), self.primary()?]));
        }
        if self.eat("~") {
            return Ok(Expression::Call("xor".into(), vec![self.primary()?, Expression::Number(-1)]));
        }
        if self.eat("(") {
            let mut inner = self.statements()?;
            self.expect(")")?;
            return Ok(if inner.len() == 1 { inner.remove(0) } else { Expression::Call(";".into(), inner) });
        }
        let word = self.word();
        if !word.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_') {
            return number(word).map(Expression::Number);
        }
        if self.eat("(") {
            let mut inputs = vec![self.statement()?];
            while self.eat(",") {
                inputs.push(self.statement()?);
            }
            return self.expect(")").map(|()| Expression::Call(word.to_owned(), inputs));
        }
        self.name(word)
    }

    fn name(&mut self, word: &str) -> Fallible<Expression> {
        let mut part = 0;
        if self.eat("[") {
            part = number(self.word())? as u8;
            self.expect("]")?;
        }
        Ok(Expression::Name(word.to_owned(), part))
    }
}
