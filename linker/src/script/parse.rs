//! The commands of a script, outside `SECTIONS`.

use super::{
    Assignment, Barrier, Binary, Expression, Insertion, Position, Region, Script, Segment, Statement,
    cursor::{Cursor, in_pattern, in_section_name, in_symbol},
};
use crate::{
    Input,
    input::Finder,
    message::{Result, error, text},
    model::quality,
};
use alloc::{string::String, vec::Vec};
use core::mem;
use object::elf;

const MAX_INCLUDE_DEPTH: usize = 16;
const MAX_INCLUDES: usize = 4096;

const SEGMENT_KINDS: [(&str, elf::ProgramType); 11] = [
    ("PT_NULL", elf::PT_NULL),
    ("PT_LOAD", elf::PT_LOAD),
    ("PT_DYNAMIC", elf::PT_DYNAMIC),
    ("PT_INTERP", elf::PT_INTERP),
    ("PT_NOTE", elf::PT_NOTE),
    ("PT_SHLIB", elf::PT_SHLIB),
    ("PT_PHDR", elf::PT_PHDR),
    ("PT_TLS", elf::PT_TLS),
    ("PT_GNU_EH_FRAME", elf::PT_GNU_EH_FRAME),
    ("PT_GNU_STACK", elf::PT_GNU_STACK),
    ("PT_GNU_RELRO", elf::PT_GNU_RELRO),
];

const COMPOUND_ASSIGNMENTS: [(&str, Binary); 9] = [
    ("+=", Binary::Add),
    ("-=", Binary::Subtract),
    ("*=", Binary::Multiply),
    ("/=", Binary::Divide),
    ("<<=", Binary::ShiftLeft),
    (">>=", Binary::ShiftRight),
    ("&=", Binary::And),
    ("|=", Binary::Or),
    ("^=", Binary::Xor),
];

/// Adds what one script says to the link's description.
pub struct Parser<'a, 's> {
    pub(super) cursor: Cursor<'a>,
    pub(super) script: &'s mut Script<'a>,
    pub(super) finder: Finder<'a>,
    /// The first statement that an `INSERT` would take.
    first_statement: usize,
    include_depth: usize,
    includes: usize,
}

impl<'a, 's> Parser<'a, 's> {
    pub fn new(script: &'s mut Script<'a>, finder: Finder<'a>, file: &'a str, source: &'a [u8]) -> Self {
        let first_statement = script.statements.len();
        script.count += 1;
        Self { cursor: Cursor::new(file, source), script, finder, first_statement, include_depth: 0, includes: 0 }
    }

    /// Reads a whole script.
    pub fn script(mut self) -> Result<()> {
        self.items(None, &mut Self::command)
    }

    /// Reads the argument of `--defsym`.
    pub fn definition(mut self) -> Result<()> {
        let assignment = self.assignment()?.ok_or_else(|| self.cursor.expected("`name=expression`"))?;
        self.script.statements.push(Statement::Assign(assignment));
        if self.cursor.rest().is_empty() { Ok(()) } else { Err(self.cursor.expected("an operator")) }
    }

