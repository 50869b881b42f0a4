//! Symbols that the linker defines when a program uses them and nothing else does.

use crate::{
    model::{Binding, Definition, Link},
    script::Script,
};
use object::elf;

/// Only a section whose name C can spell gets `__start_` and `__stop_` symbols.
pub fn is_identifier(name: &[u8]) -> bool {
    name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub fn define(link: &mut Link, script: &mut Script) {
    for id in link.order.clone() {
        let name = link.outputs[id].name;
        if is_identifier(name) {
            provide(link, &[b"__start_", name].concat(), Definition::StartOf(id), 0);
            provide(link, &[b"__stop_", name].concat(), Definition::EndOf(id), 0);
        }
    }
    script.loads_headers |= link.find(b"__ehdr_start").is_some_and(|id| link.symbols[id].is_needed());
    if script.loads_headers || script.segments.iter().any(|segment| segment.has_headers) {
        provide(link, b"__ehdr_start", Definition::Header, 0);
    }
    link.backend.define_bases(link);
}

/// Defines `name` as `offset` from `definition`, if it is wanted.
pub fn provide(link: &mut Link, name: &[u8], definition: Definition, offset: u64) {
    if let Some(id) = link.find_undefined(name) {
        let symbol = &mut link.symbols[id];
        (symbol.definition, symbol.value, symbol.binding) = (definition, offset, Binding::Global);
        symbol.kind = elf::STT_NOTYPE;
    }
}
