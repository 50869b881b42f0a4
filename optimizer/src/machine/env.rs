//! What every pass can reach: the program, the target, the options, and a way to make instructions.

use alloc::{string::String, vec::Vec};
use core::{
    cell::{Cell, RefCell},
    fmt,
};

use lathe_assembler::{Place, Program};
use lathe_isa::{Access, Convention, Features, Guard, Instruction, InstructionSet, Lanes, Register, Unit, Units};

use crate::{
    Options, Pass,
    machine::{
        backend::Backend,
        op::{Op, Site},
    },
};

pub struct Env<'p, 'a> {
    pub program: RefCell<&'p mut Program<'a>>,
    pub isa: &'static dyn InstructionSet,
    pub backend: &'static dyn Backend,
    pub options: &'p Options,
    pub convention: Convention,
    pub word_bits: u8,
    /// What the function in hand may use.
    pub features: Cell<Features>,
    /// What the flags and attributes let a rewrite bring into a function.
    pub permitted: Features,
    /// Something in the file leaves the processor in a state in which a hardware loop faults.
    pub loops_are_spoiled: bool,
    /// The compiler was asked for small code.
    pub favours_size: bool,
    /// Sticky flags that nothing in the file reads, and that effects therefore leave out.
    pub unobserved: Units,
    /// A label to write in a new branch; its block's successor replaces it on output.
    pub anywhere: &'static str,
    /// The rewrites of the function in hand, if they are to be listed.
    pub rewrites: RefCell<Vec<(Pass, Option<Site>)>>,
    rewrites_left: Cell<u32>,
}

impl<'p, 'a> Env<'p, 'a> {
    pub fn new(program: &'p mut Program<'a>, backend: &'static dyn Backend, options: &'p Options) -> Self {
        let isa = program.instruction_set();
        Self {
            isa,
            backend,
            options,
            convention: *isa.convention(),
            word_bits: program.target().word_bits(),
            features: Cell::new(program.initial_features()),
            permitted: program.permitted_features(),
            loops_are_spoiled: false,
            favours_size: false,
            unobserved: Units::NONE,
            anywhere: ".Lanywhere",
            rewrites: RefCell::default(),
            rewrites_left: Cell::new(if options.has_no_room { 0 } else { options.max_rewrites.unwrap_or(u32::MAX) }),
            program: RefCell::new(program),
        }
    }

    pub fn has(&self, features: Features) -> bool {
        self.features.get().has(features)
    }

    /// Leaves the function in hand only what a rewrite may bring in, and gives what it had.
    pub fn keep_permitted(&self) -> Features {
        self.features.replace(Features(self.features.get().0 & self.permitted.0))
    }

    /// Whether the file reads the sticky flags that float and vector instructions raise.
    pub fn observes_float_flags(&self) -> bool {
        !(self.convention.sticky - self.unobserved - self.backend.integer_sticky()).is_empty()
    }

    pub fn enabled(&self, pass: Pass) -> bool {
        self.rewrites_left.get() > 0 && !self.options.disabled.contains(&pass)
    }

    /// Takes one rewrite from the budget of `--max-rewrites`.
    pub fn permit(&self, pass: Pass, site: Option<Site>) -> bool {
        let permitted = self.enabled(pass);
        if permitted && cfg!(feature = "vectorize") && self.options.lists_rewrites {
            self.rewrites.borrow_mut().push((pass, site));
        }
        self.rewrites_left.set(self.rewrites_left.get() - u32::from(permitted));
        permitted
    }

    /// The instructions of one statement, of which a pseudo-instruction may have several.
    pub fn expand(&self, form: String) -> Option<Vec<Op>> {
        let expansion = self.program.borrow_mut().parse_instruction(&form, self.features.get())?;
        Some(expansion.iter().map(|&instruction| self.op(instruction, Place(0))).collect())
    }

    /// The instruction of a form, if an enabled one has it.
    pub fn assemble(&self, form: String) -> Option<Op> {
        self.expand(form).filter(|ops| ops.len() == 1).map(|ops| ops[0])
    }

    /// Whether a form assembles to this very instruction.
    pub fn is_spelled(&self, op: &Op, form: String) -> bool {
        self.assemble(form).is_some_and(|it| self.isa.bytes(it.instruction) == self.isa.bytes(op.instruction))
    }

    pub fn op(&self, instruction: Instruction, place: Place) -> Op {
        let mut effects = self.program.borrow().effects(instruction);
        let raises =
            !self.options.fast_math && effects.writes.meets(self.convention.sticky - self.backend.integer_sticky());
        effects.reads -= self.unobserved;
        effects.writes -= self.unobserved;
        let mut op = Op { raises, ..Op::new(instruction, effects, place) };
        self.derive_reads(&mut op);
        op
    }

