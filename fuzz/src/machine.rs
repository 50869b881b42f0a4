//! Links two versions of a file with the harness, and runs them under QEMU.

use std::{fmt::Write, fs, os::unix::fs::PermissionsExt, process::Command};

use anyhow::{Context, Result, bail};
use lathe_driver::{Diagnostic, LinkFiles, LinkInput, LinkOptions, NoIncludes, Options, Target, assemble, link};
use object::{Object, ObjectSymbol};

use crate::{
    case::{Case, FAR, PREFIX},
    compiler::Compiler,
    trace::{self, Tracer},
};

/// What [`PREFIX`] becomes in the version that is not rewritten.
const ORIGINAL_PREFIX: &str = "fo_";
const SECONDS: &str = "120";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Same,
    /// The original faulted on every input or strayed, or the emulator failed.
    Untested,
    Differs(String),
}

impl Verdict {
    pub fn differs(&self) -> bool {
        matches!(self, Self::Differs(_))
    }
}

/// What differs from one boot to another.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// The bits in a RISC-V vector register.
    pub vector_bits: u32,
    /// The bits in its widest element.
    pub element_bits: u32,
    pub agnostic_ones: bool,
    /// Floats are small whole numbers, so that the order of operations does not show.
    pub exact_floats: bool,
    /// The versions must also make the same memory accesses, as `-O1` promises.
    pub same_accesses: bool,
    /// The original is a mutant, and shows nothing if it reaches the harness's memory.
    pub may_stray: bool,
}

pub struct Machine {
    pub target: Target,
    start: Vec<u8>,
    harness: Vec<u8>,
    support: Vec<u8>,
    tracer: Tracer,
}

struct Files<'f>(&'f [(&'f str, &'f [u8])]);

impl LinkFiles for Files<'_> {
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
        Ok(self.0.iter().find(|file| file.0 == path).map(|file| file.1))
    }
}

