//! The value graph. Equal expressions are one node, so two values are compared by their ids.

use alloc::{boxed::Box, vec::Vec};
use core::{hash::BuildHasher, ops::Index};

use hashbrown::{DefaultHashBuilder, HashTable};
use lathe_isa::{Condition, Operation, Unit, Value, sign_extend};

use crate::function::{At, BlockId};

/// A constant plus multiples of values, modulo the word. Terms are sorted, and none is itself a sum.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub terms: heapless::Vec<(Value, i64), 5>,
    pub constant: i64,
}

/// A [`Linear`] as the graph keeps it, with no room to spare.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sum {
    pub terms: Box<[(Value, i64)]>,
    pub constant: i64,
}

impl Sum {
    pub fn linear(&self) -> Linear {
        Linear { terms: self.terms.iter().copied().collect(), constant: self.constant }
    }
}

/// The unused inputs of an operation.
pub const NO_INPUT: Value = Value(u32::MAX);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Sign-extended from the word.
    Constant(i64),
    Sum(Box<Sum>),
    Apply(Operation, [Value; 3]),
    /// A condition on flags that is not a relation between integers.
    Test(Condition, Value),
    /// What a unit holds on entry to a block where paths with different values meet, or to the function.
    Phi(BlockId, Unit),
    /// What an instruction leaves in a unit, where its row does not say.
    Opaque(At, Unit),
    /// The bytes that an instruction loads from an address.
    Load(At, Value, u8),
    /// A name that a pass makes up, as a function of two values.
    Token(u32, [Value; 2]),
}

/// What is known of a value wherever it is used.
#[derive(Clone, Copy)]
#[repr(Rust, packed)]
struct Summary {
    /// The bits that may be set.
    possible: u64,
    /// It is the sign extension of this many bits.
    signed_bits: u8,
    /// The last block, with its rank, in which something that it depends on is defined.
    home: (u32, BlockId),
}

/// Something for each value, kept in pages so that growing never holds two copies.
struct Pages<T>(Vec<Vec<T>>);

impl<T> Pages<T> {
    const PAGE: usize = 64;

    fn get(&self, value: Value) -> &T {
        &self.0[value.0 as usize / Self::PAGE][value.0 as usize % Self::PAGE]
    }

    fn push(&mut self, entry: T) {
        match self.0.last_mut().filter(|page| page.len() < Self::PAGE) {
            Some(page) => page.push(entry),
            None => self.0.push_mut(Vec::with_capacity(Self::PAGE)).push(entry),
        }
    }
}

pub struct Graph {
    pub bits: u8,
    nodes: Pages<Node>,
    summaries: Pages<Summary>,
    index: HashTable<Value>,
    hasher: DefaultHashBuilder,
}

