//! A vector loop as a graph of recipes that no target owns.
//!
//! Lanes hold the low bits of the scalar values that they stand for. They have the plan's width, or for a value that
//! needs it, twice that. A plan says nothing of how many lanes there are, so it serves every grouping and interleave
//! count.

use alloc::{format, string::String, vec, vec::Vec};
use core::fmt::Write;

use lathe_isa::{Operation, Precision, Value};

use super::{kernel::Check, reduction::Reduction, search::Search};
use crate::analysis::graph::Graph;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecipeId(pub usize);

/// Evenly spaced addresses, served by one pointer.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    pub start: Value,
    pub step: i64,
    /// What each trip adds in place of `step`, which is then zero, if only the running program knows it.
    pub stride: Option<Value>,
    /// What each trip of the inner loop adds.
    pub inner: Option<Value>,
}

impl Stream {
    pub fn moves_as(&self, other: &Self) -> bool {
        (self.step, self.stride, self.inner) == (other.step, other.stride, other.inner)
    }
}

/// The element of a stream that each trip reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub stream: usize,
    pub offset: i64,
    pub bytes: u8,
    /// The address is known to be a multiple of the size.
    pub is_aligned: bool,
}

/// An integer operation that no one scalar operation states. The flag says that lanes are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Idiom {
    SaturatingAdd(bool),
    SaturatingSubtract(bool),
    /// Half the sum, rounded down.
    Average(bool),
    RoundingAverage(bool),
    AbsoluteDifference(bool),
    Absolute,
    MultiplyHigh(bool),
    /// The product of two signed fractions, rounded to nearest if the flag is set, and otherwise down. The square
    /// of the least number saturates.
    FractionalMultiply(bool),
    /// `a & !b`.
    AndNot,
    /// `a * b + c`.
    MultiplyAdd,
    /// A shift right by a constant that rounds to nearest, by a sum that cannot overflow.
    RoundingShift(bool),
}

/// A step between the plan's lanes and those of twice the width, of which a vector holds the even or the odd ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resize {
    Extend {
        is_odd: bool,
        signed: bool,
    },
    /// The whole product of two narrow lanes.
    Multiply {
        is_odd: bool,
        signed: bool,
    },
    /// Joins the even lanes and the odd ones. It keeps their low bits, unless it saturates.
    Narrow(Option<Saturation>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Saturation {
    Signed,
    Unsigned,
    SignedToUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The same value in every lane, from a general register.
    Uniform(Value),
    /// The same, from a float register.
    UniformFloat(Value),
    /// `start + i * step` for trip `i`.
    Index {
        start: Value,
        step: i64,
    },
    /// An element, extended to the lane. An input is its mask.
    Load {
        element: Element,
        signed: bool,
    },
    /// An element that is the same in every lane, and another on each trip of the inner loop.
    Broadcast {
        element: Element,
        signed: bool,
    },
    /// What one of [`InnerLoop::inner_phis`] holds at the start of an inner trip.
    InnerPhi(usize),
    /// What it holds after the inner loop.
    Outcome(usize),
    /// Loads from `base` plus the unsigned first input. A second input is its mask.
    Gather {
        base: Value,
        bytes: u8,
        signed: bool,
    },
    /// What the input was one trip earlier, or `start` on the first.
    Previous {
        start: Value,
    },
    /// The scalar operation in each lane. A comparison gives a mask, and `Select` blends by one.
    Widen(Operation),
    Idiom(Idiom),
    Resize(Resize),
    BothMasks,
    EitherMask,
    InverseMask,
    /// A lane for each of its inputs, which are uniform. Only a pack has it.
    Assembled,
    /// Work on neighbouring lanes. Only a pack has it.
    Pairs(Pairing),
}

/// An operation on each even lane and the one after it, which may be the two parts of a complex number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pairing {
    Exchange,
    /// `a + i * b`, or else `a - i * b`. The parts are integers unless they have a precision.
    AddTurned {
        is_forward: bool,
        precision: Option<Precision>,
    },
    Product(Precision),
}

