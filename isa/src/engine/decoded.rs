//! Reads an instruction's operands back from its bits.

use super::{
    Codec, Dialect, Syntax,
    field::NEGATIVE_ZERO,
    format::ROW_BITS,
    tables::{Piece, Row, Use},
};
use crate::{Access, Argument, Choice, Effects, ExpressionId, Instruction, Operand, Operands, Units};

/// The bit of an instruction's spelling that says that the source chose its size. The others hold the operator.
pub const FORCED: u8 = 0x80;

impl Instruction {
    #[inline]
    pub(crate) fn table_row<D: Dialect>(self) -> Row {
        D::TABLES.row(self.row_index())
    }

    pub(super) fn row_index(self) -> u16 {
        self.row & ((1 << ROW_BITS) - 1)
    }

    pub(super) fn operator(self) -> u8 {
        self.spelling & !FORCED
    }

    /// The symbolic operands. Above the row's index is a bit for each of its first three expressions.
    #[inline]
    pub(super) fn pending<D: Dialect>(self) -> impl Iterator<Item = (Use<D::Kind>, ExpressionId)> {
        let (mut syntax, mut pending) = (D::TABLES.shapes(self.row_index()).1, self.row >> ROW_BITS);
        let mut next = self.symbolic;
        core::iter::from_fn(move || {
            while pending != 0 {
                if let Piece::Operand(operand) = D::TABLES.piece(&mut syntax)?
                    && operand.field.is_expression()
                {
                    let is_pending = pending & 1 != 0;
                    pending >>= 1;
                    if is_pending {
                        let expression = next?;
                        next = expression.0.checked_add(1).map(ExpressionId);
                        return Some((operand, expression));
                    }
                }
            }
            None
        })
    }

    pub(super) fn argument<D: Dialect>(self, operand: Use<D::Kind>) -> Argument {
        let may_be_pending = self.symbolic.is_some() && operand.field.is_expression();
        match may_be_pending.then(|| self.pending::<D>().find(|(pending, _)| pending.slot == operand.slot)).flatten() {
            Some((_, expression)) => Argument::Symbolic(expression),
            None => Argument::Constant(operand.field.decode::<D>(self.bits)),
        }
    }

    pub(crate) fn operand<D: Dialect>(self, operand: Use<D::Kind>) -> Operand {
        let field = operand.field;
        match (self.argument::<D>(operand), field.syntax) {
            (Argument::Symbolic(expression), _) => Operand::Symbolic(expression),
            (Argument::Constant(value), Syntax::List(_)) => Operand::List(field.units(value), operand.access()),
            (Argument::Constant(value), Syntax::Register(_)) => field
                .register(value)
                .map_or(Operand::Immediate(0), |register| Operand::Register(register, operand.access())),
            (Argument::Constant(NEGATIVE_ZERO), _) => Operand::Immediate(0),
            (Argument::Constant(value), _) => Operand::Immediate(value),
        }
    }

    pub(super) fn operands<D: Dialect>(self) -> Operands {
        D::TABLES.uses(self.table_row::<D>().syntax).map(|operand| self.operand::<D>(operand)).collect()
    }

    pub(super) fn choices<D: Dialect>(self) -> heapless::Vec<Choice, 8> {
        let uses = || D::TABLES.uses(self.table_row::<D>().syntax);
        // Such a field is stored as a function of the others.
        let is_rigid = uses().any(|it| matches!((it.field.syntax, it.field.codec), (Syntax::Register(_), Codec::Own)));
        let choice = |operand: Use<D::Kind>| {
            let (field, Operand::Register(register, access)) = (operand.field, self.operand::<D>(operand)) else {
                return None;
            };
            let Syntax::Register(class) = field.syntax else { return None };
            let fits = |&number: &i64| field.encode::<D>(number, 0).is_some() && !field.is_among(field.avoid, number);
            let allowed = match is_rigid || class.inner_bits != 0 {
                true => register.first.into(),
                false => (0..64).filter(fits).filter_map(|it| Some(field.register(it)?.first)).collect::<Units>(),
            };
            let is_tied = access == Access::Read && uses().any(|it| it.slot == operand.slot && it.access() != access);
            Some(Choice { register, access, allowed, is_apart: operand.is_apart(), is_tied })
        };
        uses().filter_map(choice).collect()
    }

    pub(crate) fn effects<D: Dialect>(self) -> Effects {
        let Row { traits, syntax, .. } = self.table_row::<D>();
        let mut effects = Effects {
            reads: D::TABLES.sets[usize::from(traits.reads)],
            writes: D::TABLES.sets[usize::from(traits.writes)],
            flow: traits.flow,
            loads: traits.loads,
            stores: traits.stores,
            pinned: traits.pinned,
            role: traits.role,
            lanes: traits.lanes,
        };
        for operand in D::TABLES.uses(syntax) {
            let value = match self.argument::<D>(operand) {
                Argument::Constant(value) => Some(value),
                Argument::Symbolic(_) => None,
            };
            if let Some(units) = value.map(|value| operand.field.units(value)) {
                if operand.access() != Access::Write {
                    effects.reads |= units;
                }
                if operand.access() != Access::Read {
                    effects.writes |= units;
                }
            }
            D::operand_effects(operand.field.kind, value, &mut effects);
        }
        D::refine(&mut effects);
        if let Some((silent, _)) = D::SILENT {
            effects.reads -= silent;
            effects.writes -= silent;
        }
        effects
    }
}
