"""The `hook` command, which answers one event of a coding agent with notes for its model."""
