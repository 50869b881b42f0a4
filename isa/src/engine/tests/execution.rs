//! Runs sampled instructions under QEMU, to check effects and meanings against what a processor does.
//!
//! Each runs twice, from states that agree only in the units that it is said to read. Only instructions that work on
//! registers alone are run.

extern crate std;

use std::{collections::BTreeMap, format, fs, process::Command, string::String, vec::Vec};

use fastrand::Rng;

use super::{Bench, Subject, report, sample::samples};
use crate::{
    Condition, Flow, Guard, Instruction, InstructionSet, Machine, Operation, Precision, Unit, Units, Value,
    engine::{
        Dialect,
        fold::{fold, sign_extend},
    },
};

/// A value for each unit.
pub type State = [u128; Unit::COUNT];

/// How to run instructions on one target.
pub struct Rig {
    /// The units that a state holds. An instruction that needs any other but those in `ignored` is not run.
    pub tracked: Units,
    pub ignored: Units,
    /// The program's start, which defines the macro `trial` that takes an instruction's bytes, and its end.
    pub prologue: &'static str,
    pub epilogue: &'static str,
    /// Lines that the rig cannot run, or that QEMU runs wrongly.
    pub errs_on: fn(&str) -> bool,
    /// The shell command that turns `in.s` into `out.bin`, which holds each trial's last state.
    pub command: &'static str,
    /// A state's bytes.
    pub pack: fn(&State) -> Vec<u8>,
    pub unpack: fn(&[u8]) -> State,
    /// What a unit holds when it is given a number or flags, unless that cannot be compared.
    pub holds: fn(Unit, Computed) -> Option<u128>,
    /// Whether the flags in a state satisfy a condition.
    pub satisfies: fn(&State, Condition, Units) -> bool,
}

/// What a meaning has computed.
#[derive(Clone, Copy, Debug)]
pub enum Computed {
    Number(i64),
    Flags {
        negative: bool,
        zero: bool,
        carry: bool,
        overflow: bool,
    },
    /// This machine does not follow the operation.
    Unknown,
}

struct Trial {
    line: String,
    instruction: Instruction,
    before: [State; 2],
}

impl<D: Dialect> Subject<D> {
    pub fn execution_agrees(&self, rig: &Rig) {
        let trials = self.trials(rig);
        assert!(trials.len() > 1000, "only {} trials", trials.len());
        let mut faults = Vec::new();
        for (trial, after) in trials.iter().zip(self.run(rig, &trials).as_chunks::<2>().0) {
            let writes = self.set.effects(trial.instruction).writes;
            let mut fault = |unit: Unit, what: &str| faults.push(format!("{}: unit {} {what}", trial.line, unit.0));
            for unit in rig.tracked.iter() {
                let [first, second] = after.map(|state| state[usize::from(unit.0)]);
                if !writes.contains(unit) && [first, second] != trial.before.map(|state| state[usize::from(unit.0)]) {
                    fault(unit, "changed");
                } else if writes.contains(unit) && first != second {
                    fault(unit, "depends on a unit that is not read");
                }
            }
            let word_bits = self.set.0.target().word_bits();
            let mut calculator =
                Calculator { rig, word_bits, state: &trial.before[0], values: Vec::new(), writes: Vec::new() };
            self.set.meaning(trial.instruction, &mut calculator);
            for (unit, value) in calculator.writes {
                let seen = after[0][usize::from(unit.0)];
                if rig.tracked.contains(unit) && (rig.holds)(unit, value).is_some_and(|meant| meant != seen) {
                    fault(unit, &format!("is {seen:#x}, not {value:x?}"));
                }
            }
        }
        report(&faults);
    }

    fn trials(&self, rig: &Rig) -> Vec<Trial> {
        let (mut random, mut counts) = (Rng::with_seed(7), BTreeMap::new());
        let mut trials = Vec::new();
        for (_, line) in samples(self).into_iter().filter(|(_, line)| !(rig.errs_on)(line)) {
            let Some(done) = Bench::new(self.set).assemble(&line).ok().filter(|done| !done.warned) else { continue };
            let (instruction, effects) = (done.parsed[0], self.set.effects(done.parsed[0]));
            let is_plain =
                done.parsed.len() == 1 && instruction.guard() == Guard::Always && instruction.symbolic().is_none();
            let is_alone = effects.flow == Flow::Next && !(effects.pinned || effects.loads || effects.stores);
            let count = counts.entry(instruction.row).or_insert(0);
            if is_plain
                && is_alone
                && ((effects.reads | effects.writes) - rig.tracked - rig.ignored).is_empty()
                && *count < 3
            {
                *count += 1;
                let mut before =
                    [(); 2].map(|()| (rig.unpack)(&(rig.pack)(&core::array::from_fn(|_| number(&mut random)))));
                effects.reads.iter().for_each(|unit| before[1][usize::from(unit.0)] = before[0][usize::from(unit.0)]);
                trials.push(Trial { line, instruction, before });
            }
        }
        trials
    }

