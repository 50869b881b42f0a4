//! Compiles whole meanings, and the functions that they call, to shared terms.

use std::collections::HashMap;

use crate::{
    Fallible,
    attribute::Traits,
    expression::Expression,
    format::piece,
    intern,
    program::Vocabulary,
    row::Slot,
    semantics::{Choice, Float, Form, Integer, mode, term},
};

/// The function that every row's meaning is passed to, if an architecture has it.
const WRAPPER: &str = "instruction";

/// One architecture's terms.
#[derive(Default)]
pub struct Terms {
    words: Vec<u32>,
    starts: HashMap<Vec<u32>, u32>,
    numbers: Vec<i64>,
    units: Vec<String>,
    /// By name and number of parameters: the body, and a bit for each parameter that is passed by name.
    functions: HashMap<(String, usize), (u32, u32)>,
    /// The bits that a unit keeps of what is written to it, where that is not all.
    pub kept: HashMap<String, i64>,
}

impl Terms {
    fn add(&mut self, kind: u32, datum: usize, children: &[u32]) -> u32 {
        let record = [&[kind, datum as u32, children.len() as u32], children].concat();
        *self.starts.entry(record).or_insert_with_key(|record| {
            self.words.extend(record);
            (self.words.len() - record.len()) as u32
        })
    }

    fn number(&mut self, value: i64) -> u32 {
        let index = intern(&mut self.numbers, value);
        self.add(term::NUMBER, index, &[])
    }

    pub fn declare(&mut self, name: String, parameters: Vec<String>, body: &str, known: &Vocabulary) -> Fallible<()> {
        let by_name = parameters.iter().rev().fold(0, |all, name| all << 1 | u32::from(!is_local(name)));
        let key = (name, parameters.len());
        let mut compiler = Compiler::new(self, known, &[]);
        parameters.into_iter().for_each(|parameter| _ = compiler.bind(parameter));
        let body = compiler.term(&Expression::parse_sequence(body)?)?;
        match self.functions.insert(key, (body, by_name)) {
            Some(_) => Err("the function is declared twice".into()),
            None => Ok(()),
        }
    }

    /// A row's term. Without the text after `::`, the sketch serves if it leaves nothing unsaid. A text that
    /// starts with `_` says that there is none.
    pub fn row(
        &mut self,
        [sketch, whole]: [&str; 2],
        slots: &[Slot],
        traits: &Traits,
        known: &Vocabulary,
    ) -> Fallible<Option<u32>> {
        let sketch = Expression::parse_sequence(sketch)?;
        let mut compiler = Compiler::new(self, known, slots);
        compiler.sketch = Some(&sketch);
        let body = match whole {
            "" => compiler.term(&Expression::parse_sequence("..")?).ok().filter(|_| compiler.says_all(traits)),
            _ if whole.trim_start().starts_with('_') => None,
            _ => Some(compiler.term(&Expression::parse_sequence(whole)?)?),
        };
        Ok(body.map(|body| match self.functions.get(&(WRAPPER.into(), 1)) {
            Some(&(wrapper, by_name)) => self.add(term::CALL, by_name as usize, &[wrapper, body]),
            None => body,
        }))
    }

    /// The source of `MEANINGS`, given each row's term in the order of the compiled table.
    pub fn rust(&self, rows: impl Iterator<Item = Option<u32>>) -> String {
        let literal = |words: &[u32]| {
            words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>().escape_ascii().to_string()
        };
        format!(
            "pub static MEANINGS: crate::semantics::Terms = crate::semantics::Terms {{\nwords: b\"{}\",\n\
             rows: b\"{}\",\nnumbers: &{:?},\nunits: &[{}],\n}};\n",
            literal(&self.words),
            literal(&rows.map(|row| row.unwrap_or(term::NONE)).collect::<Vec<_>>()),
            self.numbers,
            self.units.join(", "),
        )
    }
}

fn is_local(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_ascii_lowercase())
}

/// Compiles one row's meaning, or one function.
struct Compiler<'a> {
    terms: &'a mut Terms,
    known: &'a Vocabulary,
    slots: &'a [Slot],
    sketch: Option<&'a Expression>,
    /// The locals in scope, with their numbers.
    scope: Vec<(String, usize)>,
    locals: usize,
    /// The operands and units that are assigned, and the primitives that are used.
    mentioned: Vec<String>,
}

impl<'a> Compiler<'a> {
    fn new(terms: &'a mut Terms, known: &'a Vocabulary, slots: &'a [Slot]) -> Self {
        Self { terms, known, slots, sketch: None, scope: Vec::new(), locals: 0, mentioned: Vec::new() }
    }

    fn bind(&mut self, name: String) -> usize {
        self.scope.push((name, self.locals));
        self.locals += 1;
        self.locals - 1
    }

    fn says_all(&self, traits: &Traits) -> bool {
        let has = |name: &str| self.mentioned.iter().any(|known| known == name);
        let mut outputs = self.slots.iter().filter(|slot| slot.access & piece::WRITE != 0);
        outputs.all(|slot| has(&slot.name))
            && traits.writes.iter().all(|unit| has(unit))
            && (!traits.loads || has("load") || has("load_all"))
            && (!traits.stores || has("store") || has("store_all"))
            && match (traits.flow.as_deref(), traits.role.as_deref()) {
                (_, Some("Role::Nop")) => true,
                (None, _) => !self.mentioned.is_empty() && !traits.pinned,
                (Some(flow), _) => flow == "Flow::Branch" && has("branch"),
            }
    }

