"""The trial-level equations."""
