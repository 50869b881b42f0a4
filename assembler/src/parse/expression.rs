//! Parsing expressions, with everything folded that is known already.

use alloc::{format, string::String};

use super::cursor::{Cursor, radix_of};
use crate::{
    limits,
    message::shown,
    program::{Definition, Expression, Kind, Naming, Operator, Program, SymbolId},
    scan::{is_name, skip},
};

/// Which differences of labels become constants at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    /// Those in data. Code may yet be rewritten.
    Data,
    /// Those in code too, because the value decides what is assembled.
    All,
    /// The value is needed now, so names that are not known to be equal are unequal.
    Decision,
}

pub struct ExpressionReader<'r, 'a> {
    program: &'r mut Program<'a>,
    folding: Folding,
    nesting: u32,
    steps: u32,
    /// The size of the datum, where relocation operators are allowed.
    pub datum_bytes: Option<u8>,
    /// The data operator that was found.
    pub operator: Option<u8>,
    /// There is no address for `.` to mean.
    pub is_detached: bool,
    /// A 65th bit of the last value, kept as GNU as keeps it. It tells -1 from 2^64 - 1.
    pub is_negative: bool,
}

impl<'r, 'a> ExpressionReader<'r, 'a> {
    #[inline]
    pub fn new(program: &'r mut Program<'a>, folding: Folding) -> Self {
        Self {
            program,
            folding,
            nesting: 0,
            steps: 0,
            datum_bytes: None,
            operator: None,
            is_detached: false,
            is_negative: false,
        }
    }

    /// Reads the longest expression. The cursor ends right after it.
    #[inline]
    pub fn read(&mut self, cursor: &mut Cursor) -> Result<Expression, String> {
        self.binary(cursor, 0)
    }

    fn binary(&mut self, cursor: &mut Cursor, weakest: u8) -> Result<Expression, String> {
        let mut left = self.operand(cursor)?;
        loop {
            let end = cursor.at;
            let rest = cursor.rest();
            if let ([b'(' | b'@', ..], Some(bytes)) = (rest, self.datum_bytes) {
                self.data_operator(cursor, bytes)?;
                continue;
            }
            let Some((operator, length)) = Operator::starting(rest).filter(|found| found.0.precedence() > weakest)
            else {
                cursor.at = end;
                return Ok(left);
            };
            cursor.at += length;
            let was_negative = self.is_negative;
            let right = self.binary(cursor, operator.precedence())?;
            self.is_negative = match (operator, left, right) {
                (Operator::Add | Operator::Subtract, Expression::Constant(left), Expression::Constant(right)) => {
                    let carry = if operator == Operator::Add { u64::overflowing_add } else { u64::overflowing_sub };
                    was_negative ^ self.is_negative ^ carry(left as u64, right as u64).1
                }
                _ => was_negative,
            };
            left = self.combine(operator, left, right)?;
        }
    }

    fn data_operator(&mut self, cursor: &mut Cursor, bytes: u8) -> Result<(), String> {
        let rest = cursor.rest();
        let length = skip(rest, 1, |byte| is_name(byte) || byte == b'@');
        let written = &rest[..rest.len().min(length + usize::from(rest[0] == b'('))];
        let operators = self.program.facts.data_operators.iter().enumerate();
        let mut named = operators.filter(|(_, row)| row.suffix.as_bytes().eq_ignore_ascii_case(written)).peekable();
        if named.peek().is_none() || self.operator.is_some() {
            return Err(format!("unexpected `{}`", shown(written)));
        }
        let sized = named.find(|(_, row)| row.bytes == bytes);
        self.operator = Some(sized.ok_or_else(|| format!("`{}` does not fit {bytes} bytes", shown(written)))?.0 as u8);
        cursor.at += written.len();
        Ok(())
    }

