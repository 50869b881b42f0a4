//! Adds a kernel's loads, stores and reductions to a plan.

use alloc::vec::Vec;

use lathe_isa::{Operation, Value};

use super::{
    VectorUnit,
    builder::{Builder, Built, width},
    candidate::Candidate,
    kernel::Access,
    leaf::as_load,
    plan::{Element, Idiom, InnerLoop, InnerPhi, Kind, Plan, RecipeId, Store, Stream, Term, Total},
    reduction::{Reduction, identity, is_ordering, ordering},
};
use crate::{
    Reason,
    analysis::{Analyses, graph::Node},
    codegen::select::lanes::LaneRules,
};

/// How far apart the accesses that share a pointer may be.
const MAX_OFFSET: u64 = 64;

impl Plan {
    /// The plan for lanes of `bits`.
    pub fn of(
        analyses: &mut Analyses,
        candidate: &Candidate,
        unit: &'static dyn VectorUnit,
        rules: &LaneRules,
        bits: u8,
    ) -> Result<Self, Reason> {
        let (kernel, held, plan) = (&candidate.kernel, &candidate.held, Self { bits, ..Self::default() });
        Builder::new(analyses, kernel, unit, rules, held, plan).finish()
    }

    /// The plans for lanes of `bits`: that of one width or its refusal, and any that has wider values among them.
    pub fn all_of(
        analyses: &mut Analyses,
        candidate: &Candidate,
        unit: &'static dyn VectorUnit,
        rules: &LaneRules,
        bits: u8,
    ) -> impl Iterator<Item = Result<Self, Reason>> + use<> {
        let plain = Self::of(analyses, candidate, unit, rules, bits);
        let is_cramped = match &plain {
            Ok(plan) => plan.recipes.iter().any(|recipe| matches!(recipe.kind, Kind::Idiom(Idiom::MultiplyHigh(_)))),
            Err(reason) => matches!(reason, Reason::TooWide(..)),
        };
        let (kernel, held, plan) = (&candidate.kernel, &candidate.held, Self { bits, ..Self::default() });
        let mixed = is_cramped.then(|| Builder::new(analyses, kernel, unit, rules, held, plan).finish_mixed());
        [plain].into_iter().chain(mixed.flatten().map(Ok))
    }
}

impl Builder<'_, '_, '_, '_> {
    pub fn finish(mut self) -> Result<Plan, Reason> {
        let kernel = self.kernel;
        self.find_streams();
        let stores: Vec<&Access> = kernel
            .accesses
            .iter()
            .filter(|access| access.is_store && !kernel.is_deferred(self.analyses, access))
            .collect();
        if let Some(packed) = self.packed_stores(&stores).transpose()? {
            self.plan.stores = packed;
        } else {
            for store in stores {
                let (element, offsets) = self.destination(store)?;
                let value = self.graph().narrowed(store.value, store.bytes * 8);
                let clamped = self.clamped(value, store.bytes * 8);
                let value = clamped.map_or_else(|| self.lanes_of(value), Ok).or_else(|reason| {
                    let stored = self.graph().extend(store.value, store.bytes * 8, false);
                    self.lanes_of(stored).or(Err(reason))
                })?;
                let store = Store { element, value, mask: self.optional_mask(store.mask)?, offsets };
                self.plan.stores.push(store);
            }
        }
        self.plan.zeros_are_idle = true;
        for reduction in kernel.reductions.iter().filter(|reduction| !reduction.terms.is_empty()) {
            let terms = self.terms(reduction)?;
            self.plan.totals.push(Total { of: reduction.clone(), terms });
            self.plan.zeros_are_idle &= self.zeros_are_idle(reduction);
        }
        if let Some(nest) = &kernel.nest {
            let mut inner_phis = Vec::new();
            // Building one inner phi may call for another.
            while let Some(&inner_phi) = self.inner_phis.get(inner_phis.len()) {
                inner_phis
                    .push(InnerPhi { start: self.lanes_of(inner_phi.start)?, next: self.lanes_of(inner_phi.next)? });
            }
            self.plan.inner = Some(InnerLoop { trips: nest.trips, likely_trips: nest.likely_trips as u32, inner_phis });
        }
        kernel.tests.iter().try_for_each(|tests| self.search(tests))?;
        self.plan.idle_lanes_may_raise = !self.analyses.env.options.fast_math && self.plan.zeros_may_raise();
        self.check_exceptions()?;
        Ok(self.plan)
    }

