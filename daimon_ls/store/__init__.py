"""Checkpoints and ledgers on disk."""
