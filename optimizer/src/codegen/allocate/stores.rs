//! Places the stores of variables that lose their registers.
//!
//! Every path from a write to an eviction needs one, so the cheapest places are a minimum cut between the two.

use alloc::{collections::VecDeque, vec, vec::Vec};

use super::{
    Step,
    lists::Lists,
    problem::Problem,
    walk::{Arrival, Walk},
};

/// What a store costs for its bytes, so that one is taken before two that run as often.
const BYTES: f32 = 1e-3;
const ENDLESS: f32 = 1e12;

/// Adds the stores, which name their variables in place of slots.
pub fn place(problem: &Problem, walk: &mut Walk) -> Option<()> {
    let needs_store = |&stay: &usize| {
        let stay = &walk.stays[stay];
        stay.is_evicted && stay.arrival != Arrival::Loaded && problem.variables.makers[stay.variable.index()].is_none()
    };
    let mut evicted: Vec<usize> = (0..walk.stays.len()).filter(needs_store).collect();
    if evicted.is_empty() {
        return Some(());
    }
    evicted.sort_unstable_by_key(|&stay| walk.stays[stay].variable);
    let mut is_evicted = vec![false; problem.body.homes.len()];
    evicted.iter().for_each(|&stay| is_evicted[walk.stays[stay].variable.index()] = true);
    let carries = |&&(from, to, _): &&(usize, usize, f32)| {
        let (from, to) = (&walk.stays[from], &walk.stays[to]);
        is_evicted[to.variable.index()] && to.arrival == Arrival::Carried && from.arrival != Arrival::Loaded
    };
    let earlier = Lists::of(walk.stays.len(), walk.links.iter().filter(carries).map(|&(from, to, _)| (to, from)));
    let (mut numbers, mut stores) = (vec![None; walk.stays.len()], Vec::new());
    for ends in evicted.chunk_by(|&a, &b| walk.stays[a].variable == walk.stays[b].variable) {
        // Each stay is two nodes, after the source and the sink.
        let (mut stays, mut network) = (ends.to_vec(), Network::default());
        ends.iter().enumerate().for_each(|(number, &stay)| numbers[stay] = Some(number));
        let mut number = 0;
        while let Some(&index) = stays.get(number) {
            let (stay, node) = (&walk.stays[index], 2 + 2 * number);
            let block = &problem.body[stay.block];
            let needs_jump = block.instructions.is_empty() && problem.body.outline[stay.block].label.is_none();
            network.add(
                node,
                node + 1,
                stay.site.map_or(ENDLESS, |_| block.frequency * if needs_jump { 1.5 } else { 1.0 } + BYTES),
            );
            [(SOURCE, node, stay.arrival == Arrival::Written), (node + 1, SINK, stay.is_evicted)]
                .into_iter()
                .filter(|edge| edge.2)
                .for_each(|(from, to, _)| network.add(from, to, ENDLESS));
            for &from in &earlier[index] {
                let known = *numbers[from].get_or_insert(stays.len());
                stays.extend((known == stays.len()).then_some(from));
                network.add(3 + 2 * known, node, ENDLESS);
            }
            number += 1;
        }
        let reached = network.cut()?;
        for (_, &index) in
            stays.iter().enumerate().filter(|(number, _)| reached[2 + 2 * number] && !reached[3 + 2 * number])
        {
            let stay = &walk.stays[index];
            stores.push((stay.block, stay.site?, stay.variable));
        }
    }
    stores.sort_unstable_by_key(|&(block, (before, _), variable)| (block, before, variable));
    for stores in stores.chunk_by(|a, b| a.0 == b.0) {
        let (steps, mut stores) = (&mut walk.steps[stores[0].0.index()], stores.iter().peekable());
        for (index, step) in core::mem::take(steps).into_iter().map(Some).chain([None]).enumerate() {
            while let Some(&(_, (_, from), variable)) = stores.next_if(|store| store.1.0 == index) {
                steps.push(Step::Store { slot: variable.0, from });
            }
            steps.extend(step);
        }
    }
    Some(())
}

const SOURCE: usize = 0;
const SINK: usize = 1;

/// Edges with what they can still carry. Each is followed by its reverse.
#[derive(Default)]
struct Network {
    edges: Vec<(usize, f32)>,
    leaving: Vec<Vec<usize>>,
}

impl Network {
    fn add(&mut self, from: usize, to: usize, capacity: f32) {
        self.leaving.resize(self.leaving.len().max(from.max(to).max(SINK) + 1), Vec::new());
        self.leaving[from].push(self.edges.len());
        self.leaving[to].push(self.edges.len() + 1);
        self.edges.extend([(to, capacity), (from, 0.0)]);
    }

    /// The nodes on the source's side of a minimum cut, by Edmonds and Karp's method, if there is a finite one.
    fn cut(&mut self) -> Option<Vec<bool>> {
        loop {
            let (mut by, mut queue) = (vec![None; self.leaving.len()], VecDeque::from([SOURCE]));
            while let Some(node) = queue.pop_front().filter(|_| by[SINK].is_none()) {
                for &edge in &self.leaving[node] {
                    let (to, capacity) = self.edges[edge];
                    if capacity > 1e-6 && to != SOURCE && by[to].is_none() {
                        by[to] = Some(edge);
                        queue.push_back(to);
                    }
                }
            }
            let path: Vec<usize> = core::iter::successors(by[SINK], |&edge| by[self.edges[edge ^ 1].0]).collect();
            let Some(flow) = path.iter().map(|&edge| self.edges[edge].1).reduce(f32::min) else {
                return Some(by.iter().map(Option::is_some).collect());
            };
            (flow < ENDLESS / 2.0).then_some(())?;
            for edge in path {
                self.edges[edge].1 -= flow;
                self.edges[edge ^ 1].1 += flow;
            }
        }
    }
}
