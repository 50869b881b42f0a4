//! How each tool is told of a target.

use lathe_driver::Target;

pub struct Machine {
    pub target: Target,
    /// The start of the names of GNU's tools.
    pub triple: &'static str,
    pub gcc: &'static str,
    /// For GNU as and Lathe alike.
    pub assembler: &'static str,
    pub llvm_mc: &'static str,
}

impl Machine {
    pub fn of(target: Target) -> Self {
        let [triple, gcc, assembler, llvm_mc] = match target {
            Target::CortexM55 => [
                "arm-none-eabi",
                "-mcpu=cortex-m55 -mfloat-abi=hard",
                "-march=armv8.1-m.main+fp.dp+mve.fp -mfloat-abi=hard",
                "-triple=thumbv8.1m.main-none-eabi -mcpu=cortex-m55",
            ],
            Target::Rv64gcv => [
                "riscv64-unknown-elf",
                "-march=rv64gc -mabi=lp64d -mcmodel=medany --specs=picolibc.specs",
                "-march=rv64gcv -mabi=lp64d",
                "-triple=riscv64 -mattr=+m,+a,+d,+c,+relax -target-abi=lp64d",
            ],
            Target::Rv32gcv => [
                "riscv64-unknown-elf",
                "-march=rv32imafdc -mabi=ilp32d --specs=picolibc.specs",
                "-march=rv32gcv -mabi=ilp32d",
                "-triple=riscv32 -mattr=+m,+a,+d,+c,+relax -target-abi=ilp32d",
            ],
            Target::Power9 => {
                ["powerpc64le-linux-gnu", "-mcpu=power9", "-a64 -mpower9 -many -mlittle", "-triple=ppc64le -mcpu=pwr9"]
            }
            _ => ["powerpc-linux-gnu", "", "-a32 -mppc -many -mbig", "-triple=powerpc-linux-gnu"],
        };
        Self { target, triple, gcc, assembler, llvm_mc }
    }
}
