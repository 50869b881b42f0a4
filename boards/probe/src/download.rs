//! Writing firmware to flash or RAM.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use lathe_boards::{Board, Family, Image};
use probe_rs::{
    Session,
    config::MemoryRegion,
    flashing::{DownloadOptions, FlashProgress, ProgressEvent},
};

use crate::{HALT_LIMIT, semihosting::register_value};

/// Writes and verifies the image, and halts the core before its first instruction.
pub fn load(session: &mut Session, board: &Board, image: &Image) -> Result<()> {
    image.check_suits(board)?;
    let chip = session.target().name.clone();
    let mut loader = session.target().flash_loader();
    for segment in &image.segments {
        let added = loader.add_data(segment.address, &segment.bytes);
        added.with_context(|| format!("the firmware does not fit the {chip}; link it for this board"))?;
    }
    let start = image.segments[0].address;
    let holds_start = |region: &MemoryRegion| matches!(region, MemoryRegion::Ram(ram) if ram.range.contains(&start));
    let is_in_ram = session.target().memory_map.iter().any(holds_start);

    let reset = |session: &mut Session| -> Result<()> {
        let mut core = session.core(0)?;
        core.reset_and_halt(HALT_LIMIT).context("the core does not halt after a reset")?;
        Ok(core.clear_all_hw_breakpoints()?)
    };
    reset(session)?;
    let bar = ProgressBar::no_length();
    bar.set_style(ProgressStyle::with_template("{msg:8} {wide_bar} {bytes}/{total_bytes}")?);
    let mut options = DownloadOptions::default();
    (options.verify, options.progress) = (true, progress(&bar));
    let written = loader.commit(session, options);
    bar.finish_and_clear();
    written.with_context(|| format!("cannot write the firmware; check that the chip is a {chip} and is not locked"))?;

    // A reset would start what the chip boots from, and may clear RAM.
    match (is_in_ram, board.family()) {
        (false, _) => reset(session),
        (true, Family::Arm) => Ok(session.prepare_running_on_ram(start, 0)?),
        (true, _) => {
            let mut core = session.core(0)?;
            Ok(core.write_core_reg(core.program_counter().id(), register_value(&core, image.entry()))?)
        }
    }
}

/// One bar for erasing, writing and verifying together.
fn progress(bar: &ProgressBar) -> FlashProgress<'_> {
    FlashProgress::new(|event| match event {
        ProgressEvent::AddProgressBar { total, .. } => bar.set_length(bar.length().unwrap_or(0) + total.unwrap_or(0)),
        ProgressEvent::Started(operation) => bar.set_message(format!("{operation:?}")),
        ProgressEvent::Progress { size, .. } => bar.inc(size),
        _ => {}
    })
}
