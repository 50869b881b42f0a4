//! Compiles and checks one row, after its families have been expanded.

use crate::{
    Fallible,
    attribute::Traits,
    byte,
    expression::Expression,
    format::{LONGEST_MNEMONIC, SLOTS, piece},
    number,
    program::Compiler,
    shape::shapes,
    table::Table,
};

/// One distinct operand of a row.
pub struct Slot {
    pub name: String,
    /// The accesses of all its appearances.
    pub access: u8,
    field: usize,
    optional: bool,
}

/// A form of an instruction, or another spelling of one.
pub struct Row {
    pub mnemonic: String,
    /// Its shapes, and then its pieces.
    pub syntax: Vec<u8>,
    pub bits: u32,
    /// The engine's `Traits`, as Rust.
    pub traits: String,
    pub program: Vec<u8>,
    /// Its whole meaning, if it has one.
    pub term: Option<u32>,
    /// The row that an alias encodes.
    pub target: Option<usize>,
    slots: Vec<Slot>,
}

impl Row {
    /// Reads `syntax | bits | attributes | sketch :: meaning`. `shared` holds more attributes.
    pub fn parse(text: &str, shared: &str, table: &mut Table) -> Fallible<Self> {
        let (text, whole) = text.split_once("::").unwrap_or((text, ""));
        let mut columns = text.splitn(4, '|').map(str::trim);
        let mut column = || columns.next().unwrap_or("");
        let mut traits = Traits::default();
        let mut row = Self::from_syntax(column(), table, &mut traits)?;
        (row.bits, traits.size) = bits(column())?;
        row.check_bits(traits.size, table)?;
        traits.add(shared, table)?;
        traits.add(column(), table)?;
        if let Some(feature) = table.wide_feature.as_ref().filter(|_| traits.size == 4 && traits.features.is_empty()) {
            traits.add(feature, table)?;
        }
        let mut compiler = Compiler::new(&mut table.vocabulary, &row.slots, &mut traits);
        let sketch = column();
        for (target, value) in statements(sketch)? {
            compiler.statement(target.as_ref(), &value)?;
        }
        row.program = compiler.finish();
        if let Some(terms) = &mut table.terms {
            row.term = terms.row([sketch, whole], &row.slots, &traits, &table.vocabulary)?;
        }
        row.traits = traits.rust(&mut table.vocabulary)?;
        Ok(row)
    }

    /// Reads `syntax => mnemonic; Operand = value; ...`. The program leaves each of the target's operands in turn.
    pub fn parse_alias(syntax: &str, recipe: &str, table: &mut Table) -> Fallible<Self> {
        let mut unused = Traits::default();
        let mut row = Self::from_syntax(syntax.trim(), table, &mut unused)?;
        let (mnemonic, recipe) = recipe.split_once(';').unwrap_or((recipe, ""));
        let statements = statements(recipe)?;
        let given: Vec<(&str, &Expression)> = (statements.iter())
            .filter_map(|statement| match statement {
                (Some(Expression::Name(name, _)), value) => Some((name.as_str(), value)),
                _ => None,
            })
            .collect();
        let source = |slot: &Slot| match given.iter().find(|(name, _)| *name == slot.name) {
            Some((_, value)) => Some((*value).clone()),
            None => row.slots.iter().any(|own| own.name == slot.name).then(|| Expression::Name(slot.name.clone(), 0)),
        };
        let fits = |target: &Row| {
            let complete = |slot: &Slot| slot.optional || table.fields[slot.field].mask == 0 || source(slot).is_some();
            let taken = |(name, _): &(&str, _)| target.slots.iter().any(|slot| slot.name == *name);
            target.target.is_none() && target.slots.iter().all(complete) && given.iter().all(taken)
        };
        let (index, target) = (table.rows.iter().enumerate().rev())
            .filter(|(_, target)| target.mnemonic == mnemonic.trim() && fits(target))
            .max_by_key(|(_, target)| target.slots.iter().filter_map(source).count())
            .ok_or_else(|| format!("no row of `{}` above takes these operands", mnemonic.trim()))?;

        let mut compiler = Compiler::new(&mut table.vocabulary, &row.slots, &mut unused);
        for (_, requirement) in statements.iter().filter(|(target, _)| target.is_none()) {
            compiler.statement(None, requirement)?;
        }
        for (depth, slot) in target.slots.iter().enumerate() {
            compiler.value(&source(slot).unwrap_or(Expression::Number(table.fields[slot.field].default)), depth)?;
        }
        row.program = compiler.finish();
        (row.traits, row.target) = (target.traits.clone(), Some(index));
        Ok(row)
    }

