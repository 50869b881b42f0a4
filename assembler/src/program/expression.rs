//! Expressions whose value is not known when they are parsed.

use alloc::{string::String, vec::Vec};
use core::{num::NonZeroU32, ops::Index};

use lathe_isa::ExpressionId;

use super::SymbolId;

/// The common shapes take one node. Prefix operators are spelled with binary ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Constant(i64),
    /// A symbol plus a constant.
    Symbol(SymbolId, i64),
    /// One symbol minus another, plus a constant.
    Difference(SymbolId, SymbolId, i32),
    Binary(Operator, ExpressionId, ExpressionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    Or,
    And,
    Xor,
    OrNot,
    Add,
    Subtract,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    BothTrue,
    EitherTrue,
}

impl Operator {
    /// The operator at the start of `text`, and its length.
    #[inline]
    pub fn starting(text: &[u8]) -> Option<(Self, usize)> {
        Some(match text {
            [b'+', ..] => (Self::Add, 1),
            [b'-', ..] => (Self::Subtract, 1),
            [b'*', ..] => (Self::Multiply, 1),
            [b'/', ..] => (Self::Divide, 1),
            [b'%', ..] => (Self::Remainder, 1),
            [b'^', ..] => (Self::Xor, 1),
            [b'<', b'<', ..] => (Self::ShiftLeft, 2),
            [b'>', b'>', ..] => (Self::ShiftRight, 2),
            [b'<', b'=', ..] => (Self::LessOrEqual, 2),
            [b'>', b'=', ..] => (Self::GreaterOrEqual, 2),
            [b'=', b'=', ..] => (Self::Equal, 2),
            [b'!', b'=', ..] | [b'<', b'>', ..] => (Self::NotEqual, 2),
            [b'&', b'&', ..] => (Self::BothTrue, 2),
            [b'|', b'|', ..] => (Self::EitherTrue, 2),
            [b'<', ..] => (Self::Less, 1),
            [b'>', ..] => (Self::Greater, 1),
            [b'&', ..] => (Self::And, 1),
            [b'|', ..] => (Self::Or, 1),
            // At the end of an operand, `!` asks for write-back.
            [b'!', rest @ ..] if !matches!(rest.trim_ascii_start(), [] | [b',', ..]) => (Self::OrNot, 1),
            _ => return None,
        })
    }

    pub fn text(self) -> &'static str {
        ["*", "/", "%", "<<", ">>", "|", "&", "^", "!", "+", "-", "==", "!=", "<", "<=", ">", ">=", "&&", "||"]
            [self as usize]
    }

    /// Higher binds tighter. Unlike in C, the bitwise operators bind tighter than sums.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Multiply | Self::Divide | Self::Remainder | Self::ShiftLeft | Self::ShiftRight => 6,
            Self::Or | Self::And | Self::Xor | Self::OrNot => 5,
            Self::Add | Self::Subtract => 4,
            Self::BothTrue => 2,
            Self::EitherTrue => 1,
            _ => 3,
        }
    }

    pub fn is_comparison(self) -> bool {
        self.precedence() == 3
    }

    /// A comparison that holds gives all ones, and a right shift brings in zeros.
    pub fn apply(self, left: i64, right: i64) -> Result<i64, String> {
        let shift = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self {
            Self::Divide | Self::Remainder if right == 0 => return Err("division by zero".into()),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Remainder => left.wrapping_rem(right),
            Self::ShiftLeft => left.unbounded_shl(shift),
            Self::ShiftRight => (left as u64).unbounded_shr(shift) as i64,
            Self::Or => left | right,
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::OrNot => left | !right,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Equal => -i64::from(left == right),
            Self::NotEqual => -i64::from(left != right),
            Self::Less => -i64::from(left < right),
            Self::LessOrEqual => -i64::from(left <= right),
            Self::Greater => -i64::from(left > right),
            Self::GreaterOrEqual => -i64::from(left >= right),
            Self::BothTrue => (left != 0 && right != 0).into(),
            Self::EitherTrue => (left != 0 || right != 0).into(),
        })
    }
}

/// Every expression of a program.
#[derive(Default)]
pub struct Expressions(Vec<Expression>);

impl Expressions {
    #[inline]
    pub fn add(&mut self, expression: Expression) -> ExpressionId {
        self.0.push(expression);
        ExpressionId(NonZeroU32::MIN.saturating_add(self.0.len() as u32 - 1))
    }

    pub fn each_symbol(&self, expression: ExpressionId, visit: &mut dyn FnMut(SymbolId)) {
        // Chains of operators lean left, so only parentheses, which are limited, take stack.
        let mut rest = expression;
        loop {
            match self[rest] {
                Expression::Constant(_) => return,
                Expression::Symbol(symbol, _) => return visit(symbol),
                Expression::Difference(plus, minus, _) => return [plus, minus].into_iter().for_each(visit),
                Expression::Binary(_, left, right) => {
                    self.each_symbol(right, visit);
                    rest = left;
                }
            }
        }
    }
}

impl Index<ExpressionId> for Expressions {
    type Output = Expression;
    fn index(&self, id: ExpressionId) -> &Expression {
        &self.0[id.0.get() as usize - 1]
    }
}

/// Whether a datum of `bytes` holds a value, signed or not.
#[inline]
pub fn fits(value: i64, bytes: u8) -> bool {
    bytes >= 8 || value.unsigned_abs() >> (8 * bytes) == 0
}
