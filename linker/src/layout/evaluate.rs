//! The values of script expressions, by GNU ld's rules: a value is a number, an absolute address, or an offset in an
//! output section, and inside a section a number that is assigned counts from that section's start.

use super::{Runner, run::Pass};
use crate::{
    elf::align_up,
    message::{error, text},
    model::{Definition, OutputId},
    script::{Binary, Expression, Query, Unary},
};

const COMMON_PAGE_SIZE: u64 = 0x1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Number,
    Absolute,
    Section(OutputId),
}

#[derive(Clone, Copy)]
pub struct Value {
    pub offset: u64,
    pub base: Base,

    /// It derives from `.` between sections, so it belongs to a section without counting from it.
    pub follows_dot: bool,
}

impl Value {
    fn new(offset: u64, base: Base) -> Self {
        Self { offset, base, follows_dot: false }
    }
}

fn number(value: impl Into<u64>) -> Value {
    Value::new(value.into(), Base::Number)
}

impl<'a> Runner<'_, 'a> {
    pub(super) fn absolute(&self, value: Value) -> u64 {
        match value.base {
            Base::Section(output) => self.link.outputs[output].address.wrapping_add(value.offset),
            _ => value.offset,
        }
    }

    pub(super) fn evaluate_address(&mut self, expression: &Expression<'a>) -> u64 {
        let value = self.evaluate(expression);
        self.absolute(value)
    }

    /// The value of an expression that counts from no section even inside one, with `.` at `dot`.
    pub(super) fn evaluate_outside(&mut self, expression: &Expression<'a>, dot: u64) -> u64 {
        let outer = (self.section.take(), core::mem::replace(&mut self.dot, dot));
        let value = self.evaluate_address(expression);
        (self.section, self.dot) = outer;
        value
    }

    /// An address as an offset in the present section, if there is one.
    fn located(&self, address: u64) -> Value {
        match self.section {
            Some(output) => Value::new(address.wrapping_sub(self.link.outputs[output].address), Base::Section(output)),
            None => Value { follows_dot: true, ..Value::new(address, Base::Absolute) },
        }
    }

    /// What a literal or an absolute symbol is here.
    fn plain(&self) -> Base {
        if self.section.is_some() || self.script.plain_numbers { Base::Number } else { Base::Absolute }
    }

    pub(super) fn evaluate(&mut self, expression: &Expression<'a>) -> Value {
        match expression {
            Expression::Number(value) => Value::new(*value, self.plain()),
            Expression::Dot => self.located(self.dot),
            Expression::Symbol(name) => self.symbol(name),
            Expression::Query(query, name) => self.query(*query, name),
            Expression::HeaderSize => number(self.header_size),
            Expression::MaxPageSize => number(self.link.page_size()),
            Expression::CommonPageSize => number(self.link.page_size().min(COMMON_PAGE_SIZE)),
            Expression::Unary(operator, operand) => {
                let operand = self.evaluate(operand);
                self.unary(*operator, operand)
            }
            Expression::Binary(operator, operands) => {
                let (left, right) = (self.evaluate(&operands[0]), self.evaluate(&operands[1]));
                self.binary(*operator, left, right)
            }
            Expression::Conditional(operands) => {
                let count = self.sources.len();
                let holds = self.evaluate(&operands[0]).offset != 0;
                self.sources.truncate(count);
                self.evaluate(&operands[if holds { 1 } else { 2 }])
            }
            Expression::SegmentStart(name, default) => {
                match self.link.options.segment_starts.iter().rfind(|(segment, _)| segment.as_bytes() == *name) {
                    Some(&(_, address)) => self.located(address),
                    None => {
                        let address = self.evaluate(default).offset;
                        self.located(address)
                    }
                }
            }
            Expression::Assert(condition, message) => {
                let value = self.evaluate(condition);
                if value.offset == 0 && self.pass == Pass::Values {
                    self.complain(error!("{}", text(message).replace('\r', "").trim()));
                }
                value
            }
        }
    }

    fn unary(&mut self, operator: Unary, operand: Value) -> Value {
        let with = |offset| Value { offset, ..operand };
        match operator {
            Unary::Negate => with(operand.offset.wrapping_neg()),
            Unary::Not => with((operand.offset == 0).into()),
            Unary::Complement => with(!operand.offset),
            Unary::Absolute => Value::new(self.absolute(operand), Base::Absolute),
            Unary::AlignDot => self.located(align_up(self.dot, operand.offset)),
            Unary::Next => Value::new(align_up(self.dot, self.absolute(operand)), Base::Absolute),
            Unary::Log2Ceiling => number(u64::BITS - operand.offset.saturating_sub(1).leading_zeros()),
            Unary::NextPage => {
                let page = operand.offset.max(1);
                self.located(align_up(self.dot, page).wrapping_add(self.dot % page))
            }
        }
    }

    fn binary(&mut self, operator: Binary, left: Value, right: Value) -> Value {
        let (a, b, base, are_alike) = match (left.base, right.base) {
            (base, other) if base == other => (left.offset, right.offset, base, true),
            (base, Base::Number) | (Base::Number, base) => (left.offset, right.offset, base, false),
            _ => (self.absolute(left), self.absolute(right), Base::Absolute, true),
        };
        let follows_dot = left.follows_dot != right.follows_dot;
        let offset = match operator {
            Binary::Divide | Binary::Remainder if b == 0 => {
                self.complain(error!("division by zero"));
                0
            }
            Binary::Multiply => a.wrapping_mul(b),
            Binary::Divide => (a as i64).wrapping_div(b as i64) as u64,
            Binary::Remainder => (a as i64).wrapping_rem(b as i64) as u64,
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::ShiftLeft => a.wrapping_shl(b as u32),
            Binary::ShiftRight => a.wrapping_shr(b as u32),
            Binary::And => a & b,
            Binary::Xor => a ^ b,
            Binary::Or => a | b,
            Binary::Align => return Value { follows_dot, ..Value::new(align_up(a, b), base) },
            Binary::Max => return Value { follows_dot, ..Value::new(a.max(b), base) },
            Binary::Min => return Value { follows_dot, ..Value::new(a.min(b), base) },
            Binary::Less => return number(a < b),
            Binary::AtMost => return number(a <= b),
            Binary::Greater => return number(a > b),
            Binary::AtLeast => return number(a >= b),
            Binary::Equal => return number(a == b),
            Binary::Unequal => return number(a != b),
            Binary::Both => return number(a != 0 && b != 0),
            Binary::Either => return number(a != 0 || b != 0),
        };
        Value { follows_dot, ..Value::new(offset, if are_alike { self.plain() } else { base }) }
    }

    fn symbol(&mut self, name: &[u8]) -> Value {
        let link = &*self.link;
        let found = link.find(name).and_then(|id| {
            let symbol = &link.symbols[id];
            // Until the script overrides an object's definition, it reads that definition.
            let in_force = |run: u32| run == self.run || symbol.definition == Definition::Undefined;
            if let Some(assigned) = link.assigned.get(&id).filter(|assigned| in_force(assigned.run)) {
                return Some((id, assigned.value));
            }
            let address = link.address_by_definition(symbol) & !link.backend.mode_bit(symbol);
            let output = match symbol.definition {
                Definition::Undefined => return None,
                Definition::Section(section) => link.sections[section].output?,
                Definition::StartOf(output) | Definition::EndOf(output) => output,
                _ => return Some((id, Value::new(address, Base::Absolute))),
            };
            Some((id, Value::new(address.wrapping_sub(link.outputs[output].address), Base::Section(output))))
        });
        let Some((id, value)) = found else {
            let is_discarded = link.find(name).is_some_and(|id| link.is_discarded(id));
            let cause = if is_discarded { "whose section is discarded" } else { "which is undefined" };
            self.complain(error!("the script uses `{}`, {cause}", text(name)));
            return number(0u64);
        };
        self.sources.push(id);
        Value { base: if value.base == Base::Absolute { self.plain() } else { value.base }, ..value }
    }

    fn query(&mut self, query: Query, name: &[u8]) -> Value {
        let link = &*self.link;
        let answer = match query {
            Query::Defined => {
                let is_assigned = |id| link.assigned.get(&id).is_some_and(|assigned| assigned.run == self.run);
                let is_defined = |id| link.symbols[id].definition != Definition::Undefined || is_assigned(id);
                Some(number(link.find(name).is_some_and(is_defined)))
            }
            Query::Origin => self.script.find_region(name).map(|index| self.located(self.regions[index].origin)),
            Query::Length => self.script.find_region(name).map(|index| number(self.regions[index].length)),
            _ => link.find_output(name).map(|id| match query {
                Query::Address => Value::new(0, Base::Section(id)),
                Query::LoadAddress => Value::new(link.outputs[id].load_address, Base::Absolute),
                Query::Size => number(link.outputs[id].size),
                _ => number(if link.outputs[id].exists { link.outputs[id].alignment } else { 0 }),
            }),
        };
        answer.map(|value| Value { follows_dot: false, ..value }).unwrap_or_else(|| {
            let what = if matches!(query, Query::Origin | Query::Length) { "region" } else { "section" };
            self.complain(error!("there is no {what} `{}`", text(name)));
            number(0u64)
        })
    }
}
