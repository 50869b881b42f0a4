//! A program's functions, and what its comments say of them and of their instructions.

use alloc::{string::String, vec::Vec};

use hashbrown::{HashMap, HashSet};
use lathe_assembler::{Kind, Place, Program, SectionId, SymbolId};
use lathe_facts::{Fact, Memory, register_units};
use lathe_isa::{Flow, Instruction, Units};

/// What is known of one instruction statement.
#[derive(Clone, Copy, Default)]
pub struct Site {
    pub place: Option<Place>,
    pub function: Option<usize>,
    pub memory: Memory,
    /// All that a callee or a caller reads, if the compiler has said.
    pub reads: Option<Units>,
    /// It is a call, and the compiler has said so.
    pub never_returns: bool,
    /// The compiler knows the callee's work by its name.
    pub is_builtin: bool,
    /// No access may move across the point before it; or the point after it.
    pub barriers: [bool; 2],
    /// It starts a loop's scalar copy, which only the linker can send control to.
    pub is_scalar_path: bool,
}

#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub is_global: bool,
    /// Another definition may take its place.
    pub is_weak: bool,
    /// Its symbol says that it takes or keeps vectors.
    pub is_variant: bool,
    /// The compiler has described it.
    pub is_described: bool,
    /// A hint asks for a loop to be vectorized, which also says that its memory is ordinary.
    pub is_hinted: bool,
    /// What hints say is read after it returns, and is all of its results.
    pub live: Units,
    pub returns: Option<Units>,
    /// The indices of its statements that are instructions.
    pub statements: Vec<u32>,
    instructions: Vec<Instruction>,
}

impl Function {
    /// This holds only for two parses of one text, which number their expressions alike.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.instructions == other.instructions
    }
}

#[derive(Default)]
pub struct Listing {
    pub functions: Vec<Function>,
    /// By statement.
    pub sites: HashMap<u32, Site>,
    pub reserved: Units,
    /// The names that an instruction calls or jumps to.
    pub callees: HashSet<Vec<u8>>,
    /// Those of them that the compiler has called built-in.
    pub builtins: HashSet<Vec<u8>>,
    by_name: HashMap<String, usize>,
}

/// What has been read since the last instruction.
#[derive(Default)]
struct Pending {
    site: Site,
    /// Hints above a function, which are that function's.
    preamble: Function,
    /// The last instruction, unless a label has come since.
    last: Option<u32>,
    has_barrier: bool,
    is_scalar_path: bool,
}

impl Listing {
    pub fn of(program: &Program) -> Self {
        let (mut listing, mut pending) = (Self::default(), Pending::default());
        let (called, scalar_paths) = (listing.find_callees(program), scalar_paths(program));
        let (mut section, mut open) = (SectionId(0), HashMap::<SectionId, usize>::new());
        for (index, statement) in (0..).zip(program.statements()) {
            let current = open.get(&section).copied();
            match statement.kind {
                Kind::Section(entered) => (section, pending.last) = (entered, None),
                Kind::Label(id) if program.section(section).is_code() => {
                    let symbol = program.symbol(id);
                    if symbol.is_function()
                        || !symbol.is_temporary() && (symbol.is_global() || called.contains(&id))
                        || current.is_none() && !symbol.is_temporary()
                    {
                        listing.start_function(program, id, current, core::mem::take(&mut pending.preamble));
                        open.insert(section, listing.functions.len() - 1);
                    }
                    pending.last = None;
                    pending.is_scalar_path |= scalar_paths.contains(&id);
                }
                Kind::Size(..) => _ = open.remove(&section),
                Kind::Hint(hint) => {
                    let is_between = current.is_none_or(|it| listing.has_ended(program, it));
                    read_hint(program, program.hint(hint), &mut pending.preamble);
                    current.filter(|_| !is_between).into_iter().for_each(|it| listing.adopt_hints(it, &mut pending));
                }
                Kind::Fact(fact) => listing.read_fact(program, program.fact(fact), current, &mut pending),
                Kind::Instruction(instruction) => {
                    if *pending.site.place.get_or_insert(statement.place) != statement.place {
                        pending.site = Site { place: Some(statement.place), ..Site::default() };
                    }
                    let barriers = [core::mem::take(&mut pending.has_barrier), false];
                    let is_scalar_path = core::mem::take(&mut pending.is_scalar_path);
                    listing.sites.insert(index, Site { function: current, barriers, is_scalar_path, ..pending.site });
                    pending.last = Some(index);
                    let callee = instruction.symbolic().filter(|_| pending.site.is_builtin);
                    let callee = callee.and_then(|operand| program.as_symbol(operand));
                    listing.builtins.extend(callee.map(|(symbol, _)| program.symbol(symbol).name().into()));
                    if let Some(number) = current {
                        listing.adopt_hints(number, &mut pending);
                        listing.functions[number].statements.push(index);
                        listing.functions[number].instructions.push(instruction);
                    }
                }
                _ => {}
            }
        }
        listing.functions.iter().enumerate().for_each(|(number, function)| {
            listing.by_name.extend((!function.statements.is_empty()).then(|| (function.name.clone(), number)));
        });
        listing.functions.iter_mut().for_each(|function| function.is_global &= !function.statements.is_empty());
        listing
    }

