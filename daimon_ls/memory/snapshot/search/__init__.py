"""Searches the visible notes: by every word, by some words, and by meaning."""
