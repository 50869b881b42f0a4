//! Tests a loop's invariant conditions once, before it, and gives their usual outcome a copy of the loop without them.
//!
//! The checks before a vector loop are often such conditions for the loop around it. Only branches are moved, so a
//! selection never becomes one.

use alloc::{vec, vec::Vec};

use hashbrown::{HashMap, HashSet};
use lathe_assembler::SortByRank;
use lathe_facts::Memory;
use lathe_isa::{Flow, Role, Units};

use crate::{
    analysis::{
        cfg::Cfg,
        loops::{LoopId, Loops},
    },
    function::{At, BlockId, Leave, edit::Position},
    ir::{Block, Body, Class, Home, Instruction, Kind, Name, Operand, copy::Copies, live::Live},
    machine::{cost::Work, env::Env, op::Op},
    transform::vectorize::version::switch,
};

/// The most loops of a function that are copied, and the most instructions in one.
const MAX_LOOPS: usize = 6;
const MAX_INSTRUCTIONS: usize = 240;
/// The most instructions that a condition takes.
const MAX_CONE: usize = 16;
/// A branch that goes one way this often is taken to go that way.
const BIASED: f32 = 0.75;
/// The share of a loop's trips on which a branch must run, and the fewest trips.
const LEAST_SHARE: f32 = 0.3;
const LEAST_TRIPS: f32 = 2.5;
/// The bytes that all of a loop's time is worth, where no profile says.
const USUAL_WORTH: f32 = 1200.0;

/// An invariant branch.
struct Test {
    block: BlockId,
    usual: BlockId,
    /// The instructions of the loop that its condition is made by, in order.
    cone: Vec<At>,
}

struct Choice {
    id: LoopId,
    tests: Vec<Test>,
    /// The blocks that the usual outcomes leave, in order.
    blocks: Vec<BlockId>,
    /// The cycles of the whole function that it saves.
    gain: f32,
}

pub fn run(env: &Env, body: &mut Body) {
    let mut done = HashSet::new();
    for _ in 0..MAX_LOOPS {
        let cfg = Cfg::of(&body.outline);
        let loops = Loops::of(&body.outline, &cfg);
        let choices = loops.ids().filter(|&id| !loops.blocks(id).iter().any(|block| done.contains(block)));
        let mut choices: Vec<Choice> = choices.filter_map(|id| choose(env, body, &cfg, &loops, id)).collect();
        if choices.is_empty() {
            return;
        }
        let flags = Live::of(body, &cfg, |name| body.home(name).is_bound);
        choices.retain(|choice| keeps_flags(body, &loops, &flags, choice));
        let Some(best) = choices.into_iter().max_by(|a, b| a.gain.total_cmp(&b.gain)) else { return };
        let copies = apply(env, body, &cfg, &loops, &best);
        done.extend(copies.blocks.iter().flat_map(|(&original, &copy)| [original, copy]));
    }
}

fn can_copy(env: &Env, instruction: &Instruction) -> bool {
    instruction.op().is_none_or(|op| {
        let is_bound = op.fixed && op.switch.is_none() && op.memory != Memory::Volatile;
        !(is_bound || op.inline_assembly || op.effects.flow == Flow::Table || env.backend.is_named_by_label(env, op))
    })
}

fn choose(env: &Env, body: &Body, cfg: &Cfg, loops: &Loops, id: LoopId) -> Option<Choice> {
    let (header, preheader) = (loops[id].header, loops[id].preheader.filter(|_| !loops[id].tangled)?);
    let size: usize = loops.blocks(id).iter().take(MAX_INSTRUCTIONS).map(|&it| body[it].instructions.len()).sum();
    let is_fit = (2..MAX_INSTRUCTIONS).contains(&loops.blocks(id).len())
        && size <= MAX_INSTRUCTIONS
        && body[header].frequency >= LEAST_TRIPS * body[preheader].frequency
        && !(body.forks(preheader) || body.outline[header].heat.is_cold);
    let mut blocks = is_fit.then(|| loops.blocks(id).to_vec())?;
    blocks.sort_by_rank(|&block| cfg.rank(block));
    let mut sources: HashMap<Name, Option<At>> = HashMap::new();
    for &block in &blocks {
        sources.extend(body[block].phis.iter().map(|phi| (phi.result, None)));
        for (index, instruction) in body[block].instructions.iter().enumerate() {
            sources.extend(instruction.results.iter().map(|result| (result.name, Some(block.at(index)))));
        }
    }
    let is_usual = |&&block: &&BlockId| body[block].frequency >= LEAST_SHARE * body[header].frequency;
    let found: Vec<Test> =
        blocks.iter().filter(is_usual).filter_map(|&it| test(env, body, cfg, &sources, it)).collect();
    let is_biased = |test: &Test| body.flow(test.block, test.usual) >= BIASED * body[test.block].frequency;
    let (mut tests, even): (Vec<Test>, Vec<Test>) = found.into_iter().partition(is_biased);
    // An even branch is worth a copy only if the original loses it too.
    tests.extend(even.into_iter().take(usize::from(tests.is_empty())));
    let mut reached: HashSet<BlockId> = HashSet::from([header]);
    blocks.retain(|block| {
        let usual = tests.iter().find(|test| test.block == *block).map(|test| test.usual);
        let onward = body.outline[*block].successors().filter(|&to| usual.is_none_or(|usual| usual == to));
        reached.contains(block) && (reached.extend(onward), true).1
    });
    tests.retain(|test| blocks.contains(&test.block));
    let is_loop = |&block: &BlockId| {
        body.outline[block].successors().any(|to| to == header)
            && tests.iter().all(|it| it.block != block || it.usual == header)
    };
    (!tests.is_empty() && blocks.iter().any(is_loop)).then_some(())?;
    let is_plain = |&block: &BlockId| {
        let is_tested =
            |it: &Instruction| it.op().is_none_or(|op| op.switch.is_none()) || tests.iter().any(|it| it.block == block);
        body[block].instructions.iter().all(|it| can_copy(env, it) && is_tested(it))
            && body.outline[block].taken != Some(BlockId::TABLE)
            && !body.outline[block].jump.is_some_and(|jump| jump.fixed)
    };
    blocks.iter().all(is_plain).then_some(())?;
    weigh(env, body, Choice { id, tests, blocks, gain: 0.0 })
}

