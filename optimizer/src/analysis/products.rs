//! Recognizes the top of a product that was made from the two halves of a word, as portable fixed-point code does.

use lathe_isa::{Operation, Value};

use super::graph::{Graph, Node, low_bits};

/// An equal sum in which `2^(h - s) * (x >> h) * b + ((x & ones(h)) * b >> s)` is `x * b >> s`, taken from a product of
/// two words. `h` is half a word, and `b` must fit that.
pub fn join_halves(graph: &mut Graph, sum: Value) -> Value {
    let (terms, half) = (graph.linear(sum).terms, graph.bits / 2);
    let joined = terms.iter().filter(|_| terms.len() > 1).find_map(|&(term, multiple)| {
        let is_natural = |&(product, _): &(Value, i64)| graph.possible(product) >> (graph.bits - 1) == 0;
        let unsigned = || graph.with_constant(term, Operation::ShiftRightUnsigned).filter(is_natural);
        let (product, shift) = graph.with_constant(term, Operation::ShiftRightSigned).or_else(unsigned)?;
        let sides = match (graph[product].clone(), &graph.linear(product).terms[..]) {
            (Node::Apply(Operation::Multiply, [a, b, _]), _) => [(a, b), (b, a)],
            (Node::Sum(sum), &[(low, factor)]) if sum.constant == 0 => [(low, graph.constant(factor)); 2],
            _ => return None,
        };
        sides.into_iter().filter(|_| (1..=half.into()).contains(&shift)).find_map(|(low, factor)| {
            let (word, _) = graph.with_constant(low, Operation::And).filter(|it| it.1 == low_bits(half) as i64)?;
            let high = (graph.signed_bits(factor) <= half)
                .then(|| graph.with(Operation::ShiftRightSigned, word, half.into()))?;
            let upper = graph.apply(Operation::Multiply, &[high, factor]);
            let upper = graph.scale(upper, 1 << (i64::from(half) - shift));
            let spelled = graph.add(upper, term);
            let spelled = graph.scale(spelled, multiple);
            let rest =
                Some(graph.subtract(sum, spelled)).filter(|&rest| graph.linear(rest).terms.len() + 2 == terms.len())?;
            let whole = top_of_product(graph, word, factor, shift as u8);
            let whole = graph.scale(whole, multiple);
            Some(graph.add(rest, whole))
        })
    });
    joined.unwrap_or(sum)
}

/// The word of `x * factor` that starts at bit `shift`.
fn top_of_product(graph: &mut Graph, x: Value, factor: Value, shift: u8) -> Value {
    let rise = graph.bits - shift;
    if graph.signed_bits(factor) <= shift {
        let raised = graph.scale(factor, 1 << rise);
        return graph.apply(Operation::MultiplyHighSigned, &[x, raised]);
    }
    let [low, high] = [Operation::Multiply, Operation::MultiplyHighSigned].map(|it| graph.apply(it, &[x, factor]));
    let parts = [graph.with(Operation::ShiftRightUnsigned, low, shift.into()), graph.scale(high, 1 << rise)];
    graph.apply(Operation::Or, &parts)
}

#[cfg(test)]
mod tests {
    use lathe_isa::Unit;

    use super::*;
    use crate::function::BlockId;

    /// Z3 does not finish on products of whole words, so this takes every value at 8 bits.
    #[test]
    fn joined_halves_keep_every_value() {
        let mut joined = 0;
        for (shift, factor_bits) in (1..=4).flat_map(|shift| (2..=5).map(move |bits| (shift, bits))) {
            let mut graph = Graph::new(8);
            let [x, y] = [0, 1].map(|unit| graph.leaf(Node::Phi(BlockId::ROOT, Unit(unit)), (0, BlockId::ROOT), 8));
            let factor = graph.extend(y, factor_bits, true);
            let halves = [graph.with(Operation::ShiftRightSigned, x, 4), graph.with(Operation::And, x, 15)];
            let [upper, lower] = halves.map(|half| graph.apply(Operation::Multiply, &[half, factor]));
            let parts = [graph.scale(upper, 1 << (4 - shift)), graph.with(Operation::ShiftRightSigned, lower, shift)];
            let sum = graph.add(parts[0], parts[1]);
            let whole = join_halves(&mut graph, sum);
            joined += usize::from(whole != sum);
            for (a, b) in (-128..128).flat_map(|a| (-16..16).map(move |b| (a, b))) {
                let known = [(x, graph.constant(a)), (y, graph.constant(b))];
                let mut fill = |_: &mut Graph, node| known.iter().find(|it| it.0 == node).map_or(node, |it| it.1);
                let [before, after] = [sum, whole].map(|value| graph.rewrite(value, 16, &mut fill));
                assert!(graph.as_constant(before).is_some() && before == after, "{a} * {b} >> {shift}");
            }
        }
        assert_eq!(joined, 12);
    }
}
