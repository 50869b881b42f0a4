//! Takes a mnemonic apart into a name, a condition, a width and a data type, and follows IT and VPT blocks.

use alloc::format;

use super::dialect::{Arm, mark};
use crate::{
    Condition, Flow, Guard, Instruction, ParseError, ParseState, Role,
    engine::{Dialect, FORCED, Filter, LONGEST_MNEMONIC, Miss, Mnemonic, Scanner, select, unknown_mnemonic},
};

#[inline]
pub fn parse(scanner: &mut Scanner, state: &mut ParseState) -> Result<Instruction, ParseError> {
    let mut buffer = [0; _];
    let word = scanner.mnemonic(&mut buffer);
    let slot = state.open_slots.pop().unwrap_or_default();
    let as_written = Arm::TABLES.find(word).filter(|_| slot == Guard::Always);
    let found = as_written.and_then(|mnemonic| select(&Arm, &mnemonic, Arm.filter(state.features, slot), scanner));
    let (instruction, role) = match found {
        Some((instruction, traits)) => (instruction, traits.role),
        None => with_suffixes(&Parts::of(word), slot, scanner, state)?,
    };
    if let Role::OpenBlock { slots } | Role::CompareAndOpenBlock { slots } = role
        && !state.detached
    {
        state.open_slots = (0..slots).rev().map(|slot| guard_of_slot(instruction, slot)).collect();
    }
    Ok(instruction)
}

fn guard_of_slot(opener: Instruction, slot: u8) -> Guard {
    let bits = opener.bits;
    if bits >> 16 == 0 {
        // Each slot of `it` takes the lowest bit of its condition from the mask.
        let condition = bits >> 4 & 0xe | bits >> (4 - slot) & 1;
        return Guard::If(Condition::ALL[condition.min(14) as usize]);
    }
    // Each set bit of a VPT mask inverts the predicate from its slot on.
    let mask = bits >> 19 & 8 | bits >> 13 & 7;
    if (mask >> (4 - slot)).count_ones().is_multiple_of(2) { Guard::Then } else { Guard::Else }
}

fn with_suffixes(
    parts: &Parts,
    slot: Guard,
    scanner: &mut Scanner,
    state: &ParseState,
) -> Result<(Instruction, Role), ParseError> {
    let is_expected = |guard: Guard| state.detached || guard == slot;
    let mut found = None;
    parts.readings(slot, state, &is_expected, &mut |mnemonic, filter| {
        found = select(&Arm, mnemonic, filter, scanner);
        found.is_some()
    });
    if let Some((mut instruction, traits)) = found {
        if !state.open_slots.is_empty() && !matches!(instruction.effects::<Arm>().flow, Flow::Next | Flow::Trap) {
            return Err(ParseError {
                offset: 0,
                message: "a branch must be the last instruction of its IT block".into(),
            });
        }
        instruction.spelling |= if parts.sizes == 2 | 4 { 0 } else { FORCED };
        return Ok((instruction, traits.role));
    }

    let mut best: Option<Miss> = None;
    parts.readings(slot, state, &is_expected, &mut |mnemonic, filter| {
        best = Some(Miss::of(&Arm, mnemonic, filter, scanner).or(best.take()));
        false
    });
    let mut written = None;
    let has_other_guard = parts.readings(slot, state, &|guard| !is_expected(guard), &mut |mnemonic, filter| {
        written = Some(filter.guard);
        best.is_none() || select(&Arm, mnemonic, filter, scanner).is_some()
    });
    let message = match (slot, written.filter(|_| has_other_guard)) {
        (_, None) => return Err(best.map_or_else(|| unknown_mnemonic::<Arm>(scanner.text), |miss| miss.error)),
        (Guard::Always, Some(Guard::If(_))) => "a conditional instruction must be in an IT block".into(),
        (Guard::Always, _) => "a predicated instruction must be in a VPT block".into(),
        (Guard::If(_), _) => format!("this slot of the IT block needs the condition `{}`", suffix(slot)),
        _ => format!("this slot of the VPT block needs the suffix `{}`", suffix(slot)),
    };
    Err(ParseError { offset: 0, message })
}

/// What a guard adds to a mnemonic.
pub fn suffix(guard: Guard) -> &'static str {
    match guard {
        Guard::Always => "",
        Guard::If(condition) => condition.name(),
        Guard::Then => "t",
        Guard::Else => "e",
    }
}

struct Parts<'a> {
    /// All before the first dot.
    stem: &'a [u8],
    sizes: u8,
    /// The data types, with their dots.
    types: &'a [u8],
}

