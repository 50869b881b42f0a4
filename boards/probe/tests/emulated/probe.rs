//! A probe-rs probe whose wires end in emulated debug hardware. It gives memory access, and nothing below that level.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, Mutex},
    time::Duration,
};

use probe_rs::{
    MemoryInterface,
    architecture::arm::{
        ArmDebugInterface, ArmError, DapAccess, DapProbe, FullyQualifiedApAddress, SwdSequence, SwoAccess, SwoConfig,
        ap::CSW,
        dp::{DpAddress, DpRegisterAddress},
        memory::ArmMemoryInterface,
        sequences::ArmDebugSequence,
    },
    probe::{DebugProbe, DebugProbeError, Probe, WireProtocol},
};

/// What the probe's memory port reaches.
pub trait Port: Send {
    fn read(&mut self, address: u64, length: usize) -> anyhow::Result<Vec<u8>>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> anyhow::Result<()>;
}

#[derive(Clone)]
pub struct EmulatedProbe(pub Arc<Mutex<dyn Port>>);

fn absent() -> DebugProbeError {
    DebugProbeError::InterfaceNotAvailable { interface_name: "wire-level" }
}

macro_rules! accesses {
    ($($read:ident $write:ident $word:ty),*) => {$(
        fn $read(&mut self, address: u64, words: &mut [$word]) -> Result<(), ArmError> {
            let bytes = self.0.lock().unwrap().read(address, size_of_val(words));
            let bytes = bytes.map_err(|error| ArmError::Other(error.to_string()))?;
            words.iter_mut().zip(bytes.as_chunks().0).for_each(|(word, bytes)| *word = <$word>::from_le_bytes(*bytes));
            Ok(())
        }

        fn $write(&mut self, address: u64, words: &[$word]) -> Result<(), ArmError> {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            self.0.lock().unwrap().write(address, &bytes).map_err(|error| ArmError::Other(error.to_string()))
        }
    )*};
}

impl MemoryInterface<ArmError> for EmulatedProbe {
    accesses!(read_8 write_8 u8, read_16 write_16 u16, read_32 write_32 u32, read_64 write_64 u64);

    fn supports_native_64bit_access(&mut self) -> bool {
        false
    }

    fn supports_8bit_transfers(&self) -> Result<bool, ArmError> {
        Ok(true)
    }

    fn flush(&mut self) -> Result<(), ArmError> {
        Ok(())
    }
}

impl fmt::Debug for EmulatedProbe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.get_name())
    }
}

impl DebugProbe for EmulatedProbe {
    fn get_name(&self) -> &str {
        "QEMU"
    }

    fn speed_khz(&self) -> u32 {
        1000
    }

    fn set_speed(&mut self, khz: u32) -> Result<u32, DebugProbeError> {
        Ok(khz)
    }

    fn attach(&mut self) -> Result<(), DebugProbeError> {
        Ok(())
    }

    fn detach(&mut self) -> Result<(), probe_rs::Error> {
        Ok(())
    }

    fn target_reset(&mut self) -> Result<(), DebugProbeError> {
        Err(absent())
    }

    fn target_reset_assert(&mut self) -> Result<(), DebugProbeError> {
        Err(absent())
    }

    fn target_reset_deassert(&mut self) -> Result<(), DebugProbeError> {
        Err(absent())
    }

    fn select_protocol(&mut self, _: WireProtocol) -> Result<(), DebugProbeError> {
        Ok(())
    }

    fn active_protocol(&self) -> Option<WireProtocol> {
        Some(WireProtocol::Swd)
    }

    fn has_arm_interface(&self) -> bool {
        true
    }

    fn try_get_arm_debug_interface<'p>(
        self: Box<Self>,
        _: Arc<dyn ArmDebugSequence>,
    ) -> Result<Box<dyn ArmDebugInterface + 'p>, (Box<dyn DebugProbe>, ArmError)> {
        Ok(self)
    }

    fn into_probe(self: Box<Self>) -> Box<dyn DebugProbe> {
        self
    }
}

impl ArmDebugInterface for EmulatedProbe {
    fn reinitialize(&mut self) -> Result<(), ArmError> {
        Ok(())
    }

    fn access_ports(&mut self, _: DpAddress) -> Result<BTreeSet<FullyQualifiedApAddress>, ArmError> {
        Ok([self.fully_qualified_address()].into())
    }

    fn close(self: Box<Self>) -> Probe {
        Probe::from_specific_probe(self)
    }

    fn select_debug_port(&mut self, _: DpAddress) -> Result<(), ArmError> {
        Ok(())
    }

    fn current_debug_port(&self) -> Option<DpAddress> {
        Some(DpAddress::Default)
    }

    fn memory_interface(&mut self, _: &FullyQualifiedApAddress) -> Result<Box<dyn ArmMemoryInterface + '_>, ArmError> {
        Ok(Box::new(self.clone()))
    }
}

impl ArmMemoryInterface for EmulatedProbe {
    fn fully_qualified_address(&self) -> FullyQualifiedApAddress {
        FullyQualifiedApAddress::v1_with_default_dp(0)
    }

    fn base_address(&mut self) -> Result<u64, ArmError> {
        Err(absent().into())
    }

    fn get_arm_debug_interface(&mut self) -> Result<&mut dyn ArmDebugInterface, DebugProbeError> {
        Ok(self)
    }

    fn generic_status(&mut self) -> Result<CSW, ArmError> {
        Err(absent().into())
    }
}

impl DapAccess for EmulatedProbe {
    fn read_raw_dp_register(&mut self, _: DpAddress, _: DpRegisterAddress) -> Result<u32, ArmError> {
        Err(absent().into())
    }

    fn write_raw_dp_register(&mut self, _: DpAddress, _: DpRegisterAddress, _: u32) -> Result<(), ArmError> {
        Err(absent().into())
    }

    fn read_raw_ap_register(&mut self, _: &FullyQualifiedApAddress, _: u64) -> Result<u32, ArmError> {
        Err(absent().into())
    }

    fn write_raw_ap_register(&mut self, _: &FullyQualifiedApAddress, _: u64, _: u32) -> Result<(), ArmError> {
        Err(absent().into())
    }

    fn try_dap_probe(&self) -> Option<&dyn DapProbe> {
        None
    }

    fn try_dap_probe_mut(&mut self) -> Option<&mut dyn DapProbe> {
        None
    }
}

impl SwdSequence for EmulatedProbe {
    fn swj_sequence(&mut self, _: u8, _: u64) -> Result<(), DebugProbeError> {
        Err(absent())
    }

    fn swj_pins(&mut self, _: u32, _: u32, _: u32) -> Result<u32, DebugProbeError> {
        Err(absent())
    }
}

impl SwoAccess for EmulatedProbe {
    fn enable_swo(&mut self, _: &SwoConfig) -> Result<(), ArmError> {
        Err(absent().into())
    }

    fn disable_swo(&mut self) -> Result<(), ArmError> {
        Err(absent().into())
    }

    fn read_swo_timeout(&mut self, _: Duration) -> Result<Vec<u8>, ArmError> {
        Err(absent().into())
    }
}
