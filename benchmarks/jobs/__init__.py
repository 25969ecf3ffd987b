"""Whole jobs against hand-written NumPy. Run ``python -m benchmarks.jobs``."""
