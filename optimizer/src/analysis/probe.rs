//! Questions about one instruction that its meaning answers without any context.

use core::ops::Range;

use lathe_isa::{Access, Condition, Machine, Operation, Register, Role, Unit, Units, Value};

use crate::machine::{env::Env, op::Op};

const COMPUTED: Value = Value(u32::MAX);

#[derive(Default)]
struct Probe {
    /// Each unit that is given another's value, with that other.
    copies: heapless::Vec<(Unit, Unit), 4>,
    test: Option<(Condition, Units)>,
}

impl Machine for Probe {
    fn constant(&mut self, value: i64) -> Value {
        if value == 0 { ZERO } else { COMPUTED }
    }

    fn symbolic(&mut self) -> Value {
        COMPUTED
    }

    fn read(&mut self, unit: Unit) -> Value {
        Value(unit.0.into())
    }

    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        match (operation, inputs) {
            (Operation::Compare(relation), _) => self.test = Some((relation, Units::NONE)),
            (Operation::Or, &[a, b]) if a == b => return a,
            (Operation::Add | Operation::Or | Operation::ShiftLeft, &[a, ZERO]) | (Operation::Add, &[ZERO, a]) => {
                return a;
            }
            _ => {}
        }
        COMPUTED
    }

    fn test(&mut self, condition: Condition, units: Units) -> Value {
        self.test = Some((condition, units));
        COMPUTED
    }

    fn load(&mut self, _: Value, _: u8) -> Value {
        COMPUTED
    }

    fn store(&mut self, _: Value, _: u8, _: Option<Value>) {}

    fn write(&mut self, unit: Unit, value: Value) {
        if let Ok(source) = u8::try_from(value.0) {
            _ = self.copies.push((unit, Unit(source)));
        }
    }

    fn branch_if(&mut self, _: Value) {}
}

const ZERO: Value = Value(u32::MAX - 1);

fn probe(env: &Env, op: &Op) -> Probe {
    let mut probe = Probe::default();
    env.isa.meaning(op.instruction, &mut probe);
    probe
}

/// The destination and source of an instruction that copies a register to another of its kind, leaving aside
/// its predication and any flags that it sets.
pub fn copy_of(env: &Env, op: &Op) -> Option<(Register, Register)> {
    if op.accesses_memory() || op.role() != Role::Ordinary {
        return None;
    }
    let mut registers = env.registers(op);
    let ((to, Access::Write), (from, _)) = (registers.next()?, registers.next()?) else { return None };
    let same_kind = [env.convention.general, env.convention.vector]
        .iter()
        .any(|kind| kind.contains(to.first) && kind.contains(from.first));
    let pairs = to.units().iter().zip(from.units().iter());
    (same_kind && to.count == from.count && probe(env, op).copies.into_iter().eq(pairs)).then_some((to, from))
}

/// What a conditional branch tests: a condition on these flags, or with no flags, a relation between its operands.
pub fn branch_test(env: &Env, op: &Op) -> Option<(Condition, Units)> {
    probe(env, op).test.filter(|_| op.role() == Role::Ordinary)
}

/// Finds the register that each access of an instruction loads or stores.
#[derive(Default)]
struct Mover {
    /// For each access, its unit, and whether a load extends its sign.
    moved: heapless::Vec<Option<(Unit, bool)>, 16>,
}

/// A load's value is this plus twice the number of its access, and one more with its sign extended.
const LOADED: u32 = 1 << 8;

impl Machine for Mover {
    fn constant(&mut self, _: i64) -> Value {
        COMPUTED
    }

    fn symbolic(&mut self) -> Value {
        COMPUTED
    }

