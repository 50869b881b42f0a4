//! Undoes a compiler's unrolling, so that the accesses of one trip are contiguous with those of the next.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_isa::{Operation, Value};

use super::{
    kernel::{Access, Kernel},
    leaf::as_load,
};
use crate::{
    analysis::{Analyses, graph::Node},
    function::At,
};

impl Kernel {
    pub fn reroll(&mut self, analyses: &mut Analyses) -> Option<()> {
        // Reordering the terms of a float sum changes it.
        let is_ordered = self.reductions.iter().any(|reduction| matches!(reduction.operation, Operation::FloatAdd(_)))
            && !analyses.env.options.fast_math;
        (self.delayed.is_empty() && self.nest.is_none() && !is_ordered).then_some(())?;
        [16, 8, 6, 4, 3, 2].into_iter().find_map(|factor| self.reroll_by(analyses, factor))
    }

    /// The same for a search that does nothing but test. It may stop within a trip, which the scalar loop makes anew.
    pub fn reroll_tests(&mut self, analyses: &mut Analyses) -> Option<()> {
        (self.reductions.is_empty() && !self.has_stores()).then_some(())?;
        [8, 4, 2].into_iter().find_map(|factor| self.reroll_tests_by(analyses, factor))
    }

    fn reroll_tests_by(&mut self, analyses: &mut Analyses, factor: i64) -> Option<()> {
        let (tests, finer) = (self.tests.as_ref()?, self.finer_index(analyses));
        let copies = Copies { kernel: self, finer, factor, order: Vec::new() };
        let each = Some(tests.conditions.len() / factor as usize)
            .filter(|each| each * factor as usize == tests.conditions.len())?;
        let (mut conditions, mut loads) = (Vec::new(), Vec::new());
        let mut accesses: Vec<Access> =
            self.accesses.iter().copied().filter(|it| self.hoisted.contains(&it.value)).collect();
        for number in 0..each {
            let all: Vec<Value> = tests.conditions.iter().copied().skip(number).step_by(each).collect();
            let first = *conditions.push_mut(copies.first_of(analyses, &all)?);
            for leaf in self.loads_in(analyses, first) {
                let ((address, mask, _), mut earlier) = (as_load(&analyses.values.graph, leaf)?, 0);
                for number in 0..factor {
                    let copy = copies.copy(analyses, leaf, number);
                    earlier = earlier.max(tests.before(copy).saturating_sub(number as usize * each));
                    let access = self.accesses.iter().find(|access| access.value == copy)?;
                    accesses.push(Access { address, mask, value: leaf, ..*access });
                }
                loads.push((leaf, earlier));
            }
        }
        let tests = self.tests.as_mut()?;
        (tests.conditions, tests.loads) = (conditions, loads);
        (self.accesses, self.index, self.unrolled) = (accesses, finer, factor);
        Some(())
    }

    fn reroll_by(&mut self, analyses: &mut Analyses, factor: i64) -> Option<()> {
        let mut copies = Copies { kernel: self, finer: self.finer_index(analyses), factor, order: Vec::new() };
        let moving: Vec<&Access> =
            self.accesses.iter().filter(|it| it.is_store && !self.is_deferred(analyses, it)).collect();
        let stores: Vec<[Value; 4]> = moving
            .into_iter()
            .map(|store| [store.address, store.mask, store.value, analyses.values.graph.constant(store.bytes.into())])
            .collect();
        // Stores are told apart by their addresses.
        if stores.iter().enumerate().any(|(index, store)| stores[..index].iter().any(|other| other[0] == store[0])) {
            return None;
        }
        let stores = copies.first_copies(analyses, stores)?;
        let mut terms = Vec::new();
        for reduction in &self.reductions {
            // Of equal terms, the order says which has the place.
            if self.is_placed(reduction) {
                copies.first_of(analyses, &reduction.terms)?;
            }
            terms.push(copies.first_copies(analyses, reduction.terms.iter().map(|&term| [term]).collect())?);
        }
        let float_work = copies.float_work(analyses)?;
        let (finer, order) = (copies.finer, copies.order);
        // Which copy of the body each access belongs to; a load that several share belongs to the last.
        let (mut accesses, mut last_store, mut sequence) = (Vec::new(), 0, Vec::new());
        for access in &self.accesses {
            let key = if access.is_store { access.address } else { access.value };
            let uses = order.iter().filter(|&&(copy, ..)| copy == key);
            if analyses.is_invariant(self.id, access.address) {
                accesses.push(*access);
                continue;
            }
            if uses.clone().map(|&(_, _, number)| number).min()? < last_store {
                return None;
            }
            for &(_, original, _) in uses.clone().filter(|&&(_, _, number)| number == 0) {
                accesses.push(match as_load(&analyses.values.graph, original).filter(|_| !access.is_store) {
                    Some((address, mask, _)) => Access { address, mask, value: original, ..*access },
                    None => stores
                        .iter()
                        .find(|store| store[0] == original)
                        .map(|&[address, mask, value, _]| Access { address, mask, value, ..*access })?,
                });
            }
            sequence.extend(uses.clone().map(|&(_, original, number)| (access.is_store, original, number)));
            last_store = if access.is_store { uses.map(|&(_, _, number)| number).max()? } else { last_store };
        }
        // The first copy gives the order, so what follows a store in any copy must follow it there.
        let rank = |is_store: bool, original: Value| {
            let key = |access: &Access| if access.is_store { access.address } else { access.value };
            accesses.iter().rposition(|access| (access.is_store, key(access)) == (is_store, original))
        };
        for (index, &(_, store, copy)) in sequence.iter().enumerate().filter(|(_, entry)| entry.0) {
            let mut later = sequence[index + 1..].iter().filter(|entry| entry.2 == copy);
            if later.any(|&(is_store, original, _)| rank(is_store, original) < rank(true, store)) {
                return None;
            }
        }
        self.reductions
            .iter_mut()
            .zip(terms)
            .for_each(|(reduction, terms)| reduction.terms = terms.into_iter().flatten().collect());
        (self.accesses, self.float_work, self.index, self.unrolled) = (accesses, float_work, finer, factor);
        Some(())
    }
}

