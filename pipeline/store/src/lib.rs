//! Galley's content store, on SQLite and PostgreSQL.
