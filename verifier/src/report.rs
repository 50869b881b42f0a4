//! Says what became of a function: the blocks that did not run, or the smallest state that shows a difference.

use alloc::{format, string::String, vec::Vec};

use lathe_assembler::Program;
use lathe_isa::{Architecture, semantics::Trap};

use crate::{
    difference::{Kind, Mismatch},
    platform::{FRAME, STACK},
    run::{Access, End, Event},
    search::{Grade, Outcome, Pair, Search},
    shadow::Input,
    state::{Cell, Data, State, is_pointer},
};

/// How many inputs are shrunk and shown.
const SHOWN: usize = 14;
const EXCEPTIONS: [&str; 5] = ["invalid", "divide by zero", "overflow", "underflow", "inexact"];

/// What came of comparing one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The function's name.
    pub function: String,
    /// The file and line of its first instruction.
    pub place: (String, u32),
    /// How many states it was run from.
    pub states: u32,
    /// How many blocks were to be reached.
    pub blocks: u32,
    /// Those that no state reached, each as an offset in the function with its line.
    pub unreached: Vec<String>,
    /// An instruction that has no meaning, and stopped some run.
    pub unknown: Option<String>,
    /// The first difference, after which the search stopped.
    pub difference: Option<Difference>,
}

/// A way in which two builds differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What the changed build does.
    pub what: String,
    /// The inputs that lead there.
    pub state: String,
}

pub fn verdict(mut search: Search, failure: Option<State>, programs: [&Program; 2]) -> Verdict {
    let difference = failure.and_then(|state| explain(&mut search.pair, state, programs));
    let (code, function) = (&search.pair.builds[1], search.pair.functions[1]);
    let first = code.functions[function].start;
    let place = |op: usize| code.ops[op].site.place.map_or(("", 0, 0), |place| programs[1].locate(place));
    let goals = search.coverage.goals();
    let name = |op: usize| {
        format!("+{:#x} (line {})", code.ops[op].decoded.address - code.ops[first].decoded.address, place(op).1)
    };
    Verdict {
        function: code.listing.functions[function].name.clone(),
        place: (place(first).0.into(), place(first).1),
        states: search.states,
        blocks: goals.clone().count() as u32,
        unreached: goals
            .filter(|block| difference.is_none() && search.coverage.of_block(block) < Grade::Agreed)
            .map(|block| name(block.ops.start))
            .collect(),
        unknown: search.unknown.map(|(side, op)| instruction(&search.pair, programs, side, op)),
        difference,
    }
}

fn instruction(pair: &Pair, programs: [&Program; 2], side: usize, op: usize) -> String {
    let code = &pair.builds[side];
    let line = code.ops[op].site.place.map(|place| format!(" (line {})", programs[side].locate(place).1));
    format!("`{}`{}", code.text(op), line.unwrap_or_default())
}

/// The arguments, and the other inputs that steer the changed build.
fn inputs(pair: &mut Pair, state: &State) -> Vec<(Input, i128)> {
    pair.compare(state, true);
    let (shadow, arguments) = (&pair.shadow, pair.contracts.platform.convention.arguments);
    let mut all = shadow.inputs_of(
        shadow
            .nodes
            .iter()
            .flat_map(|node| node.inputs)
            .map(|input| input.0)
            .chain(shadow.uses.iter().map(|it| it.node)),
    );
    let steering: Vec<Cell> =
        shadow.inputs_of(shadow.uses.iter().map(|found| found.node)).iter().map(|it| it.0.cell).collect();
    all.retain(|(input, _)| {
        matches!(input.cell, Cell::Register(unit) if arguments.contains(unit)) || steering.contains(&input.cell)
    });
    all.truncate(SHOWN);
    all
}

fn shrink(pair: &mut Pair, mut state: State) -> State {
    let accept = |pair: &mut Pair, state: &mut State, smaller: State| {
        pair.compare(&smaller, false).mismatch.map(|_| *state = smaller).is_some()
    };
    let simplifications: [fn(&mut State); 5] = [
        |state| state.hardware.splits_length = false,
        |state| state.hardware.sets_agnostic = false,
        |state| state.hardware.vector_bits = state.hardware.vector_bits.min(128),
        |state| state.has_whole_floats = true,
        |state| state.data = if state.data == Data::Plain { Data::Plain } else { Data::Small },
    ];
    for simplify in simplifications {
        let mut smaller = state.clone();
        simplify(&mut smaller);
        accept(pair, &mut state, smaller);
    }
    for index in (0..state.exceptions.len()).rev() {
        let mut smaller = state.clone();
        smaller.exceptions.remove(index);
        accept(pair, &mut state, smaller);
    }
    for (input, value) in inputs(pair, &state).into_iter().filter(|&(_, value)| !is_pointer(value)) {
        let mut smaller = (0..70).chain((7..32).map(|power| 1 << power)).take_while(|&it| it < value.unsigned_abs());
        smaller.any(|value| {
            let smaller = state.with(input.cell, value as u64);
            accept(pair, &mut state, smaller)
        });
    }
    state
}

fn explain(pair: &mut Pair, state: State, programs: [&Program; 2]) -> Option<Difference> {
    let state = shrink(pair, state);
    let inputs = inputs(pair, &state);
    let outcome = pair.compare(&state, false);
    let teller = Teller { pair, programs, inputs: &inputs, outcome: &outcome };
    Some(Difference { what: teller.mismatch(outcome.mismatch?), state: teller.state(&state) })
}

struct Teller<'t, 'c, 's> {
    pair: &'t Pair<'t, 'c>,
    programs: [&'t Program<'s>; 2],
    inputs: &'t [(Input, i128)],
    outcome: &'t Outcome,
}

