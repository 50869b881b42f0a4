//! Script expressions over what has been laid out so far.

use super::dice::Dice;

/// The names that an expression may use.
#[derive(Default)]
pub struct Names {
    pub symbols: Vec<String>,
    pub sections: Vec<String>,
    pub regions: Vec<&'static str>,
}

impl Names {
    pub fn expression(&self, dice: &mut Dice, depth: u32) -> String {
        if depth == 0 {
            return self.operand(dice);
        }
        let (left, right) = (self.expression(dice, depth - 1), self.operand(dice));
        match dice.within(0..=13) {
            0..=2 => format!("{left} + {right}"),
            3..=5 => format!("({left} - {right})"),
            6 => format!("({left}) {} {}", dice.pick(&["/", "*", ">>", "<<", "%"]), dice.pick(&[2, 4, 8])),
            7 => format!("(({left}) + 3) & ~3"),
            8 => format!("{}({left}, {right})", dice.pick(&["MAX", "MIN"])),
            9 => format!("ABSOLUTE({left})"),
            10 => format!("ALIGN({left}, {})", dice.pick(&[4, 8, 256])),
            11 => format!("({left} {} {right} ? {} : 0)", dice.pick(&["<", ">=", "=="]), dice.pick(&[".", "8"])),
            12 => format!("({left} {} {right})", dice.pick(&["|", "&"])),
            _ => left,
        }
    }

    fn operand(&self, dice: &mut Dice) -> String {
        match dice.within(0..=11) {
            0..=3 => dice.pick(&self.symbols),
            4..=6 if !self.sections.is_empty() => {
                format!("{}({})", dice.pick(&["ADDR", "SIZEOF", "SIZEOF", "ALIGNOF"]), dice.pick(&self.sections))
            }
            7 if !self.regions.is_empty() => {
                format!("{}({})", dice.pick(&["ORIGIN", "LENGTH"]), dice.pick(&self.regions))
            }
            8 | 9 => ".".into(),
            10 => format!("ALIGN({})", dice.pick(&[4, 16])),
            _ => dice.pick(&["0", "1", "4", "0x20", "1K"]).into(),
        }
    }
}
