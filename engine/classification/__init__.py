"""Graph classification with KerGIN: a graph kernel and a GNN, fused by attention."""
