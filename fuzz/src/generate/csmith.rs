//! A program from Csmith, as a function that returns the checksum of its variables.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{
    case::{Buffer, Case},
    dice::Dice,
};

/// Stands in for `csmith.h`, which needs a C library. The checksum is a weighted sum, whose loops can be vectorized.
pub const PRELUDE: &str = "#include <limits.h>
#include <float.h>
#include <stdint.h>
#define STATIC static
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define fabs __builtin_fabs
#define fabsf __builtin_fabsf
#include \"/usr/include/csmith/safe_math.h\"
static uint32_t checksum;
#define transparent_crc(value, name, is_printed) \\
  (sum += ((uint32_t)(value) + (sizeof((value) + 0) > 4 ? (uint32_t)((uint64_t)(value) >> 32) : 0)) * (2 * __LINE__ + 1))
#define printf(...) 0
#define crc32_gentab() 0
#define platform_main_begin() uint32_t sum = 0
#define platform_main_end(...) checksum = sum
";

pub fn generate(dice: &Dice) -> Result<Case> {
    // Csmith leaves a file where it runs.
    let folder = tempfile::tempdir()?;
    let flags = [
        "--no-argc --concise --max-funcs 3 --max-block-depth 4",
        dice.pick(&["--max-array-dim 1 --max-array-len-per-dim 70", "--max-array-dim 2 --max-array-len-per-dim 24"]),
        dice.maybe(50, "--no-force-non-uniform-arrays"),
        dice.maybe(50, "--no-volatiles"),
        dice.maybe(50, "--no-longlong --no-math64"),
    ]
    .join(" ");
    let seed = dice.roll(0..=i32::MAX.into()).to_string();
    let output =
        Command::new("csmith").args(flags.split_whitespace()).args(["--seed", &seed]).current_dir(&folder).output();
    let output = output.context("cannot start csmith")?;
    ensure!(output.status.success(), "csmith failed for seed {seed}");
    let name = Case::name(0);
    let program = String::from_utf8(output.stdout)?
        .replace("#include \"csmith.h\"", "")
        .replace("func_", &format!("{name}func_"))
        .replace(&format!("_{name}func_"), "_func_")
        .replace("int main", &format!("int {name}main"));
    // The program changes its variables, so it runs once. If that was cut short, every call faults.
    let entry = format!(
        "uint32_t {name}(void) {{
  static volatile int started, finished;
  if (!started) started = 1, {name}main(), finished = 1;
  if (!finished) __builtin_trap();
  return checksum;\n}}\n"
    );
    Ok(Case::new(0, program + &entry, [Buffer::of_integers(1, 0, 0); 3]))
}
