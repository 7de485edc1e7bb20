"""A disposable SQLite cache of redacted notes, and search over it."""
