//! Runs every row that has a meaning in the interpreter and under QEMU, on random and extreme operands.
//!
//! `LATHE_SEED` draws other operands, `LATHE_TRIALS` says how many for each row, and `LATHE_ROWS` keeps only the
//! mnemonics that start with it.

mod arm;
mod power;
mod riscv;
mod sample;
mod trial;

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    fmt::Write,
    fs,
    process::Command,
};

use fastrand::Rng;
use lathe_isa::{
    Target,
    semantics::{Decoder, Pattern},
};
use lathe_verifier::interpreter::{Hardware, Registers};
use trial::Trial;

/// Where the harness keeps the current trial's registers. Its window of memory follows them.
const RECORD: u64 = 0x2100_0000;
const WINDOW: u64 = RECORD + 2048;
const WINDOW_BYTES: usize = 512;
/// The last word before the window says whether a branch was taken.
const TAKEN: usize = 2044;
const RECORD_BYTES: usize = 2048 + WINDOW_BYTES;
/// Each trial's code has a slot of its own, with its first instruction in the middle.
const SLOTS: u64 = 0x2101_0000;
const SLOT_BYTES: u64 = 128;

/// How to run trials on one target.
trait Rig {
    fn target(&self) -> Target;
    fn hardware(&self) -> Hardware {
        Hardware::default()
    }
    /// Whether QEMU has the instruction.
    fn runs(&self, _pattern: &Pattern) -> bool {
        true
    }
    /// Whether QEMU is known to depart from the architecture here.
    fn errs_on(&self, _trial: &Trial) -> bool {
        false
    }
    /// Makes random bits a state that the processor can be in.
    fn tame(&self, registers: &mut Registers, pattern: &Pattern, random: &mut Rng);
    /// The bytes of instructions that open a block for the trial's, and of those that fill a block.
    fn prefix(&self, _random: &mut Rng) -> Vec<u8> {
        Vec::new()
    }
    fn filler(&self, _size: u8) -> &'static [u8] {
        &[]
    }
    /// Writes the registers to a record. Each that the harness cannot carry is left out.
    fn pack(&self, registers: &Registers, record: &mut [u8]);
    /// Where a record has a general register.
    fn general(&self, number: u8) -> std::ops::Range<usize>;
    /// The start of the program. It defines `before`, `after SPARE`, `mark SPARE`, `goto LABEL` and `leave`.
    fn harness(&self) -> String;
    /// The shell commands that turn `in.s` into `out.bin`. `$LAYOUT` has the linker's flags.
    fn command(&self) -> String;
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn qemu_version(program: &str) -> u32 {
    let said = Command::new(program).arg("--version").output().unwrap().stdout;
    let said = String::from_utf8(said).unwrap();
    said.split("version ").nth(1).and_then(|rest| rest.split('.').next()?.parse().ok()).unwrap()
}

/// The record that each trial leaves, as far as QEMU gets.
fn emulate(rig: &dyn Rig, trials: &[Trial]) -> (Vec<u8>, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut source = format!(".set RECORD, {RECORD}\n.set BYTES, {RECORD_BYTES}\n.set TAKEN, {TAKEN}\n");
    source += &format!(".set SLOTS, {SLOTS}\n{}", rig.harness());
    source += ".section .record, \"aw\"\n.zero BYTES + 64\n.data\n.balign 16\nrecords: .incbin \"in.bin\"\n";
    source += ".section .slots, \"ax\"\ngoto slot0\n";
    for (number, trial) in trials.iter().enumerate() {
        trial.write_slot(number, &mut source);
    }
    writeln!(source, ".org {}\nslot{}: leave", SLOT_BYTES * (trials.len() as u64 + 1), trials.len()).unwrap();
    fs::write(folder.path().join("in.s"), source).unwrap();
    fs::write(folder.path().join("in.bin"), trials.iter().flat_map(|it| it.before.clone()).collect::<Vec<_>>())
        .unwrap();
    let layout = format!("--section-start=.record={RECORD:#x} --section-start=.slots={SLOTS:#x} -Tdata=0x60000000");
    let run = Command::new("sh").args(["-ec", &rig.command()]).env("LAYOUT", layout).current_dir(&folder).output();
    (fs::read(folder.path().join("out.bin")).unwrap_or_default(), String::from_utf8_lossy(&run.unwrap().stderr).into())
}

fn agree(rig: &dyn Rig, each: u64) {
    let decoder = Decoder::new(rig.target()).unwrap();
    let (mut random, each) = (Rng::with_seed(setting("LATHE_SEED", 1)), setting("LATHE_TRIALS", each));
    let only = env::var("LATHE_ROWS").unwrap_or_default();
    let rows = decoder.patterns().iter().filter(|row| row.has_meaning && row.mnemonic.starts_with(&only));
    let rows: Vec<&Pattern> = rows.filter(|row| rig.runs(row)).collect();
    let (mut faults, mut count) = (BTreeMap::new(), 0);
    for batch in rows.chunks((16_000 / each as usize).max(1)) {
        let mut trials = Vec::new();
        for row in batch {
            let known = trials.len();
            for _ in 0..each {
                let found = (0..400).find_map(|_| Trial::draw(rig, &decoder, row, trials.len(), &mut random));
                trials.extend(found);
            }
            if trials.len() == known {
                faults.insert(row.mnemonic, format!("{:#x} completes in no state that was drawn", row.bits));
            }
        }
        let (records, errors) = emulate(rig, &trials);
        for (trial, after) in trials.iter().zip(records.chunks_exact(RECORD_BYTES)) {
            faults.extend(trial.difference(after).map(|difference| (trial.mnemonic, difference)));
        }
        if let Some(trial) = trials.get(records.len() / RECORD_BYTES) {
            faults.insert(trial.mnemonic, format!("{} stops QEMU: {errors}", trial.text));
        }
        count += trials.len();
    }
    println!("{}: {} rows of {}, {count} trials", rig.target(), rows.len(), decoder.patterns().len());
    let without: BTreeSet<&str> =
        decoder.patterns().iter().filter(|row| !row.has_meaning).map(|row| row.mnemonic).collect();
    println!("no meaning: {}", Vec::from_iter(without).join(" "));
    let report: Vec<String> = faults.iter().map(|(mnemonic, fault)| format!("{mnemonic}: {fault}")).collect();
    assert!(faults.is_empty(), "{} mnemonics differ:\n{}", faults.len(), report.join("\n"));
}

#[test]
fn cortex_m55() {
    agree(&arm::Arm, 12);
}

#[test]
fn rv64gcv() {
    agree(&riscv::RiscV::new(Target::Rv64gcv, 256), 12);
}

#[test]
fn rv32gcv() {
    agree(&riscv::RiscV::new(Target::Rv32gcv, 128), 6);
}

#[test]
fn power9() {
    agree(&power::Power::new(Target::Power9), 12);
}

#[test]
fn ppc32() {
    agree(&power::Power::new(Target::Ppc32), 12);
}
