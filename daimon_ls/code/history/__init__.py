"""What git knows of a project's code: what was changed, renamed and removed."""
