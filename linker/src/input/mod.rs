//! Reading the inputs: scripts, objects, and the archive members that they need.
//!
//! Archives are searched in GNU ld's order, so that the same members come in the same order. What is still
//! undefined at the end is then sought in all of them, as rustc and other users of lld expect.

mod archive;
mod commons;
mod finder;
mod lto;
mod object;
mod raw;
pub mod relocations;
mod resolve;
mod scripted;

use self::{archive::Archive, lto::Lto};
use crate::{
    Files, Input, Options,
    message::{Result, error, text},
    model::{Arena, Link, Object},
    options::HAS_ALL_FLAGS,
    script::{Parser, Script, builtin},
};
use alloc::{format, string::String, vec::Vec};
use core::mem;
pub use finder::Finder;
use hashbrown::{HashMap, HashSet};
use lathe_isa::{Architecture, Target};

const MAX_SCRIPT_INPUTS: usize = 256;

/// An input once it is found and every script is read.
enum Step<'a> {
    File {
        path: &'a str,
        data: &'a [u8],
        only_symbols: bool,
    },
    StartGroup,
    EndGroup,
    WholeArchive(bool),
    /// A file that is linked as it is.
    Raw {
        path: &'a str,
        data: &'a [u8],
    },
    /// The script with this number takes effect, so no later archive is searched for what it defines.
    Script(usize),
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
    lto: Lto<'a>,
    keeps_groups: bool,
}

/// Reads everything and resolves the symbols.
pub fn load<'a>(options: &'a Options, files: &'a dyn Files, arena: &'a Arena) -> Result<(Link<'a>, Script<'a>)> {
    if !HAS_ALL_FLAGS && options.needs_all_flags() {
        return Err(error!("these options need the Cargo feature `all-link-flags` of lathe-driver"));
    }
    let finder = Finder { options, files, arena };
    let (mut loader, mut script) = read_all(finder, Lto::default())?;
    if HAS_ALL_FLAGS && let Some(compiled) = loader.compile(&mut script)? {
        (loader, script) = read_all(finder, compiled)?;
    }
    loader.enter_assignments(&mut script);
    if !options.is_partial() || options.define_commons || script.defines_commons {
        commons::allocate(&mut loader.link);
    }
    Ok((loader.link, script))
}

fn read_all<'a>(finder: Finder<'a>, lto: Lto<'a>) -> Result<(Loader<'a>, Script<'a>)> {
    let options = finder.options;
    let mut script = Script::default();
    for definition in &options.definitions {
        Parser::new(&mut script, finder, "--defsym", definition.as_bytes()).definition()?;
    }
    let mut steps: Vec<Step> = (1..=script.count).map(Step::Script).collect();
    gather(finder, &mut script, &mut steps)?;
    let target = options.target.or_else(|| steps.iter().find_map(Step::target));
    let target = match (target, steps.iter().find(|step| matches!(step, Step::File { .. }))) {
        (Some(target), Some(_)) => target,
        (None, Some(Step::File { path, data, .. })) if object::is_object(data) => {
            object::identify(data).map_err(|error| error.in_file(*path))?
        }
        // Only Arm's compiler drivers pass no `-m`.
        (target, None) if steps.iter().any(|step| matches!(step, Step::Raw { .. })) => {
            target.unwrap_or(Target::CortexM55)
        }
        _ => return Err(error!("there are no objects to link")),
    };
    if options.big_endian.is_some_and(|is_big| is_big != target.is_big_endian()) {
        return Err(error!("-EB or -EL asks for a byte order that {target} does not have"));
    }
    check_formats(&script, target)?;
    let only_inserts = !script.insertions.is_empty() && script.outputs_in_order().next().is_none();
    if only_inserts || !options.inputs.iter().any(|input| matches!(input, Input::Script(_))) {
        add_builtin_script(finder, &mut script, target)?;
    }
    apply_insertions(&mut script)?;
    let link = Link::new(finder, target).ok_or_else(|| error!("this build of Lathe has no {target}"))?;
    let (archives, taken, signatures, renames) = Default::default();
    let keeps_groups = options.is_partial() && !options.dissolve_groups && !script.dissolves_groups;
    let mut loader = Loader { link, finder, archives, taken, signatures, renames, lto, keeps_groups };
    loader.declare(&mut script);
    loader.link.messages.append(&mut script.warnings);
    loader.read(&steps, &mut script)?;
    loader.read_files_named_by_rules(&script)?;
    loader.wake_provisions(&mut script)?;
    Ok((loader, script))
}

impl Step<'_> {
    fn target(&self) -> Option<Target> {
        match self {
            Self::File { data, .. } => object::identify(data).ok().or_else(|| archive::target(data)),
            _ => None,
        }
    }
}