    fn read(&mut self, unit: Unit) -> Value {
        Value(unit.0.into())
    }

    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        let is_load = matches!(inputs[0].0, number @ LOADED..0x200 if number % 2 == 0);
        match operation {
            Operation::SignExtend(_) if is_load => Value(inputs[0].0 + 1),
            Operation::FloatFromBits(_) | Operation::FloatToBits(_) => inputs[0],
            _ => COMPUTED,
        }
    }

    fn test(&mut self, _: Condition, _: Units) -> Value {
        COMPUTED
    }

    fn load(&mut self, _: Value, _: u8) -> Value {
        let value = Value(LOADED + 2 * self.moved.len() as u32);
        self.moved.push(None).map_or(COMPUTED, |()| value)
    }

    fn store(&mut self, _: Value, _: u8, value: Option<Value>) {
        _ = self.moved.push(value.and_then(|value| u8::try_from(value.0).ok()).map(|unit| (Unit(unit), false)));
    }

    fn write(&mut self, unit: Unit, value: Value) {
        if let Some(moved) = value.0.checked_sub(LOADED).and_then(|number| self.moved.get_mut(number as usize / 2)) {
            *moved = Some((unit, value.0 % 2 == 1));
        }
    }

    fn branch_if(&mut self, _: Value) {}
}

/// The register that each access loads or stores, and whether a load extends its sign, if none does more than that.
pub fn transfers(env: &Env, op: &Op) -> Option<heapless::Vec<(Unit, bool), 16>> {
    let mut mover = Mover::default();
    env.isa.meaning(op.instruction, &mut mover);
    mover.moved.into_iter().collect()
}

/// Follows the values that are a register plus a constant.
#[derive(Default)]
struct Locator {
    values: heapless::Vec<(Option<Unit>, i64), 24>,
    /// The base and the bytes from it of each access.
    reached: heapless::Vec<Option<(Unit, Range<i64>)>, 2>,
    has_more: bool,
}

impl Locator {
    fn value(&mut self, base: Option<Unit>, offset: i64) -> Value {
        self.values.push((base, offset)).map_or(COMPUTED, |()| Value(self.values.len() as u32 - 1))
    }

    fn known(&self, value: Value) -> Option<(Option<Unit>, i64)> {
        self.values.get(value.0 as usize).copied()
    }
}

impl Machine for Locator {
    fn constant(&mut self, value: i64) -> Value {
        self.value(None, value)
    }

    fn symbolic(&mut self) -> Value {
        COMPUTED
    }

    fn read(&mut self, unit: Unit) -> Value {
        self.value(Some(unit), 0)
    }

    fn apply(&mut self, operation: Operation, inputs: &[Value]) -> Value {
        match (operation, self.known(inputs[0]), inputs.get(1).and_then(|&second| self.known(second))) {
            (Operation::Add, Some((base, a)), Some((None, b))) => self.value(base, a.wrapping_add(b)),
            (Operation::Subtract, Some((base, a)), Some((None, b))) => self.value(base, a.wrapping_sub(b)),
            _ => COMPUTED,
        }
    }

    fn test(&mut self, _: Condition, _: Units) -> Value {
        COMPUTED
    }

    fn load(&mut self, address: Value, bytes: u8) -> Value {
        let near = self.known(address).filter(|it| i16::try_from(it.1).is_ok());
        let reached = near.and_then(|(base, offset)| Some((base?, offset..offset + i64::from(bytes))));
        self.has_more |= self.reached.push(reached).is_err();
        COMPUTED
    }

    fn store(&mut self, address: Value, bytes: u8, _: Option<Value>) {
        self.load(address, bytes);
    }

    fn write(&mut self, _: Unit, _: Value) {}

    fn branch_if(&mut self, _: Value) {}
}

/// A register, and bytes from where it points that hold all of a scalar instruction's accesses.
pub fn extent(env: &Env, op: &Op) -> Option<(Unit, Range<i64>)> {
    let mut locator = Locator::default();
    env.isa.meaning(op.instruction, &mut locator);
    let join = |one: Option<(Unit, Range<i64>)>, other: Option<(Unit, Range<i64>)>| {
        let ((base, a), (same, b)) = one.zip(other)?;
        (base == same).then(|| (base, a.start.min(b.start)..a.end.max(b.end)))
    };
    locator.reached.into_iter().reduce(join)?.filter(|_| !locator.has_more && !op.is_vector())
}
