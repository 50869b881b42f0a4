//! A function as `vsetvli` placement sees it: one step for each instruction.

use alloc::vec::Vec;

use lathe_isa::{
    Condition, Machine, Operand, Operation, Role, Unit, Units, Value,
    riscv::{Length, demands, feature, unit},
};

use crate::{analysis::Analyses, function::BlockId, machine::op::Op};

/// The bits of `vtype`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct VectorType(pub u8);

impl VectorType {
    pub const TAIL_AGNOSTIC: u8 = 0x40;
    pub const MASK_AGNOSTIC: u8 = 0x80;

    /// The logarithm of SEW.
    pub fn width(self) -> i8 {
        3 + (self.0 >> 3 & 7) as i8
    }

    /// The logarithm of SEW over LMUL. VLMAX is VLEN over that ratio.
    pub fn ratio(self) -> i8 {
        self.width() - ((self.0 << 5) as i8 >> 5)
    }

    /// The type with this width and ratio, if every processor with such a widest element has it.
    pub fn shaped(width: i8, ratio: i8, policies: u8, widest: i8) -> Option<Self> {
        let grouping = width - ratio;
        let is_legal = (-3..=3).contains(&grouping) && width <= widest && ratio <= widest;
        is_legal.then(|| Self(policies | ((width - 3) as u8) << 3 | grouping as u8 & 7))
    }

    pub fn policies(self) -> u8 {
        self.0 & (Self::TAIL_AGNOSTIC | Self::MASK_AGNOSTIC)
    }
}

/// The length that a setting asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Avl {
    Immediate(u8),
    Register(u8),
    /// VLMAX.
    Most,
    /// `vsetvli zero, zero`.
    Same,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Register(u8),
    Constant(u16),
}

/// A `vsetvli` or `vsetivli` with a legal type.
#[derive(Clone, Copy)]
pub struct Setting {
    pub block: BlockId,
    /// The register that gets the length, or zero.
    pub result: u8,
    pub avl: Avl,
    pub kind: VectorType,
    /// What those three were in the input, unless the setting is new.
    pub source: Option<(u8, Avl, VectorType)>,
    pub is_fixed: bool,
    /// A copy in a preheader, which stays only if the original goes.
    pub is_trial: bool,
    /// Its result counts as read although, while it is on trial, nothing does read it.
    pub keeps_result: bool,
    pub is_gone: bool,
    /// Where the result comes from once the setting is gone.
    pub stand_in: Option<Source>,
}

/// A bit for each general register but zero.
pub type Registers = u32;

pub fn bit(register: u8) -> Registers {
    1 << register & !1
}

impl Setting {
    pub fn operands(&self) -> (u8, Avl, VectorType) {
        (self.result, self.avl, self.kind)
    }

    pub fn reads(&self) -> Registers {
        if let Avl::Register(register) = self.avl { bit(register) } else { 0 }
    }
}

/// What some code needs of the configuration that reaches it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Need {
    /// Every other part implies this one.
    pub is_valid: bool,
    pub length: Length,
    pub width: bool,
    pub ratio: bool,
    /// The policy bits that must not turn from undisturbed to agnostic.
    pub policies: u8,
    /// Nothing at all may change, not even agnostic to undisturbed.
    pub is_exact: bool,
}

impl Need {
    pub const NONE: Self =
        Self { is_valid: false, length: Length::Ignored, width: false, ratio: false, policies: 0, is_exact: false };
    pub const ALL: Self =
        Self { is_valid: true, length: Length::Exact, width: true, ratio: true, policies: 0xc0, is_exact: true };
    /// What `vsetvli zero, zero` needs.
    pub const SAME_LENGTH: Self = Self { is_valid: true, length: Length::Exact, ratio: true, ..Self::NONE };

    pub fn and(self, other: Self) -> Self {
        Self {
            is_valid: self.is_valid | other.is_valid,
            length: self.length.max(other.length),
            width: self.width | other.width,
            ratio: self.ratio | other.ratio,
            policies: self.policies | other.policies,
            is_exact: self.is_exact | other.is_exact,
        }
    }

    /// The need of code that reads these units in a way that is not known.
    pub fn of_reading(units: Units) -> Self {
        if units.meets(CONFIGURATION) { Self::ALL } else { Self::NONE }
    }
}

const CONFIGURATION: Units = Units::of(unit::VL).and(Units::of(unit::VTYPE));

#[derive(Clone, Copy)]
pub enum Action {
    /// Nothing but what it reads and writes.
    Other,
    Move(u8, Source),
    Set(usize),
    /// A vector instruction, and whether it may shorten `vl`.
    Use(Need, bool),
    /// May read the configuration, and may leave it as it is or in any other state.
    Lose,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub action: Action,
    pub reads: Registers,
    pub writes: Registers,
}

pub struct Model {
    /// By block: a step for each instruction, and then any trial setting.
    pub blocks: Vec<Vec<Step>>,
    pub settings: Vec<Setting>,
    /// The logarithms of the widest element, and of the least VLEN, that the processor is sure to have.
    pub widest: i8,
    least_bits: i8,
}

pub fn general(units: Units) -> Registers {
    (units & Units::run(Unit(0), 32)).iter().fold(0, |all, unit| all | bit(unit.0))
}

