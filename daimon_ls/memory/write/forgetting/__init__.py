"""Forgetting a note, publishing its tombstones, and lifting a forget."""
