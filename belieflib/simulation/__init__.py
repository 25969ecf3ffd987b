"""Monte Carlo: running trials, and estimating masses from their counts."""
