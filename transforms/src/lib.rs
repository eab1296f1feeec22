//! Galley's transform language, which turns facts into printable text.
