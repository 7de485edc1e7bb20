"""Suggestions that wait for a person, and the hashes that show what the person really typed."""
