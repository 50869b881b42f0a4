//! Running firmware under QEMU.

use std::time::Duration;

use anyhow::Result;
use lathe_boards::{Board, Emulator, Ending, Image, Output, Variant};

use crate::setup;

const TIME_LIMIT: Duration = Duration::from_secs(180);

/// Installs the boards' emulators.
pub fn require(boards: &[Board]) -> Result<()> {
    setup::require(&boards.iter().filter_map(|board| Some(&*board.qemu.as_ref()?.command[0])).collect::<Vec<_>>())
}

/// How the firmware ended, and what it printed.
pub fn run(board: &Board, variant: &Variant, image: &Image) -> Result<(Ending, String)> {
    let mut console = Vec::new();
    let mut emulator = Emulator::start(board, variant, Some(image))?;
    let ending = lathe_boards::run(&mut emulator, image, TIME_LIMIT, &mut |output| {
        if let Output::Console(bytes) = output {
            console.extend(bytes);
        }
    })?;
    Ok((ending, String::from_utf8_lossy(&console).into()))
}
