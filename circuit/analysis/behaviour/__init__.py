"""Fits of the agents to choices, and measures of behaviour that need no model."""
