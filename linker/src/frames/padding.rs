//! Finding the `DW_CFA_nop`s that pad a record of `.eh_frame`.

use crate::attributes::{take_number, take_text};

/// The size of an address in a header's records, and whether they have augmentation data.
#[derive(Clone, Copy)]
pub struct Form {
    address_size: usize,
    is_augmented: bool,
}

fn size_of(encoding: u8, word_size: usize) -> usize {
    [word_size, 0, 2, 4, 8].get(usize::from(encoding & 7)).copied().unwrap_or(0)
}

fn take_block<'d>(rest: &mut &'d [u8]) -> Option<&'d [u8]> {
    let length = take_number(rest)?.try_into().ok()?;
    rest.split_off(..length)
}

/// A header's form and the length of its padding, from what follows its length and its ID.
pub fn of_header(mut rest: &[u8], word_size: usize) -> Option<(Form, usize)> {
    let version = *rest.split_off_first()?;
    let augmentation = take_text(&mut rest)?;
    let mut form = Form { address_size: word_size, is_augmented: augmentation.starts_with(b"z") };
    // The alignments of code and data, and the return address's column.
    skip_number(&mut rest).and(skip_number(&mut rest))?;
    if version == 1 { rest.split_off_first().map(drop) } else { skip_number(&mut rest) }?;
    let mut data =
        if form.is_augmented { take_block(&mut rest)? } else { augmentation.is_empty().then_some(&[][..])? };
    for letter in augmentation.iter().skip(1).filter(|&&letter| letter != b'S') {
        let size = size_of(*data.split_off_first()?, word_size);
        match letter {
            b'R' => form.address_size = size,
            b'P' => _ = data.split_off(..size)?,
            b'L' => {}
            _ => return None,
        }
    }
    Some((form, trailing_nops(rest, form)?))
}

/// The like for a function's record.
pub fn of_function(record: &[u8], form: Form) -> Option<usize> {
    // Less than a word is never cut.
    record.ends_with(&[0; 4]).then_some(())?;
    let mut rest = record.get(2 * form.address_size..)?;
    if form.is_augmented {
        take_block(&mut rest)?;
    }
    trailing_nops(rest, form)
}

fn skip_number(rest: &mut &[u8]) -> Option<()> {
    rest.split_off(..=rest.iter().position(|byte| byte & 0x80 == 0)?).map(drop)
}

/// An operand may be zero too, so only decoding tells.
fn trailing_nops(mut rest: &[u8], form: Form) -> Option<usize> {
    let mut padding = rest.len();
    while let Some(&opcode) = rest.split_off_first() {
        // Its operands, as plain bytes, LEB128 numbers and a block, from section 7.24 of DWARF 5.
        let (bytes, numbers, has_block) = match opcode {
            0x00 => continue,
            0x0a | 0x0b | 0x2d | 0x40..=0x7f | 0xc0.. => (0, 0, false),
            0x01 => (form.address_size, 0, false),
            0x02..=0x04 => (1 << (opcode - 2), 0, false),
            0x06..=0x08 | 0x0d | 0x0e | 0x13 | 0x2e | 0x80..=0xbf => (0, 1, false),
            0x05 | 0x09 | 0x0c | 0x11 | 0x12 | 0x14 | 0x15 | 0x2f => (0, 2, false),
            0x0f => (0, 0, true),
            0x10 | 0x16 => (0, 1, true),
            _ => return None,
        };
        rest.split_off(..bytes)?;
        (0..numbers).try_for_each(|_| skip_number(&mut rest))?;
        if has_block {
            take_block(&mut rest)?;
        }
        padding = rest.len();
    }
    Some(padding)
}
