//! Improves a colouring by exchanging two registers over parts of the code.
//!
//! Stays that have one of the two and overlap must change together: they are a Kempe chain. Whether each chain changes
//! is then settled by the links between chains, the heaviest first.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use lathe_isa::{Register, Unit};

use super::Colouring;

/// How often all the pairs of registers that some move is between are tried.
const ROUNDS: usize = 3;
/// Pairs whose moves cost less than this share of all moves are not worth the time.
const LEAST_SHARE: f32 = 0.01;

/// Sets of chains, each of which is known to change with its leader or against it. The first never changes.
struct Parities(Vec<(usize, bool)>);

impl Parities {
    fn find(&mut self, mut chain: usize) -> (usize, bool) {
        let mut is_opposite = false;
        while self.0[chain].0 != chain {
            let (parent, step) = self.0[chain];
            self.0[chain] = (self.0[parent].0, step ^ self.0[parent].1);
            (chain, is_opposite) = (self.0[chain].0, is_opposite ^ self.0[chain].1);
        }
        (chain, is_opposite)
    }

    /// Makes two chains change alike or oppositely, unless that is settled.
    fn relate(&mut self, one: usize, other: usize, are_opposite: bool) {
        let ((one, a), (other, b)) = (self.find(one), self.find(other));
        if one != other {
            self.0[one.max(other)] = (one.min(other), a ^ b ^ are_opposite);
        }
    }
}

impl Colouring<'_> {
    pub(super) fn exchange(&mut self) {
        let mut members: Vec<Vec<usize>> = vec![Vec::new(); Unit::COUNT];
        let mut order: Vec<usize> = (0..self.colours.len()).collect();
        order.sort_unstable_by_key(|&stay| self.walk.stays[stay].start);
        for stay in order {
            self.colours[stay].into_iter().for_each(|colour| members[usize::from(colour.first.0)].push(stay));
        }
        let mut chains = vec![0; self.colours.len()];
        // The pairs that have been tried since either register last changed.
        let mut settled: Vec<[Register; 2]> = Vec::new();
        for _ in 0..ROUNDS {
            let mut has_gained = false;
            for pair in self.broken_pairs() {
                if settled.contains(&pair) {
                    continue;
                }
                if self.exchange_pair(pair, &mut members, &mut chains) {
                    settled.retain(|other| !other.iter().any(|register| pair.contains(register)));
                    has_gained = true;
                }
                settled.push(pair);
            }
            if !has_gained {
                return;
            }
        }
    }

    /// The pairs of registers between which there are moves, the costliest first.
    fn broken_pairs(&self) -> Vec<[Register; 2]> {
        let mut costs: BTreeMap<[Unit; 2], f32> = BTreeMap::new();
        for (index, own) in self.colours.iter().enumerate().filter_map(|(index, colour)| Some((index, (*colour)?))) {
            let stay = &self.walk.stays[index];
            let pins = stay.pins.iter().map(|pin| (Some(pin.1), self.pin_weight(stay)));
            for (other, weight) in self.friends[index].iter().map(|it| (self.colours[it.0], it.1)).chain(pins) {
                if let Some(other) = other.filter(|&other| {
                    other != own && self.is_alone(own) && self.is_alone(other) && weight > super::USUAL
                }) {
                    *costs.entry([own.first.min(other.first), own.first.max(other.first)]).or_default() += weight;
                }
            }
        }
        let mut pairs: Vec<([Unit; 2], f32)> = costs.into_iter().collect();
        let least = LEAST_SHARE * pairs.iter().map(|pair| pair.1).sum::<f32>();
        pairs.retain(|pair| pair.1 >= least);
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        pairs.into_iter().map(|pair| pair.0.map(Register::from)).collect()
    }

    /// Whether no wider register holds this one.
    fn is_alone(&self, register: Register) -> bool {
        let mut others =
            self.problem.banks.iter().flat_map(|bank| bank.registers.first().filter(|it| it.count > 1).map(|_| bank));
        register.count == 1 && others.all(|bank| bank.registers.iter().all(|it| !it.units().contains(register.first)))
    }

    fn exchange_pair(&mut self, pair: [Register; 2], members: &mut [Vec<usize>], chains: &mut [usize]) -> bool {
        let (stays, units) = (&self.walk.stays, pair.map(|it| usize::from(it.first.0)));
        let [one, another] = units.map(|unit| &members[unit][..]);
        let (mut both, mut rest) = (Vec::with_capacity(one.len() + another.len()), [one, another]);
        while let [[first, ..], [second, ..]] = rest {
            both.extend(rest[usize::from(stays[*second].start < stays[*first].start)].split_off_first().copied());
        }
        rest.into_iter().for_each(|rest| both.extend_from_slice(rest));
        let other = |colour: Option<Register>| pair[usize::from(colour == Some(pair[0]))];
        let (mut parities, mut end) = (Parities(vec![(0, false)]), 0);
        for &stay in &both {
            parities.0.extend((stays[stay].start >= end).then_some((parities.0.len(), false)));
            (chains[stay], end) = (parities.0.len() - 1, end.max(stays[stay].end));
        }
        // Each wish is for two chains to change alike or oppositely.
        let mut wishes: Vec<(f32, usize, usize, bool)> = Vec::with_capacity(both.len());
        for &index in &both {
            let (stay, own) = (&stays[index], self.colours[index]);
            if !self.choices[index].contains(other(own).first) {
                parities.relate(chains[index], 0, false);
            }
            for pin in stay.pins.iter().filter(|pin| pair.contains(&pin.1)) {
                wishes.push((self.pin_weight(stay), chains[index], 0, own != Some(pin.1)));
            }
            for &(friend, weight) in self.friends[index].iter().filter(|it| it.0 < index) {
                if self.colours[friend].is_some_and(|it| pair.contains(&it)) && chains[friend] != chains[index] {
                    wishes.push((weight, chains[index], chains[friend], own != self.colours[friend]));
                }
            }
        }
        // Most wishes outweigh all that are unmet, and need no order among themselves.
        let heaviest = wishes.iter().filter(|wish| wish.3).map(|wish| wish.0).fold(0.0, f32::max);
        let firm = wishes.iter().filter(|wish| !wish.3 && wish.0 >= heaviest);
        firm.for_each(|&(_, one, other, _)| parities.relate(one, other, false));
        wishes.retain(|wish| parities.find(wish.1).0 != parities.find(wish.2).0);
        if !wishes.iter().any(|wish| wish.3) {
            return false;
        }
        wishes.sort_unstable_by_key(|wish| (core::cmp::Reverse(wish.0.to_bits()), wish.3, wish.1, wish.2));
        wishes.iter().for_each(|&(_, one, other, are_opposite)| parities.relate(one, other, are_opposite));
        let changes: Vec<bool> = (0..parities.0.len()).map(|chain| parities.find(chain).1).collect();
        let effects = wishes.iter().filter(|wish| changes[wish.1] != changes[wish.2]);
        if effects.map(|wish| if wish.3 { wish.0 } else { -wish.0 }).sum::<f32>() <= 1e-3 {
            return false;
        }
        units.into_iter().for_each(|unit| members[unit].clear());
        for stay in both {
            if changes[chains[stay]] {
                self.colours[stay] = Some(other(self.colours[stay]));
            }
            members[units[usize::from(self.colours[stay] == Some(pair[1]))]].push(stay);
        }
        true
    }
}
