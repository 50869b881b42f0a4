//! What each name holds, as a value of the graph.

use alloc::{vec, vec::Vec};

use lathe_isa::{Operation, Unit, Value};

use super::{Body, Instruction, Kind, Name};
use crate::{
    analysis::{
        cfg::Cfg,
        evaluator::{Evaluator, Outcome},
        graph::{Graph, NO_INPUT, Node},
        idioms::recognize,
        products::join_halves,
    },
    function::BlockId,
    machine::env::Env,
};

/// What is known of a value's bits: those that may be set, and how many it is the sign extension of.
type Bits = (u64, u8);

pub struct Meanings {
    pub graph: Graph,
    values: Vec<Value>,
    /// What is known of some phis.
    bits: Vec<Option<Bits>>,
    /// How many instructions have been evaluated, which tells their unknown results apart.
    count: u32,
}

impl Meanings {
    pub fn new(env: &Env) -> Self {
        Self { graph: Graph::new(env.word_bits), values: Vec::new(), bits: Vec::new(), count: 0 }
    }

    /// The meanings of a whole body.
    pub fn of(env: &Env, body: &Body, cfg: &Cfg) -> Self {
        let mut meanings = Self::new(env);
        for &id in &cfg.order {
            meanings.enter(body, cfg, id);
            body[id].instructions.iter().for_each(|instruction| _ = meanings.evaluate(env, body, cfg, id, instruction));
        }
        meanings
    }

    /// Empty meanings that know which bits all the inputs of a phi have in common here, for the phis that `counts`
    /// accepts.
    pub fn knowing_phis(&self, env: &Env, body: &Body, cfg: &Cfg, counts: impl Fn(Name) -> bool) -> Self {
        let phis: Vec<_> = cfg.order.iter().flat_map(|&id| &body[id].phis).filter(|phi| counts(phi.result)).collect();
        let mut bits = vec![None; body.homes.len()];
        phis.iter().for_each(|phi| bits[phi.result.index()] = Some((0, 1)));
        let mut has_changed = true;
        while core::mem::take(&mut has_changed) {
            for phi in &phis {
                let known = |name: Name| {
                    bits[name.index()].unwrap_or_else(|| {
                        (self.graph.possible(self.get(name)), self.graph.signed_bits(self.get(name)))
                    })
                };
                let found =
                    phi.inputs.iter().map(|input| known(input.1)).reduce(|a: Bits, b| (a.0 | b.0, a.1.max(b.1)));
                has_changed |= core::mem::replace(&mut bits[phi.result.index()], found) != found;
            }
        }
        Self { bits, ..Self::new(env) }
    }

    pub fn get(&self, name: Name) -> Value {
        self.values[name.index()]
    }

    pub fn set(&mut self, name: Name, value: Value) {
        self.values.resize(self.values.len().max(name.index() + 1), NO_INPUT);
        self.values[name.index()] = value;
    }

    fn leaf(&mut self, cfg: &Cfg, block: BlockId, name: Name) -> Value {
        let known = self.bits.get(name.index()).copied().flatten().unwrap_or((self.graph.mask(), self.graph.bits));
        self.count += 1;
        self.graph.leaf_with_bits(Node::Token(self.count, [NO_INPUT; 2]), (cfg.rank(block), block), known)
    }

    /// Gives a block's phis their values.
    pub fn enter(&mut self, body: &Body, cfg: &Cfg, block: BlockId) {
        for phi in &body[block].phis {
            let value = self.leaf(cfg, block, phi.result);
            self.set(phi.result, value);
        }
    }

    /// Gives an instruction's results their values, and says what else it does.
    pub fn evaluate(
        &mut self,
        env: &Env,
        body: &Body,
        cfg: &Cfg,
        block: BlockId,
        instruction: &Instruction,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        if let Some(op) = instruction.op().filter(|op| !op.is_call()) {
            let inputs: Vec<(Unit, Value)> =
                instruction.inputs.iter().map(|it| (it.register.first, self.get(it.name))).collect();
            self.count += 1;
            let (function, graph, at) = (&body.outline, &mut self.graph, block.at(self.count as usize));
            Evaluator {
                env,
                function,
                graph,
                at,
                rank: cfg.rank(block),
                inputs: &inputs,
                outcome: &mut outcome,
                steady: None,
            }
            .evaluate(op);
        }
        for result in &instruction.results {
            // What a branch writes depends on the way that it goes.
            let stated = outcome.writes.iter().rfind(|it| it.0 == result.register.first && !instruction.ends_block());
            let value = match (&instruction.kind, stated) {
                (Kind::Copy, _) => self.get(instruction.inputs[0].name),
                (_, Some(&(_, value))) => match self.graph[value] {
                    Node::Apply(Operation::Select, _) => recognize(&mut self.graph, value),
                    Node::Sum(_) => join_halves(&mut self.graph, value),
                    _ => value,
                },
                _ => self.leaf(cfg, block, result.name),
            };
            self.set(result.name, value);
        }
        outcome
    }
}
