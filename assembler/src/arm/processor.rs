//! The names of processors, architectures, extensions and float units, and what each enables.

use alloc::{format, string::String, vec::Vec};

use lathe_isa::{
    Features,
    arm::feature::{BASELINE, DOUBLE, DSP, FIRST_DATAPATH, FLOAT, HALF, MVE, MVE_FLOAT, PACBTI, V8, V8_1},
};

const FLOAT_UNIT: u64 = FLOAT.0 | DOUBLE.0 | HALF.0;
const HELIUM: u64 = V8.0 | V8_1.0 | DSP.0 | MVE.0 | MVE_FLOAT.0 | FLOAT_UNIT;

/// The name, the name in attributes, `Tag_CPU_arch` and the features.
type Model = (&'static str, &'static str, u64, u64);

const ARCHITECTURES: &[Model] = &[
    ("armv8.1-m.main", "8.1-M.MAIN", 21, V8.0 | V8_1.0),
    ("armv8-m.main", "8-M.MAIN", 17, V8.0),
    ("armv7e-m", "7E-M", 13, DSP.0),
    ("armv7-m", "7-M", 10, 0),
    ("armv7", "7", 10, 0),
    ("armv8-m.base", "8-M.BASE", 16, BASELINE.0 | V8.0),
    ("armv6s-m", "6S-M", 12, BASELINE.0),
    ("armv6-m", "6-M", 11, BASELINE.0),
    // Libraries name these for Thumb routines that are to run anywhere.
    ("armv6", "6", 6, BASELINE.0),
    ("armv5te", "5TE", 4, BASELINE.0),
    ("armv5t", "5T", 3, BASELINE.0),
    ("armv4t", "4T", 2, BASELINE.0),
];

const PROCESSORS: &[Model] = &[
    ("cortex-m55", "Cortex-M55", 21, HELIUM),
    ("cortex-m85", "Cortex-M85", 21, HELIUM | PACBTI.0),
    ("cortex-m52", "Cortex-M52", 21, HELIUM | PACBTI.0),
    ("cortex-m35p", "Cortex-M35P", 17, V8.0 | DSP.0),
    ("cortex-m33", "Cortex-M33", 17, V8.0 | DSP.0),
    ("cortex-m7", "Cortex-M7", 13, DSP.0),
    ("cortex-m4", "Cortex-M4", 13, DSP.0),
    ("cortex-m3", "Cortex-M3", 10, 0),
    ("cortex-m23", "Cortex-M23", 16, BASELINE.0 | V8.0),
    ("cortex-m1", "Cortex-M1", 12, BASELINE.0),
    ("cortex-m0plus", "Cortex-M0+", 12, BASELINE.0),
    ("cortex-m0", "Cortex-M0", 12, BASELINE.0),
    ("star-mc1", "STAR-MC1", 17, V8.0 | DSP.0),
];

/// The name, what it adds, and what goes with it after `no`.
const EXTENSIONS: &[(&str, u64, u64)] = &[
    ("dsp", DSP.0, DSP.0 | MVE.0 | MVE_FLOAT.0),
    ("fp", FLOAT.0 | HALF.0, FLOAT_UNIT | MVE_FLOAT.0),
    ("fpv5", FLOAT.0, FLOAT_UNIT),
    ("fp.dp", FLOAT_UNIT, DOUBLE.0),
    ("fp16", FLOAT.0 | HALF.0, HALF.0),
    ("mve", DSP.0 | MVE.0, MVE.0 | MVE_FLOAT.0),
    ("mve.fp", DSP.0 | MVE.0 | MVE_FLOAT.0 | FLOAT.0 | HALF.0, MVE_FLOAT.0),
    ("pacbti", PACBTI.0, PACBTI.0),
    ("sec", 0, 0),
    ("idiv", 0, 0),
    ("ras", 0, 0),
    ("lob", 0, 0),
    ("os", 0, 0),
    ("cde", 0, 0),
];

/// The name, the features, and `Tag_FP_arch`.
const FLOAT_UNITS: &[(&str, u64, u8)] = &[
    ("softvfp", 0, NEWEST_UNIT),
    ("none", 0, NEWEST_UNIT),
    ("vfp", FLOAT.0 | DOUBLE.0, 2),
    ("vfpv2", FLOAT.0 | DOUBLE.0, 2),
    ("vfpv3-d16", FLOAT.0 | DOUBLE.0, 4),
    ("vfpv3xd", FLOAT.0, 4),
    ("fpv4-sp-d16", FLOAT.0, 6),
    ("vfpv4-d16", FLOAT.0 | DOUBLE.0, 6),
    ("fpv5-sp-d16", FLOAT.0, NEWEST_UNIT),
    ("fpv5-d16", FLOAT.0 | DOUBLE.0, NEWEST_UNIT),
    ("fp-armv8", FLOAT.0 | DOUBLE.0, 7),
    ("fp-armv8-fullfp16-sp-d16", FLOAT.0 | HALF.0, NEWEST_UNIT),
    ("fp-armv8-fullfp16-d16", FLOAT_UNIT, NEWEST_UNIT),
];

const NEWEST_UNIT: u8 = 8;

/// Flags that change nothing here.
const HARMLESS_FLAGS: &[&str] = &[
    "-EL",
    "-k",
    "-mlittle-endian",
    "-mthumb",
    "-mthumb-interwork",
    "-meabi=5",
    "-mwarn-deprecated",
    "-mno-warn-deprecated",
    "-mwarn-syms",
    "-mno-warn-syms",
    "-mwarn-restrict-it",
    "-mno-warn-restrict-it",
    "-mfp16-format=ieee",
    "-mimplicit-it=never",
    "-mimplicit-it=arm",
];

