//! Building the suite's firmware from one compiler's assembly.

use std::{collections::BTreeSet, fs};

use anyhow::{Context, Result, ensure};
use lathe_boards::{Board, Firmware, Image};
use lathe_driver::{Level, Options, Target, Warnings};

use super::library::{Compiler, Library};
use crate::{
    example,
    shell::{self, command},
};

/// Files that the suite needs, and that are not named after what they define.
const TABLES: [&str; 3] = ["arm_common_tables", "arm_mve_tables", "arm_const_structs"];
const HELPERS: [&str; 1] = ["arm_bitreversal2"];

/// GCC 12 reads this variable in place of an intrinsic whose overload it cannot find, as in `arm_correlate_q7`.
const UNMATCHED_INTRINSIC: &str = ".data\n.balign 4\n.global __ARM_undef\n__ARM_undef: .word 0\n";

pub struct Builder<'b> {
    library: &'b Library,
    /// The parts that are the same in every build.
    common: Firmware<'b>,
    called_files: Vec<String>,
    pub options: Options,
}

pub struct Build {
    pub image: Image,
    /// The same, but it makes only the calls that are measured.
    pub traced_image: Image,
    /// Where the library's code starts. Only the driver and the start-up code lie before it.
    pub library_start: u64,
    /// The size of the library's functions in it.
    pub code_bytes: u64,
}

impl<'b> Builder<'b> {
    /// `main` names the C file that calls the library.
    pub fn new(board: &'b Board, library: &'b Library, main: &str, only: &str) -> Result<Self> {
        let mut options = board.options();
        (options.level, options.warnings) = (Level::O0, Warnings::Fail);
        let mut common = Firmware::new(board, board.emulation()?.counter)?;
        let main = shell::root().join("firmware/cmsis-dsp").join(main);
        let chosen = format!("-DONLY={only:?}");
        let main = shell::output(library.compiler(Compiler::Gcc).args(["-O1", &chosen, "-o", "-"]).arg(main))?;
        let called_files: Vec<String> = library.files_used_by(&main).collect();
        ensure!(!called_files.is_empty(), "no function of the suite has `{only}` in its name");
        common.assemble("main", &main, &options)?;
        common.assemble("unmatched", UNMATCHED_INTRINSIC, &options)?;
        for name in TABLES {
            common.assemble(name, &library.assembly(Compiler::Gcc, name, &["-fdata-sections"])?, &options)?;
        }
        let called_files = called_files.into_iter().chain(HELPERS.map(String::from)).collect();
        Ok(Self { library, common, called_files, options })
    }

    pub fn build(&self, compiler: Compiler, level: Level) -> Result<Build> {
        let (mut firmware, mut options) = (self.common.clone(), self.options.clone());
        (options.level, options.ordinary_memory) = (level, !compiler.has_facts());
        let (mut files, mut functions, mut wanted) = (BTreeSet::new(), BTreeSet::new(), self.called_files.clone());
        while let Some(name) = wanted.pop() {
            if files.insert(name.clone()) {
                let assembly = self.library.assembly(compiler, &name, &[])?;
                firmware.assemble(&format!("{name}.s"), &assembly, &options)?;
                wanted.extend(self.library.files_used_by(&assembly));
                functions.extend(defined_functions(&assembly));
            }
        }
        for archive in ["libm.a", "libc.a", "libgcc.a"] {
            let find = format!("{} -print-file-name={archive}", example::gcc(Target::CortexM55));
            let path = shell::output(&mut command(&find))?;
            firmware.add(archive, fs::read(path.trim()).with_context(|| format!("cannot read {}", path.trim()))?);
        }
        let link = |is_traced: u32| {
            let mut firmware = firmware.clone();
            let source = format!(".data\n.balign 4\n.global is_traced\nis_traced: .word {is_traced}\n");
            firmware.assemble("mode", &source, &options)?;
            firmware.link()
        };
        let (image, traced_image) = (link(0)?, link(1)?);
        let first_function = functions.iter().filter_map(|name| traced_image.symbol(name)).min();
        let library_start = first_function.context("the firmware holds none of the library")? & !1;
        let code_bytes = functions.iter().map(|name| image.size_of(name)).sum();
        Ok(Build { image, traced_image, library_start, code_bytes })
    }
}

fn defined_functions(assembly: &str) -> impl Iterator<Item = String> {
    let types = assembly.lines().filter_map(|line| line.trim().strip_prefix(".type")?.split_once(','));
    types.filter(|(_, kind)| kind.trim().starts_with("%function")).map(|(name, _)| name.trim().to_owned())
}
