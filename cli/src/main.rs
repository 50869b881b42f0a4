//! The `lathe` program.

fn main() {}
