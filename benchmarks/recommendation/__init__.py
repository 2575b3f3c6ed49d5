"""Accuracy, debiasing and speed of KGCR, beside its peers."""
