"""The look of figures, tables and pages. Knows no analysis."""
