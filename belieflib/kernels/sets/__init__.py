"""Focal sets as bitmasks. Nothing here reads a mass."""