impl Kind {
    /// Whether all lanes are the same, so that a scalar register can stand for them.
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Uniform(_) | Self::UniformFloat(_) | Self::Broadcast { .. })
    }

    /// What to call it where a vector unit lacks it.
    pub fn noun(self) -> &'static str {
        use Operation::*;
        match self {
            Self::Widen(MultiplyHighSigned | MultiplyHighUnsigned) => "a product's upper word",
            Self::Widen(CountLeadingZeros) => "a count of leading zeros",
            Self::Widen(FloatConvert(_)) => "a conversion between floats",
            Self::Widen(FloatFromInteger(..)) => "a conversion of an invariant to a float",
            Self::Widen(FloatDivide(_)) => "a division of such floats",
            Self::Widen(FloatSquareRoot(_)) => "a square root of such floats",
            Self::Widen(FlagsOfSum | FlagsOfDifference | FlagsOfResult) => "the flags as a value",
            Self::Widen(FlagsOfUnsignedCompare | FlagsOfFloatCompare(_)) => "the flags as a value",
            _ => "one of its operations",
        }
    }

    pub fn is_mask(self) -> bool {
        matches!(
            self,
            Self::BothMasks
                | Self::EitherMask
                | Self::InverseMask
                | Self::Widen(Operation::Compare(_) | Operation::FloatCompare(..))
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub kind: Kind,
    pub inputs: Vec<RecipeId>,
    /// The width of its lanes.
    pub bits: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub element: Element,
    pub value: RecipeId,
    pub mask: Option<RecipeId>,
    /// For a scatter, what each lane adds to the address of an `element` that does not move.
    pub offsets: Option<RecipeId>,
}

/// One term of a reduction.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub value: RecipeId,
    /// The term is the exact product of `value` and this.
    pub factor: Option<RecipeId>,
    pub mask: Option<RecipeId>,
    /// How lanes extend to a total that is wider than they are, or compare.
    pub signed: bool,
}

#[derive(Clone, Debug)]
pub struct Total {
    pub of: Reduction,
    /// The place of an extremum has two: that of each trip, and one that loses to all.
    pub terms: Vec<Term>,
}

/// A vector that passes from one trip of the inner loop to the next.
#[derive(Clone, Copy, Debug)]
pub struct InnerPhi {
    pub start: RecipeId,
    pub next: RecipeId,
}

/// A loop that all lanes run in step, before any total, and any store that does not move with it.
#[derive(Clone, Debug)]
pub struct InnerLoop {
    pub trips: Value,
    pub likely_trips: u32,
    pub inner_phis: Vec<InnerPhi>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The width of the lanes that are loaded and stored.
    pub bits: u8,
    pub streams: Vec<Stream>,
    /// Each comes after its inputs.
    pub recipes: Vec<Recipe>,
    pub inner: Option<InnerLoop>,
    pub search: Option<Search>,
    pub stores: Vec<Store>,
    pub totals: Vec<Total>,
    /// What its recipes take for granted.
    pub checks: Vec<Check>,
    /// Lanes whose loads give zero change no total.
    pub zeros_are_idle: bool,
    /// Such lanes could raise a float exception, and that is not allowed.
    pub idle_lanes_may_raise: bool,
    /// Some gather's addresses are not known to be multiples of its size.
    pub gathers_may_misalign: bool,
}

impl core::ops::Index<RecipeId> for Plan {
    type Output = Recipe;
    fn index(&self, id: RecipeId) -> &Recipe {
        &self.recipes[id.0]
    }
}

