//! Printing an edited span: which statements keep their text, and where the comments go.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use hashbrown::{HashMap, HashSet};

use crate::{
    program::{Definition, Frame, Kind, Naming, Place, Program, Statement, SymbolId, Unwind},
    scan::{PieceKind, Scanner, fact_in, is_blank, skip},
};

/// One line to print.
pub struct Line<'p> {
    body: Body<'p>,
    /// With the blanks before it.
    comment: &'p [u8],
}

enum Body<'p> {
    /// With its indent, and whether that starts a line.
    Written(&'p [u8], bool),
    Made(Kind),
}

/// A comment or an empty line of the source file that is still to be printed.
struct Aside<'p> {
    offset: u32,
    text: &'p [u8],
    /// The statement that it follows on its line.
    follows: Option<Place>,
}

/// Whether a statement can be printed only as the text that it came from.
fn needs_its_text(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Section(_)
            | Kind::Space(_)
            | Kind::Size(..)
            | Kind::Mode(_)
            | Kind::Anchored(_)
            | Kind::Declaration
            | Kind::Frame(Frame::Attribute(_) | Frame::Other(_))
            | Kind::Unwind(Unwind::Other(_))
    )
}

fn is_comment(statement: &Statement) -> bool {
    matches!(statement.kind, Kind::Hint(_) | Kind::Fact(_) | Kind::InlineAssembly(_))
}

/// Cuts statements into those of each source statement. Each comes with the number of declarations and numeric
/// labels before it: where that has changed, the same text may mean something else.
fn groups<'s>(program: &Program, statements: &'s [Statement]) -> Vec<(&'s [Statement], usize)> {
    let mut context = 0;
    let same = |first: &Statement, second: &Statement| {
        first.place == second.place && !is_comment(first) && !is_comment(second)
    };
    let with_context = |group: &'s [Statement]| {
        let before = context;
        context += group
            .iter()
            .filter(|statement| match statement.kind {
                Kind::Label(label) => program.symbols[label].naming == Naming::Numeric,
                kind => kind == Kind::Declaration,
            })
            .count();
        (group, before)
    };
    statements.chunk_by(same).map(with_context).collect()
}

fn numeric_labels<'s>(program: &'s Program, statements: &'s [Statement]) -> impl Iterator<Item = SymbolId> + 's {
    statements.iter().filter_map(|statement| match statement.kind {
        Kind::Label(label) if program.symbols[label].naming == Naming::Numeric => Some(label),
        _ => None,
    })
}

/// The lines of a span. Adds to `named` the labels that they call by a made-up name.
pub fn lines<'p>(program: &'p Program, span: &Range<u32>, named: &mut HashSet<SymbolId>) -> Vec<Line<'p>> {
    let (old, new) = (program.statements_in(&program.original, span), program.statements_in(&program.statements, span));
    let old_groups = groups(program, old).into_iter().filter(|(group, _)| !is_comment(&group[0]));
    let old_groups: HashMap<_, _> = old_groups.map(|(group, context)| (group[0].place, (group, context))).collect();
    let same_labels = numeric_labels(program, old).eq(numeric_labels(program, new));
    let surviving: HashSet<_> =
        new.iter().filter(|statement| !is_comment(statement)).map(|statement| statement.place).collect();
    let (trailing, loose): (Vec<_>, Vec<_>) = asides(program, span)
        .into_iter()
        .partition(|aside| aside.follows.is_some_and(|place| surviving.contains(&place)));
    let mut trailing: HashMap<_, _> = trailing.into_iter().map(|aside| (aside.follows, aside.text)).collect();
    let mut loose = loose.into_iter().peekable();
    let aside_line = |aside: Aside<'p>| Line { body: Body::Written(b"", true), comment: aside.text };

    // A comment waits for the statement after it, even if others have been moved ahead of that.
    let new_groups = groups(program, new);
    let mut earliest_to_come = vec![u32::MAX; new_groups.len() + 1];
    for (index, (group, _)) in new_groups.iter().enumerate().rev() {
        earliest_to_come[index] = earliest_to_come[index + 1].min(program.sources.root(group[0].place));
    }
    let mut lines = Vec::new();
    for (&(group, context), earliest) in new_groups.iter().zip(earliest_to_come) {
        let place = group[0].place;
        lines.extend(core::iter::from_fn(|| loose.next_if(|aside| aside.offset < earliest)).map(aside_line));
        if is_comment(&group[0]) && !matches!(group[0].kind, Kind::Fact(_)) && program.sources.is_in_main(place) {
            continue;
        }
        let (was, old_context) = old_groups.get(&place).copied().unwrap_or((&[], 0));
        let key = was.iter().find(|statement| needs_its_text(statement.kind));
        let means_the_same = (same_labels && context == old_context) || !has_operands(was);
        let (first, mut rest) = (lines.len(), group);
        while let [statement, after @ ..] = rest {
            let is_whole = key.is_none() && means_the_same && rest.starts_with(was) && may_keep_text(program, was);
            let body = if Some(statement) == key || is_whole {
                if is_whole && let Kind::Label(label) = statement.kind {
                    lines.push(Line { body: Body::Made(Kind::Label(label)), comment: b"" });
                }
                Some(written(program, place))
            } else if key.is_some() && was.contains(statement) && !is_unnamed_label(program, statement.kind) {
                None
            } else {
                program.find_unnamed(statement, named);
                Some(Body::Made(statement.kind))
            };
            lines.extend(body.map(|body| Line { body, comment: b"" }));
            rest = if is_whole { &rest[was.len()..] } else { after };
        }
        let kept = lines[first..].iter().position(|line| matches!(line.body, Body::Written(..))).unwrap_or(0);
        if let Some(line) = lines.get_mut(first + kept) {
            line.comment = trailing.remove(&Some(place)).unwrap_or_default();
        }
    }
    lines.extend(loose.map(aside_line));
    lines
}

