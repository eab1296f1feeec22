//! Galley's filing orders, number and price formats, and its own words.
