//! Joins names into variables, so that phis and as many copies as possible need no code.
//!
//! Each phi is first given copies of its own. Two names may then be one variable unless they are live together with
//! different values, as Boissinot and others describe.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use lathe_isa::{Access, Unit};

use crate::{
    Reason,
    analysis::cfg::Cfg,
    function::{At, BlockId, edit::Position},
    ir::{Body, Class, Instruction, Kind, Leaders, Name, Operand, live::Live},
};

/// On an edge that is taken this often, copies go before the branch and save a jump.
const USUAL: f32 = 0.6;

/// Names that share a register or a slot, by the number of their leader.
pub type Variable = Name;

pub struct Variables {
    /// For each name that is allocated.
    pub of: Vec<Option<Variable>>,
    /// For each variable, the instruction that could make its value again wherever it is live.
    pub makers: Vec<Option<At>>,
    /// For each variable, how many instructions change it.
    pub writers: Vec<u32>,
    /// For each variable, whether the input had it in a slot, and whether it may be given one.
    pub was_spilled: Vec<bool>,
    pub may_spill: Vec<bool>,
}

/// Gives each phi names that nothing else uses, and each edge into a join a block that only leads there.
pub fn isolate_phis(body: &mut Body) {
    let cfg = Cfg::of(&body.outline);
    let is_unset = |it: &&Instruction| matches!(it.kind, Kind::Given) && it.anchor.is_none();
    let unset: Vec<Name> =
        body[body.start].instructions.iter().filter(is_unset).flat_map(|it| &it.results).map(|it| it.name).collect();
    for &join in cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        for &from in cfg.predecessors(join) {
            let needs_landing = body.forks(from) && join != BlockId::TABLE;
            let is_early = !needs_landing || body.flow(from, join) >= USUAL * body[from].frequency;
            if is_early {
                copy_inputs(body, from, join, &unset);
            }
            if needs_landing {
                let landing = body.split_edge(from, join, Position::After(from));
                if !is_early {
                    copy_inputs(body, landing, join, &unset);
                }
            }
        }
        // A jump table has no place for code.
        for index in (0..body[join].phis.len()).filter(|_| join != BlockId::TABLE) {
            let result = body[join].phis[index].result;
            if !body.home(result).is_bound {
                let own = body.name(body.home(result));
                body[join].phis[index].result = own;
                body[join].instructions.insert(0, Instruction::copy(result, own));
            }
        }
    }
}

fn copy_inputs(body: &mut Body, from: BlockId, join: BlockId, unset: &[Name]) {
    let phis = body[join].phis.iter().enumerate().filter(|(_, phi)| !body.home(phi.result).is_bound);
    let mut moves: Vec<(usize, Name, Name)> =
        phis.filter_map(|(index, phi)| Some((index, phi.result, phi.from(from)?))).collect();
    while !moves.is_empty() {
        // A phi's old value is read before its new one is set, where that can be.
        let is_read = |result: Name| moves.iter().any(|other| other.2 == result && other.1 != result);
        let (index, result, source) = moves.remove(moves.iter().position(|it| !is_read(it.1)).unwrap_or(0));
        let own = body.name(body.home(result));
        let copy = match unset.contains(&source) {
            true => Instruction::new(Kind::Given, Vec::new(), vec![Operand::free(own, Access::Write)]),
            false => Instruction::copy(own, source),
        };
        let end = body[from].end();
        body[from].instructions.insert(end, copy);
        body[join].phis[index].inputs.iter_mut().filter(|input| input.0 == from).for_each(|input| input.1 = own);
    }
}

/// Positions at which a name is live, with the name that first had its value. They are sorted by their starts.
type Life = Vec<(Range<u32>, Name)>;

fn lives(body: &Body, cfg: &Cfg, values: &[Name]) -> Vec<Life> {
    let live = Live::of(body, cfg, |_| true);
    let (mut lives, mut ends, mut start) = (vec![Life::new(); body.homes.len()], vec![None; body.homes.len()], 0);
    for &id in &cfg.order {
        let block = &body[id];
        let end = start + 2 * block.instructions.len() as u32 + 2;
        live.leaving(id).iter().for_each(|name| ends[name.index()] = Some(end));
        let mut close = |ends: &mut [Option<u32>], name: Name, from: u32| {
            lives[name.index()].push((from..ends[name.index()].take().unwrap_or(from + 1), values[name.index()]));
        };
        for (index, instruction) in block.instructions.iter().enumerate().rev() {
            let writing = start + 2 * index as u32 + 2;
            instruction.results.iter().for_each(|result| close(&mut ends, result.name, writing));
            instruction.inputs.iter().for_each(|input| _ = ends[input.name.index()].get_or_insert(writing));
        }
        let entering = live.entering(id).iter().copied().chain(block.phis.iter().map(|phi| phi.result));
        entering.for_each(|name| close(&mut ends, name, start));
        start = end;
    }
    lives.iter_mut().for_each(|life| life.sort_unstable_by_key(|piece| piece.0.start));
    lives
}

