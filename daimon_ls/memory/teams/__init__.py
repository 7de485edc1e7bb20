"""Joining a team, syncing with it, and reporting its status."""
