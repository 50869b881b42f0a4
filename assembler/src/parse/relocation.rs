//! `.reloc`.

use alloc::string::String;

use lathe_isa::Target;
use object::elf;

use super::{Cursor, Directive, Parser};
use crate::program::{Anchored, Kind, Program};

pub const DIRECTIVES: &[Directive] = &[(".reloc", relocation)];

fn relocation(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    if !super::HAS_ALL_DIRECTIVES {
        return super::left_out();
    }
    let program = &mut *parser.program;
    let at = program.expression(cursor)?;
    cursor.expect(b',')?;
    let name = cursor.word();
    let kind = match &name.to_ascii_uppercase()[..] {
        b"BFD_RELOC_NONE" => Some(elf::RelocationType(0)),
        b"BFD_RELOC_8" => program.dialect.data_relocation(1),
        b"BFD_RELOC_16" => program.dialect.data_relocation(2),
        b"BFD_RELOC_32" => program.dialect.data_relocation(4),
        b"BFD_RELOC_64" => program.dialect.data_relocation(8),
        name => program.relocation_named(name),
    };
    let kind = kind.ok_or_else(|| cursor.unknown("relocation", name))?;
    let value = cursor.eat(b',').then(|| program.expression(cursor)).transpose()?;
    let (at, value) = (program.expressions.add(at), value.map(|value| program.expressions.add(value)));
    let anchored = program.details.anchored.add(Anchored::Relocation { at, kind, value });
    program.push(Kind::Anchored(anchored));
    Ok(())
}

impl Program<'_> {
    fn relocation_named(&self, name: &[u8]) -> Option<elf::RelocationType> {
        // Asking by machine number would link the names of every machine that ELF knows.
        let names = match self.target() {
            Target::CortexM55 => &elf::NAMES_R_ARM,
            Target::Power9 => &elf::NAMES_R_PPC64,
            Target::Ppc32 => &elf::NAMES_R_PPC,
            _ => &elf::NAMES_R_RISCV,
        };
        let is_named = |&kind: &elf::RelocationType| names.name(kind).is_some_and(|known| known.as_bytes() == name);
        (0..=u8::MAX.into()).map(elf::RelocationType).find(is_named)
    }
}
