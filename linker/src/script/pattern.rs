//! Patterns for file and section names. Unlike a shell's, their `*` also matches `/`.

use crate::model::Object;
use alloc::vec::Vec;

#[derive(Clone, Copy, Default)]
pub struct Glob<'a> {
    /// The text before the first wildcard, which settles most matches.
    literal: &'a [u8],
    rest: &'a [u8],
}

#[derive(Clone, Copy, Default)]
pub struct FilePattern<'a> {
    /// What stands before the `:` of `archive:member`.
    archive: Option<Glob<'a>>,
    file: Glob<'a>,
}

pub struct SectionPattern<'a> {
    pub name: Glob<'a>,
    pub excluded: Vec<FilePattern<'a>>,
    /// The outer sort and the one that breaks its ties.
    pub sorts: [Option<Sort>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Name,
    Alignment,
    Priority,
    /// Not even under `--sort-section`.
    Never,
}

impl<'a> Glob<'a> {
    pub fn new(pattern: &'a [u8]) -> Self {
        let (literal, rest) = pattern.split_at(pattern.iter().take_while(|byte| !b"*?[\\".contains(byte)).count());
        Self { literal, rest }
    }

    /// What every name that matches starts with.
    pub fn prefix(self) -> &'a [u8] {
        self.literal
    }

    /// The pattern, if it has no wildcard.
    pub fn literal(self) -> Option<&'a [u8]> {
        self.rest.is_empty().then_some(self.literal)
    }

    fn is_empty(self) -> bool {
        self.literal.is_empty() && self.rest.is_empty()
    }

    #[inline]
    pub fn matches(self, name: &[u8]) -> bool {
        name.strip_prefix(self.literal).is_some_and(|name| self.rest == b"*" || matches(self.rest, name))
    }
}

/// Only the last `*` is ever retried, so no pattern takes more than quadratic time.
fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut retry = None;
    while let [byte, later @ ..] = name {
        if let [b'*', after @ ..] = pattern {
            pattern = after;
            retry = Some((after, name));
        } else if let Some(after) = match_one(pattern, *byte) {
            (pattern, name) = (after, later);
        } else if let Some((after, [_, later @ ..])) = retry {
            (pattern, name) = (after, later);
            retry = Some((after, later));
        } else {
            return false;
        }
    }
    pattern.iter().all(|&byte| byte == b'*')
}

/// The rest of `pattern`, if its first element matches `byte`.
fn match_one(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    match pattern {
        [b'?', rest @ ..] => Some(rest),
        [b'[', set @ ..] if set.len() > 1 && set[1..].contains(&b']') => {
            let is_negated = matches!(set[0], b'!' | b'^');
            let end = 1 + memchr::memchr(b']', &set[1..])?;
            let (mut members, mut found) = (&set[usize::from(is_negated)..end], false);
            while let [low, b'-', high, rest @ ..] | [low @ high, rest @ ..] = members {
                found |= (*low..=*high).contains(&byte);
                members = rest;
            }
            (found != is_negated).then_some(&set[end + 1..])
        }
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte).then_some(rest),
        [] => None,
    }
}

impl<'a> FilePattern<'a> {
    pub fn new(pattern: &'a [u8]) -> Self {
        match memchr::memchr(b':', pattern) {
            Some(colon) => Self { archive: Some(Glob::new(&pattern[..colon])), file: Glob::new(&pattern[colon + 1..]) },
            None => Self { archive: None, file: Glob::new(pattern) },
        }
    }

    /// The file's name, if the pattern is no more than that.
    pub fn literal(self) -> Option<&'a [u8]> {
        self.file.literal().filter(|_| self.archive.is_none())
    }

    /// A wildcard sees a member's own name and not its archive's. A plain name stands for a file that is opened, so
    /// it may be an archive, and may have been found in some directory.
    pub fn matches(self, object: &Object) -> bool {
        let is_file = |name| object.path.as_bytes().strip_suffix(name).is_some_and(|it| matches!(it, [] | [.., b'/']));
        self.matches_exactly(object) || self.literal().is_some_and(is_file)
    }

    /// `EXCLUDE_FILE` also takes a pattern for an archive to mean all its members.
    pub fn excludes(self, object: &Object) -> bool {
        self.matches_exactly(object) || self.archive.is_none() && self.file.matches(object.path.as_bytes())
    }

    fn matches_exactly(self, object: &Object) -> bool {
        let path = object.path.as_bytes();
        let name = object.member.unwrap_or(path);
        let Some(archive) = self.archive else { return self.file.matches(name) };
        let is_in_archive =
            if archive.is_empty() { object.member.is_none() } else { object.member.is_some() && archive.matches(path) };
        is_in_archive && (self.file.is_empty() || self.file.matches(name))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn wildcards_sets_and_escapes() {
        for (pattern, name, expected) in [
            ("*crtbegin?.o", "/lib/crtbeginT.o", true),
            ("*crtbegin?.o", "/lib/crtbegin.o", false),
            (".a.[0-9x]*", ".a.x1", true),
            (".a.[!0-9]*", ".a.51", false),
            ("*a*b", "xaxbxb", true),
            ("a\\*", "ab", false),
            ("a[", "a[", true),
        ] {
            assert_eq!(super::Glob::new(pattern.as_bytes()).matches(name.as_bytes()), expected, "{pattern} {name}");
        }
    }
}
