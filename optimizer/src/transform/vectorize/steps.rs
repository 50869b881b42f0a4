//! Takes apart what an unrolled trip does to a minimum or maximum and to its place, into a step for each copy of the body.

use alloc::{vec, vec::Vec};

use lathe_isa::{Operation, Value};

use super::{
    kernel::Kernel,
    leaf::Leaf,
    reduction::{Carried, Reduction, is_ordering},
};
use crate::analysis::{
    Analyses,
    graph::{NO_INPUT, Node},
    idioms::recognize,
};

const MOST_STEPS: usize = 8;

impl Kernel {
    /// What a register holds before each choice between its value and another, and after the last.
    fn chain(&self, analyses: &mut Analyses, register: Carried) -> Option<Vec<Value>> {
        let mut chain = vec![register.next];
        while chain[0] != register.phi {
            let sides = match analyses.values.graph[chain[0]] {
                _ if chain.len() > MOST_STEPS => return None,
                Node::Apply(Operation::Select, [_, a, b]) => [a, b],
                Node::Apply(operation, [a, b, _]) if is_ordering(operation) => [a, b],
                _ => return None,
            };
            let [a, b] = sides.map(|side| self.mentions(analyses, side, register.phi));
            chain.insert(0, (a != b).then_some(sides[usize::from(b)])?);
        }
        Some(chain)
    }

    /// Each step of registers that make as many, and several, as if it were a whole trip. Its `phi` is a new leaf.
    pub fn steps<const N: usize>(&self, analyses: &mut Analyses, registers: [Carried; N]) -> Option<Vec<[Carried; N]>> {
        let chains: Vec<Vec<Value>> = registers.iter().map(|&it| self.chain(analyses, it)).collect::<Option<_>>()?;
        let length =
            Some(chains[0].len()).filter(|&length| length > 2 && chains.iter().all(|it| it.len() == length))?;
        let leaves = registers.map(|it| Leaf::Total(it.unit).value(analyses, self.id, [it.phi, NO_INPUT], u8::MAX));
        let step = |number: usize| {
            let (graph, mut pairs) = (&mut analyses.values.graph, Vec::new());
            for (chain, leaf) in chains.iter().zip(leaves) {
                // An extension of a selection may have become a selection of extensions, or an extremum.
                for (bits, signed) in [8, 16, 32].into_iter().flat_map(|bits| [(bits, true), (bits, false)]) {
                    let [old, new] = [chain[number - 1], leaf].map(|value| graph.extend(value, bits, signed));
                    pairs.extend([(old, new), (recognize(graph, old), new)]);
                }
                pairs.push((chain[number - 1], leaf));
            }
            core::array::from_fn(|index| {
                let next = self.substitute(analyses, chains[index][number], &pairs);
                Carried { phi: leaves[index], next, ..registers[index] }
            })
        };
        Some((1..length).map(step).collect())
    }
}

/// One reduction with the terms of several that are otherwise alike.
pub fn joined(mut steps: impl Iterator<Item = Option<Reduction>>) -> Option<Reduction> {
    let first = steps.next()??;
    steps.try_fold(first, |mut all, step| {
        let kind = |it: &Reduction| (it.operation, it.start, it.bits, it.signed, it.is_partial, it.place_of);
        all.terms.extend(step.filter(|step| kind(step) == kind(&all))?.terms);
        Some(all)
    })
}
