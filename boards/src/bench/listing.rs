//! A function's text before and after, with its remarks.

use lathe_driver::Remark;
use serde::Serialize;

/// One function that has loops.
#[derive(Debug, Serialize)]
pub struct Rewrite {
    /// Its name.
    pub function: String,
    /// What became of each loop.
    pub remarks: Vec<String>,
    /// Its text as it was given, or nothing if a macro or another file defines it.
    pub before: String,
    /// Its text as `lathe opt` prints it.
    pub after: String,
}

/// The loops of `function` and of the functions that it names. If its text is not found, those of the whole file.
pub fn rewrites(function: &str, before: &[u8], after: &[u8], remarks: &[Remark]) -> Vec<Rewrite> {
    let (before, after) = (String::from_utf8_lossy(before), String::from_utf8_lossy(after));
    let root = text_of(&after, function);
    let is_reached = |name: &str| root.is_empty() || words(&root).any(|word| word == name);
    let functions = remarks.chunk_by(|first, second| first.function == second.function);
    functions
        .filter(|remarks| is_reached(&remarks[0].function))
        .map(|remarks| Rewrite {
            function: remarks[0].function.clone(),
            remarks: remarks.iter().map(Remark::to_string).collect(),
            before: text_of(&before, &remarks[0].function),
            after: text_of(&after, &remarks[0].function),
        })
        .collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !(it.is_alphanumeric() || "_.$".contains(it))).filter(|word| !word.is_empty())
}

fn label(line: &str) -> Option<&str> {
    line.trim_start_matches(['\u{feff}', ' ', '\t']).split_once(':').map(|(label, _)| label)
}

/// From a function's label to its end, without debug directives.
fn text_of(source: &str, function: &str) -> String {
    let starts = |line: &str, directives: &[&str]| directives.iter().any(|it| line.trim_start().starts_with(it));
    let lines = source.lines().skip_while(|line| label(line) != Some(function));
    let lines = lines.take_while(|line| !starts(line, &[".size", ".glob"]));
    lines.filter(|line| !starts(line, &[".loc ", ".loc\t", ".cfi_", ".LVL"])).map(|line| format!("{line}\n")).collect()
}

/// Each line, and whether it lies between a label and a later use of it. That is enough to show where loops are.
pub(super) fn mark_loops(text: &str) -> Vec<(&str, bool)> {
    let mut lines: Vec<(&str, bool)> = text.lines().map(|line| (line, false)).collect();
    let mut labels = std::collections::HashMap::new();
    for end in 1..lines.len() {
        labels.extend(label(lines[end].0).map(|label| (label, end)));
        let target = words(lines[end].0).last().filter(|_| !lines[end].0.trim_end().ends_with(':')).unwrap_or("");
        let name = if target.starts_with(|first: char| first.is_ascii_digit()) {
            target.strip_suffix('b')
        } else {
            Some(target)
        };
        if let Some(&start) = name.and_then(|name| labels.get(name)) {
            lines[start..=end].iter_mut().for_each(|line| line.1 = true);
        }
    }
    lines
}
