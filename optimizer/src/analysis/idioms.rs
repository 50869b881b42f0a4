//! Recognizes minimum, maximum and absolute value by their meaning, however a compiler spelled them.

use lathe_isa::{Condition, Operation, Value};

use super::{
    facts::{Facts, extension},
    graph::{Graph, Node, low_bits},
    simplify::{is_signed, rule, swapped},
};

/// How many selections inside a selection are searched. Each multiplies the work.
const NESTING: u8 = 2;

/// An equal value with an idiom at its root made explicit. An absolute value is the maximum of `x` and `-x`.
pub fn recognize(graph: &mut Graph, value: Value) -> Value {
    let word = graph.bits;
    let value = without_repeated_choice(graph, value);
    let found = match graph[value].clone() {
        Node::Apply(Operation::Select, [condition, a, b]) => match (graph.as_constant(a), graph.as_constant(b)) {
            (Some(1), Some(0)) if graph.possible(condition) == 1 => rule!("selected truth", Some(condition)),
            (Some(0), Some(1)) => {
                rule!("selected falsehood", Some(graph.with(Operation::Compare(Condition::Eq), condition, 0)))
            }
            _ => extremum(graph, value, word).or_else(|| limited_input(graph, condition, [a, b])),
        },
        Node::Apply(Operation::Compare(relation), [a, b, _]) if graph.as_constant(b) == Some(0) => {
            sign_test(graph, relation, a)
        }
        Node::Apply(Operation::ShiftRightUnsigned, [a, b, _]) if graph.as_constant(b) == Some(i64::from(word) - 1) => {
            rule!("sign bit by a shift", sign_test(graph, Condition::Lt, a))
        }
        Node::Apply(Operation::ShiftRightUnsigned, [a, b, _]) if let Some(tested) = zero_test(graph, a, b) => {
            rule!("count of zeros", Some(graph.with(Operation::Compare(Condition::Eq), tested, 0)))
        }
        Node::Apply(Operation::And, [a, b, _]) if graph.as_constant(b).is_none() => {
            [(a, b), (b, a)].into_iter().find_map(|(kept, mask)| {
                let (condition, zero) = (all_ones_if(graph, mask)?, graph.constant(0));
                let selected = graph.apply(Operation::Select, &[condition, kept, zero]);
                rule!("mask as a selection", Some(recognize(graph, selected)))
            })
        }
        Node::Sum(sum) => sum.terms.iter().find_map(|&(term, multiple)| {
            let Node::Apply(Operation::Xor, [a, b, _]) = graph[term] else { return None };
            let (x, sign) = [(a, b), (b, a)].into_iter().find(|&(x, sign)| sign_of(graph, sign) == Some(x))?;
            sum.terms.contains(&(sign, multiple.wrapping_neg())).then(|| {
                let (spelled, magnitude) = (graph.subtract(term, sign), absolute(graph, x));
                let change = graph.subtract(magnitude, spelled);
                let change = graph.scale(change, multiple);
                rule!("absolute value by its sign", graph.add(value, change))
            })
        }),
        _ => extension(graph, value).and_then(|(inner, bits, signed)| {
            let inner = extremum(graph, inner, bits)?;
            rule!("narrow extremum", Some(graph.extend(inner, bits, signed)))
        }),
    };
    found.unwrap_or(value)
}

/// `x < k ? f(k) : f(x)` is `f(max(x, k))`. A compiler makes it of a clamp when it folds the work on the limit.
fn limited_input(graph: &mut Graph, condition: Value, sides: [Value; 2]) -> Option<Value> {
    use Condition::{Ge, Gt, Le, Lt};
    [(true, sides[0], sides[1]), (false, sides[1], sides[0])].into_iter().find_map(|(holds, free, limited)| {
        let (relation, a, b) = graph.relation(condition, holds);
        let (operation, step) = match relation {
            Ge => (Operation::MaxSigned, -1),
            Gt => (Operation::MaxSigned, 1),
            Le => (Operation::MinSigned, 1),
            Lt => (Operation::MinSigned, -1),
            _ => return None,
        };
        (graph.signed_bits(b) < graph.bits).then_some(())?;
        let (input, limit) = match graph.as_constant(b) {
            Some(limit) => (a, limit),
            None => ((graph.signed_bits(a) < graph.bits).then(|| graph.subtract(a, b))?, 0),
        };
        [limit, limit + step].into_iter().find_map(|limit| {
            let limit = graph.constant(limit);
            (substituted(graph, free, [input, limit], 6) == limited).then(|| {
                let bounded = graph.apply(operation, &[input, limit]);
                rule!("limited input", substituted(graph, free, [input, bounded], 6))
            })
        })
    })
}

