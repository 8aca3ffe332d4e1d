"""The trial-level equations: what all agents share, and the models that several paradigms use."""
