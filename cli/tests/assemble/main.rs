//! `lathe as` and `lathe opt`, against GNU as. GNU ld links both objects, and the images are compared.

mod bad_input;
mod calls;
#[path = "../common/mod.rs"]
mod common;
mod gnu;
mod images;
mod output;
mod power;
mod processors;
mod verify;
