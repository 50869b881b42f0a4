//! `lathe as` and `lathe opt`, against GNU as. GNU ld links both objects, and the images are compared.

mod bad_input;
mod calls;
mod images;
mod workspace;
