//! The stated limits. Past one, assembly stops with an error that names it.

/// Macros, repeats and included files inside one another.
pub const NESTING: usize = 200;
/// Parentheses and prefix operators inside one another.
pub const EXPRESSION_NESTING: u32 = 200;
/// Operators and symbol definitions that a value passes through on its longest path.
pub const DEFINITION_DEPTH: u32 = 2000;
/// Operators that one value takes in all.
pub const EVALUATION_STEPS: u32 = 100_000;
/// Bytes that macros, repeats and included files add to the source.
pub const EXPANSION_BYTES: usize = 128 << 20;
/// What each expansion counts towards that besides its text, so that empty ones are bounded too.
pub const EXPANSION_OVERHEAD: usize = 32;
/// Parameters of one macro.
pub const PARAMETERS: usize = 1000;
/// Bytes in the arguments of one call of a macro.
pub const ARGUMENT_BYTES: usize = 1 << 20;
/// Bytes in the source file.
pub const SOURCE_BYTES: usize = 2 << 30;
/// Bytes of contents in all sections together.
pub const CONTENT_BYTES: u64 = 1 << 30;
/// The largest alignment, as a power of two.
pub const ALIGNMENT_POWER: i64 = 30;
/// The highest number in a `.file`.
pub const FILE_NUMBER: i64 = 1 << 20;
/// Errors and warnings.
pub const MESSAGES: usize = 100_000;
