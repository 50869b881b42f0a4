//! Small random changes to the instructions of each function.
//!
//! A mutant is nearly a loop that Lathe knows, which is where a missing legality rule shows. It need not make sense:
//! whatever it does, its rewritten form must do the same.

use std::hash::{DefaultHasher, Hash, Hasher};

use lathe_driver::{Level, NoIncludes, Options, Target, assemble};

use crate::{case::PREFIX, dice::Dice};

/// How often a function whose mutant draws an error or a warning gets another.
const ATTEMPTS: u32 = 6;

/// Words that can stand for each other.
const KIN: &[&str] = &[
    "beq bne blt ble bgt bge bhi bls bcc bcs bmi bpl bltu bgeu bleu bgtu",
    "beqz bnez blez bgtz bltz bgez",
    "cbz cbnz",
    "add adds sub subs rsb rsbs adc orr eor and ands bic mul",
    "add addw sub subw mulw or xor and subf mullw mulld min max minu maxu",
    "addi addiw xori andi ori slti sltiu addic mulli",
    "mov movs mvn uxth sxth uxtb sxtb",
    "mv mr neg not extsw extsh extsb",
    "lsl lsls lsr lsrs asr asrs",
    "slli slliw srli srliw srai sraiw slwi srwi srawi sldi srdi sradi",
    "cmp cmn tst",
    "cmpw cmplw cmpd cmpld",
    "cmpwi cmplwi cmpdi cmpldi",
    "ldr ldrh ldrsh ldrb ldrsb str strh strb",
    "lb lbu lh lhu lw lwu ld sb sh sw sd",
    "lbz lhz lha lwz lwa lbzu lhzu lhau lwzu stb sth stw stbu sthu stwu",
    "lbzx lhzx lhax lwzx lwax stbx sthx stwx",
    "8 16 32",
    "s8 s16 s32 u8 u16 u32",
    "i8 i16 i32",
    "e8 e16 e32 e64",
    "mf4 mf2 m1 m2 m4",
    "ta tu",
    "ma mu",
    "eq ne lt le gt ge hi cs",
];

fn words(line: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (mut words, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let (word, after) = rest.split_at(rest.find(|next| is_word(next) != is_word(first)).unwrap_or(rest.len()));
        words.push(word);
        rest = after;
    }
    words
}

/// The frame, the return address and the addresses of symbols differ between the versions, and so are left alone.
fn is_fair_game(line: &str) -> bool {
    let reserved = ["sp", "pc", "ra", "fp", "push", "pop", "vpush", "vpop", "bx", "bl", "call", "blr", "mflr", "mtlr"];
    line.starts_with('\t')
        && !line.starts_with("\t.")
        && !["%", "@", "(1)", " 1,", ",1,", "\t1,"].iter().any(|text| line.contains(text))
        && !words(line).iter().any(|word| reserved.contains(word))
}

/// Registers of one file, and labels, start with the same letter. Any two of RISC-V's `a`, `s` and `t` will do.
fn class(word: &str) -> Option<u8> {
    match word.as_bytes() {
        [b'a' | b't' | b'r', b'0'..=b'9', ..] | b"ip" | b"lr" | b"zero" => Some(b'r'),
        [b'0'..=b'9', b'b' | b'f'] => Some(b'1'),
        [b'0'..=b'9', ..] => Some(b'0'),
        // A label of data is no place to branch to.
        [b'L', b'A' | b'C', ..] => Some(b'A'),
        [letter, b'0'..=b'9', ..] | [letter @ b'L', ..] | [letter @ b'f', _, b'0'..=b'9', ..] => Some(*letter),
        _ => None,
    }
}

