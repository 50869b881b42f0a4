//! A generated function, and what the harness must know to call it.

/// Every symbol of a case starts with this, so that two versions of a file can be linked together.
pub const PREFIX: &str = "fz_";
/// After a function's name, this names a jump to it in another file. Lathe then cannot tell from the caller what the
/// callee must keep, nor the other way round.
pub const FAR: &str = "far";

/// What a buffer is filled with. The order is that of `compare.c`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Content {
    #[default]
    Integers,
    Floats,
    Doubles,
}

/// What a function returns. The order is that of `compare.c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    Int32,
    Int64,
    Float,
    Double,
}

/// For a count of `n`, a function stays within the first `per_count * n + extra` bytes of a buffer.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub content: Content,
    pub align: i64,
    pub per_count: i64,
    pub extra: i64,
}

impl Buffer {
    pub fn of_integers(align: i64, per_count: i64, extra: i64) -> Self {
        Self { content: Content::Integers, align, per_count, extra }
    }
}

/// A function of three buffers `d`, `a` and `b`, a count `n`, a scalar `k`, a record `out` and a float `x`.
#[derive(Clone, Debug)]
pub struct Case {
    pub number: usize,
    pub source: String,
    pub returns: Returns,
    /// The least count that it may be given.
    pub least: i64,
    pub uses_floats: bool,
    /// Its pointers are `restrict`, so its buffers may not overlap.
    pub is_restricted: bool,
    /// Where each of the six integer arguments goes.
    pub slots: [usize; 6],
    pub buffers: [Buffer; 3],
}

impl Case {
    pub fn new(number: usize, source: String, buffers: [Buffer; 3]) -> Self {
        let slots = [0, 1, 2, 3, 4, 5];
        Self {
            number,
            source,
            returns: Returns::Int32,
            least: 0,
            uses_floats: false,
            is_restricted: false,
            slots,
            buffers,
        }
    }

    /// The greatest count at which every buffer fills at most half of its region.
    pub fn most(&self) -> i64 {
        self.buffers.iter().map(|buffer| (4096 - buffer.extra) / buffer.per_count.max(1)).fold(i64::MAX, i64::min)
    }

    /// The function's name. Those of the functions that it calls continue it.
    pub fn name(number: usize) -> String {
        format!("{PREFIX}{number}_")
    }

    pub fn owns(&self, function: &str) -> bool {
        function.starts_with(&Self::name(self.number))
    }

    pub fn glob(&self) -> String {
        Self::name(self.number) + "*"
    }
}
