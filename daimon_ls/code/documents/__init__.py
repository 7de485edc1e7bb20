"""The decision records, rule files and instruction files that a checkout holds."""
