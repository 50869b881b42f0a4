//! Proves that one expression of a count equals a division of it, for every value that the count can have.
//!
//! Compilers derive trip counts from element counts by adding, shifting, masking and clamping, in many ways. On a
//! range where nothing wraps, each such expression is a *quasi-affine* form: `scale * ((n + bias) >> shift) + offset`.
//! The range of `n` is halved until that holds on every piece, and each piece is then compared exactly.

use alloc::{vec, vec::Vec};

use lathe_isa::{Operation, Value};

use super::{
    facts::{Facts, extension},
    graph::{Graph, Node},
    interval::Interval,
};

/// Each place where an expression wraps or clamps takes about twice the word's width in pieces.
const MAX_PIECES: usize = 1024;
const DEPTH: u8 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QuasiAffine {
    scale: i128,
    bias: i128,
    shift: u32,
    offset: i128,
}

impl QuasiAffine {
    /// `n / 2^shift`, rounded up or down.
    pub fn quotient(shift: u32, round_up: bool) -> Self {
        Self { scale: 1, bias: if round_up { (1 << shift) - 1 } else { 0 }, shift, offset: 0 }
    }

    fn flat(offset: i128) -> Self {
        Self { scale: 0, bias: 0, shift: 0, offset }
    }

    fn at(self, n: i128) -> i128 {
        self.scale * ((n + self.bias) >> self.shift) + self.offset
    }

    /// The one way to write it on a piece.
    fn normal(self, (low, high): Piece) -> Self {
        if self.at(low) == self.at(high) {
            return Self::flat(self.at(low));
        }
        let whole = self.bias >> self.shift;
        Self { bias: self.bias - (whole << self.shift), offset: self.offset + whole * self.scale, ..self }
    }

    fn ends(self, (low, high): Piece) -> (i128, i128) {
        (self.at(low).min(self.at(high)), self.at(low).max(self.at(high)))
    }

    /// The same words as numbers of `bits`, unless they wrap on the piece.
    fn within(self, piece: Piece, bits: u8, signed: bool) -> Option<Self> {
        let (low, high) = self.ends(piece);
        let half = if signed { 1 << (bits - 1) } else { 0 };
        let turns = (low + half) >> bits;
        (turns == (high + half) >> bits).then_some(Self { offset: self.offset - (turns << bits), ..self })
    }

    fn shifted_right(self, amount: u32) -> Option<Self> {
        let exact = amount.min(self.scale.trailing_zeros());
        let Self { scale, bias, shift, offset } =
            Self { scale: self.scale >> exact, offset: self.offset >> exact, ..self };
        match amount - exact {
            0 => Some(Self { scale, bias, shift, offset }),
            rest if scale == 1 && shift + rest < 64 => {
                Some(Self { scale, bias: bias + (offset << shift), shift: shift + rest, offset: 0 })
            }
            _ => None,
        }
    }
}

/// The least and greatest count, unsigned.
pub type Piece = (i128, i128);

/// A trip count to be compared with a division of `count`.
pub struct Claim<'c> {
    pub graph: &'c Graph,
    pub facts: &'c Facts,
    pub count: Value,
    pub trips: Value,
    pub expected: QuasiAffine,
    /// Counts that give this many trips or more do not occur.
    pub endless: u128,
}

