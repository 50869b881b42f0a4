//! Small random changes to an input, and cutting one down to what matters.

use std::collections::BTreeSet;

use super::grammar::Grammar;
use crate::dice::Dice;

const PUNCTUATION: &str = "( ) [ ] { } , : ; \" ' \\ # @ % ! . / * - = < > & \n \r \t \0 é \u{feff} /* */";
const EDGES: &[u64] =
    &[0, 1, 2, 3, 4, 8, 0x7f, 0x80, 0xff, 0xfff1, 0xfff2, 0xffff, 1 << 31, 0xffff_fffc, 1 << 63, !3, !0];

fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
    text.chunk_by(|first, second| is_word(first) && is_word(second)).collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

fn below(count: usize, dice: &Dice) -> usize {
    dice.roll(0..=count.max(1) as i64 - 1) as usize
}

/// Drops, adds or replaces a line or a token. What is new comes from `other` or the grammar.
pub fn text(input: &[u8], other: &[u8], grammar: &Grammar, dice: &Dice) -> Vec<u8> {
    let split = if dice.chance(40) { lines } else { tokens };
    let (mut parts, donors) = (split(input), split(other));
    let new = match dice.roll(0..=9) {
        0 => Vec::new(),
        1 => dice.word(PUNCTUATION).into(),
        2 | 3 => grammar.sentence("number", dice),
        4 | 5 => grammar.phrase(dice),
        6 => [&grammar.phrase(dice)[..], b"\n"].concat(),
        _ => donors.get(below(donors.len(), dice)).map_or(Vec::new(), |part| part.to_vec()),
    };
    let start = below(parts.len(), dice);
    let end = if dice.chance(3) { parts.len() } else { start + usize::from(dice.chance(60)) };
    parts.splice(start..end.min(parts.len()), [&new[..]]);
    parts.concat()
}

/// Cuts a file off, or changes one of its fields. Headers and tables lie near the ends.
pub fn binary(input: &[u8], is_big_endian: bool, dice: &Dice) -> Vec<u8> {
    let (mut output, width) = (input.to_vec(), dice.pick(&[1, 1, 2, 4, 4, 8]));
    let offset = below(input.len() >> dice.roll(0..=3), dice);
    let start = if dice.chance(30) { offset } else { input.len().saturating_sub(offset) } / width * width;
    match output.get_mut(start..start + width) {
        Some(field) if dice.chance(98) => {
            let order = |field: &mut [u8]| is_big_endian.then(|| field.reverse());
            order(field);
            let old = field.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
            let nearby = old.wrapping_add_signed(dice.roll(-8..=8));
            let new =
                dice.pick(&[dice.pick(EDGES), nearby, old ^ 1 << below(8 * width, dice), dice.roll(0..=130) as u64]);
            field.copy_from_slice(&new.to_le_bytes()[..width]);
            order(field);
        }
        _ => output.truncate(start),
    }
    output
}

/// Lines are numbered from one.
pub fn without_lines(input: &[u8], numbers: &BTreeSet<u32>) -> Vec<u8> {
    (1..)
        .zip(lines(input))
        .filter(|(number, _)| !numbers.contains(number))
        .flat_map(|(_, line)| line)
        .copied()
        .collect()
}

/// Drops the lines, and then the tokens, without which a text still fails.
pub fn shrink(mut input: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    for split in [lines, tokens] {
        let mut parts = split(&input);
        for index in (0..parts.len()).rev() {
            let part = std::mem::take(&mut parts[index]);
            if !fails(&parts.concat()) {
                parts[index] = part;
            }
        }
        input = parts.concat();
    }
    input
}