impl Plan {
    /// About the cycles in which scalar code does an element's work, if it does nothing else.
    pub fn scalar_steps(&self) -> f32 {
        let steps = |recipe: &Recipe| match recipe.kind {
            Kind::Uniform(_) | Kind::UniformFloat(_) => 0,
            Kind::Idiom(_) => 3,
            _ => 1,
        };
        (self.recipes.iter().map(steps).sum::<usize>() + self.stores.len() + self.totals.len() + 1) as f32
    }

    fn sinks(&self) -> impl Iterator<Item = (String, Vec<RecipeId>)> + '_ {
        let stores = self.stores.iter().map(|store| {
            (
                format!("store {}", self.place(store.element)),
                [Some(store.value), store.mask, store.offsets].into_iter().flatten().collect(),
            )
        });
        let terms = self.totals.iter().flat_map(|total| {
            let name = |term: &Term| {
                format!(
                    "reduce{} {:?} to {} bits",
                    if term.factor.is_some() { " products by" } else { " by" },
                    total.of.operation,
                    total.of.bits
                )
            };
            total
                .terms
                .iter()
                .map(move |term| (name(term), [term.value].into_iter().chain(term.factor).chain(term.mask).collect()))
        });
        let inner_phis = self.inner.iter().flat_map(|inner| inner.inner_phis.iter().enumerate());
        let inner_phis = inner_phis
            .map(|(number, it)| (format!("InnerPhi({number}) starts and goes on as"), vec![it.start, it.next]));
        let tests = self.search.iter().flat_map(|search| &search.stages).map(|&stage| ("leave if".into(), vec![stage]));
        inner_phis.chain(tests).chain(stores).chain(terms)
    }

    /// How many readers each recipe has. One with none is dead.
    pub fn readers(&self) -> Vec<usize> {
        let mut readers = vec![0; self.recipes.len()];
        let stores = self.stores.iter().flat_map(|store| [Some(store.value), store.mask, store.offsets]);
        let terms = self
            .totals
            .iter()
            .flat_map(|total| &total.terms)
            .flat_map(|term| [Some(term.value), term.factor, term.mask]);
        let inner_phis = self
            .inner
            .iter()
            .flat_map(|inner| &inner.inner_phis)
            .flat_map(|inner_phi| [inner_phi.start, inner_phi.next]);
        let tests = self.search.iter().flat_map(|search| search.stages.iter().copied());
        stores.chain(terms).flatten().chain(inner_phis).chain(tests).for_each(|input| readers[input.0] += 1);
        for (index, recipe) in self.recipes.iter().enumerate().rev() {
            let weight = usize::from(readers[index] > 0);
            recipe.inputs.iter().for_each(|input| readers[input.0] += weight);
        }
        readers
    }

    /// The recipes that something reads.
    pub fn live(&self) -> impl Iterator<Item = (RecipeId, &Recipe)> {
        self.recipes
            .iter()
            .enumerate()
            .zip(self.readers())
            .filter(|&(_, readers)| readers > 0)
            .map(|((index, recipe), _)| (RecipeId(index), recipe))
    }

    /// Whether some values have lanes of twice the width.
    pub fn is_mixed(&self) -> bool {
        self.recipes.iter().any(|recipe| recipe.bits != self.bits) && self.live().any(|(_, it)| it.bits != self.bits)
    }

    /// Whether a lane in which every load gives zero could raise a float exception that no other lane does.
    pub fn zeros_may_raise(&self) -> bool {
        use Operation::*;
        // For each recipe, whether it is zero there, and whether it is the same in every lane.
        let (mut zero, mut uniform, readers) = (Vec::new(), Vec::new(), self.readers());
        for (recipe, readers) in self.recipes.iter().zip(readers) {
            let all = |known: &[bool]| recipe.inputs.iter().all(|input| known[input.0]);
            let is_either = recipe.inputs.iter().all(|input| zero[input.0] || uniform[input.0]);
            let (is_zero, is_harmless) = match recipe.kind {
                Kind::Load { .. } => (true, true),
                Kind::Widen(FloatNegate(_) | FloatAbsolute(_)) => (all(&zero), true),
                // What such an operand raises beside zero, it raises beside anything.
                Kind::Widen(FloatAdd(_) | FloatSubtract(_) | FloatMin(_) | FloatMax(_)) => (all(&zero), is_either),
                Kind::Widen(FloatCompare(..)) => (false, is_either),
                Kind::Widen(FloatDivide(_)) => (false, all(&uniform)),
                Kind::Widen(
                    FloatMultiply(_) | FloatMultiplyAdd(_) | FloatSquareRoot(_) | FloatFromInteger(..)
                    | FloatToInteger(..),
                ) => (all(&zero), all(&zero) || all(&uniform)),
                _ => (false, true),
            };
            if readers > 0 && !is_harmless {
                return true;
            }
            let is_uniform = recipe.kind.is_scalar() || matches!(recipe.kind, Kind::Widen(_)) && all(&uniform);
            zero.push(is_zero);
            uniform.push(is_uniform);
        }
        false
    }

    /// How many vectors it takes at once to make each recipe, if none is shared.
    pub fn register_needs(&self) -> Vec<u32> {
        let mut needs = Vec::<u32>::new();
        for recipe in &self.recipes {
            let mut inputs: Vec<u32> = recipe.inputs.iter().map(|input| needs[input.0]).collect();
            inputs.sort_unstable_by(|a, b| b.cmp(a));
            let most = (0..).zip(inputs).filter(|it| it.1 > 0).map(|(held, need)| held + need).max();
            needs.push(most.unwrap_or(u32::from(!recipe.kind.is_scalar())));
        }
        needs
    }

    /// The most steps that one mask takes, if each is made anew from its comparisons.
    pub fn largest_mask(&self) -> u32 {
        let mut steps = Vec::<u32>::new();
        for recipe in &self.recipes {
            let parts = recipe.inputs.iter().map(|input| steps[input.0]);
            steps.push(if recipe.kind.is_mask() { parts.fold(1, u32::saturating_add) } else { 0 });
        }
        steps.into_iter().max().unwrap_or(0)
    }

    /// The vectors that a mask compares.
    pub fn compared(&self, mask: RecipeId) -> Vec<RecipeId> {
        let inputs = self[mask].inputs.iter().copied();
        match self[mask].kind {
            Kind::Widen(_) => inputs.filter(|&input| !self[input].kind.is_scalar()).collect(),
            _ => inputs.flat_map(|input| self.compared(input)).collect(),
        }
    }

    /// The streams that move in the inner loop: the number of each, and its step there.
    pub fn inner_streams(&self) -> impl Iterator<Item = (usize, Stream, Value)> + '_ {
        self.streams.iter().enumerate().filter_map(|(index, &stream)| Some((index, stream, stream.inner?)))
    }

    /// The stores that the inner loop makes, or else the others.
    pub fn stores_of(&self, inner_loop: bool) -> Vec<Store> {
        self.stores.iter().copied().filter(|it| self.streams[it.element.stream].inner.is_some() == inner_loop).collect()
    }

    /// The vectors that the inner loop reads, and that are the same on all its trips but not before the outer loop.
    pub fn inner_inputs(&self) -> Vec<RecipeId> {
        let mut varies = Vec::new();
        for Recipe { kind, inputs, .. } in &self.recipes {
            varies.push(match *kind {
                Kind::InnerPhi(_) => true,
                Kind::Load { element, .. } | Kind::Broadcast { element, .. }
                    if self.streams[element.stream].inner.is_some() =>
                {
                    true
                }
                _ => inputs.iter().any(|input| varies[input.0]),
            });
        }
        let mut is_read = vec![false; self.recipes.len()];
        self.inner.iter().flat_map(|inner| &inner.inner_phis).for_each(|inner_phi| is_read[inner_phi.next.0] = true);
        let stored = self.stores_of(true).into_iter().flat_map(|store| [Some(store.value), store.mask]);
        stored.flatten().for_each(|input| is_read[input.0] = true);
        let mut found = Vec::new();
        for (index, recipe) in self.recipes.iter().enumerate().rev() {
            match recipe.kind {
                _ if !is_read[index] => {}
                Kind::Uniform(_) | Kind::UniformFloat(_) => {}
                kind if varies[index] || kind.is_mask() => {
                    recipe.inputs.iter().for_each(|input| is_read[input.0] = true)
                }
                _ => found.insert(0, RecipeId(index)),
            }
        }
        found
    }

    /// The elements that are loaded, and whether under a mask.
    pub fn loads(&self) -> impl Iterator<Item = (Element, bool)> {
        self.live().filter_map(|(_, recipe)| {
            if let Kind::Load { element, .. } = recipe.kind { Some((element, !recipe.inputs.is_empty())) } else { None }
        })
    }

    pub fn elements(&self) -> impl Iterator<Item = Element> {
        self.loads().map(|(element, _)| element).chain(self.stores.iter().map(|store| store.element))
    }

    /// The index of an element of `bytes` that a gather's offsets are the multiple of.
    pub fn scaled_index(&self, graph: &Graph, offsets: RecipeId, bytes: u8) -> Option<RecipeId> {
        let is_size = |amount: RecipeId| matches!(self[amount].kind, Kind::Uniform(value) if graph.as_constant(value) == Some(bytes.ilog2().into()));
        match (self[offsets].kind, &self[offsets].inputs[..]) {
            _ if bytes == 1 => Some(offsets),
            (Kind::Widen(Operation::ShiftLeft), &[index, amount]) if is_size(amount) => Some(index),
            _ => None,
        }
    }

    /// Whether every lane of a recipe is a multiple of `bytes`, which is a power of two.
    pub fn is_multiple(&self, graph: &Graph, id: RecipeId, bytes: u8) -> bool {
        let is_multiple = |&input: &RecipeId| self.is_multiple(graph, input, bytes);
        match (self[id].kind, &self[id].inputs[..]) {
            (Kind::Uniform(value), _) => graph.possible(value).is_multiple_of(bytes.into()),
            (Kind::Widen(Operation::ShiftLeft), &[_, amount]) => {
                matches!(self[amount].kind, Kind::Uniform(amount) if graph.as_constant(amount) >= Some(bytes.ilog2().into()))
            }
            (Kind::Widen(Operation::Add | Operation::Subtract), inputs) => inputs.iter().all(is_multiple),
            (Kind::Widen(Operation::Multiply | Operation::And), inputs) => inputs.iter().any(is_multiple),
            _ => bytes == 1,
        }
    }

    pub fn constant(&self, graph: &Graph, id: RecipeId) -> Option<i64> {
        if let Kind::Uniform(value) = self[id].kind { graph.as_constant(value) } else { None }
    }

    pub fn step(&self, element: Element) -> i64 {
        self.streams[element.stream].step
    }

    pub fn is_contiguous(&self, element: Element) -> bool {
        self.step(element) == i64::from(element.bytes)
    }

    /// The offset of the first field and the number of fields, if `element` is one of an interleave group: unmasked
    /// accesses of one size that together cover the step.
    pub fn group(&self, element: Element, is_store: bool) -> Option<(i64, i64)> {
        let stores = self.stores.iter().map(|store| (store.element, store.mask.is_some()));
        let all: Vec<(Element, bool)> = if is_store { stores.collect() } else { self.loads().collect() };
        let (size, step) = (i64::from(element.bytes), self.step(element));
        let has = |offset| {
            all.iter().any(|&(other, masked)| {
                !masked && (other.stream, other.bytes, other.offset) == (element.stream, element.bytes, offset)
            })
        };
        // Storing a group at once reorders its stores, which is safe only among themselves.
        let fields = Some(step / size).filter(|&fields| {
            (2..=8).contains(&fields) && step % size == 0 && (!is_store || all.len() as i64 == fields)
        })?;
        (0..fields)
            .rev()
            .map(|field| element.offset - field * size)
            .find(|first| (0..fields).all(|field| has(first + field * size)))
            .map(|first| (first, fields))
    }

    /// The offset of the lower of two neighbours that unmasked loads take from a stream which falls by both.
    pub fn falling_pair(&self, element: Element) -> Option<i64> {
        let size = Some(i64::from(element.bytes)).filter(|size| self.step(element) == -2 * size)?;
        let is_loaded = |offset| {
            self.loads().any(|(it, masked)| {
                !masked && (it.stream, it.bytes, it.offset) == (element.stream, element.bytes, offset)
            })
        };
        [element.offset - size, element.offset].into_iter().find(|&lower| is_loaded(lower) && is_loaded(lower + size))
    }

    fn place(&self, element: Element) -> String {
        let manner = match self.step(element) {
            _ if self.is_contiguous(element) => "contiguous".into(),
            step if step == -i64::from(element.bytes) => "reversed".into(),
            _ if self.streams[element.stream].stride.is_some() => "invariant stride".into(),
            0 if self.streams[element.stream].inner.is_none() => "scattered".into(),
            step => format!("stride {step}"),
        };
        format!("{} bytes at stream{}{:+}, {manner}", element.bytes, element.stream, element.offset)
    }

    /// Each live recipe and sink: its name, what it does, and its inputs.
    fn lines(&self, describe: &dyn Fn(Value) -> String) -> Vec<(String, String, Vec<RecipeId>)> {
        let recipes = self.live().map(|(id, recipe)| {
            let text = match recipe.kind {
                Kind::Uniform(value) | Kind::UniformFloat(value) => format!("uniform {}", describe(value)),
                Kind::Index { start, step } => format!("index from {} by {step}", describe(start)),
                Kind::Load { element, .. } => format!("load {}", self.place(element)),
                Kind::Broadcast { element, .. } => format!("broadcast {}", self.place(element)),
                Kind::Gather { bytes, .. } => format!("gather {bytes} bytes"),
                Kind::Previous { .. } => "previous".into(),
                Kind::Widen(operation) => format!("widen {operation:?}"),
                Kind::Idiom(Idiom::FractionalMultiply(rounds)) => {
                    format!("FractionalMultiply{}", if rounds { " rounded" } else { "" })
                }
                Kind::Idiom(idiom) => format!("{idiom:?}").replace("(true)", " signed").replace("(false)", " unsigned"),
                Kind::Resize(_) => recipe.kind.word().unwrap_or_default().into(),
                other => format!("{other:?}"),
            };
            let text = if recipe.bits == self.bits { text } else { format!("{}-bit {text}", recipe.bits) };
            (format!("v{}", id.0), text, recipe.inputs.clone())
        });
        recipes
            .chain(self.sinks().enumerate().map(|(index, (text, inputs))| (format!("out{index}"), text, inputs)))
            .collect()
    }

    pub fn write_text(&self, describe: &dyn Fn(Value) -> String, out: &mut String) {
        for (name, text, inputs) in self.lines(describe) {
            let inputs: String = inputs.iter().map(|input| format!(" v{}", input.0)).collect();
            _ = writeln!(out, "    {name} = {text}{inputs}");
        }
    }

    /// Writes nodes and edges whose names start with `prefix`.
    pub fn write_dot(&self, prefix: &str, describe: &dyn Fn(Value) -> String, out: &mut String) {
        for (name, text, inputs) in self.lines(describe) {
            _ = writeln!(out, "    {prefix}{name} [label={text:?}];");
            inputs.iter().for_each(|input| _ = writeln!(out, "    {prefix}v{} -> {prefix}{name};", input.0));
        }
    }
}