    /// Calls `item` until `closer`, or else the end of the file, reading through each `INCLUDE`.
    pub(super) fn items(&mut self, closer: Option<&str>, item: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            match closer {
                Some(closer) if self.cursor.sees(closer) || self.cursor.rest().is_empty() => {
                    return self.cursor.expect(closer);
                }
                None if self.cursor.rest().is_empty() => return Ok(()),
                _ if self.cursor.eat(";") || self.cursor.eat(",") => {}
                _ if self.cursor.eat_call("ENTRY") => self.script.entry = Some(self.arguments::<1>()?[0]),
                _ if self.cursor.eat_keyword("INCLUDE") => self.include(item)?,
                _ => item(self)?,
            }
        }
    }

    fn include(&mut self, item: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let position = self.cursor.position();
        let name = self.path()?;
        self.includes += 1;
        if self.include_depth == MAX_INCLUDE_DEPTH || self.includes > MAX_INCLUDES {
            let limit = error!("INCLUDE is limited to {MAX_INCLUDE_DEPTH} levels and {MAX_INCLUDES} files");
            return Err(position.locate(limit));
        }
        let (file, source) = self.finder.search(&name, self.script).map_err(|error| position.locate(error))?;
        let outer = mem::replace(&mut self.cursor, Cursor::new(file, source));
        self.include_depth += 1;
        self.items(None, item)?;
        self.include_depth -= 1;
        self.cursor = outer;
        Ok(())
    }

    fn path(&mut self) -> Result<String> {
        Ok(text(self.cursor.word(in_pattern, "a file name")?).into())
    }

    /// Names up to `)`.
    fn names(&mut self) -> Result<Vec<&'a [u8]>> {
        let mut names = Vec::new();
        self.items(Some(")"), &mut |parser| parser.cursor.word(in_pattern, "a name").map(|name| names.push(name)))?;
        Ok(names)
    }

    /// Exactly `COUNT` names, and `)`.
    fn arguments<const COUNT: usize>(&mut self) -> Result<[&'a [u8]; COUNT]> {
        let position = self.cursor.position();
        self.names()?.try_into().map_err(|_| position.locate(error!("this command takes {COUNT} argument(s)")))
    }

    fn command(&mut self) -> Result<()> {
        if let Some(statement) = self.simple_statement()? {
            self.script.statements.push(statement);
            return Ok(());
        }
        let position = self.cursor.position();
        match self.cursor.word(in_symbol, "a command")? {
            b"SECTIONS" => self.block(&mut Self::section_command),
            b"MEMORY" => self.block(&mut Self::region),
            b"PHDRS" => self.block(&mut Self::segment),
            b"INSERT" => {
                let after = self.cursor.eat_keyword("AFTER");
                if !after && !self.cursor.eat_keyword("BEFORE") {
                    return Err(self.cursor.expected("AFTER or BEFORE"));
                }
                let anchor = self.cursor.word(in_section_name, "a section name")?;
                let statements = self.script.statements.split_off(self.first_statement);
                self.script.insertions.push(Insertion { statements, after, anchor, position });
                Ok(())
            }
            name @ (b"FORCE_COMMON_ALLOCATION" | b"FORCE_GROUP_ALLOCATION") => {
                self.script.defines_commons |= name.starts_with(b"FORCE_COMMON");
                self.script.dissolves_groups |= name.starts_with(b"FORCE_GROUP");
                Ok(())
            }
            b"VERSION" => Err(position.locate(error!("VERSION is for dynamic linking, which Lathe does not do"))),
            name if self.cursor.eat("(") && self.command_with_arguments(name)? => Ok(()),
            name => Err(position.locate(error!("unknown script command `{}`", text(&name[..name.len().min(60)])))),
        }
    }

    fn command_with_arguments(&mut self, name: &[u8]) -> Result<bool> {
        match name {
            b"INPUT" => self.input_files(true)?,
            b"GROUP" => {
                self.script.inputs.push(Input::StartGroup);
                self.input_files(true)?;
                self.script.inputs.push(Input::EndGroup);
            }
            b"STARTUP" => self.script.startup = Some(text(self.arguments::<1>()?[0]).into()),
            b"SEARCH_DIR" => {
                let [directory] = self.arguments()?;
                self.script.search_paths.push(text(directory).into());
            }
            b"EXTERN" => {
                let names = self.names()?;
                self.script.externs.extend(names);
            }
            b"REGION_ALIAS" => {
                let position = self.cursor.position();
                let [alias, region] = self.arguments()?;
                self.check_new_region(alias, position)?;
                self.script.aliases.push((alias, region));
            }
            b"NOCROSSREFS" | b"NOCROSSREFS_TO" => {
                let sections = self.names()?;
                self.script.barriers.push(Barrier { sections, only_to_first: name.ends_with(b"TO") });
            }
            b"LD_FEATURE" => self.script.plain_numbers |= self.arguments::<1>()?[0] == b"SANE_EXPR",
            b"OUTPUT_FORMAT" | b"OUTPUT_ARCH" | b"TARGET" => {
                let (position, names) = (self.cursor.position(), self.names()?);
                match (name, &names[..]) {
                    (b"TARGET", [b"binary"]) => self.script.inputs.push(Input::Raw(true)),
                    (b"TARGET", _) => self.script.inputs.push(Input::Raw(false)),
                    // `-EB` and `-EL` choose among three formats, and a target has one byte order.
                    (_, [_, big, little]) if big != little => {}
                    _ => self.script.formats.extend(names.first().map(|&format| (format, position))),
                }
                let is_foreign = |it: &&&[u8]| !it.starts_with(b"elf") && (name, **it) != (b"TARGET", b"binary");
                if let Some(format) = names.iter().find(is_foreign).filter(|_| name != b"OUTPUT_ARCH") {
                    return Err(position.locate(error!("the format `{}` is not supported, only ELF", text(format))));
                }
            }
            b"OUTPUT" => self.script.output_name = Some(text(self.arguments::<1>()?[0]).into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn input_files(&mut self, may_nest: bool) -> Result<()> {
        self.items(Some(")"), &mut |parser| {
            if may_nest && parser.cursor.eat_call("AS_NEEDED") {
                return parser.input_files(false);
            }
            let input =
                if parser.cursor.eat("-l") { Input::Library(parser.path()?) } else { Input::File(parser.path()?) };
            parser.script.inputs.push(input);
            Ok(())
        })
    }

    pub(super) fn block(&mut self, item: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.cursor.expect("{")?;
        self.items(Some("}"), item)
    }

    /// An assignment or `ASSERT`, which may stand almost anywhere.
    pub(super) fn simple_statement(&mut self) -> Result<Option<Statement<'a>>> {
        let (position, mut ahead) = (self.cursor.position(), self.cursor);
        if ahead.eat_call("ASSERT") {
            return Ok(Some(Statement::Check(self.operand(0)?, position)));
        }
        for (wrapper, is_dormant, is_hidden) in
            [("PROVIDE", true, false), ("PROVIDE_HIDDEN", true, true), ("HIDDEN", false, true)]
        {
            if self.cursor.eat_call(wrapper) {
                let assignment = self.assignment()?.ok_or_else(|| self.cursor.expected("an assignment"))?;
                self.cursor.expect(")")?;
                return Ok(Some(Statement::Assign(Assignment {
                    is_dormant,
                    is_provided: is_dormant,
                    is_hidden,
                    ..assignment
                })));
            }
        }
        let Some(assignment) = self.assignment()? else { return Ok(None) };
        if !self.cursor.eat(",") {
            self.cursor.expect(";")?;
        }
        Ok(Some(Statement::Assign(assignment)))
    }

    fn assignment(&mut self) -> Result<Option<Assignment<'a>>> {
        let (position, mut ahead) = (self.cursor.position(), self.cursor);
        // `//` starts no comment, so `//size = 1;` sets a symbol with slashes in its name.
        let belongs: fn(u8) -> bool = if ahead.sees("/") { |byte| byte == b'/' || in_symbol(byte) } else { in_symbol };
        let Some(name) = ahead.try_word(belongs) else { return Ok(None) };
        let compound = COMPOUND_ASSIGNMENTS.iter().find(|(spelling, _)| ahead.eat(spelling));
        if compound.is_none() && !ahead.eat("=") {
            return Ok(None);
        }
        self.cursor = ahead;
        let mut value = self.expression()?;
        if let Some(&(_, operator)) = compound {
            let old = if name == b"." { Expression::Dot } else { Expression::Symbol(name) };
            value = Expression::binary(operator, old, value);
        }
        let script = self.script.count;
        Ok(Some(Assignment { name, value, is_dormant: false, is_provided: false, is_hidden: false, script, position }))
    }

    fn check_new_region(&self, name: &[u8], position: Position) -> Result<()> {
        let twice = || position.locate(error!("region `{}` is declared twice", text(name)));
        self.script.find_region(name).map_or(Ok(()), |_| Err(twice()))
    }

    fn region(&mut self) -> Result<()> {
        let position = self.cursor.position();
        let name = self.cursor.word(in_section_name, "a region name")?;
        let [mut admits, mut refuses] = if self.cursor.eat("(") { self.region_attributes()? } else { [0; 2] };
        self.cursor.expect(":")?;
        let origin = self.region_property(["ORIGIN", "org", "o"])?;
        self.cursor.eat(",");
        let length = self.region_property(["LENGTH", "len", "l"])?;
        let earlier = self.script.find_region(name);
        if let Some(earlier) = earlier.map(|index| &self.script.regions[index]) {
            (admits, refuses) = (admits | earlier.admits, refuses | earlier.refuses);
            let twice = error!("region `{}` is declared twice; this declaration holds", text(name));
            self.script.warnings.push(position.locate(twice.warning()));
        }
        let region = Region { name, admits, refuses, origin, length, position };
        match earlier {
            Some(index) => self.script.regions[index] = Region { name: self.script.regions[index].name, ..region },
            None => self.script.regions.push(region),
        }
        Ok(())
    }

    /// Letters such as `rx!w` and their `)`, as the qualities that are admitted and those that are refused.
    fn region_attributes(&mut self) -> Result<[u8; 2]> {
        let (mut sets, mut is_negated) = ([0; 2], false);
        while !self.cursor.eat(")") {
            match self.cursor.rest().first().map(u8::to_ascii_lowercase) {
                Some(b'!') => is_negated = !is_negated,
                letter => {
                    sets[usize::from(is_negated)] |= match letter {
                        Some(b'r') => quality::READ_ONLY,
                        Some(b'w') => quality::DATA,
                        Some(b'x') => quality::CODE,
                        Some(b'a') => quality::ALLOCATED,
                        Some(b'i' | b'l') => quality::LOADED,
                        _ => return Err(self.cursor.expected("`)` or an attribute of `rwxail!`")),
                    }
                }
            }
            self.cursor.advance(1);
        }
        Ok(sets)
    }

    fn region_property(&mut self, spellings: [&str; 3]) -> Result<Expression<'a>> {
        if !spellings.iter().any(|spelling| self.cursor.eat_keyword(spelling)) {
            return Err(self.cursor.expected(spellings[0]));
        }
        self.cursor.expect("=")?;
        self.expression()
    }

    pub(super) fn type_number(&mut self) -> Result<u32> {
        let before = self.cursor;
        match self.operand(0)? {
            Expression::Number(kind) => Ok(kind as u32),
            _ => Err(before.expected("a type")),
        }
    }

    fn segment(&mut self) -> Result<()> {
        let position = self.cursor.position();
        let name = self.cursor.word(in_section_name, "a segment name")?;
        let known = SEGMENT_KINDS.iter().find(|(name, _)| self.cursor.eat_keyword(name));
        let kind = known.map_or_else(|| self.type_number(), |(_, kind)| Ok(kind.0))?;
        let mut segment = Segment { name, kind, has_headers: false, load_address: None, flags: None, position };
        loop {
            if self.cursor.eat_keyword("FILEHDR") || self.cursor.eat_keyword("PHDRS") {
                segment.has_headers = true;
            } else if self.cursor.eat_call("AT") {
                segment.load_address = Some(self.argument()?);
            } else if self.cursor.eat_call("FLAGS") {
                segment.flags = Some(self.argument()?);
            } else {
                self.script.segments.push(segment);
                return self.cursor.expect(";");
            }
        }
    }
}
