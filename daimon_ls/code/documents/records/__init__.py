"""Reads a decision record from its blocks: its title, status, date, decision, reason and scope."""
