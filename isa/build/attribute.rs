//! Reads the column of a row that gives its features, effects, role and lanes.

use crate::{Fallible, program::Vocabulary, table::Table};

/// What a row says besides its syntax, bits and meaning. Texts are Rust.
#[derive(Clone, Default)]
pub struct Traits {
    pub size: u8,
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    pub loads: bool,
    pub stores: bool,
    /// Some operands must not overlap.
    pub checked: bool,
    pub pinned: bool,
    pub features: Vec<String>,
    marks: Vec<String>,
    pub flow: Option<String>,
    pub role: Option<String>,
    lanes: Option<String>,
}

/// Each word with the value that it stands for; a `%` takes the next argument.
const WORDS: &[(&str, &str)] = &[
    ("jump", "Flow::Jump"),
    ("branch", "Flow::Branch"),
    ("call", "Flow::Call"),
    ("return", "Flow::Return"),
    ("maybe_return", "Flow::MaybeReturn"),
    ("indirect", "Flow::Indirect"),
    ("table", "Flow::Table"),
    ("trap", "Flow::Trap"),
    ("nop", "Role::Nop"),
    ("open_block", "Role::OpenBlock { slots: % }"),
    ("compare_and_open", "Role::CompareAndOpenBlock { slots: % }"),
    ("compare_lanes", "Role::CompareLanes"),
    ("tail_mask", "Role::TailMask { bits: % }"),
    ("invert_mask", "Role::InvertMask"),
    ("splat", "Role::Splat { bits: % }"),
    ("indices", "Role::Indices { bits: % }"),
    ("loop_start", "Role::LoopStart { tail_bits: None }"),
    ("tail_loop_start", "Role::LoopStart { tail_bits: Some(%) }"),
    ("loop_end", "Role::LoopEnd { tail_predicated: false }"),
    ("tail_loop_end", "Role::LoopEnd { tail_predicated: true }"),
    ("clear_tail", "Role::ClearTail"),
    ("push", "Role::Push"),
    ("pop", "Role::Pop"),
    ("configure", "Role::Configure"),
    ("high_address", "Role::HighAddress"),
    ("protection", "Role::Protection"),
    ("each", "Lanes::Each { bits: %, zero: Zero::%, float: false }"),
    ("each_float", "Lanes::Each { bits: %, zero: Zero::%, float: true }"),
    ("load_lanes", "Lanes::Load { bits: % }"),
    ("store_lanes", "Lanes::Store { bits: % }"),
    ("reduce", "Lanes::Reduce { bits: %, skips_zero: false }"),
    ("sum", "Lanes::Reduce { bits: %, skips_zero: true }"),
    ("across", "Lanes::Across"),
    ("whole", "Lanes::Whole"),
];

impl Traits {
    /// Adds the words of `text`.
    pub fn add(&mut self, text: &str, table: &Table) -> Fallible<()> {
        for word in text.split_whitespace() {
            if let Some((access @ ("r" | "w" | "m"), names)) = word.split_once(':') {
                for name in names.split(',') {
                    let units = table.vocabulary.units(name)?;
                    self.reads.extend(units.iter().filter(|_| access != "w").cloned());
                    self.writes.extend(units.into_iter().filter(|_| access != "r"));
                }
                continue;
            }
            match word {
                "load" => self.loads = true,
                "store" => self.stores = true,
                "pair" => self.size = 8,
                "pinned" => self.pinned = true,
                _ if table.features.iter().any(|(name, _)| name == word) => {
                    self.features.push(format!(" | feature::{word}.0"));
                }
                _ if table.marks.iter().any(|name| name == word) => self.marks.push(format!(" | mark::{word}")),
                _ => self.add_value(word)?,
            }
        }
        Ok(())
    }

    fn add_value(&mut self, word: &str) -> Fallible<()> {
        let mut parts = word.trim_end_matches(')').split(['(', ',']);
        let name = parts.next();
        let (_, template) =
            WORDS.iter().find(|(known, _)| Some(*known) == name).ok_or_else(|| format!("unknown word `{word}`"))?;
        if parts.clone().count() != template.matches('%').count() {
            return Err(format!("`{word}` does not fill `{template}`"));
        }
        let value = Some(parts.fold((*template).to_owned(), |value, argument| value.replacen('%', argument, 1)));
        match template.split_once("::") {
            Some(("Flow", _)) => self.flow = value,
            Some(("Role", _)) => self.role = value,
            _ => self.lanes = value,
        }
        Ok(())
    }

    /// The engine's `Traits`, as Rust.
    pub fn rust(&self, vocabulary: &mut Vocabulary) -> Fallible<String> {
        let Self { size, loads, stores, checked, pinned, .. } = self;
        Ok(format!(
            "Traits {{ features: &Features(0{}), marks: 0{}, size: {size}, reads: {}, writes: {}, loads: {loads}, \
             stores: {stores}, pinned: {pinned}, checked: {checked}, flow: {}, role: {}, lanes: {} }}",
            self.features.concat(),
            self.marks.concat(),
            vocabulary.set(self.reads.clone())?,
            vocabulary.set(self.writes.clone())?,
            self.flow.as_deref().unwrap_or("Flow::Next"),
            self.role.as_deref().unwrap_or("Role::Ordinary"),
            self.lanes.as_deref().unwrap_or("Lanes::Scalar"),
        ))
    }
}
