//! Renders remarks.

use lathe_driver::Remark;
use serde_json::{Value, json};

use super::flags::RemarkFormat;

/// The version of the JSON document. Fields may be added without changing it.
const FORMAT: u32 = 1;

pub fn render(remarks: &[Remark], format: RemarkFormat) -> String {
    match format {
        RemarkFormat::Text => remarks.iter().map(|remark| format!("{remark}\n")).collect(),
        RemarkFormat::Json => {
            format!("{}\n", json!({ "format": FORMAT, "remarks": remarks.iter().map(as_json).collect::<Value>() }))
        }
    }
}

fn as_json(remark: &Remark) -> Value {
    json!({
        "function": remark.function,
        "file": remark.file,
        "line": remark.line,
        "column": remark.column,
        "applied": remark.applied,
        "declined": remark.declined.as_ref().map(|(pass, reason)| json!({ "pass": pass, "reason": reason })),
        "code_growth": remark.code_growth,
        "stack_growth": remark.stack_growth,
        "message": remark.message,
    })
}
