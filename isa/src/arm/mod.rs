//! Armv8.1-M Mainline with MVE.

pub mod feature;
pub mod unit;
