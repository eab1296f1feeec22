//! Reads CSV files and workbooks into records, and their cells as numbers, amounts, dates and quantities.

pub mod cell;
pub mod datanorm;
pub mod folder;
pub mod limits;
pub mod sheet;

type Result<T, E = galley_model::Diagnostic> = std::result::Result<T, E>;
