//! Finds the parts that several sums have in common, as those of a butterfly do.
//!
//! The graph keeps each sum flat, so it has lost them. The pair of terms that most sums have is taken first, as in
//! Paar's method.

use alloc::{collections::BTreeMap, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Operation, Value};

use crate::{
    analysis::{
        Analyses,
        graph::{NO_INPUT, Node},
    },
    transform::vectorize::kernel::Kernel,
};

/// The most pairs that are sought.
const MAX_PAIRS: usize = 96;

/// Two terms, and whether the second is subtracted.
type Pair = (Value, Value, bool);
type Terms = Vec<(Value, i64)>;

/// Each pair with the value that stands for it. A later one may hold an earlier one.
pub struct SharedSums(Vec<(Pair, Value)>);

impl SharedSums {
    pub fn of(analyses: &mut Analyses, kernel: &Kernel) -> Self {
        let (mut sums, mut seen, mut found) = (Vec::<Terms>::new(), HashMap::new(), Vec::new());
        for root in kernel.roots() {
            kernel.transform(analyses, root, &mut seen, &mut |analyses, node| {
                if let Node::Sum(sum) = &analyses.values.graph[node] {
                    let varies = |term: Value| term != kernel.index && !analyses.is_invariant(kernel.id, term);
                    let terms: Terms = sum.terms.iter().copied().filter(|term| varies(term.0)).collect();
                    sums.extend((terms.len() > 1).then_some(terms));
                }
                None
            });
        }
        while let Some(pair @ (a, b, subtracts)) = commonest(&sums).filter(|_| found.len() < MAX_PAIRS) {
            let operation = if subtracts { Operation::Subtract } else { Operation::Add };
            let value = analyses.values.graph.intern(Node::Apply(operation, [a, b, NO_INPUT]));
            sums.iter_mut().for_each(|terms| replace(terms, pair, value));
            found.push((pair, value));
        }
        Self(found)
    }

    /// Puts the shared parts in place of their terms.
    pub fn regroup(&self, terms: &mut Terms) {
        self.0.iter().for_each(|&(pair, value)| replace(terms, pair, value));
    }
}

fn commonest(sums: &[Terms]) -> Option<Pair> {
    let mut counts: BTreeMap<Pair, u32> = BTreeMap::new();
    for terms in sums {
        for (a, b) in terms.iter().flat_map(|a| terms.iter().map(move |b| (a, b))) {
            if a.0 < b.0 && a.1.unsigned_abs() == b.1.unsigned_abs() {
                *counts.entry((a.0, b.0, a.1 != b.1)).or_default() += 1;
            }
        }
    }
    counts.into_iter().rev().filter(|it| it.1 > 1).max_by_key(|it| it.1).map(|it| it.0)
}

fn replace(terms: &mut Terms, (a, b, subtracts): Pair, value: Value) {
    let Some(&(_, multiple)) = terms.iter().find(|term| term.0 == a) else { return };
    if terms.contains(&(b, if subtracts { multiple.wrapping_neg() } else { multiple })) {
        terms.retain(|term| term.0 != a && term.0 != b);
        terms.push((value, multiple));
    }
}
