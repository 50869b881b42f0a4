//! `.if` and its relatives. Text that is left out is only scanned for the directive that ends it.

use alloc::string::String;

use super::{Cursor, Directive, Parser, substitute::squeeze};
use crate::{Severity, program::Place};

pub struct Conditional {
    place: Place,
    /// One of its branches has been assembled.
    is_decided: bool,
    has_else: bool,
}

pub const DIRECTIVES: &[Directive] = &[
    (".if", |parser, cursor| compare(parser, cursor, |value| value != 0)),
    (".ifne", |parser, cursor| compare(parser, cursor, |value| value != 0)),
    (".ifeq", |parser, cursor| compare(parser, cursor, |value| value == 0)),
    (".iflt", |parser, cursor| compare(parser, cursor, |value| value < 0)),
    (".ifle", |parser, cursor| compare(parser, cursor, |value| value <= 0)),
    (".ifgt", |parser, cursor| compare(parser, cursor, |value| value > 0)),
    (".ifge", |parser, cursor| compare(parser, cursor, |value| value >= 0)),
    (".ifdef", |parser, cursor| defined(parser, cursor, true)),
    (".ifndef", |parser, cursor| defined(parser, cursor, false)),
    (".ifnotdef", |parser, cursor| defined(parser, cursor, false)),
    (".ifb", |parser, cursor| parser.open(Ok(cursor.take_rest().is_empty()))),
    (".ifnb", |parser, cursor| parser.open(Ok(!cursor.take_rest().is_empty()))),
    (".ifc", |parser, cursor| parser.open(same_words(parser, cursor))),
    (".ifnc", |parser, cursor| parser.open(same_words(parser, cursor).map(|same| !same))),
    (".ifeqs", |parser, cursor| parser.open(same_strings(cursor))),
    (".ifnes", |parser, cursor| parser.open(same_strings(cursor).map(|same| !same))),
    (".elseif", |parser, cursor| next_branch(parser, Some(cursor))),
    (".else", |parser, _| next_branch(parser, None)),
    (".endif", end),
];

fn compare(parser: &mut Parser, cursor: &mut Cursor, test: fn(i64) -> bool) -> Result<(), String> {
    let holds = parser.program.constant(cursor).map(test);
    parser.open(holds)
}

fn defined(parser: &mut Parser, cursor: &mut Cursor, wanted: bool) -> Result<(), String> {
    let program = &parser.program;
    let is_defined = |name: &[u8]| program.symbols.find(name).is_some_and(|id| program.symbol(id).is_defined());
    parser.open(cursor.name().map(|name| is_defined(&name) == wanted))
}

fn same_words(parser: &Parser, cursor: &mut Cursor) -> Result<bool, String> {
    let words = |text| squeeze(text, parser.program.facts.argument_characters);
    let first = cursor.take_while(|byte| byte != b',');
    cursor.expect(b',')?;
    Ok(words(first) == words(cursor.take_rest()))
}

fn same_strings(cursor: &mut Cursor) -> Result<bool, String> {
    let first = cursor.string()?;
    cursor.expect(b',')?;
    Ok(first == cursor.string()?)
}

/// `.elseif` with its condition, or `.else`.
fn next_branch(parser: &mut Parser, condition: Option<&mut Cursor>) -> Result<(), String> {
    let open = parser.conditionals.last_mut().ok_or("there is no `.if` for this to continue")?;
    if core::mem::replace(&mut open.has_else, condition.is_none()) {
        return Err("this comes after the `.else`".into());
    }
    let holds = match condition {
        Some(cursor) if open.is_decided => {
            cursor.take_rest();
            Ok(false)
        }
        Some(cursor) => parser.program.constant(cursor).map(|value| value != 0),
        None => Ok(!open.is_decided),
    };
    parser.branch(holds)
}

fn end(parser: &mut Parser, _: &mut Cursor) -> Result<(), String> {
    parser.conditionals.pop().ok_or("there is no `.if` for this to end")?;
    parser.hide_if_expanded();
    Ok(())
}

impl Parser<'_, '_> {
    fn open(&mut self, holds: Result<bool, String>) -> Result<(), String> {
        self.conditionals.push(Conditional { place: self.program.place, is_decided: false, has_else: false });
        self.branch(holds)
    }

    /// Enters a branch or skips it. After an error every branch is skipped, so that no other errors follow from it.
    fn branch(&mut self, holds: Result<bool, String>) -> Result<(), String> {
        if let Some(open) = self.conditionals.last_mut() {
            open.is_decided |= holds != Ok(false);
        }
        if holds != Ok(true) {
            self.skip_branch();
        }
        self.hide_if_expanded();
        holds.map(|_| ())
    }

    /// The source file's conditionals are printed, since they may reach beyond a function. A macro's are not.
    fn hide_if_expanded(&mut self) {
        self.is_recorded = self.nesting > 0;
        self.end_run();
    }

    fn skip_branch(&mut self) {
        let (text, mut depth) = (self.input.text.clone(), 0usize);
        while let Some(piece) = self.scanner.next(&text, &mut self.input.at) {
            let name = piece.name(&text);
            let is = |directive: &str| name.eq_ignore_ascii_case(directive.as_bytes());
            if depth == 0 && (is(".endif") || is(".else") || is(".elseif")) {
                self.input.at = piece.range.start;
                break;
            } else if is(".endif") {
                depth -= 1;
            } else if name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b".if")) {
                depth += usize::from(self.directive(name).is_some());
            }
        }
        if self.nesting == 0 {
            self.record_block();
        }
    }

    /// Closes the conditionals that the text which has just ended left open.
    pub(super) fn close_conditionals(&mut self) {
        for open in self.conditionals.split_off(self.input.outer_conditionals.min(self.conditionals.len())) {
            if self.exit.is_none() {
                self.program.report(Severity::Error, open.place, "this `.if` has no `.endif`".into());
            }
        }
    }
}
