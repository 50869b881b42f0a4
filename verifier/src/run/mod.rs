//! Runs one build of a function from a state, and records what can be seen of it from outside.
//!
//! The record is cut into stretches at each call and barrier. A callee is not run: it leaves made-up values in the
//! registers that it may change, the same for both builds.

mod builtins;
mod bus;
mod frame;

use alloc::vec::Vec;
use core::ops::Range;

use bus::{Accessor, Port};
use frame::Anchors;
pub use frame::SpillSlots;
use lathe_facts::Origin;
use lathe_isa::{Architecture, Flow, Role, Unit, Units, semantics::Trap};

use crate::{
    code::{Callee, Code, Op},
    contract::{Contracts, original_callee},
    interpreter::{Core, Registers},
    listing::Listing,
    memory::{Memory, Touch},
    platform::{CALLER, FRAME, STACK, VECTOR_TYPE},
    shadow::Shadow,
    state::{Cell, Reader, Reading, State, Usages},
};

const RISCV_FLOATS: Units = Units::run(Unit(32), 32);
const BOXED_NAN: u64 = 0xffff_ffff_7fc0_0000;

/// An access that must be kept as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Access {
    pub address: u64,
    pub bytes: u8,
    pub stored: Option<u64>,
}

/// What ends a stretch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Call(u64),
    Barrier,
    Return,
}

pub struct Stretch {
    pub event: Event,
    pub registers: Registers,
    /// Those that may be read next, in the original.
    pub live: Units,
    /// A callee may read the frame from here up, spill slots apart.
    pub escaped: u64,
    pub touches: Range<usize>,
    pub accesses: Range<usize>,
}

/// Why a run stopped, with the instruction at which it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// It returned, or made a call that does not return.
    Finished,
    OutOfTime,
    NoMeaning(usize),
    Trapped(usize, Trap),
    StoredToConstant(usize),
    /// It ran into bytes that are no instruction, or returned to the wrong place.
    Lost(usize),
}

pub struct Record {
    pub stretches: Vec<Stretch>,
    pub touches: Vec<Touch>,
    pub accesses: Vec<Access>,
    pub end: End,
    /// The first stretch in which the state was seen to be one that the compiler has ruled out.
    pub excluded_from: Option<usize>,
    pub is_inexact: bool,
    /// It has started a tail-predicated loop.
    pub has_masked_tail: bool,
    pub work: u64,
    /// For each way out of an instruction, as twice its index plus whether it jumped: the first stretch that took it.
    pub edges: Vec<(u32, u32)>,
    /// How often each of those was taken.
    pub counts: Vec<u32>,
}

/// What the runs of one state share.
pub struct Setting<'s> {
    pub contracts: &'s Contracts,
    pub original: &'s Listing,
    pub state: &'s State,
    pub usages: &'s Usages,
    /// A scalar access of which nothing is known must be kept.
    pub keeps_unknown: bool,
    /// The registers that neither build has a use for.
    pub idle: Units,
}

struct Run<'r> {
    setting: &'r Setting<'r>,
    function: usize,
    core: Core,
    port: Port<'r>,
    record: Record,
    /// The units that hold something, and those that the function has written.
    defined: Units,
    written: Units,
    anchors: Anchors,
    /// The compiler has said which slots are spills.
    is_described: bool,
    calls: u32,
    /// The call whose callee has yet to be reached or to return.
    open_call: Option<usize>,
    /// What the compiler says that the function's own last jump reads.
    departure: Option<Units>,
    /// For each edge, its place in the record plus one.
    places: &'r mut Vec<u32>,
}

/// What a run needs to itself.
pub struct Room<'r> {
    pub memory: &'r mut Memory,
    pub spill_slots: &'r mut SpillSlots,
    pub shadow: Option<&'r mut Shadow>,
    /// All zeros, before and after.
    pub places: &'r mut Vec<u32>,
    pub is_original: bool,
    pub most_work: u64,
    pub most_stretches: usize,
}

