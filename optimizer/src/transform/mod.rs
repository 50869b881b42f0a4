//! Compiles a function again: lifts it to the IR, improves it there, and keeps the result if it is cheaper.

pub mod builtins;
pub mod loops;
pub mod pack;
pub mod placement;
mod scalar;
pub mod vectorize;

use alloc::{format, string::String};

use lathe_isa::{Register, Units};

use crate::{
    Pass, Reason,
    analysis::{cfg::Cfg, loops::Loops},
    codegen::{
        allocate::{Bank, allocate},
        cost::Cost,
        lower::lower,
        schedule::pressure,
        select::rules::Rules,
    },
    function::Function,
    ir::{
        Body, Class,
        lift::{lift, reshape},
    },
    machine::{cost::BYTE, env::Env, op::Op},
    unit::log::{Fate, Log},
};

/// The share of its time that new code must save, since the model is only a model.
const LEAST_GAIN: f32 = 0.01;
/// What new code may cost, over the old, if the compiler's chances are far too extreme.
const MOST_RISK: f32 = 1.05;

/// The share of the input's stalls that scheduling is not expected to fill.
const LASTING_STALLS: f32 = 0.6;

/// How freely the transforms use registers.
struct Strategy {
    /// Multiplies the cost of keeping a value for longer than the input does.
    scarcity: f32,
    moves_code: bool,
    grows: bool,
}

/// The frame has only so many slots, so each is tried when the one before does not fit.
const STRATEGIES: [Strategy; 3] = [
    Strategy { scarcity: 1.0, moves_code: true, grows: true },
    Strategy { scarcity: 1.0, moves_code: false, grows: false },
    Strategy { scarcity: 25.0, moves_code: false, grows: false },
];

impl Strategy {
    fn improve(&self, env: &Env, rules: &Rules, body: &mut Body, printed: &mut String) {
        let mut apply = |body: &mut Body, pass: Pass, transform: &dyn Fn(&mut Body, &Cfg, &Loops)| {
            if env.enabled(pass) {
                let cfg = Cfg::of(&body.outline);
                transform(body, &cfg, &Loops::of(&body.outline, &cfg));
            }
            if env.options.print_after.contains(&pass) {
                body.print(env, printed);
            }
        };
        apply(body, Pass::Simplify, &|body, cfg, loops| {
            scalar::combine::run(env, rules, body, cfg, loops, self.scarcity)
        });
        body.merge_blocks();
        if self.moves_code {
            let general = body.registers & env.convention.general;
            loops::add_preheaders(body);
            if self.grows && !env.favours_size {
                apply(body, Pass::Unswitch, &|body, _, _| loops::unswitch::run(env, body));
                loops::add_preheaders(body);
            }
            apply(body, Pass::Hoist, &|body, cfg, loops| loops::hoist::run(body, cfg, loops, general));
            apply(body, Pass::Schedule, &|body, cfg, _| pressure::run(body, cfg, general));
        }
    }
}

/// A cheaper version of a function. `kept_by` gives what a call keeps beyond the convention.
pub fn recompile(
    env: &Env,
    rules: &Rules,
    function: &Function,
    kept_by: &dyn Fn(&Op) -> Units,
    log: &mut Log,
) -> Option<Function> {
    let verdict = attempt(env, rules, function, kept_by, log);
    if let Some(reason) = verdict.as_ref().err().filter(|_| !env.options.print_after.is_empty()) {
        log.plans += &format!("not recompiled: {reason}\n");
    }
    verdict.ok()
}

fn attempt(
    env: &Env,
    rules: &Rules,
    function: &Function,
    kept_by: &dyn Fn(&Op) -> Units,
    log: &mut Log,
) -> Result<Function, Reason> {
    // Time goes to loops, and to the leaves that they call.
    if log.fates.is_empty() && function.ops().any(Op::is_call) && !env.options.ignores_costs {
        return Err(Reason::OnlyCalls);
    }
    let (function, start) = reshape(env, function);
    let lifted = lift(env, &function, start, kept_by)?;
    let before = Cost::of(env, &function, &lifted);
    if env.options.print_after.contains(&Pass::Recompile) {
        lifted.print(env, &mut log.plans);
    }
    // What the vectorizer has added is worth tidying, however little of the time it takes.
    let least_gain = if log.fates.iter().any(Fate::is_vectorized) { 0.0 } else { LEAST_GAIN };
    let goal = if env.options.ignores_costs { f32::MAX } else { (1.0 - least_gain) * before.total() };
    let (mut strategy, rest) = (&STRATEGIES[0], &mut STRATEGIES[1..].iter());
    let (body, allocation) = loop {
        let mut body = lifted.clone();
        strategy.improve(env, rules, &mut body, &mut log.plans);
        (Cost::least_of(env, &body).total() + LASTING_STALLS * before.stalled < goal)
            .then_some(())
            .ok_or(Reason::Unprofitable)?;
        let (banks, pairs_slots) = (banks(env, &body), env.backend.has_paired_accesses() && env.enabled(Pass::Pair));
        match allocate(&mut body, &banks, pairs_slots) {
            Ok(allocation) => break (body, allocation),
            Err(reason) => strategy = rest.next().ok_or(reason)?,
        }
    };
    let made = lower(env, &body, &allocation).ok_or(Reason::NoEncoding)?;
    let after = Cost::of(env, &made, &body);
    if !env.options.print_after.is_empty() {
        let [old, new] = [&before, &after].map(|cost| format!("{:.1} cycles in {} bytes", cost.total(), cost.bytes));
        log.plans += &format!("modelled: {new}, from {old}\n");
    }
    let growth = BYTE * (after.bytes as f32 - before.bytes as f32);
    (after.total() + growth.max(0.0) < goal).then_some(()).ok_or(Reason::Unprofitable)?;
    // A gain that only moves work to where it seems rare is lost if the compiler has guessed wrong.
    let is_robust =
        least_gain == 0.0 || env.options.ignores_costs || after.evened(&body) < MOST_RISK * before.evened(&lifted);
    is_robust.then_some(()).ok_or(Reason::Unprofitable)?;
    log.reused_slots = body.slots;
    Ok(made)
}

fn banks(env: &Env, body: &Body) -> [Bank; 2] {
    let (general, compact) = (body.registers & env.convention.general, env.backend.compact());
    let registers = (general & compact).iter().chain((general - compact).iter()).map(Register::from).collect();
    let floats = (body.registers - general).iter().map(Register::from).collect();
    [
        Bank { class: Class::General, registers, slots: body.slots.len() },
        Bank { class: Class::Float, registers: floats, slots: 0 },
    ]
}
