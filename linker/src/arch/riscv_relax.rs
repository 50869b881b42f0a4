//! RISC-V relaxation: shorter calls, addresses from `gp`, `tp` or zero, and alignment padding.
//!
//! Each round chooses every site's form afresh from the addresses of the round before, and records only which bytes
//! would go, so a round takes near-linear time. When a round changes nothing, every choice is right at the final
//! addresses, and the code is rewritten once.

use super::Editor;
use crate::{
    elf::flag,
    message::{Result, error, text},
    model::{Cut, Link, Relocation, SectionId, Shape, SymbolId},
};
use alloc::vec::Vec;
use hashbrown::{HashMap, HashSet};
use lathe_isa::relocation::{Kind, riscv::*};

/// After this many rounds a site may only grow, so that choices which undo each other come to rest.
const FREE_ROUNDS: usize = 12;
const HAS_COMPRESSED: u32 = 1;
const ZERO: u32 = 0;
const RA: u32 = 1;
const SP: u32 = 2;
const GP: u32 = 3;
const TP: u32 = 4;
const NOP: [u8; 4] = [0x13, 0, 0, 0];
const C_NOP: [u8; 2] = [0x01, 0];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Original,
    /// A shorter instruction with its relocation's number.
    Short {
        instruction: u32,
        size: u8,
        kind: u8,
    },
    Deleted,
    /// A low part that counts from this register and needs no high part.
    Based(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Call,
    High,
    Low,
    Padding,
}

/// The instructions that may share a high part: it can go only if none of the low parts needs it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Absolute(SymbolId),
    Thread(SymbolId),
    /// By the place of the `auipc`.
    Relative(SectionId, u64),
}

struct Site {
    index: usize,
    role: Role,
    family: Family,
    /// What it refers to in the end.
    symbol: SymbolId,
    addend: i64,
    may_relax: bool,
    form: Form,
}

pub struct Relaxer {
    sections: Vec<(SectionId, Vec<Site>)>,
    global_pointer: Option<SymbolId>,
}

impl Site {
    fn original_size(&self) -> u64 {
        if self.role == Role::Call { 8 } else { 4 }
    }

    fn saving(&self, form: Form) -> u64 {
        match form {
            Form::Short { size, .. } => self.original_size() - u64::from(size),
            Form::Deleted => 4,
            Form::Original | Form::Based(_) => 0,
        }
    }
}

fn padding_alignment(padding: u64) -> u64 {
    (padding + 1).next_power_of_two()
}

impl Relaxer {
    pub fn new(link: &mut Link) -> Result<Self> {
        let mut sections = Vec::new();
        for id in link.sections.ids() {
            let section = &link.sections[id];
            let Some(output) = section.output.filter(|_| matches!(section.shape, Shape::Whole)) else { continue };
            let sites = find_sites(link, id)
                .ok_or_else(|| error!("damaged object: {} has overlapping relaxations", link.describe(id)))?;
            let paddings = sites.iter().filter(|site| site.role == Role::Padding);
            if let Some(alignment) = paddings.map(|site| padding_alignment(site.addend as u64)).max() {
                link.sections[id].alignment = link.sections[id].alignment.max(alignment);
                link.outputs[output].alignment = link.outputs[output].alignment.max(alignment);
            }
            sections.extend((!sites.is_empty()).then_some((id, sites)));
        }
        let global_pointer =
            link.find_defined(link.backend.abi().small_data_symbol).filter(|_| !link.options.no_relax_gp);
        Ok(Self { sections, global_pointer })
    }
}

