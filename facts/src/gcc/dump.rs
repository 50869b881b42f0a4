//! Reads `-fdump-rtl-final-alias`.
//!
//! The dump quotes source text without escapes, so its parentheses need not balance. It is cut up by its indentation.

use alloc::{format, string::String, vec::Vec};

use hashbrown::HashMap;
use memchr::memmem;

use super::registers::{Family, mode_bytes};

/// A certain branch, as `REG_BR_PROB` gives it.
const CERTAIN: u64 = 1 << 30;
/// No access needs more.
const MOST_ALIGNMENT: u32 = 16;

#[derive(Default)]
pub struct Dump<'d> {
    pub family: Family,
    /// By their names in the assembly.
    pub functions: HashMap<&'d [u8], Function<'d>>,
    pub global_registers: Vec<String>,
}

#[derive(Default)]
pub struct Function<'d> {
    pub items: Vec<Item<'d>>,
    pub lacks_vectors: bool,
}

pub enum Item<'d> {
    /// The number in its `.L` name.
    Label(u32),
    Insn(Insn<'d>),
}

pub struct Insn<'d> {
    pub number: u32,
    pub pattern: &'d str,
    /// What to say of each of its instructions, if anything.
    pub fact: String,
    /// It orders accesses even if it has no instruction.
    pub is_barrier: bool,
}

impl<'d> Dump<'d> {
    pub fn read(text: &'d str) -> Self {
        let mut dump = Self::default();
        for function in pieces(text, "\n;; Function ") {
            dump.read_function(function);
        }
        dump
    }

    fn read_function(&mut self, text: &'d str) -> Option<()> {
        // A C++ name may hold anything, so the line is read from its end.
        let (names, _) = text.lines().next()?.rsplit_once(", funcdef_no=")?;
        let name = names.rsplit_once(" (")?.1.trim_start_matches('*');
        let header = &text[..memmem::find(text.as_bytes(), b"\n(")?];
        let registers = |title: &str| {
            let list = header.lines().find_map(|line| line.strip_prefix(";;  ")?.strip_prefix(title))?;
            let register = |entry: &'d str| {
                let (number, name) = entry.trim().split_once(" [")?;
                Some((number.parse::<u32>().ok()?, name))
            };
            Some(list.split(']').filter_map(register))
        };
        let family = Some(Family::using(registers("hardware regs used")?)).filter(|&it| it != Family::Other)?;
        self.family = family;
        let globals = registers("hardware regs used")?.filter(|&(number, _)| !family.is_stack_pointer(number));
        for global in globals.filter_map(|(number, _)| family.name(number)) {
            self.global_registers.extend((!self.global_registers.contains(&global)).then_some(global));
        }
        let results = registers("exit block uses")?.filter(|&(number, _)| !family.is_stack_pointer(number));
        let results: String = results.filter_map(|(number, _)| Some(format!(" {}", family.name(number)?))).collect();
        let lacks_vectors =
            family == Family::Power && !registers("entry block defs")?.any(|(number, _)| (64..96).contains(&number));
        let items = pieces(text, "\n(").filter_map(|record| item(record, family, &results)).collect();
        self.functions.insert(name.as_bytes(), Function { items, lacks_vectors });
        Some(())
    }
}

/// What follows each `separator`, up to the next.
fn pieces<'d>(text: &'d str, separator: &'static str) -> impl Iterator<Item = &'d str> {
    let mut starts = memmem::find_iter(text.as_bytes(), separator).peekable();
    core::iter::from_fn(move || {
        let start = starts.next()? + separator.len();
        Some(&text[start..starts.peek().copied().unwrap_or(text.len())])
    })
}

