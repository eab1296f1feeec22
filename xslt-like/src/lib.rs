//! Galley's XPath 1.0 and XSLT 1.0 engine.
