//! Where a firmware's time goes: by function, by loop and by source line.

mod code;
mod html;
mod json;
mod loops;
mod model;
mod record;
mod table;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    ops::AddAssign,
};

use anyhow::Result;
use lathe_facts::remarks;
use object::{File, Object, ObjectSection};

use self::code::{Code, Instruction, Routine};
use crate::{Ending, Image, interrupt, lines::Lines};
pub use html::html;
pub use json::{feedback, json};
pub use record::Recording;
pub use table::table;

/// The name for the time that is spent outside every symbol.
const NAMELESS: &str = "(no symbol)";
/// A loop with less than this share of the time is cold.
const HOT_SHARE: f64 = 0.002;

/// Time, as instructions or samples, and as modelled cycles.
#[derive(Clone, Copy, Default)]
struct Cost {
    count: u64,
    cycles: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = Self { count: self.count + other.count, cycles: self.cycles + other.cycles };
    }
}

/// An index into [`Profile::files`], and a line.
type Line = (usize, u32);

/// One run of one executable.
pub struct Profile {
    name: String,
    platform: String,
    is_sampled: bool,
    ending: String,
    total: Cost,
    /// All that the executable loads.
    bytes: u64,
    /// The costliest first.
    functions: Vec<Function>,
    files: Vec<String>,
}

#[derive(Default)]
struct Function {
    name: String,
    /// The source file of a local symbol.
    file: Option<String>,
    bytes: u64,
    /// Its bytes and number of loops before Lathe rewrote it, as far as they are known.
    source: (u64, Option<usize>),
    cost: Cost,
    /// Those that ran, the costliest first.
    loops: Vec<Loop>,
    /// Nothing, unless it ran.
    listing: Vec<Listed>,
}

struct Listed {
    offset: u64,
    text: String,
    cost: Cost,
    line: Option<Line>,
}

struct Loop {
    offset: u64,
    line: Option<Line>,
    /// Without that of its inner loops.
    cost: Cost,
    /// How often it was entered, and its trips in all, if they were counted.
    runs: Option<(u64, u64)>,
    /// Its number among the loops of the function's source.
    number: Option<usize>,
    is_vectorized: bool,
    remark: Option<String>,
}

impl Profile {
    /// Checks that an executable can be profiled, before time is spent on running it.
    pub fn check(image: &Image) -> Result<()> {
        Code::of(&File::parse(&image.elf[..])?, image.target).map(drop)
    }

    /// Explains a recording of the executable `name` on `platform`.
    pub fn of(name: &str, platform: String, image: &Image, recording: &Recording) -> Result<Self> {
        let file = File::parse(&image.elf[..])?;
        let (code, lines) = (Code::of(&file, image.target)?, Lines::of(&file));
        let sections = file.sections().filter(|section| section.name() == Ok(remarks::SECTION));
        let remarks = sections.flat_map(|section| remarks::read(section.data().unwrap_or_default(), image.target));
        let mut reader =
            Reader { image, code: &code, lines: &lines, recording, remarks: remarks.collect(), files: HashMap::new() };
        let mut counts = vec![0; code.routines.len() + 1];
        for (&address, count) in &recording.counts {
            counts[code.routine_at(address).unwrap_or(code.routines.len())] += count;
        }
        let mut functions: Vec<Function> =
            code.routines.iter().zip(&counts).map(|(routine, &count)| reader.function(routine, count)).collect();
        let nameless = counts.pop().filter(|&count| count > 0).map(|count| Cost { count, cycles: count });
        functions.extend(nameless.map(|cost| Function { name: NAMELESS.into(), cost, ..Function::default() }));
        functions.sort_by_key(|function| Reverse(function.cost.count));
        let mut total = Cost::default();
        functions.iter().for_each(|function| total += function.cost);
        let mut files = vec![String::new(); reader.files.len()];
        reader.files.into_iter().for_each(|(path, index)| files[index] = path.into());
        let ending = match &recording.ending {
            Ending::Hang(place) if interrupt::has_come() => format!("was stopped at {place}"),
            ending => ending.to_string(),
        };
        let (is_sampled, bytes) = (recording.is_sampled, image.size() as u64);
        Ok(Self { name: name.into(), platform, is_sampled, ending, total, bytes, functions, files })
    }

    fn unit(&self) -> &'static str {
        if self.is_sampled { "samples" } else { "instructions" }
    }

    fn share(&self, cost: Cost) -> f64 {
        cost.count as f64 / self.total.count.max(1) as f64
    }

    fn hot_loops<'f>(&self, function: &'f Function) -> impl Iterator<Item = &'f Loop> {
        function.loops.iter().filter(|found| self.share(found.cost) >= HOT_SHARE)
    }

    /// Where a loop is, its share and its trips.
    fn describe(&self, found: &Loop) -> String {
        let place = found.line.map_or(format!("+{:x}", found.offset), |line| self.place(line));
        let runs = found.runs.map(|(entries, trips)| {
            format!(", {} × {:.1} trips", grouped(entries), trips as f64 / entries.max(1) as f64)
        });
        format!("loop at {place}, {:.1}%{}", 100.0 * self.share(found.cost), runs.unwrap_or_default())
    }

    fn place(&self, (file, line): Line) -> String {
        format!("{}:{line}", self.files[file].rsplit(['/', '\\']).next().unwrap_or_default())
    }

    /// Each function by its name and file.
    fn by_name(&self) -> HashMap<(&str, Option<&str>), &Function> {
        self.functions.iter().rev().map(|function| (function.key(), function)).collect()
    }

    /// What the figures are.
    fn caption(&self) -> String {
        let what = match self.is_sampled {
            true => "Samples of the program counter",
            false => "Instructions are counted; cycles are modelled, not measured",
        };
        format!("{what}. {} on {} {}.", self.name, self.platform, self.ending)
    }
}

