//! Rolls the lanes of a seed up into a kernel: one expression of the lane's number for each store or term, as if a loop
//! had made them.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use lathe_facts::{Memory, Origin};
use lathe_isa::{Operation, Value, sign_extend};

use super::{
    likeness::{Key, Likeness, is_symmetric},
    pairs::{alternating, exchanged},
    seeds::{Group, Seed, Source, Sum},
    stretch::{Stretch, TouchId},
};
use crate::{
    Reason,
    analysis::{
        Analyses,
        facts::Facts,
        graph::{Graph, NO_INPUT, Node},
        idioms::{extremum, recognize},
        loops::LoopId,
    },
    transform::vectorize::{
        kernel::{Access, Kernel},
        leaf::Leaf,
        plan::Pairing,
        reduction::Reduction,
        selections::{clamp_by_sign, extended_extremum},
    },
};

/// How deep an expression may be.
const MAX_DEPTH: u8 = 48;

/// Scalar loads that vector code makes in their place.
pub struct Fetch {
    pub loads: Vec<TouchId>,
    /// The number of the record that needs them.
    pub record: usize,
    /// An address and how far past it they reach, if they are evenly spaced and fill a vector.
    pub span: Option<(Value, i64)>,
}

pub struct Rolled {
    pub kernel: Kernel,
    pub fetches: Vec<Fetch>,
    /// The loads of values that all lanes share, which may be made again.
    pub shared: Vec<TouchId>,
    /// Each leaf that stands for unrelated scalars, with those.
    pub assembled: Vec<(Value, Vec<Value>)>,
    /// Each leaf that stands for work on pairs of lanes, after those that its inputs need.
    pub paired: Vec<(Value, Pairing, [Value; 2])>,
    /// The scalar operations that may raise a float exception, and that lanes do too.
    pub float_work: HashSet<Value>,
    /// The first place at which its scalars can be computed, and the first by which they all have been.
    pub earliest: usize,
    pub settled: usize,
}

pub struct Roller<'r, 'l, 's, 'p, 'a> {
    pub analyses: &'r mut Analyses<'s, 'p, 'a>,
    likeness: &'r mut Likeness<'l>,
    stretch: &'l Stretch<'l>,
    rolled: Rolled,
    /// The unit can work on pairs of lanes.
    has_pairs: bool,
    record: usize,
    known: HashMap<Vec<Value>, Value>,
    /// The scalars that have been followed, each with whether that was as part of an address.
    followed: HashSet<(Value, bool)>,
}

impl Rolled {
    pub fn of(analyses: &mut Analyses, likeness: &mut Likeness, seed: &Seed, has_pairs: bool) -> Result<Self, Reason> {
        let (stretch, lanes) = (likeness.stretch, analyses.values.graph.constant(seed.lanes as i64));
        let kernel = Kernel::new(analyses, LoopId::LANES, Facts::default(), lanes);
        let (fetches, shared, assembled, paired, float_work, known, followed) = Default::default();
        let (earliest, settled) = (stretch.range.start, stretch.range.start);
        let rolled = Self { kernel, fetches, shared, assembled, paired, float_work, earliest, settled };
        let mut roller = Roller { analyses, likeness, stretch, rolled, has_pairs, record: 0, known, followed };
        for (number, record) in seed.records.iter().enumerate() {
            // Each record lists all that it loads.
            (roller.record, roller.known) = (number, HashMap::new());
            record.iter().try_for_each(|group| roller.store(group))?;
        }
        seed.sum.iter().for_each(|sum| roller.total(sum));
        let Roller { mut rolled, followed, .. } = roller;
        // A store's pointer may be selected after another store has been made.
        rolled.shared.retain(|&load| !followed.contains(&(stretch.touches[load].value, true)));
        Ok(rolled)
    }
}

/// The distance from each value to the next, if that is one constant.
fn spacing(graph: &Graph, values: &[Value]) -> Option<i64> {
    let step = graph.distance(values[1], values[0])?;
    values.windows(2).all(|pair| graph.distance(pair[1], pair[0]) == Some(step)).then_some(step)
}

