//! Proves that a change of `vsetvli`s leaves every vector instruction with what it demands.
//!
//! The old and the new function run side by side on symbolic values, to a fixed point. Wherever they share an
//! instruction, its general inputs must be the same values, and the two configurations must agree as far as its row
//! demands. Nothing here comes from the pass but the claim of which instructions are shared.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use hashbrown::HashMap;
use lathe_assembler::Place;
use lathe_isa::{
    Condition, Machine, Operation, Role, Unit, Units, Value,
    riscv::{Demands, Length, demands, feature, unit},
};

use super::{
    Fault,
    vector_state::{Request, Type, request},
};
use crate::{
    analysis::{Analyses, liveness::leaving},
    function::BlockId,
    machine::op::Op,
};

/// An instruction of the old function, of the new one, or of both.
#[derive(Clone, Copy)]
pub enum Aligned {
    Both(Op),
    Old(Op),
    New(Op),
}

const OLD: usize = 0;
const NEW: usize = 1;
/// Where a side keeps `vl`. The zero register needs no slot.
const LENGTH: usize = 0;
const MOST_SWEEPS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Constant(i64),
    /// What an instruction of a block leaves in a slot, or with `u32::MAX` what is there on entry to the block.
    Made(BlockId, u32, u8),
    /// The length that is granted for a request at a ratio.
    Granted(Value, i8),
}

/// What one side's `vtype` may be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Known(Type),
    /// Unknown, but the same on any side that has this.
    Shared,
    Lost,
}

#[derive(Clone, PartialEq)]
struct Pair {
    slots: [[Value; 32]; 2],
    /// The types that the two sides may have together.
    kinds: BTreeSet<[Kind; 2]>,
    /// Each request, ratio and length that a join has shown to go together.
    grants: BTreeSet<(Value, i8, Value)>,
    /// What the last join has shown not to be zero.
    nonzero: BTreeSet<Value>,
    agree_on_zero: bool,
}

struct Prover<'p, 's, 'e, 'a> {
    analyses: &'p Analyses<'s, 'e, 'a>,
    terms: Vec<Term>,
    numbers: HashMap<Term, Value>,
    /// Those that either function uses.
    ratios: BTreeSet<i8>,
    has_whole_extension: bool,
}

/// The first instruction whose behaviour may differ, if there is one.
pub fn compare(analyses: &Analyses, blocks: &[Vec<Aligned>]) -> Result<(), Fault> {
    let (function, has_whole_extension) = (analyses.function, analyses.env.has(feature::V));
    let ops = blocks.iter().flatten().map(|(Aligned::Both(op) | Aligned::Old(op) | Aligned::New(op))| op);
    let ratios =
        ops.clone().filter_map(|op| request(analyses.env.isa, op.instruction)).map(|found| found.kind.ratio).collect();
    let place = ops.map(|op| op.site.place).max().unwrap_or(Place(0));
    let mut prover = Prover { analyses, terms: Vec::new(), numbers: HashMap::new(), ratios, has_whole_extension };
    let mut leaving_states: Vec<Option<Pair>> = vec![None; blocks.len()];
    for _ in 0..MOST_SWEEPS {
        let (mut changed, mut fault) = (false, None);
        for &block in &analyses.cfg.order {
            let arriving: Vec<_> = analyses
                .cfg
                .predecessors(block)
                .iter()
                .filter_map(|from| leaving_states[from.index()].as_ref())
                .collect();
            let mut pair = prover.join(block, &arriving);
            for (index, line) in (0..).zip(&blocks[block.index()]) {
                fault = fault.or(prover.run(&mut pair, (block, index), line).err());
            }
            fault = fault.or(pair.check(leaving(function, block), None).err().map(|fault| (place, fault)));
            changed |= leaving_states[block.index()].as_ref() != Some(&pair);
            leaving_states[block.index()] = Some(pair);
        }
        if !changed {
            return fault.map_or(Ok(()), Err);
        }
    }
    Err((place, "the proof does not settle"))
}

impl Pair {
    fn is_same(&self) -> bool {
        self.slots[OLD][LENGTH] == self.slots[NEW][LENGTH]
            && self.kinds.iter().all(|&[old, new]| old == new && old != Kind::Lost)
    }

    /// Checks what an instruction reads. Without demands, it may depend on all of the configuration.
    fn check(&self, reads: Units, demands: Option<Demands>) -> Result<(), &'static str> {
        let [old, new] = &self.slots;
        if (1..32).any(|register| reads.contains(Unit(register as u8)) && old[register] != new[register]) {
            return Err("a register would have another value");
        }
        let serves = |&kinds: &[Kind; 2], demands: Demands| match kinds {
            [Kind::Known(old), Kind::Known(new)] => {
                (!demands.element_width || old.width == new.width)
                    && (!demands.ratio || old.ratio == new.ratio)
                    && (!demands.tail_policy || old.is_tail_agnostic || !new.is_tail_agnostic)
                    && (!demands.mask_policy || old.is_mask_agnostic || !new.is_mask_agnostic)
            }
            kinds => kinds == [Kind::Shared; 2],
        };
        match demands {
            None if (reads.contains(unit::VL) || reads.contains(unit::VTYPE)) && !self.is_same() => {
                Err("the configuration would differ")
            }
            Some(demands) if !self.kinds.iter().all(|kinds| serves(kinds, demands)) => {
                Err("the vector type would differ")
            }
            Some(Demands { length: Length::Exact, .. }) if old[LENGTH] != new[LENGTH] => {
                Err("the vector length would differ")
            }
            Some(Demands { length: Length::Zeroness, .. }) if !self.agree_on_zero && old[LENGTH] != new[LENGTH] => {
                Err("the vector length might be zero on one side only")
            }
            _ => Ok(()),
        }
    }
}