    /// A plan computes only what reaches a store or a total, so any other float work would lose its exceptions.
    fn check_exceptions(&self) -> Result<(), Reason> {
        let readers = self.plan.readers();
        let is_done = |operation| self.float_work.iter().any(|&(built, id)| built == operation && readers[id.0] > 0);
        match self.kernel.float_work.iter().find(|&&(_, operation)| !is_done(operation)) {
            Some(&(at, _)) => Err(Reason::UnusedFloat(self.analyses.env.text(&self.analyses.function[at]))),
            None => Ok(()),
        }
    }

    /// The stream through which an address is reached. One that stands still serves loads that are not hoisted.
    fn stream_for(&mut self, address: Value) -> Option<Stream> {
        let (kernel, graph) = (self.kernel, &self.analyses.values.graph);
        let mut alike = kernel.accesses.iter().filter(|access| access.address == address);
        let is_reloaded = kernel.nest.is_some()
            && alike
                .all(|it| !it.is_store && graph.as_constant(it.mask) == Some(1) && !kernel.hoisted.contains(&it.value));
        kernel
            .stream(self.analyses, address)
            .filter(|stream| is_reloaded || stream.step != 0 || stream.stride.or(stream.inner).is_some())
    }

    pub fn find_streams(&mut self) {
        for access in &self.kernel.accesses {
            let Some(found @ Stream { start, .. }) = self.stream_for(access.address) else { continue };
            let graph = &self.analyses.values.graph;
            let near = |stream: &Stream| {
                graph
                    .distance(start, stream.start)
                    .filter(|distance| stream.moves_as(&found) && distance.unsigned_abs() <= MAX_OFFSET)
            };
            match self.plan.streams.iter_mut().find_map(|stream| Some((near(stream)?, stream))) {
                Some((..0, stream)) => stream.start = start,
                Some(_) => {}
                None => self.plan.streams.push(found),
            }
        }
    }

    fn element(&mut self, address: Value, bytes: u8) -> Result<Element, Reason> {
        let found @ Stream { start, .. } = self.stream_for(address).ok_or(Reason::UnboundedAddress)?;
        let graph = &self.analyses.values.graph;
        let offsets = self.plan.streams.iter().enumerate().filter(|(_, stream)| stream.moves_as(&found));
        let nearest = offsets
            .filter_map(|(stream, known)| Some((stream, graph.distance(start, known.start)?)))
            .min_by_key(|(_, offset)| offset.unsigned_abs());
        let (stream, offset) = nearest.ok_or(Reason::UnboundedAddress)?;
        let is_aligned = self.is_aligned(address, bytes);
        if bytes * 8 > self.plan.bits {
            Err(self.too_wide("an element"))
        } else {
            Ok(Element { stream, offset, bytes, is_aligned })
        }
    }

    /// A store's element, and its offsets if it is a scatter.
    fn destination(&mut self, store: &Access) -> Result<(Element, Option<RecipeId>), Reason> {
        if self.stream_for(store.address).is_some() {
            return Ok((self.element(store.address, store.bytes)?, None));
        }
        let (start, offsets) = self.table(store.address, store.bytes)?;
        self.plan.streams.push(Stream { start, step: 0, stride: None, inner: None });
        let (stream, is_aligned) = (self.plan.streams.len() - 1, self.is_aligned(store.address, store.bytes));
        Ok((Element { stream, offset: 0, bytes: store.bytes, is_aligned }, Some(offsets)))
    }

    /// Whether the scalar loop makes this very access, and is known to align it.
    fn is_aligned(&self, address: Value, bytes: u8) -> bool {
        let mut alike = self.kernel.accesses.iter().filter(|access| (access.address, access.bytes) == (address, bytes));
        let is_known = |access: &Access| {
            access.must_be_aligned || self.unit.trusts_stated_alignment() && access.memory.is_aligned(bytes)
        };
        bytes == 1 || alike.clone().next().is_some() && alike.all(is_known)
    }

