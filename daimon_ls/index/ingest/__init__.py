"""Turns checkpoint files into index rows."""
