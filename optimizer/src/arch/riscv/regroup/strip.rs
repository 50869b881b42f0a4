//! Reads a strip-mined loop: one block that does the same to each element, whatever `vl` it is granted.

use alloc::vec::Vec;

use lathe_isa::{
    Access, Condition, Unit, Units, Value,
    riscv::{
        Elements, elements, is_masked,
        unit::{V0, VL, VTYPE},
    },
};

use super::forms::{Gathering, gathering};
use crate::{
    Reason,
    analysis::{Analyses, graph::Node, loops::LoopId},
    arch::riscv::{
        vector::VLEN,
        vsetvli::model::{Action, Avl, Model, Setting, VectorType},
    },
    function::{At, BlockId},
    machine::{cost::VectorWork, env::Env, op::Op},
    peephole::prepare::screen,
};

const CROSSES_LANES: Reason = Reason::Unvectorizable("its work is not the same for every lane");
const COUNTS_TRIPS: Reason = Reason::Unvectorizable("its scalars do not all step by the elements that it does");
const CARRIES: Reason = Reason::Unvectorizable("it carries a vector that is no total, or reads one at two widths");
const MAX_OPS: usize = 100;

/// Where a vector comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// An instruction of the same trip.
    Trip,
    Invariant,
    Total(Gathering),
}

pub struct Vector {
    pub first: Unit,
    pub width: i8,
    pub origin: Origin,
    /// The last line that uses it.
    pub last_use: usize,
}

pub enum Work {
    Scalar,
    Set(Setting),
    /// Each operand, with the number of its vector.
    Each(Vec<(Elements, usize)>),
}

/// An access, by the register that has its address when a trip starts.
#[derive(Clone, Copy)]
pub struct Stream {
    pub pointer: Unit,
    pub start: Value,
    /// The logarithm of its elements' bytes.
    pub size: i8,
    pub op: Op,
}

pub struct Strip {
    pub preheader: BlockId,
    pub header: BlockId,
    /// All but the branch.
    pub lines: Vec<(Op, Work)>,
    pub vectors: Vec<Vector>,
    /// The pairs of accesses that must be shown to be apart.
    pub suspects: Vec<[Stream; 2]>,
    /// The register with the elements that are left, and what it starts with if that is known.
    pub count: Unit,
    pub known_count: Option<i64>,
    /// The type that a trip starts with.
    pub kind: VectorType,
}

impl Strip {
    /// Nothing, if the loop does not step by `vl`.
    pub fn of(analyses: &mut Analyses, model: &Model, id: LoopId) -> Option<Result<Self, Reason>> {
        let (function, preheader) = (analyses.function, screen(analyses, id).ok()?);
        let &[header] = analyses.loops.blocks(id) else { return None };
        let setting = |index: usize| match model.blocks[header.index()][index].action {
            Action::Set(setting) => Some(model.settings[setting]),
            _ => None,
        };
        let (at, first) = function.positions(header).find_map(|(at, _)| Some((at, setting(at.index as usize)?)))?;
        let Avl::Register(count @ 1..) = first.avl else { return None };
        let (count, is_plain) = (Unit(count), !function[preheader].ends_in_branch() && first.result != 0);
        (is_plain && !analyses.liveness.live_in(header).meets(Units::of(VL) | VTYPE)).then_some(())?;
        let (length, left) = (analyses.values.output(at, Unit(first.result)), analyses.values.input(at, count));
        let (condition, next) = (analyses.values.condition(header)?, analyses.values.at_end(header, count));
        let graph = &mut analyses.values.graph;
        let stays = graph.relation(condition, function[header].taken == Some(header));
        let counts_down = graph[left] == Node::Phi(header, count) && next == graph.subtract(left, length);
        (counts_down && stays == (Condition::Ne, next, graph.constant(0))).then_some(())?;
        let start = analyses.values.at_end(preheader, count);
        let (known_count, kind) = (analyses.values.graph.as_constant(start), first.kind);
        let (lines, vectors, suspects) = Default::default();
        let mut strip = Self { preheader, header, lines, vectors, suspects, count, known_count, kind };
        Some(strip.read(analyses, &setting, length).map(|()| strip))
    }

