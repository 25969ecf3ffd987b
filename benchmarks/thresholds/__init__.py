"""What each of the library's thresholds gains. Run ``python -m benchmarks.thresholds``."""
