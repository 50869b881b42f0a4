//! Feeds damaged assembly to the assembler and the optimizer, which may refuse it but not panic or hang.

use std::{fs, panic, path::Path, sync::mpsc, thread, time::Duration};

use anyhow::Result;
use lathe_driver::{Level, NoIncludes, Options, Target, optimize};

use crate::{Family, dice::Dice};

const PATIENCE: Duration = Duration::from_secs(20);
/// That of a program's main thread.
const STACK_BYTES: usize = 8 << 20;
const SPLICES: &str = "0 -1 1 63 64 65 255 4096 0x7fffffff 0x80000000 0xffffffffffffffff -9223372036854775808 1e400 \
    ( ) [ ] { } , : ; \" ' \\ \\@ \\() # @ % ! . .-. 1f 1b / << >> * - ~ = == \n \0 é";
const DIRECTIVES: &str = ".rept .endr .irp .irpc .macro .endm .exitm .purgem .if .ifdef .ifc .else .endif .set .equiv \
    .eqv .org .fill .space .balign .p2align .section .pushsection .popsection .previous .subsection .comm .lcomm \
    .uleb128 .sleb128 .ascii .float .double .quad .byte .size .type .weak .loc .file .ltorg .inst .insn .option .reloc \
    .cfi_startproc .cfi_endproc .cfi_offset .cfi_def_cfa_offset .cfi_restore_state .fnstart .fnend .save .pad .altmacro";

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"._".contains(byte)
}

fn damage(dice: &Dice, source: &[u8]) -> Vec<u8> {
    let mut lines: Vec<Vec<u8>> = source.split(|&byte| byte == b'\n').map(Vec::from).collect();
    let any = |count: usize| dice.roll(0..=count.max(1) as i64 - 1) as usize;
    let words =
        |line: &[u8]| -> Vec<Vec<u8>> { line.chunk_by(|a, b| is_word(a) && is_word(b)).map(Vec::from).collect() };
    for _ in 0..dice.roll(1..=3) {
        let (at, other) = (any(lines.len()), lines[any(lines.len())].clone());
        let (mut tokens, borrowed) = (words(&lines[at]), words(&other));
        let token = any(tokens.len());
        let new = borrowed.get(any(borrowed.len())).filter(|_| dice.chance(50)).cloned();
        let new = new.unwrap_or_else(|| dice.word(SPLICES).into());
        match dice.roll(0..=7) {
            0 => lines[at].clear(),
            1 => lines.insert(at, other),
            2 => {
                let operands: Vec<&str> = (0..dice.roll(0..=3)).map(|_| dice.word(SPLICES)).collect();
                lines.insert(at, format!("{} {}", dice.word(DIRECTIVES), operands.join(", ")).into());
            }
            3 => lines[at] = tokens[..token].concat(),
            choice => {
                tokens.splice(token..tokens.len().min(token + usize::from(choice > 4)), [new]);
                lines[at] = tokens.concat();
            }
        }
    }
    lines.join(&b'\n')
}

/// Tries `size` damaged copies of the files of `corpus` and of generated assembly. Returns a line for each failure,
/// whose input is saved under `findings`.
pub fn mutate(target: Target, corpus: &[Vec<u8>], seed: u64, size: usize, findings: &Path) -> Result<Vec<String>> {
    let (dice, mut corpus, mut failures) = (Dice::new(seed), corpus.to_vec(), Vec::new());
    for family in [Family::Counters, Family::Predicates, Family::Vsetvli].into_iter().filter(|it| it.suits(target)) {
        let cases = family.generate(target, &dice, 4)?;
        corpus.extend(cases.iter().map(|case| [family.prelude(target), &case.source].concat().into_bytes()));
    }
    for number in 0..size {
        let (source, mut options) = (damage(&dice, &dice.pick(&corpus)), Options::new(target));
        (options.level, options.remarks) = (Level::O2, true);
        let ((sender, receiver), input) = (mpsc::channel(), source.clone());
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            sender.send(panic::catch_unwind(|| optimize("input.s", &input, &options, &mut NoIncludes)).is_ok())
        })?;
        let fault = match receiver.recv_timeout(PATIENCE) {
            Ok(true) => continue,
            Ok(false) => "it panics",
            Err(_) => "it hangs",
        };
        let name = format!("{target}-mutation-{seed}-{number}.s");
        fs::create_dir_all(findings)?;
        fs::write(findings.join(&name), source)?;
        failures.push(format!("{name}: {fault}"));
    }
    Ok(failures)
}
