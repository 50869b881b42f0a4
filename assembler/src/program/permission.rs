//! Which instructions may be added to a program. A directive can make the assembler accept more than that.

use lathe_isa::{Architecture, Features};

use super::Program;

impl Program<'_> {
    /// The features that neither the flags nor the attributes rule out.
    pub fn permitted_features(&self) -> Features {
        let by_flags = if self.has_named_model { self.initial_features.0 } else { u64::MAX };
        let ruled_out = match self.target().architecture() {
            #[cfg(feature = "arm")]
            Architecture::Arm => {
                use lathe_isa::arm::feature::{MVE, MVE_FLOAT};
                const ARCHITECTURE_TAG: u32 = 6;
                const MVE_TAG: u32 = 48;
                let attribute = |tag| self.arm.attributes.number(tag);
                // A file that states its architecture by attributes leaves out those that are zero.
                match attribute(MVE_TAG).or(attribute(ARCHITECTURE_TAG).map(|_| 0)) {
                    _ if self.arm.processor.has_soft_floats => MVE.0 | MVE_FLOAT.0,
                    Some(0) => MVE.0 | MVE_FLOAT.0,
                    Some(1) => MVE_FLOAT.0,
                    _ => 0,
                }
            }
            #[cfg(feature = "power")]
            Architecture::Power => {
                use lathe_isa::power::feature::{ALTIVEC, ANY, VSX};
                const FLOAT_CONVENTION_TAG: u32 = 4;
                let convention = self.gnu_attributes.number(FLOAT_CONVENTION_TAG);
                ANY.0 | if convention.is_some_and(|it| it & 3 == 2) { ALTIVEC.0 | VSX.0 } else { 0 }
            }
            _ => 0,
        };
        // Restrictions and options are features too, and must not be masked away.
        let options = match self.target().architecture() {
            #[cfg(feature = "arm")]
            Architecture::Arm => lathe_isa::arm::feature::BASELINE.0,
            #[cfg(feature = "riscv")]
            Architecture::RiscV => {
                use lathe_isa::riscv::feature::{EMBEDDED, PIC, RELAX};
                EMBEDDED.0 | PIC.0 | RELAX.0
            }
            _ => 0,
        };
        Features((by_flags | options) & !ruled_out)
    }
}
