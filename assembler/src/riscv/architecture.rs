//! ISA strings such as `rv64gcv_zba`: reading them, and writing them in the form that attributes have.

use alloc::{
    collections::BTreeMap,
    format,
    string::{String, ToString},
    vec::Vec,
};

use lathe_isa::{Features, riscv::feature::*};

const NO_ROWS: Features = Features(0);

/// The name, its version, what it enables, and the extensions that it brings with it.
const EXTENSIONS_KNOWN: &[(&str, &str, Features, &str)] = &[
    ("i", "2p1", NO_ROWS, ""),
    ("m", "2p0", M, "zmmul"),
    ("a", "2p1", A, ""),
    ("f", "2p2", F, "zicsr"),
    ("d", "2p2", D, "f"),
    ("c", "2p0", C, ""),
    ("b", "1p0", NO_ROWS, "zba zbb zbs"),
    ("v", "1p0", V, "d zve64d zvl128b"),
    ("h", "1p0", NO_ROWS, "zicsr"),
    ("zicond", "1p0", ZICOND, ""),
    ("zicntr", "2p0", NO_ROWS, "zicsr"),
    ("zihpm", "2p0", NO_ROWS, "zicsr"),
    ("zicsr", "2p0", ZICSR, ""),
    ("zifencei", "2p0", ZIFENCEI, ""),
    ("zihintpause", "2p0", ZIHINTPAUSE, ""),
    ("zmmul", "1p0", ZMMUL, ""),
    ("zfh", "1p0", ZFH, "zfhmin"),
    ("zfhmin", "1p0", ZFHMIN, "f"),
    ("zba", "1p0", ZBA, ""),
    ("zbb", "1p0", ZBB, ""),
    ("zbc", "1p0", ZBC, ""),
    ("zbs", "1p0", ZBS, ""),
    ("zvbb", "1p0", ZVBB, "zve32x"),
    ("zvfh", "1p0", ZVFH, "zve32f zfhmin"),
    ("zvfhmin", "1p0", NO_ROWS, "zve32f"),
    ("zve32x", "1p0", VECTOR, "zvl32b"),
    ("zve32f", "1p0", VECTOR_FLOAT, "f zve32x"),
    ("zve64x", "1p0", NO_ROWS, "zve32x zvl64b"),
    ("zve64f", "1p0", NO_ROWS, "zve32f zve64x"),
    ("zve64d", "1p0", NO_ROWS, "d zve64f"),
    ("svinval", "1p0", NO_ROWS, ""),
];

/// Newer names for parts of an extension. They are left out beside it, since older linkers do not know them.
const PARTS: &[(&str, &str)] = &[("zaamo", "a"), ("zalrsc", "a"), ("zca", "c"), ("zcd", "c"), ("zcf", "c")];

const LETTER_ORDER: &str = "imafdqlcbkjtpvnh";

/// The enabled extensions, each with its version.
#[derive(Clone, Default)]
pub struct Architecture {
    extensions: BTreeMap<String, String>,
    /// Under the specification of 2017, the base has the CSR instructions and `fence.i`.
    pub has_old_base: bool,
}

/// Splits a version such as `2p1` off the end of a name.
fn split_version(word: &str) -> (&str, &str) {
    let digit = |character: char| character.is_ascii_digit();
    let name = word.trim_end_matches(digit);
    let before_point = name.strip_suffix('p').filter(|rest| name.len() < word.len() && rest.ends_with(digit));
    word.split_at(before_point.map_or(name, |rest| rest.trim_end_matches(digit)).len())
}

impl Architecture {
    /// Replaces the extensions with those of an ISA string.
    pub fn choose(&mut self, text: &str, word_bits: u8) -> Result<(), String> {
        let lower = text.to_ascii_lowercase();
        let rest = lower.strip_prefix(&format!("rv{word_bits}")).filter(|rest| rest.starts_with(['i', 'g']));
        let rest = rest.ok_or_else(|| format!("`{text}` does not start with rv{word_bits}i or rv{word_bits}g"))?;
        self.extensions.clear();
        for mut word in rest.split('_') {
            while word.starts_with(|first: char| first.is_ascii_alphabetic() && !"zsx".contains(first)) {
                let digits = |from: usize| from + word[from..].bytes().take_while(u8::is_ascii_digit).count();
                let major = digits(1);
                let has_minor = major > 1 && word[major..].starts_with('p') && digits(major + 1) > major + 1;
                let (letter, after) = word.split_at(if has_minor { digits(major + 1) } else { major });
                self.add(letter)?;
                word = after;
            }
            if !word.is_empty() {
                self.add(word)?;
            }
        }
        Ok(())
    }

    /// Adds an extension, which may have a version, with all that it implies.
    pub fn add(&mut self, word: &str) -> Result<(), String> {
        let (name, version) = split_version(word);
        let length = name.strip_prefix("zvl").and_then(|rest| rest.strip_suffix('b')?.parse::<u32>().ok());
        let (usual, implied) = match (EXTENSIONS_KNOWN.iter().find(|row| row.0 == name), length) {
            _ if name == "g" => return "i m a f d zicsr zifencei".split(' ').try_for_each(|part| self.add(part)),
            (Some(&(_, usual, _, implied)), _) => (usual, implied.to_string()),
            (_, Some(32)) => ("1p0", String::new()),
            (_, Some(bits @ 64..)) if bits.is_power_of_two() => ("1p0", format!("zvl{}b", bits / 2)),
            // A compiler lists all that the processor has. Instructions that Lathe lacks are refused where they stand.
            _ if name.len() > 1 && !version.is_empty() && !name.contains("inx") => (version, String::new()),
            _ => return Err(format!("the extension `{word}` is not supported")),
        };
        if version.is_empty() && self.extensions.contains_key(name) {
            return Ok(());
        }
        let version = if version.is_empty() { usual } else { version };
        self.extensions
            .insert(name.into(), if version.contains('p') { version.into() } else { format!("{version}p0") });
        implied.split_whitespace().try_for_each(|more| self.add(more))
    }

    pub fn remove(&mut self, name: &str) {
        self.extensions.remove(split_version(name).0);
    }

    pub fn features(&self) -> u64 {
        let is_old = self.has_old_base || self.extensions.get("i").is_some_and(|version| version == "2p0");
        let enabled = EXTENSIONS_KNOWN.iter().filter(|row| self.extensions.contains_key(row.0));
        enabled.fold(if is_old { ZICSR.0 | ZIFENCEI.0 } else { 0 }, |all, row| all | row.2.0)
    }

    /// The string with every version, in the canonical order.
    pub fn text(&self, word_bits: u8) -> String {
        let is_part =
            |name: &str| PARTS.iter().any(|&(part, whole)| part == name && self.extensions.contains_key(whole));
        let mut extensions: Vec<_> = self.extensions.iter().filter(|(name, _)| !is_part(name)).collect();
        let rank = |letter: u8| LETTER_ORDER.find(char::from(letter)).unwrap_or(LETTER_ORDER.len());
        extensions.sort_by_key(|(name, _)| match *name.as_bytes() {
            [letter] => (0, rank(letter)),
            [b'z', letter, ..] => (1, rank(letter)),
            _ => (2, 0),
        });
        let words: Vec<_> = extensions.iter().map(|(name, version)| format!("{name}{version}")).collect();
        format!("rv{word_bits}{}", words.join("_"))
    }
}
