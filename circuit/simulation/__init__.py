"""From parameters to a Recording."""
