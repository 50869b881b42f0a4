//! Drops the steps whose results nothing reads, empties the blocks on hot edges, and shares the slots out.

use alloc::{vec, vec::Vec};

use lathe_isa::{Register, Units};

use super::{Allocation, Step, problem::Problem, variables::is_remakeable};
use crate::{
    function::BlockId,
    ir::{
        Name,
        live::{Event, Live},
    },
};

/// Fails with the variables that find no slot.
pub fn finish(problem: &Problem, mut steps: Vec<Vec<Step>>) -> Result<Allocation, Vec<Name>> {
    let live = drop_idle(problem, &mut steps);
    hoist_over_branches(problem, &mut steps, &live);
    assign_slots(problem, &mut steps)?;
    Ok(Allocation { steps })
}

/// The registers that a step reads, and those that it writes.
pub fn touches(problem: &Problem, step: &Step) -> (Units, Units) {
    let all = |registers: &[Register]| registers.iter().copied().collect::<Units>();
    match *step {
        Step::Run(at, ref registers) => {
            let (inputs, results) = registers.split_at(problem.instruction(at).inputs.len());
            (all(inputs), all(results) | problem.instruction(at).clobbers)
        }
        Step::Skip(_) => (Units::NONE, Units::NONE),
        Step::Move { to, from } => (from.units(), to.units()),
        Step::Swap(one, other) => (all(&[one, other]), all(&[one, other])),
        Step::Load { to, .. } | Step::Remake { to, .. } => (Units::NONE, to.units()),
        Step::Store { from, .. } => (from.units(), Units::NONE),
    }
}

/// Gives the registers that are live on entry to each block.
fn drop_idle(problem: &Problem, steps: &mut [Vec<Step>]) -> Vec<Units> {
    let is_optional = |step: &Step| match *step {
        Step::Run(at, _) => {
            let instruction = problem.instruction(at);
            is_remakeable(instruction) && problem.variables.of[instruction.results[0].name.index()].is_some()
        }
        Step::Skip(_) | Step::Store { .. } => false,
        _ => true,
    };
    // What is live before a step, unless it is idle.
    let before = |step: &Step, live: Units| {
        let (reads, writes) = touches(problem, step);
        (writes.meets(live) || !is_optional(step)).then_some((live - writes) | reads)
    };
    let mut entering = vec![Units::NONE; steps.len()];
    let leaving = |entering: &[Units], id: BlockId| {
        problem.body.outline[id].successors().map(|next| entering[next.index()]).collect()
    };
    problem.cfg.solve_backward(|id| {
        let live =
            steps[id.index()].iter().rfold(leaving(&entering, id), |live, step| before(step, live).unwrap_or(live));
        core::mem::replace(&mut entering[id.index()], live) != live
    });
    for &id in &problem.cfg.order {
        let (mut live, mut kept) = (leaving(&entering, id), Vec::with_capacity(steps[id.index()].len()));
        for step in steps[id.index()].drain(..).rev() {
            match (before(&step, live), &step) {
                (Some(earlier), _) => (live, _) = (earlier, kept.push(step)),
                (None, &Step::Run(at, _)) => kept.push(Step::Skip(at)),
                (None, _) => {}
            }
        }
        steps[id.index()].extend(kept.into_iter().rev());
    }
    entering
}

