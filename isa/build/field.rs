//! Reads the declaration of an operand: how it is spelled, and where and how its value is stored.

use std::collections::HashMap;

use crate::{Fallible, format::token, number, table::Table};

/// An operand that rows may name.
pub struct Field {
    pub name: String,
    /// The bits of the instruction that it fills.
    pub mask: u32,
    /// It names registers.
    pub is_register: bool,
    /// Its value where a row's syntax or an alias leaves it out.
    pub default: i64,
    /// The token that stands for it in a shape, if one does.
    pub token: Option<u8>,
    /// The engine's `Field`, as Rust.
    pub rust: String,
}

/// Bits of the instruction from `place` up hold `width` bits of the stored number from `from` up.
type Run = (u32, u32, u32);

impl Field {
    /// Reads `Name syntax bits options...`.
    pub fn parse(text: &str, table: &Table) -> Fallible<Self> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let [name, syntax, bits, options @ ..] = &words[..] else {
            return Err("an operand needs a name, a syntax and bits".into());
        };
        let mut options: HashMap<&str, &str> =
            options.iter().map(|option| option.split_once('=').unwrap_or((option, ""))).collect();
        let mut option = |name: &str| options.remove(name);
        let numbers = |list: Option<&str>| -> Fallible<Vec<i64>> {
            list.map_or(Ok(Vec::new()), |list| list.split(',').map(number).collect())
        };
        let set = |list| numbers(list).map(|members| members.iter().fold(0u32, |set, member| set | 1 << member));

        let (runs, width) = runs(bits)?;
        let scale = option("scale").map_or(Ok(1), number)?;
        let bias = option("bias").map_or(Ok(0), number)?;
        let among = numbers(option("among"))?;
        if !scale.unsigned_abs().is_power_of_two() {
            return Err("a scale is a power of two".into());
        }
        let (signed, magnitude, own) = (option("signed").is_some(), option("magnitude").is_some(), option("codec"));
        let half = 1i64 << width >> 1;
        let (codec, low, high) = match () {
            () if signed => ("Signed".into(), -half, half - 1),
            () if magnitude => ("Magnitude".into(), 1 - half, half - 1),
            () if !among.is_empty() => (format!("Among(&const {{ {among:?}.as_slice() }})"), 0, 0),
            () => ("Unsigned".to_owned(), 0, (1 << width) - 1),
        };
        let (low, high) = (bias + low * scale, bias + high * scale);
        let (min, max) = match option("range") {
            Some("any") => (i64::MIN, i64::MAX),
            Some(range) => {
                let (min, max) = range.split_once("..").ok_or("a range is `min..max` or `any`")?;
                (number(min)?, number(max)?)
            }
            None if own.is_some() && !signed => (i64::MIN, i64::MAX),
            None => {
                among.iter().min().copied().zip(among.iter().max().copied()).unwrap_or((low.min(high), low.max(high)))
            }
        };
        let codec = if own.is_some() { "Own".into() } else { codec };
        let kind = own.or(option("kind")).unwrap_or("Plain");
        let origin = match numbers(option("relative"))?[..] {
            [] => "Origin::Absolute".to_owned(),
            [bias, align] => format!("Origin::Relative {{ bias: {bias}, align: {align} }}"),
            _ => return Err("`relative` takes a bias and an alignment".into()),
        };
        let token = if *syntax == "number" { Some(token::NUMBER) } else { table.tokens.get(*syntax).copied() };
        let (syntax, is_register) = match syntax.split_once(':') {
            Some(("list", class)) => (format!("List(class::{class})"), true),
            Some(("keyword", set)) if table.keywords.iter().any(|(known, _)| known == set) => {
                (format!("Keyword(&{})", set.to_uppercase()), false)
            }
            Some(_) => return Err(format!("unknown syntax `{syntax}`")),
            None => match *syntax {
                "number" => ("Number".to_owned(), false),
                "label" => ("Label".to_owned(), false),
                "own" => ("Own".to_owned(), false),
                class => (format!("Register(class::{class})"), true),
            },
        };
        let default = option("default").map_or(Ok(bias), number)?;
        let (refuse, avoid) = (set(option("refuse"))?, set(option("avoid"))?);
        let zero = option("zero").map(number).transpose()?;
        if let Some(unknown) = options.keys().next() {
            return Err(format!("unknown option `{unknown}`"));
        }

        let ones = |width: u32| ((1u64 << width) - 1) as u32;
        let mask = runs.iter().fold(0, |mask, &(place, _, width)| mask | ones(width) << place);
        let holes = runs.iter().fold(ones(width), |holes, &(_, from, width)| holes & !(ones(width) << from));
        let runs: Vec<String> =
            runs.iter().map(|&(place, from, width)| format!("run({place}, {from}, {})", ones(width))).collect();
        let rust = format!(
            "Field {{ syntax: Syntax::{syntax}, codec: Codec::{codec}, kind: Kind::{kind}, runs: &[{}], mask: {mask}, \
             holes: {holes}, width: {width}, shift: {}, negated: {}, bias: {bias}, bounds: &[{min}, {max}], \
             refuse: {refuse}, avoid: {avoid}, zero: {zero:?}, default: {default}, origin: {origin} }}",
            runs.join(", "),
            scale.trailing_zeros(),
            scale < 0,
        );
        Ok(Self { name: (*name).to_owned(), mask, is_register, default, token, rust })
    }
}

/// Reads `22,15:12`, most significant first. `_3` is three bits that must be zero, and `&` starts a copy.
fn runs(text: &str) -> Fallible<(Vec<Run>, u32)> {
    let (mut runs, mut width) = (Vec::new(), 0);
    for copy in text.split('&').filter(|&copy| copy != "-") {
        width = 0;
        for part in copy.rsplit(',') {
            if let Some(gap) = part.strip_prefix('_') {
                width += number(gap)? as u32;
                continue;
            }
            let (high, low) = part.split_once(':').unwrap_or((part, part));
            let (high, low) = (number(high)? as u32, number(low)? as u32);
            if low > high || high > 31 {
                return Err(format!("`{part}` is not a run of bits, highest first"));
            }
            runs.push((low, width, high - low + 1));
            width += high - low + 1;
        }
    }
    Ok((runs, width))
}
