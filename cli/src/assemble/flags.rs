//! The flags of `lathe as` and `lathe opt`: Lathe's own, and those that compiler drivers pass to GNU as.

use std::{env, ffi::OsString, fs, num::NonZeroU32, path::PathBuf, str::FromStr, vec};

use lathe_driver::{Level, Options, PlanFormat, Target, Warnings};

use crate::{failure::Failure, output};

/// Build systems look for the words "GNU assembler", and then compare the last number with binutils' releases.
pub const VERSION: &str = concat!("Lathe ", env!("CARGO_PKG_VERSION"), ", compatible with GNU assembler 2.40\n");

pub const HELP: &str = "\
Without a file, or with -, the source is standard input.

Input and output:
  -o FILE                 Write FILE; - is standard output
  --target T              cortex-m55, rv64gcv, rv32gcv, power9 or ppc32; or give GNU's -mcpu, -march, -a64...

How far to rewrite:
  -O0, -O1, -O2           Assemble only; add hardware loops, tail predication and vsetvli placement; also vectorize
  --fast-math             Let -O2 reorder and fuse float operations
  --ordinary-memory       Say that the code touches no device or shared memory, where the compiler has not said
  --profile FILE          Spend code size only where this JSON from `lathe profile` says that the time goes
  --no-frame-growth       Never make a function use more stack

What to rewrite:
  --only GLOB             Rewrite only these functions
  --skip GLOB             Leave these functions alone
  --disable PASS          Do not run this pass
  --ignore-costs          Keep recompiled functions even where they seem no faster
  --max-rewrites N        Stop after N rewrites

Checks and reports:
  --verify                Fail if a rewrite changes what a function does; --effort N tries N% of the usual states
  --remarks[=text|json]   Say what was done to each loop, or why nothing was
  --no-missed-remarks     Leave out the loops to which nothing was done
  --print-plans[=text|dot]  Show the vectorizer's plans and their costs
  --print-after PASS      Show each recompiled function's IR after this pass

As in GNU as:
  -I DIR                  Search DIR for .include and .incbin
  --defsym NAME=NUMBER    Define a symbol
  -g, --gdwarf-N          Describe the source's lines, in DWARF version N
  --debug-prefix-map A=B  Replace the start of file names in debug information
  --compress-debug-sections  Compress them with zlib
  -L, --keep-locals       Keep .L labels in the symbol table
  --noexecstack           Mark the stack as not executable; --execstack does the opposite
  -W, --no-warn           Show no warnings
  --fatal-warnings        Treat warnings as errors
  --MD FILE               Write a make rule for the files that were read
  --version               Show the version
  @FILE                   Read more arguments from FILE
";

/// GNU flags that change nothing that Lathe does.
const IGNORED: &[&str] = &[
    "--traditional-format",
    "--reduce-memory-overheads",
    "--size-check=error",
    "--elf-stt-common=no",
    "--generate-missing-build-notes=no",
    "-Qy",
    "-Qn",
    "-f",
    "-w",
    "-J",
];

/// Machine flags whose value Clang passes as a separate word.
const MACHINE_FLAGS_WITH_VALUES: &[&str] = &["-march", "-mabi", "-mcpu", "-mfpu", "-K"];

/// How to show what the optimizer did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RemarkFormat {
    Text,
    Json,
}

pub enum Request {
    Help,
    Version,
    Translate(Box<Call>),
}

pub struct Call {
    pub options: Options,
    pub inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub include_directories: Vec<PathBuf>,
    pub dependencies: Option<PathBuf>,
    pub remarks: Option<RemarkFormat>,
    pub hides_missed: bool,
    pub profile: Option<PathBuf>,
    pub verifies: bool,
    pub against: Option<PathBuf>,
    pub effort: u32,
}

/// The arguments that are left, and the value that the current flag has after `=` or its letter.
struct Words {
    rest: vec::IntoIter<OsString>,
    flag: String,
    attached: Option<String>,
}

impl Words {
    fn path(&mut self) -> Result<PathBuf, Failure> {
        let value = self.attached.take().map(OsString::from).or_else(|| self.rest.next());
        value.map(PathBuf::from).ok_or_else(|| Failure::Usage(format!("`{}` needs a value", self.flag)))
    }

    fn text(&mut self) -> Result<String, Failure> {
        Ok(self.path()?.to_string_lossy().into_owned())
    }

    fn parsed<T: FromStr<Err: std::fmt::Display>>(&mut self) -> Result<T, Failure> {
        let text = self.text()?;
        text.parse().map_err(|cause| Failure::Usage(format!("`{} {text}`: {cause}", self.flag)))
    }

