//! The instructions that keep totals, and that fold them.

use crate::machine::forms::forms;

forms! {
    fold(total, part; stem: &str) => "{stem}.vv {total}, {total}, {part}";
}

/// How an instruction gathers a total in its result.
#[derive(Clone, Copy)]
pub struct Gathering {
    /// What folds two such totals into one.
    pub stem: &'static str,
    /// Taking a value twice changes nothing, so every part may start as the whole does. Otherwise parts start at zero.
    pub is_idempotent: bool,
    pub is_float: bool,
    /// The vector operands that may be the total, as a bit for each.
    pub places: u8,
}

pub fn gathering(mnemonic: &str) -> Option<Gathering> {
    const RESULT: u8 = 1;
    const FIRST: u8 = 2;
    const EITHER: u8 = 6;
    let (stem, is_idempotent, places) = match mnemonic {
        "vadd.vv" => ("vadd", false, EITHER),
        "vsub.vv" | "vwadd.wv" | "vwaddu.wv" | "vwsub.wv" | "vwsubu.wv" => ("vadd", false, FIRST),
        "vmacc.vv" | "vmacc.vx" | "vnmsac.vv" | "vnmsac.vx" => ("vadd", false, RESULT),
        "vwmacc.vv" | "vwmacc.vx" | "vwmaccu.vv" | "vwmaccu.vx" | "vwmaccsu.vv" => ("vadd", false, RESULT),
        "vxor.vv" => ("vxor", false, EITHER),
        "vand.vv" => ("vand", true, EITHER),
        "vor.vv" => ("vor", true, EITHER),
        "vmin.vv" => ("vmin", true, EITHER),
        "vmax.vv" => ("vmax", true, EITHER),
        "vminu.vv" => ("vminu", true, EITHER),
        "vmaxu.vv" => ("vmaxu", true, EITHER),
        "vfadd.vv" => ("vfadd", false, EITHER),
        "vfwadd.wv" => ("vfadd", false, FIRST),
        "vfmacc.vv" | "vfmacc.vf" | "vfnmsac.vv" | "vfwmacc.vv" => ("vfadd", false, RESULT),
        "vfmin.vv" => ("vfmin", true, EITHER),
        "vfmax.vv" => ("vfmax", true, EITHER),
        _ => return None,
    };
    Some(Gathering { stem, is_idempotent, is_float: stem.starts_with("vf"), places })
}