fn has_operands(group: &[Statement]) -> bool {
    group.iter().any(|statement| matches!(statement.kind, Kind::Instruction(_) | Kind::Value(..) | Kind::Bytes(_)))
}

fn is_unnamed_label(program: &Program, kind: Kind) -> bool {
    matches!(kind, Kind::Label(label) if program.symbols[label].naming == Naming::Anonymous)
}

/// Whether the text at a group's place stands for just that group. Labels are always printed by name.
fn may_keep_text(program: &Program, group: &[Statement]) -> bool {
    let is_merged =
        |statement: &Statement| matches!(statement.kind, Kind::Bytes(run) if program.details.runs[run].is_merged);
    let has_inner_label = group.iter().skip(1).any(|statement| is_unnamed_label(program, statement.kind));
    !matches!(group, [] | [Statement { kind: Kind::Label(_), .. }]) && !has_inner_label && !group.iter().any(is_merged)
}

/// The range of the statement at a place in its text.
fn extent(program: &Program, place: Place) -> Range<usize> {
    let (text, start) = program.sources.text_at(place);
    let end = match program.details.extents.get(&place) {
        Some(end) => start + text[start..][..(end.0 - place.0) as usize].trim_ascii_end().len(),
        None => Scanner::new(program.facts).next(text, &mut start.clone()).map_or(start, |piece| piece.range.end),
    };
    start..end
}

fn indent_start(text: &[u8], start: usize) -> usize {
    text[..start].iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)
}

fn written<'p>(program: &'p Program, place: Place) -> Body<'p> {
    let (text, range) = (program.sources.text_at(place).0, extent(program, place));
    let indent = indent_start(text, range.start);
    let starts_line = matches!(text[..indent], [] | [.., b'\n']);
    Body::Written(&text[if starts_line { indent } else { range.start }..range.end], starts_line)
}

/// The comments and empty lines of a span, but for those that a printed block already holds.
fn asides<'p>(program: &'p Program, span: &Range<u32>) -> Vec<Aside<'p>> {
    let text = &program.sources.text_at(Place(0)).0[..span.end as usize];
    let (scanner, mut at, mut found) = (Scanner::new(program.facts), span.start as usize, Vec::new());
    let (mut follows, mut is_empty) = (None, true);
    while let Some(piece) = scanner.next(text, &mut at) {
        let place = Place(piece.range.start as u32);
        match piece.kind {
            PieceKind::LineEnd => {
                found.extend(is_empty.then_some(Aside { offset: place.0, text: b"", follows: None }));
                follows = None;
            }
            PieceKind::Comment | PieceKind::OpenComment => {
                let text = &text[indent_start(text, piece.range.start)..piece.range.end];
                // A fact is printed from its statement, if the rewrite has kept that.
                let is_fact = fact_in(text.trim_ascii().get(1..).unwrap_or_default()).is_some();
                found.extend((!is_fact).then_some(Aside { offset: place.0, text, follows: follows.take() }));
            }
            _ if program.details.extents.contains_key(&place) => at = skip(text, extent(program, place).end, is_blank),
            PieceKind::Label | PieceKind::Statement { .. } => follows = Some(place),
        }
        is_empty = piece.kind == PieceKind::LineEnd;
    }
    found
}

/// Appends the lines, with the source file's kind of line end.
pub fn write(program: &Program, lines: &[Line], named: &HashSet<SymbolId>, out: &mut Vec<u8>) {
    let source = program.sources.text_at(Place(0)).0;
    let has_returns = memchr::memchr(b'\n', source).is_some_and(|end| source[..end].ends_with(b"\r"));
    let line_end: &[u8] = if has_returns { b"\r\n" } else { b"\n" };
    if !matches!(out[..], [] | [.., b'\n'] | [0xef, 0xbb, 0xbf]) {
        out.extend(line_end);
    }
    for line in lines {
        match line.body {
            Body::Written(text, starts_line) => out.extend((!starts_line).then_some(&b'\t').into_iter().chain(text)),
            Body::Made(Kind::Label(label)) => {
                let symbol = &program.symbols[label];
                let needs_name = symbol.definition == Definition::Added || named.contains(&label);
                if symbol.naming == Naming::Anonymous && !needs_name {
                    continue;
                }
                program.write_label(label, needs_name, out);
            }
            Body::Made(kind) => {
                out.push(b'\t');
                program.write_statement(kind, out);
            }
        }
        out.extend(line.comment.iter().chain(line_end));
    }
}