    fn term(&mut self, expression: &Expression) -> Fallible<u32> {
        match expression {
            Expression::Number(value) => Ok(self.terms.number(*value)),
            Expression::Name(name, part) => self.name(name, *part),
            Expression::Call(name, inputs) => match (name.as_str(), &inputs[..]) {
                (";", _) => self.sequence(inputs),
                ("=" | "|=" | "^=", [Expression::Name(target, part), value]) => self.assign(name, target, *part, value),
                _ => self.call(name, inputs),
            },
        }
    }

    fn terms(&mut self, expressions: &[Expression]) -> Fallible<Vec<u32>> {
        expressions.iter().map(|expression| self.term(expression)).collect()
    }

    fn sequence(&mut self, statements: &[Expression]) -> Fallible<u32> {
        let (outer, mut children) = (self.scope.len(), Vec::new());
        for statement in statements {
            children.push(match (statement, self.sketch) {
                // The sketch's locals stay in scope.
                (Expression::Name(name, _), Some(Expression::Call(_, sketch))) if name == ".." => {
                    let statements = self.terms(sketch)?;
                    let sequence = self.terms.add(term::SEQUENCE, 0, &statements);
                    self.terms.add(term::IN_WORDS, 0, &[sequence])
                }
                _ => self.term(statement)?,
            });
        }
        self.scope.truncate(outer);
        Ok(if let [only] = children[..] { only } else { self.terms.add(term::SEQUENCE, 0, &children) })
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.scope.iter().rfind(|(known, _)| known == name).map(|&(_, number)| number)
    }

    fn unit(&mut self, constant: &str) -> u32 {
        let index = intern(&mut self.terms.units, constant.to_owned());
        self.terms.add(term::UNIT, index, &[])
    }

    fn name(&mut self, name: &str, part: u8) -> Fallible<u32> {
        if let Some(number) = self.local(name) {
            return Ok(self.terms.add(term::LOCAL, number, &[]));
        }
        if let Some(slot) = self.slots.iter().position(|slot| slot.name == name) {
            return Ok(self.terms.add(term::OPERAND, 4 * slot + usize::from(part), &[]));
        }
        if let Some((bit, _)) = mode::ALL.iter().find(|(_, known)| *known == name) {
            return Ok(self.terms.number(*bit as i64));
        }
        if is_local(name) {
            return self.call(name, &[]);
        }
        match &self.known.units(name)?[..] {
            [unit] => Ok(self.unit(unit)),
            _ => Err(format!("`{name}` is not one unit")),
        }
    }

    fn assign(&mut self, operator: &str, target: &str, part: u8, value: &Expression) -> Fallible<u32> {
        if target == "_" {
            return Ok(self.terms.number(0));
        }
        let value = self.term(value)?;
        if is_local(target) {
            let number = self.bind(target.to_owned());
            return Ok(self.terms.add(term::BIND, number, &[value]));
        }
        let merge = ["=", "|=", "^="].iter().position(|known| *known == operator).unwrap_or(0);
        if self.local(target).is_some() || self.slots.iter().any(|slot| slot.name == target) {
            self.mentioned.push(target.to_owned());
            let place = self.name(target, part)?;
            return Ok(self.terms.add(term::ASSIGN, merge, &[place, value]));
        }
        let (number, and) = (self.bind(String::new()), position(Integer::ALL, "and", 2).unwrap_or(0));
        let mut statements = vec![self.terms.add(term::BIND, number, &[value])];
        for unit in self.known.units(target)? {
            let mut value = self.terms.add(term::LOCAL, number, &[]);
            if let Some(&kept) = self.terms.kept.get(&unit) {
                let kept = self.terms.number(kept);
                value = self.terms.add(term::INTEGER, and, &[value, kept]);
            }
            let place = self.unit(&unit);
            statements.push(self.terms.add(term::ASSIGN, merge, &[place, value]));
            self.mentioned.push(unit);
        }
        Ok(self.terms.add(term::SEQUENCE, 0, &statements))
    }

    fn call(&mut self, name: &str, inputs: &[Expression]) -> Fallible<u32> {
        let count = inputs.len();
        if let Some((parameters, body)) = self.known.definitions.get(name).filter(|found| found.0.len() == count) {
            return self.term(&body.substitute(parameters, inputs));
        }
        let children = self.terms(inputs)?;
        if let Some(&(body, by_name)) = self.terms.functions.get(&(name.to_owned(), count)) {
            return Ok(self.terms.add(term::CALL, by_name as usize, &[&[body], &children[..]].concat()));
        }
        let primitives = [
            (term::INTEGER, position(Integer::ALL, name, count)),
            (term::FLOAT, position(Float::ALL, name, count)),
            (term::CHOICE, position(Choice::ALL, name, count)),
            (term::FORM, position(Form::ALL, name, count)),
        ];
        let found = primitives.into_iter().find_map(|(kind, index)| Some((kind, index?)));
        let (kind, index) = found.ok_or_else(|| format!("no function `{name}` takes {count} inputs"))?;
        self.mentioned.push(name.to_owned());
        if let ("load_all", Some(Expression::Name(list, _))) = (name, inputs.first()) {
            self.mentioned.push(list.clone());
        }
        Ok(self.terms.add(kind, index, &children))
    }
}

fn position<T>(primitives: &[(T, &str, usize)], name: &str, inputs: usize) -> Option<usize> {
    primitives.iter().position(|primitive| (primitive.1, primitive.2) == (name, inputs))
}