fn find_sites(link: &Link, id: SectionId) -> Option<Vec<Site>> {
    let section = &link.sections[id];
    let (relocations, mut sites, mut end) = (&section.relocations, Vec::new(), 0);
    let relaxes = !link.options.no_relax && section.has(flag::CODE);
    for (index, relocation) in relocations.iter().enumerate() {
        let Relocation { offset, mut symbol, kind, mut addend } = *relocation;
        let is = |kinds: &[&Kind]| kinds.contains(&kind);
        let (role, family) = if kind == ALIGN {
            (Role::Padding, Family::Absolute(symbol))
        } else if !relaxes {
            continue;
        } else if is(&[CALL, CALL_PLT]) {
            (Role::Call, Family::Absolute(symbol))
        } else if is(&[HI20, LO12_I, LO12_S]) {
            (if kind == HI20 { Role::High } else { Role::Low }, Family::Absolute(symbol))
        } else if is(&[TPREL_HI20, TPREL_ADD, TPREL_LO12_I, TPREL_LO12_S]) {
            (if is(&[TPREL_HI20, TPREL_ADD]) { Role::High } else { Role::Low }, Family::Thread(symbol))
        } else if kind == PCREL_HI20 {
            (Role::High, Family::Relative(id, offset.into()))
        } else if is(&[PCREL_LO12_I, PCREL_LO12_S]) {
            let label = &link.symbols[symbol];
            let Some((home, high)) =
                label.section().and_then(|home| Some((home, link.sections[home].relocation_at(label.value)?)))
            else {
                continue;
            };
            if high.kind != PCREL_HI20 {
                continue;
            }
            (symbol, addend) = (high.symbol, high.addend.wrapping_add(addend));
            (Role::Low, Family::Relative(home, label.value))
        } else {
            continue;
        };
        let may_relax = relocations.get(index + 1).is_some_and(|next| next.kind == RELAX && next.offset == offset);
        let site = Site { index, role, family, symbol, addend, may_relax, form: Form::Original };
        let size = if role == Role::Padding { u32::try_from(addend).ok()?.into() } else { site.original_size() };
        if u64::from(offset) < end || u64::from(offset) + size > section.data.len() as u64 {
            return None;
        }
        end = u64::from(offset) + size;
        sites.push(site);
    }
    Some(sites)
}

/// The addresses that forms are chosen by.
struct Bases {
    global_pointer: Option<(SymbolId, u64)>,
    thread: u64,
}

impl Bases {
    /// The register from which a site's target is within twelve bits.
    fn register(&self, link: &Link, site: &Site) -> Option<u32> {
        let address = link.destination(site.symbol, site.addend);
        let near = |base: u64| site.may_relax && GPREL_I.fits(link.format.signed(address.wrapping_sub(base)));
        match site.family {
            Family::Thread(_) => near(self.thread).then_some(TP),
            // PC-relative code may run where it was not linked, so only an absent symbol counts from zero.
            Family::Relative(..) if near(0) && !link.symbols[site.symbol].is_defined() => Some(ZERO),
            Family::Absolute(_) if near(0) => Some(ZERO),
            _ => self.global_pointer.filter(|&(symbol, base)| symbol != site.symbol && near(base)).map(|_| GP),
        }
    }
}

fn shorter_form(link: &Link, id: SectionId, site: &Site) -> Option<Form> {
    let (section, format) = (&link.sections[id], link.format);
    let Relocation { offset, kind, .. } = section.relocations[site.index];
    let compresses = link.objects[section.object].flags & HAS_COMPRESSED != 0;
    let last = format.read_u32(&section.data, offset as usize + site.original_size() as usize - 4)?;
    let (register, address) = (last >> 7 & 31, link.destination(site.symbol, site.addend));
    let short = |instruction, size, kind: &Kind| Form::Short { instruction, size, kind: kind.number };
    if site.role == Role::High {
        let address = format.signed(address);
        let is_possible = kind == HI20 && compresses && ![ZERO, SP].contains(&register);
        return (is_possible && RVC_LUI.fits(address) && !GPREL_I.fits(address))
            .then(|| short(0x6001 | register << 7, 2, RVC_LUI));
    }
    let distance =
        Some(format.signed(address.wrapping_sub(link.address_in(id, offset.into())))).filter(|it| it % 2 == 0)?;
    match register {
        ZERO if compresses && RVC_JUMP.fits(distance) => Some(short(0xa001, 2, RVC_JUMP)),
        RA if compresses && RVC_JUMP.fits(distance) && !format.is_64() => Some(short(0x2001, 2, RVC_JUMP)),
        _ => JAL.fits(distance).then(|| short(0x6f | register << 7, 4, JAL)),
    }
}