    #[inline]
    fn operand(&mut self, cursor: &mut Cursor) -> Result<Expression, String> {
        self.is_negative = false;
        match cursor.peek() {
            Some(b'0'..=b'9') => self.number(cursor),
            Some(first) if is_name(first) || first == b'"' => match &*cursor.name()? {
                b"." if first == b'.' && self.is_detached => Err("`.` has no value here".into()),
                b"." if first == b'.' => Ok(self.program.here()),
                b"$" if self.program.facts.dollar_is_location && !self.is_detached => Ok(self.program.here()),
                name => {
                    let symbol = self.program.symbols.intern(name);
                    self.symbol(symbol)
                }
            },
            Some(b'\'') => character(cursor),
            Some(b'%') if self.folding == Folding::Decision && self.is_at_register(cursor) => {
                cursor.at += 1;
                self.operand(cursor)
            }
            Some(prefix @ (b'(' | b'-' | b'+' | b'~' | b'!')) => self.nested(|reader| reader.prefixed(cursor, prefix)),
            _ => Err(cursor.expected("an expression")),
        }
    }

    fn is_at_register(&self, cursor: &Cursor) -> bool {
        self.program.set.register_named(Cursor::new(&cursor.text[cursor.at + 1..]).word()).is_some()
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Expression, String>) -> Result<Expression, String> {
        if self.nesting == limits::EXPRESSION_NESTING {
            return Err(format!("the expression nests deeper than the limit of {}", limits::EXPRESSION_NESTING));
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    fn prefixed(&mut self, cursor: &mut Cursor, prefix: u8) -> Result<Expression, String> {
        cursor.at += 1;
        if prefix == b'(' {
            let inner = self.binary(cursor, 0)?;
            return cursor.expect(b')').map(|()| inner);
        }
        let operand = self.operand(cursor)?;
        self.is_negative ^= prefix == b'~' || prefix == b'-' && operand != Expression::Constant(0);
        match prefix {
            b'-' => self.combine(Operator::Subtract, Expression::Constant(0), operand),
            b'~' => self.combine(Operator::Xor, operand, Expression::Constant(-1)),
            b'!' => {
                let is_zero = self.combine(Operator::Equal, operand, Expression::Constant(0))?;
                self.combine(Operator::And, is_zero, Expression::Constant(1))
            }
            _ => Ok(operand),
        }
    }

    #[inline]
    fn number(&mut self, cursor: &mut Cursor) -> Result<Expression, String> {
        let (text, start) = (cursor.text, cursor.at);
        let (radix, prefix) = radix_of(&text[start..]);
        let (mut at, mut value) = (start + prefix, 0u64);
        while let Some(digit) = text.get(at).and_then(|&byte| (byte as char).to_digit(radix)) {
            let next = value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into()));
            value = next.ok_or("the number does not fit 64 bits")?;
            at += 1;
        }
        let end = skip(text, at, is_name);
        let number = match &text[at..end] {
            [] if at > start + prefix => Expression::Constant(value as i64),
            b"f" if radix == 10 => Expression::Symbol(self.program.symbols.next_numeric(value), 0),
            b"$" if radix == 10 => {
                let label = self.program.symbols.scoped(value);
                self.symbol(label)?
            }
            b"b" if radix == 10 => match self.program.symbols.last_numeric(value) {
                Some(label) => self.symbol(label)?,
                None => return Err(format!("no label `{value}:` comes before `{value}b`")),
            },
            // C's suffixes come in through shared headers.
            suffix if at > start + prefix && suffix.iter().all(|byte| b"uUlL".contains(byte)) => {
                Expression::Constant(value as i64)
            }
            _ => return Err(format!("`{}` is not an integer", shown(&text[start..end]))),
        };
        cursor.at = end;
        Ok(number)
    }

    #[inline]
    fn symbol(&mut self, symbol: SymbolId) -> Result<Expression, String> {
        match self.program.symbols[symbol].definition {
            Definition::Equal(value) if !self.program.symbol(symbol).is_weak() => {
                match self.program.expressions[value] {
                    constant @ Expression::Constant(_) => return Ok(constant),
                    Expression::Symbol(..) | Expression::Difference(..) | Expression::Binary(..) => {
                        if let Some((None, constant)) = self.known(Expression::Symbol(symbol, 0), 0) {
                            return Ok(Expression::Constant(constant));
                        }
                    }
                }
            }
            Definition::Formula => {
                self.count_step()?;
                let text = self.program.symbols.formulas[&symbol].0.clone();
                return self.nested(|reader| reader.read(&mut Cursor::new(&text)));
            }
            _ => {}
        }
        self.program.symbols[symbol].captured = true;
        Ok(Expression::Symbol(symbol, 0))
    }

