//! Checks that hold for every row of every architecture, on statements that are generated from the rows.

extern crate std;

mod bench;
mod execution;
mod oracle;
mod processors;
mod sample;

use std::{collections::BTreeSet, format, string::String, vec::Vec};

pub use bench::Bench;
pub use execution::{Computed, Rig, State};
pub use oracle::Oracle;
use sample::samples;

use super::{Dialect, Engine};
use crate::{Condition, InstructionSet, Machine, Operation, Unit, Units, Value};

/// How to test one target.
pub struct Subject<D: 'static> {
    pub set: &'static Engine<D>,
    pub gnu: Oracle,
    pub llvm: Oracle,
    /// Puts a mnemonic and its operands in whatever block a row with these marks needs, or at random may have.
    pub frame: fn(marks: u16, mnemonic: &str, operands: &str, random: &mut fastrand::Rng) -> String,
}

fn report(faults: &[String]) {
    let mut seen = BTreeSet::new();
    let stem = |fault: &&String| String::from(fault.rsplit("; ").next().unwrap().split(['\t', ' ']).next().unwrap());
    let shown: Vec<&str> = faults.iter().filter(|fault| seen.insert(stem(fault))).map(String::as_str).collect();
    assert!(faults.is_empty(), "{} faults, among them:\n{}", faults.len(), shown.join("\n"));
}

impl<D: Dialect> Subject<D> {
    /// Lathe gives GNU's bytes wherever GNU as accepts a line, and otherwise LLVM's.
    pub fn agrees_on(&self, lines: &[String]) -> Vec<bool> {
        let gnu = self.gnu.assemble(lines);
        // LLVM crashes on some nonsense, and has no say where the other two refuse.
        let is_sense =
            |(line, gnu): (&String, &Option<_>)| gnu.is_some() || Bench::new(self.set).assemble(line).is_ok();
        let sensible: Vec<String> =
            lines.iter().zip(&gnu).map(|pair| if is_sense(pair) { pair.0.clone() } else { ".err".into() }).collect();
        let llvm = self.llvm.assemble(&sensible);
        let mut faults = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let ours = Bench::new(self.set).assemble(line).map(|done| done.slot);
            // A refusal may have been the fault of the line before.
            let is_doubtful =
                gnu[index].is_none() && llvm[index].is_some_and(|llvm| ours.as_ref().is_ok_and(|&ours| ours != llvm));
            let verdict = if is_doubtful { self.gnu.assemble(&lines[index..=index])[0] } else { gnu[index] };
            match (ours, verdict, llvm[index]) {
                (Ok(ours), Some(theirs), _) | (Ok(ours), None, Some(theirs)) if ours != theirs => {
                    faults.push(format!("{line}: {ours:?}, GNU {:?}, LLVM {:?}", gnu[index], llvm[index]));
                }
                (Err(fault), Some(_), Some(_)) => faults.push(format!("{line}: {fault}")),
                _ => {}
            }
        }
        report(&faults);
        gnu.iter().zip(llvm).map(|(gnu, llvm)| gnu.or(llvm).is_some()).collect()
    }

    /// Every row and alias agrees with the other assemblers, and has been seen to.
    pub fn rows_agree(&self) {
        let (rows, lines): (Vec<u16>, Vec<String>) = samples(self).into_iter().unzip();
        let accepted = self.agrees_on(&lines);
        let mut confirmed: BTreeSet<u16> =
            rows.iter().zip(accepted).filter(|(_, ok)| *ok).map(|(row, _)| *row).collect();
        let doubted = rows.iter().zip(&lines).filter(|(row, _)| confirmed.insert(**row));
        report(&doubted.map(|(_, line)| format!("{line}: no other assembler knows this form")).collect::<Vec<_>>());
    }

    /// Printed text gives the same bytes again, in Lathe and in GNU as.
    pub fn printing_round_trips(&self) {
        let lines: Vec<String> = samples(self).into_iter().map(|(_, line)| line).collect();
        let accepted = lines.iter().zip(self.gnu.assemble(&lines)).filter(|(_, gnu)| gnu.is_some());
        let done = accepted.filter_map(|(line, _)| Bench::new(self.set).assemble(line).ok());
        let (printed, slots): (Vec<_>, Vec<_>) =
            done.filter(|done| !done.warned).map(|done| (done.printed, done.slot)).unzip();
        let mut faults = Vec::new();
        for ((line, slot), gnu) in printed.iter().zip(slots).zip(self.gnu.assemble(&printed)) {
            let again = Bench::new(self.set).assemble(line).map(|done| done.slot);
            if again != Ok(slot) || gnu != Some(slot) && !(self.gnu.errs_on)(line) {
                faults.push(format!("{line}: was {slot:?}, now {again:?}, GNU {gnu:?}"));
            }
        }
        report(&faults);
    }

    /// A meaning touches only what the effects name, and rebuilding with no change keeps the effects.
    pub fn meanings_stay_within_effects(&self) {
        let mut faults = Vec::new();
        for (_, line) in samples(self) {
            let Ok(done) = Bench::new(self.set).assemble(&line) else { continue };
            let instruction = *done.parsed.last().unwrap();
            let (effects, mut seen) = (self.set.effects(instruction), Footprint::default());
            self.set.meaning(instruction, &mut seen);
            let strays = (seen.reads - effects.reads) | (seen.writes - effects.writes);
            let unknown = (effects.reads | effects.writes) - self.set.convention().all;
            if !(strays | unknown).is_empty() || seen.loads && !effects.loads || seen.stores && !effects.stores {
                faults.push(format!("{line}: {seen:?} is not within {effects:?}"));
            }
            let rebuilt = self.set.rebuild(instruction, self.set.features(), instruction.guard(), &|same, _| same);
            let touched = |new| (self.set.effects(new).reads, self.set.effects(new).writes);
            if !done.warned && rebuilt.map(touched) != Some(touched(instruction)) {
                faults.push(format!("{line}: rebuilt as {rebuilt:x?}"));
            }
        }
        report(&faults);
    }
}

#[derive(Debug, Default)]
struct Footprint {
    reads: Units,
    writes: Units,
    loads: bool,
    stores: bool,
}

impl Machine for Footprint {
    fn constant(&mut self, _: i64) -> Value {
        Value(0)
    }

    fn symbolic(&mut self) -> Value {
        Value(0)
    }

    fn read(&mut self, unit: Unit) -> Value {
        self.test(Condition::Al, unit.into())
    }

    fn apply(&mut self, _: Operation, _: &[Value]) -> Value {
        Value(0)
    }

    fn test(&mut self, _: Condition, units: Units) -> Value {
        self.reads |= units;
        Value(0)
    }

    fn load(&mut self, address: Value, _: u8) -> Value {
        self.loads = true;
        address
    }

    fn store(&mut self, _: Value, _: u8, _: Option<Value>) {
        self.stores = true;
    }

    fn write(&mut self, unit: Unit, _: Value) {
        self.writes |= unit;
    }

    fn branch_if(&mut self, _: Value) {}
}
