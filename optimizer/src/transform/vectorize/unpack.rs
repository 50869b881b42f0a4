//! Splits words that hold several elements, as code for a core with only packed arithmetic does, so that each gets a lane.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Operation, Value};

use super::{
    fields::{Field, Fields},
    kernel::{Access, Kernel},
    leaf::as_load,
};
use crate::analysis::{
    Analyses,
    graph::{Graph, Node},
};

impl Kernel {
    /// Rolls up a loop that does the same to each element of `bytes` in its words. Changes nothing otherwise.
    pub fn unpack(&mut self, analyses: &mut Analyses, bytes: u8) -> Option<()> {
        (self.float_work.is_empty() && !self.defers_stores(analyses)).then_some(())?;
        let (mut accesses, mut fields) = (Vec::new(), Fields::default());
        for &access in &self.accesses {
            if analyses.is_invariant(self.id, access.address) {
                accesses.push(access);
                continue;
            }
            self.affine(analyses, access.address)?;
            (access.bytes >= bytes && analyses.values.graph.as_constant(access.mask) == Some(1)).then_some(())?;
            let offsets = (0..access.bytes).step_by(bytes.into());
            let addresses: Vec<Value> =
                offsets.map(|it| analyses.values.graph.offset(access.address, it.into())).collect();
            let values = match (access.bytes, bytes) {
                _ if !access.is_store => {
                    addresses.iter().map(|&it| self.load(analyses, it, access.mask, bytes)).collect()
                }
                (4, 2) => {
                    let stored = self.by_elements(analyses, &mut fields, access.value, bytes)?;
                    halves(&mut analyses.values.graph, stored)?.into()
                }
                (size, _) if size == bytes => vec![self.by_elements(analyses, &mut fields, access.value, bytes)?],
                _ => return None,
            };
            let element = |(address, value)| Access { address, value, bytes, ..access };
            accesses.extend(addresses.into_iter().zip(values).map(element));
        }
        let mut reductions = self.reductions.clone();
        for term in reductions.iter_mut().flat_map(|reduction| &mut reduction.terms) {
            *term = self.by_elements(analyses, &mut fields, *term, bytes)?;
        }
        let packed =
            (core::mem::replace(&mut self.accesses, accesses), core::mem::replace(&mut self.reductions, reductions));
        self.reroll(analyses).or_else(|| {
            (self.accesses, self.reductions) = packed;
            None
        })
    }

    /// A value in terms of loads of `bytes`, if it uses what it loads only in such pieces.
    fn by_elements(&self, analyses: &mut Analyses, fields: &mut Fields, value: Value, bytes: u8) -> Option<Value> {
        let mut is_split = true;
        let split = self.transform(analyses, value, &mut HashMap::new(), &mut |analyses, node| {
            let graph = &analyses.values.graph;
            is_split &= as_load(graph, node).is_none_or(|(.., size)| size == bytes);
            let Field { source, offset, bits, signed } = fields.whole(graph, node)?;
            let (address, mask, _) = as_load(graph, source).filter(|_| bits == 8 * bytes && offset % bits == 0)?;
            let address = analyses.values.graph.offset(address, (offset / 8).into());
            let element = self.load(analyses, address, mask, bytes);
            Some(analyses.values.graph.extend(element, bits, signed))
        });
        is_split.then_some(split)
    }
}

/// Values whose low halves are those of a word, the lower first.
fn halves(graph: &mut Graph, word: Value) -> Option<[Value; 2]> {
    let word = match graph[word] {
        Node::Apply(Operation::Or, [a, b, _]) if graph.possible(a) & graph.possible(b) == 0 => graph.add(a, b),
        _ => word,
    };
    let mut upper = graph.linear(word);
    upper.terms.retain(|&(_, multiple)| multiple % (1 << 16) == 0);
    upper.constant &= -1 << 16;
    let upper = graph.sum(upper);
    let lower = Some(graph.subtract(word, upper)).filter(|&lower| graph.possible(lower) >> 16 == 0)?;
    Some([lower, graph.divide_exactly(upper, 1 << 16)?].map(|half| graph.narrowed(half, 16)))
}
