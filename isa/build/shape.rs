//! Lists the token sequences that a row's syntax stands for, so that most rows are passed over with one comparison.

use crate::{
    field::Field,
    format::{piece, token},
};

/// For each choice of optional groups, in the order in which the matcher tries them: eight bytes of tokens,
/// how many of those are certain, and a bit for each group that is left out. A count comes first.
/// Firmware gets none, since it has more need of the bytes than of the speed.
pub fn shapes(syntax: &[u8], fields: &[Field]) -> Vec<u8> {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "none") {
        return vec![0];
    }
    let groups = steps(syntax).filter(|&at| matches!(syntax[at], piece::OPTIONAL | piece::DITTO)).count();
    let mut bytes = vec![1 << groups];
    for choice in 0..1u8 << groups {
        let omitted = choice.reverse_bits().unbounded_shr(8 - groups as u32);
        let tokens = tokens(syntax, omitted, fields);
        bytes.extend(tokens.iter().rev().fold(0u64, |all, &token| all << 4 | u64::from(token)).to_le_bytes());
        bytes.extend([tokens.len() as u8, omitted]);
    }
    bytes
}

/// Where each piece starts.
fn steps(syntax: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| match syntax[at] {
        piece::END => None,
        piece::OPTIONAL | piece::DITTO => Some(at + 2),
        piece::OPERAND.. => Some(at + 3),
        _ => Some(at + 1),
    })
}

/// The tokens up to the first piece that is not one.
fn tokens(syntax: &[u8], mut omitted: u8, fields: &[Field]) -> Vec<u8> {
    let (mut tokens, mut resume) = (Vec::new(), 0);
    for at in steps(syntax) {
        let token = match syntax[at] {
            _ if at < resume => continue,
            b'#' | b' ' => continue,
            piece::OPTIONAL | piece::DITTO => {
                resume = if omitted & 1 != 0 { at + 2 + usize::from(syntax[at + 1]) } else { 0 };
                omitted >>= 1;
                continue;
            }
            piece::OPERAND.. => fields[usize::from(syntax[at + 1])].token,
            letter => token::of_punctuation(letter, tokens.last().copied()),
        };
        tokens.extend(token.filter(|_| tokens.len() < token::MOST));
        if token.is_none() {
            break;
        }
    }
    tokens
}