impl<'a> Parts<'a> {
    fn of(word: &'a [u8]) -> Self {
        let (stem, rest) = word.split_at(word.iter().position(|&byte| byte == b'.').unwrap_or(word.len()));
        let (sizes, types) = match rest {
            [b'.', width @ (b'n' | b'w'), types @ ..] if matches!(types, [] | [b'.', ..]) => {
                (if *width == b'n' { 2 } else { 4 }, types)
            }
            _ => (2 | 4, rest),
        };
        Self { stem, sizes, types }
    }

    /// Offers each mnemonic that the parts can spell under a wanted guard, until one is taken.
    fn readings(
        &self,
        slot: Guard,
        state: &ParseState,
        is_wanted: &dyn Fn(Guard) -> bool,
        take: &mut dyn FnMut(&Mnemonic, Filter) -> bool,
    ) -> bool {
        let bare = if slot == Guard::If(Condition::Al) { slot } else { Guard::Always };
        let conditional =
            self.stem.split_last_chunk().and_then(|(name, ending)| Some((name, Guard::If(condition(ending)?))));
        let predicated = match self.stem {
            [name @ .., b't'] if name.starts_with(b"v") => Some((name, Guard::Then)),
            [name @ .., b'e'] if name.starts_with(b"v") => Some((name, Guard::Else)),
            _ => None,
        };
        let always = self.stem.strip_suffix(b"al").map(|name| (name, Guard::Always));
        let suffixed = [Some((self.stem, bare)), always, conditional, predicated];
        let [bare, always, conditional, predicated] =
            suffixed.map(|found| found.map(|(name, guard)| ([name, b""], guard)));
        [bare, always, conditional, predicated, self.infixed()].iter().any(|reading| {
            let Some((name, guard)) = reading.filter(|(_, guard)| is_wanted(*guard)) else { return false };
            let filter = Filter { sizes: self.sizes, ..Arm.filter(state.features, guard) };
            let mut offer = |types: &[&[u8]], required: u16| {
                let mut whole = heapless::Vec::<u8, LONGEST_MNEMONIC>::new();
                let fits = name.iter().chain(types).all(|part| whole.extend_from_slice(part).is_ok());
                let filter = Filter { required: filter.required | required, ..filter };
                fits && Arm::TABLES.find(&whole).is_some_and(|mnemonic| take(&mnemonic, filter))
            };
            offer(&[self.types], 0) || self.looser_types(&mut offer)
        })
    }

    /// Before unified syntax, a condition came before the size, the mode or `s`, as in `ldreqb`.
    fn infixed(&self) -> Option<([&'a [u8]; 2], Guard)> {
        let is_access = matches!(self.stem, [b'l', b'd', b'r' | b'm', ..] | [b's', b't', b'r' | b'm', ..]);
        let (start, rest) = match self.stem {
            _ if is_access => self.stem.split_at(3),
            [.., b's'] => self.stem.split_at(self.stem.len().checked_sub(3)?),
            _ => return None,
        };
        let (written, end) = rest.split_first_chunk().filter(|(_, end)| !end.is_empty())?;
        Some(([start, end], Guard::If(condition(written)?)))
    }

    /// A data type may say more than the instruction needs: `.s32` serves for `.i32`, for `.32`, and for none.
    fn looser_types(&self, offer: &mut impl FnMut(&[&[u8]], u16) -> bool) -> bool {
        let (first, second) = self.types.split_at(self.types.len() / 2);
        let (letter, size) = match if first == second { first } else { self.types } {
            b".f" => (&b"f"[..], &b"32"[..]),
            [b'.', rest @ ..] => rest.split_at(usize::from(matches!(rest, [b's' | b'u' | b'i' | b'f' | b'p', ..]))),
            _ => return false,
        };
        matches!(size, b"8" | b"16" | b"32" | b"64")
            && (self.types.len() != 1 + letter.len() + size.len() && offer(&[b".", letter, size], 0)
                || matches!(letter, b"s" | b"u") && offer(&[b".i", size], 0)
                || !letter.is_empty() && offer(&[b".", size], 0)
                // On a scalar float register, a narrow type is never idle: it names another instruction.
                || offer(&[], if matches!(size, b"8" | b"16") { mark::TYPED | mark::VPT } else { mark::TYPED }))
    }
}

fn condition(name: &[u8; 2]) -> Option<Condition> {
    match name {
        b"cs" => Some(Condition::Hs),
        b"cc" | b"ul" => Some(Condition::Lo),
        _ => Condition::ALL.into_iter().find(|condition| condition.name().as_bytes() == name),
    }
}
