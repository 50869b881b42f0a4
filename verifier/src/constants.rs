//! Propagates constants through a function, to find the blocks that no state can reach.

use alloc::{vec, vec::Vec};

use lathe_isa::{
    Flow, Unit,
    semantics::{Lane, Meaning, Merge, Step, Value, unit_bits},
};

use crate::{blocks::Blocks, code::Code, platform::Platform};

/// The units that are known, with their values.
type Known = Vec<(Unit, i128)>;

struct Evaluation<'e> {
    platform: Platform,
    before: &'e Known,
    values: Vec<Option<i128>>,
    writes: Known,
    /// Whether it jumps, if that is known.
    jumps: Option<bool>,
}

impl Evaluation<'_> {
    /// A lane that is all of a scalar unit.
    fn whole(&self, Lane { unit, bits, index }: Lane) -> Option<(Unit, u32)> {
        let width = unit_bits(self.platform.target, unit).filter(|&width| width <= 64)?;
        (self.get(bits)? == width.into() && self.get(index)? == 0).then_some((unit, width.into()))
    }

    fn read(&self, Lane { unit, bits, index }: Lane, signed: bool) -> Option<i128> {
        let (bits, index) = (self.get(bits)?, self.get(index)?);
        let is_within = bits > 0 && index >= 0 && bits * (index + 1) <= unit_bits(self.platform.target, unit)?.into();
        let all = self.before.iter().find(|known| known.0 == unit).filter(|_| is_within)?.1;
        let high = all >> (bits * index) << (128 - bits);
        Some(if signed { high >> (128 - bits) } else { (high as u128 >> (128 - bits)) as i128 })
    }

    fn get(&self, value: Value) -> Option<i128> {
        self.values[usize::from(value.0)]
    }

    /// `is_sure` says that the steps are certain to run.
    fn run(&mut self, steps: &[Step], is_sure: bool) {
        for step in steps {
            let (to, value) = match *step {
                Step::Integer { to, operation, bits, inputs: [a, b] } => {
                    (to, self.get(a).zip(self.get(b)).map(|(a, b)| operation.apply(a, b, bits)))
                }
                Step::Select { to, condition, inputs } => {
                    (to, self.get(condition).and_then(|truth| self.get(inputs[usize::from(truth == 0)])))
                }
                Step::Read { to, lane, signed } => (to, self.read(lane, signed)),
                Step::If { to, condition, ref arms } => {
                    let chosen = self.get(condition).map(|truth| &arms[usize::from(truth == 0)]);
                    match chosen {
                        Some(arm) => self.run(&arm.steps, is_sure),
                        None => arms.iter().for_each(|arm| self.run(&arm.steps, false)),
                    }
                    (to, chosen.and_then(|arm| self.get(arm.result)))
                }
                Step::Write { lane, value, merge } => {
                    self.writes.retain(|known| known.0 != lane.unit);
                    let known = self.whole(lane).zip(self.get(value)).filter(|_| is_sure && merge == Merge::Replace);
                    self.writes
                        .extend(known.map(|((unit, bits), value)| (unit, value << (128 - bits) >> (128 - bits))));
                    continue;
                }
                Step::Jump(_) => {
                    self.jumps = is_sure.then_some(true);
                    continue;
                }
                _ => continue,
            };
            self.values[usize::from(to.0)] = value;
        }
    }
}

/// For each block, whether some path with no branch against a constant leads to it.
pub fn reachable(blocks: &Blocks, code: &Code) -> Vec<bool> {
    let platform = Platform::of(code.decoder);
    let first = blocks.all[0].ops.start;
    let ops = &code.ops[first..blocks.all[blocks.all.len() - 1].ops.end];
    let meanings: Vec<Option<Meaning>> =
        ops.iter().map(|op| if op.is_vector() { None } else { code.decoder.meaning(&op.decoded, None) }).collect();
    let (mut entries, mut work) = (vec![None::<Known>; blocks.all.len()], vec![0]);
    // The search sets POWER's summary overflow to zero, which every comparison copies.
    entries[0] = Some(Vec::from_iter(platform.is(lathe_isa::Architecture::Power).then_some((Unit(107), 0))));
    while let Some(number) = work.pop() {
        let (block, mut known, mut jumps) = (&blocks.all[number], entries[number].clone().unwrap_or_default(), None);
        for index in block.ops.clone() {
            let (effects, meaning) = (&code.ops[index].effects, &meanings[index - first]);
            let values = meaning.as_ref().map(|meaning| meaning.constants.clone()).unwrap_or_default();
            let mut evaluation = Evaluation {
                platform,
                before: &known,
                values,
                writes: Vec::new(),
                jumps: meaning.as_ref().map(|_| false),
            };
            meaning.iter().for_each(|meaning| evaluation.run(&meaning.steps, true));
            let (writes, mut lost) = (evaluation.writes, effects.writes);
            jumps = evaluation.jumps;
            lost |= if effects.flow == Flow::Call { platform.clobbered() } else { lost };
            known.retain(|(unit, _)| !lost.contains(*unit));
            known.extend(writes.into_iter().filter(|_| effects.flow != Flow::Call));
        }
        let is_call = code.ops[block.ops.end - 1].effects.flow == Flow::Call;
        let next = block.next.filter(|_| jumps != Some(true) || is_call);
        for successor in next.into_iter().chain(block.targets.iter().copied().filter(|_| jumps != Some(false))) {
            let entry = &mut entries[successor];
            let count = entry.as_ref().map(Vec::len);
            let entry = entry.get_or_insert_with(|| known.clone());
            entry.retain(|pair| known.contains(pair));
            work.extend((count != Some(entry.len())).then_some(successor));
        }
    }
    entries.iter().map(Option::is_some).collect()
}
