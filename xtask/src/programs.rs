//! Measures whole libraries on the Cortex-M55: GCC's `-O2` with and without Lathe, beside both compilers at `-O3`.

#[path = "../../firmware/programs/libraries.rs"]
mod libraries;

use std::{fs, path::Path, process::Command, slice};

use anyhow::{Context, Result, ensure};
use lathe_boards::Board;
use lathe_driver::Target;
use object::{Object, ObjectSection, SectionKind};

use self::libraries::{Library, MLKEM, OPUS, ZLIB};
use crate::{emulation, example, setup, shell};

const LIBRARIES: [(&str, Library); 3] = [("Opus", OPUS), ("zlib", ZLIB), ("ML-KEM", MLKEM)];
const CLANG: &str =
    "clang-22 --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -fshort-enums -isystem /usr/include/newlib";
const LINKING: &str = "--specs=rdimon.specs -Wl,--section-start=.vectors=0,-Ttext-segment=0x60000000,-z,noexecstack";
const EMULATOR: &str = "timeout 100 qemu-system-arm -M mps3-an547 -nic none -display none -semihosting -kernel";
const UNITS: [&str; 3] = ["Instructions", "Modelled cycles", "Bytes of the library's code"];

pub fn run() -> Result<()> {
    let gcc = example::gcc(Target::CortexM55);
    emulation::require(slice::from_ref(&Board::find("an547")?))?;
    setup::require(&[gcc, CLANG])?;
    let builds = [
        ("gcc -O2", format!("{gcc} -O2")),
        ("with Lathe", format!("{gcc} -O2 '{}' -Wa,-O2", shell::shims()?)),
        ("gcc -O3", format!("{gcc} -O3")),
        ("clang -O3", format!("{CLANG} -O3")),
    ];
    let (folder, lathe) = (shell::built("programs"), shell::lathe()?);
    fetch(&folder)?;
    let mut rows = Vec::new();
    for (name, library) in &LIBRARIES {
        let measure = |(build, compiler): &(&str, String)| {
            eprintln!("Building and running {name}, {build}");
            measure(&folder, &lathe, library, compiler).with_context(|| format!("{name}, {build}"))
        };
        let (hashes, figures): (Vec<String>, Vec<[f64; 3]>) = builds.iter().map(measure).collect::<Result<_>>()?;
        ensure!(hashes.iter().all(|hash| *hash == hashes[0]), "the builds of {name} give other results: {hashes:?}");
        rows.push(figures);
    }
    for (index, unit) in UNITS.into_iter().enumerate() {
        let print = |name: &str, ratio: &dyn Fn(usize) -> f64| {
            println!("{name:28}{}", (0..builds.len()).map(|build| format!("{:12.2}", ratio(build))).collect::<String>())
        };
        println!("\n{unit:28}{}", builds.iter().map(|build| format!("{:>12}", build.0)).collect::<String>());
        let ratio = |row: &[[f64; 3]], build: usize| row[build][index] / row[0][index];
        LIBRARIES.iter().zip(&rows).for_each(|((name, _), row)| print(name, &|build| ratio(row, build)));
        let product = |build: usize| rows.iter().map(|row| ratio(row, build)).product::<f64>();
        print("Geometric mean", &|build| product(build).powf(1.0 / rows.len() as f64));
    }
    Ok(())
}

/// Puts each library's package in `vendor`.
fn fetch(folder: &Path) -> Result<()> {
    let needs = LIBRARIES.map(|(_, Library { package: (name, version), .. })| format!("{name} = '={version}'\n"));
    let package = "[workspace]\n[package]\nname = 'sources'\nedition = '2024'\n[lib]\npath = 'none.rs'\n[dependencies]";
    fs::create_dir_all(folder)?;
    fs::write(folder.join("Cargo.toml"), format!("{package}\n{}", needs.concat()))?;
    shell::run(shell::command("cargo vendor --quiet --respect-source-config").current_dir(folder))
}

/// What a build prints, and its figure in each of [`UNITS`]. All builds share GCC's driver and C library.
fn measure(folder: &Path, lathe: &Path, library: &Library, compiler: &str) -> Result<(String, [f64; 3])> {
    let (work, gcc) = (tempfile::tempdir()?, example::gcc(Target::CortexM55));
    let script = |text: &str| {
        let package = folder.join("vendor").join(library.package.0);
        let mut command = Command::new("sh");
        command.args(["-ec", text]).current_dir(work.path());
        shell::output(command.env("P", package).env("ROOT", shell::root()).env("LATHE", lathe))
    };
    let Library { sources, flags, .. } = library;
    script(&format!("{compiler} -w {flags} -c {sources}"))?;
    let driver = "\"$ROOT/firmware/programs/main.c\" \"$ROOT/cli/tests/link/sources/an547.s\"";
    script(&format!("{gcc} -O2 -w {flags} {driver} *.o {LINKING} -lm -o program"))?;
    let printed = script(&format!("{EMULATOR} program 2>&1 | grep hash"))?;
    script("\"$LATHE\" profile --board an547 program -o profile.json > console 2>&1 || { cat console >&2; exit 1; }")?;
    let profile: serde_json::Value = serde_json::from_slice(&fs::read(work.path().join("profile.json"))?)?;
    let total = |unit: &str| profile[unit].as_f64().with_context(|| format!("the profile has no {unit}"));
    let mut bytes = 0;
    for name in script("ls *.o")?.lines() {
        let contents = fs::read(work.path().join(name))?;
        let object = object::File::parse(&*contents)?;
        bytes += object.sections().filter(|it| it.kind() == SectionKind::Text).map(|it| it.size()).sum::<u64>();
    }
    Ok((printed, [total("instructions")?, total("modelled_cycles")?, bytes as f64]))
}
