//! One parser on one target: its sound inputs, and how an input is given to it.

use std::{fs, panic};

use anyhow::{Context, Result};
use lathe_boards::{
    Board, Counter, Firmware, Image,
    call::{Call, Plan},
    export,
};
use lathe_driver::{
    BuildId, Diagnostic, Level, LinkFiles, LinkInput, LinkOptions, NoIncludes, Options, Severity, Target,
};

use super::{Parser, damage, grammar::Grammar};
use crate::{compiler::Compiler, dice::Dice};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const PROGRAM: &str = include_str!("../../grammars/program.c");
/// A longer sample is cut between functions, since time goes with size.
const LONGEST_SAMPLE: usize = 1500;

pub struct Subject {
    parser: Parser,
    pub target: Target,
    pub grammar: Grammar,
    /// Inputs to vary.
    pub samples: Vec<Vec<u8>>,
    /// What a link has besides the input.
    files: Vec<(&'static str, Vec<u8>)>,
    board: Board,
}

impl Subject {
    pub fn new(parser: Parser, target: Target) -> Result<Self> {
        let grammar = match parser {
            Parser::Scripts => include_str!("../../grammars/scripts.txt"),
            Parser::Calls => include_str!("../../grammars/calls.txt"),
            Parser::Flags | Parser::Boards => include_str!("../../grammars/settings.txt"),
            _ => include_str!("../../grammars/assembly.txt"),
        };
        let board = Board::built_in().find(|board| board.target == target).context("a target has no board")?;
        let grammar = Grammar::new(grammar, target);
        let mut subject = Self { parser, target, grammar, samples: Vec::new(), files: Vec::new(), board };
        match parser {
            Parser::Assembly => subject.samples = assembly_samples(target)?,
            Parser::Scripts | Parser::Objects => subject.compile_program()?,
            Parser::Boards => subject.samples = board_samples()?,
            Parser::Executables => subject.samples = vec![subject.executable()?],
            _ => {}
        }
        Ok(subject)
    }

    fn compile_program(&mut self) -> Result<()> {
        let object = |flags| {
            let assembly =
                Compiler::gcc(self.target).with("-O2 -fcommon -funwind-tables").with(flags).compile(PROGRAM)?;
            assemble(assembly.as_bytes(), self.target).context("the sample program does not assemble")
        };
        let (main, other) = (object("-g1")?, archive(&object("-DOTHER -ffunction-sections")?));
        self.samples = match self.parser {
            Parser::Scripts => vec![lathe_driver::builtin_linker_script(self.target).into()],
            _ => vec![main.clone(), other.clone()],
        };
        self.files = vec![("main.o", main), ("other.a", other)];
        Ok(())
    }

    fn executable(&self) -> Result<Vec<u8>> {
        let (mut firmware, mut options) = (start_up(&self.board)?, self.board.options());
        options.object.describe_source = true;
        firmware.assemble("main.s", ".global main; main: nop; nop; .data; .long main", &options)?;
        Ok(firmware.link()?.elf)
    }

    /// An input that owes nothing to the samples.
    fn invent(&self, dice: &Dice) -> Option<Vec<u8>> {
        match self.parser {
            Parser::Objects => assemble(&self.grammar.sentence(dice.word("assembly expressions"), dice), self.target),
            Parser::Executables => None,
            parser => Some(self.grammar.sentence(&parser.to_string(), dice)),
        }
    }

    /// An invented input or a sample, with some damage.
    pub fn next_input(&self, dice: &Dice) -> Vec<u8> {
        let is_new = self.samples.is_empty() || dice.chance(50);
        // Inventing an object runs the assembler, whose panics are for its own modes to find.
        let invented =
            is_new.then(|| panic::catch_unwind(panic::AssertUnwindSafe(|| self.invent(dice))).ok()?).flatten();
        let changes = if invented.is_some() { dice.roll(-2..=2) } else { dice.roll(1..=4) };
        (0..changes).fold(invented.unwrap_or_else(|| dice.pick(&self.samples)), |input, _| self.damage(&input, dice))
    }

    pub fn damage(&self, input: &[u8], dice: &Dice) -> Vec<u8> {
        match self.parser {
            parser if parser.is_binary() => damage::binary(input, self.target.is_big_endian(), dice),
            _ if self.samples.is_empty() || dice.chance(50) => damage::text(input, input, &self.grammar, dice),
            _ => damage::text(input, &dice.pick(&self.samples), &self.grammar, dice),
        }
    }

    /// The messages if the input is refused.
    pub fn feed(&self, input: &[u8]) -> Result<(), Vec<Diagnostic>> {
        match self.parser {
            Parser::Assembly | Parser::Expressions | Parser::Macros => {
                let mut options = Options::new(self.target);
                options.ordinary_memory = true;
                (options.level, options.remarks, options.object.describe_source) = (Level::O2, true, true);
                let mut includes = |name: &str| Ok(if name == "input.s" { input } else { b".byte 1\n" }.to_vec());
                let translation = lathe_driver::optimize("input.s", input, &options, &mut includes);
                assert!(translation.diagnostics.iter().all(|found| found.line.is_some()), "a message has no place");
                outcome(translation.output, translation.diagnostics)
            }
            Parser::Scripts => {
                let script = LinkInput::Script("script".into());
                self.link(("script", input), Some(script.clone()), true).or(self.link(
                    ("script", input),
                    Some(script),
                    false,
                ))
            }
            Parser::Objects => {
                let file = (if input.starts_with(b"!") { "other.a" } else { "main.o" }, input);
                self.link(file, None, true).or(self.link(file, None, false))
            }
            Parser::Flags => {
                let text = String::from_utf8_lossy(input);
                let flags: Vec<&str> = text.split_whitespace().collect();
                let options = Options::for_machine(Some(self.target), &flags).map_err(|error| vec![error])?;
                let translation = lathe_driver::assemble("input.s", b"nop; .p2align 4", &options, &mut NoIncludes);
                outcome(translation.output, translation.diagnostics)
            }
            Parser::Calls => plain(self.plan(&String::from_utf8_lossy(input))),
            Parser::Boards => {
                let board = Board::parse("board.toml", &String::from_utf8_lossy(input));
                plain(board.and_then(|board| start_up(&board).map(drop)))
            }
            Parser::Executables => plain(read_executable(input)),
        }
    }

