//! Copies and fills as vector loops, and counts of zeros by way of a float's exponent.

use alloc::{string::String, vec, vec::Vec};

use lathe_isa::{Condition, Operation::*};

use super::forms;
use crate::{
    machine::env::Env,
    transform::builtins::{Builtin, Call, Expansion},
};

/// The registers in a group, in eighths.
const GROUPING: u32 = 32;

pub fn expand(env: &Env, call: &Call) -> Option<Expansion> {
    match call.builtin {
        Builtin::LeadingZeros(bits) | Builtin::TrailingZeros(bits) => {
            (bits == env.word_bits).then(|| Expansion { setup: count_zeros(env, call), ..Expansion::default() })
        }
        _ => Some(transfer(env, call)),
    }
}

fn transfer(env: &Env, call: &Call) -> Expansion {
    let [destination, source, count, spare, length, lanes] = ["a0", "a1", "a2", "a3", "a4", "v8"];
    let (to, bytes) = (if call.result_is_read { spare } else { destination }, forms::vector_type(8, GROUPING, false));
    let mut made = Expansion { repeated: vec![forms::set_length(length, count, &bytes)], ..Expansion::default() };
    made.setup.extend(call.result_is_read.then(|| forms::copy(to, destination)));
    match call.builtin {
        Builtin::Fill => made.setup.extend([forms::set_length(length, "zero", &bytes), forms::splat(lanes, source)]),
        _ => made
            .repeated
            .extend([forms::transfer(lanes, source, 8, false, false), forms::compute(source, source, length, Add)]),
    }
    // A forward copy would overwrite what it has yet to read.
    if call.builtin == Builtin::Move {
        made.check = vec![
            forms::compute(spare, destination, source, Subtract),
            forms::branch(spare, count, env.anywhere, Condition::Lo),
        ];
    }
    made.repeated.extend([
        forms::compute(count, count, length, Subtract),
        forms::transfer(lanes, to, 8, true, false),
        forms::compute(to, to, length, Add),
        forms::branch(count, "zero", env.anywhere, Condition::Ne),
    ]);
    made
}

/// The exponent of `2x + 1` is the length of `x` in bits. Half a word converts exactly, and so raises nothing.
fn count_zeros(env: &Env, call: &Call) -> Vec<String> {
    let [value, spare, dropped, float] = ["a0", "a1", "a2", "fa5"];
    let (word, is_double) = (i64::from(env.word_bits), env.word_bits == 64);
    let (fraction_bits, bias) = if is_double { (52, 1023) } else { (23, 127) };
    let (is_trailing, is_wide) = (matches!(call.builtin, Builtin::TrailingZeros(_)), call.possible >> (word / 2) != 0);
    let mut made = Vec::new();
    if is_trailing {
        made.extend([forms::negate(spare, value), forms::compute(value, value, spare, And)]);
    }
    if is_wide {
        made.extend([
            forms::compute_with(dropped, value, word / 2, ShiftRightUnsigned),
            forms::compute(dropped, "zero", dropped, Compare(Condition::Lo)),
            forms::compute_with(dropped, dropped, word.ilog2() - 1, ShiftLeft),
            forms::compute(value, value, dropped, ShiftRightUnsigned),
        ]);
    }
    made.extend([
        forms::compute_with(value, value, 1, ShiftLeft),
        forms::compute_with(value, value, 1, Add),
        forms::float_from_unsigned(float, value, is_double),
        forms::float_bits(value, float, is_double),
        forms::compute_with(value, value, fraction_bits, ShiftRightUnsigned),
    ]);
    made.extend(is_wide.then(|| forms::compute(value, value, dropped, Add)));
    match is_trailing {
        true => made.push(forms::compute_with(value, value, -bias - 1, Add)),
        false => made.extend([forms::constant(spare, word + bias), forms::compute(value, spare, value, Subtract)]),
    }
    made
}
