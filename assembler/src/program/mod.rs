//! A parsed source file.

mod statement;

pub use statement::{Detail, Frame, Kind, Place, SectionId, Statement, SymbolId, Unwind};
