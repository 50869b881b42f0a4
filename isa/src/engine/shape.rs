//! The quick way to match. Most statements are just registers, short numbers and punctuation, so these are read
//! once, into four bits each, and compared with each row's as one word.

use super::{
    Dialect, Scanner,
    format::{SLOTS, token},
};

/// The start of a statement's operands, as far as they are tokens.
pub struct Shape {
    tokens: u64,
    /// The bits of `tokens` that are certain.
    known: u64,
    is_complete: bool,
    /// The value of each register and number.
    pub values: [i64; SLOTS],
}

/// What a row's shapes say of a statement.
pub enum Verdict {
    No,
    /// The text must be matched piece by piece.
    Maybe,
    /// Just the values remain to be checked. The groups with these bits are left out.
    Tokens {
        omitted: u8,
    },
}

/// The bits of `count` tokens, and of whether the next is punctuation, which it is not if it stopped the reading.
#[inline(always)]
fn known_bits(count: usize) -> u64 {
    const MASKS: [u64; token::MOST + 1] = {
        let (mut masks, mut count) = ([u64::MAX >> 4; _], 0);
        while count < token::MOST {
            masks[count] = ((1 << (4 * count)) - 1) | (token::END as u64) << (4 * count);
            count += 1;
        }
        masks
    };
    MASKS[count % MASKS.len()]
}

impl Shape {
    /// Leaves the scanner in place.
    #[inline(always)]
    pub fn read<D: Dialect>(dialect: &D, scanner: &mut Scanner) -> Self {
        let start = scanner.at;
        let (mut tokens, mut values) = (0, [0; SLOTS]);
        let (mut count, mut operands, mut last) = (0, 0, None);
        while count < token::MOST && last != Some(token::END) {
            let letter = scanner.peek();
            let token = match token::of_punctuation(letter, last) {
                Some(token::END) if scanner.at < scanner.text.len() => break,
                Some(token) => {
                    scanner.at += 1;
                    token
                }
                None => {
                    let Some((token, value)) = dialect.read_token(scanner) else { break };
                    values[operands % SLOTS] = value;
                    operands += 1;
                    token
                }
            };
            tokens |= u64::from(token) << (4 * count);
            (count, last) = (count + 1, Some(token));
        }
        scanner.at = start;
        Self { tokens, known: known_bits(count), is_complete: last == Some(token::END), values }
    }

    /// Compares with a row's shapes, each of which is its tokens, their number, and the groups that it leaves out.
    #[inline(always)]
    pub fn judge(&self, shapes: &[[u8; 10]]) -> Verdict {
        for &[ref tokens @ .., count, omitted] in shapes {
            let (tokens, known) = (u64::from_le_bytes(*tokens), known_bits(count.into()));
            if (tokens ^ self.tokens) & known & self.known == 0 {
                let is_same = self.is_complete && tokens == self.tokens;
                return if is_same { Verdict::Tokens { omitted } } else { Verdict::Maybe };
            }
        }
        Verdict::No
    }
}
