//! Linker scripts: what all of a link's scripts say, as one description.

pub mod builtin;
mod cursor;
mod expression;
mod parse;
mod pattern;
mod sections;

use crate::{
    Input,
    message::Message,
    model::{List, OutputId, RuleId},
};
use alloc::{string::String, vec::Vec};
use core::{mem, slice};
pub use expression::{Binary, Expression, Query, Read, Unary};
use object::elf::SectionType;
pub use parse::Parser;
pub use pattern::{FilePattern, Glob, SectionPattern, Sort};

#[derive(Default)]
pub struct Script<'a> {
    pub statements: Vec<Statement<'a>>,
    pub outputs: List<OutputId, Description<'a>>,
    /// In the order in which they claim sections.
    pub rules: List<RuleId, Rule<'a>>,
    pub regions: Vec<Region<'a>>,
    /// `REGION_ALIAS`, as the alias and the region.
    pub aliases: Vec<(&'a [u8], &'a [u8])>,
    pub segments: Vec<Segment<'a>>,
    pub entry: Option<&'a [u8]>,
    pub externs: Vec<&'a [u8]>,
    pub search_paths: Vec<String>,
    /// What `INPUT` and `GROUP` named since this was last emptied.
    pub inputs: Vec<Input>,
    pub startup: Option<String>,
    pub insertions: Vec<Insertion<'a>>,
    pub barriers: Vec<Barrier<'a>>,
    /// `LD_FEATURE("SANE_EXPR")`: absolute symbols are numbers everywhere.
    pub plain_numbers: bool,
    /// `SIZEOF_HEADERS` leaves room for the headers in memory.
    pub loads_headers: bool,
    /// How many scripts have been read.
    pub count: usize,
    /// What `OUTPUT` names.
    pub output_name: Option<String>,
    /// What `OUTPUT_ARCH` and `OUTPUT_FORMAT` name.
    pub formats: Vec<(&'a [u8], Position<'a>)>,
    /// `FORCE_COMMON_ALLOCATION` and `FORCE_GROUP_ALLOCATION`.
    pub defines_commons: bool,
    pub dissolves_groups: bool,
    pub warnings: Vec<Message>,
}

/// A place in a script.
#[derive(Clone, Copy, Default)]
pub struct Position<'a> {
    file: &'a str,
    before: &'a [u8],
}

impl Position<'_> {
    pub fn locate(self, message: Message) -> Message {
        if self.file.is_empty() {
            return message;
        }
        let line = memchr::memchr_iter(b'\n', self.before).count() + 1;
        let column = self.before.iter().rev().take_while(|&&byte| byte != b'\n').count() + 1;
        Message { line: Some(line as u32), column: Some(column as u32), ..message.in_file(self.file) }
    }
}

pub enum Statement<'a> {
    Assign(Assignment<'a>),
    /// An `ASSERT`.
    Check(Expression<'a>, Position<'a>),
    /// Only outside an output section.
    Output(OutputId),
    /// This and the rest only inside one.
    Inputs(RuleId),
    Data {
        size: usize,
        value: Expression<'a>,
        position: Position<'a>,
    },
    Text(Vec<u8>),
    Fill(Fill<'a>),
}

impl<'a> Statement<'a> {
    pub fn expression(&self) -> Option<&Expression<'a>> {
        match self {
            Self::Assign(Assignment { value, .. }) | Self::Check(value, _) | Self::Data { value, .. } => Some(value),
            _ => None,
        }
    }
}

pub struct Assignment<'a> {
    /// A symbol, or `.`.
    pub name: &'a [u8],
    pub value: Expression<'a>,
    /// It is a `PROVIDE` that nothing has needed so far.
    pub is_dormant: bool,
    pub is_provided: bool,
    pub is_hidden: bool,
    /// The number of its script, in the order of reading.
    pub script: usize,
    pub position: Position<'a>,
}

#[derive(Clone)]
pub enum Fill<'a> {
    /// A plain hexadecimal number of any length.
    Bytes(Vec<u8>),
    /// Four bytes, the most significant first.
    Word(Expression<'a>),
}

/// What the script says about an output section.
#[derive(Default)]
pub struct Description<'a> {
    pub name: &'a [u8],
    pub address: Option<Expression<'a>>,
    pub load_address: Option<Expression<'a>>,
    pub alignment: Option<Expression<'a>>,
    pub input_alignment: Option<Expression<'a>>,
    pub align_with_input: bool,
    pub no_load: bool,
    pub no_allocation: bool,
    pub read_only: bool,
    pub kind: Option<SectionType>,
    /// `ONLY_IF_RW` is `true` and `ONLY_IF_RO` is `false`.
    pub only_if_writable: Option<bool>,
    /// Its inputs are not as that asks.
    pub is_unmet: bool,
    /// A flag made it, after all that the scripts describe.
    pub is_appended: bool,
    pub is_orphan: bool,
    pub is_overlay: bool,
    /// It is in an overlay, and not the first there.
    pub follows_overlay: bool,
    /// Where `.` goes after the last section of an overlay.
    pub overlay_end: Option<Expression<'a>>,
    pub region: Option<&'a [u8]>,
    pub load_region: Option<&'a [u8]>,
    pub segments: Vec<&'a [u8]>,
    pub fill: Option<Fill<'a>>,
    pub body: Vec<Statement<'a>>,
    pub position: Position<'a>,
}

