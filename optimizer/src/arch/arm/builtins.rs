//! Copies and fills as tail-predicated loops.

use alloc::{vec, vec::Vec};

use lathe_isa::{Condition, Operation};

use super::forms;
use crate::{
    machine::env::Env,
    transform::builtins::{Builtin, Call, Expansion},
};

const VECTOR_BYTES: u8 = 16;

pub fn expand(env: &Env, call: &Call) -> Option<Expansion> {
    let [destination, source, count, spare, lanes] = ["r0", "r1", "r2", "r3", "q0"];
    let to = if call.result_is_read { spare } else { destination };
    let mut made = Expansion::default();
    made.setup.extend(call.result_is_read.then(|| forms::copy(to, destination)));
    let load = forms::load_lanes(lanes, forms::stepping_after(source, VECTOR_BYTES), 8, 1, false);
    match call.builtin {
        Builtin::Copy | Builtin::Move => made.repeated.push(load),
        Builtin::Fill => made.setup.push(forms::splat(lanes, source, 8)),
        _ => return None,
    }
    // A forward copy would overwrite what it has yet to read.
    made.check = match call.builtin {
        Builtin::Move => vec![
            forms::compute_with_flags(spare, destination, source, Operation::Subtract),
            forms::compare(spare, count),
            forms::branch(env.anywhere, Condition::Lo),
        ],
        _ => Vec::new(),
    };
    made.setup.push(forms::start_or_skip_loop(count, env.anywhere, Some(8)));
    made.repeated.push(forms::store_lanes(lanes, forms::stepping_after(to, VECTOR_BYTES), 8, 1));
    made.repeated.push(forms::end_loop(env.anywhere, true));
    Some(made)
}