/// A value with `new` wherever it has `old`, down to a depth. Those are the same places whatever `new` is.
fn substituted(graph: &mut Graph, value: Value, [old, new]: [Value; 2], depth: u8) -> Value {
    if value == old || depth == 0 || matches!(graph[value], Node::Token(..)) {
        return if value == old { new } else { value };
    }
    let inputs: heapless::Vec<Value, 5> = graph[value].inputs().collect();
    let changed: heapless::Vec<Value, 5> =
        inputs.iter().map(|&it| substituted(graph, it, [old, new], depth - 1)).collect();
    if changed == inputs { value } else { graph.with_inputs(value, &changed) }
}

/// Each instruction of an IT block selects by the same condition, which the last selection settles for the others.
fn without_repeated_choice(graph: &mut Graph, value: Value) -> Value {
    let Node::Apply(Operation::Select, [condition, a, b]) = graph[value] else { return value };
    let inverse = graph.with(Operation::Compare(Condition::Eq), condition, 0);
    let [a, b] = [(a, true), (b, false)].map(|(side, holds)| {
        graph.rewrite(side, 3, &mut |graph, node| match graph[node] {
            Node::Apply(Operation::Select, [tested, x, y]) if [condition, inverse].contains(&tested) => {
                rule!("repeated choice", if holds == (tested == condition) { x } else { y })
            }
            _ => node,
        })
    });
    graph.apply(Operation::Select, &[condition, a, b])
}

/// The value that is zero exactly if a count of leading zeros is still one after this shift.
fn zero_test(graph: &Graph, count: Value, amount: Value) -> Option<Value> {
    let bits = 1i64 << graph.as_constant(amount).filter(|amount| (5..=6).contains(amount))?;
    let sum = graph.linear(extension(graph, count).filter(|&(_, bits, _)| bits > 7).map_or(count, |(inner, ..)| inner));
    let [(zeros, 1)] = sum.terms[..] else { return None };
    let Node::Apply(Operation::CountLeadingZeros, [tested, ..]) = graph[zeros] else { return None };
    (sum.constant + i64::from(graph.bits) == bits && graph.possible(tested) & !low_bits(bits as u8) == 0)
        .then_some(tested)
}

/// A comparison with zero that tests the sign of something narrower than `tested`, as a comparison of that.
fn sign_test(graph: &mut Graph, relation: Condition, tested: Value) -> Option<Value> {
    let (word, zero) = (graph.bits, graph.constant(0));
    if let Some((inner, bit @ (0x80 | 0x8000))) = graph.with_constant(tested, Operation::And) {
        let (_, relation) =
            [(Condition::Ne, Condition::Lt), (Condition::Eq, Condition::Ge)].into_iter().find(|it| it.0 == relation)?;
        let narrow = graph.extend(inner, bit.ilog2() as u8 + 1, true);
        return rule!("sign bit under a mask", Some(graph.apply(Operation::Compare(relation), &[narrow, zero])));
    }
    let (inner, bits, _) = extension(graph, tested).filter(|&(.., signed)| signed).unwrap_or((tested, word, true));
    let sum = graph.linear(inner);
    let sides = match sum.terms[..] {
        _ if sum.constant != 0 || ![Condition::Lt, Condition::Ge].contains(&relation) => return None,
        [(raised, multiple @ 2..)] if multiple.count_ones() == 1 && multiple.ilog2() < bits.into() => {
            rule!("raised sign bit", [graph.extend(raised, bits - multiple.ilog2() as u8, true), zero])
        }
        [(a, 1), (b, -1)] | [(b, -1), (a, 1)] if graph.signed_bits(a).max(graph.signed_bits(b)) < bits => {
            rule!("sign of a narrow difference", [a, b])
        }
        _ => return None,
    };
    Some(graph.apply(Operation::Compare(relation), &sides))
}

