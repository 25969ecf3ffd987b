"""Masses held as arrays: a row for each focal set, and a column for each batch element."""
