//! Joins GCC's assembly with its dump of the final RTL, to give assembly with facts.
//!
//! `-dp` ends the first line of each insn with its number and pattern, by which it is found in the dump. An insn that
//! is missing there, or has another pattern, gets no fact.

mod dump;
mod registers;

use alloc::{format, string::String, vec::Vec};

use hashbrown::{HashMap, HashSet};
use memchr::memmem;

use self::dump::{Dump, Function, Item};
use crate::MARKER;

/// The flag that makes GCC number the insns in its assembly.
pub const NUMBERING_FLAG: &str = "-dp";
/// The flag that makes it dump them, to the file whose name follows.
pub const DUMP_FLAG: &str = "-fdump-rtl-final-alias=";

/// A line of assembly, without what `-dp` has added to it.
struct Line<'a> {
    text: &'a [u8],
    /// The number and pattern of the insn that starts here.
    insn: Option<(u32, &'a [u8])>,
}

impl<'a> Line<'a> {
    /// `-dp` adds `\t@ 17\t[c=12 l=4]  *movsi/5`, with the target's own comment character.
    fn of(whole: &'a [u8]) -> Self {
        let split = || {
            let costs = memchr::memrchr(b'\t', whole).filter(|&tab| whole[tab..].starts_with(b"\t[c="))?;
            let start = memchr::memrchr(b'\t', &whole[..costs])?;
            let [b'@' | b'#', b' ', number @ ..] = whole[start..costs].trim_ascii() else { return None };
            let pattern = &whole[costs + memmem::find(&whole[costs..], b"]  ")? + 3..];
            Some(Self { text: &whole[..start], insn: Some((str::from_utf8(number).ok()?.parse().ok()?, pattern)) })
        };
        split().unwrap_or(Self { text: whole, insn: None })
    }

    /// Whether it may be a further instruction of the insn before it.
    fn continues(&self) -> bool {
        self.insn.is_none() && matches!(self.text, [b'\t', b'a'..=b'z', ..] | [b'0'..=b'9', b':', ..])
    }

    fn ends(&self, function: &[u8]) -> bool {
        let sized = self.text.strip_prefix(b"\t.size\t").and_then(|rest| rest.strip_prefix(function));
        sized.is_some_and(|rest| rest.starts_with(b","))
    }
}

/// The assembly with the facts of `dump`, and those of the compiler's `flags`.
pub fn annotate(assembly: &[u8], dump: &[u8], flags: &[&str]) -> Vec<u8> {
    let dump = String::from_utf8_lossy(dump);
    let dump = Dump::read(&dump);
    let lines: Vec<Line> = assembly.split(|&byte| byte == b'\n').map(Line::of).collect();
    let mut writer = Writer { out: Vec::with_capacity(assembly.len()), comment: dump.family.comment() };
    let mut rest = &lines[..];
    while let [line, later @ ..] = rest {
        rest = later;
        writer.out.extend(line.text);
        let name = line.text.strip_suffix(b":").unwrap_or_default();
        if let Some(function) = dump.functions.get(name)
            && let Some(length) = later.iter().position(|line| line.ends(name))
        {
            writer.function(function, &later[..length]);
            rest = &later[length..];
        }
        writer.out.extend((!rest.is_empty()).then_some(b'\n'));
    }
    if !dump.functions.is_empty() {
        let fixed = flags.iter().filter_map(|flag| flag.split_once('-')?.1.split_once(['-', '=']));
        let mut reserved = dump.global_registers.clone();
        reserved.extend(fixed.filter_map(|(flag, value)| dump.family.reserved_by(flag, value)));
        let machine = flags.iter().copied().filter(|flag| flag.starts_with("-m") && !flag.contains(['\n', '\r', ' ']));
        let level = flags.iter().rfind(|flag| flag.starts_with("-O"));
        let stated: Vec<&str> = machine.chain(matches!(level, Some(&("-Os" | "-Oz"))).then_some("-Os")).collect();
        for (kind, words) in [("flags", stated.join(" ")), ("reserved", reserved.join(" "))] {
            if !words.is_empty() {
                writer.fact(&format!("{kind} {words}"));
                writer.out.push(b'\n');
            }
        }
    }
    writer.out
}

struct Writer {
    out: Vec<u8>,
    comment: &'static str,
}

impl Writer {
    fn fact(&mut self, fact: &str) {
        ["\t", self.comment, " ", MARKER, " ", fact].iter().for_each(|part| self.out.extend(part.as_bytes()));
    }

    fn fact_on_a_line(&mut self, fact: &str) {
        self.out.push(b'\n');
        self.fact(fact);
    }

    fn function(&mut self, function: &Function, lines: &[Line]) {
        self.fact_on_a_line("function");
        if function.lacks_vectors {
            self.fact_on_a_line("no-vectors");
        }
        let numbered: HashSet<u32> = lines.iter().filter_map(|line| Some(line.insn?.0)).collect();
        // What has no numbered line is placed by the last insn or label that has a line.
        let mut anchor = Anchor::Start;
        let (mut insns, mut barriers, mut unsure) = (HashMap::new(), HashSet::new(), HashSet::new());
        for item in &function.items {
            match item {
                Item::Label(number) => anchor = Anchor::Label(*number),
                Item::Insn(insn) if numbered.contains(&insn.number) => {
                    anchor = Anchor::Insn(insn.number);
                    insns.insert(insn.number, insn);
                }
                Item::Insn(insn) => {
                    barriers.extend(insn.is_barrier.then_some(anchor));
                    unsure.extend((!insn.fact.is_empty()).then_some(anchor));
                }
            }
        }
        let start = self.out.len();
        if barriers.remove(&Anchor::Start) {
            self.fact_on_a_line("barrier");
        }
        let mut fact = "";
        for line in lines {
            let anchor = match line.insn {
                Some((number, pattern)) => {
                    let insn = insns.get(&number).filter(|insn| pattern.starts_with(insn.pattern.as_bytes()));
                    fact = insn.map_or("", |insn| &insn.fact);
                    Some(Anchor::Insn(number))
                }
                None => {
                    fact = if line.continues() { fact } else { "" };
                    let number = line.text.strip_prefix(b".L").and_then(|label| label.strip_suffix(b":"));
                    number.and_then(|number| str::from_utf8(number).ok()?.parse().ok()).map(Anchor::Label)
                }
            };
            self.out.push(b'\n');
            self.out.extend(line.text);
            if !fact.is_empty() && !matches!(line.text, [b'\t', b'@' | b'#' | b'.', ..] | [] | [b'\t']) {
                self.fact(fact);
            }
            if anchor.is_some_and(|anchor| unsure.contains(&anchor)) && fact != "volatile" {
                fact = "";
            }
            if anchor.is_some_and(|anchor| barriers.remove(&anchor)) {
                self.fact_on_a_line("barrier");
            }
        }
        // A barrier that cannot be placed could be anywhere.
        if !barriers.is_empty() {
            self.out.truncate(start);
            for line in lines {
                self.out.push(b'\n');
                self.out.extend(line.text);
                line.insn.into_iter().for_each(|_| self.fact("volatile"));
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Anchor {
    Start,
    Insn(u32),
    Label(u32),
}
