//! Comments that mean something: hints, facts, line markers and the bounds of inline assembly.

use alloc::string::String;

use super::{Cursor, Parser};
use crate::{
    program::{Detail, Kind, Statement},
    scan::fact_in,
};

impl Parser<'_, '_> {
    pub(super) fn comment(&mut self, comment: &[u8], is_first_on_line: bool) {
        let inner = match comment {
            [b'/', b'*', inner @ .., b'*', b'/'] | [b'/', b'/', inner @ ..] | [_, inner @ ..] => inner,
            [] => return,
        };
        if let Some(fact) = fact_in(inner) {
            return self.before_line(Kind::Fact, fact);
        }
        match inner.trim_ascii() {
            [b'l', b'a', b't', b'h', b'e', b':', hint @ ..] => self.before_line(Kind::Hint, hint.trim_ascii()),
            b"APP" => self.program.push(Kind::InlineAssembly(true)),
            b"NO_APP" => self.program.push(Kind::InlineAssembly(false)),
            marker @ [b'0'..=b'9' | b'l', ..] if is_first_on_line => {
                let marker = marker.strip_prefix(b"line").unwrap_or(marker);
                match (comment[0], line_marker(marker)) {
                    (b'#', Some((line, file, _))) => {
                        self.program.sources.mark(self.program.place, line, (!file.is_empty()).then_some(file));
                    }
                    // GCC for Arm has no `#APP`, and marks only the lines.
                    (b'@', Some((_, _, flag @ (b"1" | b"2")))) => self.program.push(Kind::InlineAssembly(flag == b"1")),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn before_line(&mut self, kind: fn(Detail) -> Kind, text: &[u8]) {
        let program = &mut *self.program;
        let kind = kind(program.details.hints.add(String::from_utf8_lossy(text).into_owned()));
        // It takes the place of the statement that it goes before, so that places stay in order.
        let place = program.statements.get(self.line_start).map_or(program.place, |first| first.place);
        self.hints.push(Statement { kind, place });
        self.end_run();
    }

    /// Puts the line's hints and facts before its statements.
    #[inline]
    pub(super) fn end_line(&mut self) {
        let count = self.hints.len();
        if count > 0 {
            self.program.statements.append(&mut self.hints);
            self.program.statements[self.line_start..].rotate_right(count);
            self.end_run();
        }
        self.line_start = self.program.statements.len();
    }
}

/// The line, file and flags of `12 "file" 1`.
fn line_marker(text: &[u8]) -> Option<(u32, String, &[u8])> {
    let mut cursor = Cursor::new(text);
    let line = str::from_utf8(cursor.word()).ok()?.parse().ok()?;
    let file = cursor.string().ok()?;
    let flags = cursor.rest();
    let is_marker = flags.iter().all(|&byte| byte.is_ascii_digit() || byte == b' ');
    is_marker.then(|| (line, crate::message::printable(&file), flags))
}
