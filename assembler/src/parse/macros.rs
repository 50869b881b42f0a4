//! Macros, repeats and included files: directives that make the parser read another text.

use alloc::{format, rc::Rc, string::String, vec, vec::Vec};
use core::ops::Range;

use hashbrown::HashMap;

use super::{
    Cursor, Directive, Exit, Parser,
    substitute::{Substitution, squeeze},
};
use crate::{
    limits,
    message::{printable, shown},
    program::{Origin, Place},
    scan::is_name,
};

pub const DIRECTIVES: &[Directive] = &[
    (".macro", define),
    (".purgem", purge),
    (".exitm", leave),
    (".endm", |_, cursor| stray(cursor, "`.macro`")),
    (".endr", |_, cursor| stray(cursor, "`.rept` or `.irp`")),
    (".rept", repeat),
    (".rep", repeat),
    (".irp", |parser, cursor| for_each(parser, cursor, false)),
    (".irpc", |parser, cursor| for_each(parser, cursor, true)),
    (".altmacro", |parser, _| choose_syntax(parser, true)),
    (".noaltmacro", |parser, _| choose_syntax(parser, false)),
    (".include", include),
];

const REPEATS: &[&str] = &[".rept", ".rep", ".irp", ".irpc"];

struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    takes_rest: bool,
}

pub struct Macro {
    name: Rc<str>,
    parameters: Vec<Parameter>,
    body: Vec<u8>,
    place: Place,
}

#[derive(Default)]
pub struct Macros {
    /// By name in lower case.
    defined: HashMap<Vec<u8>, Rc<Macro>>,
    /// The value of `\@`.
    calls: u64,
    /// How many macros and repeats are being expanded.
    active: usize,
    /// The syntax of `.altmacro` is on.
    pub is_alternate: bool,
    /// The names that `LOCAL` has made.
    pub locals: u64,
}

impl Macros {
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Rc<Macro>> {
        if self.defined.is_empty() { None } else { self.defined.get(&name.to_ascii_lowercase()).cloned() }
    }
}

fn stray(cursor: &mut Cursor, opening: &str) -> Result<(), String> {
    cursor.at = 0;
    Err(format!("there is no {opening} for this to end"))
}

fn choose_syntax(parser: &mut Parser, is_alternate: bool) -> Result<(), String> {
    parser.macros.is_alternate = is_alternate;
    Ok(())
}

fn define(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let body = parser.read_body(&[".macro"], ".endm").inspect_err(|_| cursor.at = 0)?;
    parser.record_block();
    let name = cursor.name()?;
    cursor.eat(b',');
    let parameters = parameters(parser, cursor.rest())?;
    if parser.macros.find(&name).is_some() {
        return Err(format!("macro `{}` is already defined", shown(&name)));
    }
    if parser.directive(&name).is_some() {
        parser.program.warn(format!("the directive `{}` hides this macro", shown(&name)));
    }
    cursor.take_rest();
    let (place, body) = (parser.input.place(body.start), parser.input.text[body].into());
    let definition = Macro { name: printable(&name).into(), parameters, body, place };
    parser.macros.defined.insert(name.to_ascii_lowercase(), Rc::new(definition));
    Ok(())
}

fn parameters(parser: &mut Parser, text: &[u8]) -> Result<Vec<Parameter>, String> {
    let text = squeeze(text, parser.program.facts.argument_characters);
    let (mut cursor, mut list) = (Cursor::new(&text), Vec::<Parameter>::new());
    while !cursor.is_at_end() {
        if list.len() == limits::PARAMETERS {
            return Err(format!("the macro has more than the limit of {} parameters", limits::PARAMETERS));
        }
        let name = cursor.name()?.into_owned();
        if list.iter().any(|earlier| earlier.name == name) {
            return Err(format!("the parameter `{}` is named twice", shown(&name)));
        }
        let (is_required, takes_rest) = match cursor.eat(b':').then(|| cursor.word()) {
            None => (false, false),
            Some(b"req") => (true, false),
            Some(b"vararg") => (false, true),
            Some(other) => return Err(cursor.unknown("qualifier", other)),
        };
        let default = if cursor.eat(b'=') { parser.argument(&mut cursor)? } else { Vec::new() };
        list.push(Parameter { name, default, is_required, takes_rest });
        cursor.eat(b',');
    }
    Ok(list)
}

