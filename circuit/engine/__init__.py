"""Build, cache and run a Brian2 program. Knows no brain area."""
