//! Writes the copy of a strip-mined loop, with what comes before and after it.

use alloc::{string::String, vec, vec::Vec};

use lathe_isa::{
    Access, Condition, Operation, Register, Unit, Units,
    riscv::{Elements, feature, unit::V0},
};

use super::{
    forms::fold,
    groups::allocate,
    strip::{Origin, Strip, Work},
};
use crate::{
    Reason,
    analysis::Analyses,
    arch::riscv::{
        ZERO, forms,
        vsetvli::model::{Avl, VectorType},
    },
    codegen::region::general_registers,
    function::{
        BlockId,
        edit::{Edits, Position},
    },
    machine::{cost::VectorWork, env::Env, op::Op},
};

const MAX_SUSPECTS: usize = 6;
/// How many times in a hundred the loop is expected to be too short, a check to fail, and the copy to go round again.
const CHANCES: [u8; 3] = [40, 6, 75];

pub struct Version {
    preheader: BlockId,
    header: BlockId,
    doublings: i8,
    /// Each ends with a branch to the loop.
    checks: Vec<Vec<Op>>,
    setup: Vec<Op>,
    trip: Vec<Op>,
    folding: Vec<Op>,
    /// The loop is left at least 2^`kept` whole trips.
    kept: i8,
}

struct Writer<'w, 'p, 'a> {
    env: &'w Env<'p, 'a>,
    strip: &'w Strip,
    ops: Vec<Op>,
}

impl Writer<'_, '_, '_> {
    fn push(&mut self, form: String) -> Option<()> {
        self.env.assemble(form).map(|op| self.ops.push(op))
    }

    fn compute(&mut self, operation: Operation, registers: [Unit; 3]) -> Option<()> {
        let [to, a, b] = registers.map(|unit| self.env.name(unit));
        self.push(forms::compute(to, a, b, operation))
    }

    fn shift(&mut self, operation: Operation, [to, from]: [Unit; 2], amount: i8) -> Option<()> {
        self.push(forms::compute_with(self.env.name(to), self.env.name(from), amount, operation))
    }

    /// Ends a block.
    fn branch(&mut self, relation: Condition, [a, b]: [Unit; 2], percent: u8) -> Option<Vec<Op>> {
        let op = self.env.assemble(forms::branch(self.env.name(a), self.env.name(b), self.env.anywhere, relation))?;
        self.ops.push(Op { taken_percent: Some(percent), ..op });
        Some(core::mem::take(&mut self.ops))
    }

    /// Asks for VLMAX, or with no register for that, keeps the length.
    fn configure(&mut self, to: Unit, width: i8, doublings: i8, policies: u8) -> Option<()> {
        let widest = if self.env.has(feature::V) { 6 } else { 5 };
        let kind = VectorType::shaped(width, self.strip.kind.ratio() - doublings, policies, widest)?;
        self.push(forms::set_length(self.env.name(to), self.env.name(ZERO), kind.0))
    }
}

impl Version {
    pub fn of(analyses: &Analyses, strip: &Strip, doublings: i8) -> Result<Self, Reason> {
        let (env, function, header) = (analyses.env, analyses.function, strip.header);
        (strip.suspects.len() <= MAX_SUSPECTS).then_some(()).ok_or(Reason::TooManyChecks)?;
        let touched: Units = function[header].ops.iter().map(Op::touches).collect();
        let free = !(analyses.liveness.live_in(header) | touched);
        let firsts = allocate(strip, doublings, free & Units::run(V0, 32)).ok_or(Reason::VectorRegisters)?;
        // What a trip only writes is free until the copy starts.
        let spare = |units: Units| {
            let units = units - env.backend.reservable() - env.backend.frame_pointers() - function.contract.reserved;
            general_registers(env).map(|it| it.first).filter(move |&unit| units.contains(unit))
        };
        let limit = spare(free).next().ok_or(Reason::Registers)?;
        let mut others = spare(!analyses.liveness.live_in(header) - limit);
        let (Some(scratch), Some(span)) = (others.next(), others.next()) else { return Err(Reason::Registers) };
        // Hardware may share the last two trips' elements evenly, and leave the tails of the trip before.
        let temporaries = strip.vectors.iter().filter(|it| matches!(it.origin, Origin::Trip));
        let temporaries: Units = temporaries.map(|it| strip.units(it.first, it.width)).collect();
        let after = function[header].successors().filter(|&next| next != header);
        let kept = i8::from(after.map(|next| analyses.liveness.live_in(next)).any(|live| live.meets(temporaries)));
        let (checks, setup, trip, folding) = Default::default();
        let mut version = Self { preheader: strip.preheader, header, doublings, checks, setup, trip, folding, kept };
        let written = version.write(&mut Writer { env, strip, ops: Vec::new() }, &firsts, [limit, scratch, span]);
        written.map(|()| version).ok_or(Reason::Unvectorizable("its groups are as large as they can be"))
    }

