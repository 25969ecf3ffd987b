"""Masses held as full tables, with a row for every subset of the frame."""
