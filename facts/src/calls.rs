//! Which functions may run while the vector unit is off, or holds the state of interrupted code.
//!
//! An object carries a [`Function`] for each of its own in the section [`SECTION`], as 32-bit words:
//!
//! | Words | Hold |
//! |---|---|
//! | 4 | [`Function::header`], the function's address, the number of calls, the number of switches |
//! | 2 for each call | The callee's address, [`Call::word`] |
//! | 2 for each switch | Where a vector version starts, where the scalar version does |

use alloc::{vec, vec::Vec};

/// The name of the section.
pub const SECTION: &str = ".lathe.calls";
/// The top byte of a header. A reader stops at a format that it does not know.
const FORMAT: u32 = 1;

const ENTRY_NAMES: [&[u8]; 7] =
    [b"Reset_Handler", b"ResetISR", b"_start", b"__start", b"_cstart", b"SystemInit", b"__pre_init"];
const TABLE_SECTIONS: [&[u8]; 7] =
    [b".vectors", b".isr_vector", b".vector_table", b".exc_vector_table", b".intvec", b".vector", b".interrupts"];

/// Whether a function has a standard name for code that runs from reset.
pub fn is_entry_name(name: &[u8]) -> bool {
    ENTRY_NAMES.contains(&name)
}

/// Whether a section has a standard name for a vector table, or for a part of one.
pub fn is_table_section(name: &[u8]) -> bool {
    TABLE_SECTIONS.iter().any(|known| matches!(name.strip_prefix(*known), Some([] | [b'.', ..])))
}

/// A call, or a jump to another function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// The callee's index, if it is known.
    pub callee: Option<usize>,
    /// The last call that is made on every path to this one. It comes earlier in the list.
    pub after: Option<usize>,
    /// The function has turned the unit on by then.
    pub is_late: bool,
    /// It is made between a trap and the return from it.
    pub is_in_trap: bool,
}

impl Call {
    /// All but the callee, as it is stored.
    pub fn word(self) -> u32 {
        self.after.map_or(0, |after| after as u32 + 1) << 2 | u32::from(self.is_in_trap) << 1 | u32::from(self.is_late)
    }

    /// The reverse of [`Self::word`].
    pub fn from_word(callee: Option<usize>, word: u32) -> Self {
        let after = (word as usize >> 2).checked_sub(1);
        Self { callee, after, is_late: word & 1 != 0, is_in_trap: word & 2 != 0 }
    }
}

/// What a function does that bears on the vector unit.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The processor starts in it.
    pub is_entry: bool,
    /// All of it runs in an interrupt.
    pub is_handler: bool,
    /// It turns the unit on.
    pub turns_on: bool,
    /// Its direct calls.
    pub calls: Vec<Call>,
}

impl Function {
    /// All but the calls, as it is stored.
    pub fn header(&self) -> u32 {
        FORMAT << 24 | u32::from(self.turns_on) << 2 | u32::from(self.is_handler) << 1 | u32::from(self.is_entry)
    }

    /// The reverse of [`Self::header`].
    pub fn from_header(word: u32) -> Option<Self> {
        let [is_entry, is_handler, turns_on] = [0, 1, 2].map(|bit| word >> bit & 1 != 0);
        (word >> 24 == FORMAT).then_some(Self { is_entry, is_handler, turns_on, calls: Vec::new() })
    }
}

/// Why a function must stay scalar, with the function from which it is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// It may run before the unit is on.
    StartUp(usize),
    /// It may run in an interrupt.
    Handler(usize),
}

/// For each function, why it must stay scalar. With `saves_state`, an interrupt saves the vector state by itself.
pub fn scalar_contexts(functions: &[Function], saves_state: bool) -> Vec<Option<Context>> {
    let turns_on = turning_on(functions);
    let mut contexts = vec![None; functions.len()];
    let mut spread = |mut work: Vec<(usize, Context)>, callees: &dyn Fn(&Function) -> Vec<usize>| {
        let mut seen = vec![false; functions.len()];
        while let Some((index, context)) = work.pop() {
            if !core::mem::replace(&mut seen[index], true) {
                contexts[index].get_or_insert(context);
                work.extend(callees(&functions[index]).into_iter().map(|callee| (callee, context)));
            }
        }
    };
    let numbered = || functions.iter().enumerate();
    let entries = numbered().filter(|(_, function)| function.is_entry);
    spread(entries.map(|(index, _)| (index, Context::StartUp(index))).collect(), &|function| {
        let (mut on_after, mut early) = (Vec::new(), Vec::new());
        for call in &function.calls {
            let is_on = call.is_late || call.after.is_some_and(|after| on_after.get(after) == Some(&true));
            on_after.push(is_on || call.callee.is_some_and(|callee| turns_on[callee]));
            early.extend(call.callee.filter(|_| !is_on));
        }
        early
    });
    let mut handlers = Vec::new();
    for (index, function) in numbered() {
        let in_traps = function.calls.iter().filter(|call| call.is_in_trap).filter_map(|call| call.callee);
        let own = (function.is_handler && !function.is_entry).then_some(index);
        handlers.extend(in_traps.chain(own).map(|reached| (reached, Context::Handler(index))));
    }
    spread(handlers, &|function| {
        function.calls.iter().filter_map(|call| call.callee).filter(|_| !saves_state).collect()
    });
    contexts
}

/// Whether each function turns the unit on, or calls one that does.
fn turning_on(functions: &[Function]) -> Vec<bool> {
    let mut callers = vec![Vec::new(); functions.len()];
    for (index, function) in functions.iter().enumerate() {
        function.calls.iter().filter_map(|call| call.callee).for_each(|callee| callers[callee].push(index));
    }
    let mut turns_on = vec![false; functions.len()];
    let mut work: Vec<usize> = (0..functions.len()).filter(|&index| functions[index].turns_on).collect();
    while let Some(index) = work.pop() {
        if !core::mem::replace(&mut turns_on[index], true) {
            work.extend(&callers[index]);
        }
    }
    turns_on
}