    fn run(&self, rig: &Rig, trials: &[Trial]) -> Vec<State> {
        let folder = tempfile::tempdir().unwrap();
        let states: Vec<u8> = trials.iter().flat_map(|trial| &trial.before).flat_map(rig.pack).collect();
        let mut source = String::from(rig.prologue);
        for Trial { instruction, .. } in trials {
            let bytes = &self.set.bytes(*instruction)[..self.set.size(*instruction).into()];
            source += &format!("trial {}\n", format!("{bytes:?}").trim_matches(['[', ']'])).repeat(2);
        }
        fs::write(folder.path().join("in.s"), source + rig.epilogue).unwrap();
        fs::write(folder.path().join("in.bin"), &states).unwrap();
        let run = Command::new("sh").args(["-ec", rig.command]).current_dir(&folder).output().unwrap();
        let results = fs::read(folder.path().join("out.bin")).unwrap_or_default();
        let results: Vec<State> = results.chunks(states.len() / trials.len() / 2).map(rig.unpack).collect();
        let stopped_at = trials.get(results.len() / 2).map(|trial| &trial.line);
        assert_eq!(stopped_at, None, "{}", String::from_utf8_lossy(&run.stderr));
        results
    }
}

/// Mostly any bits, but often a small number, which makes a telling shift or comparison.
fn number(random: &mut Rng) -> u128 {
    if random.u8(..3) == 0 { random.i128(-2..70) as u128 } else { random.u128(..) }
}

struct Calculator<'a> {
    rig: &'a Rig,
    word_bits: u8,
    state: &'a State,
    values: Vec<Computed>,
    writes: Vec<(Unit, Computed)>,
}

impl Calculator<'_> {
    fn add(&mut self, value: Computed) -> Value {
        self.values.push(value);
        Value(self.values.len() as u32 - 1)
    }

    fn compute(&self, operation: Operation, inputs: &[i64]) -> Option<Computed> {
        use Operation::*;
        let bits = self.word_bits;
        let unsigned = |value: i64| i128::from(value as u64 & u64::MAX >> (64 - bits));
        let flags = |exact: i128, carry: bool| {
            let result = sign_extend(exact as i64, bits);
            Some(Computed::Flags { negative: result < 0, zero: result == 0, carry, overflow: exact != result.into() })
        };
        let single = |value: i64| f32::from_bits(value as u32);
        let float = |value: f32| (!value.is_nan() && bits == 32).then_some(value.to_bits().into());
        let number = match (operation, inputs) {
            (FlagsOfDifference, &[a, b]) => return flags(i128::from(a) - i128::from(b), unsigned(a) >= unsigned(b)),
            (FlagsOfSum, &[a, b]) => {
                return flags(i128::from(a) + i128::from(b), (unsigned(a) + unsigned(b)) >> bits != 0);
            }
            (FlagsOfResult, &[a]) => return flags(a.into(), false),
            (FlagsOfUnsignedCompare, &[a, b]) => return flags((unsigned(a) - unsigned(b)).signum(), false),
            (Select, &[condition, a, b]) => {
                if condition != 0 {
                    a
                } else {
                    b
                }
            }
            (FloatAdd(Precision::Single), &[a, b]) => float(single(a) + single(b))?,
            (FloatSubtract(Precision::Single), &[a, b]) => float(single(a) - single(b))?,
            (FloatMultiply(Precision::Single), &[a, b]) => float(single(a) * single(b))?,
            (FloatDivide(Precision::Single), &[a, b]) => float(single(a) / single(b))?,
            (FloatMultiplyAdd(Precision::Single), &[a, b, c]) => float(single(a).mul_add(single(b), single(c)))?,
            (FloatNegate(Precision::Single), &[a]) => float(-single(a))?,
            _ => fold(operation, inputs, bits)?,
        };
        Some(Computed::Number(sign_extend(number, bits)))
    }
}

impl Machine for Calculator<'_> {
    fn constant(&mut self, value: i64) -> Value {
        self.add(Computed::Number(value))
    }

    fn symbolic(&mut self) -> Value {
        self.add(Computed::Unknown)
    }

    fn read(&mut self, unit: Unit) -> Value {
        let number = Computed::Number(sign_extend(self.state[usize::from(unit.0)] as i64, self.word_bits));
        self.add(if self.rig.tracked.contains(unit) { number } else { Computed::Unknown })
    }

    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        let number = |input: &Value| match self.values[input.0 as usize] {
            Computed::Number(number) => Some(number),
            _ => None,
        };
        let inputs: Option<Vec<i64>> = inputs.iter().map(number).collect();
        self.add(inputs.and_then(|inputs| self.compute(operation, &inputs)).unwrap_or(Computed::Unknown))
    }

    fn test(&mut self, condition: Condition, units: Units) -> Value {
        self.constant((self.rig.satisfies)(self.state, condition, units).into())
    }

    fn load(&mut self, _: Value, _: u8) -> Value {
        self.add(Computed::Unknown)
    }

    fn store(&mut self, _: Value, _: u8, _: Option<Value>) {}

    fn write(&mut self, unit: Unit, value: Value) {
        self.writes.push((unit, self.values[value.0 as usize]));
    }

    fn branch_if(&mut self, _: Value) {}
}