    fn count_step(&mut self) -> Result<(), String> {
        self.steps += 1;
        if self.steps > limits::EVALUATION_STEPS {
            return Err(format!("the expression takes more than the limit of {} steps", limits::EVALUATION_STEPS));
        }
        Ok(())
    }

    fn combine(&mut self, operator: Operator, left: Expression, right: Expression) -> Result<Expression, String> {
        use Expression::{Binary, Constant, Difference, Symbol};
        let signed = |value: i64| if operator == Operator::Add { value } else { value.wrapping_neg() };
        match (operator, left, right) {
            (_, Constant(left), Constant(right)) => return operator.apply(left, right).map(Constant),
            (Operator::Add | Operator::Subtract, Symbol(symbol, offset), Constant(more))
            | (Operator::Add, Constant(more), Symbol(symbol, offset)) => {
                return Ok(Symbol(symbol, offset.wrapping_add(signed(more))));
            }
            (Operator::Add | Operator::Subtract, Difference(plus, minus, offset), Constant(more)) => {
                if let Ok(offset) = i64::from(offset).wrapping_add(signed(more)).try_into() {
                    return Ok(Difference(plus, minus, offset));
                }
            }
            (Operator::Equal | Operator::NotEqual, ..)
                if self.folding == Folding::Decision && self.are_unrelated(left, right) =>
            {
                return operator.apply(0, 1).map(Constant);
            }
            (_, Symbol(plus, first), Symbol(minus, second)) => {
                if let Some((None, value)) = self.known_pair(operator, left, right, 0) {
                    return Ok(Constant(value));
                }
                if let (Operator::Subtract, Ok(offset)) = (operator, first.wrapping_sub(second).try_into()) {
                    return Ok(Difference(plus, minus, offset));
                }
            }
            _ => {}
        }
        self.count_step()?;
        Ok(Binary(operator, self.program.expressions.add(left), self.program.expressions.add(right)))
    }

    /// Whether two values are measured from different things, as two register names are.
    fn are_unrelated(&mut self, left: Expression, right: Expression) -> bool {
        let (Some((left, _)), Some((right, _))) = (self.known(left, 0), self.known(right, 0)) else { return false };
        let section = |base: Option<SymbolId>| match self.program.symbols[base?].definition {
            Definition::Label { section, .. } => Some(self.program.sections[section].whole),
            _ => None,
        };
        left != right && (section(left).is_none() || section(left) != section(right))
    }

    /// The value as far as it is known now: an optional symbol plus a constant.
    fn known(&mut self, expression: Expression, depth: u32) -> Option<(Option<SymbolId>, i64)> {
        if depth > limits::EXPRESSION_NESTING {
            return None;
        }
        self.count_step().ok()?;
        let program = &*self.program;
        match expression {
            Expression::Constant(value) => Some((None, value)),
            Expression::Symbol(symbol, offset) => match program.symbols[symbol].definition {
                Definition::Equal(value) if !program.symbol(symbol).is_weak() => {
                    let (base, more) = self.known(program.expressions[value], depth + 1)?;
                    Some((base, offset.wrapping_add(more)))
                }
                _ => Some((Some(symbol), offset)),
            },
            Expression::Difference(plus, minus, offset) => {
                let (plus, minus) = (Expression::Symbol(plus, offset.into()), Expression::Symbol(minus, 0));
                self.known_pair(Operator::Subtract, plus, minus, depth + 1)
            }
            Expression::Binary(operator, left, right) => {
                self.known_pair(operator, program.expressions[left], program.expressions[right], depth + 1)
            }
        }
    }

    fn known_pair(
        &mut self,
        operator: Operator,
        left: Expression,
        right: Expression,
        depth: u32,
    ) -> Option<(Option<SymbolId>, i64)> {
        let ((left_base, mut left), (right_base, right)) = (self.known(left, depth)?, self.known(right, depth)?);
        let base = match (left_base, right_base) {
            (None, None) => None,
            (base, None) | (None, base) if operator == Operator::Add => base,
            (base, None) if operator == Operator::Subtract => base,
            (Some(plus), Some(minus)) if operator == Operator::Subtract || operator.is_comparison() => {
                left = left.wrapping_add(self.distance(plus, minus)?);
                None
            }
            _ => return None,
        };
        Some((base, operator.apply(left, right).ok()?))
    }

