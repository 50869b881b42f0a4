//! The texts that a program was parsed from. A place is an offset into all of them laid end to end.

use alloc::{boxed::Box, rc::Rc, string::String, vec, vec::Vec};
use core::{cell::OnceCell, ops::Deref};

use super::Place;

#[derive(Clone)]
pub enum Text<'a> {
    Borrowed(&'a [u8]),
    Shared(Rc<[u8]>),
}

impl Deref for Text<'_> {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(text) => text,
            Self::Shared(text) => text,
        }
    }
}

/// Where a text came from.
pub enum Origin {
    File(Rc<str>),
    Macro {
        name: Rc<str>,
        body: Place,
    },
    /// Copies of a body that has `lines` line ends.
    Repeat {
        body: Place,
        lines: u32,
    },
}

/// A `# 12 "file"` comment, which renumbers the lines after it.
struct Marker {
    place: Place,
    line: u32,
    /// None goes back to the true file and line.
    file: Option<Box<str>>,
}

struct Source<'a> {
    start: u32,
    text: Text<'a>,
    origin: Origin,
    /// The statement that brought it in.
    used_at: Place,
    /// The statement of the source file that brought it in, at whatever depth.
    root: u32,
    line_ends: OnceCell<Box<[u32]>>,
    markers: Vec<Marker>,
}

impl Source<'_> {
    /// The line and column of a place, both from zero.
    fn position(&self, place: Place) -> (u32, u32) {
        let ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', &self.text).map(|at| at as u32).collect());
        let offset = place.0 - self.start;
        let line = ends.partition_point(|&end| end < offset);
        (line as u32, offset - line.checked_sub(1).map_or(0, |before| ends[before] + 1))
    }
}

pub struct Sources<'a>(Vec<Source<'a>>);

impl<'a> Sources<'a> {
    pub fn new(name: &str, text: &'a [u8]) -> Self {
        let (text, origin, line_ends) = (Text::Borrowed(text), Origin::File(name.into()), OnceCell::new());
        Self(vec![Source { start: 0, text, origin, used_at: Place(0), root: 0, line_ends, markers: Vec::new() }])
    }

    /// The source file.
    pub fn main(&self) -> Text<'a> {
        self.0[0].text.clone()
    }

    /// Adds a text and gives the place of its start.
    pub fn add(&mut self, text: Text<'a>, origin: Origin, used_at: Place) -> Place {
        let start = self.0.last().map_or(0, |last| last.start + last.text.len() as u32 + 1);
        let root = self.root(used_at);
        self.0.push(Source { start, text, origin, used_at, root, line_ends: OnceCell::new(), markers: Vec::new() });
        Place(start)
    }

    fn index(&self, place: Place) -> usize {
        self.0.partition_point(|source| source.start <= place.0) - 1
    }

    pub fn is_in_main(&self, place: Place) -> bool {
        place.0 as usize <= self.0[0].text.len()
    }

    /// The offset in the source file of the statement that a place is, or came from.
    pub fn root(&self, place: Place) -> u32 {
        if self.is_in_main(place) { place.0 } else { self.0[self.index(place)].root }
    }

    /// The text that holds a place, and the place's offset in it.
    pub fn text_at(&self, place: Place) -> (&[u8], usize) {
        let source = &self.0[self.index(place)];
        (&source.text, (place.0 - source.start) as usize)
    }

    pub fn mark(&mut self, place: Place, line: u32, file: Option<String>) {
        let index = self.index(place);
        self.0[index].markers.push(Marker { place, line, file: file.map(Into::into) });
    }

    /// Where a place's text was written: for a macro, in its definition.
    fn written_at(&self, place: Place) -> (&str, u32, u32) {
        let source = &self.0[self.index(place)];
        let (line, column) = source.position(place);
        let (body, line) = match &source.origin {
            Origin::Macro { body, .. } => (*body, line),
            Origin::Repeat { body, lines } => (*body, line % lines),
            Origin::File(name) => {
                return match source.markers[..source.markers.partition_point(|marker| marker.place < place)].last() {
                    Some(Marker { place, line: first, file: Some(file) }) => {
                        let passed = (line - source.position(*place).0).saturating_sub(1);
                        (file, first.saturating_add(passed), column + 1)
                    }
                    _ => (name, line + 1, column + 1),
                };
            }
        };
        let (file, first_line, first_column) = self.written_at(body);
        (file, first_line.saturating_add(line), column + if line == 0 { first_column } else { 1 })
    }

    /// The texts that led to a place, innermost first, as far as the nearest file.
    fn expansions(&self, place: Place) -> impl Iterator<Item = &Source<'a>> {
        core::iter::successors(Some(&self.0[self.index(place)]), |source| Some(&self.0[self.index(source.used_at)]))
            .take_while(|source| !matches!(source.origin, Origin::File(_)))
    }

    pub fn locate(&self, place: Place) -> (&str, u32, u32) {
        let outermost = self.expansions(place).filter(|source| matches!(source.origin, Origin::Macro { .. })).last();
        self.written_at(outermost.map_or(place, |source| source.used_at))
    }

    /// The innermost macro that a place is in, with the file and line of its text.
    pub fn macro_at(&self, place: Place) -> Option<(&str, &str, u32)> {
        let name = self.expansions(place).find_map(|source| match &source.origin {
            Origin::Macro { name, .. } => Some(name),
            _ => None,
        })?;
        let (file, line, _) = self.written_at(place);
        Some((name, file, line))
    }
}
