//! Applying relocations, as their rows in the architecture's table say.

use crate::{
    explain::{Fault, Problem},
    input::relocations,
    message::Result,
    model::{Link, Relocation, Section, SectionId},
    tables::got_key,
};
use alloc::vec::Vec;
use lathe_isa::relocation::{Calculation, Origin};
use object::elf;

pub struct Relocator<'l, 'a> {
    link: &'l Link<'a>,
    table: u64,
    small_data: u64,
    thread: u64,
    thread_block: u64,
}

/// What stands for the address of something that is left out. In these lists a pair of zeros would be the end.
pub fn tombstone(section: &Section) -> i64 {
    i64::from(matches!(section.name, b".debug_ranges" | b".debug_loc"))
}

impl<'l, 'a> Relocator<'l, 'a> {
    pub fn new(link: &'l Link<'a>) -> Self {
        let (abi, (thread_data, alignment)) = (link.backend.abi(), link.thread_data());
        let address = |name| link.find(name).map_or(0, |id| link.address(id));
        Self {
            link,
            table: address(abi.got_symbol),
            small_data: address(abi.small_data_symbol),
            thread: thread_data.wrapping_add_signed((abi.thread_pointer)(alignment)),
            thread_block: thread_data.wrapping_add(abi.thread_block),
        }
    }

    /// Relocates `bytes`, which are a copy of the section.
    pub fn apply_all(&self, id: SectionId, bytes: &mut [u8], faults: &mut Vec<Fault>) -> Result<()> {
        let (link, section) = (self.link, &self.link.sections[id]);
        let (tombstone, wants_definitions) = (tombstone(section), section.is_debug() && !link.options.allow_undefined);
        let mut apply = |relocation: Relocation| {
            let code = &mut bytes[relocation.offset as usize..];
            if link.is_discarded(relocation.symbol) {
                relocation.kind.field.write(code, link.format.big_endian, tombstone);
                return;
            }
            let result = self.apply(section, &relocation, code);
            if result.is_ok() && !wants_definitions {
                return;
            }
            let problem = match link.symbols[relocation.symbol].is_needed() {
                // Those of other sections have been reported.
                true => wants_definitions.then_some(Problem::Undefined),
                false => result.err(),
            };
            faults.extend(problem.map(|problem| Fault { section: id, relocation, problem }));
        };
        section.relocations.iter().copied().for_each(&mut apply);
        relocations::for_each(link, section, apply)
            .map_err(|error| error.in_file(link.objects[section.object].name()))?;
        crate::scalar::write(link, id, bytes)
    }

    #[inline]
    fn origin(&self, origin: Origin, place: u64) -> u64 {
        match origin {
            Origin::Zero => 0,
            Origin::Place => place,
            Origin::PlaceWord => place & !3,
            Origin::Table => self.table,
            Origin::SmallData => self.small_data,
            Origin::Thread => self.thread,
            Origin::ThreadBlock => self.thread_block,
        }
    }

    /// The value of a relocation that depends on addresses alone.
    #[inline]
    fn value(&self, section: &Section, relocation: &Relocation) -> Option<u64> {
        let link = self.link;
        let (address, origin) = match relocation.kind.calculation {
            Calculation::Address(origin) if link.symbols[relocation.symbol].kind == elf::STT_FUNC => {
                (link.backend.function_address(link, relocation), origin)
            }
            Calculation::Address(origin) => (link.destination(relocation.symbol, relocation.addend), origin),
            Calculation::Got(entry, origin) => {
                let (key, addend) = got_key(link, entry, relocation);
                let entry = link.address_in(link.got?, (*link.got_entries.get(&key)?).into());
                (entry.wrapping_add_signed(addend), origin)
            }
            Calculation::GotBase(origin) => (self.table.wrapping_add_signed(relocation.addend), origin),
            Calculation::Module => (1, Origin::Zero),
            _ => return None,
        };
        Some(address.wrapping_sub(self.origin(origin, section.address + u64::from(relocation.offset))))
    }

    /// The address itself, if the distance to it is too great and it is not: an absent weak symbol, seen from afar.
    fn absolute_instead(&self, relocation: &Relocation, value: u64) -> Option<u64> {
        let fits = |value| relocation.kind.fits(self.link.format.signed(value));
        if fits(value)
            || !self.link.format.is_64()
            || relocation.kind.calculation != Calculation::Address(Origin::Place)
        {
            return None;
        }
        Some(self.link.destination(relocation.symbol, relocation.addend)).filter(|&address| fits(address))
    }

    fn paired_low(&self, relocation: &Relocation) -> Option<u64> {
        let section = &self.link.sections[self.link.symbols[relocation.symbol].section()?];
        let high = section.relocation_at(self.link.address(relocation.symbol).wrapping_sub(section.address))?;
        let value = self.value(section, high)?;
        Some(self.absolute_instead(high, value).unwrap_or(value).wrapping_add_signed(relocation.addend))
    }

    /// Puts the register of the symbol's small-data area in the instruction, and gives the area's base.
    fn choose_area(&self, relocation: &Relocation, code: &mut [u8]) -> Option<u64> {
        let link = self.link;
        let (register, base) = match link.output_of(relocation.symbol).map(|id| link.outputs[id].name) {
            Some(b".sdata" | b".sbss") => (13, self.small_data),
            Some(b".sdata2" | b".sbss2") => (2, link.address(link.find(b"_SDA2_BASE_")?)),
            Some(b".PPC.EMB.sdata0" | b".PPC.EMB.sbss0") | None => (0, 0),
            Some(_) => return None,
        };
        code[1] = code[1] & !31 | register;
        Some(base)
    }

    #[inline]
    fn apply(&self, section: &Section, relocation: &Relocation, code: &mut [u8]) -> core::result::Result<(), Problem> {
        let (link, kind, format) = (self.link, relocation.kind, self.link.format);
        let destination = || link.destination(relocation.symbol, relocation.addend);
        let value = match kind.calculation {
            Calculation::Marker => return Ok(()),
            Calculation::Address(Origin::Place)
                if !link.symbols[relocation.symbol].is_defined() && link.backend.do_without(kind, code) =>
            {
                return Ok(());
            }
            Calculation::Add => (kind.field.read(code, format.big_endian) as u64).wrapping_add(destination()),
            Calculation::Subtract => (kind.field.read(code, format.big_endian) as u64).wrapping_sub(destination()),
            Calculation::Branch => match link.backend.prepare_branch(link, relocation, code) {
                Some(destination) => destination.wrapping_sub(section.address + u64::from(relocation.offset)),
                None => return Ok(()),
            },
            Calculation::PairedLow => self.paired_low(relocation).ok_or(Problem::Unpaired)?,
            Calculation::AnySmallData => {
                destination().wrapping_sub(self.choose_area(relocation, code).ok_or(Problem::NotSmall)?)
            }
            _ => self.value(section, relocation).ok_or(Problem::Unpaired)?,
        };
        let mut signed = format.signed(value);
        // With 32-bit addresses, a 32-bit field reaches everything by wrapping.
        if !kind.fits(signed) && (format.is_64() || !kind.fits(i32::MIN.into())) {
            let absolute = self.absolute_instead(relocation, value).filter(|_| link.backend.make_absolute(kind, code));
            signed = format.signed(absolute.ok_or(Problem::OutOfRange(signed))?);
        }
        if signed & i64::from(kind.field.multiple - 1) != 0 {
            return Err(Problem::Misaligned(signed));
        }
        kind.field.write(code, format.big_endian, signed);
        Ok(())
    }
}