fn absolute(graph: &mut Graph, value: Value) -> Value {
    let negated = graph.scale(value, -1);
    graph.apply(Operation::MaxSigned, &[value, negated])
}

/// The value whose sign bit `value` repeats.
fn sign_of(graph: &Graph, value: Value) -> Option<Value> {
    graph
        .with_constant(value, Operation::ShiftRightSigned)
        .filter(|_| graph.signed_bits(value) == 1)
        .map(|(inner, _)| inner)
}

/// The condition under which a value that is zero or all ones is all ones.
fn all_ones_if(graph: &mut Graph, mask: Value) -> Option<Value> {
    if let Some(tested) = sign_of(graph, mask) {
        let complement = graph.with(Operation::Xor, tested, -1);
        let (relation, tested) =
            if graph.linear(complement).constant == 0 { (Condition::Ge, complement) } else { (Condition::Lt, tested) };
        let test = graph.with(Operation::Compare(relation), tested, 0);
        return rule!("mask of a sign", Some(recognize(graph, test)));
    }
    let sum = graph.linear(mask);
    let condition = match (&sum.terms[..], sum.constant) {
        (&[(condition, -1)], 0) if graph.possible(condition) == 1 => return rule!("negated truth", Some(condition)),
        (&[(condition, 1)], -1) if graph.possible(condition) == 1 => rule!("decremented truth", condition),
        (&[(inverse, -1)], -1) => rule!("complemented mask", all_ones_if(graph, inverse)?),
        _ => return None,
    };
    Some(graph.with(Operation::Compare(Condition::Eq), condition, 0))
}

/// A minimum, maximum or absolute value with the same low `bits` as a selection.
pub fn extremum(graph: &mut Graph, select: Value, bits: u8) -> Option<Value> {
    nested_extremum(graph, select, bits, NESTING)
}

fn nested_extremum(graph: &mut Graph, select: Value, bits: u8, nesting: u8) -> Option<Value> {
    use Condition::{Ge, Gt, Hi, Hs, Le, Lo, Ls, Lt};
    let Node::Apply(Operation::Select, [condition, x, y]) = graph[select] else { return None };
    let (relation, a, b) = graph.relation(condition, true);
    // In each arrangement: `a` is chosen when it stands in `relation` to `b`.
    let arrangements = [
        (relation, a, b, x, y),
        (relation.inverse(), a, b, y, x),
        (swapped(relation), b, a, x, y),
        (swapped(relation).inverse(), b, a, y, x),
    ];
    arrangements.into_iter().find_map(|(relation, a, b, chosen, other)| {
        let is_least = [Lt, Le, Lo, Ls].contains(&relation);
        let operation = match (is_least, is_signed(relation)) {
            _ if !is_least && ![Gt, Ge, Hi, Hs].contains(&relation)
                || !same_low_bits(graph, a, chosen, bits, nesting) =>
            {
                return None;
            }
            (true, true) => Operation::MinSigned,
            (true, false) => Operation::MinUnsigned,
            (false, true) => Operation::MaxSigned,
            (false, false) => Operation::MaxUnsigned,
        };
        // `a < 8 ? a : 7` is a minimum too.
        let step = if [Lt, Lo, Ge, Hs].contains(&relation) { -1 } else { 1 };
        let is_inner = |limit: i64| {
            if is_signed(relation) {
                graph.wrap(limit.wrapping_add(step)).abs_diff(limit) == 1
            } else {
                limit.max(limit.wrapping_add(step)) != 0
            }
        };
        let neighbour =
            graph.as_constant(b).filter(|&limit| is_inner(limit)).map(|limit| graph.constant(limit.wrapping_add(step)));
        let limits = [b].into_iter().chain(neighbour);
        if let Some(limit) = limits.clone().find(|&limit| same_low_bits(graph, limit, other, bits, nesting)) {
            return rule!("extremum", Some(graph.apply(operation, &[a, limit])));
        }
        let (negated, zero) = (graph.scale(a, -1), graph.constant(0));
        (operation == Operation::MaxSigned
            && limits.clone().any(|limit| limit == zero)
            && same_low_bits(graph, negated, other, bits, nesting))
        .then(|| rule!("absolute value by selection", absolute(graph, a)))
    })
}