impl Description<'_> {
    pub fn is_discard(&self) -> bool {
        self.name == b"/DISCARD/"
    }

    pub fn is_active(&self) -> bool {
        !self.is_discard() && !self.is_unmet
    }
}

/// An input section description.
#[derive(Default)]
pub struct Rule<'a> {
    pub output: OutputId,
    pub file: FilePattern<'a>,
    pub sort_files: bool,
    pub sections: Vec<SectionPattern<'a>>,
    pub required_flags: u64,
    pub forbidden_flags: u64,
    pub keep: bool,
    pub position: Position<'a>,
}

pub struct Region<'a> {
    pub name: &'a [u8],
    /// It takes a section that names no region and has one of these qualities, and none of those it refuses.
    pub admits: u8,
    pub refuses: u8,
    pub origin: Expression<'a>,
    pub length: Expression<'a>,
    pub position: Position<'a>,
}

/// An entry of `PHDRS`.
pub struct Segment<'a> {
    pub name: &'a [u8],
    pub kind: u32,
    pub has_headers: bool,
    pub load_address: Option<Expression<'a>>,
    pub flags: Option<Expression<'a>>,
    pub position: Position<'a>,
}

/// Statements that `INSERT` moves into another script.
pub struct Insertion<'a> {
    pub statements: Vec<Statement<'a>>,
    pub after: bool,
    pub anchor: &'a [u8],
    pub position: Position<'a>,
}

/// `NOCROSSREFS`, or `NOCROSSREFS_TO` the first section.
pub struct Barrier<'a> {
    pub sections: Vec<&'a [u8]>,
    pub only_to_first: bool,
}

impl<'a> Script<'a> {
    /// Every statement, inside output sections and between them, in the order in which they run.
    fn all_statements(&mut self) -> impl Iterator<Item = &mut Statement<'a>> {
        let mut bodies: Vec<_> = self.outputs.values_mut().map(|output| &mut output.body[..]).collect();
        self.statements.iter_mut().flat_map(move |statement| match statement {
            Statement::Output(id) => mem::take(&mut bodies[usize::from(*id)]),
            statement => slice::from_mut(statement),
        })
    }

    pub fn assignments(&mut self) -> impl Iterator<Item = &mut Assignment<'a>> {
        self.all_statements().filter_map(|statement| match statement {
            Statement::Assign(assignment) => Some(assignment),
            _ => None,
        })
    }

    /// The symbols that the layout and its checks depend on: all that the script reads, but for other symbols' values.
    pub fn reads(&mut self) -> Vec<Read<'a>> {
        let mut reads = Vec::new();
        for statement in self.all_statements() {
            if !matches!(statement, Statement::Assign(assignment) if assignment.name != b".") {
                statement.expression().into_iter().for_each(|value| value.collect_reads(&mut reads));
            }
        }
        let of_outputs = self.outputs.values().flat_map(|it| [&it.address, &it.load_address, &it.alignment]).flatten();
        let of_regions = self.regions.iter().flat_map(|region| [&region.origin, &region.length]);
        let of_segments = self.segments.iter().flat_map(|segment| [&segment.load_address, &segment.flags]).flatten();
        of_outputs.chain(of_regions).chain(of_segments).for_each(|expression| expression.collect_reads(&mut reads));
        reads
    }

    pub fn find_region(&self, name: &[u8]) -> Option<usize> {
        let name = self.aliases.iter().rfold(name, |name, &(alias, region)| if alias == name { region } else { name });
        self.regions.iter().position(|region| region.name == name)
    }

    /// Each output section with the index of its statement.
    pub fn outputs_in_order(&self) -> impl DoubleEndedIterator<Item = (usize, OutputId)> {
        self.statements.iter().enumerate().filter_map(|(index, statement)| match statement {
            Statement::Output(id) => Some((index, *id)),
            _ => None,
        })
    }

    pub fn position_of(&self, output: OutputId) -> Option<usize> {
        self.outputs_in_order().rfind(|&(_, id)| id == output).map(|(index, _)| index)
    }

    /// Where a section goes that is to follow the statement at `index`: after the symbols that mark that section's
    /// end, and before any move of `.` that prepares for a next one in memory. A first section follows the first move.
    pub fn position_after(&self, index: Option<usize>, is_in_memory: &dyn Fn(OutputId) -> bool) -> usize {
        let start = index.map_or(0, |index| index + 1);
        let Some((end, next)) = self.outputs_in_order().find(|&(at, _)| at >= start) else {
            return self.statements.len();
        };
        let moves_dot = |&at: &usize| matches!(self.statements[at], Statement::Assign(Assignment { name: b".", .. }));
        (start..end).filter(moves_dot).nth(usize::from(index.is_none())).filter(|_| is_in_memory(next)).unwrap_or(end)
    }
}
