//! Expands a line that stands for several.

use crate::Fallible;

/// Variants of a row, each with a text for every column. The first column names the family.
pub struct Family {
    columns: Vec<String>,
    variants: Vec<Vec<String>>,
}

impl Family {
    /// Reads `int size bits = i8 0 8, i16 1 16`. A text in quotes may hold anything, and `-` is the empty one.
    pub fn parse(text: &str) -> Fallible<Self> {
        let (columns, body) = text.split_once('=').ok_or("a family needs `=`")?;
        let columns: Vec<String> = columns.split_whitespace().map(String::from).collect();
        let mut variants = vec![Vec::new()];
        for (index, stretch) in body.split('"').enumerate() {
            let spaced = stretch.replace(',', " , ");
            let quoted = index % 2 == 1;
            for word in if quoted { vec![stretch] } else { spaced.split_whitespace().collect() } {
                let last = variants.len() - 1;
                match word {
                    "," if !quoted => variants.push(Vec::new()),
                    "-" if !quoted => variants[last].push(String::new()),
                    _ => variants[last].push(bracketed(word)),
                }
            }
        }
        match variants.iter().find(|variant| variant.len() != columns.len()) {
            Some(variant) => Err(format!("{variant:?} does not fill the columns {columns:?}")),
            None => Ok(Self { columns, variants }),
        }
    }
}

/// Every line that `line` stands for. A later family hides an earlier one of the same name.
pub fn expand(line: &str, families: &[Family]) -> Fallible<Vec<String>> {
    let mut lines = Vec::new();
    for choice in choices(&bracketed(line))? {
        multiply(choice, families, &mut lines)?;
    }
    Ok(lines)
}

/// Spells every variable `$(name)`, so that no text that is put beside one can join its name.
fn bracketed(text: &str) -> String {
    let (mut whole, mut done) = (String::new(), 0);
    for variable in variables(text) {
        whole.extend([&text[done..variable.start], "$(", variable.name, ")"]);
        done = variable.end;
    }
    whole + &text[done..]
}

/// All `{a/b}` groups of a line advance together. Braces with no slash between them are ordinary text.
fn choices(line: &str) -> Fallible<Vec<String>> {
    let mut parts: Vec<Vec<&str>> = Vec::new();
    let mut rest = line;
    while let Some(close) = rest.find('}') {
        match rest[..close].rfind('{').filter(|&open| rest[open..close].contains('/')) {
            Some(open) => parts.extend([vec![&rest[..open]], rest[open + 1..close].split('/').collect()]),
            None => parts.push(vec![&rest[..=close]]),
        }
        rest = &rest[close + 1..];
    }
    parts.push(vec![rest]);
    let count = parts.iter().map(Vec::len).max().unwrap_or(1);
    if let Some(part) = parts.iter().find(|part| part.len() != 1 && part.len() != count) {
        return Err(format!("{part:?} should have {count} choices"));
    }
    Ok((0..count).map(|index| parts.iter().map(|part| part[index % part.len()]).collect()).collect())
}

fn multiply(line: String, families: &[Family], lines: &mut Vec<String>) -> Fallible<()> {
    let Some(first) = variables(&line).next() else {
        lines.push(line);
        return Ok(());
    };
    let named = |variable: Variable| families.iter().rfind(|family| family.columns[0] == variable.name);
    // One whose texts use the columns of others goes first, and otherwise the last.
    let uses_others = |family: &&Family| family.variants.iter().flatten().any(|text| text.contains('$'));
    let family = variables(&line).filter_map(named).max_by_key(uses_others);
    let family = family.ok_or_else(|| format!("no family here has `${}`", first.name))?;
    for variant in &family.variants {
        let (mut filled, mut done) = (String::new(), 0);
        for variable in variables(&line) {
            if let Some(column) = family.columns.iter().position(|column| column == variable.name) {
                filled.extend([&line[done..variable.start], &variant[column]]);
                done = variable.end;
            }
        }
        multiply(filled + &line[done..], families, lines)?;
    }
    Ok(())
}

/// A use of `$name` or `$(name)`.
struct Variable<'a> {
    name: &'a str,
    start: usize,
    end: usize,
}

fn variables(line: &str) -> impl Iterator<Item = Variable<'_>> {
    line.match_indices('$').map(|(start, _)| {
        let bracket = usize::from(line[start + 1..].starts_with('('));
        let rest = &line[start + 1 + bracket..];
        let name = &rest[..rest.find(|letter: char| !letter.is_ascii_lowercase()).unwrap_or(rest.len())];
        Variable { name, start, end: start + 1 + name.len() + 2 * bracket }
    })
}