    fn pair(&mut self) -> Result<(String, String), Failure> {
        let text = self.text()?;
        let pair = text.split_once('=').map(|(name, value)| (name.into(), value.into()));
        pair.ok_or_else(|| Failure::Usage(format!("`{} {text}` needs a `=`", self.flag)))
    }
}

/// Changes the options once the target is known.
type Setting = Box<dyn FnOnce(&mut Options)>;

pub fn parse(arguments: Vec<OsString>, level: Level) -> Result<Request, Failure> {
    let mut words = Words { rest: arguments.into_iter(), flag: String::new(), attached: None };
    let (mut target, mut machine_flags, mut settings) = (None::<Target>, Vec::new(), Vec::new());
    let (mut inputs, mut output, mut include_directories, mut dependencies) = (Vec::new(), None, Vec::new(), None);
    let (mut remarks, mut plans, mut announces_version, mut asks_for_listing) = (None, None, false, false);
    let (mut verifies, mut against, mut effort) = (false, None, 100);
    let (mut hides_missed, mut profile) = (false, None);
    while let Some(argument) = words.rest.next() {
        let word = argument.to_string_lossy().into_owned();
        if !word.starts_with('-') || word == "-" || word == "--" {
            inputs.push(if word == "--" { "-".into() } else { argument.into() });
            continue;
        }
        let (flag, attached) = match word.split_once('=') {
            _ if word.len() > 2 && (word.starts_with("-o") || word.starts_with("-I")) => (&word[..2], Some(&word[2..])),
            Some((flag, value)) => (flag, Some(value)),
            None => (&word[..], None),
        };
        (words.flag, words.attached) = (flag.into(), attached.map(Into::into));
        match flag {
            "-h" | "--help" => return Ok(Request::Help),
            "--version" | "-version" => return Ok(Request::Version),
            "-v" | "-V" => announces_version = true,
            "-o" => output = Some(words.path()?),
            "-I" => include_directories.push(words.path()?),
            "--MD" | "-MD" => dependencies = Some(words.path()?),
            "--target" => target = Some(words.parsed()?),
            "--profile" => profile = Some(words.path()?),
            "--no-missed-remarks" => hides_missed = true,
            "--verify" => verifies = true,
            "--against" => against = Some(words.path()?),
            "--effort" => effort = words.parsed::<NonZeroU32>()?.get(),
            "--remarks" => {
                remarks = Some(match words.attached.take().as_deref() {
                    None | Some("text") => RemarkFormat::Text,
                    Some("json") => RemarkFormat::Json,
                    Some(other) => return Err(Failure::Usage(format!("remarks come as text or json, not `{other}`"))),
                });
            }
            "--print-plans" => {
                plans = Some(match words.attached.take().as_deref() {
                    None | Some("text") => PlanFormat::Text,
                    Some("dot") => PlanFormat::Dot,
                    Some(other) => return Err(Failure::Usage(format!("plans come as text or dot, not `{other}`"))),
                });
            }
            _ if let Some(setting) = setting(&mut words)? => settings.push(setting),
            _ if IGNORED.contains(&flag) || IGNORED.contains(&&word[..]) => words.attached = None,
            _ if MACHINE_FLAGS_WITH_VALUES.contains(&flag) => machine_flags.push(format!("{flag}={}", words.text()?)),
            _ if is_machine_flag(flag) => {
                words.attached = None;
                machine_flags.push(word.clone());
            }
            // Generated makefiles ask for a listing of every file, and make no use of it.
            _ if flag.strip_prefix("-a").is_some_and(|letters| letters.chars().all(|it| "cdghlmns".contains(it))) => {
                (asks_for_listing, words.attached) = (true, None);
            }
            _ => return Err(Failure::Usage(format!("unknown flag `{word}`; --help lists the flags"))),
        }
        if words.attached.is_some() {
            return Err(Failure::Usage(format!("`{flag}` takes no value")));
        }
    }
    if announces_version {
        if inputs.is_empty() && output.is_none() {
            return Ok(Request::Version);
        }
        output::report(VERSION);
    }
    let mut options = Options::for_machine(target, &machine_flags).map_err(|error| Failure::Usage(error.message))?;
    options.level = level;
    options.object.directory = env::current_dir().unwrap_or_default().display().to_string();
    settings.into_iter().for_each(|setting| setting(&mut options));
    (options.remarks, options.print_plans) = (remarks.is_some(), plans);
    if let Some(path) = &profile {
        let text = fs::read(path).map_err(|error| Failure::file("read", path, error))?;
        let read = lathe_boards::profile::feedback(&text);
        options.profile = read.map_err(|error| Failure::Input(format!("{}: {error:#}", path.display())))?;
    }
    options.check().map_err(|error| Failure::Usage(error.message))?;
    if asks_for_listing && options.warnings != Warnings::Ignore {
        output::report("lathe: warning: listings (`-a`) are not supported, so none is written\n");
    }
    Ok(Request::Translate(Box::new(Call {
        options,
        inputs,
        output,
        include_directories,
        dependencies,
        remarks,
        hides_missed,
        profile,
        verifies,
        against,
        effort,
    })))
}