impl Roller<'_, '_, '_, '_, '_> {
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.analyses.values.graph
    }

    pub fn key(&mut self, value: Value) -> Key {
        self.likeness.key(&mut self.analyses.values.graph, value)
    }

    fn store(&mut self, group: &Group) -> Result<(), Reason> {
        let bits = group.bytes * 8;
        let value = match &group.source {
            Source::Copy(from, loads) => self.fetch_evenly(*from, 1, 1, loads.clone()),
            Source::Lanes(lanes) => {
                let graph = self.graph();
                let cut =
                    |&lane: &Value| graph.as_constant(lane).map_or(lane, |it| graph.constant(sign_extend(it, bits)));
                let lanes: Vec<Value> = lanes.iter().map(cut).collect();
                let (value, graph) = (self.roll(&lanes, MAX_DEPTH), self.graph());
                let stored = graph.narrowed(value, bits);
                extremum(graph, value, bits).or_else(|| clamp_by_sign(graph, stored, bits)).unwrap_or(value)
            }
        };
        if self.rolled.assembled.iter().any(|known| known.0 == value) {
            return Err(Reason::Unvectorizable("its lanes have no work in common"));
        }
        let address = self.address(group.address, group.step);
        self.access(address, group.bytes, value, &group.stores);
        Ok(())
    }

    fn total(&mut self, sum: &Sum) {
        let terms = sum.terms.iter().map(|lanes| self.roll(lanes, MAX_DEPTH)).collect();
        let (start, (bits, signed)) = (self.scalar(sum.rest), sum.width);
        self.rolled.kernel.reductions.push(Reduction {
            unit: sum.unit,
            operation: Operation::Add,
            start,
            terms,
            bits,
            signed,
            is_extended: true,
            is_partial: false,
            upper: None,
            place_of: None,
        });
    }

    /// Adds an access that stands for scalar ones, and knows only what all of those do.
    fn access(&mut self, address: Value, bytes: u8, value: Value, touches: &[TouchId]) {
        let mut all = touches.iter().map(|&id| &self.stretch.touches[id]);
        let alignment = if all.clone().all(|it| it.memory.is_aligned(bytes)) { bytes } else { 1 };
        let (is_store, must_be_aligned) = (all.clone().any(|it| it.is_store), all.all(|it| it.must_be_aligned));
        let (mask, memory) = (self.graph().constant(1), Memory::Ordinary { alignment, origin: Origin::Any });
        self.rolled.kernel.accesses.push(Access { address, bytes, mask, value, is_store, must_be_aligned, memory });
    }

    /// `first`, and `step` more in each further lane.
    fn ramp(&mut self, first: Value, step: i64) -> Value {
        let (index, first) = (self.rolled.kernel.index, self.scalar(first));
        let moved = self.graph().scale(index, step);
        self.graph().add(first, moved)
    }

    fn address(&mut self, first: Value, step: i64) -> Value {
        self.follow(first, true, MAX_DEPTH);
        self.ramp(first, step)
    }

    fn fetch(&mut self, address: Value, bytes: u8, loads: Vec<TouchId>, span: Option<(Value, i64)>) -> Value {
        let always = self.graph().constant(1);
        let leaf = self.rolled.kernel.load(self.analyses, address, always, bytes);
        self.access(address, bytes, leaf, &loads);
        self.rolled.fetches.push(Fetch { loads, record: self.record, span });
        leaf
    }

    fn fetch_evenly(&mut self, first: Value, step: i64, bytes: u8, loads: Vec<TouchId>) -> Value {
        let (touches, graph) = (&self.stretch.touches, &self.analyses.values.graph);
        let offsets = loads.iter().filter_map(|&id| Some((graph.distance(touches[id].address, first)?, id)));
        let lowest = offsets.clone().map(|it| it.0).min().unwrap_or(0);
        let end = offsets.map(|(offset, id)| offset.saturating_add(touches[id].bytes.into())).max().unwrap_or(0);
        let (address, start) = (self.address(first, step), self.graph().offset(first, lowest));
        self.fetch(address, bytes, loads, Some((start, end.saturating_sub(lowest))))
    }

    /// Notes that vector code needs a value of the scalar code.
    fn scalar(&mut self, value: Value) -> Value {
        let is_new = self.graph().as_constant(value).is_none() && !self.stretch.entering.contains(&value);
        let made = self.stretch.makers.get(&value).filter(|_| is_new).map_or(0, |index| index + 1);
        self.rolled.settled = self.rolled.settled.max(made);
        self.follow(value, false, MAX_DEPTH);
        value
    }

    /// Finds what a scalar is made from. Checks come before any load, so an address must wait for those that it needs.
    fn follow(&mut self, value: Value, is_address: bool, depth: u8) {
        let (stretch, node) = (self.stretch, self.graph()[value].clone());
        let is_earlier = stretch.entering.contains(&value) || self.graph().home(value) != stretch.block;
        if is_earlier || depth == 0 || !self.followed.insert((value, is_address)) {
            return;
        }
        let made = match (&node, stretch.loads.get(&value)) {
            (&Node::Load(_, address, _), Some(&load)) if !is_address => {
                self.rolled.shared.push(load);
                return self.follow(address, true, depth - 1);
            }
            (Node::Load(at, ..) | Node::Opaque(at, _), _) => Some(at.index as usize),
            (Node::Apply(operation, _), _) if operation.may_raise() => stretch.makers.get(&value).copied(),
            _ => None,
        };
        match made {
            Some(index) => self.rolled.earliest = self.rolled.earliest.max(index + 1),
            None => node.inputs().for_each(|input| self.follow(input, is_address, depth - 1)),
        }
    }

    /// The expression that gives each of `lanes` for its number.
    pub fn roll(&mut self, lanes: &[Value], depth: u8) -> Value {
        if let Some(&known) = self.known.get(lanes) {
            return known;
        }
        let is_given = lanes.iter().any(|lane| self.stretch.entering.contains(lane));
        let rolled = match spacing(self.graph(), lanes) {
            Some(step) => Some(self.ramp(lanes[0], step)),
            None if is_given || depth == 0 => None,
            None => self.roll_pairs(lanes, depth - 1).or_else(|| {
                let rolled = self.roll_alike(lanes, depth - 1)?;
                Some(self.with_idioms(rolled))
            }),
        };
        let rolled = rolled.unwrap_or_else(|| self.assemble(lanes));
        self.known.insert(lanes.into(), rolled);
        rolled
    }

    fn roll_pairs(&mut self, lanes: &[Value], depth: u8) -> Option<Value> {
        self.has_pairs.then_some(())?;
        let exchanged = self.roll_exchanged(lanes, depth);
        if exchanged.is_some() || !self.analyses.env.options.fast_math {
            return exchanged;
        }
        self.roll_turned(lanes, depth).or_else(|| self.roll_product(lanes, depth))
    }

    fn with_idioms(&mut self, value: Value) -> Value {
        let graph = self.graph();
        let value = recognize(graph, value);
        extended_extremum(graph, value).or_else(|| clamp_by_sign(graph, value, graph.bits)).unwrap_or(value)
    }

    fn roll_alike(&mut self, lanes: &[Value], depth: u8) -> Option<Value> {
        let nodes: Vec<Node> = lanes.iter().map(|&lane| self.graph()[lane].clone()).collect();
        if nodes.iter().any(|node| matches!(node, Node::Sum(_))) {
            return self.roll_sums(lanes, depth);
        }
        let is_same = |node: &Node| match (node, &nodes[0]) {
            (Node::Load(.., bytes), Node::Load(.., first)) => bytes == first,
            (Node::Apply(operation, _), Node::Apply(first, _)) => operation == first,
            (Node::Test(condition, _), Node::Test(first, _)) => condition == first,
            _ => false,
        };
        nodes.iter().all(is_same).then_some(())?;
        let operation = match nodes[0] {
            Node::Load(.., bytes) => return self.roll_loads(lanes, bytes, depth),
            Node::Apply(operation, _) => Some(operation),
            _ => None,
        };
        // One that was done before the stretch may have had another rounding mode.
        let raises = operation.is_some_and(Operation::may_raise) && !self.analyses.env.options.fast_math;
        let raiser = |lane: &Value| self.stretch.raised.iter().filter(|it| it.1 == lane).map(|it| *it.0).min();
        let first_raiser = raises.then(|| raiser(&lanes[0])).flatten();
        (!raises || lanes.iter().all(|lane| raiser(lane).is_some())).then_some(())?;
        let mut rows: Vec<Vec<Value>> = nodes.iter().map(|node| node.inputs().collect()).collect();
        for row in rows.iter_mut().filter(|_| operation.is_some_and(is_symmetric)) {
            row[..2].sort_by_key(|&input| self.key(input));
        }
        let column = |position: usize| rows.iter().map(|row| row[position]).collect::<Vec<Value>>();
        let inputs: Vec<Value> = (0..rows[0].len()).map(|position| self.roll(&column(position), depth)).collect();
        let rolled = self.graph().with_inputs(lanes[0], &inputs);
        if let Some(index) = first_raiser {
            self.rolled.kernel.float_work.push((self.stretch.block.at(index), rolled));
            self.rolled.float_work.extend(lanes);
        }
        Some(rolled)
    }

    fn roll_sums(&mut self, lanes: &[Value], depth: u8) -> Option<Value> {
        let mut sums: Vec<_> = lanes.iter().map(|&lane| self.graph().linear(lane)).collect();
        sums.iter().all(|sum| sum.terms.len() == sums[0].terms.len()).then_some(())?;
        for sum in &mut sums {
            sum.terms.sort_by_key(|&(term, _)| self.key(term));
        }
        let constants: Vec<Value> = sums.iter().map(|sum| self.graph().constant(sum.constant)).collect();
        let mut total = self.roll(&constants, depth);
        // The sum of the terms whose signs alternate, and whether the first of those is subtracted in even lanes.
        let (mut turned, mut is_forward) = (self.graph().constant(0), None);
        for position in 0..sums[0].terms.len() {
            let (terms, multiples): (Vec<_>, Vec<_>) = sums.iter().map(|sum| sum.terms[position]).unzip();
            if let Some(first) = alternating(&multiples).filter(|_| self.has_pairs) {
                let term = self.roll(&exchanged(&terms), depth);
                let part = self.graph().scale(term, multiples[usize::from(*is_forward.get_or_insert(first < 0))]);
                turned = self.graph().add(turned, part);
                continue;
            }
            let multiples: Vec<Value> = multiples.into_iter().map(|it| self.graph().constant(it)).collect();
            let factors = [self.roll(&terms, depth), self.roll(&multiples, depth)];
            let product = self.graph().apply(Operation::Multiply, &factors);
            total = self.graph().add(total, product);
        }
        let pairing = is_forward.map(|is_forward| Pairing::AddTurned { is_forward, precision: None });
        Some(pairing.map_or(total, |pairing| self.pair(pairing, [total, turned], lanes)))
    }

    fn roll_loads(&mut self, lanes: &[Value], bytes: u8, depth: u8) -> Option<Value> {
        let loads: Vec<TouchId> =
            lanes.iter().map(|lane| self.stretch.loads.get(lane).copied()).collect::<Option<_>>()?;
        let addresses: Vec<Value> = loads.iter().map(|&load| self.stretch.touches[load].address).collect();
        Some(match spacing(self.graph(), &addresses) {
            // The compiler has loaded it again after stores that might have changed it.
            Some(0) => {
                self.rolled.fetches.push(Fetch { loads, record: self.record, span: None });
                self.scalar(lanes[0])
            }
            Some(step) => self.fetch_evenly(addresses[0], step, bytes, loads),
            None => {
                let address = self.roll_scattered(&addresses, bytes, depth);
                self.fetch(address, bytes, loads, None)
            }
        })
    }

    /// The addresses of a gather. Elements at known distances get indices, which show that they are aligned alike.
    fn roll_scattered(&mut self, addresses: &[Value], bytes: u8, depth: u8) -> Value {
        let (size, graph) = (i64::from(bytes), self.graph());
        let distances = addresses.iter().map(|&it| graph.distance(it, addresses[0]).filter(|it| it % size == 0));
        let Some(distances) = distances.collect::<Option<Vec<i64>>>() else { return self.roll(addresses, depth) };
        let lowest = distances.iter().copied().min().unwrap_or(0);
        let indices: Vec<Value> = distances.iter().map(|it| graph.constant(it.wrapping_sub(lowest) / size)).collect();
        let base = graph.offset(addresses[0], lowest);
        let (base, index) = (self.scalar(base), self.assemble(&indices));
        let offset = self.graph().scale(index, size);
        self.graph().add(base, offset)
    }

    /// A leaf that has only the bits which some of `lanes` may have. It is the same for the same `parts`.
    fn leaf(&mut self, parts: &[Value], lanes: &[Value]) -> Value {
        let (home, graph) = (self.analyses.home_in(LoopId::LANES), self.graph());
        let bits = lanes.iter().fold((0, 1), |(possible, signed), &lane| {
            (possible | graph.possible(lane), graph.signed_bits(lane).max(signed))
        });
        let link =
            |rest, &part: &Value| graph.leaf_with_bits(Leaf::Arranged.node(LoopId::LANES, [part, rest]), home, bits);
        parts.iter().fold(NO_INPUT, link)
    }

    /// A leaf for lanes that are filled one by one.
    fn assemble(&mut self, lanes: &[Value]) -> Value {
        lanes.iter().for_each(|&lane| _ = self.scalar(lane));
        let leaf = self.leaf(lanes, lanes);
        self.rolled.assembled.push((leaf, lanes.into()));
        leaf
    }

    /// A leaf for work on pairs, which gives `lanes` or, for floats, a term of them.
    pub fn pair(&mut self, pairing: Pairing, inputs: [Value; 2], lanes: &[Value]) -> Value {
        if let Some(known) = self.rolled.paired.iter().find(|known| (known.1, known.2) == (pairing, inputs)) {
            return known.0;
        }
        let parts = [&[NO_INPUT], lanes].concat();
        let leaf = self.leaf(&parts, lanes);
        self.rolled.paired.push_mut((leaf, pairing, inputs)).0
    }
}
