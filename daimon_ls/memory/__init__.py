"""What a user does: brief, recall, notes on a file, remember, forget, resolve."""
