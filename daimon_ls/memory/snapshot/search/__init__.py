"""Searching what the privacy filter lets through: by every word, by some, and by meaning."""
