//! Splits words that hold two halfwords, as code for a core with only packed arithmetic does, so that each gets a lane.

use alloc::vec::Vec;

use hashbrown::HashMap;
use lathe_isa::{Operation, Value};

use super::{
    kernel::{Access, Kernel},
    leaf::as_load,
};
use crate::analysis::{
    Study,
    facts::extension,
    graph::{Graph, Node},
};

impl Kernel {
    /// Rolls up a loop that does the same to both halves of each word. Changes nothing otherwise.
    pub fn unpack(&mut self, study: &mut Study) -> Option<()> {
        (self.float_work.is_empty() && !self.defers_stores(study)).then_some(())?;
        let mut accesses = Vec::new();
        for &access in &self.accesses {
            if study.is_invariant(self.id, access.address) {
                accesses.push(access);
                continue;
            }
            self.stream(study, access.address)?;
            (access.bytes == 4 && study.values.graph.as_constant(access.mask) == Some(1)).then_some(())?;
            let addresses = [0, 2].map(|offset| study.values.graph.offset(access.address, offset));
            let values = if access.is_store {
                let stored = self.by_halves(study, access.value)?;
                halves(&mut study.values.graph, stored)?
            } else {
                addresses.map(|address| self.load(study, address, access.mask, 2))
            };
            let half = |(address, value)| Access { address, value, bytes: 2, ..access };
            accesses.extend(addresses.into_iter().zip(values).map(half));
        }
        let mut reductions = self.reductions.clone();
        for term in reductions.iter_mut().flat_map(|reduction| &mut reduction.terms) {
            *term = self.by_halves(study, *term)?;
        }
        let packed =
            (core::mem::replace(&mut self.accesses, accesses), core::mem::replace(&mut self.reductions, reductions));
        self.reroll(study).or_else(|| {
            (self.accesses, self.reductions) = packed;
            None
        })
    }

    /// A value in terms of halfword loads, if it uses each word that it loads only by halves.
    fn by_halves(&self, study: &mut Study, value: Value) -> Option<Value> {
        let mut is_split = true;
        let split = self.transform(study, value, &mut HashMap::new(), &mut |study, node| {
            let graph = &study.values.graph;
            is_split &= as_load(graph, node).is_none();
            let upper = |shift, signed| Some((graph.with_constant(node, shift).filter(|it| it.1 == 16)?.0, 2, signed));
            let lower =
                extension(graph, node).filter(|&(_, bits, _)| bits == 16).map(|(word, _, signed)| (word, 0, signed));
            let (word, offset, signed) = lower
                .or_else(|| upper(Operation::ShiftRightUnsigned, false))
                .or_else(|| upper(Operation::ShiftRightSigned, true).filter(|_| graph.bits == 32))?;
            let (address, mask, 4) = as_load(graph, word)? else { return None };
            let address = study.values.graph.offset(address, offset);
            let half = self.load(study, address, mask, 2);
            Some(study.values.graph.extend(half, 16, signed))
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
