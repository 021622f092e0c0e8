"""Rows that override or add to the public names, a file per concern."""
