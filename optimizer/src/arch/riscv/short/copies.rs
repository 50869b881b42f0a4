//! Removes the copies that a trip's names do not need, since each costs a register.

use super::trip::{Form, Output, Place, Trip};
use crate::machine::op::Op;

impl Trip {
    /// `body` is the loop as it stands.
    pub fn remove_copies(&mut self, body: &[Op], outputs: &mut [Output]) {
        for index in (0..self.lines.len()).rev() {
            let line = &self.lines[index];
            let (Form::Copy, Some(to @ Place::Name(_)), from) = (line.form, line.to, line.from[0]) else { continue };
            let is_input = |place| self.inputs.iter().any(|input| input.place == place);
            let last_read = |place| self.lines.iter().rposition(|line| line.from.contains(&place)).unwrap_or(0);
            let (old, new) = match from {
                // A scalar is read in its own register while that lasts.
                Place::Register(unit) if !is_input(to) && !outputs.iter().any(|it| it.lanes.contains(&to)) => {
                    let between = &body[line.at.index as usize..self.lines[last_read(to)].at.index as usize];
                    if between.iter().any(|op| op.writes().contains(unit)) {
                        continue;
                    }
                    (to, from)
                }
                // The next trip's value is made in place of this one's, if that is no longer needed.
                Place::Name(_) if is_input(to) && !is_input(from) => {
                    if self.lines.iter().position(|line| line.to == Some(from)) < Some(last_read(to)) {
                        continue;
                    }
                    (from, to)
                }
                _ => continue,
            };
            self.lines.remove(index);
            let in_lines = self.lines.iter_mut().flat_map(|line| line.from.iter_mut().chain(&mut line.to));
            let in_outputs = outputs.iter_mut().flat_map(|output| &mut output.lanes);
            in_lines.chain(in_outputs).filter(|place| **place == old).for_each(|place| *place = new);
        }
    }
}