fn is_machine_flag(flag: &str) -> bool {
    flag.starts_with("-m")
        || ["-a32", "-a64", "-EL", "-EB", "-k", "-fpic", "-fPIC", "-fno-pic", "-le", "-be"].contains(&flag)
}

/// What the current flag does to the options, if it is one that does.
fn setting(words: &mut Words) -> Result<Option<Setting>, Failure> {
    fn with<T: 'static>(value: T, apply: fn(&mut Options, T)) -> Setting {
        Box::new(move |options| apply(options, value))
    }
    Ok(Some(match words.flag.clone().as_str() {
        "-O0" => Box::new(|options| options.level = Level::O0),
        "-O" | "-O1" => Box::new(|options| options.level = Level::O1),
        "-O2" => Box::new(|options| options.level = Level::O2),
        "--fast-math" => Box::new(|options| options.fast_math = true),
        "--ordinary-memory" => Box::new(|options| options.ordinary_memory = true),
        "--no-frame-growth" => Box::new(|options| options.frame_growth = false),
        "--only" => with(words.text()?, |options, glob| options.only.push(glob)),
        "--skip" => with(words.text()?, |options, glob| options.skip.push(glob)),
        "--disable" => with(words.text()?, |options, pass| options.disabled_passes.push(pass)),
        "--print-after" => with(words.text()?, |options, pass| options.print_after.push(pass)),
        "--ignore-costs" => Box::new(|options| options.ignores_costs = true),
        "--max-rewrites" => with(words.parsed()?, |options, count| options.max_rewrites = Some(count)),
        "--defsym" | "-defsym" => with(definition(words.pair()?)?, |options, symbol| options.symbols.push(symbol)),
        "--debug-prefix-map" => with(words.pair()?, |options, rule| options.object.prefix_map.push(rule)),
        "-W" | "--no-warn" => Box::new(|options| options.warnings = Warnings::Ignore),
        "--warn" => Box::new(|options| options.warnings = Warnings::Report),
        "--fatal-warnings" => Box::new(|options| options.warnings = Warnings::Fail),
        "-L" | "--keep-locals" => Box::new(|options| options.object.keep_temporaries = true),
        "--execstack" => Box::new(|options| options.object.executable_stack = Some(true)),
        "--noexecstack" => Box::new(|options| options.object.executable_stack = Some(false)),
        "--no-pad-sections" => Box::new(|options| options.object.unpadded_sections = true),
        "--nocompress-debug-sections" => Box::new(|options| options.object.compress_debug_sections = false),
        "--compress-debug-sections" => {
            let compresses = match words.attached.take().as_deref() {
                None | Some("zlib" | "zlib-gabi") => true,
                Some("none") => false,
                Some(other) => {
                    return Err(Failure::Usage(format!("debug sections are compressed with zlib, not `{other}`")));
                }
            };
            with(compresses, |options, compresses| options.object.compress_debug_sections = compresses)
        }
        "-g" | "--gen-debug" => Box::new(|options| options.object.describe_source = true),
        flag => {
            match flag.trim_start_matches('-').strip_prefix("gdwarf").map(|rest| rest.trim_start_matches('-').parse()) {
                Some(Ok(version @ 2..=5)) => with(version, |options, version| {
                    (options.object.describe_source, options.object.dwarf_version) = (true, Some(version));
                }),
                _ => return Ok(None),
            }
        }
    }))
}

fn definition((name, value): (String, String)) -> Result<(String, i64), Failure> {
    let (is_negative, digits) = value.strip_prefix('-').map_or((false, &value[..]), |digits| (true, digits));
    let magnitude = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    match magnitude {
        Ok(magnitude) if !name.is_empty() => {
            Ok((name, if is_negative { magnitude.wrapping_neg() } else { magnitude } as i64))
        }
        _ => Err(Failure::Usage(format!("`--defsym {name}={value}` needs a name and a number"))),
    }
}
