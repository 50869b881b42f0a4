//! The primitives of the meaning language, and the terms that rows compile to. The build script includes this file.

/// Declares an enum, and a list of its variants with their names in the tables and their numbers of inputs.
macro_rules! primitives {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident $word:literal $inputs:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the plain ones explain themselves")]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            /// Every variant, with its name in the tables and its number of inputs.
            pub const ALL: &[(Self, &str, usize)] = &[$((Self::$variant, $word, $inputs),)*];
        }
    };
}

primitives! {
    /// An operation on two's complement integers.
    Integer {
        Add "add" 2,
        Subtract "sub" 2,
        Multiply "mul" 2,
        MultiplyHighSigned "mulhs" 2,
        MultiplyHighUnsigned "mulhu" 2,
        /// Multiplies polynomials over GF(2).
        CarrylessMultiply "clmul" 2,
        /// Rounds toward zero, and gives zero for a divisor of zero.
        Divide "div" 2,
        And "and" 2,
        Or "or" 2,
        Xor "xor" 2,
        /// An amount that is negative or too large shifts every bit out.
        ShiftLeft "shl" 2,
        ShiftRightUnsigned "shr" 2,
        ShiftRightSigned "sar" 2,
        Min "min" 2,
        Max "max" 2,
        MinUnsigned "minu" 2,
        MaxUnsigned "maxu" 2,
        Equal "eq" 2,
        NotEqual "ne" 2,
        Less "lt" 2,
        LessOrEqual "le" 2,
        Below "ltu" 2,
        BelowOrEqual "leu" 2,
        /// Copies the highest of as many low bits as the second input says upward.
        SignExtend "sext" 2,
        LeadingZeros "clz" 1,
        CountOnes "popcount" 1,
        ReverseBits "reverse_bits" 1,
        ReverseBytes "reverse_bytes" 1,
        /// Makes a byte of each of the low 16 bits.
        Spread "spread" 1,
    }
}

primitives! {
    /// An IEEE 754 operation on the bits of floats. The first two inputs are the format's width and a [`mode`].
    Float {
        Add "fadd" 4,
        Subtract "fsub" 4,
        Multiply "fmul" 4,
        Divide "fdiv" 4,
        /// `a * b + c`, rounded once.
        MultiplyAdd "fma" 5,
        SquareRoot "fsqrt" 3,
        Min "fmin" 4,
        Max "fmax" 4,
        /// 0 for less, 1 for equal, 2 for greater and 3 for unordered.
        Order "forder" 4,
        /// To a whole number in the same format.
        Round "fround" 3,
        /// To the format whose width is the last input.
        Convert "fconvert" 4,
        /// From an integer, of which as many bits as the last input says are a fraction.
        FromInteger "ffrom" 4,
        /// To an integer, given its width (negative if it is signed) and its bits of fraction. A NaN gives zero.
        ToInteger "fto" 5,
    }
}

primitives! {
    /// What an architecture leaves to the processor.
    Choice {
        /// The bits in a RISC-V vector register.
        VectorBits "vlen" 0,
        /// The bits in its widest element.
        ElementBits "elen" 0,
        /// The vector length, from the length that is asked for and the greatest.
        Granted "granted" 2,
        /// How many of the lanes that are wanted a fault-only-first load gives. It may stop at the second number.
        Spared "spared" 2,
        /// One if a conditional store succeeds, otherwise zero.
        Reserved "reserved" 0,
        /// Any bits.
        Undefined "undefined" 0,
    }
}

primitives! {
    /// A primitive that is no plain function of its inputs. `docs/tables.md` describes each.
    Form {
        Select "select" 3,
        When "if" 2,
        If "if" 3,
        Fold "fold" 4,
        At "at" 3,
        Index "i" 0,
        Bits "bits" 0,
        Carried "acc" 0,
        Quietly "quietly" 1,
        Get "get" 3,
        GetSigned "get_signed" 3,
        Put "put" 4,
        Agnostic "agnostic" 3,
        Load "load" 2,
        Store "store" 3,
        LoadAll "load_all" 2,
        StoreAll "store_all" 2,
        Jump "jump" 1,
        Branch "branch" 1,
        Illegal "illegal" 0,
        Misaligned "misaligned" 0,
        Count "count" 1,
        Size "size" 1,
        Number "number" 1,
        Word "word" 0,
        Here "here" 0,
        Next "next" 0,
        Encoding "encoding" 0,
        Slot "slot" 0,
    }
}

/// The bits of a float operation's mode. The lowest three give the rounding: to nearest even, toward zero, down, up,
/// to nearest away from zero, and to odd.
pub mod mode {
    /// Denormal inputs and results are zero.
    pub const FLUSHING: i128 = 8;
    /// Every NaN that results is the default one.
    pub const DEFAULT_NAN: i128 = 16;
    /// A result is tiny if it is so after rounding, rather than before.
    pub const TINY_AFTER: i128 = 32;
    /// A signaling NaN is passed on before a quiet one, and an addend before a factor.
    pub const SIGNALING_FIRST: i128 = 64;
    /// The result is rounded to single precision, whatever its format.
    pub const AS_SINGLE: i128 = 128;
    /// No exception is raised.
    pub const SILENT: i128 = 256;
    /// Rounding to a whole number may be inexact, and ordering a quiet NaN is invalid.
    pub const STRICT: i128 = 512;
    /// A minimum or maximum prefers a number even to a signaling NaN.
    pub const NUMBER_WINS: i128 = 1024;

    /// Each bit with its name in the tables.
    pub const ALL: [(i128, &str); 8] = [
        (FLUSHING, "flushing"),
        (DEFAULT_NAN, "default_nan"),
        (TINY_AFTER, "tiny_after"),
        (SIGNALING_FIRST, "signaling_first"),
        (AS_SINGLE, "as_single"),
        (SILENT, "silent"),
        (STRICT, "strict"),
        (NUMBER_WINS, "number_wins"),
    ];
}

/// A term is 32-bit words: its kind, a datum, its number of children, and where each of those starts.
pub mod term {
    /// The datum indexes the numbers.
    pub const NUMBER: u32 = 0;
    /// The datum numbers a parameter or local.
    pub const LOCAL: u32 = 1;
    /// Gives that local the value of the child.
    pub const BIND: u32 = 2;
    /// The datum is four times the operand's slot, plus the unit of it that is meant.
    pub const OPERAND: u32 = 3;
    /// The datum indexes the units.
    pub const UNIT: u32 = 4;
    /// Writes the second child to the first: in its place, or-ed or xor-ed, as the datum is 0, 1 or 2.
    pub const ASSIGN: u32 = 5;
    /// Each child in turn. The value is the last one's.
    pub const SEQUENCE: u32 = 6;
    /// The first child is a function's body, and the others its arguments. The datum has a bit for each that is
    /// passed by name.
    pub const CALL: u32 = 7;
    /// The child computes in words.
    pub const IN_WORDS: u32 = 8;
    /// In these four, the datum indexes the list of that kind of primitive.
    pub const INTEGER: u32 = 9;
    pub const FLOAT: u32 = 10;
    pub const CHOICE: u32 = 11;
    pub const FORM: u32 = 12;

    /// Stands for the term of a row that has no meaning.
    pub const NONE: u32 = u32::MAX;
}
