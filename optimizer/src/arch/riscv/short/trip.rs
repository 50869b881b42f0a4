//! One trip's vector instructions as scalar work, with a name for each lane's value.

use alloc::{vec, vec::Vec};

use lathe_facts::Memory;
use lathe_isa::{
    Condition,
    Operation::{self, *},
    Unit,
};

use super::{
    forms::{Extension, Work},
    live::Bytes,
    shape::{Element, Holder, Shaped},
};
use crate::{arch::riscv::ZERO, function::At};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Name(usize),
    Register(Unit),
}

#[derive(Clone, Copy)]
pub enum Form {
    Copy,
    Constant(i64),
    Compute(Operation),
    WithNumber(Operation, i64),
    /// The base is the first input, and what is stored the second.
    Access {
        offset: i64,
        bytes: u8,
        memory: Memory,
    },
}

/// A scalar instruction, and the one whose place it takes.
pub struct Line {
    pub at: At,
    pub form: Form,
    pub to: Option<Place>,
    pub from: [Place; 2],
}

/// An element in the low bits of a name, which is known to be a signed number of `fits` bits.
#[derive(Clone, Copy)]
struct Lane {
    place: Place,
    fits: u8,
}

/// A name that holds a lane of a register whenever a trip starts.
#[derive(Clone, Copy)]
pub struct Input {
    pub unit: Unit,
    pub bits: u8,
    pub index: usize,
    pub place: Place,
}

/// A register whose first lanes must be put together after the loop.
pub struct Output {
    pub unit: Unit,
    pub bits: u8,
    pub lanes: Vec<Place>,
}

#[derive(Clone)]
enum Content {
    /// What a register held when the trip started.
    Initial(Unit),
    Lanes(u8, Vec<Lane>),
}

struct Written {
    unit: Unit,
    content: Content,
    /// The most bytes that the trip changes.
    reach: u8,
}

pub struct Trip {
    pub lines: Vec<Line>,
    pub inputs: Vec<Input>,
    pub names: usize,
    written: Vec<Written>,
    word: u8,
    at: At,
}

const NOTHING: Place = Place::Register(ZERO);

impl Trip {
    pub fn new(word: u8, start: At) -> Self {
        Self { lines: Vec::new(), inputs: Vec::new(), names: 0, written: Vec::new(), word, at: start }
    }

    fn name(&mut self) -> Place {
        self.names += 1;
        Place::Name(self.names - 1)
    }

    fn push(&mut self, form: Form, to: Option<Place>, from: [Place; 2]) {
        self.lines.push(Line { at: self.at, form, to, from });
    }

    fn make(&mut self, form: Form, from: [Place; 2]) -> Lane {
        let place = self.name();
        self.push(form, Some(place), from);
        Lane { place, fits: self.word }
    }

    fn copy(&mut self, lane: Lane) -> Lane {
        Lane { fits: lane.fits, ..self.make(Form::Copy, [lane.place, NOTHING]) }
    }

    fn constant(&mut self, number: i64) -> Lane {
        Lane { fits: 8, ..self.make(Form::Constant(number), [NOTHING; 2]) }
    }

    fn with_number(&mut self, operation: Operation, lane: Lane, number: i64) -> Lane {
        self.make(Form::WithNumber(operation, number), [lane.place, NOTHING])
    }

    fn apply(&mut self, operation: Operation, a: Lane, b: Lane) -> Lane {
        let (relation, otherwise) = match operation {
            MinSigned => (Condition::Lt, b),
            MaxSigned => (Condition::Lt, a),
            MinUnsigned => (Condition::Lo, b),
            MaxUnsigned => (Condition::Lo, a),
            _ => {
                let fits = match operation {
                    Multiply => a.fits + b.fits,
                    Add | Subtract => a.fits.max(b.fits) + 1,
                    And | Or | Xor => a.fits.max(b.fits),
                    _ => self.word,
                };
                return Lane { fits: fits.min(self.word), ..self.make(Form::Compute(operation), [a.place, b.place]) };
            }
        };
        // The base instructions have no minimum.
        let is_less = self.apply(Compare(relation), a, b);
        let mask = self.apply(Subtract, Lane { place: NOTHING, fits: 1 }, is_less);
        let difference = self.apply(Xor, a, b);
        let change = self.apply(And, difference, mask);
        Lane { fits: a.fits.max(b.fits), ..self.apply(Xor, otherwise, change) }
    }

    fn extend(&mut self, lane: Lane, bits: u8, extension: Extension) -> Lane {
        let (shift, fits) = match extension {
            _ if bits == self.word => return lane,
            Extension::Signed if lane.fits > bits && bits == 32 => {
                return Lane { fits: bits, ..self.with_number(SignExtend(32), lane, 0) };
            }
            Extension::Signed if lane.fits > bits => (ShiftRightSigned, bits),
            Extension::Unsigned => (ShiftRightUnsigned, bits + 1),
            _ => return lane,
        };
        let amount = i64::from(self.word - bits);
        let raised = self.with_number(ShiftLeft, lane, amount);
        Lane { fits, ..self.with_number(shift, raised, amount) }
    }

