//! Firmware that makes one call each time the host asks.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use lathe_driver::LinkOptions;

use super::{
    Plan,
    convention::{self, Convention, FRAME_SIZE, FUNCTION, STACK_SIZE, TICKS},
    layout::Layout,
    plan::Case,
    scalar::Bytes,
};
use crate::{Counter, Family, Firmware, Image, Machine, Platform, Register, Stop, run};

/// The longest that one call may take.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// Where the harness waits. It stands in for `main`, so the user's file may have one of its own.
const IDLE: &str = "__wrap_main";
/// The aligned bytes that a search may read around an element.
const BLOCK: u64 = 16;

/// One build of the user's code.
#[derive(Clone, Debug)]
pub struct Subject {
    /// What reports call it.
    pub name: String,
    /// The names and contents of its objects and archives.
    pub objects: Vec<(String, Vec<u8>)>,
    /// Lathe has vectorized a search in it, which may load past a buffer where that cannot fault.
    pub reads_ahead: bool,
}

/// What a call that returned left behind.
pub struct Outcome {
    pub arena: Bytes,
    pub result: u64,
    pub controls: u64,
    pub ticks: u64,
}

/// The addresses that each call needs.
#[derive(Clone, Copy)]
struct Addresses {
    call: u64,
    idle: u64,
    frame: u64,
    arena: u64,
    stack: u64,
    function: u64,
    nothing: u64,
}

pub struct Harness<'h> {
    plan: &'h Plan<'h>,
    pub image: Image,
    machine: Box<dyn Machine + 'h>,
    convention: Convention,
    addresses: Addresses,
    /// The registers that are the same in every call, with their values.
    constants: Vec<(u8, u64)>,
    reads_ahead: bool,
}

fn build(plan: &Plan, subject: &Subject, counter: Counter) -> Result<Image> {
    let code = match plan.board.family() {
        Family::Arm => include_str!("../../harness/arm.s"),
        Family::RiscV => include_str!("../../harness/riscv.s"),
        Family::Power => include_str!("../../harness/power.s"),
    };
    let source = format!(
        "{code}
        .global {IDLE}, lathe_call
        .bss; .balign 16; lathe_frame: .space {FRAME_SIZE}
        .section .lathe_arena, \"aw\", %nobits; .balign 64; .global lathe_arena; lathe_arena: .space {}\n",
        plan.arena_size + 1
    );
    let mut options = plan.board.options();
    options.symbols.extend(convention::SYMBOLS.map(|(name, offset)| (name.into(), offset as i64)));
    options.symbols.push(("WORD".into(), Convention::of(plan.board.target).word as i64));
    let mut firmware = Firmware::new(plan.board, counter)?;
    firmware.assemble("<harness>", &source, &options)?;
    subject.objects.iter().for_each(|(name, contents)| firmware.add(name, contents.clone()));
    let mut options = LinkOptions::default();
    options.wrapped.push("main".into());
    options.undefined.extend(["lathe_arena".into(), plan.call.function.clone()]);
    firmware.link_with(options)
}

impl<'h> Harness<'h> {
    /// Builds the firmware, and runs it through its start-up code.
    pub fn start(plan: &'h Plan, subject: &Subject, platform: &'h mut dyn Platform) -> Result<Self> {
        let image = build(plan, subject, platform.counter())?;
        let symbol = |name: &str| image.symbol(name).with_context(|| format!("{} has no `{name}`", subject.name));
        let thumb = u64::from(plan.board.family() == Family::Arm);
        let addresses = Addresses {
            call: symbol("lathe_call")?,
            idle: symbol(IDLE)? & !1,
            frame: symbol("lathe_frame")?,
            arena: symbol("lathe_arena")?,
            stack: symbol("__stack_top")? - STACK_SIZE as u64,
            function: symbol(&plan.call.function).context("the call must name a global function")? | thumb,
            nothing: symbol("lathe_nothing")?,
        };
        let mut machine = platform.load(&image)?;
        run::catch_endings(&mut *machine, &image)?;
        machine.break_at(addresses.idle)?;
        let convention = Convention::of(plan.board.target);
        let constants = vec![(convention.stack_pointer(), addresses.stack)];
        let mut harness =
            Self { plan, image, machine, convention, addresses, constants, reads_ahead: subject.reads_ahead };
        if let Some(problem) = harness.run(None, None)? {
            bail!("the start-up code {problem}; check the board's memory");
        }
        for &number in harness.convention.fixed() {
            harness.constants.push((number, harness.machine.register(Register::General(number))?));
        }
        Ok(harness)
    }

