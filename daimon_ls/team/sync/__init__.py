"""Exchanging checkpoints with a remote: one sync pass, its steps and its status."""