impl Model {
    /// Nothing, if the function has no setting to place.
    pub fn of(analyses: &Analyses) -> Option<Self> {
        analyses.function.ops().find(|op| op.role() == Role::Configure)?;
        let (widest, least_bits) = if analyses.env.has(feature::V) { (6, 7) } else { (5, 5) };
        let mut model = Self { blocks: Vec::new(), settings: Vec::new(), widest, least_bits };
        for id in analyses.function.ids() {
            let steps = analyses.function[id].ops.iter().map(|op| model.step(analyses, id, op)).collect();
            model.blocks.push(steps);
        }
        Some(model)
    }

    fn step(&mut self, analyses: &Analyses, block: BlockId, op: &Op) -> Step {
        let reads = if op.is_call() { analyses.liveness.before(op, Units::NONE) } else { op.reads };
        let action = match (self.setting(analyses, block, op), demands(op.instruction)) {
            (Some(setting), _) => {
                self.settings.push(setting);
                Action::Set(self.settings.len() - 1)
            }
            (_, Some(demands)) => {
                let policies = [
                    (demands.tail_policy, VectorType::TAIL_AGNOSTIC),
                    (demands.mask_policy, VectorType::MASK_AGNOSTIC),
                ];
                let policies = policies.iter().filter(|policy| policy.0).map(|policy| policy.1).sum();
                let (length, width, ratio) = (demands.length, demands.element_width, demands.ratio);
                Action::Use(
                    Need { is_valid: true, length, width, ratio, policies, is_exact: false },
                    op.writes().contains(unit::VL),
                )
            }
            _ if op.is_call() || op.writes().meets(CONFIGURATION) => Action::Lose,
            _ if reads.meets(CONFIGURATION) => Action::Use(Need::ALL, false),
            _ => {
                let mut probe = MoveProbe::default();
                analyses.env.isa.meaning(op.instruction, &mut probe);
                probe.found.map_or(Action::Other, |(to, source)| Action::Move(to, source))
            }
        };
        Step { action, reads: general(reads), writes: general(op.writes()) }
    }

    fn setting(&self, analyses: &Analyses, block: BlockId, op: &Op) -> Option<Setting> {
        let operands = (op.role() == Role::Configure).then(|| analyses.env.isa.operands(op.instruction))?;
        let [Operand::Register(result, _), length, Operand::Immediate(bits)] = operands[..] else { return None };
        let (result, kind) = (result.first.0, VectorType(bits.try_into().ok()?));
        VectorType::shaped(kind.width(), kind.ratio(), 0, self.widest)?;
        let avl = match length {
            Operand::Immediate(length) => Avl::Immediate(length as u8),
            Operand::Register(register, _) if register.first != unit::ZERO => Avl::Register(register.first.0),
            _ if result == 0 => Avl::Same,
            _ => Avl::Most,
        };
        let (source, is_fixed) = (Some((result, avl, kind)), op.fixed);
        Some(Setting {
            block,
            result,
            avl,
            kind,
            source,
            is_fixed,
            is_trial: false,
            keeps_result: false,
            is_gone: false,
            stand_in: None,
        })
    }

    /// What a step reads and writes now.
    pub fn registers(&self, step: &Step) -> (Registers, Registers) {
        let Action::Set(index) = step.action else { return (step.reads, step.writes) };
        let setting = &self.settings[index];
        match (setting.is_gone, setting.stand_in) {
            (false, _) => (setting.reads(), bit(setting.result)),
            (true, None) => (0, 0),
            (true, Some(Source::Constant(_))) => (0, bit(setting.result)),
            (true, Some(Source::Register(from))) => (bit(from), bit(setting.result)),
        }
    }

    /// Whether every processor grants this length in full at this ratio.
    pub fn is_granted(&self, length: u16, ratio: i8) -> bool {
        u32::from(length) << ratio <= 1 << self.least_bits
    }
}

/// Finds out whether a meaning only copies a general register or sets a small constant.
#[derive(Default)]
struct MoveProbe {
    values: Vec<Option<Source>>,
    found: Option<(u8, Source)>,
}

impl MoveProbe {
    fn value(&mut self, source: Option<Source>) -> Value {
        self.values.push(source);
        Value(self.values.len() as u32 - 1)
    }
}

impl Machine for MoveProbe {
    fn constant(&mut self, value: i64) -> Value {
        self.value(value.try_into().ok().map(Source::Constant))
    }

    fn symbolic(&mut self) -> Value {
        self.value(None)
    }

    fn read(&mut self, unit: Unit) -> Value {
        self.value((unit < unit::F0).then_some(Source::Register(unit.0)))
    }

    fn apply(&mut self, _: Operation, _: &[Value]) -> Value {
        self.value(None)
    }

    fn test(&mut self, _: Condition, _: Units) -> Value {
        self.value(None)
    }

    fn load(&mut self, _: Value, _: u8) -> Value {
        self.value(None)
    }

    fn store(&mut self, _: Value, _: u8, _: Option<Value>) {}

    fn write(&mut self, unit: Unit, value: Value) {
        self.found = self.values[value.0 as usize].filter(|_| unit < unit::F0).map(|source| (unit.0, source));
    }

    fn branch_if(&mut self, _: Value) {}
}
