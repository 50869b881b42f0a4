//! The grammar of `SECTIONS`: output sections, overlays and input section descriptions.

use super::{
    Assignment, Barrier, Binary, Description, Expression, FilePattern, Fill, Glob, Parser, Query, Rule, SectionPattern,
    Sort, Statement,
    cursor::{in_pattern, in_section_name, in_symbol},
};
use crate::{
    elf::flag,
    message::{Result, error},
    model::OutputId,
};
use alloc::vec::Vec;
use object::elf::{self, SectionType};

const MAX_OVERLAY_SECTIONS: usize = 256;

const DATA: [(&str, usize); 5] = [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];

const SORTS: [(&str, Sort); 5] = [
    ("SORT", Sort::Name),
    ("SORT_BY_NAME", Sort::Name),
    ("SORT_BY_ALIGNMENT", Sort::Alignment),
    ("SORT_BY_INIT_PRIORITY", Sort::Priority),
    ("SORT_NONE", Sort::Never),
];

const SECTION_KINDS: [(&str, SectionType); 6] = [
    ("SHT_PROGBITS", elf::SHT_PROGBITS),
    ("SHT_NOBITS", elf::SHT_NOBITS),
    ("SHT_NOTE", elf::SHT_NOTE),
    ("SHT_INIT_ARRAY", elf::SHT_INIT_ARRAY),
    ("SHT_FINI_ARRAY", elf::SHT_FINI_ARRAY),
    ("SHT_PREINIT_ARRAY", elf::SHT_PREINIT_ARRAY),
];

const SECTION_FLAGS: [(&str, u64); 10] = [
    ("SHF_WRITE", flag::WRITE),
    ("SHF_ALLOC", flag::ALLOC),
    ("SHF_EXECINSTR", flag::CODE),
    ("SHF_MERGE", flag::MERGE),
    ("SHF_STRINGS", flag::STRINGS),
    ("SHF_LINK_ORDER", flag::LINK_ORDER),
    ("SHF_GROUP", flag::GROUP),
    ("SHF_TLS", flag::TLS),
    ("SHF_EXCLUDE", flag::EXCLUDE),
    ("SHF_ARM_PURECODE", flag::ARM_PURE_CODE),
];

