//! A project: its sources, its script and its command line.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use anyhow::{Context, Result};
use lathe_driver::{LinkInput, LinkOptions, NoIncludes, Options, SortCommon, Target, assemble};

use super::{dice::Dice, objects, script};
use crate::shell;

/// Each target, its tools' prefix and its emulation, as often as it is to come up.
const TARGETS: [(Target, &str, &str); 8] = [
    (Target::CortexM55, "arm-none-eabi", "armelf"),
    (Target::CortexM55, "arm-none-eabi", "armelf"),
    (Target::CortexM55, "arm-none-eabi", "armelf"),
    (Target::CortexM55, "arm-none-eabi", "armelf"),
    (Target::Rv32gcv, "riscv64-unknown-elf", "elf32lriscv"),
    (Target::Rv64gcv, "riscv64-unknown-elf", "elf64lriscv"),
    (Target::Ppc32, "powerpc-linux-gnu", "elf32ppc"),
    (Target::Power9, "powerpc64le-linux-gnu", "elf64lppc"),
];

/// A flag, and what it does to the options.
type Switch = (&'static str, fn(&mut LinkOptions));

/// Each with its chance in a hundred.
const SWITCHES: [(u8, Switch); 5] = [
    (35, ("--gc-sections", |options| options.gc_sections = true)),
    (8, ("--sort-common", |options| options.sort_common = SortCommon::Descending)),
    (4, ("--sort-section=alignment", |options| options.sort_by_alignment = true)),
    (4, ("--section-start=.config=0x70000", |options| options.section_starts.push((".config".into(), 0x70000)))),
    (10, ("--undefined=handler", |options| options.undefined.push("handler".into()))),
];

pub struct Project {
    tools: (Target, &'static str, &'static str),
    sources: Vec<String>,
    /// Whether the last object is a member of an archive.
    has_archive: bool,
    script: String,
    inputs: Vec<LinkInput>,
    switches: Vec<Switch>,
}

impl Project {
    pub fn generate(seed: u64) -> Self {
        let dice = &mut Dice::new(seed);
        let tools = dice.pick(&TARGETS);
        let (sources, labels) = objects::generate(dice, tools.0);
        let has_archive = sources.len() > 1 && dice.percent(25);
        let switches: Vec<Switch> = SWITCHES.iter().filter(|it| dice.percent(it.0)).map(|it| it.1).collect();
        // GNU ld would collect a section that only the script refers to.
        let collects = switches.iter().any(|switch| switch.0 == "--gc-sections");
        let script = script::generate(dice, tools.0, if collects { &labels[..1] } else { &labels });
        let mut inputs: Vec<LinkInput> =
            (0..sources.len()).map(|index| LinkInput::File(format!("{index}.o"))).collect();
        if has_archive {
            inputs[sources.len() - 1] = LinkInput::File("libpart.a".into());
        }
        let definition = dice.percent(25).then(|| LinkInput::Definition("stack_size=0x180".into()));
        for input in definition.into_iter().chain([LinkInput::Script("link.ld".into())]) {
            inputs.insert(dice.pick(&[0, inputs.len()]), input);
        }
        Self { tools, sources, has_archive, script, inputs, switches }
    }

    /// Writes the sources and the linker's inputs to `work`, and gives the inputs.
    pub fn build(&self, work: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut files = BTreeMap::from([("link.ld".into(), self.script.clone().into_bytes())]);
        for (index, source) in self.sources.iter().enumerate() {
            fs::write(work.join(format!("{index}.s")), source)?;
            let object = assemble("part.s", source.as_bytes(), &Options::new(self.tools.0), &mut NoIncludes);
            files.insert(format!("{index}.o"), object.output.with_context(|| format!("{:?}", object.diagnostics))?);
        }
        files.iter().try_for_each(|(name, contents)| fs::write(work.join(name), contents))?;
        if self.has_archive {
            let member = format!("{}.o", self.sources.len() - 1);
            let mut archiver = Command::new(format!("{}-ar", self.tools.1));
            shell::output(archiver.args(["rcs", "libpart.a", &member]).current_dir(work))?;
            files.insert("libpart.a".into(), fs::read(work.join("libpart.a"))?);
        }
        Ok(files)
    }

    pub fn gnu_command(&self) -> (String, Vec<String>) {
        let inputs = self.inputs.iter().map(|input| match input {
            LinkInput::File(name) => name.clone(),
            LinkInput::Script(name) => format!("-T{name}"),
            LinkInput::Definition(text) => format!("--defsym={text}"),
            other => unreachable!("no project has {other:?}"),
        });
        let flags = ["-m", self.tools.2].into_iter().chain(self.switches.iter().map(|switch| switch.0));
        (format!("{}-ld", self.tools.1), flags.map(String::from).chain(inputs).collect())
    }

    pub fn options(&self) -> LinkOptions {
        let mut options = LinkOptions::default();
        (options.target, options.inputs) = (Some(self.tools.0), self.inputs.clone());
        options.map = true;
        self.switches.iter().for_each(|switch| switch.1(&mut options));
        options
    }
}
