//! The macro in which each target's `forms.rs` lists the instructions that passes make.

/// Each row is a name, its operands, after a `;` what chooses among mnemonics, and the text.
macro_rules! forms {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),* $(; $($choice:ident: $kind:ty),+)?) => $text:literal $(, $part:expr)*;)*) => {
        $(
            $(#[$doc])*
            pub fn $name($($operand: impl core::fmt::Display,)* $($($choice: $kind),+)?) -> alloc::string::String {
                alloc::format!($text $(, $part)*)
            }
        )*
    };
}
pub(crate) use forms;

/// The letter for so many bytes.
pub fn size_letter(bytes: u8) -> char {
    ['b', 'h', 'w', 'd'][bytes.ilog2() as usize]
}

pub fn sign_letter(is_signed: bool) -> char {
    if is_signed { 's' } else { 'u' }
}

/// `text` if the condition holds.
pub fn when(holds: bool, text: &'static str) -> &'static str {
    if holds { text } else { "" }
}
