//! The values of expressions, given addresses.

use alloc::{format, string::String};

use lathe_isa::ExpressionId;

use super::Layout;
use crate::{
    limits,
    program::{Definition, Expression, Naming, Operator, Program, SectionId, SymbolId},
};

/// The most that a relocation can express: one symbol, minus another, plus a constant.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub constant: i64,
}

impl Sum {
    fn of(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    fn negated(self) -> Self {
        Self { plus: self.minus, minus: self.plus, constant: self.constant.wrapping_neg() }
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.constant)
    }

    fn try_add(self, other: Self) -> Option<Self> {
        let either =
            |first: Option<SymbolId>, second: Option<SymbolId>| first.and(second).is_none().then_some(first.or(second));
        let constant = self.constant.wrapping_add(other.constant);
        Some(Self { plus: either(self.plus, other.plus)?, minus: either(self.minus, other.minus)?, constant })
    }
}

/// Evaluates one expression, within the limits on depth and steps.
pub struct Evaluator<'e, 'a> {
    program: &'e Program<'a>,
    layout: Option<&'e Layout>,
    depth: u32,
    steps: u32,
}

impl<'e, 'a> Evaluator<'e, 'a> {
    pub fn new(program: &'e Program<'a>, layout: &'e Layout) -> Self {
        Self { program, layout: Some(layout), depth: 0, steps: 0 }
    }

    pub fn without_addresses(program: &'e Program<'a>) -> Self {
        Self { program, layout: None, depth: 0, steps: 0 }
    }

    /// The value. A difference is left for [`fold`](Self::fold) unless an operator needs its number.
    #[inline]
    pub fn sum(&mut self, expression: ExpressionId) -> Result<Sum, String> {
        match self.program.expressions[expression] {
            Expression::Constant(value) => Ok(Sum::of(value)),
            Expression::Symbol(symbol, offset) => self.symbol(symbol, offset),
            Expression::Difference(plus, minus, offset) => {
                let (plus, minus) = (self.symbol(plus, offset.into())?, self.symbol(minus, 0)?);
                self.add(plus, minus.negated())
            }
            Expression::Binary(operator, left, right) => {
                let (left, right) = (self.deeper(left)?, self.deeper(right)?);
                self.apply(operator, left, right)
            }
        }
    }

    fn deeper(&mut self, expression: ExpressionId) -> Result<Sum, String> {
        self.steps += 1;
        if self.steps > limits::EVALUATION_STEPS {
            return Err(format!("the value takes more than the limit of {} steps", limits::EVALUATION_STEPS));
        } else if self.depth == limits::DEFINITION_DEPTH {
            return Err(format!("the value depends on itself, or passes the limit of {} definitions", self.depth));
        }
        self.depth += 1;
        let result = self.sum(expression);
        self.depth -= 1;
        result
    }

    #[inline]
    fn symbol(&mut self, symbol: SymbolId, offset: i64) -> Result<Sum, String> {
        let named = Sum { plus: Some(symbol), minus: None, constant: offset };
        match self.program.symbols[symbol].definition {
            Definition::Equal(value) => {
                let value = self.deeper(value)?;
                let is_own = self.program.symbol(symbol).is_weak() || self.is_address_of_its_own(symbol, value);
                Ok(if is_own { named } else { Sum { constant: value.constant.wrapping_add(offset), ..value } })
            }
            Definition::View => {
                let position = self.layout.and_then(|layout| Some((layout, layout.positions.get(symbol)?)));
                let row =
                    position.and_then(|(layout, at)| layout.track(at.section).rows.get(at.spot.variables as usize));
                Ok(Sum::of(offset.wrapping_add(row.map_or(0, |row| row.view.into()))))
            }
            _ => Ok(named),
        }
    }

    /// Whether relocations name an alias, rather than what it stands for.
    fn is_address_of_its_own(&self, alias: SymbolId, value: Sum) -> bool {
        let (program, symbol) = (self.program, self.program.symbol(alias));
        let is_address = value.minus.is_none() && value.plus.is_some_and(|target| program.symbol(target).is_defined());
        let names_a_point = value.plus.is_some_and(|target| program.symbols[target].naming == Naming::Anonymous);
        let has_lasting_name = matches!(program.symbols[alias].naming, Naming::Named | Naming::Temporary);
        is_address && has_lasting_name && (symbol.is_global() || symbol.is_function() || names_a_point)
    }