fn change_word(line: &str, donors: &[&str], dice: &Dice) -> Option<String> {
    let mut words = words(line);
    let at = dice.roll(0..=words.len() as i64 - 1) as usize;
    let old = words[at];
    let kin: Vec<&str> = KIN.iter().copied().filter(|group| group.split(' ').any(|word| word == old)).collect();
    let alike: Vec<&str> =
        donors.iter().copied().filter(|word| class(word).is_some() && class(word) == class(old)).collect();
    let new = match old.parse::<i32>().map(i64::from) {
        _ if !kin.is_empty() && (alike.is_empty() || dice.chance(50)) => dice.word(dice.pick(&kin)).into(),
        Ok(number) if dice.chance(50) => {
            dice.pick(&[number + 1, number - 1, number * 2, number / 2, -number]).to_string()
        }
        _ if !alike.is_empty() => dice.pick(&alike).into(),
        _ => return None,
    };
    words[at] = &new;
    Some(words.concat()).filter(|new| new != line && is_fair_game(new))
}

fn mutant(function: &[&str], changes: &[u32], dice: &Dice) -> Vec<String> {
    let donors: Vec<&str> = function.iter().filter(|line| is_fair_game(line)).flat_map(|line| words(line)).collect();
    let mut lines: Vec<String> = function.iter().map(|&line| line.into()).collect();
    for _ in 0..dice.pick(changes) {
        let open: Vec<usize> = (0..lines.len()).filter(|&at| is_fair_game(&lines[at])).collect();
        if open.is_empty() {
            break;
        }
        let index = dice.roll(0..=open.len() as i64 - 1);
        let [at, near] = [0, dice.roll(-5..=5)].map(|by| open[(index + by).clamp(0, open.len() as i64 - 1) as usize]);
        let changed = (0..12).find_map(|_| change_word(&lines[at], &donors, dice)).unwrap_or(lines[at].clone());
        match dice.roll(0..=11) {
            0 => _ = lines.remove(at),
            1 => lines.insert(near, lines[at].clone()),
            2 | 3 => lines.insert(near, changed),
            4..=6 => {
                let line = lines.remove(at);
                lines.insert(near, line);
            }
            _ => lines[at] = changed,
        }
    }
    lines
}

/// Mutates every function, as often as one of `changes` says. Its mutant depends on the seed and its name, and not on
/// the rest of the file.
pub fn mutate(assembly: &str, target: Target, seed: u64, changes: &[u32]) -> String {
    let lines: Vec<&str> = assembly.split_inclusive('\n').collect();
    let functions: Vec<&[&str]> = lines.chunk_by(|_, next| !next.starts_with(PREFIX)).collect();
    // With no rewrites, every warning is about the input.
    let mut options = Options::new(target);
    (options.level, options.ordinary_memory, options.max_rewrites) = (Level::O2, true, Some(0));
    let mut failures = vec![0; functions.len()];
    loop {
        let (mut text, mut owners) = (String::new(), Vec::new());
        for (index, function) in functions.iter().enumerate() {
            let mut hasher = DefaultHasher::new();
            (seed, function[0], failures[index]).hash(&mut hasher);
            let lines = match index > 0 && failures[index] < ATTEMPTS {
                true => mutant(function, changes, &Dice::new(hasher.finish())),
                false => function.iter().map(|&line| line.into()).collect(),
            };
            owners.extend(lines.iter().map(|_| index));
            text.extend(lines);
        }
        let messages = assemble("mutants.s", text.as_bytes(), &options, &mut NoIncludes).diagnostics;
        let mut refused: Vec<usize> = messages.iter().filter_map(|it| Some(owners[it.line? as usize - 1])).collect();
        refused.dedup();
        refused.retain(|&index| failures[index] < ATTEMPTS);
        if refused.is_empty() {
            // A mutant may read the result of a `lui`, which a relaxing linker would delete.
            let can_relax = matches!(target, Target::Rv32gcv | Target::Rv64gcv);
            return if can_relax { format!("\t.option norelax\n{text}") } else { text };
        }
        refused.into_iter().for_each(|index| failures[index] += 1);
    }
}
