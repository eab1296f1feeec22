//! Galley's DTDs, a streaming validator and the CALS grid rules.