    fn link(&self, input: (&str, &[u8]), script: Option<LinkInput>, is_thorough: bool) -> Result<(), Vec<Diagnostic>> {
        let mut options = LinkOptions::default();
        options.inputs = self.files.iter().map(|file| LinkInput::File(file.0.into())).chain(script).collect();
        (options.map, options.memory_usage, options.entry) = (true, true, Some("main".into()));
        (options.gc_sections, options.frame_index, options.allow_undefined) = (is_thorough, is_thorough, !is_thorough);
        options.build_id = is_thorough.then(|| BuildId::Fixed(vec![1]));
        let others = self.files.iter().map(|(name, contents)| (*name, &contents[..]));
        let linked = lathe_driver::link(&options, &Files([input].into_iter().chain(others).collect()));
        outcome(linked.executable, linked.diagnostics)
    }

    fn plan(&self, input: &str) -> Result<()> {
        let (call, sizes) = input.split_once('\n').unwrap_or((input, "n=1"));
        Plan::edges(&self.board, &Call::parse(call, self.target)?, &[sizes.parse()?], true, true).map(drop)
    }
}

fn start_up(board: &Board) -> Result<Firmware<'_>> {
    Firmware::new(board, board.qemu.as_ref().map_or(Counter::Systick, |qemu| qemu.counter))
}

fn read_executable(input: &[u8]) -> Result<()> {
    let image = Image::parse(input.into())?;
    for address in [Some(image.entry()), image.symbol("main")].into_iter().flatten() {
        image.describe(address);
    }
    let written = [image.flat().map(drop), export::intel_hex(&image).map(drop), export::s_records(&image).map(drop)];
    written.into_iter().collect()
}

fn plain(result: Result<()>) -> Result<(), Vec<Diagnostic>> {
    result.map_err(|error| vec![Diagnostic::new(Severity::Error, format!("{error:#}"))])
}

fn board_samples() -> Result<Vec<Vec<u8>>> {
    let files = fs::read_dir(format!("{ROOT}/boards/builtin"))?;
    let mut samples = files.map(|file| fs::read(file?.path())).collect::<Result<Vec<_>, _>>()?;
    samples.sort();
    Ok(samples)
}

fn outcome(output: Option<Vec<u8>>, diagnostics: Vec<Diagnostic>) -> Result<(), Vec<Diagnostic>> {
    assert!(output.is_some() || !diagnostics.is_empty(), "there is neither an output nor a message");
    output.map(drop).ok_or(diagnostics)
}

fn assemble(source: &[u8], target: Target) -> Option<Vec<u8>> {
    let object = lathe_driver::assemble("input.s", source, &Options::new(target), &mut NoIncludes).output;
    object.filter(|object| object.len() < 1 << 16)
}

/// An archive of one object, with an index that names `other`.
fn archive(object: &[u8]) -> Vec<u8> {
    let header = |name: &str, size: usize| format!("{name:16}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n", 0, 0, 0, 644);
    let index = [&1u32.to_be_bytes()[..], &82u32.to_be_bytes(), b"other\0"].concat();
    [b"!<arch>\n", header("/", index.len()).as_bytes(), &index, header("other.o/", object.len()).as_bytes(), object]
        .concat()
}

/// The assembly that the tests have for a target, in pieces.
fn assembly_samples(target: Target) -> Result<Vec<Vec<u8>>> {
    let (header, mut samples) = (if target == Target::CortexM55 { ".syntax unified\n" } else { "" }, Vec::new());
    let firmware = format!("firmware/dsp/{target}");
    for folder in ["cli/tests/assemble/sources", "optimizer/tests/cases", "fuzz/tests/faults", &firmware] {
        for file in fs::read_dir(format!("{ROOT}/{folder}"))? {
            let Ok(text) = fs::read_to_string(file?.path()) else { continue };
            let mut piece = String::from(header);
            for line in text.lines() {
                piece.extend([line, "\n"]);
                if piece.len() > LONGEST_SAMPLE / 4 && (line.is_empty() || line.contains(".size")) {
                    samples.push(std::mem::replace(&mut piece, header.into()).into_bytes());
                }
            }
            samples.push(piece.into_bytes());
        }
    }
    samples.retain(|sample| sample.len() < 4 * LONGEST_SAMPLE && assemble(sample, target).is_some());
    samples.sort();
    Ok(samples)
}

struct Files<'f>(Vec<(&'f str, &'f [u8])>);

impl LinkFiles for Files<'_> {
    fn read(&self, path: &str) -> Result<Option<&[u8]>, String> {
        Ok(self.0.iter().find(|file| file.0 == path).map(|file| file.1))
    }
}
