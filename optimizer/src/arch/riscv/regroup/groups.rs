//! Finds each vector of a strip-mined loop a larger group, among the registers that nothing needs.

use alloc::{vec, vec::Vec};

use lathe_isa::{Access, Unit, Units, riscv::unit::V0};

use super::strip::{Origin, Strip, Work};

/// The first register of each vector.
pub fn allocate(strip: &Strip, doublings: i8, mut free: Units) -> Option<Vec<Unit>> {
    let mut firsts = vec![V0; strip.vectors.len()];
    let size = |number: usize| Some(strip.registers(strip.vectors[number].width, doublings)).filter(|&size| size <= 8);
    let take = |free: &mut Units, number: usize| {
        let (size, vector) = (size(number)?, &strip.vectors[number]);
        if (vector.first, vector.width) == (V0, 0) {
            return Some(V0);
        }
        let mut groups = (0..32).step_by(size.into()).rev().map(|first| Unit(V0.0 + first));
        groups
            .find(|&first| (Units::run(first, size) - *free).is_empty())
            .inspect(|&first| *free -= Units::run(first, size))
    };
    free -= V0;
    let is_temporary = |number: usize| matches!(strip.vectors[number].origin, Origin::Trip);
    for number in (0..firsts.len()).filter(|&number| !is_temporary(number)) {
        firsts[number] = take(&mut free, number)?;
    }
    let mut is_placed: Vec<bool> = (0..firsts.len()).map(|number| !is_temporary(number)).collect();
    for (line, (_, work)) in strip.lines.iter().enumerate() {
        let Work::Each(operands) = work else { continue };
        let (result, made) = operands[0];
        let ends = |number: usize| is_temporary(number) && strip.vectors[number].last_use == line;
        let release = |free: &mut Units, firsts: &[Unit], number: usize| {
            *free |= Units::run(firsts[number], size(number).unwrap_or(0)) - V0;
        };
        if result.access != Access::Read && !core::mem::replace(&mut is_placed[made], true) {
            // Only a source of its own width may share a result's registers.
            let mut spare = free;
            let alike = operands[1..].iter().filter(|it| ends(it.1) && it.0.width == result.width);
            alike.for_each(|it| release(&mut spare, &firsts, it.1));
            firsts[made] = take(&mut spare, made)?;
        }
        operands.iter().filter(|it| ends(it.1)).for_each(|it| release(&mut free, &firsts, it.1));
        if result.access != Access::Read && !ends(made) {
            free -= Units::run(firsts[made], size(made)?);
        }
    }
    Some(firsts)
}