    fn optional_mask(&mut self, mask: Value) -> Result<Option<RecipeId>, Reason> {
        self.graph().as_constant(mask).is_none_or(|constant| constant == 0).then(|| self.mask(mask)).transpose()
    }

    /// The address and size of the record around an access, or of a lane's worth of it, if unmasked accesses like it
    /// fill the record.
    fn record(&mut self, address: Value, bytes: u8, is_store: bool) -> Option<(Value, u8)> {
        let (_, step) = self.kernel.affine(self.analyses, address)?;
        let (lane, most) = (self.plan.bits / 8, if self.unit.joins_fields_of_wide_records() { 2 } else { 1 });
        let size = u8::try_from(step).ok().filter(|&size| size.is_power_of_two() && size <= most * lane)?.min(lane);
        (size > bytes).then_some(())?;
        let always = self.graph().constant(1);
        let (graph, accesses) = (&self.analyses.values.graph, &self.kernel.accesses);
        let like =
            accesses.iter().filter(|access| (access.bytes, access.is_store, access.mask) == (bytes, is_store, always));
        let has = |offset: i64| like.clone().any(|access| graph.distance(access.address, address) == Some(offset));
        let fields = (0..step).step_by(bytes.into());
        let back = fields.clone().find(|back| fields.clone().all(|field| has(field - back)))?;
        let first = self.graph().offset(address, -(back % i64::from(size)));
        // A record at an odd distance from its array's start would fail the check for alignment.
        let is_odd = self.graph().linear(first).constant % i64::from(size) != 0;
        (!(is_odd && self.unit.moves_fields_apart())).then_some((first, size))
    }

    pub fn load(&mut self, leaf: Value, signed: bool) -> Built {
        let (address, mask, bytes) = as_load(self.graph(), leaf).ok_or(Reason::UnboundedAddress)?;
        let (mask, bits) = (self.optional_mask(mask)?, self.plan.bits);
        let signed = signed && bytes * 8 < bits;
        if let Some((first, size)) = self.record(address, bytes, false) {
            let whole = Kind::Load { element: self.element(first, size)?, signed: false };
            let (whole, end) =
                (self.add(whole, &[]), 8 * (self.graph().distance(address, first).unwrap_or(0) + i64::from(bytes)));
            let raised = self.with(Operation::ShiftLeft, whole, i64::from(bits) - end);
            return Ok(self.with(
                if signed { Operation::ShiftRightSigned } else { Operation::ShiftRightUnsigned },
                raised,
                (bits - bytes * 8).into(),
            ));
        }
        let is_shared = |stream: &Stream| stream.step == 0 && stream.stride.is_none();
        if let Some(stream) = self.stream_for(address).filter(|stream| !is_shared(stream) || mask.is_none()) {
            let element = self.element(address, bytes)?;
            let kind =
                if is_shared(&stream) { Kind::Broadcast { element, signed } } else { Kind::Load { element, signed } };
            return Ok(self.add(kind, mask.as_slice()));
        }
        self.plan.gathers_may_misalign |= !self.is_aligned(address, bytes);
        let (base, offsets) = self.table(address, bytes)?;
        let inputs: Vec<RecipeId> = [offsets].into_iter().chain(mask).collect();
        Ok(self.add(Kind::Gather { base, bytes, signed }, &inputs))
    }

    /// The base and the offsets of a gather or scatter.
    fn table(&mut self, address: Value, bytes: u8) -> Result<(Value, RecipeId), Reason> {
        let bits = self.plan.bits;
        // Offsets are unsigned, so the base is the lowest address that they can reach.
        let (base, offset) = self.kernel.split_address(self.analyses, address);
        let lowest = if bits < self.analyses.env.word_bits {
            self.kernel.facts.range(&self.analyses.values.graph, offset).bounds(true).0.min(0) as i64
        } else {
            0
        };
        let (base, offset) = (self.graph().offset(base, lowest), self.graph().offset(offset, lowest.wrapping_neg()));
        if bytes * 8 > bits || !(bits == self.analyses.env.word_bits || self.fits(offset, false)) {
            return Err(self.too_wide("a table's offset or element"));
        }
        Ok((base, self.lanes_of(offset)?))
    }

