//! The extensions and profiles that Lathe knows something about.

use lathe_isa::{Features, riscv::feature::*};

/// An extension that has rows, implies others, or is not at version 1.0.
pub struct Extension {
    pub name: &'static str,
    pub version: &'static str,
    pub enables: &'static [Features],
    pub implies: &'static str,
}

pub const USUAL_VERSION: &str = "1p0";

const fn first(name: &'static str, enables: &'static [Features], implies: &'static str) -> Extension {
    Extension { name, version: USUAL_VERSION, enables, implies }
}

const fn later(
    name: &'static str,
    version: &'static str,
    enables: &'static [Features],
    implies: &'static str,
) -> Extension {
    Extension { name, version, enables, implies }
}

const KNOWN: &[Extension] = &[
    later("e", "2p0", &[EMBEDDED], ""),
    later("i", "2p1", &[], ""),
    later("m", "2p0", &[M], "zmmul"),
    later("a", "2p1", &[A, ZAAMO], ""),
    later("f", "2p2", &[F], "zicsr"),
    later("d", "2p2", &[D], "f"),
    later("q", "2p2", &[], "d"),
    later("c", "2p0", &[C], ""),
    first("b", &[], "zba zbb zbs"),
    first("v", &[V], "d zve64d zvl128b"),
    first("h", &[], "zicsr"),
    first("zicbom", &[ZICBOM], ""),
    first("zicbop", &[ZICBOP], ""),
    first("zicboz", &[ZICBOZ], ""),
    first("zicfiss", &[], "zicsr zimop"),
    first("zicond", &[ZICOND], ""),
    later("zicntr", "2p0", &[], "zicsr"),
    later("zicsr", "2p0", &[ZICSR], ""),
    later("zifencei", "2p0", &[ZIFENCEI], ""),
    first("zihintntl", &[ZIHINTNTL], ""),
    later("zihintpause", "2p0", &[ZIHINTPAUSE], ""),
    later("zihpm", "2p0", &[], "zicsr"),
    first("zimop", &[ZIMOP], ""),
    first("zmmul", &[ZMMUL], ""),
    first("zaamo", &[ZAAMO], ""),
    first("zabha", &[], "zaamo"),
    first("zacas", &[], "zaamo"),
    first("zalrsc", &[A], ""),
    first("zawrs", &[ZAWRS], ""),
    first("zfa", &[ZFA], "f"),
    first("zfbfmin", &[ZFHMIN], "f"),
    first("zfh", &[ZFH], "zfhmin"),
    first("zfhmin", &[ZFHMIN], "f"),
    first("zfinx", &[], "zicsr"),
    first("zdinx", &[], "zfinx"),
    first("zhinx", &[], "zhinxmin"),
    first("zhinxmin", &[], "zfinx"),
    first("zca", &[C], ""),
    first("zcb", &[ZCB], "zca"),
    first("zcd", &[ZCD], "d zca"),
    first("zce", &[], "zcb zcmp zcmt"),
    first("zcf", &[ZCF], "f zca"),
    first("zclsd", &[], "zca zilsd"),
    first("zcmop", &[ZCMOP], "zca"),
    first("zcmp", &[ZCMP], "zca"),
    first("zcmt", &[], "zca zicsr"),
    first("zba", &[ZBA], ""),
    first("zbb", &[ZBB, ZBB_OR_ZBKB], ""),
    first("zbc", &[ZBC], ""),
    first("zbkb", &[ZBKB, ZBB_OR_ZBKB], ""),
    first("zbs", &[ZBS], ""),
    first("zk", &[], "zkn zkr zkt"),
    first("zkn", &[], "zbkb zbkc zbkx zknd zkne zknh"),
    first("zks", &[], "zbkb zbkc zbkx zksed zksh"),
    first("zvbb", &[ZVBB, ZVKB], "zve32x"),
    first("zvbc", &[ZVBC], "zve64x"),
    first("zve32x", &[VECTOR], "zicsr zvl32b"),
    first("zve32f", &[VECTOR_FLOAT], "f zve32x"),
    first("zve64x", &[], "zve32x zvl64b"),
    first("zve64f", &[], "zve32f zve64x"),
    first("zve64d", &[], "d zve64f"),
    first("zvfbfmin", &[], "zve32f"),
    first("zvfbfwma", &[], "zfbfmin zvfbfmin"),
    first("zvfh", &[ZVFH], "zve32f zfhmin"),
    first("zvfhmin", &[], "zve32f"),
    first("zvkb", &[ZVKB], "zve32x"),
    first("zvkn", &[], "zvkb zvkned zvknhb zvkt"),
    first("zvknc", &[], "zvkn zvbc"),
    first("zvkng", &[], "zvkn zvkg"),
    first("zvks", &[], "zvkb zvksed zvksh zvkt"),
    first("zvksc", &[], "zvks zvbc"),
    first("zvksg", &[], "zvks zvkg"),
    first("sha", &[], "h shcounterenw shgatpa shtvala shvsatpa shvstvala shvstvecd ssstateen"),
];

pub fn known(name: &str) -> Option<&'static Extension> {
    KNOWN.iter().find(|extension| extension.name == name)
}

/// Each profile and what it must have. A word may be another profile.
const PROFILES: &[(&str, &str)] = &[
    ("rvi20u32", "i"),
    ("rvi20u64", "i"),
    ("rva20u64", "i m a f d c ziccamoa ziccif zicclsm ziccrse zicntr za128rs"),
    ("rva20s64", "rva20u64 zifencei ssccptr sstvala sstvecd svade svbare"),
    (
        "rva22u64",
        "i m a f d c zba zbb zbs zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zihintpause \
         zihpm za64rs zfhmin zkt",
    ),
    ("rva22s64", "rva22u64 zifencei ssccptr sscounterenw sstvala sstvecd svade svbare svinval svpbmt"),
    (
        "rvb23u64",
        "i m a f d c zba zbb zbs zic64b zicbom zicbop zicboz ziccamoa ziccif zicclsm ziccrse zicntr zicond \
         zihintntl zihintpause zihpm zimop za64rs zawrs zfa zcb zcmop zkt",
    ),
    (
        "rvb23s64",
        "rvb23u64 zifencei ssccptr sscofpmf sscounterenw sstc sstvala sstvecd ssu64xl svade svbare svinval svnapot svpbmt",
    ),
    ("rva23u64", "rvb23u64 v zfhmin zvbb zvfhmin zvkt supm"),
    ("rva23s64", "rva23u64 rvb23s64 sha ssnpm"),
    ("rvm23u32", "i m zba zbb zbs zicbop zicond zihintntl zihintpause zimop zce zcmop"),
];

/// The extensions that a profile or `g` stands for.
pub fn group(name: &str) -> Option<&'static str> {
    if name == "g" {
        return Some("i m a f d zicsr zifencei");
    }
    PROFILES.iter().find(|profile| profile.0 == name).map(|profile| profile.1)
}