impl Prover<'_, '_, '_, '_> {
    fn term(&mut self, term: Term) -> Value {
        *self.numbers.entry(term).or_insert_with(|| {
            self.terms.push(term);
            Value(self.terms.len() as u32 - 1)
        })
    }

    /// The length that a request gets.
    fn grant(&mut self, pair: &Pair, asked: Value, ratio: i8) -> Value {
        let least_length = (if self.has_whole_extension { 128 } else { 32 }) >> ratio;
        match (pair.grants.range((asked, ratio, Value(0))..).next(), self.terms[asked.0 as usize]) {
            (Some(&(known, at, length)), _) if (known, at) == (asked, ratio) => length,
            (_, Term::Constant(length)) if (0..=least_length).contains(&length) => asked,
            (_, Term::Granted(_, earlier)) if earlier >= ratio => asked,
            _ => self.term(Term::Granted(asked, ratio)),
        }
    }

    fn is_nonzero(&self, pair: &Pair, value: Value) -> bool {
        pair.nonzero.contains(&value)
            || match self.terms[value.0 as usize] {
                Term::Constant(constant) => constant != 0,
                Term::Granted(asked, _) => self.is_nonzero(pair, asked),
                Term::Made(..) => false,
            }
    }

    fn join(&mut self, block: BlockId, arriving: &[&Pair]) -> Pair {
        let made = |prover: &mut Self, slot: usize| prover.term(Term::Made(block, u32::MAX, slot as u8));
        let (first, others) = match arriving {
            [] => {
                let slots = [core::array::from_fn(|slot| made(self, slot)); 2];
                let kinds = BTreeSet::from([[Kind::Shared; 2]]);
                return Pair { slots, kinds, grants: BTreeSet::new(), nonzero: BTreeSet::new(), agree_on_zero: true };
            }
            [only] => return (*only).clone(),
            [first, others @ ..] => (*first, others),
        };
        let mut pair = first.clone();
        for other in others {
            pair.kinds.extend(&other.kinds);
            pair.grants.retain(|grant| other.grants.contains(grant));
        }
        pair.agree_on_zero =
            arriving.iter().all(|from| from.agree_on_zero || from.slots[OLD][LENGTH] == from.slots[NEW][LENGTH]);
        // Slots that are equal on every path stay equal.
        let mut merged = HashMap::new();
        pair.nonzero.clear();
        for (side, slot) in [OLD, NEW].into_iter().flat_map(|side| (0..32).map(move |slot| (side, slot))) {
            if others.iter().any(|other| other.slots[side][slot] != first.slots[side][slot]) {
                let values: Vec<_> = arriving.iter().map(|from| from.slots[side][slot]).collect();
                pair.slots[side][slot] = *merged.entry(values).or_insert_with(|| made(self, 32 * side + slot));
            }
            if arriving.iter().all(|from| self.is_nonzero(from, from.slots[side][slot])) {
                pair.nonzero.insert(pair.slots[side][slot]);
            }
        }
        for side in [OLD, NEW] {
            let is_merged = |slot: usize| merged.values().any(|&value| value == pair.slots[side][slot]);
            let slots: Vec<_> = (0..32).filter(|&slot| is_merged(slot) || is_merged(LENGTH)).collect();
            for (slot, ratio) in slots
                .into_iter()
                .flat_map(|slot| self.ratios.clone().into_iter().map(move |ratio| (slot, ratio)))
                .collect::<Vec<_>>()
            {
                if arriving
                    .iter()
                    .all(|from| self.grant(from, from.slots[side][slot], ratio) == from.slots[side][LENGTH])
                {
                    pair.grants.insert((pair.slots[side][slot], ratio, pair.slots[side][LENGTH]));
                }
            }
        }
        pair
    }