    fn content(&self, unit: Unit) -> Content {
        self.written.iter().find(|it| it.unit == unit).map_or(Content::Initial(unit), |it| it.content.clone())
    }

    fn write(&mut self, unit: Unit, content: Content, bytes: u8) {
        let earlier = self.written.extract_if(.., |it| it.unit == unit).next();
        self.written.push(Written { unit, content, reach: earlier.map_or(bytes, |it| it.reach.max(bytes)) });
    }

    /// Nothing, if the lane is in a tail or was written at another width.
    fn lane(&mut self, Element { holder, bits, extension }: Element, index: usize) -> Option<Lane> {
        let lane = match holder {
            Holder::Number(number) => self.constant(number),
            Holder::Scalar(unit) => self.copy(Lane { place: Place::Register(unit), fits: self.word }),
            Holder::Vector(unit) => match self.content(unit) {
                Content::Lanes(own, lanes) => *lanes.get(index).filter(|_| own == bits)?,
                Content::Initial(unit) => Lane { place: self.input(unit, bits, index), fits: bits },
            },
        };
        Some(self.extend(lane, bits, extension))
    }

    fn input(&mut self, unit: Unit, bits: u8, index: usize) -> Place {
        if let Some(input) = self.inputs.iter().find(|it| (it.unit, it.bits, it.index) == (unit, bits, index)) {
            return input.place;
        }
        let place = self.name();
        self.inputs.push(Input { unit, bits, index, place });
        place
    }

    /// Adds the work of an instruction.
    pub fn step(&mut self, at: At, shaped: &Shaped, memory: Memory) -> Option<()> {
        let Shaped { work, length, result, ref sources } = *shaped;
        sources.iter().chain([&result]).all(|it| it.bits <= self.word).then_some(())?;
        self.at = at;
        let number = |element: Element| if let Holder::Number(it) = element.holder { Some(it as usize) } else { None };
        let lanes: Vec<Lane> = match (work, result.holder, &sources[..]) {
            (Work::CopyRegister, Holder::Vector(to), &[Element { holder: Holder::Vector(from), .. }]) => {
                self.write(to, self.content(from), u8::MAX);
                return Some(());
            }
            (Work::GetFirst, Holder::Scalar(to), &[from]) => {
                let first = self.lane(from, 0)?;
                self.push(Form::Copy, Some(Place::Register(to)), [first.place, NOTHING]);
                return Some(());
            }
            (Work::Store(_), ..) => return self.access(shaped, memory).map(drop),
            (Work::Load(_), ..) => self.access(shaped, memory)?,
            (Work::SetFirst, _, &[from]) => vec![self.lane(from, 0)?],
            (Work::Copy, _, &[from]) if !matches!(from.holder, Holder::Vector(_)) => vec![self.lane(from, 0)?; length],
            (Work::Broadcast, _, &[from, index]) => {
                vec![self.lane(from, number(index).filter(|&it| it < length)?)?; length]
            }
            (Work::SlideDown, _, &[from, count]) => {
                (number(count)?..length).map_while(|it| self.lane(from, it)).collect()
            }
            (Work::ShiftIn { is_up }, _, &[from, new]) => {
                let kept = if is_up { 0..length - 1 } else { 1..length };
                let mut lanes: Vec<Lane> = kept.map(|index| self.lane(from, index)).collect::<Option<_>>()?;
                lanes.insert(if is_up { 0 } else { length - 1 }, self.lane(new, 0)?);
                lanes
            }
            (Work::Reduce(operation), _, &[from, start]) => {
                let mut total = self.lane(start, 0)?;
                for index in 0..length {
                    let lane = self.lane(from, index)?;
                    total = self.apply(operation, total, lane);
                }
                vec![total]
            }
            _ => (0..length).map(|index| self.compute(shaped, index)).collect::<Option<_>>()?,
        };
        let Holder::Vector(unit) = result.holder else { return None };
        self.write(unit, Content::Lanes(result.bits, lanes), shaped.written());
        Some(())
    }

    /// One lane of an instruction whose lanes are independent.
    fn compute(&mut self, shaped: &Shaped, index: usize) -> Option<Lane> {
        let (first, second) = match shaped.sources[..] {
            [] if shaped.work == Work::Number => return Some(self.constant(index as i64)),
            [first] => (first, None),
            [first, second] => (first, Some(second)),
            _ => return None,
        };
        let a = self.lane(first, index)?;
        let b = second.and_then(|second| self.lane(second, index));
        Some(match shaped.work {
            Work::Copy => a,
            Work::SubtractFrom => self.apply(Subtract, b?, a),
            Work::Apply(shift @ (ShiftLeft | ShiftRightSigned | ShiftRightUnsigned)) => {
                let most = i64::from(first.bits - 1);
                let shifted = if let Holder::Number(amount) = second?.holder {
                    self.with_number(shift, a, amount & most)
                } else {
                    let amount = self.with_number(And, b?, most);
                    self.apply(shift, a, amount)
                };
                Lane { fits: if shift == ShiftRightSigned { a.fits } else { self.word }, ..shifted }
            }
            Work::Apply(operation) => self.apply(operation, a, b?),
            Work::Accumulate { sum, is_factor } => {
                let own = self.lane(shaped.result, index)?;
                let (factor, addend) = if is_factor { (own, b?) } else { (b?, own) };
                let product = self.apply(Multiply, a, factor);
                self.apply(sum, addend, product)
            }
            _ => return None,
        })
    }

