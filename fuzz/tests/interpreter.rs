//! The interpreter passes what Lathe makes of generated loops, and catches the faults that QEMU shows.

use std::path::Path;

use lathe_driver::Target;
use lathe_fuzz::{Family, Hunt, Planted};

const TARGETS: [Target; 3] = [Target::CortexM55, Target::Rv64gcv, Target::Power9];

fn hunt(target: Target) -> Hunt {
    let mut hunt = Hunt::new(target, Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap();
    hunt.sample = Some(0);
    hunt
}

#[test]
fn rewritten_loops_agree() {
    for mut hunt in TARGETS.map(hunt) {
        let families = [Family::Scalar, Family::Accesses, Family::Calls, Family::Volatiles, Family::Vsetvli];
        families.into_iter().for_each(|family| hunt.run(family, 0, 30).unwrap());
        let tally = hunt.tally;
        assert!(tally.failures.is_empty() && tally.interpreted > 20, "{tally}\n{}", tally.failures.join("\n"));
    }
}

#[test]
fn planted_faults_are_caught() {
    let mut planted = Planted::default();
    TARGETS.into_iter().for_each(|target| hunt(target).plant(Family::Arithmetic, 0, 40, &mut planted).unwrap());
    assert!(planted.caught > 20 && planted.caught >= 19 * planted.missed.len(), "{planted}");
}
