//! Makes statements from rows, with random operands.

extern crate std;

use std::{env, string::String, vec::Vec};

use fastrand::Rng;

use super::Subject;
use crate::{
    Argument, Features, Guard, Instruction, Origin,
    engine::{Codec, Dialect, Field, Syntax, format::SLOTS, print, tables::Row},
};

/// Some statements for every row that the target has, each with the row's index. `LATHE_SEED` chooses others.
pub fn samples<D: Dialect>(subject: &Subject<D>) -> Vec<(u16, String)> {
    samples_with(subject, subject.set.0.features())
}

/// The same for a processor with other features.
pub fn samples_with<D: Dialect>(subject: &Subject<D>, features: Features) -> Vec<(u16, String)> {
    let mut random = Rng::with_seed(env::var("LATHE_SEED").map_or(1, |seed| seed.parse().unwrap()));
    let features = subject.set.0.filter(features, Guard::Always).features;
    let mut lines = Vec::new();
    for mnemonic in D::TABLES.mnemonics() {
        // Pairs have no bytes until they are linked.
        let is_wanted = |row: Row| features.has(*row.traits.features) && row.traits.size <= 4;
        for index in mnemonic.rows.filter(|&index| is_wanted(D::TABLES.row(index))) {
            let count = if D::TABLES.row(index).target.is_some() { 40 } else { 16 };
            for operands in (0..count).filter_map(|_| operands::<D>(index, &mut random)).collect::<Vec<_>>() {
                let marks = D::TABLES.row(index).traits.marks;
                lines.push((index, (subject.frame)(marks, mnemonic.name, &operands, &mut random)));
            }
        }
    }
    lines.dedup();
    lines
}

fn operands<D: Dialect>(index: u16, random: &mut Rng) -> Option<String> {
    let row = D::TABLES.row(index);
    let (mut values, mut bits) = ([0; SLOTS], row.bits);
    for operand in D::TABLES.uses(row.syntax).filter(|operand| !operand.is_tied()) {
        let field = operand.field;
        if matches!(field.syntax, Syntax::Label) && field.mask == 0 {
            // Such an operand is only a mark for the linker.
            return None;
        }
        // Refused registers are tried too, in case both other assemblers take them.
        let daring = random.u8(..4) == 0;
        let refused = |value| (daring && field.is_among(field.refuse, value)).then_some(0);
        let fitting = |value| Some((value, field.encode::<D>(value, bits).or_else(|| refused(value))?));
        let (value, stored) = (0..200).find_map(|_| fitting(candidate::<D>(field, bits, random)?))?;
        bits |= stored;
        values[operand.slot] = match (field.syntax, field.origin) {
            (Syntax::Label, Origin::Relative { bias, .. }) => value + i64::from(bias),
            _ => value,
        };
    }
    let instruction = Instruction { bits, symbolic: None, row: index, guard: Guard::Always, spelling: 0 };
    let mut text = String::new();
    print::operands::<D>(instruction, &|operand| Argument::Constant(values[operand.slot]), &|_, _| Ok(()), &mut text)
        .ok()?;
    Some(text)
}

fn candidate<D: Dialect>(field: &Field<D::Kind>, bits: u32, random: &mut Rng) -> Option<i64> {
    let sparse = random.u32(..) & if random.bool() { random.u32(..) & random.u32(..) } else { !0 };
    let value = match (field.syntax, field.codec) {
        (Syntax::Keyword(keywords), _) => random.choice(*keywords)?.1.into(),
        (_, Codec::Among(values)) => (*random.choice(*values)?).into(),
        (Syntax::Register(_), _) if field.refuse != 0 && random.u8(..6) == 0 => field.refuse.ilog2().into(),
        (Syntax::List(_), Codec::Own) => ((2 << random.u32(..4)) - 1) << random.u32(..12),
        (Syntax::List(_), _) if random.u8(..4) == 0 => 1 << random.u32(..16),
        (Syntax::Number | Syntax::Own, _) if field.mask == 0 && field.min() != field.max() => {
            let byte = i64::from(random.u8(..));
            let run = ((1 << random.u32(1..8)) - 1) << random.u32(..25);
            let patterns =
                [byte, run, run, byte << random.u32(..24), byte * 0x0101, byte * 0x0001_0001, byte * 0x0101_0101];
            let pattern = i64::from(random.choice(patterns)? as i32);
            let doubled = pattern << 32 | pattern & 0xffff_ffff;
            let pattern = if matches!(field.syntax, Syntax::Own) { doubled } else { pattern };
            random.choice([pattern, -pattern, !pattern])?
        }
        _ => field.decode::<D>(bits & !field.mask | sparse & field.mask),
    };
    let is_negative_zero_label = matches!(field.syntax, Syntax::Label) && value == i64::MIN;
    (!is_negative_zero_label && (!field.is_among(field.avoid, value) || random.u8(..8) == 0)).then_some(value)
}
