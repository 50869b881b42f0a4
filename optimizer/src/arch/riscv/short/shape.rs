//! The length and the widths at which each vector instruction runs, where those are the same on every processor.

use alloc::{vec, vec::Vec};

use lathe_isa::{
    Operand, Unit,
    riscv::{is_masked, unit::V0},
};

use super::forms::{Extension, Work, row};
use crate::{
    analysis::Analyses,
    arch::riscv::vsetvli::model::{Action, Avl, Model, Step, VectorType},
    function::{At, BlockId},
    machine::{env::Env, op::Op},
};

/// The bits that a register of the V extension is sure to have.
const LEAST_VLEN: usize = 128;

/// A constant `vl` that is not zero. Paths that meet may differ in all but that and the ratio.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Configuration {
    pub length: u8,
    ratio: i8,
    pub kind: Option<VectorType>,
}

/// By block: the configuration before each instruction, and last that after them.
pub struct Configurations(Vec<Vec<Option<Configuration>>>);

impl Configurations {
    pub fn of(analyses: &Analyses, model: &Model) -> Self {
        let through = |block: BlockId, entering| {
            let mut states = vec![entering];
            for step in &model.blocks[block.index()] {
                states.push(after(model, step, states[states.len() - 1]));
            }
            states
        };
        let mut blocks: Vec<Vec<Option<Configuration>>> = vec![Vec::new(); model.blocks.len()];
        blocks[BlockId::ROOT.index()] = through(BlockId::ROOT, None);
        // A block's state can only fall, and at most twice.
        let mut work = vec![BlockId::ROOT];
        while let Some(block) = work.pop() {
            let leaving = blocks[block.index()].last().copied().flatten();
            for next in analyses.function[block].successors() {
                let known = blocks[next.index()].first().copied();
                let met = known.map_or(leaving, |known| meet(known, leaving));
                if known != Some(met) {
                    blocks[next.index()] = through(next, met);
                    work.push(next);
                }
            }
        }
        Self(blocks)
    }

    pub fn before(&self, at: At) -> Option<Configuration> {
        *self.0[at.block.index()].get(at.index as usize)?
    }
}

fn meet(a: Option<Configuration>, b: Option<Configuration>) -> Option<Configuration> {
    let (a, b) = a.zip(b).filter(|(a, b)| (a.length, a.ratio) == (b.length, b.ratio))?;
    Some(Configuration { kind: a.kind.filter(|_| a.kind == b.kind), ..a })
}

fn after(model: &Model, step: &Step, before: Option<Configuration>) -> Option<Configuration> {
    let setting = match step.action {
        Action::Set(index) => &model.settings[index],
        Action::Lose | Action::Use(_, true) => return None,
        _ => return before,
    };
    let ratio = setting.kind.ratio();
    let length = match setting.avl {
        Avl::Immediate(length @ 1..) if model.is_granted(length.into(), ratio) => length,
        Avl::Same => before.filter(|it| it.ratio == ratio)?.length,
        _ => return None,
    };
    Some(Configuration { length, ratio, kind: Some(setting.kind) })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Vector(Unit),
    Scalar(Unit),
    Number(i64),
}

#[derive(Clone, Copy)]
pub struct Element {
    pub holder: Holder,
    pub bits: u8,
    pub extension: Extension,
}

/// An instruction each of whose vectors lies in one register.
pub struct Shaped {
    pub work: Work,
    pub length: usize,
    /// The first operand, which a store reads.
    pub result: Element,
    pub sources: Vec<Element>,
}

impl Shaped {
    pub fn of(env: &Env, op: &Op, configuration: Option<Configuration>) -> Option<Self> {
        let mask = is_masked(op.instruction);
        let row = row((op.is_vector() && mask != Some(true)).then(|| env.isa.mnemonic(op.instruction))?)?;
        let (length, width) = match row.work {
            Work::CopyRegister => (0, 3),
            _ => {
                let (length, kind) = configuration.and_then(|it| Some((it.length, it.kind?)))?;
                (kind.width() <= kind.ratio()).then_some((usize::from(length), kind.width()))?
            }
        };
        let access = if let Work::Load(bits) | Work::Store(bits) = row.work { Some(bits) } else { None };
        let mut holders = Vec::new();
        let operands = env.isa.operands(op.instruction);
        for &operand in &operands[..operands.len() - usize::from(mask.is_some())] {
            match operand {
                Operand::Register(it, _) if it.first >= V0 => holders.push(Holder::Vector(it.first)),
                Operand::Register(it, _) => holders.push(Holder::Scalar(it.first)),
                Operand::Immediate(_) if access.is_some() => {}
                Operand::Immediate(number) => holders.push(Holder::Number(number)),
                _ => return None,
            }
        }
        let widths = [(row.result, Extension::Any), row.sources[0], row.sources[1]];
        let element = |(&holder, (scale, extension)): (&Holder, (i8, Extension))| {
            let bits = access.or((3..=6).contains(&(width + scale)).then(|| 1 << (width + scale)))?;
            (length * usize::from(bits) <= LEAST_VLEN).then_some(Element { holder, bits, extension })
        };
        let mut sources: Vec<Element> = holders.iter().zip(widths).map(element).collect::<Option<_>>()?;
        (1..=3).contains(&holders.len()).then(|| Self { work: row.work, length, result: sources.remove(0), sources })
    }

    /// The bytes that it writes at the start of its result's register.
    pub fn written(&self) -> u8 {
        let lanes = match self.work {
            Work::Store(_) | Work::GetFirst => 0,
            Work::Reduce(_) | Work::SetFirst => 1,
            _ => self.length as u8,
        };
        lanes * (self.result.bits / 8)
    }

    /// The registers that it reads, each with how many of its first bytes.
    pub fn read(&self) -> impl Iterator<Item = (Unit, u8)> {
        let own = matches!(self.work, Work::Store(_) | Work::Accumulate { .. }).then_some(&self.result);
        self.sources.iter().chain(own).enumerate().filter_map(|(position, element)| {
            let Holder::Vector(unit) = element.holder else { return None };
            let lanes = match self.work {
                Work::SlideDown | Work::Broadcast => return Some((unit, u8::MAX)),
                Work::GetFirst => 1,
                Work::Reduce(_) if position == 1 => 1,
                _ => self.length as u8,
            };
            Some((unit, lanes * (element.bits / 8)))
        })
    }
}