/// Both lives as one, unless they clash.
fn united(one: &Life, other: &Life) -> Option<Life> {
    let (mut life, mut rest) = (Life::with_capacity(one.len() + other.len()), [&one[..], &other[..]]);
    while let Some(earlier) = rest.iter_mut().filter(|rest| !rest.is_empty()).min_by_key(|rest| rest[0].0.start) {
        let (range, value) = earlier.split_off_first()?.clone();
        match life.last_mut().filter(|last| range.start < last.0.end) {
            Some(last) if last.1 == value => last.0.end = last.0.end.max(range.end),
            Some(_) => return None,
            None => life.push((range, value)),
        }
    }
    Some(life)
}

fn covers(outer: &Life, inner: &Life) -> bool {
    inner.iter().all(|(range, _)| {
        let next = outer.partition_point(|piece| piece.0.start <= range.start);
        next > 0 && outer[next - 1].0.end >= range.end
    })
}

impl Variables {
    pub fn of(body: &Body, cfg: &Cfg) -> Result<Self, Reason> {
        let count = body.homes.len();
        let placed = || {
            cfg.order
                .iter()
                .flat_map(|&id| body[id].instructions.iter().enumerate().map(move |(index, it)| (id.at(index), it)))
        };
        let mut definitions = vec![0; count];
        placed().flat_map(|(_, it)| &it.results).for_each(|result| definitions[result.name.index()] += 1);
        let mut values: Vec<Name> = (0..count as u32).map(Name).collect();
        let mut pairs: Vec<(f32, Name, Name)> = Vec::new();
        for (at, instruction) in placed() {
            for input in &instruction.inputs {
                let is_copy = matches!(instruction.kind, Kind::Copy);
                let Some(tie) = input.tie.or(is_copy.then_some(0)) else { continue };
                let result = instruction.results[usize::from(tie)].name;
                pairs.push((body[at.block].frequency, result, input.name));
                if is_copy && definitions[result.index()] == 1 && definitions[input.name.index()] <= 1 {
                    values[result.index()] = values[input.name.index()];
                }
            }
        }
        let (mut lives, mut leaders) = (lives(body, cfg, &values), Leaders::new(count));
        let mut unite = |leaders: &mut Leaders, one: Name, other: Name| {
            let (one, other) = (leaders.of(one), leaders.of(other));
            if one != other {
                lives[one.index()] = united(&lives[one.index()], &lives[other.index()])?;
                lives[other.index()] = Life::new();
                leaders.join(other.0, one.0);
            }
            Some(())
        };
        for phi in body.blocks.iter().flat_map(|block| &block.phis).filter(|phi| !body.home(phi.result).is_bound) {
            phi.inputs
                .iter()
                .try_for_each(|input| unite(&mut leaders, phi.result, input.1))
                .ok_or(Reason::Registers)?;
        }
        pairs.retain(|pair| {
            [pair.1, pair.2].iter().all(|&it| !body.home(it).is_bound)
                && body.home(pair.1).class == body.home(pair.2).class
        });
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.into_iter().for_each(|(_, result, input)| _ = unite(&mut leaders, result, input));

        // All the names that are bound to one register are one variable.
        let mut bound = [None; Unit::COUNT];
        let variable = |name: Name| match body.home(name) {
            home if home.class == Class::Special => None,
            home if let Some(unit) = home.binding() => Some(*bound[usize::from(unit.0)].get_or_insert(name)),
            _ => Some(leaders.of(name)),
        };
        let of: Vec<Option<Variable>> = (0..count as u32).map(Name).map(variable).collect();
        let (mut makers, mut writers) = (vec![None; count], vec![0; count]);
        for (at, instruction) in placed() {
            for variable in instruction.results.iter().filter_map(|result| of[result.name.index()]) {
                if !matches!(instruction.kind, Kind::Copy) || of[instruction.inputs[0].name.index()] != Some(variable) {
                    let is_at_hand = |input: &Operand| {
                        of[input.name.index()].is_none() && covers(&lives[input.name.index()], &lives[variable.index()])
                    };
                    let stands_alone = is_remakeable(instruction)
                        && !body.home(variable).is_bound
                        && instruction.inputs.iter().all(is_at_hand);
                    writers[variable.index()] += 1;
                    makers[variable.index()] = Some(at).filter(|_| stands_alone && writers[variable.index()] == 1);
                }
            }
        }
        let mut was_spilled = vec![false; count];
        of.iter()
            .zip(&body.homes)
            .filter(|it| it.1.was_spilled)
            .filter_map(|it| *it.0)
            .for_each(|it| was_spilled[it.index()] = true);
        Ok(Self { of, makers, writers, was_spilled, may_spill: vec![true; count] })
    }
}

/// Whether an instruction gives the same in any register, and does nothing else.
pub fn is_remakeable(instruction: &Instruction) -> bool {
    let is_plain = instruction.op().map_or(matches!(instruction.kind, Kind::Given | Kind::Frame(..)), |op| {
        op.is_pure() && !op.raises && op.guard() == lathe_isa::Guard::Always
    });
    is_plain && instruction.anchor.is_none() && matches!(instruction.results[..], [Operand { choices: Some(_), .. }])
}