    pub fn layout(&self, case: &Case) -> Layout {
        Layout::new(self.plan, case, self.addresses.arena)
    }

    /// Calls the function. The inner error says what it did wrong, to follow its name.
    pub fn call(&mut self, layout: &Layout) -> Result<Result<Outcome, String>> {
        self.call_at(self.addresses.function, layout)
    }

    /// The ticks that calling a function of one instruction takes.
    pub fn overhead(&mut self, layout: &Layout) -> Result<u64> {
        Ok(self.call_at(self.addresses.nothing, layout)?.map_err(anyhow::Error::msg)?.ticks)
    }

    fn call_at(&mut self, function: u64, layout: &Layout) -> Result<Result<Outcome, String>> {
        let (target, word, addresses) = (self.plan.board.target, self.convention.word, self.addresses);
        let mut random = Rng::with_seed(layout.arena.contents.len() as u64);
        let [mut frame, mut stack] = [FRAME_SIZE, STACK_SIZE].map(|size| Bytes::random(size, target, &mut random));
        self.constants.iter().for_each(|&(number, value)| frame.set(8 * usize::from(number), word, value));
        frame.set(FUNCTION, word, function);
        let stacked = self.convention.pass(&layout.arguments, &mut frame, &mut stack);
        for (address, bytes) in [(addresses.frame, &frame), (addresses.stack, &stack), (addresses.arena, &layout.arena)]
        {
            self.machine.write(address, &bytes.contents)?;
        }
        let at = |offset: usize| addresses.arena + offset as u64;
        let mut guards: Vec<_> = layout.guards.iter().map(|it| at(it.offsets.start)..at(it.offsets.end)).collect();
        if self.reads_ahead {
            // A watchpoint is no fault, so it does not end a fault-only-first load.
            guards.retain(|_| self.plan.board.family() != Family::RiscV);
            guards.iter_mut().for_each(|it| *it = it.start.next_multiple_of(BLOCK)..it.end / BLOCK * BLOCK);
        }
        self.machine.guard(&guards)?;

        if let Some(problem) = self.run(Some(addresses.call), Some(layout))? {
            return Ok(Err(problem));
        }

        let mut read = |address, old: &Bytes| {
            self.machine.read(address, old.contents.len()).map(|contents| Bytes { contents, ..*old })
        };
        let (left, arena) = (read(addresses.frame, &frame)?, read(addresses.arena, &layout.arena)?);
        let is_changed = |offsets: &std::ops::Range<usize>| {
            arena.contents[offsets.clone()] != layout.arena.contents[offsets.clone()]
        };
        if let Some(guard) = layout.guards.iter().find(|guard| is_changed(&guard.offsets)) {
            return Ok(Err(format!("wrote to memory {}", guard.place)));
        }
        if read(addresses.stack, &stack)?.contents[stacked..] != stack.contents[stacked..] {
            return Ok(Err("wrote to its caller's stack frame".into()));
        }
        if let Some(register) = self.convention.clobbered(&frame, &left) {
            return Ok(Err(format!("changed {register}, which it must preserve")));
        }
        let result = self.plan.call.result.map_or(0, |scalar| self.convention.result(scalar, &left));
        Ok(Ok(Outcome { arena, result, controls: self.convention.controls(&left), ticks: left.get(TICKS, word) }))
    }

    /// Runs until the harness is idle, or says what happened instead.
    fn run(&mut self, from: Option<u64>, layout: Option<&Layout>) -> Result<Option<String>> {
        let stop = self.machine.resume(from, TIME_LIMIT, &mut |_| {})?;
        if matches!(stop, Stop::Breakpoint | Stop::Guard(_)) {
            let here = self.machine.register(Register::ProgramCounter)?;
            if let (Stop::Guard(address), Some(layout)) = (stop, layout) {
                let guard =
                    layout.guards.iter().find(|guard| guard.offsets.contains(&((address - layout.address) as usize)));
                let place = &guard.context("the machine stopped at an unknown guard")?.place;
                return Ok(Some(format!("read memory {place}, near {}", self.image.describe(here))));
            } else if here == self.addresses.idle {
                return Ok(None);
            }
        }
        Ok(Some(run::ending(&mut *self.machine, &self.image, stop)?.to_string()))
    }
}
