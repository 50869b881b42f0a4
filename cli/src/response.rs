//! Response files: an argument `@FILE` stands for the words in that file, quoted as GNU tools quote them.

use crate::failure::Failure;
use std::{ffi::OsString, fs, path::Path};

const MAX_NESTING: usize = 32;

/// Replaces each `@FILE` with its words.
pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
    let mut expanded = Vec::new();
    for argument in arguments {
        push_expanded(argument, 0, &mut expanded)?;
    }
    Ok(expanded)
}

fn push_expanded(argument: OsString, depth: usize, expanded: &mut Vec<OsString>) -> Result<(), Failure> {
    let Some(name) = argument.to_str().and_then(|word| word.strip_prefix('@')) else {
        expanded.push(argument);
        return Ok(());
    };
    if depth == MAX_NESTING {
        return Err(Failure::Usage(format!("response files nest more than {MAX_NESTING} deep at {name}")));
    }
    let text = fs::read_to_string(name).map_err(|error| Failure::file("read", Path::new(name), error))?;
    let words = split(text.trim_start_matches('\u{feff}'));
    words.into_iter().try_for_each(|word| push_expanded(word.into(), depth + 1, expanded))
}

/// Unlike in a shell, a backslash escapes inside both kinds of quotes, and `#` and `$` are plain text.
pub fn split(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', _) => word.get_or_insert_default().extend(characters.next()),
            (_, Some(open)) if character == open => quote = None,
            ('"' | '\'', None) => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (_, None) if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_and_escapes_keep_words_whole() {
        let words = super::split("-o 'a b.o'\r\n\"c\\\"d\" e\\ f '' #g");
        assert_eq!(words, ["-o", "a b.o", "c\"d", "e f", "", "#g"]);
    }
}
