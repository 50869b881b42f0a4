//! Flashing and running firmware through a debug probe.
//!
//! This crate is an internal of the `lathe` program, and may change in any release.

mod choose;
mod download;
mod rtt;
mod running;
mod sampler;
mod semihosting;

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use lathe_boards::{Board, Counter, Family, Image, Machine, Output, Platform, profile::Recording};
use probe_rs::{Permissions, Session, Target, config::Registry, probe::Probe};

pub use choose::choose;
use running::Running;

/// The longest that a core may take to halt.
const HALT_LIMIT: Duration = Duration::from_secs(2);

/// A chip that a probe is attached to.
pub struct Chip {
    session: Session,
    board: Board,
    counter: Counter,
}

impl Chip {
    /// Attaches to the board through the probe that `selector` names, or the only one.
    pub fn connect(board: &Board, selector: Option<&str>) -> Result<Self> {
        let registry = Registry::from_builtin_families();
        // A mistake in the board file is reported also when no probe is there.
        target(board, &registry)?;
        Self::attach(board, choose::open(selector)?, &registry)
    }

    /// Attaches to the board through an open probe.
    pub fn attach(board: &Board, probe: Probe, registry: &Registry) -> Result<Self> {
        let (target, counter) = target(board, registry)?;
        let name = target.name.clone();
        let session = probe.attach_with_registry(target, Permissions::default(), registry).with_context(|| {
            format!("no {name} answers the probe; check the board's power and wiring, and that --board names it")
        })?;
        Ok(Self { session, board: board.clone(), counter })
    }

    /// Writes and verifies the firmware, and leaves it running.
    pub fn flash(&mut self, image: &Image) -> Result<()> {
        download::load(&mut self.session, &self.board, image)?;
        Ok(self.session.core(0)?.run()?)
    }

    /// Writes the firmware, and samples its program counter until it ends or `limit` has passed.
    pub fn sample(&mut self, image: &Image, limit: Duration, output: &mut dyn FnMut(Output)) -> Result<Recording> {
        download::load(&mut self.session, &self.board, image)?;
        let mut running = Running::new(self.session.core(0)?, image)?;
        running.start_sampling()?;
        let ending = lathe_boards::run(&mut running, image, limit, output)?;
        Ok(Recording { is_sampled: true, counts: running.samples(), backward: HashMap::new(), ending })
    }
}

impl Platform for Chip {
    fn name(&self) -> String {
        format!("{} through a probe", self.board.name)
    }

    fn counter(&self) -> Counter {
        self.counter
    }

    fn ticks_per_instruction(&self) -> Option<f64> {
        (self.counter == Counter::Minstret).then_some(1.0)
    }

    fn load(&mut self, image: &Image) -> Result<Box<dyn Machine + '_>> {
        download::load(&mut self.session, &self.board, image)?;
        Ok(Box::new(Running::new(self.session.core(0)?, image)?))
    }
}

fn target(board: &Board, registry: &Registry) -> Result<(Target, Counter)> {
    const INSTEAD: &str = "`lathe flash -o FILE` writes .bin, .hex or .srec for another programmer";
    let probe = match &board.probe {
        Some(probe) => probe,
        None if board.family() == Family::Power => bail!("probe-rs does not support POWER; {INSTEAD}"),
        None => bail!("board {} has no [probe] table that names its chip; {INSTEAD}", board.name),
    };
    let target = registry.get_target_by_name(&probe.chip).map_err(|error| {
        let start: String = probe.chip.chars().take(6).collect();
        let alike: Vec<String> = registry.search_chips(&start).into_iter().take(8).collect();
        let alike = if alike.is_empty() { String::new() } else { format!(" Some that it knows: {}", alike.join(", ")) };
        anyhow!("board {}: `chip` must be one that probe-rs knows. {error}{alike}", board.name)
    })?;
    Ok((target, probe.counter))
}
