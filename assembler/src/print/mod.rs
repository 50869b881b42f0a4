//! A program back to text.
//!
//! The source is copied as it was written, but for the spans that an edit touched. A span is whole statements of the
//! source file, so that a macro is either expanded entirely or not at all.

mod span;
mod statement;

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use hashbrown::HashSet;
use lathe_isa::Instruction;

use crate::{
    SortByRank,
    program::{Kind, Naming, Program, Statement, SymbolId},
};

impl Program<'_> {
    /// The text of the program, which GNU as assembles to the same code.
    pub fn print(&self) -> Vec<u8> {
        let source = self.sources.main();
        let mut spans = self.spans(self.edited.clone());
        // A label such as `1:` that an edited statement may have to name gets its name, wherever it is.
        let mut unnamed = HashSet::new();
        for span in &spans {
            self.statements_in(&self.statements, span)
                .iter()
                .for_each(|statement| self.find_unnamed(statement, &mut unnamed));
        }
        if !unnamed.is_empty() {
            let defines =
                |statement: &&Statement| matches!(statement.kind, Kind::Label(label) if unnamed.contains(&label));
            let roots = self.statements.iter().filter(defines).map(|statement| self.sources.root(statement.place));
            spans = self.spans(roots.map(|root| root..root + 1).chain(self.edited.iter().cloned()).collect());
        }
        let mut named = HashSet::new();
        let lines: Vec<_> = spans.iter().map(|span| span::lines(self, span, &mut named)).collect();
        let (mut out, mut copied) = (Vec::with_capacity(source.len() + source.len() / 8), 0);
        for (span, lines) in spans.iter().zip(lines) {
            out.extend_from_slice(&source[copied..span.start as usize]);
            span::write(self, &lines, &named, &mut out);
            copied = span.end as usize;
        }
        out.extend_from_slice(&source[copied..]);
        out
    }

    /// An instruction as text.
    pub fn instruction_text(&self, instruction: Instruction) -> String {
        let mut out = Vec::new();
        self.write_instruction(instruction, &mut out);
        String::from_utf8_lossy(&out).into_owned()
    }

    /// Widens ranges of the source file to the next statement, and joins those that meet.
    fn spans(&self, mut ranges: Vec<Range<u32>>) -> Vec<Range<u32>> {
        let source = self.sources.main();
        let with_indent = |offset: u32| {
            let before = &source[..offset as usize];
            before.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last as u32 + 1)
        };
        ranges.sort_by_rank(|range| range.start);
        let mut spans: Vec<Range<u32>> = Vec::new();
        for range in ranges {
            let next = self.original.partition_point(|statement| self.sources.root(statement.place) < range.end);
            let end = self.original.get(next).map_or(source.len() as u32, |next| self.sources.root(next.place));
            let mark = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            let span = with_indent(range.start).max(mark)..with_indent(end).max(mark);
            match spans.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => spans.push(span),
            }
        }
        spans
    }

    /// The statements that come from a span, without the one that opens every program.
    fn statements_in<'s>(&self, statements: &'s [Statement], span: &Range<u32>) -> &'s [Statement] {
        let before = |offset| statements[1..].partition_point(|statement| self.sources.root(statement.place) < offset);
        &statements[1..][before(span.start)..before(span.end)]
    }

    /// Collects the symbols that a statement uses and that the source has no lasting name for.
    fn find_unnamed(&self, statement: &Statement, found: &mut HashSet<SymbolId>) {
        let mut visit = |symbol| {
            if matches!(self.symbols[symbol].naming, Naming::Numeric | Naming::Anonymous) {
                found.insert(symbol);
            }
        };
        match statement.kind {
            Kind::Instruction(instruction) if instruction.symbolic().is_some() => {
                self.set
                    .fixups(instruction)
                    .iter()
                    .for_each(|fixup| self.each_printed_symbol(fixup.expression, &mut visit));
            }
            Kind::Value(value, _) => self.each_printed_symbol(value, &mut visit),
            _ => {}
        }
    }
}