    fn run(&mut self, pair: &mut Pair, (block, index): (BlockId, u32), line: &Aligned) -> Result<(), Fault> {
        let (op, sides) = match line {
            Aligned::Both(op) => (op, &[OLD, NEW][..]),
            Aligned::Old(op) => (op, &[OLD][..]),
            Aligned::New(op) => (op, &[NEW][..]),
        };
        if let Some(request) =
            request(self.analyses.env.isa, op.instruction).filter(|found| found.kind.is_legal(self.has_whole_extension))
        {
            self.configure(pair, sides, request);
            return Ok(());
        }
        let reads = if op.is_call() { self.analyses.liveness.before(op, Units::NONE) } else { op.reads };
        let is_move = op.is_pure() && (op.touches() - Units::run(Unit(0), 32)).is_empty();
        let verdict = match sides {
            [_, _] => pair.check(reads, demands(op.instruction)),
            _ if is_move => Ok(()),
            _ => Err("something other than a setting or a move is added or removed"),
        };
        let (was_same, [old, new]) = (pair.is_same(), pair.slots);
        for &side in sides {
            let own = |slot: usize, is_shared: bool| {
                Term::Made(block, index, (slot + if is_shared { 0 } else { 32 * side }) as u8)
            };
            let before = pair.slots[side];
            for register in (1..32).filter(|&register| op.clobbers().contains(Unit(register as u8))) {
                // What a callee may leave alone is the same afterwards only if it was the same before.
                let is_shared =
                    sides.len() == 2 && (op.writes().contains(Unit(register as u8)) || old[register] == new[register]);
                pair.slots[side][register] = self.term(own(register, is_shared));
            }
            let unknown = self.term(Term::Made(block, index, u8::MAX));
            let mut copier = Copier { prover: self, before, after: &mut pair.slots[side], unknown };
            copier.prover.analyses.env.isa.meaning(op.instruction, &mut copier);
            if op.clobbers().contains(unit::VL) || op.clobbers().contains(unit::VTYPE) {
                let is_shared = was_same || !op.is_call();
                pair.slots[side][LENGTH] = self.term(own(LENGTH, is_shared));
                pair.agree_on_zero = false;
                if op.is_call() || op.role() == Role::Configure || op.writes().contains(unit::VTYPE) {
                    pair.kinds = BTreeSet::from([[if is_shared { Kind::Shared } else { Kind::Lost }; 2]]);
                }
            }
        }
        verdict.map_err(|fault| (op.site.place, fault))
    }

    fn configure(&mut self, pair: &mut Pair, sides: &[usize], Request { result, length, kind }: Request) {
        let keeps_ratio = |old: Kind| matches!(old, Kind::Known(old) if old.ratio == kind.ratio);
        let next = |mut kinds: [Kind; 2]| {
            let is_alike = sides.len() == 2
                && (kinds == [Kind::Shared; 2]
                    || matches!(kinds, [Kind::Known(a), Kind::Known(b)] if a.ratio == b.ratio));
            for &side in sides {
                kinds[side] = match length.is_some() || keeps_ratio(kinds[side]) {
                    true => Kind::Known(kind),
                    false if is_alike => Kind::Shared,
                    false => Kind::Lost,
                };
            }
            kinds
        };
        pair.kinds = pair.kinds.iter().copied().map(next).collect();
        let Some(length) = length else { return };
        for &side in sides {
            let asked = match length {
                Ok(Unit(register)) => pair.slots[side][usize::from(register)],
                Err(constant) => self.term(Term::Constant(constant)),
            };
            let lengths: Vec<_> = self.ratios.clone().into_iter().map(|ratio| self.grant(pair, asked, ratio)).collect();
            let is_zero_with = |side: usize| {
                let length = pair.slots[side][LENGTH];
                lengths.contains(&length) || self.is_nonzero(pair, asked) && self.is_nonzero(pair, length)
            };
            let agreed = pair.agree_on_zero || pair.slots[OLD][LENGTH] == pair.slots[NEW][LENGTH];
            pair.agree_on_zero = is_zero_with(1 - side) || agreed && is_zero_with(side);
            let granted = self.grant(pair, asked, kind.ratio);
            pair.slots[side][LENGTH] = granted;
            pair.slots[side][usize::from(result.0)] = granted;
        }
    }
}

/// Follows a meaning that is only a copy or a constant.
struct Copier<'c, 'p, 's, 'e, 'a> {
    prover: &'c mut Prover<'p, 's, 'e, 'a>,
    before: [Value; 32],
    after: &'c mut [Value; 32],
    unknown: Value,
}

impl Machine for Copier<'_, '_, '_, '_, '_> {
    fn constant(&mut self, value: i64) -> Value {
        self.prover.term(Term::Constant(value))
    }

    fn symbolic(&mut self) -> Value {
        self.unknown
    }

    fn read(&mut self, unit: Unit) -> Value {
        self.before.get(usize::from(unit.0)).copied().unwrap_or(self.unknown)
    }

    fn apply(&mut self, _: Operation, _: &[Value]) -> Value {
        self.unknown
    }

    fn test(&mut self, _: Condition, _: Units) -> Value {
        self.unknown
    }

    fn load(&mut self, _: Value, _: u8) -> Value {
        self.unknown
    }

    fn store(&mut self, _: Value, _: u8, _: Option<Value>) {}

    fn write(&mut self, unit: Unit, value: Value) {
        if let Some(slot) = self.after.get_mut(usize::from(unit.0)).filter(|_| value != self.unknown) {
            *slot = value;
        }
    }

    fn branch_if(&mut self, _: Value) {}
}
