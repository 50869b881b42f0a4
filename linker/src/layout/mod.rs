//! Giving everything an address.
//!
//! The script is run until its values stop changing, since it may read what it sets later. Then whatever depends on
//! addresses (stubs, relaxation, unwind tables, the size of the headers) is brought up to date, and if that changed
//! a size, the script is run again.

mod check;
mod evaluate;
mod regions;
mod run;
mod segments;

use crate::{
    frames::Frames,
    list,
    message::{Result, error, text},
    model::{Definition, Link, OutputId, SectionId},
    place::Spiller,
    script::Script,
    stubs::Stubs,
};
use alloc::vec::Vec;
use evaluate::Value;
pub use regions::Region;
use run::Runner;
pub use segments::Segment;

const MAX_ROUNDS: usize = 200;

/// The value that a script gave to a symbol.
#[derive(Clone, Copy)]
pub struct Assigned {
    pub address: u64,
    /// The section that the symbol table puts it in.
    pub home: Option<OutputId>,
    value: Value,
    /// The run of the script that last set it.
    run: u32,
}

pub struct Layout<'a> {
    pub regions: Vec<Region<'a>>,
    pub segments: Vec<Segment>,
    pub entry: u64,
    /// Where the contents of sections end in the file.
    pub contents_end: u64,
    /// Nothing was wrong, so sections can be copied to their places.
    pub is_sound: bool,
}

pub fn lay_out<'a>(
    link: &mut Link<'a>,
    script: &Script<'a>,
    spiller: &Spiller,
    frames: &mut Frames,
) -> Result<Layout<'a>> {
    segments::align_thread_data(link);
    let mut runner = Runner::new(link, script);
    runner.settle()?;
    while runner.link.options.spills() && spiller.update(runner.link, script, &runner.regions) {
        runner.settle()?;
    }
    // Frames are padded to their section's alignment, which is known only now.
    frames.share_headers(runner.link);
    if runner.link.options.is_partial() {
        return lay_out_object(runner);
    }
    let (mut editor, mut stubs) = (runner.link.backend.editor(runner.link)?, Stubs::default());
    for round in 0.. {
        if round == MAX_ROUNDS {
            return Err(error!("the layout does not settle in {MAX_ROUNDS} rounds"));
        }
        runner.settle()?;
        let link = &mut *runner.link;
        let count = segments::plan(link, script, &runner.regions)?.len();
        let header_size = segments::header_size(link, count);
        let headers_grew = header_size > runner.header_size;
        runner.header_size = runner.header_size.max(header_size);
        if !(headers_grew || sort_linked_sections(link) || editor.update(link, round) || stubs.update(link)) {
            break;
        }
    }
    editor.finish(runner.link);
    let mut segments = segments::plan(runner.link, script, &runner.regions)?;
    runner.apply_segment_settings(&mut segments);
    let Runner { link, mut regions, mut problems, .. } = runner;
    // An assignment in a section whose `ONLY_IF` is not met never runs.
    link.symbols
        .ids()
        .for_each(|id| link.symbols[id].is_scripted = link.symbols[id].is_scripted && link.assigned.contains_key(&id));
    check::addresses(link, script, &regions, &mut problems);
    regions.truncate(script.regions.len());
    link.messages.extend(problems.extract_if(.., |problem| !problem.is_error));
    let mut contents_end = 0;
    if problems.is_empty() {
        match segments::assign_file_offsets(link, &mut segments) {
            Ok(end) => contents_end = end,
            Err(problem) => problems.push(problem),
        }
    }
    if link.find_defined(b"__ehdr_start").is_some_and(|id| link.symbols[id].definition == Definition::Header)
        && !segments.iter().any(|it| it.has_headers)
    {
        problems
            .push(error!("`__ehdr_start` is used, but no segment has room for the headers below its first section"));
    }
    let is_sound = problems.is_empty();
    link.messages.append(&mut problems);
    Ok(Layout { regions, segments, entry: entry(link, script), contents_end, is_sound })
}

/// A partial link has no segments, and leaves all that depends on addresses to the final one.
fn lay_out_object<'a>(mut runner: Runner<'_, 'a>) -> Result<Layout<'a>> {
    runner.settle()?;
    if sort_linked_sections(runner.link) {
        runner.settle()?;
    }
    let Runner { link, mut problems, .. } = runner;
    let (contents_end, is_sound) = (segments::assign_file_offsets(link, &mut [])?, problems.is_empty());
    link.messages.append(&mut problems);
    Ok(Layout { regions: Vec::new(), segments: Vec::new(), entry: 0, contents_end, is_sound })
}

/// Orders the sections that describe others (`SHF_LINK_ORDER`) as those others lie. Says whether any moved.
fn sort_linked_sections(link: &mut Link) -> bool {
    let mut has_moved = false;
    for members in link.members.values_mut() {
        let key = |id: &SectionId| link.sections[*id].linked.map(|parent| link.sections[parent].address);
        let mut linked: Vec<_> = members.iter().copied().filter(|id| key(id).is_some()).collect();
        if !linked.is_sorted_by_key(key) {
            list::sort_by_key(&mut linked, key);
            members.iter_mut().filter(|id| key(id).is_some()).zip(linked).for_each(|(slot, id)| *slot = id);
            has_moved = true;
        }
    }
    has_moved
}

fn entry(link: &mut Link, script: &Script) -> u64 {
    let name = script.entry.unwrap_or(if link.find_defined(b"start").is_some() { b"start" } else { b"_start" });
    if let Some(symbol) = link.find_defined(name).filter(|&id| !link.is_discarded(id)) {
        return link.address(symbol);
    }
    let name = text(name);
    let number = name.strip_prefix("0x").map_or_else(|| name.parse(), |digits| u64::from_str_radix(digits, 16));
    number.unwrap_or_else(|_| {
        let start = link.find_output(b".text").map_or(0, |text| link.outputs[text].address);
        if script.entry.is_some() {
            link.messages.push(error!("the entry symbol `{name}` is not defined; using {start:#x}").warning());
        }
        start
    })
}
