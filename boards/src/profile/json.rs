//! A profile as JSON, and what the optimizer takes from that.

use anyhow::{Context, Result, ensure};
use lathe_driver::{FunctionProfile, LoopProfile};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Cost, Function, Line, Loop, Profile};

/// The version of the document. Fields may be added without changing it.
const FORMAT: u64 = 1;
/// A vector trip is taken to have done the work of this many scalar ones.
const LIKELY_LANES: u64 = 8;

/// The document.
pub fn json(new: &Profile, old: Option<&Profile>) -> String {
    let mut document = new.document();
    document["format"] = FORMAT.into();
    document["against"] = old.map(Profile::document).into();
    format!("{document}\n")
}

impl Profile {
    fn document(&self) -> Value {
        let functions: Value = self.functions.iter().map(|function| self.function(function)).collect();
        let Self { name, platform, ending, bytes, .. } = self;
        self.costed(
            self.total,
            json!({ "firmware": name, "platform": platform, "ending": ending, "bytes": bytes, "functions": functions }),
        )
    }

    fn costed(&self, cost: Cost, mut object: Value) -> Value {
        object[self.unit()] = cost.count.into();
        if !self.is_sampled {
            object["modelled_cycles"] = cost.cycles.into();
        }
        object
    }

    fn placed(&self, line: Option<Line>, mut object: Value) -> Value {
        if let Some((file, line)) = line {
            (object["file"], object["line"]) = (self.files[file].clone().into(), line.into());
        }
        object
    }

    fn function(&self, function: &Function) -> Value {
        let described = |found: &Loop| {
            let (entries, trips) = found.runs.unzip();
            let object = json!({
                "offset": found.offset, "entries": entries, "trips": trips,
                "number": found.number, "vectorized": found.is_vectorized, "remark": found.remark,
            });
            self.placed(found.line, self.costed(found.cost, object))
        };
        let ran = function.lines().into_iter().filter(|(_, cost)| cost.count > 0);
        let lines: Value = ran.map(|(line, cost)| self.placed(Some(line), self.costed(cost, json!({})))).collect();
        let object = json!({
            "name": function.name, "file": function.file, "bytes": function.bytes,
            "source_bytes": function.source.0, "source_loops": function.source.1,
            "loops": function.loops.iter().map(described).collect::<Value>(), "lines": lines,
        });
        self.costed(function.cost, object)
    }
}

#[derive(Deserialize)]
struct Stored {
    bytes: Option<u64>,
    functions: Vec<StoredFunction>,
}

#[derive(Deserialize)]
struct StoredFunction {
    name: String,
    file: Option<String>,
    #[serde(alias = "samples")]
    instructions: u64,
    bytes: u64,
    source_bytes: Option<u64>,
    source_loops: Option<usize>,
    #[serde(default)]
    loops: Vec<StoredLoop>,
}

#[derive(Deserialize)]
struct StoredLoop {
    #[serde(alias = "samples")]
    instructions: u64,
    number: Option<usize>,
    entries: Option<u64>,
    trips: Option<u64>,
    #[serde(default)]
    vectorized: bool,
}

/// Reads a document for `--profile`.
pub fn feedback(text: &[u8]) -> Result<Vec<FunctionProfile>> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<u64>,
    }
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let format = serde_json::from_slice::<Version>(text).context("not a profile in JSON")?.format;
    let format = format.context("not a profile: it has no `format`")?;
    ensure!(format == FORMAT, "the profile has format {format}, and this Lathe reads {FORMAT}");
    let Stored { bytes, functions } = serde_json::from_slice(text).context("the profile is damaged")?;
    let total = functions.iter().map(|function| function.instructions as f64).sum::<f64>().max(1.0);
    let convert = |stored: StoredFunction| {
        // The profile may be of a build in which Lathe has already made a loop cheap.
        let saved =
            |it: &StoredLoop| if it.vectorized { it.instructions.saturating_mul(LIKELY_LANES - 1) as f64 } else { 0.0 };
        let mut function = FunctionProfile::new(stored.name, stored.source_bytes.unwrap_or(stored.bytes));
        function.share = (stored.instructions as f64 + stored.loops.iter().map(saved).sum::<f64>()) / total;
        (function.file, function.firmware_bytes, function.loop_count) = (stored.file, bytes, stored.source_loops);
        for found in &stored.loops {
            let trips =
                found.trips.zip(found.entries).filter(|_| !found.vectorized).map(|(all, entries)| all / entries.max(1));
            let share = (found.instructions as f64 + saved(found)) / total;
            function.loops.extend(found.number.map(|number| LoopProfile::new(number, share, trips)));
        }
        function
    };
    Ok(functions.into_iter().map(convert).collect())
}
