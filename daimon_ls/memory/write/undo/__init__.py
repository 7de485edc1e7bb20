"""Undoing any act. `changes` records what the act did, and `take_back` does the reverse."""
