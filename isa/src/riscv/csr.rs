//! Control and status registers: their names, and the units that some of them are.

use core::fmt::{self, Write};

use super::unit::{FFLAGS, FRM, VL, VTYPE, VXRM, VXSAT};
use crate::{Access, Effects, Unit, Units};

/// Names of neighbouring registers, after the number of the first. A dash is a gap.
const RUNS: &[(u16, &str)] = &[
    (0xc20, "vl vtype vlenb"),
    (0x000, "ustatus fflags frm fcsr uie utvec - - vstart vxsat vxrm - - - - vcsr"),
    (0x011, "ssp - - - seed - jvt"),
    (0x040, "uscratch uepc ucause utval uip"),
    (0x100, "sstatus - sedeleg sideleg sie stvec scounteren - - - senvcfg"),
    (0x114, "sieh"),
    (0x120, "scountinhibit"),
    (0x140, "sscratch sepc scause stval sip"),
    (0x14d, "stimecmp sctrctl sctrstatus siselect sireg sireg2 sireg3 siph sireg4 sireg5 sireg6"),
    (0x15c, "stopei stimecmph - sctrdepth"),
    (0x180, "satp srmcfg"),
    (0x200, "vsstatus - - - vsie vstvec"),
    (0x214, "vsieh"),
    (0x240, "vsscratch vsepc vscause vstval vsip"),
    (0x24d, "vstimecmp vsctrctl - vsiselect vsireg vsireg2 vsireg3 vsiph vsireg4 vsireg5 vsireg6"),
    (0x25c, "vstopei vstimecmph"),
    (0x280, "vsatp"),
    (0x300, "mstatus misa medeleg mideleg mie mtvec mcounteren - mvien mvip menvcfg"),
    (0x310, "mstatush - medelegh midelegh mieh - - - mvienh mviph menvcfgh"),
    (0x320, "mcountinhibit mcyclecfg minstretcfg"),
    (0x340, "mscratch mepc mcause mtval mip - - - - - mtinst mtval2"),
    (0x34e, "mctrctl - miselect mireg mireg2 mireg3 miph mireg4 mireg5 mireg6"),
    (0x35c, "mtopei"),
    (0x5a8, "scontext"),
    (0x600, "hstatus - hedeleg hideleg hie htimedelta hcounteren hgeie hvien hvictl henvcfg"),
    (0x612, "hedelegh hidelegh - htimedeltah - - hvienh - henvcfgh"),
    (0x643, "htval hip hvip hviprio1 hviprio2 - - htinst"),
    (0x655, "hviph hviprio1h hviprio2h"),
    (0x680, "hgatp"),
    (0x6a8, "hcontext"),
    (0x721, "mcyclecfgh minstretcfgh"),
    (0x740, "mnscratch mnepc mncause - mnstatus - - mseccfg"),
    (0x757, "mseccfgh"),
    (0x7a0, "tselect tdata1 tdata2 tdata3 tinfo tcontrol - - mcontext - mscontext"),
    (0x7b0, "dcsr dpc dscratch0 dscratch1"),
    (0xb00, "mcycle - minstret"),
    (0xb80, "mcycleh - minstreth"),
    (0xc00, "cycle time instret"),
    (0xc80, "cycleh timeh instreth"),
    (0xda0, "scountovf"),
    (0xdb0, "stopi"),
    (0xe12, "hgeip"),
    (0xeb0, "vstopi"),
    (0xf11, "mvendorid marchid mimpid mhartid mconfigptr"),
    (0xfb0, "mtopi"),
    // Older and other names, which are read but not written.
    (0x043, "ubadaddr"),
    (0x143, "sbadaddr"),
    (0x180, "sptbr"),
    (0x320, "mucounteren mscounteren mhcounteren"),
    (0x343, "mbadaddr"),
    (0x380, "mbase mbound mibase mibound mdbase mdbound"),
    (0x7b2, "dscratch"),
    (0x7a1, "mcontrol - textra32"),
    (0x7a1, "mcontrol6 - textra64"),
    (0x7a1, "icount"),
    (0x7a1, "itrigger"),
    (0x7a1, "etrigger"),
    (0x7a1, "tmexttrigger"),
];

/// Numbered registers: the prefix, the suffix, the register that index zero would be, and the first and last index.
const SERIES: &[(&str, &str, u16, u16, u16)] = &[
    ("pmpcfg", "", 0x3a0, 0, 15),
    ("pmpaddr", "", 0x3b0, 0, 63),
    ("mhpmevent", "", 0x320, 3, 31),
    ("mhpmevent", "h", 0x720, 3, 31),
    ("mhpmcounter", "", 0xb00, 3, 31),
    ("mhpmcounter", "h", 0xb80, 3, 31),
    ("hpmcounter", "", 0xc00, 3, 31),
    ("hpmcounter", "h", 0xc80, 3, 31),
    ("sstateen", "", 0x10c, 0, 3),
    ("mstateen", "", 0x30c, 0, 3),
    ("mstateen", "h", 0x31c, 0, 3),
    ("hstateen", "", 0x60c, 0, 3),
    ("hstateen", "h", 0x61c, 0, 3),
];

/// The first run of names that are not printed.
const OLDER: usize = 45;

fn names(runs: &'static [(u16, &'static str)]) -> impl Iterator<Item = (u16, &'static str)> {
    runs.iter().flat_map(|&(first, names)| (first..).zip(names.split(' '))).filter(|&(_, name)| name != "-")
}

/// The number of the register with this name, in either case.
pub fn named(name: &[u8]) -> Option<u16> {
    let name = str::from_utf8(name).ok()?.to_ascii_lowercase();
    let in_series = |&(prefix, suffix, base, first, last): &(&str, &str, u16, u16, u16)| {
        let index: u16 = name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()?;
        (first..=last).contains(&index).then(|| base + index)
    };
    names(RUNS).find(|known| known.1 == name).map(|known| known.0).or_else(|| SERIES.iter().find_map(in_series))
}

pub fn write(number: u16, out: &mut dyn Write) -> fmt::Result {
    let series = SERIES.iter().find(|&&(_, _, base, first, last)| (base + first..=base + last).contains(&number));
    match (names(&RUNS[..OLDER]).find(|known| known.0 == number), series) {
        (Some((_, name)), _) => out.write_str(name),
        (_, Some((prefix, suffix, base, ..))) => write!(out, "{prefix}{}{suffix}", number - base),
        _ => write!(out, "{number}"),
    }
}

/// Only reading the vector unit's description is free of other effects.
pub fn add_effects(number: i64, access: Access, effects: &mut Effects) {
    let units: &[Unit] = match number {
        0x001 => &[FFLAGS],
        0x002 => &[FRM],
        0x003 => &[FFLAGS, FRM],
        0x009 => &[VXSAT],
        0x00a => &[VXRM],
        0x00f => &[VXSAT, VXRM],
        0xc20 => &[VL],
        0xc21 => &[VTYPE],
        _ => &[],
    };
    let units: Units = units.iter().copied().collect();
    effects.reads |= units;
    if access != Access::Read {
        effects.writes |= units;
    }
    effects.pinned |= access != Access::Read || !(0xc20..=0xc22).contains(&number);
}