fn same_low_bits(graph: &mut Graph, a: Value, b: Value, bits: u8, nesting: u8) -> bool {
    let [a, b] = [a, b].map(|value| {
        let value = graph.narrowed(value, bits);
        // A comparison of the low word sees a minimum where the whole register holds only a selection.
        let value = [bits, 32]
            .into_iter()
            .filter(|&seen| seen >= bits)
            .find_map(|seen| nested_extremum(graph, value, seen, nesting.checked_sub(1)?))
            .unwrap_or(value);
        graph.narrowed(value, bits)
    });
    graph.distance(a, b).is_some_and(|distance| distance as u64 & low_bits(bits) == 0)
}

/// The `x` of an absolute value.
pub fn magnitude_of(graph: &Graph, value: Value) -> Option<Value> {
    let Node::Apply(Operation::MaxSigned, [a, b, _]) = graph[value] else { return None };
    let leads_positive = graph.linear(a).terms.first().is_some_and(|&(_, multiple)| multiple > 0);
    rule!("magnitude", graph.are_opposite(a, b).then_some(if leads_positive { a } else { b }))
}

/// The value that is kept between two constants, with the least and the greatest.
pub fn clamp(graph: &mut Graph, value: Value) -> Option<(Value, i64, i64)> {
    let mut bound = |value: Value| {
        let value = nested_extremum(graph, value, graph.bits, 0).unwrap_or(value);
        let limited = |operation| graph.with_constant(value, operation).map(|(inner, limit)| (operation, inner, limit));
        limited(Operation::MinSigned).or_else(|| limited(Operation::MaxSigned))
    };
    let (outer, half_clamped, second) = bound(value)?;
    let (inner, free, first) = bound(half_clamped)?;
    let (least, greatest) = if outer == Operation::MinSigned { (first, second) } else { (second, first) };
    rule!("clamp", (outer != inner && least < greatest).then_some((free, least, greatest)))
}

/// The value that a selection keeps between zero and a constant in its low `bits`, with that constant, where one
/// unsigned test finds both ends of the range and the sign then tells them apart.
pub fn clamp_by_sign(graph: &mut Graph, selection: Value, bits: u8) -> Option<(Value, i64)> {
    let Node::Apply(Operation::Select, [condition, x, y]) = graph[selection] else { return None };
    let are_alike = |graph: &mut Graph, a, b| graph.extend(a, bits, false) == graph.extend(b, bits, false);
    [(true, x, y), (false, y, x)].into_iter().find_map(|(holds, outside, inside)| {
        let (relation @ (Condition::Hi | Condition::Hs), tested, limit) = graph.relation(condition, holds) else {
            return None;
        };
        let greatest = graph.as_constant(limit).filter(|&limit| limit >= 2)? - i64::from(relation == Condition::Hs);
        // The test may come before a shift.
        let kept = graph.narrowed(inside, bits);
        let (free, greatest) = match graph.with_constant(kept, Operation::ShiftRightSigned) {
            Some((whole, amount @ 0..32)) if whole == tested && i64::from(greatest.trailing_ones()) > amount => {
                (kept, greatest >> amount)
            }
            _ => (tested, greatest),
        };
        let ends = [(Condition::Lt, 0), (Condition::Ge, greatest)];
        let is_end = |graph: &mut Graph, (sign, end): (Condition, i64)| {
            let (settled, end) = (given_sign(graph, outside, sign, [tested, free]), graph.constant(end));
            are_alike(graph, settled, end)
        };
        let is_clamp = are_alike(graph, free, inside) && ends.into_iter().all(|end| is_end(graph, end));
        is_clamp.then(|| rule!("clamp by sign", (free, greatest)))
    })
}

/// What a value is when others stand in `relation` to zero.
fn given_sign(graph: &mut Graph, value: Value, relation: Condition, tested: [Value; 2]) -> Value {
    let (mut facts, zero) = (Facts::default(), graph.constant(0));
    tested.into_iter().for_each(|tested| facts.assume(graph, relation, tested, zero));
    graph.rewrite(value, 4, &mut |graph, node| match facts.range(graph, node).bounds(true) {
        (low, high) if low == high => graph.constant(low as i64),
        _ => node,
    })
}
