"""Writes the team's notes for people who have no checkout: reports on a change, and exports."""
