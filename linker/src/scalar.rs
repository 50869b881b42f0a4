//! Sends the functions that may run without the vector unit down their scalar paths.
//!
//! An optimized object lists each function's calls, and where each vector loop parts from its scalar one. Here those
//! lists are joined, and a branch is written at each such place in the functions that start-up code or a handler reaches.

use crate::{
    elf::flag,
    input::relocations,
    message::{Message, error, text},
    model::{Link, Relocation, Section, SectionId, Symbol},
};
use alloc::{string::String, vec::Vec};
use hashbrown::HashMap;
use lathe_facts::calls::{self, Call, Context, Function};
use lathe_isa::{
    Architecture,
    relocation::{Calculation, Origin},
};
use object::elf;

/// The most that an Arm vector table holds.
const TABLE_BYTES: u32 = 2048;

/// A section, and an offset in it as its object had it.
type Spot = (SectionId, u64);

/// A branch to write.
pub struct Switch {
    from: Spot,
    to: Spot,
}

#[derive(Default)]
struct Program {
    functions: Vec<Function>,
    starts: Vec<Spot>,
    callees: Vec<Vec<Option<Spot>>>,
    switches: Vec<Vec<Switch>>,
}

/// Chooses the branches, and gives a remark for each function that gets any.
pub fn choose(link: &mut Link, entry: u64) -> Vec<Message> {
    let mut program = Program::default();
    for (_, section) in link.sections.iter().filter(|(_, section)| section.name == calls::SECTION.as_bytes()) {
        program.read(link, section);
    }
    if program.switches.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    let is_arm = link.target.architecture() == Architecture::Arm;
    program.connect(link, entry, is_arm);
    let mut remarks = Vec::new();
    let contexts = calls::scalar_contexts(&program.functions, is_arm);
    for ((context, switches), &start) in contexts.into_iter().zip(program.switches).zip(&program.starts) {
        let cause = match context.filter(|_| !switches.is_empty()) {
            Some(Context::StartUp(entry)) => ("from", program.starts[entry], " before the vector unit is on"),
            Some(Context::Handler(handler)) => ("in the interrupt handler", program.starts[handler], ""),
            None => continue,
        };
        let [function, origin] = [start, cause.1].map(|spot| name(link, spot));
        let remark = error!("`{function}` runs its scalar loops, since it may run {} `{origin}`{}", cause.0, cause.2);
        remarks.push(remark.warning().in_file(link.objects[link.sections[start.0].object].name()));
        link.switches.extend(switches);
    }
    remarks
}

impl Program {
    /// Stops at what it cannot read.
    fn read(&mut self, link: &Link, section: &Section) -> Option<()> {
        let mut spots = HashMap::new();
        relocations::for_each(link, section, |it| _ = spots.insert(it.offset as usize, spot(link, &it))).ok()?;
        let mut words = (0..)
            .step_by(4)
            .map_while(|at| Some((link.format.read_u32(&section.data, at)?, spots.get(&at).copied().flatten())));
        loop {
            let (mut function, start) = (Function::from_header(words.next()?.0)?, words.next()?.1);
            let (calls, count) = (words.next()?.0, words.next()?.0);
            let (mut callees, mut switches) = (Vec::new(), Vec::new());
            for _ in 0..calls {
                callees.push(words.next()?.1);
                function.calls.push(Call::from_word(None, words.next()?.0));
            }
            for _ in 0..count {
                switches.extend(words.next()?.1.zip(words.next()?.1).map(|(from, to)| Switch { from, to }));
            }
            if let Some(start) = start.filter(|start| link.sections[start.0].is_live) {
                self.functions.push(function);
                self.starts.push(start);
                self.callees.push(callees);
                self.switches.push(switches);
            }
        }
    }

    /// Finds each call's callee, the entry point, and what vector tables hold.
    fn connect(&mut self, link: &Link, entry: u64, is_arm: bool) {
        let index: HashMap<Spot, usize> = self.starts.iter().copied().zip(0..).collect();
        for ((function, callees), &(section, offset)) in self.functions.iter_mut().zip(&self.callees).zip(&self.starts)
        {
            function.is_entry |= link.address_in(section, offset) == entry & !1;
            for (call, callee) in function.calls.iter_mut().zip(callees) {
                call.callee = callee.and_then(|callee| index.get(&callee).copied());
            }
        }
        let is_address = |it: &&Relocation| it.kind.calculation == Calculation::Address(Origin::Zero);
        for (_, section) in link.sections.iter().filter(|(_, section)| section.is_live && section.has(flag::ALLOC)) {
            let is_reset = |it: &Relocation| is_arm && it.offset == 4;
            let is_entry = |it: &Relocation| is_reset(it) && link.destination(it.symbol, it.addend) == entry;
            let is_standard = calls::is_table_section(section.name);
            let words =
                section.relocations.iter().take_while(|it| is_standard || it.offset < TABLE_BYTES && is_address(it));
            if is_standard || words.clone().take(2).any(is_entry) {
                for word in words.filter(is_address) {
                    let Some(&held) = spot(link, word).and_then(|spot| index.get(&spot)) else { continue };
                    let function = &mut self.functions[held];
                    *(if is_reset(word) { &mut function.is_entry } else { &mut function.is_handler }) = true;
                }
            }
        }
    }
}

/// Where a relocation points, without a Thumb bit.
fn spot(link: &Link, relocation: &Relocation) -> Option<Spot> {
    let symbol = &link.symbols[relocation.symbol];
    Some((symbol.section()?, symbol.value.wrapping_add_signed(relocation.addend) & !1))
}

fn name(link: &Link, (section, offset): Spot) -> String {
    let is_there = |it: &&Symbol| it.section() == Some(section) && it.value & !1 == offset;
    let named =
        link.symbols.iter().map(|(_, it)| it).filter(is_there).filter(|it| !matches!(it.name, [] | [b'.' | b'$', ..]));
    named.max_by_key(|it| it.binding).map_or_else(|| link.describe(section), |it| text(it.name).into())
}

/// Writes the branches that lie in a section, whose relocated contents are `bytes`.
pub fn write(link: &Link, id: SectionId, bytes: &mut [u8]) -> Result<(), Message> {
    // A jump with no distance, the relocation that fills it, and how far past it the distance starts.
    let (jump, relocation, bias) = match link.target.architecture() {
        Architecture::Arm => (0x9000_f000, elf::R_ARM_THM_JUMP24, 4),
        Architecture::RiscV => (0x6f, elf::R_RISCV_JAL, 0),
        _ => (0x4800_0000u32, elf::R_PPC_REL24, 0),
    };
    for Switch { from, to } in link.switches.iter().filter(|switch| switch.from.0 == id) {
        let [from, to] = [from, to].map(|&(section, offset)| link.address_in(section, offset));
        let distance = link.format.signed(to.wrapping_sub(from).wrapping_sub(bias));
        let kind = link.kinds[relocation.0 as usize].filter(|kind| kind.fits(distance));
        let code =
            bytes.get_mut(from.wrapping_sub(link.sections[id].address) as usize..).and_then(<[u8]>::first_chunk_mut);
        let (Some(kind), Some(code)) = (kind, code) else {
            return Err(error!("a scalar loop in {} cannot be reached from its vector version", link.describe(id)));
        };
        *code = if link.format.big_endian { jump.to_be_bytes() } else { jump.to_le_bytes() };
        kind.field.write(code, link.format.big_endian, distance);
    }
    Ok(())
}