    fn from_syntax(text: &str, table: &Table, traits: &mut Traits) -> Fallible<Self> {
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        if mnemonic.len() > LONGEST_MNEMONIC || mnemonic.contains(|letter: char| letter.is_ascii_uppercase()) {
            return Err(format!("`{mnemonic}` is too long or not in lower case"));
        }
        let operands = operands.split_whitespace().collect::<Vec<_>>().join(" ").replace(" ,", ",");
        let (mut syntax, mut slots) = (Vec::new(), Vec::<Slot>::new());
        let (mut group, mut flags, mut outputs) = (None, piece::READ, 0);
        let mut rest = operands.as_str();
        while let Some(letter) = rest.bytes().next() {
            let mut length = 1;
            match letter {
                b'=' => flags = piece::WRITE,
                b'+' => flags |= piece::WRITE,
                b'^' => flags |= piece::APART,
                b'<' | b'~' => {
                    syntax.extend([if letter == b'<' { piece::OPTIONAL } else { piece::DITTO }, 0]);
                    if group.replace((syntax.len(), letter)).is_some() {
                        return Err("optional groups do not nest".into());
                    }
                }
                b'>' => {}
                b'A'..=b'Z' => {
                    length = rest.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(rest.len());
                    let name = &rest[..length];
                    let field = (table.fields.iter().rposition(|field| field.name == name))
                        .ok_or_else(|| format!("unknown operand `{name}`"))?;
                    let slot = slots.iter().position(|slot| slot.field == field).inspect(|_| flags |= piece::TIED);
                    let slot = slot.unwrap_or_else(|| {
                        let optional = matches!(group, Some((_, b'<')));
                        slots.push(Slot { name: name.to_owned(), access: 0, field, optional });
                        slots.len() - 1
                    });
                    slots[slot].access |= flags;
                    outputs += usize::from(flags & piece::WRITE != 0 && table.fields[field].is_register);
                    traits.checked |= flags & piece::APART != 0 || outputs > 1;
                    syntax.extend([piece::OPERAND | flags, byte(field, "operands")?, slot as u8]);
                    flags = piece::READ;
                }
                // The printer puts a space after every comma.
                b' ' if syntax.is_empty()
                    || operands[..operands.len() - rest.len()].trim_end_matches('>').ends_with(',') => {}
                _ => syntax.push(letter),
            }
            if let Some((start, _)) = group.take_if(|(_, open)| matches!((*open, letter), (b'<', b'>') | (b'~', b',')))
            {
                syntax[start - 1] = (syntax.len() - start) as u8;
            }
            rest = &rest[length..];
        }
        if group.is_some() || slots.len() > SLOTS {
            return Err("a group is not closed, or there are too many operands".into());
        }
        syntax.push(piece::END);
        let syntax = [shapes(&syntax, &table.fields), syntax].concat();
        let (mnemonic, traits) = (mnemonic.to_owned(), String::new());
        Ok(Self { mnemonic, syntax, bits: 0, traits, program: Vec::new(), term: None, target: None, slots })
    }

    fn check_bits(&self, size: u8, table: &Table) -> Fallible<()> {
        let mut taken = if size == 2 { self.bits | 0xffff_0000 } else { self.bits };
        for slot in &self.slots {
            let mask = table.fields[slot.field].mask;
            if taken & mask != 0 {
                return Err(format!("bits {:#x} of `{}` are taken", taken & mask, slot.name));
            }
            taken |= mask;
        }
        Ok(())
    }
}

fn statements(text: &str) -> Fallible<Vec<(Option<Expression>, Expression)>> {
    text.split(';').filter(|statement| !statement.trim().is_empty()).map(Expression::parse_statement).collect()
}

/// Joins hexadecimal terms and terms such as `31@26`. A first term of four digits makes a two-byte instruction.
fn bits(text: &str) -> Fallible<(u32, u8)> {
    let first = text.split_whitespace().next().ok_or("the row has no bits")?;
    let mut bits = 0;
    for term in text.split_whitespace() {
        let value = match term.split_once('@') {
            Some((value, place)) => number(value)? << number(place)?,
            None => number(&format!("0x{term}"))?,
        };
        match u32::try_from(value) {
            Ok(value) if bits & value == 0 => bits |= value,
            _ => return Err(format!("`{term}` does not fit beside the other bits")),
        }
    }
    Ok((bits, if first.len() == 4 && !first.contains('@') { 2 } else { 4 }))
}