pub fn run(code: &mut Code, function: usize, setting: &Setting, room: Room) -> Record {
    let image = &*code.image.clone();
    let (platform, state) = (setting.contracts.platform, setting.state);
    let port = Port {
        platform,
        image,
        memory: room.memory,
        spill_slots: room.spill_slots,
        escaped: u64::MAX,
        has_spilled: false,
        has_read_code_address: false,
        state,
        usages: setting.usages,
        is_original: room.is_original,
        accessor: Accessor::default(),
        accesses: Vec::new(),
        lowest_written: u64::MAX,
        lowest_indirect: u64::MAX,
        bad_store: None,
        is_excluded: false,
        shadow: room.shadow,
    };
    let (stretches, touches, accesses, edges, counts) = Default::default();
    let record = Record {
        stretches,
        touches,
        accesses,
        end: End::Finished,
        excluded_from: None,
        is_inexact: false,
        has_masked_tail: false,
        work: 0,
        edges,
        counts,
    };
    let (core, places) = (Core::new(platform.target, state.hardware), room.places);
    let (defined, written) =
        (if room.is_original { setting.contracts.given(function) } else { Units::NONE }, Units::NONE);
    let mut run = Run {
        setting,
        function,
        core,
        port,
        record,
        defined,
        written,
        anchors: Anchors::new(platform.convention),
        is_described: code.listing.functions[function].is_described,
        calls: 0,
        open_call: None,
        departure: None,
        places,
    };
    let mut index = code.functions[function].start;
    run.enter(code.ops[index].decoded.address);
    let end = loop {
        if run.core.quarters > 4 * room.most_work || run.record.stretches.len() >= room.most_stretches {
            break End::OutOfTime;
        }
        match run.step(code, index) {
            Ok(next) => index = next,
            Err(end) => break end,
        }
    };
    run.record.edges.iter().for_each(|&(edge, _)| run.places[edge as usize] = 0);
    let (is_inexact, work) = (run.core.is_inexact, run.core.quarters / 4);
    Record { end, is_inexact, work, accesses: run.port.accesses, ..run.record }
}

