//! The floats that Zfa's `fli` loads, by their index.

use core::fmt::{self, Write};

use crate::engine::Scanner;

const CONSTANTS: &str = "-1.0 min 1.52587890625e-05 3.0517578125e-05 0.00390625 0.0078125 0.0625 0.125 \
    0.25 0.3125 0.375 0.4375 0.5 0.625 0.75 0.875 1.0 1.25 1.5 1.75 2.0 2.5 3.0 4.0 8.0 16.0 128.0 256.0 \
    32768.0 65536.0 inf nan";

pub fn read(scanner: &mut Scanner) -> Option<i64> {
    scanner.peek();
    let written = str::from_utf8(scanner.rest()).ok()?.trim_end();
    scanner.at += written.len();
    let value = hexadecimal(written).or_else(|| written.parse().ok());
    let is_it = |known: &str| known.eq_ignore_ascii_case(written) || value.is_some() && known.parse().ok() == value;
    CONSTANTS.split(' ').position(is_it).map(|index| index as i64)
}

/// Reads C's `0x1.4p-2`.
fn hexadecimal(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (digits, power) = text.strip_prefix("0x")?.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u32::from_str_radix(&[whole, fraction.trim_end_matches('0')].concat(), 16).ok()?;
    let power = i64::from(power.parse::<i8>().ok()?) - 4 * fraction.trim_end_matches('0').len() as i64;
    let scale = f64::from_bits(u64::try_from(1023 + power).ok()? << 52);
    Some(sign * f64::from(mantissa) * scale)
}

pub fn write(index: i64, out: &mut dyn Write) -> fmt::Result {
    out.write_str(CONSTANTS.split(' ').nth(index as usize).ok_or(fmt::Error)?)
}