/// The choice with its gain, if that is worth its bytes.
fn weigh(env: &Env, body: &Body, choice: Choice) -> Option<Choice> {
    let ops = |block: BlockId| body[block].instructions.iter().filter_map(Instruction::op);
    let time = |block: BlockId, op: &Op| body[block].frequency * env.cycles(op);
    let whole: f32 = choice.blocks.iter().flat_map(|&block| ops(block).map(move |op| time(block, op))).sum();
    let bytes: f32 =
        choice.blocks.iter().flat_map(|&block| ops(block)).map(|op| f32::from(env.isa.size(op.instruction))).sum();
    let cones: HashSet<At> = choice.tests.iter().flat_map(|test| &test.cone).copied().collect();
    let mut cones: Vec<At> = cones.into_iter().collect();
    cones.sort_unstable();
    let branches = choice.tests.iter().filter_map(|test| Some(time(test.block, ops(test.block).next_back()?)));
    let conditions = cones.iter().filter_map(|&at| Some(time(at.block, instruction_at(body, at).op()?)));
    let gain: f32 = branches.chain(conditions).sum();
    let worths = choice.blocks.iter().filter_map(|&block| body.outline[block].heat.worth).reduce(u32::saturating_add);
    let worth = worths.map_or(USUAL_WORTH, |worth| worth as f32);
    (gain / whole * worth >= bytes || env.options.ignores_costs).then_some(Choice { gain, ..choice })
}

fn instruction_at(body: &Body, at: At) -> &Instruction {
    &body[at.block].instructions[at.index as usize]
}

/// A block's branch, if all that it reads could be computed before the loop. `sources` has the loop's own names.
fn test(env: &Env, body: &Body, cfg: &Cfg, sources: &HashMap<Name, Option<At>>, block: BlockId) -> Option<Test> {
    let (edges, branch) = (&body.outline[block], body[block].instructions.last()?);
    let (op, taken, next) = (branch.op()?, edges.taken?, edges.next?);
    let is_plain = (op.effects.flow, op.role(), edges.leave) == (Flow::Branch, Role::Ordinary, Leave::Never)
        && (branch.anchor.is_none() || op.switch.is_some())
        && branch.results.is_empty();
    (is_plain && taken != next).then_some(())?;
    let (mut cone, mut work) = (Vec::<At>::new(), vec![(None, branch)]);
    // A state that the loop changes cannot be read before it.
    let is_steady = |name: Name| {
        let changes = |unit| sources.keys().any(|&it| body.home(it).binding() == Some(unit));
        !body.home(name).binding().is_some_and(changes)
    };
    while let Some(&(at, instruction)) = work.last() {
        let is_awaited =
            |name: &Name| sources.get(name).map_or(!is_steady(*name), |it| it.is_none_or(|at| !cone.contains(&at)));
        match instruction.inputs.iter().map(|input| input.name).find(is_awaited) {
            None => (cone.extend(at), work.pop()).0,
            Some(name) => {
                let at = (*sources.get(&name)?).filter(|_| cone.len() + work.len() <= MAX_CONE)?;
                work.push((Some(at), Some(instruction_at(body, at)).filter(|it| can_speculate(env, body, it))?));
            }
        }
    }
    // In the order of the code, no two sets of flags are live together.
    cone.sort_unstable_by_key(|at| (cfg.rank(at.block), at.index));
    Some(Test { block, usual: if body[block].taken > 0.5 { taken } else { next }, cone })
}