pub struct Processor {
    /// The flags say that no float or vector instruction may be added.
    pub has_soft_floats: bool,
    pub name: &'static str,
    pub architecture: u64,
    pub features: Features,
    /// The features that a float unit's name has given, which outlast a change of architecture.
    named_unit: u64,
    pub unit_version: u8,
    /// An instruction with a condition may stand outside an IT block.
    pub has_implicit_blocks: bool,
}

impl Default for Processor {
    fn default() -> Self {
        let (_, name, architecture, features) = PROCESSORS[0];
        Self {
            name,
            architecture,
            features: Features(features),
            named_unit: 0,
            unit_version: NEWEST_UNIT,
            has_implicit_blocks: false,
            has_soft_floats: false,
        }
    }
}

/// What tells names apart. Clang passes on `thumbv8m.main` or `armv7em` as the user wrote it.
fn essence(name: &str) -> Vec<u8> {
    let mut name = name.as_bytes().to_ascii_lowercase();
    name.retain(|&byte| byte != b'-');
    let name = name.strip_suffix(b".smallmultiply").unwrap_or(&name);
    name.strip_prefix(b"thumb").or(name.strip_prefix(b"arm")).unwrap_or(name).into()
}

/// The feature of `cdecp0` to `cdecp7`, as a row of [`EXTENSIONS`].
fn datapath(name: &str) -> Option<(&'static str, u64, u64)> {
    let [b'c', b'd', b'e', b'c', b'p', digit @ b'0'..=b'7'] = name.as_bytes() else { return None };
    let feature = FIRST_DATAPATH.0 << (digit - b'0');
    Some(("", feature, feature))
}

impl Processor {
    /// Gives whether they name a processor or an architecture.
    pub fn apply_flags(&mut self, flags: &[String]) -> Result<bool, String> {
        let mut names_model = false;
        for flag in flags {
            match flag.split_once('=') {
                Some((kind @ ("-march" | "-mcpu"), name)) => {
                    if kind == "-march" { self.choose_architecture(name) } else { self.choose_processor(name) }?;
                    names_model = true;
                }
                Some(("-mfloat-abi", name @ ("hard" | "softfp" | "soft"))) => self.has_soft_floats = name == "soft",
                Some(("-mfpu", name)) => self.choose_unit(name)?,
                Some(("-mimplicit-it", "always" | "thumb")) => self.has_implicit_blocks = true,
                _ if HARMLESS_FLAGS.contains(&flag.as_str()) => {}
                _ => return Err(format!("`{flag}` is not supported for cortex-m55")),
            }
        }
        Ok(names_model)
    }

    pub fn choose_architecture(&mut self, name: &str) -> Result<(), String> {
        self.choose(ARCHITECTURES, "architecture", name)
    }

    pub fn choose_processor(&mut self, name: &str) -> Result<(), String> {
        self.choose(PROCESSORS, "processor", name)
    }

    fn choose(&mut self, models: &[Model], what: &str, name: &str) -> Result<(), String> {
        let mut parts = name.split('+');
        let base = parts.next().unwrap_or_default();
        let Some(&(_, shown, architecture, features)) = models.iter().find(|model| essence(model.0) == essence(base))
        else {
            let known: Vec<_> = models.iter().map(|model| model.0).collect();
            return Err(format!("the {what} `{base}` is not supported; Lathe has {}", known.join(", ")));
        };
        (self.name, self.architecture, self.features) = (shown, architecture, Features(features | self.named_unit));
        parts.try_for_each(|extension| self.extend(extension))
    }

    pub fn extend(&mut self, name: &str) -> Result<(), String> {
        let row =
            |name: &str| EXTENSIONS.iter().copied().find(|row| row.0.eq_ignore_ascii_case(name)).or(datapath(name));
        match (row(name), name.strip_prefix("no").and_then(row)) {
            (Some((_, 1.., _)), _) if self.features.has(BASELINE) => {
                return Err(format!("the extension `{name}` needs armv7-m or armv8-m.main"));
            }
            (Some((_, added, _)), _) if self.features.has(V8_1) => self.features.0 |= added,
            (Some((_, added, _)), _) if added & (MVE.0 | PACBTI.0) == 0 => self.features.0 |= added & !HALF.0,
            (Some(_), _) => return Err(format!("the extension `{name}` needs armv8.1-m.main")),
            (_, Some((.., removed))) => self.features.0 &= !removed,
            _ => return Err(format!("the extension `{name}` is not supported")),
        }
        Ok(())
    }

    pub fn choose_unit(&mut self, name: &str) -> Result<(), String> {
        let row = FLOAT_UNITS.iter().find(|row| row.0.eq_ignore_ascii_case(name));
        let &(_, mut features, version) = row.ok_or_else(|| format!("the float unit `{name}` is not supported"))?;
        (self.named_unit, self.unit_version) = (features, version);
        // Every float unit of Armv8.1-M has half precision.
        if features != 0 && self.features.has(V8_1) {
            features |= HALF.0;
        }
        self.features.0 = self.features.0 & !(FLOAT_UNIT | if features == 0 { MVE_FLOAT.0 } else { 0 }) | features;
        Ok(())
    }
}
