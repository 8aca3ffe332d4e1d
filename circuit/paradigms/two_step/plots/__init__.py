"""Figures and sections of the report."""
