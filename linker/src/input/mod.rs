//! Reading the inputs: scripts, objects, and the archive members that they need.
//!
//! Archives are searched in GNU ld's order, so that the same members come in the same order. What is still
//! undefined at the end is then sought in all of them, as rustc and other users of lld expect.

mod archive;
mod finder;
mod object;
pub mod relocations;
mod resolve;
mod scripted;

use self::archive::Archive;
use crate::{
    Files, Input, Options,
    elf::flag,
    message::{Result, error, text},
    model::{Arena, Definition, Link, Object, Section},
    script::{Parser, Script, builtin},
};
use ::object::elf;
use alloc::{format, string::String, vec::Vec};
use core::mem;
pub use finder::Finder;
use hashbrown::{HashMap, HashSet};
use lathe_isa::Target;

const MAX_SCRIPT_INPUTS: usize = 256;

/// An input once it is found and every script is read.
enum Step<'a> {
    File { path: &'a str, data: &'a [u8], only_symbols: bool },
    StartGroup,
    EndGroup,
    WholeArchive(bool),
}

struct Loader<'a> {
    link: Link<'a>,
    finder: Finder<'a>,
    archives: Vec<Archive<'a>>,
    /// The members taken so far, by archive and offset.
    taken: HashSet<(&'a str, u64)>,
    /// The COMDAT groups seen so far.
    signatures: HashSet<&'a [u8]>,
    /// What `--wrap` turns each undefined name into.
    renames: HashMap<&'a [u8], &'a [u8]>,
}

/// Reads everything and resolves the symbols.
pub fn load<'a>(options: &'a Options, files: &'a dyn Files, arena: &'a Arena) -> Result<(Link<'a>, Script<'a>)> {
    let finder = Finder { options, files, arena };
    let mut script = Script::default();
    for definition in &options.definitions {
        Parser::new(&mut script, finder, "--defsym", definition.as_bytes()).definition()?;
    }
    let steps = gather(finder, &mut script)?;
    let target = options.target.or_else(|| steps.iter().find_map(Step::target));
    let target = match (target, steps.iter().find(|step| matches!(step, Step::File { .. }))) {
        (Some(target), Some(_)) => target,
        (None, Some(Step::File { path, data, .. })) if object::is_object(data) => {
            object::identify(data).map_err(|error| error.in_file(*path))?
        }
        _ => return Err(error!("there are no objects to link")),
    };
    let only_inserts = !script.insertions.is_empty() && script.outputs_in_order().next().is_none();
    if only_inserts || !options.inputs.iter().any(|input| matches!(input, Input::Script(_))) {
        add_builtin_script(finder, &mut script, target)?;
    }
    apply_insertions(&mut script)?;
    let link = Link::new(options, arena, target).ok_or_else(|| error!("this build of Lathe has no {target}"))?;
    let (archives, taken, signatures, renames) = Default::default();
    let mut loader = Loader { link, finder, archives, taken, signatures, renames };
    loader.declare(&mut script);
    loader.read(&steps)?;
    loader.read_files_named_by_rules(&script)?;
    loader.wake_provisions(&mut script)?;
    loader.enter_assignments(&mut script);
    allocate_commons(&mut loader.link);
    Ok((loader.link, script))
}

impl Step<'_> {
    fn target(&self) -> Option<Target> {
        match self {
            Self::File { data, .. } => object::identify(data).ok().or_else(|| archive::target(data)),
            _ => None,
        }
    }
}

/// Finds each input and reads those that are scripts.
fn gather<'a>(finder: Finder<'a>, script: &mut Script<'a>) -> Result<Vec<Step<'a>>> {
    // Scripts come first because their SEARCH_DIR serves every library.
    let mut pending: Vec<(Input, bool)> = Vec::new();
    for input in &finder.options.inputs {
        if let Input::Script(name) = input {
            let (path, source) = finder.search(name, script)?;
            Parser::new(script, finder, path, source).script()?;
            pending.extend(script.inputs.drain(..).map(|input| (input, true)));
        } else {
            pending.push((input.clone(), false));
        }
    }
    pending.reverse();
    pending.extend(script.startup.take().map(|name| (Input::File(name), true)));
    let (mut steps, mut scripts_read) = (Vec::new(), 0);
    while let Some((input, from_script)) = pending.pop() {
        let (path, data) = match &input {
            Input::File(name) if !from_script => finder.open(name)?,
            Input::File(name) | Input::Script(name) | Input::SymbolsOf(name) => finder.search(name, script)?,
            Input::Library(name) => {
                let target = finder.options.target.or_else(|| steps.iter().find_map(Step::target));
                finder.library(name, script, target)?
            }
            Input::StartGroup | Input::EndGroup | Input::WholeArchive(_) => {
                steps.push(match input {
                    Input::WholeArchive(whole) => Step::WholeArchive(whole),
                    Input::StartGroup => Step::StartGroup,
                    _ => Step::EndGroup,
                });
                continue;
            }
        };
        if object::is_object(data) || archive::is_archive(data) {
            steps.push(Step::File { path, data, only_symbols: matches!(input, Input::SymbolsOf(_)) });
            continue;
        }
        scripts_read += 1;
        if scripts_read > MAX_SCRIPT_INPUTS {
            return Err(error!("more than {MAX_SCRIPT_INPUTS} inputs are scripts; does one name itself?").in_file(path));
        }
        if data.iter().take(64).any(|&byte| byte == 0 || byte == 0x7f) {
            return Err(error!("this is not an ELF object, an archive or a linker script").in_file(path));
        }
        Parser::new(script, finder, path, data).script()?;
        pending.extend(script.inputs.drain(..).rev().map(|input| (input, true)));
    }
    Ok(steps)
}

