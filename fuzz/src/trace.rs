//! The QEMU plugin in `harness/trace.c`, which checks what `-O1` promises of memory accesses, and catches mutants
//! that stray.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol};
use tempfile::{NamedTempFile, TempPath};

use crate::machine::Conditions;

/// Linked after the harness, so that the code and the variables from these symbols on are those of the cases.
pub const BOUNDARY: &str = ".global traced_code, traced_variables\ntraced_code:\n.bss\ntraced_variables: .zero 8\n";

pub struct Tracer {
    plugin: TempPath,
}

impl Tracer {
    /// Compiles the plugin for this computer.
    pub fn new() -> Result<Self> {
        let plugin = NamedTempFile::new()?.into_temp_path();
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/harness/trace.c");
        let status = Command::new("cc").args(["-O2", "-shared", "-fPIC", source, "-o"]).arg(&plugin).status();
        ensure!(status.context("cannot start cc")?.success(), "cannot compile {source}");
        Ok(Self { plugin })
    }

    /// QEMU's arguments for tracing this executable, if the conditions call for that.
    pub fn arguments(&self, executable: &[u8], conditions: Conditions) -> Result<Option<[String; 2]>> {
        if !conditions.same_accesses && !conditions.may_stray {
            return Ok(None);
        }
        let file = object::File::parse(executable)?;
        let range = |name: &str| {
            let symbol = file.symbol_by_name(name).with_context(|| format!("the harness has no `{name}`"))?;
            anyhow::Ok([symbol.address() & !1, symbol.address() + symbol.size()])
        };
        let section = |name: &str| file.section_by_name(name).with_context(|| format!("the harness has no {name}"));
        let end_of = |name: &str| section(name).map(|section| section.address() + section.size());
        let mut settings = Vec::new();
        for name in ["trace_original", "trace_rewritten", "trace_compare", "traced_code"] {
            settings.push(range(name)?[0]);
        }
        settings.push(end_of(".text")?);
        settings.extend([range("arena")?, range("out")?].concat());
        settings.extend([section(".data")?.address(), range("traced_variables")?[0], end_of(".bss")?]);
        settings.extend([conditions.same_accesses, conditions.may_stray].map(u64::from));
        let settings: String = settings.iter().enumerate().map(|(index, value)| format!(",s{index}={value}")).collect();
        Ok(Some(["-plugin".into(), format!("{}{settings}", self.plugin.display())]))
    }
}
