"""Gem's benchmarks."""