fn item<'d>(record: &'d str, family: Family, results: &str) -> Option<Item<'d>> {
    let (kind, rest) = record.split_once(' ')?;
    let kind = kind.split(['/', ':']).next()?;
    if kind == "code_label" {
        let numbers = rest.split(' ').map_while(|word| word.parse().ok());
        return numbers.last().map(Item::Label);
    }
    if !["insn", "jump_insn", "call_insn"].contains(&kind) {
        return None;
    }
    let number = rest.split(' ').next()?.parse().ok()?;
    if record.contains("(asm_") {
        let is_volatile = record.contains("(asm_operands/v") || !record.contains("(asm_operands");
        let is_empty = [" (\"\") (\"", "(asm_input (\"\")", "(asm_input/v (\"\")"].iter().any(|it| record.contains(it));
        let is_barrier = record.contains("(mem") || (is_volatile && is_empty);
        return Some(Item::Insn(Insn { number, pattern: "", fact: String::new(), is_barrier }));
    }
    let (body, notes) = record.split_once("\n     (").unwrap_or((record, ""));
    let pattern = body.strip_suffix('}').and_then(|body| body.rsplit_once(" {")).map_or("", |(_, name)| name);
    let has_volatile_access = body.split("(mem/").skip(1).any(|rest| flags(rest).contains('v'));
    let fact = match kind {
        // Under `-msave-restore`, GCC makes tail calls so late that it does not list their arguments.
        "call_insn" if pattern.contains("sibcall") && !notes.contains("(use (") => None,
        // It returns a second time, by a way that the code does not show.
        "call_insn" if notes.contains("REG_SETJMP") => None,
        "call_insn" if notes.contains("REG_NORETURN") && !pattern.contains("sibcall") => {
            uses(record, family).map(|registers| format!("noreturn{registers}"))
        }
        "call_insn" if is_builtin(body) => uses(record, family).map(|registers| format!("builtin{registers}")),
        "call_insn" => uses(record, family).map(|registers| format!("reads{registers}")),
        "jump_insn" if body.contains("return)") => uses(body, family).map(|more| format!("reads{results}{more}")),
        "jump_insn" if body.contains("(use (label_ref") => Some("reads".into()),
        "jump_insn" => probability(notes).map(|percent| format!("taken={percent}")),
        _ if has_volatile_access || body.contains("(unspec_volatile") => Some("volatile".into()),
        // An intrinsic's pattern need not show its access.
        _ if body.contains("(mem") || body.contains("(unspec") => ordinary(body),
        _ => None,
    };
    let fact = fact.filter(|_| !pattern.is_empty()).unwrap_or_default();
    Some(Item::Insn(Insn { number, pattern, fact, is_barrier: has_volatile_access }))
}

/// Whether a call is to a built-in function under its own name, or to one of the compiler's own, which has no declaration.
fn is_builtin(call: &str) -> bool {
    let name = call.split_once("(call (mem").and_then(|(_, callee)| callee.split('"').nth(1));
    name.is_some_and(|name| {
        call.contains(&format!(" [0 __builtin_{name} S")) || name.starts_with("__") && call.contains(">) [0  S")
    })
}

/// The letters up to a mode.
fn flags(text: &str) -> &str {
    text.split([':', ' ']).next().unwrap_or_default()
}

/// The registers in each `use`, unless the size of one is not known.
fn uses(text: &str, family: Family) -> Option<String> {
    let mut list = String::new();
    for register in text.split("(use (reg").skip(1) {
        let mut words = register.split_once(':')?.1.split([' ', ')']);
        let (mode, number) = (words.next()?, words.next()?.parse().ok()?);
        match family.name(number).map(|name| (name, mode_bytes(mode))) {
            Some((name, Some(..=4))) => list += &format!(" {name}"),
            Some((name, bytes)) => list += &format!(" {name}:{}", bytes?),
            None => {}
        }
    }
    // A use of any other form may hide a register.
    let is_plain =
        |rest: &str| ["reg", "mem", "const_int", "symbol_ref", "unspec"].iter().any(|it| rest.starts_with(it));
    text.split("(use (").skip(1).all(is_plain).then_some(list)
}

fn probability(notes: &str) -> Option<u64> {
    let number: u64 = notes.split_once("REG_BR_PROB ")?.1.split(' ').next()?.parse().ok()?;
    Some(((number.min(CERTAIN) * 100) + CERTAIN / 2) / CERTAIN)
}

fn ordinary(body: &str) -> Option<String> {
    let attributes: Vec<(&str, u32)> =
        body.match_indices(" A").filter_map(|(at, _)| memory_attributes(body, at)).collect();
    let is_complete = attributes.len() == body.matches("(mem").count();
    let mut fact = String::from(match attributes.iter().filter(|(text, _)| text.contains(" %sfp+")).count() {
        0 => "ordinary",
        spills if is_complete && spills == attributes.len() => "spill",
        // It is apart neither from spills nor from other memory.
        _ => return None,
    });
    let alignment = attributes.iter().map(|&(_, bits)| bits / 8).min().filter(|&bytes| is_complete && bytes > 1);
    fact.extend(alignment.map(|bytes| format!(" align={}", bytes.min(MOST_ALIGNMENT))));
    // Other cliques are those of inlined calls, and hold only within one call, which may be one trip of a loop.
    if let [(text, _)] = attributes[..]
        && is_complete
        && text.matches(" clique ").count() == 1
        && let Some((_, rest)) = text.split_once(" clique 1 base ")
        && let Some(base) = rest.split(']').next().and_then(|base| base.parse::<u8>().ok())
    {
        fact += &format!(" restrict={base}");
    }
    Some(fact)
}

/// The text of `[1 MEM[...]+0 S4 A32]` and its alignment in bits, given where ` A` stands.
fn memory_attributes(body: &str, at: usize) -> Option<(&str, u32)> {
    let bits = body[at + 2..].split_once("])")?.0.parse().ok()?;
    let mut depth = 1;
    let start = body[..at].bytes().rposition(|byte| {
        depth += i32::from(byte == b']') - i32::from(byte == b'[');
        depth == 0
    })?;
    Some((&body[start..at], bits))
}
