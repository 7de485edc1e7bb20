"""The steps that turn new notes into a stored checkpoint. Start with `checkpoint_write.py`."""
