"""Small, fast regression learners, which the stack and the adjustment are built from."""
