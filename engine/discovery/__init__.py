"""Causal discovery among categories: CHCR for one pair, CausalNetwork for a whole table."""
