//! Choosing among the probes that are plugged in.

use anyhow::{Context, Result, bail};
use probe_rs::probe::{DebugProbeSelector, Probe, list::Lister};

const HOW_TO_CONNECT: &str = "check its cable, and on Linux that udev's rules let you use it";

pub fn open(selector: Option<&str>) -> Result<Probe> {
    let parsed = selector.map(|text| text.parse::<DebugProbeSelector>().with_context(|| format!("--probe {text}")));
    let probes = Lister::new().list(parsed.transpose()?.as_ref());
    let names =
        probes.iter().map(|probe| format!("--probe {}  ({})", DebugProbeSelector::from(probe), probe.identifier));
    let probe = &probes[choose(&names.collect::<Vec<_>>(), selector)?];
    probe.open().with_context(|| format!("cannot open {probe}; end any other debugger, {HOW_TO_CONNECT}"))
}

/// The index of the probe to use among those that match `selector`, or what the user should do.
pub fn choose(names: &[String], selector: Option<&str>) -> Result<usize> {
    match (names, selector) {
        ([_], _) => Ok(0),
        ([], None) => bail!("no debug probe was found; {HOW_TO_CONNECT}"),
        ([], Some(selector)) => bail!("no debug probe matches {selector}; {HOW_TO_CONNECT}"),
        _ => bail!("there are several debug probes; choose one:\n  {}", names.join("\n  ")),
    }
}