fn purge(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    loop {
        let name = cursor.name()?;
        if parser.macros.defined.remove(&name.to_ascii_lowercase()).is_none() {
            parser.program.warn(format!("there is no macro `{}`", shown(&name)));
        }
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

fn leave(parser: &mut Parser, _: &mut Cursor) -> Result<(), String> {
    if parser.macros.active == 0 {
        return Err("`.exitm` is outside any macro".into());
    }
    (parser.exit, parser.is_recorded) = (Some(Exit::Macro), true);
    Ok(())
}

fn repeat(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let body = parser.read_body(REPEATS, ".endr").inspect_err(|_| cursor.at = 0)?;
    let count: usize = parser.program.number(cursor, "a repeat count")?;
    let text = [&parser.input.text[body.clone()], b"\n"].concat();
    if parser.has_room_for(text.len().saturating_mul(count)) {
        parser.read_copies(text.repeat(count), body);
    }
    Ok(())
}

fn for_each(parser: &mut Parser, cursor: &mut Cursor, by_character: bool) -> Result<(), String> {
    let body = parser.read_body(REPEATS, ".endr").inspect_err(|_| cursor.at = 0)?;
    let name = cursor.name()?;
    cursor.eat(b',');
    let list = squeeze(cursor.rest(), parser.program.facts.argument_characters);
    let mut values = Vec::new();
    if by_character {
        let is_quoted = list.starts_with(b"\"");
        values.extend(list.iter().filter(|&&byte| byte != b'"' && (is_quoted || byte != b' ')).map(|&byte| vec![byte]));
    } else {
        let mut list = Cursor::new(&list);
        while !list.is_at_end() {
            values.push(parser.argument(&mut list)?);
            list.eat(b',');
        }
    }
    cursor.take_rest();
    values.resize(values.len().max(1), Vec::new());
    let (source, mut text) = (parser.input.text.clone(), Vec::new());
    for value in values {
        parser.substitute(&source[body.clone()], vec![(name.to_vec(), value)], &mut text);
        text.push(b'\n');
        if !parser.has_room_for(text.len()) {
            return Ok(());
        }
    }
    parser.read_copies(text, body);
    Ok(())
}

fn include(parser: &mut Parser, cursor: &mut Cursor) -> Result<(), String> {
    let (name, text) = parser.read_file(cursor)?;
    parser.read_nested(text.into(), Origin::File(printable(name.as_bytes()).into()));
    Ok(())
}

impl Parser<'_, '_> {
    /// Reads past the text up to the matching `closing` directive, and gives its range.
    fn read_body(&mut self, openings: &[&str], closing: &str) -> Result<Range<usize>, String> {
        let (text, start, mut depth) = (self.input.text.clone(), self.input.at, 0usize);
        while let Some(piece) = self.scanner.next(&text, &mut self.input.at) {
            let is = |directive: &&str| piece.name(&text).eq_ignore_ascii_case(directive.as_bytes());
            if openings.iter().any(is) {
                depth += 1;
            } else if is(&closing) {
                let Some(outer) = depth.checked_sub(1) else { return Ok(start..piece.range.start) };
                depth = outer;
            }
        }
        Err(format!("this has no `{closing}`"))
    }

    fn read_copies(&mut self, text: Vec<u8>, body: Range<usize>) {
        let lines = memchr::memchr_iter(b'\n', &self.input.text[body.clone()]).count() as u32 + 1;
        self.read_expansion(text, Origin::Repeat { body: self.input.place(body.start), lines });
    }

    fn read_expansion(&mut self, text: Vec<u8>, origin: Origin) {
        self.macros.active += 1;
        self.read_nested(text.into(), origin);
        self.macros.active -= 1;
        self.exit.take_if(|exit| *exit == Exit::Macro);
    }

    fn substitute(&mut self, body: &[u8], values: Vec<(Vec<u8>, Vec<u8>)>, out: &mut Vec<u8>) {
        let room = limits::EXPANSION_BYTES - self.expanded_bytes;
        Substitution { values, call: self.macros.calls, macros: &mut self.macros }.apply(body, out, room);
    }

    pub(super) fn call_macro(&mut self, definition: &Macro, cursor: &mut Cursor) -> Result<(), String> {
        if cursor.rest().len() > limits::ARGUMENT_BYTES {
            let limit = limits::ARGUMENT_BYTES >> 20;
            self.program.stop(format!("the macro's arguments are longer than the limit of {limit} MiB"));
            return Ok(());
        }
        let text = squeeze(cursor.rest(), self.program.facts.argument_characters);
        let (name, parameters) = (&definition.name, &definition.parameters);
        let mut values: Vec<_> = parameters.iter().map(|parameter| (parameter.name.clone(), Vec::new())).collect();
        let (mut arguments, mut next) = (Cursor::new(&text), 0);
        while !arguments.is_at_end() {
            let mut ahead = arguments.clone();
            let keyword = ahead.take_while(is_name);
            let index = if !keyword.is_empty() && ahead.eat(b'=') && ahead.peek() != Some(b'=') {
                arguments = ahead;
                let found = parameters.iter().position(|parameter| parameter.name == keyword);
                found.ok_or_else(|| format!("macro `{name}` has no parameter `{}`", shown(keyword)))?
            } else {
                next += 1;
                next - 1
            };
            let parameter = parameters.get(index).ok_or_else(|| format!("too many arguments for macro `{name}`"))?;
            values[index].1 =
                if parameter.takes_rest { arguments.take_rest().into() } else { self.argument(&mut arguments)? };
            arguments.eat(b',');
        }
        for (parameter, (_, value)) in parameters.iter().zip(&mut values).filter(|(_, (_, value))| value.is_empty()) {
            if parameter.is_required {
                return Err(format!("macro `{name}` needs a value for `{}`", shown(&parameter.name)));
            }
            value.clone_from(&parameter.default);
        }
        let mut expansion = Vec::with_capacity(definition.body.len());
        self.substitute(&definition.body, values, &mut expansion);
        self.macros.calls += 1;
        self.read_expansion(expansion, Origin::Macro { name: name.clone(), body: definition.place });
        Ok(())
    }
}
