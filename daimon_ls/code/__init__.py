"""A project's source code: its definitions, what notes mention, and pins. It has no team logic."""
