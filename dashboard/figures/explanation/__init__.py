"""The explanation page's pictures and charts."""
