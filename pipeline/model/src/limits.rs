//! The sizes past which Galley refuses input. Each is far above what a real catalog needs.

/// Levels of items beneath one another in an outline.
pub const OUTLINE_DEPTH: usize = 64;
/// Bytes in one cell of a data file. It leaves room for a hex-coded photograph.
pub const VALUE_BYTES: usize = 16 << 20;
/// Bytes in one data file or XML input.
pub const FILE_BYTES: u64 = 4 << 30;
/// Bytes in galley.toml, transforms.toml, a stylesheet, a DTD or an SQL file.
pub const SOURCE_BYTES: u64 = 16 << 20;
/// Brackets, parentheses or tags inside one another in a template, a condition, an XPath or HTML.
pub const EXPRESSION_DEPTH: usize = 100;
/// Elements inside one another in an XML document.
pub const ELEMENT_DEPTH: usize = 1000;