    fn read(
        &mut self,
        analyses: &mut Analyses,
        setting: &dyn Fn(usize) -> Option<Setting>,
        length: Value,
    ) -> Result<(), Reason> {
        let (env, header, block) = (analyses.env, self.header, &analyses.function[self.header]);
        (block.ops.len() <= MAX_OPS).then_some(()).ok_or(Reason::TooLarge)?;
        (!block.has_barrier).then_some(()).ok_or(Reason::MemoryBarrier)?;
        let (written, scalars) = (block.ops.iter().map(Op::writes).collect::<Units>(), Units::run(Unit(0), V0.0));
        let carried = written & scalars & analyses.liveness.live_in(header);
        let steps = carried.iter().map(|unit| Some((unit, step(analyses, header, unit, length)?)));
        let steps: Vec<(Unit, i64)> = steps.collect::<Option<_>>().ok_or(COUNTS_TRIPS)?;
        let (mut kind, mut streams) = (None::<VectorType>, Vec::new());
        for (at, op) in analyses.function.positions(header).take(block.ops.len() - 1) {
            let work = match setting(at.index as usize) {
                _ if op.fixed || op.writes().meets(analyses.function.contract.reserved) => {
                    return Err(Reason::Exact(env.text(op)));
                }
                Some(found) => {
                    let is_again = |analyses: &mut Analyses| match found.avl {
                        Avl::Register(asked) => found.result == 0 && analyses.values.input(at, Unit(asked)) == length,
                        avl => avl == Avl::Same,
                    };
                    let is_alike = kind.is_none() || found.kind.ratio() == self.kind.ratio() && is_again(analyses);
                    kind = Some(is_alike.then_some(found.kind).ok_or(COUNTS_TRIPS)?);
                    Work::Set(found)
                }
                None if !op.is_vector() => {
                    let is_plain = op.is_pure() && !op.raises && (op.touches() - scalars).is_empty();
                    is_plain.then_some(Work::Scalar).ok_or_else(|| Reason::NoLaneForm(env.text(op)))?
                }
                None => {
                    let operands = kind.and_then(|kind| elements(op.instruction, kind.width())).ok_or(CROSSES_LANES)?;
                    if op.accesses_memory() {
                        streams.push(self.stream(analyses, at, &steps, operands[0].width - 3)?);
                    } else if (op.reads & scalars & written).iter().any(|unit| varies(analyses, at, unit)) {
                        return Err(CROSSES_LANES);
                    }
                    Work::Each(self.follow(env, op, &operands, kind.unwrap_or(self.kind))?)
                }
            };
            self.lines.push((*op, work));
        }
        self.check_carried()?;
        for (index, later) in streams.iter().enumerate() {
            let is_suspect = |earlier: &&Stream| {
                (earlier.op.effects.stores || later.op.effects.stores)
                    && (earlier.start, earlier.size) != (later.start, later.size)
                    && !earlier.op.memory.origin().is_apart_from(later.op.memory.origin())
            };
            for &earlier in streams[..index].iter().filter(is_suspect) {
                let places = |pair: &[Stream; 2]| pair.map(|it| (it.start, it.size));
                let is_known =
                    |known| [[earlier, *later], [*later, earlier]].iter().any(|it| places(it) == places(known));
                self.suspects.extend((!self.suspects.iter().any(is_known)).then_some([earlier, *later]));
            }
        }
        Ok(())
    }

    fn stream(&self, analyses: &mut Analyses, at: At, steps: &[(Unit, i64)], size: i8) -> Result<Stream, Reason> {
        let op = analyses.function[at];
        op.memory.is_ordinary().then_some(()).ok_or(Reason::UnknownMemory)?;
        let base = (op.reads & analyses.env.convention.general).iter().next().ok_or(COUNTS_TRIPS)?;
        let address = analyses.values.input(at, base);
        let is_it = |&&(unit, step): &&(Unit, i64)| {
            analyses.values.graph[address] == Node::Phi(self.header, unit) && step == 1 << size
        };
        let &(pointer, _) = steps.iter().find(is_it).ok_or(COUNTS_TRIPS)?;
        Ok(Stream { pointer, start: analyses.values.at_end(self.preheader, pointer), size, op })
    }

    /// The registers that a vector of this loop has.
    pub fn units(&self, first: Unit, width: i8) -> Units {
        Units::run(first, self.registers(width, 0))
    }

    /// How many those are, once groups have been doubled so many times.
    pub fn registers(&self, width: i8, doublings: i8) -> u8 {
        if width == 0 { 1 } else { 1 << (width - self.kind.ratio() + doublings).max(0) }
    }

    /// The vector that an operand reads.
    fn find(&mut self, Elements { first, width, .. }: Elements) -> Result<usize, Reason> {
        let (units, line) = (self.units(first, width), self.lines.len());
        let number = self.vectors.iter().rposition(|it| self.units(it.first, it.width).meets(units));
        let number = number.unwrap_or_else(|| {
            self.vectors.push(Vector { first, width, origin: Origin::Invariant, last_use: line });
            self.vectors.len() - 1
        });
        let vector = &mut self.vectors[number];
        vector.last_use = line;
        ((vector.first, vector.width) == (first, width) && !matches!(vector.origin, Origin::Total(_)))
            .then_some(number)
            .ok_or(CARRIES)
    }

