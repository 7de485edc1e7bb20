"""Where each note belongs in the code."""