impl<'a> Parser<'a, '_> {
    pub(super) fn section_command(&mut self) -> Result<()> {
        let statement = match self.simple_statement()? {
            Some(statement) => statement,
            None if self.cursor.eat_keyword("OVERLAY") => return self.overlay(),
            None => Statement::Output(self.output_section()?),
        };
        self.script.statements.push(statement);
        Ok(())
    }

    fn named_output(&mut self) -> Result<Description<'a>> {
        let position = self.cursor.position();
        let name = self.cursor.word(in_section_name, "a section name or an assignment")?;
        Ok(Description { name, position, ..Description::default() })
    }

    fn output_section(&mut self) -> Result<OutputId> {
        let mut output = self.named_output()?;
        if !self.output_type(&mut output)? && !self.cursor.sees(":") {
            output.address = Some(self.expression()?);
            self.output_type(&mut output)?;
        }
        self.cursor.expect(":")?;
        loop {
            if self.cursor.eat_call("AT") {
                output.load_address = Some(self.argument()?);
            } else if self.cursor.eat_call("ALIGN") {
                output.alignment = Some(self.argument()?);
            } else if self.cursor.eat_call("SUBALIGN") {
                output.input_alignment = Some(self.argument()?);
            } else if self.cursor.eat_keyword("ALIGN_WITH_INPUT") {
                output.align_with_input = true;
            } else if self.cursor.eat_keyword("ONLY_IF_RO") {
                output.only_if_writable = Some(false);
            } else if self.cursor.eat_keyword("ONLY_IF_RW") {
                output.only_if_writable = Some(true);
            } else if !self.cursor.eat_keyword("SPECIAL") {
                break;
            }
        }
        self.output_body(&mut output)?;
        if output.address.is_none() {
            output.region = output.region.or(output.load_region);
        }
        Ok(self.script.outputs.push(output))
    }

    /// `(NOLOAD)` or the like, if it comes next.
    fn output_type(&mut self, output: &mut Description<'a>) -> Result<bool> {
        let before = self.cursor;
        if !self.cursor.eat("(") {
            return Ok(false);
        }
        if self.cursor.eat_keyword("NOLOAD") {
            output.no_load = true;
        } else if ["INFO", "COPY", "DSECT", "OVERLAY"].iter().any(|kind| self.cursor.eat_keyword(kind)) {
            output.no_allocation = true;
        } else if self.cursor.eat_keyword("READONLY") {
            output.read_only = true;
            if self.cursor.eat("(") {
                self.explicit_type(output)?;
                self.cursor.expect(")")?;
            }
        } else if !self.explicit_type(output)? && !self.cursor.sees(")") {
            self.cursor = before;
            return Ok(false);
        }
        self.cursor.expect(")").map(|()| true)
    }

    fn explicit_type(&mut self, output: &mut Description<'a>) -> Result<bool> {
        if !self.cursor.eat_keyword("TYPE") {
            return Ok(false);
        }
        self.cursor.expect("=")?;
        let known = SECTION_KINDS.iter().find(|(name, _)| self.cursor.eat_keyword(name));
        output.kind = Some(known.map_or_else(|| self.type_number().map(SectionType), |&(_, kind)| Ok(kind))?);
        Ok(true)
    }

    fn output_body(&mut self, output: &mut Description<'a>) -> Result<()> {
        self.block(&mut |parser| parser.output_statement().map(|statement| output.body.extend(statement)))?;
        self.output_trailer(output)
    }

    /// `>region AT>region :segment =fill`.
    fn output_trailer(&mut self, output: &mut Description<'a>) -> Result<()> {
        loop {
            let mut ahead = self.cursor;
            if self.cursor.eat(">") {
                output.region = Some(self.cursor.word(in_section_name, "a region name")?);
            } else if ahead.eat_keyword("AT") && ahead.eat(">") {
                self.cursor = ahead;
                output.load_region = Some(self.cursor.word(in_section_name, "a region name")?);
            } else if self.cursor.eat(":") {
                output.segments.push(self.cursor.word(in_section_name, "a segment name")?);
            } else if self.cursor.eat("=") {
                output.fill = Some(self.fill()?);
            } else {
                return Ok(());
            }
        }
    }

    fn fill(&mut self) -> Result<Fill<'a>> {
        let (word, mut ahead) = (self.cursor.peek_word(in_symbol), self.cursor);
        ahead.advance(word.len());
        let sees_operator = ahead.rest().first().is_some_and(|byte| b"+-*/%&|^<>?".contains(byte));
        if let [b'0', b'x' | b'X', digits @ ..] = word
            && let Some(digits) = digits.iter().map(|&it| char::from(it).to_digit(16)).collect::<Option<Vec<u32>>>()
            && !digits.is_empty()
            && (!sees_operator || ahead.sees("/DISCARD/"))
        {
            self.cursor = ahead;
            let bytes = digits.rchunks(2).rev().map(|pair| pair.iter().fold(0, |sum, &digit| sum << 4 | digit as u8));
            return Ok(Fill::Bytes(bytes.collect()));
        }
        self.expression().map(Fill::Word)
    }

    /// Rewrites an overlay as sections with one address and consecutive load addresses.
    fn overlay(&mut self) -> Result<()> {
        let position = self.cursor.position();
        let mut address = if self.cursor.sees(":") { None } else { Some(self.expression()?) };
        self.cursor.expect(":")?;
        let is_guarded = self.cursor.eat_keyword("NOCROSSREFS");
        let mut load_address = if self.cursor.eat_call("AT") { Some(self.argument()?) } else { None };
        let input_alignment = if self.cursor.eat_call("SUBALIGN") { Some(self.argument()?) } else { None };
        let mut members = Vec::new();
        self.block(&mut |parser| {
            let mut output = parser.named_output()?;
            parser.output_body(&mut output)?;
            members.push(parser.script.outputs.push(output));
            Ok(())
        })?;
        if members.len() > MAX_OVERLAY_SECTIONS {
            return Err(position.locate(error!("an overlay is limited to {MAX_OVERLAY_SECTIONS} sections")));
        }
        let mut shared = Description::default();
        self.output_trailer(&mut shared)?;
        let mut end = Expression::Number(0);
        for &id in &members {
            let output = &mut self.script.outputs[id];
            let name = output.name;
            let query = |query| Expression::Query(query, name);
            let past = |start| Expression::binary(Binary::Add, query(start), query(Query::Size));
            end = Expression::binary(Binary::Max, end, past(Query::Address));
            output.is_overlay = true;
            output.address = address.replace(query(Query::Address));
            output.follows_overlay = id != members[0];
            output.load_address = load_address.take();
            output.input_alignment.clone_from(&input_alignment);
            (output.region, output.load_region) = (shared.region.or(shared.load_region), shared.load_region);
            output.fill = output.fill.take().or_else(|| shared.fill.clone());
            if output.segments.is_empty() {
                output.segments.clone_from(&shared.segments);
            }
            self.script.statements.push(Statement::Output(id));
            for (prefix, value) in
                [("__load_start_", query(Query::LoadAddress)), ("__load_stop_", past(Query::LoadAddress))]
            {
                let letters = name.iter().copied().filter(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
                let name = self.finder.arena.alloc_extend(prefix.bytes().chain(letters));
                let assignment = Assignment {
                    name,
                    value,
                    is_dormant: true,
                    is_provided: true,
                    is_hidden: false,
                    script: self.script.count,
                    position,
                };
                self.script.statements.push(Statement::Assign(assignment));
            }
        }
        if let Some(&last) = members.last() {
            self.script.outputs[last].overlay_end = Some(end);
        }
        if is_guarded {
            let sections = members.iter().map(|&id| self.script.outputs[id].name).collect();
            self.script.barriers.push(Barrier { sections, only_to_first: false });
        }
        Ok(())
    }

    fn output_statement(&mut self) -> Result<Option<Statement<'a>>> {
        let position = self.cursor.position();
        if let Some(statement) = self.simple_statement()? {
            return Ok(Some(statement));
        }
        if let Some(&(_, size)) = DATA.iter().find(|(name, _)| self.cursor.eat_call(name)) {
            return Ok(Some(Statement::Data { size, value: self.argument()?, position }));
        }
        if self.cursor.eat_call("FILL") {
            let fill = self.fill()?;
            return self.cursor.expect(")").map(|()| Some(Statement::Fill(fill)));
        }
        if self.cursor.eat_keyword("ASCIZ") {
            return Ok(Some(Statement::Text([self.cursor.word(in_symbol, "a string")?, b"\0"].concat())));
        }
        // These serve object formats other than ELF.
        if self.cursor.eat_keyword("CONSTRUCTORS") || self.cursor.eat_keyword("CREATE_OBJECT_SYMBOLS") {
            return Ok(None);
        }
        let mut ahead = self.cursor;
        if ahead.eat_call("SORT") && ahead.eat_keyword("CONSTRUCTORS") && ahead.eat(")") {
            self.cursor = ahead;
            return Ok(None);
        }
        let keep = self.cursor.eat_call("KEEP");
        let rule = Rule { keep, position, output: self.script.outputs.next_id(), ..self.rule()? };
        if keep {
            self.cursor.expect(")")?;
        }
        Ok(Some(Statement::Inputs(self.script.rules.push(rule))))
    }

    fn rule(&mut self) -> Result<Rule<'a>> {
        let mut rule = Rule::default();
        if self.cursor.eat_call("INPUT_SECTION_FLAGS") {
            self.flag_filter(&mut rule)?;
        }
        let sort = self.sort();
        let excluded = self.exclusions()?;
        rule.file = FilePattern::new(self.cursor.word(in_pattern, "a file pattern or an assignment")?);
        rule.sort_files = sort == Some(Sort::Name);
        if sort.is_some() {
            self.cursor.expect(")")?;
        }
        if self.cursor.eat("(") {
            self.items(Some(")"), &mut |parser| parser.section_pattern().map(|pattern| rule.sections.push(pattern)))?;
        } else {
            rule.sections.push(SectionPattern { name: Glob::new(b"*"), excluded: Vec::new(), sorts: [None; 2] });
        }
        rule.sections.iter_mut().for_each(|pattern| pattern.excluded.extend(&excluded));
        Ok(rule)
    }

    fn flag_filter(&mut self, rule: &mut Rule<'a>) -> Result<()> {
        loop {
            let flags = if self.cursor.eat("!") { &mut rule.forbidden_flags } else { &mut rule.required_flags };
            let known = SECTION_FLAGS.iter().find(|(name, _)| self.cursor.eat_keyword(name));
            *flags |= known.ok_or_else(|| self.cursor.expected("a section flag"))?.1;
            if !self.cursor.eat("&") {
                return self.cursor.expect(")");
            }
        }
    }

    fn sort(&mut self) -> Option<Sort> {
        SORTS.iter().find(|(name, _)| self.cursor.eat_call(name)).map(|&(_, sort)| sort)
    }

    fn exclusions(&mut self) -> Result<Vec<FilePattern<'a>>> {
        let mut files = Vec::new();
        if self.cursor.eat_call("EXCLUDE_FILE") {
            while !self.cursor.eat(")") {
                files.push(FilePattern::new(self.cursor.word(in_pattern, "a file pattern")?));
            }
        }
        Ok(files)
    }

    fn section_pattern(&mut self) -> Result<SectionPattern<'a>> {
        let mut excluded = self.exclusions()?;
        let sorts = [self.sort(), self.sort()];
        excluded.extend(self.exclusions()?);
        let name = Glob::new(self.cursor.word(in_pattern, "a section pattern")?);
        sorts.iter().flatten().try_for_each(|_| self.cursor.expect(")"))?;
        Ok(SectionPattern { name, excluded, sorts })
    }
}
