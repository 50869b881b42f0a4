//! Finds the instructions that turn the vector unit on, and those that spoil FPSCR.LTPSIZE.

use lathe_isa::{
    Operand, Role, Unit,
    arm::{feature, unit::TAIL_SIZE},
};

use crate::{
    analysis::values::Values,
    function::{At, Function, pools::Literal},
    machine::{env::Env, op::Op},
};

/// The coprocessor access control register, and the bit that opens the float and vector unit to privileged code.
const CPACR: u32 = 0xe000_ed88;
const ACCESS: u64 = 1 << 20;
/// The bit of LTPSIZE that must be set, and those that must be clear.
const NO_TAIL: u64 = 4 << 16;
const TAIL: u64 = 3 << 16;

/// Whether an instruction has a constant from which an address in the system control space can be made.
pub fn may_address_system(env: &Env, function: &Function, op: &Op) -> bool {
    let is_near = |number: i64| [number as u32, number as u32 >> 16].contains(&(CPACR >> 16));
    match op.instruction.symbolic() {
        Some(_) => {
            matches!(function.literal(&env.program.borrow(), op, 0, 4), Some(Literal::Number(it)) if is_near(it))
        }
        None if op.is_pure() && (op.reads - op.writes()).is_empty() => {
            env.isa.operands(op.instruction).iter().any(|it| matches!(it, &Operand::Immediate(it) if is_near(it)))
        }
        None => false,
    }
}

/// Whether an instruction sets the access bit in CPACR, or hands a routine that register's address and the bit.
pub fn grants_access(values: &mut Values, at: At, op: &Op) -> bool {
    let is_register = |values: &Values, address| values.graph.as_constant(address).is_some_and(|it| it as u32 == CPACR);
    if op.is_call() || op.passed != lathe_isa::Units::NONE {
        let arguments = [0, 1, 2].map(|number| values.before(at, Unit(number)));
        return arguments.iter().any(|&it| is_register(values, it))
            && arguments.iter().any(|&it| !is_register(values, it) && values.graph.certain(it) & ACCESS != 0);
    }
    let accesses = if op.effects.stores { values.accesses(at).to_vec() } else { [].into() };
    accesses.iter().any(|access| {
        is_register(values, access.address) && access.value.is_some_and(|it| values.graph.certain(it) & ACCESS != 0)
    })
}

pub fn spoils_tail_size(env: &Env, values: &mut Values, at: At, op: &Op) -> bool {
    let sets_it = op.role() == Role::Ordinary && op.effects.writes.contains(TAIL_SIZE) && !op.accesses_memory();
    let mut sources = (op.effects.reads & env.convention.general).iter().filter(|_| sets_it && env.has(feature::V8_1));
    sources.any(|source| {
        let value = values.input(at, source);
        values.graph.possible(value) & NO_TAIL == 0 || values.graph.certain(value) & TAIL != 0
    })
}
