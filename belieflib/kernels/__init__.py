"""Arithmetic on bitmasks and their masses, with no labels. Start reading at `ops`."""