    /// Numbers the vectors of an instruction.
    fn follow(
        &mut self,
        env: &Env,
        op: &Op,
        operands: &[Elements],
        kind: VectorType,
    ) -> Result<Vec<(Elements, usize)>, Reason> {
        let (known, is_masked) = (self.vectors.len(), is_masked(op.instruction) == Some(true));
        if is_masked {
            self.find(Elements { first: V0, width: 0, access: Access::Read })?;
        }
        let mut numbered = Vec::new();
        for &operand in operands {
            let is_read = operand.access != Access::Write || is_masked;
            numbered.push((operand, if is_read { self.find(operand)? } else { usize::MAX }));
        }
        let Some(&(result, old)) = numbered.first().filter(|it| it.0.access != Access::Read) else {
            return Ok(numbered);
        };
        let is_result = |it: &&(Elements, usize)| (it.0.first, it.0.width) == (result.first, result.width);
        let is_read = |it: &(Elements, usize)| it.0.access != Access::Write && is_result(&it);
        let reads: u8 = numbered.iter().enumerate().map(|(place, it)| u8::from(is_read(it)) << place).sum();
        let own = numbered.iter().filter(is_result).map(|it| it.1).min().unwrap_or(old);
        numbered[0].1 = match self.vectors.get_mut(own) {
            Some(vector) if matches!(vector.origin, Origin::Invariant) => {
                // Its tail is what earlier trips have gathered.
                let is_kept = own >= known && !is_masked && kind.policies() & VectorType::TAIL_AGNOSTIC == 0;
                let how = gathering(env.isa.mnemonic(op.instruction))
                    .filter(|how| is_kept && reads.is_power_of_two() && reads & how.places != 0)
                    .ok_or(CARRIES)?;
                (!how.is_float || env.options.fast_math).then_some(()).ok_or(Reason::NeedsFastMath)?;
                vector.origin = Origin::Total(how);
                own
            }
            _ if old != usize::MAX => old,
            _ => {
                let (Elements { first, width, .. }, last_use) = (result, self.lines.len());
                self.vectors.push(Vector { first, width, origin: Origin::Trip, last_use });
                self.vectors.len() - 1
            }
        };
        Ok(numbered)
    }

    /// What a trip starts with must fill whole registers, which nothing else writes.
    fn check_carried(&self) -> Result<(), Reason> {
        let units = |it: &Vector| self.units(it.first, it.width);
        for vector in self.vectors.iter().filter(|it| !matches!(it.origin, Origin::Trip)) {
            let is_shared = self.vectors.iter().filter(|other| units(other).meets(units(vector))).count() > 1;
            (!is_shared).then_some(()).ok_or(CARRIES)?;
            if vector.width < self.kind.ratio() {
                return Err(Reason::Unvectorizable("it starts with a mask, or with a part of a register"));
            }
        }
        Ok(())
    }

    /// The elements of a trip, on the hardware that costs describe.
    pub fn lanes(&self) -> i64 {
        VLEN >> self.kind.ratio()
    }

    /// The cycles of a trip whose groups have been doubled so many times.
    pub fn cycles(&self, env: &Env, doublings: i8) -> f32 {
        let cycles = |(op, work): &(Op, Work)| match (work, VectorWork::of(op)) {
            (Work::Each(operands), Some(work)) => {
                let registers = operands.iter().map(|it| self.registers(it.0.width, doublings)).max().unwrap_or(1);
                env.vector_cycles(work, registers, self.lanes() << doublings)
            }
            _ => env.cycles(op),
        };
        self.lines.iter().map(cycles).sum::<f32>() + 1.0
    }
}

/// The multiple of `length` that a trip adds to a register.
fn step(analyses: &mut Analyses, header: BlockId, unit: Unit, length: Value) -> Option<i64> {
    let (first, next) = (analyses.values.before(header.at(0), unit), analyses.values.at_end(header, unit));
    let change = analyses.values.graph.subtract(next, first);
    let change = analyses.values.graph.linear(change);
    if let ([(term, multiple)], 0) = (&change.terms[..], change.constant) {
        (*term == length).then_some(*multiple)
    } else {
        None
    }
}

fn varies(analyses: &mut Analyses, at: At, unit: Unit) -> bool {
    let value = analyses.values.input(at, unit);
    analyses.values.graph.home(value) == at.block
}
