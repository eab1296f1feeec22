//! Galley's readers of product data.