impl Editor for Relaxer {
    fn update(&mut self, link: &mut Link, round: usize) -> bool {
        let global_pointer = self.global_pointer.map(|symbol| (symbol, link.address(symbol)));
        let bases = Bases { global_pointer, thread: link.thread_data().0 };
        // Whether every low part of a family can do without the high part. A high part with no low part stays.
        let mut is_free: HashMap<Family, bool> = HashMap::new();
        let mut pinned = HashSet::new();
        for site in self.sections.iter_mut().flat_map(|(_, sites)| sites) {
            if site.role == Role::Low {
                site.form = bases.register(link, site).map_or(Form::Original, Form::Based);
                *is_free.entry(site.family).or_insert(true) &= site.form != Form::Original;
            } else if site.role == Role::High && bases.register(link, site).is_none() {
                pinned.insert(site.family);
            }
        }
        let mut edits = Vec::new();
        for (id, sites) in &mut self.sections {
            let (section, mut cuts) = (&link.sections[*id], Vec::new());
            for site in sites {
                let offset = u64::from(section.relocations[site.index].offset);
                let (end, saving) = match site.role {
                    Role::Low => {
                        site.form = if pinned.contains(&site.family) { Form::Original } else { site.form };
                        continue;
                    }
                    Role::Padding => {
                        let padding = site.addend as u64;
                        let address = section.address.wrapping_add(offset - Cut::total(&cuts));
                        let needed = address.wrapping_neg() % padding_alignment(padding);
                        (offset + padding, padding.saturating_sub(needed))
                    }
                    Role::Call | Role::High => {
                        let can_go = site.role == Role::High
                            && is_free.get(&site.family) == Some(&true)
                            && !pinned.contains(&site.family);
                        let best = if can_go { Some(Form::Deleted) } else { shorter_form(link, *id, site) };
                        let is_allowed =
                            |form: &Form| round < FREE_ROUNDS || site.saving(*form) <= site.saving(site.form);
                        site.form = best.filter(|form| site.may_relax && is_allowed(form)).unwrap_or(Form::Original);
                        (offset + site.original_size(), site.saving(site.form))
                    }
                };
                if saving != 0 {
                    Cut::push(&mut cuts, end - saving, saving);
                }
            }
            let before = if let Shape::Cut(before) = &section.shape { before.as_slice() } else { &[] };
            edits.extend((before != cuts).then_some((*id, cuts)));
        }
        let has_changed = !edits.is_empty();
        for (id, cuts) in edits {
            let section = &mut link.sections[id];
            section.size = section.data.len() as u64 - Cut::total(&cuts);
            section.shape = Shape::Cut(cuts);
        }
        has_changed
    }

    fn finish(&mut self, link: &mut Link) {
        for (id, sites) in &self.sections {
            check_alignments(link, *id, sites);
            let section = &mut link.sections[*id];
            let cuts = if let Shape::Cut(cuts) = core::mem::take(&mut section.shape) { cuts } else { Vec::new() };
            for site in sites.iter().filter(|site| site.form != Form::Original || site.role == Role::Padding) {
                let relocation = &mut section.relocations[site.index];
                let offset = u64::from(relocation.offset);
                let code = &mut section.data.to_mut()[offset as usize..];
                match site.form {
                    Form::Short { instruction, size, kind } => {
                        link.format.store(&mut code[..size.into()], instruction.into());
                        relocation.kind = link.kinds[usize::from(kind)].unwrap_or(NONE);
                    }
                    Form::Based(register) => rebase(code, relocation, site, register),
                    Form::Deleted => {}
                    Form::Original => {
                        let kept = Cut::shift(&cuts, offset + site.addend as u64) - Cut::shift(&cuts, offset);
                        for nop in code[..kept as usize].chunks_mut(4) {
                            nop.copy_from_slice(if nop.len() == 2 { &C_NOP } else { &NOP[..nop.len()] });
                        }
                    }
                }
            }
            section.apply_cuts(cuts);
        }
    }
}

/// Padding only shrinks, so it falls short where `.option norvc` follows compressed code, or under `SUBALIGN`.
fn check_alignments(link: &mut Link, id: SectionId, sites: &[Site]) {
    for site in sites.iter().filter(|site| site.role == Role::Padding) {
        let (offset, padding) = (link.sections[id].relocations[site.index].offset, site.addend as u64);
        let (address, alignment) = (link.address_in(id, u64::from(offset) + padding), padding_alignment(padding));
        if !address.is_multiple_of(alignment) {
            let section = &link.sections[id];
            let error = error!(
                "the padding at {}+{offset:#x} cannot align {address:#x} to {alignment} bytes",
                text(section.name)
            );
            link.messages.push(error.in_file(link.objects[section.object].name()));
        }
    }
}

/// Makes a load, store or `addi` count from `register`.
fn rebase(code: &mut [u8], relocation: &mut Relocation, site: &Site, register: u32) {
    if let Some(word) = code.first_chunk_mut() {
        *word = (u32::from_le_bytes(*word) & !(31 << 15) | register << 15).to_le_bytes();
    }
    let [load, store] = match register {
        GP => [GPREL_I, GPREL_S],
        TP => [TPREL_LO12_I, TPREL_LO12_S],
        _ => [LO12_I, LO12_S],
    };
    let is_store = [LO12_S, PCREL_LO12_S, TPREL_LO12_S].contains(&relocation.kind);
    (relocation.kind, relocation.symbol, relocation.addend) =
        (if is_store { store } else { load }, site.symbol, site.addend);
}