pub fn describe(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().take(5).map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

pub fn word_bytes(target: Target) -> i64 {
    if matches!(target, Target::Rv64gcv | Target::Power9) { 8 } else { 4 }
}

pub fn object(target: Target, source: &str) -> Result<Vec<u8>> {
    let mut options = Options::new(target);
    options.symbols.push(("WORD".into(), word_bytes(target)));
    let translation = assemble("input.s", source.as_bytes(), &options, &mut NoIncludes);
    translation.output.with_context(|| describe(&translation.diagnostics))
}

impl Machine {
    pub fn new(target: Target) -> Result<Self> {
        let start = match target {
            Target::CortexM55 => include_str!("../harness/arm.s"),
            Target::Rv64gcv | Target::Rv32gcv => include_str!("../harness/riscv.s"),
            _ => include_str!("../harness/power.s"),
        };
        let harness = Compiler::gcc(target).with("-O2").compile(include_str!("../harness/compare.c"))?;
        let support = Compiler::support_library(target)?;
        let (start, harness) = (object(target, start)?, object(target, &harness)?);
        Ok(Self { target, start, harness, support, tracer: Tracer::new()? })
    }

    /// The object that rewritten versions of `assembly` are compared with.
    pub fn original(&self, assembly: &str) -> Result<Vec<u8>> {
        object(self.target, &assembly.replace(PREFIX, ORIGINAL_PREFIX))
    }

    /// A verdict for each of `cases`.
    pub fn compare(&self, objects: [&[u8]; 2], cases: &[&Case], conditions: Conditions) -> Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        // A case that takes the harness down costs one more boot.
        while verdicts.len() < cases.len() {
            let rest = &cases[verdicts.len()..];
            let output = self.boot(&self.link(objects, &self.table(rest, conditions)?)?, conditions)?;
            let mut lines = output.lines().filter(|line| !line.starts_with("qemu-system"));
            let known = verdicts.len();
            for case in rest {
                let Some(line) = lines.next().and_then(|line| line.strip_prefix(&format!("{:x}", case.number))) else {
                    break;
                };
                // The tracer ends each of its reports with a tab, and the first is enough.
                let line = line.split('\t').next().unwrap_or_default();
                verdicts.push(match line {
                    " same" => Verdict::Same,
                    " untested" => Verdict::Untested,
                    // QEMU 7.2 can abort on `vfcvt.rtz`.
                    _ if output.contains("decode_save_opc") && !line.starts_with(" differs") => Verdict::Untested,
                    _ => Verdict::Differs(line.strip_prefix(" differs: ").unwrap_or("it stops the harness").into()),
                });
            }
            if verdicts.len() == known {
                bail!("the harness did not start: {output}");
            }
        }
        Ok(verdicts)
    }

    /// The array `pairs` of `compare.c`.
    fn table(&self, cases: &[&Case], conditions: Conditions) -> Result<Vec<u8>> {
        let word = word_bytes(self.target);
        let mut text = format!("{}.data\n.balign 8\n.global pairs\npairs:\n", trace::BOUNDARY);
        for case in cases {
            let (name, exact) = (Case::name(case.number), conditions.exact_floats && case.uses_floats);
            write!(text, ".{word}byte {}, {name}", name.replace(PREFIX, ORIGINAL_PREFIX))?;
            let head = [
                case.number as i64,
                case.returns as i64,
                case.least,
                case.most(),
                exact.into(),
                case.is_restricted.into(),
            ];
            let buffers = case.buffers.map(|it| [it.content as i64, it.align, it.per_count, it.extra]);
            for field in head.into_iter().chain(case.slots.map(|slot| slot as i64)).chain(buffers.concat()) {
                write!(text, ", {field}")?;
            }
            text.push('\n');
        }
        object(self.target, &(text + ".zero 8\n"))
    }

    /// The jumps that the objects call by [`FAR`] names.
    fn relays(&self, objects: [&[u8]; 2]) -> Result<Vec<u8>> {
        let (mut text, jump) = match self.target {
            Target::CortexM55 => (String::from(".syntax unified\n"), "b.w"),
            Target::Rv64gcv | Target::Rv32gcv => (String::new(), "j"),
            _ => (String::new(), "b"),
        };
        for bytes in objects {
            for symbol in
                object::File::parse(bytes).map_err(anyhow::Error::msg)?.symbols().filter(|it| it.is_undefined())
            {
                let name = symbol.name().unwrap_or_default();
                if let Some(callee) = name.strip_suffix(FAR) {
                    writeln!(text, ".global {name}; .type {name}, %function; {name}: {jump} {callee}")?;
                }
            }
        }
        object(self.target, &text)
    }

    fn link(&self, [original, rewritten]: [&[u8]; 2], table: &[u8]) -> Result<Vec<u8>> {
        let relays = self.relays([original, rewritten])?;
        let files = [
            ("an547.ld", &include_bytes!("../harness/an547.ld")[..]),
            ("start.o", &self.start),
            ("harness.o", &self.harness),
            ("table.o", table),
            ("relays.o", &relays),
            ("original.o", original),
            ("rewritten.o", rewritten),
            ("libgcc.a", &self.support),
        ];
        let mut options = LinkOptions::default();
        options.inputs.extend((self.target == Target::CortexM55).then(|| LinkInput::Script(files[0].0.into())));
        options.inputs.extend(files[1..].iter().map(|file| LinkInput::File(file.0.into())));
        let linked = link(&options, &Files(&files));
        linked.executable.with_context(|| describe(&linked.diagnostics))
    }

    fn boot(&self, executable: &[u8], conditions: Conditions) -> Result<String> {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        fs::write(&path, executable)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o700))?;
        let Conditions { vector_bits, element_bits, agnostic_ones: ones, .. } = conditions;
        let sizes = format!("vlen={vector_bits},elen={element_bits}");
        let vector = format!("v=true,vext_spec=v1.0,{sizes},rvv_ta_all_1s={ones},rvv_ma_all_1s={ones}");
        let emulator = match self.target {
            // The watchdog counts instructions, so a busy computer does not set it off.
            Target::CortexM55 => {
                "qemu-system-arm -M mps3-an547 -icount shift=8 -display none -serial none -monitor none \
                                  -nic none -semihosting -kernel"
                    .into()
            }
            Target::Rv64gcv => format!("qemu-riscv64 -cpu rv64,{vector}"),
            Target::Rv32gcv => format!("qemu-riscv32 -cpu rv32,{vector}"),
            Target::Power9 => "qemu-ppc64le -cpu power9".into(),
            _ => "qemu-ppc".into(),
        };
        let tracing = self.tracer.arguments(executable, conditions)?;
        let mut words = emulator.split(' ');
        let mut command = Command::new("timeout");
        command.arg(SECONDS).args(words.next()).args(tracing.iter().flatten()).args(words);
        let output = command.arg(&path).output()?;
        Ok(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}