    fn write(&mut self, out: &mut Writer, firsts: &[Unit], [limit, scratch, span]: [Unit; 3]) -> Option<()> {
        use Operation::{Add, ShiftLeft, ShiftRightUnsigned, Subtract};
        let (env, strip, doublings) = (out.env, out.strip, self.doublings);
        let agnostic = VectorType::TAIL_AGNOSTIC | VectorType::MASK_AGNOSTIC;
        out.configure(limit, strip.kind.width(), doublings, agnostic)?;
        out.shift(ShiftLeft, [scratch, limit], 1)?;
        self.checks = vec![out.branch(Condition::Lo, [strip.count, scratch], CHANCES[0])?];
        for &[a, b] in &strip.suspects {
            for (number, (low, high)) in [(a, b), (b, a)].into_iter().enumerate() {
                out.compute(Subtract, [scratch, high.pointer, low.pointer])?;
                if number == 0 || a.size != b.size {
                    out.shift(ShiftLeft, [span, strip.count], low.size)?;
                }
                self.checks.push(out.branch(Condition::Lo, [scratch, span], CHANCES[1])?);
            }
        }
        out.shift(ShiftRightUnsigned, [scratch, limit], doublings - self.kept)?;
        out.compute(Add, [limit, limit, scratch])?;
        let carried = || strip.vectors.iter().zip(firsts).filter(|it| !matches!(it.0.origin, Origin::Trip));
        let parts = |first: Unit, width: i8| {
            (0..1 << doublings).map(move |part| Unit(first.0 + part * strip.registers(width, 0)))
        };
        for (vector, &first) in carried() {
            if matches!(vector.origin, Origin::Total(how) if !how.is_idempotent) {
                out.configure(ZERO, vector.width, doublings, agnostic)?;
                out.push(forms::splat_number(env.name(first), 0))?;
                continue;
            }
            for part in parts(first, vector.width) {
                out.push(forms::copy_registers(
                    env.name(part),
                    env.name(vector.first),
                    strip.registers(vector.width, 0),
                ))?;
            }
        }
        self.setup = core::mem::take(&mut out.ops);

        for (op, work) in &strip.lines {
            match work {
                Work::Scalar => out.ops.push(*op),
                Work::Set(setting) => {
                    let to = if setting.avl == Avl::Same { ZERO } else { Unit(setting.result) };
                    out.configure(to, setting.kind.width(), doublings, setting.kind.policies())?;
                }
                Work::Each(operands) => {
                    let rename = |register: Register, access: Access| {
                        let is_it = |it: &&(_, usize)| {
                            let Elements { first, access: own, .. } = it.0;
                            first == register.first && (own == Access::Read) == (access == Access::Read)
                        };
                        operands.iter().find(is_it).map_or(register, |it| firsts[it.1].into())
                    };
                    out.ops.push(env.rebuild(op, op.guard(), &rename)?);
                }
            }
        }
        self.trip = out.branch(Condition::Hs, [strip.count, limit], CHANCES[2])?;

        for (vector, &first) in carried() {
            let Origin::Total(how) = vector.origin else { continue };
            out.configure(scratch, vector.width, 0, agnostic)?;
            parts(first, vector.width)
                .try_for_each(|part| out.push(fold(env.name(vector.first), env.name(part), how.stem)))?;
        }
        self.folding = core::mem::take(&mut out.ops);
        Some(())
    }

    /// The modelled cycles of the copy and the loop together.
    pub fn cycles(&self, env: &Env, strip: &Strip, count: i64) -> f32 {
        let (narrow, wide) = (strip.lanes(), strip.lanes() << self.doublings);
        let trips = if count < 2 * wide { 0 } else { (count - (narrow << self.kept)) / wide };
        let around = self.checks[1..].iter().chain([&self.setup, &self.folding]).filter(|_| trips > 0);
        let cycles = |op: &Op| VectorWork::of(op).map_or(1.0, |_| env.vector_cycles(VectorWork::Arithmetic, 1, 0));
        around.chain([&self.checks[0]]).flatten().map(cycles).sum::<f32>()
            + trips as f32 * strip.cycles(env, self.doublings)
            + ((count - trips * wide) as u64).div_ceil(narrow as u64) as f32 * strip.cycles(env, 0)
    }

    pub fn install(self, edits: &mut Edits) {
        let (mut last, header, checks) = (self.preheader, self.header, self.checks.len());
        let mut add = |ops: Vec<Op>| {
            let fresh = ops.into_iter().map(|op| Op { notes: Default::default(), ..op }).collect();
            last = edits.add_block(fresh, Position::After(last), header.at(0));
            last
        };
        let blocks: Vec<BlockId> =
            self.checks.into_iter().chain([self.setup, self.trip, self.folding]).map(&mut add).collect();
        edits.set_successors(self.preheader, None, Some(blocks[0]));
        for (number, &block) in blocks.iter().enumerate() {
            let taken = if number < checks { Some(header) } else { Some(block).filter(|_| number == checks + 1) };
            edits.set_successors(block, taken, Some(blocks.get(number + 1).copied().unwrap_or(header)));
        }
    }
}
