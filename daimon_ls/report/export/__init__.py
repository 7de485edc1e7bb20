"""The forms of an export: a decision log, a page, and JSON. All three are made from the JSON."""
