//! Encodes an instruction anew after a change, by printing its operands and matching them again.
//!
//! So renaming, widening and late constants choose among rows exactly as the parser does.

use alloc::string::String;
use core::num::NonZeroU32;

use super::{
    Dialect, Filter, LONGEST_MNEMONIC, Mnemonic, Scanner, Syntax,
    field::members,
    matcher::select,
    print,
    tables::{Piece, Use},
};
use crate::{Access, Argument, Context, ExpressionId, Features, Guard, Instruction, Register};

/// Knows the numbers that the printer writes, and `?7` for expression 7.
struct Replay {
    unpredictable: bool,
}

impl Context for Replay {
    fn expression(&mut self, text: &[u8]) -> Result<(Argument, usize), String> {
        let sign = usize::from(matches!(text.first(), Some(b'?' | b'-')));
        let length = sign + text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let text = str::from_utf8(&text[..length]).unwrap_or_default();
        let argument = match text.strip_prefix('?') {
            Some(id) => id.parse().ok().map(|id| Argument::Symbolic(ExpressionId(id))),
            None => text.parse().ok().map(Argument::Constant),
        };
        argument.map(|argument| (argument, length)).ok_or_else(String::new)
    }

    fn group(&mut self, arguments: &[Argument]) -> ExpressionId {
        match arguments {
            [Argument::Symbolic(first), ..] => *first,
            _ => ExpressionId(NonZeroU32::MAX),
        }
    }

    fn literal(&mut self, value: Argument, _bytes: u8) -> ExpressionId {
        self.group(&[value])
    }

    fn register_alias(&self, _name: &[u8]) -> Option<&[u8]> {
        None
    }

    fn warn(&mut self, _message: &str) {
        self.unpredictable = true;
    }
}

/// The new instruction, and whether it is unpredictable.
fn replay<D: Dialect>(
    dialect: &D,
    instruction: Instruction,
    filter: Filter,
    argument: &dyn Fn(Use<D::Kind>) -> Argument,
) -> Option<(Instruction, bool)> {
    replay_as(dialect, &D::TABLES.mnemonic(instruction.table_row::<D>().mnemonic), instruction, filter, argument)
}

fn replay_as<D: Dialect>(
    dialect: &D,
    mnemonic: &Mnemonic,
    instruction: Instruction,
    filter: Filter,
    argument: &dyn Fn(Use<D::Kind>) -> Argument,
) -> Option<(Instruction, bool)> {
    let mut text = heapless::String::<192>::new();
    print::operands::<D>(instruction, argument, &|id, out| write!(out, "?{}", id.0), &mut text).ok()?;
    let mut context = Replay { unpredictable: false };
    let (new, _) = select(dialect, mnemonic, filter, &mut Scanner::new(text.as_bytes(), &mut context))?;
    Some((new, context.unpredictable))
}

/// The same instruction in the first row that has one of `sizes`.
fn resize<D: Dialect>(
    dialect: &D,
    instruction: Instruction,
    sizes: u8,
    argument: &dyn Fn(Use<D::Kind>) -> Argument,
) -> Option<Instruction> {
    let Instruction { guard, .. } = instruction;
    let row = instruction.table_row::<D>();
    let mut rows = D::TABLES.mnemonic(row.mnemonic).rows;
    if !rows.any(|index| D::TABLES.traits(index).size & sizes != 0) {
        return None;
    }
    let filter = dialect.filter(Features(dialect.features().0 | row.traits.features.0), guard);
    replay(dialect, instruction, Filter { sizes, ..filter }, argument).map(|(new, _)| new)
}

/// The instruction's encoding in `size` bytes, if it has one.
pub fn in_size<D: Dialect>(dialect: &D, instruction: Instruction, size: u8) -> Option<Instruction> {
    in_next_row::<D>(instruction, size)
        .or_else(|| resize(dialect, instruction, size, &|operand| instruction.argument::<D>(operand)))
}