/// A script that is for another processor would lay this one's code out wrongly.
fn check_formats(script: &Script, target: Target) -> Result<()> {
    let family: &[u8] = match target.architecture() {
        Architecture::Arm => b"arm",
        Architecture::Power => b"powerpc",
        _ => b"riscv",
    };
    let has = |name: &[u8], part: &[u8]| memchr::memmem::find(name, part).is_some();
    let (other_class, other_order): (&[u8], &[u8]) = (
        if target.word_bits() == 64 { b"elf32" } else { b"elf64" },
        if target.is_big_endian() { b"pcle" } else { b"big" },
    );
    let is_foreign = |name| !has(name, family) || has(name, other_class) || has(name, other_order);
    match script.formats.iter().find(|(name, _)| is_foreign(name)) {
        Some((name, at)) => Err(at.locate(error!("the script is for `{}`, but the link is for {target}", text(name)))),
        None => Ok(()),
    }
}

/// An input that is still to be found.
struct Pending {
    input: Input,
    is_from_script: bool,
    /// How many statements come from the flags before it.
    statements: usize,
    /// The number of the script that it stands for, which has been read.
    script: Option<usize>,
}

/// Finds each input and reads those that are scripts.
fn gather<'a>(finder: Finder<'a>, script: &mut Script<'a>, steps: &mut Vec<Step<'a>>) -> Result<()> {
    // Scripts come first because their SEARCH_DIR serves every library.
    let mut pending = Vec::new();
    let named_by = |script: &mut Script, statements| -> Vec<Pending> {
        script.inputs.drain(..).map(|input| Pending { input, is_from_script: true, statements, script: None }).collect()
    };
    for input in &finder.options.inputs {
        let (count, statements) = (script.count, script.statements.len());
        match input {
            Input::Script(name) => {
                let (path, source) = finder.search(name, script)?;
                Parser::new(script, finder, path, source).script()?;
            }
            Input::Definition(text) => Parser::new(script, finder, "--defsym", text.as_bytes()).definition()?,
            _ => {}
        }
        pending.extend(named_by(script, statements));
        let script = Some(script.count).filter(|&number| number != count);
        pending.push(Pending { input: input.clone(), is_from_script: false, statements, script });
    }
    pending.reverse();
    script.inputs.extend(script.startup.take().map(Input::File));
    pending.extend(named_by(script, 0));
    let (mut scripts_read, mut inserted, mut is_raw) = (0, 0, false);
    while let Some(Pending { input, is_from_script, statements, script: number }) = pending.pop() {
        let (path, data) = match &input {
            Input::Script(_) | Input::Definition(_) => {
                steps.extend(number.map(Step::Script));
                continue;
            }
            Input::Raw(setting) => {
                is_raw = *setting;
                continue;
            }
            Input::File(name) if !is_from_script => finder.open(name)?,
            Input::File(name) | Input::SymbolsOf(name) => finder.search(name, script)?,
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
        if is_raw && matches!(input, Input::File(_)) {
            steps.push(Step::Raw { path, data });
            continue;
        }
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
        let (end, outputs) = (script.statements.len(), script.outputs.next_id());
        Parser::new(script, finder, path, data).script()?;
        // Assignments run where their file stands among the flags. Sections come after those of `-T`.
        if outputs == script.outputs.next_id() {
            let count = script.statements.len() - end;
            script.statements[(statements + inserted).min(end)..].rotate_right(count);
            inserted += count;
        }
        steps.push(Step::Script(script.count));
        pending.extend(named_by(script, statements).into_iter().rev());
    }
    Ok(())
}

fn add_builtin_script<'a>(finder: Finder<'a>, script: &mut Script<'a>, target: Target) -> Result<()> {
    let source = if finder.options.is_partial() { builtin::partial_script() } else { builtin::script(target) };
    let source = finder.arena.alloc_str(&source);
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
        let at = script.position_after(if insertion.after { Some(anchor) } else { previous }, &|_| true);
        script.statements.splice(at..at, insertion.statements);
    }
    Ok(())
}

impl<'a> Loader<'a> {
    fn read(&mut self, steps: &[Step<'a>], script: &mut Script<'a>) -> Result<()> {
        let (mut groups, mut whole) = (Vec::new(), false);
        for step in steps {
            match *step {
                Step::File { path, data, .. } if archive::is_archive(data) => {
                    let index = self.open_archive(path, data)?;
                    self.retake(index)?;
                    if whole { self.take_all(index) } else { self.search_archives(index..index + 1) }?;
                }
                Step::File { path, data, only_symbols } => {
                    self.add_object(Object { path, ..Object::default() }, data, only_symbols)?;
                }
                Step::Raw { path, data } if HAS_ALL_FLAGS => self.add_raw(path, data)?,
                Step::Raw { path, .. } => return Err(error!("{path} needs the Cargo feature `all-link-flags`")),
                Step::Script(number) => self.enter_script(script, number),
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
                && !self.archives.iter().any(|archive| rule.file.matches(&archive.as_object()))
            {
                let (path, data) = self.finder.search(&text(name), script).map_err(|it| rule.position.locate(it))?;
                if archive::is_archive(data) {
                    self.open_archive(path, data)?;
                } else {
                    self.add_object(Object { path, ..Object::default() }, data, false)?;
                }
            }
        }
        Ok(())
    }
}

fn join_path(directory: &str, name: &str) -> String {
    if directory.is_empty() || name.starts_with('/') {
        return name.into();
    }
    format!("{}/{name}", directory.trim_end_matches('/'))
}