struct Copies<'k> {
    kernel: &'k Kernel,
    finer: Value,
    factor: i64,
    /// Each load's leaf or store's address in the unrolled body, its form in the new one, and the copy's number.
    order: Vec<(Value, Value, i64)>,
}

impl Copies<'_> {
    /// Divides effects into runs of `factor` copies, and gives the first of each, as a function of the finer index.
    fn first_copies<const N: usize>(
        &mut self,
        analyses: &mut Analyses,
        mut effects: Vec<[Value; N]>,
    ) -> Option<Vec<[Value; N]>> {
        let mut firsts = Vec::new();
        while !effects.is_empty() {
            let (first, copies) = effects.iter().find_map(|effect| {
                let first: Vec<Value> =
                    effect.iter().map(|&value| self.refine(analyses, value)).collect::<Option<_>>()?;
                let first: [Value; N] = first.try_into().ok()?;
                let copies: Vec<[Value; N]> =
                    (0..self.factor).map(|number| first.map(|value| self.copy(analyses, value, number))).collect();
                copies.iter().all(|copy| effects.contains(copy)).then_some((first, copies))
            })?;
            for (number, copy) in (0..).zip(copies) {
                effects.remove(effects.iter().position(|effect| *effect == copy)?);
                let mut leaves = Vec::from_iter((N > 1).then_some(first[0]));
                for value in first {
                    self.kernel.transform(analyses, value, &mut HashMap::new(), &mut |analyses, node| {
                        leaves.extend(as_load(&analyses.values.graph, node).map(|_| node));
                        None
                    });
                }
                for leaf in leaves {
                    let entry = (self.copy(analyses, leaf, number), leaf, number);
                    if !self.order.contains(&entry) {
                        self.order.push(entry);
                    }
                }
            }
            firsts.push(first);
        }
        Some(firsts)
    }

    /// The function of the finer index whose copies are just these, in order.
    fn first_of(&self, analyses: &mut Analyses, values: &[Value]) -> Option<Value> {
        let first = self.refine(analyses, *values.first()?)?;
        (0..self.factor).map(|number| self.copy(analyses, first, number)).eq(values.iter().copied()).then_some(first)
    }

    /// Operations of the finer index whose copies are just the unrolled body's float work.
    fn float_work(&self, analyses: &mut Analyses) -> Option<Vec<(At, Value)>> {
        let work = &self.kernel.float_work;
        let (mut firsts, mut covered) = (Vec::new(), Vec::new());
        for &(at, operation) in work {
            let first = self.refine(analyses, operation)?;
            let copies: Vec<Value> = (0..self.factor).map(|number| self.copy(analyses, first, number)).collect();
            if copies.iter().all(|&copy| work.iter().any(|it| it.1 == copy)) {
                firsts.push((at, first));
                covered.extend(copies);
            }
        }
        work.iter().all(|it| covered.contains(&it.1)).then_some(firsts)
    }

    /// A value of the first copy as a function of the finer index.
    fn refine(&self, analyses: &mut Analyses, value: Value) -> Option<Value> {
        let (kernel, mut done) = (self.kernel, HashMap::new());
        let mut sums = Vec::new();
        kernel.transform(analyses, value, &mut done, &mut |analyses, node| {
            sums.extend(matches!(&analyses.values.graph[node], Node::Sum(sum) if sum.terms.iter().any(|&(term, _)| term == kernel.index)).then_some(node));
            None
        });
        done.clear();
        // Inner sums come last, and are settled first.
        for sum in sums.into_iter().rev() {
            let step = analyses.values.graph.linear(sum).terms.iter().find(|&&(term, _)| term == kernel.index)?.1;
            let graph = &mut analyses.values.graph;
            let (coarse, fine) = (
                graph.scale(kernel.index, step),
                graph.scale(self.finer, Some(step / self.factor).filter(|_| step % self.factor == 0)?),
            );
            let rest = graph.subtract(sum, coarse);
            let rest = kernel.transform(analyses, rest, &mut done, &mut |_, _| None);
            done.insert(sum, analyses.values.graph.add(rest, fine));
        }
        let refined = kernel.transform(analyses, value, &mut done, &mut |_, _| None);
        (!kernel.mentions(analyses, refined, kernel.index)).then_some(refined)
    }

    fn copy(&self, analyses: &mut Analyses, value: Value, number: i64) -> Value {
        let scaled = analyses.values.graph.scale(self.kernel.index, self.factor);
        let trip = analyses.values.graph.offset(scaled, number);
        self.kernel.substitute(analyses, value, &[(self.finer, trip)])
    }
}