/// Layout widens many branches and literal loads. Their long form is the next row, and takes the same operands.
fn in_next_row<D: Dialect>(instruction: Instruction, size: u8) -> Option<Instruction> {
    let (old, index) = (instruction.table_row::<D>(), instruction.row_index() + 1);
    let new = D::TABLES.mnemonic(old.mnemonic).rows.contains(&index).then(|| D::TABLES.row(index))?;
    let is_peer = new.target.is_none() && new.traits.size == size && new.traits.marks == old.traits.marks;
    if !is_peer || !old.traits.features.has(*new.traits.features) || instruction.symbolic.is_none() {
        return None;
    }
    let (mut from, mut to, mut bits) = (old.syntax, new.syntax, new.bits);
    loop {
        match (D::TABLES.piece(&mut from), D::TABLES.piece(&mut to)) {
            (None, None) => return Some(Instruction { bits, row: instruction.row + 1, ..instruction }),
            (Some(Piece::Text(a)), Some(Piece::Text(b))) if a == b => {}
            (Some(Piece::Operand(a)), Some(Piece::Operand(b))) => match (a.field.syntax, b.field.syntax) {
                (Syntax::Label, Syntax::Label) => {}
                (Syntax::Register(one), Syntax::Register(other)) if one == other && a.slot == b.slot => {
                    bits |= b.field.encode::<D>(a.field.decode::<D>(instruction.bits), bits)?;
                }
                _ => return None,
            },
            _ => return None,
        }
    }
}

/// An encoding of the same size for a value that the one symbolic operand's field cannot hold: `sub` for `add`, say.
pub fn with_constant<D: Dialect>(dialect: &D, instruction: Instruction, value: i64) -> Option<Instruction> {
    let size = instruction.table_row::<D>().traits.size;
    resize(dialect, instruction, size, &|operand| match instruction.argument::<D>(operand) {
        Argument::Symbolic(_) => Argument::Constant(value),
        constant => constant,
    })
}

pub fn with_flags<D: Dialect>(
    dialect: &D,
    instruction: Instruction,
    features: Features,
    sets_flags: bool,
) -> Option<Instruction> {
    let old = D::TABLES.mnemonic(instruction.table_row::<D>().mnemonic).name;
    let mut name = heapless::String::<LONGEST_MNEMONIC>::try_from(old).ok()?;
    if sets_flags {
        name.push(D::FLAG_SUFFIX?).ok()?
    } else {
        (name.pop() == D::FLAG_SUFFIX).then_some(())?
    }
    let (mnemonic, filter) = (D::TABLES.find(name.as_bytes())?, dialect.filter(features, instruction.guard));
    let (new, unpredictable) = replay_as(dialect, &mnemonic, instruction, filter, &|it| instruction.argument::<D>(it))?;
    let (flags, [old, made]) = (dialect.convention().flags, [instruction, new].map(Instruction::effects::<D>));
    let is_alike = (old.reads - flags, old.writes - flags) == (made.reads - flags, made.writes - flags);
    (is_alike && !unpredictable && made.writes.meets(flags) == sets_flags).then_some(new)
}

pub fn rebuild<D: Dialect>(
    dialect: &D,
    instruction: Instruction,
    features: Features,
    guard: Guard,
    rename: &dyn Fn(Register, Access) -> Register,
) -> Option<Instruction> {
    let renamed = |operand: Use<D::Kind>| -> Option<Argument> {
        let (field, argument) = (operand.field, instruction.argument::<D>(operand));
        let Argument::Constant(value) = argument else { return Some(argument) };
        let new = match (field.syntax, field.register(value)) {
            (Syntax::Register(class), Some(register)) => {
                class.number(rename(register, operand.access()), value).filter(|&new| new < 128)?
            }
            // A list's members keep their order, because that is their order in memory.
            (Syntax::List(class), _) => members(value).try_fold(0, |list, member| {
                let new = class.number(rename(class.register(member), operand.access()), 0).filter(|&new| new < 32)?;
                (list >> new == 0).then_some(list | 1 << new)
            })?,
            _ => value,
        };
        Some(Argument::Constant(new))
    };
    let syntax = instruction.table_row::<D>().syntax;
    D::TABLES.uses(syntax).try_for_each(|operand| renamed(operand).map(drop))?;
    let argument = |operand| renamed(operand).unwrap_or(Argument::Constant(0));
    let (new, unpredictable) = replay(dialect, instruction, dialect.filter(features, guard), &argument)?;

    // In the new row, a register's number may stand for zero.
    let zeros = |instruction: Instruction| {
        let uses = D::TABLES.uses(instruction.table_row::<D>().syntax);
        uses.filter(|operand| {
            operand.field.zero.is_some_and(|zero| operand.field.decode::<D>(instruction.bits) == zero.into())
        })
        .count()
    };
    (!unpredictable && zeros(new) == zeros(instruction) && D::permits(new, features)).then_some(new)
}
