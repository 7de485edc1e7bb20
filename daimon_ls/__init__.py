"""A team's memory, inside the editor. Everything but `__version__` is internal."""

__version__ = "0.3.0"