impl Function {
    fn key(&self) -> (&str, Option<&str>) {
        (&self.name, self.file.as_deref())
    }

    fn title(&self) -> String {
        addr2line::demangle_auto(self.name.as_str().into(), None).into()
    }

    fn lines(&self) -> BTreeMap<Line, Cost> {
        let mut lines = BTreeMap::<Line, Cost>::new();
        for Listed { line, cost, .. } in &self.listing {
            line.iter().for_each(|&line| *lines.entry(line).or_default() += *cost);
        }
        lines
    }
}

struct Reader<'r, 'f> {
    image: &'r Image,
    code: &'r Code<'f>,
    lines: &'r Lines<'f>,
    recording: &'r Recording,
    /// By the address of a loop's header.
    remarks: BTreeMap<u64, remarks::Loop>,
    files: HashMap<&'r str, usize>,
}

impl Reader<'_, '_> {
    fn function(&mut self, routine: &Routine, count: u64) -> Function {
        let (start, bytes) = (routine.addresses.start, routine.addresses.end - routine.addresses.start);
        let told = self
            .remarks
            .range(routine.addresses.clone())
            .next()
            .map(|(_, it)| (it.source_bytes.into(), Some(it.loops as usize)));
        let (name, file) = (routine.name.into(), routine.file.map(Into::into));
        let mut function = Function { name, file, bytes, source: told.unwrap_or((bytes, None)), ..Function::default() };
        if count == 0 {
            return function;
        }
        let instructions = self.code.instructions(routine, &self.recording.counts);
        for (instruction, each) in instructions.iter().zip(model::cycles(self.image.target, &instructions)) {
            let (address, count) = (instruction.address, instruction.count);
            let line = self.lines.outermost(address).map(|(path, line)| {
                let next = self.files.len();
                (*self.files.entry(path).or_insert(next), line)
            });
            let cost = Cost { count, cycles: count * each };
            function.cost.cycles += cost.cycles;
            function.listing.push(Listed {
                offset: address - start,
                text: self.code.text(routine, instruction),
                cost,
                line,
            });
        }
        function.cost.count = count;
        let loops = loops::find(&instructions);
        function.source.1.get_or_insert(loops.len());
        for (number, found) in loops.iter().enumerate() {
            let described = self.describe(found, told.is_none().then_some(number), &instructions, &function.listing);
            function.loops.extend((described.cost.count > 0).then_some(described));
        }
        function.loops.sort_by_key(|found| Reverse(found.cost.count));
        function
    }

    fn describe(
        &self,
        found: &loops::Loop,
        number: Option<usize>,
        instructions: &[Instruction],
        listing: &[Listed],
    ) -> Loop {
        let header = &instructions[found.header];
        let mut cost = Cost::default();
        found.own.iter().for_each(|&index| cost += listing[index].cost);
        let comes_round = |&latch: &usize| match (&instructions[latch], loops::target(instructions, latch)) {
            (from, _) if from.address >= header.address => {
                self.recording.backward.get(&(from.address, header.address)).copied().unwrap_or(0)
            }
            // What falls into the header has not gone elsewhere.
            (from, Some(target)) if target != found.header => {
                let left = self.recording.backward.get(&(from.address, instructions[target].address));
                from.count.saturating_sub(left.copied().unwrap_or(instructions[target].count))
            }
            (from, _) => from.count,
        };
        let entries = header.count.saturating_sub(found.latches.iter().map(comes_round).sum()).max(1);
        let labels = found.own.iter().map(|&index| instructions[index].address);
        let remark = labels.filter_map(|address| self.remarks.get(&address)).next();
        Loop {
            offset: listing[found.header].offset,
            line: found.latches.iter().chain([&found.header]).filter_map(|&index| listing[index].line).min(),
            cost,
            runs: (!self.recording.is_sampled).then_some((entries, header.count)),
            number: remark.map(|remark| remark.number as usize).or(number),
            is_vectorized: remark.is_some_and(|remark| remark.is_vectorized),
            remark: remark.map(|remark| remark.message.clone()),
        }
    }
}

/// A number with commas between its thousands.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// How a figure has changed, as a signed percentage.
fn change(old: u64, new: u64) -> String {
    format!("{:+.1}%", 100.0 * (new as f64 - old as f64) / old.max(1) as f64)
}

/// The totals, each with its name and what it was before.
fn totals(new: &Profile, old: Option<&Profile>) -> Vec<(&'static str, u64, Option<u64>)> {
    let mut totals = vec![(new.unit(), new.total.count, old.map(|old| old.total.count))];
    totals.extend((!new.is_sampled).then_some(("modelled cycles", new.total.cycles, old.map(|old| old.total.cycles))));
    totals.push(("bytes of flash", new.bytes, old.map(|old| old.bytes)));
    totals
}

/// Each function that ran in either build, as it is and as it was, the costliest first.
fn pairs<'p>(new: &'p Profile, old: Option<&'p Profile>) -> Vec<[Option<&'p Function>; 2]> {
    let mut before = old.map(Profile::by_name).unwrap_or_default();
    let mut pairs: Vec<_> =
        new.functions.iter().map(|function| [Some(function), before.remove(&function.key())]).collect();
    let gone = old.iter().flat_map(|old| &old.functions).filter(|function| before.contains_key(&function.key()));
    pairs.extend(gone.map(|function| [None, Some(function)]));
    let most = |pair: &[Option<&Function>; 2]| pair.iter().flatten().map(|function| function.cost.count).max();
    pairs.retain(|pair| most(pair) > Some(0));
    pairs.sort_by_key(|pair| Reverse(most(pair)));
    pairs
}
