"""What the neural methods share."""