    fn distance(&mut self, plus: SymbolId, minus: SymbolId) -> Option<i64> {
        if plus == minus {
            return Some(0);
        }
        let symbols = &mut self.program.symbols;
        let Definition::Label { section, fragment, offset: to } = symbols[plus].definition else { return None };
        let from = match symbols[minus].definition {
            Definition::Label { section: other, fragment: count, offset } if (other, count) == (section, fragment) => {
                offset
            }
            _ => return None,
        };
        if self.program.sections[section].is_code() {
            if self.folding == Folding::Data || self.is_detached {
                return None;
            }
            symbols[plus].measured = true;
            symbols[minus].measured = true;
        }
        Some(i64::from(to) - i64::from(from))
    }
}

fn character(cursor: &mut Cursor) -> Result<Expression, String> {
    let value = match cursor.text[cursor.at + 1..] {
        [] => return Err("expected a character after `'`".into()),
        [b'\\', letter @ (b'0'..=b'9' | b'x' | b'X' | b'v'), ..] => {
            let letter = char::from(letter);
            return Err(format!("GNU as reads `'\\{letter}` as `'{letter}`, unlike C; write the number instead"));
        }
        [b'\\', _, ..] => {
            cursor.at += 2;
            cursor.escape()
        }
        [byte, ..] => {
            cursor.at += 2;
            byte
        }
    };
    cursor.at += usize::from(cursor.text.get(cursor.at) == Some(&b'\''));
    Ok(Expression::Constant(value.into()))
}

impl Program<'_> {
    /// The value of `.`.
    pub(crate) fn here(&mut self) -> Expression {
        if let Some(offset) = self.structure_offset {
            return Expression::Constant(offset);
        }
        if let Some(last) = self.statements.last()
            && let Kind::Label(label) = last.kind
            && last.place == self.place
            && self.symbols[label].naming == Naming::Anonymous
        {
            return Expression::Symbol(label, 0);
        }
        let label = self.symbols.anonymous();
        self.place_label(label);
        Expression::Symbol(label, 0)
    }

    /// Reads an expression whose value may be known only after layout or linking.
    #[inline]
    pub(crate) fn expression(&mut self, cursor: &mut Cursor) -> Result<Expression, String> {
        ExpressionReader::new(self, Folding::Data).read(cursor)
    }

    /// Reads an expression whose value is needed now.
    #[inline]
    pub(crate) fn constant(&mut self, cursor: &mut Cursor) -> Result<i64, String> {
        cursor.peek();
        let start = cursor.at;
        match ExpressionReader::new(self, Folding::Decision).read(cursor)? {
            Expression::Constant(value) => Ok(value),
            _ => {
                let text = shown(&cursor.text[start..cursor.at]);
                cursor.at = start;
                Err(format!("`{text}` is not a constant at this point"))
            }
        }
    }

    /// Reads a constant that fits `T`. `what` names it in the error.
    #[inline]
    pub(crate) fn number<T: TryFrom<i64>>(&mut self, cursor: &mut Cursor, what: &str) -> Result<T, String> {
        cursor.peek();
        let start = cursor.at;
        let value = self.constant(cursor)?;
        value.try_into().map_err(|_| {
            cursor.at = start;
            format!("{value} is out of range for {what}")
        })
    }

    /// Reads a comma and a constant, either of which may be missing.
    pub(crate) fn further_constant(&mut self, cursor: &mut Cursor) -> Result<Option<i64>, String> {
        if !cursor.eat(b',') || matches!(cursor.peek(), None | Some(b',')) {
            return Ok(None);
        }
        self.constant(cursor).map(Some)
    }

    /// Reads a symbol's name.
    pub(crate) fn symbol_operand(&mut self, cursor: &mut Cursor) -> Result<SymbolId, String> {
        Ok(self.symbols.intern(&cursor.name()?))
    }
}