    pub fn function_named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    fn find_callees(&mut self, program: &Program) -> HashSet<SymbolId> {
        let mut called = HashSet::new();
        for statement in program.statements() {
            if let Kind::Instruction(instruction) = statement.kind
                && let Some((symbol, _)) = instruction.symbolic().and_then(|operand| program.as_symbol(operand))
                && let flow @ (Flow::Call | Flow::Jump | Flow::Branch) = program.effects(instruction).flow
            {
                self.callees
                    .extend((!program.symbol(symbol).is_defined()).then(|| program.symbol(symbol).name().into()));
                called.extend((flow == Flow::Call).then_some(symbol));
            }
        }
        called
    }

    /// A second name for the same place takes over what was said of the first.
    fn start_function(&mut self, program: &Program, id: SymbolId, before: Option<usize>, mut function: Function) {
        if let Some(first) = before.map(|it| &self.functions[it]).filter(|it| it.statements.is_empty()) {
            function = Function {
                live: function.live | first.live,
                returns: function.returns.or(first.returns),
                ..first.clone()
            };
        }
        let symbol = program.symbol(id);
        function.name = String::from_utf8_lossy(symbol.name()).into();
        (function.is_global, function.is_weak) = (symbol.is_global(), symbol.is_weak());
        function.is_variant = symbol.has_variant_convention();
        self.functions.push(function);
    }

    fn has_ended(&self, program: &Program, number: usize) -> bool {
        let last = self.functions[number].instructions.last().map(|&last| program.effects(last).flow);
        matches!(last, Some(Flow::Return | Flow::Jump | Flow::Indirect))
    }

    fn adopt_hints(&mut self, number: usize, pending: &mut Pending) {
        let (function, hints) = (&mut self.functions[number], core::mem::take(&mut pending.preamble));
        function.live |= hints.live;
        function.is_hinted |= hints.is_hinted;
        function.returns = hints.returns.map(|more| more | function.returns.unwrap_or_default()).or(function.returns);
    }

    fn read_fact(&mut self, program: &Program, fact: Option<Fact>, function: Option<usize>, pending: &mut Pending) {
        if pending.site.place.is_some() {
            pending.site = Site::default();
        }
        match fact {
            Some(Fact::Access(memory)) if pending.site.memory != Memory::Volatile => pending.site.memory = memory,
            Some(Fact::Reads(units)) => pending.site.reads = Some(units),
            Some(Fact::NoReturn(units)) => (pending.site.reads, pending.site.never_returns) = (Some(units), true),
            Some(Fact::Builtin(units)) => (pending.site.reads, pending.site.is_builtin) = (Some(units), true),
            Some(Fact::Function) => function.into_iter().for_each(|it| self.functions[it].is_described = true),
            Some(Fact::Reserved(names)) => {
                let units = |name| register_units(name, 1, program.target(), program.instruction_set());
                self.reserved |= names.split(' ').filter_map(units).collect::<Units>();
            }
            Some(Fact::Barrier) => match pending.last.and_then(|last| self.sites.get_mut(&last)) {
                Some(site) => site.barriers[1] = true,
                None => pending.has_barrier = true,
            },
            _ => {}
        }
    }
}

/// In the summary for the linker, only the two ends of a switch are labels that stand side by side.
fn scalar_paths(program: &Program) -> HashSet<SymbolId> {
    let (mut is_summary, mut words) = (false, Vec::new());
    for statement in program.statements() {
        match statement.kind {
            Kind::Section(id) => is_summary = program.section(id).name() == lathe_facts::calls::SECTION.as_bytes(),
            Kind::Value(word, _) if is_summary => words.push(program.as_symbol(word).map(|(symbol, _)| symbol)),
            _ => {}
        }
    }
    words.split(Option::is_none).flat_map(|labels| labels.iter().skip(1).step_by(2)).flatten().copied().collect()
}

fn read_hint(program: &Program, text: &str, function: &mut Function) {
    let (text, set) = (text.to_ascii_lowercase(), program.instruction_set());
    let mut words = text.split([' ', '\t', ',', '\r']).filter(|word| !word.is_empty());
    let kind = words.next();
    let units = words.map(|word| match word {
        "flags" => set.convention().flags,
        "all" => set.convention().all,
        _ => set.register_named(word.as_bytes()).map_or(Units::NONE, Units::from),
    });
    match kind {
        Some("live") => function.live |= units.collect::<Units>(),
        Some("returns") => *function.returns.get_or_insert_default() |= units.collect::<Units>(),
        Some("vectorize") => function.is_hinted = true,
        _ => {}
    }
}
