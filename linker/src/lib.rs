//! Static linking of ELF objects and archives under a GNU linker script.
//!
//! `run_phases` lists the phases. They share one `Link`, in which whatever the linker makes itself (tables, stubs,
//! merged strings) is an ordinary section with ordinary relocations.
//!
//! This crate is internal to Lathe and may change in any release. Programs use `lathe-driver`.

#![no_std]
#![forbid(unsafe_code)]
#![cfg_attr(not(all(feature = "arm", feature = "riscv", feature = "power")), allow(unused))]

extern crate alloc;

mod arch;
mod attributes;
mod collect;
mod elf;
mod explain;
mod frames;
mod input;
mod layout;
mod list;
mod merge;
mod message;
mod model;
mod options;
mod place;
mod provided;
mod report;
mod scalar;
mod script;
mod stubs;
mod table_order;
mod tables;
mod write;

use alloc::{string::String, vec::Vec};
pub use message::Message;
use options::HAS_ALL_FLAGS;
pub use options::{BuildId, Files, Input, LtoRequest, Options, Orphans, SortCommon, Strip};
pub use script::builtin::script as builtin_script;

/// What a link made.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The executable, unless there was an error.
    pub image: Option<Vec<u8>>,
    /// The link map, if it was asked for and the layout got far enough.
    pub map: Option<String>,
    /// How full each memory region is, likewise.
    pub memory_usage: Option<String>,
    /// The sections that garbage collection removed, likewise.
    pub removed: Option<String>,
    /// The table of cross references, likewise.
    pub cross_references: Option<String>,
    /// The import library, if it was asked for and there was no error.
    pub import_library: Option<Vec<u8>>,
    /// A line for each definition and use of a traced symbol.
    pub trace: String,
    /// What a script's `OUTPUT` names.
    pub output_name: Option<String>,
    /// Errors and warnings.
    pub messages: Vec<Message>,
    /// The functions that were sent down their scalar paths, and why.
    pub remarks: Vec<Message>,
}

/// Links the inputs that `options` names.
pub fn link(options: &Options, files: &dyn Files) -> Outcome {
    let arena = typed_arena::Arena::new();
    let mut outcome = Outcome::default();
    match input::load(options, files, &arena) {
        Ok((mut link, mut script)) => {
            let result = run_phases(&mut link, &mut script, &mut outcome);
            (outcome.messages, outcome.trace, outcome.output_name) = (link.messages, link.trace, script.output_name);
            outcome.messages.extend(result.err());
        }
        Err(error) => outcome.messages.push(error),
    }
    outcome.messages.iter_mut().for_each(|message| message.is_error |= options.fatal_warnings);
    if outcome.messages.iter().any(|message| message.is_error) {
        (outcome.image, outcome.import_library) = (None, None);
    }
    outcome
}

fn run_phases<'a>(
    link: &mut model::Link<'a>,
    script: &mut script::Script<'a>,
    outcome: &mut Outcome,
) -> message::Result<()> {
    let (options, is_final) = (link.options, !link.options.is_partial());
    let hollows = place::Hollows::add(link);
    let mut frames = frames::Frames::split(link)?;
    let tables = tables::Tables::reserve(link);
    attributes::merge(link)?;
    if is_final {
        link.backend.add_support_code(link)?;
        link.backend.narrow_ranges(link);
    }
    place::match_rules(link, script);
    let removed = collect::remove_unused(link, script, &frames);
    outcome.removed = options.list_removed.then(|| report::removed(link, &removed));
    hollows.attach(link);
    frames.prune(link);
    tables.fill(link);
    let spiller = place::arrange(link, script)?;
    if is_final {
        provided::define(link, script);
        merge::merge_constants(link);
    }

    let layout = layout::lay_out(link, script, &spiller, &mut frames)?;
    link.backend.check_layout(link, script);
    outcome.map = options.map.then(|| report::map(link, script, &layout));
    outcome.memory_usage = options.memory_usage.then(|| report::memory_usage(&layout));
    outcome.cross_references = (HAS_ALL_FLAGS && options.cross_references).then(|| report::cross_references(link));
    let mut faults = explain::check_references(link, script);
    if layout.is_sound && is_final {
        outcome.remarks = scalar::choose(link, layout.entry);
    }
    let contents = layout.is_sound.then(|| write::contents(link, &layout, &frames, &mut faults)).transpose()?;
    explain::report(link, faults, contents.as_deref());
    outcome.image = contents.map(|contents| write::complete(link, &layout, contents)).transpose()?;
    outcome.import_library = (HAS_ALL_FLAGS && options.import_library).then(|| write::import_library(link));
    Ok(())
}
