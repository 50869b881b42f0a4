//! What a program costs.

use std::{
    fmt,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Usage {
    /// Of the CPU, which depend less than the clock's on what else the machine does.
    pub seconds: f64,
    pub megabytes: f64,
}

impl Usage {
    fn of(command: &mut Command) -> Result<Self> {
        let ended = command.stdout(Stdio::null()).spawn().and_then(|child| child.wait4());
        let ended = ended.with_context(|| format!("cannot run {command:?}"))?;
        ensure!(ended.status.success(), "{command:?} failed: {}", ended.status);
        let seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        Ok(Self { seconds, megabytes: ended.rusage.maxrss as f64 / 1e6 })
    }

    /// The least that each command takes. They run in turn, so that they meet the same load.
    pub fn least<const COUNT: usize>(runs: u32, mut commands: [Command; COUNT]) -> Result<[Self; COUNT]> {
        let mut least = [Self { seconds: f64::MAX, megabytes: f64::MAX }; COUNT];
        for _ in 0..runs {
            for (least, command) in least.iter_mut().zip(&mut commands) {
                let Self { seconds, megabytes } = Self::of(command)?;
                *least = Self { seconds: seconds.min(least.seconds), megabytes: megabytes.min(least.megabytes) };
            }
        }
        Ok(least)
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:7.3} s {:4.0} MB", self.seconds, self.megabytes)
    }
}
