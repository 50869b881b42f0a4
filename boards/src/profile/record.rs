//! Runs firmware, and records where its time goes.

use std::{collections::HashMap, env, fs, process::Command, time::Duration};

use anyhow::{Context, Result, ensure};

use crate::{Emulation, Emulator, Ending, Image, Output, run};

const OLDER_PLUGIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/older"));
const NEWER_PLUGIN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/newer"));
/// The first release of QEMU with the newer interface.
const NEWER_QEMU: u32 = 9;
/// Room for code that is not in the image, such as a boot ROM's.
const SPARE_SLOTS: usize = 1 << 16;

/// What a run showed.
pub struct Recording {
    /// Whether it holds samples of the program counter, and not exact counts.
    pub is_sampled: bool,
    /// How often each instruction ran, or was seen.
    pub counts: HashMap<u64, u64>,
    /// How often control went from the first address back to the second.
    pub backward: HashMap<(u64, u64), u64>,
    /// How the run ended.
    pub ending: Ending,
}

impl Recording {
    /// Counts every instruction under QEMU.
    pub fn count(
        Emulation { board, qemu, variant }: &Emulation,
        image: &Image,
        limit: Duration,
        output: &mut dyn FnMut(Output),
    ) -> Result<Self> {
        let program = &qemu.command[0];
        let plugin = if major_version(program).is_some_and(|it| it < NEWER_QEMU) { OLDER_PLUGIN } else { NEWER_PLUGIN };
        ensure!(!plugin.is_empty(), "this build of Lathe has no plugin for QEMU; profile through a probe");
        let folder = tempfile::tempdir().context("cannot make a temporary directory")?;
        let [library, counts] =
            [&format!("count{}", env::consts::DLL_SUFFIX), "counts"].map(|it| folder.path().join(it));
        fs::write(&library, plugin)?;
        let [library, out] = [&library, &counts].map(|path| path.display().to_string().replace(',', ",,"));
        let mut variant = variant.clone();
        variant
            .arguments
            .extend(["-plugin".into(), format!("{library},out={out},slots={}", image.size() / 2 + SPARE_SLOTS)]);

        let mut emulator = Emulator::start(board, &variant, Some(image))?;
        let ending = run(&mut emulator, image, limit, output)?;
        emulator.quit();
        let bytes = fs::read(&counts).with_context(|| format!("{program} left no counts"))?;
        let words: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let mut recording = Self { is_sampled: false, counts: HashMap::new(), backward: HashMap::new(), ending };
        for &[from, to, count] in words.as_chunks().0 {
            *match from {
                u64::MAX => recording.counts.entry(to).or_default(),
                _ => recording.backward.entry((from, to)).or_default(),
            } += count;
        }
        Ok(recording)
    }
}

fn major_version(program: &str) -> Option<u32> {
    let said = String::from_utf8(Command::new(program).arg("--version").output().ok()?.stdout).ok()?;
    said.split_once("version ")?.1.split('.').next()?.parse().ok()
}
