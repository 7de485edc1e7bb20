"""Source text: symbols, mentions and pins. Knows nothing of teams."""