impl Graph {
    pub fn new(bits: u8) -> Self {
        Self {
            bits,
            nodes: Pages(Vec::new()),
            summaries: Pages(Vec::new()),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// A value that is defined in `home`, and has at most `bits` significant bits.
    pub fn leaf(&mut self, node: Node, home: (u32, BlockId), bits: u8) -> Value {
        let bits = bits.min(self.bits);
        self.insert(node, |graph, _| Summary {
            possible: low_bits(bits),
            signed_bits: (bits + 1).min(graph.bits),
            home,
        })
    }

    /// The same for one that may have only some bits set, and is the sign extension of so many.
    pub fn leaf_with_bits(&mut self, node: Node, home: (u32, BlockId), (possible, signed_bits): (u64, u8)) -> Value {
        self.insert(node, |_, _| Summary { possible, signed_bits, home })
    }

    /// Adds a node as it is; the methods in `simplify` fold first.
    pub fn intern(&mut self, node: Node) -> Value {
        self.insert(node, Self::summarize)
    }

    /// The same for a sum, which is allocated only if it is new.
    pub fn intern_sum(&mut self, Linear { terms, constant }: &Linear) -> Value {
        let is_it = |&value: &Value| matches!(&self[value], Node::Sum(it) if (&it.terms[..], it.constant) == (terms, *constant));
        let known = self.index.find(self.hasher.hash_one((&terms[..], constant)), is_it).copied();
        known.unwrap_or_else(|| self.intern(Node::Sum(Sum { terms: terms[..].into(), constant: *constant }.into())))
    }

    fn insert(&mut self, node: Node, summarize: impl FnOnce(&Self, &Node) -> Summary) -> Value {
        let hash = hash_of(&self.hasher, &node);
        if let Some(&known) = self.index.find(hash, |&value| self[value] == node) {
            return known;
        }
        let (value, summary) = (Value(self.index.len() as u32), summarize(self, &node));
        self.nodes.push(node);
        self.summaries.push(summary);
        let (nodes, hasher) = (&self.nodes, &self.hasher);
        self.index.insert_unique(hash, value, |&value| hash_of(hasher, nodes.get(value)));
        value
    }

    fn summarize(&self, node: &Node) -> Summary {
        let all = self.mask();
        let up_to = |bits: u64| u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0);
        let (possible, signed_bits) = match *node {
            Node::Constant(value) => (value as u64 & all, 65 - (value ^ value >> 63).leading_zeros() as u8),
            Node::Sum(ref sum) => self.summarize_sum(sum),
            Node::Test(..) | Node::Apply(Operation::Compare(_) | Operation::FloatCompare(..), _) => (1, 2),
            Node::Apply(operation, [a, b, c]) => {
                let either = |a, b| (self.possible(a) | self.possible(b), self.signed_bits(a).max(self.signed_bits(b)));
                let amount = || self.as_constant(b).map_or(0, |amount| amount.clamp(0, 63) as u8);
                match operation {
                    Operation::And => (self.possible(a) & self.possible(b), either(a, b).1),
                    Operation::Or | Operation::Xor => either(a, b),
                    Operation::MinSigned | Operation::MaxSigned | Operation::MinUnsigned | Operation::MaxUnsigned => {
                        either(a, b)
                    }
                    Operation::Select => either(b, c),
                    Operation::ShiftRightUnsigned if self.as_constant(b).is_some() => {
                        (self.possible(a) >> amount(), self.bits)
                    }
                    Operation::ShiftRightUnsigned => (up_to(self.possible(a)), self.bits),
                    Operation::ShiftRightSigned => (all, self.signed_bits(a).saturating_sub(amount()).max(1)),
                    Operation::SignExtend(bits) => (all << self.possible(a).trailing_zeros().min(63) & all, bits),
                    Operation::Multiply => {
                        let product = self.possible(a).checked_mul(self.possible(b));
                        (product.map_or(all, up_to) & all, self.signed_bits(a) + self.signed_bits(b))
                    }
                    Operation::CountLeadingZeros => (127, 8),
                    _ => (all, self.bits),
                }
            }
            _ => (all, self.bits),
        };
        let signed_bits = signed_bits.min(65 - possible.leading_zeros() as u8).min(self.bits);
        let home = node.inputs().map(|input| self.summaries.get(input).home).max().unwrap_or((0, BlockId::ROOT));
        Summary { possible, signed_bits, home }
    }

    fn summarize_sum(&self, sum: &Sum) -> (u64, u8) {
        let (mut least, mut most) = (i128::from(sum.constant), i128::from(sum.constant));
        let mut zeros = sum.constant.trailing_zeros();
        for &(term, factor) in &sum.terms {
            let (low, high) = self.bounds(term);
            let (a, b) = (low * i128::from(factor), high * i128::from(factor));
            (least, most) = (least.saturating_add(a.min(b)), most.saturating_add(a.max(b)));
            zeros = zeros.min(factor.trailing_zeros() + self.possible(term).trailing_zeros());
        }
        let width = |bound: i128| 128 - (bound ^ bound >> 127).leading_zeros().max(64) as u8;
        let high_bits = if least >= 0 { low_bits(width(most)) } else { u64::MAX };
        (high_bits & self.mask() & u64::MAX.checked_shl(zeros).unwrap_or(0), width(least).max(width(most)) + 1)
    }

    /// The least and greatest that a value can be as a signed number, by its bits alone.
    pub fn bounds(&self, value: Value) -> (i128, i128) {
        let half = 1i128 << (self.signed_bits(value) - 1);
        if self.possible(value) >> (self.bits - 1) == 0 { (0, self.possible(value).into()) } else { (-half, half - 1) }
    }

    pub fn mask(&self) -> u64 {
        low_bits(self.bits)
    }

    /// Reduces a number to the word, as a signed number.
    pub fn wrap(&self, value: i64) -> i64 {
        sign_extend(value, self.bits)
    }

    pub fn constant(&mut self, value: i64) -> Value {
        self.intern(Node::Constant(self.wrap(value)))
    }

    pub fn as_constant(&self, value: Value) -> Option<i64> {
        if let Node::Constant(constant) = self[value] { Some(constant) } else { None }
    }

    /// The first input and the constant second input of `operation`, if the value is one.
    pub fn with_constant(&self, value: Value, operation: Operation) -> Option<(Value, i64)> {
        match self[value] {
            Node::Apply(found, [a, b, _]) if found == operation => Some((a, self.as_constant(b)?)),
            _ => None,
        }
    }

    pub fn possible(&self, value: Value) -> u64 {
        self.summaries.get(value).possible
    }

    /// The bits that constants show to be set.
    pub fn certain(&self, value: Value) -> u64 {
        let (mut value, mut set, mut kept) = (value, 0, self.mask());
        loop {
            if let Some((inner, bits)) = self.with_constant(value, Operation::Or) {
                (value, set) = (inner, set | (bits as u64 & kept));
            } else if let Some((inner, bits)) = self.with_constant(value, Operation::And) {
                (value, kept) = (inner, kept & bits as u64);
            } else {
                // A sum whose parts share no bit has no carries.
                let sum = self.linear(value);
                let is_apart =
                    |&(term, factor): &(Value, i64)| factor == 1 && self.possible(term) & sum.constant as u64 == 0;
                let is_whole = sum.terms.len() <= 1 && sum.terms.iter().all(is_apart);
                return set | if is_whole { sum.constant as u64 & kept } else { 0 };
            }
        }
    }

    pub fn signed_bits(&self, value: Value) -> u8 {
        self.summaries.get(value).signed_bits
    }

    /// The last block that defines something that the value depends on. A value that a loop uses is invariant in
    /// it exactly if this block is outside.
    pub fn home(&self, value: Value) -> BlockId {
        self.summaries.get(value).home.1
    }

    pub fn ranked_home(&self, value: Value) -> (u32, BlockId) {
        self.summaries.get(value).home
    }

    /// Whether `a + b` is zero.
    pub fn are_opposite(&self, a: Value, b: Value) -> bool {
        let (a, b) = (self.linear(a), self.linear(b));
        let negated = b.terms.iter().map(|&(term, multiple)| (term, self.wrap(multiple.wrapping_neg())));
        a.constant == self.wrap(b.constant.wrapping_neg()) && negated.eq(a.terms.iter().copied())
    }

    pub fn linear(&self, value: Value) -> Linear {
        match self[value] {
            Node::Constant(constant) => Linear { constant, ..Linear::default() },
            Node::Sum(ref sum) => sum.linear(),
            _ => Linear { terms: heapless::Vec::from_array([(value, 1)]), constant: 0 },
        }
    }

    /// `a - b`, if that is a constant.
    pub fn distance(&self, a: Value, b: Value) -> Option<i64> {
        let alone = |value: Value, sum: &Sum| sum.terms[..] == [(value, 1)];
        let difference = match (&self[a], &self[b]) {
            _ if a == b => 0,
            (Node::Constant(a), Node::Constant(b)) => a.wrapping_sub(*b),
            (Node::Sum(a), Node::Sum(b)) if a.terms == b.terms => a.constant.wrapping_sub(b.constant),
            (Node::Sum(a), _) if alone(b, a) => a.constant,
            (_, Node::Sum(b)) if alone(a, b) => b.constant.wrapping_neg(),
            _ => return None,
        };
        Some(self.wrap(difference))
    }

    /// The first value, among `value` and what it is computed from, that `wanted` accepts. Looks only so far.
    pub fn search(&self, value: Value, wanted: &dyn Fn(Value) -> bool) -> Option<Value> {
        let mut work = alloc::vec![value];
        for _ in 0..64 {
            let value = work.pop()?;
            if wanted(value) {
                return Some(value);
            }
            work.extend(self[value].inputs());
        }
        None
    }
}

fn hash_of(hasher: &DefaultHashBuilder, node: &Node) -> u64 {
    if let Node::Sum(sum) = node { hasher.hash_one((&sum.terms[..], sum.constant)) } else { hasher.hash_one(node) }
}

impl Node {
    /// The values that it is computed from. A load is not computed from its address.
    pub fn inputs(&self) -> impl Iterator<Item = Value> + '_ {
        let (plain, terms): (&[Value], &[(Value, i64)]) = match self {
            Self::Sum(sum) => (&[], &sum.terms),
            Self::Apply(_, inputs) => (inputs, &[]),
            Self::Token(_, inputs) => (inputs, &[]),
            Self::Test(_, flags) => (core::slice::from_ref(flags), &[]),
            _ => (&[], &[]),
        };
        plain.iter().copied().filter(|&input| input != NO_INPUT).chain(terms.iter().map(|&(term, _)| term))
    }
}

impl Index<Value> for Graph {
    type Output = Node;
    fn index(&self, value: Value) -> &Node {
        self.nodes.get(value)
    }
}

/// A mask of the low `bits`.
pub fn low_bits(bits: u8) -> u64 {
    u64::MAX.checked_shr(64 - u32::from(bits)).unwrap_or(0)
}