impl Claim<'_> {
    /// The ranges of counts where the loop makes one trip although the division says otherwise, in rising order.
    /// `None` if it may differ in any other way.
    pub fn single_trip_exceptions(&self) -> Option<Vec<Piece>> {
        let mut exceptions: Vec<Piece> = Vec::new();
        let mut work = vec![self.facts.range(self.graph, self.count).bounds(false)];
        for _ in 0..MAX_PIECES {
            let Some(piece @ (low, high)) = work.pop() else { return Some(exceptions) };
            let actual =
                self.evaluate(self.trips, piece, DEPTH).and_then(|actual| actual.within(piece, self.graph.bits, false));
            let actual = actual.map(|actual| actual.normal(piece));
            let is_endless = |actual: QuasiAffine| actual.ends(piece).0 as u128 >= self.endless;
            if actual == Some(self.expected.normal(piece)) || actual.is_some_and(is_endless) || self.is_ruled_out(piece)
            {
                continue;
            }
            let all_differ = self.expected.at(low) > 1 || self.expected.at(high) < 1;
            if actual == Some(QuasiAffine::flat(1)) && all_differ && self.is_settled(piece) {
                match exceptions.last_mut().filter(|last| last.1 + 1 == low) {
                    Some(last) => last.1 = high,
                    None => exceptions.push(piece),
                }
            } else if low == high {
                return None;
            } else {
                work.extend([(low.midpoint(high) + 1, high), (low, low.midpoint(high))]);
            }
        }
        None
    }

    fn guards(&self, piece: Piece) -> impl Iterator<Item = (Interval, Interval)> {
        self.facts
            .ranges
            .iter()
            .filter_map(move |&(subject, allowed)| Some((self.range(subject, piece, DEPTH)?, allowed)))
    }

    fn is_ruled_out(&self, piece: Piece) -> bool {
        self.guards(piece).any(|(actual, allowed)| !actual.meets(allowed))
    }

    /// Whether halving the piece could not rule out a part of it.
    fn is_settled(&self, piece: Piece) -> bool {
        self.guards(piece).all(|(actual, allowed)| actual.intersect(allowed) == actual)
    }

    fn range(&self, value: Value, piece: Piece, depth: u8) -> Option<Interval> {
        let (low, high) = self.evaluate(value, piece, depth)?.ends(piece);
        Some(Interval::new(low, high, self.graph.bits))
    }

    /// A quasi-affine form that equals the value on the piece, modulo the word.
    fn evaluate(&self, value: Value, piece: Piece, depth: u8) -> Option<QuasiAffine> {
        let (graph, depth) = (self.graph, depth.checked_sub(1)?);
        if let Some(offset) = graph.distance(value, self.count) {
            return Some(QuasiAffine { scale: 1, bias: 0, shift: 0, offset: offset.into() }.normal(piece));
        }
        let inner = |value| self.evaluate(value, piece, depth);
        let result = match graph[value] {
            Node::Constant(constant) => QuasiAffine::flat(constant.into()),
            Node::Sum(ref sum) => {
                sum.terms.iter().try_fold(QuasiAffine::flat(sum.constant.into()), |total, &(term, multiple)| {
                    let (term, multiple) = (inner(term)?, i128::from(multiple));
                    let offset = total.offset + term.offset.checked_mul(multiple)? % (1 << graph.bits);
                    match (total.scale, term.scale.checked_mul(multiple).filter(|scale| scale.abs() < 1 << 32)?) {
                        (_, 0) => Some(QuasiAffine { offset, ..total }),
                        (0, scale) => Some(QuasiAffine { scale, offset, ..term }),
                        _ => None,
                    }
                })?
            }
            Node::Apply(operation @ (Operation::ShiftRightSigned | Operation::ShiftRightUnsigned), [a, b, _]) => {
                let amount = u32::try_from(graph.as_constant(b)?).ok().filter(|&amount| amount < 64)?;
                inner(a)?.within(piece, graph.bits, operation == Operation::ShiftRightSigned)?.shifted_right(amount)?
            }
            Node::Apply(Operation::Compare(relation), [a, b, _]) => {
                QuasiAffine::flat(self.range(a, piece, depth)?.decide(relation, self.range(b, piece, depth)?)?.into())
            }
            Node::Apply(Operation::Select, [condition, a, b]) => {
                let condition = inner(condition).filter(|condition| condition.scale == 0)?;
                inner(if condition.offset % (1 << graph.bits) != 0 { a } else { b })?
            }
            _ => {
                let (value, bits, signed) = extension(graph, value)?;
                inner(value)?.within(piece, bits, signed)?
            }
        };
        Some(result.normal(piece))
    }
}