impl Run<'_> {
    fn input(&mut self, cell: Cell, reader: Reader, unit: Unit) {
        let (usage, bytes) = (self.setting.usages.of(reader), self.port.platform.word_bytes());
        let value = self.setting.state.value(cell, Reading { usage, bytes, float_bytes: 0 });
        // An `int` is passed with its sign extended, and any other integer may be too.
        let is_given = self.setting.state.exceptions.iter().any(|(known, _)| *known == cell);
        let value = if is_given || self.setting.state.data_seed & 3 == 0 { value } else { value as i32 as u64 };
        self.core.registers.set(unit, value);
        self.port.shadow.iter_mut().for_each(|shadow| shadow.set_input(unit, cell, reader, bytes, value));
    }

    fn pass_floats(&mut self, salt: u64) {
        let state = self.setting.state;
        if (self.port.platform.convention.vector - self.setting.idle).is_empty() {
            return;
        }
        self.port.platform.pass_floats(&mut self.core.registers, state.passes_doubles, |unit, bytes| {
            state.float(&mut fastrand::Rng::with_seed(state.data_seed ^ salt << 8 ^ u64::from(unit.0)), bytes)
        });
    }

    fn enter(&mut self, entry: u64) {
        let (platform, state) = (self.port.platform, self.setting.state);
        let convention = platform.convention;
        platform.scramble(&mut self.core.registers, convention.all - self.setting.idle, state.data_seed);
        self.pass_floats(0);
        let general =
            convention.all & Units::run(Unit(0), if platform.target == lathe_isa::Target::CortexM55 { 15 } else { 32 });
        for unit in (general - platform.fixed_on_entry()).iter() {
            self.input(Cell::Register(unit), Reader::Entry(unit), unit);
        }
        platform.enter(&mut self.core.registers, entry, self.port.image.table, state.has_vector_type);
    }

    fn accessor(&self, op: &Op, index: usize) -> Accessor {
        let (convention, effects) = (self.port.platform.convention, &op.effects);
        let is_spill = op.site.memory.origin() == Origin::Spill;
        let kept = (convention.preserved | convention.link) - convention.stack_pointer;
        let is_direct = is_spill || self.anchors.is_fixed(op.address);
        let stored = effects.reads - op.address;
        let is_spill = is_spill || !stored.is_empty() && (stored - (kept - self.written)).is_empty();
        Accessor {
            op: index as u32,
            known: op.site.memory,
            is_exact: self.setting.keeps_unknown && !op.site.memory.is_ordinary() && !op.is_vector(),
            is_direct,
            is_spill,
            is_private: is_spill || effects.role == Role::Push,
            may_restore: effects.writes.meets(kept) && !op.site.memory.is_ordinary(),
            is_vector: op.is_vector(),
            loads_floats: effects.writes.meets(convention.vector),
            stops_at_faults: op.is_vector() && effects.loads && effects.pinned,
            first: None,
        }
    }

    /// Whether an instruction or its callee is about to go through a pointer to the frame, which has therefore been built.
    fn may_reach_slots(&self, op: &Op) -> bool {
        let points_to_frame = |unit| FRAME.contains(&self.core.registers.get(unit));
        match op.effects.flow {
            Flow::Call => {
                self.port.escaped != u64::MAX
                    || self
                        .port
                        .platform
                        .convention
                        .arguments
                        .iter()
                        .filter(|&unit| self.port.platform.convention.general.contains(unit))
                        .any(points_to_frame)
            }
            _ => !op.address.is_empty() && !self.anchors.is_fixed(op.address) && op.address.iter().any(points_to_frame),
        }
    }

    /// Whether the only float that a RISC-V instruction reads is a double. A conversion, which raises exceptions, may
    /// rightly make a single NaN of a double one.
    fn reads_one_double(&self, op: &Op) -> bool {
        let floats = op.effects.reads & RISCV_FLOATS;
        let may_convert = !(op.effects.writes - RISCV_FLOATS).is_empty();
        let is_double = |bits: u64| if may_convert { !f64::from_bits(bits).is_nan() } else { !bits >> 32 != 0 };
        let holds_double = |unit: Unit| is_double(self.core.registers.get(unit));
        floats.len() == 1 && self.port.platform.is(Architecture::RiscV) && floats.iter().all(holds_double)
    }

    /// Runs an instruction, and gives the next.
    #[inline]
    fn step(&mut self, code: &mut Code, index: usize) -> Result<usize, End> {
        let op = &code.ops[index];
        if self.port.is_original && !self.port.spill_slots.is_surveyed && self.may_reach_slots(op) {
            let bases = self.anchors.anchored & self.port.platform.convention.preserved;
            self.port.spill_slots.survey(code, self.function, &self.core, bases);
        }
        let op = &code.ops[index];
        let (flow, end, [has_barrier, is_followed]) = (op.effects.flow, op.end(), op.site.barriers);
        let (writes, is_fence, accesses) = (op.effects.writes, op.is_fence(), op.effects.loads | op.effects.stores);
        if has_barrier || is_fence {
            self.end_stretch(Event::Barrier, Units::NONE);
        }
        if accesses {
            self.port.accessor = self.accessor(op, index);
        }
        self.port.accessor.op = index as u32;
        self.record.has_masked_tail |= matches!(op.effects.role, Role::LoopStart { tail_bits: Some(_) });
        let reads_double = self.reads_one_double(op);
        let (is_vector, is_half) = (op.is_vector(), op.is_half_an_address());
        let top = self.anchors.follow(op, self.port.platform.convention).then(|| self.stack_pointer());
        if let Some(shadow) = self.port.shadow.as_mut().filter(|_| is_vector && accesses) {
            let general = op.effects.reads & self.port.platform.convention.general;
            shadow.note_reads(index as u32, general, |unit| self.core.registers.get(unit));
        }
        let routine = code.ops[index].routine(code.decoder, || self.core.registers.signed(VECTOR_TYPE));
        let jump = self.core.execute(routine.ok_or(End::NoMeaning(index))?, &mut self.port);
        let jump = jump.map_err(|trap| self.trap(&code.ops[index], index, trap))?;
        // An array of negative size gives the frame away.

        self.port.is_excluded |= top.is_some_and(|top| !(FRAME.start..=top).contains(&self.stack_pointer()));
        // A compiler never takes a double for a single, which RISC-V would turn into a NaN.
        let is_nan = |unit: Unit| self.core.registers.get(unit) == BOXED_NAN;
        if reads_double && (writes & RISCV_FLOATS).iter().any(is_nan) {
            self.exclude();
        }
        self.defined = if is_half { self.defined - writes } else { self.defined | writes };
        self.written |= writes;
        if let Some(shadow) = &mut self.port.shadow {
            shadow.commit(if is_vector { writes } else { Units::NONE }, jump.is_some());
        }
        self.count(2 * index + usize::from(jump.is_some()));
        self.port.has_read_code_address &= !matches!(flow, Flow::Indirect | Flow::Table | Flow::Call);
        if accesses || writes.contains(self.port.platform.convention.stack_pointer) {
            self.check_stack(index, self.port.platform.red_zone())?;
        }
        if is_followed && jump.is_none() {
            self.end_stretch(Event::Barrier, Units::NONE);
        }
        match jump {
            None if code.ops.get(index + 1).is_some_and(|next| next.decoded.address == end) => Ok(index + 1),
            None => code.fetch(end).ok_or(End::Lost(index)),
            Some(target) => self.transfer(code, index, flow, target),
        }
    }

    /// The address of an access that was never made still shows which inputs are pointers.
    fn trap(&mut self, op: &Op, index: usize, trap: Trap) -> End {
        if let Some(shadow) = &mut self.port.shadow {
            shadow.note_reads(index as u32, op.address, |unit| self.core.registers.get(unit));
            shadow.commit(Units::NONE, false);
        }
        End::Trapped(index, trap)
    }

    #[inline]
    fn count(&mut self, edge: usize) {
        if edge >= self.places.len() {
            self.places.resize(2 * edge + 2, 0);
        }
        match self.places[edge] {
            0 => {
                self.record.edges.push((edge as u32, self.record.stretches.len() as u32));
                self.record.counts.push(1);
                self.places[edge] = self.record.edges.len() as u32;
            }
            place => self.record.counts[place as usize - 1] += 1,
        }
    }

    fn stack_pointer(&self) -> u64 {
        self.core.registers.get(self.port.platform.convention.stack_pointer)
    }

    /// An interrupt comes after every instruction.
    fn check_stack(&mut self, index: usize, red_zone: u64) -> Result<(), End> {
        let safe = self.stack_pointer().wrapping_sub(red_zone);
        let spared = self.port.spill_slots.earliest.map_or(safe, |earliest| earliest.min(safe));
        if self.port.lowest_written < spared {
            // An original that would not survive an interrupt is given none.
            if self.port.is_original && self.port.has_spilled {
                self.port.spill_slots.earliest = Some(self.port.lowest_written);
            } else {
                self.port.memory.forget(self.port.lowest_written, spared);
                self.port.lowest_written = spared;
            }
        }
        self.port.has_spilled = false;
        // A function with a frame has no variable in the red zone.
        let lowest = if self.stack_pointer() == STACK { spared } else { self.stack_pointer() };
        let strays = core::mem::replace(&mut self.port.lowest_indirect, u64::MAX) < lowest;
        if self.port.is_excluded || strays {
            self.exclude();
        }
        self.port.bad_store.map_or(Ok(()), |_| Err(End::StoredToConstant(index)))
    }

    /// Leaves the rest of an original's run out of the comparison.
    fn exclude(&mut self) {
        if self.port.is_original && self.record.excluded_from.is_none() {
            self.record.excluded_from = Some(self.record.stretches.len());
            self.port.shadow.iter_mut().for_each(|shadow| shadow.uses_at_exclusion = Some(shadow.uses.len()));
        }
    }

    fn end_stretch(&mut self, event: Event, live: Units) {
        // What a jump table holds is only ever jumped to, so an index was out of bounds.
        if self.port.has_read_code_address && event != Event::Barrier {
            self.record.excluded_from.get_or_insert(self.record.stretches.len());
        }
        let last = self.record.stretches.last();
        let (touches, accesses) = last.map_or((0, 0), |last| (last.touches.end, last.accesses.end));
        self.port.memory.end_stretch(&mut self.record.touches);
        let (touches, accesses) = (touches..self.record.touches.len(), accesses..self.port.accesses.len());
        let (registers, live) = (self.core.registers.clone(), live & self.defined);
        let escaped = if self.is_described { self.port.escaped } else { u64::MAX };
        self.record.stretches.push(Stretch { event, registers, live, escaped, touches, accesses });
    }

    fn transfer(&mut self, code: &mut Code, index: usize, flow: Flow, target: u64) -> Result<usize, End> {
        if target == CALLER {
            return Err(self.leave(code, index));
        }
        match flow {
            Flow::Call => self.open_call = Some(index),
            Flow::Return | Flow::MaybeReturn => self.open_call = None,
            _ => {}
        }
        let site = &code.ops[index].site;
        if flow != Flow::Call && site.function == Some(self.function) {
            self.departure = site.reads;
        }
        // What a followed callee leaves in its scratch registers is no argument of the next call.
        if let Some(callee) =
            site.function.filter(|&it| it != self.function && flow == Flow::Return && self.port.is_original)
        {
            let scratch = code.writes(callee) & self.port.platform.clobbered();
            self.defined -= scratch - self.setting.contracts.at_return(code, callee, site.reads);
        }
        let is_own = |callee| matches!(callee, Callee::Local(function) if function == self.function);
        let is_call = |&callee: &Callee| match callee {
            Callee::Local(function) if code.followed[function] => false,
            _ if self.open_call.is_some() => true,
            Callee::Unseen => true,
            Callee::Local(_) => !is_own(callee) && self.stack_pointer() == STACK,
        };
        // A tail call on POWER reads its own address, so a jump that reads nothing has run past its table.
        let reads_nothing = code.ops[index].site.reads == Some(Units::NONE);
        let is_switch = flow == Flow::Table
            || flow == Flow::Indirect && reads_nothing && self.port.platform.target == lathe_isa::Target::Power9;
        match code.callee(target).filter(is_call) {
            Some(_) if matches!(flow, Flow::Return | Flow::MaybeReturn) => Err(End::Lost(index)),
            Some(Callee::Unseen) if is_switch && self.port.is_original => Err(End::Lost(index)),
            Some(callee) => self.call(code, index, target, callee),
            None => code.fetch(target).ok_or(End::Lost(index)),
        }
    }

    fn call(&mut self, code: &mut Code, jump: usize, target: u64, callee: Callee) -> Result<usize, End> {
        let (contracts, platform) = (self.setting.contracts, self.port.platform);
        let call = self.open_call.take();
        let (index, back) = (call.unwrap_or(jump), self.core.registers.get(platform.convention.link) & !1);
        if let Some(builtin) = self.builtin_at(code, target).filter(|_| call.is_some()) {
            self.carry_out(builtin, index)?;
            return code.find(back).ok_or(End::Finished);
        }
        let live = if self.port.is_original { contracts.at_call(code, &code.ops[index], callee) } else { Units::NONE };
        self.check_stack(index, 0)?;
        let passed = if self.port.is_original { live & self.defined } else { platform.convention.arguments };
        (passed & platform.convention.general)
            .iter()
            .for_each(|unit| self.port.note_escape(self.core.registers.get(unit)));
        self.end_stretch(Event::Call(target), live);
        if self.port.is_original && code.ops[index].site.never_returns {
            return Err(End::Finished);
        }
        let original = original_callee(self.setting.original, code, callee);
        // A callee changes what the original of it does.
        let clobbered = contracts.clobbers(self.setting.original, original);
        (self.calls, self.anchors.anchored) = (self.calls + 1, self.anchors.anchored - clobbered);
        let (changed, seed) = (clobbered - self.setting.idle, self.setting.state.data_seed ^ u64::from(self.calls));
        // A general register that holds no result is as undefined as a slot that was never set.
        let undefined = (changed & platform.convention.general) - contracts.results(original);
        platform.scramble(&mut self.core.registers, changed - undefined, seed);
        platform.scramble(&mut self.core.registers, undefined, seed ^ u64::from(self.core.hardware.undefined) << 32);
        self.pass_floats(self.calls.into());
        self.port.follow_call(self.calls);
        let before = &self.record.stretches[self.record.stretches.len() - 1].registers;
        for unit in ((platform.convention.vector & platform.convention.arguments) - changed).iter() {
            self.core.registers.bytes_mut(unit).copy_from_slice(before.bytes(unit));
        }
        self.port.shadow.iter_mut().for_each(|shadow| shadow.commit(clobbered, false));
        // The changed build's instructions have other numbers, so results are told apart by their callees.
        let name = code.name_at(target).map_or(0, |name| {
            name.bytes().fold(1, |hash: u32, byte| (hash.wrapping_mul(31) + u32::from(byte)) & 0xff_ffff)
        });
        for unit in (platform.integer_results() & clobbered).iter() {
            self.input(Cell::Result(self.calls, unit), Reader::Result(name, unit), unit);
        }
        if self.port.is_original {
            self.defined = (self.defined - clobbered) | (clobbered & contracts.results(callee));
        }
        match code.find(back) {
            _ if back == CALLER => Err(self.leave(code, index)),
            Some(next) if code.ops[next].site.function == code.ops[index].site.function => Ok(next),
            _ if call.is_some() => Err(End::Finished),
            _ => Err(End::Lost(index)),
        }
    }

    fn leave(&mut self, code: &Code, exit: usize) -> End {
        if !self.port.is_original {
            self.end_stretch(Event::Return, Units::NONE);
            return End::Finished;
        }
        let live = self.setting.contracts.at_return(code, self.function, code.ops[exit].site.reads.or(self.departure));
        self.defined |=
            self.setting.contracts.preserved(code, self.function) | code.listing.functions[self.function].live;
        self.end_stretch(Event::Return, live);
        if self.stack_pointer() == STACK { End::Finished } else { End::Lost(exit) }
    }
}
