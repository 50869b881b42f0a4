//! How many of each vector register's first bytes matter.
//!
//! To liveness by registers, every vector write is partial and so ends nothing. Here a write ends a value if no later
//! code reads past what it writes, whatever the policy for the tail.

use alloc::{vec, vec::Vec};

use lathe_isa::{Unit, Units, riscv::unit::V0};

use super::{
    forms::Work,
    shape::{Configurations, Holder, Shaped},
};
use crate::{
    analysis::{Analyses, liveness::leaving},
    function::BlockId,
    machine::op::Op,
};

/// For each register; the greatest number stands for all of it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Bytes([u8; 32]);

impl Bytes {
    pub fn of(&self, unit: Unit) -> u8 {
        self.0[usize::from(unit.0 - V0.0)]
    }

    fn set(&mut self, unit: Unit, bytes: u8) {
        self.0[usize::from(unit.0 - V0.0)] = bytes;
    }

    fn set_all(&mut self, units: Units, bytes: u8) {
        (units & Units::run(V0, 32)).iter().for_each(|unit| self.set(unit, bytes));
    }

    fn raise(&mut self, unit: Unit, bytes: u8) {
        self.set(unit, self.of(unit).max(bytes));
    }

    fn step_back(&mut self, analyses: &Analyses, op: &Op, shaped: Option<&Shaped>) {
        let Some(shaped) = shaped else {
            self.set_all(op.writes(), 0);
            let reads = if op.is_call() { analyses.liveness.before(op, Units::NONE) } else { op.reads };
            return self.set_all(reads, u8::MAX);
        };
        match (shaped.work, shaped.result.holder, shaped.sources.first().map(|it| it.holder)) {
            (Work::CopyRegister, Holder::Vector(to), Some(Holder::Vector(from))) => {
                let bytes = self.of(to);
                self.set(to, 0);
                self.raise(from, bytes);
            }
            (_, Holder::Vector(to), _) if self.of(to) <= shaped.written() => self.set(to, 0),
            _ => {}
        }
        shaped.read().for_each(|(unit, bytes)| self.raise(unit, bytes));
    }
}

/// What matters on entry to each block.
pub fn live_bytes(analyses: &Analyses, configurations: &Configurations) -> Vec<Bytes> {
    let (env, function) = (analyses.env, analyses.function);
    let shapes = |block: BlockId| -> Vec<Option<Shaped>> {
        function.positions(block).map(|(at, op)| Shaped::of(env, op, configurations.before(at))).collect()
    };
    let shapes: Vec<_> = function.ids().map(shapes).collect();
    let mut entering = vec![Bytes::default(); function.blocks.len()];
    analyses.cfg.solve_backward(|block| {
        let mut live = Bytes::default();
        live.set_all(leaving(function, block), u8::MAX);
        for next in function[block].successors() {
            Units::run(V0, 32).iter().for_each(|unit| live.raise(unit, entering[next.index()].of(unit)));
        }
        for (op, shaped) in function[block].ops.iter().zip(&shapes[block.index()]).rev() {
            live.step_back(analyses, op, shaped.as_ref());
        }
        live.set_all(function.contract.reserved, u8::MAX);
        core::mem::replace(&mut entering[block.index()], live) != live
    });
    entering
}
