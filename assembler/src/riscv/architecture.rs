//! ISA strings such as `rv64gcv_zba`: reading them, and writing them in the form that attributes have.

use alloc::{
    collections::BTreeMap,
    format,
    string::{String, ToString},
    vec::Vec,
};

use lathe_isa::{Features, riscv::feature::*};

use super::extensions::{self, USUAL_VERSION};

/// Newer names for parts of an extension. They are left out beside it, since older linkers do not know them.
const PARTS: &[(&str, &str)] = &[("zaamo", "a"), ("zalrsc", "a"), ("zca", "c"), ("zcd", "c"), ("zcf", "c")];

const LETTER_ORDER: &str = "eimafdqlcbkjtpvnh";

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
    /// Replaces the extensions with those of an ISA string, which may start with a profile.
    pub fn choose(&mut self, text: &str, word_bits: u8) -> Result<(), String> {
        let (lower, size) = (text.to_ascii_lowercase(), word_bits.to_string());
        let (head, tail) = lower.split_once('_').unwrap_or((&lower, ""));
        self.extensions.clear();
        let rest = match lower.strip_prefix("rv").and_then(|rest| rest.strip_prefix(&size)) {
            Some(rest) if rest.starts_with(['i', 'e', 'g']) => rest,
            _ if head.ends_with(&size) && extensions::group(head).is_some() => self.add(head).map(|()| tail)?,
            _ => {
                return Err(format!(
                    "`{text}` does not start with rv{size}i, rv{size}e, rv{size}g or a {size}-bit profile"
                ));
            }
        };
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
        if let Some(members) = extensions::group(word).or_else(|| extensions::group(name)) {
            return members.split(' ').try_for_each(|member| self.add(member));
        }
        let length = name.strip_prefix("zvl").and_then(|rest| rest.strip_suffix('b')?.parse::<u32>().ok());
        let is_name = name.len() > 1
            && name.starts_with(['z', 's', 'x'])
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let (usual, implied) = match (extensions::known(name), length) {
            (Some(known), _) => (known.version, known.implies.to_string()),
            (_, Some(bits @ 64..)) if bits.is_power_of_two() => (USUAL_VERSION, format!("zvl{}b", bits / 2)),
            // A compiler lists all that the processor has. Instructions that Lathe lacks are refused where they stand.
            (_, None | Some(32)) if is_name => (USUAL_VERSION, String::new()),
            _ => return Err(format!("`{word}` is not the name of an extension")),
        };
        if version.is_empty() && self.extensions.contains_key(name) {
            return Ok(());
        }
        let version = if version.is_empty() { usual } else { version };
        self.extensions
            .insert(name.into(), if version.contains('p') { version.into() } else { format!("{version}p0") });
        implied.split_whitespace().try_for_each(|more| self.add(more))
    }

    /// Takes an extension away with its parts, which a compiler may have spelled out.
    pub fn remove(&mut self, word: &str) {
        let name = split_version(word).0;
        self.extensions.retain(|known, _| known != name && !PARTS.contains(&(known, name)));
    }

    /// Whether there are compressed instructions beyond those of C.
    pub fn builds_on_compressed(&self) -> bool {
        self.extensions.keys().any(|name| name.starts_with("zc") && !PARTS.contains(&(name, "c")))
    }

    /// The error is for extensions that give one encoding two meanings.
    pub fn features(&self, word_bits: u8) -> Result<Features, String> {
        let has = |name: &str| self.extensions.contains_key(name);
        let enabled = self.extensions.keys().filter_map(|name| extensions::known(name));
        let mut all = enabled.flat_map(|extension| extension.enables).fold(0, |all, one| all | one.0);
        if self.has_old_base || self.extensions.get("i").is_some_and(|version| version == "2p0") {
            all |= ZICSR.0 | ZIFENCEI.0;
        }
        if has("c") && has("d") {
            all |= ZCD.0;
        }
        if (has("c") || has("zce")) && has("f") && word_bits == 32 {
            all |= ZCF.0;
        }
        let features = Features(all | if word_bits == 64 { RV64.0 } else { RV32.0 });
        if features.has(ZCF) && word_bits == 64 {
            Err("`zcf` is only for 32-bit targets".into())
        } else if features.has(ZCD) && (has("zcmp") || has("zcmt")) {
            Err("`zcmp` and `zcmt` take the encodings of `zcd`, which `c` with `d` includes".into())
        } else if features.has(ZCF) && has("zclsd") {
            Err("`zclsd` takes the encodings of `zcf`, which `c` with `f` includes".into())
        } else if has("f") && has("zfinx") {
            Err("`zfinx` takes the encodings of `f`".into())
        } else {
            Ok(features)
        }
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