    /// Adds what a callee reads, and what predication does: its flags or mask, and every destination that it may
    /// leave unchanged.
    pub fn derive_reads(&self, op: &mut Op) {
        let lanes = op.effects.lanes;
        let kept_lanes = match lanes {
            Lanes::Scalar | Lanes::Whole | Lanes::Load { .. } => Units::NONE,
            _ => op.effects.writes & self.convention.vector,
        };
        op.reads = op.effects.reads | op.passed;
        match op.guard() {
            Guard::Always => {}
            guard @ Guard::If(_) => op.reads |= self.backend.guard_reads(guard) | op.effects.writes,
            guard => op.reads |= self.backend.guard_reads(guard) | kept_lanes,
        }
        if op.tail_predicated && lanes != Lanes::Scalar {
            op.reads |= kept_lanes | self.backend.tail_state();
        }
    }

    /// The same operation under `guard` and with other registers.
    pub fn rebuild(&self, op: &Op, guard: Guard, rename: &dyn Fn(Register, Access) -> Register) -> Option<Op> {
        let instruction = self.isa.rebuild(op.instruction, self.features.get(), guard, rename).filter(|_| !op.fixed)?;
        let mut rebuilt = Op { instruction, effects: self.op(instruction, op.site.place).effects, ..*op };
        self.derive_reads(&mut rebuilt);
        Some(rebuilt)
    }

    /// The same operation, setting the flags as well or leaving them alone.
    pub fn with_flags(&self, op: &Op, sets_flags: bool) -> Option<Op> {
        let instruction = self.isa.with_flags(op.instruction, self.features.get(), sets_flags).filter(|_| !op.fixed)?;
        let mut changed = Op { instruction, effects: self.op(instruction, op.site.place).effects, ..*op };
        self.derive_reads(&mut changed);
        Some(changed)
    }

    /// The two-byte encoding of a four-byte instruction, which also sets the flags.
    pub fn shorter(&self, op: &Op) -> Option<Op> {
        let is_shorter = |new: &Op| self.isa.size(new.instruction) == 2 && new.reads == op.reads;
        (self.isa.size(op.instruction) == 4).then(|| self.with_flags(op, true))?.filter(is_shorter)
    }

    pub fn with_guard(&self, op: &Op, guard: Guard) -> Option<Op> {
        self.rebuild(op, guard, &|register, _| register)
    }

    /// The operation with `to` wherever it names `from`, unless it also uses `from` in another way.
    pub fn renamed(&self, op: &Op, from: Register, to: Register) -> Option<Op> {
        if !op.touches().meets(from.units()) {
            return Some(*op);
        }
        let renamed = self.rebuild(op, op.guard(), &|register, _| if register == from { to } else { register })?;
        // A register list transfers in numerical order, so renaming a member would permute it.
        (!(renamed.touches() | self.listed(op)).meets(from.units())).then_some(renamed)
    }

    /// The members of an instruction's register list.
    pub fn listed(&self, op: &Op) -> Units {
        let members = |operand| if let lathe_isa::Operand::List(list, _) = operand { list } else { Units::NONE };
        self.isa.operands(op.instruction).into_iter().map(members).collect()
    }

    /// The registers that an instruction names, in the order of its syntax.
    pub fn registers(&self, op: &Op) -> impl Iterator<Item = (Register, Access)> + use<> {
        self.isa.operands(op.instruction).into_iter().filter_map(|operand| match operand {
            lathe_isa::Operand::Register(register, access) => Some((register, access)),
            _ => None,
        })
    }

    pub fn name(&self, register: impl Into<Register>) -> Name {
        Name(self.isa, register.into())
    }

    /// The name of the register that holds `unit`, for a remark.
    pub fn describe(&self, unit: Unit) -> String {
        let mut name = String::new();
        let is_register = self.isa.write_register(unit.into(), &mut name).is_ok();
        if !self.convention.all.contains(unit) {
            return "a stack slot".into();
        }
        self.backend.describe(unit).unwrap_or(if is_register { name } else { "a status register".into() })
    }

    /// The file, line and column that `.loc` gives a site, or else those in the assembly.
    pub fn position(&self, site: Site) -> (String, u32, u32) {
        let program = self.program.borrow();
        let (file, line, column) = site.line.map_or_else(|| program.locate(site.place), |line| program.line(line));
        (file.into(), line, column)
    }

    pub fn text(&self, op: &Op) -> String {
        self.program.borrow().instruction_text(op.instruction).replace('\t', " ")
    }
}

/// A register as assembly text.
#[derive(Clone, Copy)]
pub struct Name(&'static dyn InstructionSet, Register);

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write_register(self.1, out)
    }
}
