//! Keeps call frame information true.
//!
//! Lifting gives each instruction the row of the frame table that holds for it. Output replays the directives in
//! their new order, and adds what it takes to reach each instruction's row, as changed by its [`SaveArea`].

use alloc::vec::Vec;

use lathe_assembler::Frame;
use lathe_isa::Unit;

use crate::machine::{
    env::Env,
    op::{RowId, SaveArea},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Offset(i32),
    Register(u16),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Row {
    /// The register and offset that give the frame's address; `None` outside any frame entry.
    base: Option<(u16, i32)>,
    rules: Vec<(u16, Rule)>,
}

impl Row {
    fn rule(&self, register: u16) -> Option<Rule> {
        self.rules.iter().find(|(known, _)| *known == register).map(|&(_, rule)| rule)
    }

    fn set(&mut self, register: u16, rule: Option<Rule>) {
        self.rules.retain(|(known, _)| *known != register);
        self.rules.extend(rule.map(|rule| (register, rule)));
    }

    fn saving(mut self, save_area: SaveArea, env: &Env) -> Self {
        let number = |unit| env.isa.dwarf_number(unit).unwrap_or_default();
        if let Some((from, to)) = save_area.moved.filter(|&(from, _)| self.rule(number(from)).is_none()) {
            self.set(number(from), Some(Rule::Register(number(to))));
        }
        let Some((base, mut depth)) = self.base.filter(|&(base, _)| base == number(env.convention.stack_pointer))
        else {
            return self;
        };
        self.base = Some((base, depth.wrapping_add_unsigned(save_area.bytes(env))));
        for unit in (0..32).rev().filter(|bit| save_area.pushed >> bit & 1 != 0).map(Unit) {
            depth = depth.wrapping_add((env.word_bits / 8).into());
            if self.rule(number(unit)).is_none() {
                self.set(number(unit), Some(Rule::Offset(depth.wrapping_neg())));
            }
        }
        // Each part of a vector register is a word, and the lowest is saved at the lowest address.
        depth = depth.wrapping_add(save_area.below.into());
        for unit in (env.convention.preserved & env.convention.vector).iter().take(usize::from(save_area.below / 4)) {
            if self.rule(number(unit)).is_none() {
                self.set(number(unit), Some(Rule::Offset(depth.wrapping_neg())));
            }
            depth = depth.wrapping_sub(4);
        }
        self
    }
}

/// Follows directives as an unwinder does.
#[derive(Clone, Debug, Default)]
pub struct Cursor {
    row: Row,
    remembered: Vec<Row>,
    /// What the row is known to describe, until the next directive.
    reached: Option<(RowId, SaveArea)>,
}

impl Cursor {
    /// Applies a directive, or refuses one that has lost its partner.
    pub fn follow(&mut self, directive: Frame, env: &Env) -> bool {
        self.reached = None;
        let (base, depth) = self.row.base.unwrap_or_default();
        match directive {
            Frame::Start(_) => {
                let stack_pointer = env.isa.dwarf_number(env.convention.stack_pointer).unwrap_or_default();
                self.row = Row { base: Some((stack_pointer, 0)), rules: Vec::new() };
            }
            Frame::End => self.row = Row::default(),
            Frame::Remember => self.remembered.push(self.row.clone()),
            Frame::Recall => match self.remembered.pop() {
                Some(row) => self.row = row,
                None => return self.row.base.is_none(),
            },
            _ if self.row.base.is_none() => {}
            Frame::Define(base, depth) => self.row.base = Some((base, depth)),
            Frame::DefineRegister(base) => self.row.base = Some((base, depth)),
            Frame::DefineOffset(depth) => self.row.base = Some((base, depth)),
            Frame::AdjustOffset(change) => self.row.base = Some((base, depth.wrapping_add(change))),
            Frame::Offset(register, offset) => self.row.set(register, Some(Rule::Offset(offset))),
            Frame::RelativeOffset(register, offset) => {
                self.row.set(register, Some(Rule::Offset(offset.wrapping_sub(depth))))
            }
            Frame::InRegister(register, holder) => self.row.set(register, Some(Rule::Register(holder))),
            Frame::Restore(register) => self.row.set(register, None),
            _ => {}
        }
        true
    }

    /// Names the current row.
    pub fn record(&mut self, rows: &mut Rows) -> RowId {
        if self.row.base.is_none() {
            return RowId::default();
        }
        let (row, _) = *self.reached.get_or_insert_with(|| {
            rows.0.push(self.row.clone());
            (RowId(rows.0.len() as u32), SaveArea::default())
        });
        row
    }

    /// Gives the directives that lead from the current row to an instruction's.
    pub fn reach(&mut self, rows: &Rows, row: RowId, save_area: SaveArea, env: &Env, emit: &mut dyn FnMut(Frame)) {
        if row == RowId::default() || self.row.base.is_none() || self.reached == Some((row, save_area)) {
            return;
        }
        let wanted = rows.0[row.0 as usize - 1].clone().saving(save_area, env);
        match (self.row.base, wanted.base) {
            (Some(now), Some(then)) if now.0 != then.0 => emit(Frame::Define(then.0, then.1)),
            (Some(now), Some(then)) if now.1 != then.1 => emit(Frame::DefineOffset(then.1)),
            _ => {}
        }
        for &(register, _) in self.row.rules.iter().filter(|(register, _)| wanted.rule(*register).is_none()) {
            emit(Frame::Restore(register));
        }
        for &(register, rule) in wanted.rules.iter().filter(|(register, rule)| self.row.rule(*register) != Some(*rule))
        {
            emit(match rule {
                Rule::Offset(offset) => Frame::Offset(register, offset),
                Rule::Register(holder) => Frame::InRegister(register, holder),
            });
        }
        self.row = wanted;
        self.reached = Some((row, save_area));
    }
}

/// The rows of a function's frame table.
#[derive(Clone, Debug, Default)]
pub struct Rows(Vec<Row>);
