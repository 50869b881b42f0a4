//! Finds the natural loops among a function's instructions.

use lathe_isa::{Flow, Guard};

use super::code::Instruction;

/// Indices of instructions.
pub struct Loop {
    pub header: usize,
    /// Those that go back to the header.
    pub latches: Vec<usize>,
    /// Those that are in no inner loop.
    pub own: Vec<usize>,
}

/// The instruction that a branch goes to, if that is in the function.
pub fn target(instructions: &[Instruction], index: usize) -> Option<usize> {
    let (decoded, effects) = instructions[index].decoded?;
    let label = decoded.label.filter(|_| matches!(effects.flow, Flow::Jump | Flow::Branch))?;
    instructions.binary_search_by_key(&label, |instruction| instruction.address).ok()
}

fn successors(instructions: &[Instruction], index: usize) -> impl Iterator<Item = usize> {
    let leaves = instructions[index].decoded.is_some_and(|(decoded, effects)| {
        let flow = effects.flow;
        decoded.instruction.guard() == Guard::Always
            && matches!(flow, Flow::Jump | Flow::Return | Flow::Indirect | Flow::Table)
    });
    Some(index + 1).filter(|&next| !leaves && next < instructions.len()).into_iter().chain(target(instructions, index))
}

/// The loops, by the address of their headers. Code that no edge reaches, as after a jump table, is an entry too.
pub fn find(instructions: &[Instruction]) -> Vec<Loop> {
    let count = instructions.len();
    let mut predecessors = vec![Vec::new(); count];
    (0..count).for_each(|from| successors(instructions, from).for_each(|to| predecessors[to].push(from)));
    // A depth-first walk numbers each instruction on the way in and on the way out.
    let (mut spans, mut order) = (vec![None::<(usize, usize)>; count], Vec::new());
    for root in 0..count {
        let mut stack = vec![(root, false)];
        while let Some((index, is_done)) = stack.pop() {
            match &mut spans[index] {
                Some(span) if is_done => span.1 = order.len(),
                Some(_) => {}
                span @ None => {
                    *span = Some((order.len(), usize::MAX));
                    order.push(index);
                    stack.push((index, true));
                    stack.extend(successors(instructions, index).map(|next| (next, false)));
                }
            }
        }
    }
    let is_under =
        |header: usize, index: usize| spans[header].zip(spans[index]).is_some_and(|(h, i)| (h.0..h.1).contains(&i.0));
    // From the innermost outward, a loop that has been found stands in for all its instructions.
    let (mut standing_in, mut loops) = ((0..count).collect::<Vec<_>>(), Vec::new());
    let mut is_header = vec![false; count];
    for &header in order.iter().rev() {
        let latches: Vec<usize> = predecessors[header].iter().copied().filter(|&from| is_under(header, from)).collect();
        let (mut work, mut own) = (latches.clone(), vec![header]);
        while let Some(mut index) = work.pop() {
            while standing_in[index] != index {
                standing_in[index] = standing_in[standing_in[index]];
                index = standing_in[index];
            }
            if index != header && is_under(header, index) {
                standing_in[index] = header;
                own.extend((!is_header[index]).then_some(index));
                work.extend(&predecessors[index]);
            }
        }
        if !latches.is_empty() {
            is_header[header] = true;
            loops.push(Loop { header, latches, own });
        }
    }
    loops.sort_by_key(|found| found.header);
    loops
}
