//! The `lathe:` comments and the flags that choose functions.

use alloc::{format, string::String, vec::Vec};

use lathe_assembler::{Kind, Place, Program};
use lathe_isa::Units;
use wildcard::Wildcard;

use crate::{Options, function::survey::Region};

/// A `lathe: vectorize` comment, which is about the next loop or the one that it stands in.
#[derive(Clone, Copy, Debug)]
pub struct VectorizeHint {
    pub place: Place,
    pub width: Option<u32>,
    pub interleave: Option<u32>,
}

/// What the user has said of one function.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub excluded: bool,
    /// `--only` names it, which opens its inline assembly to the passes.
    pub named: bool,
    pub live: Units,
    /// All the registers that hold its results.
    pub returns: Option<Units>,
    pub vectorize: Vec<VectorizeHint>,
}

impl Hints {
    pub fn of(program: &Program, region: &Region, options: &Options, errors: &mut Vec<(Place, String)>) -> Self {
        let name = program.symbol(region.symbol).name();
        // A compiler names a function's clones and parts `f.constprop.0`, `f.cold` and so on.
        let original = name.iter().skip(1).position(|&byte| byte == b'.').map_or(name, |dot| &name[..=dot]);
        let is_match = |glob: Wildcard| glob.is_match(name) || glob.is_match(original);
        let matches = |globs: &[String]| globs.iter().any(|glob| Wildcard::new(glob.as_bytes()).is_ok_and(is_match));
        let named = matches(&options.only);
        let mut hints =
            Self { excluded: matches(&options.skip) || !(named || options.only.is_empty()), named, ..Self::default() };
        for statement in &program.statements()[region.preamble..region.statements.end] {
            if let Kind::Hint(hint) = statement.kind
                && let Err(message) = hints.read(program, program.hint(hint), statement.place)
            {
                errors.push((statement.place, message));
            }
        }
        hints
    }

    fn read(&mut self, program: &Program, text: &str, place: Place) -> Result<(), String> {
        let text = text.to_ascii_lowercase();
        let mut words = text.split([' ', '\t', ',', '\r']).filter(|word| !word.is_empty());
        match words.next().unwrap_or_default() {
            "off" => self.excluded = true,
            hint @ ("live" | "returns") => {
                let (isa, mut units) = (program.instruction_set(), Units::NONE);
                for word in words {
                    units |= match (word, isa.register_named(word.as_bytes())) {
                        (_, Some(register)) => register.units(),
                        ("flags", _) => isa.convention().flags,
                        ("all", _) => isa.convention().all,
                        _ => return Err(format!("`{word}` in `lathe: {hint}` is not a register, `flags` or `all`")),
                    };
                }
                *(if hint == "live" { &mut self.live } else { self.returns.get_or_insert_default() }) |= units;
            }
            "vectorize" => {
                let mut hint = VectorizeHint { place, width: None, interleave: None };
                for word in words {
                    let setting = word.split_once('=').and_then(|(key, value)| Some((key, value.parse::<u32>().ok()?)));
                    match setting.filter(|(_, value)| value.is_power_of_two()) {
                        Some(("width", value)) => hint.width = Some(value),
                        Some(("interleave", value)) => hint.interleave = Some(value),
                        _ => return Err(format!("`{word}` is not `width=N` or `interleave=N` with N a power of two")),
                    }
                }
                self.vectorize.push(hint);
            }
            other => {
                return Err(format!("unknown hint `{other}`; the hints are `off`, `live`, `returns` and `vectorize`"));
            }
        }
        Ok(())
    }
}
