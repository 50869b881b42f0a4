//! Writes a compiled table as flat Rust arrays.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use crate::{
    Fallible,
    format::{ALIAS, NONE, PAGE_ROWS, ROW_BITS, TRAITS_BITS, hash},
    intern,
    table::Table,
};

/// Byte strings laid end to end, each stored once.
#[derive(Default)]
struct Pool<'a> {
    bytes: Vec<u8>,
    offsets: HashMap<&'a [u8], usize>,
}

impl<'a> Pool<'a> {
    fn add(&mut self, item: &'a [u8]) -> usize {
        *self.offsets.entry(item).or_insert_with(|| {
            self.bytes.extend(item);
            self.bytes.len() - item.len()
        })
    }

    fn literal(&self) -> String {
        format!("b\"{}\"", self.bytes.escape_ascii())
    }
}

/// The source of `TABLES`.
pub fn statics(table: &Table) -> Fallible<String> {
    // A mnemonic's rows become neighbours, and keep the order in which they are tried.
    let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, row) in table.rows.iter().enumerate() {
        groups.entry(&row.mnemonic).or_default().push(index);
    }
    let mut places = vec![0; table.rows.len()];
    for (place, &index) in groups.values().flatten().enumerate() {
        places[index] = place;
    }
    if places.len() >= 1 << ROW_BITS {
        return Err(format!("more than {} rows", 1 << ROW_BITS));
    }

    let (mut syntaxes, mut programs, mut traits) = (Pool::default(), Pool::default(), Vec::new());
    let (mut rows, mut pages, mut entries) = (Vec::new(), Vec::new(), Vec::new());
    for (&name, members) in &groups {
        for row in members.iter().map(|&index| &table.rows[index]) {
            let (syntax, program) = (syntaxes.add(&row.syntax), programs.add(&row.program));
            let traits = intern(&mut traits, row.traits.as_str());
            let (bits, alias) = row.target.map_or((row.bits as usize, 0), |target| (places[target], ALIAS.into()));
            if traits >= 1 << TRAITS_BITS {
                return Err(format!("more than {} kinds of row", 1 << TRAITS_BITS));
            }
            pages.extend((rows.len() % PAGE_ROWS == 0).then_some(entries.len()));
            let later = entries.len() - pages[rows.len() / PAGE_ROWS];
            rows.push([bits & 0xffff, bits >> 16, syntax, traits | later << TRAITS_BITS | alias, program]);
        }
        entries.push((name, members));
    }
    for (synonym, name) in &table.synonyms {
        match groups.get(name.as_str()).filter(|_| !groups.contains_key(synonym.as_str())) {
            Some(members) => entries.push((synonym, members)),
            None => return Err(format!("synonym `{synonym}` has rows, or `{name}` has none")),
        }
    }

    // Many a name is a part of a longer one.
    let mut longest_first: Vec<&str> = entries.iter().map(|entry| entry.0).collect();
    longest_first.sort_by_key(|name| Reverse(name.len()));
    let names = longest_first.iter().fold(String::new(), |all, name| if all.contains(name) { all } else { all + name });
    let mut mnemonics = Vec::new();
    let mut buckets = vec![usize::from(NONE); (entries.len() * 3 / 2).next_power_of_two()];
    for (index, (name, members)) in entries.iter().enumerate() {
        let offset = names.find(name).ok_or("a name was left out")?;
        mnemonics.extend([offset, name.len() | members.len() << 8, places[members[0]]]);
        let mask = buckets.len() - 1;
        let free = (hash(name.as_bytes())..).find(|probe| buckets[probe & mask] == NONE.into());
        buckets[free.unwrap_or(0) & mask] = index;
    }

    let terms = groups.values().flatten().map(|&index| table.rows[index].term);
    let meanings = table.terms.as_ref().map(|all| all.rust(terms));
    let lines = |items: Vec<String>| items.join(",\n");
    let set = |units: &Vec<String>| {
        units.iter().fold("Units::NONE".to_owned(), |set, unit| format!("{set}.and(Units::of({unit}))"))
    };
    let keywords =
        |(name, members): &(String, String)| format!("const {}: &[(&str, i32)] = &[{members}];\n", name.to_uppercase());
    Ok(format!(
        "{}pub static TABLES: Tables<Kind> = Tables {{\nnames: {names:?},\nmnemonics: {},\nbuckets: {},\nrows: {},\n\
         pages: {},\nsyntaxes: {},\nprograms: {},\ntraits: &[{}],\nfields: &[{}],\nsets: &[{}],\noperations: &[{}],\n\
         features: &[{}],\n}};\n",
        table.keywords.iter().map(keywords).chain(meanings).collect::<String>(),
        halfwords(&mnemonics)?,
        halfwords(&buckets)?,
        halfwords(rows.as_flattened())?,
        halfwords(&pages)?,
        syntaxes.literal(),
        programs.literal(),
        traits.join(",\n"),
        lines(table.fields.iter().map(|field| field.rust.clone()).collect()),
        lines(table.vocabulary.used_sets.iter().map(set).collect()),
        table.vocabulary.used_operations.join(",\n"),
        lines(table.features.iter().map(|(name, text)| format!("(feature::{name}, {text:?})")).collect()),
    ))
}

/// One string literal costs the compiler far less than thousands of numbers.
fn halfwords(values: &[usize]) -> Fallible<String> {
    let mut bytes = Vec::new();
    for &value in values {
        bytes.extend(u16::try_from(value).map_err(|_| "a table outgrew its 16-bit indices")?.to_le_bytes());
    }
    Ok(format!("b\"{}\"", bytes.escape_ascii()))
}
