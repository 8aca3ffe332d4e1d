"""What the animal faces."""