impl Teller<'_, '_, '_> {
    fn cell(&self, cell: Cell, depth: u8) -> String {
        let platform = self.pair.contracts.platform;
        match cell {
            Cell::Register(unit) => platform.name(unit),
            Cell::Memory(address) => format!("[{}]", self.address(address, depth + 1)),
            Cell::Stored(call, address, _) => format!("[{}] after call {call}", self.address(address, depth + 1)),
            Cell::Result(call, unit) => format!("{} after call {call}", platform.name(unit)),
        }
    }

    /// An address as a distance from the nearest pointer, variable or the stack pointer on entry.
    fn address(&self, address: u64, depth: u8) -> String {
        let pointers = self.inputs.iter().filter(|(_, value)| is_pointer(*value) && depth < 3);
        let nearest = pointers.min_by_key(|(_, value)| address.abs_diff(*value as u64));
        let variable = self.pair.builds[0].image.variables.range(..=address).next_back();
        let (name, start) = match (nearest, variable) {
            _ if (FRAME.start..STACK + 4096).contains(&address) => ("sp".into(), STACK),
            (_, Some((&start, (size, name)))) if address < start + size => (name.clone(), start),
            (Some(&(input, value)), _) if address.abs_diff(value as u64) < 1 << 14 => {
                (self.cell(input.cell, depth), value as u64)
            }
            _ => return format!("{address:#x}"),
        };
        if address == start { name } else { format!("{name}{:+}", address.wrapping_sub(start) as i64) }
    }

    fn state(&self, state: &State) -> String {
        let mut parts = Vec::new();
        for (index, &(input, value)) in self.inputs.iter().enumerate() {
            let is_near = |other: &&(Input, i128)| is_pointer(value) && value.abs_diff(other.1) < 1 << 12;
            let shown = match self.inputs[..index].iter().find(is_near) {
                Some(&(other, start)) => format!("{}{:+}", self.cell(other.cell, 0), value - start),
                None if value.abs() < 4096 => format!("{value}"),
                None => format!("{:#x}", value as u64 & u64::MAX >> (64 - 8 * input.bytes)),
            };
            parts.push(format!("{} = {shown}", self.cell(input.cell, 0)));
        }
        parts.push(String::from(match state.data {
            Data::Plain | Data::Small => "small data",
            Data::Random => "random data",
            Data::Extreme => "extreme data",
        }));
        if self.pair.contracts.platform.is(Architecture::RiscV) {
            parts.push(format!("VLEN {}", state.hardware.vector_bits));
            parts.extend(state.hardware.sets_agnostic.then(|| "agnostic lanes set".into()));
            parts.extend(state.hardware.splits_length.then(|| "vl split evenly".into()));
        }
        parts.join(", ")
    }

    fn event(&self, side: usize, stretch: usize) -> String {
        match self.outcome.records[side].stretches[stretch].event {
            Event::Return => "the return".into(),
            Event::Barrier => "a barrier".into(),
            Event::Call(target) => match self.pair.builds[side].name_at(target) {
                Some(name) => format!("the call of `{name}`"),
                None => format!("the call of {target:#x}"),
            },
        }
    }

    fn access(&self, access: Option<Access>) -> String {
        let Some(Access { address, bytes, stored }) = access else { return "missing".into() };
        let (size, place) = (format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" }), self.address(address, 0));
        stored.map_or(format!("a load of {size} from {place}"), |it| format!("a store of {it:#x} to {size} at {place}"))
    }

    fn mismatch(&self, Mismatch { stretch, kind }: Mismatch) -> String {
        let (platform, event) = (self.pair.contracts.platform, self.event(0, stretch));
        let at = |op| instruction(self.pair, self.programs, 1, op);
        let what = match kind {
            Kind::Stopped(End::Trapped(op, Trap::Misaligned)) => format!("{} has a misaligned address", at(op)),
            Kind::Stopped(End::Trapped(op, Trap::Illegal)) => format!("{} is illegal in its state", at(op)),
            Kind::Stopped(End::StoredToConstant(op)) => format!("{} stores to code or constants", at(op)),
            Kind::Stopped(End::Lost(op)) => format!("{} goes astray", at(op)),
            Kind::Stopped(_) => return format!("it never comes to {event}"),
            Kind::Event => return format!("it comes to {} in place of {event}", self.event(1, stretch)),
            Kind::Register(unit) => {
                let [old, new] = self.outcome.records.each_ref().map(|record| {
                    let bytes = platform.passed(&record.stretches[stretch].registers, unit).iter().rev();
                    let digits: String = bytes.map(|byte| format!("{byte:02x}")).collect();
                    format!("0x{:0>1}", digits.trim_start_matches('0'))
                });
                return format!("{} is {new} at {event}, not {old}", platform.name(unit));
            }
            Kind::Stored(address, [old, new]) => {
                format!("it leaves {new:#x} at {}, not {old:#x},", self.address(address, 0))
            }
            Kind::NotStored(address) => format!("it does not store to {}", self.address(address, 0)),
            Kind::StrayStore(address) => {
                format!("it stores to {}, which the original does not,", self.address(address, 0))
            }
            Kind::StrayLoad(address) => {
                format!("it loads from {}, where the original does not go,", self.address(address, 0))
            }
            Kind::Access(index, [old, new]) => {
                format!(
                    "access {} of those that must be kept is {}, not {},",
                    index + 1,
                    self.access(new),
                    self.access(old)
                )
            }
            Kind::Exceptions([old, new]) => {
                let first = (old ^ new).trailing_zeros();
                let verb = if new >> first & 1 != 0 { "raises" } else { "does not raise" };
                format!("it {verb} the float exception `{}`", EXCEPTIONS[first as usize])
            }
        };
        format!("{what} before {event}")
    }
}
