//! How many of each name's low bits can make a difference.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;
use lathe_isa::{Condition, Flow, Guard, Machine, Operation, Unit, Units, Value};

use crate::{
    analysis::cfg::Cfg,
    ir::{Body, Instruction, Kind, Name, meaning::Meanings},
    machine::{env::Env, op::Op},
};

/// For so many bits of a value, `min(bits + shift, most)` of a register are needed.
#[derive(Clone, Copy)]
struct Need {
    unit: Unit,
    shift: i16,
    most: i16,
}

/// That, from a name to a name.
struct Edge {
    result: Name,
    input: Name,
    shift: i16,
    most: i16,
}

pub fn demands(env: &Env, body: &Body, cfg: &Cfg) -> Vec<u8> {
    let word = i16::from(env.word_bits);
    let (mut demands, mut edges) = (vec![0; body.homes.len()], Vec::new());
    for &id in &cfg.order {
        for phi in &body[id].phis {
            edges.extend(phi.inputs.iter().map(|input| Edge {
                result: phi.result,
                input: input.1,
                shift: 0,
                most: word,
            }));
        }
        body[id].instructions.iter().for_each(|instruction| describe(env, instruction, &mut demands, &mut edges));
    }
    let mut has_changed = true;
    while core::mem::take(&mut has_changed) {
        for edge in edges.iter().rev() {
            let (wanted, known) = (demands[edge.result.index()], demands[edge.input.index()]);
            // Around a loop, a shift would raise a demand one step at a time.
            let needed = if wanted == 0 { 0 } else { (wanted + edge.shift).clamp(1, edge.most.max(1)) };
            let needed = if known > 0 && needed > known { (needed as u16).next_multiple_of(8) as i16 } else { needed };
            demands[edge.input.index()] = known.max(needed);
            has_changed |= needed > known;
        }
    }
    demands.into_iter().map(|bits| bits.clamp(1, word) as u8).collect()
}

/// The narrow loads whose extension nothing needs, and that are extended the other way afterward.
pub fn wrongly_extended(body: &Body, meanings: &mut Meanings, demands: &[u8]) -> HashSet<Name> {
    let results = |instruction: &'_ Instruction| instruction.results.first().map(|result| result.name);
    let computed: HashSet<Value> = body.instructions().filter_map(results).map(|name| meanings.get(name)).collect();
    let is_wrong = |&name: &Name| {
        let (value, graph) = (meanings.get(name), &mut meanings.graph);
        let is_signed = graph.possible(value) == graph.mask();
        let bits = graph.signed_bits(value) - u8::from(!is_signed);
        [8, 16, 32].contains(&bits)
            && (demands[name.index()]..graph.bits).contains(&bits)
            && computed.contains(&graph.extend(value, bits, !is_signed))
    };
    body.instructions().filter(|it| it.is_plain_load()).filter_map(results).filter(is_wrong).collect()
}

fn describe(env: &Env, instruction: &Instruction, demands: &mut [i16], edges: &mut Vec<Edge>) {
    let word = i16::from(env.word_bits);
    let needs = match &instruction.kind {
        Kind::Copy => {
            let (result, input) = (instruction.results[0].name, instruction.inputs[0].name);
            return edges.push(Edge { result, input, shift: 0, most: word });
        }
        Kind::Op(op) if instruction.anchor.is_none() => Needs::of(env, op),
        _ => None,
    };
    for input in &instruction.inputs {
        let (unit, demand) = (input.register.first, &mut demands[input.name.index()]);
        *demand = needs.as_ref().map_or(word, |needs| needs.of_effects(unit)).max(*demand);
        for (needs, result) in needs.iter().flat_map(|needs| instruction.results.iter().map(move |it| (needs, it))) {
            let edge = |(shift, most)| Edge { result: result.name, input: input.name, shift, most };
            edges.extend(needs.of_result(result.register.first, unit).map(edge));
        }
    }
}

/// How much of each register one instruction needs.
pub struct Needs {
    tracer: Tracer,
    general: Units,
    is_guarded: bool,
}

impl Needs {
    /// Nothing, if it may need all of every register that it reads.
    pub fn of(env: &Env, op: &Op) -> Option<Self> {
        (op.effects.flow == Flow::Next && !op.is_vector() && !op.raises).then_some(())?;
        let mut tracer = Tracer { word: env.word_bits.into(), ..Tracer::default() };
        env.isa.meaning(op.instruction, &mut tracer);
        let is_stated = !tracer.is_vague && op.accesses_memory() == (tracer.accesses > 0);
        let (general, is_guarded) = (env.convention.general, op.guard() != Guard::Always);
        (is_stated && (op.is_pure() || op.accesses_memory())).then_some(Self { tracer, general, is_guarded })
    }

