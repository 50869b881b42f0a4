//! The C compilers whose output is rewritten.

use std::{fmt, fs, process::Command};

use anyhow::{Context, Result, ensure};
use lathe_driver::Target;
use lathe_facts::gcc;

use crate::dice::Dice;

/// A command line that turns C into assembly.
#[derive(Clone, Debug)]
pub struct Compiler(Vec<String>);

impl Compiler {
    pub fn gcc(target: Target) -> Self {
        let command = match target {
            Target::CortexM55 => "arm-none-eabi-gcc -mcpu=cortex-m55 -mfloat-abi=hard",
            Target::Rv64gcv => "riscv64-unknown-elf-gcc -march=rv64gcv -mabi=lp64d",
            Target::Rv32gcv => "riscv64-unknown-elf-gcc -march=rv32gcv -mabi=ilp32d",
            Target::Power9 => "powerpc64le-linux-gnu-gcc -mcpu=power9",
            _ => "powerpc-linux-gnu-gcc -msdata=none",
        };
        Self(Vec::new()).with(command).with("-fno-tree-vectorize -fno-tree-loop-distribute-patterns")
    }

    fn clang(target: Target) -> Self {
        Self(Vec::new()).with("clang-22 -fno-addrsig").with(match target {
            Target::CortexM55 => "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard",
            Target::Rv64gcv => "--target=riscv64-unknown-elf -march=rv64gcv -mabi=lp64d",
            Target::Rv32gcv => "--target=riscv32-unknown-elf -march=rv32gcv -mabi=ilp32d",
            Target::Power9 => "--target=powerpc64le-linux-gnu -mcpu=power9",
            _ => "--target=powerpc-linux-gnu",
        })
    }

    /// Either compiler, at some level, with some of the flags that change the shape of loops.
    pub fn random(target: Target, dice: &Dice, needs_gcc: bool) -> Self {
        let compiler = if dice.chance(60) || needs_gcc {
            Self::gcc(target).with(dice.maybe(8, "-funroll-loops")).with(dice.maybe(10, "-fno-ivopts"))
        } else {
            Self::clang(target)
                .with(dice.maybe(88, "-fno-vectorize -fno-slp-vectorize"))
                .with(dice.maybe(70, "-fno-unroll-loops"))
        };
        let extensions = match target {
            Target::Rv64gcv => "-march=rv64gcv_zba_zbb",
            Target::Rv32gcv => "-march=rv32gcv_zba_zbb",
            _ => "",
        };
        let variant = match target {
            Target::CortexM55 => {
                dice.pick(&["-mlong-calls -ffunction-sections", "-mpure-code", "-mno-unaligned-access"])
            }
            Target::Rv64gcv | Target::Rv32gcv => dice.word("-msave-restore -mcmodel=medany -mstrict-align"),
            _ => dice.word("-ffunction-sections -mno-isel"),
        };
        compiler
            .with(dice.maybe(30, extensions))
            .with(dice.maybe(30, variant))
            .with(dice.word("-O1 -O2 -O2 -O2 -O3 -O3 -Os -Os -Og"))
            .with(dice.maybe(30, "-fwrapv"))
            .with(dice.maybe(30, "-fno-strict-aliasing"))
            .with(dice.maybe(30, "-ffp-contract=off"))
            .with(dice.maybe(8, "-g"))
            .with(dice.maybe(10, "-fno-omit-frame-pointer"))
    }

    /// The same for one of RISC-V's embedded vector profiles.
    pub fn with_profile(self, target: Target, profile: &str) -> Self {
        self.with(&format!("-march=rv{}gc_{profile}", if target == Target::Rv64gcv { 64 } else { 32 }))
    }

    pub fn with(mut self, flags: &str) -> Self {
        self.0.extend(flags.split_whitespace().map(String::from));
        self
    }

    pub fn compile(&self, source: &str) -> Result<String> {
        let file = tempfile::Builder::new().suffix(".c").tempfile()?;
        fs::write(&file, source)?;
        let flags = "-S -o - -w -ffreestanding -fno-pic -fno-stack-protector -fno-math-errno";
        self.output(|command| command.args(flags.split(' ')).arg(file.path()))
    }

    pub fn is_gcc(&self) -> bool {
        self.0[0].ends_with("gcc")
    }

    /// GCC's assembly as its shim gives it.
    pub fn compile_with_facts(&self, source: &str) -> Result<String> {
        let dump = tempfile::NamedTempFile::new()?;
        let mut asking = self.clone().with(gcc::NUMBERING_FLAG);
        asking.0.push(format!("{}{}", gcc::DUMP_FLAG, dump.path().display()));
        let flags: Vec<&str> = self.0.iter().map(String::as_str).collect();
        Ok(String::from_utf8(gcc::annotate(asking.compile(source)?.as_bytes(), &fs::read(dump)?, &flags))?)
    }

    /// The archive of routines that compiled code may call.
    pub fn support_library(target: Target) -> Result<Vec<u8>> {
        let compiler = Self::gcc(target).with(match target {
            Target::Rv64gcv => "-march=rv64imafdc",
            Target::Rv32gcv => "-march=rv32imafdc",
            _ => "",
        });
        Ok(fs::read(compiler.output(|command| command.arg("-print-libgcc-file-name"))?.trim())?)
    }

    fn output(&self, finish: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
        let output = finish(Command::new(&self.0[0]).args(&self.0[1..])).output();
        let output = output.with_context(|| format!("cannot start {}", self.0[0]))?;
        ensure!(output.status.success(), "`{self}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.join(" "))
    }
}