fn add_builtin_script<'a>(finder: Finder<'a>, script: &mut Script<'a>, target: Target) -> Result<()> {
    let source = finder.arena.alloc_str(&builtin::script(target));
    // Assignments come first, and sections that other scripts describe come last.
    let first_output = script.outputs_in_order().next().map_or(script.statements.len(), |(index, _)| index);
    let (additions, entry) = (script.statements.split_off(first_output), script.entry);
    Parser::new(script, finder, "<built-in script>", source.as_bytes()).script()?;
    script.entry = entry.or(script.entry);
    script.statements.extend(additions);
    Ok(())
}

fn apply_insertions(script: &mut Script) -> Result<()> {
    for insertion in mem::take(&mut script.insertions) {
        let anchor = script.outputs_in_order().find(|&(_, id)| script.outputs[id].name == insertion.anchor);
        let missing = || error!("there is no section `{}` to INSERT at", text(insertion.anchor));
        let (anchor, _) = anchor.ok_or_else(|| insertion.position.locate(missing()))?;
        let previous = script.outputs_in_order().map(|(index, _)| index).rfind(|&index| index < anchor);
        let at = script.position_after(if insertion.after { Some(anchor) } else { previous });
        script.statements.splice(at..at, insertion.statements);
    }
    Ok(())
}

impl<'a> Loader<'a> {
    fn read(&mut self, steps: &[Step<'a>]) -> Result<()> {
        let (mut groups, mut whole) = (Vec::new(), false);
        for step in steps {
            match *step {
                Step::File { path, data, .. } if archive::is_archive(data) => {
                    let index = self.open_archive(path, data)?;
                    if whole { self.take_all(index) } else { self.search_archives(index..index + 1) }?;
                }
                Step::File { path, data, only_symbols } => {
                    self.add_object(Object { path, ..Object::default() }, data, only_symbols)?;
                }
                Step::StartGroup => groups.push(self.archives.len()),
                Step::EndGroup => self.search_archives(groups.pop().unwrap_or(0)..self.archives.len())?,
                Step::WholeArchive(setting) => whole = setting,
            }
        }
        Ok(())
    }

    /// A rule such as `start.o(.text)` makes its file an input.
    fn read_files_named_by_rules(&mut self, script: &Script<'a>) -> Result<()> {
        for rule in script.rules.values() {
            if let Some(name) = rule.file.literal()
                && !self.link.objects.values().any(|object| rule.file.matches(object))
                && let Some((path, data)) = self.finder.try_search(&text(name), script)?
                && object::is_object(data)
            {
                self.add_object(Object { path, ..Object::default() }, data, false)?;
            }
        }
        Ok(())
    }
}

/// Gives each common symbol a section of its own.
fn allocate_commons(link: &mut Link) {
    for symbol in link.symbols.values_mut().filter(|symbol| symbol.definition == Definition::Common) {
        let (name, tls): (&[u8], _) =
            if symbol.kind == elf::STT_TLS { (b".tcommon", flag::TLS) } else { (b"COMMON", 0) };
        symbol.definition = Definition::Section(link.sections.push(Section {
            name,
            object: symbol.object,
            kind: elf::SHT_NOBITS,
            flags: flag::ALLOC | flag::WRITE | tls,
            alignment: mem::take(&mut symbol.value).max(1),
            size: symbol.size,
            is_live: true,
            ..Section::default()
        }));
    }
}

fn join_path(directory: &str, name: &str) -> String {
    if directory.is_empty() || name.starts_with('/') {
        return name.into();
    }
    format!("{}/{name}", directory.trim_end_matches('/'))
}
