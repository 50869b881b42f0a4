//! Building the suite's firmware from one compiler's assembly.

use std::{collections::BTreeSet, fs};

use anyhow::{Context, Result};
use lathe_boards::{Board, Firmware, Image, output_of};
use lathe_driver::{Level, NoIncludes, Options, Target, Warnings};

use super::library::{Compiler, Library};
use crate::{
    example,
    shell::{self, command},
};

/// Files that the suite needs, and that are not named after what they define.
const TABLES: [&str; 3] = ["arm_common_tables", "arm_mve_tables", "arm_const_structs"];
const HELPERS: [&str; 1] = ["arm_bitreversal2"];

/// GCC 12 cannot compile this file.
const BEYOND_GCC: &str = "arm_barycenter_f16";

/// GCC 12 reads this variable in place of an intrinsic whose overload it cannot find, as in `arm_correlate_q7`.
const UNMATCHED_INTRINSIC: &str = ".data\n.balign 4\n.global __ARM_undef\n__ARM_undef: .word 0\n";

/// The passes that make a tail-predicated loop.
const PREDICATING_PASSES: [&str; 2] = ["tail-predication", "fold-tail"];

pub struct Builder<'b> {
    library: &'b Library,
    /// The parts that are the same in every build.
    common: Firmware<'b>,
    called_files: Vec<String>,
    options: Options,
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
    pub fn new(board: &'b Board, library: &'b Library, disabled_passes: &[String]) -> Result<Self> {
        let mut options = board.options();
        (options.level, options.warnings) = (Level::O0, Warnings::Fail);
        let mut common = Firmware::new(board, board.emulation()?.counter)?;
        let main = shell::root().join("firmware/cmsis-dsp/main.c");
        let main = shell::output(library.compiler(Compiler::Gcc).args(["-O1", "-o", "-"]).arg(main))?;
        common.assemble("main", &main, &options)?;
        common.assemble("unmatched", UNMATCHED_INTRINSIC, &options)?;
        for name in TABLES {
            common.assemble(name, &library.assembly(Compiler::Gcc, name, &["-fdata-sections"])?, &options)?;
        }
        let called_files = library.files_used_by(&main).chain(HELPERS.map(String::from)).collect();
        options.disabled_passes = disabled_passes.to_vec();
        Ok(Self { library, common, called_files, options })
    }

    pub fn build(&self, compiler: Compiler, level: Level) -> Result<Build> {
        let (mut firmware, mut options) = (self.common.clone(), self.options.clone());
        options.level = level;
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

    /// The functions in the rest of the library where -O1 makes a tail-predicated loop.
    pub fn predicated_outside(&self, compiler: Compiler, is_covered: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let mut options = self.options.clone();
        (options.level, options.remarks) = (Level::O1, true);
        let mut functions = BTreeSet::new();
        let compiles = |name: &str| compiler != Compiler::Gcc || name != BEYOND_GCC;
        for name in self.library.code_files().filter(|name| !is_covered(name) && compiles(name)) {
            let assembly = self.library.assembly(compiler, name, &[])?;
            let translation =
                lathe_driver::assemble(&format!("{name}.s"), assembly.as_bytes(), &options, &mut NoIncludes);
            let remarks = translation.remarks.iter();
            let predicated =
                remarks.filter(|remark| PREDICATING_PASSES.iter().any(|pass| remark.applied.contains(pass)));
            functions.extend(predicated.map(|remark| remark.function.clone()));
            output_of(translation)?;
        }
        Ok(functions.into_iter().collect())
    }
}

fn defined_functions(assembly: &str) -> impl Iterator<Item = String> {
    let types = assembly.lines().filter_map(|line| line.trim().strip_prefix(".type")?.split_once(','));
    types.filter(|(_, kind)| kind.trim().starts_with("%function")).map(|(name, _)| name.trim().to_owned())
}