/// Moves on an edge need a block, and so a jump, unless they can be made before the branch.
fn hoist_over_branches(problem: &Problem, steps: &mut [Vec<Step>], live: &[Units]) {
    let body = problem.body;
    for &from in &problem.cfg.order {
        let (Some(landing), Some(other)) = (body.outline[from].taken, body.outline[from].next) else { continue };
        let code: Vec<&Step> = steps[landing.index()].iter().filter(|step| !matches!(step, Step::Skip(_))).collect();
        let (count, Some(branch)) = (code.len() as f32, steps[from.index()].last()) else { continue };
        let (reads, writes) = touches(problem, branch);
        let is_harmless = |step: &&Step| {
            let touched = touches(problem, step);
            matches!(step, Step::Move { .. } | Step::Load { .. } | Step::Remake { .. })
                && !touched.1.meets(live[other.index()] | reads | writes | body.frame(body[other].frame).unsaved)
                && !touched.0.meets(writes)
        };
        let is_landing = landing != other
            && landing != BlockId::TABLE
            && body.outline[landing].label.is_none()
            && problem.cfg.sole_predecessor(landing).is_some();
        let is_alike = body[landing].frame == body[from].frame_at(body[from].end());
        if is_landing
            && is_alike
            && code.iter().all(is_harmless)
            && count * body[from].frequency < (count + 1.0) * body[landing].frequency
        {
            let moved: Vec<Step> =
                steps[landing.index()].extract_if(.., |step| !matches!(step, Step::Skip(_))).collect();
            let end = steps[from.index()].len() - 1;
            steps[from.index()].splice(end..end, moved);
        }
    }
}

/// Gives variables that are never in memory together the same slot.
fn assign_slots(problem: &Problem, steps: &mut [Vec<Step>]) -> Result<(), Vec<Name>> {
    let (body, count) = (problem.body, problem.body.homes.len());
    let (mut events, mut written) = (Vec::new(), vec![BlockId::ROOT; count]);
    for &id in &problem.cfg.order {
        for step in &steps[id.index()] {
            match *step {
                Step::Load { slot, .. } if written[slot as usize] != id => events.push((Name(slot), Event::Reads, id)),
                Step::Store { slot, .. } => {
                    (written[slot as usize], _) = (id, events.push((Name(slot), Event::Writes, id)))
                }
                _ => {}
            }
        }
    }
    if events.is_empty() {
        return Ok(());
    }
    let live = Live::from_events(problem.cfg, steps.len(), events);
    let (mut rivals, mut uses) = (vec![Vec::<u32>::new(); count], vec![0; count]);
    for &id in &problem.cfg.order {
        let mut held: Vec<u32> = live.leaving(id).iter().map(|name| name.0).collect();
        let mut is_needed = |step: &Step| match *step {
            Step::Load { slot, .. } => {
                held.extend((!held.contains(&slot)).then_some(slot));
                uses[slot as usize] += 1;
                true
            }
            Step::Store { slot, .. } => {
                let Some(index) = held.iter().position(|&it| it == slot) else { return false };
                held.swap_remove(index);
                held.iter().for_each(|&other| rivals[other as usize].push(slot));
                rivals[slot as usize].extend(&held);
                true
            }
            _ => true,
        };
        let steps = &mut steps[id.index()];
        steps.reverse();
        steps.retain(&mut is_needed);
        steps.reverse();
    }
    let mut order: Vec<usize> = (0..count).filter(|&variable| uses[variable] > 0).collect();
    order
        .sort_by_key(|&variable| core::cmp::Reverse((problem.variables.was_spilled[variable], rivals[variable].len())));
    let (mut slots, mut numbers, mut homeless) = (Vec::new(), vec![None; count], Vec::new());
    for variable in order {
        let (class, mut is_taken) = (body.homes[variable].class, vec![false; slots.len()]);
        rivals[variable]
            .iter()
            .filter_map(|&rival| numbers[rival as usize])
            .for_each(|slot: usize| is_taken[slot] = true);
        let slot = (0..slots.len()).find(|&slot| !is_taken[slot] && slots[slot] == class).unwrap_or(slots.len());
        if slot == slots.len()
            && slots.iter().filter(|&&it| it == class).count() == problem.bank(Name(variable as u32)).slots
        {
            homeless.push(Name(variable as u32));
            continue;
        }
        slots.extend((slot == slots.len()).then_some(class));
        numbers[variable] = Some(slot);
    }
    if !homeless.is_empty() {
        return Err(homeless);
    }
    for step in steps.iter_mut().flatten() {
        if let Step::Load { slot, .. } | Step::Store { slot, .. } = step {
            *slot = numbers[*slot as usize].ok_or(Vec::new())? as u32;
        }
    }
    Ok(())
}