    fn add(&mut self, left: Sum, right: Sum) -> Result<Sum, String> {
        if let Some(sum) = left.try_add(right) {
            return Ok(sum);
        }
        let (left, right) = (self.fold(left), self.fold(right));
        let crossed =
            self.fold(Sum { minus: right.minus, ..left }).try_add(self.fold(Sum { minus: left.minus, ..right }));
        left.try_add(right)
            .or(crossed)
            .ok_or_else(|| self.not_a_number(if left.as_constant().is_some() { right } else { left }))
    }

    fn apply(&mut self, operator: Operator, left: Sum, right: Sum) -> Result<Sum, String> {
        match operator {
            Operator::Add => self.add(left, right),
            Operator::Subtract => self.add(left, right.negated()),
            _ if operator.is_comparison() && left.plus.is_some() && right.plus.is_some() => {
                let difference = self.add(left, right.negated())?;
                operator.apply(self.number(difference)?, 0).map(Sum::of)
            }
            _ => operator.apply(self.number(left)?, self.number(right)?).map(Sum::of),
        }
    }

    /// The section and address of a label, or of an alias of one.
    #[inline]
    pub fn address(&mut self, symbol: SymbolId) -> Option<(SectionId, i64)> {
        let layout = self.layout?;
        if let Some(position) = layout.label(self.program, symbol) {
            return Some((position.section, layout.track(position.section).address(position.spot).into()));
        }
        let Definition::Equal(value) = self.program.symbols[symbol].definition else { return None };
        let value = self.deeper(value).ok()?;
        let Sum { plus: Some(target), minus: None, constant } = value else { return None };
        self.address(target).map(|(section, address)| (section, address.wrapping_add(constant)))
    }

    /// Turns a difference within one section into a number.
    #[inline]
    pub fn fold(&mut self, sum: Sum) -> Sum {
        let (Some(plus), Some(minus)) = (sum.plus, sum.minus) else { return sum };
        match (self.address(plus), self.address(minus)) {
            (Some((section, to)), Some((other, from))) if section == other => {
                Sum::of(sum.constant.wrapping_add(to.wrapping_sub(from)))
            }
            _ if plus == minus => Sum::of(sum.constant),
            _ => sum,
        }
    }

    pub fn number(&mut self, sum: Sum) -> Result<i64, String> {
        let sum = self.fold(sum);
        sum.as_constant().ok_or_else(|| self.not_a_number(sum))
    }

    /// The value of an expression that must be a number.
    pub fn constant(&mut self, expression: ExpressionId) -> Result<i64, String> {
        let sum = self.sum(expression)?;
        self.number(sum)
    }

    /// The value of an expression that must be a number or an address in `section`.
    pub fn offset_in(&mut self, section: SectionId, expression: ExpressionId) -> Result<i64, String> {
        let sum = self.sum(expression)?;
        let sum = self.fold(sum);
        match sum.plus.filter(|_| sum.minus.is_none()).and_then(|symbol| self.address(symbol)) {
            Some((own, address)) if own == section => Ok(address.wrapping_add(sum.constant)),
            _ => self.number(sum),
        }
    }

    #[cold]
    pub fn not_a_number(&self, sum: Sum) -> String {
        let name = |symbol| self.program.symbols.shown(symbol);
        let mut symbols = [sum.plus, sum.minus].into_iter().flatten();
        match (
            symbols.clone().find(|&symbol| !self.program.symbol(symbol).is_defined()),
            symbols.next(),
            symbols.next(),
        ) {
            (Some(undefined), ..) => format!("`{}` is not defined in this file", name(undefined)),
            (_, Some(first), Some(second)) => {
                format!("`{}` and `{}` are in different sections", name(first), name(second))
            }
            (_, symbol, _) => {
                format!("the address of `{}` is not known until linking", symbol.map(name).unwrap_or_default())
            }
        }
    }
}

impl Program<'_> {
    /// A symbol and the label that it is an alias of, or else the symbol twice.
    pub(crate) fn with_aliased(&self, symbol: SymbolId) -> [SymbolId; 2] {
        [symbol, self.label_behind(symbol).map_or(symbol, |(label, _)| label)]
    }

    /// The symbol at the end of a chain of aliases, and the offset from it.
    pub(crate) fn label_behind(&self, mut symbol: SymbolId) -> Option<(SymbolId, i64)> {
        let mut offset = 0i64;
        for _ in 0..limits::DEFINITION_DEPTH {
            let Definition::Equal(value) = self.symbols[symbol].definition else { return Some((symbol, offset)) };
            let Expression::Symbol(next, more) = self.expressions[value] else { return None };
            (symbol, offset) = (next, offset.wrapping_add(more));
        }
        None
    }
}