    /// Stores of whole lanes for all of a loop's, if those fill a record.
    fn packed_stores(&mut self, stores: &[&Access]) -> Option<Result<Vec<Store>, Reason>> {
        let bytes = stores.first()?.bytes;
        let (_, step) = self.kernel.affine(self.analyses, stores[0].address)?;
        let records: Vec<(Value, u8)> =
            stores.iter().map(|store| self.record(store.address, bytes, true)).collect::<Option<_>>()?;
        let is_near = |store: &&Access| {
            self.analyses.values.graph.distance(store.address, stores[0].address).is_some_and(|it| it.abs() < step)
        };
        (step / i64::from(bytes) == stores.len() as i64 && stores.iter().all(is_near)).then_some(())?;
        let mut pack = || {
            let mut packed: Vec<(Value, Store)> = Vec::new();
            for (store, &(first, size)) in stores.iter().zip(&records) {
                let shift = 8 * self.graph().distance(store.address, first).unwrap_or(0);
                let is_top = shift + 8 * i64::from(bytes) == 8 * i64::from(size);
                let field = if is_top { store.value } else { self.graph().extend(store.value, bytes * 8, false) };
                let field = self.lanes_of(field)?;
                let field = self.with(Operation::ShiftLeft, field, shift);
                match packed.iter_mut().find(|known| known.0 == first) {
                    Some((_, known)) => known.value = self.add(Kind::Widen(Operation::Or), &[known.value, field]),
                    None => packed.push((
                        first,
                        Store { element: self.element(first, size)?, value: field, mask: None, offsets: None },
                    )),
                }
            }
            Ok(packed.into_iter().map(|(_, store)| store).collect())
        };
        Some(pack())
    }

    fn terms(&mut self, reduction: &Reduction) -> Result<Vec<Term>, Reason> {
        let plain = |value, signed| Term { value, factor: None, mask: None, signed };
        let operation = reduction.operation;
        if let Operation::FloatAdd(precision) | Operation::FloatMin(precision) | Operation::FloatMax(precision) =
            operation
        {
            if !self.analyses.env.convention.vector.contains(reduction.unit) {
                return Err(Reason::Carried(self.analyses.env.describe(reduction.unit)));
            }
            self.check_float(precision)?;
            self.check_formats(precision, &reduction.terms)?;
            let keeps_order = self.unit.sums_in_order()
                && reduction.terms.len() == 1
                && !is_ordering(operation)
                && width(precision) == self.plan.bits;
            if !keeps_order && !self.analyses.env.options.fast_math {
                return Err(Reason::NeedsFastMath);
            }
            return reduction.terms.iter().map(|&term| Ok(plain(self.lanes_of(term)?, true))).collect();
        }
        let is_in_float_register = reduction.units().meets(self.analyses.env.convention.vector);
        if is_in_float_register
            && (operation != Operation::Add || reduction.upper.is_some() || !self.unit.sums_in_float_registers())
        {
            return Err(Reason::Carried(self.analyses.env.describe(reduction.unit)));
        }
        if operation != Operation::Add {
            let signed = match is_ordering(operation) {
                true => self.whole(&[&reduction.terms[..], &[reduction.start]].concat()),
                false if reduction.bits <= self.plan.bits => Some(true),
                false => self.whole(&[&reduction.terms[..], &[reduction.start]].concat()),
            };
            let signed = signed.ok_or(self.too_wide("a term of a reduction"))?;
            let loser = reduction.place_of.map(|_| plain(self.losing_place(ordering(operation, signed)), signed));
            let terms = reduction.terms.iter().map(|&term| Ok(plain(self.lanes_of(term)?, signed)));
            return terms.chain(loser.map(Ok)).collect();
        }
        // Terms that are not exact on their own may be together, as a difference is, and then cost one addition.
        let joined = reduction.terms.iter().copied().reduce(|a, b| self.graph().add(a, b)).ok_or(Reason::NoResult)?;
        let has_product = reduction
            .terms
            .iter()
            .any(|&term| matches!(self.analyses.values.graph[term], Node::Apply(Operation::Multiply, _)));
        if let Some(term) = self.summand(reduction, joined).ok().filter(|_| !has_product) {
            return Ok([term].into());
        }
        let mut terms = Vec::new();
        for &term in &reduction.terms {
            match self.summand(reduction, term) {
                Ok(term) => terms.push(term),
                Err(reason) => terms.extend(self.wide_terms(|builder| builder.summand(reduction, term)).ok_or(reason)?),
            }
        }
        Ok(terms)
    }

