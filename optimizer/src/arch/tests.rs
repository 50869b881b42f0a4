//! Every rule for lanes can be read, and has instructions.

extern crate std;

use std::{collections::BTreeMap, string::String, vec::Vec};

use lathe_assembler::Program;

use super::{arm, backend, power, riscv};
use crate::{
    Options,
    codegen::{
        region::Storage,
        select::{lanes::LaneRules, rules::lines},
    },
    machine::env::Env,
};

#[test]
fn every_rule_for_lanes_assembles() {
    let units: [(&str, &[&str], &dyn Storage); 3] = [
        ("cortex-m55", &[], &arm::vector::Helium),
        ("rv64gcv", &["-march=rv64gcv_zvbb_zvfh"], &riscv::vector::Rvv),
        ("power9", &[], &power::vector::Vsx),
    ];
    let mut exists = BTreeMap::<String, bool>::new();
    for (target, flags, storage) in units {
        let mut settings = lathe_assembler::Options::new(target.parse().unwrap());
        settings.machine_flags.extend(flags.iter().map(|&flag| flag.into()));
        let (mut program, options) = (Program::new("rules.s", b"", &settings).unwrap(), Options::default());
        let backend = backend(program.target().architecture()).unwrap();
        let (env, rules) = (Env::new(&mut program, backend, &options), LaneRules::default());
        for bits in [8, 16, 32, 64].into_iter().filter(|&bits| bits <= env.word_bits) {
            let texts: Vec<String> = lines(backend.lane_rules(), bits).collect();
            assert_eq!(rules.at(&env, bits).len(), texts.len(), "a rule for {target} cannot be read");
            for (rule, text) in texts.into_iter().enumerate() {
                *exists.entry(text).or_default() |=
                    [1, -1].iter().any(|&it| rules.exists(&env, storage, bits, rule, it));
            }
        }
    }
    exists.retain(|_, exists| !*exists);
    assert!(exists.is_empty(), "{exists:#?}");
}
