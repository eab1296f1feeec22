//! Galley's builds: the order of the stages, their cache and their report.
