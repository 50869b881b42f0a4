//! Moves what is the same on every trip out of loops, where that does not only turn it into a reload.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use lathe_isa::{Guard, Role, Units};

use crate::{
    analysis::{
        cfg::Cfg,
        loops::{LoopId, Loops},
    },
    function::BlockId,
    ir::{Body, Class, Instruction, Name, live::Live},
    peephole::prepare::MAX_HEIGHT,
};

/// How much more often than the preheader an instruction must run.
const LEAST_RATIO: f32 = 1.5;

pub fn run(body: &mut Body, cfg: &Cfg, loops: &Loops, general: Units) {
    let live = Live::of(body, cfg, |name| body.home(name).class == Class::General && !body.home(name).is_bound);
    let mut spare: Vec<i32> = body.ids().map(|id| spare_registers(body, &live, id, general)).collect();
    let mut homes = vec![BlockId::ROOT; body.homes.len()];
    for id in body.ids() {
        let results = body[id].instructions.iter().flat_map(|it| &it.results).map(|it| it.name);
        results.chain(body[id].phis.iter().map(|phi| phi.result)).for_each(|name| homes[name.index()] = id);
    }
    for id in loops.ids().filter(|&id| loops[id].height <= MAX_HEIGHT && !loops[id].tangled) {
        if let Some(preheader) = loops[id].preheader.filter(|&it| {
            body.frame(body[it].frame_at(body[it].end())).unsaved == body.frame(body[loops[id].header].frame).unsaved
        }) {
            let room = loops.blocks(id).iter().map(|block| spare[block.index()]).min().unwrap_or(0);
            let taken = room - hoist(body, loops, id, preheader, &mut homes, room);
            loops.blocks(id).iter().for_each(|block| spare[block.index()] -= taken);
        }
    }
}

/// The fewest general registers that are free anywhere in a block.
fn spare_registers(body: &Body, live: &Live, id: BlockId, general: Units) -> i32 {
    let counts = |name: Name| body.home(name).class == Class::General && !body.home(name).is_bound;
    let (mut held, mut least) = (live.leaving(id).iter().copied().collect::<hashbrown::HashSet<Name>>(), i32::MAX);
    let bound: Units = body[id]
        .instructions
        .iter()
        .flat_map(Instruction::operands)
        .filter_map(|it| body.home(it.name).binding())
        .collect();
    let usable = general - body.frame(body[id].frame).unsaved - bound;
    for instruction in body[id].instructions.iter().rev() {
        instruction.results.iter().for_each(|result| _ = held.remove(&result.name));
        least = least.min((usable - instruction.clobbers).len() as i32 - held.len() as i32);
        held.extend(instruction.inputs.iter().map(|input| input.name).filter(|&name| counts(name)));
        least = least.min(usable.len() as i32 - held.len() as i32);
    }
    least
}

/// Gives the number of registers that are then left.
fn hoist(body: &mut Body, loops: &Loops, id: LoopId, preheader: BlockId, homes: &mut [BlockId], mut room: i32) -> i32 {
    let inside = || loops.blocks(id).iter().flat_map(|&block| &body[block].instructions);
    let changed: Units = inside().flat_map(|it| &it.results).filter_map(|it| body.home(it.name).binding()).collect();
    let mut readers: HashMap<Name, u32> = HashMap::new();
    inside().flat_map(|it| &it.inputs).for_each(|input| *readers.entry(input.name).or_default() += 1);
    let least = LEAST_RATIO * body[preheader].frequency;
    let mut hoisted: Vec<Instruction> = Vec::new();
    for &block in loops.blocks(id).iter().filter(|&&block| loops.innermost(block) == Some(id)) {
        let mut instructions = core::mem::take(&mut body[block].instructions);
        for mut instruction in instructions.extract_if(.., |instruction| {
            let is_free =
                instruction.is_pure() && instruction.op().is_some_and(|op| !op.raises && op.guard() == Guard::Always);
            let is_invariant = |name: Name| {
                let home = body.home(name);
                !loops.contains(id, homes[name.index()])
                    && (!home.is_bound
                        || home.class == Class::Special && home.unit.is_some_and(|it| !changed.contains(it)))
            };
            let (true, [result]) = (is_free && body[block].frequency >= least, &instruction.results[..]) else {
                return false;
            };
            // A bound input must be live through the loop already, as the stack pointer is.
            let is_fit = body.home(result.name).class == Class::General && !body.home(result.name).is_bound;
            if !is_fit || !instruction.inputs.iter().all(|input| is_invariant(input.name)) {
                return false;
            }
            // It takes the place of a hoisted value that only it reads.
            let takes_over = instruction.inputs.iter().any(|it| {
                homes[it.name.index()] == preheader && readers[&it.name] == 1 && !body.home(it.name).is_bound
            });
            let goes = room > 0 || takes_over && (room == 0 || !body.slots.is_empty());
            if goes {
                (homes[result.name.index()], room) = (preheader, room - i32::from(!takes_over));
            }
            goes
        }) {
            instruction.serial = 0;
            hoisted.push(instruction);
        }
        body[block].instructions = instructions;
    }
    let (end, last) = (body[preheader].end(), body[preheader].instructions.last());
    // A hardware loop's start may let a guard go if it stays last.
    let reads_start = |start: &Instruction| {
        hoisted.iter().flat_map(|it| &it.inputs).any(|it| start.results.iter().any(|own| own.name == it.name))
    };
    let starts = last.is_some_and(|it| {
        it.op().is_some_and(|op| op.role() == Role::LoopStart { tail_bits: None })
            && !reads_start(it)
            && !it.ends_block()
    });
    let end = end - usize::from(starts);
    body[preheader].instructions.splice(end..end, hoisted);
    room
}
