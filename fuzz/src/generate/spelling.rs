//! Simple scalar operations, as each architecture spells them. Every text ends with `;`.

use lathe_driver::Target;

use crate::{dice::Dice, machine::word_bytes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Arm,
    RiscV,
    Power,
}

pub struct Spelling<'d> {
    pub dice: &'d Dice,
    pub kind: Kind,
    pub is_wide: bool,
}

impl<'d> Spelling<'d> {
    pub fn new(target: Target, dice: &'d Dice) -> Self {
        let kind = match target {
            Target::CortexM55 => Kind::Arm,
            Target::Rv64gcv | Target::Rv32gcv => Kind::RiscV,
            _ => Kind::Power,
        };
        Self { dice, kind, is_wide: word_bytes(target) == 8 }
    }

    pub fn choose<T>(&self, arm: T, riscv: T, power: T) -> T {
        match self.kind {
            Kind::Arm => arm,
            Kind::RiscV => riscv,
            Kind::Power => power,
        }
    }

    pub fn copy(&self, to: &str, from: &str) -> String {
        format!("{} {to}, {from};", self.choose("mov", "mv", "mr"))
    }

    pub fn constant(&self, to: &str, value: i64) -> String {
        format!("{} {to}, {}{value};", self.choose("mov", "li", "li"), self.choose("#", "", ""))
    }

    pub fn offset(&self, to: &str, from: &str, value: i64) -> String {
        format!("{} {to}, {from}, {}{value};", self.choose("add", "addi", "addi"), self.choose("#", "", ""))
    }

    /// `operation` is `add`, `sub`, `xor`, `and`, `or` or `mul`.
    pub fn combine(&self, operation: &str, to: &str, a: &str, b: &str) -> String {
        let mnemonic = match (operation, self.kind) {
            ("xor", Kind::Arm) => "eor",
            ("or", Kind::Arm) => "orr",
            ("mul", Kind::Power) => "mullw",
            _ => operation,
        };
        format!("{mnemonic} {to}, {a}, {b};")
    }

    /// Extends the low 8, 16 or 32 bits in place.
    pub fn extend(&self, register: &str, bits: i64, signed: bool) -> String {
        let (r, size, spare) =
            (register, ["b", "h", "w"][bits as usize / 16], if self.is_wide { 64 } else { 32 } - bits);
        match (self.kind, signed) {
            _ if spare == 0 => String::new(),
            (Kind::Arm, _) => format!("{}xt{size} {r}, {r};", if signed { 's' } else { 'u' }),
            (Kind::RiscV, true) if bits == 32 => format!("sext.w {r}, {r};"),
            (Kind::RiscV, _) => {
                format!("slli {r}, {r}, {spare}; sr{}i {r}, {r}, {spare};", if signed { 'a' } else { 'l' })
            }
            (Kind::Power, true) => format!("exts{size} {r}, {r};"),
            (Kind::Power, false) => format!("clrlwi {r}, {r}, {};", 32 - bits),
        }
    }

    pub fn transfer(&self, is_store: bool, bytes: i64, register: &str, base: &str, offset: i64) -> String {
        let size = bytes as usize / 2;
        let mnemonic = match is_store {
            true => self.choose(["strb", "strh", "str"], ["sb", "sh", "sw"], ["stb", "sth", "stw"])[size],
            false if self.dice.chance(50) => {
                self.choose(["ldrsb", "ldrsh", "ldr"], ["lb", "lh", "lw"], ["lbz", "lha", "lwz"])[size]
            }
            false => self.choose(["ldrb", "ldrh", "ldr"], ["lbu", "lhu", "lw"], ["lbz", "lhz", "lwz"])[size],
        };
        match self.kind {
            Kind::Arm => format!("{mnemonic} {register}, [{base}, #{offset}];"),
            _ => format!("{mnemonic} {register}, {offset}({base});"),
        }
    }

    /// `relation` is one of Arm's. Without `b`, the comparison is with zero.
    pub fn branch(&self, relation: &str, a: &str, b: Option<&str>, label: &str) -> String {
        let unsigned = [("lo", "lt"), ("ls", "le"), ("hi", "gt"), ("hs", "ge")].into_iter().find(|it| it.0 == relation);
        let plain = unsigned.map_or(relation, |it| it.1);
        match self.kind {
            Kind::Arm => format!("cmp {a}, {}; b{relation} {label};", b.unwrap_or("#0")),
            Kind::RiscV => format!("b{plain}{} {a}, {}, {label};", unsigned.map_or("", |_| "u"), b.unwrap_or("zero")),
            Kind::Power => {
                let (size, field) =
                    (if self.is_wide && self.dice.chance(60) { 'd' } else { 'w' }, self.dice.word("0 0 6 7"));
                let (logical, immediate) = (unsigned.map_or("", |_| "l"), b.map_or("i", |_| ""));
                format!("cmp{logical}{size}{immediate} {field}, {a}, {}; b{plain} {field}, {label};", b.unwrap_or("0"))
            }
        }
    }

    pub fn jump(&self, label: &str) -> String {
        format!("{} {label};", self.choose("b", "j", "b"))
    }

    /// Puts something of the flags in a register.
    pub fn read_flags(&self, to: &str) -> String {
        let condition = self.dice.word("eq cs mi vs gt");
        self.choose(format!("cset {to}, {condition};"), String::new(), format!("mfcr {to}; andis. {to}, {to}, 0xe000;"))
    }
}
