//! The library functions that a run carries out itself, since a rewrite may do their work in place.

use alloc::vec::Vec;

use lathe_facts::Memory;
use lathe_isa::{Unit, Units};

use super::{End, Run, bus::Accessor};
use crate::{code::Code, interpreter::Bus};

/// A run ends at a longer transfer.
const MOST_BYTES: u64 = 1 << 13;

#[derive(Clone, Copy)]
pub enum Builtin {
    Copy { may_overlap: bool },
    Fill,
    CountZeros { is_leading: bool },
}

impl Run<'_> {
    /// What is at an address that the file does not define, if the compiler has vouched for its name.
    pub(super) fn builtin_at(&self, code: &Code, target: u64) -> Option<Builtin> {
        let name = code.image.externals.get(&target)?;
        self.setting.original.builtins.contains(name.as_bytes()).then_some(())?;
        Some(match (&name[..], self.port.platform.word_bytes()) {
            ("memcpy", _) => Builtin::Copy { may_overlap: false },
            ("memmove", _) => Builtin::Copy { may_overlap: true },
            ("memset", _) => Builtin::Fill,
            ("__clzsi2", 4) | ("__clzdi2", 8) => Builtin::CountZeros { is_leading: true },
            ("__ctzsi2", 4) | ("__ctzdi2", 8) => Builtin::CountZeros { is_leading: false },
            _ => return None,
        })
    }

    /// Does the work of the call at `index`, and leaves every other register that a callee may change undefined.
    pub(super) fn carry_out(&mut self, builtin: Builtin, index: usize) -> Result<(), End> {
        let platform = self.port.platform;
        let returned = platform.integer_results().iter().next().ok_or(End::NoMeaning(index))?;
        let units = [0, 1, 2].map(|number| Unit(returned.0 + number));
        let bits = 8 * u32::from(platform.word_bytes());
        let [first, second, count] = units.map(|unit| self.core.registers.get(unit) << (64 - bits) >> (64 - bits));
        let result = match builtin {
            Builtin::CountZeros { is_leading: true } => u64::from(first.leading_zeros() - (64 - bits)),
            Builtin::CountZeros { .. } if first == 0 => u64::MAX,
            Builtin::CountZeros { .. } => first.trailing_zeros().into(),
            Builtin::Copy { .. } | Builtin::Fill => {
                self.transfer_bytes(builtin, index, units, [first, second, count])?;
                first
            }
        };
        let lost = platform.clobbered() - units[0];
        let seed = self.setting.state.data_seed ^ u64::from(self.core.hardware.undefined) << 32;
        platform.scramble(&mut self.core.registers, lost - self.setting.idle, seed);
        self.core.registers.set(units[0], result);
        let is_count = matches!(builtin, Builtin::CountZeros { .. });
        self.port.shadow.iter_mut().for_each(|it| it.commit(if is_count { lost | units[0] } else { lost }, false));
        (self.defined, self.anchors.anchored) = (self.defined - lost, self.anchors.anchored - platform.clobbered());
        Ok(())
    }

    fn transfer_bytes(
        &mut self,
        builtin: Builtin,
        index: usize,
        units: [Unit; 3],
        values: [u64; 3],
    ) -> Result<(), End> {
        let ([to, from, count], is_fill) = (values, matches!(builtin, Builtin::Fill));
        if let Some(shadow) = &mut self.port.shadow {
            let pointers: Units = units[..if is_fill { 1 } else { 2 }].iter().copied().collect();
            shadow.note_reads(index as u32, pointers, |unit| self.core.registers.get(unit));
            shadow.note_count(index as u32, units[2]);
            shadow.commit(Units::NONE, false);
        }
        if count > MOST_BYTES {
            return Err(End::OutOfTime);
        }
        self.core.quarters += 4 * count;
        let overlaps = (1..count).contains(&to.abs_diff(from));
        self.port.is_excluded |= overlaps && matches!(builtin, Builtin::Copy { may_overlap: false });
        self.port.accessor = Accessor { op: index as u32, known: Memory::PLAIN, ..Accessor::default() };
        let byte = |at: u64| if is_fill { u128::from(from as u8) } else { self.port.load(from.wrapping_add(at), 1) };
        for (at, byte) in (0..).zip((0..count).map(byte).collect::<Vec<u128>>()) {
            self.port.store(to.wrapping_add(at), 1, byte);
            self.port.shadow.iter_mut().for_each(|shadow| shadow.overwrite(to.wrapping_add(at), 1));
        }
        self.check_stack(index, 0)
    }
}
