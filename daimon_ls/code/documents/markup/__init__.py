"""Reads Markdown, reStructuredText, AsciiDoc and front matter. It knows nothing of records."""
