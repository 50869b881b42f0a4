//! Comparing with GNU as.

use crate::common::Workspace;

/// A target, as GNU's tools are told about it.
pub struct Machine {
    pub triple: &'static str,
    pub flags: &'static str,
    pub compiler_flags: &'static str,
    pub linker_flags: &'static str,
}

const fn machine(triple: &'static str, flags: &'static str, compiler: &'static str, linker: &'static str) -> Machine {
    Machine { triple, flags, compiler_flags: compiler, linker_flags: linker }
}

pub const ARM: Machine =
    machine("arm-none-eabi", "-mthumb -march=armv8.1-m.main+mve.fp+fp.dp", "-mcpu=cortex-m55 -mfloat-abi=hard", "");
pub const RV64: Machine = machine("riscv64-unknown-elf", "-march=rv64gcv -mabi=lp64d", "-march=rv64gc -mabi=lp64d", "");
pub const RV32: Machine =
    machine("riscv64-unknown-elf", "-march=rv32gcv -mabi=ilp32d", "-march=rv32imafdc -mabi=ilp32d", "-melf32lriscv");
pub const POWER9: Machine = machine("powerpc64le-linux-gnu", "-a64 -mpower9 -mlittle", "-mcpu=power9", "");
pub const PPC32: Machine = machine("powerpc-linux-gnu", "-a32 -mppc -mbig", "", "");
pub const MACHINES: [Machine; 5] = [ARM, RV64, RV32, POWER9, PPC32];

impl Workspace {
    /// Assembles with both assemblers, links to `gnu` and `ours`, and compares the loaded bytes and the symbols.
    #[track_caller]
    pub fn compare(&self, machine: &Machine, arguments: &str) {
        let Machine { triple, flags, linker_flags, .. } = machine;
        self.run(&format!("{triple}-as {flags} {arguments} -o gnu.o && lathe as {flags} {arguments} -o ours.o"));
        let undefined = self.run(&format!("{triple}-nm -u gnu.o"));
        let names = undefined.lines().filter_map(|line| line.trim().strip_prefix("U "));
        let wanted =
            names.filter(|name| ![".TOC.", "_GLOBAL_OFFSET_TABLE_"].contains(name)).zip((0x20000..).step_by(16));
        self.write("undefined.ld", wanted.map(|(name, value)| format!("\"{name}\" = {value};\n")).collect::<String>());
        for file in ["gnu", "ours"] {
            self.run(&format!("{triple}-ld {linker_flags} -e 0 --noinhibit-exec {file}.o undefined.ld -o {file}"));
        }
        self.assert_same(&format!("{triple}-objcopy -O verilog FILE bytes && cat bytes"));
        self.assert_same(&format!("{triple}-nm -S FILE"));
    }
}
