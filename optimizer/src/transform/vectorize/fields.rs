//! Follows each bit of a value through shifts, masks and joins, to find those that are only a field of another.

use alloc::{rc::Rc, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Operation, Value};

use crate::analysis::graph::{Graph, Node};

/// A numbered bit of a value, or nothing for a bit that is always zero.
type Bit = Option<(Value, u8)>;

/// The `bits` of `source` from `offset` on, extended.
pub struct Field {
    pub source: Value,
    pub offset: u8,
    pub bits: u8,
    pub signed: bool,
}

#[derive(Default)]
pub struct Fields(HashMap<Value, Rc<[Bit]>>);

impl Fields {
    /// The field that a value is.
    pub fn whole(&mut self, graph: &Graph, value: Value) -> Option<Field> {
        let all = self.bits_of(graph, value);
        let (source, offset) = all[0]?;
        let bits = all.iter().zip(offset..).take_while(|&(&bit, number)| bit == Some((source, number))).count();
        let is_filled_with = |bit: Bit| all[bits..].iter().all(|&upper| upper == bit);
        let signed = [false, true].into_iter().find(|&signed| is_filled_with(all[bits - 1].filter(|_| signed)))?;
        Some(Field { source, offset, bits: bits as u8, signed })
    }

    fn bits_of(&mut self, graph: &Graph, value: Value) -> Rc<[Bit]> {
        if let Some(known) = self.0.get(&value) {
            return known.clone();
        }
        let own =
            || (0..graph.bits).map(|bit| (graph.possible(value) >> bit & 1 != 0).then_some((value, bit))).collect();
        let bits: Rc<[Bit]> = self.moved_bits(graph, value).unwrap_or_else(own).into();
        self.0.insert(value, bits.clone());
        bits
    }

    /// The bits of a value that only moves and drops those of others.
    fn moved_bits(&mut self, graph: &Graph, value: Value) -> Option<Vec<Bit>> {
        let (operation, a, b) = match &graph[value] {
            Node::Sum(sum) if sum.constant == 0 => return self.joined(graph, &sum.terms),
            &Node::Apply(operation, [a, b, _]) => (operation, a, b),
            _ => return None,
        };
        let (word, constant) = (usize::from(graph.bits), || graph.as_constant(b));
        let amount = || usize::try_from(constant()?).ok().filter(|&amount| amount < word);
        // The bits that are kept, the first of them, and the last that is not a copy or a zero.
        let (mask, first, last) = match operation {
            Operation::Or => return self.joined(graph, &[(a, 1), (b, 1)]),
            Operation::And => (constant()? as u64, 0, word - 1),
            Operation::SignExtend(bits) => (u64::MAX, 0, usize::from(bits) - 1),
            Operation::ShiftRightSigned => (u64::MAX, amount()?, word - 1),
            Operation::ShiftRightUnsigned => (graph.mask() >> amount()?, amount()?, word - 1),
            _ => return None,
        };
        let from = self.bits_of(graph, a);
        Some((0..word).map(|bit| from[last.min(bit + first)].filter(|_| mask >> bit & 1 != 0)).collect())
    }

    /// The bits of a sum of shifted terms, if no two of them meet.
    fn joined(&mut self, graph: &Graph, terms: &[(Value, i64)]) -> Option<Vec<Bit>> {
        let mut all = alloc::vec![None; graph.bits.into()];
        for &(term, multiple) in terms {
            (multiple as u64 & graph.mask()).is_power_of_two().then_some(())?;
            let from = self.bits_of(graph, term);
            for (to, &bit) in all[multiple.trailing_zeros() as usize..].iter_mut().zip(&from[..]) {
                *to = match (*to, bit) {
                    (Some(_), Some(_)) => return None,
                    (old, new) => old.or(new),
                };
            }
        }
        Some(all)
    }
}