fn can_speculate(env: &Env, body: &Body, instruction: &Instruction) -> bool {
    let is_loose = |result: &Operand| match body.home(result.name) {
        home if home.class == Class::General => result.choices.is_some(),
        home => home.binding().is_some_and(|unit| env.convention.flags.contains(unit)),
    };
    instruction.is_pure()
        && !matches!(instruction.kind, Kind::Given)
        && instruction.results.iter().all(is_loose)
        && instruction.op().is_none_or(|op| !op.raises && env.work(op) != Work::Divide)
}

/// Whether the tests can stand before the loop, where they change no flags that are live.
fn keeps_flags(body: &Body, loops: &Loops, live: &Live, choice: &Choice) -> bool {
    let cones = choice.tests.iter().flat_map(|test| &test.cone).flat_map(|&at| &instruction_at(body, at).results);
    let homes = cones.map(|result| body.home(result.name)).filter(|home| home.class == Class::Special);
    let changed: Units = homes.filter_map(Home::binding).collect();
    let held = loops[choice.id].preheader.iter().flat_map(|&preheader| live.leaving(preheader));
    !changed.meets(held.filter_map(|&name| body.home(name).binding()).collect())
}

fn apply(env: &Env, body: &mut Body, cfg: &Cfg, loops: &Loops, choice: &Choice) -> Copies {
    let (header, first_new) = (loops[choice.id].header, BlockId(body.blocks.len() as u32));
    let preheader = loops[choice.id].preheader.unwrap_or(header);
    let mut is_inside = vec![false; body.homes.len()];
    for block in loops.blocks(choice.id).iter().map(|&block| &body[block]) {
        let results = block.instructions.iter().flat_map(|it| &it.results).map(|it| it.name);
        results.chain(block.phis.iter().map(|phi| phi.result)).for_each(|name| is_inside[name.index()] = true);
    }
    let live = Live::of(body, cfg, |name| is_inside[name.index()]);
    let slow = body.split_edge(preheader, header, Position::Before(header));
    let mut copies = Copies::of(body, cfg, &choice.blocks, preheader);
    let (frame, mut last, mut early) = (body[slow].frame, preheader, Copies::default());
    for test in &choice.tests {
        let mut instructions = Vec::new();
        for &at in test.cone.iter().chain([&test.block.at(body[test.block].end())]) {
            let instruction = instruction_at(body, at).clone();
            let is_made = |name: Name| body.home(name).class == Class::General && early.names.contains_key(&name);
            if instruction.results.is_empty() || !instruction.results.iter().all(|result| is_made(result.name)) {
                // A count that is bound to the loop counter there can be anywhere here.
                for result in &instructions.push_mut(early.instruction(body, instruction)).results {
                    body.homes[result.name.index()].is_bound &= body.home(result.name).class != Class::General;
                }
            }
        }
        if let Some(branch) = instructions.last_mut().filter(|it| it.anchor.is_some()) {
            branch.anchor = Some(frame);
            branch.op_mut().into_iter().for_each(|op| *op = switch(env).unwrap_or(*op).at(body.frame(frame).site));
        }
        let taken = body[test.block].taken;
        let guard = body.add_block(Block { instructions, frame, taken, ..Block::default() }, Position::After(last));
        let is_taken = body.outline[test.block].taken == Some(test.usual);
        // The usual way is led on when the next block has been made.
        let pending = Some(BlockId::ROOT);
        (body.outline[guard].taken, body.outline[guard].next) =
            if is_taken { (pending, Some(slow)) } else { (Some(slow), pending) };
        body.redirect(last, if last == preheader { slow } else { BlockId::ROOT }, guard);
        last = guard;
    }
    body.redirect(last, BlockId::ROOT, copies.blocks[&header]);
    body.rename_predecessor(copies.blocks[&header], slow, last);
    for test in &choice.tests {
        body.settle_branch(copies.blocks[&test.block], copies.blocks.get(&test.usual).copied().unwrap_or(test.usual));
    }
    if let [only] = &choice.tests[..] {
        let rare = body.outline[only.block].successors().find(|&to| to != only.usual);
        rare.into_iter().for_each(|rare| body.settle_branch(only.block, rare));
    }
    // What was not copied is still part of the original.
    let uncopied: Vec<BlockId> =
        loops.blocks(choice.id).iter().copied().filter(|it| !choice.blocks.contains(it)).collect();
    for &copy in copies.blocks.values() {
        body[copy].phis.iter_mut().for_each(|phi| phi.inputs.retain(|input| !uncopied.contains(&input.0)));
    }
    copies.blocks.extend(uncopied.into_iter().map(|block| (block, block)));
    body.drop_unreached(cfg);
    copies.join(body, &live, first_new);
    body.clean();
    let cfg = Cfg::of(&body.outline);
    body.estimate_frequencies(&cfg, &Loops::of(&body.outline, &cfg));
    copies
}