    /// Loads or stores each lane, and gives those that are loaded.
    fn access(&mut self, shaped: &Shaped, memory: Memory) -> Option<Vec<Lane>> {
        let (Memory::Ordinary { alignment, origin }, bytes) = (memory, shaped.result.bits / 8) else { return None };
        let (base, stride) = match shaped.sources.iter().map(|it| it.holder).collect::<Vec<_>>()[..] {
            [Holder::Scalar(base)] => (base, None),
            [Holder::Scalar(base), Holder::Scalar(stride)] => (base, Some(stride)),
            _ => return None,
        };
        let (mut base, mut loaded) = (Place::Register(base), Vec::new());
        for index in 0..shaped.length {
            if let Some(stride) = stride.filter(|&stride| index > 0 && stride != ZERO) {
                base = self.make(Form::Compute(Add), [base, Place::Register(stride)]).place;
            }
            let (offset, alignment) = match stride {
                None => (
                    index as i64 * i64::from(bytes),
                    alignment.min(1 << (index * usize::from(bytes)).trailing_zeros().min(7)),
                ),
                // What is said of a strided access may be said of its base alone.
                Some(stride) => (0, if index == 0 || stride == ZERO { alignment.min(bytes) } else { 1 }),
            };
            let form = Form::Access { offset, bytes, memory: Memory::Ordinary { alignment, origin } };
            if matches!(shaped.work, Work::Store(_)) {
                let lane = self.lane(shaped.result, index)?;
                self.push(form, None, [base, lane.place]);
            } else {
                loaded.push(Lane { fits: shaped.result.bits, ..self.make(form, [base, NOTHING]) });
            }
        }
        Some(loaded)
    }

    /// Hands each changed lane to the next trip, before the branch `at`. Gives the registers of which some bytes are
    /// `live` after the loop.
    pub fn close(&mut self, at: At, live: &Bytes) -> Option<Vec<Output>> {
        let (mut moves, mut outputs) = (Vec::new(), Vec::new());
        self.at = at;
        for Written { unit, content, reach } in core::mem::take(&mut self.written) {
            let (bits, lanes) = if let Content::Lanes(bits, lanes) = content { (bits, lanes) } else { (8, Vec::new()) };
            let inputs: Vec<Input> = self.inputs.iter().copied().filter(|it| it.unit == unit).collect();
            let is_known = live.of(unit).min(reach) <= lanes.len() as u8 * (bits / 8);
            (is_known && inputs.iter().all(|it| it.bits == bits && it.index < lanes.len())).then_some(())?;
            let mut finals = Vec::new();
            for (index, mut lane) in lanes.into_iter().enumerate() {
                // The moves may overwrite any input.
                if self.inputs.iter().any(|it| it.place == lane.place) {
                    lane = self.copy(lane);
                }
                let input = inputs.iter().find(|it| it.index == index);
                moves.extend(input.map(|input| (input.place, self.extend(lane, bits, Extension::Signed).place)));
                finals.push(input.map_or(lane.place, |input| input.place));
            }
            outputs.extend((live.of(unit) > 0).then_some(Output { unit, bits, lanes: finals }));
        }
        moves.into_iter().for_each(|(to, from)| self.push(Form::Copy, Some(to), [from, NOTHING]));
        self.drop_unused(&outputs);
        Some(outputs)
    }

    fn drop_unused(&mut self, outputs: &[Output]) {
        let mut makers = vec![None; self.names];
        for line in &self.lines {
            if let Some(Place::Name(name)) = line.to {
                makers[name] = Some(line.from);
            }
        }
        let acting = self.lines.iter().filter(|line| !matches!(line.to, Some(Place::Name(_))));
        let mut work: Vec<Place> = acting.flat_map(|line| line.from).collect();
        work.extend(outputs.iter().flat_map(|output| &output.lanes));
        let mut is_used = vec![false; self.names];
        while let Some(place) = work.pop() {
            if let Place::Name(name) = place
                && !core::mem::replace(&mut is_used[name], true)
            {
                work.extend(makers[name].into_iter().flatten());
            }
        }
        let is_kept = |place: Option<Place>| !matches!(place, Some(Place::Name(name)) if !is_used[name]);
        self.lines.retain(|line| is_kept(line.to));
        self.inputs.retain(|input| is_kept(Some(input.place)));
    }
}
