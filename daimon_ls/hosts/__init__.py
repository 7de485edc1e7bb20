"""Adds our hooks and MCP server to a coding agent's configuration, and removes them again."""