    /// The low bits of a register that its accesses need.
    pub fn of_effects(&self, input: Unit) -> i16 {
        // The tracer follows general registers. Any other input may decide whether an access is made, as a guard does.
        let least = if self.tracer.accesses == 0 || self.general.contains(input) { 0 } else { self.tracer.word };
        self.tracer.effects.iter().filter(|need| need.unit == input).map(|need| need.most).fold(least, i16::max)
    }

    /// For so many bits of a result, `min(bits + shift, most)` of a register are needed, for each pair of those.
    pub fn of_result(&self, result: Unit, input: Unit) -> impl Iterator<Item = (i16, i16)> {
        let (tracer, word) = (&self.tracer, self.tracer.word);
        let value = tracer.writes.iter().rfind(|write| write.0 == result).filter(|_| self.general.contains(input));
        let traced = value.into_iter().flat_map(|write| tracer.needs(write.1)).filter(move |need| need.unit == input);
        let kept = (self.is_guarded && input == result).then_some((0, word));
        traced.map(|need| (need.shift, need.most)).chain(value.is_none().then_some((word, word))).chain(kept)
    }
}

/// Follows the registers that each value of one meaning is made from.
#[derive(Default)]
struct Tracer {
    word: i16,
    values: Vec<(Option<i64>, Vec<Need>)>,
    writes: Vec<(Unit, Value)>,
    /// What addresses and stored values need.
    effects: Vec<Need>,
    accesses: usize,
    /// It stores a value that its meaning does not state.
    is_vague: bool,
}

impl Tracer {
    fn value(&mut self, constant: Option<i64>, needs: Vec<Need>) -> Value {
        self.values.push((constant, needs));
        Value(self.values.len() as u32 - 1)
    }

    fn needs(&self, value: Value) -> &[Need] {
        &self.values[value.0 as usize].1
    }

    /// What a value needs, if an operation needs `min(bits + shift, most)` of it.
    fn through(&self, value: Value, shift: i16, most: i16) -> impl Iterator<Item = Need> {
        self.needs(value).iter().map(move |need| Need {
            shift: (shift + need.shift).min(256),
            most: need.most.min(most + need.shift),
            ..*need
        })
    }

    fn observe(&mut self, value: Value, bits: i16) {
        let needs: Vec<Need> = self.through(value, self.word, bits).collect();
        self.effects.extend(needs);
    }
}

impl Machine for Tracer {
    fn constant(&mut self, value: i64) -> Value {
        self.value(Some(value), Vec::new())
    }

    fn symbolic(&mut self) -> Value {
        self.value(None, Vec::new())
    }

    fn read(&mut self, unit: Unit) -> Value {
        self.value(None, vec![Need { unit, shift: 0, most: self.word }])
    }

    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        use Operation::*;
        let (word, constant) = (self.word, inputs.get(1).and_then(|second| self.values[second.0 as usize].0));
        let rule = |index: usize| match (operation, constant, index) {
            (And, Some(mask), _) => (0, word.min(64 - mask.leading_zeros() as i16)),
            (Add | Subtract | Multiply | And | Or | Xor, ..) | (Select, _, 1..) | (ShiftLeft, None, 0) => (0, word),
            (ShiftLeft, Some(amount @ 0..64), _) => (-amount as i16, word),
            (ShiftRightSigned | ShiftRightUnsigned, Some(amount @ 0..64), _) => (amount as i16, word),
            (SignExtend(bits), ..) => (0, bits.into()),
            _ => (word, word),
        };
        let needs =
            inputs.iter().enumerate().flat_map(|(index, &input)| self.through(input, rule(index).0, rule(index).1));
        self.value(None, needs.collect())
    }

    fn test(&mut self, _: Condition, _: Units) -> Value {
        self.value(None, Vec::new())
    }

    fn load(&mut self, address: Value, _: u8) -> Value {
        self.observe(address, self.word);
        self.accesses += 1;
        self.value(None, Vec::new())
    }

    fn store(&mut self, address: Value, bytes: u8, value: Option<Value>) {
        self.observe(address, self.word);
        value.into_iter().for_each(|value| self.observe(value, self.word.min(8 * i16::from(bytes))));
        (self.accesses, self.is_vague) = (self.accesses + 1, self.is_vague || value.is_none());
    }

    fn write(&mut self, unit: Unit, value: Value) {
        self.writes.push((unit, value));
    }

    fn branch_if(&mut self, _: Value) {}
}
