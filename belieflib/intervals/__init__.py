"""Masses on closed intervals of the real line."""
