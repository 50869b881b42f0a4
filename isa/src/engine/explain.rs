//! Says why no row fits a statement. Nothing here runs on good input.

use alloc::{format, string::String, vec::Vec};

use super::{
    Codec, Dialect, Field, Filter, Mnemonic, Scanner, Syntax,
    matcher::{Attempt, Failure, Mismatch},
    tables::Traits,
};
use crate::ParseError;

/// The best account so far of why a statement does not fit.
pub struct Miss {
    /// Accounts from rows that fit better compare greater.
    merit: (usize, usize, u64),
    pub error: ParseError,
}

impl<K> Failure<K> {
    /// Of faults at one place, the heaviest is the most helpful: the widest field that was still too narrow.
    pub fn merit(&self) -> (usize, usize, u64) {
        let weight = match self.mismatch {
            Mismatch::Recipe => 0,
            Mismatch::Trailing => 1,
            Mismatch::Text(_) => 2,
            Mismatch::Sort(field) => 3 + u64::from(field.width),
            Mismatch::Tie => 100,
            Mismatch::Symbolic => 101,
            Mismatch::Value(field) => 102 + u64::from(field.width),
        };
        (self.reach, self.offset, weight)
    }
}

impl Miss {
    /// Tries every row of a mnemonic again, also those that the filter shuts out.
    #[cold]
    pub fn of<D: Dialect>(dialect: &D, mnemonic: &Mnemonic, filter: Filter, scanner: &mut Scanner) -> Self {
        let start = scanner.at;
        let mut attempt = Attempt::<D, true>::new(dialect, scanner);
        let mut shut_out: Option<Self> = None;
        for index in mnemonic.rows.clone() {
            let row = D::TABLES.row(index);
            if attempt.fit(index, row).is_some() {
                shut_out = Some(Self::filtered::<D>(row.traits, filter).or(shut_out));
            }
            attempt.scanner.at = start;
        }
        let failure = attempt.furthest.unwrap_or(Failure { reach: start, offset: start, mismatch: Mismatch::Recipe });
        let Failure { offset, mismatch, .. } = failure;
        let message = match mismatch {
            Mismatch::Text(letter) => format!("expected `{}`", char::from(letter)),
            Mismatch::Trailing => "unexpected text after the operands".into(),
            Mismatch::Sort(field) => match scanner.fault.take().filter(|_| field.is_expression()) {
                Some((at, fault)) if at >= offset => fault,
                _ => format!("expected {}", sort::<D>(field)),
            },
            Mismatch::Value(field) => format!("this operand of `{}` must be {}", mnemonic.name, values::<D>(field)),
            Mismatch::Symbolic => "this operand must be a constant, or have another relocation operator".into(),
            Mismatch::Tie => "this operand must repeat an earlier one".into(),
            Mismatch::Recipe => format!("`{}` has no encoding for these operands", mnemonic.name),
        };
        Self { merit: failure.merit(), error: ParseError { offset, message } }.or(shut_out)
    }

    fn filtered<D: Dialect>(traits: &Traits, filter: Filter) -> Self {
        let (merit, message) = if !filter.admits_marks(traits.marks) {
            (0, D::misplaced(traits.marks, filter.guard).into())
        } else if filter.sizes & traits.size == 0 {
            (1, format!("these operands need a {}-bit encoding", traits.size * 8))
        } else {
            let missing =
                D::TABLES.features.iter().filter(|(one, _)| traits.features.has(*one) && !filter.features.has(*one));
            let names: Vec<&str> = missing.map(|(_, name)| *name).collect();
            (2, format!("the instruction needs {}, which is not enabled", names.join(" and ")))
        };
        Self { merit: (usize::MAX, 0, merit), error: ParseError { offset: 0, message } }
    }

    /// The better of two accounts.
    pub fn or(self, other: Option<Self>) -> Self {
        other.filter(|other| other.merit >= self.merit).unwrap_or(self)
    }
}

fn sort<D: Dialect>(field: &Field<D::Kind>) -> String {
    match field.syntax {
        Syntax::Register(class) => class.description.into(),
        Syntax::List(class) => format!("a list in which each member is {}", class.description),
        Syntax::Number => "a number".into(),
        Syntax::Label => "a label".into(),
        Syntax::Keyword(_) | Syntax::Own => values::<D>(field),
    }
}

fn values<D: Dialect>(field: &Field<D::Kind>) -> String {
    if let Some(description) = D::describe(field.kind) {
        return description.into();
    }
    let fits = |value: &i64| field.encode::<D>(*value, 0).is_some();
    match (field.syntax, field.codec) {
        (Syntax::Keyword(keywords), _) => {
            one_of(keywords.iter().filter(|(_, value)| fits(&i64::from(*value))).map(|(word, _)| String::from(*word)))
        }
        (Syntax::Register(class) | Syntax::List(class), _) => {
            let is_list = matches!(field.syntax, Syntax::List(_));
            let numbers: Vec<i64> =
                (0..if is_list { 32 } else { 128 }).filter(|&n| fits(&if is_list { 1 << n } else { n })).collect();
            let name = |number: i64| {
                let mut name = String::new();
                _ = D::write_register(class, number, &mut name);
                name
            };
            let names = one_of(numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match *run {
                [first, _, .., last] => Vec::from([format!("{} to {}", name(first), name(last))]),
                _ => run.iter().map(|&number| name(number)).collect(),
            }));
            if is_list { format!("a list drawn from {names}") } else { names }
        }
        (_, Codec::Among(values)) => one_of(values.iter().map(|value| format!("{value}"))),
        _ if field.min() == field.max() => format!("{}", field.min()),
        _ if field.shift == 0 => format!("from {} to {}", field.min(), field.max()),
        _ => format!("a multiple of {} from {} to {}", 1 << field.shift, field.min(), field.max()),
    }
}

fn one_of(choices: impl Iterator<Item = String>) -> String {
    match &choices.collect::<Vec<_>>()[..] {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        few => few.concat(),
    }
}

/// The error for a mnemonic that has no rows, with the suffixes that its stem does take.
#[cold]
pub fn unknown_mnemonic<D: Dialect>(text: &[u8]) -> ParseError {
    let word = text.split(u8::is_ascii_whitespace).find(|word| !word.is_empty()).unwrap_or_default();
    let word = String::from_utf8_lossy(word);
    let stem = word.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let suffixes =
        D::TABLES.mnemonics().filter_map(|known| known.name.strip_prefix(&stem)).filter(|rest| rest.starts_with('.'));
    let message = match one_of(suffixes.map(String::from)) {
        suffixes if suffixes.is_empty() => format!("unknown instruction `{word}`"),
        suffixes => format!("unknown instruction `{word}`; `{stem}` takes {suffixes}"),
    };
    ParseError { offset: 0, message }
}