    /// The lanes that change no minimum or maximum.
    fn losing_place(&mut self, operation: Operation) -> RecipeId {
        let top = 1 << (self.plan.bits - 1);
        self.constant(match operation {
            Operation::MinSigned => !top,
            Operation::MaxSigned => top,
            Operation::MinUnsigned => -1,
            _ => 0,
        })
    }

    fn summand(&mut self, reduction: &Reduction, term: Value) -> Result<Term, Reason> {
        let (bits, is_long, one) = (self.plan.bits, reduction.upper.is_some(), self.graph().constant(1));
        let term = if is_long { term } else { self.graph().narrowed(term, reduction.bits) };
        let (mask, term) = match self.graph()[term].clone() {
            Node::Apply(Operation::Select, [condition, value, zero]) if self.graph().as_constant(zero) == Some(0) => {
                (Some(self.mask(condition)?), value)
            }
            Node::Test(..) | Node::Apply(Operation::Compare(_) | Operation::FloatCompare(..), _) => {
                (Some(self.mask(term)?), one)
            }
            _ => (None, term),
        };
        let word = self.analyses.env.word_bits;
        // In a sum of two words, a whole word is as signed as the sum says.
        let signedness = |builder: &Self, values: &[Value]| match () {
            () if reduction.bits <= bits => Some(true),
            () if is_long && bits == word => Some(reduction.signed),
            () if is_long => [reduction.signed, false]
                .into_iter()
                .find(|&signed| values.iter().all(|&value| builder.fits(value, signed))),
            () => [false, true].into_iter().find(|&signed| values.iter().all(|&value| builder.fits(value, signed))),
        };
        let product =
            if let Node::Apply(Operation::Multiply, [a, b, _]) = self.graph()[term] { Some((a, b)) } else { None };
        if let Some((a, b)) = product
            && let Some(signed) =
                signedness(self, &[a, b]).filter(|&signed| self.unit.sums(bits, reduction.bits, true, signed))
        {
            return Ok(Term { value: self.lanes_of(a)?, factor: Some(self.lanes_of(b)?), mask, signed });
        }
        let is_cut = is_long
            && product.is_some_and(|(a, b)| {
                self.analyses.values.graph.signed_bits(a) + self.analyses.values.graph.signed_bits(b) > word
            });
        let signed =
            signedness(self, &[term]).filter(|&signed| !is_cut && self.unit.sums(bits, reduction.bits, false, signed));
        Ok(Term {
            signed: signed.ok_or(self.too_wide("a term of a sum"))?,
            value: self.lanes_of(term)?,
            factor: None,
            mask,
        })
    }

    fn zeros_are_idle(&mut self, reduction: &Reduction) -> bool {
        let (zero, kernel) = (self.graph().constant(0), self.kernel);
        let idle = match reduction.operation {
            Operation::MaxUnsigned | Operation::FloatAdd(_) => Some(zero),
            Operation::MaxSigned => Some(zero)
                .filter(|_| kernel.facts.range(&self.analyses.values.graph, reduction.start).bounds(true).0 >= 0),
            operation => identity(self.graph(), operation),
        };
        reduction.terms.iter().all(|&term| {
            let mut zeroed = |analyses: &mut Analyses, node| {
                let graph = &analyses.values.graph;
                let is_zero = |value| as_load(graph, value).is_some() || matches!(graph[value], Node::Apply(Operation::FloatFromBits(_), [bits, ..]) if as_load(graph, bits).is_some());
                (is_zero(node) || matches!(graph[node], Node::Apply(Operation::FloatMultiply(_), [a, b, _]) if is_zero(a) && is_zero(b))).then_some(zero)
            };
            Some(kernel.transform(self.analyses, term, &mut hashbrown::HashMap::new(), &mut zeroed)) == idle
        })
    }
}
