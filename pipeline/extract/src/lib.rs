//! Galley's stages from stored content to catalog XML and price files.
